/* A thread's use comes from the best source that has seen it, as in the `threads` table. */
#include "analysis/findings/cpu/load.h"

#include "analysis/findings/cpu/readings.h"
#include "analysis/waits.h"

#define SHORTEST_BIN_NS (100 * KY_NS_PER_MS)
#define SHORTEST_MARGIN_NS (120 * KY_NS_PER_SECOND)

enum { MAX_BINS = 8192, MAX_CORE_BINS = 1 << 22, SAMPLES_IN_BIN = 10, BINS_IN_POLL = 4 };
enum { ROWS_BETWEEN_CHECKS = 1 << 16 };

typedef enum { UNSEEN, SAMPLES, SWITCHES } Source;

static size_t first_cell_from(const KyThreadLoad *thread, size_t bin)
{
    size_t low = 0, high = thread->cells.count;
    if (high > 0 && thread->cells.items[high - 1].bin <= bin)
        low = high - 1;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (thread->cells.items[middle].bin < bin)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static void add(KyLoad *load, uint32_t thread, KyLoadCell part)
{
    const KyTraceThread *row = &load->trace->threads.items[thread];
    if (row->tid == 0)
        return;
    if (part.cpu >= load->core_count)
        part.cpu = KY_NO_CPU;
    else
        load->by_core[(size_t)part.bin * load->core_count + part.cpu] += part.used;
    load->total[part.bin] += part.used;
    if (row->tid == KY_ID_OUTSIDE)
        load->outside[part.bin] += part.used;
    if (row->tid == KY_ID_OUTSIDE || row->process == KY_NONE)
        return;

    KyThreadLoad *own = &load->threads[thread];
    const size_t place = first_cell_from(own, part.bin);
    if (place == own->cells.count || own->cells.items[place].bin != part.bin) {
        KY_ARRAY_INSERT(&own->cells, place, part);
        return;
    }
    KyLoadCell *cell = &own->cells.items[place];
    cell->used += part.used;
    cell->ready += part.ready;
    cell->cpu = part.cpu == KY_NO_CPU ? cell->cpu : part.cpu;
}

/* The rates hold from one time to the other. */
static void spread(KyLoad *load, uint32_t thread, int64_t from_ns, int64_t to_ns, KyLoadCell rates)
{
    if (from_ns >= to_ns)
        return;
    const KyBins bins = ky_load_bins(load, from_ns, to_ns);
    for (size_t bin = bins.from; bin < bins.to; bin++) {
        const int64_t inside_ns = KY_MIN(to_ns, ky_load_time_ns(load, bin + 1)) -
                                  KY_MAX(from_ns, ky_load_time_ns(load, bin));
        const float share = (float)inside_ns / (float)load->bin_ns;
        add(load, thread,
            (KyLoadCell){(uint32_t)bin, rates.cpu, rates.used * share, rates.ready * share, 0});
    }
}

static bool goes_on(const KyLoad *load, size_t row)
{
    return row % ROWS_BETWEEN_CHECKS != 0 || !ky_load_is_cancelled(load);
}

static void widen(KyLifetime *times, int64_t from_ns, int64_t to_ns)
{
    times->start_ns = KY_MIN(times->start_ns, from_ns);
    times->end_ns = KY_MAX(times->end_ns, to_ns);
}

static void add_runs(KyLoad *load, uint8_t *sources, KyLifetime *traced)
{
    const KyTrace *trace = load->trace;
    for (size_t i = 0; i < trace->runs.count && goes_on(load, i); i++) {
        const KyTraceRun *run = &trace->runs.items[i];
        const uint32_t thread = ky_run_thread(trace, run);
        const uint16_t cpu = run->kind == KY_RUN_AWAITED ? KY_NO_CPU : run->cpu;
        spread(load, thread, ky_run_ready_ns(trace, run), run->span.from_ns,
               (KyLoadCell){.cpu = cpu, .ready = 1});
        if (run->span.from_ns == run->span.to_ns)
            continue;
        spread(load, thread, run->span.from_ns, run->span.to_ns,
               (KyLoadCell){.cpu = cpu, .used = 1});
        sources[thread] = SWITCHES;
        load->has_switches = true;
        widen(traced, run->span.from_ns, run->span.to_ns);
    }
}

static void add_samples(KyLoad *load, uint8_t *sources, KyLifetime *traced)
{
    const KyTrace *trace = load->trace;
    for (size_t i = 0; i < trace->samples.count && goes_on(load, i); i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        const uint32_t thread = trace->labels.items[sample->label].thread;
        if (sources[thread] == SWITCHES)
            continue;
        sources[thread] = SAMPLES;
        spread(load, thread, sample->time_ns, sample->time_ns + sample->weight_ns,
               (KyLoadCell){.cpu = sample->cpu, .used = 1});
        widen(traced, sample->time_ns, sample->time_ns + sample->weight_ns);
    }
}

/* Polls stand in for the threads and the times that the kernel's events do not cover. */
static void add_polls(KyLoad *load, const uint8_t *sources, KyLifetime traced, KyLifetime *watched)
{
    const KyTrace *trace = load->trace;
    for (size_t i = 0; i < trace->polls.count && goes_on(load, i); i++) {
        const KyTracePoll *poll = &trace->polls.items[i];
        const int64_t born_ns = trace->threads.items[poll->thread].life.start_ns;
        const int64_t from_ns = KY_MIN(KY_MAX(poll->from_ns, born_ns), poll->to_ns - 1);
        const float most =
            ky_is_sum_id(trace->threads.items[poll->thread].tid) ? (float)load->core_count : 1;
        const KyLoadCell rates = {
            .cpu = KY_NO_CPU,
            .used = KY_MIN((float)poll->cpu_ns / (float)(poll->to_ns - from_ns), most)};
        widen(watched, poll->from_ns, poll->to_ns);
        if (traced.start_ns >= traced.end_ns ||
            (sources[poll->thread] == UNSEEN && !trace->summary.coverage.all_processes)) {
            spread(load, poll->thread, from_ns, poll->to_ns, rates);
            continue;
        }
        spread(load, poll->thread, from_ns, KY_MIN(poll->to_ns, traced.start_ns), rates);
        spread(load, poll->thread, KY_MAX(from_ns, traced.end_ns), poll->to_ns, rates);
    }
}

/* Polls miss short-lived processes and those out of sight, which the machine's total has. */
static void add_unpolled(KyLoad *load)
{
    const KyTraceSeries *series = ky_series_find_total(load->trace, 0);
    for (size_t bin = 0; series && bin < load->bin_count; bin++) {
        const KyLifetime times = {ky_load_time_ns(load, bin), ky_load_time_ns(load, bin + 1)};
        const double percent = ky_series_mean(series, times, false);
        const double unpolled = KY_MIN(100, percent) / 100 * load->core_count - load->total[bin];
        if (unpolled > 0) {
            load->outside[bin] += (float)unpolled;
            load->total[bin] += (float)unpolled;
        }
    }
}

static void mark_watched(KyLoad *load, KyLifetime watched)
{
    const int64_t slack_ns = load->bin_ns / 10;
    for (size_t bin = 0; bin < load->bin_count; bin++)
        load->is_watched[bin] = ky_load_time_ns(load, bin) + slack_ns >= watched.start_ns &&
                                ky_load_time_ns(load, bin + 1) - slack_ns <= watched.end_ns;
    for (size_t i = 0; i < load->trace->losses.count && goes_on(load, i); i++) {
        const KyTraceLoss *loss = &load->trace->losses.items[i];
        if (loss->cause == KY_LOSS_UNSAMPLED || loss->to_ns - loss->from_ns <= slack_ns)
            continue;
        const KyBins bins = ky_load_bins(load, loss->from_ns, loss->to_ns);
        for (size_t bin = bins.from; bin < bins.to; bin++)
            load->is_watched[bin] = false;
    }
    for (size_t bin = 0; bin < load->bin_count; bin++)
        load->watched_before[bin + 1] = load->watched_before[bin] + load->is_watched[bin];
}

static void lay_out_bins(KyLoad *load)
{
    const KyTrace *trace = load->trace;
    const int64_t from_ns = load->examination->from_ns, to_ns = load->examination->to_ns;
    const int64_t first_ns = KY_MAX(trace->summary.scope.from_ns, 0);
    const int64_t last_ns = KY_MIN(trace->summary.scope.to_ns, trace->summary.duration_ns);
    const int64_t margin_ns =
        KY_MAX(SHORTEST_MARGIN_NS, 4 * KY_MIN(to_ns - from_ns, INT64_MAX / 4));
    load->from_ns = from_ns - KY_MIN(margin_ns, from_ns - first_ns);
    const int64_t length_ns = to_ns + KY_MIN(margin_ns, last_ns - to_ns) - load->from_ns;

    const bool is_polled = trace->samples.count + trace->runs.count == 0;
    int64_t grain_ns = 0;
    if (trace->samples.count > 0) {
        grain_ns = (int64_t)trace->samples.items[0].weight_ns * SAMPLES_IN_BIN;
    } else if (is_polled) {
        const KyTracePoll *poll = &trace->polls.items[trace->polls.count / 2];
        grain_ns = (poll->to_ns - poll->from_ns) / BINS_IN_POLL;
    }
    const int64_t max_bins = KY_MIN(MAX_BINS, MAX_CORE_BINS / load->core_count);
    load->bin_ns = KY_MAX(KY_MAX(SHORTEST_BIN_NS, grain_ns), length_ns / max_bins);
    load->bin_count = length_ns > 0 ? (size_t)((length_ns - 1) / load->bin_ns + 1) : 0;
    load->grain_bins = is_polled ? (size_t)KY_MAX(grain_ns * BINS_IN_POLL / load->bin_ns, 1) : 1;
}

void ky_load_init(KyLoad *load, KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    *load = (KyLoad){.examination = examination,
                     .trace = trace,
                     .bin_ns = SHORTEST_BIN_NS,
                     .core_count = KY_MAX(trace->summary.logfile.processor_count, 1),
                     .threads = ky_alloc(trace->threads.count, sizeof *load->threads),
                     .kin = ky_kin_find(trace)};
    if (trace->runs.count + trace->samples.count + trace->polls.count == 0)
        return;
    lay_out_bins(load);
    load->is_watched = ky_alloc(load->bin_count, sizeof(bool));
    load->watched_before = ky_alloc(load->bin_count + 1, sizeof(uint32_t));
    load->total = ky_alloc(load->bin_count, sizeof(float));
    load->outside = ky_alloc(load->bin_count, sizeof(float));
    load->by_core = ky_alloc(load->bin_count * load->core_count, sizeof(float));

    uint8_t *sources = ky_alloc(trace->threads.count, 1);
    KyLifetime traced = {INT64_MAX, INT64_MIN};
    add_runs(load, sources, &traced);
    add_samples(load, sources, &traced);
    KyLifetime watched = traced;
    add_polls(load, sources, traced, &watched);
    free(sources);
    load->is_polled = traced.start_ns >= traced.end_ns || !trace->summary.coverage.all_processes;
    if (load->is_polled)
        add_unpolled(load);

    /* An idle machine leaves no rows, but the readings of its counters show that it was watched. */
    for (size_t i = 0; trace->polls.count > 0 && i < trace->series.count; i++) {
        const KyTraceReading *readings = trace->series.items[i].readings.items;
        const size_t count = trace->series.items[i].readings.count;
        if (count > 0)
            widen(&watched, readings[0].time_ns - readings[0].interval_ns,
                  readings[count - 1].time_ns);
    }
    mark_watched(load, watched);
    ky_load_find_demand(load);
}

void ky_load_clear(KyLoad *load)
{
    for (size_t i = 0; i < load->trace->threads.count; i++)
        KY_ARRAY_CLEAR(&load->threads[i].cells);
    free(load->threads);
    free(load->kin);
    free(load->is_watched);
    free(load->watched_before);
    free(load->total);
    free(load->outside);
    free(load->by_core);
}

KyBins ky_load_bins(const KyLoad *load, int64_t from_ns, int64_t to_ns)
{
    KyBins bins = {0, to_ns == KY_NULL ? load->bin_count : 0};
    if (from_ns > load->from_ns)
        bins.from = KY_MIN((size_t)((from_ns - load->from_ns) / load->bin_ns), load->bin_count);
    if (to_ns > load->from_ns)
        bins.to = KY_MIN((size_t)((to_ns - load->from_ns - 1) / load->bin_ns + 1), load->bin_count);
    return bins;
}

KyBins ky_load_examined(const KyLoad *load)
{
    return ky_load_bins(load, load->examination->from_ns, load->examination->to_ns);
}

KyLifetime ky_load_times(const KyLoad *load, KyBins bins)
{
    return (KyLifetime){KY_MAX(ky_load_time_ns(load, bins.from), load->examination->from_ns),
                        KY_MIN(ky_load_time_ns(load, bins.to), load->examination->to_ns)};
}

KyCells ky_load_cells(const KyLoad *load, uint32_t thread, KyBins bins)
{
    const KyThreadLoad *own = &load->threads[thread];
    if (own->cells.count == 0 || bins.from >= bins.to)
        return (KyCells){0};
    return (KyCells){own->cells.items + first_cell_from(own, bins.from),
                     own->cells.items + first_cell_from(own, bins.to)};
}

KyUse ky_load_mean(const KyLoad *load, uint32_t thread, KyBins bins)
{
    KyUse sum = {0};
    const KyCells cells = ky_load_cells(load, thread, bins);
    if (cells.begin == cells.end)
        return sum;
    for (const KyLoadCell *cell = cells.begin; cell != cells.end; cell++) {
        if (load->is_watched[cell->bin])
            sum =
                (KyUse){sum.used + cell->used, sum.ready + cell->ready, sum.wanted + cell->wanted};
    }
    const double count = (double)(load->watched_before[bins.to] - load->watched_before[bins.from]);
    return count > 0 ? (KyUse){sum.used / count, sum.ready / count, sum.wanted / count} : sum;
}

double ky_load_mean_total(const KyLoad *load, KyBins bins)
{
    double sum = 0, count = 0;
    for (size_t bin = bins.from; bin < bins.to; bin++) {
        sum += load->is_watched[bin] ? load->total[bin] : 0;
        count += load->is_watched[bin];
    }
    return count > 0 ? sum / count : 0;
}
