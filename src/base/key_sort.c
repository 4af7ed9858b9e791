#include "base/key_sort.h"

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"

enum { DIGIT_BITS = 11, DIGIT_COUNT = 1 << DIGIT_BITS };

typedef struct {
    uint64_t key;
    size_t place;
} Key;

static void sort_by_digit(const Key *from, Key *to, size_t count, int shift)
{
    size_t starts[DIGIT_COUNT + 1] = {0};
    for (size_t i = 0; i < count; i++)
        starts[(from[i].key >> shift) % DIGIT_COUNT + 1]++;
    for (size_t digit = 1; digit < DIGIT_COUNT; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < count; i++)
        to[starts[(from[i].key >> shift) % DIGIT_COUNT]++] = from[i];
}

/* Follows each cycle, so that no second copy of the items is needed. */
static void arrange(uint8_t *items, Key *keys, size_t count, size_t item_bytes)
{
    void *held = ky_resize(NULL, 1, item_bytes);
    for (size_t first = 0; first < count; first++) {
        if (keys[first].place == first)
            continue;
        memcpy(held, items + first * item_bytes, item_bytes);
        for (size_t to = first, from; keys[to].place != to; to = from) {
            from = keys[to].place;
            memcpy(items + to * item_bytes, from == first ? held : items + from * item_bytes,
                   item_bytes);
            keys[to].place = to;
        }
    }
    free(held);
}

void ky_sort_by_key(void *items, size_t count, size_t item_bytes, size_t key_offset)
{
    Key *memory = ky_resize(NULL, count, 2 * sizeof(Key)), *keys = memory, *spare = keys + count;
    uint64_t differing_bits = 0;
    bool is_in_order = true;
    for (size_t i = 0; i < count; i++) {
        keys[i].place = i;
        memcpy(&keys[i].key, (uint8_t *)items + i * item_bytes + key_offset, sizeof keys[i].key);
        differing_bits |= keys[i].key ^ keys[0].key;
        is_in_order &= i == 0 || keys[i - 1].key <= keys[i].key;
    }
    for (int shift = 0; shift < 64 && !is_in_order; shift += DIGIT_BITS) {
        if ((differing_bits >> shift) % DIGIT_COUNT == 0)
            continue;
        Key *sorted = spare;
        sort_by_digit(keys, sorted, count, shift);
        spare = keys;
        keys = sorted;
    }
    arrange(items, keys, count, item_bytes);
    free(memory);
}
