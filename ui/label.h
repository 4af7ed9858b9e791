/* Puts the core's text, which may hold any bytes, on the screen. */
#pragma once

#include <gtk/gtk.h>

#include "base/memory.h"

/* One line of valid UTF-8, escaped as in a terminal. The caller frees it. */
char *ky_displayable(const char *text);

/* The same for each string, a line each. */
char *ky_displayable_lines(const KyStrings *lines);

/* Sets plain text, and hides the label while that is empty or NULL. */
void ky_label_show(GtkLabel *label, const char *text);
