#include "analysis/findings/capture/flaws.h"

#include "base/number.h"

/* A flaw matters in a quarter of a program's samples, if that is a fiftieth of all of them. */
enum { PARTS_OF_PROGRAM = 4, PARTS_OF_ALL = 50 };
#define LEAST_NS (200 * KY_NS_PER_MS)

typedef struct {
    uint32_t pid;
    int64_t flawed_ns, total_ns;
    KyMap modules; /* flawed time */
} Program;

static int64_t tally(const KyExamination *examination, KyFlawTest test, void *context,
                     KyMap *programs)
{
    const KyTrace *trace = examination->trace;
    int64_t total_ns = 0;
    for (size_t i = 0; i < trace->samples.count; i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        if (sample->time_ns >= examination->to_ns)
            break;
        const KyTraceLabel *label = &trace->labels.items[sample->label];
        if (sample->time_ns < examination->from_ns || sample->frame == KY_NONE || label->tid == 0 ||
            label->tid == KY_ID_OUTSIDE)
            continue;
        KyMapEntry *entry = ky_map_insert(programs, label->process_name);
        if (!entry->pointer) {
            entry->pointer = KY_NEW(Program);
            ((Program *)entry->pointer)->pid = label->pid;
        }
        Program *program = entry->pointer;
        program->pid = program->pid == label->pid ? label->pid : KY_ID_UNKNOWN;
        program->total_ns += sample->weight_ns;
        total_ns += sample->weight_ns;
        uint32_t module = KY_NONE;
        if (test(sample, context, &module)) {
            program->flawed_ns += sample->weight_ns;
            ky_map_insert(&program->modules, module)->number += sample->weight_ns;
        }
    }
    return total_ns;
}

static uint32_t heaviest_module(const KyMap *modules)
{
    KyMapEntry best = {.key = KY_NONE};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(modules, &position));) {
        if (entry->number > best.number)
            best = *entry;
    }
    return (uint32_t)best.key;
}

bool ky_find_flaw(const KyExamination *examination, KyFlawTest test, void *context, KyFlaw *flaw)
{
    KyMap programs = {0};
    const int64_t total_ns = tally(examination, test, context, &programs);
    size_t count = 0;
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&programs, &position));) {
        Program *program = entry->pointer;
        const int64_t least_ns = KY_MAX(program->total_ns / PARTS_OF_PROGRAM, LEAST_NS);
        const bool matters = program->flawed_ns >= KY_MAX(least_ns, total_ns / PARTS_OF_ALL);
        if (matters && (count++ == 0 || program->flawed_ns > flaw->flawed_ns)) {
            *flaw = (KyFlaw){.process = ky_trace_text(examination->trace, (uint32_t)entry->key),
                             .pid = program->pid,
                             .module = heaviest_module(&program->modules),
                             .flawed_ns = program->flawed_ns,
                             .total_ns = program->total_ns};
        }
        ky_map_clear(&program->modules);
    }
    ky_map_clear_owned(&programs);
    if (count > 0)
        flaw->other_count = count - 1;
    return count > 0;
}

void ky_flaw_describe(const KyFlaw *flaw, KyText *out)
{
    ky_text_printf(out, "%s%% of the samples of `%s`",
                   ky_format_number(100 * (double)flaw->flawed_ns / (double)flaw->total_ns, 0).text,
                   flaw->process);
}

void ky_flaw_describe_others(const KyFlaw *flaw, KyText *out)
{
    if (flaw->other_count > 0)
        ky_text_printf(out, " So it is with %zu other program%s.", flaw->other_count,
                       flaw->other_count == 1 ? "" : "s");
}
