/* Lays a chart out, and draws its picture: everything that a moving pointer leaves alone. */
#include "widgets/chart/chart_private.h"

#include <math.h>

enum { GAP = 6, MIN_TICK_SPACING = 30, MAX_STEPS = 5, TICK_DIGITS = 9, LIT_STYLE = 5 };

static KyAxis fit_axis(const KyChartSet *set, int max_steps)
{
    /* A maximum never cuts the data off, unless that is over it by a rounding error. */
    double fixed = set->data.maximum;
    gboolean is_fixed = fixed > 0 && set->highest <= fixed * 1.02;
    KyAxis axis =
        ky_axis_fit(set->data.measure, set->lowest, is_fixed ? fixed : set->highest, max_steps);
    if (is_fixed)
        axis.high = fixed;
    return axis;
}

static gboolean has_axis(KyChart *chart, KyChartLayer layer)
{
    return ky_chart_content(chart, layer) && !ky_chart_has_lanes(chart, layer);
}

static void fit_axes(KyChart *chart)
{
    int steps = CLAMP(chart->body.height / MIN_TICK_SPACING, 2, MAX_STEPS);
    for (KyChartLayer layer = 0; layer < KY_CHART_LAYER_COUNT; layer++) {
        if (!has_axis(chart, layer))
            continue;
        const KyChartSet *set = chart->sets[layer];
        KyAxis *axis = &chart->axes[layer];
        *axis = fit_axis(set, steps);
        if (chart->is_thumbnail && set->highest > 0) /* with no ticks, the shape gets the room */
            axis->high = set->highest * 1.08;

        /* The right axis takes as many steps as the left, so that one grid serves both. */
        if (layer == KY_CHART_OVERLAY && has_axis(chart, KY_CHART_MAIN)) {
            const KyAxis *left = &chart->axes[KY_CHART_MAIN];
            axis->high =
                fmax(axis->high, axis->low + axis->step * (left->high - left->low) / left->step);
        }
        steps = ky_axis_count_steps(axis);
    }
}

void ky_chart_lay_out(KyChart *chart, int width, int height)
{
    g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(chart), NULL, KY_FONT_SMALL);
    GdkRectangle *plot = &chart->control.scale.area;
    int row_height = paint.line_height + GAP;
    if (chart->is_thumbnail) {
        *plot = (GdkRectangle){0, 0, MAX(width, 1), MAX(height, 1)};
    } else {
        /* The axis's first and last labels reach half a line past the plot. */
        int overhang = paint.line_height / 2 + 1;
        ky_time_scale_place(&chart->control.scale, GTK_WIDGET(chart), width);
        plot->y = ky_chart_has_legend(chart) ? row_height + 5 : overhang;
        plot->height = MAX(height - plot->y - overhang, 1);
    }
    chart->body = *plot;
    if (ky_chart_has_lanes(chart, KY_CHART_OVERLAY) && !chart->is_thumbnail) {
        chart->body.y += row_height;
        chart->body.height = MAX(plot->height - row_height, 1);
    }
    fit_axes(chart);

    gsize count = ky_chart_has_lanes(chart, KY_CHART_MAIN)
                      ? chart->sets[KY_CHART_MAIN]->data.series_count
                      : 0;
    double share = chart->body.height / (double)MAX(count, 1);
    chart->lane_height = chart->is_thumbnail ? fmin(share, row_height)
                                             : floor(CLAMP(share, row_height, 1.5 * row_height));

    /* The scrollbar keeps clear of a right axis if it must, and else stays by its lanes. */
    GdkRectangle page = chart->body;
    page.width++;
    if (has_axis(chart, KY_CHART_OVERLAY) && !chart->is_thumbnail)
        page.width = width - page.x - ky_canvas_get_scrollbar_width(&chart->canvas);
    ky_canvas_place_scrollbar(&chart->canvas, page,
                              (int)fmin((double)count * chart->lane_height, G_MAXINT / 2),
                              (int)chart->lane_height);
}

GdkRGBA ky_chart_series_color(const KyChartSet *set, gsize series, const KyPaint *paint)
{
    const KyChartSeries *shown = &set->data.series[series];
    return ky_paint_fade(ky_palette_color(shown->style, paint->dark),
                         set->has_emphasis && !shown->emphasized ? 0.35f : 1);
}

static void draw_axis(KyChart *chart, KyChartLayer layer, KyPaint *paint)
{
    const KyAxis *axis = &chart->axes[layer];
    GdkRectangle plot = chart->control.scale.area;
    gboolean is_left = layer == KY_CHART_MAIN;
    int right = plot.x + plot.width + GAP, previous_y = G_MAXINT, widest = 0;
    GdkRectangle label = {is_left ? 0 : right, 0,
                          is_left ? plot.x - GAP : gtk_widget_get_width(paint->widget) - right,
                          paint->line_height};

    for (int i = 0; i <= ky_axis_count_steps(axis); i++) {
        double value = ky_axis_get_tick(axis, i);
        int y = plot.y + (int)lroundf(ky_chart_value_y(chart, layer, value));
        if (is_left && y > plot.y && y < plot.y + plot.height)
            ky_paint_box(paint, (GdkRectangle){plot.x, y, plot.width, 1}, paint->rule);
        if (y + label.height > previous_y)
            continue;
        previous_y = y;
        label.y = y - label.height / 2;
        g_autofree char *text = ky_measure_format_tick(axis->measure, value);
        int width = ky_paint_text(paint, text, label, is_left ? 1 : 0, paint->dim);
        widest = MAX(widest, width);
    }

    const char *caption = chart->sets[layer]->data.caption;
    widest = MAX(widest, TICK_DIGITS * paint->digit_width - 2 * GAP);
    if (is_left && caption)
        ky_paint_message(
            paint, caption,
            (GdkRectangle){0, chart->body.y, plot.x - GAP - widest, chart->body.height});
}

static void draw_grid(KyChart *chart, KyPaint *paint)
{
    const KyTimeScale *scale = &chart->control.scale;
    GdkRectangle line = scale->area;
    ky_paint_outline(paint, (GdkRectangle){line.x - 1, line.y - 1, line.width + 2, line.height + 2},
                     0, 1, ky_paint_fade(paint->text, 0.2f));
    if (!ky_chart_content(chart, KY_CHART_MAIN))
        return;
    line.width = 1;
    gint64 step_ns = ky_time_scale_tick_step(scale);
    for (gint64 time_ns = ky_time_scale_first_tick(scale, step_ns); time_ns < scale->range.end_ns;
         time_ns += step_ns) {
        line.x = ky_time_scale_x(scale, time_ns);
        if (line.x > scale->area.x)
            ky_paint_box(paint, line, ky_paint_fade(paint->rule, 0.6f));
    }
}

/* Joins the next spans in view that touch on screen, so that a tint is laid only once. */
static gboolean next_band(const KyTimeScale *scale, GArray *spans, guint *next, GdkRectangle *band,
                          guint *first)
{
    gboolean found = FALSE;
    for (; *next < spans->len; ++*next) {
        const gint64 *ends = (gpointer)(spans->data + *next * g_array_get_element_size(spans));
        GdkRectangle box;
        if (!ky_time_scale_box(scale, (KyTimelineSpan){ends[0], ends[1]}, &box))
            continue;
        if (found && box.x > band->x + band->width)
            break;
        if (found)
            gdk_rectangle_union(band, &box, &box);
        else
            *first = *next;
        *band = box;
        found = TRUE;
    }
    return found;
}

static void draw_lit_spans(KyChart *chart, KyPaint *paint)
{
    GdkRGBA color = ky_palette_color(LIT_STYLE, paint->dark);
    GdkRectangle band;
    for (guint next = 0, first;
         next_band(&chart->control.scale, chart->lit_spans, &next, &band, &first);) {
        ky_paint_box(paint, band, ky_paint_fade(color, paint->dark ? 0.26f : 0.16f));

        /* The data may hide the tint, but not the rug under the plot. */
        ky_paint_box(paint, (GdkRectangle){band.x, band.y + band.height + 2, band.width, 3}, color);
    }
}

static void draw_warnings(KyChart *chart, KyPaint *paint)
{
    const KyTimeScale *scale = &chart->control.scale;
    if (chart->warnings->len == 0)
        return;
    g_autoptr(KyGeometry) geometry =
        ky_geometry_new(scale->area.width, scale->area.height, paint->scale);
    ky_geometry_set_ink(geometry,
                        (KyInk){ky_paint_fade(paint->warning, 0.12f), ky_palette_hatch(3), 0.3f});
    GdkRectangle band;
    guint next = 0, first = 0;
    while (next_band(scale, chart->warnings, &next, &band, &first)) {
        float left = (float)(band.x - scale->area.x);
        ky_geometry_add_box(geometry, left, 0, left + (float)MAX(band.width, 2),
                            (float)band.height);
    }
    ky_paint_geometry(paint, geometry, scale->area.x, scale->area.y);

    /* A label may overhang a narrow band, but not the plot or another label. */
    int free_x = scale->area.x, limit = scale->area.x + scale->area.width;
    for (next = 0; next_band(scale, chart->warnings, &next, &band, &first);) {
        ky_paint_box(paint, (GdkRectangle){band.x, band.y, MAX(band.width, 2), 3}, paint->warning);
        const char *text = g_array_index(chart->warnings, KyChartWarning, first).text;
        if (chart->is_thumbnail || !text)
            continue;
        int width = MIN(ky_paint_text_width(paint, text) + GAP + 2, scale->area.width);
        GdkRectangle label = {MIN(band.x, limit - width), chart->body.y + 4, width,
                              paint->line_height + 2};
        if (label.x < free_x || (ky_chart_has_lanes(chart, KY_CHART_MAIN) && width > band.width))
            continue;
        free_x = label.x + width + GAP;
        ky_paint_rounded_box(paint, label, 3, ky_paint_fade(paint->base, 0.9f));
        ky_paint_outline(paint, label, 3, 1, paint->warning);
        ky_paint_text(paint, text, label, 0.5f, paint->text);
    }
}

/* Old data may cover only a part of the range, and the rest must not pass for a gap. */
static void dim_unknown(KyChart *chart, KyPaint *paint)
{
    const KyChartSet *set = ky_chart_content(chart, KY_CHART_MAIN);
    const KyTimeScale *scale = &chart->control.scale;
    if (!set)
        return;
    KyTimelineSpan sides[] = {{scale->range.start_ns, set->data.range.start_ns},
                              {set->data.range.end_ns, scale->range.end_ns}};
    GdkRectangle box;
    for (gsize i = 0; i < G_N_ELEMENTS(sides); i++) {
        if (sides[i].end_ns - sides[i].start_ns > ky_time_scale_length(scale, 1) &&
            ky_time_scale_box(scale, sides[i], &box))
            ky_paint_box(paint, box, ky_paint_fade(paint->text, 0.06f));
    }
}

void ky_chart_draw_picture(KyPaint *paint)
{
    KyChart *chart = KY_CHART(paint->widget);
    GdkRectangle plot = chart->control.scale.area;
    dim_unknown(chart, paint);
    if (!chart->is_thumbnail) {
        draw_grid(chart, paint);
        ky_chart_draw_legend(chart, paint);
        for (KyChartLayer layer = 0; layer < KY_CHART_LAYER_COUNT; layer++) {
            if (has_axis(chart, layer))
                draw_axis(chart, layer, paint);
        }
        if (ky_chart_has_lanes(chart, KY_CHART_MAIN))
            ky_chart_draw_lane_names(chart, paint);
    }
    draw_lit_spans(chart, paint);
    if (ky_chart_has_lanes(chart, KY_CHART_MAIN))
        ky_chart_draw_lanes(chart, paint);

    g_autoptr(KyGeometry) geometry =
        ky_geometry_new(plot.width, plot.height + 2 * KY_CHART_BLEED, paint->scale);
    for (KyChartLayer layer = 0; layer < KY_CHART_LAYER_COUNT; layer++) {
        if (has_axis(chart, layer))
            ky_chart_add_values(chart, layer, paint, geometry);
    }
    if (geometry->span_count > 0)
        ky_paint_geometry(paint, geometry, plot.x, plot.y - KY_CHART_BLEED);
    if (ky_chart_has_lanes(chart, KY_CHART_OVERLAY) && !chart->is_thumbnail)
        ky_chart_draw_overlay_strip(chart, paint);
    draw_warnings(chart, paint);
}
