/* The load of every processor: a small graph each, or past 32 a heat map of the latest values in
 * view. Used on the GTK thread only.
 *
 * The source has one series for each core, in percent, named by the core's number alone ("4").
 * The properties "source", "time-view" and "selectable" are as in KyGraph. The pointer or the arrow
 * keys pick a core, which is then named with its load. The pointer, or Ctrl+Left and Ctrl+Right,
 * also pick a time in its graph. For that it emits "describe-time" (guint index, gint64 time_ns),
 * which returns NULL or lines to show, as KyGraph's does.
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/graph_source.h"
#include "widgets/time_view.h"

#define KY_TYPE_CORE_GRID (ky_core_grid_get_type())
G_DECLARE_FINAL_TYPE(KyCoreGrid, ky_core_grid, KY, CORE_GRID, GtkWidget)

/* Either may be NULL. */
GtkWidget *ky_core_grid_new(KyGraphSource *source, KyTimeView *view);

/* A compact grid asks for no more height than it needs. */
void ky_core_grid_set_compact(KyCoreGrid *grid, gboolean is_compact);

/* "Core 4: 37%" for the picked core, or NULL. The caller frees it. */
char *ky_core_grid_describe_picked(KyCoreGrid *grid);

/* The picked core's load at the picked time and what was said of it, a line each, or NULL. The
 * caller frees it. */
char *ky_core_grid_describe_crosshair(KyCoreGrid *grid);

/* Where the series of this index was last drawn, in the widget's coordinates. */
GdkRectangle ky_core_grid_get_cell_area(KyCoreGrid *grid, guint index);
