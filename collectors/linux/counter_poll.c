#include "collectors/linux/counter_poll.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "collectors/linux/outbox.h"

enum { LONGEST_NAME = 15 };

KyPoll *ky_poll_open(const char *root, bool polls_threads, KyError *error)
{
    KyPoll *poll = KY_NEW(KyPoll);
    poll->polls_threads = polls_threads;
    poll->read_ticks = poll->sent_ticks = KY_NEVER;
    if (ky_procfs_open(&poll->procfs, root, error))
        return poll;
    free(poll);
    return NULL;
}

void ky_poll_close(KyPoll *poll)
{
    if (!poll)
        return;
    ky_poll_select(poll, &(KyStrings){0});
    for (size_t i = 0; i < poll->log.news.count; i++)
        free(poll->log.news.items[i].path);
    KY_ARRAY_CLEAR(&poll->log.news);
    KY_ARRAY_CLEAR(&poll->log.values);
    KY_ARRAY_CLEAR(&poll->patterns);
    ky_sweep_clear(&poll->sweep);
    ky_procfs_close(&poll->procfs);
    free(poll);
}

void ky_poll_select(KyPoll *poll, const KyStrings *paths)
{
    while (poll->patterns.count > 0)
        ky_counter_path_clear(&poll->patterns.items[--poll->patterns.count]);
    for (size_t i = 0; i < paths->count; i++) {
        KyCounterPath pattern;
        if (ky_counter_path_parse(paths->items[i], &pattern, NULL))
            KY_ARRAY_PUSH(&poll->patterns, pattern);
    }

    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        bool is_named = false;
        for (size_t j = 0; j < poll->patterns.count; j++)
            is_named |=
                ky_object_counters_named(ky_counter_objects[i], &poll->patterns.items[j]) != 0;
        if (!is_named) {
            ky_instances_free(poll->instances[i]);
            poll->instances[i] = NULL;
            continue;
        }
        if (!poll->instances[i])
            poll->instances[i] = ky_instances_new(ky_counter_objects[i], &poll->log);
        ky_instances_select(poll->instances[i], &poll->patterns);
    }
}

void ky_poll_read(KyPoll *poll, int64_t now_ticks)
{
    const KyObjectReading reading = {.procfs = &poll->procfs,
                                     .sweep = &poll->sweep,
                                     .now_ticks = now_ticks,
                                     .before_ticks = poll->sent_ticks};
    poll->read_ticks = now_ticks;

    /* The sweep can be slow, so whatever does not need it goes first, close to now_ticks. */
    KySweepDepth depth = poll->polls_threads ? KY_SWEEP_THREADS : KY_SWEEP_NONE;
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        if (poll->instances[i] && ky_counter_objects[i]->sweep_depth == KY_SWEEP_NONE)
            ky_instances_read(poll->instances[i], reading);
        else if (poll->instances[i])
            depth = KY_MAX(depth, ky_counter_objects[i]->sweep_depth);
    }
    if (depth == KY_SWEEP_NONE)
        return;
    ky_sweep_update(&poll->sweep, &poll->procfs, depth == KY_SWEEP_THREADS);
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        if (poll->instances[i] && ky_counter_objects[i]->sweep_depth != KY_SWEEP_NONE)
            ky_instances_read(poll->instances[i], reading);
    }
}

static void send_news(KySeriesLog *log, KySink *sink, int64_t now_ticks)
{
    /* Stops at the first that is dropped, so that no end can overtake its beginning. */
    KyOutbox outbox = {.sink = sink, .type = KY_EVENT_COUNTER_SERIES, .time_ticks = now_ticks};
    size_t sent_count = 0;
    while (sent_count < log->news.count) {
        bool is_sent = false;
        const size_t count = KY_MIN(log->news.count - sent_count, KY_OUTBOX_CAPACITY);
        for (size_t i = 0; i < count; i++) {
            const KySeriesNews *news = &log->news.items[sent_count + i];
            outbox.series[ky_outbox_add(&outbox, &is_sent)] =
                (KyCounterSeries){news->number, news->unit, news->has_ended, news->path};
        }
        ky_outbox_flush(&outbox);
        if (!is_sent)
            break;
        sent_count += count;
    }
    for (size_t i = 0; i < log->news.count; i++) {
        if (i < sent_count)
            free(log->news.items[i].path);
        else
            log->news.items[i - sent_count] = log->news.items[i];
    }
    log->news.count -= sent_count;
}

void ky_poll_send(KyPoll *poll, KySink *sink, bool is_gap)
{
    const int64_t now_ticks = poll->read_ticks;
    const int64_t interval_ticks = poll->sent_ticks == KY_NEVER ? 0 : now_ticks - poll->sent_ticks;
    const double seconds = is_gap ? NAN : (double)interval_ticks / KY_FILETIME_PER_SECOND;
    poll->sent_ticks = now_ticks;
    poll->log.values.count = 0;
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        if (poll->instances[i])
            ky_instances_commit(poll->instances[i], seconds);
    }

    send_news(&poll->log, sink, now_ticks);
    if (poll->polls_threads)
        ky_sweep_send_tasks(&poll->sweep, sink, now_ticks);
    const KyBatch values = {interval_ticks, poll->log.values.count, {poll->log.values.items}};
    if (interval_ticks > 0)
        ky_event_emit(
            sink,
            &(KyEvent){.type = KY_EVENT_COUNTER_VALUES, .time_ticks = now_ticks, .batch = values});
    if (poll->polls_threads)
        ky_sweep_send_times(&poll->sweep, sink, now_ticks, interval_ticks);
}

static bool is_overlong_process(const KyCounterPath *pattern)
{
    return ky_equal_ignoring_case(pattern->object, ky_process_object.name) &&
           strcspn(pattern->instance, "#*") > LONGEST_NAME;
}

void ky_poll_warn(const KyPoll *poll, KyStrings *warnings)
{
    for (size_t i = 0; i < poll->patterns.count; i++) {
        const KyCounterPath *pattern = &poll->patterns.items[i];
        bool is_matched = false;
        for (size_t j = 0; j < KY_OBJECT_COUNT && !is_matched; j++)
            is_matched = poll->instances[j] && ky_instances_have(poll->instances[j], pattern);
        if (is_matched)
            continue;
        KyText warning = {0};
        ky_text_append(&warning, "nothing matches ");
        ky_counter_path_format(&warning, pattern);
        ky_text_append(&warning, " now; it has no value until something does");
        if (is_overlong_process(pattern))
            ky_text_printf(&warning, ". Linux cuts a process's name to %d bytes", LONGEST_NAME);
        KY_ARRAY_PUSH(warnings, ky_text_steal(&warning));
    }
}
