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
    if (run->before != KY_BEFORE_WAIT)
        return run->left_ns;
    return run->wake_up == KY_NONE
               ? run->span.from_ns
               : KY_MAX(trace->wake_ups.items[run->wake_up].from_ns, run->left_ns);
}

static inline KyCell ky_wait_reason_cell(const KyTable *table, const KyTraceRun *run)
{
    return run->before == KY_BEFORE_WAIT         ? ky_word_cell(table, run->wait_reason)
           : run->before == KY_BEFORE_PREEMPTION ? ky_word_cell(table, KY_WAIT_WORD_PREEMPTED)
                                                 : KY_NULL;
}

/* Its label and stack are KY_NONE if there was none. */
static inline KyTraceSpan ky_run_wake_up(const KyTrace *trace, const KyTraceRun *run)
{
    return run->wake_up == KY_NONE ? (KyTraceSpan){.label = KY_NONE, .stack = KY_NONE}
                                   : trace->wake_ups.items[run->wake_up];
}
