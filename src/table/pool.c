#include "table/pool.h"

#include <stdbool.h>
#include <string.h>

#include "base/map.h"

enum { MAX_SMALL_BYTES = 24 };

static size_t start_of(const KyPool *pool, uint32_t id)
{
    return pool->item_bytes > 0 || id == 0 ? id * pool->item_bytes : pool->ends.items[id - 1];
}

const void *ky_pool_item(const KyPool *pool, uint32_t id)
{
    return pool->bytes.items + start_of(pool, id);
}

size_t ky_pool_item_bytes(const KyPool *pool, uint32_t id)
{
    return start_of(pool, id + 1) - start_of(pool, id);
}

/* A slot's bits that no id needs hold some of the hash, which spares looking at most other items.
 */
static uint32_t id_mask(const KyPool *pool)
{
    return (uint32_t)(pool->slot_count - 1);
}

static uint32_t tag_of(const KyPool *pool, uint64_t hash)
{
    return (uint32_t)(hash >> 32) & ~id_mask(pool);
}

static inline bool is_item(const KyPool *pool, uint32_t id, const void *item, size_t bytes)
{
    const size_t start = start_of(pool, id);
    return start_of(pool, id + 1) - start == bytes &&
           memcmp(pool->bytes.items + start, item, bytes) == 0;
}

/* Small items are mostly a few ids that were just stored one by one, and are quickest read so. */
static inline uint64_t hash_of(const void *item, size_t bytes)
{
    if (bytes > MAX_SMALL_BYTES || bytes % sizeof(uint32_t) != 0)
        return ky_hash_bytes(item, bytes);
    uint64_t hash = bytes;
#pragma GCC unroll 6
    for (size_t i = 0; i < bytes; i += sizeof(uint32_t)) {
        uint32_t word;
        memcpy(&word, (const uint8_t *)item + i, sizeof word);
        hash = ((hash << 29 | hash >> 35) ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    hash = (hash ^ hash >> 32) * UINT64_C(0xD6E8FEB86659FD93);
    return hash ^ hash >> 32;
}

/* The slot that holds the item, or the free one where it belongs. */
static inline uint32_t *probe(const KyPool *pool, const void *item, size_t bytes, uint64_t hash)
{
    const uint32_t mask = id_mask(pool), tag = tag_of(pool, hash);
    for (size_t index = (size_t)hash;; index++) {
        uint32_t *slot = &pool->slots[index & (pool->slot_count - 1)];
        if (*slot == 0 ||
            ((*slot & ~mask) == tag && is_item(pool, (*slot & mask) - 1, item, bytes)))
            return slot;
    }
}

__attribute__((noinline)) static void grow(KyPool *pool)
{
    free(pool->slots);
    pool->slot_count = KY_MAX(pool->slot_count * 2, 16);
    pool->slots = ky_alloc(pool->slot_count, sizeof *pool->slots);
    for (uint32_t id = 0; id < pool->count; id++) {
        const uint64_t hash = hash_of(ky_pool_item(pool, id), ky_pool_item_bytes(pool, id));
        size_t index = (size_t)hash;
        while (pool->slots[index & (pool->slot_count - 1)] != 0)
            index++;
        pool->slots[index & (pool->slot_count - 1)] = tag_of(pool, hash) | (id + 1);
    }
}

static inline uint32_t add(KyPool *pool, const void *item, size_t bytes)
{
    if (pool->count >= pool->slot_count / 2)
        grow(pool);
    const uint64_t hash = hash_of(item, bytes);
    uint32_t *slot = probe(pool, item, bytes, hash);
    if (*slot == 0) {
        KY_ARRAY_RESERVE(&pool->bytes, pool->bytes.count + bytes);
        memcpy(pool->bytes.items + pool->bytes.count, item, bytes);
        pool->bytes.count += bytes;
        if (pool->item_bytes == 0)
            KY_ARRAY_PUSH(&pool->ends, pool->bytes.count);
        *slot = tag_of(pool, hash) | ++pool->count;
    }
    return (*slot & id_mask(pool)) - 1;
}

/* With a constant size, hashing and comparing take a few instructions and no call. */
__attribute__((flatten)) uint32_t ky_pool_add(KyPool *pool, const void *item, size_t bytes)
{
    switch (pool->item_bytes) {
    case 4:
        return add(pool, item, 4);
    case 8:
        return add(pool, item, 8);
    case 12:
        return add(pool, item, 12);
    case 16:
        return add(pool, item, 16);
    case 24:
        return add(pool, item, 24);
    default:
        return add(pool, item, bytes);
    }
}

void ky_pool_empty(KyPool *pool)
{
    if (pool->count > 0)
        memset(pool->slots, 0, pool->slot_count * sizeof *pool->slots);
    pool->count = 0;
    pool->bytes.count = pool->ends.count = 0;
}

void ky_pool_clear(KyPool *pool)
{
    free(pool->bytes.items);
    free(pool->ends.items);
    free(pool->slots);
    *pool = (KyPool){0};
}

static uint32_t find(const KyPool *pool, const void *item, size_t bytes)
{
    if (pool->count == 0)
        return KY_NONE;
    return (*probe(pool, item, bytes, hash_of(item, bytes)) & id_mask(pool)) - 1;
}

static uint32_t first_own_id(const KyTexts *texts)
{
    return 1 + (texts->base ? texts->base->pool.count : 0);
}

uint32_t ky_texts_add(KyTexts *texts, const char *text)
{
    if (*text == '\0')
        return 0;
    const size_t bytes = strlen(text) + 1;
    const uint32_t inherited = texts->base ? find(&texts->base->pool, text, bytes) : KY_NONE;
    return inherited != KY_NONE ? inherited + 1
                                : first_own_id(texts) + ky_pool_add(&texts->pool, text, bytes);
}

uint32_t ky_texts_find(const KyTexts *texts, const char *text)
{
    if (*text == '\0')
        return 0;
    const uint32_t own = find(&texts->pool, text, strlen(text) + 1);
    if (own != KY_NONE)
        return first_own_id(texts) + own;
    return texts->base ? ky_texts_find(texts->base, text) : KY_NONE;
}

const char *ky_texts_get(const KyTexts *texts, uint32_t id)
{
    if (id == 0)
        return "";
    return texts->base && id < first_own_id(texts)
               ? ky_pool_item(&texts->base->pool, id - 1)
               : ky_pool_item(&texts->pool, id - first_own_id(texts));
}

uint32_t ky_texts_count(const KyTexts *texts)
{
    return first_own_id(texts) + texts->pool.count;
}

uint32_t ky_stacks_add(KyPool *stacks, uint32_t caller, uint32_t frame)
{
    const KyStackNode node = {caller, frame};
    stacks->item_bytes = sizeof node;
    return ky_pool_add(stacks, &node, sizeof node);
}

uint32_t ky_stacks_find(const KyPool *stacks, uint32_t caller, uint32_t frame)
{
    return find(stacks, &(KyStackNode){caller, frame}, sizeof(KyStackNode));
}
