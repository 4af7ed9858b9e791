#include "view/lanes_inner.h"

/* What starts in one bucket of one lane. A thread's spans do not overlap, so only the last of them
 * can be a bucket long. */
typedef struct {
    KyLaneSpan brief, lasting;
    float brief_ns[KY_LANE_STATE_COUNT];
    KyWakeUp wake_up;
    int64_t last_wake_up_ns;
    bool has_brief, has_lasting, has_wake_up;
} Spot;

struct KyLanePainter {
    KyLanes *lanes;
    const KyBuckets *buckets;
    uint32_t *indexes; /* by lane and bucket: a spot plus one, or 0 */
    KY_ARRAY(Spot) spots;
};

KyLanePainter *ky_lane_painter_new(KyLanes *lanes, const KyBuckets *buckets)
{
    KyLanePainter *painter = KY_NEW(KyLanePainter);
    painter->lanes = lanes;
    painter->buckets = buckets;
    painter->indexes = ky_alloc(lanes->lanes.count * buckets->count, sizeof *painter->indexes);
    return painter;
}

static inline Spot *spot_at(KyLanePainter *painter, uint32_t lane, int64_t time_ns)
{
    uint32_t *index =
        &painter
             ->indexes[lane * painter->buckets->count + ky_buckets_at(painter->buckets, time_ns)];
    if (*index == 0) {
        KY_ARRAY_PUSH(&painter->spots, (Spot){0});
        *index = (uint32_t)painter->spots.count;
    }
    return &painter->spots.items[*index - 1];
}

static inline void add_span(KyLanePainter *painter, uint32_t lane, KyLaneSpan span)
{
    if (span.from_ns == span.to_ns)
        return;
    Spot *spot = spot_at(painter, lane, span.from_ns);
    if ((double)(span.to_ns - span.from_ns) * painter->buckets->per_ns >= 1) {
        spot->lasting = span;
        spot->has_lasting = true;
        return;
    }
    spot->brief_ns[span.state] += (float)(span.to_ns - span.from_ns);
    KyLaneSpan *brief = &spot->brief;
    if (!spot->has_brief) {
        *brief = span;
        spot->has_brief = true;
        return;
    }
    brief->from_ns = KY_MIN(brief->from_ns, span.from_ns);
    brief->to_ns = KY_MAX(brief->to_ns, span.to_ns);
    brief->table_row = KY_NONE;
    if (spot->brief_ns[span.state] > spot->brief_ns[brief->state])
        brief->state = span.state;
}

void ky_lane_painter_add(KyLanePainter *painter, const uint32_t *lanes, const KyLaneSpan *spans,
                         size_t count)
{
    for (size_t i = 0; i < count; i++)
        add_span(painter, lanes[i], spans[i]);
}

void ky_lane_painter_wake(KyLanePainter *painter, KyWakeUp wake_up)
{
    Spot *spot = spot_at(painter, wake_up.woken_lane, wake_up.time_ns);
    if (!spot->has_wake_up)
        spot->wake_up = wake_up;
    else if (spot->last_wake_up_ns != wake_up.time_ns) /* else two rows tell of one */
        painter->lanes->left_out_wake_up_count++;
    spot->last_wake_up_ns = wake_up.time_ns;
    spot->has_wake_up = true;
}

static void append_span(KyLane *lane, KyLaneSpan span)
{
    KyLaneSpan *last = lane->spans.count > 0 ? &lane->spans.items[lane->spans.count - 1] : NULL;
    if (last && last->table_row == KY_NONE && span.table_row == KY_NONE &&
        last->state == span.state && last->to_ns >= span.from_ns)
        last->to_ns = KY_MAX(last->to_ns, span.to_ns);
    else
        KY_ARRAY_PUSH(&lane->spans, span);
}

static int compare_wake_ups(const void *a, const void *b)
{
    const KyWakeUp *left = a, *right = b;
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->woken_lane > right->woken_lane) - (left->woken_lane < right->woken_lane);
}

static void thin_wake_ups(KyLanes *lanes)
{
    const size_t count = lanes->wake_ups.count;
    if (count > 0)
        qsort(lanes->wake_ups.items, count, sizeof(KyWakeUp), compare_wake_ups);
    if (count <= KY_LANES_MAX_WAKE_UPS)
        return;
    for (size_t i = 0; i < KY_LANES_MAX_WAKE_UPS; i++)
        lanes->wake_ups.items[i] =
            lanes->wake_ups.items[(uint64_t)i * count / KY_LANES_MAX_WAKE_UPS];
    lanes->wake_ups.count = KY_LANES_MAX_WAKE_UPS;
    lanes->left_out_wake_up_count += count - KY_LANES_MAX_WAKE_UPS;
}

void ky_lane_painter_finish(KyLanePainter *painter)
{
    KyLanes *lanes = painter->lanes;
    for (size_t i = 0; i < lanes->lanes.count * painter->buckets->count; i++) {
        if (painter->indexes[i] == 0)
            continue;
        const Spot *spot = &painter->spots.items[painter->indexes[i] - 1];
        KyLane *lane = &lanes->lanes.items[i / painter->buckets->count];
        if (spot->has_brief)
            append_span(lane, spot->brief);
        if (spot->has_lasting)
            append_span(lane, spot->lasting);
        if (spot->has_wake_up)
            KY_ARRAY_PUSH(&lanes->wake_ups, spot->wake_up);
    }
    thin_wake_ups(lanes);
    KY_ARRAY_CLEAR(&painter->spots);
    free(painter->indexes);
    free(painter);
}
