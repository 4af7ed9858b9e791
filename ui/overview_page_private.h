/* What the files of KyOverviewPage share. */
#pragma once

#include "ui/counters/series_list.h"
#include "ui/overview_page.h"
#include "widgets/core_grid.h"

enum { PANEL_CPU, PANEL_MEMORY, PANEL_DISK, PANEL_NETWORK, PANEL_COUNT };

struct _KyOverviewPage {
    GtkBox parent;
    KyGraph *cpu_graph, *memory_graph, *disk_graph, *network_graph;
    KyCoreGrid *core_grid;
    KyTableView *thread_table;
    GtkLabel *thread_note, *core_note;
    GtkWidget *filter_entry, *core_bar, *thread_popover;
    GMenu *thread_menu;
    GtkPaned *split, *thread_split;
    GtkStack *lower;

    KyDashboard *dashboard;
    KySeriesList *lists[PANEL_COUNT], *cores;
    KyThreadModel *threads;
    gboolean was_filtered, shows_hottest;
    GtkWidget *stretch_view;
    int live_position, stretch_position; /* of the split, before and after it made room */
};

/* overview_lower.c: once the page has a height. */
void ky_overview_page_fit_split(KyOverviewPage *self);
