#include "analysis/findings/waits/verdict.h"

#include "analysis/findings/waits/habits.h"

enum { UNUSUAL_FACTOR = 5, UNSEEN_FACTOR = 10 };

#define MOMENT_NS (20 * KY_NS_PER_MS)
#define SETTLING_NS (100 * KY_NS_PER_MS)

#define POOL_IS_SHARED (UINT64_C(1) << 32)
#define POOL_IS_RELAYED (UINT64_C(1) << 33)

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
    for (uint32_t at = past; at > first && past - at < KY_NEIGHBOUR_COUNT; at--) {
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
    for (uint32_t at = first; at < wait->position && at - first < KY_MAX_SCAN_COUNT; at++) {
        const KyWait other = ky_scene_wait(scene, at);
        if (other.kind >= KY_WAIT_IS_IDLE && other.waker == wait->waker)
            return other;
    }
    return *wait;
}

/* A client and its server wake each other in turn, so they differ only in who spoke first, and in
 * that a client has a life of its own. */
static bool is_client(KyScene *scene, const KyWait *wait, KyHabits *habits, const KyWait *request)
{
    if (request->kind == KY_WAIT_IS_IDLE && ky_habits_are_own(habits))
        return true;
    KyHabits partners;
    ky_habits_find(scene, request, wait->thread, &partners);

    /* The workers of one pool also wake each other. */
    if (request->run->span.stack == wait->run->span.stack)
        return ky_habits_are_own(habits) && !ky_habits_rest_here(habits) &&
               !ky_habits_are_own(&partners);
    const int64_t since_ns = KY_MAX(birth_ns(scene, wait->thread), birth_ns(scene, wait->waker));
    const KyWait asked = first_like(scene, request, since_ns),
                 answered = first_like(scene, wait, since_ns);
    const bool spoke_first = asked.to_ns <= answered.to_ns;
    const KyWait *first = spoke_first ? &asked : &answered;

    /* The trace may begin amid their talk, and a new server may find a request waiting. */
    const bool is_start_unclear =
        first->to_ns < since_ns + SETTLING_NS && birth_ns(scene, first->waker) == since_ns;
    return is_start_unclear && ky_habits_are_own(habits) != ky_habits_are_own(&partners)
               ? ky_habits_are_own(habits)
               : spoke_first;
}

/* The waker was started for this, or ends with it. A thread may well end after a last reply. */
static bool is_joining(const KyScene *scene, const KyWait *wait, bool was_asked)
{
    const KyTraceThread *threads = scene->trace->threads.items;
    const KyLifetime life = threads[wait->waker].life;
    const bool is_ending =
        life.end_ns != KY_NULL && life.end_ns <= wait->to_ns + MOMENT_NS &&
        !(was_asked && threads[wait->waker].process == threads[wait->thread].process);
    return is_ending || (life.start_ns != KY_NULL && life.start_ns >= wait->from_ns - MOMENT_NS &&
                         life.start_ns > birth_ns(scene, wait->thread));
}

/* Such as a shell that reads a command's output. */
static bool is_for_command(const KyScene *scene, const KyWait *wait)
{
    const KyTrace *trace = scene->trace;
    const uint32_t process = trace->threads.items[wait->waker].process;
    if (process == KY_NONE || process == trace->threads.items[wait->thread].process)
        return false;
    const KyLifetime life = trace->processes.items[process].life;
    return life.start_ns > birth_ns(scene, wait->thread) &&
           (life.start_ns >= wait->from_ns - MOMENT_NS ||
            (life.end_ns != KY_NULL && life.end_ns - life.start_ns <= 2 * ky_wait_ns(wait)));
}

/* A worker's first wait is for its first job. */
static bool began_here(KyScene *scene, const KyWait *wait)
{
    const uint32_t first = scene->first_run[wait->thread];
    for (uint32_t at = first; at <= wait->position && at - first < KY_NEIGHBOUR_COUNT; at++) {
        const KyWait other = ky_scene_wait(scene, at);
        if (ky_wait_is_habit(&other))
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

/* Back where it had waited for the request, the waker was not at work on a reply. */
static bool has_waker_gone_home(KyScene *scene, const KyWait *wait, const KyWait *request)
{
    const uint32_t at = ky_scene_seek(scene, wait->waker, wait->from_ns + ky_wait_ns(wait) / 2);
    if (at == scene->first_run[wait->waker + 1] || request->run->span.stack == KY_NONE)
        return false;
    const KyWait later = ky_scene_wait(scene, at);
    return later.run->span.stack == request->run->span.stack &&
           ky_overlap_ns(later.from_ns, later.to_ns, wait->from_ns, wait->to_ns) * 2 >
               ky_wait_ns(wait);
}

static KyStallKind judge_woken(KyScene *scene, const KyPools *pools, const KyWait *wait,
                               KyHabits *habits)
{
    if (wait->signs & KY_SIGN_FULL)
        return KY_STALL_FULL;
    const bool is_event_loop = habits->timeout_count * 2 > habits->here.count ||
                               (wait->signs & KY_SIGN_POLL && ky_habits_rest_here(habits));
    const bool has_history = habits->before_count >= KY_FEW_WAITS;
    KyWait request;
    const bool has_asked = find_request(scene, wait, &request);
    const bool may_join = is_joining(scene, wait, has_asked);
    if (is_event_loop || is_for_command(scene, wait) ||
        ky_stack_signs(&scene->stacks, wait->wake_up->stack) & KY_SIGN_EXIT ||
        (may_join && (!has_history || ky_habits_rest_here(habits))))
        return KY_STALL_NONE;
    if (has_asked)
        return !has_waker_gone_home(scene, wait, &request) &&
                       is_client(scene, wait, habits, &request)
                   ? KY_STALL_REPLY
                   : KY_STALL_NONE;
    const bool is_held_up = has_history && (!may_join || habits->after_count >= KY_FEW_WAITS) &&
                            !ky_habits_rest_here(habits) && !(wait->signs & KY_SIGN_POLL) &&
                            !is_in_pool(scene, pools, wait) && !began_here(scene, wait) &&
                            has_waker_run_since(scene, wait, habits->last_cycle_ns - MOMENT_NS);
    return is_held_up ? KY_STALL_RHYTHM : KY_STALL_NONE;
}

static KyStallKind judge_unwoken(const KyScene *scene, const KyWait *wait, KyHabits *habits)
{
    const bool is_long =
        ky_wait_ns(wait) >= KY_MAX(2 * KY_LONG_WAIT_NS, UNSEEN_FACTOR * ky_habits_usual_ns(habits));
    if (!is_long || !ky_habits_have_rhythm(habits) || wait->signs & (KY_SIGN_POLL | KY_SIGN_SIGNAL))
        return KY_STALL_NONE;
    if (wait->run->kind != KY_RUN_AWAITED)
        return habits->after_count >= KY_FEW_WAITS ? KY_STALL_UNSEEN : KY_STALL_NONE;

    /* Only a loop that sleeps is known to have meant to go on. A loss also ends a wait so. */
    const bool is_last = wait->position + 1 == scene->first_run[wait->thread + 1];
    return is_last && habits->sleep_count == habits->before_count ? KY_STALL_UNSEEN : KY_STALL_NONE;
}

static bool is_remote_reply(KyScene *scene, const KyWait *wait, KyHabits *habits)
{
    return wait->signs & KY_SIGN_NETWORK && !(wait->signs & KY_SIGN_SIGNAL) &&
           !(ky_stack_signs(&scene->stacks, wait->wake_up->stack) & KY_SIGN_TIMER) &&
           habits->here.count >= KY_FEW_WAITS && !ky_habits_rest_here(habits) &&
           !began_here(scene, wait);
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
    KyHabits habits;
    ky_habits_find(scene, wait, wait->waker, &habits);
    KyVerdict verdict = {KY_STALL_NONE, ky_habits_usual_ns(&habits)};
    if (ky_wait_ns(wait) < UNUSUAL_FACTOR * verdict.usual_ns)
        return verdict;
    if (!wait->wake_up)
        verdict.kind = judge_unwoken(scene, wait, &habits);
    else if (wait->waker != KY_NONE)
        verdict.kind = judge_woken(scene, pools, wait, &habits);
    else if (is_remote_reply(scene, wait, &habits))
        verdict.kind = KY_STALL_NETWORK;
    return verdict;
}
