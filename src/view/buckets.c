/* Gathers rows into buckets. A long span costs as little as a short one: it marks only the buckets
 * where it starts and stops to cover them whole.
 */
#include <math.h>

#include "view/plot_inner.h"

typedef struct KyTally {
    double sum, weight; /* of spans that cover part of the bucket; or the extreme and a flag */
    double step;        /* by how much the values of those that cover it whole change here */
    int64_t count_step; /* and their number */
    double moment_sum, moment_count; /* among values that last; used only if there are none */
} KyTally;

bool ky_buckets_init(KyBuckets *buckets, const KyPlotRequest *request, KyError *error)
{
    const KyTimeRange range = request->range;
    const int64_t limit_ns = INT64_MAX / 4;
    if (range.from_ns >= range.to_ns || range.from_ns < -limit_ns || range.to_ns > limit_ns) {
        ky_error_set(error, KY_ERROR_USAGE, "a graph needs a time range with a start and an end");
        return false;
    }
    const size_t count = KY_MIN(KY_MAX(request->bucket_count, 1), KY_PLOT_MAX_BUCKETS);
    *buckets = (KyBuckets){range, count, (double)count / (double)(range.to_ns - range.from_ns)};
    return true;
}

static void add_part(KyTally *tally, double value, double weight)
{
    tally->sum += value * weight;
    tally->weight += weight;
}

static inline void add_span(KyTally *tallies, const KyBuckets *buckets, KyTimeRange span,
                            double value)
{
    const size_t first = ky_buckets_at(buckets, span.from_ns);
    const size_t last = ky_buckets_at(buckets, span.to_ns);
    if (first == last) {
        add_part(&tallies[first], value, (double)(span.to_ns - span.from_ns) * buckets->per_ns);
        return;
    }
    add_part(&tallies[first], value,
             (double)(first + 1) - ky_buckets_position(buckets, span.from_ns));
    const double rest = ky_buckets_position(buckets, span.to_ns) - (double)last;
    if (rest > 1e-9) /* else it ends on the edge, and must leave a gap a gap */
        add_part(&tallies[last], value, rest);
    tallies[first + 1].step += value;
    tallies[first + 1].count_step++;
    tallies[last].step -= value;
    tallies[last].count_step--;
}

static bool keeps_extremes(const KyReckoning *reckoning)
{
    const KyAggregate aggregate = reckoning->shown.aggregate;
    return aggregate == KY_AGGREGATE_MIN || aggregate == KY_AGGREGATE_MAX;
}

static void offer_extreme(KyTally *tally, const KyReckoning *reckoning, double value)
{
    const bool is_maximum = reckoning->shown.aggregate == KY_AGGREGATE_MAX;
    if (tally->weight == 0 || (value > tally->sum) == is_maximum)
        *tally = (KyTally){.sum = value, .weight = 1};
}

static void add_extreme(KyTally *tallies, const KyBuckets *buckets, const KyReckoning *reckoning,
                        KyTimeRange span, double value)
{
    const size_t last = ky_buckets_at(buckets, KY_MAX(span.from_ns, span.to_ns - 1));
    for (size_t i = ky_buckets_at(buckets, span.from_ns); i <= last; i++)
        offer_extreme(&tallies[i], reckoning, value);
}

static void add_point(KyGatherer *gatherer, double value)
{
    gatherer->lowest = gatherer->has_points ? KY_MIN(value, gatherer->lowest) : value;
    gatherer->highest = gatherer->has_points ? KY_MAX(value, gatherer->highest) : value;
    gatherer->has_points = true;
}

static void add_reach(KyGatherer *gatherer, const KyBuckets *buckets, KyTimeRange span)
{
    if (!gatherer->reaches) {
        gatherer->reaches = ky_alloc(buckets->count, sizeof *gatherer->reaches);
        for (size_t i = 0; i < buckets->count; i++)
            gatherer->reaches[i] = (KyTimeRange){INT64_MAX, INT64_MIN};
    }
    KyTimeRange *reach = &gatherer->reaches[ky_buckets_at(buckets, span.from_ns)];
    *reach = (KyTimeRange){KY_MIN(reach->from_ns, span.from_ns), KY_MAX(reach->to_ns, span.to_ns)};
}

static inline void add_tally(KyGatherer *gatherer, const KyBuckets *buckets,
                             const KyReckoning *reckoning, double value, KyTimeRange span,
                             KyTimeRange inside)
{
    if (!gatherer->tallies)
        gatherer->tallies = ky_alloc(buckets->count, sizeof *gatherer->tallies);
    if (keeps_extremes(reckoning)) {
        add_extreme(gatherer->tallies, buckets, reckoning, inside, value);
    } else if (inside.from_ns == inside.to_ns) {
        KyTally *tally = &gatherer->tallies[ky_buckets_at(buckets, inside.from_ns)];
        if (reckoning->drawing == KY_DRAW_VALUE && reckoning->timing != KY_TIMING_MOMENT) {
            tally->moment_sum += value;
            tally->moment_count++;
        } else if (reckoning->drawing != KY_DRAW_LEVEL) {
            add_part(tally, value, 1);
        }
    } else {
        /* A duration that is not clipped, such as a thread's CPU time, is the range's alone. */
        const bool is_all_inside =
            span.from_ns == INT64_MIN || span.to_ns == INT64_MAX ||
            (reckoning->type == KY_COLUMN_DURATION && reckoning->timing == KY_TIMING_BETWEEN);
        const KyTimeRange whole = is_all_inside ? inside : span;
        const size_t first = ky_buckets_at(buckets, inside.from_ns);
        if (reckoning->drawing == KY_DRAW_AMOUNT && whole.from_ns == inside.from_ns &&
            whole.to_ns == inside.to_ns && ky_buckets_at(buckets, inside.to_ns) == first) {
            gatherer->tallies[first].sum += value; /* nearly every row of a large table */
            return;
        }
        if (reckoning->drawing == KY_DRAW_AMOUNT)
            value /= (double)((uint64_t)whole.to_ns - (uint64_t)whole.from_ns) * buckets->per_ns;
        add_span(gatherer->tallies, buckets, inside, value);
    }
}

/* Returns false if nothing of the span is in the range. */
static inline bool add(KyGatherer *gatherer, const KyBuckets *buckets, const KyReckoning *reckoning,
                       double value, KyTimeRange span)
{
    KyTimeRange inside = span;
    if (!ky_buckets_clip(buckets, &inside))
        return false;
    if (!gatherer)
        return true;
    if (reckoning->drawing == KY_DRAW_SPAN)
        add_reach(gatherer, buckets, inside);
    else if (reckoning->drawing == KY_DRAW_POINT)
        add_point(gatherer, value * reckoning->scale);
    else
        add_tally(gatherer, buckets, reckoning, value, span, inside);
    return true;
}

void ky_gatherer_add(KyGatherer *gatherer, const KyBuckets *buckets, const KyReckoning *reckoning,
                     double value, KyTimeRange span)
{
    add(gatherer, buckets, reckoning, value, span);
}

typedef struct {
    KyGatherer *gatherers;
    const uint32_t *indexes;
    size_t count;
    const KyReckonedCells *cells;
} Batch;

/* No store can change copies, so they stay in registers. */
static inline bool add_all(Batch batch, KyBuckets buckets, KyReckoning reckoning, KyDrawing drawing,
                           KyTiming timing)
{
    reckoning.drawing = drawing;
    reckoning.timing = timing;
    bool has_any = false;
    for (size_t i = 0; i < batch.count; i++) {
        double value;
        KyTimeRange span;
        if (ky_reckon(&reckoning, batch.cells, i, &value, &span))
            has_any |= add(batch.indexes[i] == KY_NONE ? NULL : &batch.gatherers[batch.indexes[i]],
                           &buckets, &reckoning, value, span);
    }
    return has_any;
}

/* The compiler cuts the loop down for each of the usual drawings and timings. */
__attribute__((flatten)) bool ky_gatherers_add_batch(KyGatherer *gatherers, const uint32_t *indexes,
                                                     size_t count, const KyBuckets *buckets,
                                                     const KyReckoning *reckoning,
                                                     const KyReckonedCells *cells)
{
    const Batch batch = {gatherers, indexes, count, cells};
    const KyDrawing drawing = reckoning->drawing;
    const KyTiming timing = reckoning->timing;
    if (drawing == KY_DRAW_AMOUNT && timing == KY_TIMING_DURATION)
        return add_all(batch, *buckets, *reckoning, KY_DRAW_AMOUNT, KY_TIMING_DURATION);
    if (drawing == KY_DRAW_LEVEL && timing == KY_TIMING_BETWEEN)
        return add_all(batch, *buckets, *reckoning, KY_DRAW_LEVEL, KY_TIMING_BETWEEN);
    return add_all(batch, *buckets, *reckoning, drawing, timing);
}

static void merge_tally(KyTally *tally, const KyTally *other, const KyReckoning *reckoning)
{
    if (!keeps_extremes(reckoning)) {
        *tally = (KyTally){tally->sum + other->sum,
                           tally->weight + other->weight,
                           tally->step + other->step,
                           tally->count_step + other->count_step,
                           tally->moment_sum + other->moment_sum,
                           tally->moment_count + other->moment_count};
    } else if (other->weight > 0) {
        offer_extreme(tally, reckoning, other->sum);
    }
}

void ky_gatherer_merge(KyGatherer *gatherer, const KyGatherer *other, const KyBuckets *buckets,
                       const KyReckoning *reckoning)
{
    if (other->has_points) {
        add_point(gatherer, other->lowest);
        add_point(gatherer, other->highest);
    }
    for (size_t i = 0; other->reaches && i < buckets->count; i++) {
        if (other->reaches[i].from_ns <= other->reaches[i].to_ns)
            add_reach(gatherer, buckets, other->reaches[i]);
    }
    if (other->tallies && !gatherer->tallies)
        gatherer->tallies = ky_alloc(buckets->count, sizeof *gatherer->tallies);
    for (size_t i = 0; other->tallies && i < buckets->count; i++)
        merge_tally(&gatherer->tallies[i], &other->tallies[i], reckoning);
}

void ky_gatherer_clear(KyGatherer *gatherer)
{
    free(gatherer->tallies);
    free(gatherer->reaches);
    *gatherer = (KyGatherer){0};
}

static void merge_reaches(const KyTimeRange *reaches, const KyBuckets *buckets, KySpans *spans)
{
    for (size_t i = 0; reaches && i < buckets->count; i++) {
        if (reaches[i].from_ns > reaches[i].to_ns)
            continue;
        KyTimeRange *last = spans->count > 0 ? &spans->items[spans->count - 1] : NULL;
        if (last && (double)(reaches[i].from_ns - last->to_ns) * buckets->per_ns < 1)
            last->to_ns = KY_MAX(last->to_ns, reaches[i].to_ns);
        else
            KY_ARRAY_PUSH(spans, reaches[i]);
    }
}

static double *sum_up(const KyTally *tallies, const KyBuckets *buckets,
                      const KyReckoning *reckoning)
{
    double *values = ky_alloc(buckets->count, sizeof *values);
    const bool is_rate = reckoning->drawing == KY_DRAW_AMOUNT;
    const double scale = reckoning->scale * (is_rate ? buckets->per_ns * KY_NS_PER_SECOND : 1);
    double covering = 0;
    int64_t covering_count = 0;
    for (size_t i = 0; i < buckets->count; i++) {
        const KyTally tally = tallies ? tallies[i] : (KyTally){0};
        covering_count += tally.count_step;
        covering = covering_count > 0 ? covering + tally.step : 0; /* rounding leaves no rest */
        const double weight = tally.weight + (double)covering_count;
        values[i] = (tally.sum + covering) * scale;
        if (reckoning->drawing == KY_DRAW_VALUE)
            values[i] = weight > 0               ? values[i] / weight
                        : tally.moment_count > 0 ? tally.moment_sum * scale / tally.moment_count
                                                 : NAN;
    }
    return values;
}

void ky_gatherer_finish(KyGatherer *gatherer, const KyBuckets *buckets,
                        const KyReckoning *reckoning, KyPlotSeries *series)
{
    if (reckoning->drawing == KY_DRAW_SPAN)
        merge_reaches(gatherer->reaches, buckets, &series->spans);
    else if (reckoning->drawing != KY_DRAW_POINT)
        series->values = sum_up(gatherer->tallies, buckets, reckoning);
    ky_gatherer_clear(gatherer);
}
