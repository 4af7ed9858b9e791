#include "ui/processes/attribution.h"

#include "app/process_trace.h"
#include "ui/processes/busiest_text.h"

/* The events of a reading come a little after it. If they take longer, they join a later one. */
enum { LOOK_MS = 100, MOST_LOOKS = 7 };

enum { PROPERTY_EVENTS = 1 };

struct _KyAttribution {
    GObject parent;
    KyDashboard *dashboard; /* it owns this; NULL once it is gone */
    gboolean wants_events, is_changing, must_change;
    KyEventsState state;
    KyProcessTrace *trace;
    KyError refusal;
    KyExitLog exits;
    guint look_source, look_count;
};

G_DEFINE_FINAL_TYPE(KyAttribution, ky_attribution, G_TYPE_OBJECT)

/* Returns whether the latest reading has its slice. */
static gboolean take_slices(KyAttribution *self)
{
    const KyLive *live = ky_dashboard_get_live(self->dashboard);
    for (KyCpuSlice *slice; (slice = ky_process_trace_take(self->trace));) {
        ky_busy_history_refine(ky_live_busy_history(live), slice);
        ky_exit_log_add(&self->exits, slice);
        ky_cpu_slice_free(slice);
    }
    return self->exits.end_ns >
           ky_live_status(live)->end_ns - ky_dashboard_get_interval_ns(self->dashboard) / 2;
}

static gboolean look_for_slices(gpointer data)
{
    KyAttribution *self = data;
    if (self->trace && !take_slices(self) && ++self->look_count < MOST_LOOKS)
        return G_SOURCE_CONTINUE;
    self->look_source = 0;
    g_signal_emit_by_name(self, "updated");
    return G_SOURCE_REMOVE;
}

static void follow_reading(KyAttribution *self)
{
    if (!self->trace) {
        g_signal_emit_by_name(self, "updated");
        return;
    }
    ky_process_trace_align(self->trace,
                           ky_live_status(ky_dashboard_get_live(self->dashboard))->end_ns);
    if (self->look_source == 0) {
        self->look_count = 0;
        self->look_source = g_timeout_add(LOOK_MS, look_for_slices, self);
    }
}

typedef struct {
    KyClock clock;
    KyProcessTrace *trace; /* the old one going in, and the new one coming out */
    gboolean opens;
    gint64 interval_ns;
    KyError error;
} Change;

static void change_trace(GTask *task, gpointer source G_GNUC_UNUSED, gpointer data,
                         GCancellable *cancellable G_GNUC_UNUSED)
{
    Change *change = data;
    g_clear_pointer(&change->trace, ky_process_trace_close);
    if (change->opens)
        change->trace = ky_process_trace_open(&change->clock, change->interval_ns, &change->error);
    g_task_return_boolean(task, TRUE);
}

static void start_change(KyAttribution *self);

static void finish_change(GObject *source, GAsyncResult *result, gpointer application)
{
    KyAttribution *self = KY_ATTRIBUTION(source);
    const Change *change = g_task_get_task_data(G_TASK(result));
    self->trace = change->trace;
    self->is_changing = FALSE;
    if (application)
        g_application_release(application);
    if (!self->dashboard)
        return;
    if (self->must_change) {
        start_change(self);
        return;
    }
    if (self->trace) {
        self->state = ky_process_trace_access(self->trace)->scope == KY_SCOPE_MACHINE
                          ? KY_EVENTS_ALL
                          : KY_EVENTS_OWN;
        ky_process_trace_align(self->trace,
                               ky_live_status(ky_dashboard_get_live(self->dashboard))->end_ns);
    } else if (change->opens) {
        self->state = KY_EVENTS_REFUSED;
        self->refusal = change->error;
        self->wants_events = FALSE;
        g_object_notify(source, "events");
    }
    g_signal_emit_by_name(self, "events-changed");
}

/* One change runs at a time. The program stays for it, since ETW's logger would outlive it. */
static void start_change(KyAttribution *self)
{
    self->state = self->wants_events ? KY_EVENTS_OPENING : KY_EVENTS_OFF;
    self->must_change = self->is_changing;
    g_signal_emit_by_name(self, "events-changed");
    if (self->is_changing)
        return;
    self->is_changing = TRUE;
    Change *change = KY_NEW(Change);
    *change = (Change){*ky_monitor_clock(ky_dashboard_get_monitor(self->dashboard)),
                       g_steal_pointer(&self->trace), .opens = self->wants_events,
                       .interval_ns = ky_dashboard_get_interval_ns(self->dashboard)};
    GApplication *application = g_application_get_default();
    if (application)
        g_application_hold(application);
    g_autoptr(GTask) task = g_task_new(self, NULL, finish_change, application);
    g_task_set_task_data(task, change, free);
    g_task_run_in_thread(task, change_trace);
}

static void reopen(KyAttribution *self)
{
    if (self->wants_events)
        start_change(self);
}

static void follow_rights(KyAttribution *self)
{
    if (self->state == KY_EVENTS_REFUSED)
        g_object_set(self, "events", TRUE, NULL);
    else
        reopen(self);
}

static void get_property(GObject *object, guint id G_GNUC_UNUSED, GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    g_value_set_boolean(value, KY_ATTRIBUTION(object)->wants_events);
}

static void set_property(GObject *object, guint id G_GNUC_UNUSED, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    KyAttribution *self = KY_ATTRIBUTION(object);
    if (self->wants_events == g_value_get_boolean(value) || !self->dashboard ||
        ky_dashboard_get_host(self->dashboard))
        return;
    self->wants_events = !self->wants_events;
    start_change(self);
}

static void finalize(GObject *object)
{
    KyAttribution *self = KY_ATTRIBUTION(object);
    ky_process_trace_close(self->trace);
    ky_exit_log_clear(&self->exits);
    G_OBJECT_CLASS(ky_attribution_parent_class)->finalize(object);
}

static void ky_attribution_class_init(KyAttributionClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    object->get_property = get_property;
    object->set_property = set_property;
    object->finalize = finalize;
    g_object_class_install_property(
        object, PROPERTY_EVENTS,
        g_param_spec_boolean("events", NULL, NULL, FALSE, G_PARAM_READWRITE));
    g_signal_new("updated", KY_TYPE_ATTRIBUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
    g_signal_new("events-changed", KY_TYPE_ATTRIBUTION, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL,
                 G_TYPE_NONE, 0);
}

static void ky_attribution_init(KyAttribution *self G_GNUC_UNUSED)
{
}

static void leave_dashboard(gpointer data)
{
    KyAttribution *self = data;
    self->dashboard = NULL;
    g_clear_handle_id(&self->look_source, g_source_remove);
    g_clear_pointer(&self->trace, ky_process_trace_close);
    g_object_unref(self);
}

KyAttribution *ky_attribution_of(KyDashboard *dashboard)
{
    KyAttribution *self = g_object_get_data(G_OBJECT(dashboard), "attribution");
    if (self)
        return self;
    self = g_object_new(KY_TYPE_ATTRIBUTION, NULL);
    self->dashboard = dashboard;
    g_object_set_data_full(G_OBJECT(dashboard), "attribution", self, leave_dashboard);
    g_signal_connect_swapped(dashboard, "updated", G_CALLBACK(follow_reading), self);
    g_signal_connect_swapped(dashboard, "rights-changed", G_CALLBACK(follow_rights), self);
    g_signal_connect_swapped(dashboard, "interval-changed", G_CALLBACK(reopen), self);
    return self;
}

char *ky_attribution_describe(KyAttribution *self, gint64 time_ns, int core)
{
    return ky_describe_busiest(ky_dashboard_get_monitor(self->dashboard), time_ns,
                               core < 0 ? KY_ALL_CORES : core);
}

KyEventsState ky_attribution_get_state(KyAttribution *self)
{
    return self->state;
}

const char *ky_attribution_get_refusal(KyAttribution *self)
{
    return self->refusal.message;
}

const KyExitLog *ky_attribution_get_exits(KyAttribution *self)
{
    return &self->exits;
}
