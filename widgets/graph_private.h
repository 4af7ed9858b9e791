/* What the files of KyGraph share. */
#pragma once

#include "widgets/axis.h"
#include "widgets/geometry_gl.h"
#include "widgets/graph.h"
#include "widgets/graph_feed.h"
#include "widgets/paint.h"

enum { KY_AXIS_LEFT, KY_AXIS_RIGHT, KY_AXIS_COUNT };

/* The geometry reaches this far above and below the plot, so that lines at its edges are whole. */
enum { KY_PLOT_BLEED = 5 };

/* A visible series, as it was when the graph last read its source. */
typedef struct {
    guint index;
    char *name, *caption;
    KyMeasure measure;
    guint style;
    gboolean highlighted;
    int axis;
    gboolean has_own_scale;
    double factor;
    float width;
    GArray *buckets;
    float latest;
} KyPlotted;

enum { KY_PERCENTILE_COUNT = 4, KY_MOST_BINS = 80 };

/* The distribution of a plotted series. */
typedef struct {
    guint position;
    GdkRectangle cell;
    KyAxis axis;
    int bin_count; /* 0 if it has no readings */
    double shares[KY_MOST_BINS], percentiles[KY_PERCENTILE_COUNT];
} KySpread;

struct _KyGraph {
    GtkWidget parent;
    KyGraphFeed feed;

    KyGraphMode mode;
    char *title, *subtitle, *empty_text, *hint;
    gboolean show_legend, compact, aligned;
    double fixed_maximum[KY_MEASURE_BITS_PER_SECOND + 1];
    double range_low, range_high;
    GArray *bands;
    gint64 reach_start_ns, reach_end_ns;
    char *reach_note;

    GArray *plotted, *spreads;
    KyAxis axes[KY_AXIS_COUNT];
    int axis_count;
    gboolean has_data;

    GdkRectangle plot, live_button;
    gboolean dark;
    KyGeometry *geometry;
    GskRenderNode *picture;
    GtkWidget *gl_area;
    KyGlPainter *gl_painter;

    double crosshair_x; /* NAN when there is none */
    double pointer_y, dragged_x;
    double chosen_from_x; /* where a drag that chooses a range began, or NAN */
    gint64 key_head_ns;   /* the edge of the selection that keys last moved, or KY_NO_TIME */
    gboolean is_crosshair_stepped, is_scrolled_by_drag;
};

static inline KyPlotted *ky_graph_plotted(KyGraph *graph, guint position)
{
    return &g_array_index(graph->plotted, KyPlotted, position);
}

static inline gboolean ky_graph_shows_time(KyGraph *graph)
{
    return graph->mode != KY_GRAPH_BARS && graph->mode != KY_GRAPH_DISTRIBUTION;
}

/* graph.c: reads the source if the data, the view or the look has changed. */
void ky_graph_bring_up_to_date(KyGraph *graph);

/* graph_plot.c: from the source to geometry. */
void ky_graph_read_series(KyGraph *graph);
void ky_graph_read_values(KyGraph *graph);
void ky_graph_build_geometry(KyGraph *graph, int scale);
gboolean ky_graph_is_filled(KyGraph *graph, const KyPlotted *series);
char *ky_graph_describe_plotted_scale(const KyPlotted *series);
GdkRectangle ky_graph_bar_slot(KyGraph *graph, guint position);
int ky_graph_value_y(KyGraph *graph, int axis, double value);

/* The series that is drawn at or near a point, or NULL. */
const KyPlotted *ky_graph_series_at(KyGraph *graph, int x, int y);

/* graph_distribution.c */
void ky_graph_read_distributions(KyGraph *graph, KyPaint *paint);
void ky_graph_draw_distributions(KyGraph *graph, KyPaint *paint);
char *ky_graph_describe_distributions(KyGraph *graph);

/* graph_frame.c: what surrounds and underlies the data. */
GdkRectangle ky_graph_lay_out(KyGraph *graph, KyPaint *paint);
gint64 ky_graph_time_at(KyGraph *graph, double x);
void ky_graph_draw_frame(KyGraph *graph, KyPaint *paint);
void ky_graph_draw_labels(KyGraph *graph, KyPaint *paint);

/* graph_legend.c: series named beside their swatches. */
int ky_graph_measure_legend(KyGraph *graph, KyPaint *paint);
GdkRectangle ky_graph_draw_legend(KyGraph *graph, KyPaint *paint); /* returns the room left */
void ky_graph_draw_crosshair(KyGraph *graph, KyPaint *paint);
char *ky_graph_describe_crosshair_briefly(KyGraph *graph);

/* graph_input.c */
void ky_graph_add_controllers(KyGraph *graph);
