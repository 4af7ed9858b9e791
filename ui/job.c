#include "ui/job.h"

#include <gio/gio.h>

struct KyJob {
    const KyJobKind *kind;
    gpointer owner, data;
    KyJob **slot; /* NULL once cancelled */
    KyCancel cancel;
};

static gboolean conclude(gpointer data)
{
    g_autofree KyJob *job = data;
    if (job->slot) {
        *job->slot = NULL;
        if (job->kind->finish)
            job->kind->finish(job->owner, job->data);
    }
    job->kind->clear(job->data);
    g_free(job->data);
    g_application_release(g_application_get_default());
    return G_SOURCE_REMOVE;
}

static void run(gpointer data, gpointer unused G_GNUC_UNUSED)
{
    KyJob *job = data;
    if (job->kind->pace == KY_JOB_BLOCKING || !ky_cancel_requested(&job->cancel))
        job->kind->run(job->data, &job->cancel);
    g_idle_add_full(G_PRIORITY_DEFAULT, conclude, job, NULL);
}

/* Leisurely work has a thread apart, so that it never takes the last one from urgent work. */
static GThreadPool *pool_for(KyJobPace pace)
{
    static GThreadPool *pools[KY_JOB_BLOCKING + 1];
    if (pools[pace])
        return pools[pace];
    const int thread_counts[] = {CLAMP((int)g_get_num_processors(), 2, 8), 1, 1, -1};
    pools[pace] = g_thread_pool_new(run, NULL, thread_counts[pace], pace == KY_JOB_RECURRING, NULL);
    return pools[pace];
}

void ky_job_start(KyJob **slot, const KyJobKind *kind, gpointer owner, gpointer data)
{
    ky_job_cancel(slot);
    *slot = g_new(KyJob, 1);
    **slot = (KyJob){.kind = kind, .owner = owner, .data = data, .slot = slot};

    /* Quitting waits for a job, which may have a file half written. */
    g_application_hold(g_application_get_default());
    g_thread_pool_push(pool_for(kind->pace), *slot, NULL);
}

void ky_job_cancel(KyJob **slot)
{
    KyJob *job = g_steal_pointer(slot);
    if (job) {
        job->slot = NULL;
        ky_job_cut_short(job);
    }
}

void ky_job_cut_short(KyJob *job)
{
    ky_cancel_request(&job->cancel);
}

gpointer ky_job_data(KyJob *job)
{
    return job->data;
}
