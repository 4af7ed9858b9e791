/* A copy of a monitor's histories over a range, which any thread can turn into the records of polls
 * and counters. Times are nanoseconds on the monitor's clock.
 */
#pragma once

#include "live/live.h"
#include "table/pool.h"

typedef struct {
    uint32_t pid, tid, parent_pid;
    int32_t core;
    uint32_t process_name, thread_name; /* texts; the second is KY_NONE for a sum of threads */
    int64_t process_start_ticks, thread_start_ticks, cpu_ns;
} KyPastShare;

typedef struct {
    int64_t start_ns, end_ns;
    size_t first_share, share_count;
} KyPastReading;

typedef struct {
    uint32_t path; /* a text */
    KyCounterUnit unit;
    KY_ARRAY(KyBucket) buckets;
} KyPastSeries;

typedef struct {
    KyClock clock;
    int64_t from_ns, to_ns; /* what the readings cover; equal if there are none */
    uint32_t processor_count;
    KyTexts texts;
    KY_ARRAY(KyPastReading) readings;
    KY_ARRAY(KyPastShare) shares;
    KY_ARRAY(KyPastSeries) series;
} KyPast;

/* On the thread that owns the KyLive. */
void ky_past_init(KyPast *past, const KyLive *live, const KyClock *clock, int64_t from_ns,
                  int64_t to_ns);
void ky_past_clear(KyPast *past);

/* The reading that has this moment strictly inside, or NULL. */
const KyPastReading *ky_past_reading_around(const KyPast *past, int64_t time_ns);

typedef struct {
    int64_t from_ticks, to_ticks;

    /* The part that has samples, if any does. Polls of the rest are marked as unsampled. */
    int64_t sampled_from_ticks, sampled_to_ticks;
    const KyMap *sampled_pids; /* NULL if all were sampled */
} KyPastCut;

/* These two each emit in time order. A reading that crosses an edge is shared out. */
void ky_past_emit_polls(const KyPast *past, const KyPastCut *cut, KySink *sink);
void ky_past_emit_counters(const KyPast *past, const KyPastCut *cut, KySink *sink);
