/* Which times a stretch takes from which source. */
#include "app/rewind/parts.h"

#define LEAST_BEFORE_NS (30 * KY_NS_PER_SECOND)
#define LEAST_AFTER_NS (10 * KY_NS_PER_SECOND)

/* With less than the first around it, a selection has little to be compared with. It gets as little
 * as the second in a storm of events. */
#define ENOUGH_CONTEXT_NS (3 * KY_NS_PER_SECOND)
#define LEAST_CONTEXT_NS KY_NS_PER_SECOND

#define LONGEST_SKIPPED_READING_NS (2 * KY_NS_PER_SECOND)

/* Context costs as much time as the selection does, byte for byte. */
#define MAX_CONTEXT_BYTES (UINT64_C(12) << 20)

static int64_t length_of(KyTickSpan span)
{
    return span.to_ticks - span.from_ticks;
}

static KyTickSpan join(KyTickSpan a, KyTickSpan b)
{
    return ky_span_is_empty(a) ? b
           : ky_span_is_empty(b)
               ? a
               : (KyTickSpan){KY_MIN(a.from_ticks, b.from_ticks), KY_MAX(a.to_ticks, b.to_ticks)};
}

static bool holds(KyTickSpan outer, KyTickSpan inner)
{
    return outer.from_ticks <= inner.from_ticks && inner.to_ticks <= outer.to_ticks;
}

static int64_t moment_ticks(const KyClock *clock, int64_t time_ns)
{
    return clock->origin_ticks + ky_clock_ns_to_ticks(clock, time_ns);
}

KyTickSpan ky_widen_selection(KyTickSpan selection, const KyClock *clock)
{
    const int64_t length_ticks = length_of(selection);
    return (KyTickSpan){selection.from_ticks -
                            KY_MAX(2 * length_ticks, ky_clock_ns_to_ticks(clock, LEAST_BEFORE_NS)),
                        selection.to_ticks +
                            KY_MAX(length_ticks / 2, ky_clock_ns_to_ticks(clock, LEAST_AFTER_NS))};
}

static KyTickSpan afford_context(const KyStretchRequest *request, KyTickSpan selection,
                                 KyTickSpan whole, bool with_waits)
{
    const int64_t least_ticks = ky_clock_ns_to_ticks(&request->past.clock, LEAST_CONTEXT_NS);
    const uint64_t max_bytes =
        ky_tape_bytes_between(request->tape, selection, with_waits) + MAX_CONTEXT_BYTES;
    while (ky_tape_bytes_between(request->tape, whole, with_waits) > max_bytes) {
        const KyTickSpan less = {whole.from_ticks + (selection.from_ticks - whole.from_ticks) / 4,
                                 whole.to_ticks - (whole.to_ticks - selection.to_ticks) / 4};
        if (length_of(less) - length_of(selection) < least_ticks)
            break;
        whole = less;
    }
    return whole;
}

/* A poll cannot be split truly, so samples take over from polls between two readings. */
static KyTickSpan fit_to_readings(const KyPast *past, KyTickSpan samples, KyTickSpan whole)
{
    const KyClock *clock = &past->clock;
    const KyPastReading *first =
        ky_past_reading_around(past, ky_clock_elapsed_ns(clock, samples.from_ticks));
    const KyPastReading *last =
        ky_past_reading_around(past, ky_clock_elapsed_ns(clock, samples.to_ticks));
    KyTickSpan fitted = samples;
    if (first && samples.from_ticks > whole.from_ticks &&
        first->end_ns - first->start_ns <= LONGEST_SKIPPED_READING_NS)
        fitted.from_ticks = moment_ticks(clock, first->end_ns);
    if (last && samples.to_ticks < whole.to_ticks &&
        last->end_ns - last->start_ns <= LONGEST_SKIPPED_READING_NS)
        fitted.to_ticks = moment_ticks(clock, last->start_ns);
    return ky_span_is_empty(fitted) ? samples : fitted;
}

/* A drag is not so exact that a sliver at its edge is worth the waits of all the rest. */
static KyTickSpan fit_to_waits(KyTickSpan selection, KyTickSpan waits, const KyClock *clock)
{
    const KyTickSpan inside = ky_spans_overlap(selection, waits);
    const int64_t sliver_ticks = KY_MIN(length_of(selection) / 10, clock->ticks_per_second);
    return length_of(selection) - length_of(inside) <= sliver_ticks ? inside : selection;
}

/* Switches outrank samples as a measure of CPU time, so a trace has them throughout or not at all.
 */
static void plan_samples(const KyStretchRequest *request, KyTickSpan held, KyStretchPlan *plan)
{
    const KyTickSpan waits = ky_tape_wait_span(request->tape, plan->selection.to_ticks);
    const KyTickSpan selection = plan->selection =
        fit_to_waits(plan->selection, waits, &request->past.clock);
    const bool has_waits = holds(waits, selection);
    const KyTickSpan sampled = ky_spans_overlap(plan->whole, held);
    const int64_t enough_ticks = ky_clock_ns_to_ticks(&request->past.clock, ENOUGH_CONTEXT_NS);
    if (has_waits)
        plan->whole = ky_spans_overlap(plan->whole, waits);
    else if (holds(held, selection) && length_of(sampled) - length_of(selection) >= enough_ticks)
        plan->whole = sampled;
    else if (selection.to_ticks <= held.to_ticks)
        plan->whole.to_ticks = sampled.to_ticks;
    plan->whole = afford_context(request, selection, plan->whole, has_waits);
    plan->samples = ky_spans_overlap(plan->whole, held);
    const KyTickSpan fitted = fit_to_readings(&request->past, plan->samples, plan->whole);
    if (!holds(plan->samples, selection) || holds(fitted, selection))
        plan->samples = fitted;
    if (has_waits)
        plan->waits = plan->samples;
}

bool ky_plan_stretch(const KyStretchRequest *request, KyStretchPlan *plan)
{
    const KyPast *past = &request->past;
    const KyClock *clock = &past->clock;
    const KyTickSpan polled = {moment_ticks(clock, past->from_ns),
                               moment_ticks(clock, past->to_ns)};
    KyTickSpan held = request->tape ? ky_tape_span(request->tape) : (KyTickSpan){0};
    if (ky_span_is_empty(ky_spans_overlap(held, request->selection)))
        held = (KyTickSpan){0};
    const KyTickSpan known = join(polled, held);
    *plan = (KyStretchPlan){.selection = ky_spans_overlap(request->selection, known)};
    if (length_of(plan->selection) < ky_clock_ns_to_ticks(clock, KY_NS_PER_MS))
        return false;
    plan->whole = ky_spans_overlap(ky_widen_selection(plan->selection, clock), known);
    if (!ky_span_is_empty(held))
        plan_samples(request, held, plan);
    return true;
}
