/* The readings of counters as steps. */
#include <string.h>

#include "view/plot_inner.h"

typedef struct {
    bool is_seen;
    KyPlotUnit unit;
    double scale;
} Counter;

struct KyReadings {
    const KyTable *table;
    size_t path_column;
    Counter *counters; /* by the text of their path */
};

KyReadings *ky_readings_new(const KyTable *table)
{
    KyReadings *readings = KY_NEW(KyReadings);
    *readings = (KyReadings){table, ky_schema_column(table->schema, "path"),
                             ky_alloc(ky_texts_count(&table->texts), sizeof(Counter))};
    return readings;
}

void ky_readings_free(KyReadings *readings)
{
    if (readings)
        free(readings->counters);
    free(readings);
}

/* Counters are named by convention, and a trace from Windows has nothing else to go by. */
static KyPlotUnit tell_unit(const char *path, double *scale)
{
    static const struct {
        const char *part;
        KyPlotUnit unit;
        double scale;
    } clues[] = {
        {"%", KY_PLOT_UNIT_PERCENT, 1},
        {"Bytes/sec", KY_PLOT_UNIT_BYTES_PER_SECOND, 1},
        {"Bytes Total/sec", KY_PLOT_UNIT_BYTES_PER_SECOND, 1},
        {"Bytes Sent/sec", KY_PLOT_UNIT_BYTES_PER_SECOND, 1},
        {"Bytes Received/sec", KY_PLOT_UNIT_BYTES_PER_SECOND, 1},
        {"/sec", KY_PLOT_UNIT_PER_SECOND, 1},
        {"sec/", KY_PLOT_UNIT_MS, 1000},
        {"Up Time", KY_PLOT_UNIT_MS, 1000},
        {"Elapsed Time", KY_PLOT_UNIT_MS, 1000},
        {"Time Remaining", KY_PLOT_UNIT_MS, 1000},
        {"MBytes", KY_PLOT_UNIT_BYTES, 1 << 20},
        {"Megabytes", KY_PLOT_UNIT_BYTES, 1 << 20},
        {"KBytes", KY_PLOT_UNIT_BYTES, 1 << 10},
        {"Bytes", KY_PLOT_UNIT_BYTES, 1},
        {"Working Set", KY_PLOT_UNIT_BYTES, 1},
        {"Commit Limit", KY_PLOT_UNIT_BYTES, 1},
        {"Frequency", KY_PLOT_UNIT_MHZ, 1},
    };
    const char *name = strrchr(path, '\\');
    for (size_t i = 0; i < KY_COUNT_OF(clues); i++) {
        *scale = clues[i].scale;
        if (ky_contains_ignoring_case(name ? name : path, clues[i].part))
            return clues[i].unit;
    }
    *scale = 1;
    return KY_PLOT_UNIT_NUMBER;
}

bool ky_readings_next(KyReadings *readings, const KyReckoning *reckoning, uint32_t row,
                      const KyReckonedCells *cells, size_t index, double *value, KyTimeRange *span,
                      KyPlotUnit *unit)
{
    const KyTable *table = readings->table;
    const bool has_value = ky_reckon(reckoning, cells, index, value, span);
    const KyCell path = ky_table_cell(table, row, readings->path_column);
    if (path == KY_NULL || span->to_ns == KY_NULL)
        return false;
    Counter *counter = &readings->counters[path];
    if (!counter->is_seen)
        counter->unit = tell_unit(ky_texts_get(&table->texts, (uint32_t)path), &counter->scale);
    counter->is_seen = true;

    const int64_t interval_ns = table->read_interval_ns ? table->read_interval_ns(table, row) : 0;
    span->from_ns = ky_cell_add(span->to_ns, -KY_MAX(interval_ns, 0));
    *value *= has_value ? counter->scale : 1;
    *unit = counter->unit;
    return has_value;
}
