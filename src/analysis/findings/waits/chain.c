#include "analysis/findings/waits/chain.h"

enum { PASSED_ON = KY_CAUSE_WAITING + 1, USE_COUNT }; /* it waited for another thread */
enum { MOST_PERCENT = 60, MAX_SAMPLE_COUNT = 2000 };

/* How a thread used a stretch of time. */
typedef struct {
    int64_t total_ns[USE_COUNT], longest_ns[USE_COUNT];
    KyWait longest[USE_COUNT];
    uint32_t wait_count;
} Uses;

static size_t use_of(const KyWait *wait)
{
    return wait->kind == KY_WAIT_IS_SLEEP     ? KY_CAUSE_SLEEP
           : wait->kind == KY_WAIT_IS_STORAGE ? KY_CAUSE_STORAGE
           : wait->waker != KY_NONE           ? PASSED_ON
                                              : KY_CAUSE_WAITING;
}

static void tally(KyScene *scene, uint32_t thread, int64_t from_ns, int64_t to_ns, Uses *uses)
{
    *uses = (Uses){0};
    for (uint32_t at = ky_scene_seek(scene, thread, from_ns);
         at < scene->first_run[thread + 1] && ky_scene_run(scene, at)->left_ns < to_ns; at++) {
        KyWait wait = ky_scene_wait(scene, at);
        const KyTraceSpan *run = &wait.run->span;
        uses->total_ns[KY_CAUSE_RUNNING] += ky_overlap_ns(run->from_ns, run->to_ns, from_ns, to_ns);
        uses->total_ns[KY_CAUSE_READY] += ky_overlap_ns(wait.to_ns, run->from_ns, from_ns, to_ns);

        /* Until it was born, it waited for its parent. */
        if (wait.run->before == KY_BEFORE_BIRTH)
            wait.from_ns = KY_MIN(from_ns, wait.to_ns);
        const int64_t wait_ns = ky_overlap_ns(wait.from_ns, wait.to_ns, from_ns, to_ns);
        const size_t use = use_of(&wait);
        uses->total_ns[use] += wait_ns;
        uses->wait_count += wait_ns > 0;
        if (wait_ns > uses->longest_ns[use]) {
            uses->longest_ns[use] = wait_ns;
            uses->longest[use] = wait;
        }
    }
}

/* A thread that shares a processor with one other is still chiefly at work, and one that queues for
 * it after each of many requests is still held up by the disk. */
static size_t main_use(const Uses *uses, bool can_pass_on)
{
    const int64_t *total_ns = uses->total_ns;
    int64_t most_ns = total_ns[KY_CAUSE_RUNNING] + total_ns[KY_CAUSE_READY];
    size_t most = most_ns == 0                                ? KY_CAUSE_UNKNOWN
                  : total_ns[KY_CAUSE_RUNNING] * 3 >= most_ns ? KY_CAUSE_RUNNING
                                                              : KY_CAUSE_READY;
    if (total_ns[KY_CAUSE_STORAGE] > total_ns[KY_CAUSE_RUNNING] &&
        total_ns[KY_CAUSE_STORAGE] * 3 >= most_ns)
        most_ns = total_ns[KY_CAUSE_STORAGE] - 1;
    for (size_t use = KY_CAUSE_SLEEP; use < (can_pass_on ? USE_COUNT : PASSED_ON); use++) {
        if (total_ns[use] > most_ns) {
            most_ns = total_ns[use];
            most = use;
        }
    }
    return most;
}

static void begin(const KyScene *scene, const KyWait *wait, KyChain *chain)
{
    *chain = (KyChain){.waits = {*wait},
                       .count = 1,
                       .from_ns = KY_MAX(wait->from_ns, scene->examination->from_ns),
                       .to_ns = KY_MIN(wait->to_ns, scene->examination->to_ns),
                       .label = KY_NONE};
}

static bool has_thread(const KyChain *chain, uint32_t thread)
{
    for (size_t i = 0; i < chain->count; i++) {
        if (chain->waits[i].thread == thread)
            return true;
    }
    return false;
}

void ky_chain_follow(KyScene *scene, const KyWait *wait, KyChain *chain)
{
    begin(scene, wait, chain);
    while (wait->waker != KY_NONE) {
        chain->label = wait->wake_up->label;
        if (scene->trace->labels.items[chain->label].tid == KY_ID_OUTSIDE)
            return;
        Uses uses;
        tally(scene, wait->waker, chain->from_ns, chain->to_ns, &uses);
        const KyWait *next = &uses.longest[PASSED_ON];
        const size_t use = main_use(&uses, chain->count < KY_MAX_LINKS && next->run &&
                                               !has_thread(chain, next->waker));
        if (use != PASSED_ON) {
            chain->cause = (KyCause)use;
            chain->cause_ns = uses.total_ns[use];
            chain->last_wait = uses.longest[use];
            return;
        }

        /* Many short waits for a partner stand for the whole stretch. */
        if (uses.longest_ns[use] * 2 >= uses.total_ns[use]) {
            chain->from_ns = KY_MAX(chain->from_ns, next->from_ns);
            chain->to_ns = KY_MIN(chain->to_ns, next->to_ns);
        }
        chain->waits[chain->count] = *next;
        wait = &chain->waits[chain->count++];
    }
}

static bool did_set_to_work(KyScene *scene, uint32_t thread, const KyWait *wait)
{
    const int64_t wait_ns = ky_wait_ns(wait);
    const int64_t before_ns = KY_MIN(wait_ns, 200 * KY_NS_PER_MS);
    Uses uses;
    tally(scene, thread, wait->from_ns, wait->to_ns, &uses);
    if ((uses.total_ns[KY_CAUSE_RUNNING] + uses.total_ns[KY_CAUSE_READY]) * 10 < wait_ns * 9)
        return false;

    /* One that ran in step with the waiter is what feeds it. */
    Uses before, own;
    tally(scene, thread, wait->from_ns - before_ns, wait->from_ns, &before);
    tally(scene, wait->thread, wait->from_ns - before_ns, wait->from_ns, &own);
    return (before.total_ns[KY_CAUSE_RUNNING] + before.total_ns[KY_CAUSE_READY]) * 2 < before_ns &&
           before.wait_count * 3 < own.wait_count;
}

/* As one that sleeps with a lock, or the other side of a deadlock. Workers that ran out of jobs
 * together are told from those by having last waited in the same place. */
static bool did_stop_too(KyScene *scene, uint32_t thread, const KyWait *wait)
{
    const uint32_t past = scene->first_run[thread + 1];
    if (wait->run->kind != KY_RUN_AWAITED || past - scene->first_run[thread] < 2)
        return false;
    const KyTraceRun *own = ky_scene_run(scene, wait->position - 1);
    const KyWait last = ky_scene_wait(scene, past - 1);
    const int64_t margin_ns = 2 * (wait->from_ns - own->left_ns) + 20 * KY_NS_PER_MS;
    return last.run->kind == KY_RUN_AWAITED && last.to_ns >= wait->to_ns &&
           llabs(last.from_ns - wait->from_ns) <= margin_ns &&
           ky_scene_run(scene, past - 2)->span.stack != own->span.stack;
}

bool ky_chain_guess(KyScene *scene, const KyWait *wait, KyChain *chain)
{
    begin(scene, wait, chain);
    uint32_t siblings[KY_MAX_SIBLINGS];
    for (size_t i = ky_scene_siblings(scene, wait->thread, siblings); i-- > 0;) {
        const uint32_t thread = siblings[i];
        if (!did_set_to_work(scene, thread, wait) && !did_stop_too(scene, thread, wait))
            continue;
        Uses uses;
        chain->label = ky_scene_run(scene, ky_scene_seek(scene, thread, wait->from_ns))->span.label;
        tally(scene, thread, chain->from_ns, chain->to_ns, &uses);
        chain->cause = (KyCause)main_use(&uses, false);
        chain->cause_ns = uses.total_ns[chain->cause];
        if (chain->cause != KY_CAUSE_RUNNING && chain->cause != KY_CAUSE_READY)
            chain->last_wait = ky_scene_wait(scene, scene->first_run[thread + 1] - 1);
        return true;
    }
    return false;
}

static size_t first_sample(const KyTrace *trace, int64_t time_ns)
{
    size_t low = 0, high = trace->samples.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (trace->samples.items[middle].time_ns < time_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* The longest path of calls that most of the thread's samples are under. */
static void find_hot_path(KyScene *scene, const KyChain *chain, KyFunctions *path)
{
    const KyTrace *trace = scene->trace;
    const uint32_t thread = trace->labels.items[chain->label].thread;
    KY_ARRAY(uint32_t) stacks = {0};
    for (size_t i = first_sample(trace, chain->from_ns);
         i < trace->samples.count && trace->samples.items[i].time_ns < chain->to_ns; i++) {
        if (trace->labels.items[trace->samples.items[i].label].thread == thread)
            KY_ARRAY_PUSH(&stacks, trace->samples.items[i].stack);
    }
    KyPool tree = {.item_bytes = sizeof(KyStackNode)};
    KyMap counts = {0};
    uint64_t sample_count = 0;
    for (size_t i = 0; i < stacks.count; i += stacks.count / MAX_SAMPLE_COUNT + 1, sample_count++) {
        ky_stack_functions(&scene->stacks, stacks.items[i], path);
        if (path->count == 0)
            KY_ARRAY_PUSH(path, ky_stack_function(&scene->stacks, stacks.items[i]));
        uint32_t node = KY_NONE;
        for (size_t k = 0; k < path->count; k++) {
            node = ky_stacks_add(&tree, node, path->items[k]);
            ky_map_insert(&counts, node)->number++;
        }
    }

    /* Only one path can have the majority, and callers come first. */
    path->count = 0;
    for (uint32_t node = 0; node < tree.count; node++) {
        if (ky_map_find(&counts, node)->number * 100 >= sample_count * MOST_PERCENT)
            KY_ARRAY_PUSH(path, ky_stacks_get(&tree, node).frame);
    }
    ky_map_clear(&counts);
    ky_pool_clear(&tree);
    KY_ARRAY_CLEAR(&stacks);
}

/* The time may be spent deep in a helper. What tells more is the call that it was under: the one
 * made by the function that then did the waking. */
static void choose_functions(KyScene *scene, const KyFunctions *path, KyChain *chain)
{
    const KyTraceSpan *wake_up = chain->waits[chain->count - 1].wake_up;
    KyFunctions waking = {0};
    ky_stack_functions(&scene->stacks, wake_up ? wake_up->stack : KY_NONE, &waking);
    size_t shared = 0;
    while (shared < path->count && shared < waking.count &&
           path->items[shared] == waking.items[shared])
        shared++;
    KY_ARRAY_CLEAR(&waking);

    const size_t last = path->count - 1;
    const size_t outer = shared > 0 && shared < last ? shared : last > 1 ? last - 1 : last;
    chain->function = path->items[outer];
    chain->inner_function = path->items[last] == chain->function ? 0 : path->items[last];
}

void ky_chain_name(KyScene *scene, KyChain *chain)
{
    KyFunctions path = {0};
    if (chain->last_wait.run)
        chain->function = ky_wait_function(scene, &chain->last_wait);
    else if (chain->cause == KY_CAUSE_RUNNING || chain->cause == KY_CAUSE_READY)
        find_hot_path(scene, chain, &path);
    if (path.count > 0)
        choose_functions(scene, &path, chain);
    KY_ARRAY_CLEAR(&path);
}
