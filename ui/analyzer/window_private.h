/* The analyzer window's state, and its parts: each window_PART.c has one subject. */
#pragma once

#include "ui/analyzer/explorer.h"
#include "ui/analyzer/tab.h"
#include "ui/analyzer/window.h"
#include "ui/banner.h"
#include "ui/console.h"
#include "ui/findings/findings_view.h"
#include "ui/job.h"
#include "ui/open_with.h"

enum { KY_PROGRESS_MS = 100 };

/* A hold on a temporary file, which is deleted when the last is given up. Windows cannot delete one
 * that a job still reads. For the GTK thread; NULL is accepted. */
typedef struct KyLease KyLease;

struct _KyAnalyzerWindow {
    GtkApplicationWindow parent;
    char *path;
    KyLogSpelling spelling; /* it owns the encoding */
    KyDocument *document;   /* NULL until the trace is loaded */
    KyLease *lease;         /* NULL unless the file is temporary */
    KyTimeRange first_range;
    KyFindings first_finding; /* at most one */
    GtkWidget *save_button, *sidebar;

    GtkStack *states;
    GtkProgressBar *progress_bar;
    GtkLabel *failure_title, *failure_label, *excess_label, *range_error_label;
    GtkEditable *from_entry, *to_entry;
    KyJob *load_job;
    guint load_timer;
    int64_t whole_duration_ns; /* of a trace that does not fit */

    KyBanner *banner;
    KyOpenWith *open_with;
    KyExplorer *explorer;
    KyConsole *console;
    GtkLabel *facts_label, *note_label;
    GtkButton *console_button;
    GMenu *recent_menu;

    GtkNotebook *notebook;
    GtkWidget *guide;
    KyTab *tab;              /* the analysis tab that is in front, or was last */
    gboolean shows_timeline; /* that tab is in front */
    KyJob *profile_job;

    GtkWidget *findings_pane;
    KyFindingsView *findings;
    GtkLabel *findings_label, *stretch_label;
    KyTimeRange explained;
    gboolean explains_part, findings_are_stale, findings_await_focus;
    gboolean had_selection, was_zoomed; /* the tab in front, when it was last looked at */
    KyJob *findings_job;
    guint findings_timer, follow_idle;

    KyTimeRange baseline; /* empty if there is none */
    GtkButton *baseline_button;
    guint comparison_count;

    GtkWidget *symbols_box, *names_button;
    GtkProgressBar *symbols_bar;
    GtkLabel *symbols_label;
    KyJob *symbols_job;
    guint symbols_timer;
};

/* window.c */
void ky_analyzer_enable(KyAnalyzerWindow *self, const char *action, gboolean is_enabled);

/* Tells of something in the banner, and keeps it in the console. */
void ky_analyzer_warn(KyAnalyzerWindow *self, const char *title, const KyStrings *sentences);

/* window_compare.c */
void ky_analyzer_set_up_compare(KyAnalyzerWindow *self);
void ky_analyzer_update_compare_actions(KyAnalyzerWindow *self);

/* window_file.c */
void ky_analyzer_set_up_file(KyAnalyzerWindow *self);
char *ky_analyzer_folder(KyAnalyzerWindow *self); /* where dialogs start; the caller frees it */
KyLease *ky_lease_new(const char *path);
KyLease *ky_lease_ref(KyLease *lease);
void ky_lease_unref(KyLease *lease);

/* window_findings.c */
void ky_analyzer_set_up_findings(KyAnalyzerWindow *self);
void ky_analyzer_explain(KyAnalyzerWindow *self, const KyTimelineSpan *stretch); /* NULL for all */
void ky_analyzer_note_time_changed(KyAnalyzerWindow *self);
void ky_analyzer_note_tab_changed(KyAnalyzerWindow *self);
void ky_analyzer_show_evidence(KyAnalyzerWindow *self, const KyFinding *finding);

/* window_loading.c */
void ky_analyzer_set_up_loading(KyAnalyzerWindow *self);

/* window_tabs.c */
void ky_analyzer_set_up_tabs(KyAnalyzerWindow *self);
KyTab *ky_analyzer_add_tab(KyAnalyzerWindow *self, const char *wanted); /* title, or NULL */
void ky_analyzer_add_page(KyAnalyzerWindow *self, GtkWidget *page, const char *title);
void ky_analyzer_bring_to_front(KyAnalyzerWindow *self, gpointer page);
void ky_analyzer_show_default_view(KyAnalyzerWindow *self);

/* window_profiles.c */
void ky_analyzer_set_up_profiles(KyAnalyzerWindow *self);
void ky_analyzer_apply_profile_file(KyAnalyzerWindow *self, const char *path);

/* Adds its tabs, without the panels that cannot be shown. Returns FALSE if that leaves none. */
gboolean ky_analyzer_apply_profile(KyAnalyzerWindow *self, KyViewProfile *profile,
                                   KyStrings *notices);

/* window_symbols.c */
void ky_analyzer_set_up_symbols(KyAnalyzerWindow *self);
void ky_analyzer_load_symbols(KyAnalyzerWindow *self);
