/* The counter collector: when to read. What is read is in counter_poll.c. */
#include "collectors/counters.h"

#include <time.h>

#include "base/clock.h"
#include "collectors/linux/counter_poll.h"

#define TICKS_OF_NS(ns) ((ns) / (KY_NS_PER_SECOND / KY_FILETIME_PER_SECOND))

/* A reading that took this long was interrupted, and its numbers are not those of its time. */
#define STALL_TICKS TICKS_OF_NS(500 * KY_NS_PER_MS)
#define SHORTEST_SUSPEND_NS (500 * KY_NS_PER_MS)

/* About 25,000 threads can be defined at once; any more follow with the next readings. */
enum { RING_BYTES = 2 << 20 };

typedef struct {
    KyCollector base;
    KyPoll *poll;
    int64_t interval_ticks, due_ticks, suspended_ns;

    KyMutex *mutex; /* guards the rest */
    KyStrings next_paths;
    bool has_next_paths;
} Counters;

/* The monotonic clock stands still during a suspend, and ours does not. */
static int64_t time_suspended_ns(void)
{
    struct timespec awake, boot;
    clock_gettime(CLOCK_MONOTONIC, &awake);
    clock_gettime(CLOCK_BOOTTIME, &boot);
    return (boot.tv_sec - awake.tv_sec) * KY_NS_PER_SECOND + boot.tv_nsec - awake.tv_nsec;
}

static void take_next_paths(Counters *counters)
{
    ky_mutex_lock(counters->mutex);
    if (counters->has_next_paths)
        ky_poll_select(counters->poll, &counters->next_paths);
    counters->has_next_paths = false;
    ky_mutex_unlock(counters->mutex);
}

static void send_reading(Counters *counters, KySink *sink)
{
    const int64_t suspended_ns = time_suspended_ns();
    ky_poll_send(counters->poll, sink, suspended_ns - counters->suspended_ns > SHORTEST_SUSPEND_NS);
    counters->suspended_ns = suspended_ns;
}

static int64_t step(KyCollector *collector, KySink *sink, int64_t now_ticks)
{
    Counters *counters = (Counters *)collector;
    KyPoll *poll = counters->poll;
    if (poll->sent_ticks == KY_NEVER)
        counters->due_ticks = now_ticks;

    if (now_ticks >= counters->due_ticks) {
        take_next_paths(counters);
        ky_poll_read(poll, now_ticks);
        if (poll->procfs.is_own && ky_now_ticks() - now_ticks > STALL_TICKS)
            ky_poll_read(poll, ky_now_ticks());
        send_reading(counters, sink);

        /* Readings keep to their grid, but a late one is not followed by a useless short one. */
        const int64_t interval = counters->interval_ticks;
        const int64_t late_ticks = poll->read_ticks - counters->due_ticks;
        counters->due_ticks += ((late_ticks + interval / 2) / interval + 1) * interval;
    }
    ky_sink_promise(sink, counters->due_ticks);
    return counters->due_ticks;
}

static void finish(KyCollector *collector, KySink *sink, int64_t stop_ticks)
{
    /* Processor time comes in steps of 10 ms, so a shorter stretch would give mostly noise. */
    Counters *counters = (Counters *)collector;
    if (stop_ticks - counters->poll->sent_ticks < TICKS_OF_NS(KY_COUNTERS_MIN_INTERVAL_NS))
        return;
    ky_poll_read(counters->poll, stop_ticks);
    send_reading(counters, sink);
}

static void close_counters(KyCollector *collector)
{
    Counters *counters = (Counters *)collector;
    ky_poll_close(counters->poll);
    ky_mutex_free(counters->mutex);
    ky_strings_clear(&counters->next_paths);
    free(counters);
}

static const KyCollectorKind counters_kind = {.thread_name = "kymo-counters",
                                              .ring_bytes = RING_BYTES,
                                              .step = step,
                                              .finish = finish,
                                              .close = close_counters};

static bool check_paths(const KyStrings *paths, KyError *error)
{
    for (size_t i = 0; i < paths->count; i++) {
        if (!ky_counters_check(paths->items[i], NULL, error))
            return false;
    }
    return true;
}

static KyPoll *open_and_read(const char *root, bool polls_threads, const KyStrings *paths,
                             KyStrings *warnings, KyError *error)
{
    KyPoll *poll = check_paths(paths, error) ? ky_poll_open(root, polls_threads, error) : NULL;
    if (!poll)
        return NULL;
    ky_poll_select(poll, paths);
    ky_poll_read(poll, ky_now_ticks());
    if (warnings)
        ky_poll_warn(poll, warnings);
    return poll;
}

KyCollector *ky_counters_open(const KyCounterRequest *request, KyStrings *warnings, KyError *error)
{
    if (request->interval_ns < KY_COUNTERS_MIN_INTERVAL_NS) {
        ky_error_set(error, KY_ERROR_USAGE, "counters cannot be read more often than every %s",
                     ky_format_duration(KY_COUNTERS_MIN_INTERVAL_NS).text);
        return NULL;
    }

    /* Only the first sweep reads every thread. Doing it here keeps it out of the first interval. */
    KyPoll *poll =
        open_and_read(request->root, request->polls_threads,
                      request->paths ? request->paths : &(KyStrings){0}, warnings, error);
    if (!poll)
        return NULL;
    Counters *counters = KY_NEW(Counters);
    *counters = (Counters){.base.kind = &counters_kind,
                           .poll = poll,
                           .interval_ticks = TICKS_OF_NS(request->interval_ns),
                           .mutex = ky_mutex_new()};
    return &counters->base;
}

bool ky_counters_probe(const char *root, const KyStrings *paths, KyStrings *warnings,
                       KyError *error)
{
    KyPoll *poll = open_and_read(root, false, paths, warnings, error);
    const bool is_open = poll != NULL;
    ky_poll_close(poll);
    return is_open;
}

bool ky_counters_select(KyCollector *collector, const KyStrings *paths, KyError *error)
{
    Counters *counters = (Counters *)collector;
    if (!check_paths(paths, error))
        return false;

    ky_mutex_lock(counters->mutex);
    ky_strings_clear(&counters->next_paths);
    for (size_t i = 0; i < paths->count; i++)
        ky_strings_add(&counters->next_paths, paths->items[i]);
    counters->has_next_paths = true;
    ky_mutex_unlock(counters->mutex);
    return true;
}

bool ky_counters_list_instances(const char *root, const char *object_name, KyStrings *instances,
                                KyError *error)
{
    const KyCounterObject *object = ky_counter_object_find(object_name, error);
    if (!object || !object->has_instances)
        return object != NULL;

    char *path = ky_strdup_printf("\\%s(*)\\%s", object->name, object->counters[0].name);
    KyPoll *poll = open_and_read(root, false, &(KyStrings){&path, 1, 1}, NULL, error);
    free(path);
    if (!poll)
        return false;
    for (size_t i = 0; i < KY_OBJECT_COUNT; i++) {
        if (poll->instances[i])
            ky_instances_list(poll->instances[i], instances);
    }
    ky_poll_close(poll);
    return true;
}
