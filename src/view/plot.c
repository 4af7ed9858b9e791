/* Sets a plot up and finishes it. Its rows are added by plot_rows.c. */
#include <string.h>

#include "view/plotter.h"
#include "view/text_out.h"

enum { CURVE_COUNT = 8, LANE_COUNT = 200, BUCKETS_PER_BAR = 12 };

static KyText *next_note(KyPlotter *plotter)
{
    if (plotter->note.count > 0)
        ky_text_append(&plotter->note, " ");
    return &plotter->note;
}

static void choose_reckonings(KyPlotter *plotter)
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

static void add_series(KyPlotter *plotter)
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
static KyTimeRange range_of_rows(const KyPlotter *plotter)
{
    const KySchema *schema = plotter->table->schema;
    const KyTiming timing = plotter->reckonings.items->timing;
    KyTimeRange range = plotter->buckets.range;
    if (timing == KY_TIMING_DURATION && schema->start_column == schema->end_column)
        range.from_ns -= KY_NS_PER_SECOND;
    return timing == KY_TIMING_READING ? KY_ALL_TIME : range;
}

static bool prepare(KyPlotter *plotter, const KyPlotRequest *request, const KyCancel *cancel,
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
    const KyTimeRange reach = range_of_rows(plotter);
    const KyPivotWatcher watcher = ky_sketch_init(&plotter->sketch, table, &plotter->buckets, first,
                                                  plotter->reckonings.count);
    const bool ranks_same_rows = reach.from_ns == request->range.from_ns;
    size_t more_count;
    if (!ky_plot_choose(table, plotter->view, first, has_readings ? KY_ALL_TIME : request->range,
                        KY_MIN(count, KY_PLOT_MAX_SERIES), ranks_same_rows ? &watcher : NULL,
                        &plotter->data->paths, &more_count, cancel, error))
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
    plotter->query.from_ns = reach.from_ns;
    plotter->query.to_ns = reach.to_ns;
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

static bool is_by_processor(const KyPlotter *plotter)
{
    const KyRowPaths *paths = &plotter->data->paths;
    size_t count = 0;
    for (size_t i = 0; i < paths->count; i++) {
        for (size_t j = 0; j < paths->items[i].steps.count; j++)
            count += ky_equal_ignoring_case(paths->items[i].steps.items[j].column, "cpu");
    }
    return count > 0 && count == paths->count;
}

static void set_scales(KyPlotter *plotter, uint32_t processor_count)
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

static void clear_series(KyPlotSeries *series)
{
    free(series->name);
    free(series->values);
    KY_ARRAY_CLEAR(&series->spans);
    KY_ARRAY_CLEAR(&series->points);
}

static void finish_series(KyPlotter *plotter)
{
    KyPlotData *data = plotter->data;
    size_t count = 0;
    for (size_t i = 0; i < data->series.count; i++) {
        KyPlotSeries *series = &data->series.items[i];
        KyGatherer *gatherer = &plotter->gatherers[i];
        const bool has_rows = gatherer->tallies || gatherer->reaches || series->points.count > 0;
        ky_gatherer_finish(gatherer, &plotter->buckets,
                           &plotter->reckonings.items[i % plotter->reckonings.count], series);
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
    KyPlotter plotter = {.table = table, .view = view};
    if (!ky_buckets_init(&plotter.buckets, &fitted, error))
        return NULL;
    KyPlotData *data = plotter.data = KY_NEW(KyPlotData);
    const KyPlot stand_in =
        view->query.shape == KY_SHAPE_INCLUSIVE ? KY_PLOT_LINES : KY_PLOT_STACKED;
    *data = (KyPlotData){view->plot <= KY_PLOT_POINTS ? view->plot : stand_in, request->range,
                         plotter.buckets.count, .is_empty = true};
    choose_reckonings(&plotter);

    const bool is_done =
        prepare(&plotter, request, cancel, error) && ky_plotter_add_rows(&plotter, cancel, error);
    set_scales(&plotter, request->processor_count);
    finish_series(&plotter);
    data->note = plotter.note.count > 0 ? ky_text_steal(&plotter.note) : NULL;

    KY_ARRAY_CLEAR(&plotter.reckonings);
    KY_ARRAY_CLEAR(&plotter.graphed);
    ky_query_clear(&plotter.query);
    ky_matcher_free(plotter.matcher);
    free(plotter.gatherers);
    ky_readings_free(plotter.readings);
    ky_sketch_clear(&plotter.sketch);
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
