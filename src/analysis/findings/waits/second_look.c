/* Waits that look like stalls, and are only a way of having nothing to do. */
#include "analysis/findings/waits/chain.h"
#include "analysis/findings/waits/verdict.h"

static bool is_for_work(KyScene *scene, const KyWait *wait)
{
    return wait->run && wait->kind >= KY_WAIT_IS_IDLE &&
           !(wait->signs & (KY_SIGN_FULL | KY_SIGN_NETWORK)) &&
           !ky_wait_follows_request(scene, wait);
}

/* In some pools one worker waits for work with a lock held, and the rest queue for that lock. They
 * then all wait in one function. */
static bool is_leading(KyScene *scene, const KyWait *leader, const KyWait *follower)
{
    return is_for_work(scene, leader) && leader->run->span.stack != KY_NONE &&
           ky_wait_function(scene, leader) == ky_wait_function(scene, follower);
}

static bool has_leader(KyScene *scene, const KyWait *wait)
{
    uint32_t siblings[KY_MAX_SIBLINGS];
    for (size_t i = ky_scene_siblings(scene, wait->thread, siblings); i-- > 0;) {
        const uint32_t at = ky_scene_seek(scene, siblings[i], wait->to_ns - 1);
        if (at == scene->first_run[siblings[i] + 1])
            continue;
        const KyWait other = ky_scene_wait(scene, at);
        if (is_leading(scene, &other, wait))
            return true;
    }
    return false;
}

static bool has_timed_out(KyScene *scene, const KyWait *wait)
{
    return wait->kind == KY_WAIT_IS_OTHER && wait->wake_up &&
           ky_stack_signs(&scene->stacks, wait->wake_up->stack) & KY_SIGN_TIMER;
}

bool ky_wait_is_idle_after_all(KyScene *scene, const KyWait *wait, KyStallKind kind)
{
    KyChain chain;
    if (kind == KY_STALL_UNSEEN)
        return !ky_chain_guess(scene, wait, &chain);
    if (wait->signs & KY_SIGN_SIGNAL || ky_wait_is_endless(wait))
        return has_leader(scene, wait);
    ky_chain_follow(scene, wait, &chain);

    /* A reply that waits for the user, or for some other event, is not late. */
    if (kind != KY_STALL_LOCK)
        return is_for_work(scene, &chain.last_wait) && !has_timed_out(scene, &chain.last_wait);

    size_t link = 1;
    while (link < chain.count && chain.waits[link].run->span.stack == wait->run->span.stack)
        link++;
    return is_leading(scene, link < chain.count ? &chain.waits[link] : &chain.last_wait, wait);
}
