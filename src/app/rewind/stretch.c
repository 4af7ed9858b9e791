/* Gathers a stretch's records, and imports them. */
#include "app/rewind/parts.h"

#include "base/program.h"
#include "trace/importer.h"

enum { RECORDS_PER_LOOK = 4096 };

bool ky_stretch_records_play(const KyStretchRecords *records, KySink *sink, const KyCancel *cancel)
{
    KyQueue queues[] = {records->events.samples, records->events.waits, records->counters,
                        records->polls, records->marks};
    for (size_t count = 0;; count++) {
        KyQueue *first = NULL;
        for (KyQueue *queue = queues; queue < queues + KY_COUNT_OF(queues); queue++) {
            if (ky_queue_bytes(queue) > 0 &&
                (!first || ky_queue_first_ticks(queue) < ky_queue_first_ticks(first)))
                first = queue;
        }
        if (!first || (count % RECORDS_PER_LOOK == 0 && ky_cancel_requested(cancel)))
            return !first;
        KyRecord record;
        ky_queue_pop(first, &record);
        ky_sink_put(sink, &record);
    }
}

static void describe_machine(const KyStretchRequest *request, KyStretchRecords *records)
{
    records->host = request->host ? ky_strdup(request->host) : NULL;
    records->machine =
        request->host ? (KyMachine){.system = {records->host, "", "", "", 0}} : *ky_this_machine();
    const uint32_t count = KY_MAX(records->machine.processor_count, request->past.processor_count);
    records->machine.processor_count = KY_MAX(count, 1);
}

static void set_times(KyStretch *stretch, const KyClock *clock, int64_t origin_ticks,
                      int64_t end_ticks)
{
    stretch->records->clock =
        (KyClock){clock->ticks_per_second, origin_ticks, ky_clock_filetime(clock, origin_ticks)};
    stretch->records->end_ticks = end_ticks;
    stretch->origin_ns = ky_clock_elapsed_ns(clock, origin_ticks);
}

static int64_t whole_ms(const KyStretch *stretch, int64_t time_ticks)
{
    const int64_t time_ns = ky_clock_elapsed_ns(&stretch->records->clock, time_ticks);
    return time_ns - time_ns % KY_NS_PER_MS;
}

static void set_selection(KyStretch *stretch, KyTickSpan selection, KyTickSpan samples)
{
    const KyTickSpan stacks = ky_spans_overlap(selection, samples);
    stretch->from_ns = whole_ms(stretch, selection.from_ticks);
    stretch->to_ns = whole_ms(stretch, selection.to_ticks);
    stretch->stacks_from_ns =
        ky_span_is_empty(stacks) ? stretch->to_ns : whole_ms(stretch, stacks.from_ticks);
    stretch->stacks_to_ns =
        ky_span_is_empty(stacks) ? stretch->to_ns : whole_ms(stretch, stacks.to_ticks);
}

static void add_mark(KyStretchRecords *records, int64_t time_ns, const char *text)
{
    const KyClock *clock = &records->clock;
    KyQueueSink marks = ky_queue_sink(&records->marks);
    ky_event_emit(&marks.sink, &(KyEvent){.type = KY_EVENT_MARK,
                                          .time_ticks = clock->origin_ticks +
                                                        ky_clock_ns_to_ticks(clock, time_ns),
                                          .mark = {.text = text}});
}

static void gather(const KyStretchRequest *request, const KyStretchPlan *plan, KyStretch *stretch)
{
    KyStretchRecords *records = stretch->records;
    KyTapeCopy *events = &records->events;
    KyTape *tape = request->tape;
    int64_t origin_ticks = plan->whole.from_ticks;
    KyPastCut cut = {.from_ticks = origin_ticks, .to_ticks = plan->whole.to_ticks};
    if (!ky_span_is_empty(plan->samples)) {
        ky_tape_copy(tape, plan->samples, plan->waits, events);
        origin_ticks = KY_MIN(origin_ticks, events->origin_ticks);
        cut.sampled_from_ticks = events->span.from_ticks;
        cut.sampled_to_ticks = events->span.to_ticks;
        cut.sampled_pids = tape->options.scope == KY_SCOPE_MACHINE ? NULL : &events->pids;
        for (size_t i = 0; i < tape->notices.count; i++)
            ky_strings_add(&records->notices, tape->notices.items[i]);
    }
    KyQueueSink polls = ky_queue_sink(&records->polls),
                counters = ky_queue_sink(&records->counters);
    ky_past_emit_polls(&request->past, &cut, &polls.sink);
    ky_past_emit_counters(&request->past, &cut, &counters.sink);
    set_times(stretch, &request->past.clock, origin_ticks, plan->whole.to_ticks);
    set_selection(stretch, plan->selection, events->span);
    stretch->has_waits = !ky_span_is_empty(plan->waits);
    add_mark(records, stretch->from_ns, "Selection begins");
    add_mark(records, stretch->to_ns, "Selection ends");
}

static void emit(KySink *sink, int64_t time_ticks, KyEvent event)
{
    event.time_ticks = time_ticks;
    ky_event_emit(sink, &event);
}

/* It is told what a file of these records would say first. */
static KyImporter *begin_import(const KyStretchRecords *records)
{
    KyImporter *importer = ky_importer_new(&records->clock);
    KySink *sink = ky_importer_sink(importer);
    const int64_t origin_ticks = records->clock.origin_ticks;
    emit(sink, origin_ticks,
         (KyEvent){.type = KY_EVENT_RECORDING,
                   .recording = {KY_FORMAT_VERSION, KY_VERSION, KY_REWIND_SET_NAME, "",
                                 records->host ? 0 : ky_own_pid()}});
    ky_machine_emit(&records->machine, sink, origin_ticks);
    for (size_t i = 0; i < records->notices.count; i++)
        emit(sink, origin_ticks,
             (KyEvent){.type = KY_EVENT_NOTICE, .notice = {records->notices.items[i]}});
    return importer;
}

static void finish_import(KyImporter *importer, KyTape *tape, KyStretch *stretch,
                          const KyCancel *cancel)
{
    const KyStretchRecords *records = stretch->records;
    emit(ky_importer_sink(importer), records->end_ticks,
         (KyEvent){.type = KY_EVENT_RUNDOWN_COMPLETE,
                   .cpu = (uint16_t)(records->machine.processor_count - 1)});
    stretch->trace = ky_cancel_requested(cancel) ? NULL : ky_importer_finish(importer, cancel);
    ky_importer_free(importer);
    const KySymbolSearch search = ky_name_cache_search(tape ? tape->names : NULL, cancel);
    if (stretch->trace)
        stretch->names = ky_names_load(stretch->trace, tape ? &search : NULL);
}

/* This and the next return false if nothing is known. */
static bool load_selection(const KyStretchRequest *request, KyStretch *stretch,
                           const KyCancel *cancel)
{
    if (request->rewind)
        ky_rewind_catch_up(request->rewind, request->selection.to_ticks, cancel);
    KyStretchPlan plan;
    if (!ky_plan_stretch(request, &plan))
        return false;
    gather(request, &plan, stretch);
    KyImporter *importer = begin_import(stretch->records);
    ky_stretch_records_play(stretch->records, ky_importer_sink(importer), cancel);
    finish_import(importer, request->tape, stretch, cancel);
    return true;
}

static bool load_recent(const KyStretchRequest *request, KyStretch *stretch, const KyCancel *cancel)
{
    KyTickSpan span = request->tape ? ky_tape_span(request->tape) : (KyTickSpan){0};
    span.from_ticks = KY_MAX(span.from_ticks, span.to_ticks - request->recent_ticks);
    if (ky_span_is_empty(span))
        return false;
    set_times(stretch, &request->past.clock, span.from_ticks, span.to_ticks);
    set_selection(stretch, span, span);
    KyImporter *importer = begin_import(stretch->records);
    ky_tape_play_recent(request->tape, span, !request->omits_stacks, ky_importer_sink(importer));
    finish_import(importer, request->tape, stretch, cancel);
    return true;
}

KyStretch *ky_stretch_load(const KyStretchRequest *request, const KyCancel *cancel, KyError *error)
{
    KyStretch *stretch = KY_NEW(KyStretch);
    stretch->records = KY_NEW(KyStretchRecords);
    describe_machine(request, stretch->records);
    const bool is_known =
        (request->recent_ticks > 0 ? load_recent : load_selection)(request, stretch, cancel);
    if (ky_cancel_requested(cancel))
        ky_error_set(error, KY_ERROR_CANCELLED, "loading the selection was cancelled");
    else if (!is_known)
        ky_error_set(error, KY_ERROR_NOT_FOUND, "nothing was watching at that time");
    else
        return stretch;
    ky_stretch_free(stretch);
    return NULL;
}

void ky_stretch_free(KyStretch *stretch)
{
    if (!stretch)
        return;
    KyStretchRecords *records = stretch->records;
    ky_tape_copy_clear(&records->events);
    ky_queue_clear(&records->polls);
    ky_queue_clear(&records->counters);
    ky_queue_clear(&records->marks);
    ky_strings_clear(&records->notices);
    free(records->host);
    free(records);
    ky_names_free(stretch->names);
    ky_trace_free(stretch->trace);
    free(stretch);
}
