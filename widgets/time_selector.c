#include "widgets/time_selector.h"

#include <math.h>

#include "widgets/palette.h"

enum { EDGE_REACH = 4, EDGE_WIDTH = 2 };

static double ns_per_pixel(KyTimeView *view, GdkRectangle plot)
{
    return (double)(ky_time_view_get_end_ns(view) - ky_time_view_get_start_ns(view)) / plot.width;
}

static double x_of(KyTimeView *view, GdkRectangle plot, gint64 time_ns)
{
    return plot.x + (double)(time_ns - ky_time_view_get_start_ns(view)) / ns_per_pixel(view, plot);
}

static gint64 time_at(KyTimeView *view, GdkRectangle plot, double x)
{
    return ky_time_view_get_start_ns(view) +
           llround(CLAMP(x - plot.x, 0, plot.width) * ns_per_pixel(view, plot));
}

/* If an edge of the selection is at x, gives the time of the other. */
static gboolean find_other_edge(KyTimeView *view, GdkRectangle plot, double x, gint64 *other_ns)
{
    gint64 start_ns, end_ns;
    if (!ky_time_view_get_selection(view, &start_ns, &end_ns))
        return FALSE;
    const double to_start = fabs(x - x_of(view, plot, start_ns));
    const double to_end = fabs(x - x_of(view, plot, end_ns));
    *other_ns = to_start < to_end ? end_ns : start_ns;
    return fmin(to_start, to_end) <= EDGE_REACH;
}

void ky_time_selector_press(KyTimeSelector *selector, KyTimeView *view, GdkRectangle plot, double x)
{
    *selector =
        (KyTimeSelector){.is_enabled = TRUE, .is_pressed = TRUE, .plot = plot, .pressed_x = x};
    if (!find_other_edge(view, plot, x, &selector->anchor_ns))
        selector->anchor_ns = time_at(view, plot, x);
}

void ky_time_selector_drag(KyTimeSelector *selector, KyTimeView *view, double offset_x)
{
    if (!selector->is_pressed)
        return;
    selector->has_moved |= fabs(offset_x) >= KY_SLIP;
    selector->dragged_x = selector->pressed_x + offset_x;
    if (selector->has_moved)
        ky_time_view_drag_selection(view, selector->anchor_ns,
                                    time_at(view, selector->plot, selector->dragged_x));
}

void ky_time_selector_release(KyTimeSelector *selector, KyTimeView *view)
{
    if (!selector->is_pressed)
        return;
    selector->is_pressed = FALSE;
    gint64 start_ns, end_ns;
    if (selector->has_moved && ky_time_view_get_selection(view, &start_ns, &end_ns))
        ky_time_view_select(view, start_ns, end_ns);
    else
        ky_time_view_unselect(view);
}

gboolean ky_time_selector_clear(KyTimeSelector *selector, KyTimeView *view)
{
    gint64 start_ns, end_ns;
    if (!selector->is_enabled)
        return FALSE;
    const gboolean had_selection = ky_time_view_get_selection(view, &start_ns, &end_ns);
    selector->is_pressed = selector->has_moved = FALSE;
    ky_time_view_unselect(view);
    return had_selection;
}

gboolean ky_time_selector_is_at(const KyTimeSelector *selector, double x)
{
    return selector->has_moved && (selector->is_pressed || fabs(x - selector->dragged_x) < KY_SLIP);
}

const char *ky_time_selector_cursor(KyTimeView *view, GdkRectangle plot, double x)
{
    gint64 other_ns;
    return find_other_edge(view, plot, x, &other_ns) ? "col-resize" : "crosshair";
}

/* What is not selected fades, since a tint alone is lost on a filled graph. */
void ky_time_selector_draw(KyTimeView *view, KyPaint *paint, GdkRectangle plot)
{
    gint64 start_ns, end_ns;
    if (!ky_time_view_get_selection(view, &start_ns, &end_ns))
        return;
    const int limit = plot.x + plot.width;
    const double from = x_of(view, plot, start_ns), to = x_of(view, plot, end_ns);
    const int left = (int)CLAMP(from, plot.x, limit), right = (int)CLAMP(ceil(to), plot.x, limit);
    if (left == right)
        return;

    const GdkRGBA veil = ky_paint_fade(paint->base, 0.45f);
    const GdkRGBA edge = ky_palette_color(0, paint->dark);
    ky_paint_box(paint, (GdkRectangle){plot.x, plot.y, left - plot.x, plot.height}, veil);
    ky_paint_box(paint, (GdkRectangle){right, plot.y, limit - right, plot.height}, veil);
    ky_paint_box(paint, (GdkRectangle){left, plot.y, right - left, plot.height},
                 ky_paint_fade(edge, 0.12f));
    const int width = right - left > 4 * EDGE_WIDTH ? EDGE_WIDTH : 1;
    if (from >= plot.x)
        ky_paint_box(paint, (GdkRectangle){left, plot.y, width, plot.height}, edge);
    if (to <= limit + 1)
        ky_paint_box(paint, (GdkRectangle){right - width, plot.y, width, plot.height}, edge);
}
