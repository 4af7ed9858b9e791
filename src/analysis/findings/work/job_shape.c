#include "analysis/findings/work/job_shape.h"

#include "base/number.h"

#define SHORTEST_JOB_NS (250 * KY_NS_PER_MS)
#define LONG_JOB_NS (2 * KY_NS_PER_SECOND) /* it counts in a range of any length */
#define TINY_NS (250 * KY_NS_PER_MS)
#define SHORTEST_STEPS_NS (50 * KY_NS_PER_MS)

enum { LEAST_COMMANDS = 3, SEVERAL = 3, LOOP = 8, MANY = 20 };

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
        return is_paced &&
               (is_tiny || ((slowest_ns < TINY_NS || job->commands.count >= LOOP) && is_even(job)));

    int64_t last_ns = 0;
    KY_FOR_EACH_CHILD (i, tree, job->root)
        last_ns = KY_MAX(last_ns, tree->nodes[i].to_ns);
    const bool is_always =
        last_ns - tree->nodes[job->root + 1].from_ns >= tree->trace->summary.duration_ns / 10 * 6;
    return (is_paced || is_always) && (is_tiny || is_even(job));
}

/* The members of a pipeline are different programs that start and end together. */
static bool are_piped(const KyProcessNode *a, const KyProcessNode *b)
{
    return a->name != b->name && a->parent == b->parent &&
           llabs(a->from_ns - b->from_ns) < SHORTEST_STEPS_NS &&
           llabs(a->to_ns - b->to_ns) < TINY_NS;
}

/* A job that pauses long before it does anything only times a load, as a test or a schedule does.
 */
static bool is_delayed(const KyJobShape *job, uint32_t main)
{
    const KyProcessNode *nodes = job->tree->nodes;
    for (size_t i = 0; i < job->commands.count; i++) {
        const uint32_t node = job->commands.items[i];
        if (ky_node_is_sleep(job->tree, node))
            return node < main && nodes[node].own_ns >= job->wall_ns / 5;
        if (busy_ns(job, node) >= SHORTEST_STEPS_NS)
            break;
    }
    return false;
}

/* The commands other than the main one, and their times. */
typedef struct {
    size_t rival_count; /* about as long, and at the same time */
    size_t piped_count; /* those of them that are one step with it */
    size_t apart_count;
    double apart_ns;  /* before or after it */
    double within_ns; /* shorter, and while it ran */
} Others;

static Others survey_others(const KyJobShape *job, uint32_t main)
{
    const KyProcessTree *tree = job->tree;
    Others others = {0};
    uint32_t next = 0;
    for (size_t i = 0; i < job->commands.count; i++) {
        const uint32_t at = job->commands.items[i];
        const KyProcessNode *node = &tree->nodes[at];
        if (at < next || ky_node_is_sleep(tree, at))
            continue;
        /* What a program that works by itself starts are its helpers, and not the job's steps. */
        if (node->own_ns > node->wall_ns / 2)
            next = node->end;
        if (at == main)
            continue;
        const int64_t overlap_ns = ky_nodes_overlap_ns(node, &tree->nodes[main]);
        if (overlap_ns > ky_node_life_ns(&tree->nodes[main]) / 2) {
            const bool is_rival = busy_ns(job, at) >= busy_ns(job, main) / 2;
            others.rival_count += is_rival;
            others.piped_count += is_rival && are_piped(node, &tree->nodes[main]);
        } else if (overlap_ns > ky_node_life_ns(node) / 2) {
            others.within_ns += (double)busy_ns(job, at);
        } else if (!are_alike(tree, at, main)) {
            others.apart_count++;
            others.apart_ns += (double)busy_ns(job, at);
        } else if (job->asleep_ns < job->wall_ns / 4) {
            /* With long pauses, one program again and again is how a task is polled. */
            others.apart_ns += (double)busy_ns(job, at);
        }
    }
    return others;
}

static KyJobPattern tell_steps(const KyJobShape *job)
{
    const uint32_t main = find_slowest(job, false);
    const bool is_tool = ky_node_is_build_tool(job->tree, job->root);
    if (main == KY_NONE)
        return is_tool ? KY_JOB_ONE_STEP : KY_JOB_WRAPPER;
    const Others others = survey_others(job, main);
    const double least_ns =
        (double)KY_MAX(KY_MAX(busy_ns(job, main) / 10, job->wall_ns / 50), SHORTEST_STEPS_NS);
    const bool has_steps = others.apart_ns + others.within_ns >= least_ns;
    if (is_tool)
        return has_steps || others.rival_count > 0 ? KY_JOB_STEPS : KY_JOB_ONE_STEP;
    if (has_steps)
        return others.apart_ns >= least_ns && !is_delayed(job, main) ? KY_JOB_STEPS
                                                                     : KY_JOB_WRAPPER;
    if (others.rival_count > (others.apart_count >= 2 ? others.piped_count : 0))
        return KY_JOB_SIDE_BY_SIDE;
    return others.apart_count >= SEVERAL ? KY_JOB_ONE_STEP : KY_JOB_WRAPPER;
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
