#include "live/switch_ledger.h"

#include "base/map.h"
#include "event/event.h"

/* A longer silence, such as a suspend, becomes one slice. */
enum { MOST_SLICES_AT_ONCE = 8 };

/* A process or a thread. One that has ended stays until the slice does, since its last switch is
 * yet to come. */
typedef struct Task {
    uint32_t id, serial;
    char *name;
    bool has_ended;
    struct Task *process; /* NULL for a process, which has the rest */
    uint64_t key;
    char *command;
    int64_t exec_ticks;
    KyProcessExit life;
} Task;

typedef struct {
    uint32_t tid; /* KY_ID_UNKNOWN before the first switch, and after a loss */
    int64_t since_ns;
} Core;

typedef struct {
    const Task *thread;
    int32_t core;
    int64_t cpu_ns;
} Share;

struct KySwitchLedger {
    KySink sink;
    KySwitchLedgerOptions options;
    KyArena scratch;
    KyMap processes, threads;
    KY_ARRAY(Task *) tasks;
    uint32_t last_serial;
    KY_ARRAY(Core) cores;

    int64_t start_ns, end_ns; /* of the open slice */
    KY_ARRAY(Share) shares;
    KyMap share_places; /* by thread and core, counting from 1 */
    uint64_t lost_count;
};

static void charge(KySwitchLedger *ledger, size_t number, int64_t until_ns)
{
    Core *core = &ledger->cores.items[number];
    const Task *thread = core->tid != 0 ? ky_map_get(&ledger->threads, core->tid) : NULL;
    const int64_t cpu_ns = until_ns - core->since_ns;
    core->since_ns = KY_MAX(core->since_ns, until_ns);
    if (!thread || cpu_ns <= 0)
        return;
    KyMapEntry *place =
        ky_map_insert(&ledger->share_places, (uint64_t)thread->serial << 16 | number);
    if (place->number == 0) {
        KY_ARRAY_PUSH(&ledger->shares, (Share){thread, (int32_t)number, 0});
        place->number = ledger->shares.count;
    }
    ledger->shares.items[place->number - 1].cpu_ns += cpu_ns;
    thread->process->life.cpu_ns += cpu_ns;
    thread->process->life.last_cpu_ns += cpu_ns;
}

/* If the one that leaves is not the one that came, nobody can be charged. */
static void take_switch(KySwitchLedger *ledger, const KyEvent *event, int64_t now_ns)
{
    while (ledger->cores.count <= event->cpu)
        KY_ARRAY_PUSH(&ledger->cores, (Core){KY_ID_UNKNOWN, now_ns});
    Core *core = &ledger->cores.items[event->cpu];
    if (core->tid == event->context_switch.old_tid)
        charge(ledger, event->cpu, now_ns);
    *core = (Core){event->context_switch.new_tid, now_ns};
}

static Task *add_task(KySwitchLedger *ledger, KyMap *by_id, uint32_t id)
{
    Task *task = KY_NEW(Task);
    *task = (Task){.id = id, .serial = ++ledger->last_serial, .exec_ticks = INT64_MIN};
    KY_ARRAY_PUSH(&ledger->tasks, task);
    ky_map_insert(by_id, id)->pointer = task;
    return task;
}

static void end_process(Task *process, int64_t now_ns, int32_t exit_code)
{
    process->has_ended = true;
    process->life.end_ns = now_ns;
    process->life.exit_code = exit_code;
}

static void name_process(Task *process, const char *name, const char *command)
{
    ky_string_set(&process->name, name);
    ky_string_set(&process->command, *command ? command : NULL);
}

static void take_process(KySwitchLedger *ledger, const KyEvent *event, int64_t now_ns)
{
    const KyProcessEvent *news = &event->process;
    Task *process = ky_map_get(&ledger->processes, news->pid);
    const bool is_alive = process && !process->has_ended;
    if (is_alive && news->phase == KY_PHASE_END && event->time_ticks != process->exec_ticks)
        end_process(process, now_ns, news->exit_code);
    if (is_alive && news->phase == KY_PHASE_END)
        process->exec_ticks = INT64_MIN;
    if (news->phase == KY_PHASE_END || news->phase == KY_PHASE_RUNDOWN_END ||
        (is_alive && process->key == news->key))
        return;
    if (is_alive)
        end_process(process, now_ns, KY_EXIT_CODE_UNKNOWN);
    process = add_task(ledger, &ledger->processes, news->pid);
    process->key = news->key;
    process->life =
        (KyProcessExit){news->pid, news->parent_pid,
                        .start_ns = news->phase == KY_PHASE_START ? now_ns : KY_LONG_AGO};
    name_process(process, news->name, news->command);
}

static void take_thread(KySwitchLedger *ledger, const KyThreadEvent *news)
{
    Task *thread = ky_map_get(&ledger->threads, news->tid);
    Task *process = ky_map_get(&ledger->processes, news->pid);
    if (thread && news->phase == KY_PHASE_END)
        thread->has_ended = true;
    if (!process || news->phase == KY_PHASE_END)
        return;
    if (thread && thread->process != process)
        thread->has_ended = true;
    if (!thread || thread->process != process)
        thread = add_task(ledger, &ledger->threads, news->tid);
    thread->process = process;
    thread->has_ended = false; /* an exec ends it and starts it again */
    ky_string_set(&thread->name, news->name);
}

static void take_name(KySwitchLedger *ledger, const KyEvent *event)
{
    Task *task = event->type == KY_EVENT_THREAD_NAME
                     ? ky_map_get(&ledger->threads, event->thread.tid)
                     : ky_map_get(&ledger->processes, event->process_name.pid);
    if (task && event->type == KY_EVENT_EXEC) {
        name_process(task, event->process_name.name, event->process_name.command);
        task->exec_ticks = event->time_ticks;
    } else if (task) {
        ky_string_set(&task->name, task->process ? event->thread.name : event->process_name.name);
    }
}

static void free_task(Task *task)
{
    free(task->name);
    free(task->command);
    free(task);
}

static void bury_ended(KySwitchLedger *ledger, KyCpuSlice *slice)
{
    for (size_t i = 0; i < ledger->tasks.count; i++) {
        Task *task = ledger->tasks.items[i];
        task->has_ended |= task->process && task->process->has_ended;
        if (task->has_ended && !task->process) {
            task->life.name = ky_arena_strdup(&slice->text, task->name);
            task->life.command =
                task->command ? ky_arena_strdup(&slice->text, task->command) : NULL;
            KY_ARRAY_PUSH(&slice->exits, task->life);
        }
        task->life.last_cpu_ns = 0;
    }
    size_t kept_count = 0;
    for (size_t i = 0; i < ledger->tasks.count; i++) {
        Task *task = ledger->tasks.items[i];
        KyMap *by_id = task->process ? &ledger->threads : &ledger->processes;
        if (!task->has_ended) {
            ledger->tasks.items[kept_count++] = task;
            continue;
        }
        if (ky_map_get(by_id, task->id) == task)
            ky_map_remove(by_id, task->id);
        free_task(task);
    }
    ledger->tasks.count = kept_count;
}

/* A younger process with the parent's pid is not the parent. */
static void note_ancestors(const KySwitchLedger *ledger, const Task *child, KyMap *parents)
{
    while (!ky_map_find(parents, child->id)) {
        const Task *parent = ky_map_get(&ledger->processes, child->life.parent_pid);
        if (!parent || parent->life.start_ns > child->life.start_ns)
            return;
        ky_map_insert(parents, child->id)->number = parent->id;
        child = parent;
    }
}

static void close_slice(KySwitchLedger *ledger)
{
    KyCpuSlice *slice = KY_NEW(KyCpuSlice);
    *slice = (KyCpuSlice){ledger->start_ns, ledger->end_ns, ledger->options.source,
                          .lost_count = ledger->lost_count};
    for (size_t i = 0; i < ledger->cores.count; i++)
        charge(ledger, i, ledger->end_ns);
    for (size_t i = 0; i < ledger->shares.count; i++) {
        const Share *share = &ledger->shares.items[i];
        const Task *thread = share->thread, *process = thread->process;
        note_ancestors(ledger, process, &slice->parents);
        const char *process_name = ky_arena_strdup(&slice->text, process->name);
        KY_ARRAY_PUSH(
            &slice->shares,
            (KyCpuShare){process->id, thread->id, share->core, share->cpu_ns, process_name,
                         *thread->name ? ky_arena_strdup(&slice->text, thread->name) : process_name,
                         0, 0});
    }
    bury_ended(ledger, slice);
    ky_map_clear(&ledger->share_places);
    ledger->shares.count = 0;
    ledger->lost_count = 0;
    ledger->start_ns = ledger->end_ns;
    ledger->end_ns += ledger->options.interval_ns;
    ledger->options.take_slice(slice, ledger->options.context);
}

static void promise(KySink *sink, int64_t nothing_before_ticks)
{
    KySwitchLedger *ledger = (KySwitchLedger *)sink;
    const int64_t now_ns = ky_clock_elapsed_ns(&ledger->options.clock, nothing_before_ticks);
    const int64_t overdue_count = (now_ns - ledger->end_ns) / ledger->options.interval_ns;
    if (overdue_count > MOST_SLICES_AT_ONCE)
        ledger->end_ns += overdue_count * ledger->options.interval_ns;
    while (now_ns > ledger->end_ns)
        close_slice(ledger);
}

static bool put(KySink *sink, const KyRecord *record)
{
    KySwitchLedger *ledger = (KySwitchLedger *)sink;
    promise(sink, record->time_ticks);
    const int64_t now_ns =
        KY_MAX(ky_clock_elapsed_ns(&ledger->options.clock, record->time_ticks), ledger->start_ns);
    KyEvent event;
    switch (ky_event_decode(record, &ledger->scratch, &event)) {
    case KY_EVENT_SWITCH:
        take_switch(ledger, &event, now_ns);
        break;
    case KY_EVENT_PROCESS:
        take_process(ledger, &event, now_ns);
        break;
    case KY_EVENT_THREAD:
        take_thread(ledger, &event.thread);
        break;
    case KY_EVENT_EXEC:
    case KY_EVENT_PROCESS_NAME:
    case KY_EVENT_THREAD_NAME:
        take_name(ledger, &event);
        break;
    case KY_EVENT_LOSS:
        ledger->lost_count += event.loss.count;
        for (size_t i = 0; i < ledger->cores.count; i++)
            ledger->cores.items[i].tid = KY_ID_UNKNOWN;
        break;
    default:
        break;
    }
    return true;
}

KySwitchLedger *ky_switch_ledger_new(const KySwitchLedgerOptions *options)
{
    KySwitchLedger *ledger = KY_NEW(KySwitchLedger);
    *ledger = (KySwitchLedger){.sink = {.put = put, .promise = promise},
                               .options = *options,
                               .start_ns = options->start_ns,
                               .end_ns = options->start_ns + options->interval_ns};
    return ledger;
}

void ky_switch_ledger_free(KySwitchLedger *ledger)
{
    if (!ledger)
        return;
    for (size_t i = 0; i < ledger->tasks.count; i++)
        free_task(ledger->tasks.items[i]);
    KY_ARRAY_CLEAR(&ledger->tasks);
    KY_ARRAY_CLEAR(&ledger->cores);
    KY_ARRAY_CLEAR(&ledger->shares);
    ky_map_clear(&ledger->processes);
    ky_map_clear(&ledger->threads);
    ky_map_clear(&ledger->share_places);
    ky_arena_clear(&ledger->scratch);
    free(ledger);
}

KySink *ky_switch_ledger_sink(KySwitchLedger *ledger)
{
    return &ledger->sink;
}

/* The end moves to the nearest such time that leaves the slice a quarter of an interval. */
void ky_switch_ledger_align(KySwitchLedger *ledger, int64_t end_ns)
{
    const int64_t interval_ns = ledger->options.interval_ns;
    const int64_t earliest_ns = ledger->start_ns + interval_ns / 4;
    ledger->end_ns =
        earliest_ns + ((end_ns - earliest_ns) % interval_ns + interval_ns) % interval_ns;
}
