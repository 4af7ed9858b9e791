/* A timeline's highlight, selection and hover, drawn and in words. */
#include "widgets/chart/time_control.h"
#include "widgets/i18n.h"

enum { DASH_LENGTH = 4 };

static void draw_edge(KyPaint *paint, GdkRectangle line, GdkRGBA color, gboolean dashed)
{
    int bottom = line.y + line.height, length = dashed ? DASH_LENGTH : line.height;
    for (int y = line.y; y < bottom; y += 2 * length)
        ky_paint_box(paint, (GdkRectangle){line.x, y, 1, MIN(length, bottom - y)}, color);
}

static void draw_mark(const KyTimeScale *scale, KyPaint *paint, KyTimelineSpan span, GdkRGBA edge,
                      gboolean dashed)
{
    GdkRectangle box;
    if (!ky_time_scale_box(scale, span, &box))
        return;
    ky_paint_box(paint, box, ky_paint_fade(edge, dashed ? 0.04f : 0.16f));
    if (span.start_ns >= scale->range.start_ns)
        draw_edge(paint, box, edge, dashed);
    box.x += box.width - 1;
    if (span.end_ns <= scale->range.end_ns)
        draw_edge(paint, box, edge, dashed);
}

void ky_time_marks_tint_highlight(KyTimeline *timeline, const KyTimeScale *scale, KyPaint *paint)
{
    KyTimelineSpan span;
    GdkRectangle box;
    if (ky_timeline_get_highlight(timeline, &span) && ky_time_scale_box(scale, span, &box))
        ky_paint_box(paint, box, (GdkRGBA){1, 0.86f, 0.1f, paint->dark ? 0.14f : 0.24f});
}

void ky_time_marks_draw_highlight(KyTimeline *timeline, const KyTimeScale *scale, KyPaint *paint)
{
    KyTimelineSpan span;
    if (ky_timeline_get_highlight(timeline, &span))
        draw_mark(scale, paint, span, ky_palette_color(4, paint->dark), TRUE);
}

void ky_time_marks_draw_selection(KyTimeline *timeline, const KyTimeScale *scale, KyPaint *paint)
{
    KyTimelineSpan span;
    GdkRGBA color = ky_palette_color(0, paint->dark);
    if (ky_timeline_get_selection(timeline, &span))
        draw_mark(scale, paint, span, color, FALSE);
}

void ky_time_marks_draw_hover(KyTimeline *timeline, const KyTimeScale *scale, KyPaint *paint)
{
    gint64 time_ns;
    GdkRectangle line;
    if (ky_timeline_get_hover(timeline, &time_ns) &&
        ky_time_scale_box(scale, (KyTimelineSpan){time_ns, time_ns}, &line))
        ky_paint_box(paint, line, ky_paint_fade(paint->text, 0.6f));
}

static void describe_span(GString *text, const KyTimeScale *scale, const char *name,
                          KyTimelineSpan span)
{
    g_autofree char *ends = ky_time_scale_format_span(scale, span);
    g_autofree char *length = ky_time_format_length(span);
    g_string_append_printf(text, "%s%s %s (%s)", text->len ? "\n" : "", name, ends, length);
}

char *ky_time_control_describe(const KyTimeControl *control)
{
    GString *text = g_string_new(NULL);
    KyTimelineSpan span;
    describe_span(text, &control->scale, _("Showing"), control->scale.range);
    if (ky_timeline_get_selection(control->timeline, &span))
        describe_span(text, &control->scale, _("Selected"), span);
    if (ky_timeline_get_highlight(control->timeline, &span))
        describe_span(text, &control->scale, _("Highlighted"), span);
    return g_string_free(text, FALSE);
}
