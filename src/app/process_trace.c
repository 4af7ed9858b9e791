#include "app/process_trace.h"

#include <stdatomic.h>

#include "capture/capture.h"
#include "collectors/rights.h"
#include "live/switch_ledger.h"

#define PUMP_NS (100 * KY_NS_PER_MS)

/* The whole machine is never silent. A few processes can be, and then time alone ends a slice. */
#define SILENCE_NS (500 * KY_NS_PER_MS)

#define NO_ALIGNMENT INT64_MIN

enum { MOST_WAITING_SLICES = 60 };

/* An ordinary user may lock little memory, and Rewind needs some of it. */
enum { MODEST_BUFFER_BYTES = 1 << 20 };

struct KyProcessTrace {
    KyClock clock;
    KyEventAccess access;
    KyCapture *capture;
    KySwitchLedger *ledger;
    KyBell *bell;
    KyWorker *worker;
    atomic_bool is_stopping;
    _Atomic int64_t aligned_ns;

    KyMutex *mutex;
    KY_ARRAY(KyCpuSlice *) slices;
};

static void keep_slice(KyCpuSlice *slice, void *context)
{
    KyProcessTrace *trace = context;
    ky_mutex_lock(trace->mutex);
    KY_ARRAY_PUSH(&trace->slices, slice);
    const bool is_full = trace->slices.count > MOST_WAITING_SLICES;
    ky_mutex_unlock(trace->mutex);
    if (is_full)
        ky_cpu_slice_free(ky_process_trace_take(trace));
}

static void run(void *context)
{
    KyProcessTrace *trace = context;
    KySink *sink = ky_switch_ledger_sink(trace->ledger);
    int64_t pumped_ticks = ky_now_ticks();
    while (!atomic_load(&trace->is_stopping)) {
        const int64_t aligned_ns = atomic_exchange(&trace->aligned_ns, NO_ALIGNMENT);
        if (aligned_ns != NO_ALIGNMENT)
            ky_switch_ledger_align(trace->ledger, aligned_ns);
        ky_capture_pump(trace->capture, sink);
        if (trace->access.scope != KY_SCOPE_MACHINE)
            ky_sink_promise(sink, pumped_ticks - ky_clock_ns_to_ticks(&trace->clock, SILENCE_NS));
        pumped_ticks = ky_now_ticks();
        ky_bell_wait(trace->bell, pumped_ticks + ky_clock_ns_to_ticks(&trace->clock, PUMP_NS));
    }
}

/* A notice gives the cause, and then goes on to what a recording will lack. */
void ky_explain_event_refusal(const KyEventAccess *access, const KyStrings *notices, KyError *error)
{
    const char *cause = access->refusal.code != KY_ERROR_NONE ? access->refusal.message
                        : notices->count > 0                  ? notices->items[0]
                                                              : "The system refused kernel events";
    const char *effect = strstr(cause, ", so ");
    ky_error_set(error, KY_ERROR_DENIED, "%.*s",
                 (int)(effect ? (size_t)(effect - cause) : strlen(cause)), cause);
}

static KyCollector *open_events(KyEventAccess *access, KyError *error)
{
    const KyEventRequest request = {
        .wants_switches = true,
        .buffer_bytes = ky_rights_state() == KY_RIGHTS_LACKING ? MODEST_BUFFER_BYTES : 0,
        .stacks = KY_STACKS_NONE};
    KyStrings notices = {0};
    KyCollector *collector = ky_events_open(&request, access, &notices, error);
    if (collector && access->scope == KY_SCOPE_NOTHING) {
        ky_explain_event_refusal(access, &notices, error);
        ky_collector_close(collector);
        collector = NULL;
    }
    ky_strings_clear(&notices);
    return collector;
}

KyProcessTrace *ky_process_trace_open(const KyClock *clock, int64_t interval_ns, KyError *error)
{
    KyEventAccess access = {0};
    KyCollector *collector = open_events(&access, error);
    if (!collector)
        return NULL;

    KyProcessTrace *trace = KY_NEW(KyProcessTrace);
    *trace = (KyProcessTrace){.clock = *clock,
                              .access = access,
                              .bell = ky_bell_new(),
                              .aligned_ns = NO_ALIGNMENT,
                              .mutex = ky_mutex_new()};
    const KyCaptureOptions capture = {.clock = ky_clock_now(), .crowded = trace->bell};
    trace->ledger = ky_switch_ledger_new(&(KySwitchLedgerOptions){
        *clock, ky_clock_elapsed_ns(clock, capture.clock.origin_ticks), interval_ns,
        access.scope == KY_SCOPE_MACHINE ? KY_CPU_TRACED : KY_CPU_SOME_TRACED, keep_slice, trace});
    trace->capture = ky_capture_start_take(&collector, 1, &capture, error);
    trace->worker = trace->capture ? ky_worker_start("kymo-processes", run, trace, error) : NULL;
    if (trace->worker)
        return trace;
    ky_process_trace_close(trace);
    return NULL;
}

void ky_process_trace_close(KyProcessTrace *trace)
{
    if (!trace)
        return;
    atomic_store(&trace->is_stopping, true);
    ky_bell_ring(trace->bell);
    ky_worker_join(trace->worker);
    ky_capture_free(trace->capture);
    ky_switch_ledger_free(trace->ledger);
    for (size_t i = 0; i < trace->slices.count; i++)
        ky_cpu_slice_free(trace->slices.items[i]);
    KY_ARRAY_CLEAR(&trace->slices);
    ky_mutex_free(trace->mutex);
    ky_bell_free(trace->bell);
    free(trace);
}

const KyEventAccess *ky_process_trace_access(const KyProcessTrace *trace)
{
    return &trace->access;
}

void ky_process_trace_align(KyProcessTrace *trace, int64_t end_ns)
{
    atomic_store(&trace->aligned_ns, end_ns);
}

KyCpuSlice *ky_process_trace_take(KyProcessTrace *trace)
{
    KyCpuSlice *slice = NULL;
    ky_mutex_lock(trace->mutex);
    if (trace->slices.count > 0) {
        slice = trace->slices.items[0];
        KY_ARRAY_REMOVE(&trace->slices, 0);
    }
    ky_mutex_unlock(trace->mutex);
    return slice;
}
