/* The table `cpu-sampled`.
 *
 * Rows group by what frames are called, and two frames can have one name. So the table has stacks
 * of names of its own, and its derived block leads to them from the trace's ids: first the name of
 * each frame, then the named twin of each stack.
 */
#include <inttypes.h>

#include "analysis/tables.h"

enum { TIME, CPU, PID, TID, PROCESS, THREAD, MODULE, FUNCTION, STACK, WEIGHT };

static const KyColumn columns[] = {
    [TIME] = {.name = "time_ms", KY_COLUMN_TIME},
    [CPU] = {.name = "cpu", KY_COLUMN_INTEGER},
    [PID] = {.name = "pid", KY_COLUMN_INTEGER},
    [TID] = {.name = "tid", KY_COLUMN_INTEGER},
    [PROCESS] = {.name = "process", KY_COLUMN_TEXT},
    [THREAD] = {.name = "thread", KY_COLUMN_TEXT},
    [MODULE] = {.name = "module", KY_COLUMN_TEXT},
    [FUNCTION] = {.name = "function", KY_COLUMN_TEXT},
    [STACK] = {.name = "stack", KY_COLUMN_STACK},
    [WEIGHT] = {.name = "weight_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM},
};

static KyCell read_module(const KyTrace *trace, uint32_t frame)
{
    const uint32_t module =
        frame == KY_NONE ? KY_NONE : (uint32_t)ky_trace_frame(trace, frame)->module;
    return module == KY_NONE ? KY_NULL : (KyCell)ky_trace_module(trace, module)->name;
}

static KyCell follow(const uint32_t *links, uint32_t id)
{
    return id == KY_NONE ? KY_NULL : (KyCell)links[id];
}

static KyCell read_sample(const KyTable *table, uint32_t row, size_t column)
{
    const KyTrace *trace = table->source;
    const KyTraceSample *sample = &trace->samples.items[row];
    const KyTraceLabel *label = &trace->labels.items[sample->label];
    const uint32_t *frame_names = table->derived;
    switch (column) {
    case TIME:
        return sample->time_ns;
    case CPU:
        return sample->cpu;
    case PID:
        return ky_thread_pid(trace, &trace->threads.items[label->thread]);
    case TID:
        return trace->threads.items[label->thread].tid;
    case PROCESS:
        return label->process_name;
    case THREAD:
        return label->thread_name;
    case MODULE:
        return read_module(trace, sample->frame);
    case FUNCTION:
        return follow(frame_names, sample->frame);
    case STACK:
        return follow(frame_names + trace->frames.count, sample->stack);
    default:
        return sample->weight_ns;
    }
}

static void name_frames(KyTable *table, const KyTrace *trace, uint32_t *names)
{
    KyText name = {0};
    for (uint32_t i = 0; i < trace->frames.count; i++) {
        const KyCell module = read_module(trace, i);
        ky_text_reset(&name);
        if (module != KY_NULL)
            ky_text_printf(&name, "%s+", ky_trace_text(trace, (uint32_t)module));
        ky_text_printf(&name, "0x%" PRIx64, ky_trace_frame(trace, i)->address);
        names[i] = ky_texts_add(&table->texts, ky_text_string(&name));
    }
    ky_text_clear(&name);
}

static void open_samples(KyTable *table, const KyTrace *trace, const KyQuery *query)
{
    (void)query;
    uint32_t *names = ky_alloc((size_t)trace->frames.count + trace->stacks.count, sizeof *names);
    uint32_t *twins = names + trace->frames.count;
    name_frames(table, trace, names);
    for (uint32_t i = 0; i < trace->stacks.count; i++) {
        const KyStackNode node = ky_stacks_get(&trace->stacks, i);
        twins[i] =
            ky_stacks_add(&table->stacks, node.caller == KY_NONE ? KY_NONE : twins[node.caller],
                          names[node.frame]);
    }
    table->derived = names;
    table->row_count = (uint32_t)trace->samples.count;
}

const KyTableKind ky_samples_table = {
    {"cpu-sampled", "Each sample of what a processor was running", columns, KY_COUNT_OF(columns),
     TIME, TIME, read_sample},
    open_samples,
};
