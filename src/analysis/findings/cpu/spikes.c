/* Spikes are looked for in what each family of processes wanted, not in the machine's total. So one
 * shows on a full machine and among many cores, and work that is merely handed on does not. */
#include "analysis/findings/cpu/spikes.h"

#include <math.h>

#include "analysis/findings/cpu/rises.h"

#define LEAST_GAIN 0.15 /* of a core, really used */
#define SHORTEST_BASELINE_NS (2 * KY_NS_PER_SECOND)
#define RECORDER_EDGE_NS (2 * KY_NS_PER_SECOND)

enum { MAX_RISES = 100, MAX_SPIKES = 2000, PARTS_OF_BACKDROP = 20 };

typedef KY_ARRAY(uint32_t) Threads;

typedef struct {
    const KyLoad *load;
    Threads threads;
    KyLoadSeries series;
    bool *is_baseline; /* scratch, for each bin */
} Family;

/* Marks the nearest ordinary bins on one side of a rise. Returns how far it went. */
static size_t mark_baseline(Family *family, const KyRise *rise, bool is_after, size_t *count)
{
    const KyBins window = family->series.window;
    size_t wanted = KY_MAX(ky_bins_count(rise->bins),
                           (size_t)(SHORTEST_BASELINE_NS / family->load->bin_ns) + 1);
    size_t edge = is_after ? rise->bins.to : rise->bins.from;
    while (wanted > 0 && edge != (is_after ? window.to : window.from)) {
        const size_t bin = is_after ? edge++ : --edge;
        family->is_baseline[bin] = family->series.cores[bin] <= rise->usual + rise->margin;
        wanted -= family->is_baseline[bin];
        *count += family->is_baseline[bin];
    }
    return edge;
}

static KyUse usual_use(const Family *family, uint32_t thread, KyBins around, size_t count)
{
    KyUse usual = {0};
    const KyCells cells = ky_load_cells(family->load, thread, around);
    for (const KyLoadCell *cell = cells.begin; cell != cells.end; cell++) {
        if (family->is_baseline[cell->bin]) {
            usual.used += cell->used / (double)count;
            usual.wanted += cell->wanted / (double)count;
        }
    }
    return usual;
}

static void find_culprit(Family *family, const KyRise *rise, KyBins bins, KySpike *spike)
{
    const KyLoad *load = family->load;
    size_t count = 0;
    KyBins around = {.from = mark_baseline(family, rise, false, &count)};
    around.to = mark_baseline(family, rise, true, &count);
    KyShares shares = {0};
    double gained = 0;
    for (size_t i = 0; i < family->threads.count; i++) {
        const uint32_t thread = family->threads.items[i];
        const KyUse now = ky_load_mean(load, thread, bins);
        const KyUse usual = usual_use(family, thread, around, count);
        const double used = now.used - usual.used, wanted = now.wanted - usual.wanted;
        const double gain = fabs(used) < fabs(wanted) ? used : wanted;
        if (gain != 0)
            KY_ARRAY_PUSH(&shares, (KyShare){thread, gain});
        gained += gain;
    }
    spike->culprit = ky_culprit_take(load, &shares);
    for (size_t i = 0; i < spike->culprit.shares.count; i++)
        spike->cores += ky_load_mean(load, spike->culprit.shares.items[i].thread, bins).used;

    /* Short-lived processes have no usual of their own, but those that they followed do. */
    const double own_gain = ky_shares_sum(&spike->culprit.shares);
    const double gain = spike->culprit.process_count > 1 ? KY_MIN(own_gain, gained) : own_gain;
    spike->usual_cores = spike->cores - gain;
    memset(family->is_baseline + around.from, 0, ky_bins_count(around) * sizeof(bool));
}

/* The first and last bins are filled only in part, which tells when within them. */
static KyLifetime find_times(const Family *family, const KyRise *rise)
{
    const KyLoad *load = family->load;
    const KyBins bins = rise->bins;
    KyLifetime times = {ky_load_time_ns(load, bins.from), ky_load_time_ns(load, bins.to)};
    const double level = rise->excess / (double)ky_bins_count(bins);
    if (ky_bins_count(bins) > 2) {
        const double first = (family->series.cores[bins.from] - rise->usual) / level;
        const double last = (family->series.cores[bins.to - 1] - rise->usual) / level;
        times.start_ns += (int64_t)((1 - KY_MIN(first, 1)) * (double)load->bin_ns);
        times.end_ns -= (int64_t)((1 - KY_MIN(last, 1)) * (double)load->bin_ns);
    }
    return (KyLifetime){
        KY_MAX(times.start_ns - times.start_ns % KY_NS_PER_MS, load->examination->from_ns),
        KY_MIN(times.end_ns - times.end_ns % KY_NS_PER_MS, load->examination->to_ns)};
}

static bool is_new_usual(const Family *family, const KyRise *rise)
{
    const KyLoad *load = family->load;
    const uint32_t after =
        load->watched_before[family->series.window.to] - load->watched_before[rise->bins.to];
    return rise->is_long && after <= 2 * load->grain_bins &&
           3 * ky_bins_count(rise->bins) > 2 * ky_bins_count(family->series.window);
}

/* A recorder works hard as it starts and stops. */
static bool is_recorders_edge(const KyLoad *load, const KySpike *spike)
{
    const KyTrace *trace = load->trace;
    return ky_load_kin(load, spike->culprit.shares.items[0].thread)->role == KY_ROLE_RECORDER &&
           (ky_load_time_ns(load, spike->bins.from) < RECORDER_EDGE_NS ||
            ky_load_time_ns(load, spike->bins.to) > trace->summary.duration_ns - RECORDER_EDGE_NS);
}

/* A steady load gets more of the cores when others leave them. */
static bool is_merely_freed(const KyLoad *load, const KySpike *spike)
{
    size_t full_inside = 0, full_outside = 0;
    for (size_t bin = 0; bin < load->bin_count; bin++) {
        const bool is_inside = bin >= spike->bins.from && bin < spike->bins.to;
        *(is_inside ? &full_inside : &full_outside) += ky_load_is_full(load, bin);
    }
    const size_t count = ky_bins_count(spike->bins);
    return spike->usual_cores >= spike->cores / 3 && 2 * full_inside < count &&
           2 * full_outside > load->bin_count - count;
}

static void add_spike(Family *family, const KyRise *rise, KySpikes *spikes)
{
    const KyLoad *load = family->load;
    const KyBins examined = ky_load_examined(load), bins = ky_bins_shared(rise->bins, examined);
    KySpike spike = {.bins = rise->bins,
                     .times = find_times(family, rise),
                     .is_backdrop =
                         rise->is_long || 2 * ky_bins_count(bins) < ky_bins_count(rise->bins),
                     .is_new_usual = is_new_usual(family, rise)};
    if (spike.times.start_ns >= spike.times.end_ns ||
        (spike.is_new_usual && examined.from > rise->bins.from))
        return;
    find_culprit(family, rise, bins, &spike);

    const double gain = spike.cores - spike.usual_cores;
    const KyLifetime whole = ky_load_times(load, bins);
    const double stretch = (double)(whole.end_ns - whole.start_ns) /
                           (double)(spike.times.end_ns - spike.times.start_ns);
    const KyExamination *examination = load->examination;
    spike.excess_ns = (int64_t)(gain * (double)(whole.end_ns - whole.start_ns));
    spike.cores =
        KY_MAX(spike.cores, KY_MIN(spike.cores * stretch, (double)spike.culprit.shares.count));
    if (spike.culprit.shares.count > 0 && gain >= LEAST_GAIN && !is_recorders_edge(load, &spike) &&
        !is_merely_freed(load, &spike) &&
        spike.excess_ns >= ky_least_excess_ns(examination->to_ns - examination->from_ns))
        KY_ARRAY_PUSH(spikes, spike);
    else
        ky_culprit_clear(&spike.culprit);
}

static int compare_rises(const void *a, const void *b)
{
    const KyRise *first = a, *second = b;
    if (first->excess != second->excess)
        return first->excess > second->excess ? -1 : 1;
    return (first->bins.from > second->bins.from) - (first->bins.from < second->bins.from);
}

/* Returns those in the examined range. */
static KyRises add_spikes(Family *family, KySpikes *spikes)
{
    KyRises rises = {0};
    ky_rises_find(&family->series, &rises);
    if (rises.count > 1)
        qsort(rises.items, rises.count, sizeof *rises.items, compare_rises);
    size_t count = 0;
    for (size_t i = 0; i < rises.count && count < MAX_RISES; i++) {
        if (ky_bins_count(ky_bins_shared(rises.items[i].bins, ky_load_examined(family->load))) == 0)
            continue;
        add_spike(family, &rises.items[i], spikes);
        rises.items[count++] = rises.items[i];
    }
    rises.count = count;
    return rises;
}

static void examine_family(Family *family, uint32_t head, float *cores, KySpikes *spikes)
{
    const KyLoad *load = family->load;
    for (size_t bin = 0; bin < load->bin_count; bin++)
        cores[bin] = load->is_watched[bin] ? 0 : NAN;
    for (size_t i = 0; i < family->threads.count; i++) {
        const KyThreadLoad *thread = &load->threads[family->threads.items[i]];
        for (size_t j = 0; j < thread->cells.count; j++)
            cores[thread->cells.items[j].bin] += thread->cells.items[j].wanted;
    }
    family->series = (KyLoadSeries){cores, load->bin_ns, load->grain_bins, {0, load->bin_count}};
    if (load->kin[head].role == KY_ROLE_COMMAND)
        family->series.window = ky_load_life(load, head);

    /* A load that began during the trace can have spikes of its own. */
    KyRises rises = add_spikes(family, spikes);
    for (size_t i = 0; i < rises.count; i++) {
        if (rises.items[i].is_long)
            continue;
        family->series.window = rises.items[i].bins;
        KyRises inner = add_spikes(family, spikes);
        KY_ARRAY_CLEAR(&inner);
    }
    KY_ARRAY_CLEAR(&rises);
}

static bool may_spike(const KyLoad *load, uint32_t thread)
{
    /* The recorder names each program's code once, when it first sees it. */
    return load->threads[thread].cells.count > 0 && !load->threads[thread].is_throttled &&
           strcmp(ky_trace_text(load->trace, load->trace->threads.items[thread].name),
                  "kymo-names") != 0;
}

static int compare_spikes(const void *a, const void *b)
{
    const KySpike *first = a, *second = b;
    if (first->excess_ns != second->excess_ns)
        return first->excess_ns > second->excess_ns ? -1 : 1;
    return (first->bins.from > second->bins.from) - (first->bins.from < second->bins.from);
}

/* A load that goes on before and after a spike is what the spike stands out from. */
static void settle_nested(const KyLoad *load, KySpike *outer, KySpike *inner)
{
    if (outer == inner || inner->is_told || inner->bins.from < outer->bins.from ||
        inner->bins.to > outer->bins.to)
        return;
    if (outer->is_backdrop && 3 * ky_bins_count(inner->bins) <= 2 * ky_bins_count(outer->bins) &&
        inner->excess_ns >= outer->excess_ns / PARTS_OF_BACKDROP)
        outer->is_told = true;
    else if (ky_culprit_is_like(load, &outer->culprit, &inner->culprit) ||
             ky_culprit_has(&outer->culprit, inner->culprit.shares.items[0].thread))
        inner->is_told = !outer->is_told;
}

KySpikes ky_spikes_find(const KyLoad *load)
{
    const KyTrace *trace = load->trace;
    Threads *families = ky_alloc(trace->processes.count, sizeof *families);
    double *used_ns = ky_alloc(trace->processes.count, sizeof *used_ns);
    const KyBins examined = ky_load_examined(load);
    for (uint32_t thread = 0; thread < trace->threads.count; thread++) {
        if (!may_spike(load, thread))
            continue;
        const uint32_t head = ky_load_kin(load, thread)->head;
        KY_ARRAY_PUSH(&families[head], thread);
        used_ns[head] += ky_load_mean(load, thread, examined).used *
                         (double)ky_bins_count(examined) * (double)load->bin_ns;
    }

    KySpikes spikes = {0};
    float *cores = ky_alloc(load->bin_count, sizeof *cores);
    Family family = {.load = load, .is_baseline = ky_alloc(load->bin_count, sizeof(bool))};
    const int64_t least_ns =
        ky_least_excess_ns(load->examination->to_ns - load->examination->from_ns);
    for (uint32_t head = 0; head < trace->processes.count; head++) {
        family.threads = families[head];
        if (used_ns[head] > (double)least_ns && !ky_load_is_cancelled(load))
            examine_family(&family, head, cores, &spikes);
        KY_ARRAY_CLEAR(&families[head]);
    }
    free(family.is_baseline);
    free(cores);
    free(used_ns);
    free(families);

    if (spikes.count > 1)
        qsort(spikes.items, spikes.count, sizeof *spikes.items, compare_spikes);
    while (spikes.count > MAX_SPIKES)
        ky_culprit_clear(&spikes.items[--spikes.count].culprit);
    for (size_t i = 0; i < spikes.count; i++) {
        for (size_t j = 0; j < spikes.count; j++)
            settle_nested(load, &spikes.items[i], &spikes.items[j]);
    }
    return spikes;
}

void ky_spikes_clear(KySpikes *spikes)
{
    for (size_t i = 0; i < spikes->count; i++)
        ky_culprit_clear(&spikes->items[i].culprit);
    KY_ARRAY_CLEAR(spikes);
}
