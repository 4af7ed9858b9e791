/* Finds starts and ends of processes by looking at proc, for when perf may not be used at all. */
#pragma once

#include "collectors/linux/process_watch.h"
#include "collectors/linux/task_table.h"

/* Describes the processes that are new, with their command lines and images, and ends those that
 * have gone. Those with a key above first_key are also looked at for an exit code. */
void ky_process_poll(KyTaskTable *table, KyProcessWatch *watch, KyProcfs *procfs,
                     uint64_t first_key);
