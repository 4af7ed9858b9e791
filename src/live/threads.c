#include "live/threads.h"

#include <math.h>

#include "base/map.h"

/* A reading touches only the threads that ran in it or in the one before. */
typedef struct {
    KyLiveThread shown;
    KyLiveProcess *process;
    size_t index;
    int64_t departed_ns; /* of its process, in the latest reading */
} Thread;

struct KyLiveThreads {
    KY_ARRAY(Thread *) all;
    KyMap by_tid, by_key, processes; /* the last by pid */
    KY_ARRAY(uint64_t) busy_keys;    /* with those that told of departed time */
    size_t busy_count;
    uint64_t reading, gaps, last_key;
};

KyLiveThreads *ky_live_threads_new(void)
{
    return KY_NEW(KyLiveThreads);
}

static void leave_process(KyLiveThreads *threads, KyLiveProcess *process)
{
    if (--process->thread_count > 0)
        return;
    if (ky_map_get(&threads->processes, process->pid) == process)
        ky_map_remove(&threads->processes, process->pid);
    ky_recent_cpu_clear(&process->recent);
    free(process->name);
    free(process);
}

static KyLiveProcess *join_process(KyLiveThreads *threads, const KyTask *task)
{
    KyMapEntry *entry = ky_map_insert(&threads->processes, task->pid);
    KyLiveProcess *process = entry->pointer;
    if (!process || process->start_ticks != task->process_start_ticks) {
        process = entry->pointer = KY_NEW(KyLiveProcess);
        *process = (KyLiveProcess){.key = ++threads->last_key,
                                   .pid = task->pid,
                                   .start_ticks = task->process_start_ticks,
                                   .recent.first_reading = threads->reading + 1};
    }
    process->thread_count++;
    return process;
}

static void remove_thread(KyLiveThreads *threads, Thread *thread)
{
    Thread *last = threads->all.items[--threads->all.count];
    last->index = thread->index;
    threads->all.items[thread->index] = last;
    ky_map_remove(&threads->by_tid, thread->shown.tid);
    ky_map_remove(&threads->by_key, thread->shown.key);
    free(thread->shown.process_name);
    free(thread->shown.thread_name);
    ky_recent_cpu_clear(&thread->shown.recent);
    leave_process(threads, thread->process);
    free(thread);
}

void ky_live_threads_free(KyLiveThreads *threads)
{
    for (size_t i = threads->all.count; i > 0; i--)
        remove_thread(threads, threads->all.items[i - 1]);
    KY_ARRAY_CLEAR(&threads->all);
    KY_ARRAY_CLEAR(&threads->busy_keys);
    ky_map_clear(&threads->by_tid);
    ky_map_clear(&threads->by_key);
    ky_map_clear(&threads->processes);
    free(threads);
}

static Thread *add_thread(KyLiveThreads *threads, const KyTask *task)
{
    Thread *thread = KY_NEW(Thread);
    KyLiveProcess *process = join_process(threads, task);
    *thread = (Thread){.shown = {.key = ++threads->last_key,
                                 .pid = task->pid,
                                 .tid = task->tid,
                                 .state = '?',
                                 .core = KY_CORE_UNKNOWN,
                                 .start_ticks = task->thread_start_ticks,
                                 .recent.first_reading = threads->reading + 1,
                                 .process = process},
                       .process = process,
                       .index = threads->all.count};
    KY_ARRAY_PUSH(&threads->all, thread);
    ky_map_insert(&threads->by_tid, task->tid)->pointer = thread;
    ky_map_insert(&threads->by_key, thread->shown.key)->pointer = thread;
    return thread;
}

void ky_live_threads_define(KyLiveThreads *threads, const KyTask *task)
{
    Thread *thread = ky_map_get(&threads->by_tid, task->tid);
    const bool is_known = thread && thread->shown.start_ticks == task->thread_start_ticks &&
                          thread->shown.pid == task->pid;
    if (task->has_ended) {
        if (is_known)
            remove_thread(threads, thread);
        return;
    }
    if (!is_known) {
        if (thread)
            remove_thread(threads, thread);
        thread = add_thread(threads, task);
    }
    ky_string_set(&thread->shown.process_name, task->process_name);
    ky_string_set(&thread->process->name, task->process_name);
    thread->process->parent_pid = task->parent_pid;

    /* On Windows most threads have no name. On Linux they would have inherited this one. */
    ky_string_set(&thread->shown.thread_name,
                  *task->thread_name ? task->thread_name : task->process_name);
}

void ky_live_threads_begin_reading(KyLiveThreads *threads)
{
    threads->reading++;
    threads->gaps = threads->gaps << 1 | 1;
    threads->busy_count = 0;
    while (threads->busy_keys.count > 0) {
        Thread *thread =
            ky_map_get(&threads->by_key, threads->busy_keys.items[--threads->busy_keys.count]);
        if (thread) {
            thread->shown.cpu_percent = 0;
            thread->departed_ns = 0;
        }
    }
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&threads->processes, &position));)
        ((KyLiveProcess *)entry->pointer)->cpu_percent = 0;
}

void ky_live_threads_begin_times(KyLiveThreads *threads)
{
    threads->gaps &= ~UINT64_C(1);
}

void ky_live_threads_add_time(KyLiveThreads *threads, const KyTaskTime *time,
                              const KyTaskDetail *detail, int64_t interval_ns)
{
    Thread *thread = ky_map_get(&threads->by_tid, time->tid);
    if (!thread)
        return;
    thread->shown.state = (char)time->state;
    if (detail) {
        thread->shown.core = detail->core <= UINT16_MAX ? (int32_t)detail->core : KY_CORE_UNKNOWN;
        thread->departed_ns = (int64_t)KY_MIN(detail->departed_ns, INT64_MAX / 4);
    }
    if ((time->cpu_ns == 0 && thread->departed_ns == 0) || interval_ns <= 0)
        return;
    KY_ARRAY_PUSH(&threads->busy_keys, thread->shown.key);

    /* The kernel charges a running thread once a tick, so an interval can get a little too much. */
    if (time->cpu_ns > 0) {
        threads->busy_count++;
        thread->shown.cpu_percent =
            (float)fmin(100 * (double)time->cpu_ns / (double)interval_ns, 100);
        ky_recent_cpu_set(&thread->shown.recent, threads->reading, thread->shown.cpu_percent);
    }
    KyLiveProcess *process = thread->process;
    process->cpu_percent += thread->shown.cpu_percent +
                            (float)(100 * (double)thread->departed_ns / (double)interval_ns);
    ky_recent_cpu_set(&process->recent, threads->reading, process->cpu_percent);
}

/* A younger process with the parent's pid is not the parent. */
static void note_ancestors(const KyLiveThreads *threads, const KyLiveProcess *child, KyMap *parents)
{
    while (!ky_map_find(parents, child->pid)) {
        const KyLiveProcess *parent = ky_live_threads_process(threads, child->parent_pid);
        if (!parent || parent->start_ticks > child->start_ticks)
            return;
        ky_map_insert(parents, child->pid)->number = parent->pid;
        child = parent;
    }
}

void ky_live_threads_list_shares(const KyLiveThreads *threads, KyCpuSlice *slice)
{
    const double ns_per_percent = (double)(slice->end_ns - slice->start_ns) / 100;
    for (size_t i = 0; i < threads->busy_keys.count; i++) {
        const Thread *own = ky_map_get(&threads->by_key, threads->busy_keys.items[i]);
        if (!own)
            continue;
        const KyLiveThread *thread = &own->shown;
        note_ancestors(threads, own->process, &slice->parents);
        KY_ARRAY_PUSH(&slice->shares, (KyCpuShare){thread->pid, thread->tid, thread->core,
                                                   llround(thread->cpu_percent * ns_per_percent),
                                                   own->process->name, thread->thread_name,
                                                   own->process->start_ticks, thread->start_ticks});
        if (own->departed_ns > 0)
            KY_ARRAY_PUSH(&slice->shares,
                          (KyCpuShare){thread->pid, 0, KY_CORE_UNKNOWN, own->departed_ns,
                                       own->process->name, NULL, own->process->start_ticks, 0});
    }
}

KyReadings ky_live_threads_readings(const KyLiveThreads *threads)
{
    return (KyReadings){threads->reading, threads->gaps};
}

bool ky_live_threads_is_gap(const KyLiveThreads *threads)
{
    return threads->gaps & 1;
}

const KyLiveProcess *ky_live_threads_process(const KyLiveThreads *threads, uint32_t pid)
{
    return ky_map_get(&threads->processes, pid);
}

size_t ky_live_threads_count(const KyLiveThreads *threads)
{
    return threads->all.count;
}

const KyLiveThread *ky_live_threads_at(const KyLiveThreads *threads, size_t index)
{
    return &threads->all.items[index]->shown;
}

static int compare_busy(const void *a, const void *b)
{
    const Thread *first = *(const Thread *const *)a, *second = *(const Thread *const *)b;
    if (first->shown.cpu_percent != second->shown.cpu_percent)
        return first->shown.cpu_percent > second->shown.cpu_percent ? -1 : 1;
    if (first->shown.recent.last_busy_reading != second->shown.recent.last_busy_reading)
        return first->shown.recent.last_busy_reading > second->shown.recent.last_busy_reading ? -1
                                                                                              : 1;
    return first->shown.key < second->shown.key ? -1 : 1;
}

void ky_live_threads_busiest(const KyLiveThreads *threads, size_t max_count, KyLiveThreadList *list)
{
    /* Most threads have never run while we watched. They need no sorting. */
    list->count = 0;
    for (size_t i = 0; i < threads->all.count; i++) {
        if (threads->all.items[i]->shown.recent.percents)
            KY_ARRAY_PUSH(list, &threads->all.items[i]->shown);
    }
    if (list->count > 1)
        qsort(list->items, list->count, sizeof *list->items, compare_busy);
    list->count = KY_MIN(list->count, max_count);
    for (size_t i = 0; i < threads->all.count && list->count < max_count; i++) {
        if (!threads->all.items[i]->shown.recent.percents)
            KY_ARRAY_PUSH(list, &threads->all.items[i]->shown);
    }
}

size_t ky_live_threads_busy_count(const KyLiveThreads *threads)
{
    return threads->busy_count;
}

const KyLiveThread *ky_live_threads_find(const KyLiveThreads *threads, uint64_t key)
{
    return ky_map_get(&threads->by_key, key);
}

void ky_live_threads_recent(const KyLiveThreads *threads, const KyLiveThread *thread,
                            float percents[KY_RECENT_READING_COUNT])
{
    ky_recent_cpu_get(&thread->recent, ky_live_threads_readings(threads), percents);
}

const char *ky_thread_state_name(char state)
{
    switch (state) {
    case 'R':
        return "running";
    case 'S':
        return "sleeping";
    case 'D':
        return "blocked";
    case 'T':
    case 't':
        return "stopped";
    case 'Z':
    case 'X':
        return "dead";
    case 'I':
    case 'P':
        return "idle";
    default:
        return "unknown";
    }
}

const char *ky_thread_state_label(char state)
{
    return state == 'Z' ? "zombie" : state == 'T' ? "suspended" : ky_thread_state_name(state);
}
