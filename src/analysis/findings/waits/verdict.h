/* Tells a stall from a thread that has nothing to do. Private to this folder.
 *
 * A wait for a lock is lost time by its nature. One for a condition, a pipe or a socket is judged
 * by the thread's habits, and by what passed between it and its waker.
 */
#pragma once

#include "analysis/findings/waits/scene.h"

#define KY_LONG_WAIT_NS (50 * KY_NS_PER_MS)

typedef enum {
    KY_STALL_NONE,
    KY_STALL_LOCK,
    KY_STALL_REPLY,   /* to what it had asked of its waker */
    KY_STALL_FULL,    /* its pipe or socket */
    KY_STALL_RHYTHM,  /* it was held up where it does not usually wait */
    KY_STALL_NETWORK, /* for another machine */
    KY_STALL_UNSEEN,  /* its rhythm broke, and no wake-up tells why */
} KyStallKind;

typedef struct {
    KyStallKind kind;
    int64_t usual_ns; /* of its waits; 0 if unknown */
} KyVerdict;

/* The stacks at which several threads of a process wait long, each for work of its own. */
typedef KyMap KyPools;

void ky_pools_find(KyScene *scene, KyPools *pools);

KyVerdict ky_judge_wait(KyScene *scene, const KyPools *pools, const KyWait *wait);

/* Whether the thread had woken its waker just before it began to wait. */
bool ky_wait_follows_request(KyScene *scene, const KyWait *wait);

/* A second look at a long wait that was judged a stall, by where its chain of wakers leads. */
bool ky_wait_is_idle_after_all(KyScene *scene, const KyWait *wait, KyStallKind kind);
