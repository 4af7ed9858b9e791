#include "collectors/linux/process_watch.h"

#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "collectors/linux/rundown.h"

enum { MAX_HANDLES = 256, SIGNAL_STATUS_BASE = 128 };

/* From Linux 6.15 a pidfd remembers the exit status after its process has been reaped. */
typedef struct {
    uint64_t mask, cgroup_id;
    uint32_t ids[11];
    int32_t status;
} PidfdInfo;

#define PIDFD_INFO_REQUEST _IOWR(0xFF, 11, PidfdInfo)
#define PIDFD_INFO_HAS_STATUS UINT64_C(8)

void ky_process_watch_clear(KyProcessWatch *watch)
{
    for (size_t i = 0; i < watch->execs.count; i++)
        free(watch->execs.items[i].command);
    KY_ARRAY_CLEAR(&watch->execs);
    const KyMapEntry *handle;
    for (size_t position = 0; (handle = ky_map_next(&watch->handles, &position));)
        close((int)handle->number);
    ky_map_clear(&watch->handles);
}

static void drop_handle(KyProcessWatch *watch, uint32_t pid)
{
    const KyMapEntry *handle = ky_map_find(&watch->handles, pid);
    if (handle)
        close((int)handle->number);
    ky_map_remove(&watch->handles, pid);
}

static void hold_handle(KyProcessWatch *watch, uint32_t pid)
{
    /* With two processes of one pid in flight, neither could trust a handle. */
    if (ky_map_find(&watch->handles, pid)) {
        drop_handle(watch, pid);
        return;
    }
    const long handle = watch->handles.count < MAX_HANDLES ? syscall(SYS_pidfd_open, pid, 0) : -1;
    if (handle >= 0)
        ky_map_insert(&watch->handles, pid)->number = (uint64_t)handle;
}

void ky_process_watch_notice(KyProcessWatch *watch, const KyPerfRecord *record)
{
    const bool is_exec =
        record->type == PERF_RECORD_COMM && record->misc & PERF_RECORD_MISC_COMM_EXEC;
    if (record->pid != record->tid || record->pid == 0 || record->pid == KY_PERF_ID_GONE)
        return;
    if (record->type == PERF_RECORD_FORK)
        hold_handle(watch, record->pid);
    if (!is_exec && record->type != PERF_RECORD_EXIT)
        return;

    /* Only the latest exec of a pid can still be read. */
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
        exec->is_settled = !command || *command;
        if (!exec->is_settled)
            oldest_ns = KY_MIN(oldest_ns, exec->time_ns);
        else if (command)
            exec->command = ky_strdup(command);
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

int32_t ky_process_watch_take_exit_code(KyProcessWatch *watch, KyProcfs *procfs, uint32_t pid)
{
    const KyMapEntry *handle = ky_map_find(&watch->handles, pid);
    KyTaskStat stat;
    PidfdInfo info = {.mask = PIDFD_INFO_HAS_STATUS};

    bool is_known =
        procfs->is_own && ky_procfs_process_stat(procfs, pid, &stat) && stat.state == 'Z';
    if (is_known)
        info.status = stat.exit_code;
    else if (handle && ioctl((int)handle->number, PIDFD_INFO_REQUEST, &info) == 0)
        is_known = info.mask & PIDFD_INFO_HAS_STATUS;
    drop_handle(watch, pid);
    if (!is_known)
        return KY_EXIT_CODE_UNKNOWN;
    return WIFSIGNALED(info.status) ? SIGNAL_STATUS_BASE + WTERMSIG(info.status)
                                    : WEXITSTATUS(info.status);
}
