#include "ui/counters/live_source.h"

#include <stdatomic.h>

#include "counter/pdh_text.h"
#include "ui/failure_dialog.h"
#include "ui/job.h"
#include "widgets/i18n.h"

/* Drawing costs far more than reading, so quick readings are shown in batches. */
enum { LEAST_PUMP_US = 200 * 1000, PUMP_US_PER_SERIES = 10 * 1000, MOST_PUMP_US = 500 * 1000 };

struct _KyLiveSource {
    GObject parent;
    KyMonitor *monitor;
    char *host;
    KyTimeView *view;
    GSource *wake;
    _Atomic gint64 next_pump_us;
    gint64 first_ns, told_ns, interval_ns;

    KyStrings paths;
    GHashTable *verdicts; /* from a path to whether the machine knows it */
    KyMap dropped;        /* the ids of series that were deselected */
    KyJob *checking;
};

static void init_source(KyCounterSourceInterface *source);

G_DEFINE_FINAL_TYPE_WITH_CODE(KyLiveSource, ky_live_source, G_TYPE_OBJECT,
                              G_IMPLEMENT_INTERFACE(KY_TYPE_COUNTER_SOURCE, init_source))

static void tell(KyLiveSource *self)
{
    const KyLiveStatus *status = ky_live_status(ky_monitor_live(self->monitor));
    const gint64 since_ns = self->told_ns;
    self->told_ns = status->end_ns;
    g_signal_emit_by_name(self, "updated", since_ns);
    ky_time_view_set_extent(self->view, self->first_ns, MAX(status->end_ns, self->first_ns));
}

static void wake_main_loop(void *source)
{
    KyLiveSource *self = source;
    g_source_set_ready_time(self->wake, self->next_pump_us);
}

static gboolean dispatch_wake(GSource *source, GSourceFunc callback, gpointer data)
{
    g_source_set_ready_time(source, -1);
    return callback(data);
}

static gboolean pump(gpointer source)
{
    KyLiveSource *self = source;
    const KyLive *live = ky_monitor_live(self->monitor);
    if (!ky_monitor_pump(self->monitor))
        return G_SOURCE_CONTINUE;
    const gint64 rest_us = (gint64)ky_live_series_count(live) * PUMP_US_PER_SERIES;
    self->next_pump_us = g_get_monotonic_time() + CLAMP(rest_us, LEAST_PUMP_US, MOST_PUMP_US);
    tell(self);
    return G_SOURCE_CONTINUE;
}

void ky_live_source_clear(KyLiveSource *self)
{
    const KyLive *live = ky_monitor_live(self->monitor);
    for (size_t i = 0; i < ky_live_series_count(live); i++)
        ky_history_reset(ky_live_series_at(live, i)->history);
    self->first_ns = ky_live_status(live)->end_ns;
    self->told_ns = G_MININT64;
    tell(self);
    ky_time_view_set_paused(self->view, FALSE);
}

/* A series that ends because it was removed must not come back as a second row. */
static void note_dropped(KyLiveSource *self, const KyCounterLayout *layout)
{
    const KyLive *live = ky_monitor_live(self->monitor);
    KyChoiceIndex index;
    ky_choice_index_init(&index, layout);
    KyMap dropped = {0};
    for (size_t i = 0; i < ky_live_series_count(live); i++) {
        const KyLiveSeries *series = ky_live_series_at(live, i);
        if (ky_choice_index_find(&index, &series->parts) == KY_NO_CHOICE ||
            (series->has_ended && ky_map_find(&self->dropped, series->id)))
            ky_map_insert(&dropped, series->id);
    }
    ky_map_clear(&self->dropped);
    self->dropped = dropped;
    ky_choice_index_clear(&index);
}

typedef struct {
    char *host;
    KyStrings wanted, unchecked;
    bool *is_known;
} Checking;

/* Only a path that is itself at fault is left out. */
static void check_paths(gpointer data, const KyCancel *cancel)
{
    Checking *checking = data;
    checking->is_known = g_new0(bool, checking->unchecked.count + 1);
    for (size_t i = 0; i < checking->unchecked.count && !ky_cancel_requested(cancel); i++) {
        KyError error;
        checking->is_known[i] =
            ky_host_check_path(checking->host, checking->unchecked.items[i], NULL, &error) ||
            error.code != KY_ERROR_USAGE;
    }
}

static void select_known(gpointer source, gpointer data)
{
    KyLiveSource *self = source;
    const Checking *checking = data;
    for (size_t i = 0; i < checking->unchecked.count; i++)
        g_hash_table_insert(self->verdicts, g_strdup(checking->unchecked.items[i]),
                            GINT_TO_POINTER(checking->is_known[i]));
    KyStrings paths = {0};
    gboolean is_same = TRUE;
    for (size_t i = 0; i < checking->wanted.count; i++) {
        const char *path = checking->wanted.items[i];
        if (!g_hash_table_lookup(self->verdicts, path))
            continue;
        is_same &=
            paths.count < self->paths.count && g_str_equal(self->paths.items[paths.count], path);
        ky_strings_add(&paths, path);
    }
    is_same &= paths.count == self->paths.count;
    ky_strings_clear(&self->paths);
    self->paths = paths;

    KyError error;
    if (!is_same && !ky_monitor_select(self->monitor, &self->paths, NULL, &error))
        ky_failure_dialog_show(_("These counters cannot be read"), error.message);
    tell(self);
}

static void clear_checking(gpointer data)
{
    Checking *checking = data;
    ky_strings_clear(&checking->wanted);
    ky_strings_clear(&checking->unchecked);
    g_free(checking->is_known);
    g_free(checking->host);
}

void ky_live_source_follow(KyLiveSource *self, const KyCounterLayout *layout)
{
    static const KyJobKind kind = {check_paths, select_known, clear_checking, KY_JOB_BLOCKING};
    if (layout->interval_ns != self->interval_ns)
        ky_monitor_set_interval(self->monitor, self->interval_ns = layout->interval_ns);
    note_dropped(self, layout);

    Checking *checking = g_new0(Checking, 1);
    checking->host = g_strdup(self->host);
    KyChoiceIndex index;
    ky_choice_index_init(&index, layout);
    for (size_t i = 0; i < layout->choices.count; i++) {
        const KyCounterChoice *choice = &layout->choices.items[i];
        if (choice->is_left_out ||
            (!ky_counter_choice_is_wildcard(choice) &&
             ky_choice_index_find_wildcard(&index, &choice->parts) != KY_NO_CHOICE))
            continue;
        ky_strings_add(&checking->wanted, choice->path);
        if (!g_hash_table_contains(self->verdicts, choice->path))
            ky_strings_add(&checking->unchecked, choice->path);
    }
    ky_choice_index_clear(&index);
    ky_job_start(&self->checking, &kind, self, checking);
}

void ky_live_source_suggest_layout(KyCounterLayout *layout)
{
    ky_counter_layout_init(layout);
    ky_counter_layout_add(layout, KY_PATH_CPU_USER, 0, NULL);
    ky_counter_layout_add(layout, KY_PATH_CPU_KERNEL, 0, NULL);
    ky_counter_layout_add(layout, KY_PATH_DISK, 0, NULL);
}

const KyStrings *ky_live_source_get_paths(KyLiveSource *self)
{
    return &self->paths;
}

static KyTimeView *get_time_view(KyCounterSource *source)
{
    return KY_LIVE_SOURCE(source)->view;
}

static KySourceOrigin get_origin(KyCounterSource *source)
{
    const KyLiveSource *self = KY_LIVE_SOURCE(source);
    const char *after_user = self->host ? strrchr(self->host, '@') : NULL;
    return (KySourceOrigin){
        after_user   ? after_user + 1
        : self->host ? self->host
                     : g_get_host_name(),
        ky_monitor_clock(self->monitor)->origin_filetime,
        ky_log_local_zone(ky_live_reading_filetime(ky_monitor_live(self->monitor)))};
}

/* One that has ended stays listed for as long as some of it is in view. */
static void list_series(KyCounterSource *source, GArray *listed)
{
    KyLiveSource *self = KY_LIVE_SOURCE(source);
    const KyLive *live = ky_monitor_live(self->monitor);
    for (size_t i = 0; i < ky_live_series_count(live); i++) {
        const KyLiveSeries *series = ky_live_series_at(live, i);
        const KySourceSeries item = {series->id,   series->path,    &series->parts,
                                     series->unit, series->history, series->has_ended};
        int64_t start_ns, end_ns;
        if (!series->has_ended || (!ky_map_find(&self->dropped, series->id) &&
                                   ky_history_span(series->history, &start_ns, &end_ns) &&
                                   end_ns > ky_time_view_get_start_ns(self->view)))
            g_array_append_val(listed, item);
    }
}

static const char *explain_absence(KyCounterSource *source, const char *path)
{
    GHashTable *verdicts = KY_LIVE_SOURCE(source)->verdicts;
    return g_hash_table_contains(verdicts, path) && !g_hash_table_lookup(verdicts, path)
               ? _("unknown here")
               : _("not there yet");
}

static bool list_counters(KyCounterSource *source, KyCounterList *list, KyError *error)
{
    const char *host = KY_LIVE_SOURCE(source)->host;
    return ky_host_list_counters(host, "*", list, error) &&
           ky_host_list_others(host, "*", "*", list, error);
}

static bool list_instances(KyCounterSource *source, const char *object, KyStrings *instances,
                           KyError *error)
{
    return ky_host_list_instances(KY_LIVE_SOURCE(source)->host, object, NULL, instances, error);
}

static bool check(KyCounterSource *source, const char *text, KyText *spelling, KyError *error)
{
    return ky_host_check_path(KY_LIVE_SOURCE(source)->host, text, spelling, error);
}

static void init_source(KyCounterSourceInterface *source)
{
    source->get_time_view = get_time_view;
    source->get_origin = get_origin;
    source->list_series = list_series;
    source->explain_absence = explain_absence;
    source->list_counters = list_counters;
    source->list_instances = list_instances;
    source->check = check;
}

static void finalize(GObject *object)
{
    KyLiveSource *self = KY_LIVE_SOURCE(object);
    ky_job_cancel(&self->checking);
    ky_monitor_free(self->monitor);
    g_source_destroy(self->wake);
    g_source_unref(self->wake);
    g_object_unref(self->view);
    g_hash_table_unref(self->verdicts);
    ky_strings_clear(&self->paths);
    ky_map_clear(&self->dropped);
    g_free(self->host);
    G_OBJECT_CLASS(ky_live_source_parent_class)->finalize(object);
}

static void ky_live_source_class_init(KyLiveSourceClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
}

static void ky_live_source_init(KyLiveSource *self)
{
    static GSourceFuncs wake_functions = {.dispatch = dispatch_wake};
    self->view = ky_time_view_new();
    self->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    self->interval_ns = KY_NS_PER_SECOND;
    self->wake = g_source_new(&wake_functions, sizeof(GSource));
    g_source_set_callback(self->wake, pump, self, NULL);
    g_source_attach(self->wake, NULL);
}

KyLiveSource *ky_live_source_new(KyDashboard *dashboard, KyError *error)
{
    g_autoptr(KyLiveSource) self = g_object_new(KY_TYPE_LIVE_SOURCE, NULL);
    self->host = g_strdup(ky_dashboard_get_host(dashboard));
    const KyMonitorOptions options = {.host = self->host,
                                      .clock =
                                          ky_monitor_clock(ky_dashboard_get_monitor(dashboard)),
                                      .interval_ns = self->interval_ns,
                                      .live.history_capacity = KY_HISTORY_LIVE_CAPACITY,
                                      .wake = wake_main_loop,
                                      .context = self};
    self->monitor = ky_monitor_start(&options, NULL, error);
    if (!self->monitor)
        return NULL;
    ky_time_view_set_wall_clock(self->view, ky_filetime_to_unix_ns(options.clock->origin_filetime));
    g_object_bind_property(ky_dashboard_get_time_view(dashboard), "paused", self->view, "paused",
                           G_BINDING_BIDIRECTIONAL);
    return g_steal_pointer(&self);
}
