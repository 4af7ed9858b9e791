/* Finds what is under a chart's crosshair, and puts it in a tooltip. */
#include "widgets/chart/chart_private.h"

#include <math.h>

#include "widgets/i18n.h"

enum { ITEM_REACH = 4, POINT_REACH = 14, RING_RADIUS = 6 };

typedef struct {
    KyChart *chart;
    const KyTimeScale *scale;
    KyChartProbe *probe;
    gint64 time_ns;
    double y; /* NAN for the keyboard's cursor */
} Search;

static KyTimelineSpan around(const Search *search, int pixels)
{
    gint64 reach_ns = ky_time_scale_length(search->scale, pixels);
    return (KyTimelineSpan){search->time_ns - reach_ns, search->time_ns + reach_ns};
}

/* The keyboard's cursor moves in strides, and must not step over things. */
static int reach(const Search *search, int pixels)
{
    return isnan(search->y) ? MAX(pixels, search->scale->area.width / 200 + 1) : pixels;
}

static void add_series(const Search *search, KyChartLayer layer, gsize series, char *value)
{
    const KyChartSeries *shown = &search->chart->sets[layer]->data.series[series];
    KyTooltipRow *row = ky_tooltip_add(search->probe->tooltip, shown->name, value);
    row->has_swatch = search->chart->sets[layer]->data.kind != KY_CHART_THREADS;
    row->swatch = ky_chart_swatch(search->chart, layer);
    row->style = shown->style;
}

typedef struct {
    gsize series;
    KyChartReading reading;
} Value;

static int compare_values(gconstpointer one, gconstpointer other)
{
    double a = fabs(((const Value *)one)->reading.mean),
           b = fabs(((const Value *)other)->reading.mean);
    return (a < b) - (a > b);
}

/* The largest first, since a low chart has room for only a few. */
static void probe_values(const Search *search, KyChartLayer layer)
{
    const KyChartSet *set = search->chart->sets[layer];
    KyMeasure measure = set->data.measure;
    int column = search->probe->x - search->scale->area.x;
    g_autoptr(GArray) values = g_array_new(FALSE, FALSE, sizeof(Value));
    double total = 0;
    for (gsize i = 0; i < set->data.series_count; i++) {
        Value value = {i, ky_chart_read_column(search->chart, layer, i, column)};
        if (isnan(value.reading.mean))
            continue;
        total += value.reading.mean;
        g_array_append_val(values, value);
    }
    g_array_sort(values, compare_values);

    if (layer == KY_CHART_MAIN && set->data.kind != KY_CHART_LINES && values->len > 1) {
        g_autofree char *sum = ky_measure_format_steady(measure, total);
        g_array_index(search->probe->tooltip, KyTooltipRow, 0).value =
            g_strdup_printf(_("total %s"), sum);
    }
    for (guint i = 0; i < values->len; i++) {
        const Value *value = &g_array_index(values, Value, i);
        if (value->reading.mean == 0 && value->reading.peak == 0 && values->len > 2)
            continue;
        g_autofree char *mean = ky_measure_format_steady(measure, value->reading.mean);
        g_autofree char *peak = ky_measure_format_steady(measure, value->reading.peak);
        add_series(search, layer, value->series,
                   g_str_equal(mean, peak) ? g_strdup(mean)
                                           : g_strdup_printf(_("%s, peak %s"), mean, peak));
    }
}

static void probe_points(const Search *search, KyChartLayer layer)
{
    const KyChartSet *set = search->chart->sets[layer];
    const KyTimeScale *scale = search->scale;
    int pixels = reach(search, POINT_REACH), picked = search->chart->picked;
    const KyChartItem *nearest = NULL;
    gsize nearest_series = 0;
    double least = pixels, x = ky_time_scale_offset(scale, search->time_ns);
    for (gsize i = 0; i < set->data.series_count; i++) {
        if (isnan(search->y) && layer == KY_CHART_MAIN && picked >= 0 && (gsize)picked != i)
            continue;
        KyChartItems items = ky_chart_set_find_items(set, i, around(search, pixels));
        for (const KyChartItem *item = items.first; item < items.end; item++) {
            double dy = (double)scale->area.y +
                        ky_chart_value_y(search->chart, layer, item->value) - search->y;
            double distance =
                hypot(ky_time_scale_offset(scale, item->start_ns) - x, isnan(dy) ? 0 : dy);
            if (distance < least) {
                least = distance;
                nearest = item;
                nearest_series = i;
            }
        }
    }
    if (!nearest)
        return;
    add_series(search, layer, nearest_series,
               ky_measure_format_tick(set->data.measure, nearest->value));
    ky_tooltip_add(search->probe->tooltip, _("At"),
                   ky_time_scale_format(scale, nearest->start_ns, 0));
    if (nearest->text)
        ky_tooltip_add(search->probe->tooltip, nearest->text, NULL);
    int y = scale->area.y + (int)lroundf(ky_chart_value_y(search->chart, layer, nearest->value));
    search->probe->target = (GdkRectangle){ky_time_scale_x(scale, nearest->start_ns) - RING_RADIUS,
                                           y - RING_RADIUS, 2 * RING_RADIUS, 2 * RING_RADIUS};
}

/* A moment within reach wins over the span it lies on, and then the nearest or shortest span. */
static const KyChartItem *find_item(const Search *search, const KyChartSet *set, gsize series)
{
    KyTimelineSpan nearby = around(search, reach(search, ITEM_REACH));
    KyChartItems items = ky_chart_set_find_items(set, series, nearby);
    const KyChartItem *best = NULL;
    gint64 least_ns = G_MAXINT64;
    for (const KyChartItem *item = items.first; item < items.end; item++) {
        if (item->end_ns < nearby.start_ns)
            continue;
        gint64 distance_ns =
            ABS(search->time_ns - CLAMP(search->time_ns, item->start_ns, item->end_ns));
        if (item->start_ns == item->end_ns)
            distance_ns -= nearby.end_ns - nearby.start_ns;
        if (distance_ns <= least_ns) {
            least_ns = distance_ns;
            best = item;
        }
    }
    return best;
}

static void add_item(const Search *search, KyChartLayer layer, gsize series,
                     const KyChartItem *item)
{
    GArray *tooltip = search->probe->tooltip;
    KyTimelineSpan extent = ky_timeline_get_extent(search->chart->control.timeline);
    KyTimelineSpan span =
        ky_time_span(MAX(item->start_ns, extent.start_ns), MIN(item->end_ns, extent.end_ns));
    gboolean is_thread = search->chart->sets[layer]->data.kind == KY_CHART_THREADS;
    add_series(search, layer, series, NULL);
    if (item->start_ns == item->end_ns && !is_thread) {
        ky_tooltip_add(tooltip, _("At"), ky_time_scale_format(search->scale, span.start_ns, 0));
    } else {
        g_autofree char *length = ky_time_format_length(span);
        g_autofree char *name =
            is_thread ? g_strdup_printf(_("%s for %s"), ky_chart_state_name(item->state), length)
                      : g_strdup_printf(_("Lasts for %s"), length);
        ky_tooltip_add(tooltip, name, ky_time_scale_format_span(search->scale, span));
    }
    if (item->text)
        ky_tooltip_add(tooltip, item->text, NULL);
}

/* A wait ends with its wake-up, and being ready begins with one. */
static void add_waker(const Search *search, guint lane, const KyChartItem *item)
{
    const KyChartData *data = &search->chart->sets[KY_CHART_MAIN]->data;
    gint64 time_ns = item->state <= KY_CHART_READY ? item->start_ns : item->end_ns;
    for (gsize i = 0; i < data->arrow_count && data->arrows[i].to_ns <= time_ns; i++) {
        const KyChartArrow *arrow = &data->arrows[i];
        if (arrow->to_lane == lane && arrow->to_ns == time_ns) {
            g_autofree char *text =
                g_strdup_printf(_("Woken by %s"), data->series[arrow->from_lane].name);
            ky_tooltip_add(search->probe->tooltip, text, NULL);
            return;
        }
    }
}

static void probe_lane(const Search *search)
{
    KyChart *chart = search->chart;
    int lane = isnan(search->y) ? MAX(chart->picked, 0) : ky_chart_find_lane(chart, search->y);
    if (lane < 0)
        return;
    GdkRectangle area = ky_chart_lane_area(chart, (gsize)lane), box;
    search->probe->y = area.y;
    const KyChartItem *item = find_item(search, chart->sets[KY_CHART_MAIN], (gsize)lane);
    if (!item) {
        add_series(search, KY_CHART_MAIN, (gsize)lane, NULL);
        return;
    }
    add_item(search, KY_CHART_MAIN, (gsize)lane, item);
    add_waker(search, (guint)lane, item);
    if (item->end_ns > item->start_ns &&
        ky_time_scale_box(search->scale, (KyTimelineSpan){item->start_ns, item->end_ns}, &box)) {
        box = (GdkRectangle){box.x - 1, area.y + 1, box.width + 2, area.height - 2};
        gdk_rectangle_intersect(&box, &chart->body, &search->probe->target);
    }
}

static void probe_strip(const Search *search)
{
    const KyChartSet *set = search->chart->sets[KY_CHART_OVERLAY];
    gboolean in_strip = isnan(search->y) || search->y < search->chart->body.y;
    for (gsize i = 0; i < set->data.series_count; i++) {
        const KyChartItem *item = find_item(search, set, i);
        if (item && (in_strip || item->start_ns == item->end_ns))
            add_item(search, KY_CHART_OVERLAY, i, item);
    }
}

static void probe_warnings(const Search *search)
{
    KyTimelineSpan nearby = around(search, reach(search, 2));
    for (guint i = 0; i < search->chart->warnings->len; i++) {
        const KyChartWarning *warning = &g_array_index(search->chart->warnings, KyChartWarning, i);
        if (warning->text && warning->start_ns <= nearby.end_ns &&
            warning->end_ns >= nearby.start_ns) {
            g_autofree char *text = g_strdup_printf(_("Warning: %s"), warning->text);
            ky_tooltip_add(search->probe->tooltip, text, NULL);
            return;
        }
    }
}

/* The gutter and the legend may have cut a name or the note short. */
static void probe_name(KyChart *chart, KyChartProbe *probe)
{
    double x = chart->control.pointer_x, y = chart->control.pointer_y;
    const KyLegendEntry *entry = ky_chart_find_legend_entry(chart, x, y);
    const KyChartSet *set = chart->sets[entry ? entry->layer : KY_CHART_MAIN];
    int series = entry ? (int)entry->series : ky_chart_get_series_at(chart, x, y);
    probe->x = (int)x;
    probe->y = (int)y + 12;
    if (series >= 0)
        ky_tooltip_add(probe->tooltip, set->data.series[series].name, NULL);
    else if (y >= 0 && y < chart->control.scale.area.y && set && set->data.note)
        ky_tooltip_add(probe->tooltip, set->data.note, NULL);
}

KyChartProbe ky_chart_probe(KyChart *chart)
{
    const KyTimeControl *control = &chart->control;
    KyChartProbe probe = {.tooltip = ky_tooltip_new()};
    if (control->scale.area.width == 0)
        return probe;
    Search search = {chart, &control->scale, &probe, ky_time_control_get_cursor(control),
                     control->cursor == KY_CURSOR_KEYS ? NAN : control->pointer_y};
    if (control->cursor == KY_CURSOR_ELSEWHERE || !ky_timeline_get_hover(control->timeline, NULL)) {
        probe_name(chart, &probe);
        return probe;
    }
    probe.x = ky_time_scale_x(search.scale, search.time_ns);
    probe.y = search.scale->area.y + 4;
    g_autofree char *time = ky_time_scale_format(search.scale, search.time_ns, 0);
    ky_tooltip_add(probe.tooltip, time, NULL);
    probe_warnings(&search);

    /* The overlay comes first: it has few rows, which the many below would push out of the card. */
    for (int i = KY_CHART_LAYER_COUNT; i-- > 0;) {
        KyChartLayer layer = (KyChartLayer)i;
        const KyChartSet *set = ky_chart_content(chart, layer);
        if (!set)
            continue;
        if (ky_chart_kind_has_values(set->data.kind))
            probe_values(&search, layer);
        else if (set->data.kind == KY_CHART_POINTS)
            probe_points(&search, layer);
        else if (layer == KY_CHART_MAIN)
            probe_lane(&search);
        else
            probe_strip(&search);
    }
    return probe;
}
