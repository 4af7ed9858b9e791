/* What a chart adds to the controls of time: picking a series, and scrolling lanes. */
#include "widgets/chart/chart_private.h"

#include "widgets/i18n.h"
#include "widgets/input.h"

GdkRectangle ky_chart_get_series_area(KyChart *chart, guint index)
{
    GdkRectangle area = {0};
    if (ky_chart_has_lanes(chart, KY_CHART_MAIN) &&
        index < chart->sets[KY_CHART_MAIN]->data.series_count) {
        GdkRectangle lane = ky_chart_lane_area(chart, index);
        if (gdk_rectangle_intersect(&lane, &chart->body, &lane))
            area = (GdkRectangle){3, lane.y, lane.x - 5, lane.height};
    }
    for (guint i = 0; i < chart->legend->len; i++) {
        const KyLegendEntry *entry = &g_array_index(chart->legend, KyLegendEntry, i);
        if (entry->layer == KY_CHART_MAIN && entry->series == index)
            area = entry->area;
    }
    return area;
}

int ky_chart_get_series_at(KyChart *chart, double x, double y)
{
    const KyLegendEntry *entry = ky_chart_find_legend_entry(chart, x, y);
    if (entry)
        return entry->layer == KY_CHART_MAIN ? (int)entry->series : -1;
    return x >= 0 && x < chart->body.x + chart->body.width ? ky_chart_find_lane(chart, y) : -1;
}

static char *summarize(KyChart *chart)
{
    static const char *const kinds[] = {
        [KY_CHART_LINES] = N_("Lines"),       [KY_CHART_STACKED] = N_("Stacked areas"),
        [KY_CHART_BARS] = N_("Stacked bars"), [KY_CHART_GANTT] = N_("Lanes"),
        [KY_CHART_POINTS] = N_("Points"),     [KY_CHART_THREADS] = N_("Thread lanes"),
    };
    const KyChartSet *set = ky_chart_content(chart, KY_CHART_MAIN);
    if (!set)
        return g_strdup(chart->canvas.empty_text);
    const char *caption = set->data.caption;
    return g_strdup_printf(
        KY_PLURAL("%s, %u series%s%s", "%s, %u series%s%s", set->data.series_count),
        ky_translated(kinds[set->data.kind]), (guint)set->data.series_count, caption ? ", " : "",
        caption ? caption : "");
}

void ky_chart_describe(KyChart *chart)
{
    g_autofree char *text = NULL;
    if (chart->control.cursor == KY_CURSOR_KEYS) {
        g_autofree char *values = ky_chart_describe_crosshair(chart);
        g_autofree char *marks = ky_time_control_describe(&chart->control);
        gboolean names = chart->picked >= 0 && !ky_chart_has_lanes(chart, KY_CHART_MAIN);
        const char *name = names ? chart->sets[KY_CHART_MAIN]->data.series[chart->picked].name : "";
        text = g_strconcat(name, names ? "\n" : "", values ? values : "", "\n", marks, NULL);
    } else {
        text = summarize(chart);
    }
    ky_input_describe(GTK_WIDGET(chart), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text);
}

static void on_clicked(GtkWidget *widget, double x, double y)
{
    KyChart *chart = KY_CHART(widget);
    const KyLegendEntry *entry = ky_chart_find_legend_entry(chart, x, y);
    int series = ky_chart_get_series_at(chart, x, y);
    if (series >= 0)
        chart->picked = series;
    if (series >= 0 || entry)
        g_signal_emit_by_name(chart, "series-clicked", entry ? entry->series : (guint)series,
                              series < 0);
}

static gboolean on_scrolled(GtkWidget *widget, double notches)
{
    return ky_canvas_scroll(&KY_CHART(widget)->canvas, notches);
}

static const char *name_cursor(GtkWidget *widget, double x, double y)
{
    KyChart *chart = KY_CHART(widget);
    return ky_chart_find_legend_entry(chart, x, y) || ky_chart_get_series_at(chart, x, y) >= 0
               ? "pointer"
               : NULL;
}

static void pick(KyChart *chart, int direction, gboolean by_page)
{
    gboolean has_lanes = ky_chart_has_lanes(chart, KY_CHART_MAIN);
    int last = (int)chart->sets[KY_CHART_MAIN]->data.series_count - 1;
    int stride = by_page ? MAX((int)(chart->body.height / chart->lane_height), 1) : 1;
    if (chart->picked < 0)
        chart->picked = MAX(ky_chart_find_lane(chart, chart->body.y + chart->lane_height / 2), 0);
    else
        chart->picked = CLAMP(chart->picked + direction * stride, 0, last);
    if (has_lanes)
        ky_canvas_reveal(&chart->canvas, chart->picked);
    ky_time_control_move_cursor(&chart->control, ky_time_control_get_cursor(&chart->control), FALSE,
                                0);
}

/* Moves the cursor to the start of the picked series' next item, or its previous. */
static void jump(KyChart *chart, gboolean forwards, guint32 event_ms)
{
    const KyChartSeries *series = &chart->sets[KY_CHART_MAIN]->data.series[MAX(chart->picked, 0)];
    gint64 cursor_ns = ky_time_control_get_cursor(&chart->control), time_ns = cursor_ns;
    for (gsize i = 0; i < series->item_count; i++) {
        gint64 start_ns = series->items[forwards ? series->item_count - 1 - i : i].start_ns;
        if (forwards ? start_ns > cursor_ns : start_ns < cursor_ns)
            time_ns = start_ns;
    }
    ky_time_control_move_cursor(&chart->control, time_ns, FALSE, event_ms);
}

static gboolean press_series_key(KyChart *chart, guint key, GdkModifierType state, guint32 event_ms)
{
    if (!ky_chart_content(chart, KY_CHART_MAIN) || state & GDK_ALT_MASK ||
        !gtk_widget_is_focus(GTK_WIDGET(chart)))
        return FALSE;
    GdkRectangle area = chart->picked < 0 ? (GdkRectangle){0}
                                          : ky_chart_get_series_area(chart, (guint)chart->picked);
    if (key == GDK_KEY_Up || key == GDK_KEY_Down)
        pick(chart, key == GDK_KEY_Up ? -1 : 1, (state & GDK_CONTROL_MASK) != 0);
    else if (key == GDK_KEY_space && chart->picked >= 0)
        g_signal_emit_by_name(chart, "series-clicked", (guint)chart->picked, FALSE);
    else if ((key == GDK_KEY_comma || key == GDK_KEY_period) && !(state & GDK_CONTROL_MASK))
        jump(chart, key == GDK_KEY_period, event_ms);
    else if (ky_input_is_menu_key(key, state) && ky_chart_has_lanes(chart, KY_CHART_MAIN) &&
             area.height > 0)
        ky_input_ask_for_menu(
            GTK_WIDGET(chart),
            ky_time_scale_x(&chart->control.scale, ky_time_control_get_cursor(&chart->control)),
            area.y + area.height / 2.0);
    else
        return FALSE;
    return TRUE;
}

static gboolean on_key(KyChart *chart, guint key, guint code G_GNUC_UNUSED, GdkModifierType state,
                       GtkEventController *controller)
{
    /* A new chart can get the keyboard before it has a size. */
    if (ky_chart_get_plot_width(chart) == 0)
        return GDK_EVENT_PROPAGATE;

    /* A handler of one of the signals may close the panel. */
    g_autoptr(KyChart) held = g_object_ref(chart);
    guint32 event_ms = gtk_event_controller_get_current_event_time(controller);
    if (!press_series_key(held, key, state, event_ms) &&
        !ky_time_control_press_key(&chart->control, key, state, controller))
        return GDK_EVENT_PROPAGATE;
    if (chart->control.timeline)
        ky_chart_describe(chart);
    return GDK_EVENT_STOP;
}

void ky_chart_listen(KyChart *chart)
{
    chart->control.clicked = on_clicked;
    chart->control.scrolled = on_scrolled;
    chart->control.name_cursor = name_cursor;
    ky_time_control_listen(&chart->control);
    ky_input_take_keys(GTK_WIDGET(chart), G_CALLBACK(on_key));
}
