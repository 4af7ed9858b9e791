/* What the files that make lanes share. */
#pragma once

#include "view/lanes.h"
#include "view/plot_inner.h"

void ky_lanes_query(const KyPanelView *view, KyTimeRange range, KyQuery *query);

/* Brings the spans and wake-ups of lanes down to the size of pixels. They may come in any order. */
typedef struct KyLanePainter KyLanePainter;

/* It borrows both. The lanes are all there, and all times are in the range. */
KyLanePainter *ky_lane_painter_new(KyLanes *lanes, const KyBuckets *buckets);
void ky_lane_painter_add(KyLanePainter *painter, const uint32_t *lanes, const KyLaneSpan *spans,
                         size_t count);
void ky_lane_painter_wake(KyLanePainter *painter, KyWakeUp wake_up);
void ky_lane_painter_finish(KyLanePainter *painter); /* fills the lanes, and frees it */
