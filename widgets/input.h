/* Connects a widget to the events and objects it listens to, with handlers that take the listener
 * first. Private to widgets/. */
#pragma once

#include <gtk/gtk.h>

/* The widget takes the controller. */
void ky_input_add(GtkWidget *widget, gpointer controller, const char *signal, GCallback handler);

void ky_input_follow_pointer(GtkWidget *widget, GCallback on_motion, GCallback on_leave);

/* Makes the widget focusable, and redraws it when its focus ring comes or goes. */
void ky_input_take_keys(GtkWidget *widget, GCallback on_key_pressed);

/* Lets go of the object in *slot, if any, then holds and listens to the new one, if any. */
void ky_input_follow(gpointer slot, gpointer object, const char *signal, GCallback handler,
                     gpointer listener);
