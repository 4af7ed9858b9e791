/* The tables `processes` and `threads`. Their derived block is each row's CPU time. */
#include "analysis/tables.h"

/* The columns that end both tables. */
enum { START, END, LIFETIME, CPU_TIME };

/* clang-format off */
#define LIFE_COLUMNS                                                     \
    {.name = "start_ms", KY_COLUMN_TIME},                                \
    {.name = "end_ms", KY_COLUMN_TIME, KY_AGGREGATE_MAX},                \
    {"lifetime_ms", KY_COLUMN_DURATION, KY_AGGREGATE_MAX, "start_ms"},   \
    {.name = "cpu_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM}
/* clang-format on */

static KyCell read_life(const KyTable *table, uint32_t row, const KyLifetime *life, size_t column)
{
    const KyTrace *trace = table->source;
    switch (column) {
    case START:
        return life->start_ns;
    case END:
        return life->end_ns;
    case LIFETIME: {
        const int64_t start_ns = life->start_ns == KY_NULL ? 0 : life->start_ns;
        const int64_t end_ns = life->end_ns == KY_NULL ? trace->summary.duration_ns : life->end_ns;
        return KY_MAX(end_ns - start_ns, 0);
    }
    default:
        return ((const KyCell *)table->derived)[row];
    }
}

/* A task runs on after its end is told, for long if it has much memory to give back. */
static void take_cpu_times(KyTable *table, const KyQuery *query, KyCell *times_ns)
{
    table->derived = times_ns;
    table->work.times_ns = times_ns;
    table->work.from_ns = query->from_ns;
    table->work.to_ns = query->to_ns;
}

enum { PID, PARENT_PID, NAME, COMMAND, EXIT_CODE, PROCESS_LIFE };

static const KyColumn process_columns[] = {
    [PID] = {.name = "pid", KY_COLUMN_INTEGER},
    [PARENT_PID] = {.name = "parent_pid", KY_COLUMN_INTEGER},
    [NAME] = {.name = "process", KY_COLUMN_TEXT},
    [COMMAND] = {.name = "command", KY_COLUMN_TEXT},
    [EXIT_CODE] = {.name = "exit_code", KY_COLUMN_INTEGER},
    [PROCESS_LIFE] = LIFE_COLUMNS,
};

static KyCell read_process(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceProcess *process = &((const KyTrace *)table->source)->processes.items[row];
    switch (column) {
    case PID:
        return process->pid;
    case PARENT_PID:
        return ky_cell_from_id(process->parent_pid);
    case NAME:
        return process->name;
    case COMMAND:
        return process->command;
    case EXIT_CODE:
        return process->exit_code;
    default:
        return read_life(table, row, &process->life, column - PROCESS_LIFE);
    }
}

static bool has_processes(const KyTrace *trace)
{
    return trace->processes.count > 0;
}

static void open_processes(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const KyQuery *query = opening->query;
    take_cpu_times(table, query, ky_process_cpu_times(trace, query->from_ns, query->to_ns));
    table->row_count = (uint32_t)trace->processes.count;
}

const KyTableKind ky_processes_table = {
    {"processes", "Each process, under its last name", process_columns,
     KY_COUNT_OF(process_columns), PROCESS_LIFE + START, PROCESS_LIFE + END, read_process},
    .open = open_processes,
    .has_rows = has_processes,
    .subjects = KY_SUBJECTS_OF_CPU_TIME,
    .depends_on_range = true,
};

enum { THREAD_PID, TID, PROCESS_NAME, THREAD_NAME, THREAD_LIFE };

static const KyColumn thread_columns[] = {
    [THREAD_PID] = {.name = "pid", KY_COLUMN_INTEGER},
    [TID] = {.name = "tid", KY_COLUMN_INTEGER},
    [PROCESS_NAME] = {.name = "process", KY_COLUMN_TEXT},
    [THREAD_NAME] = {.name = "thread", KY_COLUMN_TEXT},
    [THREAD_LIFE] = LIFE_COLUMNS,
};

static KyCell read_thread(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceThread *thread = &trace->threads.items[row];
    switch (column) {
    case THREAD_PID:
        return ky_thread_pid(trace, thread);
    case TID:
        return thread->tid;
    case PROCESS_NAME:
        return thread->process == KY_NONE ? 0 : trace->processes.items[thread->process].name;
    case THREAD_NAME:
        return thread->name;
    default:
        return read_life(table, row, &thread->life, column - THREAD_LIFE);
    }
}

static bool has_threads(const KyTrace *trace)
{
    return trace->threads.count > 0;
}

static void open_threads(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const KyQuery *query = opening->query;
    take_cpu_times(table, query, ky_thread_cpu_times(trace, query->from_ns, query->to_ns));
    table->row_count = (uint32_t)trace->threads.count;
}

const KyTableKind ky_threads_table = {
    {"threads", "Each thread, under its last name", thread_columns, KY_COUNT_OF(thread_columns),
     THREAD_LIFE + START, THREAD_LIFE + END, read_thread},
    .open = open_threads,
    .has_rows = has_threads,
    .subjects = KY_SUBJECTS_OF_CPU_TIME,
    .depends_on_range = true,
};
