#include "table/tuples.h"

enum { SPARSE_SLOT_COUNT = 1 << 14 };

static inline uint32_t hash_of(const KyCell *tuple, size_t width)
{
    uint64_t hash = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++)
        hash = ((hash << 29 | hash >> 35) ^ (uint64_t)tuple[i]) * UINT64_C(0x9E3779B97F4A7C15);
    return (uint32_t)(((hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93)) >> 32);
}

static inline bool is_same(const KyCell *a, const KyCell *b, size_t width)
{
    KyCell difference = 0;
#pragma GCC unroll 4
    for (size_t i = 0; i < width; i++)
        difference |= a[i] ^ b[i];
    return difference == 0;
}

static inline const KyCell *tuple_in(const KyTuples *tuples, uint64_t slot, size_t width)
{
    return tuples->cells.items + ((uint32_t)slot - 1) * width;
}

/* The slot that holds the tuple, or the free one where it belongs. */
static inline uint64_t *probe(const KyTuples *tuples, const KyCell *tuple, size_t width,
                              uint32_t hash)
{
    for (size_t index = hash;; index++) {
        uint64_t *slot = &tuples->slots[index & (tuples->slot_count - 1)];
        if (*slot == 0 ||
            (*slot >> 32 == hash && is_same(tuple_in(tuples, *slot, width), tuple, width)))
            return slot;
    }
}

static void make_room(KyTuples *tuples, size_t added_count)
{
    KY_ARRAY_RESERVE(&tuples->cells, tuples->cells.count + added_count * tuples->width);
    size_t slot_count = KY_MAX(tuples->slot_count, 16);
    /* While they fit the cache, sparse slots are worth their room: nearly every first try hits. */
    const size_t count = tuples->count + added_count;
    while (count > slot_count / 2 || (count > slot_count / 16 && slot_count < SPARSE_SLOT_COUNT))
        slot_count *= 2;
    if (slot_count == tuples->slot_count)
        return;
    uint64_t *slots = ky_alloc(slot_count, sizeof *slots);
    for (size_t i = 0; i < tuples->slot_count; i++) {
        if (tuples->slots[i] == 0)
            continue;
        size_t index = (size_t)(tuples->slots[i] >> 32);
        while (slots[index & (slot_count - 1)] != 0)
            index++;
        slots[index & (slot_count - 1)] = tuples->slots[i];
    }
    free(tuples->slots);
    tuples->slots = slots;
    tuples->slot_count = slot_count;
}

static inline uint32_t add(KyTuples *tuples, const KyCell *tuple, size_t width, uint32_t hash)
{
    uint64_t *slot = probe(tuples, tuple, width, hash);
    if (*slot == 0) {
        for (size_t i = 0; i < width; i++)
            tuples->cells.items[tuples->cells.count++] = tuple[i];
        *slot = (uint64_t)hash << 32 | ++tuples->count;
    }
    return (uint32_t)*slot - 1;
}

uint32_t ky_tuples_add(KyTuples *tuples, const KyCell *tuple)
{
    make_room(tuples, 1);
    return add(tuples, tuple, tuples->width, hash_of(tuple, tuples->width));
}

/* Most are found at the first try. The batch has its room, so the arrays stay where they are. */
static inline void add_mostly_known(KyTuples *tuples, const KyCell *cells, size_t count,
                                    size_t width, uint32_t *ids)
{
    const KyTuples arrays = *tuples;
    for (size_t i = 0; i < count; i++, cells += width) {
        const uint32_t hash = hash_of(cells, width);
        const uint64_t slot = arrays.slots[hash & (arrays.slot_count - 1)];
        const bool is_found = slot != 0 && is_same(tuple_in(&arrays, slot, width), cells, width);
        ids[i] =
            __builtin_expect(is_found, true) ? (uint32_t)slot - 1 : add(tuples, cells, width, hash);
    }
}

/* Many groups do not fit the cache. Asking for a whole batch's memory first overlaps the misses. */
static inline void add_all(KyTuples *tuples, const KyCell *cells, size_t count, size_t width,
                           uint32_t *ids)
{
    const size_t mask = tuples->slot_count - 1;
    if (tuples->count <= KY_CACHED_TUPLE_COUNT) {
        add_mostly_known(tuples, cells, count, width, ids);
        return;
    }
    for (size_t i = 0; i < count; i++) {
        ids[i] = hash_of(cells + i * width, width);
        __builtin_prefetch(&tuples->slots[ids[i] & mask]);
    }
    for (size_t i = 0; i < count; i++) {
        const uint64_t slot = tuples->slots[ids[i] & mask];
        if (slot != 0)
            __builtin_prefetch(tuple_in(tuples, slot, width));
    }
    for (size_t i = 0; i < count; i++)
        ids[i] = add(tuples, cells + i * width, width, ids[i]);
}

/* The usual widths get loops of their own. */
__attribute__((flatten)) void ky_tuples_add_batch(KyTuples *tuples, const KyCell *cells,
                                                  size_t count, uint32_t *ids)
{
    make_room(tuples, count);
    if (tuples->width == 1)
        add_all(tuples, cells, count, 1, ids);
    else if (tuples->width == 2)
        add_all(tuples, cells, count, 2, ids);
    else if (tuples->width == 3)
        add_all(tuples, cells, count, 3, ids);
    else
        add_all(tuples, cells, count, tuples->width, ids);
}

uint32_t ky_tuples_find(const KyTuples *tuples, const KyCell *tuple)
{
    if (tuples->count == 0)
        return KY_NONE;
    return (uint32_t)*probe(tuples, tuple, tuples->width, hash_of(tuple, tuples->width)) - 1;
}

void ky_tuples_clear(KyTuples *tuples)
{
    KY_ARRAY_CLEAR(&tuples->cells);
    free(tuples->slots);
    *tuples = (KyTuples){.width = tuples->width};
}
