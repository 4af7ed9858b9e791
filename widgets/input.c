#include "widgets/input.h"

void ky_input_add(GtkWidget *widget, gpointer controller, const char *signal, GCallback handler)
{
    g_signal_connect_swapped(controller, signal, handler, widget);
    gtk_widget_add_controller(widget, controller);
}

void ky_input_follow_pointer(GtkWidget *widget, GCallback on_motion, GCallback on_leave)
{
    GtkEventController *motion = gtk_event_controller_motion_new();
    g_signal_connect_swapped(motion, "enter", on_motion, widget);
    g_signal_connect_swapped(motion, "leave", on_leave, widget);
    ky_input_add(widget, motion, "motion", on_motion);
}

static void on_state_changed(GtkWidget *widget, GtkStateFlags previous)
{
    GtkStateFlags changed = previous ^ gtk_widget_get_state_flags(widget);
    if (changed & (GTK_STATE_FLAG_FOCUSED | GTK_STATE_FLAG_FOCUS_VISIBLE))
        gtk_widget_queue_draw(widget);
}

void ky_input_take_keys(GtkWidget *widget, GCallback on_key_pressed)
{
    gtk_widget_set_focusable(widget, TRUE);
    g_signal_connect(widget, "state-flags-changed", G_CALLBACK(on_state_changed), NULL);
    ky_input_add(widget, gtk_event_controller_key_new(), "key-pressed", on_key_pressed);
}

void ky_input_follow(gpointer slot, gpointer object, const char *signal, GCallback handler,
                     gpointer listener)
{
    GObject **held = slot;
    if (*held)
        g_signal_handlers_disconnect_by_data(*held, listener);
    g_set_object(held, object);
    if (object)
        g_signal_connect_swapped(object, signal, handler, listener);
}
