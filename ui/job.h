/* Work off the GTK thread, of which only the latest counts.
 *
 * The owner keeps a slot, which is NULL while nothing runs, and cancels it before it goes away.
 * Everything but a kind's `run` is for the GTK thread.
 */
#pragma once

#include <glib.h>

#include "base/cancel.h"

typedef enum {
    KY_JOB_URGENT,
    KY_JOB_LEISURELY, /* one at a time */
    KY_JOB_RECURRING, /* the same, on a thread that stays: the table would show new ones */
    KY_JOB_BLOCKING,  /* may wait long for a file or a server, so it gets its own thread */
} KyJobPace;

typedef struct {
    void (*run)(gpointer data, const KyCancel *cancel);
    /* Optional. Unless it is cancelled; the slot is NULL by then. */
    void (*finish)(gpointer owner, gpointer data);
    GDestroyNotify clear; /* always, last */
    KyJobPace pace;
} KyJobKind;

typedef struct KyJob KyJob;

/* Cancels what the slot holds. It takes the data, which is from g_new0(). */
void ky_job_start(KyJob **slot, const KyJobKind *kind, gpointer owner, gpointer data);

void ky_job_cancel(KyJob **slot);

/* Asks the job to stop early, and still finishes it. */
void ky_job_cut_short(KyJob *job);

gpointer ky_job_data(KyJob *job);
