/* The rule `commands`: which commands took a build's or a script's time. */
#include "analysis/findings/work/job_shape.h"
#include "analysis/findings/work/work.h"

/* A finding that covers this much of a command's life says no more than that the command ran. */
#define MOST 0.7
#define SLACK_NS (100 * KY_NS_PER_MS)

enum { ROOT_BYTES = 60, COMMAND_BYTES = 100, NAMED_PROGRAMS = 3, LEAST_PERCENT = 3 };

/* The node of the job's branch that a finding blames, or KY_NONE. */
static uint32_t find_blamed(const KyJobShape *job, const KyFinding *finding)
{
    const KyProcessNode *nodes = job->tree->nodes;
    for (uint32_t i = nodes[job->root].end; i-- > job->root;) {
        if (ky_node_process(job->tree, i)->pid == finding->pid &&
            nodes[i].from_ns <=
                finding->from_ns + (finding->to_ns - finding->from_ns) / 2 + SLACK_NS &&
            nodes[i].to_ns >= finding->from_ns)
            return i;
    }
    return KY_NONE;
}

static bool is_during(const KyJobShape *job, const KyFinding *finding)
{
    return ky_finding_share_within(finding, job->from_ns, job->to_ns) >= 0.5;
}

/* It grows until it is done, and then gives it all back. */
static bool is_compiler(const char *name)
{
    static const char *const patterns[] = {"cc1*",   "lto1*",    "clang*",  "rustc*",  "ld",
                                           "ld.*",   "mold",     "javac*",  "compile", "link",
                                           "cl.exe", "link.exe", "csc.exe", NULL};
    return ky_name_matches_any(name, patterns);
}

static bool restates(const KyJobShape *job, const KyFinding *finding)
{
    const bool is_growth = ky_finding_is(finding, "memory-growth");
    if (!is_during(job, finding) ||
        !(ky_finding_is_of_cpu_use(finding) || ky_finding_is(finding, "stall") || is_growth))
        return false;
    /* A spike of many processes blames none, and the job must have used that much itself. */
    if (finding->pid == KY_ID_UNKNOWN)
        return ky_finding_is_of_cpu_use(finding) && job->cpu_ns >= finding->cost_ns / 2;
    const uint32_t blamed = find_blamed(job, finding);
    if (blamed == KY_NONE)
        return false;
    const KyProcessNode *node = &job->tree->nodes[blamed];
    if (is_growth)
        return is_compiler(ky_node_name(job->tree, blamed)) && ky_node_has_ended(job->tree, blamed);
    return node->own_ns < node->wall_ns / 2 ||
           (double)(finding->to_ns - finding->from_ns + SLACK_NS) >= MOST * (double)node->wall_ns;
}

/* Whether another finding says what is wrong with the job's one program. */
static bool gives_way(const KyJobShape *job, const KyFindings *findings)
{
    for (size_t i = 0; job->kind != KY_JOB_STEPS && i < findings->count; i++) {
        const KyFinding *finding = &findings->items[i];
        if (!is_during(job, finding) || ky_finding_is(finding, "commands") ||
            (job->kind == KY_JOB_ONE_STEP && restates(job, finding)))
            continue;
        if (finding->pid == KY_ID_UNKNOWN ? !ky_node_is_build_tool(job->tree, job->root)
                                          : find_blamed(job, finding) != KY_NONE)
            return true;
    }
    return false;
}

/* A long one keeps both its ends, since what tells commands apart is often last. Returns whether
 * it is whole. */
static bool quote_command(const KyProcessTree *tree, uint32_t node, size_t most_bytes, KyText *out)
{
    KyText command = {0};
    ky_node_command(tree, node, &command);
    const char *text = ky_text_string(&command);
    size_t head = command.count, tail = command.count;
    if (command.count > most_bytes) {
        head = most_bytes / 3 * 2;
        tail = command.count - most_bytes / 3;
    }
    while (head > 0 && (text[head] & 0xC0) == 0x80)
        head--;
    while ((text[tail] & 0xC0) == 0x80)
        tail++;
    ky_text_printf(out, "`%.*s%s%s`", (int)head, text, head < tail ? "..." : "", text + tail);
    ky_text_clear(&command);
    return head == tail;
}

static void describe_whole(const KyJobShape *job, KyText *out)
{
    const double wall_ns = (double)job->wall_ns;
    quote_command(job->tree, job->root, ROOT_BYTES, out);
    ky_text_printf(out, " ran %zu command%s in %s, ", job->commands.count,
                   job->commands.count == 1 ? "" : "s", ky_rough_duration(job->wall_ns).text);
    if ((double)job->own_ns < 1.05 * wall_ns)
        ky_text_append(out, "one at a time");
    else
        ky_text_printf(out, "%s at a time on average",
                       ky_format_fixed((double)job->own_ns / wall_ns, 1).text);
    const unsigned core_count = job->tree->trace->summary.logfile.processor_count;
    if (job->cpu_ns != KY_NULL && core_count > 0)
        ky_text_printf(out, ", and kept %s of %u core%s busy",
                       ky_format_number((double)job->cpu_ns / wall_ns, 1).text, core_count,
                       core_count == 1 ? "" : "s");
    ky_text_append(out, ".");
}

static bool mostly_waited(const KyProcessNode *node)
{
    return node->cpu_ns != KY_NULL && node->cpu_ns < ky_node_busy_ns(node) / 5;
}

static void describe_slowest(const KyJobShape *job, KyText *out)
{
    const KyProcessNode *node = &job->tree->nodes[job->slowest];
    if (job->slowest == job->root) {
        if (node->own_ns >= job->wall_ns / 4)
            ky_text_printf(out, " It took %s itself, more than any of them.",
                           ky_rough_duration(node->own_ns).text);
        return;
    }
    ky_text_append(out, " The slowest was ");
    /* Such is a compiler's inner program, and people know the command that started it. */
    if (!quote_command(job->tree, job->slowest, COMMAND_BYTES, out) && node->parent != job->root) {
        ky_text_append(out, " under ");
        quote_command(job->tree, node->parent, COMMAND_BYTES, out);
    }
    ky_text_printf(out, ", with %s%s.", ky_rough_duration(ky_node_busy_ns(node)).text,
                   mostly_waited(node) && !ky_node_is_sleep(job->tree, job->slowest)
                       ? ", most of it waiting"
                       : "");
}

typedef struct {
    uint32_t name;
    size_t count;
    int64_t own_ns;
} Program;

static int compare_programs(const void *a, const void *b)
{
    const Program *first = a, *second = b;
    if (first->own_ns != second->own_ns)
        return first->own_ns > second->own_ns ? -1 : 1;
    return (first->name > second->name) - (first->name < second->name);
}

static void describe_programs(const KyJobShape *job, KyText *out)
{
    Program *programs = ky_alloc(job->commands.count, sizeof *programs);
    KyMap places = {0}; /* by name, plus one */
    for (size_t i = 0; i < job->commands.count; i++) {
        const uint32_t node = job->commands.items[i], name = job->tree->nodes[node].name;
        KyMapEntry *place = ky_map_insert(&places, name);
        place->number = place->number ? place->number : places.count;
        Program *program = &programs[place->number - 1];
        *program =
            (Program){name, program->count + 1,
                      ky_cell_add(program->own_ns, ky_node_busy_ns(&job->tree->nodes[node]))};
    }
    qsort(programs, places.count, sizeof *programs, compare_programs);
    size_t count = 1;
    while (count < KY_MIN(places.count, NAMED_PROGRAMS) &&
           programs[count].own_ns >= job->own_ns / 100 * LEAST_PERCENT)
        count++;
    for (size_t i = 0; i < count && (count > 1 || programs[0].count > 1); i++) {
        ky_text_printf(out, "%s`%s`%s",
                       i == 0          ? " "
                       : i + 1 < count ? ", "
                                       : " and ",
                       ky_trace_text(job->tree->trace, programs[i].name), i == 0 ? " ran" : "");
        if (programs[i].count == 1)
            ky_text_append(out, " once");
        else
            ky_text_printf(out, " %zu times", programs[i].count);
        ky_text_printf(out, " for %s%s", ky_rough_duration(programs[i].own_ns).text,
                       i + 1 == count ? "." : "");
    }
    free(programs);
    ky_map_clear(&places);
}

static char *suggest(const KyJobShape *job)
{
    const KyProcessNode *slowest = &job->tree->nodes[job->slowest];
    const char *name = ky_node_name(job->tree, job->slowest);
    const unsigned pid = ky_node_process(job->tree, job->slowest)->pid;
    const unsigned core_count = job->tree->trace->summary.logfile.processor_count;
    if (ky_node_busy_ns(slowest) < job->wall_ns / 4)
        return ky_strdup(job->own_ns / job->wall_ns < core_count / 2 + (core_count == 2)
                             ? "No one command dominates, so run more of them at once."
                             : "No one command dominates, so run fewer, or cache their results.");
    if (ky_node_is_sleep(job->tree, job->slowest))
        return ky_strdup("Shorten that pause, or wait for the event itself in its place.");
    return ky_strdup_printf(mostly_waited(slowest)
                                ? "See what `%s` (pid %u) waits for, or start it earlier, beside "
                                  "the other commands."
                                : "Open the flame graph of `%s` (pid %u), or split up its work.",
                            name, pid);
}

static void drop_restatements(KyExamination *examination, const KyJobShape *job)
{
    for (size_t i = examination->findings->count; job->kind != KY_JOB_WRAPPER && i-- > 0;) {
        if (restates(job, &examination->findings->items[i]))
            ky_finding_drop(examination, i);
    }
}

/* The time for which its commands queued for a core is in their times, and must count once. */
static void discount_queueing(KyExamination *examination, const KyJobShape *job)
{
    int64_t idle_ns = job->own_ns - KY_MAX(job->cpu_ns, 0) - job->asleep_ns;
    for (size_t i = 0; i < examination->findings->count && idle_ns > 0; i++) {
        KyFinding *finding = &examination->findings->items[i];
        if (ky_finding_is(finding, "too-few-cores") && is_during(job, finding)) {
            const int64_t shared_ns = KY_MIN(finding->cost_ns, idle_ns);
            finding->cost_ns -= shared_ns;
            idle_ns -= shared_ns;
        }
    }
}

/* Whether another finding tells why a script's commands were held up for much of its time. */
static bool is_explained(const KyJobShape *job, const KyFindings *findings)
{
    const int64_t idle_ns = job->own_ns - KY_MAX(job->cpu_ns, 0) - job->asleep_ns;
    for (size_t i = 0; i < findings->count && !ky_node_is_build_tool(job->tree, job->root); i++) {
        const KyFinding *finding = &findings->items[i];
        if (!is_during(job, finding) || finding->cost_ns < job->wall_ns / 4 ||
            ky_finding_is(finding, "commands") || ky_finding_is(finding, "too-few-cores"))
            continue;
        if (finding->pid == KY_ID_UNKNOWN ? idle_ns >= finding->cost_ns / 2
                                          : find_blamed(job, finding) != KY_NONE)
            return true;
    }
    return false;
}

static void add_finding(KyExamination *examination, const KyJobShape *job)
{
    drop_restatements(examination, job);
    const int64_t cost_ns = is_explained(job, examination->findings) ? 0 : job->own_ns;
    discount_queueing(examination, job);
    KyFinding *finding = ky_finding_add(examination, "commands", job->from_ns, job->to_ns, cost_ns);
    KyText text = {0};
    describe_whole(job, &text);
    describe_slowest(job, &text);
    describe_programs(job, &text);
    finding->text = ky_text_steal(&text);
    finding->next_step = suggest(job);
    finding->pid = ky_node_process(job->tree, job->root)->pid;
    ky_rule_query(&finding->evidence, "process-tree", NULL,
                  "pid,start_ms,end_ms,wall_ms,own_ms,cpu_ms,tree", job->from_ns, job->to_ns);
    ky_rule_where_id(&finding->evidence, "job_pid", finding->pid);
}

static int compare_jobs(const void *a, const void *b)
{
    const KyJobShape *first = a, *second = b;
    if (first->own_ns != second->own_ns)
        return first->own_ns > second->own_ns ? -1 : 1;
    return (first->root > second->root) - (first->root < second->root);
}

void ky_find_commands(KyExamination *examination)
{
    KyProcessTree tree;
    ky_process_tree_init(&tree, examination->trace, examination->from_ns, examination->to_ns);
    KY_ARRAY(KyJobShape) jobs = {0};
    bool has_cpu = false;
    for (uint32_t i = 0; i < tree.count && !ky_cancel_requested(examination->cancel); i++) {
        if (tree.nodes[i].job != i || tree.nodes[i].wall_ns == 0)
            continue;
        if (!has_cpu)
            ky_process_tree_add_cpu(&tree, examination->from_ns, examination->to_ns);
        has_cpu = true;
        KyJobShape job;
        ky_job_shape_init(&job, &tree, i, examination->from_ns, examination->to_ns);
        if (job.kind >= KY_JOB_WRAPPER && !gives_way(&job, examination->findings))
            KY_ARRAY_PUSH(&jobs, job);
        else
            ky_job_shape_clear(&job);
    }
    if (jobs.count > 1)
        qsort(jobs.items, jobs.count, sizeof *jobs.items, compare_jobs);
    for (size_t i = 0; i < jobs.count; i++) {
        if (i < KY_WORK_MOST_OF_A_KIND)
            add_finding(examination, &jobs.items[i]);
        ky_job_shape_clear(&jobs.items[i]);
    }
    KY_ARRAY_CLEAR(&jobs);
    ky_process_tree_clear(&tree);
}
