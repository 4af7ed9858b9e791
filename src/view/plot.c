#include <math.h>
#include <string.h>

#include "table/matcher.h"
#include "table/scan.h"
#include "view/plot_inner.h"
#include "view/text_out.h"

enum { CURVE_COUNT = 8, LANE_COUNT = 200, BUCKETS_PER_BAR = 12, POINT_LEVELS = 192 };

typedef struct {
    const KyTable *table;
    const KyPanelView *view;
    KyPlotData *data;
    KyBuckets buckets;
    KY_ARRAY(KyReckoning) reckonings;
    KY_ARRAY(size_t) graphed; /* which column each of those is */
    KyQuery query;
    KyMatcher *matcher;
    bool has_other;
    KyGatherer *gatherers; /* by path and then reckoning; "Other" is one more path */
    KyText note;

    KyReadings *readings; /* if the rows are those */
    bool has_counter_unit, has_mixed_units;

    double lowest, highest; /* of the points */
    uint8_t *taken_spots;
} Plotter;

static KyText *next_note(Plotter *plotter)
{
    if (plotter->note.count > 0)
        ky_text_append(&plotter->note, " ");
    return &plotter->note;
}

static void choose_reckonings(Plotter *plotter)
{
    const KyPanelView *view = plotter->view;
    for (size_t i = 0; i < KY_MAX(view->graphed_count, 1); i++) {
        const KyReckoning next =
            ky_reckoning_of(view, plotter->table->schema, i, plotter->data->plot);
        const KyReckoning *first = i == 0 ? &next : plotter->reckonings.items;
        if (next.unit == first->unit && next.drawing == first->drawing) {
            KY_ARRAY_PUSH(&plotter->reckonings, next);
            KY_ARRAY_PUSH(&plotter->graphed, i);
        } else {
            ky_text_printf(next_note(plotter), "%s has another unit and is not drawn.",
                           next.shown.name);
        }
        if (i == 0 && next.drawing == KY_DRAW_SPAN) {
            plotter->data->plot = KY_PLOT_GANTT;
            break;
        }
    }
}

static void meet_counter(Plotter *plotter, KyPlotUnit unit)
{
    plotter->has_mixed_units |= plotter->has_counter_unit && unit != plotter->data->unit;
    plotter->has_counter_unit = true;
    plotter->data->unit = unit;
}

/* A first pass finds the extremes. The second keeps the first point on each spot. */
static inline void add_point(Plotter *plotter, KyPlotSeries *series, KyPlotPoint point)
{
    if (!plotter->taken_spots) {
        plotter->lowest = KY_MIN(point.value, plotter->lowest);
        plotter->highest = KY_MAX(point.value, plotter->highest);
        return;
    }
    const double height = (point.value - plotter->lowest) / (plotter->highest - plotter->lowest);
    const size_t level = height > 0 ? (size_t)(KY_MIN(height, 1) * (POINT_LEVELS - 1)) : 0;
    uint8_t *spot =
        &plotter->taken_spots[ky_buckets_at(&plotter->buckets, point.time_ns) / 2 * POINT_LEVELS +
                              level];
    if (!*spot)
        KY_ARRAY_PUSH(&series->points, point);
    *spot = true;
}

/* Returns how many series have the row, and sets their paths' indexes. */
static size_t find_series(Plotter *plotter, uint32_t row, const uint32_t **indexes, uint32_t *only)
{
    const KyPlotData *data = plotter->data;
    const size_t count = ky_matcher_match(plotter->matcher, row, indexes);
    if (count == 1 || (count > 1 && (data->plot == KY_PLOT_LINES || data->plot == KY_PLOT_GANTT)))
        return count;
    *only = (uint32_t)data->paths.count;
    for (size_t i = 0, most = 0; i < count; i++) {
        const size_t step_count = data->paths.items[(*indexes)[i]].steps.count;
        /* Of equally narrow ones the later is the lighter, if they were ranked. */
        if (i == 0 || step_count > most || (step_count == most && (*indexes)[i] > *only)) {
            *only = (*indexes)[i];
            most = step_count;
        }
    }
    *indexes = only;
    return count > 0 || plotter->has_other;
}

/* What has been read of a batch of rows. */
typedef struct {
    const uint32_t *rows;
    KyReckonedCells *cells; /* by reckoning */
    bool has_paths;
    uint32_t paths[KY_BATCH_ROWS]; /* KY_NONE for a row that is not even in "Other" */
} Batch;

static void add_row(Plotter *plotter, const Batch *batch, size_t index)
{
    const uint32_t row = batch->rows[index];
    const uint32_t *indexes = NULL;
    uint32_t only;
    size_t count = 0;
    double value = 0;
    KyTimeRange span = {0};
    KyPlotUnit unit = KY_PLOT_UNIT_NUMBER;
    bool is_drawn = false;
    for (size_t i = 0; i < plotter->reckonings.count; i++) {
        const KyReckoning *reckoning = &plotter->reckonings.items[i];
        if (!plotter->readings)
            is_drawn = ky_reckon(reckoning, &batch->cells[i], index, &value, &span);
        else if (i == 0)
            is_drawn = ky_readings_next(plotter->readings, reckoning, row, batch->cells, index,
                                        &value, &span, &unit);
        if (!is_drawn ||
            !ky_buckets_clip(&plotter->buckets, &(KyTimeRange){span.from_ns, span.to_ns}))
            continue;
        plotter->data->is_empty = false;
        if (batch->has_paths) {
            indexes = &batch->paths[index];
            count = *indexes != KY_NONE;
        } else if (!indexes) {
            count = find_series(plotter, row, &indexes, &only);
        }
        if (plotter->readings && count > 0)
            meet_counter(plotter, unit);
        for (size_t j = 0; j < count; j++) {
            const size_t series = indexes[j] * plotter->reckonings.count + i;
            if (reckoning->drawing == KY_DRAW_POINT)
                add_point(plotter, &plotter->data->series.items[series],
                          (KyPlotPoint){span.from_ns, value * reckoning->scale, row});
            else
                ky_gatherer_add(&plotter->gatherers[series], &plotter->buckets, reckoning, value,
                                span);
        }
    }
}

static void add_points(Plotter *plotter, const Batch *batch, size_t count)
{
    const KyReckoning reckoning = *plotter->reckonings.items;
    for (size_t i = 0; i < count; i++) {
        double value;
        KyTimeRange span;
        if (!ky_reckon(&reckoning, batch->cells, i, &value, &span) ||
            !ky_buckets_clip(&plotter->buckets, &(KyTimeRange){span.from_ns, span.to_ns}))
            continue;
        plotter->data->is_empty = false;
        if (batch->paths[i] != KY_NONE)
            add_point(plotter, &plotter->data->series.items[batch->paths[i]],
                      (KyPlotPoint){span.from_ns, value * reckoning.scale, batch->rows[i]});
    }
}

/* Usually a row makes one number for at most one series, which has loops of its own. */
static void add_batch(Plotter *plotter, Batch *batch, size_t count)
{
    const KyReckoning *reckonings = plotter->reckonings.items;
    for (size_t i = 0; i < plotter->reckonings.count; i++)
        ky_reckoning_read(&reckonings[i], plotter->table, batch->rows, count, &batch->cells[i]);
    batch->has_paths = ky_matcher_match_batch(plotter->matcher, batch->rows, count, batch->paths);
    const uint32_t other = plotter->has_other ? (uint32_t)plotter->data->paths.count : KY_NONE;
    for (size_t i = 0; batch->has_paths && i < count; i++)
        batch->paths[i] = KY_MIN(batch->paths[i], other);

    if (!batch->has_paths || plotter->readings || plotter->reckonings.count > 1) {
        for (size_t i = 0; i < count; i++)
            add_row(plotter, batch, i);
    } else if (reckonings->drawing == KY_DRAW_POINT) {
        add_points(plotter, batch, count);
    } else if (ky_gatherers_add_batch(plotter->gatherers, batch->paths, count, &plotter->buckets,
                                      reckonings, batch->cells)) {
        plotter->data->is_empty = false;
    }
}

static bool add_rows(Plotter *plotter, const KyCancel *cancel, KyError *error)
{
    KyScan *scan = ky_scan_new(plotter->table, &plotter->query, cancel, error);
    if (!scan)
        return false;
    Batch batch = {.cells = ky_alloc(plotter->reckonings.count, sizeof *batch.cells)};
    for (size_t count; (count = ky_scan_next_batch(scan, &batch.rows)) > 0;)
        add_batch(plotter, &batch, count);
    free(batch.cells);
    return ky_scan_finish(scan, error);
}

static void add_series(Plotter *plotter)
{
    KyPlotData *data = plotter->data;
    for (size_t path = 0; path < data->paths.count + plotter->has_other; path++) {
        for (size_t i = 0; i < plotter->reckonings.count; i++) {
            KyPlotSeries series = {.is_other = path == data->paths.count,
                                   .column = plotter->graphed.items[i]};
            KyText name = {0};
            if (series.is_other) {
                ky_text_append(&name, "Other");
            } else {
                series.is_nested = data->paths.items[path].steps.count > 1;
                series.key = ky_row_path_hash(&data->paths.items[path]);
                ky_plot_name_series(plotter->view, plotter->table->schema, &data->paths.items[path],
                                    &name);
            }
            if (plotter->reckonings.count > 1) {
                ky_text_append(&name, ": ");
                ky_column_title(&plotter->reckonings.items[i].shown, &name);
            }
            series.name = ky_text_steal(&name);
            KY_ARRAY_PUSH(&data->series, series);
        }
    }
    plotter->gatherers = ky_alloc(data->series.count, sizeof *plotter->gatherers);
}

/* Rows outside the range can reach into it: a sample by its weight, and a counter's reading. */
static KyTimeRange range_of_rows(const Plotter *plotter)
{
    const KySchema *schema = plotter->table->schema;
    const KyTiming timing = plotter->reckonings.items->timing;
    KyTimeRange range = plotter->buckets.range;
    if (timing == KY_TIMING_DURATION && schema->start_column == schema->end_column)
        range.from_ns -= KY_NS_PER_SECOND;
    return timing == KY_TIMING_READING ? KY_ALL_TIME : range;
}

static bool prepare(Plotter *plotter, const KyPlotRequest *request, const KyCancel *cancel,
                    KyError *error)
{
    const KyTable *table = plotter->table;
    const KyReckoning *first = plotter->reckonings.items;
    const bool has_readings = first->timing == KY_TIMING_READING;
    /* "Other" would be of several processors, beside curves that are each of one. */
    const bool wants_all =
        first->drawing == KY_DRAW_SPAN ||
        (plotter->view->query.keys.count > 0 && ky_view_find_column(plotter->view, "cpu") == 0);
    const size_t usual_count = wants_all ? LANE_COUNT : CURVE_COUNT;
    const size_t count = request->series_count > 0 ? request->series_count : usual_count;
    size_t more_count;
    if (!ky_plot_choose(table, plotter->view, first, has_readings ? KY_ALL_TIME : request->range,
                        KY_MIN(count, KY_PLOT_MAX_SERIES), &plotter->data->paths, &more_count,
                        cancel, error))
        return false;
    /* The average of unlike things means nothing. */
    plotter->has_other = !plotter->view->has_chosen_series && first->drawing != KY_DRAW_VALUE;
    if (more_count > 0 && !plotter->has_other)
        ky_text_printf(next_note(plotter), "%zu more series %s not drawn.", more_count,
                       more_count == 1 ? "is" : "are");
    ky_view_selection(plotter->view, request->range, &plotter->query);
    plotter->matcher = ky_matcher_new(table, &plotter->data->paths, &plotter->query, error);
    if (!plotter->matcher)
        return false;
    plotter->query.from_ns = range_of_rows(plotter).from_ns;
    plotter->query.to_ns = range_of_rows(plotter).to_ns;
    plotter->readings = has_readings ? ky_readings_new(table) : NULL;
    plotter->data->unit = first->unit;
    add_series(plotter);
    if (first->drawing == KY_DRAW_SPAN && ky_view_is_process_tree(plotter->view, table->schema)) {
        ky_tree_lanes_name(table, plotter->matcher, plotter->data);
        if (more_count > 0 && plotter->has_other)
            ky_text_printf(next_note(plotter), "The last lane has %zu more; zoom in to see them.",
                           more_count);
    }
    return true;
}

static bool is_by_processor(const Plotter *plotter)
{
    const KyRowPaths *paths = &plotter->data->paths;
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        for (size_t j = 0; j < paths->items[i].steps.count; j++)
            count += ky_equal_ignoring_case(paths->items[i].steps.items[j].column, "cpu");
    }
    return count > 0 && count == paths->count;
}

static void set_scales(Plotter *plotter, uint32_t processor_count)
{
    KyPlotData *data = plotter->data;
    KyReckoning *first = plotter->reckonings.items;
    const bool is_of_one = is_by_processor(plotter);
    processor_count = is_of_one ? 1 : KY_MAX(processor_count, 1);
    for (size_t i = 0; i < plotter->reckonings.count; i++)
        first->is_cpu_time &= first[i].is_cpu_time;
    if (plotter->has_mixed_units) {
        data->unit = KY_PLOT_UNIT_NUMBER;
        ky_text_append(next_note(plotter), "The counters have different units.");
    }
    for (size_t i = 0; first->is_cpu_time && i < plotter->reckonings.count; i++)
        first[i].scale /= processor_count;
    const bool passes_100 = is_of_one && data->plot != KY_PLOT_LINES;
    data->ceiling = first->is_cpu_time && !passes_100 ? 100 : 0;
    KyText label = {0};
    KyReckoning named = *first;
    if (plotter->reckonings.count > 1 && strcmp(first[1].shown.name, first->shown.name) != 0)
        named.shown.name = first->type == KY_COLUMN_DURATION ? "duration" : "value";
    ky_reckoning_label(&named, processor_count, &label);
    data->label = ky_text_steal(&label);
}

static int compare_points(const void *a, const void *b)
{
    const KyPlotPoint *left = a, *right = b;
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->table_row > right->table_row) - (left->table_row < right->table_row);
}

static void clear_series(KyPlotSeries *series)
{
    free(series->name);
    free(series->values);
    KY_ARRAY_CLEAR(&series->spans);
    KY_ARRAY_CLEAR(&series->points);
}

static void finish_series(Plotter *plotter)
{
    KyPlotData *data = plotter->data;
    size_t count = 0;
    for (size_t i = 0; i < data->series.count; i++) {
        KyPlotSeries *series = &data->series.items[i];
        KyGatherer *gatherer = &plotter->gatherers[i];
        const bool has_rows = gatherer->tallies || gatherer->reaches || series->points.count > 0;
        ky_gatherer_finish(gatherer, &plotter->buckets,
                           &plotter->reckonings.items[i % plotter->reckonings.count], series);
        if (series->points.count > 0)
            qsort(series->points.items, series->points.count, sizeof(KyPlotPoint), compare_points);
        if (series->is_other && !has_rows)
            clear_series(series);
        else
            data->series.items[count++] = *series;
    }
    data->series.count = count;
}

KyPlotData *ky_plot(const KyTable *table, const KyPanelView *view, const KyPlotRequest *request,
                    const KyCancel *cancel, KyError *error)
{
    KyPlotRequest fitted = *request;
    if (view->plot == KY_PLOT_BARS)
        fitted.bucket_count /= BUCKETS_PER_BAR;
    Plotter plotter = {table, view, .lowest = INFINITY, .highest = -INFINITY};
    if (!ky_buckets_init(&plotter.buckets, &fitted, error))
        return NULL;
    KyPlotData *data = plotter.data = KY_NEW(KyPlotData);
    const KyPlot stand_in =
        view->query.shape == KY_SHAPE_INCLUSIVE ? KY_PLOT_LINES : KY_PLOT_STACKED;
    *data = (KyPlotData){view->plot <= KY_PLOT_POINTS ? view->plot : stand_in, request->range,
                         plotter.buckets.count, .is_empty = true};
    choose_reckonings(&plotter);

    bool is_done = prepare(&plotter, request, cancel, error) && add_rows(&plotter, cancel, error);
    if (is_done && data->plot == KY_PLOT_POINTS) {
        plotter.taken_spots = ky_alloc(plotter.buckets.count / 2 + 1, POINT_LEVELS);
        is_done = add_rows(&plotter, cancel, error);
    }
    set_scales(&plotter, request->processor_count);
    finish_series(&plotter);
    data->note = plotter.note.count > 0 ? ky_text_steal(&plotter.note) : NULL;

    KY_ARRAY_CLEAR(&plotter.reckonings);
    KY_ARRAY_CLEAR(&plotter.graphed);
    ky_query_clear(&plotter.query);
    ky_matcher_free(plotter.matcher);
    free(plotter.gatherers);
    ky_readings_free(plotter.readings);
    free(plotter.taken_spots);
    if (is_done)
        return data;
    ky_plot_free(data);
    return NULL;
}

void ky_plot_free(KyPlotData *data)
{
    if (!data)
        return;
    for (size_t i = 0; i < data->series.count; i++)
        clear_series(&data->series.items[i]);
    KY_ARRAY_CLEAR(&data->series);
    ky_row_paths_clear(&data->paths);
    free(data->label);
    free(data->note);
    free(data);
}
