#include "view/sketch.h"

/* Of all gatherers together, for about 50 MB. More than the table has rows would save no time. */
enum { MAX_BUCKET_COUNT = 1 << 20 };

/* Returns false if there are too many. */
static bool meet_groups(KySketch *sketch, const uint32_t *rows, const uint32_t *groups,
                        size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (groups[i] < sketch->first_rows.count)
            continue;
        if (groups[i] == sketch->group_limit)
            return false;
        KY_ARRAY_PUSH(&sketch->first_rows, rows[i]);
    }
    return true;
}

static void see(void *context, const uint32_t *rows, const uint32_t *groups, size_t count)
{
    KySketch *sketch = context;
    if (sketch->is_given_up || !meet_groups(sketch, rows, groups, count)) {
        ky_sketch_clear(sketch);
        return;
    }
    for (size_t i = 0; i < sketch->reckoning_count; i++) {
        KyReckonedCells cells;
        ky_reckoning_read(&sketch->reckonings[i], sketch->table, rows, count, &cells);
        sketch->has_drawn |=
            ky_gatherers_add_batch(ky_sketch_gatherer(sketch, i, 0), groups, count, sketch->buckets,
                                   &sketch->reckonings[i], &cells);
    }
}

KyPivotWatcher ky_sketch_init(KySketch *sketch, const KyTable *table, const KyBuckets *buckets,
                              const KyReckoning *reckonings, size_t reckoning_count)
{
    const size_t group_limit =
        KY_MIN(table->row_count, MAX_BUCKET_COUNT) / buckets->count / reckoning_count;
    *sketch = (KySketch){
        table,       buckets,
        reckonings,  reckoning_count,
        group_limit, .gatherers = ky_alloc(reckoning_count * group_limit, sizeof(KyGatherer))};
    return (KyPivotWatcher){see, sketch};
}

void ky_sketch_clear(KySketch *sketch)
{
    for (size_t i = 0; i < sketch->reckoning_count; i++) {
        for (size_t group = 0; group < sketch->first_rows.count; group++)
            ky_gatherer_clear(ky_sketch_gatherer(sketch, i, group));
    }
    free(sketch->gatherers);
    KY_ARRAY_CLEAR(&sketch->first_rows);
    *sketch = (KySketch){.is_given_up = true};
}
