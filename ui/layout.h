/* Brings a window back as the last of its kind was left, and notes how it is left in turn. */
#pragma once

#include <gtk/gtk.h>

typedef enum {
    KY_WINDOW_LIVE,
    KY_WINDOW_ANALYZER,
    KY_WINDOW_LOG,
    KY_WINDOW_KIND_COUNT
} KyWindowKind;

/* Call this before the window is shown. `pages` may be NULL. */
void ky_window_remember(GtkWindow *window, KyWindowKind kind, GtkStack *pages);

/* A dialog has that of its parent, and any other window that of the live one. */
KyWindowKind ky_window_get_kind(GtkWindow *window);

/* Keeps where the user puts the divider, with the layout of the window that it is in by then. The
 * widget is the GtkPaned, or else is inside it. The name is static, and is stored. */
void ky_divider_remember(gpointer widget, const char *name);
