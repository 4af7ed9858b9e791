#include "ui/analyzer/compare/flame.h"

#include "ui/analyzer/compare/figures.h"
#include "widgets/i18n.h"

static const KyFlameDiffNode *node_at(const KyFlameDiff *flame, int node)
{
    return &flame->nodes.items[node];
}

static guint32 get_color(gpointer flame, int node)
{
    return ky_heat_colour(node_at(flame, node)->heat);
}

static char *get_note(gpointer flame, int node)
{
    const KyChange *change = &node_at(flame, node)->change;
    return change->verdict == KY_VERDICT_STEADY ? NULL : ky_change_share_text(change);
}

static char *get_summary(gpointer data, int node)
{
    const KyFlameDiff *flame = data;
    return ky_change_text(&flame->basis, &node_at(flame, node)->change);
}

static void add_fact(GPtrArray *facts, const KyCompareBasis *basis, const char *name, double value,
                     gboolean has_sign)
{
    g_autofree char *figure = ky_figure_text(basis, value, has_sign);
    g_ptr_array_add(facts, g_strdup(name));
    g_ptr_array_add(facts, g_strconcat(figure, " ", basis->unit, NULL));
}

static GStrv get_facts(gpointer data, int index)
{
    const KyFlameDiff *flame = data;
    const KyFlameDiffNode *node = node_at(flame, index);
    const KyChange *change = &node->change;
    GPtrArray *facts = g_ptr_array_new();
    add_fact(facts, &flame->basis, _("Before"), change->before, FALSE);
    add_fact(facts, &flame->basis, _("After"), change->after, FALSE);
    add_fact(facts, &flame->basis, _("Change"), change->after - change->before, TRUE);
    g_autofree char *share = ky_change_share_text(change);
    g_ptr_array_add(facts, g_strdup(_("Relative")));
    g_ptr_array_add(facts, change->verdict == KY_VERDICT_STEADY
                               ? g_strdup_printf(_("%s, steady"), share ? share : "–")
                               : g_strdup(share ? share : "–"));
    if (node->self[KY_BEFORE] > 0 || node->self[KY_AFTER] > 0) {
        add_fact(facts, &flame->basis, _("Self before"), node->self[KY_BEFORE], FALSE);
        add_fact(facts, &flame->basis, _("Self after"), node->self[KY_AFTER], FALSE);
    }
    g_ptr_array_add(facts, NULL);
    return (GStrv)g_ptr_array_free(facts, FALSE);
}

void ky_flame_graph_show_diff(KyFlameGraph *graph, KyFlameDiff *flame)
{
    const KyFlameGraphLook look = {get_color,
                                   get_note,
                                   get_summary,
                                   get_facts,
                                   {{ky_heat_colour(-1), _("gone")},
                                    {ky_heat_colour(-0.5), _("less")},
                                    {ky_heat_colour(0), _("steady")},
                                    {ky_heat_colour(0.5), _("more")},
                                    {ky_heat_colour(1), _("new")}}};
    const size_t count = flame ? flame->nodes.count : 0;
    KyFlameGraphNode *nodes = g_new(KyFlameGraphNode, count);
    for (size_t i = 0; i < count; i++) {
        const KyFlameDiffNode *node = &flame->nodes.items[i];
        nodes[i] = (KyFlameGraphNode){node->name, node->depth, node->start, node->width,
                                      i == 0 ? KY_FLAME_GRAPH_NONE : (int)node->parent};
    }
    ky_flame_graph_set_look(graph, flame ? &look : NULL, flame);
    ky_flame_graph_set_nodes(graph, nodes, count, KY_MEASURE_COUNT);
    g_free(nodes);
}
