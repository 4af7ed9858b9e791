/* A graph of a KyGraphSource's series over a KyTimeView's range. Used on the GTK thread only.
 *
 * The first measure among the visible series gets the left axis and the second the right. Series
 * of any other measure are scaled by a power of ten to the left axis. Only the left axis's series
 * are stacked. The source says which series are hidden or highlighted, and which have a scale of
 * their own: those are drawn against the left axis, and choose no axis.
 *
 * Properties, for GtkBuilder and g_object_set():
 *   source, time-view   A graph starts with no source and a view of its own
 *   selectable          A drag selects in the view, and only one on the time axis scrolls
 *   mode                "line", "area", "stacked", "bars" or "distribution"
 *   title               Also the accessible name
 *   subtitle            Follows the title, for a current value such as "6.1 of 24 GiB"
 *   hint                At the other end of the title's line, if it fits
 *   empty-text          Shown when no data is in view
 *   show-legend         Off at first
 *   compact             No axes, markers or legend, for small graphs
 *
 * Signals:
 *   series-picked (guint index)        A series was clicked
 *   crosshair-moved (gint64 time_ns)   KY_NO_TIME when it has gone
 *   describe-time (gint64 time_ns)     Returns NULL, or lines to show under the crosshair's
 *                                      values, which the graph frees
 *   context-menu (double x, double y)
 *
 * docs/widgets.md lists the keys and gestures.
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/graph_source.h"
#include "widgets/renderer.h"
#include "widgets/time_view.h"

typedef enum {
    KY_GRAPH_LINE,
    KY_GRAPH_AREA,
    KY_GRAPH_STACKED,
    KY_GRAPH_BARS,         /* a bar for each series, of its latest value in view */
    KY_GRAPH_DISTRIBUTION, /* a histogram for each series, with its percentiles */
} KyGraphMode;

#define KY_NO_TIME G_MININT64

#define KY_TYPE_GRAPH_MODE (ky_graph_mode_get_type())
GType ky_graph_mode_get_type(void);

/* A shaded stretch of time. An end of G_MAXINT64 means that it still goes on. */
typedef struct {
    gint64 start_ns, end_ns;
    const char *label;
    gboolean is_warning;
} KyGraphBand;

#define KY_TYPE_GRAPH (ky_graph_get_type())
G_DECLARE_FINAL_TYPE(KyGraph, ky_graph, KY, GRAPH, GtkWidget)

/* Either may be NULL. */
GtkWidget *ky_graph_new(KyGraphSource *source, KyTimeView *view);

void ky_graph_set_mode(KyGraph *graph, KyGraphMode mode);
void ky_graph_set_subtitle(KyGraph *graph, const char *subtitle);
void ky_graph_set_empty_text(KyGraph *graph, const char *text);

/* Fixes the axis of one measure from zero to maximum. A maximum of 0 makes it automatic again. */
void ky_graph_set_maximum(KyGraph *graph, KyMeasure measure, double maximum);

/* Fixes either end of the left axis, whatever its measure. NAN leaves an end automatic. */
void ky_graph_set_range(KyGraph *graph, double low, double high);

/* Gives it the margins that any axes need, so that graphs above each other line up in time. */
void ky_graph_set_aligned(KyGraph *graph, gboolean aligned);

/* Puts the crosshair where another graph has it, or with KY_NO_TIME takes it away. */
void ky_graph_show_crosshair(KyGraph *graph, gint64 time_ns);

/* Replaces the bands with a copy of these. */
void ky_graph_set_bands(KyGraph *graph, const KyGraphBand *bands, guint count);

/* Underlines a stretch, and says what that means at the end of the legend. With a start of
 * KY_NO_TIME there is only the note, which may be NULL. */
void ky_graph_set_reach(KyGraph *graph, gint64 start_ns, gint64 end_ns, const char *note);

/* How a series is plotted, for a legend: "right axis", "×0.001", or "" if it is read from the left
 * axis as it is. The caller frees it. */
char *ky_graph_describe_scale(KyGraph *graph, guint series_index);

/* The time and values under the crosshair, a line each, or NULL. The caller frees it. */
char *ky_graph_describe_crosshair(KyGraph *graph);

/* Where the data was last drawn, in the widget's coordinates. */
GdkRectangle ky_graph_get_plot_area(KyGraph *graph);

/* The back end in use, which is known once the graph is realized. */
KyRenderer ky_graph_get_renderer(KyGraph *graph);
