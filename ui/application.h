/* What all windows share: style, shortcuts, and opening files. */
#pragma once

#include <gtk/gtk.h>

#define KY_APPLICATION_ID "org.kymo.Kymo"
#define KY_RESOURCE(name) "/org/kymo/Kymo/" name

/* Gives a counter log its window, and anything else the analyzer's, once it has looked at the file.
 */
void ky_open_file(const char *path);

/* With no arguments it shows the live window, and otherwise a window for each file. */
GtkApplication *ky_application_new(void);
