/* Where the window keeps and looks for traces. */
#pragma once

#include <gtk/gtk.h>

/* It may not exist yet. The caller frees it. */
char *ky_usual_trace_folder(void);

/* Falls back on the home folder. */
void ky_file_chooser_start_in(GtkFileChooser *chooser, const char *folder);
