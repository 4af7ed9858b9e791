/* A tape's records for a stretch. */
#include "app/rewind/tape.h"

KyTickSpan ky_tape_span(KyTape *tape)
{
    const KyFlightSpan span = ky_flight_span(tape->samples);
    return (KyTickSpan){span.from_ticks, span.to_ticks};
}

KyTickSpan ky_tape_wait_span(KyTape *tape, int64_t before_ticks)
{
    KyTickSpan span = {0};
    ky_mutex_lock(tape->mutex);
    for (size_t i = 0; i < tape->wait_spans.count; i++) {
        if (tape->wait_spans.items[i].from_ticks < before_ticks)
            span = tape->wait_spans.items[i];
    }
    ky_mutex_unlock(tape->mutex);
    const KyTickSpan samples = ky_tape_span(tape);
    const int64_t oldest_ticks = KY_MAX(ky_flight_span(tape->waits).from_ticks, samples.from_ticks);
    span = (KyTickSpan){KY_MAX(span.from_ticks, oldest_ticks),
                        KY_MIN(span.to_ticks, samples.to_ticks)};
    return span.from_ticks < span.to_ticks ? span : (KyTickSpan){0};
}

uint64_t ky_tape_bytes_between(KyTape *tape, KyTickSpan span, bool with_waits)
{
    return ky_flight_bytes_between(tape->samples, span.from_ticks, span.to_ticks) +
           (with_waits ? ky_flight_bytes_between(tape->waits, span.from_ticks, span.to_ticks) : 0);
}

typedef struct {
    KySink sink;
    KyTapeCopy *copy;
    KyGroupMasks wait_masks;
    KyArena scratch;
} Copier;

static void note_pid(Copier *copier, const KyRecord *record)
{
    KyEvent event;
    if (ky_event_decode(record, &copier->scratch, &event) == KY_EVENT_STACK)
        ky_map_insert(&copier->copy->pids, event.stack.pid);
}

static bool survey_sample(KySink *sink, const KyRecord *record)
{
    if (ky_event_type(record) == KY_EVENT_STACK)
        note_pid((Copier *)sink, record);
    return true;
}

static bool copy_wait(KySink *sink, const KyRecord *record)
{
    Copier *copier = (Copier *)sink;
    const KyEventType type = ky_event_type(record);
    KyEvent event;
    if (type == KY_EVENT_STACK)
        note_pid(copier, record);
    if (type != KY_EVENT_GROUP_MASKS)
        return ky_queue_push(&copier->copy->waits, record) > 0;
    if (ky_event_decode(record, &copier->scratch, &event) == type)
        copier->wait_masks = event.group_masks;
    return true;
}

/* Other readers learn from the masks that there are switches. */
static bool copy_sample(KySink *sink, const KyRecord *record)
{
    Copier *copier = (Copier *)sink;
    KyQueueSink queue = ky_queue_sink(&copier->copy->samples);
    KyEvent event;
    if (ky_event_type(record) != KY_EVENT_GROUP_MASKS ||
        ky_event_decode(record, &copier->scratch, &event) != KY_EVENT_GROUP_MASKS)
        return ky_sink_put(&queue.sink, record);
    for (size_t i = 0; i < KY_COUNT_OF(event.group_masks.masks); i++)
        event.group_masks.masks[i] |= copier->wait_masks.masks[i];
    return ky_event_emit(&queue.sink, &event);
}

void ky_tape_copy(KyTape *tape, KyTickSpan span, KyTickSpan waits, KyTapeCopy *copy)
{
    *copy = (KyTapeCopy){0};
    ky_map_insert(&copy->pids, 0);
    Copier copier = {.sink.put = copy_wait, .copy = copy};
    if (waits.from_ticks < waits.to_ticks) {
        KyFlightWindow *window =
            ky_flight_window_new(tape->waits, waits.from_ticks, waits.to_ticks);
        KY_ARRAY_RESERVE(&copy->waits.packed, (size_t)ky_flight_bytes_between(
                                                  tape->waits, waits.from_ticks, waits.to_ticks));
        ky_flight_window_play(window, tape->options.is_of_etw, &copier.sink);
        ky_flight_window_free(window);
    }
    copier.sink.put = survey_sample;
    ky_flight_visit(tape->samples, span.from_ticks, span.to_ticks, &copier.sink);

    KyFlightWindow *window =
        ky_flight_window_new_imaging(tape->samples, span.from_ticks, span.to_ticks, &copy->pids);
    copy->origin_ticks = ky_flight_window_origin_ticks(window);
    copy->span = (KyTickSpan){KY_MAX(span.from_ticks, copy->origin_ticks),
                              ky_flight_window_end_ticks(window)};
    copier.sink.put = copy_sample;
    KY_ARRAY_RESERVE(&copy->samples.packed, (size_t)ky_tape_bytes_between(tape, span, false));
    ky_flight_window_play(window, tape->options.is_of_etw, &copier.sink);
    ky_flight_window_free(window);
    ky_code_store_emit(tape->codes, &copy->pids, copy->span.from_ticks, copy->span.to_ticks,
                       &copier.sink);
    ky_arena_clear(&copier.scratch);
}

void ky_tape_copy_clear(KyTapeCopy *copy)
{
    ky_queue_clear(&copy->samples);
    ky_queue_clear(&copy->waits);
    ky_map_clear(&copy->pids);
}
