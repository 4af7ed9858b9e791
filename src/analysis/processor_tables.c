/* The tables `interrupts`, `cpu-idle` and `cpu-frequency`. */
#include "analysis/derived.h"
#include "event/machine_events.h"

/* The columns that begin all three. */
enum { TIME, END, CPU, DURATION, OWN };

/* clang-format off */
#define PROCESSOR_COLUMNS                                 \
    {.name = "time_ms", KY_COLUMN_TIME},                  \
    {.name = "end_ms", KY_COLUMN_TIME, KY_AGGREGATE_MAX}, \
    {.name = "cpu", KY_COLUMN_INTEGER},                   \
    {"duration_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "time_ms"}
/* clang-format on */

static KyCell read_stretch(const KyTraceSpan *span, uint32_t cpu, size_t column)
{
    return column == TIME  ? span->from_ns
           : column == END ? span->to_ns
           : column == CPU ? cpu
                           : span->to_ns - span->from_ns;
}

enum { KIND = OWN, MODULE, FUNCTION, VECTOR };

/* Linux names a handler and not its module. The words before this one are the kinds'. */
enum { KERNEL_WORD = KY_MAX_WORDS - 1 };

static const KyColumn interrupt_columns[] = {
    PROCESSOR_COLUMNS,
    [KIND] = {.name = "kind", KY_COLUMN_TEXT},
    [MODULE] = {.name = "module", KY_COLUMN_TEXT},
    [FUNCTION] = {.name = "function", KY_COLUMN_TEXT},
    [VECTOR] = {.name = "vector", KY_COLUMN_INTEGER},
};

static uint32_t routine_of(const KyTrace *trace, const KyTraceInterrupt *row)
{
    return row->span.stack == KY_NONE ? KY_NONE
                                      : ky_stacks_get(&trace->stacks, row->span.stack).frame;
}

static KyCell read_interrupt(const KyTable *table, uint32_t index, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceInterrupt *row = &trace->interrupts.items[index];
    switch (column) {
    case KIND:
        return ky_word_cell(table, KY_MIN(row->kind, KERNEL_WORD - 1));
    case MODULE:
        return row->span.stack == KY_NONE ? ky_word_cell(table, KERNEL_WORD)
                                          : ky_module_cell(trace, routine_of(trace, row));
    case FUNCTION:
        return row->span.stack == KY_NONE
                   ? row->name
                   : ((const KyDerived *)table->derived)->places[routine_of(trace, row)].function;
    case VECTOR:
        return row->kind == KY_INTERRUPT_ISR || row->kind == KY_INTERRUPT_HARD ? row->vector
                                                                               : KY_NULL;
    default:
        return read_stretch(&row->span, row->cpu, column);
    }
}

static void open_interrupts(KyTable *table, const KyOpening *opening)
{
    KyDerived *derived = ky_derive_rows(table, opening, KY_ROWS_INTERRUPTS, 0);
    for (uint32_t kind = 0; kind < KERNEL_WORD; kind++)
        derived->words[kind] = ky_texts_add(&table->texts, ky_interrupt_kind_name(kind));
    derived->words[KERNEL_WORD] = ky_texts_add(&table->texts, "[kernel]");
}

KY_DEFINE_BATCH_READER(read_interrupt, KY_COUNT_OF(interrupt_columns))

const KyTableKind ky_interrupts_table = {
    {"interrupts", "Each interrupt, and each DPC or softirq", interrupt_columns,
     KY_COUNT_OF(interrupt_columns), TIME, END, read_interrupt},
    .read_batch = read_interrupt_batch,
    .open = open_interrupts,
    .rows = KY_ROWS_INTERRUPTS,
    .subjects = KY_SUBJECT_INTERRUPTS,
    .name_columns = (const char *const[]){"function", NULL},
};

static const KyColumn idle_columns[] = {
    PROCESSOR_COLUMNS, [OWN] = {.name = "state", KY_COLUMN_TEXT}};

static KyCell read_idle_state(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceLevel *level = &((const KyTrace *)table->source)->idle_states.items[row];
    return column == OWN ? level->value : read_stretch(&level->span, level->cpu, column);
}

KY_DEFINE_BATCH_READER(read_idle_state, KY_COUNT_OF(idle_columns))

const KyTableKind ky_idle_table = {
    {"cpu-idle", "Each stretch that a processor spent in an idle state", idle_columns,
     KY_COUNT_OF(idle_columns), TIME, END, read_idle_state},
    .read_batch = read_idle_state_batch,
    .rows = KY_ROWS_IDLE,
    .subjects = KY_SUBJECT_IDLE,
};

static const KyColumn frequency_columns[] = {
    PROCESSOR_COLUMNS, [OWN] = {.name = "frequency_mhz", KY_COLUMN_REAL, KY_AGGREGATE_AVG}};

static KyCell read_frequency(const KyTable *table, uint32_t row, size_t column)
{
    const KyTraceLevel *level = &((const KyTrace *)table->source)->frequencies.items[row];
    return column == OWN ? ky_cell_from_real(level->value / 1e3)
                         : read_stretch(&level->span, level->cpu, column);
}

KY_DEFINE_BATCH_READER(read_frequency, KY_COUNT_OF(frequency_columns))

const KyTableKind ky_frequency_table = {
    {"cpu-frequency", "Each stretch that a processor spent at one frequency", frequency_columns,
     KY_COUNT_OF(frequency_columns), TIME, END, read_frequency},
    .read_batch = read_frequency_batch,
    .rows = KY_ROWS_FREQUENCY,
    .subjects = KY_SUBJECT_FREQUENCY,
};
