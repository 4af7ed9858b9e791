/* A stretch view's work off the GTK thread. The tables come first, and the findings follow. */
#include "ui/rewind/stretch_view_private.h"

#include "ui/rewind/next_step.h"
#include "widgets/i18n.h"

typedef struct {
    KyStretchRequest *request;
    KyDigest *digest;
    GArray *tasks;
    KyBreakdown breakdown;
    KyFindings findings;
    KyError error;
} Work;

static void clear_work(gpointer data)
{
    Work *work = data;
    ky_stretch_request_free(work->request);
    g_clear_pointer(&work->tasks, g_array_unref);
    ky_breakdown_clear(&work->breakdown);
    ky_findings_clear(&work->findings);
    ky_digest_unref(work->digest);
}

static Work *work_on(KyStretchView *self, KyDigest *digest)
{
    Work *work = g_new0(Work, 1);
    work->digest = ky_digest_ref(digest);
    work->breakdown.task = self->chosen;
    return work;
}

static void break_down(gpointer data, const KyCancel *cancel)
{
    Work *work = data;
    if (ky_digest_has_stacks(work->digest))
        work->breakdown = ky_digest_break_down(work->digest, work->breakdown.task, cancel);
}

static void show_narrowed(gpointer view, gpointer work)
{
    ky_stretch_view_show_breakdown(view, &((Work *)work)->breakdown);
}

void ky_stretch_view_narrow(KyStretchView *self)
{
    static const KyJobKind kind = {break_down, show_narrowed, clear_work, KY_JOB_URGENT};
    if (self->digest)
        ky_job_start(&self->narrowing, &kind, self, work_on(self, self->digest));
}

static void explain(gpointer data, const KyCancel *cancel)
{
    Work *work = data;
    const KyStretch *stretch = work->digest->stretch;
    ky_explain(stretch->trace, stretch->names, stretch->from_ns, stretch->to_ns, cancel,
               &work->findings, NULL);
}

static void adapt_next_steps(KyStretchView *self, const KyStretch *stretch, KyFindings *findings)
{
    const KyRewindStatus *status = ky_rewinder_get_status(self->rewinder);
    const KyLiveSituation situation = {.is_remote =
                                           ky_dashboard_get_host(self->parts.dashboard) != NULL,
                                       .is_on = status->stacks.state != KY_REWIND_OFF,
                                       .traces_waits = status->waits.state != KY_REWIND_OFF,
                                       .can_get_rights = ky_can_get_rights(),
                                       .has_waits = stretch->has_waits,
                                       .is_refused = status->stacks.state == KY_REWIND_REFUSED ||
                                                     status->scope == KY_SCOPE_SOME_PROCESSES};
    for (gsize i = 0; i < findings->count; i++) {
        g_autofree char *step = ky_live_next_step(&findings->items[i], &situation);
        if (step)
            ky_string_set(&findings->items[i].next_step, step);
    }
}

static void show_findings(gpointer view, gpointer data)
{
    KyStretchView *self = view;
    Work *work = data;
    ky_digest_unref(self->explained);
    self->explained = ky_digest_ref(work->digest);
    adapt_next_steps(self, work->digest->stretch, &work->findings);
    ky_task_model_mark(self->tasks, &work->findings);
    ky_findings_view_set_origin(
        self->findings, work->digest->stretch->trace->summary.logfile.clock.origin_filetime);
    ky_findings_view_set_empty_text(self->findings, _("Nothing stands out in this stretch."));
    ky_findings_view_set_take(self->findings, &work->findings, NULL);
}

static void load(gpointer data, const KyCancel *cancel)
{
    Work *work = data;
    work->digest = ky_digest_load(work->request, cancel, &work->error);
    if (!work->digest)
        return;
    work->tasks = ky_digest_list_tasks(work->digest, cancel);
    break_down(work, cancel);
}

static void show_loaded(gpointer view, gpointer data)
{
    static const KyJobKind kind = {explain, show_findings, clear_work, KY_JOB_URGENT};
    KyStretchView *self = view;
    const Work *work = data;
    ky_job_cancel(&self->narrowing);
    ky_digest_unref(self->digest);
    self->digest = ky_digest_ref(work->digest);
    ky_stretch_view_show_heading(self);
    if (!self->digest) {
        ky_stretch_view_show_failure(self, &work->error);
        return;
    }

    /* The choice may have changed meanwhile, or be of a task that did not run in this stretch. */
    const KyTaskId chosen = self->chosen;
    guint64 key;
    ky_task_model_set(self->tasks, work->digest, work->tasks);
    if (ky_task_model_reveal(self->tasks, chosen, &key))
        ky_table_view_select(self->task_table, key);
    else
        ky_table_view_unselect(self->task_table);
    if (ky_task_key(self->chosen) == ky_task_key(work->breakdown.task))
        ky_stretch_view_show_breakdown(self, &work->breakdown);
    ky_job_start(&self->explaining, &kind, self, work_on(self, self->digest));
}

void ky_stretch_view_load(KyStretchView *self)
{
    static const KyJobKind kind = {load, show_loaded, clear_work, KY_JOB_URGENT};
    Work *work = work_on(self, NULL);
    work->request = ky_rewinder_request(self->rewinder, self->from_ns, self->to_ns);
    ky_job_cancel(&self->explaining);
    ky_job_start(&self->loading, &kind, self, work);
    ky_findings_view_set_busy(self->findings, TRUE);
    ky_stretch_view_show_heading(self);
}
