#include "analysis/process_tree.h"

#include "analysis/tables.h"
#include "table/sort.h"

/* A poll rounds a start down, and the ends of a parent and its last child come in either order. */
#define SLACK_NS (25 * KY_NS_PER_MS)

enum { SIGNAL_EXIT_BASE = 128, SIGNAL_COUNT = 64 };

static int compare_starts(const void *trace, uint32_t a, uint32_t b)
{
    const KyTraceProcess *processes = ((const KyTrace *)trace)->processes.items;
    const int64_t left = processes[a].life.start_ns, right = processes[b].life.start_ns;
    return (left > right) - (left < right);
}

static int compare_pids(const void *trace, uint32_t a, uint32_t b)
{
    const KyTraceProcess *processes = ((const KyTrace *)trace)->processes.items;
    if (processes[a].pid != processes[b].pid)
        return processes[a].pid < processes[b].pid ? -1 : 1;
    return compare_starts(trace, a, b);
}

/* The process that had the parent's pid when the child started. Windows keeps the pid of a parent
 * that is long gone, and gives it to others. */
static uint32_t find_parent(const KyTrace *trace, const uint32_t *by_pid, size_t count,
                            const KyTraceProcess *child)
{
    const int64_t start_ns = child->life.start_ns;
    const int64_t latest_ns = start_ns == KY_NULL ? KY_NULL : ky_cell_add(start_ns, SLACK_NS);
    size_t low = 0;
    for (size_t high = count; low < high;) {
        const size_t middle = low + (high - low) / 2;
        const KyTraceProcess *other = &trace->processes.items[by_pid[middle]];
        if (other->pid < child->parent_pid ||
            (other->pid == child->parent_pid && other->life.start_ns <= latest_ns))
            low = middle + 1;
        else
            high = middle;
    }
    const KyTraceProcess *parent = low > 0 ? &trace->processes.items[by_pid[low - 1]] : NULL;
    if (!parent || parent->pid != child->parent_pid ||
        (parent->life.end_ns != KY_NULL && ky_cell_add(parent->life.end_ns, SLACK_NS) < start_ns))
        return KY_NONE;
    return by_pid[low - 1];
}

/* By the trace's rows. */
typedef struct {
    uint32_t parent, first_child, next_sibling;
    bool is_placed;
} Link;

static uint32_t place(KyProcessTree *tree, Link *links, uint32_t row, uint32_t parent)
{
    const KyLifetime *life = &tree->trace->processes.items[row].life;
    const int64_t duration_ns = KY_MAX(tree->trace->summary.duration_ns, 0);
    const int64_t from_ns = KY_MIN(KY_MAX(life->start_ns, 0), duration_ns);
    const int64_t to_ns = life->end_ns == KY_NULL ? duration_ns : KY_MIN(life->end_ns, duration_ns);
    links[row].is_placed = true;
    tree->nodes[tree->count] =
        (KyProcessNode){.process = row,
                        .parent = parent,
                        .job = KY_NONE,
                        .depth = parent == KY_NONE ? 0 : tree->nodes[parent].depth + 1,
                        .from_ns = from_ns,
                        .to_ns = KY_MAX(from_ns, to_ns),
                        .cpu_ns = KY_NULL};
    return tree->count++;
}

/* It does not recurse, as a chain of processes can be of any length. */
static void place_branch(KyProcessTree *tree, Link *links, uint32_t root)
{
    for (uint32_t node = place(tree, links, root, KY_NONE); node != KY_NONE;) {
        Link *link = &links[tree->nodes[node].process];
        const uint32_t child = link->first_child;
        if (child == KY_NONE) {
            tree->nodes[node].end = tree->count;
            node = tree->nodes[node].parent;
            continue;
        }
        link->first_child = links[child].next_sibling;
        if (!links[child].is_placed)
            node = place(tree, links, child, node);
    }
}

static void place_all(KyProcessTree *tree)
{
    const KyTrace *trace = tree->trace;
    uint32_t *by_start = ky_alloc(trace->processes.count, sizeof *by_start);
    uint32_t *by_pid = ky_alloc(trace->processes.count, sizeof *by_pid);
    Link *links = ky_alloc(trace->processes.count, sizeof *links);
    size_t count = 0;
    for (uint32_t row = 0; row < trace->processes.count; row++) {
        const uint32_t pid = trace->processes.items[row].pid;
        links[row].first_child = KY_NONE;
        if (pid != 0 && pid != KY_ID_OUTSIDE) {
            by_start[count] = row;
            by_pid[count++] = row;
        }
    }
    ky_sort_rows(by_start, count, compare_starts, trace, NULL);
    ky_sort_rows(by_pid, count, compare_pids, trace, NULL);
    for (size_t i = count; i-- > 0;) {
        Link *link = &links[by_start[i]];
        link->parent = find_parent(trace, by_pid, count, &trace->processes.items[by_start[i]]);
        if (link->parent != KY_NONE) {
            link->next_sibling = links[link->parent].first_child;
            links[link->parent].first_child = by_start[i];
        }
    }
    /* What is left after the roots' branches are circles of reused pids. */
    for (int takes_any = 0; takes_any <= 1; takes_any++) {
        for (size_t i = 0; i < count; i++) {
            const Link *link = &links[by_start[i]];
            if (!link->is_placed && (takes_any || link->parent == KY_NONE))
                place_branch(tree, links, by_start[i]);
        }
    }
    free(by_start);
    free(by_pid);
    free(links);
}

/* A trace does not tell whom a parent waits for. But it has not waited for a child that outlives
 * it, or that stays beside the others until it is killed or the trace ends. */
static void mark_background(KyProcessTree *tree, uint32_t node)
{
    const KyProcessNode *parent = &tree->nodes[node];
    int64_t reach_ns = -1, last_end_ns = -1;
    KY_FOR_EACH_CHILD (i, tree, node)
        last_end_ns =
            ky_node_has_ended(tree, i) ? KY_MAX(last_end_ns, tree->nodes[i].to_ns) : last_end_ns;
    KY_FOR_EACH_CHILD (i, tree, node) {
        KyProcessNode *child = &tree->nodes[i];
        const bool has_company =
            reach_ns > child->from_ns ||
            (child->end < parent->end && tree->nodes[child->end].from_ns < child->to_ns);
        const bool stays =
            !ky_node_has_ended(tree, i) && last_end_ns > child->from_ns &&
            child->from_ns - parent->from_ns <= (parent->to_ns - parent->from_ns) / 10;
        const bool outlives =
            ky_node_has_ended(tree, node) &&
            (!ky_node_has_ended(tree, i) || child->to_ns - parent->to_ns > SLACK_NS);
        child->is_background = outlives || stays || (has_company && ky_node_was_killed(tree, i)) ||
                               ky_equal_ignoring_case(ky_node_name(tree, i), "conhost.exe");
        reach_ns = KY_MAX(reach_ns, child->to_ns);
    }
}

static void measure(KyProcessTree *tree, uint32_t node, int64_t from_ns, int64_t to_ns)
{
    KyProcessNode *parent = &tree->nodes[node];
    from_ns = KY_MAX(from_ns, parent->from_ns);
    to_ns = KY_MIN(to_ns, parent->to_ns);
    parent->own_ns = parent->wall_ns = to_ns > from_ns ? to_ns - from_ns : 0;
    KY_FOR_EACH_CHILD (i, tree, node) {
        const KyProcessNode *child = &tree->nodes[i];
        const int64_t start_ns = KY_MAX(from_ns, child->from_ns);
        const int64_t end_ns = KY_MIN(to_ns, child->to_ns);
        if (!child->is_background && end_ns > start_ns) {
            parent->own_ns -= end_ns - start_ns;
            from_ns = end_ns;
        }
    }
}

void ky_process_tree_init(KyProcessTree *tree, const KyTrace *trace, int64_t from_ns, int64_t to_ns)
{
    *tree = (KyProcessTree){.trace = trace,
                            .nodes = ky_alloc(trace->processes.count, sizeof *tree->nodes)};
    place_all(tree);
    for (uint32_t node = 0; node < tree->count; node++) {
        mark_background(tree, node);
        measure(tree, node, from_ns, to_ns);
    }
    ky_process_tree_find_jobs(tree);
}

void ky_process_tree_add_cpu(KyProcessTree *tree, int64_t from_ns, int64_t to_ns)
{
    KyCell *times_ns = ky_process_cpu_times(tree->trace, from_ns, to_ns);
    for (uint32_t node = 0; node < tree->count; node++)
        tree->nodes[node].cpu_ns = times_ns[tree->nodes[node].process];
    free(times_ns);
}

void ky_process_tree_clear(KyProcessTree *tree)
{
    free(tree->nodes);
    *tree = (KyProcessTree){0};
}

void ky_node_command(const KyProcessTree *tree, uint32_t node, KyText *out)
{
    const char *command = ky_trace_text(tree->trace, ky_node_process(tree, node)->command);
    const bool is_quoted = *command == '"';
    const char *program = command + is_quoted;
    const char *end = program + strcspn(program, is_quoted ? "\"" : " ");
    for (const char *at = program; at + 1 < end; at++)
        program = *at == '/' || *at == '\\' ? at + 1 : program;
    ky_text_append_bytes(out, program, (size_t)(end - program));
    ky_text_append(out, end > program ? end + (is_quoted && *end) : ky_node_name(tree, node));
}

bool ky_node_is_standing(const KyProcessTree *tree, uint32_t node)
{
    return ky_node_process(tree, node)->life.start_ns == KY_NULL && !ky_node_has_ended(tree, node);
}

bool ky_node_was_killed(const KyProcessTree *tree, uint32_t node)
{
    const KyCell code = ky_node_process(tree, node)->exit_code;
    return tree->trace->summary.is_of_linux && code > SIGNAL_EXIT_BASE &&
           code <= SIGNAL_EXIT_BASE + SIGNAL_COUNT;
}
