#include "analysis/process_tree.h"

#include "analysis/tables.h"

/* The ends of a parent and its last child come in either order. */
#define SLACK_NS (25 * KY_NS_PER_MS)

enum { SIGNAL_EXIT_BASE = 128, SIGNAL_COUNT = 64 };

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
    *tree = (KyProcessTree){.trace = trace};
    ky_process_tree_link(tree);
    for (uint32_t node = 0; node < tree->count; node++) {
        mark_background(tree, node);
        measure(tree, node, from_ns, to_ns);
    }
    ky_process_tree_find_jobs(tree);
}

void ky_process_tree_add_cpu(KyProcessTree *tree, int64_t from_ns, int64_t to_ns)
{
    KyCell *times_ns = ky_process_cpu_times(tree->trace, from_ns, to_ns);
    for (uint32_t node = 0; node < tree->count; node++) {
        KyProcessNode *own = &tree->nodes[node];
        own->cpu_ns = times_ns[own->process];
        if (own->parent != KY_NONE && tree->nodes[own->parent].process == own->process)
            tree->nodes[own->parent].cpu_ns = KY_MIN(own->cpu_ns, 0);
    }
    free(times_ns);
}

void ky_process_tree_clear(KyProcessTree *tree)
{
    free(tree->nodes);
    *tree = (KyProcessTree){0};
}

void ky_node_command(const KyProcessTree *tree, uint32_t node, KyText *out)
{
    const char *command = ky_trace_text(tree->trace, tree->nodes[node].command);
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
    return !tree->nodes[node].has_started && !ky_node_has_ended(tree, node);
}

bool ky_node_was_killed(const KyProcessTree *tree, uint32_t node)
{
    const KyCell code = ky_node_process(tree, node)->exit_code;
    return tree->trace->summary.is_of_linux && code > SIGNAL_EXIT_BASE &&
           code <= SIGNAL_EXIT_BASE + SIGNAL_COUNT;
}
