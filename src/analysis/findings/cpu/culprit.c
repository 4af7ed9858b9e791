#include "analysis/findings/cpu/culprit.h"

#define MOST 0.7
#define LEAST_PART 0.1 /* of the heaviest thread, to be counted with it */

typedef uint64_t (*KeyOf)(const KyTrace *trace, uint32_t thread);

static const KyTraceProcess *process_of(const KyTrace *trace, uint32_t thread)
{
    return &trace->processes.items[trace->threads.items[thread].process];
}

static uint64_t name_key(const KyTrace *trace, uint32_t thread)
{
    return process_of(trace, thread)->name;
}

static uint64_t process_key(const KyTrace *trace, uint32_t thread)
{
    return trace->threads.items[thread].process;
}

static uint64_t thread_key(const KyTrace *trace, uint32_t thread)
{
    (void)trace;
    return thread;
}

static int compare_shares(const void *a, const void *b)
{
    const KyShare *first = a, *second = b;
    if (first->cores != second->cores)
        return first->cores > second->cores ? -1 : 1;
    return (first->thread > second->thread) - (first->thread < second->thread);
}

double ky_shares_sum(const KyShares *shares)
{
    double sum = 0;
    for (size_t i = 0; i < shares->count; i++)
        sum += shares->items[i].cores;
    return sum;
}

/* One of its threads and its sum. `gained` is the sum of all groups that gained. */
static KyShare find_heaviest_group(const KyTrace *trace, const KyShares *shares, KeyOf key_of,
                                   double *gained)
{
    KyMap places = {0};
    KyShares groups = {0};
    KY_ARRAY_RESERVE(&groups, 1);
    for (size_t i = 0; i < shares->count; i++) {
        KyMapEntry *place = ky_map_insert(&places, key_of(trace, shares->items[i].thread));
        if (place->number == 0) {
            KY_ARRAY_PUSH(&groups, (KyShare){shares->items[i].thread, 0});
            place->number = groups.count;
        }
        groups.items[place->number - 1].cores += shares->items[i].cores;
    }
    KyShare best = {0};
    *gained = 0;
    for (size_t i = 0; i < groups.count; i++) {
        *gained += KY_MAX(groups.items[i].cores, 0);
        best = groups.items[i].cores > best.cores ? groups.items[i] : best;
    }
    ky_map_clear(&places);
    KY_ARRAY_CLEAR(&groups);
    return best;
}

/* Keeps only the group that gained most, if that is most of what all groups gained. */
static bool narrow(const KyTrace *trace, KyShares *shares, KeyOf key_of)
{
    double gained;
    const KyShare best = find_heaviest_group(trace, shares, key_of, &gained);
    if (best.cores <= 0 || best.cores < MOST * gained)
        return false;

    size_t count = 0;
    for (size_t i = 0; i < shares->count; i++) {
        if (key_of(trace, shares->items[i].thread) == key_of(trace, best.thread))
            shares->items[count++] = shares->items[i];
    }
    shares->count = count;
    return true;
}

static void find_processes(const KyLoad *load, KyCulprit *culprit)
{
    KyMap processes = {0};
    const uint32_t first = culprit->shares.items[0].thread;
    culprit->parent = ky_load_kin(load, first)->parent;
    bool has_one_parent = true, has_one_head = true;
    for (size_t i = 0; i < culprit->shares.count; i++) {
        const uint32_t thread = culprit->shares.items[i].thread;
        ky_map_insert(&processes, process_key(load->trace, thread));
        has_one_parent &= ky_load_kin(load, thread)->parent == culprit->parent;
        has_one_head &= ky_load_kin(load, thread)->head == ky_load_kin(load, first)->head &&
                        process_of(load->trace, thread)->life.start_ns > 0;
    }
    if (!has_one_parent) {
        /* A head stands for its namesakes too, so it is named without its pid. */
        culprit->parent = has_one_head ? ky_load_kin(load, first)->head : KY_NONE;
    }
    culprit->process_count = processes.count;
    ky_map_clear(&processes);
}

KyCulprit ky_culprit_take(const KyLoad *load, KyShares *shares)
{
    KyCulprit culprit = {.shares = *shares, .parent = KY_NONE};
    *shares = (KyShares){0};
    shares = &culprit.shares;
    culprit.has_one_name = narrow(load->trace, shares, name_key);
    const bool is_one_process = culprit.has_one_name && narrow(load->trace, shares, process_key);
    if (is_one_process)
        narrow(load->trace, shares, thread_key);
    if (shares->count > 1)
        qsort(shares->items, shares->count, sizeof *shares->items, compare_shares);
    const double least =
        is_one_process && shares->count > 0 ? LEAST_PART * shares->items[0].cores : 0;
    while (shares->count > 0 && shares->items[shares->count - 1].cores <= least)
        shares->count--;
    if (shares->count > 0)
        find_processes(load, &culprit);
    return culprit;
}

KyCulprit ky_culprit_take_heaviest(const KyLoad *load, KyShares *shares)
{
    double gained;
    const KyShare best = find_heaviest_group(load->trace, shares, name_key, &gained);
    KyShares taken = {0};
    size_t count = 0;
    for (size_t i = 0; i < shares->count; i++) {
        const KyShare share = shares->items[i];
        if (best.cores > 0 &&
            name_key(load->trace, share.thread) == name_key(load->trace, best.thread))
            KY_ARRAY_PUSH(&taken, share);
        else
            shares->items[count++] = share;
    }
    shares->count = count;
    return ky_culprit_take(load, &taken);
}

void ky_culprit_clear(KyCulprit *culprit)
{
    KY_ARRAY_CLEAR(&culprit->shares);
}

bool ky_culprit_is_like(const KyLoad *load, const KyCulprit *a, const KyCulprit *b)
{
    const uint32_t first = a->shares.items[0].thread, second = b->shares.items[0].thread;
    if (!a->has_one_name || !b->has_one_name)
        return a->has_one_name == b->has_one_name && a->parent == b->parent;
    return name_key(load->trace, first) == name_key(load->trace, second) &&
           load->trace->threads.items[first].name == load->trace->threads.items[second].name;
}

bool ky_culprit_has(const KyCulprit *culprit, uint32_t thread)
{
    for (size_t i = 0; i < culprit->shares.count; i++) {
        if (culprit->shares.items[i].thread == thread)
            return true;
    }
    return false;
}

/* A thread that was given no name has its process's, which Linux cuts short. */
static const char *own_name(const KyTrace *trace, uint32_t thread)
{
    const char *name = ky_trace_text(trace, trace->threads.items[thread].name);
    const char *process = ky_trace_text(trace, process_of(trace, thread)->name);
    const bool is_cut = strlen(name) == 15 && ky_has_prefix(process, name);
    return !*name || is_cut || strcmp(name, process) == 0 ? NULL : name;
}

static bool has_siblings(const KyTrace *trace, const KyTraceThread *thread)
{
    for (size_t i = 0; i < trace->threads.count; i++) {
        if (trace->threads.items[i].process == thread->process &&
            trace->threads.items[i].tid != thread->tid)
            return true;
    }
    return false;
}

static void describe_threads(const KyTrace *trace, const KyShares *shares, KyText *out)
{
    const KyTraceThread *first = &trace->threads.items[shares->items[0].thread];
    const KyTraceProcess *process = process_of(trace, shares->items[0].thread);
    const char *name = own_name(trace, shares->items[0].thread);
    const bool is_first_word = out->count < 2 || out->items[out->count - 2] == '.';
    bool has_one_name = true;
    for (size_t i = 1; i < shares->count; i++)
        has_one_name &= trace->threads.items[shares->items[i].thread].name == first->name;

    if (ky_is_sum_id(process->pid)) {
        ky_text_append(out, is_first_word ? "Many light processes" : "many light processes");
        return;
    }
    if (shares->count == 1 && ky_is_sum_id(first->tid))
        ky_text_append(out, is_first_word ? "Many light threads of " : "many light threads of ");
    else if (shares->count > 1 && name)
        ky_text_printf(out, has_one_name ? "%zu `%s` threads of " : "%zu threads like `%s` of ",
                       shares->count, name);
    else if (shares->count > 1)
        ky_text_printf(out, "%zu threads of ", shares->count);
    else if (name)
        ky_text_printf(out, "%s `%s` of ", is_first_word ? "Thread" : "thread", name);
    else if (first->tid != process->pid)
        ky_text_printf(out, "%s %u of ", is_first_word ? "Thread" : "thread", first->tid);
    else if (has_siblings(trace, first))
        ky_text_printf(out, "%s main thread of ", is_first_word ? "The" : "the");
    ky_text_printf(out, "`%s` (pid %u)", ky_trace_text(trace, process->name), process->pid);
}

void ky_culprit_describe(const KyLoad *load, const KyCulprit *culprit, KyText *out)
{
    const KyTrace *trace = load->trace;
    if (culprit->process_count == 1) {
        describe_threads(trace, &culprit->shares, out);
        return;
    }
    const char *name =
        ky_trace_text(trace, process_of(trace, culprit->shares.items[0].thread)->name);
    ky_text_printf(out, culprit->has_one_name ? "%zu `%s` processes" : "%zu processes such as `%s`",
                   culprit->process_count, name);
    if (culprit->parent != KY_NONE)
        ky_text_printf(out, " under `%s`",
                       ky_trace_text(trace, trace->processes.items[culprit->parent].name));
}

void ky_culprit_blame(const KyLoad *load, const KyCulprit *culprit, KyFinding *finding)
{
    const uint32_t thread = culprit->shares.items[0].thread;
    if (culprit->process_count == 1)
        finding->pid = process_of(load->trace, thread)->pid;
    else if (culprit->parent != KY_NONE)
        finding->pid = load->trace->processes.items[culprit->parent].pid;
    if (culprit->shares.count == 1)
        finding->tid = load->trace->threads.items[thread].tid;
}

void ky_culprit_filter(const KyLoad *load, const KyCulprit *culprit, KyQuery *query)
{
    const uint32_t thread = culprit->shares.items[0].thread;
    const KyTraceProcess *process = process_of(load->trace, thread);
    if (culprit->shares.count == 1)
        ky_rule_where_id(query, "tid", load->trace->threads.items[thread].tid);
    else if (culprit->process_count == 1)
        ky_rule_where_id(query, "pid", process->pid);
    else if (culprit->has_one_name)
        ky_rule_where(query, "process", KY_OPERATOR_EQUAL,
                      ky_trace_text(load->trace, process->name));
    else
        ky_rule_where(query, "pid", KY_OPERATOR_NOT_EQUAL, "0");
}
