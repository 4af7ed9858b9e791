/* The rules `slow-disk`, `slow-fsync` and `hard-faults`, where the trace tells who waited. */
#include "analysis/findings/side_effects.h"
#include "analysis/findings/waits/storage_waits.h"

enum { MAX_FINDINGS = 3 }; /* of each kind */

#define MIN_EXCESS_NS (90 * KY_NS_PER_MS)

static const char *const kind_names[] = {[KY_STORAGE_DISK] = "slow-disk",
                                         [KY_STORAGE_FSYNC] = "slow-fsync",
                                         [KY_STORAGE_FAULT] = "hard-faults"};

/* One program's waits of one kind. */
typedef struct {
    uint64_t key;
    KyStorageKind kind;
    KyStorageWaits waits; /* only while it is reported */

    KyExcess excess;
    int64_t lost_ns, longest_ns;
} Program;

typedef KY_ARRAY(Program) Programs;

/* The value of an attribute that has the greatest amount, such as of time. */
typedef struct {
    uint32_t value;
    int64_t amount;
    size_t value_count;
} Chief;

typedef enum { THREAD, PROCESS, PATH, FUNCTION, ACCESS, ROWS, IS_SWAP, ATTRIBUTE_COUNT } Attribute;

static int compare_by_time(const void *a, const void *b)
{
    const KyStorageWait *first = a, *second = b;
    return (first->span.from_ns > second->span.from_ns) -
           (first->span.from_ns < second->span.from_ns);
}

static int compare_by_loss(const void *a, const void *b)
{
    const Program *first = a, *second = b;
    return (first->lost_ns < second->lost_ns) - (first->lost_ns > second->lost_ns);
}

/* The runs of a command are one program, and services that share a name are not. */
static uint64_t program_key(const KyTrace *trace, const KyStorageWait *wait)
{
    const KyTraceLabel *label = &trace->labels.items[wait->span.label];
    const bool is_new = trace->processes.items[label->process].life.start_ns != KY_NULL;
    return (uint64_t)(is_new ? label->process_name : label->process) << 32 |
           (uint64_t)wait->kind << 1 | is_new;
}

static void find_programs(const KyTrace *trace, const KyStorageWaits *waits, Programs *programs)
{
    KyMap numbers = {0};
    KY_ARRAY_RESERVE(programs, 1);
    for (size_t i = 0; i < waits->count; i++) {
        const KyStorageWait *wait = &waits->items[i];
        KyMapEntry *entry = ky_map_insert(&numbers, program_key(trace, wait));
        if (entry->number == 0) {
            KY_ARRAY_PUSH(programs, ((Program){.key = entry->key, .kind = wait->kind}));
            entry->number = programs->count;
        }
        Program *program = &programs->items[entry->number - 1];

        ky_excess_add(&program->excess, wait->span.from_ns, wait->span.to_ns);
        program->lost_ns += wait->span.to_ns - wait->span.from_ns;
        program->longest_ns = KY_MAX(program->longest_ns, wait->span.to_ns - wait->span.from_ns);
    }
    ky_map_clear(&numbers);
    if (programs->count > 1)
        qsort(programs->items, programs->count, sizeof *programs->items, compare_by_loss);
}

/* Takes a map of amounts by value. */
static Chief take_chief(KyMap *amounts)
{
    Chief chief = {.value_count = amounts->count};
    size_t position = 0;
    for (const KyMapEntry *entry; (entry = ky_map_next(amounts, &position));) {
        if ((int64_t)entry->number > chief.amount) {
            chief.value = (uint32_t)entry->key;
            chief.amount = (int64_t)entry->number;
        }
    }
    ky_map_clear(amounts);
    return chief;
}

static bool is_swap(KyScene *scene, const KyStorageWait *wait)
{
    const char *path = ky_trace_text(scene->trace, wait->path);
    return ky_stack_signs(&scene->stacks, wait->span.stack) & KY_SIGN_SWAP ||
           ky_contains_ignoring_case(path, "\\pagefile.sys") ||
           ky_contains_ignoring_case(path, "\\swapfile.sys") ||
           (scene->trace->summary.is_of_linux && wait->rows == KY_ROWS_FAULTS && !wait->path);
}

static void find_chiefs(KyScene *scene, const Program *program, Chief chiefs[ATTRIBUTE_COUNT])
{
    KyMap times[ATTRIBUTE_COUNT] = {0};
    for (size_t i = 0; i < program->waits.count; i++) {
        const KyStorageWait *wait = &program->waits.items[i];
        const uint32_t values[ATTRIBUTE_COUNT] = {
            [THREAD] = wait->span.label,
            [PROCESS] = scene->trace->labels.items[wait->span.label].process,
            [PATH] = wait->path,
            [FUNCTION] = ky_stack_function(&scene->stacks, wait->span.stack),
            [ACCESS] = wait->access,
            [ROWS] = wait->rows,
            [IS_SWAP] = wait->kind == KY_STORAGE_FAULT && is_swap(scene, wait)};
        for (size_t k = 0; k < ATTRIBUTE_COUNT; k++)
            ky_map_insert(&times[k], values[k])->number +=
                (uint64_t)(wait->span.to_ns - wait->span.from_ns);
    }
    for (size_t k = 0; k < ATTRIBUTE_COUNT; k++)
        chiefs[k] = take_chief(&times[k]);
}

static bool is_nearly_all(const Program *program, Chief chief)
{
    return chief.amount >= program->lost_ns - program->lost_ns / 10;
}

static void tell_who(const KyTrace *trace, const Program *program, const Chief *chiefs, KyText *out)
{
    const KyTraceLabel *label = &trace->labels.items[chiefs[THREAD].value];
    const char *process = ky_trace_text(trace, label->process_name);
    if (chiefs[PROCESS].value_count > 1)
        ky_text_printf(out, "%u processes of ", (unsigned)chiefs[PROCESS].value_count);
    else if (is_nearly_all(program, chiefs[THREAD]) && label->thread_name &&
             label->thread_name != label->process_name)
        ky_text_printf(out, "`%s` of ", ky_trace_text(trace, label->thread_name));
    ky_text_printf(out, "`%s`", process);
}

static void tell_wait(KyScene *scene, const Program *program, const Chief *chiefs, KyText *out)
{
    static const char *const accesses[] = {[KY_ACCESS_OTHER] = "for the disk",
                                           [KY_ACCESS_READ] = "to read from disk",
                                           [KY_ACCESS_WRITE] = "to write to disk"};
    const unsigned count = (unsigned)program->waits.count;
    const bool is_unclear = chiefs[ROWS].value == KY_ROWS_RUNS && !chiefs[FUNCTION].value &&
                            program->kind == KY_STORAGE_DISK;
    tell_who(scene->trace, program, chiefs, out);
    ky_text_printf(out, " waited %s ", ky_rough_duration(program->lost_ns).text);
    ky_text_append(out, program->kind == KY_STORAGE_FAULT ? "for hard faults"
                        : program->kind == KY_STORAGE_DISK
                            ? is_unclear ? "uninterruptibly, which is usually for a disk"
                                         : accesses[chiefs[ACCESS].value]
                        : scene->trace->summary.is_of_linux ? "for fsync"
                                                            : "for flushes to disk");
    if (chiefs[FUNCTION].amount * 2 >= program->lost_ns)
        ky_append_function(&scene->stacks, chiefs[FUNCTION].value, chiefs[THREAD].value, out);
    if (count > 1)
        ky_text_printf(out, ": %u waits of up to %s", count,
                       ky_rough_duration(KY_MAX(program->longest_ns, KY_NS_PER_MS / 10)).text);
    ky_text_append(out, ".");

    const bool has_swap = chiefs[IS_SWAP].value;
    const Chief where = chiefs[has_swap ? IS_SWAP : PATH];
    if (!where.value)
        return;
    if (is_nearly_all(program, where))
        ky_text_append(out, " That was on ");
    else
        ky_text_printf(out, " Of that, %s was on ", ky_rough_duration(where.amount).text);
    if (has_swap)
        ky_text_append(out, scene->trace->summary.is_of_linux ? "swap." : "the page file.");
    else
        ky_text_printf(out, "`%s`.", ky_trace_text(scene->trace, where.value));
}

/* By the last of its waits to begin before the span ended. */
static bool was_waiting(const Program *program, const KyTraceSpan *span)
{
    size_t low = 0, high = program->waits.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (program->waits.items[middle].span.from_ns < span->to_ns)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && program->waits.items[low - 1].span.to_ns > span->from_ns;
}

/* The other program that moved the most on the same disks while this one waited. */
static bool tell_rival(const KyTrace *trace, const Program *program, uint32_t name, KyText *out)
{
    KyMap disks = {0}, bytes = {0};
    int64_t own_bytes = 0;
    uint32_t outside = 0;
    for (int pass = 0; pass < 2; pass++) {
        for (size_t i = 0; i < trace->disk_ios.count; i++) {
            const KyTraceDiskIo *io = &trace->disk_ios.items[i];
            if (io->span.label == KY_NONE || trace->labels.items[io->span.label].pid == 0 ||
                !was_waiting(program, &io->span))
                continue;
            const uint32_t owner = trace->labels.items[io->span.label].process_name;
            if (pass == 0 && owner == name) {
                ky_map_insert(&disks, io->disk);
                own_bytes += io->bytes;
            } else if (pass == 1 && owner != name && owner &&
                       (disks.count == 0 || ky_map_find(&disks, io->disk))) {
                ky_map_insert(&bytes, owner)->number += io->bytes;
                if (trace->labels.items[io->span.label].pid == KY_ID_OUTSIDE)
                    outside = owner;
            }
        }
    }
    ky_map_clear(&disks);
    const Chief rival = take_chief(&bytes);

    /* Less than any disk moves in that time cannot have been in the way: 5 MB a second. */
    if (rival.amount < KY_MAX(own_bytes, program->lost_ns / 200))
        return false;
    if (rival.value == outside)
        ky_text_append(out, " Meanwhile tasks outside this PID namespace");
    else
        ky_text_printf(out, " Meanwhile `%s`", ky_trace_text(trace, rival.value));
    ky_text_printf(out, " kept the disk busy with %s.",
                   ky_format_size((uint64_t)rival.amount).text);
    return true;
}

static const char *next_step(const Program *program, const Chief *chiefs, bool has_rival)
{
    if (has_rival)
        return "Run the other program at another time, at a lower I/O priority or on another disk.";
    if (program->kind == KY_STORAGE_FAULT)
        return chiefs[IS_SWAP].value
                   ? "Memory is or was short: find what uses it, or add some."
                   : "Read the file ahead in large pieces, or leave enough memory free to keep it "
                     "cached.";
    if (program->kind == KY_STORAGE_FSYNC)
        return "Flush once for many writes, or from a thread that nothing waits for.";
    if (chiefs[ROWS].value == KY_ROWS_RUNS && !chiefs[PATH].value)
        return "Record again with --profile cpu,waits,disk,files to see which files it waits for.";
    return "Use fewer and larger requests, cache the data, or move it to a faster disk.";
}

static void set_evidence(const KyTrace *trace, const Chief *chiefs, KyFinding *finding)
{
    const uint32_t rows = chiefs[ROWS].value;
    const char *length = rows == KY_ROWS_RUNS ? "duration_ms" : "latency_ms";
    KyQuery *query = &finding->evidence;
    ky_rule_query(query,
                  rows == KY_ROWS_RUNS    ? "thread-states"
                  : rows == KY_ROWS_DISK  ? "disk"
                  : rows == KY_ROWS_FILES ? "files"
                                          : "faults",
                  rows == KY_ROWS_RUNS     ? "process,wait_reason,stack"
                  : rows == KY_ROWS_FAULTS ? "process,path"
                                           : "process,op,path",
                  NULL, finding->from_ns, finding->to_ns);
    ky_query_parse_sort(query, length, NULL);
    const KyTraceLabel *label = &trace->labels.items[chiefs[THREAD].value];
    if (finding->pid == KY_ID_UNKNOWN)
        ky_rule_where(query, "process", KY_OPERATOR_EQUAL,
                      ky_trace_text(trace, label->process_name));
    else
        ky_rule_where_id(query, "pid", finding->pid);
    if (rows == KY_ROWS_RUNS && trace->summary.is_of_linux)
        ky_rule_where(query, "wait_reason", KY_OPERATOR_EQUAL, "Uninterruptible");
    else if (rows == KY_ROWS_RUNS && finding->tid != KY_ID_UNKNOWN)
        ky_rule_where_id(query, "tid", finding->tid);
    if (rows == KY_ROWS_RUNS)
        ky_rule_where(query, "state", KY_OPERATOR_EQUAL, "blocked");
}

static void report(KyScene *scene, const Program *program)
{
    Chief chiefs[ATTRIBUTE_COUNT];
    find_chiefs(scene, program, chiefs);
    const KyTraceLabel *label = &scene->trace->labels.items[chiefs[THREAD].value];
    const uint32_t pid = chiefs[PROCESS].value_count == 1 ? label->pid : KY_ID_UNKNOWN;
    const int64_t from_ns = program->waits.items[0].span.from_ns, to_ns = program->excess.last_ns;

    /* On a fast disk, making the requests takes as long as waiting for them. */
    const int64_t used_ns = pid == KY_ID_UNKNOWN
                                ? 0
                                : ky_absorb_cpu_use(scene->examination, pid, from_ns, to_ns,
                                                    KY_MIN(program->lost_ns, INT64_MAX / 3) * 3);
    KyFinding *finding = ky_finding_add(scene->examination, kind_names[program->kind], from_ns,
                                        to_ns, KY_MAX(program->lost_ns, used_ns));
    finding->pid = pid;
    if (chiefs[PROCESS].value_count == 1 && is_nearly_all(program, chiefs[THREAD]))
        finding->tid = label->tid;
    KyText text = {0};
    tell_wait(scene, program, chiefs, &text);
    const bool has_rival = tell_rival(scene->trace, program, label->process_name, &text);
    finding->text = ky_text_steal(&text);
    finding->next_step = ky_strdup(next_step(program, chiefs, has_rival));
    set_evidence(scene->trace, chiefs, finding);
}

void ky_find_slow_storage(KyScene *scene)
{
    KyStorageWaits waits = {0};
    ky_storage_waits_find(scene, &waits);
    if (ky_cancel_requested(scene->examination->cancel))
        waits.count = 0;
    if (waits.count > 1)
        qsort(waits.items, waits.count, sizeof *waits.items, compare_by_time);
    Programs programs = {0};
    find_programs(scene->trace, &waits, &programs);
    size_t counts[KY_COUNT_OF(kind_names)] = {0};
    for (size_t i = 0; i < programs.count; i++) {
        Program *program = &programs.items[i];
        if (program->excess.peak_ns < MIN_EXCESS_NS || counts[program->kind]++ >= MAX_FINDINGS)
            continue;
        for (size_t k = 0; k < waits.count; k++) {
            if (program_key(scene->trace, &waits.items[k]) == program->key)
                KY_ARRAY_PUSH(&program->waits, waits.items[k]);
        }
        if (program->waits.count > 0)
            report(scene, program);
        KY_ARRAY_CLEAR(&program->waits);
    }
    KY_ARRAY_CLEAR(&programs);
    KY_ARRAY_CLEAR(&waits);
}
