/* A trace's processes in tree order: each is followed by its descendants, and siblings go by start.
 *
 * A job is a build or a script: a process that runs commands one after another, with those that it
 * waits for. A shell that ends by turning into its last command has two nodes, with that command as
 * its last child. Idle and the tasks outside a PID namespace are left out.
 */
#pragma once

#include "trace/trace.h"

typedef struct {
    uint32_t process;       /* the trace's row */
    uint32_t name, command; /* texts; such a shell has no command */
    uint32_t parent, job;   /* nodes, or KY_NONE; a job's root is its own job */
    uint32_t end;           /* the node after its last descendant */
    uint32_t depth;         /* 0 at the top */
    bool has_started;       /* within the trace */
    bool is_background;     /* its parent did not wait for it */
    int64_t from_ns, to_ns; /* its life, within the trace */

    /* Within the range. Its own time is that in which no child that it waited for ran. */
    int64_t wall_ns, own_ns;
    KyCell cpu_ns;
} KyProcessNode;

typedef struct {
    const KyTrace *trace; /* borrowed */
    KyProcessNode *nodes;
    uint32_t count;
} KyProcessTree;

#define KY_FOR_EACH_CHILD(child, tree, node)                                                       \
    for (uint32_t child = (node) + 1; (child) < (tree)->nodes[node].end;                           \
         (child) = (tree)->nodes[child].end)

/* The range is as a query's. CPU times, which cost a pass over the events, stay null. */
void ky_process_tree_init(KyProcessTree *tree, const KyTrace *trace, int64_t from_ns,
                          int64_t to_ns);
void ky_process_tree_add_cpu(KyProcessTree *tree, int64_t from_ns, int64_t to_ns);
void ky_process_tree_clear(KyProcessTree *tree);

/* Parts of ky_process_tree_init(): the first makes the nodes, and the second sets their jobs. */
void ky_process_tree_link(KyProcessTree *tree);
void ky_process_tree_find_jobs(KyProcessTree *tree);

static inline const KyTraceProcess *ky_node_process(const KyProcessTree *tree, uint32_t node)
{
    return &tree->trace->processes.items[tree->nodes[node].process];
}

static inline const char *ky_node_name(const KyProcessTree *tree, uint32_t node)
{
    return ky_trace_text(tree->trace, tree->nodes[node].name);
}

static inline bool ky_node_has_ended(const KyProcessTree *tree, uint32_t node)
{
    return ky_node_process(tree, node)->life.end_ns != KY_NULL;
}

static inline int64_t ky_node_life_ns(const KyProcessNode *node)
{
    return node->to_ns - node->from_ns;
}

/* For how long both lived. */
static inline int64_t ky_nodes_overlap_ns(const KyProcessNode *a, const KyProcessNode *b)
{
    return KY_MAX(KY_MIN(a->to_ns, b->to_ns) - KY_MAX(a->from_ns, b->from_ns), 0);
}

/* Its command line without the program's folder, or failing that its name. */
void ky_node_command(const KyProcessTree *tree, uint32_t node, KyText *out);

bool ky_node_is_standing(const KyProcessTree *tree, uint32_t node); /* it spans the whole trace */
bool ky_node_was_killed(const KyProcessTree *tree, uint32_t node);  /* by a signal */
bool ky_node_is_build_tool(const KyProcessTree *tree, uint32_t node);
bool ky_node_is_sleep(const KyProcessTree *tree, uint32_t node); /* a program that only pauses */
