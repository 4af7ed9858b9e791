/* What each table's file provides, private to this folder. */
#pragma once

#include "analysis/analysis.h"

typedef struct KyTableKind KyTableKind;

typedef struct {
    const KyTableKind *kind;
    const KyTrace *trace;
    const KyNames *names; /* NULL unless the table has columns of names */
    const KyQuery *query;
    const KyCancel *cancel; /* once it is requested, the table is only freed */
} KyOpening;

struct KyTableKind {
    KySchema schema;

    /* Sets the row count, and whatever else the schema's `read` needs. The source is the trace. */
    void (*open)(KyTable *table, const KyOpening *opening);
    bool (*has_rows)(const KyTrace *trace);

    /* A table with a row for each of the trace's of this kind may leave out either of those. */
    KyTraceRowKind rows;

    KyBatchReader *read_batch; /* optional, for a table that can be large */

    uint32_t subjects;               /* KySubject */
    const char *const *name_columns; /* optional: those of names. A NULL ends them */
    bool depends_on_range;
    const char *lazy_column; /* optional: it is null unless the query mentions it */
};

bool ky_query_mentions(const KyQuery *query, const char *column);

extern const KyTableKind ky_processes_table, ky_process_tree_table, ky_threads_table,
    ky_images_table;
extern const KyTableKind ky_samples_table, ky_counters_table, ky_diagnostics_table;
extern const KyTableKind ky_precise_table, ky_states_table, ky_interrupts_table;
extern const KyTableKind ky_disk_table, ky_files_table, ky_faults_table, ky_network_table;
extern const KyTableKind ky_virtual_memory_table, ky_heap_table, ky_idle_table, ky_frequency_table;
extern const KyTableKind ky_marks_table, ky_events_table, ky_system_table;

/* Each thread's or process's CPU time within the range, or null, in an array that the caller frees.
 */
KyCell *ky_thread_cpu_times(const KyTrace *trace, int64_t from_ns, int64_t to_ns);
KyCell *ky_process_cpu_times(const KyTrace *trace, int64_t from_ns, int64_t to_ns);

static inline KyCell ky_cell_from_known_text(uint32_t text)
{
    return text == 0 ? KY_NULL : (KyCell)text;
}

static inline KyCell ky_thread_pid(const KyTrace *trace, const KyTraceThread *thread)
{
    return thread->process == KY_NONE ? KY_NULL
                                      : (KyCell)trace->processes.items[thread->process].pid;
}
