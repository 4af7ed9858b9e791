/* What the files of this folder share. */
#pragma once

#include "app/rewind/past.h"
#include "app/rewind/rewind.h"
#include "app/rewind/tape.h"

/* A reference to what is held now, or NULL. */
KyTape *ky_rewind_tape(KyRewind *rewind);

/* These keep it from being freed, but not from being closed. They accept NULL. */
KyRewind *ky_rewind_ref(KyRewind *rewind);
void ky_rewind_unref(KyRewind *rewind);

const KyClock *ky_rewind_clock(const KyRewind *rewind);

/* Has the kernel's events until then delivered, and waits a moment at most for that. */
void ky_rewind_catch_up(KyRewind *rewind, int64_t time_ticks, const KyCancel *cancel);

/* Described once, since that can wake disks. */
const KyMachine *ky_this_machine(void);

struct KyStretchRequest {
    KyRewind *rewind; /* these two may be NULL */
    KyTape *tape;
    char *host; /* NULL for this machine */
    KyPast past;
    KyTickSpan selection;
    int64_t recent_ticks; /* unless 0, this much before the tape's end is wanted instead */
    bool omits_stacks;    /* of that */
};

/* Takes the tape, which may be NULL. */
KyStretchRequest *ky_stretch_request_take(KyTape *tape, const KyLive *live, const KyClock *clock,
                                          int64_t from_ns, int64_t to_ns);

/* The most that a stretch takes around a selection. */
KyTickSpan ky_widen_selection(KyTickSpan selection, const KyClock *clock);

/* Each lies within the next, but the selection may be apart from samples and waits. Those two may
 * be empty. */
typedef struct {
    KyTickSpan selection, waits, samples, whole;
} KyStretchPlan;

/* Fails if nothing is known of the selection. */
bool ky_plan_stretch(const KyStretchRequest *request, KyStretchPlan *plan);

typedef struct KyStretchRecords {
    KyClock clock; /* the trace's */
    int64_t end_ticks;
    KyMachine machine; /* borrows all but its host */
    char *host;
    KyStrings notices;
    KyTapeCopy events;
    KyQueue polls, counters, marks;
} KyStretchRecords;

#define KY_REWIND_SET_NAME "rewind"

/* Merges them by time. Returns false if it is cancelled. */
bool ky_stretch_records_play(const KyStretchRecords *records, KySink *sink, const KyCancel *cancel);

static inline bool ky_span_is_empty(KyTickSpan span)
{
    return span.from_ticks >= span.to_ticks;
}

static inline KyTickSpan ky_spans_overlap(KyTickSpan a, KyTickSpan b)
{
    const int64_t from_ticks = KY_MAX(a.from_ticks, b.from_ticks);
    return (KyTickSpan){from_ticks, KY_MAX(KY_MIN(a.to_ticks, b.to_ticks), from_ticks)};
}
