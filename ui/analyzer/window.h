/* The analyzer: a window for one trace, which it loads off the GTK thread. */
#pragma once

#include <gtk/gtk.h>

#include "analysis/findings/findings.h"
#include "counter/log.h"

#define KY_TYPE_ANALYZER_WINDOW (ky_analyzer_window_get_type())
G_DECLARE_FINAL_TYPE(KyAnalyzerWindow, ky_analyzer_window, KY, ANALYZER_WINDOW,
                     GtkApplicationWindow)

/* The spelling is for a text log, and may be NULL. */
GtkWindow *ky_analyzer_window_new(GtkApplication *application, const char *path,
                                  const KyLogSpelling *spelling);

/* How a window begins. What is left zero is as usual. */
typedef struct {
    const char *title;      /* any bytes; else the file's name */
    int64_t from_ns, to_ns; /* from the file's start: selected, zoomed to and explained */
    const KyFinding
        *finding;          /* its evidence is in front; its times too are from the file's start */
    gboolean is_temporary; /* the file is deleted once the window closes, and can be saved */
} KyAnalyzerStart;

/* It copies all that it is given. The caller presents the window. */
GtkWindow *ky_analyzer_window_new_at(GtkApplication *application, const char *path,
                                     const KyAnalyzerStart *start);
