#include "ui/record_job.h"

#include "app/control/server.h"
#include "widgets/i18n.h"

enum { PROGRESS_MS = 250 };

/* The starting thread's, until it is done. */
typedef struct {
    KyCollectorSet set;
    char *folder;
    KyRecording *recording;
    KyError error, channel_error;
} Start;

typedef struct {
    KyControlEnd end;
    size_t copied_count; /* of the recording's notices */
    KyError error;
} Finish;

struct _KyRecordJob {
    GObject parent;
    KyJobReport report;
    KyControlServer *server; /* the other threads' while starting and finishing; may be NULL */
    KyHost host;             /* its strings are interned; no name for this machine */
    gint stops_once_started; /* atomic */
};

G_DEFINE_FINAL_TYPE(KyRecordJob, ky_record_job, G_TYPE_OBJECT)

static guint state_changed_signal, progress_signal, warned_signal;

static void set_state(KyRecordJob *self, KyJobState state)
{
    self->report.state = state;
    g_signal_emit(self, state_changed_signal, 0);
}

static void clear_report(KyJobReport *report)
{
    ky_recording_free(report->recording);
    ky_strings_clear(&report->notices);
    free(report->path);
    *report = (KyJobReport){0};
}

static void copy_notices(KyJobReport *report, size_t first)
{
    for (size_t i = first; i < report->recording->notices.count; i++)
        ky_strings_add(&report->notices, report->recording->notices.items[i]);
}

static void finish_in_thread(GTask *task, gpointer job, gpointer data,
                             GCancellable *cancellable G_GNUC_UNUSED)
{
    KyRecordJob *self = job;
    Finish *finish = data;
    ky_control_finish(g_steal_pointer(&self->server), self->report.recording, &finish->end,
                      &finish->error);
    g_task_return_boolean(task, TRUE);
}

static void on_finished(GObject *job, GAsyncResult *result G_GNUC_UNUSED, gpointer data)
{
    KyRecordJob *self = KY_RECORD_JOB(job);
    g_autofree Finish *finish = data;
    self->report.status = finish->end.status;
    self->report.path = finish->end.path;
    self->report.is_cancelled = finish->end.is_cancelled;
    self->report.error = finish->error;
    copy_notices(&self->report, finish->copied_count);
    set_state(self, KY_JOB_IDLE);
}

static void take_notices(KyRecordJob *self)
{
    KyStrings news = {0};
    ky_recorder_take_notices(self->report.recording->recorder, &news);
    ky_control_add_notices(self->server, &news);
    for (size_t i = 0; i < news.count; i++)
        ky_strings_add(&self->report.notices, news.items[i]);
    if (news.count > 0)
        g_signal_emit(self, warned_signal, 0);
    ky_strings_clear(&news);
}

static gboolean check_progress(gpointer job)
{
    KyRecordJob *self = job;
    KyJobReport *report = &self->report;
    report->status = ky_recorder_status(report->recording->recorder);
    if (!report->status.has_ended) {
        take_notices(self);
        g_signal_emit(self, progress_signal, 0);
        return G_SOURCE_CONTINUE;
    }
    if (report->state != KY_JOB_SAVING)
        set_state(self, KY_JOB_SAVING);
    Finish *finish = g_new0(Finish, 1);
    finish->copied_count = report->recording->notices.count;
    g_autoptr(GTask) task = g_task_new(self, NULL, on_finished, finish);
    g_task_set_task_data(task, finish, NULL);
    g_task_run_in_thread(task, finish_in_thread);
    return G_SOURCE_REMOVE;
}

static bool keeps_waiting(KyLink *link G_GNUC_UNUSED, void *job)
{
    return !g_atomic_int_get(&((KyRecordJob *)job)->stops_once_started);
}

static void start_in_thread(GTask *task, gpointer job, gpointer data,
                            GCancellable *cancellable G_GNUC_UNUSED)
{
    Start *start = data;
    KyRecordJob *self = job;
    const KyHost *host = &self->host;
    const KyRecordingOptions options = {.folder = start->folder,
                                        .host = host->name ? host : NULL,
                                        .keeps_waiting = keeps_waiting,
                                        .context = job};
    self->server = ky_control_claim(&(KyControlClaim){.name = "window", .is_casual = true},
                                    &start->set, &start->channel_error);
    start->recording = ky_recording_start_take(&start->set, &options, &start->error);
    if (start->recording)
        ky_control_serve(self->server, start->recording);
    else
        ky_control_abandon(g_steal_pointer(&self->server));
    g_task_return_boolean(task, TRUE);
}

static void on_started(GObject *job, GAsyncResult *result G_GNUC_UNUSED, gpointer data)
{
    KyRecordJob *self = KY_RECORD_JOB(job);
    g_autofree Start *start = data;
    g_free(start->folder);
    self->report.recording = start->recording;
    if (!start->recording) {
        self->report.error = start->error;
        set_state(self, KY_JOB_IDLE);
        return;
    }
    if (!self->server)
        KY_ARRAY_PUSH(
            &self->report.notices,
            ky_strdup_printf(_("it cannot be marked, and kymo status does not list it: %s"),
                             start->channel_error.message));
    copy_notices(&self->report, 0);
    self->report.status = ky_recorder_status(start->recording->recorder);
    g_timeout_add_full(G_PRIORITY_DEFAULT, PROGRESS_MS, check_progress, g_object_ref(self),
                       g_object_unref);
    set_state(self, KY_JOB_RECORDING);
    if (self->stops_once_started)
        ky_record_job_stop(self);
}

void ky_record_job_set_host(KyRecordJob *self, const KyHost *host)
{
    self->host = *host;
    self->host.name = g_intern_string(host->name);
    self->host.program = g_intern_string(host->program);
}

void ky_record_job_start_take(KyRecordJob *self, KyCollectorSet *set, const char *folder)
{
    g_return_if_fail(self->report.state == KY_JOB_IDLE);
    clear_report(&self->report);
    self->stops_once_started = FALSE;

    Start *start = g_new0(Start, 1);
    start->set = *set;
    start->folder = g_strdup(folder);
    *set = (KyCollectorSet){0};
    g_autoptr(GTask) task = g_task_new(self, NULL, on_started, start);
    g_task_set_task_data(task, start, NULL);
    g_task_run_in_thread(task, start_in_thread);
    set_state(self, KY_JOB_STARTING);
}

void ky_record_job_extend(KyRecordJob *self, gint64 extra_ns)
{
    if (self->report.state == KY_JOB_RECORDING)
        ky_recorder_extend(self->report.recording->recorder, extra_ns);
}

void ky_record_job_stop(KyRecordJob *self)
{
    g_atomic_int_set(&self->stops_once_started, TRUE);
    if (self->report.state != KY_JOB_RECORDING)
        return;
    ky_recorder_stop(self->report.recording->recorder, KY_STOP_USER);
    set_state(self, KY_JOB_SAVING);
}

const KyJobReport *ky_record_job_get_report(KyRecordJob *self)
{
    return &self->report;
}

static void finalize(GObject *object)
{
    clear_report(&KY_RECORD_JOB(object)->report);
    G_OBJECT_CLASS(ky_record_job_parent_class)->finalize(object);
}

static void ky_record_job_class_init(KyRecordJobClass *class)
{
    G_OBJECT_CLASS(class)->finalize = finalize;
    state_changed_signal = g_signal_new("state-changed", KY_TYPE_RECORD_JOB, G_SIGNAL_RUN_LAST, 0,
                                        NULL, NULL, NULL, G_TYPE_NONE, 0);
    progress_signal = g_signal_new("progress", KY_TYPE_RECORD_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                   NULL, G_TYPE_NONE, 0);
    warned_signal = g_signal_new("warned", KY_TYPE_RECORD_JOB, G_SIGNAL_RUN_LAST, 0, NULL, NULL,
                                 NULL, G_TYPE_NONE, 0);
}

static void ky_record_job_init(KyRecordJob *self G_GNUC_UNUSED)
{
}
