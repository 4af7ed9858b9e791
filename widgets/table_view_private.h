/* What the files of KyTableView share. */
#pragma once

#include "widgets/paint.h"
#include "widgets/table_view.h"

enum { KY_CELL_PADDING = 8, KY_NO_POSITION = -1 };

typedef struct {
    KyTableViewColumn spec; /* owns its title */
    int x, width;
} KyShownColumn;

typedef struct {
    guint64 key;
    guint row;
} KyShownRow;

struct _KyTableView {
    GtkWidget parent;
    KyTableModel *model;
    char *title, *filter, *empty_text;

    GArray *columns, *rows;
    int sort_column;
    GtkSortType sort_order;

    gboolean has_selected_key;
    guint64 selected_key;
    int selected;       /* a position among the rows shown */
    int hovered;        /* likewise */
    int focused_column; /* the header that the keyboard is on, or KY_NO_POSITION */

    int row_height;
    GtkAdjustment *adjustments[2]; /* by GtkOrientation */
    GtkScrollablePolicy policies[2];
};

static inline KyShownColumn *ky_table_view_column(KyTableView *view, guint column)
{
    return &g_array_index(view->columns, KyShownColumn, column);
}

/* table_view_rows.c: the model's rows, filtered and sorted. */
void ky_table_view_arrange_rows(KyTableView *view);
KyViewCell ky_table_view_read_cell(KyTableView *view, int position, guint column);
char *ky_table_view_cell_text(KyTableView *view, int position,
                              guint column); /* NULL if it has none */

/* table_view.c */
void ky_table_view_select_position(KyTableView *view, int position);
int ky_table_view_position_at(KyTableView *view, double y); /* may be past the last row */
int ky_table_view_column_at(KyTableView *view, double x);

/* table_view_draw.c */
int ky_table_view_least_width(KyPaint *paint, const KyTableViewColumn *spec);
void ky_table_view_draw(GtkWidget *widget, GtkSnapshot *snapshot);

/* table_view_input.c */
void ky_table_view_add_controllers(KyTableView *view);
