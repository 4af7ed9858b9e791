#include "ui/sets/recording_watch.h"

#include "base/program.h"
#include "ui/job.h"
#include "ui/label.h"
#include "ui/processes/on_show.h"
#include "widgets/i18n.h"

enum { LOOK_MS = 1000 };

struct _KyRecordingWatch {
    GObject parent;
    GtkWidget *window;
    KyControlStatuses statuses;
    KyJob *looking;
    guint timer;
};

G_DEFINE_FINAL_TYPE(KyRecordingWatch, ky_recording_watch, G_TYPE_OBJECT)

static guint changed_signal, ended_signal;

static void look(gpointer statuses, const KyCancel *cancel G_GNUC_UNUSED)
{
    ky_control_list(statuses);
}

static void take_statuses(gpointer watch, gpointer data)
{
    KyRecordingWatch *self = watch;
    KyControlStatuses *found = data;
    const KyControlStatuses former = self->statuses;
    self->statuses = *found;
    *found = former;
    for (size_t i = 0; i < former.count; i++) {
        if (!ky_recording_watch_find(self, former.items[i].name))
            g_signal_emit(self, ended_signal, 0, &former.items[i]);
    }
    if (former.count + self->statuses.count > 0)
        g_signal_emit(self, changed_signal, 0);
}

static void clear_statuses(gpointer statuses)
{
    ky_control_statuses_clear(statuses);
}

void ky_recording_watch_look_now(KyRecordingWatch *self)
{
    static const KyJobKind kind = {look, take_statuses, clear_statuses, KY_JOB_BLOCKING};
    if (self->timer)
        ky_job_start(&self->looking, &kind, self, g_new0(KyControlStatuses, 1));
}

static gboolean on_timer(gpointer watch)
{
    if (!KY_RECORDING_WATCH(watch)->looking)
        ky_recording_watch_look_now(watch);
    return G_SOURCE_CONTINUE;
}

static void rest(KyRecordingWatch *self)
{
    g_clear_handle_id(&self->timer, g_source_remove);
    ky_job_cancel(&self->looking);
}

static void follow_showing(KyRecordingWatch *self)
{
    if (!ky_is_on_show(self->window)) {
        rest(self);
    } else if (!self->timer) {
        self->timer = g_timeout_add(LOOK_MS, on_timer, self);
        ky_recording_watch_look_now(self);
    }
}

const KyControlStatuses *ky_recording_watch_get_all(KyRecordingWatch *self)
{
    return &self->statuses;
}

const KyControlStatus *ky_recording_watch_find(KyRecordingWatch *self, const char *name)
{
    for (size_t i = 0; i < self->statuses.count; i++) {
        if (ky_equal_ignoring_case(self->statuses.items[i].name, name))
            return &self->statuses.items[i];
    }
    return NULL;
}

const KyControlStatus *ky_recording_watch_find_set(KyRecordingWatch *self, const char *set_name)
{
    for (size_t i = 0; i < self->statuses.count; i++) {
        const KyControlStatus *status = &self->statuses.items[i];
        if (!ky_recording_is_own(status) &&
            ky_equal_ignoring_case(status->set ? status->set : status->name, set_name))
            return status;
    }
    return NULL;
}

gboolean ky_recording_is_own(const KyControlStatus *status)
{
    return status->pid == ky_own_pid();
}

char *ky_recording_describe(const KyControlStatus *status)
{
    if (status->state == KY_CONTROL_STARTING)
        return g_strdup(_("Starting…"));
    if (status->state == KY_CONTROL_SILENT)
        return g_strdup(_("It does not answer"));
    const KyRecorderStatus *recorder = &status->recorder;
    const KyTraceFileStatus *file = &recorder->file;
    GString *text = g_string_new(status->state == KY_CONTROL_STOPPING ? _("Stopping") : "");
    const KyShortText elapsed =
        ky_format_countdown(MAX(recorder->elapsed_ns - KY_NS_PER_SECOND, 0));
    ky_facts_add(text, recorder->duration_ns > 0 ? _("%s of %s") : "%s", elapsed.text,
                 ky_format_countdown(recorder->duration_ns).text);
    if (status->mode == KY_MODE_MEMORY) {
        const int64_t held_seconds = (file->held_ns + KY_NS_PER_SECOND / 2) / KY_NS_PER_SECOND;
        ky_facts_add(text, _("holds the last %s in %s"),
                     ky_format_duration(held_seconds * KY_NS_PER_SECOND).text,
                     ky_format_size(file->held_bytes).text);
    } else {
        ky_facts_add(text,
                     file->file_count > 1
                         ? KY_PLURAL("%s in %llu file", "%s in %llu files", file->file_count)
                         : "%s",
                     ky_format_size(file->size_bytes).text, (unsigned long long)file->file_count);
    }
    ky_facts_add_lost(text, file->lost_count);
    return g_string_free(text, FALSE);
}

static void finalize(GObject *object)
{
    rest(KY_RECORDING_WATCH(object));
    ky_control_statuses_clear(&KY_RECORDING_WATCH(object)->statuses);
    G_OBJECT_CLASS(ky_recording_watch_parent_class)->finalize(object);
}

static void ky_recording_watch_class_init(KyRecordingWatchClass *class)
{
    const GType type = G_TYPE_FROM_CLASS(class);
    G_OBJECT_CLASS(class)->finalize = finalize;
    changed_signal =
        g_signal_new("changed", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE, 0);
    ended_signal = g_signal_new("ended", type, G_SIGNAL_RUN_LAST, 0, NULL, NULL, NULL, G_TYPE_NONE,
                                1, G_TYPE_POINTER);
}

static void ky_recording_watch_init(KyRecordingWatch *self G_GNUC_UNUSED)
{
}

KyRecordingWatch *ky_recording_watch_new(GtkWidget *window)
{
    KyRecordingWatch *self = g_object_new(KY_TYPE_RECORDING_WATCH, NULL);
    self->window = window;
    g_object_set_data_full(G_OBJECT(window), "recording-watch", self, g_object_unref);
    ky_follow_showing(window, G_CALLBACK(follow_showing), self);
    return self;
}
