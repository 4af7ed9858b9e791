/* The rules `cpu-spike` and `too-few-cores` for a counter log, or a trace that has no more. */
#include <math.h>

#include "analysis/findings/cpu/crowds.h"
#include "analysis/findings/cpu/readings.h"
#include "analysis/findings/cpu/rises.h"
#include "analysis/findings/cpu/spikes.h"

#define FULL_PERCENT 90
#define MAX_CORES 1e6

/* Of more cores, a rise in the total must be as large a share as of so many. */
enum { MAX_WEIGHED_CORES = 2, MAX_HOSTS = 64, LEAST_CROWDED_READINGS = 2 };

typedef struct {
    KyExamination *examination;
    const KyTrace *trace;
    uint32_t host;
    const KyTraceSeries *total; /* or NULL */
    double core_count;          /* 1 if it is unknown */
    size_t first_finding;
} Machine;

/* The stretches of one series, told by the greatest. */
typedef struct {
    const KyTraceSeries *series;
    KyLifetime times;
    double usual; /* as the series has it */
    int64_t greatest_ns, cost_ns;
    size_t count;
} Stretches;

static void add_stretch(Stretches *stretches, KyLifetime times, double usual, double cost_ns)
{
    if (ky_ns_from_real(cost_ns) > stretches->greatest_ns) {
        stretches->times = times;
        stretches->usual = usual;
        stretches->greatest_ns = ky_ns_from_real(cost_ns);
    }
    stretches->cost_ns = ky_cell_add(stretches->cost_ns, ky_ns_from_real(cost_ns));
    stretches->count++;
}

static KyLifetime times_of(const Machine *machine, const KyTraceSeries *series, KyBins readings)
{
    const KyTraceReading *first = &series->readings.items[readings.from];
    return (KyLifetime){
        KY_MAX(ky_cell_add(first->time_ns, -first->interval_ns), machine->examination->from_ns),
        KY_MIN(series->readings.items[readings.to - 1].time_ns, machine->examination->to_ns)};
}

static bool is_process(const Machine *machine, const KyTraceSeries *series)
{
    const KyTrace *trace = machine->trace;
    return series->host == machine->host && series->instance != KY_NONE &&
           (ky_series_is(trace, series, "Process", NULL, KY_PROCESSOR_TIME) ||
            ky_series_is(trace, series, "Process V2", NULL, KY_PROCESSOR_TIME)) &&
           !ky_equal_ignoring_case(ky_trace_text(trace, series->instance), "_Total") &&
           !ky_equal_ignoring_case(ky_trace_text(trace, series->instance), "Idle") &&
           !ky_has_prefix(ky_trace_text(trace, series->instance), "Idle:");
}

/* A crowd tells of a spike within it, and a process tells of the total. */
static bool is_told(const Machine *machine, KyLifetime times, bool is_total)
{
    const KyFindings *findings = machine->examination->findings;
    for (size_t i = machine->first_finding; i < findings->count; i++) {
        const KyFinding *finding = &findings->items[i];
        const int64_t shared_ns =
            KY_MIN(finding->to_ns, times.end_ns) - KY_MAX(finding->from_ns, times.start_ns);
        if (shared_ns > 0 && (is_total || shared_ns >= (finding->to_ns - finding->from_ns) / 2))
            return true;
    }
    return false;
}

/* Where a process has no reading it did not exist, and used nothing. */
static float *weigh(const Machine *machine, const KyTraceSeries *series, double scale)
{
    float *cores = ky_alloc(series->readings.count, sizeof *cores);
    for (size_t i = 0; i < series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        const KyLifetime moment = {reading->time_ns - 1, reading->time_ns};
        const bool is_absent = isnan(reading->value) && series != machine->total &&
                               !isnan(ky_series_mean(machine->total, moment, true));
        cores[i] = is_absent ? 0 : (float)KY_MIN(MAX_CORES, reading->value * scale);
    }
    return cores;
}

static Stretches find_spikes(const Machine *machine, const KyTraceSeries *series)
{
    const bool is_total = series == machine->total;
    const double scale = (is_total ? MAX_WEIGHED_CORES : 1) / 100.0;
    const size_t count = series->readings.count;
    float *cores = weigh(machine, series, scale);
    const KyLoadSeries weighed = {
        cores,
        KY_MIN(series->readings.items[count / 2].interval_ns, 3600 * KY_NS_PER_SECOND),
        1,
        {0, count}};
    KyRises rises = {0};
    ky_rises_find(&weighed, &rises);
    Stretches spikes = {.series = series};
    for (size_t i = 0; i < rises.count; i++) {
        const KyRise *rise = &rises.items[i];
        const KyLifetime times = times_of(machine, series, rise->bins);
        if (times.start_ns >= times.end_ns || (rise->is_long && rise->bins.to == count) ||
            is_told(machine, times, is_total))
            continue;
        const double usual = rise->usual / scale;
        const double gain = (ky_series_mean(series, times, false) - usual) / 100;
        if (gain > 0)
            add_stretch(&spikes, times, usual,
                        gain * (is_total ? machine->core_count : 1) *
                            (double)(times.end_ns - times.start_ns));
    }
    KY_ARRAY_CLEAR(&rises);
    free(cores);
    return spikes;
}

static void add_finding(const Machine *machine, const char *kind, const Stretches *stretches,
                        KyText *text, const char *next_step)
{
    const KyLifetime times = stretches->times;
    KyFinding *finding = ky_finding_add(machine->examination, kind, times.start_ns, times.end_ns,
                                        stretches->cost_ns);
    ky_append_repeats(stretches->count, stretches->cost_ns, text);
    finding->text = ky_text_steal(text);
    finding->next_step = ky_strdup(next_step);
    ky_series_query(machine->trace, stretches->series, times, &finding->evidence);
}

static void append_host(const Machine *machine, const KyTraceSeries *series, KyText *out)
{
    if (series->path_with_host)
        ky_text_printf(out, " on `%s`", ky_trace_text(machine->trace, series->host));
}

static void add_spike(const Machine *machine, const Stretches *spikes)
{
    const KyTraceSeries *series = spikes->series;
    const double level = ky_series_mean(series, spikes->times, false);
    KyText text = {0};
    if (series == machine->total) {
        ky_text_append(&text, "The processors");
        append_host(machine, series, &text);
        ky_text_printf(&text, " were %s%% busy", ky_format_number(level, 0).text);
    } else {
        ky_text_printf(&text, "`%s`", ky_trace_text(machine->trace, series->instance));
        append_host(machine, series, &text);
        ky_text_printf(&text, " used %s", ky_format_cores(level / 100).text);
    }
    ky_append_length(spikes->times, &text);
    ky_text_printf(&text, ", against a usual %s%%.", ky_format_number(spikes->usual, 0).text);
    add_finding(machine, "cpu-spike", spikes, &text,
                "Record the next one with --profile cpu, to see its threads and functions.");
}

static int compare_stretches(const void *a, const void *b)
{
    const Stretches *first = a, *second = b;
    if (first->cost_ns != second->cost_ns)
        return first->cost_ns > second->cost_ns ? -1 : 1;
    return (first->series > second->series) - (first->series < second->series);
}

static void find_process_spikes(const Machine *machine)
{
    KY_ARRAY(Stretches) all = {0};
    for (size_t i = 0; i < machine->trace->series.count; i++) {
        const KyTraceSeries *series = &machine->trace->series.items[i];
        if (!is_process(machine, series) || ky_cancel_requested(machine->examination->cancel))
            continue;
        const Stretches spikes = find_spikes(machine, series);
        if (spikes.greatest_ns > 0)
            KY_ARRAY_PUSH(&all, spikes);
    }
    if (all.count > 1)
        qsort(all.items, all.count, sizeof *all.items, compare_stretches);
    for (size_t i = 0; i < all.count && i < KY_MOST_OF_A_KIND; i++)
        add_spike(machine, &all.items[i]);
    KY_ARRAY_CLEAR(&all);
}

static void append_busiest(const Machine *machine, KyLifetime times, KyText *out)
{
    const KyTraceSeries *busiest = NULL;
    double most = 0;
    for (size_t i = 0; i < machine->trace->series.count; i++) {
        const KyTraceSeries *series = &machine->trace->series.items[i];
        const double percent =
            is_process(machine, series) ? ky_series_mean(series, times, false) : 0;
        busiest = percent > most ? series : busiest;
        most = percent > most ? percent : most;
    }
    if (busiest)
        ky_text_printf(out, " `%s` held the most, %s.",
                       ky_trace_text(machine->trace, busiest->instance),
                       ky_format_cores(most / 100).text);
}

/* The series is the queue's length, or else the pressure, which shows one thread waiting. */
static Stretches find_crowds(const Machine *machine, const KyTraceSeries *series, bool is_queue)
{
    Stretches crowds = {.series = series};
    const double least = is_queue ? ky_least_waiting(machine->core_count) : 2 * KY_HIGH_PRESSURE;
    for (size_t first = 0, i = 0; i <= series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        if (i < series->readings.count && reading->value >= least &&
            ky_series_mean(machine->total, (KyLifetime){reading->time_ns - 1, reading->time_ns},
                           false) >= FULL_PERCENT)
            continue;
        const KyLifetime times = i - first >= LEAST_CROWDED_READINGS
                                     ? times_of(machine, series, (KyBins){first, i})
                                     : (KyLifetime){0};
        if (times.start_ns < times.end_ns)
            add_stretch(&crowds, times, 0,
                        ky_series_mean(series, times, false) / (is_queue ? 1 : 100) *
                            (double)(times.end_ns - times.start_ns));
        first = i + 1;
    }
    return crowds;
}

static void find_too_few_cores(const Machine *machine)
{
    const KyTrace *trace = machine->trace;
    const KyTraceSeries *queue =
        ky_series_find(trace, machine->host, "System", NULL, KY_QUEUE_LENGTH);
    const KyTraceSeries *series =
        queue ? queue : ky_series_find(trace, machine->host, "Pressure", "cpu", KY_SOME_STALLED);
    const Stretches crowds = series ? find_crowds(machine, series, queue != NULL) : (Stretches){0};
    if (!series || crowds.greatest_ns == 0)
        return;
    KyText text = {0};
    ky_text_append(&text, "The processors");
    append_host(machine, series, &text);
    ky_text_append(&text, " were full");
    ky_append_length(crowds.times, &text);
    ky_text_printf(&text,
                   queue ? ", with %s threads in the queue."
                         : ", and threads waited for %s%% of that time.",
                   ky_format_number(ky_series_mean(series, crowds.times, false), 1).text);
    append_busiest(machine, crowds.times, &text);
    add_finding(machine, "too-few-cores", &crowds, &text,
                "Record with --profile cpu,waits, to see who waits and who holds the cores.");
}

static double count_cores(const KyTrace *trace, uint32_t host)
{
    uint32_t count = 0;
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *series = &trace->series.items[i];
        count += series->host == host &&
                 ky_series_is(trace, series, "Processor", NULL, KY_PROCESSOR_TIME) &&
                 !ky_series_is(trace, series, "Processor", "_Total", KY_PROCESSOR_TIME);
    }
    return KY_MAX(trace->summary.log_format ? count : trace->summary.logfile.processor_count, 1);
}

void ky_find_in_counters(KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    KyMap hosts = {0};
    for (size_t i = 0; i < trace->series.count && hosts.count < MAX_HOSTS; i++) {
        const uint32_t host = trace->series.items[i].host;
        if (ky_map_insert(&hosts, host)->number++ > 0)
            continue;
        const Machine machine = {examination,
                                 trace,
                                 host,
                                 ky_series_find_total(trace, host),
                                 count_cores(trace, host),
                                 examination->findings->count};
        find_too_few_cores(&machine);
        find_process_spikes(&machine);
        const Stretches spikes =
            machine.total ? find_spikes(&machine, machine.total) : (Stretches){0};
        if (machine.total && spikes.greatest_ns > 0)
            add_spike(&machine, &spikes);
    }
    ky_map_clear(&hosts);
}
