#include "capture/capture.h"

#include <stdatomic.h>

#include "base/memory.h"
#include "capture/feed.h"
#include "capture/sorter.h"

/* A stuck collector delays the others by this much at most, unless one is slow by nature. */
#define MAX_HOLD_NS (1500 * KY_NS_PER_MS)
#define MAX_HELD_BYTES ((size_t)64 << 20)
#define STOPPING_PUMP_NS (10 * KY_NS_PER_MS)

enum { RECORDS_PER_TURN = 4096 };

typedef struct {
    KyCapture *capture;
    KyCollector *collector;
    KyFeed *feed;
    KyBell *bell;
    KyWorker *worker;
    int64_t stop_ticks; /* the collector thread's, until it is joined */
} Source;

struct KyCapture {
    KyCaptureOptions options;
    Source *sources;
    uint32_t source_count;
    KySorter *sorter;
    int64_t last_pump_ticks;
    KyBell *finished;
    atomic_bool is_stopping;
};

static void run_collector(void *context)
{
    Source *source = context;
    const KyCaptureOptions *options = &source->capture->options;
    const KyCollectorKind *kind = source->collector->kind;
    KySink *sink = ky_feed_sink(source->feed);

    int64_t now_ticks = options->clock.origin_ticks;
    do {
        const int64_t due_ticks = kind->step(source->collector, sink, now_ticks);
        if (options->stepped)
            options->stepped(options->context);
        if (kind->wait)
            kind->wait(source->collector, source->bell, due_ticks);
        else
            ky_bell_wait(source->bell, due_ticks);
        now_ticks = ky_now_ticks();
    } while (!atomic_load(&source->capture->is_stopping));

    source->stop_ticks = ky_now_ticks();
    kind->finish(source->collector, sink, source->stop_ticks);
    ky_feed_end(source->feed);
    ky_bell_ring(source->capture->finished);
}

KyCapture *ky_capture_start_take(KyCollector *const *collectors, size_t collector_count,
                                 const KyCaptureOptions *options, KyError *error)
{
    KyCapture *capture = KY_NEW(KyCapture);
    capture->options = *options;
    capture->sources = ky_alloc(collector_count, sizeof(Source));
    capture->source_count = (uint32_t)collector_count;
    int64_t hold_ns = MAX_HOLD_NS;
    for (size_t i = 0; i < collector_count; i++)
        hold_ns = KY_MAX(hold_ns, collectors[i]->kind->max_lag_ns);
    capture->sorter = ky_sorter_new(capture->source_count,
                                    ky_clock_ns_to_ticks(&options->clock, hold_ns), MAX_HELD_BYTES);
    capture->last_pump_ticks = options->clock.origin_ticks;
    capture->finished = ky_bell_new();

    bool is_running = true;
    for (size_t i = 0; i < collector_count; i++) {
        const KyCollectorKind *kind = collectors[i]->kind;
        Source *source = &capture->sources[i];
        const size_t ring_bytes = options->ring_bytes > 0 ? options->ring_bytes : kind->ring_bytes;
        *source = (Source){.capture = capture,
                           .collector = collectors[i],
                           .feed = ky_feed_new(ring_bytes, options->crowded),
                           .bell = ky_bell_new()};
        if (is_running)
            source->worker = ky_worker_start(kind->thread_name, run_collector, source, error);
        is_running = source->worker != NULL;
        if (!is_running)
            ky_feed_end(source->feed);
    }
    if (is_running)
        return capture;
    ky_capture_free(capture);
    return NULL;
}

void ky_capture_wake(KyCapture *capture)
{
    for (uint32_t i = 0; i < capture->source_count; i++)
        ky_bell_ring(capture->sources[i].bell);
}

/* Returns whether the feed may have more. With a sink, what is due goes straight there. */
static bool take_turn(KyCapture *capture, uint32_t index, KySink *sink)
{
    KyFeed *feed = capture->sources[index].feed;
    const int64_t promised_ticks = ky_feed_promised_ticks(feed);
    KyRecord record;
    for (int count = 0; count < RECORDS_PER_TURN; count++) {
        if (!ky_feed_next(feed, &record)) {
            ky_sorter_promise(capture->sorter, index, promised_ticks);
            return false;
        }
        if (sink && ky_sorter_pass(capture->sorter, index, &record))
            ky_sink_put(sink, &record);
        else
            ky_sorter_push(capture->sorter, index, &record);
    }
    return true;
}

static void deliver(KyCapture *capture, KySink *sink, int64_t now_ticks)
{
    const KyRecord *record;
    while ((record = ky_sorter_pop(capture->sorter, now_ticks))) {
        if (sink)
            ky_sink_put(sink, record);
    }
}

void ky_capture_pump(KyCapture *capture, KySink *sink)
{
    /* Collectors that outrun the sink must not keep the owner in here. */
    const int64_t now_ticks = ky_now_ticks();
    const int64_t leave_ticks = now_ticks + capture->options.clock.ticks_per_second / 10;
    bool has_more;
    do {
        has_more = false;
        for (uint32_t i = 0; i < capture->source_count; i++)
            has_more |= take_turn(capture, i, sink);
        deliver(capture, sink, capture->options.clock.origin_ticks);
    } while (has_more && ky_now_ticks() < leave_ticks);
    if (has_more)
        return;

    /* The hold limit goes by the pump before this one. When the whole program has been stopped,
     * that gives the collectors time to catch up before they count as stuck. */
    deliver(capture, sink, capture->last_pump_ticks);
    capture->last_pump_ticks = now_ticks;
}

int64_t ky_capture_reached_ticks(const KyCapture *capture)
{
    const int64_t reached_ticks = KY_MIN(ky_sorter_reached_ticks(capture->sorter), ky_now_ticks());
    return KY_MAX(reached_ticks, capture->options.clock.origin_ticks);
}

int64_t ky_capture_stop(KyCapture *capture, KySink *sink)
{
    const KyClock *clock = &capture->options.clock;
    atomic_store(&capture->is_stopping, true);
    ky_capture_wake(capture);

    /* A last reading comes sooner than was promised, so nothing is delivered until all are in. */
    int64_t stop_ticks = clock->origin_ticks;
    for (uint32_t i = 0; i < capture->source_count; i++) {
        Source *source = &capture->sources[i];
        while (ky_feed_promised_ticks(source->feed) != KY_NEVER) {
            if (!take_turn(capture, i, NULL)) {
                ky_bell_wait(capture->finished,
                             ky_now_ticks() + ky_clock_ns_to_ticks(clock, STOPPING_PUMP_NS));
            }
        }
        ky_worker_join(source->worker);
        while (take_turn(capture, i, NULL))
            continue;
        stop_ticks = KY_MAX(stop_ticks, source->stop_ticks);
    }
    deliver(capture, sink, KY_NEVER);
    return stop_ticks;
}

void ky_capture_free(KyCapture *capture)
{
    if (!capture)
        return;
    if (!atomic_load(&capture->is_stopping))
        ky_capture_stop(capture, NULL);
    for (uint32_t i = 0; i < capture->source_count; i++) {
        ky_collector_close(capture->sources[i].collector);
        ky_feed_free(capture->sources[i].feed);
        ky_bell_free(capture->sources[i].bell);
    }
    ky_sorter_free(capture->sorter);
    ky_bell_free(capture->finished);
    free(capture->sources);
    free(capture);
}
