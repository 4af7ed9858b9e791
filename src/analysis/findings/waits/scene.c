#include "analysis/findings/waits/scene.h"

#include "analysis/waits.h"
#include "event/kernel_events.h"

enum { WINDOWS_SYSTEM_PID = 4, KTHREADD_PID = 2 };
enum { BEARABLE_PERCENT = 10 };

static void sort_runs(KyScene *scene)
{
    const KyTrace *trace = scene->trace;
    uint32_t *first = scene->first_run = ky_alloc(trace->threads.count + 2, sizeof *first);
    scene->runs = ky_alloc(trace->runs.count, sizeof *scene->runs);
    for (size_t i = 0; i < trace->runs.count; i++)
        first[ky_run_thread(trace, &trace->runs.items[i]) + 2]++;
    for (size_t i = 2; i < trace->threads.count + 2; i++)
        first[i] += first[i - 1];
    for (uint32_t i = 0; i < trace->runs.count; i++)
        scene->runs[first[ky_run_thread(trace, &trace->runs.items[i]) + 1]++] = i;
}

static void link_siblings(KyScene *scene)
{
    const KyTrace *trace = scene->trace;
    uint32_t *next = scene->next_sibling = ky_alloc(trace->threads.count, sizeof *next);
    uint32_t *firsts = ky_alloc(trace->processes.count, sizeof *firsts); /* plus one */
    for (uint32_t i = 0; i < trace->threads.count; i++) {
        const uint32_t process = trace->threads.items[i].process;
        next[i] = i;
        if (process == KY_NONE || scene->first_run[i] == scene->first_run[i + 1])
            continue;
        if (firsts[process] == 0)
            firsts[process] = i + 1;
        next[i] = next[firsts[process] - 1];
        next[firsts[process] - 1] = i;
    }
    free(firsts);
}

size_t ky_scene_siblings(const KyScene *scene, uint32_t thread, uint32_t *siblings)
{
    size_t count = 0;
    for (uint32_t at = scene->next_sibling[thread]; at != thread && count < KY_MAX_SIBLINGS;
         at = scene->next_sibling[at])
        siblings[count++] = at;
    return count;
}

static void find_bystanders(KyScene *scene)
{
    const KyTrace *trace = scene->trace;
    scene->is_bystander = ky_alloc(trace->processes.count, sizeof(bool));
    bool has_kthreadd = false;
    for (size_t i = 0; i < trace->processes.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[i];
        has_kthreadd |= process->pid == KTHREADD_PID &&
                        strcmp(ky_trace_text(trace, process->name), "kthreadd") == 0;
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[i];
        scene->is_bystander[i] =
            process->pid == 0 || process->pid == KY_ID_OUTSIDE ||
            (process->pid == WINDOWS_SYSTEM_PID && !trace->summary.is_of_linux) ||
            (has_kthreadd && (process->pid == KTHREADD_PID || process->parent_pid == KTHREADD_PID));
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        const KyTraceThread *thread = &trace->threads.items[i];
        if (thread->process != KY_NONE &&
            strcmp(ky_trace_text(trace, thread->name), "kymo-events") == 0)
            scene->is_bystander[thread->process] = true;
    }
}

void ky_scene_init(KyScene *scene, KyExamination *examination)
{
    *scene = (KyScene){.examination = examination,
                       .trace = examination->trace,
                       .stacks = {.trace = examination->trace, .names = examination->names}};
    sort_runs(scene);
    link_siblings(scene);
    find_bystanders(scene);
}

void ky_scene_clear(KyScene *scene)
{
    ky_stack_reader_clear(&scene->stacks);
    free(scene->runs);
    free(scene->first_run);
    free(scene->next_sibling);
    free(scene->is_bystander);
}

bool ky_scene_matters(const KyScene *scene, uint32_t label)
{
    const uint32_t process = label == KY_NONE ? KY_NONE : scene->trace->labels.items[label].process;
    return process != KY_NONE && !scene->is_bystander[process];
}

/* By NT's KWAIT_REASON, of which Linux uses a few. */
static KyWaitKind kind_of_reason(unsigned reason, uint32_t *signs)
{
    enum { PAGE_IN = 2, WR_PAGE_IN = 9, WR_SUSPENDED = 12, WR_USER_REQUEST = 13 };
    enum { WR_LPC_RECEIVE = 16, WR_CPU_RATE_CONTROL = 24, WR_RESOURCE = 27, WR_PUSH_LOCK = 28 };
    enum { WR_MUTEX = 29, WR_FAST_MUTEX = 34, WR_GUARDED_MUTEX = 35 };
    switch (reason) {
    case PAGE_IN:
    case WR_PAGE_IN:
        *signs |= KY_SIGN_FAULT;
        return KY_WAIT_IS_STORAGE;
    case KY_WAIT_SUSPENDED:
    case WR_SUSPENDED:
    case WR_CPU_RATE_CONTROL:
    case WR_USER_REQUEST: /* for a window's messages */
    case KY_WAIT_QUEUE:
    case WR_LPC_RECEIVE:
        return KY_WAIT_IS_IDLE;
    case WR_RESOURCE:
    case WR_PUSH_LOCK:
    case WR_MUTEX:
    case WR_FAST_MUTEX:
    case WR_GUARDED_MUTEX:
        return KY_WAIT_IS_LOCK;
    default:
        return ky_wait_is_sleep((uint8_t)reason) ? KY_WAIT_IS_SLEEP : KY_WAIT_IS_OTHER;
    }
}

static KyWaitKind kind_of(const KyTrace *trace, const KyTraceRun *run, uint32_t *signs)
{
    if (run->before != KY_BEFORE_WAIT)
        return KY_WAIT_IS_NONE;
    const KyWaitKind by_reason = kind_of_reason(run->wait_reason, signs);
    if (by_reason != KY_WAIT_IS_OTHER)
        return by_reason;
    if (trace->summary.is_of_linux && run->wait_reason == KY_WAIT_EXECUTIVE &&
        run->span.stack == KY_NONE)
        return KY_WAIT_IS_STORAGE;
    return *signs & KY_SIGN_TURN                                        ? KY_WAIT_IS_TURN
           : *signs & (KY_SIGN_STORAGE | KY_SIGN_FSYNC | KY_SIGN_FAULT) ? KY_WAIT_IS_STORAGE
           : *signs & KY_SIGN_SLEEP                                     ? KY_WAIT_IS_SLEEP
           : *signs & KY_SIGN_LOCK                                      ? KY_WAIT_IS_LOCK
           : *signs & KY_SIGN_JOIN                                      ? KY_WAIT_IS_JOIN
           : *signs & KY_SIGN_IDLE                                      ? KY_WAIT_IS_IDLE
                                                                        : KY_WAIT_IS_OTHER;
}

KyWait ky_scene_wait(KyScene *scene, uint32_t position)
{
    const KyTrace *trace = scene->trace;
    const KyTraceRun *run = ky_scene_run(scene, position);
    KyWait wait = {.run = run,
                   .position = position,
                   .thread = ky_run_thread(trace, run),
                   .from_ns = run->left_ns,
                   .to_ns = ky_run_ready_ns(trace, run),
                   .waker = KY_NONE};
    if (run->before == KY_BEFORE_WAIT)
        wait.signs = ky_stack_signs(&scene->stacks, run->span.stack);
    wait.kind = kind_of(trace, run, &wait.signs);
    if (run->wake_up == KY_NONE)
        return wait;
    wait.wake_up = &trace->wake_ups.items[run->wake_up];
    const KyTraceLabel *waker =
        wait.wake_up->label == KY_NONE ? NULL : &trace->labels.items[wait.wake_up->label];
    const uint32_t waker_signs = ky_stack_signs(&scene->stacks, wait.wake_up->stack);

    /* A wait from before the trace or a loss has no stack, but its end can show a lock. */
    if (wait.kind == KY_WAIT_IS_OTHER && run->span.stack == KY_NONE && waker_signs & KY_SIGN_UNLOCK)
        wait.kind = KY_WAIT_IS_LOCK;

    /* A child's end is a signal to its parent. */
    const bool is_signalled = wait.kind != KY_WAIT_IS_JOIN && waker_signs & KY_SIGN_SIGNAL;
    if (is_signalled)
        wait.signs |= KY_SIGN_SIGNAL;
    else if (waker && waker->tid != 0 && waker->thread != wait.thread)
        wait.waker = waker->thread;
    return wait;
}

uint32_t ky_scene_seek(const KyScene *scene, uint32_t thread, int64_t time_ns)
{
    uint32_t low = scene->first_run[thread], high = scene->first_run[thread + 1];
    while (low < high) {
        const uint32_t middle = low + (high - low) / 2;
        if (ky_scene_run(scene, middle)->span.to_ns > time_ns)
            high = middle;
        else
            low = middle + 1;
    }
    return low;
}

void ky_excess_add(KyExcess *excess, int64_t from_ns, int64_t to_ns)
{
    const int64_t calm_ns = KY_MAX(from_ns - excess->last_ns, 0);
    const int64_t busy_ns = KY_MAX(to_ns - KY_MAX(from_ns, excess->last_ns), 0);
    excess->excess_ns = KY_MAX(excess->excess_ns - calm_ns / 100 * BEARABLE_PERCENT, 0) + busy_ns -
                        busy_ns / 100 * BEARABLE_PERCENT;
    excess->peak_ns = KY_MAX(excess->peak_ns, excess->excess_ns);
    excess->last_ns = KY_MAX(excess->last_ns, to_ns);
}

void ky_append_thread(const KyTrace *trace, uint32_t label, bool begins_sentence, KyText *out)
{
    const KyTraceLabel *who = &trace->labels.items[label];
    const char *process = ky_trace_text(trace, who->process_name);
    if (who->tid == KY_ID_OUTSIDE)
        ky_text_printf(out, "%s task outside this PID namespace", begins_sentence ? "A" : "a");
    else if (ky_has_own_name(who))
        ky_text_printf(out, "`%s`", ky_trace_text(trace, who->thread_name));
    else
        ky_text_printf(out, "%shread %u of `%s`", begins_sentence ? "T" : "t", who->tid,
                       *process ? process : "Unknown");
}
