/* A panel's state, and its parts: each panel_PART.c has one subject. */
#pragma once

#include "config/user_presets.h"
#include "ui/analyzer/calls_view.h"
#include "ui/analyzer/chart_feed.h"
#include "ui/analyzer/outline_model.h"
#include "ui/analyzer/panel.h"
#include "ui/analyzer/question.h"
#include "ui/job.h"

typedef enum { KY_PANEL_GRAPH = 1, KY_PANEL_TABLE = 2, KY_PANEL_BOTH = 3 } KyPanelParts;

struct _KyPanel {
    GtkBox parent;
    KyDocument *document;
    KyTimeline *timeline;
    KyPanelView view;
    const KySchema *schema;
    char *titled_form; /* of the view when it got its title */
    KyPanelParts stale_parts;
    GSimpleActionGroup *actions;

    GtkLabel *title_label, *message_label;
    GtkMenuButton *presets_button, *menu_button;
    GtkWidget *spinner, *filter_button, *find_entry, *table_scroller, *grip;
    GtkSearchBar *find_bar;
    GtkStack *graphs;
    GtkWidget *popover;
    guint message_timer;
    int chosen_height; /* 0 until the user drags the grip */

    KyChart *chart;
    KyFlameGraph *flame_graph;
    KyCallsView *calls_view;
    KyPlotData *plot; /* at most one of these three */
    KyLanes *lanes;
    KyFlame *flame;
    guint *styles;  /* of the plot's series */
    char *function; /* whose callers and callees are shown, or NULL for the hottest */

    KyPlot plot_before_calls;

    KyPivotView *table;
    KyOutlineModel *model;
    gboolean is_flame_in_use; /* more lately than the table */
    GStrv names_to_point_out;
    gboolean has_lit_span;
    KyTimelineSpan lit_span; /* from the first time of the selected rows to their last */
    size_t menu_column;      /* the shown column that the open menu is about */

    gboolean finds_backward, find_awaits_table;

    KyUserPresets own_presets;

    KyJob *graph_job, *table_job, *members_job, *marks_job, *lit_job, *find_job;
    KyJob *export_job, *presets_job;
};

/* panel.c */
void ky_panel_refresh(KyPanel *self, KyPanelParts parts); /* after a change of the view too */
void ky_panel_set_view(KyPanel *self, const KyPanelView *view);
void ky_panel_show_activity(KyPanel *self);
void ky_panel_retitle(KyPanel *self, const char *title);
void ky_panel_say(KyPanel *self, const char *message); /* for a few seconds; any bytes */
char *ky_panel_sentence(const char *message); /* displayable, with a capital; the caller frees it */
int ky_panel_count_buckets(KyPanel *self);
void ky_panel_ask(KyPanel *self, KyQuestion *question);

/* Takes the popover, and points it at a place in one of the panel's widgets. */
void ky_panel_pop_up(KyPanel *self, GtkWidget *popover, gpointer widget, double x, double y);

/* panel_graph.c */
void ky_panel_set_up_graph(KyPanel *self);
void ky_panel_compute_graph(KyPanel *self);
void ky_panel_draw_plot(KyPanel *self);
void ky_panel_clear_graph(KyPanel *self);
gboolean ky_panel_shows_flame(const KyPanel *self);

/* panel_table.c */
void ky_panel_set_up_table(KyPanel *self);
void ky_panel_compute_table(KyPanel *self);
void ky_panel_rows_changed(KyPanel *self);
void ky_panel_series_changed(KyPanel *self);
void ky_panel_expand_hottest(KyPanel *self, int row);

/* The view's column behind the table's, which may still show an older view. Or SIZE_MAX. */
size_t ky_panel_column_behind(KyPanel *self, int column);

/* panel_selection.c: what is selected in the table shows in the graph, and the other way round. */
void ky_panel_set_up_selection(KyPanel *self);
void ky_panel_light_selected_rows(KyPanel *self);
void ky_panel_mark_selected_time(KyPanel *self);

/* Adds the paths of the selected rows, or of the flame's node if that was used last. Returns
 * FALSE if there are too many. */
gboolean ky_panel_list_selected(KyPanel *self, KyRowPaths *paths);

/* panel_find.c */
void ky_panel_set_up_find(KyPanel *self);
void ky_panel_find(KyPanel *self, gboolean is_backward);
void ky_panel_resume_find(KyPanel *self); /* in a new table */

/* panel_output.c */
void ky_panel_copy(KyPanel *self);
void ky_panel_export(KyPanel *self);

/* panel_actions.c */
void ky_panel_add_actions(KyPanel *self);
void ky_panel_update_actions(KyPanel *self);

/* panel_menus.c */
void ky_panel_set_up_menus(KyPanel *self);
void ky_panel_show_graph_menu(KyPanel *self, double x, double y, gpointer widget);
void ky_panel_show_row_menu(KyPanel *self, int row, int column, int x, int y);
void ky_panel_show_header_menu(KyPanel *self, int column, int x, int y);

/* panel_presets.c */
void ky_panel_set_up_presets(KyPanel *self);

/* panel_editor.c */
void ky_panel_show_editor(KyPanel *self);
