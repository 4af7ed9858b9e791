/* The Process, Growing Process and Thread objects, from the sweep. */
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/clock.h"
#include "collectors/linux/counters/sources.h"

enum { CPU, USER, KERNEL, AGE, PID, SHARED_FIELD_COUNT };
enum { TID = SHARED_FIELD_COUNT, SWITCHES, ELAPSED };
enum {
    PARENT = SHARED_FIELD_COUNT,
    THREADS,
    FAULTS,
    RESIDENT,
    ANONYMOUS,
    DATA,
    VIRTUAL,
    READ_BYTES,
    WRITE_BYTES,
    HANDLES,
    HARD_FAULTS,
    PEAK_RESIDENT,
    PEAK_VIRTUAL,
    SWAPPED,
    READS,
    WRITES,
    DISK_READ_BYTES,
    DISK_WRITE_BYTES,
};

#define CORES(field) KY_COUNTER_PERCENT_OF_CORE, KY_FORMULA_RATE, KY_BIT(field), 0
#define ONE_CORE(field) KY_COUNTER_PERCENT_OF_CORE, KY_FORMULA_SHARE, KY_BIT(field), KY_BIT(ELAPSED)

static const KyCounterRow process_counters[] = {
    {"% Processor Time", CORES(CPU),
     "CPU time of all its threads. 100 is one core, so a process on two cores reads 200."},
    {"% User Time", CORES(USER), "CPU time in its own code, counted in steps of 10 ms."},
    {"% Privileged Time", CORES(KERNEL), "CPU time in the kernel, counted in steps of 10 ms."},
    {"Working Set", KY_SIZE(KY_BIT(RESIDENT)), "Memory in RAM, shared pages included (RSS)."},
    {"Working Set Peak", KY_SIZE(KY_BIT(PEAK_RESIDENT)), "The largest Working Set so far."},
    {"Working Set - Private", KY_SIZE(KY_BIT(ANONYMOUS)), "Memory in RAM that no file backs."},
    {"Private Bytes", KY_SIZE(KY_BIT(DATA)), "Private writable address space, touched or not."},
    {"Virtual Bytes", KY_SIZE(KY_BIT(VIRTUAL)), "All address space that is mapped."},
    {"Virtual Bytes Peak", KY_SIZE(KY_BIT(PEAK_VIRTUAL)), "The most Virtual Bytes so far."},
    {"Swap Bytes", KY_SIZE(KY_BIT(SWAPPED)), "Its private memory that is in swap."},
    {"Page Faults/sec", KY_RATE(KY_BIT(FAULTS)), "Page faults, soft and hard."},
    {"Hard Faults/sec", KY_RATE(KY_BIT(HARD_FAULTS)), "Page faults that had to wait for storage."},
    {"IO Data Bytes/sec", KY_BYTE_RATE(KY_BIT(READ_BYTES) | KY_BIT(WRITE_BYTES)),
     "Bytes through read and write calls on files, pipes and devices, cached or not. Unlike on "
     "Windows, send and recv on sockets do not count, and a child's bytes are added when it is "
     "reaped."},
    {"IO Read Bytes/sec", KY_BYTE_RATE(KY_BIT(READ_BYTES)),
     "The part of IO Data Bytes that was read."},
    {"IO Write Bytes/sec", KY_BYTE_RATE(KY_BIT(WRITE_BYTES)),
     "The part of IO Data Bytes that was written."},
    {"IO Data Operations/sec", KY_RATE(KY_BIT(READS) | KY_BIT(WRITES)), "Read and write calls."},
    {"IO Read Operations/sec", KY_RATE(KY_BIT(READS)), "Read calls."},
    {"IO Write Operations/sec", KY_RATE(KY_BIT(WRITES)), "Write calls."},
    {"Disk Read Bytes/sec", KY_BYTE_RATE(KY_BIT(DISK_READ_BYTES)),
     "Bytes that it caused to be read from storage."},
    {"Disk Write Bytes/sec", KY_BYTE_RATE(KY_BIT(DISK_WRITE_BYTES)),
     "Bytes that it caused to be written to storage, counted when they enter the cache."},
    {"Thread Count", KY_LEVEL(KY_BIT(THREADS)), "Threads in the process."},
    {"Handle Count", KY_LEVEL(KY_BIT(HANDLES)), "Open file descriptors."},
    {"Elapsed Time", KY_COUNTER_SECONDS, KY_FORMULA_RAW, KY_BIT(AGE), 0, "Time since it started."},
    {"ID Process", KY_LEVEL(KY_BIT(PID)), "Its pid, which tells processes with one name apart."},
    {"Creating Process ID", KY_LEVEL(KY_BIT(PARENT)), "The pid of its parent."},
};

static const KyCounterRow growing_counters[] = {
    {"Working Set - Private", KY_SIZE(KY_BIT(ANONYMOUS)), "Memory in RAM that no file backs."},
    {"Working Set Peak", KY_SIZE(KY_BIT(PEAK_RESIDENT)), "The most memory in RAM so far."},
    {"Private Bytes", KY_SIZE(KY_BIT(DATA)), "Private writable address space, touched or not."},
};

static const KyCounterRow thread_counters[] = {
    {"% Processor Time", ONE_CORE(CPU), "CPU time, where 100 is one core."},
    {"% User Time", ONE_CORE(USER), "CPU time in the program's code, counted in steps of 10 ms."},
    {"% Privileged Time", ONE_CORE(KERNEL), "CPU time in the kernel, counted in steps of 10 ms."},
    {"Context Switches/sec", KY_RATE(KY_BIT(SWITCHES)), "Times that it was given a core."},
    {"Elapsed Time", KY_COUNTER_SECONDS, KY_FORMULA_RAW, KY_BIT(AGE), 0, "Time since it started."},
    {"ID Thread", KY_LEVEL(KY_BIT(TID)), "Its tid."},
    {"ID Process", KY_LEVEL(KY_BIT(PID)), "The pid of its process."},
};

static double seconds_of_ns(uint64_t ns)
{
    return (double)ns / KY_NS_PER_SECOND;
}

static double seconds_of_ticks(int64_t ticks)
{
    return (double)ticks / KY_FILETIME_PER_SECOND;
}

static bool is_newborn(const KyObjectReading *reading, int64_t start_ticks)
{
    return reading->before_ticks != KY_NEVER &&
           seconds_of_ticks(reading->before_ticks - start_ticks) < seconds_of_ns(KY_PROC_STEP_NS);
}

/* A task that started since the last reading counts from zero, and needs no gap. */
static void note_start(const KyObjectReading *reading, KyInstance *task, int64_t start_ticks)
{
    task->now[AGE] = seconds_of_ticks(KY_MAX(reading->now_ticks - start_ticks, 0));
    if (task->is_new && is_newborn(reading, start_ticks))
        memset(task->before, 0, sizeof task->before);
}

static void read_processes(const KyObjectReading *reading)
{
    ky_sweep_read_figures(&reading->sources->sweep, &reading->sources->procfs);
    for (size_t i = 0; i < reading->sources->sweep.processes.count; i++) {
        const KyPolledProcess *process = &reading->sources->sweep.processes.items[i];
        KyInstance *task = ky_reading_add(reading, process->key, process->stat.name);
        note_start(reading, task, process->stat.start_ticks);
        task->id = process->pid;
        task->is_in_total = true;
        task->now[CPU] = seconds_of_ns(process->cpu_ns);
        task->now[USER] = seconds_of_ns(process->stat.user_ns);
        task->now[KERNEL] = seconds_of_ns(process->stat.kernel_ns);
        task->now[PID] = process->pid;
        task->now[PARENT] = process->stat.parent_pid;
        task->now[THREADS] = process->stat.thread_count;
        task->now[HARD_FAULTS] = (double)process->stat.major_fault_count;
        task->now[FAULTS] = (double)process->stat.fault_count;
    }
}

static void read_growing(const KyObjectReading *reading)
{
    ky_sweep_read_figures(&reading->sources->sweep, &reading->sources->procfs);
    const int64_t tick_ns = KY_NS_PER_SECOND / KY_FILETIME_PER_SECOND;
    for (size_t i = 0; i < reading->sources->sweep.processes.count; i++) {
        KyPolledProcess *process = &reading->sources->sweep.processes.items[i];
        const KyTaskStat *stat = &process->stat;
        const KyProcessSize size = {process->key,
                                    process->pid,
                                    stat->name,
                                    is_newborn(reading, stat->start_ticks),
                                    (reading->now_ticks - stat->start_ticks) * tick_ns,
                                    stat->resident_page_count * (uint64_t)getpagesize(),
                                    stat->virtual_bytes};
        ky_growth_add(reading, &process->growth, &size, reading->now_ticks * tick_ns);
    }
}

static void read_process_details(KySources *sources, uint32_t fields, KyInstance *task)
{
    KyProcfs *procfs = &sources->procfs;
    static const KyKeyedField status_keys[] = {
        {"VmRSS", RESIDENT, 1024},      {"RssAnon", ANONYMOUS, 1024},
        {"VmData", DATA, 1024},         {"VmSize", VIRTUAL, 1024},
        {"VmHWM", PEAK_RESIDENT, 1024}, {"VmPeak", PEAK_VIRTUAL, 1024},
        {"VmSwap", SWAPPED, 1024},      {0}};
    static const KyKeyedField io_keys[] = {{"rchar", READ_BYTES, 1},
                                           {"wchar", WRITE_BYTES, 1},
                                           {"syscr", READS, 1},
                                           {"syscw", WRITES, 1},
                                           {"read_bytes", DISK_READ_BYTES, 1},
                                           {"write_bytes", DISK_WRITE_BYTES, 1},
                                           {0}};
    char path[32];
    snprintf(path, sizeof path, "proc/%u/status", task->id);
    ky_read_keyed_fields(procfs, path, status_keys, fields, task);
    snprintf(path, sizeof path, "proc/%u/io", task->id);
    ky_read_keyed_fields(procfs, path, io_keys, fields, task);

    KyIds descriptors = {0};
    if ((fields & KY_BIT(HANDLES)) && ky_procfs_list(procfs, &descriptors, "proc/%u/fd", task->id))
        task->now[HANDLES] = (double)descriptors.count;
    KY_ARRAY_CLEAR(&descriptors);
}

static void read_thread(const KyObjectReading *reading, const KyPolledProcess *process,
                        const KyPolledThread *thread)
{
    char name[2 * KY_TASK_NAME_BYTES];
    snprintf(name, sizeof name, "%s/%s", process->stat.name, thread->name);
    KyInstance *task = ky_reading_add(reading, thread->key, name);
    note_start(reading, task, thread->start_ticks);
    if (task->is_new && task->before[ELAPSED] == 0)
        task->before[ELAPSED] = seconds_of_ticks(reading->before_ticks);
    task->now[ELAPSED] = seconds_of_ticks(reading->now_ticks);
    task->now[CPU] = seconds_of_ns(thread->cpu_ns);
    task->now[USER] = seconds_of_ns(thread->user_ns);
    task->now[KERNEL] = seconds_of_ns(thread->kernel_ns);
    task->now[PID] = process->pid;
    task->now[TID] = thread->tid;
    if (thread->switch_count > 0)
        task->now[SWITCHES] = (double)thread->switch_count;
}

static void read_threads(const KyObjectReading *reading)
{
    for (size_t i = 0; i < reading->sources->sweep.processes.count; i++) {
        const KyPolledProcess *process = &reading->sources->sweep.processes.items[i];
        for (size_t j = 0; j < process->threads.count; j++)
            read_thread(reading, process, &process->threads.items[j]);
    }
}

const KyCounterObject ky_process_object = {
    .name = "Process",
    .meaning = "Each process, by its name, which Linux cuts to 15 bytes, and _Total. There is no "
               "Idle process. I/O and handle counts of other users' processes need root, and "
               "without it _Total leaves them out.",
    .counters = process_counters,
    .counter_count = KY_COUNT_OF(process_counters),
    .has_instances = true,
    .has_total = true,
    .sweep_depth = KY_SWEEP_PROCESSES,
    .unsummed_fields = KY_BIT(AGE) | KY_BIT(PID) | KY_BIT(PARENT),
    .read = read_processes,
    .read_details = read_process_details,
};

const KyCounterObject ky_growing_object = {
    .name = KY_GROWING_OBJECT,
    .meaning = KY_GROWING_MEANING,
    .counters = growing_counters,
    .counter_count = KY_COUNT_OF(growing_counters),
    .has_instances = true,
    .sweep_depth = KY_SWEEP_PROCESSES,
    .read = read_growing,
    .read_details = read_process_details,
};

const KyCounterObject ky_thread_object = {
    .name = "Thread",
    .meaning = "Each thread, as PROCESS/THREAD, by name.",
    .counters = thread_counters,
    .counter_count = KY_COUNT_OF(thread_counters),
    .has_instances = true,
    .sweep_depth = KY_SWEEP_THREADS,
    .read = read_threads,
};
