/* What the objects of Windows' catalogue read their fields from: NT's system information. */
#pragma once

#include "collectors/counter_sources.h"
#include "collectors/windows/nt_tasks.h"

struct KySources {
    KyNtTasks tasks;
};

/* The middle of a row that only PDH can supply. */
#define KY_FROM_PDH(unit) KY_COUNTER_##unit, KY_FORMULA_RAW, 0, 0

extern const KyCounterObject ky_processor_object, ky_processor_information_object, ky_system_object,
    ky_memory_object, ky_paging_file_object, ky_physical_disk_object, ky_logical_disk_object,
    ky_network_object, ky_tcp_object, ky_process_object, ky_growing_object, ky_thread_object;
