/* The software back end. data/shaders/span.frag does the same sums on a GPU. */
#include "widgets/geometry.h"

#include <math.h>

/* Multiplies all four channels by share / 256, two at a time. */
static guint32 scale_pixel(guint32 pixel, guint32 share)
{
    guint32 even = ((pixel & 0xff00ff) * share + 0x800080) >> 8 & 0xff00ff;
    guint32 odd = ((pixel >> 8 & 0xff00ff) * share + 0x800080) & 0xff00ff00;
    return even | odd;
}

static guint32 premultiply(const GdkRGBA *color, float alpha)
{
    float range = 255 * alpha;
    return (guint32)lroundf(range) << 24 | (guint32)lroundf(color->red * range) << 16 |
           (guint32)lroundf(color->green * range) << 8 | (guint32)lroundf(color->blue * range);
}

static guint32 cover(const KyPixelSpan *span, float y)
{
    /* Written without a branch, which no processor could predict on a jagged line. */
    float sum = 0;
    for (int i = 0; i < KY_STRIPS_PER_PIXEL; i++) {
        float top = MAX(span->top[i], y), bottom = MIN(span->bottom[i], y + 1);
        sum += MAX(bottom, top) - top;
    }
    return (guint32)(sum * 256 / KY_STRIPS_PER_PIXEL);
}

static void blend(guint32 *pixel, guint32 ink)
{
    guint32 alpha = ink >> 24;
    *pixel = *pixel ? ink + scale_pixel(*pixel, 256 - alpha - (alpha >> 7)) : ink;
}

/* hatch_rows has, for each row of pixels, that row of the hatch tile. */
static void draw_span(const KyGeometry *geometry, const KyPixelSpan *span, const guint8 *hatch_rows,
                      const guint32 inks[2], guint32 *pixels)
{
    float top = span->top[0], solid_top = top, bottom = span->bottom[0], solid_bottom = bottom;
    for (int i = 1; i < KY_STRIPS_PER_PIXEL; i++) {
        top = MIN(top, span->top[i]);
        solid_top = MAX(solid_top, span->top[i]);
        bottom = MAX(bottom, span->bottom[i]);
        solid_bottom = MIN(solid_bottom, span->bottom[i]);
    }

    int x = (int)span->x, width = geometry->width, hatch_bit = x / geometry->scale % KY_HATCH_SIZE;
    int solid_first = (int)ceilf(solid_top), solid_end = (int)solid_bottom;
    for (int y = (int)top, end = (int)ceilf(bottom); y < end; y++) {
        guint32 ink = inks[hatch_rows[y] >> hatch_bit & 1];
        if (y < solid_first || y >= solid_end)
            ink = scale_pixel(ink, cover(span, (float)y));
        blend(&pixels[y * width + x], ink);
    }
}

GdkTexture *ky_geometry_rasterize(const KyGeometry *geometry)
{
    gsize stride_bytes = (gsize)geometry->width * sizeof(guint32);
    gsize size_bytes = stride_bytes * (gsize)geometry->height;
    guint32 *pixels = g_malloc0(size_bytes);
    guint8 *hatch_rows = g_malloc((gsize)geometry->height);

    for (guint i = 0; i < geometry->layers->len; i++) {
        const KyInkLayer *layer = &g_array_index(geometry->layers, KyInkLayer, i);
        const KyInk *ink = &layer->ink;
        guint32 inks[2] = {premultiply(&ink->color, ink->color.alpha),
                           premultiply(&ink->color, ink->hatch_alpha)};
        for (int y = 0; y < geometry->height; y++)
            hatch_rows[y] =
                (guint8)(ink->hatch >> (y / geometry->scale % KY_HATCH_SIZE * KY_HATCH_SIZE));
        for (guint j = 0; j < layer->span_count; j++) {
            draw_span(geometry, &g_array_index(geometry->spans, KyPixelSpan, layer->first_span + j),
                      hatch_rows, inks, pixels);
        }
    }
    g_free(hatch_rows);

    g_autoptr(GBytes) bytes = g_bytes_new_take(pixels, size_bytes);
    return gdk_memory_texture_new(geometry->width, geometry->height, GDK_MEMORY_DEFAULT, bytes,
                                  stride_bytes);
}
