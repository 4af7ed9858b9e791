#include "ui/details/history_view.h"

#include <math.h>

#include "ui/counters/series_list.h"
#include "ui/label.h"
#include "widgets/i18n.h"

/* Each graph has two figures, in their order. */
enum { GRAPH_CPU, GRAPH_MEMORY, GRAPH_IO, GRAPH_COUNT };

static const struct {
    const char *title, *names[2];
    KyCounterUnit unit;
    KyGraphMode mode;
} graphs[GRAPH_COUNT] = {
    {N_("CPU"), {N_("User"), N_("Kernel")}, KY_COUNTER_PERCENT_OF_CORE, KY_GRAPH_STACKED},
    {N_("Memory"), {N_("Resident"), N_("Private")}, KY_COUNTER_BYTES, KY_GRAPH_LINE},
    {N_("I/O"), {N_("Read"), N_("Written")}, KY_COUNTER_BYTES_PER_SECOND, KY_GRAPH_STACKED},
};

struct _KyHistoryView {
    GtkBox parent;
    KyGraph *graphs[GRAPH_COUNT];
    KySeriesList *lists[GRAPH_COUNT];
    KyHistory *histories[KY_FIGURE_COUNT];
};

G_DEFINE_FINAL_TYPE(KyHistoryView, ky_history_view, GTK_TYPE_BOX)

static void show_figure(KyGraph *graph, KyMeasure measure, double value, gboolean is_of_core)
{
    g_autofree char *figure = ky_measure_format(measure, value);
    g_autofree char *subtitle = g_strdup_printf(is_of_core ? _("%s of one core") : "%s", figure);
    ky_graph_set_subtitle(graph, isnan(value) ? "" : subtitle);
}

static double sum_of(KySeriesList *list)
{
    return ky_series_list_get_last(list, 0) + ky_series_list_get_last(list, 1);
}

static void show_figures(KyHistoryView *self)
{
    if (!gtk_widget_get_mapped(GTK_WIDGET(self)))
        return;
    show_figure(self->graphs[GRAPH_CPU], KY_MEASURE_PERCENT, round(sum_of(self->lists[GRAPH_CPU])),
                TRUE);
    show_figure(self->graphs[GRAPH_MEMORY], KY_MEASURE_BYTES,
                ky_series_list_get_last(self->lists[GRAPH_MEMORY], 0), FALSE);
    show_figure(self->graphs[GRAPH_IO], KY_MEASURE_BYTES_PER_SECOND, sum_of(self->lists[GRAPH_IO]),
                FALSE);
}

static void list_series(KyHistoryView *self, gint64 since_ns)
{
    for (guint graph = 0; graph < GRAPH_COUNT; graph++) {
        KySeriesItem items[2];
        for (guint i = 0; i < G_N_ELEMENTS(items); i++)
            items[i] = (KySeriesItem){.key = i + 1,
                                      .name = ky_translated(graphs[graph].names[i]),
                                      .unit = graphs[graph].unit,
                                      .history = self->histories[2 * graph + i]};
        ky_series_list_replace(self->lists[graph], items, G_N_ELEMENTS(items), since_ns);
    }
    show_figures(self);
}

static void store(KyHistoryView *self, const KyProcessReading *reading)
{
    for (int i = 0; i < KY_FIGURE_COUNT; i++)
        ky_history_add(self->histories[i], reading->start_ns, reading->end_ns, reading->figures[i]);
}

void ky_history_view_add(KyHistoryView *self, const KyProcessReading *reading)
{
    store(self, reading);
    list_series(self, reading->start_ns);
}

void ky_history_view_reset(KyHistoryView *self, const KyProcessReading *readings, guint count)
{
    for (int i = 0; i < KY_FIGURE_COUNT; i++) {
        ky_history_free(self->histories[i]);
        self->histories[i] = ky_history_new(KY_HISTORY_LIVE_CAPACITY);
    }
    for (guint i = 0; i < count; i++)
        store(self, &readings[i]);
    list_series(self, G_MININT64);
    ky_history_view_set_io_refused(self, FALSE);
}

void ky_history_view_set_io_refused(KyHistoryView *self, gboolean is_refused)
{
    GtkWidget *graph = GTK_WIDGET(self->graphs[GRAPH_IO]);
    g_autofree char *remedy =
        g_strdup_printf(_("Not allowed; %s"), ky_translated(ky_inspect_remedy()));
    g_object_set(graph, "empty-text", is_refused ? _("Not allowed without root") : _("No data"),
                 NULL);
    ky_tooltip_follow(graph, is_refused ? remedy : NULL);
}

KyHistoryView *ky_history_view_new(KyTimeView *view)
{
    KyHistoryView *self =
        g_object_new(KY_TYPE_HISTORY_VIEW, "homogeneous", TRUE, "spacing", 8, "margin-start", 4,
                     "margin-end", 4, "margin-top", 4, "margin-bottom", 4, NULL);
    for (guint i = 0; i < GRAPH_COUNT; i++) {
        self->lists[i] = ky_series_list_new(view, 2 * i);
        self->graphs[i] = g_object_new(KY_TYPE_GRAPH, "source", self->lists[i], "time-view", view,
                                       "title", ky_translated(graphs[i].title), "mode",
                                       graphs[i].mode, "show-legend", TRUE, NULL);
        gtk_box_append(GTK_BOX(self), GTK_WIDGET(self->graphs[i]));
    }
    ky_history_view_reset(self, NULL, 0);
    g_signal_connect_object(view, "changed", G_CALLBACK(show_figures), self, G_CONNECT_SWAPPED);
    g_signal_connect_after(self, "map", G_CALLBACK(show_figures), NULL);
    return self;
}

static void finalize(GObject *object)
{
    KyHistoryView *self = KY_HISTORY_VIEW(object);
    for (int i = 0; i < GRAPH_COUNT; i++)
        g_object_unref(self->lists[i]);
    for (int i = 0; i < KY_FIGURE_COUNT; i++)
        ky_history_free(self->histories[i]);
    G_OBJECT_CLASS(ky_history_view_parent_class)->finalize(object);
}

static void ky_history_view_class_init(KyHistoryViewClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_history_view_init(KyHistoryView *self G_GNUC_UNUSED)
{
}
