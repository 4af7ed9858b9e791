/* A differential flame in a flame graph. */
#pragma once

#include "analysis/compare/compare.h"
#include "widgets/chart/flame_graph.h"

/* The graph borrows the flame until the next call. NULL empties it. */
void ky_flame_graph_show_diff(KyFlameGraph *graph, KyFlameDiff *flame);
