#include "ui/overview_page_private.h"

#include <math.h>

#include "ui/application.h"
#include "ui/filter.h"
#include "ui/label.h"
#include "ui/layout.h"
#include "ui/menus.h"
#include "ui/processes/attribution.h"
#include "ui/processes/core_filter.h"
#include "ui/processes/on_show.h"
#include "widgets/i18n.h"

enum { FEW_CORES = 16, MANY_CORES_HEIGHT = 140 };

static const struct {
    guint first_style;
    struct {
        const char *path, *name;
    } series[2];
} panels[PANEL_COUNT] = {
    [PANEL_CPU] = {0, {{KY_PATH_CPU_USER, N_("User")}, {KY_PATH_CPU_KERNEL, N_("Kernel")}}},
    [PANEL_MEMORY] = {2, {{KY_PATH_MEMORY_IN_USE, N_("In use")}}},
    [PANEL_DISK] = {3, {{KY_PATH_DISK, N_("Read and written")}}},
    [PANEL_NETWORK] = {4, {{KY_PATH_NETWORK, N_("Sent and received")}}},
};

G_DEFINE_FINAL_TYPE(KyOverviewPage, ky_overview_page, GTK_TYPE_BOX)

static KySeriesItem item_of(const KyLiveSeries *series, const char *name)
{
    return (KySeriesItem){series->id, name, series->unit, .history = series->history};
}

static guint number_of_core(const char *name)
{
    return (guint)g_ascii_strtoull(name, NULL, 10);
}

static void list_cores(KyOverviewPage *self)
{
    KyCoreFilter *filter = ky_core_filter_of(self->dashboard);
    const gboolean is_filtered =
        !ky_core_filter_is_empty(filter) && ky_is_on_show(GTK_WIDGET(self));
    KyLiveSeriesList cores = {0};
    ky_monitor_list_cores(ky_dashboard_get_monitor(self->dashboard), &cores);
    if (is_filtered && cores.count > 0) {
        ky_core_filter_update(filter,
                              number_of_core(cores.items[cores.count - 1]->parts.instance) + 1);
        g_autofree char *note = ky_core_filter_describe(filter);
        gtk_label_set_text(self->core_note, note);
        ky_tooltip_follow(self->core_note, note);
    }
    gtk_widget_set_visible(self->core_bar, !ky_core_filter_is_empty(filter));

    g_autofree KySeriesItem *items = ky_alloc(cores.count, sizeof(KySeriesItem));
    for (size_t i = 0; i < cores.count; i++) {
        items[i] = item_of(cores.items[i], cores.items[i]->parts.instance);
        if (is_filtered)
            items[i].history = ky_core_filter_get_history(filter, number_of_core(items[i].name));
    }
    const gint64 new_ns = ky_live_status(ky_dashboard_get_live(self->dashboard))->start_ns;
    ky_series_list_replace(self->cores, items, (guint)cores.count,
                           is_filtered || self->was_filtered ? G_MININT64 : new_ns);
    self->was_filtered = is_filtered;
    gtk_widget_set_size_request(GTK_WIDGET(self->core_grid), -1,
                                cores.count > FEW_CORES ? MANY_CORES_HEIGHT : -1);
    KY_ARRAY_CLEAR(&cores);
}

/* Filtered loads are worked out for the time in view, and kernel events may have changed them. */
static void filter_cores(KyOverviewPage *self)
{
    if (self->dashboard &&
        (self->was_filtered || !ky_core_filter_is_empty(ky_core_filter_of(self->dashboard))))
        list_cores(self);
}

static char *describe_time(KyOverviewPage *self, gint64 time_ns)
{
    g_autofree char *busiest =
        ky_attribution_describe(ky_attribution_of(self->dashboard), time_ns, KY_ALL_CORES);
    gint64 from_ns, to_ns;
    if (!busiest ||
        ky_time_view_get_selection(ky_dashboard_get_time_view(self->dashboard), &from_ns, &to_ns))
        return g_steal_pointer(&busiest);
    return g_strconcat(busiest, "\n", _("Drag to see why"), NULL);
}

static char *describe_core(KyOverviewPage *self, guint index, gint64 time_ns)
{
    const char *name = ky_graph_source_get_series(KY_GRAPH_SOURCE(self->cores), index).name;
    return ky_attribution_describe(ky_attribution_of(self->dashboard), time_ns,
                                   (int)number_of_core(name));
}

static void toggle_on_core_grid(GtkWidget *page, const char *action G_GNUC_UNUSED,
                                GVariant *parameter G_GNUC_UNUSED)
{
    KyOverviewPage *self = KY_OVERVIEW_PAGE(page);
    guint64 key;
    if (!ky_table_view_get_selected(self->thread_table, &key))
        return;
    const KyLiveProcess *process = ky_thread_model_get_thread(self->threads, key)->process;
    const gint64 start_ns = ky_clock_elapsed_ns(
        ky_monitor_clock(ky_dashboard_get_monitor(self->dashboard)), process->start_ticks);
    ky_core_filter_toggle(ky_core_filter_of(self->dashboard),
                          (KyChosenProcess){process->pid, start_ns, KY_NEVER}, process->name);
}

static void copy_row(GtkWidget *page, const char *action G_GNUC_UNUSED,
                     GVariant *parameter G_GNUC_UNUSED)
{
    ky_table_view_copy_selected(KY_OVERVIEW_PAGE(page)->thread_table);
}

static void unselect(GtkWidget *page, const char *action G_GNUC_UNUSED,
                     GVariant *parameter G_GNUC_UNUSED)
{
    ky_table_view_unselect(KY_OVERVIEW_PAGE(page)->thread_table);
}

static void offer_menu(KyOverviewPage *self, double x, double y)
{
    guint64 key;
    if (ky_table_view_get_selected(self->thread_table, &key))
        ky_popover_show_at(self->thread_popover, GTK_WIDGET(self->thread_table), x, y);
}

static void name_culprits(KyOverviewPage *self)
{
    GCallback filter = G_CALLBACK(filter_cores);
    g_signal_connect_swapped(self->cpu_graph, "describe-time", G_CALLBACK(describe_time), self);
    g_signal_connect_swapped(self->core_grid, "describe-time", G_CALLBACK(describe_core), self);
    g_signal_connect_swapped(self->thread_table, "context-menu", G_CALLBACK(offer_menu), self);
    g_signal_connect_object(ky_core_filter_of(self->dashboard), "changed", filter, self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(ky_attribution_of(self->dashboard), "updated", filter, self,
                            G_CONNECT_SWAPPED);
    g_signal_connect_object(ky_dashboard_get_time_view(self->dashboard), "changed", filter, self,
                            G_CONNECT_SWAPPED);
    ky_follow_showing(GTK_WIDGET(self), filter, self);
    self->thread_popover = ky_context_menu_new(self->thread_menu);
    gtk_widget_set_parent(self->thread_popover, GTK_WIDGET(self->thread_table));
}

static void list_series(KyOverviewPage *self)
{
    const KyLive *live = ky_dashboard_get_live(self->dashboard);
    const gint64 since_ns = ky_live_status(live)->start_ns;
    for (int panel = 0; panel < PANEL_COUNT; panel++) {
        KySeriesItem items[G_N_ELEMENTS(panels[0].series)];
        guint count = 0;
        for (size_t i = 0; i < G_N_ELEMENTS(items) && panels[panel].series[i].path; i++) {
            const KyLiveSeries *series = ky_live_series_by_path(live, panels[panel].series[i].path);
            if (series)
                items[count++] = item_of(series, ky_translated(panels[panel].series[i].name));
        }
        ky_series_list_replace(self->lists[panel], items, count, since_ns);
    }
    list_cores(self);
}

/* Nothing, if the time in view ends in a gap. */
static double last_of(KyOverviewPage *self, KySeriesList *list, guint index)
{
    const gint64 end_ns = ky_time_view_get_end_ns(ky_dashboard_get_time_view(self->dashboard));
    KyGraphBucket bucket;
    return index < ky_graph_source_get_series_count(KY_GRAPH_SOURCE(list)) &&
                   ky_graph_source_get_buckets(
                       KY_GRAPH_SOURCE(list), index,
                       end_ns - ky_dashboard_get_interval_ns(self->dashboard) / 2, end_ns, &bucket,
                       1) > 0
               ? ky_series_list_get_last(list, index)
               : NAN;
}

static void show_rate(KyOverviewPage *self, KyGraph *graph, KySeriesList *list)
{
    const gboolean is_missing =
        ky_live_status(ky_dashboard_get_live(self->dashboard))->reading_count > 0 &&
        ky_graph_source_get_series_count(KY_GRAPH_SOURCE(list)) == 0;
    ky_graph_set_empty_text(graph, is_missing ? _("The system has no such counter") : _("No data"));
    g_autofree char *rate = ky_measure_format(KY_MEASURE_BYTES_PER_SECOND, last_of(self, list, 0));
    ky_graph_set_subtitle(graph, rate);
}

static void show_figures(KyOverviewPage *self)
{
    const guint core_count = ky_graph_source_get_series_count(KY_GRAPH_SOURCE(self->cores));
    g_autofree char *busy =
        ky_measure_format(KY_MEASURE_PERCENT, round(last_of(self, self->lists[PANEL_CPU], 0) +
                                                    last_of(self, self->lists[PANEL_CPU], 1)));
    g_autofree char *cpu =
        core_count > 1
            ? g_strdup_printf(KY_PLURAL("%s of %u core", "%s of all %u cores", core_count), busy,
                              core_count)
            : g_strdup(busy);
    ky_graph_set_subtitle(self->cpu_graph, cpu);

    const double total_bytes =
        ky_live_value(ky_dashboard_get_live(self->dashboard), KY_PATH_MEMORY_TOTAL);
    g_autofree char *total = ky_measure_format(KY_MEASURE_BYTES, total_bytes);
    g_autofree char *in_use =
        ky_measure_format(KY_MEASURE_BYTES, last_of(self, self->lists[PANEL_MEMORY], 0));
    g_autofree char *memory = g_strdup_printf(_("%s of %s"), in_use, total);
    ky_graph_set_subtitle(self->memory_graph, isnan(total_bytes) ? in_use : memory);
    if (!isnan(total_bytes))
        ky_graph_set_maximum(self->memory_graph, KY_MEASURE_BYTES, total_bytes);

    show_rate(self, self->disk_graph, self->lists[PANEL_DISK]);
    show_rate(self, self->network_graph, self->lists[PANEL_NETWORK]);
}

static void show_thread_note(KyOverviewPage *self)
{
    KyTimeView *view = ky_dashboard_get_time_view(self->dashboard);
    g_autofree char *time =
        ky_time_view_format(view, ky_thread_model_get_time_ns(self->threads), KY_SECOND_NS);
    g_autofree char *paused = g_strdup_printf(_("Paused at %s · 100%% is one core"), time);
    gtk_label_set_text(self->thread_note,
                       ky_time_view_get_paused(view) ? paused : _("100% is one core"));
}

void ky_overview_page_follow(KyOverviewPage *self, KyDashboard *dashboard)
{
    KyTimeView *view = ky_dashboard_get_time_view(dashboard);
    KyGraph *const graphs[PANEL_COUNT] = {self->cpu_graph, self->memory_graph, self->disk_graph,
                                          self->network_graph};
    self->dashboard = g_object_ref(dashboard);
    for (int panel = 0; panel < PANEL_COUNT; panel++) {
        self->lists[panel] = ky_series_list_new(view, panels[panel].first_style);
        g_object_set(graphs[panel], "source", self->lists[panel], "time-view", view, "selectable",
                     TRUE, NULL);
    }
    self->cores = ky_series_list_new(view, 0);
    g_object_set(self->core_grid, "source", self->cores, "time-view", view, "selectable", TRUE,
                 NULL);
    self->threads = ky_thread_model_new(dashboard, GTK_WIDGET(self->thread_table));
    g_object_set(self->thread_table, "model", self->threads, NULL);

    g_signal_connect_object(dashboard, "updated", G_CALLBACK(list_series), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(view, "changed", G_CALLBACK(show_figures), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(view, "notify::paused", G_CALLBACK(show_thread_note), self,
                            G_CONNECT_SWAPPED);
    show_thread_note(self);
    name_culprits(self);
}

KyGraph *ky_overview_page_get_graph(KyOverviewPage *self)
{
    return self->cpu_graph;
}

static void dispose(GObject *object)
{
    KyOverviewPage *self = KY_OVERVIEW_PAGE(object);
    G_OBJECT_CLASS(ky_overview_page_parent_class)->dispose(object);
    for (int panel = 0; panel < PANEL_COUNT; panel++)
        g_clear_object(&self->lists[panel]);
    g_clear_object(&self->cores);
    g_clear_object(&self->threads);
    g_clear_object(&self->dashboard);
}

static void ky_overview_page_class_init(KyOverviewPageClass *class)
{
    GtkWidgetClass *widget = GTK_WIDGET_CLASS(class);
    G_OBJECT_CLASS(class)->dispose = dispose;
    g_type_ensure(KY_TYPE_GRAPH);
    g_type_ensure(KY_TYPE_CORE_GRID);
    g_type_ensure(KY_TYPE_TABLE_VIEW);
    gtk_widget_class_set_template_from_resource(widget, KY_RESOURCE("overview_page.ui"));
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, cpu_graph);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, memory_graph);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, disk_graph);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, network_graph);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, core_grid);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, thread_table);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, thread_note);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, filter_entry);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, core_bar);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, core_note);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, thread_menu);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, split);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, thread_split);
    gtk_widget_class_bind_template_child(widget, KyOverviewPage, lower);
    gtk_widget_class_install_action(widget, "overview.unselect", NULL, unselect);
    gtk_widget_class_install_action(widget, "overview.on-core-grid", NULL, toggle_on_core_grid);
    gtk_widget_class_install_action(widget, "overview.copy-row", NULL, copy_row);
    gtk_widget_class_add_binding_action(widget, GDK_KEY_j, GDK_CONTROL_MASK,
                                        "overview.on-core-grid", NULL);
}

static void ky_overview_page_init(KyOverviewPage *self)
{
    gtk_widget_init_template(GTK_WIDGET(self));
    ky_divider_remember(self->split, "overview");
    ky_divider_remember(self->thread_split, "thread-stacks");
    ky_graph_set_maximum(self->cpu_graph, KY_MEASURE_PERCENT, 100);
    ky_table_view_set_columns(self->thread_table, ky_thread_columns, KY_THREADS_HOTTEST);
    ky_table_view_sort(self->thread_table, KY_THREADS_CPU, GTK_SORT_DESCENDING);
    g_signal_connect_swapped(self->split, "notify::max-position",
                             G_CALLBACK(ky_overview_page_fit_split), self);
    ky_connect_filter(self->filter_entry, self->thread_table);
}
