/* The line above a chart's plot: its series or the key to its states, its overlay's, its note. */
#include "widgets/chart/chart_private.h"
#include "widgets/i18n.h"

enum { GAP = 6, ENTRY_GAP = 14, SWATCH_WIDTH = 18, MAX_NAME_DIGITS = 28 };

static gboolean lists_series(KyChart *chart, KyChartLayer layer)
{
    return ky_chart_content(chart, layer) &&
           (layer == KY_CHART_OVERLAY || !ky_chart_has_lanes(chart, layer));
}

gboolean ky_chart_has_legend(KyChart *chart)
{
    /* An empty chart keeps the line, so that its plot holds still when data comes. */
    const KyChartSet *set = chart->sets[KY_CHART_MAIN];
    return !set || set->data.kind != KY_CHART_GANTT || set->data.note ||
           chart->sets[KY_CHART_OVERLAY];
}

KySwatch ky_chart_swatch(const KyChart *chart, KyChartLayer layer)
{
    KyChartKind kind = chart->sets[layer]->data.kind;
    if (ky_chart_kind_has_lanes(kind))
        return KY_SWATCH_SOLID;
    if (kind == KY_CHART_POINTS)
        return KY_SWATCH_MARKER;
    if (kind != KY_CHART_LINES && layer == KY_CHART_MAIN)
        return KY_SWATCH_FILL;

    /* Dashes would get lost over other data, and a single line needs none. */
    return layer == KY_CHART_OVERLAY || chart->sets[layer]->data.series_count == 1
               ? KY_SWATCH_UNBROKEN_LINE
               : KY_SWATCH_LINE;
}

static int swatch_width(KyChart *chart, KyChartLayer layer)
{
    return ky_chart_swatch(chart, layer) == KY_SWATCH_LINE ? KY_SWATCH_WIDTH : SWATCH_WIDTH;
}

static int entry_width(KyChart *chart, KyChartLayer layer, gsize series, KyPaint *paint)
{
    int name = ky_paint_text_width(paint, chart->sets[layer]->data.series[series].name);
    return swatch_width(chart, layer) + GAP + MIN(name, MAX_NAME_DIGITS * paint->digit_width);
}

/* Stops counting once past the limit. */
static int measure_entries(KyChart *chart, KyChartLayer layer, KyPaint *paint, int limit)
{
    int width = 0;
    for (gsize i = 0;
         lists_series(chart, layer) && i < chart->sets[layer]->data.series_count && width < limit;
         i++)
        width += entry_width(chart, layer, i, paint) + (i > 0 ? ENTRY_GAP : 0);
    return MIN(width, limit);
}

/* The series at a place in a legend that has no room for all. */
static guint series_at(const KyChartData *data, guint place)
{
    for (gsize i = 0; i < 2 * data->series_count; i++) {
        const gsize series = i % data->series_count;
        if (!data->series[series].listed_first == (i != series) && place-- == 0)
            return (guint)series;
    }
    return 0;
}

/* Returns the width used. */
static int draw_entries(KyChart *chart, KyChartLayer layer, KyPaint *paint, GdkRectangle line)
{
    const KyChartSet *set = chart->sets[layer];
    int x = line.x, right = line.x + line.width, swatch = swatch_width(chart, layer);
    g_autofree char *widest = g_strdup_printf(_("+%u more"), 999U);
    int remainder_width = ENTRY_GAP + ky_paint_text_width(paint, widest);
    gboolean all_fit = measure_entries(chart, layer, paint, line.width + 1) <= line.width;
    for (guint i = 0; i < set->data.series_count; i++) {
        guint index = all_fit ? i : series_at(&set->data, i);
        const KyChartSeries *series = &set->data.series[index];
        int width = entry_width(chart, layer, index, paint);
        int room = right - x - (all_fit || i + 1 == set->data.series_count ? 0 : remainder_width);
        GdkRectangle box = {x, line.y, MIN(width, room), line.height};
        if (width > room && (i > 0 || room < 2 * swatch)) {
            g_autofree char *text =
                g_strdup_printf(_("+%u more"), (guint)set->data.series_count - i);
            box.width = right - x;
            return x - line.x + ky_paint_text(paint, text, box, 0, paint->dim) + ENTRY_GAP;
        }
        KyLegendEntry entry = {{x - 4, box.y, box.width + 8, box.height}, layer, index};
        g_array_append_val(chart->legend, entry);
        if (series->emphasized)
            ky_paint_rounded_box(paint, entry.area, 4, ky_paint_fade(paint->text, 0.1f));
        ky_paint_swatch(paint, ky_chart_swatch(chart, layer), series->style,
                        (GdkRectangle){x, box.y, swatch, box.height});
        x += box.width + ENTRY_GAP;
        box.x += swatch + GAP;
        box.width -= swatch + GAP;
        ky_paint_text(paint, series->name, box, 0, paint->text);
    }
    return x - line.x;
}

/* At the right end of the line, on its axis's side. Returns the width used. */
static int draw_overlay_entries(KyChart *chart, KyPaint *paint, GdkRectangle line)
{
    const char *caption = chart->sets[KY_CHART_OVERLAY]->data.caption;
    int main_width = ky_chart_has_lanes(chart, KY_CHART_MAIN)
                         ? line.width / 2
                         : measure_entries(chart, KY_CHART_MAIN, paint, line.width / 2);
    int room = line.width - main_width - 2 * ENTRY_GAP;
    int entries = measure_entries(chart, KY_CHART_OVERLAY, paint, room);

    g_autofree char *full = g_strdup_printf(_("Right axis, %s:"), caption ? caption : "");
    gboolean is_full = caption && ky_paint_text_width(paint, full) + GAP + entries <= room;
    const char *heading = ky_chart_has_lanes(chart, KY_CHART_OVERLAY) ? _("Top strip:")
                          : is_full                                   ? full
                                                                      : _("Right axis:");
    int heading_width = ky_paint_text_width(paint, heading) + GAP;
    int width = MIN(heading_width + entries, room);
    GdkRectangle box = {line.x + line.width - width, line.y, width, line.height};
    ky_paint_text(paint, heading, box, 0, paint->dim);
    box.x += heading_width;
    box.width -= heading_width;
    draw_entries(chart, KY_CHART_OVERLAY, paint, box);
    return width + 2 * ENTRY_GAP;
}

void ky_chart_draw_legend(KyChart *chart, KyPaint *paint)
{
    g_array_set_size(chart->legend, 0);
    if (!ky_chart_has_legend(chart))
        return;
    GdkRectangle plot = chart->control.scale.area;
    gboolean has_overlay = lists_series(chart, KY_CHART_OVERLAY);

    /* The top labels of the axes reach into the line's lower edge, and it keeps above them. */
    int right = gtk_widget_get_width(paint->widget) - GAP - 2;
    GdkRectangle line = {GAP + 2, 3, right - GAP - 2, paint->line_height + 2};
    if (has_overlay)
        line.width -= draw_overlay_entries(chart, paint, line);

    const KyChartSet *set = ky_chart_content(chart, KY_CHART_MAIN);
    if (!set)
        return;
    gboolean has_key = set->data.kind == KY_CHART_THREADS;
    int note_width = set->data.note ? ky_paint_text_width(paint, set->data.note) : 0;
    int wanted = has_key ? ky_chart_draw_state_key(chart, paint, (GdkRectangle){0})
                         : measure_entries(chart, KY_CHART_MAIN, paint, line.width);
    int indent = plot.x - line.x;
    if (wanted + note_width + ENTRY_GAP <= line.width - indent) {
        line.x += indent;
        line.width -= indent;
    }

    GdkRectangle entries = line;
    entries.width -= MIN(note_width, line.width / 3);
    int used = has_key ? ky_chart_draw_state_key(chart, paint, line)
               : lists_series(chart, KY_CHART_MAIN)
                   ? draw_entries(chart, KY_CHART_MAIN, paint, entries)
                   : 0;
    line.x += used;
    line.width -= used;
    if (line.x + note_width <= plot.x + plot.width)
        line.width = MIN(line.width, plot.x + plot.width - line.x);
    if (line.width >= MIN(note_width, 8 * paint->digit_width))
        ky_paint_text(paint, set->data.note, line, 1, paint->dim);
}

const KyLegendEntry *ky_chart_find_legend_entry(KyChart *chart, double x, double y)
{
    for (guint i = 0; i < chart->legend->len; i++) {
        const KyLegendEntry *entry = &g_array_index(chart->legend, KyLegendEntry, i);
        if (gdk_rectangle_contains_point(&entry->area, (int)x, (int)y))
            return entry;
    }
    return NULL;
}
