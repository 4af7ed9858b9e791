/* One reading of everything that a list of paths needs, and the events that tell of it. */
#pragma once

#include "collectors/linux/counter_instances.h"

typedef struct {
    KyProcfs procfs;
    bool polls_threads;
    KyPatterns patterns;
    KyInstances *instances[KY_OBJECT_COUNT]; /* NULL for an object that no path names */
    KySweep sweep;
    KySeriesLog log;
    int64_t read_ticks, sent_ticks; /* KY_NEVER until the first */
} KyPoll;

KyPoll *ky_poll_open(const char *root, bool polls_threads, KyError *error);
void ky_poll_close(KyPoll *poll); /* accepts NULL */

/* The paths must have passed ky_counters_check(). */
void ky_poll_select(KyPoll *poll, const KyStrings *paths);

/* Takes a reading, in place of any that was not sent. */
void ky_poll_read(KyPoll *poll, int64_t now_ticks);

/* Sends the reading. The first has only definitions. With `is_gap` the counters have no values. */
void ky_poll_send(KyPoll *poll, KySink *sink, bool is_gap);

/* Adds a sentence for each path that matched nothing in the reading. */
void ky_poll_warn(const KyPoll *poll, KyStrings *warnings);
