/* A chart over a KyTimeline's range. Used on the GTK thread only.
 *
 * It asks for nothing: its owner listens to the timeline's "range-changed" and to
 * "plot-width-changed", computes data elsewhere, and sets it. Until then the old data stays on
 * show, rescaled. Gutters are fixed, so charts of one width line up with each other and with a
 * KyTimeRuler. docs/widgets.md lists the keys and gestures.
 *
 * Signals:
 *   plot-width-changed (int width)      From an idle callback, also after the first layout
 *   context-menu (double x, double y)   Right click, Menu or Shift+F10; in the widget's coordinates
 *   series-clicked (guint index, gboolean is_overlay)
 *                                       A click on a lane or a legend entry, or Space
 */
#pragma once

#include <gtk/gtk.h>

#include "widgets/chart/chart_data.h"

#define KY_TYPE_CHART (ky_chart_get_type())
G_DECLARE_FINAL_TYPE(KyChart, ky_chart, KY, CHART, GtkWidget)

GtkWidget *ky_chart_new(KyTimeline *timeline);

/* Has no axes, legend or input. It shows the timeline's whole extent, and its highlight. */
GtkWidget *ky_chart_new_thumbnail(KyTimeline *timeline);

void ky_chart_set_timeline(KyChart *chart, KyTimeline *timeline);

/* NULL empties the chart. Lanes keep their scroll position, but for showing a newly emphasized
 * one. */
void ky_chart_set_data(KyChart *chart, const KyChartData *data);

/* Drawn over the data; NULL removes it. Values become lines and points stay points, both read from
 * the right axis. Lanes become one strip along the top. */
void ky_chart_set_overlay(KyChart *chart, const KyChartData *overlay);

/* Each replaces the earlier ones with a copy. Lit spans are the times of a table's selected rows;
 * they may overlap, and a moment is lit a pixel wide. */
void ky_chart_set_warnings(KyChart *chart, const KyChartWarning *warnings, gsize count);
void ky_chart_set_lit_spans(KyChart *chart, const KyTimelineSpan *spans, gsize count);

/* The accessible name. It is not drawn. */
void ky_chart_set_title(KyChart *chart, const char *title);

/* Shown when there is nothing to draw and the chart is not busy. At first "No data". */
void ky_chart_set_empty_text(KyChart *chart, const char *text);

/* Says that new data is on its way. Over old data the cue shows only if the wait lasts. */
void ky_chart_set_busy(KyChart *chart, gboolean busy);

/* In logical pixels; 0 before the first layout. */
int ky_chart_get_plot_width(KyChart *chart);

/* In the widget's coordinates. A series' area is its lane's name or its legend entry, and is empty
 * if that is not in view. */
GdkRectangle ky_chart_get_plot_area(KyChart *chart);
GdkRectangle ky_chart_get_series_area(KyChart *chart, guint index);

/* The index of the series whose lane or legend entry is at a position, or -1. */
int ky_chart_get_series_at(KyChart *chart, double x, double y);

/* The tooltip's text, a line for each row, or NULL. The caller frees it. */
char *ky_chart_describe_crosshair(KyChart *chart);
