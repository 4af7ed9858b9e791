/* Names a graph's series: in its legend, and with their values beside the crosshair. */
#include "widgets/graph_private.h"

#include <math.h>

#include "widgets/i18n.h"

enum { GAP = 6, ENTRY_GAP = 16, MAX_LEGEND_ROWS = 3, MAX_NAME_DIGITS = 48, MAX_TOLD_IN_ORDER = 12 };

static void draw_swatch(KyGraph *graph, KyPaint *paint, const KyPlotted *series, GdkRectangle box)
{
    ky_paint_swatch(paint, ky_graph_is_filled(graph, series) ? KY_SWATCH_FILL : KY_SWATCH_LINE,
                    series->style, box);
}

static int name_width(KyPaint *paint, const KyPlotted *series)
{
    return MIN(ky_paint_text_width(paint, series->name), MAX_NAME_DIGITS * paint->digit_width);
}

static void draw_remainder(KyPaint *paint, guint count, GdkRectangle box)
{
    g_autofree char *text = g_strdup_printf(_("+%u more"), count);
    ky_paint_text(paint, text, box, 0, paint->dim);
}

/* Flows the entries into rows, drawing them if top is not negative. Returns where the next would
 * go. */
static GdkRectangle flow_legend(KyGraph *graph, KyPaint *paint, int top)
{
    guint count = graph->plotted->len;
    if (!graph->show_legend || count == 0)
        return (GdkRectangle){0};

    int right = gtk_widget_get_width(paint->widget) - GAP, row_height = paint->line_height + 2;
    int max_rows = CLAMP(gtk_widget_get_height(paint->widget) / 5 / row_height, 1, MAX_LEGEND_ROWS);
    g_autofree char *widest = g_strdup_printf(_("+%u more"), 999U);
    int x = GAP, row = 0, remainder_width = ky_paint_text_width(paint, widest);
    for (guint i = 0; i < count; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        g_autofree char *scale = ky_graph_describe_plotted_scale(series);

        /* The factor is known only after the layout, so its room cannot depend on it. */
        gboolean noted = series->measure != graph->axes[KY_AXIS_LEFT].measure;
        int note = noted ? ky_paint_text_width(paint, _("right axis")) + GAP : 0;
        int name = name_width(paint, series), width = KY_SWATCH_WIDTH + GAP + name + note;
        if (x > GAP && x + width > right && row + 1 < max_rows) {
            x = GAP;
            row++;
        }
        GdkRectangle box = {x, top + row * row_height, right - x, row_height};
        int reserved = row + 1 == max_rows && i + 1 < count ? ENTRY_GAP + remainder_width : 0;
        if (x > GAP && x + width + reserved > right) {
            if (top >= 0)
                draw_remainder(paint, count - i, box);
            x = right;
            break;
        }
        x += width + ENTRY_GAP;
        if (top < 0)
            continue;

        draw_swatch(graph, paint, series, box);
        box.x += KY_SWATCH_WIDTH + GAP;
        box.width = MIN(name, right - box.x);
        box.x += ky_paint_text(paint, series->name, box, 0, paint->text) + GAP;
        box.width = right - box.x;
        ky_paint_text(paint, scale, box, 0, paint->dim);
    }
    return (GdkRectangle){x, MAX(top, 0) + row * row_height, right - x, row_height};
}

int ky_graph_measure_legend(KyGraph *graph, KyPaint *paint)
{
    const GdkRectangle rest = flow_legend(graph, paint, -1);
    return rest.height > 0 ? rest.y + rest.height + 2 : 0;
}

GdkRectangle ky_graph_draw_legend(KyGraph *graph, KyPaint *paint)
{
    return flow_legend(graph, paint,
                       graph->plot.y + graph->plot.height + paint->line_height + GAP + 2);
}

static gboolean has_crosshair(KyGraph *graph)
{
    return graph->has_data && graph->mode != KY_GRAPH_DISTRIBUTION &&
           graph->crosshair_x >= graph->plot.x &&
           graph->crosshair_x < graph->plot.x + graph->plot.width;
}

static gint64 span_ns(KyGraph *graph)
{
    return ky_time_view_get_end_ns(graph->feed.view) - ky_time_view_get_start_ns(graph->feed.view);
}

static gint64 crosshair_ns(KyGraph *graph)
{
    if (graph->mode == KY_GRAPH_BARS)
        return ky_time_view_get_end_ns(graph->feed.view);
    return ky_graph_time_at(graph, graph->crosshair_x);
}

static char *describe_time(KyGraph *graph)
{
    /* Readings that come quickly need decimals to tell them apart. */
    const GArray *buckets = ky_graph_plotted(graph, 0)->buckets;
    const KyGraphBucket *last =
        buckets->len > 0 ? &g_array_index(buckets, KyGraphBucket, buckets->len - 1) : NULL;
    const gboolean is_quick = last && last->end_ns - last->start_ns < KY_SECOND_NS * 3 / 4;
    gint64 step_ns =
        is_quick || span_ns(graph) < 10 * KY_SECOND_NS ? KY_SECOND_NS / 100 : KY_SECOND_NS;
    g_autofree char *time = ky_time_view_format(graph->feed.view, crosshair_ns(graph), step_ns);
    if (!ky_time_view_is_finished(graph->feed.view))
        return g_steal_pointer(&time);
    g_autofree char *date = ky_time_view_format_date(graph->feed.view, crosshair_ns(graph));
    return g_strconcat(date, " ", time, NULL);
}

static const KyGraphBucket *crossed_bucket(KyGraph *graph, const KyPlotted *series)
{
    gint64 time_ns = crosshair_ns(graph);
    for (guint i = 0; i < series->buckets->len; i++) {
        const KyGraphBucket *bucket = &g_array_index(series->buckets, KyGraphBucket, i);
        if (time_ns >= bucket->start_ns && time_ns < bucket->end_ns)
            return bucket;
    }
    return NULL;
}

static char *describe_value(KyGraph *graph, const KyPlotted *series)
{
    if (graph->mode == KY_GRAPH_BARS)
        return ky_measure_format_steady(series->measure, series->latest);
    const KyGraphBucket *bucket = crossed_bucket(graph, series);
    g_autofree char *mean = ky_measure_format_steady(series->measure, bucket ? bucket->mean : NAN);
    if (!bucket || bucket->maximum == bucket->minimum || graph->compact)
        return g_steal_pointer(&mean);
    g_autofree char *peak = ky_measure_format_steady(series->measure, bucket->maximum);
    return g_strdup_printf(_("%s, peak %s"), mean, peak);
}

typedef struct {
    const KyPlotted *series;
    int rank;
} Ranked;

static int compare_ranks(gconstpointer one, gconstpointer other)
{
    const Ranked *a = one, *b = other;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

/* Of bars, the one at the crosshair. Of more lines than there is room for, the first are the one
 * that is pointed at, the highlighted one, and those that are drawn highest. */
static GArray *list_crossed(KyGraph *graph, guint room)
{
    const gboolean is_bar = graph->mode == KY_GRAPH_BARS, is_crowded = graph->plotted->len > room;
    const int y = is_bar ? graph->plot.y : (int)graph->pointer_y;
    const KyPlotted *pointed =
        is_bar || is_crowded ? ky_graph_series_at(graph, (int)graph->crosshair_x, y) : NULL;
    GArray *listed = g_array_new(FALSE, FALSE, sizeof(Ranked));
    for (guint i = 0; i < graph->plotted->len; i++) {
        const KyPlotted *series = ky_graph_plotted(graph, i);
        const KyGraphBucket *bucket = crossed_bucket(graph, series);
        Ranked entry = {series, G_MAXINT};
        if (series == pointed || series->highlighted)
            entry.rank = G_MININT + (series != pointed);
        else if (bucket)
            entry.rank = ky_graph_value_y(graph, series->axis, bucket->mean * series->factor);
        if (!is_bar || series == pointed)
            g_array_append_val(listed, entry);
    }
    if (is_crowded)
        g_array_sort(listed, compare_ranks);
    return listed;
}

/* What the graph's owner has to say of that time, a line each. */
static GStrv ask_for_notes(KyGraph *graph)
{
    g_autofree char *notes = NULL;
    g_signal_emit_by_name(graph, "describe-time", crosshair_ns(graph), &notes);
    return g_strsplit(notes ? notes : "", "\n", -1);
}

static char *describe(KyGraph *graph, gboolean briefly)
{
    if (!has_crosshair(graph))
        return NULL;
    g_autofree char *time = describe_time(graph);
    GString *text = g_string_new(briefly && graph->plotted->len > 1 ? "" : time);
    g_autoptr(GArray) listed = list_crossed(graph, MAX_TOLD_IN_ORDER);
    for (guint i = 0; i < listed->len; i++) {
        const KyPlotted *series = g_array_index(listed, Ranked, i).series;
        g_autofree char *value = describe_value(graph, series);
        if (!briefly)
            g_string_append_printf(text, "\n%s: ", series->name);
        else if (text->len > 0)
            g_string_append(text, " · ");
        g_string_append(text, value);
    }
    g_auto(GStrv) notes = briefly ? NULL : ask_for_notes(graph);
    for (guint i = 0; notes && notes[i]; i++)
        g_string_append_printf(text, "\n%s", notes[i]);
    return g_string_free(text, FALSE);
}

char *ky_graph_describe_crosshair(KyGraph *graph)
{
    ky_graph_bring_up_to_date(graph);
    return graph->mode == KY_GRAPH_DISTRIBUTION ? ky_graph_describe_distributions(graph)
                                                : describe(graph, FALSE);
}

char *ky_graph_describe_crosshair_briefly(KyGraph *graph)
{
    return describe(graph, TRUE);
}

static void draw_values(KyGraph *graph, KyPaint *paint)
{
    int row_height = paint->line_height + 1, height = gtk_widget_get_height(paint->widget);
    g_auto(GStrv) notes = ask_for_notes(graph);
    int row_count = MAX((height - 2 * GAP) / row_height - 1, 2);
    int note_count = MIN((int)g_strv_length(notes), row_count - (int)MIN(graph->plotted->len, 2));
    guint room = (guint)(row_count - note_count);
    g_autoptr(GArray) listed = list_crossed(graph, room);
    guint count = listed->len, shown = count > room ? room - 1 : count;

    g_autoptr(GPtrArray) values = g_ptr_array_new_with_free_func(g_free);
    int names_width = 0, values_width = 0;
    for (guint i = 0; i < shown; i++) {
        const KyPlotted *series = g_array_index(listed, Ranked, i).series;
        g_ptr_array_add(values, describe_value(graph, series));
        names_width = MAX(names_width, name_width(paint, series));
        values_width = MAX(values_width, ky_paint_text_width(paint, values->pdata[i]));
    }

    int width = KY_SWATCH_WIDTH + names_width + values_width + GAP + ENTRY_GAP;
    for (int i = 0; i < note_count; i++)
        width = MAX(width, ky_paint_text_width(paint, notes[i]));
    GdkRectangle card = {
        .width = MIN(width + 3 * GAP, gtk_widget_get_width(paint->widget)),
        .height = ((int)MIN(count, room) + 1 + note_count) * row_height + 2 * GAP,
    };
    card.x = (int)graph->crosshair_x + 2 * GAP;
    if (card.x + card.width > graph->plot.x + graph->plot.width)
        card.x = MAX(card.x - card.width - 4 * GAP, 0);
    card.y = MAX(MIN(graph->plot.y + GAP, height - card.height), 0);
    ky_paint_rounded_box(paint, card, 6, ky_paint_fade(paint->base, 0.96f));
    ky_paint_outline(paint, card, 6, 1, ky_paint_fade(paint->text, 0.3f));

    GdkRectangle row = {card.x + GAP + 2, card.y + GAP, card.width - 2 * GAP - 4, row_height};
    g_autofree char *time = describe_time(graph);
    ky_paint_text(paint, time, row, 0, paint->dim);
    for (guint i = 0; i < shown; i++) {
        const KyPlotted *series = g_array_index(listed, Ranked, i).series;
        row.y += row_height;
        draw_swatch(graph, paint, series, row);
        GdkRectangle name = {row.x + KY_SWATCH_WIDTH + GAP, row.y,
                             row.width - KY_SWATCH_WIDTH - values_width - 2 * GAP, row_height};
        pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_MIDDLE);
        ky_paint_text(paint, series->name, name, 0, paint->text);
        pango_layout_set_ellipsize(paint->layout, PANGO_ELLIPSIZE_END);
        ky_paint_text(paint, values->pdata[i], row, 1, paint->text);
    }
    if (shown < count) {
        row.y += row_height;
        draw_remainder(paint, count - shown, row);
    }
    for (int i = 0; i < note_count; i++) {
        row.y += row_height;
        ky_paint_text(paint, notes[i], row, 0, paint->text);
    }
}

void ky_graph_draw_crosshair(KyGraph *graph, KyPaint *paint)
{
    if (!has_crosshair(graph))
        return;
    if (!isnan(graph->chosen_from_x)) {
        GdkRectangle range = graph->plot;
        range.x = (int)fmin(graph->chosen_from_x, graph->crosshair_x);
        range.width = (int)fabs(graph->crosshair_x - graph->chosen_from_x);
        ky_paint_box(paint, range, ky_paint_fade(paint->accent, 0.25f));
    }
    if (graph->mode != KY_GRAPH_BARS) {
        GdkRectangle line = {(int)graph->crosshair_x, graph->plot.y, 1, graph->plot.height};
        ky_paint_box(paint, line, ky_paint_fade(paint->text, 0.6f));
    }
    if (!graph->compact && !ky_time_selector_is_at(&graph->feed.selector, graph->crosshair_x))
        draw_values(graph, paint);
}
