/* The first screen: CPU, each core, memory, disk and network, and the busiest threads. */
#pragma once

#include "ui/dashboard.h"
#include "widgets/graph.h"

#define KY_TYPE_OVERVIEW_PAGE (ky_overview_page_get_type())
G_DECLARE_FINAL_TYPE(KyOverviewPage, ky_overview_page, KY, OVERVIEW_PAGE, GtkBox)

/* Call it once. */
void ky_overview_page_follow(KyOverviewPage *self, KyDashboard *dashboard);

KyGraph *ky_overview_page_get_graph(KyOverviewPage *self);
void ky_overview_page_focus_filter(KyOverviewPage *self);
