/* Rewind: the last minutes of this machine's samples, and any past stretch as a trace.
 *
 * A KyRewind keeps kernel events in flight buffers, on a thread of its own. A stretch joins those
 * with a monitor's histories of counters and threads, so it also works further back than the
 * buffers, without rights, and for another machine. Times are nanoseconds on the monitor's clock,
 * unless they are said to be a trace's.
 */
#pragma once

#include "app/monitor.h"
#include "collectors/events.h"
#include "trace/names.h"

enum { KY_REWIND_FREQUENCY_HZ = 99 };

#define KY_REWIND_MIN_BYTES (UINT64_C(8) << 20)
#define KY_REWIND_DEFAULT_BYTES (UINT64_C(64) << 20)
#define KY_REWIND_MAX_BYTES (UINT64_C(4) << 30)
#define KY_REWIND_MAX_REACH_NS (3600 * KY_NS_PER_SECOND)

typedef struct KyRewind KyRewind;

typedef struct {
    bool is_on; /* turning it off lets go of all that is held; no other change does */
    bool traces_waits;
    uint64_t limit_bytes; /* brought within the bounds above; 0 for the default */
} KyRewindSettings;

typedef struct {
    KyClock clock; /* the monitor's */
    KyRewindSettings settings;

    /* Optional. Called on another thread when a state has changed; it must not block. It is not
     * called once ky_rewind_close() has returned. */
    void (*changed)(void *context);
    void *context;
} KyRewindOptions;

/* Never waits for the kernel, and fails only if it gets no thread: the status tells the rest. */
KyRewind *ky_rewind_open(const KyRewindOptions *options, KyError *error);

/* Waits for the kernel, about 0.2 s with waits. Requests and stretches may outlive it. Accepts
 * NULL. */
void ky_rewind_close(KyRewind *rewind);

/* Any thread may call the next three, which never wait. */
void ky_rewind_configure(KyRewind *rewind, const KyRewindSettings *settings);

/* Asks the system again, as after Get Rights. If it then gets more, it begins anew. */
void ky_rewind_retry(KyRewind *rewind);

typedef enum {
    KY_REWIND_OFF,
    KY_REWIND_STARTING,
    KY_REWIND_RUNNING,
    KY_REWIND_REFUSED, /* or cut off; what it had by then is still held */
} KyRewindState;

typedef struct {
    KyRewindState state;
    int64_t from_ns, to_ns; /* what is held; equal if nothing is. The end lags by a second or two */
    char reason[256];       /* why it is refused, or what it lacks: a clause, or "" */
} KyRewindReach;

typedef struct {
    KyRewindReach stacks, waits; /* of waits, the last time that they were on */
    KyEventScope scope;
    uint64_t held_bytes, limit_bytes;
    uint64_t lost_count; /* of events, since it began */
} KyRewindStatus;

KyRewindStatus ky_rewind_status(KyRewind *rewind);

/* Adds the counters that findings need to those of a monitor `with_overview`. */
void ky_rewind_add_counters(KyStrings *paths);

/* What is to be loaded, with all that it needs. It can go to another thread. */
typedef struct KyStretchRequest KyStretchRequest;

/* On the monitor's thread: it copies from the histories, which is quick. The rewind may be NULL,
 * and is ignored if the monitor is another machine's. */
KyStretchRequest *ky_stretch_request_new(KyRewind *rewind, const KyMonitor *monitor,
                                         int64_t from_ns, int64_t to_ns);

/* For the live view: the last seconds' samples of the processes that still run, and nothing else.
 * It is cheap enough to load every second, and is not for findings or saving. Without stacks it is
 * much cheaper still, and each sample has only its own function. */
KyStretchRequest *ky_stretch_request_recent(KyRewind *rewind, int64_t duration_ns,
                                            bool with_stacks);

void ky_stretch_request_free(KyStretchRequest *request); /* accepts NULL */

/* It never changes, so any thread may read or save it. */
typedef struct {
    KyTrace *trace; /* the selection, and time around it that shows what is usual */
    KyNames *names;
    int64_t origin_ns; /* when the trace starts */

    /* The rest is in the trace's time, which is also that of a saved file. The selection is
     * narrowed to what is known, and is whole milliseconds: give it to queries and ky_explain(). */
    int64_t from_ns, to_ns;

    /* The part of the selection that has stacks; equal if none has. If some has, the rest is in
     * `cpu-sampled` too, as samples without a stack. If none has, the trace has only polls: ask
     * `processes` and `threads`, which are right either way. */
    int64_t stacks_from_ns, stacks_to_ns;
    bool has_waits; /* only if they were traced throughout the selection */

    struct KyStretchRecords *records; /* for saving, also once the buffers have moved on */
} KyStretch;

/* On any thread; the feed goes on meanwhile. It fails if it is cancelled, and with
 * KY_ERROR_NOT_FOUND if nothing is known of that time. `cancel` may be NULL. */
KyStretch *ky_stretch_load(const KyStretchRequest *request, const KyCancel *cancel, KyError *error);
void ky_stretch_free(KyStretch *stretch); /* accepts NULL */

/* Writes the whole trace as ETL, with its names, a mark at each edge of the selection, and a note
 * that spells it as --from and --to. */
bool ky_stretch_save(const KyStretch *stretch, const char *path, bool replace, KyError *error);
