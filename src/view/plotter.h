/* A plot while it is made, private to the files that make it. */
#pragma once

#include "view/points.h"
#include "view/sketch.h"

typedef struct {
    const KyTable *table;
    const KyPanelView *view;
    KyPlotData *data;
    KyBuckets buckets;
    KY_ARRAY(KyReckoning) reckonings;
    KY_ARRAY(size_t) graphed; /* which column each of those is */
    KySketch sketch;
    KyQuery query;
    KyMatcher *matcher;
    bool has_other;
    KyGatherer *gatherers; /* by path and then reckoning; "Other" is one more path */
    KyText note;

    KyReadings *readings; /* if the rows are those */
    bool has_counter_unit, has_mixed_units;

    KyPointPicker *picker; /* while points are picked */
} KyPlotter;

/* Fills the gatherers, and the series' points. */
bool ky_plotter_add_rows(KyPlotter *plotter, const KyCancel *cancel, KyError *error);
