/* Follows a wait from waker to waker, to the thread that was not waiting for another. Private to
 * this folder. */
#pragma once

#include "analysis/findings/waits/scene.h"

enum { KY_MAX_LINKS = 12 };

/* What the last thread did for most of the time. */
typedef enum {
    KY_CAUSE_UNKNOWN,
    KY_CAUSE_RUNNING,
    KY_CAUSE_READY,
    KY_CAUSE_SLEEP,
    KY_CAUSE_STORAGE,
    KY_CAUSE_WAITING, /* for something that no thread ended */
} KyCause;

typedef struct {
    KyWait waits[KY_MAX_LINKS]; /* the victim's, and then each waker's */
    size_t count;
    int64_t from_ns, to_ns; /* what they have in common, within the range */
    uint32_t label;         /* of the last thread; KY_NONE if nobody woke the victim */
    KyCause cause;
    int64_t cause_ns;
    KyWait last_wait;                  /* its longest of that cause, unless it ran or was ready */
    uint32_t function, inner_function; /* where; the second only if it adds to the first */
} KyChain;

void ky_chain_follow(KyScene *scene, const KyWait *wait, KyChain *chain);

/* For a wait that nobody is seen to end: looks for a thread of the same process that set to work
 * just then and ran for as long, or if the wait never ended, one that stopped then too. */
bool ky_chain_guess(KyScene *scene, const KyWait *wait, KyChain *chain);

/* Sets its functions. */
void ky_chain_name(KyScene *scene, KyChain *chain);
