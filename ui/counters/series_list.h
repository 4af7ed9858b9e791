/* Counter histories as a graph's source. */
#pragma once

#include "event/kymo_events.h"
#include "live/history.h"
#include "widgets/graph.h"
#include "widgets/table_view.h"
#include "widgets/time_view.h"

typedef struct {
    guint64 key; /* a series keeps its colour for as long as this stays listed */
    const char *name;
    KyCounterUnit unit;
    gboolean has_ended;
    const KyHistory *history; /* borrowed until the next replacement; NULL for no data */

    gboolean has_style; /* or the list picks one */
    guint style;
    gboolean is_highlighted;
    int width;           /* 0 for the usual */
    double scale;        /* of the value in its own unit; 0 for none */
    const char *caption; /* optional: see KyGraphSeries */
} KySeriesItem;

#define KY_TYPE_SERIES_LIST (ky_series_list_get_type())
G_DECLARE_FINAL_TYPE(KySeriesList, ky_series_list, KY, SERIES_LIST, GObject)

/* New series take colours from first_style on. */
KySeriesList *ky_series_list_new(KyTimeView *view, guint first_style);

/* Copies the items. Data from since_ns on is new, and with G_MININT64 their looks may be too. */
void ky_series_list_replace(KySeriesList *self, const KySeriesItem *items, guint count,
                            gint64 since_ns);

/* The newest value in view, in the graph's units, or NAN. */
double ky_series_list_get_last(KySeriesList *self, guint index);
