/* Memory for many small things that die together. A zeroed arena is empty. Nothing moves. */
#pragma once

#include <stddef.h>

#include "base/memory.h"

typedef struct {
    struct KyArenaBlock *block;
    size_t used_bytes;
} KyArena;

/* Aligned for any scalar, and not zeroed. */
KY_NONNULL_RESULT void *ky_arena_alloc(KyArena *arena, size_t bytes);
KY_NONNULL_RESULT char *ky_arena_strdup(KyArena *arena, const char *text);

/* Forgets everything, but keeps a block to use again. */
void ky_arena_reset(KyArena *arena);
void ky_arena_clear(KyArena *arena);
