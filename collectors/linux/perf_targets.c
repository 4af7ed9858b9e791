#include "collectors/linux/perf_targets.h"

#include <signal.h>
#include <unistd.h>

#include "base/map.h"

static void add_threads(KyProcfs *procfs, uint32_t pid, KyIds *tids)
{
    KyIds own = {0};
    ky_procfs_list(procfs, &own, "proc/%u/task", pid);
    for (size_t i = 0; i < own.count; i++)
        KY_ARRAY_PUSH(tids, own.items[i]);
    KY_ARRAY_CLEAR(&own);
}

static bool descends_from(const KyMap *parents, uint32_t pid, uint32_t ancestor)
{
    /* The list was not read in one instant, so with reused ids it could hold a loop. */
    for (size_t step = 0; step < parents->count; step++) {
        const KyMapEntry *entry = ky_map_find(parents, pid);
        if (!entry)
            return false;
        pid = (uint32_t)entry->number;
        if (pid == ancestor)
            return true;
    }
    return false;
}

void ky_perf_targets(KyProcfs *procfs, uint32_t pid, KyIds *tids)
{
    const uint32_t first = pid != 0 ? pid : (uint32_t)getpid();
    if (!procfs->is_own) {
        KY_ARRAY_PUSH(tids, first);
        return;
    }
    add_threads(procfs, first, tids);

    KyIds pids = {0};
    KyMap parents = {0};
    KyTaskStat stat;
    ky_procfs_list(procfs, &pids, "proc");
    for (size_t i = 0; pid != 0 && i < pids.count; i++) {
        if (ky_procfs_process_stat(procfs, pids.items[i], &stat))
            ky_map_insert(&parents, pids.items[i])->number = stat.parent_pid;
    }
    for (size_t i = pids.count; i-- > 0;) {
        const uint32_t other = pids.items[i];
        const bool is_wanted =
            pid != 0 ? descends_from(&parents, other, pid) : kill((pid_t)other, 0) == 0;
        if (is_wanted && other != first)
            add_threads(procfs, other, tids);
    }
    ky_map_clear(&parents);
    KY_ARRAY_CLEAR(&pids);
}
