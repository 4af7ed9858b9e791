/* The first screen: CPU, each core, memory, disk and network, and the busiest threads. */
#pragma once

#include "ui/thread_model.h"
#include "widgets/graph.h"

#define KY_TYPE_OVERVIEW_PAGE (ky_overview_page_get_type())
G_DECLARE_FINAL_TYPE(KyOverviewPage, ky_overview_page, KY, OVERVIEW_PAGE, GtkBox)

/* Call it once. */
void ky_overview_page_follow(KyOverviewPage *self, KyDashboard *dashboard);

KyGraph *ky_overview_page_get_graph(KyOverviewPage *self);
KyTableView *ky_overview_page_get_thread_table(KyOverviewPage *self);
KyThreadModel *ky_overview_page_get_threads(KyOverviewPage *self);
void ky_overview_page_focus_filter(KyOverviewPage *self);

/* Whether the threads have the column of their hottest functions. */
void ky_overview_page_show_hottest(KyOverviewPage *self, gboolean is_shown);

/* The page takes these. The first goes beside the threads. The second takes their place while it is
 * shown, and has the action page.find. */
void ky_overview_page_set_thread_pane(KyOverviewPage *self, GtkWidget *pane);
void ky_overview_page_set_stretch_view(KyOverviewPage *self, GtkWidget *view);
void ky_overview_page_show_stretch(KyOverviewPage *self, gboolean is_shown);
