/* A sortable table that draws only the rows in view. Put it in a GtkScrolledWindow. Used on the
 * GTK thread only.
 *
 * The selection stays with its key, and the scroll position stays put, through refreshes,
 * sorting and filtering. While the selected row is absent or filtered out, nothing is selected.
 *
 * It translates its columns' titles and tooltips, so a static table marks them with N_().
 *
 * Properties, for GtkBuilder and g_object_set():
 *   model
 *   title        The accessible name
 *   filter       Keeps the rows with a text or id cell that contains this, in any case
 *   empty-text   Shown when the model has no rows
 *
 * Signals:
 *   selection-changed ()
 *   row-activated (guint64 key)                Double click or Enter
 *   cell-toggled (guint64 key, guint column)   A check box was hit; the model must change it
 *   context-menu (double x, double y)          The row there, if any, is selected by then
 *
 * A tree's model does its own sorting, filtering and expanding. For that the view emits:
 *   sort-requested (int column, gboolean descending)
 *   move-requested (int column, int place)   A header was dragged, or got Ctrl+Left or Ctrl+Right
 *   expand-requested (guint64 key, gboolean expand)
 * There Left and Right collapse and expand, and go along the headers only with Shift. Its first
 * column cannot be moved, and stays in sight.
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/table_model.h"

typedef struct {
    const char *title;
    KyViewCellKind kind;
    KyMeasure measure;
    int width_chars;     /* the least width; 0 picks one that suits the kind */
    gboolean expand;     /* takes a share of the spare width */
    const char *tooltip; /* optional, for its header; it is borrowed */
    gboolean keeps_end;  /* text that does not fit is cut in its middle, as suits a path */
} KyTableViewColumn;

#define KY_TYPE_TABLE_VIEW (ky_table_view_get_type())
G_DECLARE_FINAL_TYPE(KyTableView, ky_table_view, KY, TABLE_VIEW, GtkWidget)

/* The model may be NULL. */
GtkWidget *ky_table_view_new(KyTableModel *model);

/* Replaces the columns with a copy of these. The model is asked for cells by their index. A
 * width that the user has dragged stays with its title. */
void ky_table_view_set_columns(KyTableView *view, const KyTableViewColumn *columns, guint count);

/* A column of -1 keeps the model's order, as at first. Missing values come last either way. */
void ky_table_view_sort(KyTableView *view, int column, GtkSortType order);

void ky_table_view_set_filter(KyTableView *view, const char *text);

/* The rows that pass the filter, in the order shown. */
guint ky_table_view_get_shown_count(KyTableView *view);
guint64 ky_table_view_get_shown_key(KyTableView *view, guint position);

/* Returns FALSE if nothing is selected. */
gboolean ky_table_view_get_selected(KyTableView *view, guint64 *key);

/* Also scrolls the row into view. */
void ky_table_view_select(KyTableView *view, guint64 key);
void ky_table_view_unselect(KyTableView *view);

/* Puts the selected row on the clipboard, with tabs between cells, as Ctrl+C does. */
void ky_table_view_copy_selected(KyTableView *view);

/* The same for the titles and every row, a line each, as Ctrl+Shift+C does. */
void ky_table_view_copy_all(KyTableView *view);

/* Where a cell is, in the widget's coordinates. A position of -1 is the header. */
GdkRectangle ky_table_view_get_cell_area(KyTableView *view, int position, guint column);
