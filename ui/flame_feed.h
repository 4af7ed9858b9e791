/* Hands a flame that src/view has computed to the widget that draws it. */
#pragma once

#include "view/flame.h"
#include "widgets/chart/flame_graph.h"

/* Whether a node is to be left out, so that its children move up to its parent. */
typedef gboolean KyFlameFilter(const KyFlameNode *node);

/* The KyFlameGraphNodes, which borrow the flame's names. The widget has a root of its own, so with
 * a NULL filter the flame's node N is its N + 1. An empty flame has none. */
GArray *ky_flame_list_nodes(const KyFlame *flame, KyFlameFilter *is_left_out);

void ky_flame_graph_feed(KyFlameGraph *graph, const KyFlame *flame, KyFlameFilter *is_left_out);

/* A weight in the plain unit of its measure. */
double ky_weight_value(KyWeighing weighing, int64_t weight);
KyMeasure ky_weight_measure(KyWeighing weighing);
