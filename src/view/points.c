#include "view/points.h"

#include <math.h>

void ky_point_picker_init(KyPointPicker *picker, const KyBuckets *buckets,
                          const KyGatherer *gatherers, size_t gatherer_count)
{
    *picker = (KyPointPicker){*buckets, INFINITY, -INFINITY,
                              ky_alloc(buckets->count / 2 + 1, KY_POINT_LEVELS)};
    for (size_t i = 0; i < gatherer_count; i++) {
        if (gatherers[i].has_points) {
            picker->lowest = KY_MIN(gatherers[i].lowest, picker->lowest);
            picker->highest = KY_MAX(gatherers[i].highest, picker->highest);
        }
    }
}

static int compare_points(const void *a, const void *b)
{
    const KyPlotPoint *left = a, *right = b;
    if (left->time_ns != right->time_ns)
        return left->time_ns < right->time_ns ? -1 : 1;
    return (left->table_row > right->table_row) - (left->table_row < right->table_row);
}

void ky_point_picker_finish(KyPointPicker *picker, KyPlotData *data)
{
    for (size_t i = 0; i < data->series.count; i++) {
        KyPlotSeries *series = &data->series.items[i];
        if (series->points.count > 0)
            qsort(series->points.items, series->points.count, sizeof(KyPlotPoint), compare_points);
    }
    free(picker->taken_spots);
    *picker = (KyPointPicker){0};
}
