#include "collectors/windows/sources.h"

#include "collectors/provider.h"
#include "collectors/windows/api.h"

const KyCounterObject *const ky_counter_objects[KY_MAX_OBJECTS] = {
    &ky_processor_object,    &ky_processor_information_object,
    &ky_system_object,       &ky_memory_object,
    &ky_paging_file_object,  &ky_physical_disk_object,
    &ky_logical_disk_object, &ky_network_object,
    &ky_tcp_object,          &ky_process_object,
    &ky_growing_object,      &ky_thread_object,
};

KySources *ky_sources_open(const char *root, KyError *error)
{
    (void)root, (void)error;
    return KY_NEW(KySources);
}

void ky_sources_close(KySources *sources)
{
    ky_nt_tasks_clear(&sources->tasks);
    free(sources);
}

void ky_sources_sweep(KySources *sources, KySweepDepth depth, int64_t now_ticks)
{
    ky_nt_tasks_update(&sources->tasks, now_ticks);
    if (depth == KY_SWEEP_THREADS)
        ky_nt_tasks_read_names(&sources->tasks);
}

void ky_sources_send_tasks(KySources *sources, KySink *sink, int64_t now_ticks)
{
    ky_nt_tasks_send(&sources->tasks, sink, now_ticks);
}

void ky_sources_send_times(KySources *sources, KySink *sink, int64_t now_ticks,
                           int64_t interval_ticks)
{
    (void)interval_ticks; /* after a failed listing, the times reach further back */
    ky_nt_tasks_send_times(&sources->tasks, sink, now_ticks);
}

/* The tick count runs on during sleep, and the unbiased time does not. */
int64_t ky_time_suspended_ns(void)
{
    ULONGLONG awake_steps;
    if (!ky_windows.QueryUnbiasedInterruptTime(&awake_steps))
        return 0;
    return (int64_t)GetTickCount64() * KY_NS_PER_MS - (int64_t)awake_steps * 100;
}

bool ky_is_own_host(const char *name)
{
    static const COMPUTER_NAME_FORMAT formats[] = {ComputerNameNetBIOS, ComputerNameDnsHostname,
                                                   ComputerNameDnsFullyQualified};
    bool is_own = false;
    for (size_t i = 0; i < KY_COUNT_OF(formats) && !is_own; i++) {
        WCHAR wide[256];
        DWORD length = KY_COUNT_OF(wide);
        if (!GetComputerNameExW(formats[i], wide, &length))
            continue;
        char *own = ky_narrow_units(wide, length);
        is_own = ky_equal_ignoring_case(name, own);
        free(own);
    }
    return is_own;
}

void ky_explain_no_match(const KyCounterPath *pattern, KyText *warning)
{
    const KyCounterObject *object = ky_counter_object_find(pattern->object);
    if (object == &ky_process_object || object == &ky_growing_object ||
        object == &ky_thread_object) {
        if (ky_contains_ignoring_case(pattern->instance, ".exe"))
            ky_text_append(warning, ". A process is named without its .exe");
        return;
    }
    if (!object || object == &ky_processor_object)
        return;
    KyProvidedCounters found = {0};
    ky_provider_find(pattern, false, &found);
    const KyCounterRow *row = ky_counter_row_find(object, pattern->counter);
    if (found.count == 0 && !(row ? row->fields : object->read != NULL))
        ky_text_append(warning, ". Windows does not offer it here; if its list of counters is "
                                "damaged, 'lodctr /R' as administrator rebuilds that");
    ky_provided_clear(&found);
}
