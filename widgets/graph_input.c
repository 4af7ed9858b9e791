/* A graph's pointer and keyboard controls. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/input.h"

enum { STOP_COUNT = 60 };

static const double zoom_step = 1.4, scroll_step = 0.1;

static void set_crosshair(KyGraph *graph, double x)
{
    if (x == graph->crosshair_x || (isnan(x) && isnan(graph->crosshair_x)))
        return;
    graph->crosshair_x = x;
    gtk_widget_queue_draw(GTK_WIDGET(graph));
    g_signal_emit_by_name(graph, "crosshair-moved",
                          isnan(x) || !ky_graph_shows_time(graph) ? KY_NO_TIME
                                                                  : ky_graph_time_at(graph, x));
}

void ky_graph_show_crosshair(KyGraph *graph, gint64 time_ns)
{
    gint64 start_ns = ky_time_view_get_start_ns(graph->feed.view);
    double span_ns = (double)(ky_time_view_get_end_ns(graph->feed.view) - start_ns);
    graph->crosshair_x =
        time_ns == KY_NO_TIME || !ky_graph_shows_time(graph)
            ? NAN
            : graph->plot.x + (double)(time_ns - start_ns) / span_ns * graph->plot.width;
    gtk_widget_queue_draw(GTK_WIDGET(graph));
}

static gboolean is_selectable(KyGraph *graph)
{
    return graph->feed.selector.is_enabled && ky_graph_shows_time(graph);
}

static gboolean is_on_axis(KyGraph *graph, double y)
{
    return !graph->compact && y >= graph->plot.y + graph->plot.height;
}

static void on_motion(KyGraph *graph, double x, double y)
{
    if (is_selectable(graph) && !graph->feed.selector.is_pressed)
        ky_input_set_cursor(GTK_WIDGET(graph),
                            is_on_axis(graph, y) ? "grab"
                            : y < graph->plot.y
                                ? NULL
                                : ky_time_selector_cursor(graph->feed.view, graph->plot, x));
    if (y != graph->pointer_y)
        gtk_widget_queue_draw(GTK_WIDGET(graph));
    graph->pointer_y = y;
    if (isnan(graph->chosen_from_x))
        set_crosshair(graph, gdk_rectangle_contains_point(&graph->plot, (int)x, (int)y) ? x : NAN);
}

static void on_leave(KyGraph *graph)
{
    graph->pointer_y = -1;
    set_crosshair(graph, NAN);
}

static void zoom(KyGraph *graph, double steps)
{
    double anchor = (graph->crosshair_x - graph->plot.x) / graph->plot.width;
    ky_time_view_zoom(graph->feed.view, pow(zoom_step, steps), isnan(anchor) ? 0.5 : anchor);
}

static gboolean on_scroll(KyGraph *graph, double dx, double dy, GtkEventController *controller)
{
    dx = ky_input_count_notches(controller, dx);
    dy = ky_input_count_notches(controller, dy);
    if (gtk_event_controller_get_current_event_state(controller) & GDK_SHIFT_MASK ||
        fabs(dx) > fabs(dy))
        ky_time_view_scroll(graph->feed.view, (dx + dy) * scroll_step);
    else
        zoom(graph, dy);
    return GDK_EVENT_STOP;
}

static void on_pressed(KyGraph *graph, int press_count, double x, double y)
{
    gtk_widget_grab_focus(GTK_WIDGET(graph));
    graph->dragged_x = 0;
    if (press_count == 2 || gdk_rectangle_contains_point(&graph->live_button, (int)x, (int)y))
        ky_time_view_set_paused(graph->feed.view, FALSE);
}

static void pick(KyGraph *graph, int press_count G_GNUC_UNUSED, double x, double y)
{
    ky_graph_bring_up_to_date(graph);
    const KyPlotted *series = ky_graph_series_at(graph, (int)x, (int)y);
    if (series)
        g_signal_emit_by_name(graph, "series-picked", series->index);
}

static double within_plot(KyGraph *graph, double x)
{
    return CLAMP(x, graph->plot.x, graph->plot.x + graph->plot.width - 1);
}

static void on_drag_begin(KyGraph *graph, double x, double y, GtkEventController *drag)
{
    if (gtk_event_controller_get_current_event_state(drag) & GDK_SHIFT_MASK &&
        ky_graph_shows_time(graph))
        graph->chosen_from_x = within_plot(graph, x);
    else if (is_selectable(graph) && y >= graph->plot.y && !is_on_axis(graph, y) &&
             !gdk_rectangle_contains_point(&graph->live_button, (int)x, (int)y))
        ky_time_selector_press(&graph->feed.selector, graph->feed.view, graph->plot, x);
    graph->is_scrolled_by_drag = !graph->feed.selector.is_pressed;
}

static void on_drag_end(KyGraph *graph, double offset_x, double offset_y G_GNUC_UNUSED,
                        GtkGestureDrag *drag)
{
    double from = graph->chosen_from_x, to = within_plot(graph, from + offset_x), x, y;
    graph->chosen_from_x = NAN;
    ky_time_selector_release(&graph->feed.selector, graph->feed.view);
    gtk_widget_queue_draw(GTK_WIDGET(graph));
    if (fabs(to - from) >= KY_SLIP)
        ky_time_view_set_range(graph->feed.view, ky_graph_time_at(graph, fmin(from, to)),
                               ky_graph_time_at(graph, fmax(from, to)));
    else if (graph->dragged_x == 0 && gtk_gesture_drag_get_start_point(drag, &x, &y))
        pick(graph, 1, x, y);
}

static void on_drag(KyGraph *graph, double offset_x)
{
    if (!isnan(graph->chosen_from_x)) {
        set_crosshair(graph, within_plot(graph, graph->chosen_from_x + offset_x));
        return;
    }
    ky_time_selector_drag(&graph->feed.selector, graph->feed.view, offset_x);
    if (!graph->is_scrolled_by_drag || (graph->dragged_x == 0 && fabs(offset_x) < KY_SLIP))
        return;
    ky_time_view_scroll(graph->feed.view, (graph->dragged_x - offset_x) / graph->plot.width);
    graph->dragged_x = offset_x;
}

static void step_crosshair(KyGraph *graph, int direction)
{
    ky_graph_bring_up_to_date(graph);
    const int stop_count =
        graph->mode == KY_GRAPH_BARS ? (int)MAX(graph->plotted->len, 1) : STOP_COUNT;
    double stride = (double)graph->plot.width / stop_count;
    double stop = floor((graph->crosshair_x - graph->plot.x) / stride) + direction;
    stop = isnan(stop) ? stop_count - 1 : CLAMP(stop, 0, stop_count - 1);
    set_crosshair(graph, graph->plot.x + (stop + 0.5) * stride);
    graph->key_head_ns = KY_NO_TIME;
    graph->is_crosshair_stepped = TRUE;

    g_autofree char *values = ky_graph_describe_crosshair(graph);
    gtk_accessible_update_property(GTK_ACCESSIBLE(graph), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION,
                                   values ? values : graph->empty_text, -1);
}

/* Begins at a crosshair that keys have put somewhere, or with no selection at the end of the view.
 */
static void extend_selection(KyGraph *graph, int direction)
{
    KyTimeView *view = graph->feed.view;
    const gint64 view_end_ns = ky_time_view_get_end_ns(view);
    const gint64 step_ns = (view_end_ns - ky_time_view_get_start_ns(view)) / STOP_COUNT;
    gint64 anchor_ns, head_ns;
    if (graph->is_crosshair_stepped && !isnan(graph->crosshair_x))
        anchor_ns = head_ns = ky_graph_time_at(graph, graph->crosshair_x);
    else if (!ky_time_view_get_selection(view, &anchor_ns, &head_ns))
        anchor_ns = head_ns = view_end_ns;
    if (graph->key_head_ns == anchor_ns || (graph->key_head_ns != head_ns && direction < 0)) {
        const gint64 start_ns = anchor_ns;
        anchor_ns = head_ns;
        head_ns = start_ns;
    }

    gint64 first_ns, last_ns;
    ky_time_view_get_extent(view, &first_ns, &last_ns);
    graph->key_head_ns = CLAMP(head_ns + direction * step_ns, first_ns, last_ns);
    graph->is_crosshair_stepped = FALSE;
    set_crosshair(graph, NAN);
    ky_time_view_select(view, anchor_ns, graph->key_head_ns);
}

static gboolean on_key(KyGraph *graph, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
    KyTimeView *view = graph->feed.view;
    if (state & GDK_ALT_MASK)
        return GDK_EVENT_PROPAGATE;
    if (ky_input_is_menu_key(key, state)) {
        ky_input_ask_for_menu(GTK_WIDGET(graph), graph->plot.x, graph->plot.y);
        return GDK_EVENT_STOP;
    }

    switch (key) {
    case GDK_KEY_Left:
    case GDK_KEY_Right: {
        int direction = key == GDK_KEY_Left ? -1 : 1;
        if (state & GDK_SHIFT_MASK && is_selectable(graph))
            extend_selection(graph, direction);
        else if (state & GDK_CONTROL_MASK)
            step_crosshair(graph, direction);
        else
            ky_time_view_scroll(view, direction * (state & GDK_SHIFT_MASK ? 1 : scroll_step));
        break;
    }
    case GDK_KEY_Page_Up:
    case GDK_KEY_Page_Down:
        if (state & GDK_CONTROL_MASK)
            return GDK_EVENT_PROPAGATE;
        ky_time_view_scroll(view, key == GDK_KEY_Page_Up ? -1 : 1);
        break;
    case GDK_KEY_plus:
    case GDK_KEY_equal:
    case GDK_KEY_KP_Add:
        zoom(graph, -1);
        break;
    case GDK_KEY_minus:
    case GDK_KEY_KP_Subtract:
        zoom(graph, 1);
        break;
    case GDK_KEY_0:
        ky_time_view_fit(view);
        break;
    case GDK_KEY_space:
        ky_time_view_set_paused(view, !ky_time_view_get_paused(view));
        break;
    case GDK_KEY_Home:
        ky_time_view_scroll(view, -INFINITY);
        break;
    case GDK_KEY_End:
        ky_time_view_set_paused(view, FALSE);
        break;
    case GDK_KEY_Escape:
        set_crosshair(graph, NAN);
        return ky_time_selector_clear(&graph->feed.selector, view);
    default:
        return GDK_EVENT_PROPAGATE;
    }
    return GDK_EVENT_STOP;
}

void ky_graph_add_controllers(KyGraph *graph)
{
    GtkWidget *widget = GTK_WIDGET(graph);
    ky_input_follow_pointer(widget, G_CALLBACK(on_motion), G_CALLBACK(on_leave));
    ky_input_add(widget, gtk_event_controller_scroll_new(GTK_EVENT_CONTROLLER_SCROLL_BOTH_AXES),
                 "scroll", G_CALLBACK(on_scroll));
    ky_input_add(widget, gtk_gesture_click_new(), "pressed", G_CALLBACK(on_pressed));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), graph);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), graph);
    ky_input_add(widget, drag, "drag-update", G_CALLBACK(on_drag));
    ky_input_offer_menu(widget, G_CALLBACK(pick));
    ky_input_take_keys(widget, G_CALLBACK(on_key));
}
