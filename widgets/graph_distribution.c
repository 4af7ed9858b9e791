/* A graph's distributions: for each series a small histogram, on an axis of its own. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/distribution.h"
#include "widgets/i18n.h"

enum { GAP = 6, CELL_GAP = 24, BINS_PER_STEP = 8, MIN_CELL_LINES = 7, MIN_CELL_DIGITS = 50 };

static const int percentiles[KY_PERCENTILE_COUNT] = {50, 90, 95, 99};

static void read_spread(KyGraph *graph, const KyPlotted *series, int width, KySpread *spread)
{
    KyTimeView *view = graph->feed.view;
    g_autoptr(GArray) readings = ky_graph_source_get_readings(graph->feed.source, series->index,
                                                              ky_time_view_get_start_ns(view),
                                                              ky_time_view_get_end_ns(view));
    *spread = (KySpread){0};
    if (readings->len == 0)
        return;
    ky_distribution_sort(readings);
    spread->axis = ky_axis_enclose(series->measure, ky_distribution_percentile(readings, 0),
                                   g_array_index(readings, KyWeighted, readings->len - 1).value,
                                   CLAMP(width / 100, 2, KY_MOST_BINS / BINS_PER_STEP - 2));
    spread->bin_count =
        CLAMP(ky_axis_count_steps(&spread->axis) * BINS_PER_STEP, BINS_PER_STEP, KY_MOST_BINS);
    ky_distribution_bin(readings, spread->axis.low, spread->axis.high, spread->shares,
                        spread->bin_count);
    for (int i = 0; i < KY_PERCENTILE_COUNT; i++)
        spread->percentiles[i] = ky_distribution_percentile(readings, percentiles[i]);
}

/* With more series than room, the page that has the highlighted one is shown. */
void ky_graph_read_distributions(KyGraph *graph, KyPaint *paint)
{
    const GdkRectangle plot = graph->plot;
    const int count = (int)graph->plotted->len;
    const int most_rows = MAX(plot.height / (MIN_CELL_LINES * paint->line_height), 1);
    const int most_columns = MAX(plot.width / (MIN_CELL_DIGITS * paint->digit_width), 1);
    const int columns = CLAMP((count + most_rows - 1) / most_rows, 1, most_columns);
    const int rows = CLAMP((count + columns - 1) / columns, 1, most_rows), room = rows * columns;
    int first = 0;
    for (int i = 0; i < count; i++) {
        if (ky_graph_plotted(graph, (guint)i)->highlighted)
            first = MIN(i / room * room, MAX(count - room, 0));
    }

    g_array_set_size(graph->spreads, (guint)MIN(count, room));
    graph->has_data = FALSE;
    const int width = (plot.width + CELL_GAP) / columns, height = plot.height / rows;
    for (int i = 0; i < (int)graph->spreads->len; i++) {
        KySpread *spread = &g_array_index(graph->spreads, KySpread, i);
        read_spread(graph, ky_graph_plotted(graph, (guint)(first + i)), width, spread);
        spread->position = (guint)(first + i);
        spread->cell = (GdkRectangle){plot.x + i % columns * width, plot.y + i / columns * height,
                                      width - CELL_GAP, height - GAP};
        graph->has_data |= spread->bin_count > 0 || count > room;
    }
}

static int value_x(const KySpread *spread, double value)
{
    const double fraction = (value - spread->axis.low) / (spread->axis.high - spread->axis.low);
    return spread->cell.x + (int)lround(fraction * (spread->cell.width - 1));
}

static double bin_edge(const KySpread *spread, int bin)
{
    return spread->axis.low + (spread->axis.high - spread->axis.low) * bin / spread->bin_count;
}

static int pointed_bin(KyGraph *graph, const KySpread *spread)
{
    if (isnan(graph->crosshair_x) ||
        !gdk_rectangle_contains_point(&spread->cell, (int)graph->crosshair_x,
                                      (int)graph->pointer_y))
        return -1;
    return ((int)graph->crosshair_x - spread->cell.x) * spread->bin_count / spread->cell.width;
}

static char *describe_percentiles(const KySpread *spread)
{
    GString *text = g_string_new(spread->bin_count > 0 ? NULL : _("No readings in this stretch"));
    for (int i = 0; spread->bin_count > 0 && i < KY_PERCENTILE_COUNT; i++) {
        g_autofree char *value =
            ky_measure_format_steady(spread->axis.measure, spread->percentiles[i]);
        g_string_append_printf(text, "%sp%d %s", i > 0 ? " · " : "", percentiles[i], value);
    }
    return g_string_free(text, FALSE);
}

static char *describe_bin(const KySpread *spread, int bin)
{
    g_autofree char *low = ky_measure_format_tick(spread->axis.measure, bin_edge(spread, bin));
    g_autofree char *high = ky_measure_format_tick(spread->axis.measure, bin_edge(spread, bin + 1));
    g_autofree char *share = ky_measure_format(KY_MEASURE_PERCENT, 100 * spread->shares[bin]);
    return g_strdup_printf(_("%s to %s for %s of the time"), low, high, share);
}

char *ky_graph_describe_distributions(KyGraph *graph)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < graph->spreads->len; i++) {
        const KySpread *spread = &g_array_index(graph->spreads, KySpread, i);
        g_autofree char *figures = describe_percentiles(spread);
        g_string_append_printf(text, "%s%s: %s", i > 0 ? "\n" : "",
                               ky_graph_plotted(graph, spread->position)->name, figures);
    }
    return g_string_free(text, FALSE);
}

static void draw_bins(KyPaint *paint, const KySpread *spread, GdkRectangle area, GdkRGBA color,
                      int pointed)
{
    double tallest = 0;
    for (int bin = 0; bin < spread->bin_count; bin++)
        tallest = fmax(tallest, spread->shares[bin]);
    for (int bin = 0; bin < spread->bin_count; bin++) {
        const int left = value_x(spread, bin_edge(spread, bin));
        const int width = value_x(spread, bin_edge(spread, bin + 1)) - left;
        /* However rare a value was, it shows. */
        const int height = spread->shares[bin] > 0
                               ? MAX((int)(area.height * spread->shares[bin] / tallest), 2)
                               : 0;
        if (bin == pointed)
            ky_paint_box(paint, (GdkRectangle){left, area.y, width, area.height}, paint->rule);
        ky_paint_box(paint,
                     (GdkRectangle){left + 1, area.y + area.height - height, width - 1, height},
                     color);
    }
}

static void draw_axis(KyPaint *paint, const KySpread *spread, GdkRectangle area)
{
    const int bottom = area.y + area.height;
    ky_paint_box(paint, (GdkRectangle){area.x, bottom, area.width, 1},
                 ky_paint_fade(paint->text, 0.3f));
    for (int i = 0, free_x = area.x; i <= ky_axis_count_steps(&spread->axis); i++) {
        const double value = ky_axis_get_tick(&spread->axis, i);
        g_autofree char *text = ky_measure_format_tick(spread->axis.measure, value);
        const int x = value_x(spread, value), width = ky_paint_text_width(paint, text);
        const int left = MAX(MIN(x - width / 2, area.x + area.width - width), area.x);
        ky_paint_box(paint, (GdkRectangle){x, bottom, 1, 4}, ky_paint_fade(paint->text, 0.3f));
        if (left < free_x)
            continue;
        ky_paint_text(paint, text, (GdkRectangle){left, bottom + 3, width, paint->line_height}, 0,
                      paint->dim);
        free_x = left + width + GAP;
    }
}

/* Each has a line, and its name above that unless a lower one's is in the way. */
static void draw_percentiles(KyPaint *paint, const KySpread *spread, GdkRectangle area)
{
    for (int i = 0, free_x = area.x; i < KY_PERCENTILE_COUNT; i++) {
        g_autofree char *name = g_strdup_printf("p%d", percentiles[i]);
        const int x = value_x(spread, spread->percentiles[i]);
        const int width = ky_paint_text_width(paint, name);
        const int left = MAX(MIN(x - width / 2, area.x + area.width - width), area.x);
        ky_paint_box(paint, (GdkRectangle){x, area.y, 1, area.height}, paint->dim);
        if (left < free_x)
            continue;
        ky_paint_text(paint, name,
                      (GdkRectangle){left, area.y - paint->line_height, width, paint->line_height},
                      0, paint->dim);
        free_x = left + width + 2;
    }
}

static void draw_spread(KyGraph *graph, KyPaint *paint, const KySpread *spread)
{
    const KyPlotted *series = ky_graph_plotted(graph, spread->position);
    const int pointed = spread->bin_count > 0 ? pointed_bin(graph, spread) : -1;
    GdkRectangle line = spread->cell;
    line.height = paint->line_height;
    ky_paint_swatch(paint, KY_SWATCH_SOLID, series->style,
                    (GdkRectangle){line.x, line.y, KY_SWATCH_HEIGHT, line.height});
    line.x += KY_SWATCH_HEIGHT + GAP;
    line.width -= KY_SWATCH_HEIGHT + GAP;
    ky_paint_set_font(paint, series->highlighted ? KY_FONT_SMALL_BOLD : KY_FONT_SMALL);
    ky_paint_text(paint, series->name, line, 0, paint->text);
    ky_paint_set_font(paint, KY_FONT_SMALL);
    line.y += line.height;
    g_autofree char *figures =
        pointed >= 0 ? describe_bin(spread, pointed) : describe_percentiles(spread);
    ky_paint_text(paint, figures, line, 0, paint->dim);

    GdkRectangle area = spread->cell;
    area.y += 3 * line.height + 2;
    area.height -= 4 * line.height + 5;
    if (spread->bin_count == 0 || area.height < 4)
        return;
    draw_bins(paint, spread, area,
              ky_paint_fade(ky_palette_color(series->style, paint->dark), 0.8f), pointed);
    draw_axis(paint, spread, area);
    draw_percentiles(paint, spread, area);
}

void ky_graph_draw_distributions(KyGraph *graph, KyPaint *paint)
{
    for (guint i = 0; i < graph->spreads->len; i++)
        draw_spread(graph, paint, &g_array_index(graph->spreads, KySpread, i));
    if (graph->spreads->len == graph->plotted->len)
        return;
    g_autofree char *note = g_strdup_printf(_("%u more; select one in the legend to see it"),
                                            graph->plotted->len - graph->spreads->len);
    GdkRectangle box = graph->plot;
    box.y += box.height - GAP;
    box.height = paint->line_height;
    ky_paint_text(paint, note, box, 1, paint->dim);
}
