/* Draws a table's header and the rows in view. */
#include "widgets/table_view_private.h"

#include <math.h>

#include "widgets/curve.h"
#include "widgets/i18n.h"

static gboolean is_right_aligned(KyViewCellKind kind)
{
    return kind == KY_CELL_ID || kind == KY_CELL_NUMBER || kind == KY_CELL_PERCENT;
}

static GdkRectangle inset(GdkRectangle box, int x, int y)
{
    return (GdkRectangle){box.x + x, box.y + y, box.width - 2 * x, box.height - 2 * y};
}

static void draw_bar(KyPaint *paint, double percent, GdkRectangle box, GdkRGBA color)
{
    if (!isfinite(percent))
        return;
    box = inset(box, -4, 3);
    ky_paint_box(paint, box, ky_paint_fade(paint->rule, 0.45f));
    box.width = (int)ceil(box.width * CLAMP(percent / 100, 0, 1));
    ky_paint_box(paint, box, ky_paint_fade(color, 0.35f));
}

static void draw_sparkline(KyPaint *paint, const KyViewCell *cell, GdkRectangle box, GdkRGBA color)
{
    if (cell->point_count == 0)
        return;
    box = inset(box, 0, 3);
    g_autoptr(KyCurve) curve =
        ky_curve_new((GdkRectangle){0, 1, box.width, box.height - 2}, paint->scale);
    curve->high = cell->measure == KY_MEASURE_PERCENT ? 100 : G_MINFLOAT;

    KyGraphBucket *buckets = g_new(KyGraphBucket, cell->point_count);
    guint count = 0;
    for (guint i = 0; i < cell->point_count; i++) {
        float value = cell->points[i];
        if (isfinite(value)) {
            buckets[count++] = (KyGraphBucket){i, i + 1, value, value, value};
            curve->high = MAX(curve->high, value);
        }
    }

    g_autoptr(KyGeometry) geometry = ky_geometry_new(box.width, box.height, paint->scale);
    ky_curve_sample(curve, buckets, count, 0, cell->point_count, 1);
    g_free(buckets);
    ky_curve_add_small_graph(curve, geometry, color);
    ky_paint_geometry(paint, geometry, box.x, box.y);
}

/* The line and the hatching both, since the table cannot know which its graph is using. */
static void draw_swatches(KyPaint *paint, guint style, GdkRectangle box, gboolean selected)
{
    box.width = KY_SWATCH_WIDTH + KY_FILL_SWATCH_ROOM;
    if (selected)
        ky_paint_rounded_box(paint, inset(box, -4, 3), 3, paint->base);
    ky_paint_swatch(paint, KY_SWATCH_LINE, style, box);
    box.x += KY_SWATCH_WIDTH + 4;
    box.width = KY_FILL_SWATCH_ROOM - 4;
    ky_paint_swatch(paint, KY_SWATCH_FILL, style, box);
}

static void draw_check(KyPaint *paint, gboolean checked, GdkRectangle box, GdkRGBA ink)
{
    box = (GdkRectangle){box.x, box.y + (box.height - KY_CHECK_SIZE) / 2, KY_CHECK_SIZE,
                         KY_CHECK_SIZE};
    if (!checked) {
        ky_paint_outline(paint, box, 4, 1, ky_paint_fade(ink, 0.6f));
        return;
    }
    ky_paint_rounded_box(paint, box, 4, paint->accent);
    ky_paint_outline(paint, box, 4, 1, ky_paint_fade(ink, 0.35f));

    gtk_snapshot_save(paint->snapshot);
    gtk_snapshot_translate(paint->snapshot,
                           &GRAPHENE_POINT_INIT((float)box.x + 6.7f, (float)box.y + 12.3f));
    gtk_snapshot_rotate(paint->snapshot, 45);
    ky_paint_box(paint, (GdkRectangle){-5, -2, 5, 2}, paint->accent_text);
    ky_paint_box(paint, (GdkRectangle){-2, -10, 2, 10}, paint->accent_text);
    gtk_snapshot_restore(paint->snapshot);
}

static void draw_cell(KyTableView *view, KyPaint *paint, int position, guint column)
{
    KyViewCellKind kind = ky_table_view_column(view, column)->spec.kind;
    GdkRectangle box =
        inset(ky_table_view_get_cell_area(view, position, column), KY_CELL_PADDING, 0);
    g_autofree char *text = ky_table_view_cell_text(view, position, column);
    KyViewCell cell = ky_table_view_read_cell(view, position, column);

    gboolean selected = position == view->selected;
    GdkRGBA ink = selected ? paint->accent_text : paint->text;
    GdkRGBA color = selected ? ink : ky_palette_color(cell.style, paint->dark);
    if (cell.dimmed && !selected)
        ink = ky_paint_fade(ink, 0.55f);

    if (kind == KY_CELL_PERCENT)
        draw_bar(paint, cell.number, box, ky_paint_fade(color, selected ? 0.6f : 1));
    else if (kind == KY_CELL_SPARKLINE)
        draw_sparkline(paint, &cell, box, color);
    else if (kind == KY_CELL_SWATCH)
        draw_swatches(paint, cell.style, box, selected);
    else if (kind == KY_CELL_CHECK)
        draw_check(paint, cell.checked, box, ink);
    if (column == 0 && ky_table_view_is_tree(view))
        box = ky_table_view_draw_branch(view, paint, position, text, ink);
    if (ky_table_view_column(view, column)->spec.keeps_end)
        pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_MIDDLE);
    int used = ky_paint_text(paint, text, box, is_right_aligned(kind) ? 1 : 0, ink);
    pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_END);
    if (column == 0 && ky_table_view_read_tree_row(view, position).mark == KY_ROW_GONE)
        ky_paint_box(paint, (GdkRectangle){box.x, box.y + box.height / 2, used, 1}, ink);
}

/* The columns in sight, which scroll away under a frozen one. */
static void draw_across(KyTableView *view, KyPaint *paint, int position,
                        void (*draw)(KyTableView *, KyPaint *, int, guint))
{
    int left = ky_table_view_frozen_width(view), right = gtk_widget_get_width(paint->widget);
    if (left > 0)
        draw(view, paint, position, 0);
    ky_paint_push_clip(paint,
                       (GdkRectangle){left, 0, right - left, gtk_widget_get_height(paint->widget)});
    for (guint column = left > 0; column < view->columns->len; column++) {
        GdkRectangle area = ky_table_view_get_cell_area(view, position, column);
        if (area.x + area.width > left && area.x < right)
            draw(view, paint, position, column);
    }
    gtk_snapshot_pop(paint->snapshot);
}

static void draw_row(KyTableView *view, KyPaint *paint, int position)
{
    static const GdkRGBA new_tint = {0.15f, 0.7f, 0.35f, 0.2f},
                         gone_tint = {0.9f, 0.25f, 0.2f, 0.16f};
    KyRowMark mark = ky_table_view_read_tree_row(view, position).mark;
    GdkRectangle row = ky_table_view_get_cell_area(view, position, 0);
    row.x = 0;
    row.width = gtk_widget_get_width(paint->widget);
    if (position == view->selected)
        ky_paint_box(paint, row, paint->accent);
    else if (mark != KY_ROW_UNMARKED)
        ky_paint_box(paint, row, mark == KY_ROW_NEW ? new_tint : gone_tint);
    else if (position == view->hovered || position % 2)
        ky_paint_box(paint, row,
                     ky_paint_fade(paint->text, position == view->hovered ? 0.08f : 0.03f));
    draw_across(view, paint, position, draw_cell);
}

static void draw_arrow(KyPaint *paint, GtkSortType order, int x, int middle_y)
{
    g_autoptr(KyGeometry) geometry = ky_geometry_new(KY_ARROW_WIDTH, KY_ARROW_WIDTH, paint->scale);
    ky_geometry_set_ink(geometry, (KyInk){.color = paint->text});
    ky_geometry_add_marker(
        geometry, order == GTK_SORT_ASCENDING ? KY_MARKER_TRIANGLE_UP : KY_MARKER_TRIANGLE_DOWN,
        KY_ARROW_WIDTH / 2.0f, KY_ARROW_WIDTH / 2.0f, 3.5f);
    ky_paint_geometry(paint, geometry, x, middle_y - KY_ARROW_WIDTH / 2);
}

static void draw_title(KyTableView *view, KyPaint *paint, int position, guint column)
{
    const KyTableViewColumn *spec = &ky_table_view_column(view, column)->spec;
    GdkRectangle area = ky_table_view_get_cell_area(view, position, column);
    GdkRectangle box = inset(area, KY_CELL_PADDING, 0);
    gboolean sorted = (int)column == view->sort_column, right = is_right_aligned(spec->kind);
    int used =
        ky_paint_text(paint, spec->title, box, right ? 1 : 0, sorted ? paint->text : paint->dim);
    if (sorted)
        draw_arrow(paint, view->sort_order,
                   right ? box.x + box.width - used - KY_ARROW_WIDTH : box.x + used,
                   area.height / 2);
    if ((int)column == view->focused_column)
        ky_paint_focus(paint, area);
    if ((int)column == view->drop_place) {
        area.x += view->drop_place > view->pressed_column ? area.width - 2 : 0;
        ky_paint_box(paint, (GdkRectangle){area.x, 0, 2, gtk_widget_get_height(paint->widget)},
                     paint->accent);
    }
}

static void draw_header(KyTableView *view, KyPaint *paint)
{
    GdkRectangle header = {0, 0, gtk_widget_get_width(paint->widget), view->row_height};
    ky_paint_box(paint, header, paint->base);
    ky_paint_box(paint, (GdkRectangle){0, header.height - 1, header.width, 1},
                 ky_paint_fade(paint->text, 0.2f));
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    draw_across(view, paint, -1, draw_title);
}

static void draw_empty_state(KyTableView *view, KyPaint *paint, GdkRectangle body)
{
    gboolean filtered =
        view->model && KY_TABLE_MODEL_GET_IFACE(view->model)->get_row_count(view->model) > 0;
    g_autofree char *text = filtered ? g_strdup_printf(_("Nothing matches “%s”"), view->filter)
                                     : g_strdup(view->empty_text);
    ky_paint_message(paint, text, body);
}

void ky_table_view_draw(GtkWidget *widget, GtkSnapshot *snapshot)
{
    KyTableView *view = KY_TABLE_VIEW(widget);
    g_auto(KyPaint) paint = ky_paint_begin(widget, snapshot, KY_FONT_NORMAL);
    GdkRectangle whole = {0, 0, gtk_widget_get_width(widget), gtk_widget_get_height(widget)};
    ky_paint_box(&paint, whole, paint.base);

    int last = MIN(ky_table_view_position_at(view, whole.height), (int)view->rows->len - 1);
    for (int position = ky_table_view_position_at(view, view->row_height);
         view->columns->len > 0 && position <= last; position++)
        draw_row(view, &paint, position);
    if (view->rows->len == 0)
        draw_empty_state(
            view, &paint,
            (GdkRectangle){0, view->row_height, whole.width, whole.height - view->row_height});

    draw_header(view, &paint);
    if (view->focused_column == KY_NO_POSITION)
        ky_paint_focus(&paint, whole);
}
