/* Polled threads. They join the rows that the kernel's events make, where there are any.
 *
 * A poll knows a task by its id and its start, which Linux rounds down to 10 ms and Windows to as
 * much as 16. It is also a little stale: the task may have ended, and its id passed on, by the time
 * of the record.
 */
#include <string.h>

#include "trace/import.h"

#define START_ERROR_NS (25 * KY_NS_PER_MS)

enum { LINUX_NAME_LENGTH = 15, MAX_LOOK_BACK = 8 };

/* A row of either processes or threads. */
typedef struct {
    KyTaskIdentity *identity;
    KyLifetime *life;
    uint32_t *name;
} Task;

typedef Task (*TaskAt)(const KyImporter *importer, uint32_t row);

static Task process_at(const KyImporter *importer, uint32_t row)
{
    KyTraceProcess *process = &importer->trace->processes.items[row];
    return (Task){&importer->processes.items[row].identity, &process->life, &process->name};
}

static Task thread_at(const KyImporter *importer, uint32_t row)
{
    KyTraceThread *thread = &importer->trace->threads.items[row];
    return (Task){&importer->threads.items[row].identity, &thread->life, &thread->name};
}

/* Looks back through the rows that have had an id, from the latest. */
static uint32_t match(const KyImporter *importer, TaskAt task_at, uint32_t row, int64_t start_ticks)
{
    const int64_t start_ns = ky_import_time(importer, start_ticks);
    uint32_t best = KY_NONE;
    bool is_settled = false;
    for (int i = 0; i < MAX_LOOK_BACK && row != KY_NONE; i++) {
        const Task task = task_at(importer, row);
        if (task.identity->is_polled && task.identity->polled_start_ticks == start_ticks)
            return row;
        is_settled |= task.identity->is_polled ||
                      (task.life->end_ns != KY_NULL && task.life->end_ns < start_ns);
        if (!is_settled) {
            best = row;
            is_settled = task.life->start_ns <= start_ns + START_ERROR_NS;
        }
        row = task.identity->previous;
    }
    return best;
}

static void update(KyImporter *importer, Task task, int64_t start_ticks, const char *name)
{
    const int64_t start_ns = ky_import_time(importer, start_ticks);
    if (task.life->start_ns == KY_NULL && start_ns > 0)
        task.life->start_ns = start_ns;
    task.identity->is_polled = true;
    task.identity->polled_start_ticks = start_ticks;

    const bool is_cut_from_known = strlen(name) == LINUX_NAME_LENGTH &&
                                   ky_has_prefix(ky_trace_text(importer->trace, *task.name), name);
    if (*name && !is_cut_from_known && (*task.name == 0 || !task.identity->is_named_live))
        *task.name = ky_import_text(importer, name);
}

static void end(const KyImporter *importer, Task task)
{
    if (task.life->end_ns == KY_NULL)
        task.life->end_ns = importer->now_ns;
}

static uint32_t import_process(KyImporter *importer, const KyTask *task)
{
    uint32_t row = match(importer, process_at, ky_import_find(&importer->pids, task->pid),
                         task->process_start_ticks);
    if (row == KY_NONE)
        row = ky_import_add_process(importer, task->pid);
    update(importer, process_at(importer, row), task->process_start_ticks, task->process_name);
    KyTraceProcess *process = &importer->trace->processes.items[row];
    if (process->parent_pid == KY_ID_UNKNOWN)
        process->parent_pid = task->parent_pid;

    /* On Linux this is the main thread, which stays in sight until all the others have gone. */
    if (task->has_ended && task->tid == task->pid)
        end(importer, process_at(importer, row));
    return row;
}

/* On Windows no thread has its process's id, so a task that is no thread tells of the end. */
static bool is_process_end(const KyTask *task)
{
    return task->has_ended && task->tid == task->pid && !*task->thread_name;
}

void ky_import_tasks(KyImporter *importer, const KyBatch *batch)
{
    KyTrace *trace = importer->trace;
    for (size_t i = 0; i < batch->count; i++) {
        const KyTask *task = &batch->tasks[i];
        const uint32_t process = import_process(importer, task);
        uint32_t row = match(importer, thread_at, ky_import_find(&importer->tids, task->tid),
                             task->thread_start_ticks);
        const uint32_t owner = row == KY_NONE ? KY_NONE : trace->threads.items[row].process;
        if (is_process_end(task) && owner != process)
            continue;
        if (row == KY_NONE || (owner != KY_NONE && owner != process))
            row = ky_import_add_thread(importer, task->tid);
        trace->threads.items[row].process = process;
        update(importer, thread_at(importer, row), task->thread_start_ticks, task->thread_name);
        if (task->has_ended)
            end(importer, thread_at(importer, row));
    }
}

/* The time is of the thread that polls know, even if the kernel has given its id to another. */
static uint32_t polled_thread(KyImporter *importer, uint32_t tid)
{
    const uint32_t row = ky_import_thread_of(importer, tid);
    const KyTaskIdentity *identity = thread_at(importer, row).identity;
    const bool is_stale = !identity->is_polled && identity->previous != KY_NONE &&
                          thread_at(importer, identity->previous).identity->is_polled;
    return is_stale ? identity->previous : row;
}

void ky_import_task_times(KyImporter *importer, const KyBatch *batch)
{
    const int64_t from_ns = importer->now_ns - ky_import_duration(importer, batch->interval_ticks);
    for (size_t i = 0; i < batch->count; i++) {
        const KyTaskTime *time = &batch->times[i];
        if (time->cpu_ns == 0)
            continue;
        const KyTracePoll poll = {from_ns, importer->now_ns,
                                  (int64_t)KY_MIN(time->cpu_ns, INT64_MAX / 2),
                                  polled_thread(importer, time->tid)};
        if (ky_import_wants(importer, KY_SUBJECT_POLLS, poll.from_ns, poll.to_ns))
            KY_ARRAY_PUSH(&importer->trace->polls, poll);
        if (importer->unsampled_ns == importer->now_ns)
            ky_import_unsampled(importer, &poll,
                                batch->details ? batch->details[i].core : KY_NO_CORE);
    }
}
