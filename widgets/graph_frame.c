/* Lays a graph out and draws its title, axes, grid and bands. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/i18n.h"

enum { PADDING = 4, GAP = 6 };

static int header_height(KyGraph *graph, KyPaint *paint)
{
    if (!graph->title && !graph->subtitle)
        return 0;
    ky_paint_set_font(paint, KY_FONT_BOLD);
    int height = paint->line_height + PADDING;
    ky_paint_set_font(paint, KY_FONT_SMALL);
    return height;
}

/* Sized by the measure and not the values, so that the plot holds still as they change. */
static int gutter_width(KyGraph *graph, KyPaint *paint, int axis)
{
    if (graph->mode == KY_GRAPH_DISTRIBUTION)
        return 2 * GAP;
    if (graph->compact || (axis >= graph->axis_count && !graph->aligned))
        return PADDING;
    KyMeasure measure = graph->aligned ? KY_MEASURE_BYTES_PER_SECOND : graph->axes[axis].measure;
    const char *widest = measure == KY_MEASURE_PERCENT            ? "0000%"
                         : measure == KY_MEASURE_BYTES_PER_SECOND ? "0.00 MB/s"
                                                                  : "0.00 MiB";
    return ky_paint_text_width(paint, widest) + GAP + 2;
}

GdkRectangle ky_graph_lay_out(KyGraph *graph, KyPaint *paint)
{
    int left = gutter_width(graph, paint, KY_AXIS_LEFT);
    int right = gutter_width(graph, paint, KY_AXIS_RIGHT);
    int top = header_height(graph, paint) + (graph->compact ? PADDING : paint->line_height / 2 + 1);
    int bottom = PADDING;
    if (graph->mode == KY_GRAPH_DISTRIBUTION)
        bottom += GAP;
    else if (!graph->compact)
        bottom += paint->line_height + PADDING + ky_graph_measure_legend(graph, paint);
    if (graph->mode == KY_GRAPH_BARS && graph->plotted->len > 0 &&
        ky_graph_plotted(graph, 0)->caption && strchr(ky_graph_plotted(graph, 0)->caption, '\n'))
        bottom += paint->line_height;
    return (GdkRectangle){left, top, MAX(gtk_widget_get_width(paint->widget) - left - right, 1),
                          MAX(gtk_widget_get_height(paint->widget) - top - bottom, 1)};
}

static void draw_header(KyGraph *graph, KyPaint *paint)
{
    GdkRectangle box = {PADDING, PADDING / 2, gtk_widget_get_width(paint->widget) - 2 * PADDING,
                        header_height(graph, paint)};
    if (box.height == 0)
        return;
    ky_paint_set_font(paint, KY_FONT_BOLD);
    int used = graph->title ? ky_paint_text(paint, graph->title, box, 0, paint->text) + 2 * GAP : 0;
    box.x += used;
    box.width -= used;

    /* A compact graph has no room for a box of values. */
    g_autofree char *values = graph->compact ? ky_graph_describe_crosshair_briefly(graph) : NULL;
    ky_paint_set_font(paint, values ? KY_FONT_SMALL : KY_FONT_NORMAL);
    used = ky_paint_text(paint, values ? values : graph->subtitle, box, graph->compact ? 1 : 0,
                         paint->dim);
    ky_paint_set_font(paint, KY_FONT_SMALL);

    /* In a pause the way back to live has its place. */
    if (graph->hint && !ky_time_view_get_paused(graph->feed.view) &&
        used + 2 * GAP + ky_paint_text_width(paint, graph->hint) <= box.width)
        ky_paint_text(paint, graph->hint, box, 1, paint->dim);
}

static void draw_value_axis(KyGraph *graph, KyPaint *paint, int side)
{
    const KyAxis *axis = &graph->axes[side];
    GdkRectangle plot = graph->plot;
    GdkRectangle label = {side == KY_AXIS_LEFT ? 0 : plot.x + plot.width + GAP, 0,
                          gutter_width(graph, paint, side) - GAP, paint->line_height};
    int steps = ky_axis_count_steps(axis), previous_y = G_MAXINT;

    for (int i = 0; i <= steps; i++) {
        double value = ky_axis_get_tick(axis, i);
        int y = ky_graph_value_y(graph, side, value);
        if (side == KY_AXIS_LEFT && y > plot.y && y < plot.y + plot.height)
            ky_paint_box(paint, (GdkRectangle){plot.x, y, plot.width, 1}, paint->rule);
        if (y + label.height > previous_y)
            continue;
        previous_y = y;
        label.y = y - label.height / 2;
        g_autofree char *text = ky_measure_format_tick(axis->measure, value);
        ky_paint_text(paint, text, label, side == KY_AXIS_LEFT ? 1 : 0, paint->dim);
    }
}

static int time_x(KyGraph *graph, gint64 time_ns)
{
    gint64 start_ns = ky_time_view_get_start_ns(graph->feed.view);
    gint64 end_ns = ky_time_view_get_end_ns(graph->feed.view);
    double fraction =
        (double)(CLAMP(time_ns, start_ns, end_ns) - start_ns) / (double)(end_ns - start_ns);
    return graph->plot.x + (int)lround(fraction * graph->plot.width);
}

gint64 ky_graph_time_at(KyGraph *graph, double x)
{
    gint64 start_ns = ky_time_view_get_start_ns(graph->feed.view);
    gint64 span_ns = ky_time_view_get_end_ns(graph->feed.view) - start_ns;
    return start_ns +
           llround(CLAMP((x - graph->plot.x) / graph->plot.width, 0, 1) * (double)span_ns);
}

static void draw_time_axis(KyGraph *graph, KyPaint *paint)
{
    KyTimeView *view = graph->feed.view;
    GdkRectangle plot = graph->plot;
    gint64 start_ns = ky_time_view_get_start_ns(view), end_ns = ky_time_view_get_end_ns(view);
    int spacing = 13 * paint->digit_width;
    gint64 step_ns = ky_axis_time_step_ns((end_ns - start_ns) / plot.width * spacing);
    gint64 offset_ns = ky_time_view_get_label_offset_ns(view);

    /* Nothing happened before time zero, so it gets no ticks. */
    gint64 first_ns = (MAX(start_ns + offset_ns, 0) + step_ns - 1) / step_ns * step_ns - offset_ns;
    for (gint64 time_ns = first_ns; time_ns <= end_ns; time_ns += step_ns) {
        int x = time_x(graph, time_ns);
        ky_paint_box(paint, (GdkRectangle){x, plot.y, 1, plot.height + 3},
                     ky_paint_fade(paint->rule, 0.6f));
        g_autofree char *text = ky_time_view_format(view, time_ns, step_ns);
        int width = ky_paint_text_width(paint, text);
        GdkRectangle label = {x - width / 2, plot.y + plot.height + PADDING, width,
                              paint->line_height};
        if (label.x >= plot.x - GAP && label.x + width <= gtk_widget_get_width(paint->widget))
            ky_paint_text(paint, text, label, 0, paint->dim);
    }
}

static void draw_bands(KyGraph *graph, KyPaint *paint, gboolean labels)
{
    for (guint i = 0; i < graph->bands->len; i++) {
        const KyGraphBand *band = &g_array_index(graph->bands, KyGraphBand, i);
        if (band->end_ns < ky_time_view_get_start_ns(graph->feed.view) ||
            band->start_ns > ky_time_view_get_end_ns(graph->feed.view))
            continue;
        GdkRectangle box = graph->plot;
        box.x = time_x(graph, band->start_ns);
        box.width = MAX(time_x(graph, band->end_ns) - box.x, 2);
        GdkRGBA color = band->is_warning ? paint->warning : paint->text;
        if (!labels) {
            ky_paint_box(paint, box, ky_paint_fade(color, band->is_warning ? 0.16f : 0.07f));
            box.height = 2;
            ky_paint_box(paint, box, ky_paint_fade(color, band->is_warning ? 1 : 0.5f));
            continue;
        }

        /* A label may overhang a narrow band, but not the plot or the next band. */
        int width = ky_paint_text_width(paint, band->label),
            limit = graph->plot.x + graph->plot.width;
        int x = MAX(MIN(box.x + PADDING, limit - width - PADDING), graph->plot.x);
        if (i + 1 < graph->bands->len && band[1].start_ns > band->start_ns)
            limit = time_x(graph, band[1].start_ns);
        if (MIN(width, limit - x) >= MIN(width, 4 * paint->digit_width))
            ky_paint_text(paint, band->label,
                          (GdkRectangle){x, box.y + 3, limit - x, paint->line_height}, 0,
                          paint->text);
    }
}

static void draw_reach(KyGraph *graph, KyPaint *paint, GdkRectangle room)
{
    enum { THICKNESS = 3, STYLE = 2, KEY_WIDTH = 18 };
    const GdkRectangle plot = graph->plot;
    room.width -= ky_paint_text(paint, graph->reach_note, room, 1, paint->dim) + GAP + KEY_WIDTH;
    if (graph->reach_start_ns == KY_NO_TIME)
        return;
    const GdkRGBA color = ky_palette_color(STYLE, paint->dark);
    const int x = time_x(graph, graph->reach_start_ns), end_x = time_x(graph, graph->reach_end_ns);
    ky_paint_box(paint, (GdkRectangle){x, plot.y + plot.height + 1, end_x - x, THICKNESS}, color);
    if (graph->reach_note && room.width >= 0)
        ky_paint_box(paint,
                     (GdkRectangle){room.x + room.width, room.y + (room.height - THICKNESS) / 2,
                                    KEY_WIDTH, THICKNESS},
                     color);
}

static void draw_bar_labels(KyGraph *graph, KyPaint *paint)
{
    for (guint i = 0; i < graph->plotted->len; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        GdkRectangle slot = ky_graph_bar_slot(graph, i);
        GdkRectangle label = {slot.x + PADDING, slot.y + slot.height + PADDING,
                              slot.width - 2 * PADDING, paint->line_height};
        if (label.width < 3 * paint->digit_width)
            return;
        g_auto(GStrv) lines = g_strsplit(series->caption ? series->caption : series->name, "\n", 2);
        pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_MIDDLE);
        for (guint line = 0; lines[line]; line++, label.y += label.height)
            ky_paint_text(paint, lines[line], label, 0.5f, paint->dim);
        pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_END);

        g_autofree char *value = ky_measure_format(series->measure, series->latest);
        int width = ky_paint_text_width(paint, value) + PADDING;
        if (width > slot.width)
            continue;
        double height = fmax(series->latest * series->factor, 0);
        label.y = MAX(ky_graph_value_y(graph, series->axis, height) - label.height - 2, slot.y + 3);
        label.x = slot.x + (slot.width - width) / 2;
        label.width = width;
        ky_paint_rounded_box(paint, label, 3, ky_paint_fade(paint->base, 0.85f));
        ky_paint_text(paint, value, label, 0.5f, paint->text);
    }
}

static void draw_live_button(KyGraph *graph, KyPaint *paint)
{
    const char *text = _("Paused · Back to live");
    GdkRectangle box = {.width = ky_paint_text_width(paint, text) + 3 * GAP,
                        .height = paint->line_height + PADDING};
    box.y = MAX(graph->plot.y - box.height - PADDING, 0);

    /* Where it must lie on the plot, it keeps off the newest readings. */
    const gboolean is_on_plot = box.y + box.height > graph->plot.y;
    box.x = graph->plot.x + (is_on_plot ? GAP : graph->plot.width - box.width);
    ky_paint_rounded_box(paint, box, (float)box.height / 2, paint->accent);
    ky_paint_text(paint, text, box, 0.5f, paint->accent_text);
    graph->live_button = box;
}

void ky_graph_draw_frame(KyGraph *graph, KyPaint *paint)
{
    GdkRectangle plot = graph->plot;
    draw_header(graph, paint);
    if (graph->mode == KY_GRAPH_DISTRIBUTION)
        return;
    ky_paint_box(paint, plot, paint->base);
    ky_paint_outline(paint, (GdkRectangle){plot.x - 1, plot.y - 1, plot.width + 2, plot.height + 2},
                     0, 1, ky_paint_fade(paint->text, 0.2f));
    if (graph->mode != KY_GRAPH_BARS)
        draw_bands(graph, paint, FALSE);
    if (graph->compact)
        return;

    for (int side = 0; graph->has_data && side < graph->axis_count; side++)
        draw_value_axis(graph, paint, side);
    if (graph->has_data && graph->mode != KY_GRAPH_BARS)
        draw_time_axis(graph, paint);
    const GdkRectangle room = ky_graph_draw_legend(graph, paint);
    if (room.width > 0)
        draw_reach(graph, paint, room);
}

void ky_graph_draw_labels(KyGraph *graph, KyPaint *paint)
{
    graph->live_button = (GdkRectangle){0};
    if (!graph->has_data) {
        ky_paint_set_font(paint, graph->compact ? KY_FONT_SMALL : KY_FONT_NORMAL);
        ky_paint_message(paint, graph->empty_text, graph->plot);
        ky_paint_set_font(paint, KY_FONT_SMALL);
    }
    if (graph->compact)
        return;

    if (ky_graph_shows_time(graph))
        draw_bands(graph, paint, TRUE);
    else if (graph->has_data && graph->mode == KY_GRAPH_BARS)
        draw_bar_labels(graph, paint);
    KyTimeView *view = graph->feed.view;
    if (ky_time_view_get_paused(view) && ky_time_view_has_wall_clock(view) &&
        !ky_time_view_is_finished(view))
        draw_live_button(graph, paint);
}
