#include "analysis/findings/waits/stall.h"

enum { MAX_FINDINGS = 3, MAX_FOLLOWED = 64 };

#define CONTENTION_NS (100 * KY_NS_PER_MS)
#define MIN_IN_RANGE_NS (10 * KY_NS_PER_MS)

typedef struct {
    uint32_t function;
    KyWaitSum all, long_ones;
    KyExcess excess; /* of the thread that is being read */
    int64_t peak_ns, longest_ns;
    uint32_t longest; /* a position */
    KyVerdict verdict;
} Place;

typedef struct {
    KyScene *scene;
    KyPools pools;
    KyMap place_numbers;
    KY_ARRAY(Place) places;
    KY_ARRAY(KyStall) stalls;
} Search;

static void add_to_sum(KyWaitSum *sum, uint32_t thread, int64_t from_ns, int64_t to_ns)
{
    sum->thread_count += sum->count == 0 || sum->last_thread != thread;
    sum->from_ns = sum->count == 0 ? from_ns : KY_MIN(sum->from_ns, from_ns);
    sum->to_ns = KY_MAX(sum->to_ns, to_ns);
    sum->lost_ns += to_ns - from_ns;
    sum->last_thread = thread;
    sum->count++;
}

static Place *place_of(Search *search, const KyWait *wait, KyStallKind kind)
{
    KyScene *scene = search->scene;
    const uint32_t function = ky_wait_function(scene, wait);
    const uint32_t key[] = {scene->trace->labels.items[wait->run->span.label].process_name,
                            function, kind};
    KyMapEntry *entry = ky_map_insert(&search->place_numbers, ky_hash_bytes(key, sizeof key));
    if (entry->number == 0) {
        KY_ARRAY_PUSH(&search->places, (Place){.function = function});
        entry->number = search->places.count;
    }
    return &search->places.items[entry->number - 1];
}

static void add_wait(Search *search, const KyWait *wait)
{
    KyScene *scene = search->scene;
    const int64_t from_ns = KY_MAX(wait->from_ns, scene->examination->from_ns);
    const int64_t to_ns = KY_MIN(wait->to_ns, scene->examination->to_ns);
    if (from_ns >= to_ns)
        return;
    const KyVerdict verdict = ky_judge_wait(scene, &search->pools, wait);
    const bool is_long = ky_wait_ns(wait) >= KY_LONG_WAIT_NS;
    if (verdict.kind == KY_STALL_NONE ||
        (is_long && ky_wait_is_idle_after_all(scene, wait, verdict.kind)))
        return;
    Place *place = place_of(search, wait, verdict.kind);
    if (place->all.last_thread != wait->thread)
        place->excess = (KyExcess){0};
    ky_excess_add(&place->excess, from_ns, to_ns);
    place->peak_ns = KY_MAX(place->peak_ns, place->excess.peak_ns);
    add_to_sum(&place->all, wait->thread, from_ns, to_ns);
    if (is_long)
        add_to_sum(&place->long_ones, wait->thread, from_ns, to_ns);

    /* Any long one is a better example than a short one. */
    const int64_t rank_ns = to_ns - from_ns + (is_long ? KY_LONG_WAIT_NS : 0);
    if (rank_ns > place->longest_ns) {
        place->longest_ns = rank_ns;
        place->longest = wait->position;
        place->verdict = verdict;
    }
}

static void find_places(Search *search)
{
    KyScene *scene = search->scene;
    const KyExamination *examination = scene->examination;
    for (uint32_t thread = 0; thread < scene->trace->threads.count; thread++) {
        for (uint32_t at = ky_scene_seek(scene, thread, examination->from_ns);
             at < scene->first_run[thread + 1] && !ky_cancel_requested(examination->cancel); at++) {
            const KyTraceRun *run = ky_scene_run(scene, at);
            if (run->left_ns >= examination->to_ns || !ky_scene_matters(scene, run->span.label))
                break;
            const KyWait wait = ky_scene_wait(scene, at);
            add_wait(search, &wait);
        }
    }
}

static bool is_contended(const Place *place)
{
    const int64_t short_ns = place->all.lost_ns - place->long_ones.lost_ns;
    return short_ns >= KY_MAX(CONTENTION_NS, place->long_ones.lost_ns / 4) &&
           place->peak_ns >= KY_LONG_WAIT_NS;
}

static int64_t loss_ns(const Place *place)
{
    return is_contended(place) ? place->all.lost_ns : place->long_ones.lost_ns;
}

static int compare_places(const void *a, const void *b)
{
    const int64_t first = loss_ns(a), second = loss_ns(b);
    return (first < second) - (first > second);
}

static void add_stall(Search *search, const Place *place)
{
    KyScene *scene = search->scene;
    KyStall stall = {.sum = is_contended(place) ? place->all : place->long_ones,
                     .function = place->function,
                     .is_contention = is_contended(place),
                     .verdict = place->verdict};
    KyWait wait = ky_scene_wait(scene, place->longest);
    if (place->verdict.kind == KY_STALL_UNSEEN || ky_wait_is_endless(&wait))
        ky_chain_guess(scene, &wait, &stall.chain);
    else
        ky_chain_follow(scene, &wait, &stall.chain);

    /* Of those that queued in one place, the first is the one whose waker tells why. */
    KyChain *chain = &stall.chain;
    while (chain->count > 1 && chain->waits[1].kind == wait.kind && stall.sum.count > 1 &&
           chain->waits[1].run->span.stack == wait.run->span.stack)
        memmove(chain->waits, chain->waits + 1, --chain->count * sizeof *chain->waits);
    KY_ARRAY_PUSH(&search->stalls, stall);
}

static bool is_link_of(const KyStall *stall, const KyStall *other)
{
    for (size_t i = 1; i < other->chain.count; i++) {
        if (other->chain.waits[i].position == stall->chain.waits[0].position)
            return true;
    }
    return false;
}

static bool have_one_cause(const KyTrace *trace, const KyChain *a, const KyChain *b)
{
    if (ky_overlap_ns(a->from_ns, a->to_ns, b->from_ns, b->to_ns) == 0)
        return false;
    if (a->waits[0].signs & b->waits[0].signs & KY_SIGN_SIGNAL)
        return trace->threads.items[a->waits[0].thread].process ==
               trace->threads.items[b->waits[0].thread].process;
    if (a->last_wait.run == b->waits[0].run && b->last_wait.run == a->waits[0].run)
        return true; /* the two sides of a deadlock */
    return a->label != KY_NONE && b->label != KY_NONE && a->cause == b->cause &&
           trace->labels.items[a->label].thread == trace->labels.items[b->label].thread;
}

/* A chain is told once, from its victim, and a cause once, from its worst victim. */
static void fold_stalls(Search *search)
{
    KyStall *stalls = search->stalls.items;
    for (size_t i = search->stalls.count; i-- > 0;) {
        for (size_t k = 0; k < search->stalls.count; k++) {
            if (is_link_of(&stalls[i], &stalls[k]) &&
                stalls[k].sum.lost_ns * 4 >= stalls[i].sum.lost_ns) {
                KY_ARRAY_REMOVE(&search->stalls, i);
                break;
            }
        }
    }
    for (size_t i = search->stalls.count; i-- > 0;) {
        for (size_t k = 0; k < i; k++) {
            if (have_one_cause(search->scene->trace, &stalls[i].chain, &stalls[k].chain)) {
                stalls[k].others_ns += stalls[i].sum.lost_ns + stalls[i].others_ns;
                KY_ARRAY_REMOVE(&search->stalls, i);
                break;
            }
        }
    }
}

/* A burst of several threads or processes is blamed on their process or their parent. */
static bool is_about(const KyTrace *trace, const KyFinding *finding, const KyChain *chain)
{
    const KyTraceLabel *root = &trace->labels.items[chain->label];
    if (finding->tid != KY_ID_UNKNOWN)
        return finding->pid == root->pid && finding->tid == root->tid;
    return finding->pid != KY_ID_UNKNOWN &&
           (finding->pid == root->pid ||
            (root->process != KY_NONE && chain->cause != KY_CAUSE_STORAGE &&
             finding->pid == trace->processes.items[root->process].parent_pid));
}

static bool tells_of_cause(const KyTrace *trace, const KyFinding *finding, const KyChain *chain)
{
    static const char *const of_running[] = {"cpu-spike", "saturated-thread", NULL};
    static const char *const of_storage[] = {"slow-disk", "slow-fsync", "hard-faults", NULL};
    if (!is_about(trace, finding, chain) ||
        ky_overlap_ns(finding->from_ns, finding->to_ns, chain->from_ns, chain->to_ns) == 0)
        return false;
    for (const char *const *kind = chain->cause == KY_CAUSE_STORAGE ? of_storage : of_running;
         *kind; kind++) {
        if (strcmp(finding->kind, *kind) == 0)
            return chain->cause != KY_CAUSE_SLEEP && chain->cause != KY_CAUSE_WAITING;
    }
    return false;
}

/* The stall says more than a finding about its cause alone, and takes its place and its rank,
 * unless it is a small part of that. Returns the cost. */
static int64_t take_over(KyScene *scene, KyStall *stall)
{
    const KyFindings *findings = scene->examination->findings;
    const int64_t own_ns = stall->sum.lost_ns + stall->others_ns;
    const bool is_storage = stall->chain.cause == KY_CAUSE_STORAGE;
    int64_t cost_ns = own_ns;
    for (size_t i = findings->count; stall->chain.label != KY_NONE && i-- > 0;) {
        const KyFinding *finding = &findings->items[i];
        if (!tells_of_cause(scene->trace, finding, &stall->chain) ||
            finding->cost_ns > own_ns * (is_storage || finding->tid == KY_ID_UNKNOWN ? 3 : 10))
            continue;
        cost_ns = KY_MAX(cost_ns, finding->cost_ns);
        if (!is_storage && finding->cost_ns > own_ns * 2)
            stall->burst_ns = finding->cost_ns;
        ky_finding_drop(scene->examination, i);
    }
    return cost_ns;
}

static void report(KyScene *scene, KyStall *stall)
{
    const uint32_t label = stall->chain.label;
    const KyTraceLabel *root = label == KY_NONE ? NULL : &scene->trace->labels.items[label];
    ky_chain_name(scene, &stall->chain);
    const int64_t cost_ns = take_over(scene, stall);
    KyFinding *finding =
        ky_finding_add(scene->examination, "stall", stall->sum.from_ns, stall->sum.to_ns, cost_ns);
    if (root && root->tid != KY_ID_OUTSIDE) {
        finding->pid = root->pid;
        finding->tid = root->tid;
    }
    ky_stall_describe(scene, stall, finding);
}

void ky_find_stalls(KyScene *scene)
{
    Search search = {.scene = scene};
    ky_pools_find(scene, &search.pools);
    find_places(&search);
    if (search.places.count > 1)
        qsort(search.places.items, search.places.count, sizeof(Place), compare_places);
    for (size_t i = 0; i < KY_MIN(search.places.count, (size_t)MAX_FOLLOWED); i++) {
        if (loss_ns(&search.places.items[i]) >= MIN_IN_RANGE_NS)
            add_stall(&search, &search.places.items[i]);
    }
    fold_stalls(&search);
    for (size_t i = 0; i < KY_MIN(search.stalls.count, (size_t)MAX_FINDINGS); i++)
        report(scene, &search.stalls.items[i]);
    ky_map_clear(&search.pools);
    ky_map_clear(&search.place_numbers);
    KY_ARRAY_CLEAR(&search.places);
    KY_ARRAY_CLEAR(&search.stalls);
}
