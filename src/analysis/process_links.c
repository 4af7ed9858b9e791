/* Finds each process's parent, and puts them all in tree order. */
#include "analysis/process_tree.h"
#include "base/number.h"
#include "table/sort.h"

#define SLACK_NS (25 * KY_NS_PER_MS) /* a poll rounds a start down */

/* A launcher that soon turns into the real program is not worth a node of its own. */
#define SHORTEST_SHELL_NS (400 * KY_NS_PER_MS)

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

/* One for each of the trace's processes, and then one for the last program of each. */
typedef struct {
    uint32_t parent, first_child, next_sibling;
    bool is_placed;
    const KyTraceImage *program, *former_program;
    bool is_split;
} Link;

/* An exec unloads every image, and the first to be loaded after it is the program. */
static void find_programs(const KyTrace *trace, Link *links)
{
    for (size_t i = 0; trace->summary.is_of_linux && i < trace->images.count; i++) {
        const KyTraceImage *image = &trace->images.items[i];
        Link *link = &links[image->process];
        if (!link->program || (link->program->life.end_ns != KY_NULL &&
                               link->program->life.end_ns <= image->life.start_ns)) {
            link->former_program = link->program;
            link->program = image;
        }
    }
}

static KyLifetime life_within(const KyTrace *trace, KyLifetime life)
{
    const int64_t duration_ns = KY_MAX(trace->summary.duration_ns, 0);
    const int64_t from_ns = KY_MIN(KY_MAX(life.start_ns, 0), duration_ns);
    const int64_t to_ns = life.end_ns == KY_NULL ? duration_ns : KY_MIN(life.end_ns, duration_ns);
    return (KyLifetime){from_ns, KY_MAX(from_ns, to_ns)};
}

static bool was_a_shell(const KyTrace *trace, const Link *link, uint32_t row,
                        int64_t child_start_ns)
{
    if (!link->former_program || child_start_ns >= link->program->life.start_ns)
        return false;
    const KyLifetime life = life_within(trace, trace->processes.items[row].life);
    return link->program->life.start_ns - life.start_ns >=
           KY_MAX(SHORTEST_SHELL_NS, (life.end_ns - life.start_ns) / 10);
}

static uint32_t place(KyProcessTree *tree, Link *links, uint32_t index, uint32_t parent)
{
    const KyTrace *trace = tree->trace;
    const uint32_t row = index % (uint32_t)trace->processes.count;
    const KyTraceProcess *process = &trace->processes.items[row];
    const int64_t start_ns =
        index == row ? process->life.start_ns : links[row].program->life.start_ns;
    const KyLifetime life = life_within(trace, (KyLifetime){start_ns, process->life.end_ns});
    const bool is_shell = links[index].is_split;
    links[index].is_placed = true;
    tree->nodes[tree->count] = (KyProcessNode){
        .process = row,
        .name = is_shell ? ky_trace_module(trace, links[row].former_program->module)->name
                         : process->name,
        .command = is_shell ? 0 : process->command,
        .parent = parent,
        .job = KY_NONE,
        .depth = parent == KY_NONE ? 0 : tree->nodes[parent].depth + 1,
        .has_started = start_ns != KY_NULL,
        .from_ns = life.start_ns,
        .to_ns = life.end_ns,
        .cpu_ns = KY_NULL};
    return tree->count++;
}

/* It does not recurse, as a chain of processes can be of any length. */
static void place_branch(KyProcessTree *tree, Link *links, uint32_t index)
{
    for (uint32_t node = place(tree, links, index, KY_NONE); node != KY_NONE;) {
        const uint32_t child = links[index].first_child;
        if (child == KY_NONE) {
            tree->nodes[node].end = tree->count;
            node = tree->nodes[node].parent;
            index = links[index].parent;
            continue;
        }
        links[index].first_child = links[child].next_sibling;
        if (!links[child].is_placed)
            node = place(tree, links, index = child, node);
    }
}

static void put_first(Link *links, uint32_t parent, uint32_t child)
{
    links[child].parent = parent;
    links[child].next_sibling = links[parent].first_child;
    links[parent].first_child = child;
}

/* Returns how many shells it has split from their last programs. */
static size_t link_children(const KyTrace *trace, Link *links, const uint32_t *by_start,
                            size_t count)
{
    const uint32_t row_count = (uint32_t)trace->processes.count;
    uint32_t *by_pid = memcpy(ky_alloc(count, sizeof *by_pid), by_start, count * sizeof *by_pid);
    ky_sort_rows(by_pid, count, compare_pids, trace, NULL);
    size_t split_count = 0;
    for (size_t i = 0; i < count; i++) {
        const KyTraceProcess *child = &trace->processes.items[by_start[i]];
        const uint32_t parent = links[by_start[i]].parent =
            find_parent(trace, by_pid, count, child);
        if (parent != KY_NONE && !links[parent].is_split &&
            was_a_shell(trace, &links[parent], parent, child->life.start_ns)) {
            links[parent].is_split = true;
            put_first(links, parent, row_count + parent);
            split_count++;
        }
    }
    for (size_t i = count; i-- > 0;) {
        const uint32_t child = by_start[i], parent = links[child].parent;
        if (parent == KY_NONE)
            continue;
        const bool is_later =
            links[parent].is_split &&
            trace->processes.items[child].life.start_ns >= links[parent].program->life.start_ns;
        put_first(links, parent + (is_later ? row_count : 0), child);
    }
    free(by_pid);
    return split_count;
}

void ky_process_tree_link(KyProcessTree *tree)
{
    const KyTrace *trace = tree->trace;
    uint32_t *by_start = ky_alloc(trace->processes.count, sizeof *by_start);
    Link *links = ky_alloc(2 * trace->processes.count, sizeof *links);
    size_t count = 0;
    for (uint32_t row = 0; row < trace->processes.count; row++) {
        const uint32_t pid = trace->processes.items[row].pid;
        links[row].first_child = links[trace->processes.count + row].first_child = KY_NONE;
        if (pid != 0 && pid != KY_ID_OUTSIDE)
            by_start[count++] = row;
    }
    ky_sort_rows(by_start, count, compare_starts, trace, NULL);
    find_programs(trace, links);
    tree->nodes =
        ky_alloc(count + link_children(trace, links, by_start, count), sizeof *tree->nodes);

    /* What is left after the roots' branches are circles of reused pids. */
    for (int takes_any = 0; takes_any <= 1; takes_any++) {
        for (size_t i = 0; i < count; i++) {
            const Link *link = &links[by_start[i]];
            if (!link->is_placed && (takes_any || link->parent == KY_NONE))
                place_branch(tree, links, by_start[i]);
        }
    }
    free(by_start);
    free(links);
}
