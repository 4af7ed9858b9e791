#include "collectors/linux/counters/sweep.h"

#include <string.h>

enum { FULL_HEAT = 5, NAMES_IN_SWEEP = 32, SWEEPS_BETWEEN_LISTINGS = 8 };

enum { SCHEDSTAT_RUN_NS, SCHEDSTAT_WAIT_NS, SCHEDSTAT_SWITCHES, SCHEDSTAT_FIELDS };

typedef struct {
    KySweep *sweep;
    KyProcfs *procfs;
    bool with_threads;
} Pass;

static void mark_renamed(KyPolledThread *thread)
{
    thread->was_sent |= thread->is_sent;
    thread->is_sent = false;
}

static void close_files(KyPolledThread *thread)
{
    ky_kept_file_close(&thread->times_file);
    ky_kept_file_close(&thread->stat_file);
}

static void end_thread(KySweep *sweep, const KyPolledProcess *process, KyPolledThread *thread)
{
    close_files(thread);
    ky_sweep_end_thread(sweep, process, thread);
}

/* This and read_thread() fail if the thread is gone, or its id is now another's. */
static bool describe_thread(const Pass *pass, uint32_t pid, KyPolledThread *thread)
{
    KyTaskStat stat;
    const char *text = ky_procfs_reread(pass->procfs, thread->heat > 0 ? &thread->stat_file : NULL,
                                        "proc/%u/task/%u/stat", pid, thread->tid);
    if (!text || !ky_task_stat_parse(text, &stat) ||
        (thread->key && stat.start_ticks != thread->start_ticks))
        return false;
    thread->is_young = !thread->key && pass->sweep->count > 1;
    if (!thread->key)
        thread->key = ++pass->sweep->last_key;
    if (strcmp(stat.name, thread->name) != 0)
        mark_renamed(thread);
    memcpy(thread->name, stat.name, sizeof thread->name);
    thread->state = stat.state;
    thread->core = stat.core;
    thread->parent_pid = stat.parent_pid;
    thread->start_ticks = stat.start_ticks;
    thread->user_ns = stat.user_ns;
    thread->kernel_ns = stat.kernel_ns;
    thread->described_in = pass->sweep->count;
    return true;
}

static bool read_thread(const Pass *pass, uint32_t pid, KyPolledThread *thread)
{
    /* Some kernels lack the file, and some fill it with zeros. */
    uint64_t fields[SCHEDSTAT_FIELDS] = {0};
    const char *text = ky_procfs_reread(pass->procfs, thread->heat > 0 ? &thread->times_file : NULL,
                                        "proc/%u/task/%u/schedstat", pid, thread->tid);
    if (text)
        ky_scan_numbers(text, fields, SCHEDSTAT_FIELDS);
    const bool is_precise = fields[SCHEDSTAT_SWITCHES] > 0, is_known = thread->key != 0;

    const bool has_rested = is_known && is_precise && fields[SCHEDSTAT_RUN_NS] == thread->cpu_ns;
    if (!has_rested && !describe_thread(pass, pid, thread))
        return false;
    const uint64_t cpu_ns =
        is_precise ? fields[SCHEDSTAT_RUN_NS] : thread->user_ns + thread->kernel_ns;
    if (is_known ? cpu_ns != thread->cpu_ns : thread->state == 'R')
        thread->heat = FULL_HEAT;
    thread->cpu_ns = cpu_ns;
    thread->switch_count = fields[SCHEDSTAT_SWITCHES];
    thread->timed_in = pass->sweep->count;
    return true;
}

static void read_all_threads(const Pass *pass, KyPolledProcess *process)
{
    KySweep *sweep = pass->sweep;
    ky_procfs_list(pass->procfs, &sweep->tids, "proc/%u/task", process->pid);

    KyPolledThreads old = process->threads;
    process->threads =
        (KyPolledThreads){.items = ky_resize(NULL, sweep->tids.count + 1, sizeof(KyPolledThread)),
                          .capacity = sweep->tids.count + 1};

    /* A listing can skip a thread when another exits under it, so the known ones are all tried. */
    for (size_t known = 0, listed = 0; known < old.count || listed < sweep->tids.count;) {
        const uint32_t known_tid = known < old.count ? old.items[known].tid : UINT32_MAX;
        const uint32_t listed_tid =
            listed < sweep->tids.count ? sweep->tids.items[listed] : UINT32_MAX;
        KyPolledThread thread = {.tid = KY_MIN(known_tid, listed_tid)};
        listed += listed_tid == thread.tid;
        if (known < old.count && known_tid == thread.tid) {
            KyPolledThread *candidate = &old.items[known++];
            if (candidate->timed_in == sweep->count || read_thread(pass, process->pid, candidate))
                thread = *candidate;
            else
                end_thread(sweep, process, candidate);
        }
        if (thread.key || read_thread(pass, process->pid, &thread))
            KY_ARRAY_PUSH(&process->threads, thread);
    }
    KY_ARRAY_CLEAR(&old);
}

static uint64_t unexplained_ns(const KyPolledProcess *process)
{
    uint64_t rest_ns = process->cpu_ns;
    for (size_t i = 0; i < process->threads.count; i++)
        rest_ns -= process->threads.items[i].cpu_ns;
    return rest_ns;
}

static void read_name(const Pass *pass, const KyPolledProcess *process, KyPolledThread *thread)
{
    if (thread->described_in != pass->sweep->count)
        describe_thread(pass, process->pid, thread);
}

static void read_doubted_names(const Pass *pass)
{
    KySweep *sweep = pass->sweep;
    const size_t count = sweep->processes.count;
    size_t first = 0, quota = NAMES_IN_SWEEP;
    while (first < count && sweep->processes.items[first].pid < sweep->naming_pid)
        first++;
    for (size_t i = 0; i < count && quota > 0; i++) {
        KyPolledProcess *process = &sweep->processes.items[(first + i) % count];
        if (process->pid != sweep->naming_pid || sweep->named_count == 0) {
            if (!process->has_doubted_names)
                continue;
            process->has_doubted_names = false;
            sweep->named_count = 0;
        }
        for (; quota > 0 && sweep->named_count < process->threads.count; quota--)
            read_name(pass, process, &process->threads.items[sweep->named_count++]);
        const bool is_done = sweep->named_count >= process->threads.count;
        sweep->naming_pid = process->pid + is_done;
        sweep->named_count = is_done ? 0 : sweep->named_count;
    }
}

static void drop_threads(KySweep *sweep, KyPolledProcess *process)
{
    for (size_t i = 0; i < process->threads.count; i++)
        end_thread(sweep, process, &process->threads.items[i]);
    KY_ARRAY_CLEAR(&process->threads);
}

static void drop_process(KySweep *sweep, KyPolledProcess *process)
{
    ky_kept_file_close(&process->stat_file);
    drop_threads(sweep, process);
}

static bool describe_process(const Pass *pass, KyPolledProcess *process)
{
    KyTaskStat stat;
    const char *text = ky_procfs_reread(pass->procfs, process->key ? &process->stat_file : NULL,
                                        "proc/%u/stat", process->pid);
    if (!text || !ky_task_stat_parse(text, &stat) ||
        (process->key && stat.start_ticks != process->stat.start_ticks))
        return false;
    if (!process->key)
        process->key = ++pass->sweep->last_key;
    if (strcmp(stat.name, process->stat.name) != 0) {
        for (size_t i = 0; i < process->threads.count; i++)
            mark_renamed(&process->threads.items[i]);
    }
    process->stat = stat;
    process->has_old_figures = false;
    return true;
}

/* A main thread that has just been read vouches for its process's name, parent and start. */
static bool is_vouched_for(const Pass *pass, const KyPolledProcess *process)
{
    const KyPolledThread *first = process->threads.items;
    return process->threads.count > 0 && first->tid == process->pid &&
           first->described_in == pass->sweep->count &&
           first->start_ticks == process->stat.start_ticks &&
           first->parent_pid == process->stat.parent_pid &&
           strcmp(first->name, process->stat.name) == 0;
}

/* Fails if the process is gone, or its id is now another's. */
static bool read_process(const Pass *pass, KyPolledProcess *process)
{
    KyPolledThreads *threads = &process->threads;
    if (!pass->with_threads)
        drop_threads(pass->sweep, process);

    bool are_all_there = threads->count > 0;
    for (size_t i = 0; i < threads->count; i++) {
        if (threads->items[i].heat > 0)
            are_all_there &= read_thread(pass, process->pid, &threads->items[i]);
        if (threads->items[i].is_young)
            read_name(pass, process, &threads->items[i]);
    }

    uint64_t cpu_ns;
    const bool has_clock = ky_procfs_process_cpu_ns(pass->procfs, process->pid, &cpu_ns);
    const bool has_rested = process->key && has_clock && cpu_ns == process->cpu_ns;
    if (has_rested)
        ky_kept_file_close(&process->stat_file);
    else if (has_clock && is_vouched_for(pass, process))
        process->has_old_figures = true;
    else if (!describe_process(pass, process))
        return false;
    process->has_doubted_names |= !has_rested && threads->count > 1;
    process->cpu_ns = has_clock ? cpu_ns : process->stat.user_ns + process->stat.kernel_ns;
    if (!pass->with_threads)
        return true;

    /* A thread that runs between the reading of its time and of the clock spoils departed_ns.
     * It must stay hot for the next sweep to notice, so threads cool only when all adds up. */
    if (has_clock && are_all_there && unexplained_ns(process) == process->departed_ns) {
        for (size_t i = 0; i < threads->count; i++) {
            if (threads->items[i].heat > 0 && --threads->items[i].heat == 0)
                close_files(&threads->items[i]);
        }
    } else {
        read_all_threads(pass, process);
        process->departed_ns = unexplained_ns(process);
    }
    return true;
}

/* While no id is given out there is no new process, except one that chose its id or was hidden. */
static bool list_processes(KySweep *sweep, KyProcfs *procfs)
{
    const char *load = procfs->is_own ? ky_procfs_reread(procfs, NULL, "proc/loadavg") : NULL;
    const char *last_word = load ? strrchr(load, ' ') : NULL;
    uint64_t newest_id = 0;
    if (last_word)
        ky_scan_numbers(last_word, &newest_id, 1);
    if (newest_id != 0 && newest_id == sweep->newest_id && sweep->was_listing_whole &&
        sweep->count - sweep->listed_in < SWEEPS_BETWEEN_LISTINGS)
        return true;

    /* A process gets its id a moment before it can be listed. */
    sweep->was_listing_whole = newest_id == sweep->newest_id;
    sweep->newest_id = newest_id;
    sweep->listed_in = sweep->count;
    if (ky_procfs_list(procfs, &sweep->pids, "proc"))
        return true;
    sweep->newest_id = 0;
    return false;
}

void ky_sweep_update(KySweep *sweep, KyProcfs *procfs, bool with_threads)
{
    if (!list_processes(sweep, procfs))
        return;
    const Pass pass = {.sweep = sweep, .procfs = procfs, .with_threads = with_threads};
    const KyPolledProcesses old = sweep->processes;
    sweep->processes = sweep->spare_processes;
    sweep->processes.count = 0;
    sweep->count++;

    size_t known = 0;
    for (size_t i = 0; i < sweep->pids.count; i++) {
        KyPolledProcess process = {.pid = sweep->pids.items[i]};
        for (; known < old.count && old.items[known].pid <= process.pid; known++) {
            KyPolledProcess *candidate = &old.items[known];
            if (candidate->pid == process.pid && read_process(&pass, candidate))
                process = *candidate;
            else
                drop_process(sweep, candidate);
        }
        if (process.key || read_process(&pass, &process))
            KY_ARRAY_PUSH(&sweep->processes, process);
    }
    for (; known < old.count; known++)
        drop_process(sweep, &old.items[known]);
    sweep->spare_processes = old;
    read_doubted_names(&pass);
}

void ky_sweep_read_figures(KySweep *sweep, KyProcfs *procfs)
{
    const Pass pass = {.sweep = sweep, .procfs = procfs};
    for (size_t i = 0; i < sweep->processes.count; i++) {
        if (sweep->processes.items[i].has_old_figures)
            describe_process(&pass, &sweep->processes.items[i]);
    }
}

void ky_sweep_clear(KySweep *sweep)
{
    for (size_t i = 0; i < sweep->processes.count; i++)
        drop_process(sweep, &sweep->processes.items[i]);
    KY_ARRAY_CLEAR(&sweep->processes);
    KY_ARRAY_CLEAR(&sweep->spare_processes);
    KY_ARRAY_CLEAR(&sweep->ended);
    KY_ARRAY_CLEAR(&sweep->pids);
    KY_ARRAY_CLEAR(&sweep->tids);
    KY_ARRAY_CLEAR(&sweep->times);
    KY_ARRAY_CLEAR(&sweep->details);
}
