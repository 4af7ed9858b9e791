/* Which branches of the process tree are builds or scripts. */
#include "analysis/process_tree.h"
#include "base/number.h"

/* A program starts its next command at once, and a person or a service does not. */
#define HANDOVER_NS (100 * KY_NS_PER_MS)

enum { STANDING_HANDOVER_COUNT = 3 };

static bool is_named(const KyProcessTree *tree, uint32_t node, const char *const *names)
{
    for (; *names; names++) {
        if (ky_equal_ignoring_case(ky_node_name(tree, node), *names))
            return true;
    }
    return false;
}

bool ky_node_is_build_tool(const KyProcessTree *tree, uint32_t node)
{
    static const char *const names[] = {
        "make",      "gmake",     "ninja",       "cmake",     "meson",    "cargo",
        "scons",     "bazel",     "xargs",       "parallel",  "make.exe", "nmake.exe",
        "ninja.exe", "cmake.exe", "msbuild.exe", "cargo.exe", NULL};
    return is_named(tree, node, names);
}

bool ky_node_is_sleep(const KyProcessTree *tree, uint32_t node)
{
    static const char *const names[] = {"sleep", "usleep", "sleep.exe", "timeout.exe", NULL};
    return is_named(tree, node, names);
}

typedef KY_ARRAY(int64_t) Times;

/* Of the children that a process waited for. */
typedef struct {
    size_t ended_count, follower_count,
        handover_count; /* a follower starts after another has ended */
    double total_ns, handed_over_ns;
    int64_t covered_ns;
} Steps;

static int compare_times(const void *a, const void *b)
{
    const int64_t left = *(const int64_t *)a, right = *(const int64_t *)b;
    return (left > right) - (left < right);
}

static Steps count_steps(const KyProcessTree *tree, uint32_t node, Times *ends)
{
    Steps steps = {0};
    ends->count = 0;
    KY_FOR_EACH_CHILD (i, tree, node) {
        if (!tree->nodes[i].is_background && ky_node_life_ns(&tree->nodes[i]) > 0)
            KY_ARRAY_PUSH(ends, tree->nodes[i].to_ns);
    }
    if (ends->count > 1)
        qsort(ends->items, ends->count, sizeof *ends->items, compare_times);
    size_t ended_count = 0;
    int64_t reach_ns = 0;
    KY_FOR_EACH_CHILD (i, tree, node) {
        const KyProcessNode *child = &tree->nodes[i];
        if (child->is_background)
            continue;
        while (ended_count < ends->count && ends->items[ended_count] <= child->from_ns)
            ended_count++;
        steps.ended_count += ky_node_has_ended(tree, i);
        steps.follower_count += ended_count > 0;
        steps.total_ns += (double)ky_node_life_ns(child);
        if (ended_count > 0 && child->from_ns - ends->items[ended_count - 1] < HANDOVER_NS) {
            steps.handover_count++;
            steps.handed_over_ns += (double)ky_node_life_ns(child);
        }
        steps.covered_ns += KY_MAX(child->to_ns - KY_MAX(reach_ns, child->from_ns), 0);
        reach_ns = KY_MAX(reach_ns, child->to_ns);
    }
    return steps;
}

typedef struct {
    bool is_job, holds_job; /* the second: it or one that it waited for is */
} Role;

/* Whether all that it does is to start one job, and something else to run beside that. */
static bool only_launches(const KyProcessTree *tree, const Role *roles, uint32_t node, uint32_t job)
{
    const KyProcessNode *main = &tree->nodes[job];
    bool has_company = false;
    double other_ns = 0;
    KY_FOR_EACH_CHILD (i, tree, node) {
        const KyProcessNode *child = &tree->nodes[i];
        if (roles[i].holds_job || child->is_background || ky_node_is_sleep(tree, i))
            continue;
        if (ky_nodes_overlap_ns(child, main) > ky_node_life_ns(main) / 2)
            has_company = true;
        else
            other_ns += (double)ky_node_life_ns(child);
    }
    return has_company && other_ns <= (double)ky_node_life_ns(main) / 10;
}

static Role find_role(const KyProcessTree *tree, const Role *roles, uint32_t node, Times *ends)
{
    size_t job_count = 0;
    uint32_t job = KY_NONE;
    KY_FOR_EACH_CHILD (i, tree, node) {
        if (roles[i].holds_job && !tree->nodes[i].is_background) {
            job_count++;
            job = i;
        }
    }
    const Steps steps = count_steps(tree, node, ends);
    const bool is_tool = steps.ended_count > 0 && ky_node_is_build_tool(tree, node);
    const bool hands_over = steps.handover_count > 0 && steps.handed_over_ns >= steps.total_ns / 2;
    const bool has_ended = ky_node_has_ended(tree, node);
    bool is_job;
    if (ky_node_is_standing(tree, node))
        is_job = hands_over && (is_tool || steps.handover_count >= STANDING_HANDOVER_COUNT);
    else if (steps.covered_ns < ky_node_life_ns(&tree->nodes[node]) / 2)
        is_job = is_tool && has_ended;
    else if (job_count == 1 && !is_tool && only_launches(tree, roles, node, job))
        is_job = false;
    else
        is_job = is_tool || job_count > 1 ||
                 (has_ended ? steps.follower_count : steps.handover_count) > 0;
    return (Role){is_job, is_job || job_count > 0};
}

void ky_process_tree_find_jobs(KyProcessTree *tree)
{
    Role *roles = ky_alloc(tree->count, sizeof *roles);
    Times ends = {0};
    for (uint32_t node = tree->count; node-- > 0;)
        roles[node] = find_role(tree, roles, node, &ends);
    for (uint32_t i = 0; i < tree->count; i++) {
        KyProcessNode *node = &tree->nodes[i];
        if (node->parent != KY_NONE && !node->is_background)
            node->job = tree->nodes[node->parent].job;
        if (node->job == KY_NONE && roles[i].is_job)
            node->job = i;
    }
    KY_ARRAY_CLEAR(&ends);
    free(roles);
}
