/* The table `counters`. Its derived block lists the readings of all series in time order. */
#include "analysis/tables.h"
#include "table/batch.h"
#include "table/sort.h"

enum { TIME, HOST, PATH, OBJECT, INSTANCE, COUNTER, VALUE, SERIES };

static const KyColumn columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    [HOST] = {.name = "host", KY_COLUMN_TEXT},
    [PATH] = {.name = "path", KY_COLUMN_TEXT},
    [OBJECT] = {.name = "object", KY_COLUMN_TEXT},
    [INSTANCE] = {.name = "instance", KY_COLUMN_TEXT},
    [COUNTER] = {.name = "counter", KY_COLUMN_TEXT},
    [VALUE] = {.name = "value", KY_COLUMN_REAL, KY_AGGREGATE_AVG},
    [SERIES] = {.name = "series", KY_COLUMN_TEXT},
};

typedef struct {
    uint32_t series, reading;
} Place;

typedef struct {
    const KyTrace *trace;
    const Place *places;
} Readings;

static const KyTraceReading *reading_at(const Readings *readings, uint32_t row)
{
    const Place place = readings->places[row];
    return &readings->trace->series.items[place.series].readings.items[place.reading];
}

static KyCell read_counter(const KyTable *table, uint32_t row, size_t column)
{
    const Readings readings = {table->source, table->derived};
    const KyTraceSeries *series = &readings.trace->series.items[readings.places[row].series];
    switch (column) {
    case TIME:
        return reading_at(&readings, row)->time_ns;
    case HOST:
        return ky_cell_from_known_text(ky_series_host(readings.trace, series));
    case PATH:
        return series->path;
    case SERIES:
        return ky_series_name(series);
    case OBJECT:
        return ky_cell_from_id(series->object);
    case INSTANCE:
        return ky_cell_from_id(series->instance);
    case COUNTER:
        return ky_cell_from_id(series->counter);
    default:
        return ky_cell_from_real(reading_at(&readings, row)->value);
    }
}

static int64_t read_interval_ns(const KyTable *table, uint32_t row)
{
    return reading_at(&(Readings){table->source, table->derived}, row)->interval_ns;
}

static int compare_times(const void *readings, uint32_t a, uint32_t b)
{
    const int64_t left = reading_at(readings, a)->time_ns, right = reading_at(readings, b)->time_ns;
    return (left > right) - (left < right);
}

static bool has_counters(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->series.count; i++) {
        if (trace->series.items[i].readings.count > 0)
            return true;
    }
    return false;
}

/* The series of a counter log all have the same times, so they need no sorting. */
static Place *interleave(const KyTrace *trace, size_t count)
{
    Place *places = ky_alloc(count, sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[i] =
            (Place){(uint32_t)(i % trace->series.count), (uint32_t)(i / trace->series.count)};
    return places;
}

static Place *sort_by_time(const KyTrace *trace, size_t count, const KyCancel *cancel)
{
    Place *places = ky_alloc(count, sizeof *places);
    uint32_t *order = ky_alloc(count, sizeof *order);
    for (uint32_t series = 0, row = 0; series < trace->series.count; series++) {
        for (uint32_t i = 0; i < trace->series.items[series].readings.count; i++, row++) {
            places[row] = (Place){series, i};
            order[row] = row;
        }
    }
    ky_sort_rows(order, count, compare_times, &(Readings){trace, places}, cancel);

    Place *sorted = ky_alloc(count, sizeof *sorted);
    for (size_t i = 0; i < count; i++)
        sorted[i] = places[order[i]];
    free(order);
    free(places);
    return sorted;
}

static void open_counters(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    size_t count = 0;
    for (size_t i = 0; i < trace->series.count; i++)
        count += trace->series.items[i].readings.count;
    table->derived = trace->summary.log_format ? interleave(trace, count)
                                               : sort_by_time(trace, count, opening->cancel);
    table->read_interval_ns = read_interval_ns;
    table->row_count = (uint32_t)count;
}

KY_DEFINE_BATCH_READER(read_counter, KY_COUNT_OF(columns))

const KyTableKind ky_counters_table = {
    {"counters", "Each reading of each counter", columns, KY_COUNT_OF(columns), TIME, TIME,
     read_counter},
    .read_batch = read_counter_batch,
    .open = open_counters,
    .has_rows = has_counters,
    .subjects = KY_SUBJECT_COUNTERS,
};
