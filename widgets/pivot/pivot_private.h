/* What the files of KyPivotView share.
 *
 * A column's x counts from the table's left end. An area is in the widget, after scrolling.
 * The owner changes the model and the columns one after the other, so cells are read only for a
 * frame or an event, and never as a change is announced.
 */
#pragma once

#include "widgets/pivot/pivot_selection.h"
#include "widgets/pivot/pivot_text.h"
#include "widgets/pivot/pivot_view.h"

enum {
    KY_PIVOT_PADDING = 7,
    KY_PIVOT_EXPANDER_WIDTH = 16,
    KY_PIVOT_BAR_WIDTH = 4,
    KY_PIVOT_GUTTER_WIDTH = 14, /* stands for a role with no columns, so that one can be dropped */
    KY_PIVOT_BAR_COUNT = 3,
};

typedef struct {
    int content;       /* the widest cell seen so far */
    int chosen;        /* by the user, or 0 */
    gboolean may_grow; /* past the chosen width, if it is a stack's */
} KyPivotWidth;

typedef struct {
    KyPivotColumn spec; /* owns its strings */
    KyPivotWidth *kept;
    int x, width, header_width;
    GArray *levels; /* those of the tree that have a step of indentation, rising */
    int step;
    gboolean is_long_text; /* it takes the spare width, as a stack would */
} KyPivotShownColumn;

/* A row's place among the rows that have their values in the same column. */
typedef struct {
    int level;           /* how many of it and its ancestors are indented */
    gboolean only_child; /* and so is not indented */
    int outer_row;       /* its nearest ancestor in an earlier column, or KY_PIVOT_NONE */
    guint64 trunks;      /* bit n: a line from level - 1 - n goes on to a later row */
} KyPivotBranch;

typedef struct {
    int row; /* or KY_PIVOT_NONE */
    guint64 key;
} KyPivotMark;

typedef enum {
    KY_PIVOT_DRAG_NONE,
    KY_PIVOT_DRAG_COLUMN,
    KY_PIVOT_DRAG_EDGE,
    KY_PIVOT_DRAG_FREEZE,
} KyPivotDragKind;

typedef struct {
    KyPivotDragKind kind;
    int column, start_x, start_width, x;
    gboolean moved; /* else it is a click so far */
} KyPivotDrag;

/* A place between columns. */
typedef struct {
    int position; /* how many columns are before it */
    KyPivotRole role;
    int x; /* in the widget */
} KyPivotGap;

typedef enum {
    KY_PIVOT_TRIANGLE_RIGHT,
    KY_PIVOT_TRIANGLE_DOWN,
    KY_PIVOT_TRIANGLE_UP,
    KY_PIVOT_TRIANGLE_COUNT,
} KyPivotTriangle;

struct _KyPivotView {
    GtkWidget parent;
    KyPivotModel *model;
    char *title, *empty_text, *description;

    KyPivotShownColumn *columns;
    int column_count;
    GHashTable *widths;     /* from a column's id to its KyPivotWidth */
    gboolean cells_are_new; /* and so have not been measured */
    int bar_x[KY_PIVOT_BAR_COUNT];
    int frozen_count, frozen_width; /* the count is as asked, and the width of what fits */

    KyPivotSelection selection;
    int cursor;
    GArray *cursor_keys;   /* its own, then its ancestors' */
    KyPivotMark run_start; /* where Shift selects from */
    KyPivotMark top, cursor_in_view;
    double marked_y;       /* the scroll position when those two were noted */
    KyPivotMark to_reveal; /* once the view has a size */
    GHashTable *branches;  /* from a row to its KyPivotBranch, for those met lately */

    int hovered_row, hovered_header, focused_header;
    gboolean reveals_header; /* the focused one, once the next frame has placed it */
    GtkWidget *tooltip_label;
    KyPivotDrag drag;
    guint drag_tick;

    KyPivotTexts texts;
    guint font_serial;
    GskRenderNode *triangles[KY_PIVOT_TRIANGLE_COUNT];
    GdkRGBA triangle_color;
    int triangle_scale;

    int row_height, header_height;
    GtkAdjustment *adjustments[2]; /* by GtkOrientation */
    GtkScrollablePolicy policies[2];
    gboolean configuring; /* the adjustments, so their changes are not the user's */
};

static inline GdkRectangle ky_pivot_inset(GdkRectangle box, int x, int y)
{
    return (GdkRectangle){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

/* pivot_view.c */
void ky_pivot_queue_frame(KyPivotView *view);
void ky_pivot_configure(KyPivotView *view, GtkOrientation orientation, double value, double extent);

/* pivot_columns.c: where the columns and bars are. */
void ky_pivot_free_columns(KyPivotShownColumn *columns, int count);
int ky_pivot_place_columns(KyPivotView *view); /* returns their extent */
int ky_pivot_column_at(KyPivotView *view, int x);
gboolean ky_pivot_is_frozen(KyPivotView *view, int x);
KyPivotGap ky_pivot_drop_gap(KyPivotView *view, int x);
KyPivotGap ky_pivot_freeze_gap(KyPivotView *view, int x);
void ky_pivot_reveal_column(KyPivotView *view, int column);

/* pivot_widths.c */
void ky_pivot_share_width(KyPivotView *view, KyPaint *paint);
void ky_pivot_choose_width(KyPivotView *view, int column, int width);
void ky_pivot_fit_width(KyPivotView *view, int column);

/* pivot_rows.c: scrolling, the cursor and the selection. */
int ky_pivot_row_y(KyPivotView *view, int row);
int ky_pivot_row_at(KyPivotView *view, int y);
void ky_pivot_rows_in_view(KyPivotView *view, int *first, int *end);
void ky_pivot_mark_scroll(KyPivotView *view);
void ky_pivot_allocate_rows(KyPivotView *view);
void ky_pivot_follow_model(KyPivotView *view);
void ky_pivot_set_cursor(KyPivotView *view, int row);
void ky_pivot_scroll_to_row(KyPivotView *view, int row);
void ky_pivot_pick(KyPivotView *view, int row, GdkModifierType state); /* as a click does */
gboolean ky_pivot_is_selected(KyPivotView *view, int row);

/* pivot_tree.c: indentation. */
KyPivotBranch ky_pivot_branch(KyPivotView *view, int row);
void ky_pivot_fit_indentation(KyPivotView *view, int column);
gboolean ky_pivot_find_level(const KyPivotShownColumn *column, int level, int *indent);
int ky_pivot_text_indent(KyPivotView *view, int row, const KyPivotRow *info, int column);

/* Empty for the legend, and for the keys before the row's own. */
KyPivotCell ky_pivot_read_cell(KyPivotView *view, int row, const KyPivotRow *info, int column);

/* pivot_draw.c and pivot_draw_header.c */
void ky_pivot_draw(GtkWidget *widget, GtkSnapshot *snapshot);
void ky_pivot_draw_triangle(KyPivotView *view, KyPaint *paint, KyPivotTriangle triangle,
                            GdkRectangle box);
void ky_pivot_draw_header(KyPivotView *view, KyPaint *paint, int column);
void ky_pivot_draw_bar(KyPivotView *view, KyPaint *paint, KyPivotBar bar);
void ky_pivot_draw_drag(KyPivotView *view, KyPaint *paint);
int ky_pivot_header_height(KyPaint *paint);
int ky_pivot_header_width(KyPaint *paint, const KyPivotColumn *spec);

/* pivot_pointer.c and pivot_keys.c */
void ky_pivot_add_pointer(KyPivotView *view);
void ky_pivot_end_drag(KyPivotView *view);
void ky_pivot_add_keys(KyPivotView *view);

/* pivot_describe.c */
void ky_pivot_describe(KyPivotView *view);
void ky_pivot_add_tooltip(KyPivotView *view);
