/* Draws the headers, the bars, and what is being dragged among them. */
#include "widgets/i18n.h"
#include "widgets/pivot/pivot_private.h"

enum { ARROW_WIDTH = 14, TITLE_MARGIN = 4, LINE_OVERLAP = 1, MARKER_WIDTH = 2 };

/* The label and the arrow stand above the title, since width is dearer than height. */
int ky_pivot_header_height(KyPaint *paint)
{
    ky_paint_set_font(paint, KY_FONT_SMALL);
    int height = 2 * paint->line_height + 2 * TITLE_MARGIN - LINE_OVERLAP;
    ky_paint_set_font(paint, KY_FONT_NORMAL);
    return height;
}

/* With room for the arrow, so that sorting moves no column. */
int ky_pivot_header_width(KyPaint *paint, const KyPivotColumn *spec)
{
    ky_paint_set_font(paint, KY_FONT_SMALL);
    int width = ky_paint_text_width(paint, spec->aggregate) + ARROW_WIDTH;
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    int title_width = ky_paint_text_width(paint, spec->title);
    ky_paint_set_font(paint, KY_FONT_NORMAL);
    return MAX(width, title_width) + 2 * KY_PIVOT_PADDING;
}

static void draw_title(KyPivotView *view, KyPaint *paint, const KyPivotColumn *spec,
                       GdkRectangle area)
{
    gboolean sorted = spec->sort != KY_PIVOT_UNSORTED;
    float align = spec->align_right ? 1 : 0;
    ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
    GdkRectangle upper = ky_pivot_inset(area, KY_PIVOT_PADDING, TITLE_MARGIN);
    upper.height = paint->line_height;
    GdkRectangle lower = upper;
    lower.y += upper.height - LINE_OVERLAP;
    upper.y--;
    ky_paint_text(paint, spec->title, lower, spec->role == KY_PIVOT_ROLE_LEGEND ? 0.5f : align,
                  sorted ? paint->text : paint->dim);

    ky_paint_set_font(paint, KY_FONT_SMALL);
    int used =
        ky_paint_text(paint, spec->aggregate, upper, align, ky_paint_fade(paint->text, 0.65f));
    ky_paint_set_font(paint, KY_FONT_NORMAL);
    if (!sorted || used + ARROW_WIDTH > upper.width)
        return;
    used = used ? used : -KY_PIVOT_PADDING / 2;
    upper.x += spec->align_right ? upper.width - used - ARROW_WIDTH : used;
    upper.width = ARROW_WIDTH;
    ky_pivot_draw_triangle(
        view, paint, spec->sort == KY_PIVOT_RISING ? KY_PIVOT_TRIANGLE_UP : KY_PIVOT_TRIANGLE_DOWN,
        upper);
}

void ky_pivot_draw_header(KyPivotView *view, KyPaint *paint, int column)
{
    const KyPivotShownColumn *shown = &view->columns[column];
    GdkRectangle area = ky_pivot_view_get_cell_area(view, KY_PIVOT_NONE, column);
    gboolean dragged = view->drag.kind == KY_PIVOT_DRAG_COLUMN && view->drag.column == column;
    if (dragged || (column == view->hovered_header && view->drag.kind == KY_PIVOT_DRAG_NONE))
        ky_paint_box(paint, area, ky_paint_fade(paint->text, dragged ? 0.12f : 0.06f));
    if (column + 1 < view->column_count && shown[1].x == shown->x + shown->width) /* else a bar */
        ky_paint_box(paint, (GdkRectangle){area.x + area.width - 1, 5, 1, area.height - 11},
                     ky_paint_fade(paint->text, 0.16f));

    KyPivotColumn spec = shown->spec;
    char shift[32];
    int hidden = shown->levels->len ? g_array_index(shown->levels, int, 0) : 0;
    if (hidden > 0) {
        g_snprintf(shift, sizeof shift, KY_PLURAL("‹ %d more indent", "‹ %d more indents", hidden),
                   hidden);
        spec.aggregate = shift;
    }
    draw_title(view, paint, &spec, area);
    if (dragged && view->drag.moved)
        ky_paint_box(paint,
                     (GdkRectangle){area.x, 0, area.width, gtk_widget_get_height(paint->widget)},
                     ky_paint_fade(paint->base, 0.6f));
    if (column == view->focused_header && gtk_widget_is_focus(paint->widget))
        ky_paint_outline(paint, area, 4, 2, ky_paint_fade(ky_palette_color(0, paint->dark), 0.7f));
}

static GdkRGBA bar_color(KyPaint *paint, KyPivotBar bar)
{
    if (bar == KY_PIVOT_BAR_GOLD)
        return paint->dark ? (GdkRGBA){0.87f, 0.69f, 0.19f, 1} : (GdkRGBA){0.93f, 0.71f, 0.08f, 1};
    return ky_palette_color(bar == KY_PIVOT_BAR_BLUE ? 0 : KY_PALETTE_COLOR_COUNT - 1, paint->dark);
}

void ky_pivot_draw_bar(KyPivotView *view, KyPaint *paint, KyPivotBar bar)
{
    GdkRectangle area = ky_pivot_view_get_bar_area(view, bar);
    GdkRGBA color = ky_paint_fade(bar_color(paint, bar), bar == KY_PIVOT_BAR_FREEZE ? 0.55f : 1);
    if (area.width == 0)
        return;
    /* An empty table has its message there. */
    if (ky_pivot_model_get_row_count(view->model) > 0)
        area.height = gtk_widget_get_height(paint->widget);
    area.width--;
    ky_paint_box(paint, area, color);
}

/* The dragged header, which also says what the column would become. */
static void draw_ghost(KyPivotView *view, KyPaint *paint, KyPivotRole role)
{
    static const char *const roles[] = {N_("as a key"), N_("as data"), N_("graphed")};
    KyPivotColumn spec = view->columns[view->drag.column].spec;
    spec.aggregate = ky_translated(roles[role]);
    spec.sort = KY_PIVOT_UNSORTED;
    spec.align_right = FALSE;
    GdkRectangle box = {0, view->header_height + 4, ky_pivot_header_width(paint, &spec),
                        view->header_height};
    box.x =
        MAX(MIN(view->drag.x - box.width / 2, gtk_widget_get_width(paint->widget) - box.width), 0);
    ky_paint_rounded_box(paint, box, 5, paint->base);
    ky_paint_outline(
        paint, box, 5, 2,
        role == KY_PIVOT_ROLE_DATA
            ? ky_paint_fade(paint->text, 0.5f)
            : bar_color(paint, role == KY_PIVOT_ROLE_KEY ? KY_PIVOT_BAR_GOLD : KY_PIVOT_BAR_BLUE));
    draw_title(view, paint, &spec, box);
}

void ky_pivot_draw_drag(KyPivotView *view, KyPaint *paint)
{
    if (!view->drag.moved || view->drag.kind == KY_PIVOT_DRAG_EDGE)
        return;
    gboolean is_column = view->drag.kind == KY_PIVOT_DRAG_COLUMN;
    KyPivotGap gap =
        is_column ? ky_pivot_drop_gap(view, view->drag.x) : ky_pivot_freeze_gap(view, view->drag.x);

    /* Beside a bar it stands a little off, to show which side is meant. */
    int x = gap.x - MARKER_WIDTH / 2;
    for (int bar = KY_PIVOT_BAR_GOLD; is_column && bar <= KY_PIVOT_BAR_BLUE; bar++) {
        GdkRectangle area = ky_pivot_view_get_bar_area(view, (KyPivotBar)bar);
        x += 3 * ((gap.x == area.x + area.width) - (gap.x == area.x));
    }
    x = CLAMP(x, 2, gtk_widget_get_width(paint->widget) - MARKER_WIDTH - 2);
    ky_paint_box(paint, (GdkRectangle){x, 0, MARKER_WIDTH, gtk_widget_get_height(paint->widget)},
                 paint->text);
    ky_paint_box(paint, (GdkRectangle){x - 2, 0, MARKER_WIDTH + 4, 3}, paint->text);
    if (is_column)
        draw_ghost(view, paint, gap.role);
}
