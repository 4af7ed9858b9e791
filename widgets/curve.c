#include "widgets/curve.h"

#include <math.h>

/* In logical pixels. */
enum { MIN_RUN_WIDTH = 3, MIN_RANGE_WIDTH = 2, MIN_GAP_WIDTH = 1, MARKER_SPACING = 120 };

KyCurve *ky_curve_new(GdkRectangle area, int scale)
{
    KyCurve *curve = g_new(KyCurve, 1);
    int count = MAX(area.width, 1) * scale * KY_STRIPS_PER_PIXEL;
    float *values = g_new0(float, 4 * (gsize)count);
    *curve = (KyCurve){
        .area = area,
        .high = 1,
        .strips_per_pixel = scale * KY_STRIPS_PER_PIXEL,
        .count = count,
        .mean = values,
        .minimum = values + count,
        .maximum = values + 2 * count,
        .floor = values + 3 * count,
    };
    return curve;
}

void ky_curve_free(KyCurve *curve)
{
    g_free(curve->mean);
    g_free(curve);
}

typedef struct {
    KyCurve *curve;
    gint64 start_ns;
    double strips_per_ns;
    float factor;
} Sampler;

static double position(const Sampler *sampler, gint64 time_ns)
{
    return (double)(time_ns - sampler->start_ns) * sampler->strips_per_ns;
}

static double middle(const Sampler *sampler, const KyGraphBucket *bucket)
{
    return (position(sampler, bucket->start_ns) + position(sampler, bucket->end_ns)) / 2;
}

typedef struct {
    int first, end;
} Strips;

/* The strips from left to right, widened within the area to at least min_width pixels. */
static Strips find_strips(const KyCurve *curve, double left, double right, int min_width)
{
    if (right <= 0 || left >= curve->count)
        return (Strips){0, 0};
    Strips strips = {(int)(MAX(left, 0) + 0.5), (int)(MIN(right, curve->count) + 0.5)};
    int wanted = MIN(min_width * curve->strips_per_pixel, curve->count);
    int missing = wanted - (strips.end - strips.first);
    if (missing > 0) {
        strips.first = CLAMP(strips.first - missing / 2, 0, curve->count - wanted);
        strips.end = strips.first + wanted;
    }
    return strips;
}

static void sample_run(const Sampler *sampler, const KyGraphBucket *first,
                       const KyGraphBucket *last, double limit)
{
    double left = position(sampler, first->start_ns);
    double right = fmax(fmin(position(sampler, last->end_ns), limit), left + 1);
    Strips strips = find_strips(sampler->curve, left, right, MIN_RUN_WIDTH);

    float *means = sampler->curve->mean;
    double from = middle(sampler, first);
    int i = strips.first;
    for (; i < strips.end && i + 0.5 <= from; i++)
        means[i] = first->mean * sampler->factor;
    for (const KyGraphBucket *bucket = first; bucket < last; bucket++) {
        const double to = middle(sampler, bucket + 1);
        const double slope = ((double)bucket[1].mean - bucket->mean) / (to - from);
        for (; i < strips.end && i + 0.5 < to; i++)
            means[i] = (float)(bucket->mean + slope * (i + 0.5 - from)) * sampler->factor;
        from = to;
    }
    for (; i < strips.end; i++)
        means[i] = last->mean * sampler->factor;
}

static void sample_range(const Sampler *sampler, const KyGraphBucket *bucket)
{
    KyCurve *curve = sampler->curve;
    double left = position(sampler, bucket->start_ns), right = position(sampler, bucket->end_ns);

    /* The line alone shows a single reading, unless it is so narrow that the strips may miss it. */
    if (bucket->minimum == bucket->maximum && right - left >= curve->strips_per_pixel)
        return;
    Strips strips = find_strips(curve, left, right, MIN_RANGE_WIDTH);
    curve->has_range = TRUE;
    const float minimum = bucket->minimum * sampler->factor;
    const float maximum = bucket->maximum * sampler->factor;
    for (int i = strips.first; i < strips.end; i++) {
        /* A strip's NAN loses both comparisons. */
        curve->minimum[i] = MIN(curve->minimum[i], minimum);
        curve->maximum[i] = MAX(curve->maximum[i], maximum);
    }
}

void ky_curve_sample(KyCurve *curve, const KyGraphBucket *buckets, guint count, gint64 start_ns,
                     gint64 end_ns, double factor)
{
    for (int i = 0; i < curve->count; i++) {
        curve->mean[i] = curve->minimum[i] = curve->maximum[i] = NAN;
        curve->floor[i] = 0;
    }
    curve->has_range = FALSE;

    Sampler sampler = {curve, start_ns, curve->count / (double)(end_ns - start_ns), (float)factor};
    for (guint i = 0, first = 0; i < count; i++) {
        sample_range(&sampler, &buckets[i]);
        double limit = INFINITY;
        if (i + 1 < count) {
            if (buckets[i + 1].start_ns <= buckets[i].end_ns)
                continue;
            limit = position(&sampler, buckets[i + 1].start_ns) -
                    MIN_GAP_WIDTH * curve->strips_per_pixel;
        }
        sample_run(&sampler, &buckets[first], &buckets[i], limit);
        first = i + 1;
    }
}

void ky_curve_stack(KyCurve *curve, float *stack)
{
    for (int i = 0; i < curve->count; i++) {
        curve->floor[i] = stack[i];
        curve->mean[i] += stack[i];
        curve->minimum[i] += stack[i];
        curve->maximum[i] += stack[i];
        if (isfinite(curve->mean[i]))
            stack[i] = curve->mean[i];
    }
}

static inline float height_of(const KyCurve *curve, double value)
{
    /* In this order, both let a NAN through. */
    const double fraction = MAX(0, (value - curve->low) * (1 / (curve->high - curve->low)));
    return (float)(curve->area.y + curve->area.height * (1 - MIN(1, fraction)));
}

float ky_curve_y(const KyCurve *curve, double value)
{
    return height_of(curve, value);
}

static void find_heights(const KyCurve *curve, const float *restrict values, float *restrict ys)
{
    for (int i = 0; i < curve->count; i++)
        ys[i] = height_of(curve, values[i]);
}

static void add_strips(const KyCurve *curve, KyGeometry *geometry, KyInk ink, const float *tops,
                       const float *bottoms)
{
    ky_geometry_set_ink(geometry, ink);
    ky_geometry_add_strips(geometry, curve->area.x * curve->strips_per_pixel, tops, bottoms,
                           curve->count);
}

static void add_between(const KyCurve *curve, KyGeometry *geometry, KyInk ink, const float *one,
                        const float *other)
{
    float *tops = g_new(float, 2 * (gsize)curve->count), *bottoms = tops + curve->count;
    find_heights(curve, one, tops);
    find_heights(curve, other, bottoms);
    for (int i = 0; i < curve->count; i++) {
        /* A NAN on either side ends up in one of them. */
        const float a = tops[i], b = bottoms[i];
        tops[i] = MIN(a, b);
        bottoms[i] = MAX(b, a);
    }
    add_strips(curve, geometry, ink, tops, bottoms);
    g_free(tops);
}

void ky_curve_add_fill(const KyCurve *curve, KyGeometry *geometry, KyInk ink)
{
    add_between(curve, geometry, ink, curve->mean, curve->floor);
}

/* Finds the heights that the line's centre passes through in each strip, or NAN between dashes. */
static void trace_centre(const KyCurve *curve, guint32 dashes, float *tops, float *bottoms)
{
    const float step = 1 / (float)curve->strips_per_pixel, steepest_dashed = 8 * step;
    float previous = NAN, length = 0;
    find_heights(curve, curve->mean, tops);
    for (int i = 0; i < curve->count; i++) {
        float y = tops[i];
        if (isnan(previous)) {
            /* Starting on a dash keeps a lone reading visible. */
            previous = y;
            length = 0;
        }
        /* A steep stretch is always drawn, or a spike could fall between two dashes. */
        float rise = fabsf(y - previous);
        gboolean drawn = !isnan(y) && (rise > steepest_dashed || dashes >> (int)length % 32 & 1);
        tops[i] = drawn ? MIN(y, previous) : NAN;
        bottoms[i] = drawn ? MAX(y, previous) : NAN;
        length += sqrtf(step * step + rise * rise);
        previous = y;
    }
}

void ky_curve_add_line(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color, float width,
                       guint32 dashes)
{
    KyInk band = {.color = color};
    band.color.alpha *= 0.55f;
    if (curve->has_range)
        add_between(curve, geometry, band, curve->maximum, curve->minimum);

    const int count = curve->count;
    float *centre_tops = g_new(float, 4 * (gsize)count), *centre_bottoms = centre_tops + count;
    float *tops = centre_bottoms + count, *bottoms = tops + count;
    trace_centre(curve, dashes, centre_tops, centre_bottoms);
    for (int i = 0; i < count; i++) {
        tops[i] = INFINITY;
        bottoms[i] = -INFINITY;
    }

    /* The stroke is the centre swept by a round pen. */
    const float radius = width / 2;
    const int reach = (int)(radius * (float)curve->strips_per_pixel - 0.5f);
    for (int offset = -reach; offset <= reach; offset++) {
        const float distance = (float)offset / (float)curve->strips_per_pixel;
        const float half_height = sqrtf(radius * radius - distance * distance);
        for (int i = MAX(-offset, 0), end = MIN(count - offset, count); i < end; i++) {
            /* A NAN loses both comparisons. */
            tops[i] = MIN(centre_tops[i + offset] - half_height, tops[i]);
            bottoms[i] = MAX(centre_bottoms[i + offset] + half_height, bottoms[i]);
        }
    }
    for (int i = 0; i < count; i++)
        tops[i] = isnan(curve->mean[i]) ? NAN : tops[i];
    add_strips(curve, geometry, (KyInk){.color = color}, tops, bottoms);
    g_free(centre_tops);
}

void ky_curve_add_markers(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color, guint style)
{
    /* Counted from the right, where a young graph has its data, and staggered between styles. */
    int stagger = (int)(style % KY_PALETTE_COLOR_COUNT) * MARKER_SPACING / KY_PALETTE_COLOR_COUNT;
    ky_geometry_set_ink(geometry, (KyInk){.color = color});
    for (int x = curve->area.width - 8 - stagger; x > 4; x -= MARKER_SPACING) {
        float y = ky_curve_y(curve, curve->mean[x * curve->strips_per_pixel]);
        ky_geometry_add_marker(geometry, ky_palette_marker(style), (float)(curve->area.x + x), y,
                               4.5f);
    }
}

void ky_curve_add_small_graph(const KyCurve *curve, KyGeometry *geometry, GdkRGBA color)
{
    KyInk fill = {.color = color};
    fill.color.alpha *= 0.25f;
    ky_curve_add_fill(curve, geometry, fill);
    ky_curve_add_line(curve, geometry, color, 1.2f, G_MAXUINT32);
}
