/* Chooses the threads to trace one by one, when the whole machine is not allowed or not wanted. */
#pragma once

#include "collectors/linux/procfs.h"

/* Lists the threads of a process and its descendants. For pid 0 it lists this process's, so that
 * what it starts inherits their events, and then those of the user's other processes, newest first.
 */
void ky_perf_targets(KyProcfs *procfs, uint32_t pid, KyIds *tids);
