/* Translating what the window shows, with gettext. Any thread may. */
#pragma once

#include <glib.h>

#define KY_TEXT_DOMAIN "kymo"

#define _(text) g_dgettext(KY_TEXT_DOMAIN, text)
#define N_(text) text /* in a static table; ky_translated() then gives what to show */
#define KY_PLURAL(one, many, count) g_dngettext(KY_TEXT_DOMAIN, one, many, (gulong)(count))

/* For a text marked with N_(), or one of the core's labels, which data/po/core_labels.c lists. Any
 * other text, and NULL, comes back as it is. */
static inline const char *ky_translated(const char *text)
{
    return text && *text ? g_dgettext(KY_TEXT_DOMAIN, text) : text;
}
