/* Puts the core's text, which may hold any bytes, on the screen. */
#pragma once

#include <gtk/gtk.h>

#include "base/memory.h"

/* One line of valid UTF-8, escaped as in a terminal. The caller frees it. */
char *ky_displayable(const char *text);

/* The same for each notice, a line each. The last comes first: it is the newest, or else about
 * kernel events, which matter more than a missing counter. */
char *ky_displayable_notices(const KyStrings *notices);

/* The same, and with a capital, for the core's messages. */
char *ky_displayable_sentence(const char *text);

/* For a narrow column: a percentage of three digits without its decimal, and NULL for a smaller
 * one. The caller frees it. */
char *ky_narrow_percent(double percent);

/* Sets plain text, and hides the label while that is empty or NULL. */
void ky_label_show(GtkLabel *label, const char *text);
void ky_label_show_sentence(GtkLabel *label, const char *text); /* of any bytes */

/* For a tooltip that changes by itself. Setting one in GTK's way closes whichever is open in the
 * window. NULL means none. */
void ky_tooltip_follow(gpointer widget, const char *text);

/* Such as "3 events lost". The caller frees it. */
char *ky_lost_events_text(guint64 count);

/* Adds to a line of facts that each stand alone, with a dot between them. */
G_GNUC_PRINTF(2, 3) void ky_facts_add(GString *facts, const char *format, ...);
void ky_facts_add_lost(GString *facts, guint64 event_count);
