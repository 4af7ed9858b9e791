#include "widgets/geometry.h"

#include <math.h>

KyGeometry *ky_geometry_new(int width, int height, int scale)
{
    KyGeometry *geometry = g_new(KyGeometry, 1);
    *geometry = (KyGeometry){
        .width = MAX(width, 1) * scale,
        .height = MAX(height, 1) * scale,
        .scale = scale,
        .layers = g_array_new(FALSE, FALSE, sizeof(KyInkLayer)),
    };
    return geometry;
}

void ky_geometry_free(KyGeometry *geometry)
{
    if (!geometry)
        return;
    g_free(geometry->spans);
    g_array_unref(geometry->layers);
    g_free(geometry);
}

void ky_geometry_set_ink(KyGeometry *geometry, KyInk ink)
{
    KyInkLayer layer = {.ink = ink, .first_span = geometry->span_count};
    g_array_append_val(geometry->layers, layer);
}

static KyInkLayer *top_layer(KyGeometry *geometry)
{
    return &g_array_index(geometry->layers, KyInkLayer, geometry->layers->len - 1);
}

static KyPixelSpan *add_span(KyGeometry *geometry)
{
    if (geometry->span_count == geometry->span_capacity) {
        geometry->span_capacity = MAX(2 * geometry->span_capacity, 64);
        geometry->spans = g_renew(KyPixelSpan, geometry->spans, geometry->span_capacity);
    }
    top_layer(geometry)->span_count++;
    return &geometry->spans[geometry->span_count++];
}

void ky_geometry_add_strip(KyGeometry *geometry, int strip, float top, float bottom)
{
    int x = strip / KY_STRIPS_PER_PIXEL, part = strip % KY_STRIPS_PER_PIXEL;
    if (strip < 0 || x >= geometry->width || !(top < bottom))
        return;
    top = MAX(top * (float)geometry->scale, 0);
    bottom = MIN(bottom * (float)geometry->scale, (float)geometry->height);
    if (top >= bottom)
        return;

    KyPixelSpan *span =
        top_layer(geometry)->span_count ? &geometry->spans[geometry->span_count - 1] : NULL;
    if (!span || span->x != (float)x || span->top[part] < span->bottom[part]) {
        /* Unused strips are empty, at a height that does not stretch the span. */
        span = add_span(geometry);
        *span = (KyPixelSpan){(float)x, {top, top, top, top}, {top, top, top, top}};
    }
    span->top[part] = top;
    span->bottom[part] = bottom;
}

void ky_geometry_add_strips(KyGeometry *geometry, int first_strip, const float *tops,
                            const float *bottoms, int count)
{
    const float scale = (float)geometry->scale, height = (float)geometry->height;
    const int end = MIN(count, geometry->width * KY_STRIPS_PER_PIXEL - first_strip);
    for (int i = MAX(-first_strip, 0); i < end; i += KY_STRIPS_PER_PIXEL) {
        const int x = (first_strip + i) / KY_STRIPS_PER_PIXEL;
        KyPixelSpan span = {.x = (float)x};
        int used_count = 0;
        for (int part = 0; part < KY_STRIPS_PER_PIXEL; part++) {
            /* In this order, both let a NAN through. */
            span.top[part] = MAX(0, tops[i + part] * scale);
            span.bottom[part] = MIN(height, bottoms[i + part] * scale);
            used_count += span.top[part] < span.bottom[part];
        }
        if (used_count == KY_STRIPS_PER_PIXEL) {
            *add_span(geometry) = span;
            continue;
        }
        for (int j = i; used_count > 0 && j < i + KY_STRIPS_PER_PIXEL; j++)
            ky_geometry_add_strip(geometry, first_strip + j, tops[j], bottoms[j]);
    }
}

static int strip_at(const KyGeometry *geometry, float x)
{
    return (int)lroundf(x * (float)(geometry->scale * KY_STRIPS_PER_PIXEL));
}

void ky_geometry_add_box(KyGeometry *geometry, float left, float top, float right, float bottom)
{
    for (int strip = strip_at(geometry, left), end = strip_at(geometry, right); strip < end;
         strip++)
        ky_geometry_add_strip(geometry, strip, top, bottom);
}

typedef struct {
    float above, below;
} Reach;

/* How far a marker reaches from its centre line at an offset from its middle, all in radii. */
static Reach marker_reach(KyMarker marker, float offset)
{
    float half = 0, distance = fabsf(offset);
    switch (marker) {
    case KY_MARKER_TRIANGLE_UP:
        return (Reach){1 - 1.8f * distance, 0.8f};
    case KY_MARKER_TRIANGLE_DOWN:
        return (Reach){0.8f, 1 - 1.8f * distance};
    case KY_MARKER_CIRCLE:
        half = sqrtf(fmaxf(0.72f - distance * distance, 0));
        break;
    case KY_MARKER_SQUARE:
        half = distance < 0.75f ? 0.75f : 0;
        break;
    case KY_MARKER_DIAMOND:
        half = 1.05f * (1 - distance);
        break;
    case KY_MARKER_PLUS:
        half = distance < 0.27f ? 1 : 0.27f;
        break;
    case KY_MARKER_BOW_TIE:
        half = 0.1f + 0.8f * distance;
        break;
    case KY_MARKER_TRIANGLE_RIGHT:
        half = 0.55f * (1 - offset);
        break;
    }
    return (Reach){half, half};
}

void ky_geometry_add_marker(KyGeometry *geometry, KyMarker marker, float x, float y, float radius)
{
    int first = strip_at(geometry, x - radius), count = strip_at(geometry, x + radius) - first;
    for (int i = 0; i < count; i++) {
        Reach reach = marker_reach(marker, (float)(2 * i + 1) / (float)count - 1);
        ky_geometry_add_strip(geometry, first + i, y - reach.above * radius,
                              y + reach.below * radius);
    }
}

void ky_geometry_add_polygon(KyGeometry *geometry, const graphene_point_t *corners, gsize count)
{
    float left = INFINITY, right = 0;
    for (gsize i = 0; i < count; i++) {
        left = fminf(left, corners[i].x);
        right = fmaxf(right, corners[i].x);
    }
    int end = MIN(strip_at(geometry, right), geometry->width * KY_STRIPS_PER_PIXEL);
    for (int strip = strip_at(geometry, fmaxf(left, 0)); strip < end; strip++) {
        float x = ((float)strip + 0.5f) / (float)(geometry->scale * KY_STRIPS_PER_PIXEL);
        float top = INFINITY, bottom = -INFINITY;
        for (gsize i = 0; i < count; i++) {
            graphene_point_t from = corners[i], to = corners[(i + 1) % count];
            if ((from.x <= x) == (to.x <= x))
                continue;
            float y = from.y + (to.y - from.y) * (x - from.x) / (to.x - from.x);
            top = MIN(top, y);
            bottom = MAX(bottom, y);
        }
        ky_geometry_add_strip(geometry, strip, top, bottom);
    }
}

void ky_geometry_add_segment(KyGeometry *geometry, float x0, float y0, float x1, float y1,
                             float width)
{
    float length = hypotf(x1 - x0, y1 - y0);
    if (!(length > 0))
        return;
    float dx = (y0 - y1) / length * width / 2, dy = (x1 - x0) / length * width / 2;
    graphene_point_t corners[] = {
        {x0 + dx, y0 + dy}, {x1 + dx, y1 + dy}, {x1 - dx, y1 - dy}, {x0 - dx, y0 - dy}};
    ky_geometry_add_polygon(geometry, corners, G_N_ELEMENTS(corners));
}

KyInk ky_ink_for_fill(GdkRGBA color, guint style)
{
    KyInk ink = {color, ky_palette_hatch(style), color.alpha * 0.85f};
    ink.color.alpha *= ink.hatch ? 0.35f : 0.55f;
    return ink;
}
