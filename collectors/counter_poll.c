#include "collectors/counter_poll.h"

#include <math.h>

#include "collectors/growth.h"

/* What has no threads is a text log, which has no columns for processes that grow later. */
static bool select_requested(KySelection *selection, const KyCounterRequest *request,
                             KyError *error)
{
    KyStrings paths = {0};
    for (size_t i = 0; request->paths && i < request->paths->count; i++) {
        const char *path = request->paths->items[i];
        if (request->polls_threads || i >= request->basic_count ||
            strcmp(path, KY_GROWING_PATH) != 0)
            ky_strings_add(&paths, path);
    }
    const bool is_valid = ky_selection_init(selection, &paths, error);
    ky_strings_clear(&paths);
    return is_valid;
}

KyPoll *ky_poll_open(const KyCounterRequest *request, KyError *error)
{
    KySelection selection;
    if (!select_requested(&selection, request, error))
        return NULL;
    KySources *sources = ky_sources_open(request->root, error);
    if (!sources) {
        ky_selection_clear(&selection);
        return NULL;
    }
    KyPoll *poll = KY_NEW(KyPoll);
    *poll = (KyPoll){.clock = ky_clock_now(),
                     .sources = sources,
                     .polls_threads = request->polls_threads,
                     .sent_ticks = KY_NEVER};
    poll->provider = ky_provider_open(&poll->log, request->interval_ns);
    ky_poll_select_take(poll, &selection);
    ky_poll_read(poll, ky_now_ticks());
    ky_provider_read(poll->provider, poll->read_ticks);
    return poll;
}

void ky_poll_close(KyPoll *poll)
{
    if (!poll)
        return;
    ky_poll_select_take(poll, &(KySelection){0});
    ky_provider_close(poll->provider);
    ky_series_log_clear(&poll->log);
    ky_sources_close(poll->sources);
    free(poll);
}

/* Those of an object's counters that are selected, and that its fields must supply. */
static uint32_t counters_from_fields(const KyCounterObject *object, const KySelection *selection)
{
    uint32_t counters = 0;
    for (size_t i = 0; i < selection->patterns.count; i++)
        counters |= ky_object_counters_named(object, &selection->patterns.items[i]);
    for (size_t i = 0; i < object->counter_count; i++) {
        const KyCounterRow *row = &object->counters[i];
        if (!row->fields || ky_provided_get(&selection->provided, object->name, row->name))
            counters &= ~KY_BIT(i);
    }
    return counters;
}

void ky_poll_select_take(KyPoll *poll, KySelection *selection)
{
    ky_selection_clear(&poll->selection);
    poll->selection = *selection;
    *selection = (KySelection){0};
    ky_provider_select(poll->provider, &poll->selection);

    for (size_t i = 0; ky_counter_objects[i]; i++) {
        const uint32_t counters = counters_from_fields(ky_counter_objects[i], &poll->selection);
        if (!counters) {
            ky_instances_free(poll->instances[i]);
            poll->instances[i] = NULL;
            continue;
        }
        if (!poll->instances[i])
            poll->instances[i] = ky_instances_new(ky_counter_objects[i], &poll->log);
        ky_instances_select(poll->instances[i], &poll->selection, counters);
    }
}

void ky_poll_read(KyPoll *poll, int64_t now_ticks)
{
    const KyObjectReading reading = {
        .sources = poll->sources, .now_ticks = now_ticks, .before_ticks = poll->sent_ticks};
    poll->read_ticks = now_ticks;

    /* The sweep can be slow, so whatever does not need it goes first, close to now_ticks. */
    KySweepDepth depth = poll->polls_threads ? KY_SWEEP_THREADS : KY_SWEEP_NONE;
    for (size_t i = 0; ky_counter_objects[i]; i++) {
        if (poll->instances[i] && ky_counter_objects[i]->sweep_depth == KY_SWEEP_NONE)
            ky_instances_read(poll->instances[i], reading);
        else if (poll->instances[i])
            depth = KY_MAX(depth, ky_counter_objects[i]->sweep_depth);
    }
    if (depth == KY_SWEEP_NONE)
        return;
    ky_sources_sweep(poll->sources, depth, now_ticks);
    for (size_t i = 0; ky_counter_objects[i]; i++) {
        if (poll->instances[i] && ky_counter_objects[i]->sweep_depth != KY_SWEEP_NONE)
            ky_instances_read(poll->instances[i], reading);
    }
}

void ky_poll_send(KyPoll *poll, KySink *sink, bool is_gap)
{
    const int64_t now_ticks = poll->read_ticks;
    const int64_t interval_ticks = poll->sent_ticks == KY_NEVER ? 0 : now_ticks - poll->sent_ticks;
    const double seconds =
        is_gap ? NAN : (double)interval_ticks / (double)poll->clock.ticks_per_second;
    poll->sent_ticks = now_ticks;
    poll->log.values.count = 0;
    for (size_t i = 0; ky_counter_objects[i]; i++) {
        if (poll->instances[i])
            ky_instances_commit(poll->instances[i], seconds);
    }
    ky_provider_read(poll->provider, now_ticks);
    ky_provider_commit(poll->provider, is_gap);

    ky_series_log_send_news(&poll->log, sink, now_ticks);
    if (poll->polls_threads)
        ky_sources_send_tasks(poll->sources, sink, now_ticks);
    const KyBatch values = {interval_ticks, poll->log.values.count,
                            .values = poll->log.values.items};
    if (interval_ticks > 0)
        ky_event_emit(
            sink,
            &(KyEvent){.type = KY_EVENT_COUNTER_VALUES, .time_ticks = now_ticks, .batch = values});
    if (poll->polls_threads)
        ky_sources_send_times(poll->sources, sink, now_ticks, interval_ticks);
}

bool ky_poll_has(const KyPoll *poll, const KyCounterPath *pattern)
{
    bool is_matched = ky_provider_has(poll->provider, pattern);
    for (size_t i = 0; ky_counter_objects[i] && !is_matched; i++)
        is_matched = poll->instances[i] && ky_instances_have(poll->instances[i], pattern);
    return is_matched;
}

void ky_poll_warn(const KyPoll *poll, size_t basic_count, KyStrings *warnings)
{
    KyText basics = {0};
    for (size_t i = 0; i < poll->selection.patterns.count; i++) {
        const KyCounterPath *pattern = &poll->selection.patterns.items[i];
        if (ky_poll_has(poll, pattern) ||
            ky_equal_ignoring_case(pattern->object, KY_GROWING_OBJECT))
            continue;
        if (i < basic_count) {
            ky_text_append(&basics,
                           basics.count > 0 ? ", " : "These basic counters are missing here: ");
            ky_counter_path_format(&basics, pattern);
            continue;
        }
        KyText warning = {0};
        ky_text_append(&warning, "nothing matches ");
        ky_counter_path_format(&warning, pattern);
        ky_text_append(&warning, " now; it has no value until something does");
        const KyCounterObject *object = ky_counter_object_find(pattern->object);
        if (object && object->needs)
            ky_text_printf(&warning, ". %s needs %s", object->name, object->needs);
        ky_explain_no_match(pattern, &warning);
        KY_ARRAY_PUSH(warnings, ky_text_steal(&warning));
    }
    if (basics.count > 0)
        KY_ARRAY_PUSH(warnings, ky_text_steal(&basics));
}
