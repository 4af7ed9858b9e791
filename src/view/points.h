/* Thins the points of a plot to the first on each spot, which is about two pixels each way. */
#pragma once

#include "view/plot_inner.h"

enum { KY_POINT_LEVELS = 192 };

typedef struct {
    KyBuckets buckets;
    double lowest, highest;
    uint8_t *taken_spots; /* by pair of buckets, and then level */
} KyPointPicker;

/* The gatherers have been given all the points, and so know their extremes. */
void ky_point_picker_init(KyPointPicker *picker, const KyBuckets *buckets,
                          const KyGatherer *gatherers, size_t gatherer_count);

/* The point is in the range. */
static inline void ky_point_picker_offer(const KyPointPicker *picker, KyPlotSeries *series,
                                         KyPlotPoint point)
{
    const double height = (point.value - picker->lowest) / (picker->highest - picker->lowest);
    const size_t level = height > 0 ? (size_t)(int)(KY_MIN(height, 1) * (KY_POINT_LEVELS - 1)) : 0;
    const size_t column = ky_buckets_at(&picker->buckets, point.time_ns) / 2;
    uint8_t *spot = &picker->taken_spots[column * KY_POINT_LEVELS + level];
    if (*spot)
        return;
    KY_ARRAY_PUSH(&series->points, point);
    *spot = true;
}

/* Puts each series' points in time order, and clears the picker. */
void ky_point_picker_finish(KyPointPicker *picker, KyPlotData *data);
