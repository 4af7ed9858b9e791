#include "ui/flame_feed.h"

#include "widgets/i18n.h"

double ky_weight_value(KyWeighing weighing, int64_t weight)
{
    return (double)weight / (weighing.type == KY_COLUMN_DURATION ? (double)KY_NS_PER_SECOND : 1);
}

KyMeasure ky_weight_measure(KyWeighing weighing)
{
    return weighing.type == KY_COLUMN_DURATION ? KY_MEASURE_SECONDS
           : weighing.type == KY_COLUMN_BYTES  ? KY_MEASURE_BYTES
                                               : KY_MEASURE_COUNT;
}

GArray *ky_flame_list_nodes(const KyFlame *flame, KyFlameFilter *is_left_out)
{
    const KyWeighing weighing = flame->weighing;
    const gsize count = flame->nodes.count;
    GArray *nodes = g_array_new(FALSE, FALSE, sizeof(KyFlameGraphNode));
    const KyFlameGraphNode root = {_("All"), .weight = ky_weight_value(weighing, flame->total)};
    if (count > 0)
        g_array_append_val(nodes, root);
    g_autofree int *places = ky_alloc(count, sizeof *places); /* of each node, or of its parent */
    for (gsize i = 0; i < count; i++) {
        const KyFlameNode *node = &flame->nodes.items[i];
        const int parent = node->parent == KY_NONE ? 0 : places[node->parent];
        const KyFlameGraphNode shown = {node->name, .start = ky_weight_value(weighing, node->start),
                                        ky_weight_value(weighing, node->weight), parent};
        const gboolean is_shown = !is_left_out || !is_left_out(node);
        places[i] = is_shown ? (int)nodes->len : parent;
        if (is_shown)
            g_array_append_val(nodes, shown);
    }
    return nodes;
}

void ky_flame_graph_feed(KyFlameGraph *graph, const KyFlame *flame, KyFlameFilter *is_left_out)
{
    g_autoptr(GArray) nodes = ky_flame_list_nodes(flame, is_left_out);
    ky_flame_graph_set_nodes(graph, (KyFlameGraphNode *)(gpointer)nodes->data, nodes->len,
                             ky_weight_measure(flame->weighing));
}
