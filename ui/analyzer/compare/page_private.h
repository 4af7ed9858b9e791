/* A comparison tab's state, and its parts: each page_PART.c has one subject. */
#pragma once

#include "ui/analyzer/compare/model.h"
#include "ui/analyzer/compare/page.h"
#include "ui/job.h"
#include "widgets/chart/flame_graph.h"

/* A way to group the rows. */
typedef struct {
    const char *id, *title;
    const char *keys,
        *flame_keys;       /* as on the command line; NULL for the usual, and for no flame graph */
    const char *tables[4]; /* the first that both sides have is used */
    KyShape shape;
} KyGrouping;

/* A GRcBox, which a job that saves it shares. */
typedef struct {
    KyFlameDiff *diff;
    char *titles[KY_SIDE_COUNT];
} KyShownFlame;

struct _KyComparePage {
    GtkBox parent;
    KyDocument *document;
    KySide *sides[KY_SIDE_COUNT];
    GSimpleActionGroup *actions;
    const KyGrouping *chosen_grouping; /* NULL for the one that suits the sides */
    gboolean compares_totals, keeps_all, may_retry;

    GtkBox *before_place, *after_place;
    GtkStack *states;
    GtkMenuButton *grouping_button;
    GtkLabel *progress_label, *failure_title, *failure_label, *notes_label, *total_label, *toast;
    GtkProgressBar *progress_bar;
    GtkWidget *spinner, *stop_button, *filter_entry, *popover;
    GMenu *menu;
    KyFlameGraph *flame_graph;
    KyTableView *table;
    KyCompareModel *model;

    KyShownFlame *flame; /* or NULL */
    KyJob *job;
    guint progress_timer;
};

/* page.c */
void ky_compare_page_enable(KyComparePage *self, const char *action, gboolean is_enabled);
void ky_compare_page_show(KyComparePage *self, const char *state);
void ky_compare_page_show_failure(KyComparePage *self, const char *title, const char *cause,
                                  gboolean may_retry);
void ky_compare_page_light_matches(KyComparePage *self);

/* page_run.c */
const KyGrouping *ky_grouping_find(const char *id);
void ky_compare_page_run(KyComparePage *self); /* once both sides are ready */
void ky_shown_flame_release(KyShownFlame *flame);

/* page_output.c */
void ky_compare_page_set_up_output(KyComparePage *self);
