/* Keeps the names of the addresses that have been sampled, so that a stretch reads no symbol file.
 *
 * A thread of its own looks them up ahead of need. What it has not come to, or has forgotten, is
 * looked up by whoever needs it. Any thread may call these.
 */
#pragma once

#include "symbols/search.h"

typedef struct KyNameCache KyNameCache;

/* The files must outlive it. */
KyNameCache *ky_name_cache_new(KyMappedFiles *files, KyError *error);
void ky_name_cache_free(KyNameCache *cache); /* accepts NULL */

/* Never waits for a look-up. The address is relative, as a source takes it. */
void ky_name_cache_ask(KyNameCache *cache, const KyModuleId *module, uint64_t address);

typedef struct {
    int64_t now_ticks;
    int64_t oldest_ticks; /* modules that nobody has asked for since then are forgotten */
    int64_t idle_ticks;   /* files that have not been read since then are closed */
    uint64_t max_bytes;   /* over this, the modules that were asked for longest ago go too */
    int64_t rest_ticks;   /* too many busy files take turns, but no more often than this */
} KyNameCacheBounds;

/* Has what was asked for looked up, and the bounds kept. Returns the bytes that names take. */
uint64_t ky_name_cache_tidy(KyNameCache *cache, const KyNameCacheBounds *bounds);

/* For ky_names_load(). */
KySymbolSearch ky_name_cache_search(KyNameCache *cache, const KyCancel *cancel);
