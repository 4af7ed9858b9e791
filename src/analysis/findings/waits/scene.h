/* Each thread's waits in order, and who its threads are. Private to this folder. */
#pragma once

#include "analysis/findings/waits/stacks.h"
#include "base/number.h"

typedef struct {
    KyExamination *examination;
    const KyTrace *trace;
    KyStackReader stacks;
    uint32_t *runs;         /* the trace's, thread by thread */
    uint32_t *first_run;    /* of each thread in those, and one more */
    uint32_t *next_sibling; /* of each thread: those of a process that ever ran form a ring */
    bool *is_bystander;     /* for each process */
} KyScene;

void ky_scene_init(KyScene *scene, KyExamination *examination);
void ky_scene_clear(KyScene *scene);

/* Whether the label, which may be KY_NONE, is of a thread whose lost time matters: not the
 * kernel's, the recorder's, or those outside the namespace. */
bool ky_scene_matters(const KyScene *scene, uint32_t label);

enum { KY_MAX_SIBLINGS = 256 };

/* Lists other threads of its process, up to that many, and returns their count. */
size_t ky_scene_siblings(const KyScene *scene, uint32_t thread, uint32_t *siblings);

typedef enum {
    KY_WAIT_IS_NONE, /* the thread was new or preempted */
    KY_WAIT_IS_TURN,
    KY_WAIT_IS_LOCK,
    KY_WAIT_IS_STORAGE,
    KY_WAIT_IS_SLEEP,
    KY_WAIT_IS_JOIN,
    KY_WAIT_IS_IDLE,
    KY_WAIT_IS_OTHER, /* for work or for a reply: the call does not tell */
} KyWaitKind;

/* What came before one run. */
typedef struct {
    const KyTraceRun *run;
    uint32_t position; /* in the scene's runs */
    uint32_t thread;
    int64_t from_ns, to_ns;
    KyWaitKind kind;
    uint32_t signs;             /* KySign */
    const KyTraceSpan *wake_up; /* or NULL */
    uint32_t waker;             /* a thread; KY_NONE also for an interrupt or a signal */
} KyWait;

KyWait ky_scene_wait(KyScene *scene, uint32_t position);

/* The position of the thread's first run that ends after this time, or else that past its last. */
uint32_t ky_scene_seek(const KyScene *scene, uint32_t thread, int64_t time_ns);

static inline const KyTraceRun *ky_scene_run(const KyScene *scene, uint32_t position)
{
    return &scene->trace->runs.items[scene->runs[position]];
}

static inline uint32_t ky_wait_function(KyScene *scene, const KyWait *wait)
{
    return ky_stack_function(&scene->stacks, wait->run->span.stack);
}

/* It was still going on when its thread was last seen. */
static inline bool ky_wait_is_endless(const KyWait *wait)
{
    return wait->run->kind == KY_RUN_AWAITED && !wait->wake_up;
}

static inline int64_t ky_wait_ns(const KyWait *wait)
{
    return wait->to_ns - wait->from_ns;
}

static inline int64_t ky_overlap_ns(int64_t from_ns, int64_t to_ns, int64_t other_from_ns,
                                    int64_t other_to_ns)
{
    return KY_MAX(KY_MIN(to_ns, other_to_ns) - KY_MAX(from_ns, other_from_ns), 0);
}

/* Finds the stretch in which losses outran a share of the time by the most. Zero it first. */
typedef struct {
    int64_t last_ns, excess_ns, peak_ns;
} KyExcess;

void ky_excess_add(KyExcess *excess, int64_t from_ns, int64_t to_ns); /* in time order */

/* A thread is born with its process's name. */
static inline bool ky_has_own_name(const KyTraceLabel *who)
{
    return who->thread_name && (who->thread_name != who->process_name || who->tid == who->pid);
}

/* Such as "`ui`", or "thread 12 of `make`" if it has no name that tells it apart. */
void ky_append_thread(const KyTrace *trace, uint32_t label, bool begins_sentence, KyText *out);
