#include "counter/numbering.h"

typedef struct {
    KY_ARRAY(bool) is_taken;
    size_t taken_count;
} Namesakes;

static void free_namesakes(Namesakes *namesakes)
{
    KY_ARRAY_CLEAR(&namesakes->is_taken);
    free(namesakes);
}

uint32_t ky_numbering_take(KyNumbering *numbering, const char *name)
{
    KyMapEntry *entry = ky_map_insert(&numbering->names, ky_hash_ignoring_case(name));
    if (!entry->pointer)
        entry->pointer = KY_NEW(Namesakes);
    Namesakes *namesakes = entry->pointer;

    size_t index = 0;
    if (namesakes->taken_count++ == namesakes->is_taken.count) {
        index = namesakes->is_taken.count;
        KY_ARRAY_PUSH(&namesakes->is_taken, false);
    }
    while (namesakes->is_taken.items[index])
        index++;
    namesakes->is_taken.items[index] = true;
    return (uint32_t)index;
}

void ky_numbering_release(KyNumbering *numbering, const char *name, uint32_t index)
{
    const uint64_t key = ky_hash_ignoring_case(name);
    Namesakes *namesakes = ky_map_get(&numbering->names, key);
    namesakes->is_taken.items[index] = false;
    if (--namesakes->taken_count == 0)
        free_namesakes(ky_map_remove(&numbering->names, key));
}

void ky_numbering_clear(KyNumbering *numbering)
{
    size_t position = 0;
    for (KyMapEntry *entry; (entry = ky_map_next(&numbering->names, &position));)
        free_namesakes(entry->pointer);
    ky_map_clear(&numbering->names);
}
