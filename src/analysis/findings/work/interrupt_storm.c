/* The rule `interrupt-storm`: interrupts that take a processor from its threads. */
#include <math.h>

#include "analysis/findings/work/storms.h"

#define SHORTEST_NS (300 * KY_NS_PER_MS)
#define PAUSE_NS (300 * KY_NS_PER_MS) /* a longer one parts two bursts */

/* What never lets up may be a server's even load, so it has to be greater. */
#define CONSTANT_SHARE 0.15
#define CONSTANT_RATE 10000

static uint32_t find_main_cpu(const KyMap *taken_by_cpu, double total_ns)
{
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(taken_by_cpu, &position));) {
        if ((double)entry->number >= 0.85 * total_ns)
            return (uint32_t)entry->key;
    }
    return KY_NONE;
}

static void add_cell(KyStorm *storm, const KyStormCell *cell, KyLifetime part, KyMap *taken_by_cpu)
{
    const double share =
        (double)(part.end_ns - part.start_ns) / (double)(cell->to_ns - cell->from_ns);
    storm->from_ns = storm->burst_count == 0 ? part.start_ns : storm->from_ns;
    storm->burst_count += storm->burst_count == 0 || part.start_ns - storm->to_ns > PAUSE_NS;
    storm->length_ns += KY_MAX(part.end_ns - KY_MAX(part.start_ns, storm->to_ns), 0);
    storm->to_ns = KY_MAX(storm->to_ns, part.end_ns);
    storm->count += share * cell->count;
    storm->taken_ns += share * cell->taken_ns;
    ky_map_insert(taken_by_cpu, cell->cpu)->number += (uint64_t)fmin(share * cell->taken_ns, 1e18);
}

/* Returns whether it is a storm. */
static bool measure(const KyExamination *examination, const KyInterruptSource *source,
                    KyStorm *storm)
{
    *storm = (KyStorm){.source = source};
    KyMap taken_by_cpu = {0};
    int64_t stormy_ns = 0, reach_ns = 0;
    for (size_t i = 0; i < source->cells.count; i++) {
        const KyStormCell *cell = &source->cells.items[i];
        stormy_ns += KY_MAX(cell->to_ns - KY_MAX(cell->from_ns, reach_ns), 0);
        reach_ns = KY_MAX(reach_ns, cell->to_ns);
        const KyLifetime part = {KY_MAX(cell->from_ns, examination->from_ns),
                                 KY_MIN(cell->to_ns, examination->to_ns)};
        if (part.start_ns < part.end_ns)
            add_cell(storm, cell, part, &taken_by_cpu);
    }
    storm->cpu = find_main_cpu(&taken_by_cpu, storm->taken_ns);
    ky_map_clear(&taken_by_cpu);
    if (stormy_ns < SHORTEST_NS ||
        storm->length_ns < KY_MIN(SHORTEST_NS, (examination->to_ns - examination->from_ns + 1) / 2))
        return false;

    /* The calm cells are also those of the other processors during the storm. */
    const double whole_ns = (double)examination->trace->summary.duration_ns;
    const double length_ns = (double)storm->length_ns;
    const bool is_constant = (double)stormy_ns >= 0.8 * whole_ns;
    const double usual_share = source->calm_ns / whole_ns, share = storm->taken_ns / length_ns;
    const double rate = storm->count * KY_NS_PER_SECOND / length_ns;
    storm->usual_rate = is_constant ? NAN : source->calm_count * KY_NS_PER_SECOND / whole_ns;
    storm->cost_ns =
        (int64_t)fmin(fmax(share - (is_constant ? 0 : usual_share), 0) * length_ns, 1e18);
    if (is_constant)
        return share >= CONSTANT_SHARE || (share > 0 && rate >= CONSTANT_RATE);
    /* What hovers about the threshold is an even load too. */
    const double calm_part = 1 - (double)stormy_ns / whole_ns;
    return share >= 2 * CONSTANT_SHARE + usual_share || (source->is_timer && rate > 0) ||
           (share > 0 ? share * calm_part >= 2 * usual_share
                      : rate * calm_part >= 4 * storm->usual_rate);
}

typedef struct {
    KyMap by_process;
    uint64_t total;
    bool is_inside; /* it is of samples inside interrupts */
} Tally;

static void add_to_tally(Tally *tally, const KyTraceLabel *label, uint64_t weight)
{
    if (label->pid != 0 && label->process != KY_NONE)
        ky_map_insert(&tally->by_process, label->process)->number += weight;
    tally->total += weight;
}

/* Rows come in about the order of their times, and `next` follows them through the cells. */
static bool is_in_storm(const KyStorm *storm, size_t *next, int64_t time_ns, uint32_t cpu)
{
    const KyStormCell *cells = storm->source->cells.items;
    const size_t count = storm->source->cells.count;
    while (*next < count && cells[*next].to_ns <= time_ns)
        ++*next;
    for (size_t i = *next; i < count && cells[i].from_ns <= time_ns; i++) {
        if (cells[i].cpu == cpu)
            return time_ns >= storm->from_ns && time_ns < storm->to_ns;
    }
    return false;
}

/* By the samples inside interrupts if there are such, else by what ran on those processors. */
static Tally tally_interrupted(const KyTrace *trace, const KyStorm *storm, const uint32_t *routines)
{
    Tally inside = {.is_inside = true}, around = {0};
    for (size_t i = 0, next = 0; i < trace->samples.count; i++) {
        const KyTraceSample *sample = &trace->samples.items[i];
        if (!is_in_storm(storm, &next, sample->time_ns, sample->cpu))
            continue;
        add_to_tally(&around, &trace->labels.items[sample->label], sample->weight_ns);
        if (sample->stack != KY_NONE && routines[sample->stack] != KY_NONE)
            add_to_tally(&inside, &trace->labels.items[sample->label], sample->weight_ns);
    }
    for (size_t i = 0, next = 0; trace->samples.count == 0 && i < trace->runs.count; i++) {
        const KyTraceRun *run = &trace->runs.items[i];
        if (is_in_storm(storm, &next, run->span.from_ns, run->cpu))
            add_to_tally(&around, &trace->labels.items[run->span.label],
                         (uint64_t)(run->span.to_ns - run->span.from_ns));
    }
    around.total = KY_MAX(around.total, (uint64_t)storm->length_ns); /* idle may have no samples */
    const bool is_inside = inside.total >= around.total / 20 ||
                           (storm->taken_ns > 0 && (double)inside.total >= storm->taken_ns / 4);
    ky_map_clear(is_inside ? &around.by_process : &inside.by_process);
    return is_inside ? inside : around;
}

static KyStormVictim find_main_victim(const Tally *tally)
{
    KyStormVictim victim = {KY_NONE, 0};
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&tally->by_process, &position));) {
        const double share = (double)entry->number / (double)tally->total;
        if (share > victim.share)
            victim = (KyStormVictim){(uint32_t)entry->key, share};
    }
    return victim;
}

/* A counter does not tell whom it interrupted, so this is who was busy for just that time. */
static uint32_t find_coinciding_pid(const KyExamination *examination, const KyStorm *storm)
{
    for (size_t i = 0;
         storm->source->witness == KY_SEEN_IN_COUNTER && i < examination->findings->count; i++) {
        const KyFinding *finding = &examination->findings->items[i];
        const double share = ky_finding_share_within(finding, storm->from_ns, storm->to_ns);
        if (ky_finding_is_of_cpu_use(finding) && share >= 0.7 &&
            finding->to_ns - finding->from_ns >= storm->length_ns / 2)
            return finding->pid;
    }
    return KY_ID_UNKNOWN;
}

/* Whoever raises the interrupts spends time on that, and may crowd the cores. */
static KyStormSender absorb_senders(KyExamination *examination, const KyStorm *storm,
                                    const Tally *tally)
{
    const int64_t from_ns = storm->from_ns, to_ns = storm->to_ns;
    int64_t used_ns = 0, queued_ns = 0, most_ns = 0;
    uint32_t process = KY_NONE;
    for (size_t i = examination->findings->count; i-- > 0;) {
        const KyFinding *finding = &examination->findings->items[i];
        if (ky_finding_is(finding, "too-few-cores") &&
            ky_finding_share_within(finding, from_ns, to_ns) >= 0.7) {
            queued_ns = KY_MAX(queued_ns, finding->cost_ns);
            ky_finding_drop(examination, i);
        }
    }
    const KyMapEntry *entry;
    for (size_t position = 0; (entry = ky_map_next(&tally->by_process, &position));) {
        const uint32_t pid = examination->trace->processes.items[entry->key].pid;
        if (entry->number < tally->total / 50)
            continue;
        const int64_t own_ns = ky_absorb_cpu_use(examination, pid, from_ns, to_ns, INT64_MAX);
        used_ns = ky_cell_add(used_ns, own_ns);
        process = own_ns > most_ns ? (uint32_t)entry->key : process;
        most_ns = KY_MAX(most_ns, own_ns);
    }
    const uint32_t unnamed = find_coinciding_pid(examination, storm);
    used_ns =
        ky_cell_add(used_ns, ky_absorb_cpu_use(examination, unnamed, from_ns, to_ns, INT64_MAX));
    return (KyStormSender){KY_MAX(used_ns, queued_ns), process};
}

static void add_finding(KyExamination *examination, const KyStorm *storm, const uint32_t *routines)
{
    const KyTrace *trace = examination->trace;
    Tally tally = tally_interrupted(trace, storm, routines);
    const KyStormVictim victim = find_main_victim(&tally);
    const bool is_a_neighbours = tally.is_inside && victim.share >= 0.9 &&
                                 trace->processes.items[victim.process].pid == KY_ID_OUTSIDE;
    if (!is_a_neighbours) {
        const KyStormSender sender = absorb_senders(examination, storm, &tally);
        KyFinding *finding = ky_finding_add(examination, "interrupt-storm", storm->from_ns,
                                            storm->to_ns, KY_MAX(storm->cost_ns, sender.cost_ns));
        ky_storm_describe(trace, storm, victim, sender, finding);
    }
    ky_map_clear(&tally.by_process);
}

static int compare_storms(const void *a, const void *b)
{
    const KyStorm *first = a, *second = b;
    if (first->cost_ns != second->cost_ns)
        return first->cost_ns > second->cost_ns ? -1 : 1;
    return (first->source > second->source) - (first->source < second->source);
}

/* Returns whether there was any. A device's ISR and its DPC storm together, and are told once. */
static bool report(KyExamination *examination, KyInterruptSources *sources, uint32_t **routines)
{
    KyStorm *storms = ky_alloc(sources->count, sizeof *storms);
    size_t count = 0, told_count = 0;
    for (size_t i = 0; i < sources->count; i++)
        count += measure(examination, &sources->items[i], &storms[count]);
    qsort(storms, count, sizeof *storms, compare_storms);
    for (size_t i = 0; i < count && told_count < KY_WORK_MOST_OF_A_KIND; i++) {
        const KyStorm storm = storms[i];
        bool is_told = false;
        for (size_t j = 0; j < told_count; j++)
            is_told |=
                KY_MIN(storm.to_ns, storms[j].to_ns) - KY_MAX(storm.from_ns, storms[j].from_ns) >=
                (storm.to_ns - storm.from_ns) / 2;
        if (is_told)
            continue;
        storms[told_count++] = storm;
        *routines = *routines ? *routines : ky_find_routines(examination);
        add_finding(examination, &storm, *routines);
    }
    free(storms);
    ky_interrupt_sources_clear(sources);
    return count > 0;
}

void ky_find_interrupt_storms(KyExamination *examination)
{
    KyInterruptSources sources = {0};
    uint32_t *routines = NULL;
    if (examination->trace->interrupts.count > 0) {
        ky_sources_from_rows(examination, &sources);
        report(examination, &sources, &routines);
    } else {
        routines = ky_find_routines(examination);
        ky_sources_from_samples(examination, routines, &sources);
        if (!report(examination, &sources, &routines)) {
            ky_sources_from_counters(examination, &sources);
            report(examination, &sources, &routines);
        }
    }
    free(routines);
}
