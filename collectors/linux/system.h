/* Facts about the running system. */
#pragma once

#include "capture/machine.h"
#include "collectors/linux/procfs.h"

/* Rising, possibly sparse, and never empty. */
void ky_system_online_cpus(KyProcfs *procfs, KyIds *cpus);

/* ky_machine_describe(), for any root folder. */
void ky_system_describe(KyProcfs *procfs, KyMachine *machine);
