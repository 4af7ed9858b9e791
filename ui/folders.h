/* Where the window keeps and looks for traces. */
#pragma once

#include <gtk/gtk.h>

/* It may not exist yet. Any thread may ask, and the caller frees it. */
char *ky_usual_trace_folder(void);
void ky_set_usual_trace_folder(const char *folder); /* NULL for Kymo in the user's documents */

/* Asks where to save recordings. `chosen` is called only with a folder on this machine, and only
 * while the widget is there. */
typedef void KyFolderChosen(gpointer widget, const char *folder);
void ky_choose_trace_folder(gpointer widget, const char *start, KyFolderChosen *chosen);

/* Falls back on the home folder. */
void ky_file_chooser_start_in(GtkFileChooser *chooser, const char *folder);
