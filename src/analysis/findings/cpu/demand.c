/* What threads would have used on an empty machine.
 *
 * An always-busy thread gets more and less as others come and go, and that is no change of its own.
 * It is known by having a whole core whenever one is free, and a fair share when none is.
 */
#include "analysis/findings/cpu/load.h"

#define FULL_MACHINE 0.9
#define LEAST_SHARE 0.05 /* a thread with less is not counted as competing */
#define OF_FAIR_SHARE 0.5
#define NEARLY_ALWAYS 0.85

enum { LONGEST_PAUSE_BINS = 3 };

bool ky_load_is_full(const KyLoad *load, size_t bin)
{
    return load->total[bin] >= FULL_MACHINE * load->core_count;
}

bool ky_load_is_crowded(const KyLoad *load, const KyLoadCell *cell)
{
    return ky_load_is_full(load, cell->bin) ||
           (cell->cpu != KY_NO_CPU &&
            load->by_core[(size_t)cell->bin * load->core_count + cell->cpu] >= KY_FULL_CORE);
}

/* For each bin, the mean use of the threads that competed. */
static float *find_fair_shares(const KyLoad *load)
{
    float *shares = ky_alloc(load->bin_count, sizeof *shares);
    uint32_t *counts = ky_alloc(load->bin_count, sizeof *counts);
    for (size_t thread = 0; thread < load->trace->threads.count; thread++) {
        for (size_t i = 0; i < load->threads[thread].cells.count; i++) {
            const KyLoadCell *cell = &load->threads[thread].cells.items[i];
            if (cell->used >= LEAST_SHARE)
                shares[cell->bin] += (cell->used - shares[cell->bin]) / (float)++counts[cell->bin];
        }
    }
    free(counts);
    return shares;
}

static bool is_hungry(const KyLoad *load, const float *fair_shares, const KyLoadCell *cell)
{
    if (cell->used >= KY_FULL_CORE)
        return true;
    if (!ky_load_is_crowded(load, cell))
        return false;
    return load->has_switches
               ? cell->used + cell->ready >= KY_FULL_CORE
               : cell->used >= KY_MAX(LEAST_SHARE, OF_FAIR_SHARE * fair_shares[cell->bin]);
}

/* A stretch's first and last bins are partly outside it. */
static void find_in_stretch(const KyLoad *load, const float *fair_shares, KyLoadCell *cells,
                            size_t count)
{
    size_t hungry_count = 0;
    for (size_t i = 1; i + 1 < count; i++)
        hungry_count += load->is_watched[cells[i].bin] && is_hungry(load, fair_shares, &cells[i]);
    const bool is_always_busy =
        hungry_count > 0 &&
        (double)hungry_count >= NEARLY_ALWAYS * (load->watched_before[cells[count - 1].bin] -
                                                 load->watched_before[cells[0].bin + 1]);
    for (size_t i = 0; i < count; i++) {
        const bool is_edge = i == 0 || i + 1 == count;
        cells[i].wanted = is_always_busy && cells[i].used < 1 &&
                                  (!is_edge || is_hungry(load, fair_shares, &cells[i]))
                              ? 1
                              : cells[i].used;
    }
}

void ky_load_find_demand(KyLoad *load)
{
    float *fair_shares = find_fair_shares(load);
    for (size_t thread = 0; thread < load->trace->threads.count; thread++) {
        KyLoadCell *cells = load->threads[thread].cells.items;
        const size_t count = load->threads[thread].cells.count;
        for (size_t first = 0, end = 1; end <= count; end++) {
            if (end < count && cells[end].bin - cells[end - 1].bin <= LONGEST_PAUSE_BINS)
                continue;
            find_in_stretch(load, fair_shares, cells + first, end - first);
            first = end;
        }
    }
    free(fair_shares);
}
