#include "analysis/findings/cpu/readings.h"

#include <math.h>

#include "base/number.h"

static bool is_text(const KyTrace *trace, uint32_t text, const char *expected)
{
    return text != KY_NONE && ky_equal_ignoring_case(ky_trace_text(trace, text), expected);
}

bool ky_series_is(const KyTrace *trace, const KyTraceSeries *series, const char *object,
                  const char *instance, const char *counter)
{
    return series->readings.count > 0 && is_text(trace, series->object, object) &&
           is_text(trace, series->counter, counter) &&
           (!instance || is_text(trace, series->instance, instance));
}

const KyTraceSeries *ky_series_find(const KyTrace *trace, uint32_t host, const char *object,
                                    const char *instance, const char *counter)
{
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *series = &trace->series.items[i];
        if (series->host == host && ky_series_is(trace, series, object, instance, counter))
            return series;
    }
    return NULL;
}

const KyTraceSeries *ky_series_find_total(const KyTrace *trace, uint32_t host)
{
    const KyTraceSeries *total =
        ky_series_find(trace, host, "Processor", "_Total", KY_PROCESSOR_TIME);
    return total
               ? total
               : ky_series_find(trace, host, "Processor Information", "_Total", KY_PROCESSOR_TIME);
}

int64_t ky_reading_overlap_ns(const KyTraceReading *reading, KyLifetime times)
{
    const int64_t from_ns = ky_cell_add(reading->time_ns, -reading->interval_ns);
    const int64_t start_ns = KY_MAX(from_ns, times.start_ns);
    const int64_t end_ns = KY_MIN(reading->time_ns, times.end_ns);
    return end_ns > start_ns ? end_ns - start_ns : 0;
}

static size_t first_after(const KyTraceSeries *series, int64_t time_ns)
{
    size_t first = 0;
    for (size_t end = series->readings.count; first < end;) {
        const size_t middle = first + (end - first) / 2;
        if (series->readings.items[middle].time_ns <= time_ns)
            first = middle + 1;
        else
            end = middle;
    }
    return first;
}

double ky_series_mean(const KyTraceSeries *series, KyLifetime times, bool of_moments)
{
    if (!series)
        return NAN;
    double sum = 0, weights = 0;
    for (size_t i = first_after(series, times.start_ns); i < series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        const double weight = of_moments ? reading->time_ns <= times.end_ns
                                         : (double)ky_reading_overlap_ns(reading, times);
        if (!isnan(reading->value)) {
            sum += weight * reading->value;
            weights += weight;
        }
        if (reading->time_ns >= times.end_ns)
            break;
    }
    return weights > 0 ? sum / weights : NAN;
}

KyLifetime ky_series_range(const KyTraceSeries *series, KyLifetime times)
{
    const size_t last = series->readings.count - 1;
    const int64_t from_ns =
        series->readings.items[KY_MIN(first_after(series, times.start_ns), last)].time_ns;
    const int64_t to_ns =
        series->readings.items[KY_MIN(first_after(series, times.end_ns - 1), last)].time_ns;
    return (KyLifetime){from_ns - from_ns % KY_NS_PER_MS,
                        ky_cell_add(to_ns - to_ns % KY_NS_PER_MS, KY_NS_PER_MS)};
}

void ky_series_query(const KyTrace *trace, const KyTraceSeries *series, KyLifetime times,
                     KyQuery *query)
{
    const KyLifetime range = ky_series_range(series, times);
    ky_rule_query(query, "counters", NULL, "time_ms,series,value", range.start_ns, range.end_ns);
    ky_rule_where(query, "series", KY_OPERATOR_EQUAL, ky_trace_text(trace, ky_series_name(series)));
}
