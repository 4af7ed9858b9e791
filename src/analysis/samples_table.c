/* The table `cpu-sampled`. */
#include "analysis/derived.h"

enum {
    TIME,
    CPU,
    LABEL,
    MODULE = LABEL + KY_LABEL_COLUMN_COUNT,
    FUNCTION,
    STACK,
    WEIGHT,
    SOURCE_FILE,
    LINE
};

static const KyColumn columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    [CPU] = {.name = "cpu", KY_COLUMN_INTEGER},
    [LABEL] = KY_LABEL_COLUMNS(""),
    [MODULE] = {.name = "module", KY_COLUMN_TEXT},
    [FUNCTION] = {.name = "function", KY_COLUMN_TEXT},
    [STACK] = {.name = "stack", KY_COLUMN_STACK},
    [WEIGHT] = {.name = "weight_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM},
    [SOURCE_FILE] = {.name = "file", KY_COLUMN_TEXT},
    [LINE] = {.name = "line", KY_COLUMN_INTEGER},
};

static KyCell read_sample(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceSample *sample = &trace->samples.items[row];
    const KyPlace *places = ((const KyDerived *)table->derived)->places;
    const KyPlace place = sample->frame == KY_NONE ? (KyPlace){0} : places[sample->frame];
    switch (column) {
    case TIME:
        return sample->time_ns;
    case CPU:
        return sample->cpu;
    case MODULE:
        return ky_module_cell(trace, sample->frame);
    case FUNCTION:
        return ky_cell_from_known_text(place.function);
    case SOURCE_FILE:
        return ky_cell_from_known_text(place.file);
    case LINE:
        return place.line == 0 ? KY_NULL : (KyCell)place.line;
    case STACK:
        return ky_stack_cell(table, sample->stack);
    case WEIGHT:
        return sample->weight_ns;
    default:
        return ky_label_cell(trace, sample->label, column - LABEL);
    }
}

static bool has_samples(const KyTrace *trace)
{
    return trace->samples.count > 0;
}

static void open_samples(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    KyDerived *derived = ky_derive(table, opening, 0);
    for (size_t i = 0; i < trace->samples.count; i++)
        ky_derived_mark(derived, trace->samples.items[i].stack);
    ky_derived_name(table, opening);
    table->row_count = (uint32_t)trace->samples.count;
}

KY_DEFINE_BATCH_READER(read_sample, KY_COUNT_OF(columns))

const KyTableKind ky_samples_table = {
    {"cpu-sampled", "Each sample of what a processor was running", columns, KY_COUNT_OF(columns),
     TIME, TIME, read_sample},
    .read_batch = read_sample_batch,
    .open = open_samples,
    .has_rows = has_samples,
    .subjects = KY_SUBJECT_SAMPLES,
    .name_columns = (const char *const[]){"function", "stack", "file", "line", NULL},
};
