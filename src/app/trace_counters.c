#include "app/trace_counters.h"

#include <string.h>

#include "app/monitor.h"

static bool is_notable(const char *path, const KyStrings *basic_paths)
{
    for (size_t i = 0; i < basic_paths->count; i++) {
        if (ky_counter_text_matches(basic_paths->items[i], path))
            return strcmp(path, KY_PATH_CPU_USER) == 0 || strcmp(path, KY_PATH_CPU_KERNEL) == 0;
    }
    return true;
}

static void put_notable_first(KyTraceCounters *counters)
{
    const KyTrace *trace = counters->trace;
    KyStrings basic_paths = {0};
    ky_counters_add_basic(&basic_paths);
    counters->order = ky_alloc(trace->series.count, sizeof *counters->order);
    size_t count = 0;
    for (int pass = 0; pass < 2; pass++) {
        counters->notable_count = count;
        for (size_t i = 0; i < trace->series.count; i++) {
            if (is_notable(ky_trace_text(trace, trace->series.items[i].path), &basic_paths) ==
                (pass == 0))
                counters->order[count++] = i;
        }
    }
    ky_strings_clear(&basic_paths);
}

KyTraceCounters *ky_trace_counters_open(const char *path, const KyCancel *cancel,
                                        KyImportProgress *progress, KyError *error)
{
    KyTrace *trace = ky_import_file(path, cancel, progress, error);
    if (!trace)
        return NULL;
    KyTraceCounters *counters = KY_NEW(KyTraceCounters);
    *counters = (KyTraceCounters){.trace = trace,
                                  .histories = ky_alloc(trace->series.count, sizeof(KyHistory *))};
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *series = &trace->series.items[i];
        counters->histories[i] = ky_history_new(KY_MAX(series->readings.count, 1));
        for (size_t j = 0; j < series->readings.count; j++) {
            const KyTraceReading *reading = &series->readings.items[j];
            ky_history_add(counters->histories[i], reading->time_ns - reading->interval_ns,
                           reading->time_ns, reading->value);
        }
    }
    put_notable_first(counters);
    return counters;
}

void ky_trace_counters_close(KyTraceCounters *counters)
{
    if (!counters)
        return;
    for (size_t i = 0; i < counters->trace->series.count; i++)
        ky_history_free(counters->histories[i]);
    free(counters->histories);
    free(counters->order);
    ky_trace_free(counters->trace);
    free(counters);
}
