#pragma once

#include <gtk/gtk.h>

/* Keeps every window light or dark, as the preferences or else the desktop say. Call this once. */
void ky_style_follow_preferences(GApplication *application);
