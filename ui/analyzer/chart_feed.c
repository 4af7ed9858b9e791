#include "ui/analyzer/chart_feed.h"

#include <math.h>

#include "widgets/i18n.h"

enum { MOST_LOSS_BANDS = 1000 };

static const struct {
    KyMeasure measure;
    double factor;
} units[] = {
    [KY_PLOT_UNIT_NUMBER] = {KY_MEASURE_COUNT, 1},
    [KY_PLOT_UNIT_PERCENT] = {KY_MEASURE_PERCENT, 1},
    [KY_PLOT_UNIT_PER_SECOND] = {KY_MEASURE_COUNT_PER_SECOND, 1},
    [KY_PLOT_UNIT_BYTES] = {KY_MEASURE_BYTES, 1},
    [KY_PLOT_UNIT_BYTES_PER_SECOND] = {KY_MEASURE_BYTES_PER_SECOND, 1},
    [KY_PLOT_UNIT_MS] = {KY_MEASURE_SECONDS, 1e-3},
    [KY_PLOT_UNIT_MHZ] = {KY_MEASURE_HERTZ, 1e6},
    [KY_PLOT_UNIT_ADDRESS] = {KY_MEASURE_BYTES, 1},
};

static KyChartKind kind_of(KyPlot plot)
{
    switch (plot) {
    case KY_PLOT_LINES:
        return KY_CHART_LINES;
    case KY_PLOT_BARS:
        return KY_CHART_BARS;
    case KY_PLOT_GANTT:
        return KY_CHART_GANTT;
    case KY_PLOT_POINTS:
        return KY_CHART_POINTS;
    default:
        return KY_CHART_STACKED;
    }
}

guint *ky_plot_styles(KyDocument *document, const KyPlotData *plot)
{
    const gsize count = plot->series.count;
    g_autofree guint64 *keys = ky_alloc(count, sizeof *keys);
    for (gsize i = 0; i < count; i++)
        keys[i] = plot->series.items[i].key + plot->series.items[i].column;
    guint *styles = g_new(guint, count + 1);
    ky_document_pick_styles(document, keys, styles, count);
    return styles;
}

/* Allocates for as long as the array lives. */
static gpointer borrow(GPtrArray *memory, gsize count, gsize item_bytes)
{
    gpointer items = g_malloc0_n(count + 1, item_bytes);
    g_ptr_array_add(memory, items);
    return items;
}

static KyChartSeries convert_series(const KyPlotData *plot, const KyPlotSeries *series,
                                    GPtrArray *memory)
{
    const double factor = units[plot->unit].factor;
    double *values = series->values ? borrow(memory, plot->bucket_count, sizeof *values) : NULL;
    for (gsize i = 0; values && i < plot->bucket_count; i++)
        values[i] = series->values[i] * factor;

    KyChartItem *items = borrow(memory, series->spans.count + series->points.count, sizeof *items);
    gsize count = 0;
    for (gsize i = 0; i < series->spans.count; i++) {
        const KyTimeRange span = series->spans.items[i];
        items[count++] = (KyChartItem){.start_ns = span.from_ns, .end_ns = span.to_ns};
    }
    for (gsize i = 0; i < series->points.count; i++) {
        const KyPlotPoint *point = &series->points.items[i];
        items[count++] = (KyChartItem){
            .start_ns = point->time_ns, .end_ns = point->time_ns, .value = point->value * factor};
    }
    return (KyChartSeries){
        .name = series->name, .values = values, .items = items, .item_count = count};
}

/* Samples do not fall evenly into buckets, so a full machine can seem more than full. This cuts
 * that off, and returns the top of the axis: the ceiling if the data comes near it, or else 0. */
static double fit_under_ceiling(const KyPlotData *plot, const KyChartSeries *series, gsize count)
{
    const double ceiling = plot->ceiling * units[plot->unit].factor;
    double peak = 0;
    for (gsize bucket = 0; ceiling > 0 && bucket < plot->bucket_count; bucket++) {
        double sum = 0;
        for (gsize i = 0; i < count && series[i].values; i++)
            sum += fmax(series[i].values[bucket], 0);
        for (gsize i = 0; i < count && series[i].values; i++) {
            double *value = (double *)&series[i].values[bucket];
            const double height = plot->plot == KY_PLOT_LINES ? *value : sum;
            *value *= height > ceiling ? ceiling / height : 1;
            peak = fmax(peak, height);
        }
    }
    return peak > 0.75 * ceiling ? ceiling : 0;
}

void ky_chart_feed_plot(KyChart *chart, KyChartSetter *set, const KyPlotData *plot,
                        const guint *styles, const gboolean *emphasized)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    const gsize count = plot->is_empty ? 0 : plot->series.count;
    KyChartSeries *series = borrow(memory, count, sizeof *series);
    for (gsize i = 0; i < count; i++) {
        series[i] = convert_series(plot, &plot->series.items[i], memory);
        series[i].style = styles[i];
        series[i].listed_first = plot->series.items[i].is_nested;
        series[i].emphasized = emphasized && emphasized[i];
    }
    set(chart, &(KyChartData){.kind = kind_of(plot->plot),
                              .range = {plot->range.from_ns, plot->range.to_ns},
                              .bucket_count = plot->bucket_count,
                              .measure = units[plot->unit].measure,
                              .maximum = fit_under_ceiling(plot, series, count),
                              .caption = plot->label,
                              .note = plot->note,
                              .series = series,
                              .series_count = count,
                              .joins_points = plot->plot == KY_PLOT_POINTS});
}

static KyChartSeries convert_lane(const KyLane *lane, GPtrArray *memory)
{
    static const KyChartState states[KY_LANE_STATE_COUNT] = {
        [KY_LANE_RUNNING] = KY_CHART_RUNNING,
        [KY_LANE_READY] = KY_CHART_READY,
        [KY_LANE_BLOCKED] = KY_CHART_BLOCKED,
        [KY_LANE_SLEEPING] = KY_CHART_SLEEPING,
    };
    KyChartItem *items = borrow(memory, lane->spans.count, sizeof *items);
    for (gsize i = 0; i < lane->spans.count; i++) {
        const KyLaneSpan *span = &lane->spans.items[i];
        items[i] =
            (KyChartItem){.start_ns = span->from_ns,
                          .end_ns = span->to_ns,
                          .state = states[span->state],
                          .text = span->table_row == KY_NONE ? _("several, mostly so") : NULL};
    }
    return (KyChartSeries){.name = lane->name, .items = items, .item_count = lane->spans.count};
}

void ky_chart_feed_lanes(KyChart *chart, const KyLanes *lanes)
{
    g_autoptr(GPtrArray) memory = g_ptr_array_new_with_free_func(g_free);
    KyChartSeries *series = borrow(memory, lanes->lanes.count, sizeof *series);
    for (gsize i = 0; i < lanes->lanes.count; i++)
        series[i] = convert_lane(&lanes->lanes.items[i], memory);
    KyChartArrow *arrows = borrow(memory, lanes->wake_ups.count, sizeof *arrows);
    for (gsize i = 0; i < lanes->wake_ups.count; i++) {
        const KyWakeUp *wake_up = &lanes->wake_ups.items[i];
        arrows[i] = (KyChartArrow){wake_up->waker_lane, wake_up->woken_lane, wake_up->time_ns,
                                   wake_up->time_ns};
    }
    g_autofree char *note = lanes->left_out_lane_count == 0
                                ? NULL
                                : g_strdup_printf(KY_PLURAL("%u quieter thread is left out.",
                                                            "%u quieter threads are left out.",
                                                            lanes->left_out_lane_count),
                                                  (guint)lanes->left_out_lane_count);
    ky_chart_set_data(chart, &(KyChartData){.kind = KY_CHART_THREADS,
                                            .range = {lanes->range.from_ns, lanes->range.to_ns},
                                            .note = note,
                                            .series = series,
                                            .series_count = lanes->lanes.count,
                                            .arrows = arrows,
                                            .arrow_count = lanes->wake_ups.count});
}

/* Where there are too many, those that begin close together share a band. */
void ky_chart_feed_losses(KyChart *chart, const KyTrace *trace)
{
    const gboolean is_crowded = trace->losses.count > MOST_LOSS_BANDS;
    const int64_t slot_ns = MAX(trace->summary.duration_ns, 0) / MOST_LOSS_BANDS + 1;
    g_autofree KyChartWarning *bands = ky_alloc(MOST_LOSS_BANDS, sizeof *bands);
    g_autofree gsize *places = ky_alloc(MOST_LOSS_BANDS, sizeof *places); /* by slot, from 1 */
    gsize count = 0;
    for (gsize i = 0; i < trace->losses.count; i++) {
        const KyTraceLoss *loss = &trace->losses.items[i];
        const gsize slot =
            is_crowded ? (gsize)CLAMP(loss->from_ns / slot_ns, 0, MOST_LOSS_BANDS - 1) : i;
        if (places[slot] == 0) {
            bands[count] =
                (KyChartWarning){loss->from_ns, loss->to_ns,
                                 loss->cause == KY_LOSS_GAP ? _("Not recorded") : _("Events lost")};
            places[slot] = ++count;
        }
        KyChartWarning *band = &bands[places[slot] - 1];
        band->start_ns = MIN(band->start_ns, loss->from_ns);
        band->end_ns = MAX(band->end_ns, loss->to_ns);
    }
    ky_chart_set_warnings(chart, bands, count);
}
