/* Finds the series of each of a plot's rows, and adds it to them. */
#include "table/scan.h"
#include "view/plotter.h"

static void meet_counter(KyPlotter *plotter, KyPlotUnit unit)
{
    plotter->has_mixed_units |= plotter->has_counter_unit && unit != plotter->data->unit;
    plotter->has_counter_unit = true;
    plotter->data->unit = unit;
}

/* Returns how many series have the row, and sets their paths' indexes. */
static size_t find_series(KyPlotter *plotter, uint32_t row, const uint32_t **indexes,
                          uint32_t *only)
{
    const KyPlotData *data = plotter->data;
    const size_t count = ky_matcher_match(plotter->matcher, row, indexes);
    if (count == 1 || (count > 1 && (data->plot == KY_PLOT_LINES || data->plot == KY_PLOT_GANTT)))
        return count;
    *only = (uint32_t)data->paths.count;
    for (size_t i = 0, most = 0; i < count; i++) {
        const size_t step_count = data->paths.items[(*indexes)[i]].steps.count;
        /* Of equally narrow ones the later is the lighter, if they were ranked. */
        if (i == 0 || step_count > most || (step_count == most && (*indexes)[i] > *only)) {
            *only = (*indexes)[i];
            most = step_count;
        }
    }
    *indexes = only;
    return count > 0 || plotter->has_other;
}

/* What has been read of a batch of rows. */
typedef struct {
    const uint32_t *rows;
    KyReckonedCells *cells; /* by reckoning */
    bool has_paths;
    uint32_t paths[KY_BATCH_ROWS]; /* KY_NONE for a row that is not even in "Other" */
} Batch;

static void add_row(KyPlotter *plotter, const Batch *batch, size_t index)
{
    const uint32_t row = batch->rows[index];
    const uint32_t *indexes = NULL;
    uint32_t only;
    size_t count = 0;
    double value = 0;
    KyTimeRange span = {0};
    KyPlotUnit unit = KY_PLOT_UNIT_NUMBER;
    bool is_drawn = false;
    for (size_t i = 0; i < plotter->reckonings.count; i++) {
        const KyReckoning *reckoning = &plotter->reckonings.items[i];
        if (!plotter->readings)
            is_drawn = ky_reckon(reckoning, &batch->cells[i], index, &value, &span);
        else if (i == 0)
            is_drawn = ky_readings_next(plotter->readings, reckoning, row, batch->cells, index,
                                        &value, &span, &unit);
        if (!is_drawn ||
            !ky_buckets_clip(&plotter->buckets, &(KyTimeRange){span.from_ns, span.to_ns}))
            continue;
        plotter->data->is_empty = false;
        if (batch->has_paths) {
            indexes = &batch->paths[index];
            count = *indexes != KY_NONE;
        } else if (!indexes) {
            count = find_series(plotter, row, &indexes, &only);
        }
        if (plotter->readings && count > 0)
            meet_counter(plotter, unit);
        for (size_t j = 0; j < count; j++) {
            const size_t series = indexes[j] * plotter->reckonings.count + i;
            if (plotter->picker)
                ky_point_picker_offer(plotter->picker, &plotter->data->series.items[series],
                                      (KyPlotPoint){span.from_ns, value * reckoning->scale, row});
            else
                ky_gatherer_add(&plotter->gatherers[series], &plotter->buckets, reckoning, value,
                                span);
        }
    }
}

static void pick_points(const KyPlotter *plotter, const Batch *batch, size_t count)
{
    /* No store can change copies, so they stay in registers. */
    const KyReckoning reckoning = *plotter->reckonings.items;
    const KyPointPicker picker = *plotter->picker;
    for (size_t i = 0; i < count; i++) {
        double value;
        KyTimeRange span;
        if (batch->paths[i] != KY_NONE && ky_reckon(&reckoning, batch->cells, i, &value, &span) &&
            ky_buckets_clip(&picker.buckets, &(KyTimeRange){span.from_ns, span.to_ns}))
            ky_point_picker_offer(
                &picker, &plotter->data->series.items[batch->paths[i]],
                (KyPlotPoint){span.from_ns, value * reckoning.scale, batch->rows[i]});
    }
}

/* Usually a row makes one number for at most one series, which has loops of its own. */
static void add_batch(KyPlotter *plotter, Batch *batch, size_t count)
{
    const KyReckoning *reckonings = plotter->reckonings.items;
    for (size_t i = 0; i < plotter->reckonings.count; i++)
        ky_reckoning_read(&reckonings[i], plotter->table, batch->rows, count, &batch->cells[i]);
    batch->has_paths = ky_matcher_match_batch(plotter->matcher, batch->rows, count, batch->paths);
    const uint32_t other = plotter->has_other ? (uint32_t)plotter->data->paths.count : KY_NONE;
    for (size_t i = 0; batch->has_paths && i < count; i++)
        batch->paths[i] = KY_MIN(batch->paths[i], other);

    if (!batch->has_paths || plotter->readings || plotter->reckonings.count > 1) {
        for (size_t i = 0; i < count; i++)
            add_row(plotter, batch, i);
    } else if (plotter->picker) {
        pick_points(plotter, batch, count);
    } else if (ky_gatherers_add_batch(plotter->gatherers, batch->paths, count, &plotter->buckets,
                                      reckonings, batch->cells)) {
        plotter->data->is_empty = false;
    }
}

static bool scan_rows(KyPlotter *plotter, const KyCancel *cancel, KyError *error)
{
    KyScan *scan = ky_scan_new(plotter->table, &plotter->query, cancel, error);
    if (!scan)
        return false;
    Batch batch = {.cells = ky_alloc(plotter->reckonings.count, sizeof *batch.cells)};
    for (size_t count; (count = ky_scan_next_batch(scan, &batch.rows)) > 0;)
        add_batch(plotter, &batch, count);
    free(batch.cells);
    return ky_scan_finish(scan, error);
}

/* A group's rows have the same keys, so they are all in the series of its first. */
static void add_sketch(KyPlotter *plotter)
{
    const KySketch *sketch = &plotter->sketch;
    plotter->data->is_empty = !sketch->has_drawn;
    for (size_t group = 0; group < sketch->first_rows.count; group++) {
        const uint32_t *indexes;
        uint32_t only;
        const size_t count = find_series(plotter, sketch->first_rows.items[group], &indexes, &only);
        for (size_t j = 0; j < count; j++) {
            for (size_t i = 0; i < plotter->reckonings.count; i++)
                ky_gatherer_merge(&plotter->gatherers[indexes[j] * plotter->reckonings.count + i],
                                  ky_sketch_gatherer(sketch, i, group), &plotter->buckets,
                                  &plotter->reckonings.items[i]);
        }
    }
}

bool ky_plotter_add_rows(KyPlotter *plotter, const KyCancel *cancel, KyError *error)
{
    if (plotter->sketch.first_rows.count > 0)
        add_sketch(plotter);
    else if (!scan_rows(plotter, cancel, error))
        return false;
    if (plotter->data->plot != KY_PLOT_POINTS)
        return true;

    /* Points take another pass, now that their extremes are known. */
    KyPointPicker picker;
    ky_point_picker_init(&picker, &plotter->buckets, plotter->gatherers,
                         plotter->data->series.count);
    plotter->picker = &picker;
    const bool is_done = scan_rows(plotter, cancel, error);
    plotter->picker = NULL;
    ky_point_picker_finish(&picker, plotter->data);
    return is_done;
}
