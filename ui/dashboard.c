#include "ui/dashboard.h"

#include "app/rewind/rewind.h"
#include "ui/preferences/store.h"

struct _KyDashboard {
    GObject parent;
    KyMonitor *monitor;
    GSource *wake;
    KyTimeView *view;
    gint64 held_ns, interval_ns;
    guint64 rewind_lost_count;
    char *host;
    GArray *bands;
};

G_DEFINE_FINAL_TYPE(KyDashboard, ky_dashboard, G_TYPE_OBJECT)

static guint updated_signal, bands_signal, rights_signal, interval_signal;

static void wake_main_loop(void *source)
{
    g_source_set_ready_time(source, 0);
}

static gboolean dispatch_wake(GSource *source, GSourceFunc callback, gpointer data)
{
    g_source_set_ready_time(source, -1);
    return callback(data);
}

static gboolean pump(gpointer data)
{
    KyDashboard *self = data;
    if (!ky_monitor_pump(self->monitor))
        return G_SOURCE_CONTINUE;

    const KyLive *live = ky_dashboard_get_live(self);
    const KyLiveSeries *cpu = ky_live_series_by_path(live, KY_PATH_CPU);
    const gint64 last_ns = ky_live_status(live)->end_ns;
    int64_t first_ns = 0, end_ns;
    if (cpu)
        ky_history_span(cpu->history, &first_ns, &end_ns);
    self->held_ns = last_ns - first_ns;
    g_signal_emit(self, updated_signal, 0);
    ky_time_view_set_extent(self->view, first_ns, last_ns);
    return G_SOURCE_CONTINUE;
}

static void follow_preferences(KyDashboard *self)
{
    if (self->interval_ns == ky_preferences()->interval_ns)
        return;
    self->interval_ns = ky_preferences()->interval_ns;
    ky_monitor_set_interval(self->monitor, self->interval_ns);
    g_signal_emit(self, interval_signal, 0);
}

static void finalize(GObject *object)
{
    KyDashboard *self = KY_DASHBOARD(object);
    ky_monitor_free(self->monitor);
    g_source_destroy(self->wake);
    g_source_unref(self->wake);
    g_object_unref(self->view);
    g_free(self->host);
    g_clear_pointer(&self->bands, g_array_unref);
    G_OBJECT_CLASS(ky_dashboard_parent_class)->finalize(object);
}

static void ky_dashboard_class_init(KyDashboardClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    updated_signal = g_signal_new("updated", KY_TYPE_DASHBOARD, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
    bands_signal = g_signal_new("bands-changed", KY_TYPE_DASHBOARD, G_SIGNAL_RUN_LAST, 0, NULL,
                                NULL, NULL, G_TYPE_NONE, 0);
    rights_signal = g_signal_new("rights-changed", KY_TYPE_DASHBOARD, G_SIGNAL_RUN_LAST, 0, NULL,
                                 NULL, NULL, G_TYPE_NONE, 0);
    interval_signal = g_signal_new("interval-changed", KY_TYPE_DASHBOARD, G_SIGNAL_RUN_LAST, 0,
                                   NULL, NULL, NULL, G_TYPE_NONE, 0);
}

static void ky_dashboard_init(KyDashboard *self)
{
    static GSourceFuncs wake_functions = {.dispatch = dispatch_wake};
    self->view = ky_time_view_new();
    self->wake = g_source_new(&wake_functions, sizeof(GSource));
    g_source_set_callback(self->wake, pump, self, NULL);
    g_source_attach(self->wake, NULL);
}

KyDashboard *ky_dashboard_new(const char *host, KyError *error)
{
    g_autoptr(KyDashboard) self = g_object_new(KY_TYPE_DASHBOARD, NULL);
    self->host = g_strdup(host);
    self->interval_ns = ky_preferences()->interval_ns;
    KyStrings paths = {0};
    ky_rewind_add_counters(&paths);
    const KyMonitorOptions options = {.host = host,
                                      .paths = &paths,
                                      .with_overview = true,
                                      .interval_ns = self->interval_ns,
                                      .live.history_capacity = KY_HISTORY_LIVE_CAPACITY,
                                      .wake = wake_main_loop,
                                      .context = self->wake};
    self->monitor = ky_monitor_start(&options, NULL, error);
    ky_strings_clear(&paths);
    if (!self->monitor)
        return NULL;
    ky_time_view_set_wall_clock(
        self->view, ky_filetime_to_unix_ns(ky_monitor_clock(self->monitor)->origin_filetime));
    g_signal_connect_object(ky_preference_store_get(), "changed", G_CALLBACK(follow_preferences),
                            self, G_CONNECT_SWAPPED);
    return g_steal_pointer(&self);
}

gint64 ky_dashboard_get_interval_ns(KyDashboard *self)
{
    return self->interval_ns;
}

const char *ky_dashboard_get_host(KyDashboard *self)
{
    return self->host;
}

void ky_dashboard_set_bands(KyDashboard *self, GArray *bands)
{
    g_clear_pointer(&self->bands, g_array_unref);
    self->bands = g_array_copy(bands);
    g_signal_emit(self, bands_signal, 0);
}

const KyGraphBand *ky_dashboard_get_bands(KyDashboard *self, guint *count)
{
    *count = self->bands ? self->bands->len : 0;
    return self->bands ? (KyGraphBand *)(void *)self->bands->data : NULL;
}

void ky_dashboard_emit_rights_changed(KyDashboard *self)
{
    g_signal_emit(self, rights_signal, 0);
}

guint64 ky_dashboard_get_lost_count(KyDashboard *self)
{
    return ky_live_status(ky_dashboard_get_live(self))->lost_record_count + self->rewind_lost_count;
}

void ky_dashboard_set_rewind_lost_count(KyDashboard *self, guint64 count)
{
    self->rewind_lost_count = count;
}

KyMonitor *ky_dashboard_get_monitor(KyDashboard *self)
{
    return self->monitor;
}

const KyLive *ky_dashboard_get_live(KyDashboard *self)
{
    return ky_monitor_live(self->monitor);
}

KyTimeView *ky_dashboard_get_time_view(KyDashboard *self)
{
    return self->view;
}

gint64 ky_dashboard_get_now_ns(KyDashboard *self)
{
    return ky_clock_elapsed_ns(ky_monitor_clock(self->monitor), ky_now_ticks());
}

gint64 ky_dashboard_get_held_ns(KyDashboard *self)
{
    return self->held_ns;
}
