/* What the files of KyStretchView share. */
#pragma once

#include "ui/findings/findings_view.h"
#include "ui/job.h"
#include "ui/rewind/flame_pane.h"
#include "ui/rewind/function_model.h"
#include "ui/rewind/stretch_view.h"
#include "ui/rewind/task_model.h"

struct _KyStretchView {
    GtkBox parent;
    GtkLabel *times_label, *note_label, *waits_label;
    GtkWidget *function_entry, *function_scroller, *waits_offer, *waits_button;
    KyFindingsView *findings;
    KyTableView *task_table, *function_table;
    KyFlamePane *flame_pane;

    KyLiveParts parts;
    KyRewinder *rewinder;
    KyTaskModel *tasks;
    KyFunctionModel *functions;

    gint64 from_ns, to_ns;
    gboolean awaits_stacks; /* those of its end had not arrived */
    KyDigest *digest;       /* the one on show */
    KyDigest *explained;    /* the one that the findings are of */
    KyTaskId chosen;
    KyJob *loading, *narrowing, *explaining;
};

/* stretch_jobs.c */
void ky_stretch_view_load(KyStretchView *self);
void ky_stretch_view_narrow(KyStretchView *self);

/* stretch_view.c */
void ky_stretch_view_show_heading(KyStretchView *self);
void ky_stretch_view_show_breakdown(KyStretchView *self, const KyBreakdown *breakdown);
void ky_stretch_view_show_failure(KyStretchView *self, const KyError *error);
