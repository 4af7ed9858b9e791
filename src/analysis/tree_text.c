#include "analysis/tree_text.h"

#include "analysis/process_tree.h"
#include "base/escape.h"
#include "base/number.h"
#include "table/sort.h"

enum { NAME_WIDTH = 44, BAR_WIDTH = 32, TIME_WIDTH = 10, MAX_INDENT = NAME_WIDTH / 2 };

/* A command that takes less of the range than this gets no line of its own. */
enum { LEAST_PERCENT = 1 };

typedef struct {
    KyProcessTree tree;
    uint32_t root;
    int64_t from_ns, to_ns;
    bool *is_shown;
    const char *margin;
    KyText *out;
} Drawing;

typedef struct {
    bool cells[BAR_WIDTH];
    int64_t wall_ns;
    size_t count;
} Bar;

static bool is_member(const Drawing *drawing, uint32_t node)
{
    const KyProcessNode *nodes = drawing->tree.nodes;
    return nodes[node].wall_ns > 0 &&
           (nodes[drawing->root].job == KY_NONE || nodes[node].job == nodes[drawing->root].job);
}

/* Its own time, or for a branch of many small commands a part of theirs. */
static int64_t weight_ns(const KyProcessNode *node)
{
    return KY_MAX(node->own_ns, node->wall_ns / 4);
}

static int compare_weights(const void *nodes, uint32_t a, uint32_t b)
{
    const int64_t left = weight_ns((const KyProcessNode *)nodes + a);
    const int64_t right = weight_ns((const KyProcessNode *)nodes + b);
    return (left < right) - (left > right);
}

/* Takes the heaviest, each with its ancestors. The first always fits. */
static void choose(Drawing *drawing, size_t line_count)
{
    const KyProcessNode *nodes = drawing->tree.nodes;
    uint32_t *order = ky_alloc(nodes[drawing->root].end - drawing->root, sizeof *order);
    size_t count = 0, shown_count = 1;
    for (uint32_t i = drawing->root + 1; i < nodes[drawing->root].end; i++) {
        if (is_member(drawing, i) &&
            weight_ns(&nodes[i]) >= (drawing->to_ns - drawing->from_ns) / 100 * LEAST_PERCENT)
            order[count++] = i;
    }
    ky_sort_rows(order, count, compare_weights, nodes, NULL);
    drawing->is_shown[drawing->root] = true;
    for (size_t i = 0; i < count && shown_count < line_count; i++) {
        const size_t room = line_count - shown_count;
        size_t needed = 0;
        for (uint32_t at = order[i]; !drawing->is_shown[at] && needed <= room;
             at = nodes[at].parent)
            needed++;
        if (needed > room && i > 0)
            continue;
        needed = KY_MIN(needed, room);
        shown_count += needed;
        for (uint32_t at = order[i]; needed-- > 0; at = nodes[at].parent)
            drawing->is_shown[at] = true;
    }
    free(order);
}

static void add_to_bar(const Drawing *drawing, Bar *bar, uint32_t index)
{
    const KyProcessNode *node = &drawing->tree.nodes[index];
    const double scale = BAR_WIDTH / (double)(drawing->to_ns - drawing->from_ns);
    const double left = (double)KY_MAX(node->from_ns - drawing->from_ns, 0) * scale;
    const double right = (double)(KY_MIN(node->to_ns, drawing->to_ns) - drawing->from_ns) * scale;
    const size_t first = KY_MIN((size_t)(left + 0.5), BAR_WIDTH - 1);
    for (size_t i = first; i == first || (i < BAR_WIDTH && (double)i + 0.5 < right); i++)
        bar->cells[i] = true;
    bar->wall_ns = ky_cell_add(bar->wall_ns, node->wall_ns);
    bar->count++;
}

/* `node` is KY_NONE for the children that are left out. */
static void draw_line(const Drawing *drawing, uint32_t depth, uint32_t node, const Bar *bar)
{
    KyText name = {0};
    ky_text_printf(&name, "%*s",
                   (int)KY_MIN(2 * (depth - drawing->tree.nodes[drawing->root].depth), MAX_INDENT),
                   "");
    if (node != KY_NONE)
        ky_node_command(&drawing->tree, node, &name);
    else
        ky_text_printf(&name, "(%zu more)", bar->count);
    ky_text_append(drawing->out, drawing->margin);
    ky_escape_fitted(drawing->out, ky_text_string(&name), NAME_WIDTH);
    ky_text_append(drawing->out, " |");
    for (size_t i = 0; i < BAR_WIDTH; i++)
        ky_text_append(drawing->out, !bar->cells[i] ? " " : node == KY_NONE ? "." : "#");
    ky_text_printf(drawing->out, "| %*s\n", TIME_WIDTH, ky_format_duration(bar->wall_ns).text);
    ky_text_clear(&name);
}

/* Below the root they are only worth a line if they took much of their parent's time. */
static void draw_rest(const Drawing *drawing, uint32_t parent)
{
    const KyProcessNode *nodes = drawing->tree.nodes;
    Bar bar = {0};
    bool shows_any = false;
    KY_FOR_EACH_CHILD (i, &drawing->tree, parent) {
        shows_any |= drawing->is_shown[i];
        if (!drawing->is_shown[i] && is_member(drawing, i))
            add_to_bar(drawing, &bar, i);
    }
    if (bar.count > 0 && (parent == drawing->root ||
                          (shows_any && bar.wall_ns > (drawing->to_ns - drawing->from_ns) / 10)))
        draw_line(drawing, nodes[parent].depth + 1, KY_NONE, &bar);
}

static void draw_lines(const Drawing *drawing)
{
    const KyProcessNode *nodes = drawing->tree.nodes;
    KY_ARRAY(uint32_t) open = {0};
    for (uint32_t i = drawing->root; i <= nodes[drawing->root].end; i++) {
        while (open.count > 0 && nodes[open.items[open.count - 1]].end <= i)
            draw_rest(drawing, open.items[--open.count]);
        if (i == nodes[drawing->root].end || !drawing->is_shown[i])
            continue;
        Bar bar = {0};
        add_to_bar(drawing, &bar, i);
        draw_line(drawing, nodes[i].depth, i, &bar);
        KY_ARRAY_PUSH(&open, i);
    }
    KY_ARRAY_CLEAR(&open);
}

void ky_process_tree_draw(const KyTrace *trace, uint32_t pid, int64_t from_ns, int64_t to_ns,
                          size_t line_count, const char *margin, KyText *out)
{
    Drawing drawing = {.root = KY_NONE, .margin = margin, .out = out};
    ky_process_tree_init(&drawing.tree, trace, from_ns, to_ns);
    const KyProcessNode *nodes = drawing.tree.nodes;
    for (uint32_t i = 0; i < drawing.tree.count; i++) {
        if (ky_node_process(&drawing.tree, i)->pid == pid && nodes[i].wall_ns > 0 &&
            (drawing.root == KY_NONE || nodes[i].wall_ns > nodes[drawing.root].wall_ns))
            drawing.root = i;
    }
    if (drawing.root != KY_NONE) {
        drawing.from_ns = KY_MAX(from_ns, nodes[drawing.root].from_ns);
        drawing.to_ns = KY_MIN(to_ns, nodes[drawing.root].to_ns);
        drawing.is_shown = ky_alloc(drawing.tree.count, sizeof *drawing.is_shown);
        choose(&drawing, line_count);
        draw_lines(&drawing);
    }
    free(drawing.is_shown);
    ky_process_tree_clear(&drawing.tree);
}
