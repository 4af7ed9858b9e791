/* A saved trace: what it is, and its counters in the graph. */
#pragma once

#include <gtk/gtk.h>

#define KY_TYPE_TRACE_WINDOW (ky_trace_window_get_type())
G_DECLARE_FINAL_TYPE(KyTraceWindow, ky_trace_window, KY, TRACE_WINDOW, GtkApplicationWindow)

/* The file is read on another thread, which closing the window cancels. */
GtkWindow *ky_trace_window_new(GtkApplication *application, const char *path);
