/* The Process, Growing Process and Thread objects, from NT's snapshot.
 *
 * PDH pairs their samples by name, so its series swap when a namesake exits. It is never asked.
 */
#include <math.h>
#include <string.h>

#include "collectors/windows/sources.h"

enum { USER, KERNEL, AGE, PID, BASE_PRIORITY, SHARED_FIELD_COUNT };
enum { TID = SHARED_FIELD_COUNT, SWITCHES, ELAPSED, PRIORITY, STATE, WAIT_REASON };
enum {
    PARENT = SHARED_FIELD_COUNT,
    THREADS,
    HANDLES,
    FAULTS,
    RESIDENT,
    PEAK_RESIDENT,
    UNSHARED,
    PRIVATE,
    PEAK_PRIVATE,
    VIRTUAL,
    PEAK_VIRTUAL,
    PAGED_POOL,
    NONPAGED_POOL,
    IO_COUNTS,
    IO_BYTES = IO_COUNTS + KY_NT_IO_KIND_COUNT
};

_Static_assert(IO_BYTES + KY_NT_IO_KIND_COUNT <= KY_MAX_FIELDS, "every field needs a place");

#define CPU (KY_BIT(USER) | KY_BIT(KERNEL))
#define CORES(fields) KY_COUNTER_PERCENT_OF_CORE, KY_FORMULA_RATE, fields, 0
#define ONE_CORE(fields) KY_COUNTER_PERCENT_OF_CORE, KY_FORMULA_SHARE, fields, KY_BIT(ELAPSED)
#define BYTES(kind) KY_BIT(IO_BYTES + KY_NT_##kind)
#define CALLS(kind) KY_BIT(IO_COUNTS + KY_NT_##kind)

static const KyCounterRow process_counters[] = {
    {"% Processor Time", CORES(CPU),
     "CPU time of all its threads. 100 is one core, so a process on two cores reads 200. _Total "
     "includes Idle."},
    {"% User Time", CORES(KY_BIT(USER)), "CPU time in its own code."},
    {"% Privileged Time", CORES(KY_BIT(KERNEL)), "CPU time in the kernel."},
    {"Working Set", KY_SIZE(KY_BIT(RESIDENT)), "Memory in RAM, shared pages included."},
    {"Working Set Peak", KY_SIZE(KY_BIT(PEAK_RESIDENT)), "The largest Working Set so far."},
    {"Working Set - Private", KY_SIZE(KY_BIT(UNSHARED)), "Memory in RAM that is not shared."},
    {"Private Bytes", KY_SIZE(KY_BIT(PRIVATE)), "Memory committed for it alone, touched or not."},
    {"Page File Bytes", KY_SIZE(KY_BIT(PRIVATE)), "The same as Private Bytes."},
    {"Page File Bytes Peak", KY_SIZE(KY_BIT(PEAK_PRIVATE)), "The most Private Bytes so far."},
    {"Virtual Bytes", KY_SIZE(KY_BIT(VIRTUAL)), "All address space that is reserved or mapped."},
    {"Virtual Bytes Peak", KY_SIZE(KY_BIT(PEAK_VIRTUAL)), "The most Virtual Bytes so far."},
    {"Pool Paged Bytes", KY_SIZE(KY_BIT(PAGED_POOL)), "Pageable kernel memory charged to it."},
    {"Pool Nonpaged Bytes", KY_SIZE(KY_BIT(NONPAGED_POOL)), "Other kernel memory charged to it."},
    {"Page Faults/sec", KY_RATE(KY_BIT(FAULTS)), "Page faults, soft and hard."},
    {"IO Data Bytes/sec", KY_BYTE_RATE(BYTES(READ) | BYTES(WRITE)),
     "Bytes through read and write calls on files, the network and devices, cached or not."},
    {"IO Read Bytes/sec", KY_BYTE_RATE(BYTES(READ)), "The part of those that was read."},
    {"IO Write Bytes/sec", KY_BYTE_RATE(BYTES(WRITE)), "The part of those that was written."},
    {"IO Other Bytes/sec", KY_BYTE_RATE(BYTES(OTHER)),
     "Bytes through other I/O, such as device control."},
    {"IO Data Operations/sec", KY_RATE(CALLS(READ) | CALLS(WRITE)), "Read and write calls."},
    {"IO Read Operations/sec", KY_RATE(CALLS(READ)), "Read calls."},
    {"IO Write Operations/sec", KY_RATE(CALLS(WRITE)), "Write calls."},
    {"IO Other Operations/sec", KY_RATE(CALLS(OTHER)), "Other I/O calls."},
    {"Thread Count", KY_LEVEL(KY_BIT(THREADS)), "Threads in the process."},
    {"Handle Count", KY_LEVEL(KY_BIT(HANDLES)), "Open handles."},
    {"Priority Base", KY_LEVEL(KY_BIT(BASE_PRIORITY)), "The priority that its threads start from."},
    {"Elapsed Time", KY_COUNTER_SECONDS, KY_FORMULA_RAW, KY_BIT(AGE), 0, "Time since it started."},
    {"ID Process", KY_LEVEL(KY_BIT(PID)), "Its pid, which tells processes with one name apart."},
    {"Creating Process ID", KY_LEVEL(KY_BIT(PARENT)), "The pid of its parent."},
};

static const KyCounterRow growing_counters[] = {
    {"Working Set - Private", KY_SIZE(KY_BIT(UNSHARED)), "Memory in RAM that is not shared."},
    {"Working Set Peak", KY_SIZE(KY_BIT(PEAK_RESIDENT)), "The most memory in RAM so far."},
    {"Private Bytes", KY_SIZE(KY_BIT(PRIVATE)), "Memory committed for it alone, touched or not."},
};

static const KyCounterRow thread_counters[] = {
    {"% Processor Time", ONE_CORE(CPU), "CPU time, where 100 is one core."},
    {"% User Time", ONE_CORE(KY_BIT(USER)), "CPU time in the program's code."},
    {"% Privileged Time", ONE_CORE(KY_BIT(KERNEL)), "CPU time in the kernel."},
    {"Context Switches/sec", KY_RATE(KY_BIT(SWITCHES)), "Times that it was given a core."},
    {"Priority Current", KY_LEVEL(KY_BIT(PRIORITY)), "Its priority now, boosts included."},
    {"Priority Base", KY_LEVEL(KY_BIT(BASE_PRIORITY)), "Its priority without boosts."},
    {"Thread State", KY_LEVEL(KY_BIT(STATE)), "NT's number: 1 ready, 2 running, 5 waiting."},
    {"Thread Wait Reason", KY_LEVEL(KY_BIT(WAIT_REASON)), "NT's number for why it last waited."},
    {"Elapsed Time", KY_COUNTER_SECONDS, KY_FORMULA_RAW, KY_BIT(AGE), 0, "Time since it started."},
    {"ID Thread", KY_LEVEL(KY_BIT(TID)), "Its tid."},
    {"ID Process", KY_LEVEL(KY_BIT(PID)), "The pid of its process."},
};

static double seconds_of(const KyObjectReading *reading, int64_t ticks)
{
    return (double)ticks / (double)reading->sources->tasks.clock.ticks_per_second;
}

/* As PDH does, without ".exe". */
static KyText name_process(const KyNtTask *task)
{
    const char *process = task->task.process_name, *extension = strrchr(process, '.');
    const bool is_cut =
        extension && extension > process && ky_equal_ignoring_case(extension, ".exe");
    KyText name = {0};
    ky_text_append_bytes(&name, process, is_cut ? (size_t)(extension - process) : strlen(process));
    return name;
}

static KyInstance *add_task(const KyObjectReading *reading, const KyNtTask *task, bool is_thread)
{
    KyText name = name_process(task);
    if (is_thread && *task->task.thread_name)
        ky_text_printf(&name, "/%s", task->task.thread_name);
    else if (is_thread)
        ky_text_printf(&name, "/%u", task->task.tid);
    KyInstance *instance = ky_reading_add(reading, task->key, ky_text_string(&name));
    ky_text_clear(&name);

    /* A task that started since the last reading counts from zero, and needs no gap. */
    if (instance->is_new && task->task.thread_start_ticks >= reading->before_ticks) {
        memset(instance->before, 0, sizeof instance->before);
        if (is_thread)
            instance->before[ELAPSED] = seconds_of(reading, reading->before_ticks);
    }
    instance->now[AGE] = seconds_of(reading, reading->now_ticks - task->task.thread_start_ticks);
    instance->now[PID] = task->task.pid;
    return instance;
}

/* A system that reports 0 for every process does not count that field. */
static void blank_uncounted(KyInstance **instances, size_t count, int field)
{
    for (size_t i = 0; i < count; i++) {
        if (instances[i]->now[field] > 0)
            return;
    }
    for (size_t i = 0; i < count; i++)
        instances[i]->now[field] = NAN;
}

static void fill_process(const KyNtProcess *process, double *now)
{
    now[USER] = (double)process->user_ns / KY_NS_PER_SECOND;
    now[KERNEL] = (double)process->kernel_ns / KY_NS_PER_SECOND;
    now[BASE_PRIORITY] = process->base_priority;
    now[PARENT] = process->parent_pid;
    now[THREADS] = (double)process->thread_count;
    now[HANDLES] = process->handle_count;
    now[FAULTS] = process->fault_count;
    now[RESIDENT] = (double)process->working_set_bytes;
    now[PEAK_RESIDENT] = (double)process->peak_working_set_bytes;
    now[UNSHARED] = (double)process->private_working_set_bytes;
    now[PRIVATE] = (double)process->private_bytes;
    now[PEAK_PRIVATE] = (double)process->peak_private_bytes;
    now[VIRTUAL] = (double)process->virtual_bytes;
    now[PEAK_VIRTUAL] = (double)process->peak_virtual_bytes;
    now[PAGED_POOL] = (double)process->paged_pool_bytes;
    now[NONPAGED_POOL] = (double)process->nonpaged_pool_bytes;
    for (int kind = 0; kind < KY_NT_IO_KIND_COUNT; kind++) {
        now[IO_COUNTS + kind] = (double)process->io_counts[kind];
        now[IO_BYTES + kind] = (double)process->io_bytes[kind];
    }
}

static void read_processes(const KyObjectReading *reading)
{
    const KyNtTasks *tasks = &reading->sources->tasks;
    KY_ARRAY(KyInstance *) instances = {0};
    for (size_t i = 0; i < tasks->processes.count; i++) {
        if (!tasks->processes.items[i])
            continue;
        KyInstance *instance = add_task(reading, tasks->processes.items[i], false);
        instance->is_in_total = true;
        KY_ARRAY_PUSH(&instances, instance);
        if (i < tasks->snapshot.processes.count)
            fill_process(&tasks->snapshot.processes.items[i], instance->now);
    }
    for (int field = HANDLES; field < IO_BYTES + KY_NT_IO_KIND_COUNT; field++)
        blank_uncounted(instances.items, instances.count, field);
    KY_ARRAY_CLEAR(&instances);
}

static void read_growing(const KyObjectReading *reading)
{
    const KyNtTasks *tasks = &reading->sources->tasks;
    const int64_t now_ns = ky_clock_ticks_to_ns(&tasks->clock, reading->now_ticks);
    for (size_t i = 0; i < tasks->snapshot.processes.count; i++) {
        KyNtTask *task = tasks->processes.items[i];
        if (!task)
            continue;
        const KyNtProcess *process = &tasks->snapshot.processes.items[i];
        KyText name = name_process(task);
        const KyProcessSize size = {
            task->key,
            process->pid,
            ky_text_string(&name),
            task->task.thread_start_ticks >= reading->before_ticks,
            ky_clock_ticks_to_ns(&tasks->clock, reading->now_ticks - task->task.thread_start_ticks),
            process->working_set_bytes,
            process->private_bytes};
        KyInstance *instance = ky_growth_add(reading, &task->growth, &size, now_ns);
        if (instance)
            fill_process(process, instance->now);
        ky_text_clear(&name);
    }
}

static void read_threads(const KyObjectReading *reading)
{
    const KyNtTasks *tasks = &reading->sources->tasks;
    for (size_t i = 0; i < tasks->threads.count; i++) {
        if (!tasks->threads.items[i])
            continue;
        double *now = add_task(reading, tasks->threads.items[i], true)->now;
        if (i >= tasks->snapshot.threads.count)
            continue;
        const KyNtThread *thread = &tasks->snapshot.threads.items[i];
        now[TID] = thread->tid;
        now[ELAPSED] = seconds_of(reading, reading->now_ticks);
        now[USER] = (double)thread->user_ns / KY_NS_PER_SECOND;
        now[KERNEL] = (double)thread->kernel_ns / KY_NS_PER_SECOND;
        if (tasks->has_switch_counts)
            now[SWITCHES] = thread->switch_count;
        if (tasks->has_states) {
            now[PRIORITY] = thread->priority;
            now[BASE_PRIORITY] = thread->base_priority;
            now[STATE] = thread->state;
            now[WAIT_REASON] = thread->wait_reason;
        }
    }
}

const KyCounterObject ky_process_object = {
    .name = "Process",
    .meaning = "Each process, named without .exe, and _Total. From NT.",
    .counters = process_counters,
    .counter_count = KY_COUNT_OF(process_counters),
    .has_instances = true,
    .has_total = true,
    .sweep_depth = KY_SWEEP_PROCESSES,
    .unsummed_fields = KY_BIT(AGE) | KY_BIT(PID) | KY_BIT(PARENT) | KY_BIT(BASE_PRIORITY),
    .read = read_processes,
};

const KyCounterObject ky_growing_object = {
    .name = KY_GROWING_OBJECT,
    .meaning = KY_GROWING_MEANING " From NT.",
    .counters = growing_counters,
    .counter_count = KY_COUNT_OF(growing_counters),
    .has_instances = true,
    .sweep_depth = KY_SWEEP_PROCESSES,
    .read = read_growing,
};

const KyCounterObject ky_thread_object = {
    .name = "Thread",
    .meaning = "Each thread, as PROCESS/THREAD, by its description or else its tid. From NT.",
    .counters = thread_counters,
    .counter_count = KY_COUNT_OF(thread_counters),
    .has_instances = true,
    .sweep_depth = KY_SWEEP_THREADS,
    .read = read_threads,
};
