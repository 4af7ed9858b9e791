/* What all windows share: style, shortcuts, and opening files. */
#pragma once

#include <gtk/gtk.h>

#define KY_APPLICATION_ID "org.kymo.Kymo"
#define KY_RESOURCE(name) "/org/kymo/Kymo/" name

/* With no arguments it shows the live window, and otherwise a window for each file. */
GtkApplication *ky_application_new(void);
