/* The rule `memory-growth`: a process whose memory keeps rising. */
#include <math.h>

#include "analysis/findings/work/rise.h"

#define MIB 0x1p20
#define LEAST_BYTES (4 * MIB)
#define LEAST_HEAP_BYTES (1 * MIB)
#define LEAST_SHARE 0.1         /* of what it had at first */
#define PLENTY_BYTES (64 * MIB) /* which is enough, whatever it had */
#define PAGING_NS_PER_BYTE 10   /* 100 MB a second */

/* So few readings of a sawtooth can happen to rise. */
enum { FEW_STEPS = 10 };

typedef struct {
    char *name;
    uint32_t pid;                /* or KY_ID_UNKNOWN */
    const KyTraceSeries *series; /* or NULL if a table tells of it */
    KyTraceRowKind table;
    int rank; /* of two that tell of one process, the lower is better */
    KyRise rise;
} Growth;

typedef KY_ARRAY(Growth) Growths;

static const char *const counters[] = {"Working Set - Private", "Private Bytes", "Working Set",
                                       NULL};

enum { PRIVATE_BYTES_RANK = 1, WORKING_SET_RANK, TABLE_RANK };

static const KyTraceSeries *find_sibling(const KyTrace *trace, const KyTraceSeries *series,
                                         const char *counter)
{
    const KyTraceSeries *best = NULL;
    for (size_t i = 0; i < trace->series.count; i++) {
        const KyTraceSeries *other = &trace->series.items[i];
        if (other->instance == series->instance && other->object == series->object &&
            other->host == series->host && other->counter != KY_NONE &&
            ky_equal_ignoring_case(ky_trace_text(trace, other->counter), counter) &&
            (!best || llabs(other - series) < llabs(best - series)))
            best = other;
    }
    return best;
}

/* The first value at or after the time, or NaN. */
static double value_at(const KyTraceSeries *series, int64_t time_ns)
{
    for (size_t i = 0; series && i < series->readings.count; i++) {
        if (series->readings.items[i].time_ns >= time_ns)
            return series->readings.items[i].value;
    }
    return NAN;
}

static bool is_large(const KyRise *rise, double least_bytes)
{
    const double bytes = ky_rise_bytes(rise);
    return bytes >= PLENTY_BYTES ||
           (bytes >= least_bytes && bytes >= LEAST_SHARE * rise->first.bytes);
}

/* Only memory in RAM has a peak, and only a peak that the rise comes near says anything. */
static bool is_a_tooth(const KyTrace *trace, const KyTraceSeries *series, const KyRise *rise)
{
    const KyTraceSeries *peak = find_sibling(trace, series, "Working Set Peak");
    const double first = value_at(peak, rise->first.time_ns),
                 last = value_at(peak, rise->last.time_ns);
    return rise->step_count < FEW_STEPS && last >= rise->last.bytes / 2 &&
           last - first < ky_rise_bytes(rise) / 2 && last < 4 * rise->last.bytes + PLENTY_BYTES &&
           ky_rise_bytes(rise) < 16 * PLENTY_BYTES;
}

/* An instance is `name:pid`, or as perfmon has it `name#2`, with the pid in a counter. Returns
 * false if the instance passed to another process during the rise. */
static bool identify(const KyTrace *trace, Growth *growth)
{
    const char *instance = ky_trace_text(trace, growth->series->instance);
    const char *colon = strrchr(instance, ':');
    const bool has_pids =
        !ky_equal_ignoring_case(ky_trace_text(trace, growth->series->object), "Process");
    int64_t pid;
    if (has_pids && colon && ky_parse_integer(colon + 1, 0, UINT32_MAX - 1, &pid, NULL)) {
        growth->name = ky_strndup(instance, (size_t)(colon - instance));
        growth->pid = (uint32_t)pid;
        return true;
    }
    const KyTraceSeries *ids = find_sibling(trace, growth->series, "ID Process");
    const double first = value_at(ids, growth->rise.first.time_ns);
    const double last = value_at(ids, growth->rise.last.time_ns);
    growth->name = ky_strdup(instance);
    growth->pid = last > 0 && last < UINT32_MAX ? (uint32_t)last : KY_ID_UNKNOWN;
    return !(fabs(first - last) > 0);
}

static bool is_same_process(const Growth *a, const Growth *b)
{
    if (a->series && b->series && a->series->host != b->series->host)
        return false;
    return a->pid != KY_ID_UNKNOWN && b->pid != KY_ID_UNKNOWN ? a->pid == b->pid
                                                              : strcmp(a->name, b->name) == 0;
}

/* Kymo's own buffers fill by design. */
static void offer_take(Growths *growths, Growth growth)
{
    bool is_wanted =
        growth.pid != 0 && growth.pid != KY_ID_OUTSIDE && !ky_has_prefix(growth.name, "kymo");
    for (size_t i = 0; i < growths->count && is_wanted; i++) {
        Growth *other = &growths->items[i];
        if (!is_same_process(other, &growth))
            continue;
        is_wanted = false;
        if (growth.rank < other->rank) {
            const Growth worse = *other;
            *other = growth;
            growth = worse;
        }
    }
    if (is_wanted)
        KY_ARRAY_PUSH(growths, growth);
    else
        free(growth.name);
}

static bool is_of_a_process(const KyTrace *trace, const KyTraceSeries *series, int *rank)
{
    static const char *const objects[] = {"Growing Process", "Process", "Process V2", NULL};
    int object;
    return series->object != KY_NONE && series->instance != KY_NONE && series->counter != KY_NONE &&
           ky_name_matches("*Process*", ky_trace_text(trace, series->object)) &&
           ky_parse_choice(ky_trace_text(trace, series->object), objects, &object, NULL) &&
           ky_parse_choice(ky_trace_text(trace, series->counter), counters, rank, NULL) &&
           !ky_has_prefix(ky_trace_text(trace, series->instance), "_Total");
}

static void read_levels(const KyTrace *trace, const KyTraceSeries *series, KyLevels *levels)
{
    levels->count = 0;
    for (size_t i = 0; i < series->readings.count; i++) {
        const KyTraceReading *reading = &series->readings.items[i];
        if (reading->value > 0)
            KY_ARRAY_PUSH(levels, (KyLevel){reading->time_ns, reading->value});
    }
    /* The last reading of a process that then ended may have caught it giving everything back. */
    const KyLevel *last = levels->count > 1 ? &levels->items[levels->count - 1] : NULL;
    if (last && last->bytes < last[-1].bytes && !trace->summary.log_format &&
        last->time_ns + (last->time_ns - last[-1].time_ns) < trace->summary.duration_ns)
        levels->count--;
}

static void find_in_counters(const KyExamination *examination, Growths *growths)
{
    const KyTrace *trace = examination->trace;
    KyLevels levels = {0};
    for (size_t i = 0; i < trace->series.count && !ky_cancel_requested(examination->cancel); i++) {
        Growth growth = {.series = &trace->series.items[i]};
        if (!is_of_a_process(trace, growth.series, &growth.rank))
            continue;
        read_levels(trace, growth.series, &levels);
        if (!ky_find_rise(&levels, examination->from_ns, examination->to_ns, &growth.rise) ||
            !is_large(&growth.rise, LEAST_BYTES) || is_a_tooth(trace, growth.series, &growth.rise))
            continue;
        /* A working set also grows as shared files are read, so it is the last resort. */
        if (growth.rank == WORKING_SET_RANK && (find_sibling(trace, growth.series, counters[0]) ||
                                                find_sibling(trace, growth.series, counters[1])))
            continue;
        if (identify(trace, &growth))
            offer_take(growths, growth);
        else
            free(growth.name);
    }
    KY_ARRAY_CLEAR(&levels);
}

static void find_in_table(const KyExamination *examination, KyTraceRowKind table, Growths *growths)
{
    const KyTrace *trace = examination->trace;
    KyHeldRises rises = {0};
    ky_find_held_rises(examination, table, &rises);
    for (size_t i = 0; i < rises.count; i++) {
        const KyTraceProcess *process = &trace->processes.items[rises.items[i].process];
        if (is_large(&rises.items[i].rise, table == KY_ROWS_HEAP ? LEAST_HEAP_BYTES : LEAST_BYTES))
            offer_take(growths,
                       (Growth){ky_strdup(ky_trace_text(trace, process->name)), process->pid, NULL,
                                table, TABLE_RANK, rises.items[i].rise});
    }
    KY_ARRAY_CLEAR(&rises);
}

static KyShortText in_bytes(double bytes)
{
    return ky_format_memory((uint64_t)fmin(fmax(bytes, 0), 1e18));
}

static void describe_rise(const KyTrace *trace, const Growth *growth, KyText *out)
{
    const KyRise *rise = &growth->rise;
    const int64_t length_ns = rise->last.time_ns - rise->first.time_ns;
    const double rate = ky_rise_bytes(rise) * KY_NS_PER_SECOND / (double)length_ns;
    const bool is_slow = rate < MIB / 10 && length_ns > 60 * KY_NS_PER_SECOND;
    ky_text_printf(out, "`%s`", growth->name);
    if (growth->pid != KY_ID_UNKNOWN)
        ky_text_printf(out, " (pid %u)", (unsigned)growth->pid);
    if (growth->series && growth->series->path_with_host)
        ky_text_printf(out, " on `%s`",
                       ky_trace_text(trace, ky_series_host(trace, growth->series)));
    ky_text_printf(out, " kept growing for %s, by %s a %s", ky_rough_duration(length_ns).text,
                   in_bytes(is_slow ? 60 * rate : rate).text, is_slow ? "minute" : "second");
    if (growth->series)
        ky_text_printf(out, ": its %s went from %s to %s.",
                       growth->rank == WORKING_SET_RANK     ? "working set"
                       : growth->rank == PRIVATE_BYTES_RANK ? "private memory"
                                                            : "private memory in RAM",
                       in_bytes(rise->first.bytes).text, in_bytes(rise->last.bytes).text);
    else
        ky_text_printf(out, ": it %s %s more than it gave back.",
                       growth->table == KY_ROWS_HEAP ? "allocated" : "mapped",
                       in_bytes(ky_rise_bytes(rise)).text);
}

static void show_table(KyFinding *finding, KyTraceRowKind table, const KyRise *rise)
{
    ky_rule_query(&finding->evidence, table == KY_ROWS_HEAP ? "heap" : "virtual-memory",
                  "process,stack", "outstanding", rise->first.time_ns, rise->last.time_ns);
    ky_rule_where_id(&finding->evidence, "pid", finding->pid);
    ky_rule_where(&finding->evidence, "type", KY_OPERATOR_EQUAL, "AIFO");
    finding->evidence.shape = KY_SHAPE_TREE;
}

/* Returns false if no table has the stacks. */
static bool name_holder(const KyExamination *examination, const Growth *growth, KyFinding *finding,
                        KyText *text)
{
    static const KyTraceRowKind tables[] = {KY_ROWS_HEAP, KY_ROWS_VIRTUAL_MEMORY};
    const KyRise *rise = &growth->rise;
    for (size_t i = 0; i < KY_COUNT_OF(tables) && growth->pid != KY_ID_UNKNOWN; i++) {
        const KyHolder holder = ky_find_holder(examination, tables[i], growth->pid,
                                               rise->first.time_ns, rise->last.time_ns);
        if (holder.bytes < ky_rise_bytes(rise) / 4)
            continue;
        ky_text_printf(text,
                       " `%s` took %s in %zu block%s in that time, and still held %s at its end.",
                       holder.name, in_bytes(holder.bytes).text, holder.block_count,
                       holder.block_count == 1 ? "" : "s", holder.block_count == 1 ? "it" : "them");
        finding->next_step = ky_strdup_printf(
            "Find who should free what `%s` allocates, or put a limit on it.", holder.name);
        show_table(finding, tables[i], rise);
        return true;
    }
    return false;
}

/* Memory costs time once it runs short: it has to be paged out. This is for a part of the rise. */
static int64_t reckon_cost_ns(const KyRise *rise, int64_t length_ns)
{
    const double share = (double)length_ns / (double)(rise->last.time_ns - rise->first.time_ns);
    return (int64_t)fmin(share * ky_rise_bytes(rise) * PAGING_NS_PER_BYTE, 1e18);
}

static void add_finding(KyExamination *examination, const Growth *growth)
{
    const KyTrace *trace = examination->trace;
    const KyRise *rise = &growth->rise;
    const int64_t from_ns = KY_MAX(rise->first.time_ns, examination->from_ns);
    const int64_t to_ns = KY_MIN(rise->last.time_ns, examination->to_ns);
    const int64_t step_ns = (rise->last.time_ns - rise->first.time_ns) / (int64_t)rise->step_count;
    const int64_t absorbed_ns = growth->pid == KY_ID_UNKNOWN
                                    ? 0
                                    : ky_absorb_cpu_use(examination, growth->pid, from_ns - step_ns,
                                                        ky_cell_add(to_ns, step_ns), INT64_MAX);
    KyFinding *finding =
        ky_finding_add(examination, "memory-growth", from_ns, to_ns,
                       ky_cell_add(reckon_cost_ns(rise, to_ns - from_ns), absorbed_ns));
    finding->pid = growth->pid;
    KyText text = {0};
    describe_rise(trace, growth, &text);
    if (!name_holder(examination, growth, finding, &text)) {
        finding->next_step = ky_strdup("Record it with --profile heap and its --pid, or with "
                                       "--profile virtual-memory, to see which function holds it.");
        if (growth->series) {
            ky_rule_query(&finding->evidence, "counters", NULL, "time_ms,series,value",
                          rise->first.time_ns, ky_cell_add(rise->last.time_ns, KY_NS_PER_MS));
            ky_rule_where(&finding->evidence, "series", KY_OPERATOR_EQUAL,
                          ky_trace_text(trace, ky_series_name(growth->series)));
        } else {
            show_table(finding, growth->table, rise);
        }
    }
    finding->text = ky_text_steal(&text);
}

static int compare_growths(const void *a, const void *b)
{
    const Growth *first = a, *second = b;
    const double left = ky_rise_bytes(&first->rise), right = ky_rise_bytes(&second->rise);
    return left != right ? (left < right) - (left > right) : strcmp(first->name, second->name);
}

void ky_find_memory_growth(KyExamination *examination)
{
    Growths growths = {0};
    find_in_counters(examination, &growths);
    find_in_table(examination, KY_ROWS_HEAP, &growths);
    find_in_table(examination, KY_ROWS_VIRTUAL_MEMORY, &growths);
    if (growths.count > 1)
        qsort(growths.items, growths.count, sizeof *growths.items, compare_growths);
    for (size_t i = 0; i < growths.count; i++) {
        if (i < KY_WORK_MOST_OF_A_KIND)
            add_finding(examination, &growths.items[i]);
        free(growths.items[i].name);
    }
    KY_ARRAY_CLEAR(&growths);
}
