/* Follows the kernel's events of processes and context switches, for the live view.
 *
 * It has a capture and a thread of its own, which turns the events into slices of CPU time. Its
 * owner takes them when it likes; those of the last minute are kept. Opening and closing wait for
 * the kernel, so a window does both on another thread.
 */
#pragma once

#include "collectors/events.h"
#include "live/cpu_slice.h"

typedef struct KyProcessTrace KyProcessTrace;

/* Times are on a monitor's clock, and slices are as long as its readings. Without any rights it
 * fails with KY_ERROR_DENIED. */
KyProcessTrace *ky_process_trace_open(const KyClock *clock, int64_t interval_ns, KyError *error);
void ky_process_trace_close(KyProcessTrace *trace); /* accepts NULL */

const KyEventAccess *ky_process_trace_access(const KyProcessTrace *trace);

/* Makes slices end when readings do, given the end of one. */
void ky_process_trace_align(KyProcessTrace *trace, int64_t end_ns);

/* The oldest slice that is whole, for the caller to free, or NULL. Never waits. */
KyCpuSlice *ky_process_trace_take(KyProcessTrace *trace);

/* Why the system gave no kernel events, as a clause, from what ky_events_open() said. */
void ky_explain_event_refusal(const KyEventAccess *access, const KyStrings *notices,
                              KyError *error);
