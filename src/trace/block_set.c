/* A hash table with linear probing. It grows by half, since the old and the new are both there
 * meanwhile. A byte of each address's hash spares reading the rows of most others. */
#include "trace/block_set.h"

#include "base/map.h"

static uint64_t address_at(const KyBlockSet *set, size_t slot)
{
    return set->trace->heap_blocks.items[ky_block_set_at(set, slot)].address;
}

static uint64_t hash_of(uint64_t address)
{
    return ky_hash_bytes(&address, sizeof address);
}

/* It rises with the hash, so growing fills the new slots in order. */
static size_t home_slot(const KyBlockSet *set, uint64_t hash)
{
    return (size_t)((hash & UINT32_MAX) * set->slot_count >> 32);
}

static uint8_t tag_of(uint64_t hash)
{
    return (uint8_t)(hash >> 56);
}

/* They follow the slots. */
static uint8_t *tags_of(const KyBlockSet *set)
{
    return (uint8_t *)(set->slots + set->slot_count);
}

static size_t next_slot(const KyBlockSet *set, size_t slot)
{
    return slot + 1 < set->slot_count ? slot + 1 : 0;
}

static size_t steps_between(const KyBlockSet *set, size_t from, size_t to)
{
    return to >= from ? to - from : to + set->slot_count - from;
}

/* The slot that holds the address, or else a free one. */
static size_t probe(const KyBlockSet *set, uint64_t address)
{
    const uint64_t hash = hash_of(address);
    size_t slot = home_slot(set, hash);
    while (set->slots[slot] != 0 &&
           (tags_of(set)[slot] != tag_of(hash) || address_at(set, slot) != address))
        slot = next_slot(set, slot);
    return slot;
}

static void place(KyBlockSet *set, uint32_t row)
{
    const uint64_t hash = hash_of(set->trace->heap_blocks.items[row].address);
    size_t slot = home_slot(set, hash);
    while (set->slots[slot] != 0)
        slot = next_slot(set, slot);
    set->slots[slot] = row + 1;
    tags_of(set)[slot] = tag_of(hash);
}

static void grow(KyBlockSet *set)
{
    enum { SLOTS_AHEAD = 32 };
    const KyBlockSet old = *set;
    set->slot_count += old.slot_count / 2 + 8;
    set->slots = ky_alloc(set->slot_count, sizeof *set->slots + sizeof(uint8_t));
    for (size_t slot = 0; slot < old.slot_count; slot++) {
        const uint32_t ahead =
            ky_block_set_at(&old, KY_MIN(slot + SLOTS_AHEAD, old.slot_count - 1));
        if (ahead != KY_NONE)
            __builtin_prefetch(&set->trace->heap_blocks.items[ahead].address);
        if (old.slots[slot] != 0)
            place(set, ky_block_set_at(&old, slot));
    }
    free(old.slots);
}

void ky_block_set_add(KyBlockSet *set, uint32_t row)
{
    if (set->count >= set->slot_count / 4 * 3)
        grow(set);
    place(set, row);
    set->count++;
}

uint32_t ky_block_set_find(const KyBlockSet *set, uint64_t address)
{
    return set->count > 0 ? ky_block_set_at(set, probe(set, address)) : KY_NONE;
}

uint32_t ky_block_set_take(KyBlockSet *set, uint64_t address)
{
    if (set->count == 0)
        return KY_NONE;
    size_t hole = probe(set, address);
    const uint32_t row = ky_block_set_at(set, hole);
    if (row == KY_NONE)
        return KY_NONE;
    for (size_t slot = next_slot(set, hole); set->slots[slot] != 0; slot = next_slot(set, slot)) {
        const size_t home = home_slot(set, hash_of(address_at(set, slot)));
        if (steps_between(set, home, slot) >= steps_between(set, hole, slot)) {
            set->slots[hole] = set->slots[slot];
            tags_of(set)[hole] = tags_of(set)[slot];
            hole = slot;
        }
    }
    set->slots[hole] = 0;
    set->count--;
    return row;
}
