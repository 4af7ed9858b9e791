#include "export/readings.h"

#include <math.h>

#include "table/batch.h"

#define FILETIME_PER_MS (KY_FILETIME_PER_SECOND / 1000)

/* Reads the job's rows from the first on, as many as a batch has. Returns how many that is. */
static size_t read_batch(const KyExportJob *job, size_t first, const char *column, KyCell *cells)
{
    const size_t count = KY_MIN(job->row_count - first, KY_BATCH_ROWS);
    ky_table_read_batch(job->table, job->rows + first, count,
                        ky_schema_column(job->table->schema, column), cells, 1);
    return count;
}

/* Returns each path's index plus one, or 0, by its text. The caller frees them. */
static uint32_t *list_paths(KyExportReadings *readings, const KyExportJob *job)
{
    const uint32_t text_count = ky_texts_count(&job->table->texts);
    bool *is_selected = ky_alloc(text_count, sizeof *is_selected);
    for (size_t first = 0; first < job->row_count; first += KY_BATCH_ROWS) {
        KyCell paths[KY_BATCH_ROWS];
        for (size_t i = read_batch(job, first, "series", paths); i-- > 0;)
            is_selected[paths[i]] = true;
    }
    uint32_t *numbers = ky_alloc(text_count, sizeof *numbers);
    for (size_t i = 0; i < job->trace->series.count; i++) {
        const KyTraceSeries *series = &job->trace->series.items[i];
        const uint32_t name = ky_series_name(series);
        if (is_selected[name] && numbers[name] == 0 && series->counter != KY_NONE) {
            KY_ARRAY_PUSH(&readings->paths, *series);
            numbers[name] = (uint32_t)readings->paths.count;
        }
    }
    free(is_selected);
    return numbers;
}

bool ky_export_readings_init(KyExportReadings *readings, const KyExportJob *job, KyError *error)
{
    *readings = (KyExportReadings){0};
    uint32_t *numbers = list_paths(readings, job);
    const KyClock *clock = &job->trace->summary.logfile.clock;
    const KyClock in_ns = {KY_NS_PER_SECOND, 0, clock->origin_filetime};
    bool has_value = false;
    KY_ARRAY_RESERVE(&readings->list, job->row_count);
    for (size_t first = 0; first < job->row_count; first += KY_BATCH_ROWS) {
        KyCell times[KY_BATCH_ROWS], paths[KY_BATCH_ROWS], values[KY_BATCH_ROWS];
        const size_t count = read_batch(job, first, "time_ms", times);
        read_batch(job, first, "series", paths);
        read_batch(job, first, "value", values);
        for (size_t i = 0; i < count; i++) {
            if (numbers[paths[i]] == 0)
                continue;
            const int64_t filetime = ky_clock_filetime(&in_ns, times[i]);
            const KyExportReading reading = {filetime - filetime % FILETIME_PER_MS,
                                             ky_cell_real(values[i]), numbers[paths[i]] - 1};
            KY_ARRAY_PUSH(&readings->list, reading);
            has_value |= !isnan(reading.value);
        }
    }
    free(numbers);
    if (!has_value)
        ky_error_set(error, KY_ERROR_NOT_FOUND,
                     "there is nothing to export: every reading there is a gap");
    return has_value;
}

void ky_export_readings_clear(KyExportReadings *readings)
{
    KY_ARRAY_CLEAR(&readings->paths);
    KY_ARRAY_CLEAR(&readings->list);
}
