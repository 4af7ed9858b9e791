/* The description of the machine that every recording carries. A collector's folder fills it. */
#pragma once

#include "base/arena.h"
#include "event/event.h"

typedef struct {
    KySystemInfo system;
    uint32_t processor_count; /* above the highest processor's number */
    uint32_t megahertz, page_bytes;
    KyPathPair system_paths;
    KY_ARRAY(KyPathPair) volumes;
    KY_ARRAY(KyDiskInfo) disks;

    /* Zero on other systems. */
    KyWindowsVersion windows_version;
    KyBuildInfo build;
    int64_t boot_filetime;
    uint32_t allocation_bytes;
    KY_ARRAY(KyLogicalDisk) logical_disks;

    KyArena texts;
} KyMachine;

static inline void ky_machine_clear(KyMachine *machine)
{
    KY_ARRAY_CLEAR(&machine->volumes);
    KY_ARRAY_CLEAR(&machine->disks);
    KY_ARRAY_CLEAR(&machine->logical_disks);
    ky_arena_clear(&machine->texts);
}

/* The events that describe it at the start of a trace. */
void ky_machine_emit(const KyMachine *machine, KySink *sink, int64_t time_ticks);
