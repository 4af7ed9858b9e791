/* Hands the records of perf's buffers to the translator in time order, straight from their memory.
 */
#pragma once

#include "collectors/linux/perf_buffer.h"
#include "collectors/linux/perf_translator.h"

enum { KY_PERF_NS_PER_TICK = 100 };

typedef struct {
    KyPerfBuffer *buffer;
    uint64_t looked_ahead, after_record; /* positions */
    KyPerfRecord record;
    int64_t record_ticks, last_ticks;
    uint64_t told_lost_count;
} KyPerfCursor;

/* Its time is here so that the heap of hundreds of processors fits the cache. */
typedef struct {
    uint64_t time_ns;
    KyPerfCursor *cursor;
} KyPerfWaiting;

/* A zeroed one has no buffers. */
typedef struct {
    KyPerfTranslator *translator;   /* borrowed */
    int64_t offset_ticks;           /* from perf's clock to Kymo's */
    KY_ARRAY(KyPerfCursor) cursors; /* with the session's indices */
    KY_ARRAY(KyPerfWaiting) heap;
} KyPerfMerge;

void ky_perf_merge_clear(KyPerfMerge *merge);

static inline int64_t ky_perf_merge_ticks(const KyPerfMerge *merge, uint64_t perf_ns)
{
    return (int64_t)(perf_ns / KY_PERF_NS_PER_TICK) + merge->offset_ticks;
}

/* Sees what has arrived, and shows it to the translator. Returns whether that process mapped code.
 */
bool ky_perf_merge_look_ahead(KyPerfMerge *merge, uint32_t pid);

/* Whether any buffer was then filled to 1/share or more, and still is. */
bool ky_perf_merge_is_filled_to(const KyPerfMerge *merge, size_t share);

void ky_perf_merge_drain(KyPerfMerge *merge, int64_t limit_ticks);

/* Takes all that each buffer has lost, and tells what no record has told. */
void ky_perf_merge_tell_losses(KyPerfMerge *merge, const uint64_t *lost_counts, int64_t time_ticks);
void ky_perf_merge_forget_losses(KyPerfMerge *merge); /* when the kernel counts anew */
