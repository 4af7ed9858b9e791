/* Reads a graph's source, fits its axes and builds its geometry. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/curve.h"
#include "widgets/distribution.h"
#include "widgets/i18n.h"

enum { MIN_TICK_SPACING = 30, MAX_STEPS = 5, MAX_BAR_WIDTH = 72, PICK_DISTANCE = 8 };

static int assign_axis(KyGraph *graph, KyMeasure measure)
{
    for (int axis = 0; axis < graph->axis_count; axis++) {
        if (graph->axes[axis].measure == measure)
            return axis;
    }
    if (graph->axis_count == KY_AXIS_COUNT)
        return KY_AXIS_LEFT;
    graph->axes[graph->axis_count].measure = measure;
    return graph->axis_count++;
}

void ky_graph_read_series(KyGraph *graph)
{
    g_array_set_size(graph->plotted, 0);
    graph->axis_count = 0;
    for (guint i = 0, count = ky_graph_feed_count_series(&graph->feed); i < count; i++) {
        KyGraphSeries series = ky_graph_source_get_series(graph->feed.source, i);
        if (series.hidden)
            continue;
        KyPlotted plotted = {
            .index = i,
            .name = g_utf8_make_valid(series.name ? series.name : "", -1),
            .caption = series.caption ? g_utf8_make_valid(series.caption, -1) : NULL,
            .measure = series.measure,
            .style = series.style,
            .highlighted = series.highlighted,
            .axis = series.scale > 0 ? KY_AXIS_LEFT : assign_axis(graph, series.measure),
            .has_own_scale = series.scale > 0,
            .factor = series.scale > 0 ? series.scale : 1,
            .width = series.width,
        };
        g_array_append_val(graph->plotted, plotted);
    }
    if (graph->plotted->len > 0 && graph->axis_count == 0)
        assign_axis(graph, KY_MEASURE_COUNT);
}

/* The others are scaled to whatever the left axis turns out to be. */
static gboolean shapes_its_axis(KyGraph *graph, const KyPlotted *series)
{
    return series->has_own_scale || graph->axes[series->axis].measure == series->measure;
}

static gboolean is_stacked(KyGraph *graph, const KyPlotted *series)
{
    return graph->mode == KY_GRAPH_STACKED && series->axis == KY_AXIS_LEFT &&
           shapes_its_axis(graph, series);
}

gboolean ky_graph_is_filled(KyGraph *graph, const KyPlotted *series)
{
    return graph->mode == KY_GRAPH_BARS || is_stacked(graph, series);
}

static KyCurve *new_curve(KyGraph *graph, int scale)
{
    return ky_curve_new((GdkRectangle){0, KY_PLOT_BLEED, graph->plot.width, graph->plot.height},
                        scale);
}

static void sample(KyGraph *graph, const KyPlotted *series, KyCurve *curve, float *stack)
{
    ky_curve_sample(curve, &g_array_index(series->buckets, KyGraphBucket, 0), series->buckets->len,
                    ky_time_view_get_start_ns(graph->feed.view),
                    ky_time_view_get_end_ns(graph->feed.view), series->factor);
    if (is_stacked(graph, series))
        ky_curve_stack(curve, stack);
}

typedef struct {
    double minimum, maximum;
} Extent;

static void widen(Extent *extent, double value)
{
    if (isfinite(value)) {
        extent->minimum = MIN(extent->minimum, value);
        extent->maximum = MAX(extent->maximum, value);
    }
}

/* Bars too are measured over the whole view, so that their axis does not leap with each reading. */
static void widen_to_series(Extent *extent, const KyPlotted *series, double factor)
{
    for (guint i = 0; i < series->buckets->len; i++) {
        widen(extent, g_array_index(series->buckets, KyGraphBucket, i).minimum * factor);
        widen(extent, g_array_index(series->buckets, KyGraphBucket, i).maximum * factor);
    }
}

static Extent measure_axis(KyGraph *graph, int side)
{
    Extent extent = {0, 0};
    g_autoptr(KyCurve) curve = new_curve(graph, 1);
    float *stack = g_new0(float, (gsize)curve->count);
    for (guint i = 0; i < graph->plotted->len; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        if (series->axis != side || !shapes_its_axis(graph, series))
            continue;
        widen_to_series(&extent, series, series->factor);
        if (!is_stacked(graph, series))
            continue;
        sample(graph, series, curve, stack);
        for (int strip = 0; strip < curve->count; strip++) {
            widen(&extent, curve->mean[strip]);
            widen(&extent, curve->maximum[strip]);
        }
    }
    g_free(stack);
    return extent;
}

/* Returns whether the axis is automatic. */
static gboolean fit_axis(KyGraph *graph, int side, int max_steps)
{
    KyAxis *axis = &graph->axes[side];
    double fixed = graph->fixed_maximum[axis->measure];
    Extent extent = fixed > 0 ? (Extent){0, fixed} : measure_axis(graph, side);
    *axis = ky_axis_fit(axis->measure, extent.minimum, extent.maximum, max_steps);
    if (fixed > 0)
        axis->high = fixed;
    return fixed <= 0;
}

/* An automatic end gives way to a fixed one that lies beyond it. */
static void apply_range(KyGraph *graph, KyAxis *axis, int max_steps)
{
    if (isnan(graph->range_low) && isnan(graph->range_high))
        return;
    double low = isnan(graph->range_low) ? axis->low : graph->range_low;
    double high = isnan(graph->range_high) ? axis->high : graph->range_high;
    if (high <= low && isnan(graph->range_low))
        low = high - fmax(fabs(high), 1);
    else if (high <= low)
        high = low + fmax(fabs(low), 1);
    *axis = ky_axis_between(axis->measure, low, high, max_steps);
}

static void fit_axes(KyGraph *graph)
{
    KyAxis *left = &graph->axes[KY_AXIS_LEFT], *right = &graph->axes[KY_AXIS_RIGHT];
    int room = graph->compact ? MAX_STEPS : graph->plot.height / MIN_TICK_SPACING;
    fit_axis(graph, KY_AXIS_LEFT, CLAMP(room, 2, MAX_STEPS));
    apply_range(graph, left, CLAMP(room, 2, MAX_STEPS));
    if (graph->axis_count < KY_AXIS_COUNT)
        return;

    /* The right axis takes as many steps as the left, so that one grid serves both. */
    double steps = (left->high - left->low) / left->step;
    if (fit_axis(graph, KY_AXIS_RIGHT, (int)(steps + 1e-6)))
        right->high = fmax(right->high, right->low + right->step * steps);
}

/* Series of one measure share a factor, so that they can still be compared. */
static void scale_to_left_axis(KyGraph *graph)
{
    Extent extents[G_N_ELEMENTS(graph->fixed_maximum)] = {0};
    for (guint i = 0; i < graph->plotted->len; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        if (!shapes_its_axis(graph, series))
            widen_to_series(&extents[series->measure], series, 1);
    }
    for (guint i = 0; i < graph->plotted->len; i++) {
        KyPlotted *series = ky_graph_plotted(graph, i);
        if (shapes_its_axis(graph, series))
            continue;
        double room = graph->axes[KY_AXIS_LEFT].high / extents[series->measure].maximum;
        series->factor = isnormal(room) && room > 0 ? pow(10, floor(log10(room))) : 1;
    }
}

/* The last reading that was taken in view. A live view that ends in a gap has none. */
static float read_last(KyGraph *graph, const KyPlotted *series)
{
    KyGraphFeed *feed = &graph->feed;
    const gint64 end_ns = ky_time_view_get_end_ns(feed->view);
    const KyGraphBucket latest = ky_graph_feed_read_latest(feed, series->index, series->buckets);
    if (latest.end_ns <= end_ns)
        return latest.end_ns == end_ns || ky_time_view_is_finished(feed->view) ? latest.mean : NAN;
    g_autoptr(GArray) readings = ky_graph_source_get_readings(
        feed->source, series->index, ky_time_view_get_start_ns(feed->view), end_ns);
    return readings->len > 0 ? (float)g_array_index(readings, KyWeighted, readings->len - 1).value
                             : NAN;
}

void ky_graph_read_values(KyGraph *graph)
{
    graph->has_data = FALSE;
    for (guint i = 0; i < graph->plotted->len; i++) {
        KyPlotted *series = ky_graph_plotted(graph, i);
        g_clear_pointer(&series->buckets, g_array_unref);
        series->buckets = ky_graph_feed_read(&graph->feed, series->index, graph->plot.width);
        series->latest = graph->mode == KY_GRAPH_BARS ? read_last(graph, series) : NAN;
        graph->has_data |= series->buckets->len > 0;
    }
    if (graph->plotted->len > 0)
        fit_axes(graph);
    scale_to_left_axis(graph);
}

char *ky_graph_describe_plotted_scale(const KyPlotted *series)
{
    if (series->axis == KY_AXIS_RIGHT)
        return g_strdup(_("right axis"));
    return series->factor == 1 && !series->has_own_scale ? g_strdup("")
                                                         : g_strdup_printf("×%g", series->factor);
}

int ky_graph_value_y(KyGraph *graph, int axis, double value)
{
    KyCurve frame = {graph->plot, .low = graph->axes[axis].low, .high = graph->axes[axis].high};
    return (int)lroundf(ky_curve_y(&frame, value));
}

GdkRectangle ky_graph_bar_slot(KyGraph *graph, guint position)
{
    GdkRectangle slot = graph->plot;
    int count = (int)graph->plotted->len, left = slot.width * (int)position / count;
    slot.x += left;
    slot.width = graph->plot.width * ((int)position + 1) / count - left;
    return slot;
}

static void add_bar(KyGraph *graph, guint position, GdkRGBA color)
{
    const KyPlotted *series = ky_graph_plotted(graph, position);
    if (!isfinite(series->latest))
        return;

    GdkRectangle slot = ky_graph_bar_slot(graph, position);
    int width = CLAMP(slot.width * 2 / 3, 1, MAX_BAR_WIDTH), lift = KY_PLOT_BLEED - slot.y;
    int x = slot.x - graph->plot.x + (slot.width - width) / 2;
    float tip =
        (float)(lift + ky_graph_value_y(graph, series->axis, series->latest * series->factor));
    float foot = (float)(lift + ky_graph_value_y(graph, series->axis, 0));

    ky_geometry_set_ink(graph->geometry, ky_ink_for_fill(color, series->style));
    ky_geometry_add_box(graph->geometry, (float)x, MIN(tip, foot), (float)(x + width),
                        MAX(tip, foot));
    ky_geometry_set_ink(graph->geometry, (KyInk){.color = color});
    ky_geometry_add_box(graph->geometry, (float)x, tip - 1, (float)(x + width), tip + 1);
}

static void add_curve(KyGraph *graph, const KyPlotted *series, GdkRGBA color, KyCurve *curve)
{
    gboolean alone = graph->plotted->len == 1;
    float width = series->width > 0 ? series->width : graph->compact ? 1.4f : 1.7f;
    width += series->highlighted ? 1.3f : 0;
    curve->low = graph->axes[series->axis].low;
    curve->high = graph->axes[series->axis].high;

    if (is_stacked(graph, series)) {
        ky_curve_add_fill(curve, graph->geometry, ky_ink_for_fill(color, series->style));
        ky_curve_add_line(curve, graph->geometry, color, width - 0.4f, G_MAXUINT32);
        return;
    }
    if (graph->mode == KY_GRAPH_AREA) {
        /* Many fills add up, and must not drown the lines. */
        float alpha = 0.26f / sqrtf((float)graph->plotted->len);
        ky_curve_add_fill(curve, graph->geometry, (KyInk){.color = ky_paint_fade(color, alpha)});
    }
    gboolean solid = alone && graph->compact;
    ky_curve_add_line(curve, graph->geometry, color, width,
                      solid ? G_MAXUINT32 : ky_palette_dashes(series->style));
    if (!alone && !graph->compact)
        ky_curve_add_markers(curve, graph->geometry, color, series->style);
}

/* Series are drawn in the order of these, so that no line is lost under a fill. */
typedef enum { DEPTH_FILLED, DEPTH_LINE, DEPTH_HIGHLIGHTED, DEPTH_COUNT } Depth;

static Depth depth_of(KyGraph *graph, const KyPlotted *series)
{
    if (ky_graph_is_filled(graph, series))
        return DEPTH_FILLED;
    return series->highlighted ? DEPTH_HIGHLIGHTED : DEPTH_LINE;
}

void ky_graph_build_geometry(KyGraph *graph, int scale)
{
    ky_geometry_free(graph->geometry);
    graph->geometry =
        ky_geometry_new(graph->plot.width, graph->plot.height + 2 * KY_PLOT_BLEED, scale);

    gboolean any_highlighted = FALSE;
    for (guint i = 0; i < graph->plotted->len; i++)
        any_highlighted |= ky_graph_plotted(graph, i)->highlighted;

    g_autoptr(KyCurve) curve = new_curve(graph, scale);
    float *stack = g_new0(float, (gsize)curve->count);
    for (Depth depth = 0; depth < DEPTH_COUNT; depth++) {
        for (guint i = 0; i < graph->plotted->len; i++) {
            const KyPlotted *series = ky_graph_plotted(graph, i);
            if (depth_of(graph, series) != depth)
                continue;
            GdkRGBA color = ky_paint_fade(ky_palette_color(series->style, graph->dark),
                                          any_highlighted && !series->highlighted ? 0.45f : 1);
            if (graph->mode == KY_GRAPH_BARS) {
                add_bar(graph, i, color);
            } else {
                sample(graph, series, curve, stack);
                add_curve(graph, series, color, curve);
            }
        }
    }
    g_free(stack);
}

static const KyPlotted *curve_near(KyGraph *graph, int x, int y)
{
    g_autoptr(KyCurve) curve = new_curve(graph, 1);
    float *stack = g_new0(float, (gsize)curve->count);
    const int strip = (x - graph->plot.x) * curve->strips_per_pixel;
    const KyPlotted *nearest = NULL;
    int least = PICK_DISTANCE;
    for (guint i = 0; i < graph->plotted->len; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        sample(graph, series, curve, stack);
        if (isnan(curve->mean[strip]))
            continue;
        const int top = ky_graph_value_y(graph, series->axis, curve->mean[strip]);
        const gboolean is_inside = is_stacked(graph, series) && y >= top &&
                                   y <= ky_graph_value_y(graph, series->axis, curve->floor[strip]);
        const int distance = is_inside ? MIN(y - top, PICK_DISTANCE / 2) : ABS(y - top);
        if (distance < least) {
            least = distance;
            nearest = series;
        }
    }
    g_free(stack);
    return nearest;
}

const KyPlotted *ky_graph_series_at(KyGraph *graph, int x, int y)
{
    if (!graph->has_data || !gdk_rectangle_contains_point(&graph->plot, x, y))
        return NULL;
    if (ky_graph_shows_time(graph))
        return curve_near(graph, x, y);
    if (graph->mode == KY_GRAPH_BARS)
        return ky_graph_plotted(graph, (guint)(x - graph->plot.x) * graph->plotted->len /
                                           (guint)graph->plot.width);
    for (guint i = 0; i < graph->spreads->len; i++) {
        const KySpread *spread = &g_array_index(graph->spreads, KySpread, i);
        if (gdk_rectangle_contains_point(&spread->cell, x, y))
            return ky_graph_plotted(graph, spread->position);
    }
    return NULL;
}
