#include "capture/feed.h"

#include <stdatomic.h>

#include "base/clock.h"
#include "event/event.h"
#include "ring/ring.h"

/* Ordinary records leave room for a loss event, wherever the ring happens to wrap. */
enum { HEADROOM_BYTES = 512, BATCHES_IN_RING = 32 };

/* Records that are taken this soon are still in the cache, and leave the ring's rest untouched. */
enum { CACHED_BYTES = 256 * 1024 };

typedef struct {
    KySink sink;
    KyFeed *feed;
} Inlet;

struct KyFeed {
    Inlet records, loss_reports;
    KyRing *ring;
    KyBell *crowded;
    size_t batch_bytes;

    char apart_from_producer[128];
    _Atomic int64_t promised_ticks;
    size_t unpublished_bytes;
    KyLoss untold;
    int64_t last_drop_ticks;

    char apart_from_consumer[128];
    size_t unreleased_bytes;
};

static void publish(KyFeed *feed)
{
    ky_ring_publish(feed->ring);
    feed->unpublished_bytes = 0;
    if (feed->crowded && ky_ring_used_bytes(feed->ring) >
                             KY_MIN(ky_ring_capacity_bytes(feed->ring) / 4, CACHED_BYTES))
        ky_bell_ring(feed->crowded);
}

static bool store(KyFeed *feed, const KyRecord *record, size_t headroom_bytes)
{
    const size_t bytes = ky_record_packed_bytes(record);
    if (feed->unpublished_bytes == 0)
        ky_ring_restart_if_empty(feed->ring);
    void *space = ky_ring_reserve(feed->ring, bytes, headroom_bytes);
    if (!space)
        return false;
    ky_record_pack(record, space);
    ky_ring_commit(feed->ring);
    feed->unpublished_bytes += bytes;
    if (feed->unpublished_bytes >= feed->batch_bytes)
        publish(feed);
    return true;
}

static bool put_loss_report(KySink *sink, const KyRecord *record)
{
    return store(((Inlet *)sink)->feed, record, 0);
}

static void tell_loss(KyFeed *feed)
{
    const KyEvent event = {
        .type = KY_EVENT_LOSS, .time_ticks = feed->last_drop_ticks, .loss = feed->untold};
    if (ky_event_emit(&feed->loss_reports.sink, &event))
        feed->untold.count = 0;
}

static bool is_crowded(KySink *sink)
{
    const KyRing *ring = ((Inlet *)sink)->feed->ring;
    return ky_ring_used_bytes(ring) > ky_ring_capacity_bytes(ring) / 2;
}

/* Once dropping has begun it goes on until the ring is half empty. That makes one clean gap
 * instead of a stretch with holes all through it. */
static void recover(KyFeed *feed)
{
    if (feed->untold.count > 0 && !is_crowded(&feed->records.sink))
        tell_loss(feed);
}

static bool put(KySink *sink, const KyRecord *record)
{
    KyFeed *feed = ((Inlet *)sink)->feed;
    recover(feed);
    if (feed->untold.count == 0) {
        if (store(feed, record, HEADROOM_BYTES))
            return true;
        feed->untold = (KyLoss){.cause = KY_LOSS_RING, .since_ticks = record->time_ticks};
        publish(feed);
    }

    /* A dropped loss event takes its count with it, so that is added too. */
    KyEvent event = {0};
    if (ky_event_type(record) == KY_EVENT_LOSS)
        ky_event_decode(record, &(KyArena){0}, &event);
    feed->untold.count += event.type == KY_EVENT_LOSS ? event.loss.count : 1;
    feed->last_drop_ticks = record->time_ticks;
    return false;
}

static void promise(KySink *sink, int64_t nothing_before_ticks)
{
    KyFeed *feed = ((Inlet *)sink)->feed;
    recover(feed);
    publish(feed);

    /* The loss event that is still owed has the time of the last drop. */
    if (feed->untold.count > 0)
        nothing_before_ticks = KY_MIN(nothing_before_ticks, feed->last_drop_ticks);
    atomic_store_explicit(&feed->promised_ticks, nothing_before_ticks, memory_order_release);
}

KyFeed *ky_feed_new(size_t ring_bytes, KyBell *crowded)
{
    KyFeed *feed = KY_NEW(KyFeed);
    feed->records = (Inlet){{put, promise, is_crowded}, feed};
    feed->loss_reports = (Inlet){{.put = put_loss_report}, feed};
    feed->ring = ky_ring_new(KY_MAX(ring_bytes, (size_t)4 * HEADROOM_BYTES));
    feed->crowded = crowded;
    feed->batch_bytes = ky_ring_capacity_bytes(feed->ring) / BATCHES_IN_RING;
    atomic_init(&feed->promised_ticks, INT64_MIN);
    return feed;
}

void ky_feed_free(KyFeed *feed)
{
    if (feed)
        ky_ring_free(feed->ring);
    free(feed);
}

KySink *ky_feed_sink(KyFeed *feed)
{
    return &feed->records.sink;
}

void ky_feed_end(KyFeed *feed)
{
    if (feed->untold.count > 0)
        tell_loss(feed);
    promise(&feed->records.sink, KY_NEVER);
}

int64_t ky_feed_promised_ticks(const KyFeed *feed)
{
    return atomic_load_explicit(&feed->promised_ticks, memory_order_acquire);
}

bool ky_feed_next(KyFeed *feed, KyRecord *record)
{
    if (feed->unreleased_bytes >= feed->batch_bytes) {
        ky_ring_release(feed->ring);
        feed->unreleased_bytes = 0;
    }
    size_t bytes;
    const void *packed = ky_ring_read(feed->ring, &bytes);
    if (!packed) {
        ky_ring_release(feed->ring);
        return false;
    }
    feed->unreleased_bytes += bytes;
    ky_record_unpack(packed, record);
    return true;
}
