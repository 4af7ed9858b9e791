/* Draws the rows in view. */
#include "widgets/pivot/pivot_private.h"

#include <math.h>

enum { TRIANGLE_SIZE = 12, TRIANGLE_CLEARANCE = 6 };

static GskRenderNode *make_triangle(KyPaint *paint, KyPivotTriangle triangle)
{
    static const KyMarker markers[] = {KY_MARKER_TRIANGLE_RIGHT, KY_MARKER_TRIANGLE_DOWN,
                                       KY_MARKER_TRIANGLE_UP};
    g_autoptr(KyGeometry) geometry = ky_geometry_new(TRIANGLE_SIZE, TRIANGLE_SIZE, paint->scale);
    ky_geometry_set_ink(geometry, (KyInk){.color = paint->dim});
    ky_geometry_add_marker(geometry, markers[triangle], TRIANGLE_SIZE / 2.0f + 0.5f,
                           TRIANGLE_SIZE / 2.0f + 0.5f, 3.6f);
    return ky_paint_new_picture(paint, geometry);
}

/* With the same pictures in each frame, GTK repaints only the rows that changed. */
void ky_pivot_draw_triangle(KyPivotView *view, KyPaint *paint, KyPivotTriangle triangle,
                            GdkRectangle box)
{
    if (view->triangle_scale != paint->scale ||
        !gdk_rgba_equal(&view->triangle_color, &paint->dim)) {
        view->triangle_scale = paint->scale;
        view->triangle_color = paint->dim;
        for (int i = 0; i < KY_PIVOT_TRIANGLE_COUNT; i++) {
            g_clear_pointer(&view->triangles[i], gsk_render_node_unref);
            view->triangles[i] = make_triangle(paint, (KyPivotTriangle)i);
        }
    }
    ky_paint_picture(paint, view->triangles[triangle], box.x + box.width / 2 - TRIANGLE_SIZE / 2,
                     box.y + box.height / 2 - TRIANGLE_SIZE / 2);
}

static void draw_upright(KyPaint *paint, int x, int top, int bottom, GdkRGBA color)
{
    ky_paint_box(paint, (GdkRectangle){x, top, 1, bottom - top}, color);
}

/* Siblings hang from a trunk below their parent. An only child is chained straight to it. */
static void draw_branch(KyPivotView *view, KyPaint *paint, int row, const KyPivotRow *info)
{
    const KyPivotShownColumn *column = &view->columns[info->key_column];
    KyPivotBranch branch = ky_pivot_branch(view, row);
    GdkRectangle box = ky_pivot_view_get_expander_area(view, row);
    GdkRGBA line = ky_paint_fade(paint->text, 0.36f), faint = ky_paint_fade(paint->text, 0.17f);
    int x = box.x + box.width / 2, y = box.y + box.height / 2, bottom = box.y + box.height, indent;
    int clearance = info->expandable ? TRIANGLE_CLEARANCE : 0;
    ky_pivot_find_level(column, branch.level, &indent);
    int left = x - indent;

    for (int up = 0; up < MIN(branch.level, 64); up++) {
        gboolean goes_on = (branch.trunks >> up & 1) != 0, own = up == 0 && !branch.only_child;
        if ((!goes_on && !own) || !ky_pivot_find_level(column, branch.level - 1 - up, &indent))
            continue;
        draw_upright(paint, left + indent, box.y, goes_on ? bottom : y + 1, own ? line : faint);
        if (own)
            ky_paint_box(paint,
                         (GdkRectangle){left + indent + 1, y, x - left - indent - clearance + 1, 1},
                         line);
    }
    if (branch.only_child)
        draw_upright(paint, x, box.y, y - clearance + 1, line);
    if (info->expanded &&
        ky_pivot_model_get_row(view->model, row + 1).key_column == info->key_column)
        draw_upright(paint, x, y + clearance + 1, bottom, line);

    if (info->expandable)
        ky_pivot_draw_triangle(
            view, paint, info->expanded ? KY_PIVOT_TRIANGLE_DOWN : KY_PIVOT_TRIANGLE_RIGHT, box);
    else if (branch.level > 0)
        ky_paint_box(paint, (GdkRectangle){x - 1, y - 1, 3, 3}, ky_paint_fade(paint->text, 0.55f));
}

static void draw_legend(KyPaint *paint, const KyPivotRow *info, GdkRectangle area)
{
    const int size = KY_SWATCH_HEIGHT;
    GdkRectangle square = {area.x + (area.width - size) / 2, area.y + (area.height - size) / 2,
                           size, size};
    if (info->legend == KY_PIVOT_LEGEND_ON) {
        ky_paint_box(paint, square, paint->base);
        ky_paint_swatch(paint, KY_SWATCH_FILL, info->style, square);
    } else if (info->legend == KY_PIVOT_LEGEND_OFF) {
        ky_paint_outline(paint, square, 0, 1, ky_paint_fade(paint->text, 0.3f));
    }
}

static void draw_cell(KyPivotView *view, KyPaint *paint, int row, const KyPivotRow *info,
                      int column)
{
    const KyPivotColumn *spec = &view->columns[column].spec;
    GdkRectangle area = ky_pivot_view_get_cell_area(view, row, column);
    if (spec->role == KY_PIVOT_ROLE_LEGEND) {
        draw_legend(paint, info, area);
        return;
    }
    int indent = ky_pivot_text_indent(view, row, info, column);
    if (column == info->key_column)
        draw_branch(view, paint, row, info);

    KyPivotCell cell = ky_pivot_read_cell(view, row, info, column);
    if (cell.bar > 0) {
        GdkRectangle bar = ky_pivot_inset(area, 3, 3);
        bar.width = (int)ceil(bar.width * MIN(cell.bar, 1));
        ky_paint_box(paint, bar, ky_paint_fade(ky_palette_color(0, paint->dark), 0.26f));
    }
    GdkRectangle box = ky_pivot_inset(area, KY_PIVOT_PADDING, 0);
    box.x += indent;
    box.width -= indent;
    ky_pivot_texts_draw(&view->texts, paint, (KyPivotText){cell.text, spec->is_stack}, box,
                        spec->align_right && column != info->key_column,
                        ky_paint_fade(paint->text, info->dimmed ? 0.6f : 1));
}

/* Says whose rows these are, such as which process's, once that row has scrolled away. */
static void draw_context(KyPivotView *view, KyPaint *paint, int first, int column)
{
    int row = ky_pivot_row_at(view, view->header_height + view->row_height / 4), ancestor = row;
    if (ky_pivot_row_y(view, row) < view->header_height - view->row_height / 4)
        ancestor = ++row;
    if (ky_pivot_model_get_row(view->model, row).key_column <= column)
        return;
    while (ky_pivot_model_get_row(view->model, ancestor).key_column > column)
        ancestor = ky_pivot_branch(view, ancestor).outer_row;
    if (ancestor >= first)
        return;
    GdkRectangle box = ky_pivot_view_get_cell_area(view, row, column);
    box.x += KY_PIVOT_EXPANDER_WIDTH - KY_PIVOT_PADDING / 2;
    box.width -= KY_PIVOT_EXPANDER_WIDTH - KY_PIVOT_PADDING / 2;
    KyPivotText text = {ky_pivot_model_get_cell(view->model, ancestor, column).text, FALSE};
    ky_pivot_texts_draw(&view->texts, paint, text, ky_pivot_inset(box, KY_PIVOT_PADDING, 0), FALSE,
                        ky_paint_fade(paint->text, 0.6f));
}

static GdkRectangle row_area(KyPivotView *view, int row)
{
    return (GdkRectangle){0, ky_pivot_row_y(view, row), gtk_widget_get_width(GTK_WIDGET(view)),
                          view->row_height};
}

/* Tints, so that bars, legends and found text keep their colours on a selected row. */
static void draw_background(KyPivotView *view, KyPaint *paint, int row, const KyPivotRow *info)
{
    GdkRectangle area = row_area(view, row);
    if (ky_pivot_is_selected(view, row))
        ky_paint_box(paint, area, ky_paint_fade(paint->accent, paint->dark ? 0.6f : 0.24f));
    else if (info->lit)
        ky_paint_box(paint, area, ky_paint_fade(paint->warning, 0.16f));
    else if (row % 2)
        ky_paint_box(paint, area, ky_paint_fade(paint->text, 0.028f));
    if (row == view->hovered_row)
        ky_paint_box(paint, area, ky_paint_fade(paint->text, 0.06f));
    if (info->lit)
        ky_paint_box(paint, (GdkRectangle){0, area.y, 3, area.height}, paint->warning);
}

static void push_clip(KyPaint *paint, GdkRectangle box)
{
    gtk_snapshot_push_clip(paint->snapshot,
                           &GRAPHENE_RECT_INIT((float)box.x, (float)box.y, (float)MAX(box.width, 0),
                                               (float)MAX(box.height, 0)));
}

typedef struct {
    int first, end;
    KyPivotRow *infos;
    GdkRectangle body;
} Rows;

static void draw_column(KyPivotView *view, KyPaint *paint, const Rows *rows, int column)
{
    GdkRectangle area = ky_pivot_view_get_cell_area(view, KY_PIVOT_NONE, column);
    push_clip(paint, (GdkRectangle){area.x, rows->body.y, area.width, rows->body.height});
    for (int row = rows->first; row < rows->end; row++)
        draw_cell(view, paint, row, &rows->infos[row - rows->first], column);
    if (rows->first > 0)
        draw_context(view, paint, rows->first, column);
    gtk_snapshot_pop(paint->snapshot);
    ky_pivot_draw_header(view, paint, column);
}

/* The frozen part of the table, or the rest. */
static void draw_part(KyPivotView *view, KyPaint *paint, const Rows *rows, gboolean frozen)
{
    int left = frozen ? 0 : view->frozen_width,
        right = frozen ? view->frozen_width : rows->body.width;
    push_clip(paint, (GdkRectangle){left, 0, right - left, rows->body.y + rows->body.height});
    for (int column = 0; column < view->column_count; column++) {
        GdkRectangle area = ky_pivot_view_get_cell_area(view, KY_PIVOT_NONE, column);
        if (ky_pivot_is_frozen(view, view->columns[column].x) == frozen && area.x < right &&
            area.x + area.width > left)
            draw_column(view, paint, rows, column);
    }
    for (int bar = 0; bar < KY_PIVOT_BAR_COUNT && view->column_count > 0; bar++) {
        if (ky_pivot_is_frozen(view, view->bar_x[bar]) == frozen)
            ky_pivot_draw_bar(view, paint, (KyPivotBar)bar);
    }
    gtk_snapshot_pop(paint->snapshot);
}

static void draw_cursor(KyPivotView *view, KyPaint *paint, const Rows *rows)
{
    if (view->focused_header != KY_PIVOT_NONE)
        return;
    if (view->cursor == KY_PIVOT_NONE) {
        ky_paint_focus(paint, rows->body);
    } else if (view->cursor >= rows->first && view->cursor < rows->end &&
               gtk_widget_is_focus(paint->widget)) {
        push_clip(paint, rows->body);
        ky_paint_outline(paint, row_area(view, view->cursor), 0, 1,
                         ky_palette_color(0, paint->dark));
        gtk_snapshot_pop(paint->snapshot);
    }
}

void ky_pivot_draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyPivotView *view = KY_PIVOT_VIEW(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_NORMAL);
    int width = gtk_widget_get_width(widget), height = gtk_widget_get_height(widget);
    Rows rows = {.body = {0, view->header_height, width, height - view->header_height}};
    ky_pivot_rows_in_view(view, &rows.first, &rows.end);
    rows.infos = g_new(KyPivotRow, (gsize)(rows.end - rows.first));

    ky_paint_box(&paint, rows.body, paint.base);
    for (int row = rows.first; row < rows.end; row++) {
        rows.infos[row - rows.first] = ky_pivot_model_get_row(view->model, row);
        draw_background(view, &paint, row, &rows.infos[row - rows.first]);
    }
    GdkRectangle header = {0, 0, width, view->header_height};
    ky_paint_box(&paint, header, paint.base);
    ky_paint_box(&paint, header, ky_paint_fade(paint.text, 0.045f));
    ky_paint_box(&paint, (GdkRectangle){0, header.height - 1, width, 1},
                 ky_paint_fade(paint.text, 0.2f));

    draw_part(view, &paint, &rows, FALSE);
    if (view->frozen_width > 0)
        draw_part(view, &paint, &rows, TRUE);
    if (ky_pivot_model_get_row_count(view->model) == 0)
        ky_paint_message(&paint, view->empty_text, rows.body);
    draw_cursor(view, &paint, &rows);
    ky_pivot_draw_drag(view, &paint);
    g_free(rows.infos);
}
