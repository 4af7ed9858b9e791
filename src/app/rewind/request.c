/* The part of a stretch that the monitor's thread does. */
#include "app/rewind/parts.h"

void ky_rewind_add_counters(KyStrings *paths)
{
    ky_counters_add_basic(paths);
    ky_counters_add_limits(paths);
}

const KyMachine *ky_this_machine(void)
{
    static KyMachine *_Atomic described;
    KyMachine *machine = atomic_load(&described), *other = NULL;
    if (machine)
        return machine;
    machine = KY_NEW(KyMachine);
    ky_machine_describe(machine);
    if (atomic_compare_exchange_strong(&described, &other, machine))
        return machine;
    ky_machine_clear(machine);
    free(machine);
    return other;
}

KyStretchRequest *ky_stretch_request_take(KyTape *tape, const KyLive *live, const KyClock *clock,
                                          int64_t from_ns, int64_t to_ns)
{
    /* Longer than any watch, and far from overflowing when it is widened. */
    const int64_t latest_ns = INT64_MAX / 16;
    from_ns = KY_MIN(KY_MAX(from_ns, 0), latest_ns);
    to_ns = KY_MIN(KY_MAX(to_ns, from_ns), latest_ns);
    KyStretchRequest *request = KY_NEW(KyStretchRequest);
    request->tape = tape;
    request->selection = (KyTickSpan){clock->origin_ticks + ky_clock_ns_to_ticks(clock, from_ns),
                                      clock->origin_ticks + ky_clock_ns_to_ticks(clock, to_ns)};
    const KyTickSpan wide = ky_widen_selection(request->selection, clock);
    ky_past_init(&request->past, live, clock, ky_clock_elapsed_ns(clock, wide.from_ticks),
                 ky_clock_elapsed_ns(clock, wide.to_ticks));
    return request;
}

KyStretchRequest *ky_stretch_request_new(KyRewind *rewind, const KyMonitor *monitor,
                                         int64_t from_ns, int64_t to_ns)
{
    const KyLink *link = ky_monitor_link(monitor);
    const KyClock *clock = ky_monitor_clock(monitor);
    rewind = link ? NULL : rewind;
    to_ns = KY_MIN(to_ns, ky_clock_elapsed_ns(clock, ky_now_ticks()));
    KyStretchRequest *request = ky_stretch_request_take(
        rewind ? ky_rewind_tape(rewind) : NULL, ky_monitor_live(monitor), clock, from_ns, to_ns);
    request->rewind = ky_rewind_ref(rewind);
    request->host = link ? ky_strdup(ky_link_host(link)->name) : NULL;
    return request;
}

KyStretchRequest *ky_stretch_request_recent(KyRewind *rewind, int64_t duration_ns, bool with_stacks)
{
    KyStretchRequest *request = KY_NEW(KyStretchRequest);
    request->recent_ticks = 1;
    request->omits_stacks = !with_stacks;
    if (rewind) {
        request->tape = ky_rewind_tape(rewind);
        request->past.clock = *ky_rewind_clock(rewind);
        request->recent_ticks = KY_MAX(ky_clock_ns_to_ticks(&request->past.clock, duration_ns), 1);
    }
    return request;
}

void ky_stretch_request_free(KyStretchRequest *request)
{
    if (!request)
        return;
    ky_rewind_unref(request->rewind);
    ky_tape_unref(request->tape);
    ky_past_clear(&request->past);
    free(request->host);
    free(request);
}
