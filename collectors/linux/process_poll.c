#include "collectors/linux/process_poll.h"

#include "collectors/linux/rundown.h"

static bool is_zombie(KyProcfs *procfs, uint32_t pid)
{
    KyTaskStat stat;
    return ky_procfs_process_stat(procfs, pid, &stat) && stat.state == 'Z' &&
           stat.thread_count <= 1;
}

void ky_process_poll(KyTaskTable *table, KyProcessWatch *watch, KyProcfs *procfs,
                     uint64_t first_key)
{
    KyIds pids = {0};
    if (!procfs->is_own || !ky_procfs_list(procfs, &pids, "proc"))
        return;

    /* Both lists rise, so one pass finds what only one of them has. */
    const size_t known_count = table->alive.processes.count;
    KyMapEntry *known = ky_map_sorted(&table->alive.processes);
    for (size_t i = 0, j = 1; i < pids.count || j < known_count;) { /* the first known is Idle */
        const uint32_t listed_pid = i < pids.count ? pids.items[i] : UINT32_MAX;
        const KyAliveProcess *process = j < known_count ? known[j].pointer : NULL;
        if (!process || listed_pid < process->pid) {
            ky_rundown_process(table, procfs, pids.items[i++]);
            continue;
        }
        const uint32_t pid = process->pid;
        i += listed_pid == pid;
        j++;
        if (listed_pid != pid || (process->key > first_key && is_zombie(procfs, pid)))
            ky_task_table_end_process(table, pid,
                                      ky_process_watch_take_exit_code(watch, procfs, pid));
    }
    free(known);
    KY_ARRAY_CLEAR(&pids);
}
