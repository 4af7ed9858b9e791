/* The table `cpu-precise`. Its own numbers are the runs that began with a switch. */
#include "analysis/waits.h"

enum {
    CPU = KY_SPAN_COLUMN_COUNT,
    PRIORITY,
    CPU_TIME,
    READY_TIME,
    WAIT_TIME,
    WAIT_REASON,
    WAIT_STACK,
    WAKER,
    WAKER_STACK = WAKER + KY_LABEL_COLUMN_COUNT,
    WAIT_START,
    READY_START,
};

static const KyColumn columns[] = {
    KY_SPAN_COLUMNS("end_ms"),
    [CPU] = {.name = "cpu", KY_COLUMN_INTEGER},
    [PRIORITY] = {.name = "priority", KY_COLUMN_INTEGER},
    [CPU_TIME] = {"cpu_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "time_ms"},
    [READY_TIME] = {"ready_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "ready_start_ms"},
    [WAIT_TIME] = {"wait_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "wait_start_ms"},
    [WAIT_REASON] = {.name = "wait_reason", KY_COLUMN_TEXT},
    [WAIT_STACK] = {.name = "wait_stack", KY_COLUMN_STACK},
    [WAKER] = KY_LABEL_COLUMNS("waker_"),
    [WAKER_STACK] = {.name = "waker_stack", KY_COLUMN_STACK},
    [WAIT_START] = {.name = "wait_start_ms", KY_COLUMN_TIME},
    [READY_START] = {.name = "ready_start_ms", KY_COLUMN_TIME},
};

static KyCell read_switch(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceRun *run = &trace->runs.items[((const KyDerived *)table->derived)->own[row]];
    switch (column) {
    case CPU:
        return run->cpu;
    case PRIORITY:
        return run->priority;
    case CPU_TIME:
        return run->has_end ? run->span.to_ns - run->span.from_ns : KY_NULL;
    case READY_TIME:
        return ky_cell_if((run->before != KY_BEFORE_UNKNOWN) &
                              ((run->before != KY_BEFORE_WAIT) | (run->wake_up != KY_NONE)),
                          run->span.from_ns - ky_run_ready_ns(trace, run));
    case WAIT_TIME:
        return run->before == KY_BEFORE_UNKNOWN ? KY_NULL
                                                : ky_run_ready_ns(trace, run) - run->left_ns;
    case WAIT_REASON:
        return ky_wait_reason_cell(table, run);
    case WAIT_STACK:
        return ky_stack_cell(table, run->span.stack);
    case WAKER_STACK:
        return ky_stack_cell(table, ky_run_wake_up(trace, run).stack);
    case WAIT_START:
        return run->left_ns;
    case READY_START:
        return ky_run_ready_ns(trace, run);
    default:
        return column >= WAKER
                   ? ky_label_cell(trace, ky_run_wake_up(trace, run).label, column - WAKER)
                   : ky_span_cell(trace, &run->span, column);
    }
}

static bool has_switches(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->runs.count; i++) {
        if (trace->runs.items[i].kind == KY_RUN_SWITCHED_IN)
            return true;
    }
    return false;
}

static void open_switches(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    KyDerived *derived = ky_derive_waits(table, opening, trace->runs.count, true);
    for (uint32_t i = 0; i < trace->runs.count; i++) {
        if (trace->runs.items[i].kind == KY_RUN_SWITCHED_IN)
            derived->own[table->row_count++] = i;
    }
}

KY_DEFINE_BATCH_READER(read_switch, KY_COUNT_OF(columns))

const KyTableKind ky_precise_table = {
    {"cpu-precise", "Each time a thread got a processor, and its wait before that", columns,
     KY_COUNT_OF(columns), WAIT_START, KY_SPAN_END, read_switch},
    .read_batch = read_switch_batch,
    .open = open_switches,
    .has_rows = has_switches,
    .subjects = KY_SUBJECT_RUNS | KY_SUBJECT_WAITS,
    .name_columns = (const char *const[]){"wait_stack", "waker_stack", NULL},
};
