/* Picking a core and a time in it, by pointer or keyboard, and the card that tells of them. */
#include "widgets/core_grid_private.h"

#include <math.h>

#include "widgets/chart/tooltip.h"
#include "widgets/i18n.h"
#include "widgets/input.h"

enum { CROSSHAIR_STEP_COUNT = 60 };

/* Empty if no core is picked. */
static GArray *make_card(KyCoreGrid *grid)
{
    GArray *card = ky_tooltip_new();
    if (grid->picked == KY_NO_PICK || grid->picked >= (int)grid->cores->len ||
        grid->picked >= (int)ky_graph_feed_count_series(&grid->feed))
        return card;
    KyTimeView *view = grid->feed.view;
    guint index = (guint)grid->picked;
    gint64 start_ns = ky_time_view_get_start_ns(view), end_ns = ky_time_view_get_end_ns(view);
    gint64 time_ns = start_ns + (gint64)(grid->crosshair * (double)(end_ns - start_ns - 1));

    KyGraphBucket bucket = {.mean = NAN};
    ky_graph_source_get_buckets(grid->feed.source, index, time_ns, time_ns + 1, &bucket, 1);
    g_autofree char *time = ky_time_view_format(view, time_ns, KY_SECOND_NS);
    g_autofree char *heading = g_strdup_printf(
        _("Core %s at %s"), g_array_index(grid->cores, KyShownCore, index).name, time);
    ky_tooltip_add(card, heading, ky_measure_format(KY_MEASURE_PERCENT, roundf(bucket.mean)));

    g_autofree char *notes = NULL;
    g_signal_emit_by_name(grid, "describe-time", index, time_ns, &notes);
    g_auto(GStrv) lines = g_strsplit(notes ? notes : "", "\n", -1);
    for (guint i = 0; lines[i]; i++)
        ky_tooltip_add(card, lines[i], NULL);
    return card;
}

char *ky_core_grid_describe_crosshair(KyCoreGrid *grid)
{
    g_autoptr(GArray) card = make_card(grid);
    return ky_tooltip_describe(card);
}

void ky_core_grid_draw_crosshair(KyCoreGrid *grid, KyPaint *paint)
{
    GdkRectangle cell = ky_core_grid_get_cell_area(grid, (guint)grid->picked);
    int x = cell.x + 1 + (int)(grid->crosshair * (cell.width - 3));
    if (ky_core_grid_is_heat_map(grid))
        x = cell.x + cell.width / 2;
    else
        ky_paint_box(paint, (GdkRectangle){x, cell.y, 1, cell.height}, paint->dim);
    g_autoptr(GArray) card = make_card(grid);
    if (card->len > 1 || !ky_core_grid_is_heat_map(grid))
        ky_tooltip_draw(card, paint, x, cell.y);
}

static void pick(KyCoreGrid *grid, int index, double crosshair)
{
    crosshair = ky_core_grid_is_heat_map(grid) ? 1 : CLAMP(crosshair, 0, 1);
    if (index == grid->picked && crosshair == grid->crosshair)
        return;
    grid->picked = index;
    grid->crosshair = crosshair;
    g_autofree char *text = ky_core_grid_describe_crosshair(grid);
    ky_input_describe(GTK_WIDGET(grid), GTK_ACCESSIBLE_PROPERTY_DESCRIPTION, text);
    gtk_widget_queue_draw(GTK_WIDGET(grid));
}

static void on_motion(KyCoreGrid *grid, double x, double y)
{
    for (guint i = 0; i < grid->cores->len; i++) {
        GdkRectangle cell = ky_core_grid_get_cell_area(grid, i);
        cell.width++;
        cell.height++;
        if (gdk_rectangle_contains_point(&cell, (int)x, (int)y)) {
            pick(grid, (int)i, (x - cell.x - 1) / MAX(cell.width - 3, 1));
            if (ky_core_grid_is_selectable(grid) && !grid->feed.selector.is_pressed)
                ky_input_set_cursor(GTK_WIDGET(grid),
                                    ky_time_selector_cursor(grid->feed.view, cell, x));
            return;
        }
    }
    pick(grid, KY_NO_PICK, 1);
}

static void on_leave(KyCoreGrid *grid)
{
    pick(grid, KY_NO_PICK, 1);
}

static void on_drag_begin(KyCoreGrid *grid, double x, double y)
{
    on_motion(grid, x, y);
    if (!ky_core_grid_is_selectable(grid) || grid->picked == KY_NO_PICK)
        return;
    g_auto(KyPaint) paint = ky_paint_begin(GTK_WIDGET(grid), NULL, KY_FONT_SMALL);
    ky_time_selector_press(&grid->feed.selector, grid->feed.view,
                           ky_core_grid_get_plot(grid, &paint, (guint)grid->picked), x);
    gtk_widget_grab_focus(GTK_WIDGET(grid));
}

static void on_drag(KyCoreGrid *grid, double offset_x)
{
    ky_time_selector_drag(&grid->feed.selector, grid->feed.view, offset_x);
}

static void on_drag_end(KyCoreGrid *grid)
{
    ky_time_selector_release(&grid->feed.selector, grid->feed.view);
}

static gboolean on_key(KyCoreGrid *grid, guint key, guint code G_GNUC_UNUSED, GdkModifierType state)
{
    if (key == GDK_KEY_Escape)
        return ky_time_selector_clear(&grid->feed.selector, grid->feed.view);
    if (state & GDK_CONTROL_MASK && (key == GDK_KEY_Left || key == GDK_KEY_Right) &&
        grid->cores->len > 0) {
        pick(grid, MAX(grid->picked, 0),
             grid->crosshair + (key == GDK_KEY_Left ? -1.0 : 1.0) / CROSSHAIR_STEP_COUNT);
        return GDK_EVENT_STOP;
    }

    int count = (int)grid->cores->len, step;
    if (key == GDK_KEY_Left || key == GDK_KEY_Right)
        step = key == GDK_KEY_Left ? -1 : 1;
    else if (key == GDK_KEY_Up || key == GDK_KEY_Down)
        step = key == GDK_KEY_Up ? -grid->column_count : grid->column_count;
    else if (key == GDK_KEY_Home || key == GDK_KEY_End)
        step = (key == GDK_KEY_Home ? 0 : count - 1) - grid->picked;
    else
        return GDK_EVENT_PROPAGATE;

    int index = grid->picked == KY_NO_PICK && key != GDK_KEY_End ? 0 : grid->picked + step;
    if (index >= 0 && index < count)
        pick(grid, index, grid->crosshair);
    return GDK_EVENT_STOP;
}

static void on_focus_changed(KyCoreGrid *grid)
{
    if (!gtk_widget_has_focus(GTK_WIDGET(grid)))
        pick(grid, KY_NO_PICK, 1);
}

void ky_core_grid_add_controllers(KyCoreGrid *grid)
{
    GtkWidget *widget = GTK_WIDGET(grid);
    grid->picked = KY_NO_PICK;
    grid->crosshair = 1;
    ky_input_follow_pointer(widget, G_CALLBACK(on_motion), G_CALLBACK(on_leave));
    GtkGesture *drag = gtk_gesture_drag_new();
    g_signal_connect_swapped(drag, "drag-begin", G_CALLBACK(on_drag_begin), grid);
    g_signal_connect_swapped(drag, "drag-end", G_CALLBACK(on_drag_end), grid);
    ky_input_add(widget, drag, "drag-update", G_CALLBACK(on_drag));
    ky_input_take_keys(widget, G_CALLBACK(on_key));
    g_signal_connect(grid, "notify::has-focus", G_CALLBACK(on_focus_changed), NULL);
}
