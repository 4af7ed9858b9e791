/* A trace does not say which processes a cgroup holds. But those that its quota holds back use just
 * that quota together, none of them has a whole core, and they wait while cores are free. */
#include <math.h>

#include "analysis/findings/cpu/members.h"

#define TOLERANCE 0.25 /* of the group's use */
#define CLOSE 0.03     /* matches that differ by less cannot be told apart */
#define UNHELD 0.95    /* of a core */
#define LEAST_USE 0.002

typedef enum { BY_PROCESS, BY_NAME, BY_PARENT, BY_FAMILY, GROUPING_COUNT } Grouping;

typedef struct {
    uint64_t key;
    Grouping grouping;
    double used, ready;
    uint32_t heaviest; /* a thread */
    double heaviest_used;
} Candidate;

typedef KY_ARRAY(Candidate) Candidates;

static uint64_t key_of(const KyLoad *load, uint32_t thread, Grouping grouping)
{
    const uint32_t process = load->trace->threads.items[thread].process;
    const uint32_t keys[] = {[BY_PROCESS] = process,
                             [BY_NAME] = load->trace->processes.items[process].name,
                             [BY_PARENT] = load->kin[process].parent,
                             [BY_FAMILY] = load->kin[process].head};
    return (uint64_t)grouping << 32 | keys[grouping];
}

static KyShares find_possible(const KyLoad *load, KyBins bins)
{
    KyShares possible = {0};
    for (uint32_t thread = 0; thread < load->trace->threads.count; thread++) {
        const KyUse use = ky_load_mean(load, thread, bins);
        if (use.used >= LEAST_USE && use.used < UNHELD && !load->threads[thread].is_throttled &&
            ky_load_kin(load, thread)->role != KY_ROLE_RECORDER)
            KY_ARRAY_PUSH(&possible, (KyShare){thread, use.used});
    }
    return possible;
}

static Candidates group(const KyLoad *load, KyBins bins, const KyShares *possible)
{
    Candidates candidates = {0};
    KY_ARRAY_RESERVE(&candidates, 1);
    KyMap places = {0};
    for (Grouping grouping = 0; grouping < GROUPING_COUNT; grouping++) {
        for (size_t i = 0; i < possible->count; i++) {
            const KyShare *share = &possible->items[i];
            const uint64_t key = key_of(load, share->thread, grouping);
            KyMapEntry *place = ky_map_insert(&places, key);
            if (place->number == 0) {
                KY_ARRAY_PUSH(&candidates, (Candidate){.key = key, .grouping = grouping});
                place->number = candidates.count;
            }
            Candidate *candidate = &candidates.items[place->number - 1];
            candidate->used += share->cores;
            candidate->ready += ky_load_mean(load, share->thread, bins).ready;
            if (share->cores > candidate->heaviest_used) {
                candidate->heaviest = share->thread;
                candidate->heaviest_used = share->cores;
            }
        }
    }
    ky_map_clear(&places);
    return candidates;
}

/* Infinite for one that cannot be it. */
static double misfit(const KyLoad *load, const Candidate *candidate, const KyHeldGroup *held)
{
    const double off = fabs(candidate->used - held->used) / held->used;
    const bool has_waited = !load->has_switches || candidate->ready >= held->throttled / 3;
    return off <= TOLERANCE && has_waited ? off : INFINITY;
}

static void add_threads(const KyLoad *load, const KyShares *possible, const Candidate *candidate,
                        KyShares *threads)
{
    for (size_t i = 0; i < possible->count; i++) {
        if (key_of(load, possible->items[i].thread, candidate->grouping) == candidate->key)
            KY_ARRAY_PUSH(threads, possible->items[i]);
    }
}

/* Of nearly equal matches around one thread, the narrowest comes first. */
static const Candidate *find_best(const KyLoad *load, const Candidates *candidates,
                                  const KyHeldGroup *held)
{
    const Candidate *best = NULL;
    double least = INFINITY;
    for (size_t i = 0; i < candidates->count; i++) {
        const Candidate *candidate = &candidates->items[i];
        const double off = misfit(load, candidate, held);
        if (off + (best && best->grouping != candidate->grouping ? 2 * CLOSE : 0) < least) {
            best = candidate;
            least = off;
        }
    }
    return best;
}

KyMembers ky_members_find(KyLoad *load, const KyHeldGroup *held)
{
    const KyBins bins = ky_load_bins(load, held->times.start_ns, held->times.end_ns);
    KyShares possible = find_possible(load, bins), threads = {0};
    Candidates candidates = group(load, bins, &possible);
    const Candidate *best = find_best(load, &candidates, held);
    KyMembers members = {.may_be_in_sight = ky_shares_sum(&possible) >= held->used / 2};
    if (best)
        add_threads(load, &possible, best, &threads);

    bool is_sure = best != NULL;
    for (size_t i = 0; best && i < candidates.count; i++) {
        const Candidate *rival = &candidates.items[i];
        if (rival->grouping <= best->grouping &&
            key_of(load, rival->heaviest, best->grouping) != best->key &&
            misfit(load, rival, held) <= 2 * misfit(load, best, held) + CLOSE) {
            add_threads(load, &possible, rival, &threads);
            is_sure = false;
        }
    }
    for (size_t i = 0; i < threads.count; i++)
        load->threads[threads.items[i].thread].is_throttled = true;
    if (is_sure)
        members.culprit = ky_culprit_take(load, &threads);
    KY_ARRAY_CLEAR(&threads);
    KY_ARRAY_CLEAR(&candidates);
    KY_ARRAY_CLEAR(&possible);
    return members;
}
