#include "analysis/findings/work/storms.h"

#include <math.h>

#include "event/machine_events.h"

#define ROW_CELL_NS (100 * KY_NS_PER_MS)
#define SAMPLE_CELL_NS (250 * KY_NS_PER_MS)

/* Shares of one processor, and rates a second on one. */
#define HEAVY 0.25
#define NOTABLE 0.10
#define NOTABLE_RATE 2000
#define SLIGHT 0.04
#define HIGH_RATE 20000
#define TIMER_RATE 9000 /* beyond the sampler's; the scheduler's tick is 1000 at most */
#define COUNTED_SHARE 0.2

enum { SAMPLES_IN_A_CELL = 60, MOST_SHARING_CORES = 4, CANCEL_STRIDE = 1 << 16 };

/* Unnamed code is called by its module. */
static const char *name_frame(const KyExamination *examination, uint32_t frame)
{
    const KyTrace *trace = examination->trace;
    const KyNames *names = examination->names;
    const KyFrameName name = names->frames[frame];
    const uint32_t module = ky_trace_frame(trace, frame)->module;
    if (!name.is_named && module != KY_NONE)
        return ky_trace_text(trace, ky_trace_module(trace, module)->name);
    return ky_names_text(names,
                         names->places.items[name.first_place + name.place_count - 1].function);
}

static KyInterruptSource new_source(KyStormWitness witness, uint32_t row, const char *name)
{
    static const char *const timers[] = {"*timer*", "hal*.dll", "*ClockInterrupt*",
                                         "*ProfileInterrupt*", NULL};
    /* The kernel's own housekeeping follows the load, and is only a storm when it is heavy. */
    static const char *const chores[] = {"reschedule", "call_function*",        "IPI", "RCU*",
                                         "SCHED*",     "run_rebalance_domains", NULL};
    return (KyInterruptSource){.witness = witness,
                               .row = row,
                               .name = name,
                               .is_timer = ky_name_matches_any(name, timers),
                               .is_chore = ky_name_matches_any(name, chores)};
}

typedef struct {
    KyInterruptSources *sources;
    int64_t cell_ns, duration_ns;
    double sample_rate;
    KyMap places; /* of sources, by what tells them apart; plus one */
    KyMap open;   /* a KyStormCell for each source and processor */
} Binner;

static bool is_stormy(const Binner *binner, const KyInterruptSource *source,
                      const KyStormCell *cell)
{
    const double length_ns = (double)KY_MAX(cell->to_ns - cell->from_ns, binner->cell_ns / 2);
    const double share = cell->taken_ns / length_ns,
                 rate = cell->count * KY_NS_PER_SECOND / length_ns;
    if (share >= HEAVY || source->is_chore)
        return share >= HEAVY;
    if (source->is_timer)
        return rate >= TIMER_RATE + 1.5 * binner->sample_rate;
    if (source->witness == KY_SEEN_IN_SAMPLES)
        return share >= NOTABLE;
    return (share >= NOTABLE && rate >= NOTABLE_RATE) || (share >= SLIGHT && rate >= HIGH_RATE);
}

static void file_cell(KyInterruptSource *source, const KyStormCell *cell, bool is_storm)
{
    if (is_storm) {
        KY_ARRAY_PUSH(&source->cells, *cell);
    } else {
        source->calm_count += cell->count;
        source->calm_ns += cell->taken_ns;
    }
}

static void close_cell(const Binner *binner, size_t place, const KyStormCell *cell)
{
    KyInterruptSource *source = &binner->sources->items[place];
    file_cell(source, cell, is_stormy(binner, source, cell));
}

static KyStormCell *cell_at(Binner *binner, size_t place, uint16_t cpu, int64_t time_ns)
{
    KyMapEntry *entry = ky_map_insert(&binner->open, (uint64_t)place << 16 | cpu);
    KyStormCell *cell = entry->pointer = entry->pointer ? entry->pointer : KY_NEW(KyStormCell);
    time_ns = KY_MIN(KY_MAX(time_ns, 0), binner->duration_ns - 1);
    if (time_ns >= cell->to_ns) {
        close_cell(binner, place, cell);
        const int64_t from_ns = time_ns - time_ns % binner->cell_ns;
        *cell = (KyStormCell){
            .from_ns = from_ns,
            .cpu = cpu,
            .to_ns = KY_MIN(ky_cell_add(from_ns, binner->cell_ns), binner->duration_ns)};
    }
    return cell;
}

static int compare_cells(const void *a, const void *b)
{
    const KyStormCell *first = a, *second = b;
    if (first->from_ns != second->from_ns)
        return first->from_ns < second->from_ns ? -1 : 1;
    return (first->cpu > second->cpu) - (first->cpu < second->cpu);
}

static void finish(Binner *binner)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&binner->open, &position));)
        close_cell(binner, (size_t)(entry->key >> 16), entry->pointer);
    for (size_t i = 0; i < binner->sources->count; i++) {
        const KyInterruptSource *source = &binner->sources->items[i];
        if (source->cells.count > 1)
            qsort(source->cells.items, source->cells.count, sizeof(KyStormCell), compare_cells);
    }
    ky_map_clear_owned(&binner->open);
    ky_map_clear(&binner->places);
}

static int64_t sample_interval_ns(const KyTrace *trace)
{
    return trace->samples.count > 0 ? trace->samples.items[trace->samples.count / 2].weight_ns : 0;
}

static bool stops_at(const KyExamination *examination, size_t row)
{
    return row % CANCEL_STRIDE == 0 && ky_cancel_requested(examination->cancel);
}

void ky_sources_from_rows(const KyExamination *examination, KyInterruptSources *sources)
{
    const KyTrace *trace = examination->trace;
    const int64_t interval_ns = sample_interval_ns(trace);
    Binner binner = {.sources = sources,
                     .cell_ns = ROW_CELL_NS,
                     .duration_ns = trace->summary.duration_ns,
                     .sample_rate = interval_ns > 0 ? KY_NS_PER_SECOND / (double)interval_ns : 0};
    for (uint32_t i = 0; i < trace->interrupts.count && !stops_at(examination, i); i++) {
        const KyTraceInterrupt *row = &trace->interrupts.items[i];
        const uint32_t frame = row->span.stack == KY_NONE
                                   ? KY_NONE
                                   : ky_stacks_get(&trace->stacks, row->span.stack).frame;
        KyMapEntry *place = ky_map_insert(
            &binner.places, (uint64_t)row->kind << 32 | (frame == KY_NONE ? row->name : frame));
        if (place->number == 0) {
            KY_ARRAY_PUSH(sources, new_source(KY_SEEN_IN_ROWS, i,
                                              frame == KY_NONE ? ky_trace_text(trace, row->name)
                                                               : name_frame(examination, frame)));
            place->number = sources->count;
        }
        KyStormCell *cell =
            cell_at(&binner, (size_t)place->number - 1, row->cpu, row->span.from_ns);
        cell->count++;
        cell->taken_ns += (double)(row->span.to_ns - row->span.from_ns);
    }
    finish(&binner);
}

typedef enum { UNSEEN, PLAIN, DISPATCHER, TRACER } FrameRole;

static FrameRole tell_role(const KyExamination *examination, uint32_t frame)
{
    static const char *const dispatchers[] = {
        "handle_softirqs*",          "__do_softirq",
        "__handle_irq_event_percpu", "KiRetireDpcList",
        "KiExecuteAllDpcs",          "KiCallInterruptServiceRoutine",
        "KiInterrupt*Dispatch*",     NULL};
    static const char *const tracers[] = {"perf_*", "__traceiter*", "trace_*", NULL};
    const char *name = name_frame(examination, frame);
    return ky_name_matches_any(name, dispatchers) ? DISPATCHER
           : ky_name_matches_any(name, tracers)   ? TRACER
                                                  : PLAIN;
}

uint32_t *ky_find_routines(const KyExamination *examination)
{
    const KyTrace *trace = examination->trace;
    uint32_t *routines = ky_alloc(trace->stacks.count, sizeof *routines);
    uint8_t *roles = ky_alloc(trace->frames.count, sizeof *roles);
    for (uint32_t i = 0; i < trace->stacks.count; i++) {
        const KyStackNode node = ky_stacks_get(&trace->stacks, i);
        if (roles[node.frame] == UNSEEN)
            roles[node.frame] = ky_cancel_requested(examination->cancel)
                                    ? PLAIN
                                    : (uint8_t)tell_role(examination, node.frame);
        if (node.caller == KY_NONE)
            routines[i] = KY_NONE;
        else if (roles[ky_stacks_get(&trace->stacks, node.caller).frame] == DISPATCHER)
            routines[i] = roles[node.frame] == PLAIN ? node.frame : KY_NONE;
        else
            routines[i] = routines[node.caller];
    }
    free(roles);
    return routines;
}

void ky_sources_from_samples(const KyExamination *examination, const uint32_t *routines,
                             KyInterruptSources *sources)
{
    const KyTrace *trace = examination->trace;
    Binner binner = {.sources = sources,
                     .duration_ns = trace->summary.duration_ns,
                     .cell_ns =
                         KY_MAX(SAMPLE_CELL_NS, SAMPLES_IN_A_CELL * sample_interval_ns(trace))};
    for (size_t i = 0; i < trace->samples.count && !stops_at(examination, i); i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        const uint32_t frame = sample->stack == KY_NONE ? KY_NONE : routines[sample->stack];
        if (frame == KY_NONE)
            continue;
        const char *name = name_frame(examination, frame);
        KyMapEntry *place = ky_map_insert(&binner.places, ky_hash_bytes(name, strlen(name)));
        if (place->number == 0) {
            KY_ARRAY_PUSH(sources, new_source(KY_SEEN_IN_SAMPLES, frame, name));
            place->number = sources->count;
        }
        cell_at(&binner, (size_t)place->number - 1, sample->cpu, sample->time_ns)->taken_ns +=
            sample->weight_ns;
    }
    finish(&binner);
}

static void read_counter(const KyTrace *trace, KyInterruptSource *source, bool is_rate)
{
    const KyTraceSeries *series = &trace->series.items[source->row];
    const bool is_total =
        ky_contains_ignoring_case(ky_trace_text(trace, series->instance), "_Total");
    const uint32_t known_count = trace->summary.logfile.processor_count;
    const double core_count = !is_total ? 1 : known_count > 0 ? known_count : 2;
    for (size_t i = 0; i < series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        if (!(reading->value >= 0) || reading->interval_ns <= 0 ||
            (!is_rate && reading->value > 100))
            continue;
        const double length_ns = (double)reading->interval_ns, share = reading->value / 100;
        const KyStormCell cell = {KY_MAX(reading->time_ns - reading->interval_ns, 0),
                                  reading->time_ns, KY_NONE,
                                  is_rate ? reading->value * length_ns / KY_NS_PER_SECOND : 0,
                                  is_rate ? 0 : share * core_count * length_ns};
        file_cell(source, &cell,
                  is_rate
                      ? reading->value >= HIGH_RATE * core_count && (known_count > 0 || !is_total)
                      : share * fmin(core_count, MOST_SHARING_CORES) >= COUNTED_SHARE);
    }
}

void ky_sources_from_counters(const KyExamination *examination, KyInterruptSources *sources)
{
    static const char *const counters[] = {"% DPC Time", "% Interrupt Time", "Interrupts/sec",
                                           NULL};
    const KyTrace *trace = examination->trace;
    for (uint32_t i = 0; i < trace->series.count && !ky_cancel_requested(examination->cancel);
         i++) {
        const KyTraceSeries *series = &trace->series.items[i];
        if (series->object == KY_NONE || series->instance == KY_NONE ||
            series->counter == KY_NONE ||
            !ky_name_matches("Processor*", ky_trace_text(trace, series->object)) ||
            !ky_name_matches_any(ky_trace_text(trace, series->counter), counters))
            continue;
        KyInterruptSource source = {.witness = KY_SEEN_IN_COUNTER,
                                    .row = i,
                                    .name = ky_trace_text(trace, ky_series_name(series))};
        read_counter(trace, &source, *ky_trace_text(trace, series->counter) != '%');
        KY_ARRAY_PUSH(sources, source);
    }
}

void ky_interrupt_sources_clear(KyInterruptSources *sources)
{
    for (size_t i = 0; i < sources->count; i++)
        KY_ARRAY_CLEAR(&sources->items[i].cells);
    KY_ARRAY_CLEAR(sources);
}
