/* Interning: equal things get one small id, counted from 0 in the order they are first seen.
 *
 * A pointer into a pool is valid until the next addition. Any number of threads may read a pool
 * that no longer changes.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/memory.h"

/* Where an id or an index is absent. */
#define KY_NONE UINT32_MAX

/* A zeroed pool is empty, and takes items of any size. */
typedef struct {
    size_t item_bytes; /* set it beforehand if all items have one size, which saves memory */
    uint32_t count;
    KY_ARRAY(uint8_t) bytes;
    KY_ARRAY(size_t) ends;
    uint32_t *slots; /* 0, or an id plus one, under some bits of the item's hash */
    size_t slot_count;
} KyPool;

uint32_t ky_pool_add(KyPool *pool, const void *item, size_t bytes);
void ky_pool_empty(KyPool *pool); /* keeps its room */
void ky_pool_clear(KyPool *pool);

/* Items lie end to end, so they are aligned as far as their sizes are. */
const void *ky_pool_item(const KyPool *pool, uint32_t id);
size_t ky_pool_item_bytes(const KyPool *pool, uint32_t id);

/* Strings. Id 0 is "". A zeroed KyTexts is ready for use. */
typedef struct KyTexts KyTexts;
struct KyTexts {
    const KyTexts *base; /* optional: finished texts with no base of their own, whose ids hold */
    KyPool pool;
};

uint32_t ky_texts_add(KyTexts *texts, const char *text);
uint32_t ky_texts_find(const KyTexts *texts, const char *text); /* or KY_NONE */
const char *ky_texts_get(const KyTexts *texts, uint32_t id);
uint32_t ky_texts_count(const KyTexts *texts);

/* A stack is its innermost frame and the stack of its caller, which has a lower id or is KY_NONE.
 * What a frame's number means is up to the pool's owner. */
typedef struct {
    uint32_t caller, frame;
} KyStackNode;

uint32_t ky_stacks_add(KyPool *stacks, uint32_t caller, uint32_t frame);
uint32_t ky_stacks_find(const KyPool *stacks, uint32_t caller, uint32_t frame); /* or KY_NONE */

static inline KyStackNode ky_stacks_get(const KyPool *stacks, uint32_t stack)
{
    return ((const KyStackNode *)stacks->bytes.items)[stack];
}
