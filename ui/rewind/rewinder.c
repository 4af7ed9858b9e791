#include "ui/rewind/rewinder.h"

#include "ui/job.h"
#include "ui/preferences/store.h"

G_STATIC_ASSERT(KY_LEAST_REWIND_BYTES == KY_REWIND_MIN_BYTES);
G_STATIC_ASSERT(KY_MOST_REWIND_BYTES == KY_REWIND_MAX_BYTES);

struct _KyRewinder {
    GObject parent;
    KyDashboard *dashboard;
    KyRewindSettings settings;
    KyRewind *rewind; /* NULL until it starts, and once stopped */
    KyRewindStatus status;
    gint64
        first_held_ns; /* how far back stacks reached before this limit let any go, or KY_NO_TIME */
    guint opening_source;
};

G_DEFINE_FINAL_TYPE(KyRewinder, ky_rewinder, G_TYPE_OBJECT)

enum { PROPERTY_ON = 1, PROPERTY_WAITS, PROPERTY_MEMORY };

static guint changed_signal;

static void refresh(KyRewinder *self)
{
    if (self->rewind)
        self->status = ky_rewind_status(self->rewind);
    if (!ky_rewinder_has_stacks(self))
        self->first_held_ns = KY_NO_TIME;
    else if (self->first_held_ns == KY_NO_TIME)
        self->first_held_ns = self->status.stacks.from_ns;
    g_signal_emit(self, changed_signal, 0);
}

static void ask_again(KyRewinder *self)
{
    if (self->rewind)
        ky_rewind_retry(self->rewind);
}

static void do_nothing(gpointer data G_GNUC_UNUSED)
{
}

static KyRewindSettings chosen_settings(void)
{
    const KyRewindChoices *choices = ky_rewind_choices();
    return (KyRewindSettings){choices->is_on, choices->traces_waits, choices->memory_bytes};
}

static void follow_choices(KyRewinder *self)
{
    if (self->settings.limit_bytes != chosen_settings().limit_bytes)
        self->first_held_ns = KY_NO_TIME;
    self->settings = chosen_settings();
    if (self->rewind)
        ky_rewind_configure(self->rewind, &self->settings);
    g_object_notify(G_OBJECT(self), "on");
    g_object_notify(G_OBJECT(self), "waits");
    g_object_notify(G_OBJECT(self), "memory");
    refresh(self);
}

static void start(gpointer rewinder)
{
    KyRewinder *self = rewinder;
    self->opening_source = 0;
    const KyRewindOptions options = {*ky_monitor_clock(ky_dashboard_get_monitor(self->dashboard)),
                                     .settings = self->settings};
    KyError error;
    self->rewind = ky_rewind_open(&options, &error);
    if (!self->rewind) {
        self->status.stacks.state = KY_REWIND_REFUSED;
        g_strlcpy(self->status.stacks.reason, error.message, sizeof self->status.stacks.reason);
    }
    refresh(self);
}

KyRewinder *ky_rewinder_new(KyDashboard *dashboard)
{
    KyRewinder *self = g_object_new(KY_TYPE_REWINDER, NULL);
    self->dashboard = g_object_ref(dashboard);
    g_signal_connect_object(dashboard, "updated", G_CALLBACK(refresh), self, G_CONNECT_SWAPPED);
    g_signal_connect_object(dashboard, "rights-changed", G_CALLBACK(ask_again), self,
                            G_CONNECT_SWAPPED);
    if (!ky_dashboard_get_host(dashboard)) {
        self->status.stacks.state = KY_REWIND_STARTING;
        self->settings = chosen_settings();
        g_signal_connect_object(ky_preference_store_get(), "changed::rewind",
                                G_CALLBACK(follow_choices), self, G_CONNECT_SWAPPED);
        self->opening_source = g_idle_add_once(start, self);
    }
    return self;
}

typedef struct {
    KyRewind *rewind;
    KyJob *job;
} Closing;

static void close_rewind(gpointer closing, const KyCancel *cancel G_GNUC_UNUSED)
{
    ky_rewind_close(((Closing *)closing)->rewind);
}

void ky_rewinder_stop(KyRewinder *self)
{
    static const KyJobKind kind = {close_rewind, NULL, do_nothing, KY_JOB_BLOCKING};
    g_clear_handle_id(&self->opening_source, g_source_remove);
    if (!self->rewind)
        return;
    Closing *closing = g_new0(Closing, 1);
    closing->rewind = g_steal_pointer(&self->rewind);
    self->status = (KyRewindStatus){0};
    ky_job_start(&closing->job, &kind, NULL, closing);
}

KyDashboard *ky_rewinder_get_dashboard(KyRewinder *self)
{
    return self->dashboard;
}

const KyRewindStatus *ky_rewinder_get_status(KyRewinder *self)
{
    return &self->status;
}

gboolean ky_rewinder_has_stacks(KyRewinder *self)
{
    return self->status.stacks.from_ns < self->status.stacks.to_ns;
}

gboolean ky_rewinder_is_full(KyRewinder *self)
{
    const KyRewindStatus *status = &self->status;
    return ky_rewinder_has_stacks(self) && status->stacks.from_ns > self->first_held_ns &&
           status->held_bytes > status->limit_bytes / 4 &&
           status->stacks.to_ns - status->stacks.from_ns < KY_REWIND_MAX_REACH_NS / 10 * 9;
}

KyStretchRequest *ky_rewinder_request(KyRewinder *self, gint64 from_ns, gint64 to_ns)
{
    return ky_stretch_request_new(self->rewind, ky_dashboard_get_monitor(self->dashboard), from_ns,
                                  to_ns);
}

KyStretchRequest *ky_rewinder_request_recent(KyRewinder *self, gint64 duration_ns,
                                             gboolean with_stacks)
{
    return ky_rewinder_has_stacks(self)
               ? ky_stretch_request_recent(self->rewind, duration_ns, with_stacks)
               : NULL;
}

static void get_property(GObject *object, guint id, GValue *value, GParamSpec *spec G_GNUC_UNUSED)
{
    const KyRewindSettings *settings = &KY_REWINDER(object)->settings;
    const guint64 bytes = settings->limit_bytes ? settings->limit_bytes : KY_REWIND_DEFAULT_BYTES;
    if (id == PROPERTY_MEMORY)
        g_value_set_uint(value, (guint)(bytes / KY_MIB));
    else
        g_value_set_boolean(value, id == PROPERTY_ON ? settings->is_on : settings->traces_waits);
}

static void set_property(GObject *object G_GNUC_UNUSED, guint id, const GValue *value,
                         GParamSpec *spec G_GNUC_UNUSED)
{
    KyRewindChoices choices = *ky_rewind_choices();
    if (id == PROPERTY_MEMORY)
        choices.memory_bytes = (guint64)g_value_get_uint(value) * KY_MIB;
    else
        *(id == PROPERTY_ON ? &choices.is_on : &choices.traces_waits) = g_value_get_boolean(value);
    ky_rewind_choices_set(choices);
}

static void finalize(GObject *object)
{
    KyRewinder *self = KY_REWINDER(object);
    g_clear_handle_id(&self->opening_source, g_source_remove);
    ky_rewind_close(self->rewind);
    g_object_unref(self->dashboard);
    G_OBJECT_CLASS(ky_rewinder_parent_class)->finalize(object);
}

static void ky_rewinder_class_init(KyRewinderClass *class)
{
    GObjectClass *object = G_OBJECT_CLASS(class);
    object->get_property = get_property;
    object->set_property = set_property;
    object->finalize = finalize;
    GParamSpec *specs[] = {
        g_param_spec_boolean("on", NULL, NULL, FALSE, G_PARAM_READWRITE),
        g_param_spec_boolean("waits", NULL, NULL, FALSE, G_PARAM_READWRITE),
        g_param_spec_uint("memory", NULL, NULL, 0, G_MAXUINT, 0, G_PARAM_READWRITE),
    };
    for (guint i = 0; i < G_N_ELEMENTS(specs); i++)
        g_object_class_install_property(object, PROPERTY_ON + i, specs[i]);
    changed_signal = g_signal_new("changed", KY_TYPE_REWINDER, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                  NULL, G_TYPE_NONE, 0);
}

static void ky_rewinder_init(KyRewinder *self)
{
    self->first_held_ns = KY_NO_TIME;
}
