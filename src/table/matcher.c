/* The paths form a trie. From a node a fork reads one column in one way, and a cell picks the edge.
 * A run of frames is one edge, whose cell stands for the whole run.
 */
#include "table/matcher.h"

#include <string.h>

#include "base/number.h"
#include "table/tuples.h"

/* So many forks get an array as long as the table has stacks, which is quicker than hashing. */
enum { MAX_DENSE_FORKS = 4 };

typedef enum {
    BY_CELL,
    BY_OUTER_FRAMES, /* the edge is a stack of the table */
    BY_INNER_FRAMES, /* a chain of the matcher's own */
    BY_WHOLE_INVERTED,
    BY_ANY_FRAME, /* a text */
} Way;

typedef struct {
    size_t column, clip_column;
    Way way;
    uint32_t next;   /* the node's next fork */
    uint32_t *lists; /* for the first few forks, by stack: a list plus one, or 0 until it is met */
} Fork;

typedef struct {
    uint32_t first_fork, first_path;
} Node;

typedef struct {
    KyCell cell;
    uint32_t index; /* of its path, or KY_NONE */
    bool is_set;
} Recent;

typedef KY_ARRAY(uint32_t) Numbers;

struct KyMatcher {
    const KyTable *table;
    int64_t from_ns, to_ns;
    KY_ARRAY(Node) nodes; /* the root, and then the end of each edge */
    KY_ARRAY(Fork) forks;
    KyTuples edges;       /* a fork and a cell */
    KyTuples chains;      /* an inner chain and a frame */
    uint32_t *next_paths; /* that end in the same node */

    KyPool lists;      /* a count, and the nodes that a stack leads to from a fork */
    KyTuples met;      /* a fork without lists of its own, and a stack */
    Numbers met_lists; /* as those, for each of these */
    size_t dense_count;
    Numbers list, open, found;

    bool is_simple;     /* as ky_matcher_match_batch() needs it */
    Recent recent[256]; /* by a cell's lowest bits */
};

/* What ky_cell_format() keeps of a real number. */
static KyCell round_real(KyCell cell)
{
    double number;
    return cell != KY_NULL &&
                   ky_parse_number(ky_format_real(ky_cell_real(cell)).text, &number, NULL)
               ? ky_cell_from_real(number)
               : cell;
}

static uint32_t add_edge(KyMatcher *matcher, uint32_t node, size_t column, Way way, KyCell cell)
{
    uint32_t fork = matcher->nodes.items[node].first_fork;
    while (fork != KY_NONE &&
           (matcher->forks.items[fork].column != column || matcher->forks.items[fork].way != way))
        fork = matcher->forks.items[fork].next;
    if (fork == KY_NONE) {
        fork = (uint32_t)matcher->forks.count;
        KY_ARRAY_PUSH(&matcher->forks,
                      (Fork){column, ky_schema_clip_column(matcher->table->schema, column), way,
                             matcher->nodes.items[node].first_fork, NULL});
        if (way != BY_CELL && matcher->dense_count++ < MAX_DENSE_FORKS)
            matcher->forks.items[fork].lists =
                ky_alloc(matcher->table->stacks.count, sizeof(uint32_t));
        matcher->nodes.items[node].first_fork = fork;
    }
    const uint32_t end = ky_tuples_add(&matcher->edges, (KyCell[]){fork, cell}) + 1;
    if (end == matcher->nodes.count)
        KY_ARRAY_PUSH(&matcher->nodes, (Node){KY_NONE, KY_NONE});
    return end;
}

/* Returns KY_NONE if no stack of the table has the frames. */
static uint32_t add_frames(KyMatcher *matcher, uint32_t node, size_t column, Way way,
                           const KyPathStep *steps, size_t count)
{
    const bool is_inverted = way == BY_INNER_FRAMES || way == BY_WHOLE_INVERTED;
    uint32_t run = KY_NONE;
    for (size_t i = 0; i < count; i++) {
        const uint32_t frame =
            steps[i].value ? ky_texts_find(&matcher->table->texts, steps[i].value) : KY_NONE;
        if (frame == KY_NONE)
            return KY_NONE;
        run = way == BY_ANY_FRAME ? frame
              : is_inverted       ? ky_tuples_add(&matcher->chains, (KyCell[]){run, frame})
                                  : ky_stacks_find(&matcher->table->stacks, run, frame);
        if (run == KY_NONE)
            return KY_NONE;
        if (way == BY_ANY_FRAME || i + 1 == count)
            node = add_edge(matcher, node, column, way, run);
    }
    return node;
}

static Way way_of(KyFrameMatch frames, bool is_last)
{
    if (frames == KY_FRAMES_ANYWHERE)
        return BY_ANY_FRAME;
    if (frames == KY_FRAMES_FROM_LEAF)
        return is_last ? BY_INNER_FRAMES : BY_WHOLE_INVERTED;
    return frames == KY_FRAMES_FROM_ROOT && is_last ? BY_OUTER_FRAMES : BY_CELL;
}

static uint32_t add_value(KyMatcher *matcher, uint32_t node, size_t column, const char *value)
{
    const KyColumnType type = matcher->table->schema->columns[column].type;
    KyCell cell = KY_NULL;
    if (value && type == KY_COLUMN_TEXT)
        cell = ky_cell_from_id(ky_texts_find(&matcher->table->texts, value));
    else if (value)
        ky_cell_parse(type, value, &cell, NULL);
    return value && cell == KY_NULL ? KY_NONE : add_edge(matcher, node, column, BY_CELL, cell);
}

static bool add_path(KyMatcher *matcher, const KyRowPath *path, uint32_t index, KyError *error)
{
    const KySchema *schema = matcher->table->schema;
    uint32_t node = 0;
    for (size_t i = 0, count; i < path->steps.count; i += count) {
        const KyPathStep *steps = &path->steps.items[i];
        size_t column;
        if (!ky_schema_find(schema, steps->column, &column, error))
            return false;
        const bool is_run = schema->columns[column].type == KY_COLUMN_STACK && steps->value;
        for (count = 1; is_run && i + count < path->steps.count &&
                        ky_equal_ignoring_case(steps[count].column, steps->column);)
            count++;
        const Way way = way_of(path->frames, i + count == path->steps.count);
        if (node != KY_NONE)
            node = is_run ? add_frames(matcher, node, column, way, steps, count)
                          : add_value(matcher, node, column, steps->value);
    }
    if (node != KY_NONE) {
        matcher->next_paths[index] = matcher->nodes.items[node].first_path;
        matcher->nodes.items[node].first_path = index;
    }
    return true;
}

static bool is_simple(const KyMatcher *matcher, const KyRowPaths *paths)
{
    if (matcher->forks.count == 0)
        return paths->count <= 1;
    const Fork *fork = matcher->forks.items;
    bool is_one_each = matcher->nodes.items[0].first_path == KY_NONE;
    for (size_t i = 1; i < matcher->nodes.count; i++) {
        const uint32_t path = matcher->nodes.items[i].first_path;
        is_one_each &= path == KY_NONE || matcher->next_paths[path] == KY_NONE;
    }
    return is_one_each && matcher->forks.count == 1 && fork->way == BY_CELL &&
           fork->clip_column == SIZE_MAX &&
           matcher->table->schema->columns[fork->column].type != KY_COLUMN_REAL;
}

KyMatcher *ky_matcher_new(const KyTable *table, const KyRowPaths *paths, const KyQuery *query,
                          KyError *error)
{
    KyMatcher *matcher = KY_NEW(KyMatcher);
    *matcher = (KyMatcher){.table = table,
                           .from_ns = query->from_ns,
                           .to_ns = query->to_ns,
                           .edges.width = 2,
                           .chains.width = 2,
                           .met.width = 2,
                           .next_paths = ky_alloc(paths->count, sizeof(uint32_t))};
    KY_ARRAY_PUSH(&matcher->nodes, (Node){KY_NONE, KY_NONE});
    for (uint32_t i = 0; i < paths->count; i++) {
        if (!add_path(matcher, &paths->items[i], i, error)) {
            ky_matcher_free(matcher);
            return NULL;
        }
    }
    matcher->is_simple = is_simple(matcher, paths);
    return matcher;
}

void ky_matcher_free(KyMatcher *matcher)
{
    if (!matcher)
        return;
    KY_ARRAY_CLEAR(&matcher->nodes);
    for (size_t i = 0; i < matcher->forks.count; i++)
        free(matcher->forks.items[i].lists);
    KY_ARRAY_CLEAR(&matcher->forks);
    ky_pool_clear(&matcher->lists);
    KY_ARRAY_CLEAR(&matcher->met_lists);
    KY_ARRAY_CLEAR(&matcher->list);
    KY_ARRAY_CLEAR(&matcher->open);
    KY_ARRAY_CLEAR(&matcher->found);
    ky_tuples_clear(&matcher->edges);
    ky_tuples_clear(&matcher->chains);
    ky_tuples_clear(&matcher->met);
    free(matcher->next_paths);
    free(matcher);
}

static uint32_t follow(const KyMatcher *matcher, uint32_t fork, KyCell cell)
{
    const uint32_t edge = ky_tuples_find(&matcher->edges, (KyCell[]){fork, cell});
    return edge == KY_NONE ? KY_NONE : edge + 1;
}

static uint32_t meet_stack(KyMatcher *matcher, uint32_t fork, uint32_t stack)
{
    const Way way = matcher->forks.items[fork].way;
    Numbers *nodes = &matcher->list;
    nodes->count = 0;
    KY_ARRAY_PUSH(nodes, 0);
    for (uint32_t chain = KY_NONE; stack != KY_NONE;) {
        const KyStackNode top = ky_stacks_get(&matcher->table->stacks, stack);
        uint32_t cell = way == BY_OUTER_FRAMES ? stack : top.frame;
        if (way == BY_INNER_FRAMES || way == BY_WHOLE_INVERTED)
            cell = chain = ky_tuples_find(&matcher->chains, (KyCell[]){chain, top.frame});
        if (cell == KY_NONE)
            break;
        stack = top.caller;
        uint32_t node =
            way != BY_WHOLE_INVERTED || stack == KY_NONE ? follow(matcher, fork, cell) : KY_NONE;
        for (size_t i = 1; node != KY_NONE && i < nodes->count; i++)
            node = nodes->items[i] == node ? KY_NONE : node; /* recursion */
        if (node != KY_NONE)
            KY_ARRAY_PUSH(nodes, node);
    }
    nodes->items[0] = (uint32_t)nodes->count - 1;
    return ky_pool_add(&matcher->lists, nodes->items, nodes->count * sizeof(uint32_t));
}

static const uint32_t *list_nodes(KyMatcher *matcher, uint32_t fork, uint32_t stack)
{
    uint32_t *lists = matcher->forks.items[fork].lists, index = stack;
    if (!lists) {
        index = ky_tuples_add(&matcher->met, (KyCell[]){fork, stack});
        if (index == matcher->met_lists.count)
            KY_ARRAY_PUSH(&matcher->met_lists, 0);
        lists = matcher->met_lists.items;
    }
    if (lists[index] == 0)
        lists[index] = meet_stack(matcher, fork, stack) + 1;
    return ky_pool_item(&matcher->lists, lists[index] - 1);
}

static void take_fork(KyMatcher *matcher, uint32_t index, uint32_t row)
{
    const Fork *fork = &matcher->forks.items[index];
    const KyCell cell = ky_table_clipped_cell(matcher->table, row, fork->column, fork->clip_column,
                                              matcher->from_ns, matcher->to_ns);
    if (fork->way == BY_CELL) {
        const bool is_real = matcher->table->schema->columns[fork->column].type == KY_COLUMN_REAL;
        const uint32_t node = follow(matcher, index, is_real ? round_real(cell) : cell);
        if (node != KY_NONE)
            KY_ARRAY_PUSH(&matcher->open, node);
    } else if (cell != KY_NULL) {
        const uint32_t *list = list_nodes(matcher, index, (uint32_t)cell);
        for (uint32_t i = 1; i <= list[0]; i++)
            KY_ARRAY_PUSH(&matcher->open, list[i]);
    }
}

size_t ky_matcher_match(KyMatcher *matcher, uint32_t row, const uint32_t **indexes)
{
    matcher->found.count = 0;
    for (uint32_t at = 0;; at = matcher->open.items[--matcher->open.count]) {
        const Node node = matcher->nodes.items[at];
        for (uint32_t i = node.first_path; i != KY_NONE; i = matcher->next_paths[i])
            KY_ARRAY_PUSH(&matcher->found, i);
        for (uint32_t i = node.first_fork; i != KY_NONE; i = matcher->forks.items[i].next)
            take_fork(matcher, i, row);
        if (matcher->open.count == 0)
            break;
    }
    *indexes = matcher->found.items;
    return matcher->found.count;
}

bool ky_matcher_match_batch(KyMatcher *matcher, const uint32_t *rows, size_t count,
                            uint32_t *indexes)
{
    if (!matcher->is_simple)
        return false;
    if (matcher->forks.count == 0) {
        for (size_t i = 0; i < count; i++)
            indexes[i] = matcher->nodes.items[0].first_path;
        return true;
    }
    KyCell cells[KY_BATCH_ROWS];
    ky_table_read_batch(matcher->table, rows, count, matcher->forks.items->column, cells, 1);
    for (size_t i = 0; i < count; i++) {
        Recent *recent = &matcher->recent[(uint64_t)cells[i] % KY_COUNT_OF(matcher->recent)];
        if (recent->cell != cells[i] || !recent->is_set) {
            const uint32_t node = follow(matcher, 0, cells[i]);
            *recent = (Recent){
                cells[i], node == KY_NONE ? KY_NONE : matcher->nodes.items[node].first_path, true};
        }
        indexes[i] = recent->index;
    }
    return true;
}
