/* Gathers each group's rows while a pivot ranks the groups, before it is known which of them are
 * drawn. That spares a plot its own pass over the table, unless there are too many groups.
 */
#pragma once

#include "view/plot_inner.h"

typedef struct {
    const KyTable *table;
    const KyBuckets *buckets;
    const KyReckoning *reckonings;
    size_t reckoning_count, group_limit;

    KY_ARRAY(uint32_t) first_rows; /* of each group; none unless the sketch has every row */
    KyGatherer *gatherers;         /* by reckoning and then group */
    bool has_drawn, is_given_up;
} KySketch;

/* It borrows all three. Returns the watcher that fills it. */
KyPivotWatcher ky_sketch_init(KySketch *sketch, const KyTable *table, const KyBuckets *buckets,
                              const KyReckoning *reckonings, size_t reckoning_count);
void ky_sketch_clear(KySketch *sketch); /* accepts a zeroed one */

static inline KyGatherer *ky_sketch_gatherer(const KySketch *sketch, size_t reckoning, size_t group)
{
    return &sketch->gatherers[reckoning * sketch->group_limit + group];
}
