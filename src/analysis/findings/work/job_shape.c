#include "analysis/findings/work/job_shape.h"

#include "base/number.h"

#define SHORTEST_JOB_NS (250 * KY_NS_PER_MS)
#define LONG_JOB_NS (2 * KY_NS_PER_SECOND) /* it counts in a range of any length */
#define TINY_NS (250 * KY_NS_PER_MS)
#define SHORTEST_STEPS_NS (50 * KY_NS_PER_MS)

enum { LEAST_COMMANDS = 3, SEVERAL = 3, MANY = 20 };

static int64_t busy_ns(const KyJobShape *job, uint32_t node)
{
    return ky_node_busy_ns(&job->tree->nodes[node]);
}

/* The members of a pipeline last equally long, so of near equals it is the one that computed. */
static uint32_t find_slowest(const KyJobShape *job, bool takes_sleeps)
{
    const KyProcessNode *nodes = job->tree->nodes;
    uint32_t longest = KY_NONE;
    for (size_t i = 0; i < job->commands.count; i++) {
        const uint32_t node = job->commands.items[i];
        if ((takes_sleeps || !ky_node_is_sleep(job->tree, node)) &&
            (longest == KY_NONE || busy_ns(job, node) > busy_ns(job, longest)))
            longest = node;
    }
    uint32_t best = longest;
    for (size_t i = 0; longest != KY_NONE && i < job->commands.count; i++) {
        const uint32_t node = job->commands.items[i];
        if (busy_ns(job, node) >= busy_ns(job, longest) / 10 * 9 &&
            ky_nodes_overlap_ns(&nodes[node], &nodes[longest]) >=
                ky_node_life_ns(&nodes[longest]) / 10 * 9 &&
            nodes[node].cpu_ns / 2 > KY_MAX(nodes[best].cpu_ns, 0))
            best = node;
    }
    return best;
}

static bool are_alike(const KyProcessTree *tree, uint32_t a, uint32_t b)
{
    const KyProcessNode *first = &tree->nodes[a], *second = &tree->nodes[b];
    return first->name == second->name && first->command == second->command;
}

/* Whether the slowest command is one of several like it, at any time, and no slower than they. */
static bool is_even(const KyJobShape *job)
{
    const KyProcessTree *tree = job->tree;
    size_t count = 0;
    double total_ns = 0;
    for (uint32_t i = job->root + 1; i < tree->nodes[job->root].end; i++) {
        if (i != job->slowest && are_alike(tree, i, job->slowest)) {
            count++;
            total_ns += (double)ky_node_life_ns(&tree->nodes[i]);
        }
    }
    return count >= 2 && (double)busy_ns(job, job->slowest) <= 3 * total_ns / (double)count;
}

static bool is_routine(const KyJobShape *job)
{
    const KyProcessTree *tree = job->tree;
    if (ky_node_is_build_tool(tree, job->root))
        return false;
    const int64_t slowest_ns = busy_ns(job, job->slowest);
    const bool is_tiny = job->commands.count >= MANY && slowest_ns < TINY_NS;
    const bool is_paced = job->asleep_ns >= job->wall_ns / 2;
    if (ky_node_has_ended(tree, job->root) && !ky_node_was_killed(tree, job->root))
        return is_paced && (is_tiny || (slowest_ns < TINY_NS && is_even(job)));

    int64_t last_ns = 0;
    KY_FOR_EACH_CHILD (i, tree, job->root)
        last_ns = KY_MAX(last_ns, tree->nodes[i].to_ns);
    const bool is_always =
        last_ns - tree->nodes[job->root + 1].from_ns >= tree->trace->summary.duration_ns / 10 * 6;
    return (is_paced || is_always) && (is_tiny || is_even(job));
}

/* It looks at what ran beside the main program, and what before or after it. */
static KyJobPattern tell_steps(const KyJobShape *job)
{
    const KyProcessTree *tree = job->tree;
    const uint32_t main = find_slowest(job, false);
    const bool is_tool = ky_node_is_build_tool(tree, job->root);
    size_t beside_count = 0, apart_count = 0;
    double apart_ns = 0, again_ns = 0;
    uint32_t next = 0;
    for (size_t i = 0; main != KY_NONE && i < job->commands.count; i++) {
        const uint32_t node = job->commands.items[i];
        if (node < next || ky_node_is_sleep(tree, node))
            continue;
        /* What a program that works by itself starts are its helpers, and not the job's steps. */
        if (tree->nodes[node].own_ns > tree->nodes[node].wall_ns / 2)
            next = tree->nodes[node].end;
        if (ky_nodes_overlap_ns(&tree->nodes[node], &tree->nodes[main]) >
            ky_node_life_ns(&tree->nodes[main]) / 2) {
            beside_count += node != main && busy_ns(job, node) >= busy_ns(job, main) / 2;
        } else if (are_alike(tree, node, main)) {
            again_ns += (double)busy_ns(job, node);
        } else if (node != main) {
            apart_count++;
            apart_ns += (double)busy_ns(job, node);
        }
    }
    /* One program again and again, between pauses, is how a spike is provoked or a task polled. */
    apart_ns += job->asleep_ns < job->wall_ns / 4 ? again_ns : 0;
    const int64_t main_ns = main == KY_NONE ? 0 : busy_ns(job, main);
    if (apart_ns >= (double)KY_MAX(KY_MAX(main_ns / 10, job->wall_ns / 50), SHORTEST_STEPS_NS))
        return KY_JOB_STEPS;
    if (beside_count > 0)
        return is_tool ? KY_JOB_STEPS : KY_JOB_SIDE_BY_SIDE;
    return is_tool || apart_count >= SEVERAL ? KY_JOB_ONE_STEP : KY_JOB_WRAPPER;
}

static void add_times(KyJobShape *job, const KyProcessNode *node)
{
    job->own_ns = ky_cell_add(job->own_ns, ky_node_busy_ns(node));
    if (node->cpu_ns != KY_NULL)
        job->cpu_ns = ky_cell_add(KY_MAX(job->cpu_ns, 0), node->cpu_ns);
}

void ky_job_shape_init(KyJobShape *job, const KyProcessTree *tree, uint32_t root, int64_t from_ns,
                       int64_t to_ns)
{
    const KyProcessNode *top = &tree->nodes[root];
    *job = (KyJobShape){.tree = tree, .root = root, .from_ns = INT64_MAX, .cpu_ns = KY_NULL};
    size_t member_count = 0;
    for (uint32_t i = root + 1; i < top->end;) {
        const KyProcessNode *node = &tree->nodes[i];
        member_count += node->job == root;
        if (node->job == root && node->wall_ns > 0) {
            KY_ARRAY_PUSH(&job->commands, i);
            add_times(job, node);
            if (ky_node_is_sleep(tree, i))
                job->asleep_ns = ky_cell_add(job->asleep_ns, node->own_ns);
            job->from_ns = KY_MIN(job->from_ns, node->from_ns);
            job->to_ns = KY_MAX(job->to_ns, node->to_ns);
        }
        i = node->job == root ? i + 1 : node->end;
    }
    const bool is_standing = ky_node_is_standing(tree, root);
    job->wall_ns = top->wall_ns - (is_standing ? top->own_ns : 0);
    job->from_ns = KY_MAX(is_standing ? job->from_ns : top->from_ns, from_ns);
    job->to_ns = KY_MIN(is_standing ? job->to_ns : top->to_ns, to_ns);
    if (member_count < LEAST_COMMANDS - (size_t)ky_node_is_build_tool(tree, root) ||
        job->commands.count == 0 ||
        job->wall_ns < KY_MAX(SHORTEST_JOB_NS, KY_MIN((to_ns - from_ns) / 10, LONG_JOB_NS)))
        return;
    job->slowest = find_slowest(job, true);
    job->kind = is_routine(job) ? KY_JOB_ROUTINE : tell_steps(job);
    if (!is_standing) {
        add_times(job, top);
        job->slowest = top->own_ns > busy_ns(job, job->slowest) ? root : job->slowest;
    }
}

void ky_job_shape_clear(KyJobShape *job)
{
    KY_ARRAY_CLEAR(&job->commands);
}
