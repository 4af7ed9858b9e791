/* The table `thread-states`. A run makes up to three rows, whose own numbers are the run's and the
 * stretch's.
 */
#include "analysis/waits.h"
#include "event/kernel_events.h"

enum {
    STATE = KY_SPAN_COLUMN_COUNT,
    CPU,
    WAIT_REASON,
    STACK,
    WAKER,
    DURATION = WAKER + KY_LABEL_COLUMN_COUNT
};

static const KyColumn columns[] = {
    KY_SPAN_COLUMNS("end_ms"),
    [STATE] = {.name = "state", KY_COLUMN_TEXT},
    [CPU] = {.name = "cpu", KY_COLUMN_INTEGER},
    [WAIT_REASON] = {.name = "wait_reason", KY_COLUMN_TEXT},
    [STACK] = {.name = "stack", KY_COLUMN_STACK},
    [WAKER] = KY_LABEL_COLUMNS("waker_"),
    [DURATION] = {"duration_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "time_ms"},
};

typedef enum { WAITING, READY, RUNNING, STRETCH_COUNT, SLEEPING = STRETCH_COUNT } Stretch;

static const char *const state_names[] = {
    [WAITING] = "blocked", [READY] = "ready", [RUNNING] = "running", [SLEEPING] = "sleeping"};

static KyTraceSpan span_of(const KyTrace *trace, const KyTraceRun *run, Stretch stretch)
{
    KyTraceSpan span = run->span;
    if (stretch == WAITING) {
        span.from_ns = run->left_ns;
        span.to_ns = ky_run_ready_ns(trace, run);
    } else if (stretch == READY) {
        span.from_ns = ky_run_ready_ns(trace, run);
        span.to_ns = run->span.from_ns;
    }
    return span;
}

static KyCell read_stretch(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const uint32_t number = ((const KyDerived *)table->derived)->own[row];
    const KyTraceRun *run = &trace->runs.items[number / STRETCH_COUNT];
    const Stretch stretch = number % STRETCH_COUNT;
    if (column < KY_SPAN_COLUMN_COUNT || column == DURATION) {
        const KyTraceSpan span = span_of(trace, run, stretch);
        return column == DURATION ? span.to_ns - span.from_ns : ky_span_cell(trace, &span, column);
    }
    if (column == STATE) {
        const bool is_sleep = stretch == WAITING && ky_wait_is_sleep(run->wait_reason);
        return ky_word_cell(table, KY_WAIT_WORD_COUNT + (size_t)(is_sleep ? SLEEPING : stretch));
    }
    if (column == CPU)
        return stretch == WAITING || run->kind == KY_RUN_AWAITED ? KY_NULL : (KyCell)run->cpu;
    if (stretch == RUNNING)
        return KY_NULL;
    return column == WAIT_REASON ? ky_wait_reason_cell(table, run)
           : column == STACK
               ? ky_stack_cell(table, run->span.stack)
               : ky_label_cell(trace, ky_run_wake_up(trace, run).label, column - WAKER);
}

static bool is_row(const KyTrace *trace, uint32_t number)
{
    const KyTraceRun *run = &trace->runs.items[number / STRETCH_COUNT];
    const KyTraceSpan span = span_of(trace, run, number % STRETCH_COUNT);
    return span.from_ns < span.to_ns && trace->labels.items[span.label].tid != 0;
}

static uint32_t count_numbers(const KyTrace *trace)
{
    return (uint32_t)KY_MIN(trace->runs.count, UINT32_MAX / STRETCH_COUNT) * STRETCH_COUNT;
}

static bool has_stretches(const KyTrace *trace)
{
    for (uint32_t number = 0; number < count_numbers(trace); number++) {
        if (is_row(trace, number))
            return true;
    }
    return false;
}

static void open_stretches(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const uint32_t count = count_numbers(trace);
    KyDerived *derived = ky_derive_waits(table, opening, count, false);
    for (size_t i = 0; i < KY_COUNT_OF(state_names); i++)
        derived->words[KY_WAIT_WORD_COUNT + i] = ky_texts_add(&table->texts, state_names[i]);
    for (uint32_t number = 0; number < count && !ky_cancel_requested(opening->cancel); number++) {
        if (is_row(trace, number))
            derived->own[table->row_count++] = number;
    }
}

KY_DEFINE_BATCH_READER(read_stretch, KY_COUNT_OF(columns))

const KyTableKind ky_states_table = {
    {"thread-states", "Each stretch in which a thread ran, was ready, was blocked or slept",
     columns, KY_COUNT_OF(columns), KY_SPAN_TIME, KY_SPAN_END, read_stretch},
    .read_batch = read_stretch_batch,
    .open = open_stretches,
    .has_rows = has_stretches,
    .subjects = KY_SUBJECT_RUNS | KY_SUBJECT_WAITS,
    .name_columns = ky_stack_column,
};
