#include "base/map.h"

#include <string.h>

#include "base/text.h"

static uint64_t mix(uint64_t value)
{
    value = (value ^ (value >> 32)) * UINT64_C(0x9E3779B97F4A7C15);
    return value ^ (value >> 29);
}

static size_t home_slot(const KyMap *map, uint64_t key)
{
    return (size_t)mix(mix(key)) & (map->capacity - 1);
}

/* The slot that holds the key, or the free one where it belongs. */
static inline size_t probe(const KyMap *map, uint64_t key)
{
    size_t slot = home_slot(map, key);
    while (map->used[slot] && map->entries[slot].key != key)
        slot = (slot + 1) & (map->capacity - 1);
    return slot;
}

static void grow(KyMap *map)
{
    KyMap grown = {.count = map->count, .capacity = KY_MAX(map->capacity * 2, 8)};
    grown.entries = ky_alloc(grown.capacity, sizeof *grown.entries);
    grown.used = ky_alloc(grown.capacity, sizeof *grown.used);
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(map, &position));) {
        const size_t slot = probe(&grown, entry->key);
        grown.entries[slot] = *entry;
        grown.used[slot] = true;
    }
    KyMap old = *map;
    *map = grown;
    ky_map_clear(&old);
}

void ky_map_clear(KyMap *map)
{
    free(map->entries);
    free(map->used);
    *map = (KyMap){0};
}

void ky_map_clear_owned(KyMap *map)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(map, &position));)
        free(entry->pointer);
    ky_map_clear(map);
}

KyMapEntry *ky_map_find(const KyMap *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    const size_t slot = probe(map, key);
    return map->used[slot] ? &map->entries[slot] : NULL;
}

void *ky_map_get(const KyMap *map, uint64_t key)
{
    if (map->count == 0)
        return NULL;
    const size_t slot = probe(map, key);
    return map->used[slot] ? map->entries[slot].pointer : NULL;
}

KyMapEntry *ky_map_insert(KyMap *map, uint64_t key)
{
    if (map->count * 3 >= map->capacity * 2)
        grow(map);
    const size_t slot = probe(map, key);
    if (!map->used[slot]) {
        map->used[slot] = true;
        map->entries[slot] = (KyMapEntry){.key = key};
        map->count++;
    }
    return &map->entries[slot];
}

void ky_map_add_keys(KyMap *map, const KyMap *other)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(other, &position));)
        ky_map_insert(map, entry->key);
}

void *ky_map_remove(KyMap *map, uint64_t key)
{
    const KyMapEntry *entry = ky_map_find(map, key);
    if (!entry)
        return NULL;
    void *pointer = entry->pointer;

    /* Closing the hole, instead of marking it, keeps look-ups fast under endless churn. */
    const size_t mask = map->capacity - 1;
    size_t hole = (size_t)(entry - map->entries);
    for (size_t slot = (hole + 1) & mask; map->used[slot]; slot = (slot + 1) & mask) {
        const size_t home = home_slot(map, map->entries[slot].key);
        if (((slot - home) & mask) >= ((slot - hole) & mask)) {
            map->entries[hole] = map->entries[slot];
            hole = slot;
        }
    }
    map->used[hole] = false;
    map->count--;
    return pointer;
}

KyMapEntry *ky_map_next(const KyMap *map, size_t *position)
{
    while (*position < map->capacity) {
        const size_t slot = (*position)++;
        if (map->used[slot])
            return &map->entries[slot];
    }
    return NULL;
}

static int compare_keys(const void *a, const void *b)
{
    const KyMapEntry *left = a, *right = b;
    return (left->key > right->key) - (left->key < right->key);
}

KyMapEntry *ky_map_sorted(const KyMap *map)
{
    KyMapEntry *sorted = ky_alloc(map->count, sizeof *sorted);
    const KyMapEntry *entry;
    for (size_t position = 0, count = 0; (entry = ky_map_next(map, &position));)
        sorted[count++] = *entry;
    qsort(sorted, map->count, sizeof *sorted, compare_keys);
    return sorted;
}

uint64_t ky_hash_bytes(const void *data, size_t bytes)
{
    const uint8_t *at = data;
    uint64_t hash = mix(bytes), word;
    for (; bytes >= sizeof word; at += sizeof word, bytes -= sizeof word) {
        memcpy(&word, at, sizeof word);
        hash = mix(hash ^ word);
    }
    word = 0;
    if (bytes > 0)
        memcpy(&word, at, bytes);
    return mix(hash ^ word);
}

uint64_t ky_hash_ignoring_case(const char *text)
{
    char short_text[64] = "";
    const size_t length = strlen(text);
    char *folded = length <= sizeof short_text ? short_text : ky_alloc(length, 1);
    for (size_t i = 0; i < length; i++)
        folded[i] = ky_ascii_lower(text[i]);
    const uint64_t hash = ky_hash_bytes(folded, length);
    if (folded != short_text)
        free(folded);
    return hash;
}
