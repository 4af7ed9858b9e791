/* One view of a trace in a tab: a graph over a pivot table, both for the range in view.
 *
 * Its actions are in the group "panel". It computes only while it is on screen, and the old result
 * stays until the new one is there.
 *
 * Signals:
 *   close-requested ()
 *   move-requested (int step)              Up for -1, down for 1
 *   panel-requested (const KyPanelView *)  To be added after this one
 */
#pragma once

#include <gtk/gtk.h>

#include "ui/analyzer/document.h"
#include "widgets/chart/timeline.h"

#define KY_TYPE_PANEL (ky_panel_get_type())
G_DECLARE_FINAL_TYPE(KyPanel, ky_panel, KY, PANEL, GtkBox)

/* It copies the view, which must pass ky_view_check(). */
KyPanel *ky_panel_new(KyDocument *document, KyTimeline *timeline, const KyPanelView *view);

const KyPanelView *ky_panel_get_view(KyPanel *self);

/* Gives the keyboard to its graph, or to its table if it shows only that. */
void ky_panel_focus(KyPanel *self);
void ky_panel_focus_table(KyPanel *self);

/* Takes the names. Its next table opens to the deepest row that has one, or else along the heaviest
 * rows, and selects that. */
void ky_panel_point_out_take(KyPanel *self, GStrv names);
