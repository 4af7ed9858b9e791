/* The table `thread-states`. A run makes up to three rows, whose own numbers are the run's. A byte
 * for each row follows those, which tells its state and between which of the run's times it is.
 * Nothing predicts that, so working it out for each cell would take most of a pivot's time.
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

typedef enum { BLOCKED, SLEEPING, READY, RUNNING } State;

static const char *const state_names[] = {
    [BLOCKED] = "blocked", [SLEEPING] = "sleeping", [READY] = "ready", [RUNNING] = "running"};

/* The times of a run. All but that of its wake-up are in its own row. */
typedef enum { WOKEN, LEFT, STARTED, ENDED } Edge;

static const uint8_t edge_offsets[] = {[LEFT] = offsetof(KyTraceRun, left_ns),
                                       [STARTED] = offsetof(KyTraceRun, span.from_ns),
                                       [ENDED] = offsetof(KyTraceRun, span.to_ns)};

typedef uint8_t Stretch; /* two bits each, from the lowest: a state and two edges */

enum { STRETCHES_PER_RUN = 3 };

static Stretch make_stretch(State state, Edge from, Edge to)
{
    return (Stretch)(state | from << 2 | to << 4);
}

static int64_t time_at(const KyTrace *trace, const KyTraceRun *run, Edge edge)
{
    return edge == WOKEN ? trace->wake_ups.items[run->wake_up].from_ns
                         : *(const int64_t *)((const char *)run + edge_offsets[edge]);
}

static KyTraceSpan span_of(const KyTrace *trace, const KyTraceRun *run, Stretch stretch)
{
    return (KyTraceSpan){time_at(trace, run, stretch >> 2 & 3), time_at(trace, run, stretch >> 4),
                         run->span.label, run->span.stack};
}

static uint32_t count_runs(const KyTrace *trace)
{
    return (uint32_t)KY_MIN(trace->runs.count, UINT32_MAX / STRETCHES_PER_RUN);
}

static Stretch *stretches_of(const KyTable *table)
{
    const KyDerived *derived = table->derived;
    return (Stretch *)(derived->own + (size_t)count_runs(table->source) * STRETCHES_PER_RUN);
}

static KyCell read_stretch(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceRun *run = &trace->runs.items[((const KyDerived *)table->derived)->own[row]];
    const Stretch stretch = stretches_of(table)[row];
    const State state = stretch & 3;
    if (column < KY_SPAN_COLUMN_COUNT || column == DURATION) {
        const KyTraceSpan span = span_of(trace, run, stretch);
        return column == DURATION ? span.to_ns - span.from_ns : ky_span_cell(trace, &span, column);
    }
    if (column == STATE)
        return ky_word_cell(table, KY_WAIT_WORD_COUNT + (size_t)state);
    if (column == CPU)
        return ky_cell_if(state >= READY && run->kind != KY_RUN_AWAITED, run->cpu);
    return ky_cell_if(state != RUNNING,
                      column == WAIT_REASON ? ky_wait_reason_cell(table, run)
                      : column == STACK
                          ? ky_stack_cell(table, run->span.stack)
                          : ky_label_cell(trace, ky_run_wake_up(trace, run).label, column - WAKER));
}

/* Lists those of the run's stretches that are rows, and returns how many. */
static size_t list_stretches(const KyTrace *trace, const KyTraceRun *run, Stretch *stretches)
{
    if (trace->labels.items[run->span.label].tid == 0)
        return 0;
    const int64_t ready_ns = ky_run_ready_ns(trace, run);
    const Edge ready = ready_ns == run->left_ns        ? LEFT
                       : ready_ns == run->span.from_ns ? STARTED
                                                       : WOKEN;
    size_t count = 0;
    stretches[count] =
        make_stretch(ky_wait_is_sleep(run->wait_reason) ? SLEEPING : BLOCKED, LEFT, ready);
    count += run->left_ns < ready_ns;
    stretches[count] = make_stretch(READY, ready, STARTED);
    count += ready_ns < run->span.from_ns;
    stretches[count] = make_stretch(RUNNING, STARTED, ENDED);
    return count + (run->span.from_ns < run->span.to_ns);
}

static bool has_stretches(const KyTrace *trace)
{
    Stretch stretches[STRETCHES_PER_RUN];
    for (uint32_t i = 0; i < count_runs(trace); i++) {
        if (list_stretches(trace, &trace->runs.items[i], stretches) > 0)
            return true;
    }
    return false;
}

static void open_stretches(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const size_t most_count = (size_t)count_runs(trace) * STRETCHES_PER_RUN;
    KyDerived *derived =
        ky_derive_waits(table, opening, most_count + most_count / sizeof(uint32_t) + 1, false);
    for (size_t i = 0; i < KY_COUNT_OF(state_names); i++)
        derived->words[KY_WAIT_WORD_COUNT + i] = ky_texts_add(&table->texts, state_names[i]);
    Stretch *stretches = stretches_of(table);
    for (uint32_t i = 0; i < count_runs(trace) && !ky_cancel_requested(opening->cancel); i++) {
        size_t count = list_stretches(trace, &trace->runs.items[i], stretches + table->row_count);
        while (count-- > 0)
            derived->own[table->row_count++] = i;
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
