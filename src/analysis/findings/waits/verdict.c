#include "analysis/findings/waits/verdict.h"

#include "event/kernel_events.h"

enum { NEIGHBOUR_COUNT = 48, MAX_SCAN_COUNT = 1024 }; /* of runs, on each side of a wait */
enum { FEW_WAITS = 4, RHYTHM_WAITS = 12, UNUSUAL_FACTOR = 5, UNSEEN_FACTOR = 10 };

#define MOMENT_NS (20 * KY_NS_PER_MS)
#define SETTLING_NS (100 * KY_NS_PER_MS)

#define POOL_IS_SHARED (UINT64_C(1) << 32)
#define POOL_IS_RELAYED (UINT64_C(1) << 33)

typedef struct {
    int64_t items[2 * NEIGHBOUR_COUNT];
    size_t count;
    int64_t total_ns;
} Lengths;

/* Of a thread, around one of its waits and without it. */
typedef struct {
    Lengths all, here, elsewhere; /* `all` lacks the shortest; `here` is at the same stack */
    size_t before_count, after_count, sleep_count;
    size_t timeout_count;  /* here */
    size_t own_count;      /* that its partner did not end */
    int64_t last_cycle_ns; /* when its wait before this began */
} Habits;

static void add_length(Lengths *lengths, int64_t length_ns)
{
    lengths->items[lengths->count++] = length_ns;
    lengths->total_ns += length_ns;
}

static int compare_lengths(const void *a, const void *b)
{
    const int64_t first = *(const int64_t *)a, second = *(const int64_t *)b;
    return (first > second) - (first < second);
}

static int64_t quartile_ns(Lengths *lengths, size_t quarter_count)
{
    if (lengths->count == 0)
        return 0;
    qsort(lengths->items, lengths->count, sizeof *lengths->items, compare_lengths);
    return lengths->items[(lengths->count - 1) * quarter_count / 4];
}

/* Locks and disks come and go, and say nothing of what a thread is for. */
static bool is_habit(const KyWait *wait)
{
    return wait->kind >= KY_WAIT_IS_SLEEP && wait->run->kind != KY_RUN_AWAITED &&
           (wait->run->wait_reason != KY_WAIT_UNKNOWN || wait->run->span.stack != KY_NONE);
}

static size_t add_habits(KyScene *scene, const KyWait *wait, uint32_t partner, int step,
                         Habits *habits)
{
    const int64_t first = scene->first_run[wait->thread], end = scene->first_run[wait->thread + 1];
    size_t count = 0;
    int64_t at = (int64_t)wait->position + step;
    for (int i = 0; i < MAX_SCAN_COUNT && count < NEIGHBOUR_COUNT && at >= first && at < end;
         i++, at += step) {
        const KyWait other = ky_scene_wait(scene, (uint32_t)at);
        if (!is_habit(&other))
            continue;
        if (count++ == 0 && step < 0)
            habits->last_cycle_ns = other.from_ns;
        const bool is_here = other.run->span.stack == wait->run->span.stack &&
                             other.run->wait_reason == wait->run->wait_reason;
        add_length(is_here ? &habits->here : &habits->elsewhere, ky_wait_ns(&other));
        if (ky_wait_ns(&other) >= KY_NS_PER_MS / 2)
            add_length(&habits->all, ky_wait_ns(&other));
        habits->timeout_count += is_here && other.waker == KY_NONE;
        habits->own_count += other.waker != partner;
        habits->sleep_count += other.kind == KY_WAIT_IS_SLEEP;
    }
    return count;
}

static void find_habits(KyScene *scene, const KyWait *wait, uint32_t partner, Habits *habits)
{
    *habits = (Habits){.last_cycle_ns = wait->from_ns};
    habits->before_count = add_habits(scene, wait, partner, -1, habits);
    habits->after_count = add_habits(scene, wait, partner, 1, habits);
}

static bool is_self_driven(const Habits *habits)
{
    return habits->own_count * 4 > habits->before_count + habits->after_count;
}

/* Whether this is where the thread spends its spare time, by the usual wait there. */
static bool is_home(Habits *habits)
{
    const int64_t here_ns = quartile_ns(&habits->here, 2) * (int64_t)habits->here.count;
    return habits->elsewhere.count == 0 || (habits->here.count >= habits->elsewhere.count / 2 &&
                                            here_ns * 2 >= habits->elsewhere.total_ns);
}

/* 0 if it has too few waits to tell. */
static int64_t usual_ns(Habits *habits)
{
    const int64_t here_ns = quartile_ns(&habits->here, 3), all_ns = quartile_ns(&habits->all, 3);
    if (habits->all.count < FEW_WAITS - 1)
        return habits->here.count > 0 ? here_ns : 0;
    return habits->here.count >= FEW_WAITS ? KY_MIN(here_ns, all_ns) : all_ns;
}

static uint64_t pool_key(const KyScene *scene, const KyWait *wait)
{
    return (uint64_t)scene->trace->threads.items[wait->thread].process << 32 |
           wait->run->span.stack;
}

/* A lock that is made of a semaphore passes from one waiter to the next, and work does not. */
static bool is_relayed(KyScene *scene, const KyWait *wait)
{
    const uint32_t at = ky_scene_seek(scene, wait->waker, wait->from_ns + ky_wait_ns(wait) / 2);
    return at < scene->first_run[wait->waker + 1] &&
           ky_scene_run(scene, at)->span.stack == wait->run->span.stack;
}

void ky_pools_find(KyScene *scene, KyPools *pools)
{
    for (uint32_t i = 0; i < scene->trace->runs.count; i++) {
        const KyTraceRun *run = ky_scene_run(scene, i);
        if (run->span.from_ns - run->left_ns < KY_LONG_WAIT_NS / 2 || run->span.stack == KY_NONE)
            continue;
        const KyWait wait = ky_scene_wait(scene, i);
        if (wait.kind != KY_WAIT_IS_OTHER)
            continue;
        uint64_t *pool = &ky_map_insert(pools, pool_key(scene, &wait))->number;
        if (*pool == 0)
            *pool = wait.thread + 1;
        if ((uint32_t)*pool != wait.thread + 1)
            *pool |= POOL_IS_SHARED;
        if (wait.waker != KY_NONE && is_relayed(scene, &wait))
            *pool |= POOL_IS_RELAYED;
    }
}

static bool is_in_pool(const KyScene *scene, const KyPools *pools, const KyWait *wait)
{
    const KyMapEntry *pool = ky_map_find(pools, pool_key(scene, wait));
    return pool && (pool->number & (POOL_IS_SHARED | POOL_IS_RELAYED)) == POOL_IS_SHARED;
}

/* The waker's wait that the thread had ended. The waker may have preempted it. */
static bool find_request(KyScene *scene, const KyWait *wait, KyWait *request)
{
    if (wait->waker == KY_NONE)
        return false;
    const uint32_t first = scene->first_run[wait->waker];
    const uint32_t past = KY_MIN(ky_scene_seek(scene, wait->waker, wait->from_ns) + 1,
                                 scene->first_run[wait->waker + 1]);
    for (uint32_t at = past; at > first && past - at < NEIGHBOUR_COUNT; at--) {
        *request = ky_scene_wait(scene, at - 1);
        if (request->to_ns < wait->from_ns - MOMENT_NS)
            break;
        if (request->kind >= KY_WAIT_IS_IDLE && !(request->signs & KY_SIGN_FULL) &&
            request->waker == wait->thread && request->to_ns <= wait->from_ns)
            return true;
    }
    return false;
}

bool ky_wait_follows_request(KyScene *scene, const KyWait *wait)
{
    KyWait request;
    return find_request(scene, wait, &request);
}

static int64_t birth_ns(const KyScene *scene, uint32_t thread)
{
    return KY_MAX(scene->trace->threads.items[thread].life.start_ns, 0);
}

/* The first of a thread's waits, since both were there, that the same partner ended. */
static KyWait first_like(KyScene *scene, const KyWait *wait, int64_t since_ns)
{
    const uint32_t first = ky_scene_seek(scene, wait->thread, since_ns);
    for (uint32_t at = first; at < wait->position && at - first < MAX_SCAN_COUNT; at++) {
        const KyWait other = ky_scene_wait(scene, at);
        if (other.kind >= KY_WAIT_IS_IDLE && other.waker == wait->waker)
            return other;
    }
    return *wait;
}

/* A client and its server wake each other in turn, so they differ only in who spoke first, and in
 * that a client has a life of its own. */
static bool is_client(KyScene *scene, const KyWait *wait, const Habits *habits,
                      const KyWait *request)
{
    if (request->kind == KY_WAIT_IS_IDLE && is_self_driven(habits))
        return true;
    Habits partners;
    find_habits(scene, request, wait->thread, &partners);
    const int64_t since_ns = KY_MAX(birth_ns(scene, wait->thread), birth_ns(scene, wait->waker));
    const KyWait asked = first_like(scene, request, since_ns),
                 answered = first_like(scene, wait, since_ns);
    const bool spoke_first = asked.to_ns <= answered.to_ns;
    const KyWait *first = spoke_first ? &asked : &answered;

    /* The trace may begin amid their talk, and a new server may find a request waiting. */
    const bool is_start_unclear =
        first->to_ns < since_ns + SETTLING_NS && birth_ns(scene, first->waker) == since_ns;
    return is_start_unclear && is_self_driven(habits) != is_self_driven(&partners)
               ? is_self_driven(habits)
               : spoke_first;
}

/* The waker was started for this, or ends with it. */
static bool is_joining(const KyScene *scene, const KyWait *wait)
{
    const KyLifetime life = scene->trace->threads.items[wait->waker].life;
    const bool is_ending = life.end_ns != KY_NULL && life.end_ns <= wait->to_ns + MOMENT_NS;
    return is_ending || (life.start_ns != KY_NULL && life.start_ns >= wait->from_ns - MOMENT_NS &&
                         life.start_ns > birth_ns(scene, wait->thread));
}

/* A worker's first wait is for its first job. */
static bool began_here(KyScene *scene, const KyWait *wait)
{
    const uint32_t first = scene->first_run[wait->thread];
    for (uint32_t at = first; at <= wait->position && at - first < NEIGHBOUR_COUNT; at++) {
        const KyWait other = ky_scene_wait(scene, at);
        if (is_habit(&other))
            return other.run->span.stack == wait->run->span.stack;
    }
    return false;
}

/* What did not stop the thread on its last round was taken since, by a thread that ran. */
static bool has_waker_run_since(const KyScene *scene, const KyWait *wait, int64_t since_ns)
{
    const uint32_t at = ky_scene_seek(scene, wait->waker, since_ns);
    return at < scene->first_run[wait->waker + 1] &&
           ky_scene_run(scene, at)->span.from_ns <= wait->from_ns + MOMENT_NS;
}

static KyStallKind judge_woken(KyScene *scene, const KyPools *pools, const KyWait *wait,
                               Habits *habits)
{
    if (wait->signs & KY_SIGN_FULL)
        return KY_STALL_FULL;
    const bool is_event_loop = habits->timeout_count * 2 > habits->here.count ||
                               (wait->signs & KY_SIGN_POLL && is_home(habits));
    const bool has_history = habits->before_count >= FEW_WAITS;
    if (is_event_loop || (is_joining(scene, wait) && (!has_history || is_home(habits))))
        return KY_STALL_NONE;
    KyWait request;
    if (find_request(scene, wait, &request))
        return is_client(scene, wait, habits, &request) ? KY_STALL_REPLY : KY_STALL_NONE;
    const bool is_held_up = has_history && habits->after_count >= FEW_WAITS && !is_home(habits) &&
                            !(wait->signs & KY_SIGN_POLL) && !is_in_pool(scene, pools, wait) &&
                            !began_here(scene, wait) &&
                            has_waker_run_since(scene, wait, habits->last_cycle_ns - MOMENT_NS);
    return is_held_up ? KY_STALL_RHYTHM : KY_STALL_NONE;
}

static bool has_rhythm(Habits *habits)
{
    const int64_t low_ns = quartile_ns(&habits->all, 1), high_ns = quartile_ns(&habits->all, 3);
    return habits->before_count >= RHYTHM_WAITS && habits->all.count >= RHYTHM_WAITS &&
           high_ns <= low_ns + low_ns / 4;
}

static KyStallKind judge_unwoken(const KyScene *scene, const KyWait *wait, Habits *habits)
{
    const bool is_long = ky_wait_ns(wait) >=
                         KY_MAX(2 * KY_LONG_WAIT_NS, UNSEEN_FACTOR * quartile_ns(&habits->all, 3));
    if (!is_long || !has_rhythm(habits) || wait->signs & (KY_SIGN_POLL | KY_SIGN_SIGNAL))
        return KY_STALL_NONE;
    if (wait->run->kind != KY_RUN_AWAITED)
        return habits->after_count >= FEW_WAITS ? KY_STALL_UNSEEN : KY_STALL_NONE;

    /* Only a loop that sleeps is known to have meant to go on. A loss also ends a wait so. */
    const bool is_last = wait->position + 1 == scene->first_run[wait->thread + 1];
    return is_last && habits->sleep_count * 4 >= habits->before_count * 3 ? KY_STALL_UNSEEN
                                                                          : KY_STALL_NONE;
}

static bool is_remote_reply(KyScene *scene, const KyWait *wait, Habits *habits)
{
    return wait->signs & KY_SIGN_NETWORK && !(wait->signs & KY_SIGN_SIGNAL) &&
           !(ky_stack_signs(&scene->stacks, wait->wake_up->stack) & KY_SIGN_TIMER) &&
           habits->here.count >= FEW_WAITS && !is_home(habits) && !began_here(scene, wait);
}

KyVerdict ky_judge_wait(KyScene *scene, const KyPools *pools, const KyWait *wait)
{
    if (wait->kind == KY_WAIT_IS_LOCK) {
        const bool has_timed_out =
            wait->wake_up && wait->waker == KY_NONE && !(wait->signs & KY_SIGN_SIGNAL);
        return (KyVerdict){has_timed_out ? KY_STALL_NONE : KY_STALL_LOCK, 0};
    }
    if (wait->kind != KY_WAIT_IS_OTHER || ky_wait_ns(wait) < KY_LONG_WAIT_NS ||
        (wait->run->wait_reason == KY_WAIT_UNKNOWN && wait->run->span.stack == KY_NONE) ||
        (wait->wake_up && wait->waker == KY_NONE && !(wait->signs & KY_SIGN_NETWORK)))
        return (KyVerdict){0};
    Habits habits;
    find_habits(scene, wait, wait->waker, &habits);
    KyVerdict verdict = {KY_STALL_NONE, usual_ns(&habits)};
    if (ky_wait_ns(wait) < UNUSUAL_FACTOR * verdict.usual_ns)
        return verdict;
    if (wait->waker != KY_NONE)
        verdict.kind = judge_woken(scene, pools, wait, &habits);
    else if (!wait->wake_up)
        verdict.kind = judge_unwoken(scene, wait, &habits);
    else if (is_remote_reply(scene, wait, &habits))
        verdict.kind = KY_STALL_NETWORK;
    return verdict;
}
