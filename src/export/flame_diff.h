/* Writes a differential flame graph: as SVG, or as folded stacks with a column for each side. */
#pragma once

#include "analysis/compare/compare.h"
#include "export/export.h"

/* Whether it is one of those two. */
bool ky_export_can_compare(const KyExportFormat *format);

/* The most nodes to ask ky_compare_flames() for. */
size_t ky_export_node_limit(const KyExportFormat *format);

/* Of the request only the format, the destination and the cancel count. The titles are raw. */
bool ky_export_flame_diff(const KyFlameDiff *flame, const char *const titles[KY_SIDE_COUNT],
                          const KyExportRequest *request, KyError *error);
