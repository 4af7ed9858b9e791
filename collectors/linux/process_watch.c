#include "collectors/linux/process_watch.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/program.h"
#include "collectors/linux/rundown.h"

enum { SIGNAL_STATUS_BASE = 128 };

/* From Linux 6.15 a pidfd remembers the exit status after its process has been reaped. */
typedef struct {
    uint64_t mask, cgroup_id;
    uint32_t ids[11];
    int32_t status;
} PidfdInfo;

#define PIDFD_INFO_REQUEST _IOWR(0xFF, 11, PidfdInfo)
#define PIDFD_INFO_HAS_STATUS UINT64_C(8)

static int open_handle(uint32_t pid)
{
    return (int)syscall(SYS_pidfd_open, pid, 0);
}

void ky_process_watch_init(KyProcessWatch *watch)
{
    *watch = (KyProcessWatch){0};
    const int own = open_handle((uint32_t)getpid());
    if (own < 0)
        return;
    /* Most descriptors are left for reading proc. */
    if (ioctl(own, PIDFD_INFO_REQUEST, &(PidfdInfo){0}) == 0)
        watch->handle_capacity = ky_allow_open_files(4 * KY_WATCHED_PROCESS_COUNT) / 4;
    close(own);
}

/* Returns the descriptor for the caller to close, or -1. */
static int take_handle(KyProcessWatch *watch, uint32_t pid)
{
    for (size_t i = 0; pid != 0 && i < watch->handle_capacity; i++) {
        if (watch->handles[i].pid == pid) {
            watch->handles[i].pid = 0;
            return watch->handles[i].descriptor;
        }
    }
    return -1;
}

static bool drop_handle(KyProcessWatch *watch, uint32_t pid)
{
    const int descriptor = take_handle(watch, pid);
    if (descriptor >= 0)
        close(descriptor);
    return descriptor >= 0;
}

void ky_process_watch_clear(KyProcessWatch *watch)
{
    for (size_t i = 0; i < watch->execs.count; i++)
        free(watch->execs.items[i].command);
    KY_ARRAY_CLEAR(&watch->execs);
    for (size_t i = 0; i < watch->handle_capacity; i++)
        drop_handle(watch, watch->handles[i].pid);
}

static void hold_handle(KyProcessWatch *watch, uint32_t pid)
{
    /* With two processes of one pid in flight, neither could trust a handle. */
    const size_t capacity = watch->handle_capacity;
    const int descriptor = capacity > 0 && !drop_handle(watch, pid) ? open_handle(pid) : -1;
    if (descriptor < 0)
        return;
    size_t place = 0;
    while (place < capacity && watch->handles[place].pid != 0)
        place++;
    if (place == capacity) {
        place = watch->next_handle++ % capacity;
        drop_handle(watch, watch->handles[place].pid);
    }
    watch->handles[place].pid = pid;
    watch->handles[place].descriptor = descriptor;
}

void ky_process_watch_notice(KyProcessWatch *watch, const KyPerfRecord *record)
{
    const bool is_exec =
        record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (record->pid != record->tid || record->pid == 0 || record->pid == KY_PERF_ID_GONE)
        return;
    if (record->type == PERF_RECORD_FORK)
        hold_handle(watch, record->pid);
    else if (!is_exec)
        return;

    /* Only the latest exec of a pid can still be read, and only until the pid is used again. */
    bool is_outdated = false;
    for (size_t i = 0; i < watch->execs.count; i++) {
        KyWatchedExec *exec = &watch->execs.items[i];
        if (exec->pid == record->pid && exec->time_ns < record->time_ns)
            exec->is_settled = true;
        else if (exec->pid == record->pid)
            is_outdated = true;
    }
    if (is_exec)
        KY_ARRAY_PUSH(&watch->execs,
                      (KyWatchedExec){record->pid, record->time_ns, is_outdated, NULL});
}

uint64_t ky_process_watch_read(KyProcessWatch *watch, KyProcfs *procfs)
{
    uint64_t oldest_ns = UINT64_MAX;
    for (size_t i = 0; i < watch->execs.count; i++) {
        KyWatchedExec *exec = &watch->execs.items[i];
        if (exec->is_settled)
            continue;
        const char *command = procfs->is_own ? ky_rundown_command(procfs, exec->pid) : NULL;
        if (command && *command)
            exec->command = ky_strdup(command);
        KyTaskStat stat;
        exec->is_settled = !command || exec->command ||
                           !ky_procfs_process_stat(procfs, exec->pid, &stat) || stat.state == 'Z';
        if (!exec->is_settled)
            oldest_ns = KY_MIN(oldest_ns, exec->time_ns);
    }
    return oldest_ns;
}

char *ky_process_watch_take_command(KyProcessWatch *watch, const KyPerfRecord *exec)
{
    for (size_t i = 0; i < watch->execs.count; i++) {
        const KyWatchedExec watched = watch->execs.items[i];
        if (watched.pid == exec->pid && watched.time_ns == exec->time_ns) {
            watch->execs.items[i] = watch->execs.items[--watch->execs.count];
            return watched.command;
        }
    }
    return NULL;
}

/* To someone who may not trace a process, proc shows an exit code of 0 and hides its namespaces. */
static bool may_trace(const KyProcfs *procfs, uint32_t pid)
{
    char path[32], target[64];
    snprintf(path, sizeof path, "proc/%u/ns/pid", pid);
    return readlinkat(procfs->root_descriptor, path, target, sizeof target) > 0;
}

int32_t ky_process_watch_take_exit_code(KyProcessWatch *watch, KyProcfs *procfs, uint32_t pid)
{
    const int handle = take_handle(watch, pid);
    KyTaskStat stat;
    PidfdInfo info = {.mask = PIDFD_INFO_HAS_STATUS};
    bool is_known = procfs->is_own && ky_procfs_process_stat(procfs, pid, &stat) &&
                    stat.state == 'Z' && (stat.exit_code != 0 || may_trace(procfs, pid));
    if (is_known)
        info.status = stat.exit_code;
    else if (handle >= 0 && ioctl(handle, PIDFD_INFO_REQUEST, &info) == 0)
        is_known = info.mask & PIDFD_INFO_HAS_STATUS;
    if (handle >= 0)
        close(handle);
    if (!is_known)
        return KY_EXIT_CODE_UNKNOWN;
    return WIFSIGNALED(info.status) ? SIGNAL_STATUS_BASE + WTERMSIG(info.status)
                                    : WEXITSTATUS(info.status);
}
