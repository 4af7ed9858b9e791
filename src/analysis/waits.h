/* What `cpu-precise` and `thread-states` both read from a run, private to this folder. */
#pragma once

#include "analysis/derived.h"

/* The words that wait reasons take; a table's own come after them. */
enum { KY_WAIT_WORD_PREEMPTED = KY_WAIT_UNKNOWN + 1, KY_WAIT_WORD_COUNT };

/* Gives the table the reasons' words, and the stacks of runs, with their wakers' if it has those.
 */
KyDerived *ky_derive_waits(KyTable *table, const KyOpening *opening, size_t own_count,
                           bool has_waker_stacks);

/* When its thread could have run again. Without a wake-up, a wait lasts until the run. */
static inline int64_t ky_run_ready_ns(const KyTrace *trace, const KyTraceRun *run)
{
    const int64_t woken_ns =
        run->wake_up == KY_NONE ? run->span.from_ns
                                : KY_MAX(trace->wake_ups.items[run->wake_up].from_ns, run->left_ns);
    /* Nothing predicts a preemption, so there is no branch on it. */
    return run->left_ns ^ ((run->left_ns ^ woken_ns) & -(int64_t)(run->before == KY_BEFORE_WAIT));
}

static inline KyCell ky_wait_reason_cell(const KyTable *table, const KyTraceRun *run)
{
    const bool waited = run->before == KY_BEFORE_WAIT;
    const size_t word =
        (size_t)waited * run->wait_reason + (size_t)!waited * KY_WAIT_WORD_PREEMPTED;
    return ky_cell_if(run->before >= KY_BEFORE_PREEMPTION, ky_word_cell(table, word));
}

/* Its label and stack are KY_NONE if there was none. */
static inline KyTraceSpan ky_run_wake_up(const KyTrace *trace, const KyTraceRun *run)
{
    return run->wake_up == KY_NONE ? (KyTraceSpan){.label = KY_NONE, .stack = KY_NONE}
                                   : trace->wake_ups.items[run->wake_up];
}
