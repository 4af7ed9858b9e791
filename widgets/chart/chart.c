/* KyChart as a widget: its data, its size and what is drawn over its picture. */
#include "widgets/chart/chart_private.h"

#include "widgets/i18n.h"
#include "widgets/input.h"

G_DEFINE_FINAL_TYPE(KyChart, ky_chart, GTK_TYPE_WIDGET)

static void draw_crosshair(KyChart *chart, KyPaint *paint)
{
    ky_time_marks_draw_hover(chart->control.timeline, &chart->control.scale, paint);
    if (chart->picked >= 0 && gtk_widget_has_visible_focus(paint->widget))
        ky_paint_outline(paint, ky_chart_get_series_area(chart, (guint)chart->picked), 4, 1,
                         paint->text);
    KyChartProbe probe = ky_chart_probe(chart);
    if (probe.target.width > 0)
        ky_paint_outline(paint, probe.target, probe.target.width == probe.target.height ? 7 : 2,
                         1.5f, paint->text);
    if (!chart->control.dragging)
        ky_tooltip_draw(probe.tooltip, paint, probe.x, probe.y);
    g_array_unref(probe.tooltip);
}

static void snapshot(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyChart *chart = KY_CHART(widget);
    const KyTimeScale *scale = &chart->control.scale;
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_SMALL);
    ky_paint_box(&paint, scale->area, paint.base);
    ky_time_marks_tint_highlight(chart->control.timeline, scale, &paint);
    ky_canvas_draw(&chart->canvas, &paint, ky_chart_draw_picture);
    ky_time_marks_draw_highlight(chart->control.timeline, scale, &paint);
    if (!chart->is_thumbnail)
        ky_time_marks_draw_selection(chart->control.timeline, scale, &paint);
    ky_canvas_draw_state(&chart->canvas, &paint, scale->area,
                         !ky_chart_content(chart, KY_CHART_MAIN) &&
                             !ky_chart_content(chart, KY_CHART_OVERLAY));
    if (chart->is_thumbnail)
        return;
    ky_paint_focus(
        &paint, (GdkRectangle){0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)});
    draw_crosshair(chart, &paint);
}

static void measure(GtkWidget *widget, GtkOrientation orientation, int for_size G_GNUC_UNUSED,
                    int *minimum, int *natural, int *minimum_baseline G_GNUC_UNUSED,
                    int *natural_baseline G_GNUC_UNUSED)
{
    gboolean is_thumbnail = KY_CHART(widget)->is_thumbnail;
    g_auto(KyPaint) paint = ky_paint_begin(widget, NULL, KY_FONT_SMALL);
    if (orientation == GTK_ORIENTATION_VERTICAL)
        *minimum = (is_thumbnail ? 1 : 5) * paint.line_height + 6;
    else
        *minimum = is_thumbnail ? 8 * paint.digit_width : ky_time_scale_min_width(widget);
    *natural = 2 * *minimum;
}

/* Not from the layout itself, where a handler could not change any widget. */
static gboolean announce_width(gpointer data)
{
    KyChart *chart = data;
    chart->announcer = 0;
    if (chart->announced_width != ky_chart_get_plot_width(chart)) {
        chart->announced_width = ky_chart_get_plot_width(chart);
        g_signal_emit_by_name(chart, "plot-width-changed", chart->announced_width);
    }
    return G_SOURCE_REMOVE;
}

static void size_allocate(GtkWidget *widget, int width, int height, int baseline G_GNUC_UNUSED)
{
    KyChart *chart = KY_CHART(widget);
    ky_chart_lay_out(chart, width, height);
    if (chart->announced_width != ky_chart_get_plot_width(chart) && !chart->announcer)
        chart->announcer = g_idle_add_full(G_PRIORITY_DEFAULT, announce_width, chart, NULL);
}

static void on_range_changed(GtkWidget *widget)
{
    ky_canvas_invalidate(&KY_CHART(widget)->canvas);
}

GtkWidget *ky_chart_new(KyTimeline *timeline)
{
    KyChart *chart = g_object_new(KY_TYPE_CHART, NULL);
    ky_canvas_add_scrollbar(&chart->canvas);
    ky_chart_set_timeline(chart, timeline);
    ky_chart_listen(chart);
    return GTK_WIDGET(chart);
}

GtkWidget *ky_chart_new_thumbnail(KyTimeline *timeline)
{
    KyChart *chart = g_object_new(KY_TYPE_CHART, "can-target", FALSE, NULL);
    chart->is_thumbnail = chart->control.shows_extent = TRUE;
    ky_chart_set_timeline(chart, timeline);
    return GTK_WIDGET(chart);
}

void ky_chart_set_timeline(KyChart *chart, KyTimeline *timeline)
{
    g_return_if_fail(KY_IS_TIMELINE(timeline));
    if (timeline != chart->control.timeline)
        ky_time_control_set_timeline(&chart->control, timeline);
}

static void set_layer(KyChart *chart, KyChartLayer layer, const KyChartData *data)
{
    ky_chart_set_free(chart->sets[layer]);
    chart->sets[layer] = ky_chart_set_new(data);
    const KyChartSet *set = ky_chart_content(chart, KY_CHART_MAIN);
    if (!set || (gsize)chart->picked >= set->data.series_count)
        chart->picked = -1;
    g_array_set_size(chart->legend, 0);
    ky_canvas_invalidate(&chart->canvas);
    gtk_widget_queue_allocate(GTK_WIDGET(chart));
    ky_chart_describe(chart);
}

static int find_emphasized_lane(KyChart *chart)
{
    if (!ky_chart_has_lanes(chart, KY_CHART_MAIN))
        return -1;
    const KyChartData *data = &chart->sets[KY_CHART_MAIN]->data;
    for (gsize i = 0; i < data->series_count; i++) {
        if (data->series[i].emphasized)
            return (int)i;
    }
    return -1;
}

void ky_chart_set_data(KyChart *chart, const KyChartData *data)
{
    const int before = find_emphasized_lane(chart);
    set_layer(chart, KY_CHART_MAIN, data);
    const int lane = find_emphasized_lane(chart);
    if (lane >= 0 && lane != before && !chart->is_thumbnail)
        ky_canvas_reveal(&chart->canvas, lane);
}

void ky_chart_set_overlay(KyChart *chart, const KyChartData *overlay)
{
    set_layer(chart, KY_CHART_OVERLAY, overlay);
}

/* For warnings and spans alike, which both begin with their start. */
static int compare_starts(gconstpointer one, gconstpointer other)
{
    gint64 one_ns = *(const gint64 *)one, other_ns = *(const gint64 *)other;
    return (one_ns > other_ns) - (one_ns < other_ns);
}

void ky_chart_set_warnings(KyChart *chart, const KyChartWarning *warnings, gsize count)
{
    g_array_set_size(chart->warnings, 0);
    for (gsize i = 0; i < count; i++) {
        KyTimelineSpan span = ky_time_span(warnings[i].start_ns, warnings[i].end_ns);
        KyChartWarning copy = {span.start_ns, span.end_ns, g_strdup(warnings[i].text)};
        g_array_append_val(chart->warnings, copy);
    }
    g_array_sort(chart->warnings, compare_starts);
    ky_canvas_invalidate(&chart->canvas);
}

void ky_chart_set_lit_spans(KyChart *chart, const KyTimelineSpan *spans, gsize count)
{
    if (count == 0 && chart->lit_spans->len == 0)
        return;
    g_array_set_size(chart->lit_spans, 0);
    for (gsize i = 0; i < count; i++) {
        KyTimelineSpan span = ky_time_span(spans[i].start_ns, spans[i].end_ns);
        g_array_append_val(chart->lit_spans, span);
    }
    g_array_sort(chart->lit_spans, compare_starts);
    ky_canvas_invalidate(&chart->canvas);
}

void ky_chart_set_title(KyChart *chart, const char *title)
{
    ky_input_describe(GTK_WIDGET(chart), GTK_ACCESSIBLE_PROPERTY_LABEL, title ? title : _("Chart"));
}

void ky_chart_set_empty_text(KyChart *chart, const char *text)
{
    ky_canvas_set_empty_text(&chart->canvas, text);
    ky_chart_describe(chart);
}

void ky_chart_set_busy(KyChart *chart, gboolean busy)
{
    ky_canvas_set_busy(&chart->canvas, busy);
}

int ky_chart_get_plot_width(KyChart *chart)
{
    return chart->control.scale.area.width;
}

GdkRectangle ky_chart_get_plot_area(KyChart *chart)
{
    return chart->control.scale.area;
}

char *ky_chart_describe_crosshair(KyChart *chart)
{
    g_autoptr(GArray) tooltip = ky_chart_probe(chart).tooltip;
    return ky_tooltip_describe(tooltip);
}

static void dispose(GObject *object)
{
    KyChart *chart = KY_CHART(object);
    g_clear_handle_id(&chart->announcer, g_source_remove);
    ky_time_control_set_timeline(&chart->control, NULL);
    ky_canvas_dispose(&chart->canvas);
    G_OBJECT_CLASS(ky_chart_parent_class)->dispose(object);
}

static void finalize(GObject *object)
{
    KyChart *chart = KY_CHART(object);
    for (int layer = 0; layer < KY_CHART_LAYER_COUNT; layer++)
        ky_chart_set_free(chart->sets[layer]);
    g_array_unref(chart->warnings);
    g_array_unref(chart->lit_spans);
    g_array_unref(chart->legend);
    G_OBJECT_CLASS(ky_chart_parent_class)->finalize(object);
}

static void ky_chart_class_init(KyChartClass *class)
{
    G_OBJECT_CLASS(class)->dispose = dispose;
    G_OBJECT_CLASS(class)->finalize = finalize;
    g_signal_new("plot-width-changed", KY_TYPE_CHART, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 1, G_TYPE_INT);
    g_signal_new("series-clicked", KY_TYPE_CHART, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 2, G_TYPE_UINT, G_TYPE_BOOLEAN);

    GtkWidgetClass *widget_class = GTK_WIDGET_CLASS(class);
    widget_class->snapshot = snapshot;
    widget_class->measure = measure;
    widget_class->size_allocate = size_allocate;
    gtk_widget_class_set_css_name(widget_class, "chart");
    gtk_widget_class_set_accessible_role(widget_class, GTK_ACCESSIBLE_ROLE_IMG);
    ky_input_add_menu_signal(widget_class);
}

static void clear_warning(gpointer element)
{
    g_free((char *)((KyChartWarning *)element)->text);
}

static void ky_chart_init(KyChart *chart)
{
    chart->control = (KyTimeControl){GTK_WIDGET(chart), .range_changed = on_range_changed};
    ky_canvas_init(&chart->canvas, GTK_WIDGET(chart));
    chart->warnings = g_array_new(FALSE, FALSE, sizeof(KyChartWarning));
    g_array_set_clear_func(chart->warnings, clear_warning);
    chart->lit_spans = g_array_new(FALSE, FALSE, sizeof(KyTimelineSpan));
    chart->legend = g_array_new(FALSE, FALSE, sizeof(KyLegendEntry));
    chart->picked = -1;
    ky_chart_set_title(chart, NULL);
}
