/* What the objects of Linux's catalogue read from. */
#pragma once

#include "collectors/counter_sources.h"
#include "collectors/linux/counters/sweep.h"
#include "collectors/linux/procfs.h"

struct KySources {
    KyProcfs procfs;
    KySweep sweep;
};

/* A line "KEY NUMBER" of a file, and the field that it fills. A keyless one ends a list. */
typedef struct {
    const char *key;
    int field;
    double scale;
} KyKeyedField;

/* Reads the file only if one of its fields is wanted. */
void ky_read_keyed_fields(KyProcfs *procfs, const char *path, const KyKeyedField *keys,
                          uint32_t wanted_fields, KyInstance *instance);

/* For lists that are too costly to make at every reading: whether that long has passed since the
 * last time, which it then sets. That starts at 0. */
bool ky_is_due(const KyObjectReading *reading, int64_t *last_ticks, int seconds);

/* An instance that its name tells from all others. */
KyInstance *ky_reading_add_named(const KyObjectReading *reading, const char *name);

/* The running total of "some" or "full" in the text of a pressure file, which may be NULL. */
double ky_stalled_seconds(const char *pressure, const char *kind);

/* Reading a sensor of a device that has been put to sleep would wake it. */
bool ky_is_device_asleep(KyProcfs *procfs, const char *folder);

extern const KyCounterObject ky_processor_object, ky_processor_information_object,
    ky_hardware_object, ky_system_object, ky_pressure_object, ky_memory_object,
    ky_paging_file_object, ky_disk_object, ky_volume_object, ky_network_object, ky_tcp_object,
    ky_process_object, ky_growing_object, ky_thread_object, ky_cgroup_object, ky_sensor_object,
    ky_battery_object, ky_power_zone_object, ky_gpu_object, ky_gpu_process_object;
