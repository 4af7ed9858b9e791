#include "analysis/derived.h"

enum { UNUSED, MARKED };

const char *const ky_stack_column[] = {"stack", NULL};

KyDerived *ky_derive(KyTable *table, const KyOpening *opening, size_t own_count)
{
    const KyTrace *trace = opening->trace;
    const size_t frame_count = opening->names ? trace->frames.count : 0;
    const size_t stack_count = opening->names ? trace->stacks.count : 0;
    KyDerived *derived = ky_alloc(1, sizeof *derived + frame_count * sizeof(KyPlace) +
                                         (stack_count + own_count) * sizeof(uint32_t));
    derived->from_ns = opening->query->from_ns;
    derived->to_ns = opening->query->to_ns;
    derived->places = (KyPlace *)(derived + 1);
    derived->twins = (uint32_t *)(derived->places + frame_count);
    derived->own = derived->twins + stack_count;
    table->derived = derived;
    return derived;
}

void ky_derived_mark(KyDerived *derived, uint32_t stack)
{
    if (stack != KY_NONE)
        derived->twins[stack] = MARKED;
}

typedef struct {
    KyTable *table;
    const KyNames *names;
    uint32_t *texts; /* the table's for each of the names', or 0 until it is needed */
} Namer;

static uint32_t copy_text(const Namer *namer, uint32_t text)
{
    if (namer->texts[text] == 0)
        namer->texts[text] = ky_texts_add(&namer->table->texts, ky_names_text(namer->names, text));
    return namer->texts[text];
}

/* An inlined function is a frame of its own. */
static uint32_t add_frame(const Namer *namer, uint32_t stack, KyFrameName frame)
{
    for (uint32_t i = frame.place_count; i-- > 0;) {
        const KyPlace *place = &namer->names->places.items[frame.first_place + i];
        stack = ky_stacks_add(&namer->table->stacks, stack, copy_text(namer, place->function));
    }
    return stack;
}

void ky_derived_name(KyTable *table, const KyOpening *opening)
{
    const KyTrace *trace = opening->trace;
    const KyNames *names = opening->names;
    KyDerived *derived = table->derived;
    const Namer namer = {table, names, ky_alloc(ky_texts_count(&names->texts), sizeof(uint32_t))};
    for (uint32_t i = 0; i < trace->frames.count && !ky_cancel_requested(opening->cancel); i++) {
        const KyPlace *place = &names->places.items[names->frames[i].first_place];
        derived->places[i] = (KyPlace){copy_text(&namer, place->function),
                                       copy_text(&namer, place->file), place->line};
    }
    for (uint32_t i = trace->stacks.count; i-- > 0;) {
        if (derived->twins[i] == MARKED)
            ky_derived_mark(derived, ky_stacks_get(&trace->stacks, i).caller);
    }
    for (uint32_t i = 0; i < trace->stacks.count && !ky_cancel_requested(opening->cancel); i++) {
        if (derived->twins[i] == UNUSED)
            continue;
        const KyStackNode node = ky_stacks_get(&trace->stacks, i);
        derived->twins[i] =
            add_frame(&namer, node.caller == KY_NONE ? KY_NONE : derived->twins[node.caller],
                      names->frames[node.frame]);
    }
    free(namer.texts);
}

KyDerived *ky_derive_rows(KyTable *table, const KyOpening *opening, KyTraceRowKind kind,
                          size_t own_count)
{
    KyDerived *derived = ky_derive(table, opening, own_count);
    table->row_count = (uint32_t)opening->trace->rows[kind].count;
    if (!opening->names)
        return derived;
    for (uint32_t i = 0; i < table->row_count; i++)
        ky_derived_mark(derived, ky_trace_span(opening->trace, kind, i)->stack);
    ky_derived_name(table, opening);
    return derived;
}

KyCell ky_module_cell(const KyTrace *trace, uint32_t frame)
{
    const uint32_t module = frame == KY_NONE ? KY_NONE : ky_trace_frame(trace, frame)->module;
    return module == KY_NONE ? KY_NULL : (KyCell)ky_trace_module(trace, module)->name;
}
