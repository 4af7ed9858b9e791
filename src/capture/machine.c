#include "capture/machine.h"

static void emit(KySink *sink, int64_t time_ticks, KyEvent event)
{
    event.time_ticks = time_ticks;
    ky_event_emit(sink, &event);
}

void ky_machine_emit(const KyMachine *machine, KySink *sink, int64_t time_ticks)
{
    emit(sink, time_ticks,
         (KyEvent){.type = KY_EVENT_SYSTEM_PATHS, .paths = machine->system_paths});
    for (size_t i = 0; i < machine->volumes.count; i++)
        emit(sink, time_ticks,
             (KyEvent){.type = KY_EVENT_VOLUME, .paths = machine->volumes.items[i]});

    /* NT's description of the machine comes at the end, which a killed recording never has. */
    emit(sink, time_ticks, (KyEvent){.type = KY_EVENT_SYSTEM, .system = machine->system});
    for (size_t i = 0; i < machine->disks.count; i++)
        emit(sink, time_ticks, (KyEvent){.type = KY_EVENT_DISK, .disk = machine->disks.items[i]});
}
