/* The software back end. data/shaders/span.frag does the same sums on a GPU.
 *
 * Spans run down the picture, while its pixels lie in rows. So a few columns at a time are drawn
 * lying down, where a span is a run of memory that stays in the cache, and are then stood up.
 */
#include "widgets/geometry.h"

#include <math.h>
#include <string.h>

enum { LANES = 4, BATCH_COLUMNS = 16 };

/* Four neighbouring pixels of a column, the same as pairs of channels, and a number for each. */
typedef guint32 Pixels __attribute__((vector_size(16), aligned(4)));
typedef guint16 Pairs __attribute__((vector_size(16)));
typedef float Floats __attribute__((vector_size(16)));
typedef gint32 Integers __attribute__((vector_size(16)));

/* Multiplies each pixel's channels by its share / 256. */
static Pixels scale_pixels(Pixels pixels, Pixels shares)
{
    const Pairs factors = (Pairs)(shares | shares << 16);
    const Pairs even = (((Pairs)pixels & 0xff) * factors + 0x80) >> 8;
    const Pairs odd = (((Pairs)pixels >> 8) * factors + 0x80) & 0xff00;
    return (Pixels)(even | odd);
}

static Pixels blend(Pixels under, Pixels inks)
{
    const Pixels alphas = inks >> 24;
    return inks + scale_pixels(under, 256 - alphas - (alphas >> 7));
}

static guint32 premultiply(const GdkRGBA *color, float alpha)
{
    float range = 255 * alpha;
    return (guint32)lroundf(range) << 24 | (guint32)lroundf(color->red * range) << 16 |
           (guint32)lroundf(color->green * range) << 8 | (guint32)lroundf(color->blue * range);
}

/* The shares of a span in four pixels, from this one down. */
static Pixels cover(const KyPixelSpan *span, int y)
{
    const graphene_simd4f_t tops =
        graphene_simd4f_add(graphene_simd4f_splat((float)y), graphene_simd4f_init(0, 1, 2, 3));
    const graphene_simd4f_t bottoms = graphene_simd4f_add(tops, graphene_simd4f_splat(1));
    graphene_simd4f_t sums = graphene_simd4f_init_zero();
#pragma GCC unroll 4
    for (int i = 0; i < KY_STRIPS_PER_PIXEL; i++) {
        const graphene_simd4f_t top =
            graphene_simd4f_max(graphene_simd4f_splat(span->top[i]), tops);
        const graphene_simd4f_t bottom =
            graphene_simd4f_min(graphene_simd4f_splat(span->bottom[i]), bottoms);
        sums =
            graphene_simd4f_add(sums, graphene_simd4f_sub(graphene_simd4f_max(bottom, top), top));
    }
    Floats lengths;
    memcpy(&lengths, &sums, sizeof lengths);
    return (Pixels) __builtin_convertvector(lengths * (256.0f / KY_STRIPS_PER_PIXEL), Integers);
}

typedef struct {
    guint32 plain, hatched;
    guint64 hatch;
} Pen;

/* Fills in the inks of a column from its top until they repeat, and returns how many that is. */
static int list_hatched_inks(const Pen *pen, int x, int scale, Pixels *inks)
{
    const guint64 column = pen->hatch >> x / scale % KY_HATCH_SIZE;
    for (int y = 0; y < KY_HATCH_SIZE * scale; y++)
        inks[y / LANES][y % LANES] =
            column >> y / scale * KY_HATCH_SIZE & 1 ? pen->hatched : pen->plain;
    return KY_HATCH_SIZE * scale / LANES;
}

typedef struct {
    float top, bottom;             /* of any strip */
    float solid_top, solid_bottom; /* of all strips */
} Extent;

static inline Extent measure_span(const KyPixelSpan *span)
{
    Extent extent = {span->top[0], span->bottom[0], span->top[0], span->bottom[0]};
#pragma GCC unroll 4
    for (int i = 1; i < KY_STRIPS_PER_PIXEL; i++) {
        extent.top = MIN(extent.top, span->top[i]);
        extent.bottom = MAX(extent.bottom, span->bottom[i]);
        extent.solid_top = MAX(extent.solid_top, span->top[i]);
        extent.solid_bottom = MIN(extent.solid_bottom, span->bottom[i]);
    }
    return extent;
}

static void draw_span(const KyPixelSpan *span, const Pixels *inks, int ink_count, Pixels *column,
                      int column_length)
{
    const Extent extent = measure_span(span);
    const int first = (int)extent.top / LANES;
    const int last = MIN((int)extent.bottom / LANES, column_length - 1);
    const int last_ragged = (int)extent.solid_top / LANES;
    const int solid_end = (int)extent.solid_bottom / LANES;
    for (int i = first, phase = ink_count > 1 ? first % ink_count : 0; i <= last; i++) {
        const gboolean is_solid = i > last_ragged && i < solid_end;
        column[i] = blend(column[i], is_solid ? inks[phase]
                                              : scale_pixels(inks[phase], cover(span, i * LANES)));
        phase = phase + 1 < ink_count ? phase + 1 : 0;
    }
}

static Pen *list_pens(const KyGeometry *geometry)
{
    Pen *pens = g_new(Pen, geometry->layers->len);
    for (guint i = 0; i < geometry->layers->len; i++) {
        const KyInk *ink = &g_array_index(geometry->layers, KyInkLayer, i).ink;
        pens[i] = (Pen){premultiply(&ink->color, ink->color.alpha),
                        premultiply(&ink->color, ink->hatch_alpha), ink->hatch};
    }
    return pens;
}

/* A stretch of a layer's spans that lie in one batch of columns. */
typedef struct {
    guint layer, first_span, end_span;
    guint next; /* in that batch, or 0 */
} Run;

static guint batch_of(const KyPixelSpan *span, GdkRectangle box)
{
    return (guint)((int)span->x - box.x) / BATCH_COLUMNS;
}

/* The first runs are empty, and each heads the list of one batch, in the order of drawing. */
static GArray *list_runs(const KyGeometry *geometry, GdkRectangle box)
{
    const guint batch_count = (guint)(box.width - 1) / BATCH_COLUMNS + 1;
    GArray *runs = g_array_set_size(g_array_new(FALSE, TRUE, sizeof(Run)), batch_count);
    guint *lasts = g_new(guint, batch_count);
    for (guint i = 0; i < batch_count; i++)
        lasts[i] = i;
    for (guint i = 0; i < geometry->layers->len; i++) {
        const KyInkLayer *layer = &g_array_index(geometry->layers, KyInkLayer, i);
        for (guint next = layer->first_span, end = next + layer->span_count; next < end;) {
            const guint batch = batch_of(&geometry->spans[next], box);
            Run run = {.layer = i, .first_span = next};
            while (next < end && batch_of(&geometry->spans[next], box) == batch)
                next++;
            run.end_span = next;
            g_array_index(runs, Run, lasts[batch]).next = runs->len;
            lasts[batch] = runs->len;
            g_array_append_val(runs, run);
        }
    }
    g_free(lasts);
    return runs;
}

/* In logical pixels. */
static GdkRectangle find_inked_area(const KyGeometry *geometry)
{
    KyPixelSpan reach = geometry->spans[0];
    float right = reach.x;
    for (guint i = 1; i < geometry->span_count; i++) {
        const KyPixelSpan *span = &geometry->spans[i];
        reach.x = MIN(reach.x, span->x);
        right = MAX(right, span->x);
        for (int part = 0; part < KY_STRIPS_PER_PIXEL; part++) {
            reach.top[part] = MIN(reach.top[part], span->top[part]);
            reach.bottom[part] = MAX(reach.bottom[part], span->bottom[part]);
        }
    }
    const Extent extent = measure_span(&reach);
    const int scale = geometry->scale, x = (int)reach.x / scale, y = (int)extent.top / scale;
    return (GdkRectangle){x, y, (int)right / scale + 1 - x,
                          ((int)ceilf(extent.bottom) + scale - 1) / scale - y};
}

/* The logical row from which the first layer alone fills the rest of the area evenly. */
static int find_base_top(const KyGeometry *geometry, GdkRectangle area)
{
    const KyInkLayer *fill = &g_array_index(geometry->layers, KyInkLayer, 0);
    const int scale = geometry->scale, bottom = area.y + area.height;
    if (fill->ink.hatch || fill->span_count != (guint)(area.width * scale))
        return bottom;
    float top = 0;
    for (guint i = 0; i < fill->span_count; i++) {
        const Extent extent = measure_span(&geometry->spans[i]);
        if ((int)geometry->spans[i].x != area.x * scale + (int)i ||
            extent.solid_bottom < (float)(bottom * scale))
            return bottom;
        top = MAX(top, extent.solid_top);
    }
    for (guint i = fill->span_count; i < geometry->span_count; i++) {
        const Extent extent = measure_span(&geometry->spans[i]);
        top = MAX(top, extent.bottom);
    }
    return MAX(((int)ceilf(top) + scale - 1) / scale, area.y + 1);
}

/* As it is rounded in the image, so that no seam shows. */
static GdkRGBA find_base_color(const KyGeometry *geometry)
{
    const GdkRGBA *color = &g_array_index(geometry->layers, KyInkLayer, 0).ink.color;
    const guint32 pixel = premultiply(color, color->alpha);
    const float alpha = (float)(pixel >> 24), range = MAX(alpha, 1);
    return (GdkRGBA){(float)(pixel >> 16 & 0xff) / range, (float)(pixel >> 8 & 0xff) / range,
                     (float)(pixel & 0xff) / range, alpha / 255};
}

static void stand_up(const guint32 *columns, int column_stride, int width, int height,
                     guint32 *rows, int row_stride)
{
    for (int y = 0; y < height; y++, rows += row_stride) {
#pragma GCC unroll 4
        for (int x = 0; x < width; x++)
            rows[x] = columns[x * column_stride + y];
    }
}

/* The box is in device pixels. */
static void draw(const KyGeometry *geometry, GdkRectangle box, guint32 *pixels)
{
    const int column_length = (box.y + box.height) / LANES + 1;
    const gsize batch_bytes = (gsize)column_length * BATCH_COLUMNS * sizeof(Pixels);
    Pixels *batch = g_malloc(batch_bytes);
    Pixels *inks = g_new(Pixels, (gsize)geometry->scale * KY_HATCH_SIZE / LANES);
    Pen *pens = list_pens(geometry);
    g_autoptr(GArray) runs = list_runs(geometry, box);

    for (int done = 0; done < box.width; done += BATCH_COLUMNS) {
        memset(batch, 0, batch_bytes);
        for (const Run *run = &g_array_index(runs, Run, done / BATCH_COLUMNS); run->next;) {
            run = &g_array_index(runs, Run, run->next);
            const Pen *pen = &pens[run->layer];
            inks[0] = (Pixels){0} + pen->plain;
            for (guint i = run->first_span; i < run->end_span; i++) {
                const KyPixelSpan *span = &geometry->spans[i];
                const int x = (int)span->x;
                draw_span(span, inks,
                          pen->hatch ? list_hatched_inks(pen, x, geometry->scale, inks) : 1,
                          batch + (x - box.x - done) * column_length, column_length);
            }
        }
        stand_up((const guint32 *)batch + box.y, column_length * LANES,
                 MIN(box.width - done, BATCH_COLUMNS), box.height, pixels + done, box.width);
    }
    g_free(pens);
    g_free(inks);
    g_free(batch);
}

KyRaster ky_geometry_rasterize(const KyGeometry *geometry)
{
    if (geometry->span_count == 0)
        return (KyRaster){0};
    GdkRectangle area = find_inked_area(geometry);
    const int base_top = find_base_top(geometry, area);
    const GdkRectangle base = {area.x, base_top, area.width, area.y + area.height - base_top};
    area.height -= base.height;

    const int scale = geometry->scale;
    const GdkRectangle box = {area.x * scale, area.y * scale, area.width * scale,
                              area.height * scale};
    cairo_surface_t *image = cairo_image_surface_create(CAIRO_FORMAT_ARGB32, box.width, box.height);
    if (cairo_surface_status(image) != CAIRO_STATUS_SUCCESS)
        return (KyRaster){0};
    draw(geometry, box, (guint32 *)(void *)cairo_image_surface_get_data(image));
    cairo_surface_mark_dirty(image);
    cairo_surface_set_device_scale(image, scale, scale);
    return (KyRaster){image, area, base, find_base_color(geometry)};
}
