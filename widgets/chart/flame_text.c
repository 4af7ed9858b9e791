/* What a flame graph says of its nodes: the tooltip, and the status line with its legend. */
#include "widgets/chart/flame_private.h"
#include "widgets/i18n.h"

enum { GAP = 2 * KY_FLAME_PADDING };

static char *describe_weight(KyFlameGraph *graph, double weight)
{
    double percent = 100 * weight / graph->tree.nodes[0].weight;
    g_autofree char *amount = ky_measure_format(graph->measure, weight);
    gboolean is_tiny = percent > 0 && percent < 0.05;
    g_autofree char *share = ky_measure_format(KY_MEASURE_PERCENT, is_tiny ? 0.1 : percent);
    return g_strdup_printf("%s (%s%s)", amount, is_tiny ? "<" : "", share);
}

GArray *ky_flame_graph_make_tooltip(KyFlameGraph *graph, int node)
{
    GArray *tooltip = ky_tooltip_new();
    const KyFlameGraphNode *shown = ky_flame_graph_get_node(graph, node);
    if (!shown)
        return tooltip;
    ky_tooltip_add(tooltip, shown->name, NULL);
    if (graph->look.get_facts) {
        g_auto(GStrv) facts = graph->look.get_facts(graph->look_data, node);
        for (char **fact = facts; *fact; fact += 2)
            ky_tooltip_add(tooltip, fact[0], g_strdup(fact[1]));
        return tooltip;
    }
    ky_tooltip_add(tooltip, _("Total"), describe_weight(graph, shown->weight));
    ky_tooltip_add(tooltip, _("Self"),
                   describe_weight(graph, ky_flame_tree_get_self(&graph->tree, node)));
    if (graph->zoomed > 0 && ky_flame_tree_is_within(&graph->tree, node, graph->zoomed))
        ky_tooltip_add(
            tooltip, _("Of the zoom"),
            ky_measure_format(KY_MEASURE_PERCENT,
                              100 * shown->weight / graph->tree.nodes[graph->zoomed].weight));
    return tooltip;
}

/* At the right end of the line. Returns the width that it takes. */
static int draw_legend(KyFlameGraph *graph, KyPaint *paint, GdkRectangle line)
{
    enum { SWATCH_SIZE = 10 };
    const int whole_width = line.width;
    for (gsize i = G_N_ELEMENTS(graph->look.legend); i-- > 0;) {
        const KyFlameGraphKey *key = &graph->look.legend[i];
        if (!key->text)
            continue;
        line.width -= ky_paint_text(paint, key->text, line, 1, paint->dim);
        line.width -= KY_FLAME_PADDING + SWATCH_SIZE;
        const GdkRectangle swatch = {line.x + line.width, line.y + (line.height - SWATCH_SIZE) / 2,
                                     SWATCH_SIZE, SWATCH_SIZE};
        ky_paint_box(paint, swatch, ky_flame_color(key->rgb));
        ky_paint_outline(paint, swatch, 0, 1, paint->rule);
        line.width -= GAP;
    }
    return whole_width - line.width;
}

/* Under a look, widths are only for drawing, and their sum means nothing. */
static char *describe_matches(KyFlameGraph *graph)
{
    const KyFlameTree *tree = &graph->tree;

    g_autofree char *weight = describe_weight(graph, tree->match_weight);
    return tree->match_count == 0 ? g_strdup(_("No matches"))
           : graph->look.get_summary
               ? g_strdup_printf(KY_PLURAL("%d match", "%d matches", tree->match_count),
                                 tree->match_count)
               : g_strdup_printf(KY_PLURAL("%d match: %s", "%d matches: %s", tree->match_count),
                                 tree->match_count, weight);
}

void ky_flame_graph_draw_status(KyFlameGraph *graph, KyPaint *paint)
{
    const KyFlameTree *tree = &graph->tree;
    GdkRectangle line = {graph->body.x + KY_FLAME_PADDING, graph->body.y + graph->body.height + 2,
                         gtk_widget_get_width(paint->widget) -
                             2 * (graph->body.x + KY_FLAME_PADDING),
                         graph->row_height};
    line.width -= draw_legend(graph, paint, line);
    if (tree->matches) {
        g_autofree char *text = describe_matches(graph);
        ky_paint_set_font(paint, KY_FONT_SMALL_BOLD);
        line.width -= ky_paint_text(paint, text, line, 1, paint->text) + 2 * GAP;
        ky_paint_set_font(paint, KY_FONT_SMALL);
    }

    const int index = graph->selected < 0 ? graph->zoomed : graph->selected;
    const KyFlameGraphNode *node = &tree->nodes[index];
    g_autofree char *weight = graph->look.get_summary
                                  ? graph->look.get_summary(graph->look_data, index)
                                  : describe_weight(graph, node->weight);
    GdkRectangle name = line;
    name.width -= ky_paint_text_width(paint, weight) + GAP;
    int used = ky_paint_text(paint, node->name, name, 0, paint->text) + GAP;
    line.x += used;
    line.width -= used;
    ky_paint_text(paint, weight, line, 0, paint->dim);
}
