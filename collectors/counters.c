/* The counter collector: when to read. What is read is in counter_poll.c. */
#include "collectors/counters.h"

#include "collectors/counter_poll.h"

/* A reading that took this long was interrupted, and its numbers are not those of its time. */
#define STALL_NS (500 * KY_NS_PER_MS)
#define SHORTEST_SUSPEND_NS (500 * KY_NS_PER_MS)

/* About 25,000 threads can be defined at once; any more follow with the next readings. */
enum { RING_BYTES = 2 << 20 };

typedef struct {
    KyCollector base;
    KyPoll *poll;
    int64_t interval_ticks, due_ticks, suspended_ns;
    bool has_real_clock;

    KyMutex *mutex; /* guards the rest */
    KySelection next;
    bool has_next;
    int64_t next_interval_ns; /* 0 if it stays */
} Counters;

static void take_next_selection(Counters *counters)
{
    ky_mutex_lock(counters->mutex);
    if (counters->has_next)
        ky_poll_select_take(counters->poll, &counters->next);
    counters->has_next = false;
    ky_mutex_unlock(counters->mutex);
}

static void take_next_interval(Counters *counters)
{
    ky_mutex_lock(counters->mutex);
    if (counters->next_interval_ns > 0) {
        const int64_t ticks =
            ky_clock_ns_to_ticks(&counters->poll->clock, counters->next_interval_ns);
        counters->due_ticks += ticks - counters->interval_ticks;
        counters->interval_ticks = ticks;
        ky_provider_set_interval(counters->poll->provider, counters->next_interval_ns);
    }
    counters->next_interval_ns = 0;
    ky_mutex_unlock(counters->mutex);
}

static void send_reading(Counters *counters, KySink *sink)
{
    const int64_t suspended_ns = ky_time_suspended_ns();
    ky_poll_send(counters->poll, sink, suspended_ns - counters->suspended_ns > SHORTEST_SUSPEND_NS);
    counters->suspended_ns = suspended_ns;
}

static int64_t step(KyCollector *collector, KySink *sink, int64_t now_ticks)
{
    Counters *counters = (Counters *)collector;
    KyPoll *poll = counters->poll;
    take_next_interval(counters);
    if (poll->sent_ticks == KY_NEVER)
        counters->due_ticks = now_ticks;

    if (now_ticks >= counters->due_ticks) {
        take_next_selection(counters);
        ky_poll_read(poll, now_ticks);
        if (counters->has_real_clock &&
            ky_clock_ticks_to_ns(&poll->clock, ky_now_ticks() - now_ticks) > STALL_NS)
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
    /* Processor time comes in steps of 10 or 16 ms, so a shorter stretch would be mostly noise. */
    Counters *counters = (Counters *)collector;
    if (ky_clock_ticks_to_ns(&counters->poll->clock, stop_ticks - counters->poll->sent_ticks) <
        KY_COUNTERS_MIN_INTERVAL_NS)
        return;
    ky_poll_read(counters->poll, stop_ticks);
    send_reading(counters, sink);
}

static void close_counters(KyCollector *collector)
{
    Counters *counters = (Counters *)collector;
    ky_poll_close(counters->poll);
    ky_mutex_free(counters->mutex);
    ky_selection_clear(&counters->next);
    free(counters);
}

static const KyCollectorKind counters_kind = {.thread_name = "kymo-counters",
                                              .ring_bytes = RING_BYTES,
                                              .step = step,
                                              .finish = finish,
                                              .close = close_counters};

void ky_counters_add_limits(KyStrings *paths)
{
    if (ky_counter_object_find("Pressure"))
        ky_strings_add(paths, "\\Pressure(cpu)\\% Some Stalled Time");
    if (ky_counter_object_find("Cgroup")) {
        ky_strings_add(paths, "\\Cgroup(*)\\% Processor Quota");
        ky_strings_add(paths, "\\Cgroup(*)\\% Processor Quota Used");
        ky_strings_add(paths, "\\Cgroup(*)\\% Throttled Time");
    }
}

static void select_limits_too(KyPoll *poll, const KyStrings *requested)
{
    KyStrings paths = {0};
    for (size_t i = 0; i < requested->count; i++)
        ky_strings_add(&paths, requested->items[i]);
    ky_counters_add_limits(&paths);
    KySelection selection;
    if (paths.count > requested->count && ky_selection_init(&selection, &paths, NULL))
        ky_poll_select_take(poll, &selection);
    ky_strings_clear(&paths);
}

KyCollector *ky_counters_open(const KyCounterRequest *request, KyStrings *warnings, KyError *error)
{
    if (request->interval_ns < KY_COUNTERS_MIN_INTERVAL_NS) {
        ky_error_set(error, KY_ERROR_USAGE, "counters cannot be read more often than every %s",
                     ky_format_duration(KY_COUNTERS_MIN_INTERVAL_NS).text);
        return NULL;
    }

    /* Only the first sweep reads every thread. Doing it here keeps it out of the first interval. */
    KyPoll *poll = ky_poll_open(request, error);
    if (!poll)
        return NULL;
    if (warnings)
        ky_poll_warn(poll, request->basic_count, warnings);
    if (request->basic_count > 0 && request->polls_threads)
        select_limits_too(poll, request->paths);
    Counters *counters = KY_NEW(Counters);
    *counters =
        (Counters){.base.kind = &counters_kind,
                   .poll = poll,
                   .interval_ticks = ky_clock_ns_to_ticks(&poll->clock, request->interval_ns),
                   .has_real_clock = !request->root,
                   .mutex = ky_mutex_new()};
    return &counters->base;
}

/* Asking the provider is slow. On the collector's thread it would come between the time of a
 * reading and its numbers. */
bool ky_counters_select(KyCollector *collector, const KyStrings *paths, KyError *error)
{
    Counters *counters = (Counters *)collector;
    KySelection selection;
    if (!ky_selection_init(&selection, paths, error))
        return false;

    ky_mutex_lock(counters->mutex);
    ky_selection_clear(&counters->next);
    counters->next = selection;
    counters->has_next = true;
    ky_mutex_unlock(counters->mutex);
    return true;
}

void ky_counters_set_interval(KyCollector *collector, int64_t interval_ns)
{
    Counters *counters = (Counters *)collector;
    ky_mutex_lock(counters->mutex);
    counters->next_interval_ns = KY_MAX(interval_ns, KY_COUNTERS_MIN_INTERVAL_NS);
    ky_mutex_unlock(counters->mutex);
}
