/* Shapes, reduced to the one primitive that both back ends draw. Private to widgets/.
 *
 * A span covers one column of device pixels. It is split into four strips, each with its own top
 * and bottom, and a pixel's coverage is the mean of its strips': that is all the antialiasing.
 * The number of spans depends on the width in pixels, never on the amount of data.
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/palette.h"

enum { KY_STRIPS_PER_PIXEL = 4 };

typedef struct {
    float x;
    float top[KY_STRIPS_PER_PIXEL], bottom[KY_STRIPS_PER_PIXEL];
} KyPixelSpan;

typedef struct {
    GdkRGBA color;
    guint64 hatch;     /* see ky_palette_hatch() */
    float hatch_alpha; /* replaces the colour's alpha on the hatching */
} KyInk;

typedef struct {
    KyInk ink;
    guint first_span, span_count;
} KyInkLayer;

typedef struct {
    int width, height; /* in device pixels */
    int scale;
    KyPixelSpan *spans;
    guint span_count, span_capacity;
    GArray *layers;
} KyGeometry;

/* The size, like every coordinate below, is in logical pixels. */
KyGeometry *ky_geometry_new(int width, int height, int scale);
void ky_geometry_free(KyGeometry *geometry); /* accepts NULL */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(KyGeometry, ky_geometry_free)

/* What is added next is drawn in this ink, over everything so far. */
void ky_geometry_set_ink(KyGeometry *geometry, KyInk ink);

/* Strips count from the left edge and must be added left to right within a shape. One with a NAN
 * or no height is skipped. */
void ky_geometry_add_strip(KyGeometry *geometry, int strip, float top, float bottom);

/* The same for whole pixels' strips in a row, from the first of a pixel on. */
void ky_geometry_add_strips(KyGeometry *geometry, int first_strip, const float *tops,
                            const float *bottoms, int count);

void ky_geometry_add_box(KyGeometry *geometry, float left, float top, float right, float bottom);
void ky_geometry_add_marker(KyGeometry *geometry, KyMarker marker, float x, float y, float radius);

/* The corners of a convex shape, in order. */
void ky_geometry_add_polygon(KyGeometry *geometry, const graphene_point_t *corners, gsize count);
void ky_geometry_add_segment(KyGeometry *geometry, float x0, float y0, float x1, float y1,
                             float width);

/* The ink that fills a series' bar or its part of a stack. */
KyInk ky_ink_for_fill(GdkRGBA color, guint style);

/* What has ink. Under a line that stays high, most of that is one colour and needs no image. */
typedef struct {
    cairo_surface_t *image; /* the caller's; NULL if nothing has ink */
    GdkRectangle area;      /* of the image */
    GdkRectangle base;      /* right below it, and often without height */
    GdkRGBA base_color;
} KyRaster;

/* The software back end. */
KyRaster ky_geometry_rasterize(const KyGeometry *geometry);
