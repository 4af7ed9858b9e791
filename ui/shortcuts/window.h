#pragma once

#include <gtk/gtk.h>

/* The Keyboard Shortcuts window, at the section for its parent, which may be NULL. It is modal. The
 * caller presents it. */
GtkWindow *ky_shortcuts_window_new(GtkWindow *parent);
