#include "collectors/linux/counters/sources.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/map.h"

enum { LONGEST_NAME = 15 };

/* They are read in this order, but those that need the sweep last. Slow files come late. */
const KyCounterObject *const ky_counter_objects[KY_MAX_OBJECTS] = {
    &ky_processor_object,   &ky_processor_information_object,
    &ky_hardware_object,    &ky_system_object,
    &ky_pressure_object,    &ky_memory_object,
    &ky_paging_file_object, &ky_network_object,
    &ky_tcp_object,         &ky_disk_object,
    &ky_volume_object,      &ky_process_object,
    &ky_growing_object,     &ky_thread_object,
    &ky_cgroup_object,      &ky_power_zone_object,
    &ky_battery_object,     &ky_sensor_object,
    &ky_gpu_object,         &ky_gpu_process_object,
};

KySources *ky_sources_open(const char *root, KyError *error)
{
    KySources *sources = KY_NEW(KySources);
    if (ky_procfs_open(&sources->procfs, root, error))
        return sources;
    free(sources);
    return NULL;
}

void ky_sources_close(KySources *sources)
{
    ky_sweep_clear(&sources->sweep);
    ky_procfs_close(&sources->procfs);
    free(sources);
}

void ky_sources_sweep(KySources *sources, KySweepDepth depth, int64_t now_ticks)
{
    (void)now_ticks;
    ky_sweep_update(&sources->sweep, &sources->procfs, depth == KY_SWEEP_THREADS);
}

void ky_sources_send_tasks(KySources *sources, KySink *sink, int64_t now_ticks)
{
    ky_sweep_send_tasks(&sources->sweep, sink, now_ticks);
}

void ky_sources_send_times(KySources *sources, KySink *sink, int64_t now_ticks,
                           int64_t interval_ticks)
{
    ky_sweep_send_times(&sources->sweep, sink, now_ticks, interval_ticks);
}

void ky_read_keyed_fields(KyProcfs *procfs, const char *path, const KyKeyedField *keys,
                          uint32_t wanted_fields, KyInstance *instance)
{
    const char *text = NULL;
    for (const KyKeyedField *key = keys; key->key; key++) {
        uint64_t number;
        if (!(wanted_fields & KY_BIT(key->field)))
            continue;
        if (!text && !(text = ky_procfs_read(procfs, "%s", path)))
            return;
        if (ky_find_number(text, key->key, &number))
            instance->now[key->field] = (double)number * key->scale;
    }
}

bool ky_is_due(const KyObjectReading *reading, int64_t *last_ticks, int seconds)
{
    /* Readings are never quite on time. */
    const int64_t elapsed_ticks = reading->now_ticks - *last_ticks;
    if (*last_ticks != 0 && elapsed_ticks >= 0 &&
        elapsed_ticks < seconds * KY_FILETIME_PER_SECOND * 9 / 10)
        return false;
    *last_ticks = reading->now_ticks;
    return true;
}

KyInstance *ky_reading_add_named(const KyObjectReading *reading, const char *name)
{
    return ky_reading_add(reading, ky_hash_bytes(name, strlen(name)), name);
}

bool ky_is_device_asleep(KyProcfs *procfs, const char *folder)
{
    const char *status = ky_procfs_line(procfs, "%s/device/power/runtime_status", folder);
    return status && strcmp(status, "suspended") == 0;
}

/* The monotonic clock stands still during a suspend, and ours does not. */
int64_t ky_time_suspended_ns(void)
{
    struct timespec awake, boot;
    clock_gettime(CLOCK_MONOTONIC, &awake);
    clock_gettime(CLOCK_BOOTTIME, &boot);
    return (boot.tv_sec - awake.tv_sec) * KY_NS_PER_SECOND + boot.tv_nsec - awake.tv_nsec;
}

bool ky_is_own_host(const char *name)
{
    char own[256] = "";
    gethostname(own, sizeof own - 1);
    return ky_equal_ignoring_case(name, own);
}

void ky_explain_no_match(const KyCounterPath *pattern, KyText *warning)
{
    if (ky_equal_ignoring_case(pattern->object, ky_process_object.name) &&
        strcspn(pattern->instance, "#*") > LONGEST_NAME)
        ky_text_printf(warning, ". Linux cuts a process's name to %d bytes", LONGEST_NAME);
}
