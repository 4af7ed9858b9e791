/* Opens a trace for its counters, as histories that a graph can zoom. Any thread may open one. */
#pragma once

#include "live/history.h"
#include "trace/importer.h"

typedef struct {
    KyTrace *trace;
    KyHistory **histories; /* one for each of its series, in its nanoseconds */

    /* The series' indices, with the notable ones first: user and kernel time, which add up, and
     * whatever was recorded besides the basic counters. */
    size_t *order;
    size_t notable_count;
} KyTraceCounters;

/* As ky_import_file(). */
KyTraceCounters *ky_trace_counters_open(const char *path, const KyCancel *cancel,
                                        KyImportProgress *progress, KyError *error);
void ky_trace_counters_close(KyTraceCounters *counters); /* accepts NULL */
