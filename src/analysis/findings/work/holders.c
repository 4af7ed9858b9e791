/* What the tables `heap` and `virtual-memory` say of growing memory. */
#include "analysis/findings/work/rise.h"

enum { STEP_COUNT = 48 };

static const KyTraceAllocation *allocation_at(const KyTrace *trace, KyTraceRowKind kind, size_t row)
{
    return (const KyTraceAllocation *)ky_trace_span(trace, kind, (uint32_t)row);
}

static const KyTraceLabel *label_of(const KyTrace *trace, const KyTraceAllocation *row)
{
    return row->span.label == KY_NONE ? NULL : &trace->labels.items[row->span.label];
}

typedef struct {
    int64_t from_ns, step_ns;
    double changes[STEP_COUNT + 1];
} Ledger;

/* Its steps stop short of the process's end, at which a program may give everything back. */
static Ledger *new_ledger(const KyTrace *trace, uint32_t process)
{
    const KyLifetime *life = &trace->processes.items[process].life;
    const int64_t from_ns = KY_MAX(life->start_ns, 0);
    const int64_t to_ns = life->end_ns == KY_NULL ? trace->summary.duration_ns : life->end_ns;
    if (to_ns - from_ns < KY_NS_PER_SECOND)
        return NULL;
    Ledger *ledger = KY_NEW(Ledger);
    ledger->from_ns = from_ns;
    ledger->step_ns = (to_ns - from_ns) / (STEP_COUNT + (life->end_ns == KY_NULL ? 0 : 2));
    return ledger;
}

static void book(Ledger *ledger, int64_t time_ns, double bytes)
{
    const int64_t step = (KY_MAX(time_ns, ledger->from_ns) - ledger->from_ns) / ledger->step_ns;
    ledger->changes[KY_MIN(step, STEP_COUNT)] += bytes;
}

void ky_find_held_rises(const KyExamination *examination, KyTraceRowKind kind, KyHeldRises *rises)
{
    const KyTrace *trace = examination->trace;
    KyMap ledgers = {0};
    for (size_t i = 0; i < trace->rows[kind].count && !ky_cancel_requested(examination->cancel);
         i++) {
        const KyTraceAllocation *row = allocation_at(trace, kind, i);
        const KyTraceLabel *label = label_of(trace, row);
        if (!label || label->process == KY_NONE)
            continue;
        KyMapEntry *entry = ky_map_insert(&ledgers, label->process);
        Ledger *ledger = entry->pointer =
            entry->pointer ? entry->pointer : new_ledger(trace, label->process);
        if (ledger)
            book(ledger, row->span.from_ns, (double)row->bytes);
        if (ledger && row->span.to_ns != KY_NULL)
            book(ledger, row->span.to_ns, -(double)row->bytes);
    }
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&ledgers, &position));) {
        const Ledger *ledger = entry->pointer;
        KyLevel items[STEP_COUNT];
        double bytes = 0;
        for (int i = 0; ledger && i < STEP_COUNT; i++)
            items[i] =
                (KyLevel){ledger->from_ns + (i + 1) * ledger->step_ns, bytes += ledger->changes[i]};
        KyHeldRise held = {.process = (uint32_t)entry->key};
        if (ledger && ky_find_rise(&(KyLevels){items, STEP_COUNT, STEP_COUNT}, examination->from_ns,
                                   examination->to_ns, &held.rise))
            KY_ARRAY_PUSH(rises, held);
    }
    ky_map_clear_owned(&ledgers);
}

/* What only passes a request for memory on says nothing about who wants it. */
static bool is_allocator(const char *function)
{
    static const char *const patterns[] = {
        "*alloc",       "*alloc_*", "*strdup",  "operator new*", "std::*",
        "__gnu_cxx::*", "alloc::*", "__rust_*", "__rdl_*",       NULL};
    return ky_name_matches_any(function, patterns);
}

static const char *name_holder(const KyExamination *examination, uint32_t stack)
{
    const KyTrace *trace = examination->trace;
    const KyNames *names = examination->names;
    const char *wrapper = NULL;
    for (; stack != KY_NONE; stack = ky_stacks_get(&trace->stacks, stack).caller) {
        const uint32_t frame = ky_stacks_get(&trace->stacks, stack).frame;
        const KyFrameName name = names->frames[frame];
        const uint32_t module = ky_trace_frame(trace, frame)->module;
        if (ky_frame_is_system(trace, frame))
            continue;
        if (!name.is_named && module != KY_NONE)
            return wrapper ? wrapper : ky_trace_text(trace, ky_trace_module(trace, module)->name);
        for (uint32_t i = 0; name.is_named && i < name.place_count; i++) {
            const char *function =
                ky_names_text(names, names->places.items[name.first_place + i].function);
            if (wrapper && strcmp(function, "main") == 0 && !strstr(wrapper, "::"))
                return wrapper;
            if (!is_allocator(function))
                return function;
            wrapper = function;
        }
    }
    return wrapper;
}

static KyHolder *holder_at(KyMap *holders, uint64_t key)
{
    KyMapEntry *entry = ky_map_insert(holders, key);
    return entry->pointer = entry->pointer ? entry->pointer : KY_NEW(KyHolder);
}

KyHolder ky_find_holder(const KyExamination *examination, KyTraceRowKind kind, uint32_t pid,
                        int64_t from_ns, int64_t to_ns)
{
    const KyTrace *trace = examination->trace;
    KyMap by_stack = {0}, by_name = {0};
    for (size_t i = 0; i < trace->rows[kind].count && !ky_cancel_requested(examination->cancel);
         i++) {
        const KyTraceAllocation *row = allocation_at(trace, kind, i);
        if (row->span.from_ns < from_ns || row->span.from_ns >= to_ns ||
            (row->span.to_ns != KY_NULL && row->span.to_ns < to_ns) || !label_of(trace, row) ||
            label_of(trace, row)->pid != pid)
            continue;
        KyHolder *holder = holder_at(&by_stack, row->span.stack);
        holder->bytes += (double)row->bytes;
        holder->block_count++;
    }
    KyHolder best = {0};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&by_stack, &position));) {
        const KyHolder *part = entry->pointer;
        const char *name = name_holder(examination, (uint32_t)entry->key);
        if (!name)
            continue;
        KyHolder *sum = holder_at(&by_name, ky_hash_bytes(name, strlen(name)));
        *sum = (KyHolder){name, sum->bytes + part->bytes, sum->block_count + part->block_count};
        best = sum->bytes > best.bytes ? *sum : best;
    }
    ky_map_clear_owned(&by_stack);
    ky_map_clear_owned(&by_name);
    return best;
}
