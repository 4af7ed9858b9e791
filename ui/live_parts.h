/* What the live window offers the folders that add a page or a control to it. */
#pragma once

#include "ui/banner.h"
#include "ui/counters/board.h"
#include "ui/dashboard.h"
#include "ui/overview_page.h"
#include "ui/record_button.h"
#include "ui/traces_page.h"

/* All are borrowed from the window. A page with a filter installs the action page.find. */
typedef struct {
    GtkApplicationWindow *window;
    KyDashboard *dashboard;
    KyRecordJob *job;
    KyRecordButton *record_button;
    KyOverviewPage *overview;
    KyTracesPage *traces;
    KyBanner *banner;
    GtkLabel *toast;
    GtkBox *status_bar;
    GMenu *recording_menu, *machine_menu, *pages_menu; /* sections of the main menu */
} KyLiveParts;

/* Each is called once, if the machine can be watched. A page goes into its box. */
KyBoard *ky_counters_attach(const KyLiveParts *parts, GtkBox *page); /* borrowed, or NULL */
void ky_processes_attach(const KyLiveParts *parts, GtkBox *page);
void ky_sets_attach(const KyLiveParts *parts, GtkBox *page, KyBoard *counters);
void ky_rewind_attach(const KyLiveParts *parts);
void ky_remote_attach(const KyLiveParts *parts);
void ky_rights_attach(const KyLiveParts *parts);
