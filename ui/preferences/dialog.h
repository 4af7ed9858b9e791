/* The Preferences dialog. Each change takes effect and is saved at once. */
#pragma once

#include <gtk/gtk.h>

/* There is one at a time. It goes with its parent, which may be NULL. */
void ky_preferences_dialog_show(GtkWindow *parent);
