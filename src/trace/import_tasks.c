/* Processes and threads, from the kernel's events.
 *
 * An id belongs to one row at a time. Whatever mentions an id first makes its row, and later
 * events fill that in, for a trace may describe its tasks only at its end.
 */
#include <string.h>

#include "trace/import.h"

/* Tracing starts before the rundown is taken, so a task can be met this long before its start. */
#define START_SLACK_NS KY_NS_PER_SECOND

static const KyLifetime unbounded = {KY_NULL, KY_NULL};

static KyTaskIdentity claim_id(KyImporter *importer, KyMap *ids, uint32_t id, size_t row)
{
    const KyTaskIdentity identity = {.previous = ky_import_find(ids, id),
                                     .first_seen_ns = importer->now_ns};
    ky_map_insert(ids, id)->number = row;
    return identity;
}

uint32_t ky_import_add_process(KyImporter *importer, uint32_t pid)
{
    KyTrace *trace = importer->trace;
    const size_t row = trace->processes.count;
    const KyProcessImport state = {.identity = claim_id(importer, &importer->pids, pid, row)};
    KY_ARRAY_PUSH(&importer->processes, state);
    KY_ARRAY_PUSH(&trace->processes,
                  (KyTraceProcess){pid, KY_ID_UNKNOWN, .life = unbounded, .exit_code = KY_NULL});
    return (uint32_t)row;
}

static uint32_t *recent_thread(KyImporter *importer, uint32_t tid)
{
    return &importer->recent_threads[(tid ^ tid >> 6) % KY_COUNT_OF(importer->recent_threads)];
}

uint32_t ky_import_add_thread(KyImporter *importer, uint32_t tid)
{
    KyTrace *trace = importer->trace;
    const size_t row = trace->threads.count;
    const KyThreadImport state = {.identity = claim_id(importer, &importer->tids, tid, row),
                                  .label = KY_NONE,
                                  .wake_up = KY_NONE};
    const uint32_t process = tid == 0 ? ky_import_process_of(importer, 0) : KY_NONE;
    KY_ARRAY_PUSH(&importer->threads, state);
    KY_ARRAY_PUSH(&trace->threads, (KyTraceThread){process, tid, .life = unbounded});
    return *recent_thread(importer, tid) = (uint32_t)row;
}

uint32_t ky_import_process_of(KyImporter *importer, uint32_t pid)
{
    const uint32_t row = ky_import_find(&importer->pids, pid);
    return row != KY_NONE ? row : ky_import_add_process(importer, pid);
}

uint32_t ky_import_thread_of(KyImporter *importer, uint32_t tid)
{
    const KyTrace *trace = importer->trace;
    uint32_t *row = recent_thread(importer, tid);
    if (*row >= trace->threads.count || trace->threads.items[*row].tid != tid)
        *row = ky_import_find(&importer->tids, tid);
    return *row != KY_NONE ? *row : ky_import_add_thread(importer, tid);
}

/* Takes the end and the start that follow an exec for other readers' sake. */
static bool absorbs_restart(const KyImporter *importer, KyTaskIdentity *identity, KyPhase phase)
{
    if (!identity->is_restarting || identity->exec_ns != importer->now_ns)
        return false;
    identity->is_restarting = phase != KY_PHASE_START;
    return true;
}

/* Whether a start event is that of a row which something else mentioned first. */
static bool awaits_start(const KyImporter *importer, const KyTaskIdentity *identity,
                         const KyLifetime *life)
{
    return !identity->has_start_event && life->end_ns == KY_NULL &&
           importer->now_ns - identity->first_seen_ns < START_SLACK_NS;
}

static void apply_phase(const KyImporter *importer, KyPhase phase, KyTaskIdentity *identity,
                        KyLifetime *life)
{
    if (phase == KY_PHASE_START) {
        identity->has_start_event = identity->is_named_live = true;
        life->start_ns = importer->now_ns;
    } else if (phase == KY_PHASE_END && !identity->has_end_event) {
        identity->has_end_event = true;
        life->end_ns = importer->now_ns;
    }
}

static bool is_same_process(const KyImporter *importer, uint32_t row, const KyProcessEvent *event)
{
    const KyProcessImport *state = &importer->processes.items[row];
    if (event->phase == KY_PHASE_START)
        return awaits_start(importer, &state->identity,
                            &importer->trace->processes.items[row].life);
    return !state->identity.has_end_event || state->key == event->key;
}

void ky_import_process(KyImporter *importer, const KyProcessEvent *event)
{
    uint32_t row = ky_import_process_of(importer, event->pid);
    if (absorbs_restart(importer, &importer->processes.items[row].identity, event->phase))
        return;
    if (!is_same_process(importer, row, event)) {
        ky_import_end_memory(importer, event->pid, KY_FREED_BY_EXIT);
        row = ky_import_add_process(importer, event->pid);
    }

    KyProcessImport *state = &importer->processes.items[row];
    KyTraceProcess *process = &importer->trace->processes.items[row];
    const bool is_first_word = !state->is_described && !state->identity.is_named_live;
    if (*event->name && (process->name == 0 || is_first_word))
        process->name = ky_import_text(importer, event->name);
    if (process->command == 0)
        process->command = ky_import_text(importer, event->command);
    if (!state->is_described)
        process->parent_pid = event->parent_pid;
    if (event->phase == KY_PHASE_END && event->exit_code != KY_EXIT_CODE_UNKNOWN)
        process->exit_code = event->exit_code;
    if (event->phase == KY_PHASE_END)
        ky_import_end_memory(importer, event->pid, KY_FREED_BY_EXIT);
    state->is_described = true;
    state->key = event->key;
    apply_phase(importer, event->phase, &state->identity, &process->life);
}

static bool is_same_thread(const KyImporter *importer, uint32_t row, const KyThreadEvent *event)
{
    const KyTrace *trace = importer->trace;
    const KyTraceThread *thread = &trace->threads.items[row];
    if (thread->process == KY_NONE || thread->tid == 0)
        return true;
    if (event->phase != KY_PHASE_START)
        return trace->processes.items[thread->process].pid == event->pid;
    return thread->process == ky_import_find(&importer->pids, event->pid) &&
           awaits_start(importer, &importer->threads.items[row].identity, &thread->life);
}

static uint32_t place_thread(KyImporter *importer, const KyThreadEvent *event)
{
    uint32_t row = ky_import_thread_of(importer, event->tid);
    if (!is_same_thread(importer, row, event))
        row = ky_import_add_thread(importer, event->tid);
    KyTraceThread *thread = &importer->trace->threads.items[row];
    if (thread->process == KY_NONE)
        thread->process = ky_import_process_of(importer, event->pid);
    return row;
}

void ky_import_thread(KyImporter *importer, const KyThreadEvent *event)
{
    uint32_t row = ky_import_thread_of(importer, event->tid);
    if (absorbs_restart(importer, &importer->threads.items[row].identity, event->phase))
        return;
    row = place_thread(importer, event);
    KyTraceThread *thread = &importer->trace->threads.items[row];
    if (thread->name == 0)
        thread->name = ky_import_text(importer, event->name);
    if (event->phase == KY_PHASE_END)
        ky_import_end_awaiting(importer, event->tid);
    if (event->tid != 0)
        apply_phase(importer, event->phase, &importer->threads.items[row].identity, &thread->life);
}

static KyTaskIdentity *rename_thread(KyImporter *importer, const KyThreadEvent *event)
{
    const uint32_t row = place_thread(importer, event);
    importer->trace->threads.items[row].name = ky_import_text(importer, event->name);
    importer->threads.items[row].identity.is_named_live = true;
    return &importer->threads.items[row].identity;
}

static uint32_t rename_process(KyImporter *importer, const KyProcessName *event)
{
    const uint32_t row = ky_import_process_of(importer, event->pid);
    importer->trace->processes.items[row].name = ky_import_text(importer, event->name);
    importer->processes.items[row].identity.is_named_live = true;
    return row;
}

void ky_import_thread_name(KyImporter *importer, const KyThreadEvent *event)
{
    const uint32_t row = place_thread(importer, event);
    KyThreadImport *thread = &importer->threads.items[row];
    const int64_t born_ns = importer->trace->threads.items[row].life.start_ns;
    const bool names_itself = !thread->is_renamed && event->tid != event->pid &&
                              born_ns != KY_NULL && importer->now_ns - born_ns < KY_NS_PER_SECOND;
    rename_thread(importer, event);
    thread->is_renamed = true;

    /* Linux starts a thread under its creator's name, which was never meant for it. */
    if (names_itself && thread->label != KY_NONE)
        importer->trace->labels.items[thread->label].thread_name =
            importer->trace->threads.items[row].name;
}

void ky_import_process_name(KyImporter *importer, const KyProcessName *event)
{
    rename_process(importer, event);
}

static void expect_restart(const KyImporter *importer, KyTaskIdentity *identity, KyLifetime *life)
{
    identity->is_restarting = true;
    identity->exec_ns = importer->now_ns;

    /* When another thread calls exec, the main thread ends first and that one takes its id. */
    identity->has_end_event = false;
    life->end_ns = KY_NULL;
}

void ky_import_exec(KyImporter *importer, const KyProcessName *event)
{
    KyTrace *trace = importer->trace;
    const uint32_t row = rename_process(importer, event);
    KyTraceProcess *process = &trace->processes.items[row];
    process->command = ky_import_text(importer, event->command);
    ky_import_end_memory(importer, event->pid, KY_FREED_BY_EXEC);
    expect_restart(importer, &importer->processes.items[row].identity, &process->life);

    const KyThreadEvent main_thread = {.pid = event->pid, .tid = event->pid, .name = event->name};
    KyTaskIdentity *identity = rename_thread(importer, &main_thread);
    expect_restart(importer, identity,
                   &trace->threads.items[ky_import_thread_of(importer, event->pid)].life);
}

/* A process that no event names takes the name of its program, or else of its main thread. */
void ky_import_finish_tasks(KyImporter *importer)
{
    KyTrace *trace = importer->trace;
    for (size_t i = 0; i < trace->images.count; i++) {
        KyTraceProcess *process = &trace->processes.items[trace->images.items[i].process];
        const uint32_t name = ky_trace_module(trace, trace->images.items[i].module)->name;
        const char *extension = strrchr(ky_trace_text(trace, name), '.');
        if (process->name == 0 && process->pid != 0 && extension &&
            ky_equal_ignoring_case(extension, ".exe"))
            process->name = name;
    }
    for (size_t i = 0; i < trace->threads.count; i++) {
        const KyTraceThread *thread = &trace->threads.items[i];
        if (thread->process == KY_NONE) {
            trace->stats[KY_STAT_UNKNOWN_THREADS]++;
            continue;
        }
        KyTraceProcess *process = &trace->processes.items[thread->process];
        if (process->name == 0 && process->pid == thread->tid)
            process->name = thread->name;
    }
    for (size_t i = 0; i < trace->processes.count; i++) {
        KyTraceProcess *process = &trace->processes.items[i];
        if (process->name == 0)
            process->name = ky_import_text(importer, process->pid == 0 ? "Idle" : "Unknown");
    }
}
