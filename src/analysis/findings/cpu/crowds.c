/* Switches tell who waited. Without them, threads that share full cores are taken to wait for the
 * rest of the time, as far as the queue's length or the pressure bears that out. */
#include "analysis/findings/cpu/crowds.h"

#include <math.h>

#include "analysis/findings/cpu/readings.h"

#define LEAST_CONFINED 0.75 /* threads that wait, while the machine is not full */
#define LEAST_ACTIVE 0.005  /* of a core */
#define OF_MEAN_USE 0.4     /* a thread with less is not competing */
#define NEARLY_ALL 0.9
#define SHORTEST_NS (500 * KY_NS_PER_MS)

enum { LONGEST_DIP_BINS = 2 };

typedef struct {
    const KyLoad *load;
    float *mean_use; /* for each bin, of the threads that shared cores */
} Search;

static bool counts(const KyLoad *load, uint32_t thread)
{
    return load->threads[thread].cells.count > 0 && !load->threads[thread].is_throttled &&
           ky_load_kin(load, thread)->role != KY_ROLE_RECORDER;
}

/* Weighted by use, so that many light threads do not pass for hungry ones that get little. */
static float *find_mean_use(const KyLoad *load)
{
    float *means = ky_alloc(load->bin_count, sizeof *means);
    float *sums = ky_alloc(load->bin_count, sizeof *sums);
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        for (size_t i = 0; i < load->threads[thread].cells.count; i++) {
            const KyLoadCell *cell = &load->threads[thread].cells.items[i];
            if (cell->used < LEAST_ACTIVE || cell->used >= KY_FULL_CORE)
                continue;
            sums[cell->bin] += cell->used;
            means[cell->bin] += (cell->used - means[cell->bin]) * cell->used / sums[cell->bin];
        }
    }
    free(sums);
    return means;
}

static double waiting_in(const Search *search, const KyLoadCell *cell)
{
    const KyLoad *load = search->load;
    if (!load->is_watched[cell->bin] || !ky_load_is_crowded(load, cell))
        return 0;
    if (load->has_switches)
        return cell->ready;
    const bool competes = ky_load_is_full(load, cell->bin)
                              ? cell->used >= OF_MEAN_USE * search->mean_use[cell->bin]
                              : cell->wanted >= 1;
    return competes && cell->used >= LEAST_ACTIVE ? KY_MAX(1 - cell->used, 0) : 0;
}

static float *sum_waiting(const Search *search)
{
    const KyLoad *load = search->load;
    float *waiting = ky_alloc(load->bin_count, sizeof *waiting);
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        for (size_t i = 0; counts(load, thread) && i < load->threads[thread].cells.count; i++) {
            const KyLoadCell *cell = &load->threads[thread].cells.items[i];
            waiting[cell->bin] += (float)waiting_in(search, cell);
        }
    }
    return waiting;
}

/* Waits for cores that tasks outside the namespace held are not the user's to look into. */
static bool is_crowded(const KyLoad *load, const float *waiting, size_t bin)
{
    return ky_load_is_full(load, bin)
               ? waiting[bin] - load->outside[bin] >= ky_least_waiting(load->core_count)
               : waiting[bin] - load->outside[bin] / 2 >= LEAST_CONFINED;
}

static double find_waiters(const Search *search, KyBins bins, KyShares *waiters)
{
    const KyLoad *load = search->load;
    double total = 0;
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        const KyCells cells =
            counts(load, thread) ? ky_load_cells(load, thread, bins) : (KyCells){0};
        double share = 0;
        for (const KyLoadCell *cell = cells.begin; cell != cells.end; cell++)
            share += waiting_in(search, cell) / (double)ky_bins_count(bins);
        if (share > 0)
            KY_ARRAY_PUSH(waiters, (KyShare){thread, share});
        total += share;
    }
    return total;
}

/* They are confined if there are idle cores on which they hardly ran. */
static void find_cores(const KyLoad *load, KyCrowd *crowd)
{
    double *presence = ky_alloc(load->core_count, sizeof *presence);
    double total = 0, idle = 0;
    for (size_t i = 0; i < crowd->waiters.count; i++) {
        const KyShare *waiter = &crowd->waiters.items[i];
        const KyCells cells = ky_load_cells(load, waiter->thread, (KyBins){0, load->bin_count});
        for (const KyLoadCell *cell = cells.begin; cell != cells.end; cell++) {
            if (cell->cpu != KY_NO_CPU) {
                presence[cell->cpu] += waiter->cores * cell->used;
                total += waiter->cores * cell->used;
            }
        }
    }
    bool *cores = ky_alloc(load->core_count, sizeof *cores);
    uint32_t count = 0;
    for (uint32_t core = 0; core < load->core_count; core++) {
        cores[core] = presence[core] > (1 - NEARLY_ALL) * total / load->core_count;
        count += cores[core];
        for (size_t bin = crowd->bins.from; !cores[core] && bin < crowd->bins.to; bin++)
            idle += 1 - load->by_core[bin * load->core_count + core];
    }
    free(presence);
    if (count == 0 || idle < 0.25 * (double)ky_bins_count(crowd->bins)) {
        free(cores);
        return;
    }
    crowd->cores = cores;
    crowd->core_count = count;
}

/* How many of the threads that seem to wait really do. */
static double confirm(const KyLoad *load, const KyCrowd *crowd, double seeming)
{
    const KyTrace *trace = load->trace;
    const KyLifetime times = {ky_load_time_ns(load, crowd->bins.from),
                              ky_load_time_ns(load, crowd->bins.to)};
    const double queue =
        ky_series_mean(ky_series_find(trace, 0, "System", NULL, KY_QUEUE_LENGTH), times, true);
    const double pressure =
        ky_series_mean(ky_series_find(trace, 0, "Pressure", "cpu", KY_SOME_STALLED), times, false);
    if (!crowd->cores && !isnan(queue))
        return queue >= ky_least_waiting(load->core_count) ? KY_MIN(seeming, queue) : 0;
    if (!isnan(pressure))
        return pressure >= KY_HIGH_PRESSURE /
                               KY_MAX(ky_load_mean_total(load, crowd->bins) / crowd->core_count, 1)
                   ? seeming
                   : 0;

    /* Two threads that take turns are often put on one core; more seldom are. */
    return crowd->cores && seeming >= ky_least_waiting(crowd->core_count) ? seeming : 0;
}

static void clear_crowd(KyCrowd *crowd)
{
    KY_ARRAY_CLEAR(&crowd->waiters);
    free(crowd->cores);
}

static void add_crowd(const Search *search, KyBins bins, KyCrowds *crowds)
{
    const KyLoad *load = search->load;
    const KyBins examined = ky_bins_shared(bins, ky_load_examined(load));
    const int64_t length_ns = (int64_t)ky_bins_count(bins) * load->bin_ns;
    if (ky_bins_count(examined) == 0 || length_ns < SHORTEST_NS || ky_load_is_cancelled(load))
        return;
    KyCrowd crowd = {
        .bins = bins, .times = ky_load_times(load, examined), .core_count = load->core_count};
    const double seeming = find_waiters(search, examined, &crowd.waiters);
    find_cores(load, &crowd);
    const double waiting = load->has_switches ? seeming : confirm(load, &crowd, seeming);
    const bool is_lasting =
        crowd.cores ? length_ns >= 2 * SHORTEST_NS
                    : ky_load_mean_total(load, bins) >= KY_FULL_CORE * load->core_count &&
                          waiting >= ky_least_waiting(load->core_count);
    if (!is_lasting || waiting <= 0) {
        clear_crowd(&crowd);
        return;
    }
    for (size_t i = 0; i < crowd.waiters.count; i++)
        crowd.waiters.items[i].cores *= waiting / seeming;
    crowd.lost_ns = (int64_t)(waiting * (double)(crowd.times.end_ns - crowd.times.start_ns));
    KY_ARRAY_PUSH(crowds, crowd);
}

KyCrowds ky_crowds_find(const KyLoad *load)
{
    const Search search = {load, find_mean_use(load)};
    float *waiting = sum_waiting(&search);
    KyCrowds crowds = {0};
    KyBins bins = {0};
    for (size_t bin = 0; bin < load->bin_count; bin++) {
        if (!is_crowded(load, waiting, bin))
            continue;
        if (bins.to == 0 || bin - bins.to > LONGEST_DIP_BINS) {
            add_crowd(&search, bins, &crowds);
            bins.from = bin;
        }
        bins.to = bin + 1;
    }
    add_crowd(&search, bins, &crowds);
    free(waiting);
    free(search.mean_use);
    return crowds;
}

void ky_crowds_clear(KyCrowds *crowds)
{
    for (size_t i = 0; i < crowds->count; i++)
        clear_crowd(&crowds->items[i]);
    KY_ARRAY_CLEAR(crowds);
}
