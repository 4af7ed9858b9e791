/* OpenMetrics with timestamps, for backfilling. Each family is written whole, and in it each
 * series.
 */
#include <math.h>

#include "counter/metric.h"
#include "export/readings.h"
#include "table/sort.h"

typedef struct {
    const KyExportReadings *readings;
    KyMetric *metrics; /* of each path */
    uint32_t *ranks;   /* of each path; equal for those that Prometheus takes for one series */
} Listing;

static int compare_paths(const void *context, uint32_t a, uint32_t b)
{
    const Listing *listing = context;
    const KyTraceSeries *paths = listing->readings->paths.items;
    const int order = ky_metric_compare(&listing->metrics[a], &listing->metrics[b]);
    return order ? order : (paths[a].host > paths[b].host) - (paths[a].host < paths[b].host);
}

/* By their paths' ranks, and then in time order as they were. The caller frees them. */
static uint32_t *order_readings(const Listing *listing)
{
    const KyExportReading *list = listing->readings->list.items;
    const size_t count = listing->readings->list.count, rank_count = listing->readings->paths.count;
    uint32_t *places = ky_alloc(rank_count + 1, sizeof *places);
    uint32_t *order = ky_alloc(count, sizeof *order);
    for (size_t i = 0; i < count; i++)
        places[listing->ranks[list[i].path] + 1]++;
    for (size_t rank = 0; rank < rank_count; rank++)
        places[rank + 1] += places[rank];
    for (uint32_t i = 0; i < count; i++)
        order[places[listing->ranks[list[i].path]]++] = i;
    free(places);
    return order;
}

static void name_paths(Listing *listing, const KyTrace *trace)
{
    const size_t count = listing->readings->paths.count;
    listing->metrics = ky_alloc(count, sizeof *listing->metrics);
    listing->ranks = ky_alloc(count, sizeof *listing->ranks);
    for (size_t i = 0; i < count; i++) {
        const KyTraceSeries *series = &listing->readings->paths.items[i];
        const KyCounterPath path = {
            .object = ky_trace_text(trace, series->object),
            .instance = series->instance == KY_NONE ? NULL : ky_trace_text(trace, series->instance),
            .counter = ky_trace_text(trace, series->counter)};
        ky_metric_init(&listing->metrics[i], &path, series->unit);
    }
    uint32_t *order = ky_alloc(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    ky_sort_rows(order, count, compare_paths, listing, NULL);
    for (size_t i = 1; i < count; i++)
        listing->ranks[order[i]] =
            listing->ranks[order[i - 1]] + (compare_paths(listing, order[i - 1], order[i]) != 0);
    free(order);
}

static void write_samples(KyOutput *output, const Listing *listing, const KyTrace *trace)
{
    enum { READINGS_AHEAD = 4 }; /* those of one series lie far apart */
    KyText host_label = {0};
    const KyExportReadings *readings = listing->readings;
    uint32_t *order = order_readings(listing);
    const KyExportReading *last = NULL;
    for (size_t i = 0; i < readings->list.count && ky_output_step(output); i++) {
        const KyExportReading *reading = &readings->list.items[order[i]];
        __builtin_prefetch(
            &readings->list.items[order[KY_MIN(i + READINGS_AHEAD, readings->list.count - 1)]]);

        /* Prometheus refuses a whole file for two values of a series at one time. */
        if (isnan(reading->value) || (last && last->filetime == reading->filetime &&
                                      listing->ranks[last->path] == listing->ranks[reading->path]))
            continue;
        const KyMetric *metric = &listing->metrics[reading->path];
        const int64_t time_ms = ky_filetime_to_unix_ns(reading->filetime) / KY_NS_PER_MS;
        ky_metric_append_heading(&output->text, metric,
                                 last ? &listing->metrics[last->path] : NULL);
        const uint32_t host = ky_series_host(trace, &readings->paths.items[reading->path]);
        ky_text_reset(&host_label);
        if (host)
            ky_metric_append_label(&host_label, "host", ky_trace_text(trace, host));
        ky_metric_append_sample(&output->text, metric, ky_text_string(&host_label), reading->value);
        ky_text_printf(&output->text, " %s\n", ky_format_fixed((double)time_ms / 1000, 3).text);
        last = reading;
    }
    ky_text_clear(&host_label);
    free(order);
}

bool ky_write_openmetrics(const KyExportJob *job, KyError *error)
{
    KyExportReadings readings;
    const bool has_readings = ky_export_readings_init(&readings, job, error);
    if (has_readings) {
        Listing listing = {.readings = &readings};
        name_paths(&listing, job->trace);
        write_samples(job->output, &listing, job->trace);
        ky_text_append(&job->output->text, "# EOF\n");

        for (size_t i = 0; i < readings.paths.count; i++)
            ky_metric_clear(&listing.metrics[i]);
        free(listing.metrics);
        free(listing.ranks);
    }
    ky_export_readings_clear(&readings);
    return has_readings;
}
