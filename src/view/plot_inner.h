/* What the files that make plots share. */
#pragma once

#include "table/batch.h"
#include "table/matcher.h"
#include "table/pivot.h"
#include "view/inner.h"
#include "view/plot.h"

/* A range cut into equal parts. */
typedef struct {
    KyTimeRange range;
    size_t count;
    double per_ns;
} KyBuckets;

/* Fails for a range that is empty or has no end. */
bool ky_buckets_init(KyBuckets *buckets, const KyPlotRequest *request, KyError *error);

/* Where a time in the range is, counted in buckets. */
static inline double ky_buckets_position(const KyBuckets *buckets, int64_t time_ns)
{
    return (double)(time_ns - buckets->range.from_ns) * buckets->per_ns;
}

static inline size_t ky_buckets_at(const KyBuckets *buckets, int64_t time_ns)
{
    const size_t bucket = (size_t)(int64_t)ky_buckets_position(buckets, time_ns);
    return KY_MIN(bucket, buckets->count - 1);
}

/* Returns false if nothing of the span, which may be a moment, is in the range. */
static inline bool ky_buckets_clip(const KyBuckets *buckets, KyTimeRange *span)
{
    const KyTimeRange range = buckets->range;
    if (span->from_ns >= range.to_ns ||
        (span->from_ns < range.from_ns && span->to_ns <= range.from_ns))
        return false;
    span->from_ns = KY_MAX(span->from_ns, range.from_ns);
    span->to_ns = KY_MAX(span->from_ns, KY_MIN(span->to_ns, range.to_ns));
    return true;
}

typedef enum {
    KY_DRAW_AMOUNT, /* spread over its span, and so per second */
    KY_DRAW_LEVEL,  /* there throughout its span */
    KY_DRAW_VALUE,  /* aggregated with the others in a bucket */
    KY_DRAW_SPAN,
    KY_DRAW_POINT,
} KyDrawing;

typedef enum {
    KY_TIMING_MOMENT,
    KY_TIMING_BETWEEN,  /* two columns, where a null is no limit */
    KY_TIMING_DURATION, /* from a column, for as long as the value says */
    KY_TIMING_READING,  /* the interval that a counter's reading stands for */
} KyTiming;

/* How one graphed column makes a number and a span of each row. */
typedef struct {
    KyShownColumn shown;
    KyDrawing drawing;
    KyTiming timing;
    size_t column, from_column, to_column; /* of the table; the first is SIZE_MAX for a count */
    KyColumnType type;                     /* of that column's cells */
    KyPlotUnit unit;
    double scale; /* into the unit */
    bool is_cpu_time;
} KyReckoning;

/* `graphed` counts the view's graphed columns, and may be past the last for a Gantt. */
KyReckoning ky_reckoning_of(const KyPanelView *view, const KySchema *schema, size_t graphed,
                            KyPlot plot);

/* The cells that a reckoning needs of a batch of rows. */
typedef struct {
    KyCell values[KY_BATCH_ROWS], froms[KY_BATCH_ROWS], tos[KY_BATCH_ROWS];
} KyReckonedCells;

void ky_reckoning_read(const KyReckoning *reckoning, const KyTable *table, const uint32_t *rows,
                       size_t count, KyReckonedCells *cells);

/* Returns false if that row of the batch has nothing to draw. The span is not clipped. */
static inline bool ky_reckon(const KyReckoning *reckoning, const KyReckonedCells *cells,
                             size_t index, double *value, KyTimeRange *span)
{
    const KyCell cell = reckoning->column == SIZE_MAX ? 1 : cells->values[index];
    const KyCell from = cells->froms[index];
    *span = (KyTimeRange){from, from};
    if (cell == KY_NULL)
        return false;
    const bool is_integer = reckoning->type != KY_COLUMN_REAL && cell >= 0;
    *value = reckoning->shown.aggregate == KY_AGGREGATE_COUNT ? 1
             : is_integer                                     ? (double)cell
                          : ky_cell_number(reckoning->type, cell);
    if (reckoning->timing == KY_TIMING_DURATION) {
        span->from_ns = from == KY_NULL ? 0 : from;
        span->to_ns = ky_cell_add(span->from_ns, KY_MAX(cell, 0));
    } else if (reckoning->timing == KY_TIMING_BETWEEN) {
        const KyCell to = cells->tos[index];
        span->to_ns = to == KY_NULL ? INT64_MAX : KY_MAX(to, from);
    }
    return span->to_ns != KY_NULL;
}

/* Appends the axis's label. */
void ky_reckoning_label(const KyReckoning *reckoning, uint32_t processor_count, KyText *out);

typedef struct KyReadings KyReadings;

KyReadings *ky_readings_new(const KyTable *table);
void ky_readings_free(KyReadings *readings); /* accepts NULL */

/* As ky_reckon(), with the value in the unit. */
bool ky_readings_next(KyReadings *readings, const KyReckoning *reckoning, uint32_t row,
                      const KyReckonedCells *cells, size_t index, double *value, KyTimeRange *span,
                      KyPlotUnit *unit);

/* Gathers one series. Start with a zeroed one. */
typedef struct {
    struct KyTally *tallies; /* by bucket */
    KyTimeRange *reaches;    /* by bucket: of the spans that start in it */
    bool has_points;
    double lowest, highest; /* of those, in the unit */
} KyGatherer;

void ky_gatherer_add(KyGatherer *gatherer, const KyBuckets *buckets, const KyReckoning *reckoning,
                     double value, KyTimeRange span);

/* Adds each row of a batch to the gatherer of its index, unless that is KY_NONE. Returns whether
 * any row has something to draw in the range. */
bool ky_gatherers_add_batch(KyGatherer *gatherers, const uint32_t *indexes, size_t count,
                            const KyBuckets *buckets, const KyReckoning *reckoning,
                            const KyReckonedCells *cells);

/* As if the gatherer had been given the other's rows too. */
void ky_gatherer_merge(KyGatherer *gatherer, const KyGatherer *other, const KyBuckets *buckets,
                       const KyReckoning *reckoning);
void ky_gatherer_clear(KyGatherer *gatherer);

/* Sets the series' values or spans, and clears the gatherer. */
void ky_gatherer_finish(KyGatherer *gatherer, const KyBuckets *buckets,
                        const KyReckoning *reckoning, KyPlotSeries *series);

/* Initializes the paths with the view's series, or its top rows in the range. Tells how many more
 * there are. The watcher, which may be NULL, sees the rows if they have to be grouped for that. */
bool ky_plot_choose(const KyTable *table, const KyPanelView *view, const KyReckoning *reckoning,
                    KyTimeRange range, size_t count, const KyPivotWatcher *watcher,
                    KyRowPaths *paths, size_t *more_count, const KyCancel *cancel, KyError *error);
void ky_plot_name_series(const KyPanelView *view, const KySchema *schema, const KyRowPath *path,
                         KyText *out);

/* Whether the view lists the rows of `process-tree`, whose lanes are chosen and named by these. */
bool ky_view_is_process_tree(const KyPanelView *view, const KySchema *schema);
bool ky_tree_lanes_choose(const KyTable *table, const KyPanelView *view, KyTimeRange range,
                          size_t count, KyRowPaths *paths, size_t *more_count,
                          const KyCancel *cancel, KyError *error);
void ky_tree_lanes_name(const KyTable *table, KyMatcher *matcher, KyPlotData *data);
