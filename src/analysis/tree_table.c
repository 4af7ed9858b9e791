/* The table `process-tree`. */
#include "analysis/process_tree.h"
#include "analysis/tables.h"

enum { MAX_INDENTED_DEPTH = 24 };

enum {
    DEPTH,
    PID,
    PARENT_PID,
    JOB_PID,
    NAME,
    TREE,
    START,
    END,
    WALL,
    OWN,
    CPU,
    EXIT_CODE,
    COMMAND,
    ANCESTRY
};

static const KyColumn columns[] = {
    [DEPTH] = {.name = "depth", KY_COLUMN_INTEGER},
    [PID] = {.name = "pid", KY_COLUMN_INTEGER},
    [PARENT_PID] = {.name = "parent_pid", KY_COLUMN_INTEGER},
    [JOB_PID] = {.name = "job_pid", KY_COLUMN_INTEGER},
    [NAME] = {.name = "process", KY_COLUMN_TEXT},
    [TREE] = {.name = "tree", KY_COLUMN_TEXT},
    [START] = {.name = "start_ms", KY_COLUMN_TIME},
    [END] = {.name = "end_ms", KY_COLUMN_TIME, KY_AGGREGATE_MAX},
    [WALL] = {"wall_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM, "start_ms"},
    [OWN] = {.name = "own_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM},
    [CPU] = {.name = "cpu_ms", KY_COLUMN_DURATION, KY_AGGREGATE_SUM},
    [EXIT_CODE] = {.name = "exit_code", KY_COLUMN_INTEGER},
    [COMMAND] = {.name = "command", KY_COLUMN_TEXT},
    [ANCESTRY] = {.name = "ancestry", KY_COLUMN_STACK},
};

/* The derived block has one for each row. */
typedef struct {
    KyProcessNode node;
    uint32_t tree_text, ancestry;
} Row;

static KyCell read_row(const KyTable *table, uint32_t index, size_t column)
{
    const Row *rows = table->derived;
    const KyProcessNode *node = &rows[index].node;
    const KyTraceProcess *processes = ((const KyTrace *)table->source)->processes.items;
    const KyTraceProcess *process = &processes[node->process];
    switch (column) {
    case DEPTH:
        return node->depth;
    case PID:
        return process->pid;
    case PARENT_PID:
        return ky_cell_from_id(process->parent_pid);
    case JOB_PID:
        return node->job == KY_NONE ? KY_NULL : (KyCell)processes[rows[node->job].node.process].pid;
    case NAME:
        return node->name;
    case TREE:
        return rows[index].tree_text;
    case START:
        return node->has_started ? node->from_ns : KY_NULL;
    case END:
        return process->life.end_ns;
    case WALL:
        return node->to_ns - node->from_ns;
    case OWN:
        return node->own_ns;
    case CPU:
        return node->cpu_ns;
    case EXIT_CODE:
        return process->exit_code;
    case COMMAND:
        return node->command;
    default:
        return rows[index].ancestry;
    }
}

static void open_tree(KyTable *table, const KyOpening *opening)
{
    KyProcessTree tree;
    ky_process_tree_init(&tree, opening->trace, opening->query->from_ns, opening->query->to_ns);
    ky_process_tree_add_cpu(&tree, opening->query->from_ns, opening->query->to_ns);
    Row *rows = table->derived = ky_alloc(tree.count, sizeof *rows);
    KyText text = {0};
    for (uint32_t i = 0; i < tree.count; i++) {
        const KyProcessNode *node = &tree.nodes[i];
        ky_text_reset(&text);
        ky_text_printf(&text, "%*s", 2 * (int)KY_MIN(node->depth, MAX_INDENTED_DEPTH), "");
        ky_node_command(&tree, i, &text);
        const uint32_t callers = node->parent == KY_NONE ? KY_NONE : rows[node->parent].ancestry;
        rows[i] = (Row){*node, ky_texts_add(&table->texts, ky_text_string(&text)),
                        ky_stacks_add(&table->stacks, callers, node->name)};
    }
    table->row_count = tree.count;
    ky_text_clear(&text);
    ky_process_tree_clear(&tree);
}

static bool has_rows(const KyTrace *trace)
{
    for (size_t i = 0; i < trace->processes.count; i++) {
        const uint32_t pid = trace->processes.items[i].pid;
        if (pid != 0 && pid != KY_ID_OUTSIDE)
            return true;
    }
    return false;
}

const KyTableKind ky_process_tree_table = {
    {"process-tree", "Each process after its parent, with the time that was its own", columns,
     KY_COUNT_OF(columns), START, END, read_row},
    .open = open_tree,
    .has_rows = has_rows,
    .subjects = KY_SUBJECTS_OF_CPU_TIME,
    .depends_on_range = true,
};
