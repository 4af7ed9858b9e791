/* Hands what src/view has computed to the widgets that draw it. */
#pragma once

#include "ui/analyzer/document.h"
#include "view/flame.h"
#include "view/lanes.h"
#include "widgets/chart/chart.h"
#include "widgets/chart/flame_graph.h"

/* Gives the style of each series, for ky_chart_feed_plot(). The caller frees them. */
guint *ky_plot_styles(KyDocument *document, const KyPlotData *plot);

typedef void KyChartSetter(KyChart *chart, const KyChartData *data);

/* `emphasized` has a flag for each series, or is NULL. */
void ky_chart_feed_plot(KyChart *chart, KyChartSetter *set, const KyPlotData *plot,
                        const guint *styles, const gboolean *emphasized);
void ky_chart_feed_lanes(KyChart *chart, const KyLanes *lanes);
void ky_chart_feed_losses(KyChart *chart, const KyTrace *trace);
