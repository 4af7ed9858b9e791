/* All that Rewind holds of one run of its sampler: samples and lifetimes in one flight buffer,
 * waits in another, and the names of their addresses, within one limit of memory.
 *
 * It reads no clock. One thread feeds it; those that hold a reference may read it.
 */
#pragma once

#include "app/rewind/code_store.h"
#include "app/rewind/name_cache.h"
#include "app/rewind/thinner.h"
#include "base/thread.h"
#include "capture/flight.h"
#include "capture/queue.h"
#include "collectors/events.h"
#include "recorder/frame_watch.h"

typedef struct {
    int64_t from_ticks, to_ticks;
} KyTickSpan;

typedef struct {
    KyClock clock; /* its origin is the sampler's start */
    KyEventScope scope;
    bool is_of_etw; /* samples come at the machine's rate, and stacks in two parts */
    uint64_t limit_bytes;
    const KyStrings *notices; /* optional: what the sampler lacks */
    KyMappedFiles *files;     /* the tape takes them, unless it fails */
} KyTapeOptions;

typedef struct KyTape KyTape;

typedef struct {
    KySink sink;
    KyTape *tape;
} KyTapeInlet;

struct KyTape {
    KyAddressTaker taker;
    atomic_uint user_count;
    KyTapeOptions options; /* the limit is the feeder's, and the notices are those below */
    KyStrings notices;
    KyFlight *samples, *waits;
    KyNameCache *names;
    KyCodeStore *codes;

    KyMutex *mutex; /* the feeder changes these two only under it */
    KyCheckpoint alive;
    KY_ARRAY(KyTickSpan) wait_spans;

    /* The feeder's. */
    KyTapeInlet sample_inlet, wait_inlet;
    KyThinner thinner;
    KyFrameWatch frames;
    KyArena scratch;
    uint64_t name_bytes, unchecked_bytes, lost_count;
    int64_t upkeep_ticks;
};

KyTape *ky_tape_new(const KyTapeOptions *options, KyError *error);
KyTape *ky_tape_ref(KyTape *tape); /* these two accept NULL */
void ky_tape_unref(KyTape *tape);

/* For the feeder. */

KySink *ky_tape_sink(KyTape *tape);

/* It has had every record of the sampler before this time. */
void ky_tape_reach(KyTape *tape, int64_t time_ticks);

/* Returns the sink for a collector of waits, of which it keeps only those. */
KySink *ky_tape_begin_waits(KyTape *tape, int64_t time_ticks);
void ky_tape_reach_waits(KyTape *tape, int64_t time_ticks);

/* Waits get at most half of it, unless samples leave more. */
void ky_tape_set_limit(KyTape *tape, uint64_t limit_bytes);
uint64_t ky_tape_held_bytes(KyTape *tape);

/* For any thread. */

KyTickSpan ky_tape_span(KyTape *tape);

/* What is held of the last span of waits that began before that time; empty if nothing is. */
KyTickSpan ky_tape_wait_span(KyTape *tape, int64_t before_ticks);

uint64_t ky_tape_bytes_between(KyTape *tape, KyTickSpan span, bool with_waits);

/* Records that stand alone when they are merged by time, samples first. */
typedef struct {
    KyTickSpan span; /* narrowed to what was held; its start is after the opening */
    int64_t origin_ticks;
    KyQueue samples, waits;
    KyMap pids; /* of the processes that have stacks, and 0; only these have their images */
} KyTapeCopy;

/* `waits` is a part of the span, or empty. */
void ky_tape_copy(KyTape *tape, KyTickSpan span, KyTickSpan waits, KyTapeCopy *copy);
void ky_tape_copy_clear(KyTapeCopy *copy);

/* Puts in the sink the samples of the programs that run now, after a description of those. */
void ky_tape_play_recent(KyTape *tape, KyTickSpan span, bool with_stacks, KySink *sink);
