/* Turns a series' buckets into geometry: the one builder behind every graph. Private to widgets/.
 *
 * A curve holds a value for each strip of its area. The mean runs straight from the middle of one
 * bucket to the middle of the next and is absent in a gap. Where a bucket merges unequal readings,
 * its minimum and maximum are kept too, at a width that can be seen.
 */
#pragma once

#include "widgets/geometry.h"
#include "widgets/graph_source.h"

typedef struct {
    GdkRectangle area; /* in the geometry's logical pixels */
    double low, high;  /* the values at the area's bottom and top; others are clamped */
    int strips_per_pixel, count;
    float *mean, *minimum, *maximum; /* NAN where absent */
    float *floor;                    /* what a fill stands on */
    gboolean has_range;              /* whether any strip has a minimum and a maximum */
} KyCurve;

KyCurve *ky_curve_new(GdkRectangle area, int scale);
void ky_curve_free(KyCurve *curve);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KyCurve, ky_curve_free)

/* Replaces the values with those of the buckets, times factor. */
void ky_curve_sample(KyCurve *curve, const KyGraphBucket *buckets, guint count, gint64 start_ns,
                     gint64 end_ns, double factor);

/* Lifts the curve onto a stack, which has a height for each strip, and adds it to that stack. */
void ky_curve_stack(KyCurve *curve, float *stack);

float ky_curve_y(const KyCurve *curve, double value);

void ky_curve_add_fill(const KyCurve *curve, KyGeometry *geometry, KyInk ink);

/* The line of the mean, over a paler band from minimum to maximum. */
void ky_curve_add_line(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color, float width,
                       guint32 dashes);

void ky_curve_add_markers(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color, guint style);

/* The plain look of a sparkline or a core: a thin line over a pale fill. */
void ky_curve_add_small_graph(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color);
