/* A comparison as a tree of stacks. */
#include <math.h>

#include "analysis/compare/inner.h"
#include "table/sort.h"

/* A node's parent comes before it. */
typedef struct {
    uint32_t parent, name, is_frame;
} Identity;

typedef struct {
    double self[KY_SIDE_COUNT], values[KY_SIDE_COUNT], width;
    uint32_t size; /* how many nodes are kept of it and its descendants */
} Weights;

typedef struct {
    KyMatching *matching;
    KyPool identities;
    KY_ARRAY(Weights) nodes;
    KY_ARRAY(uint32_t) frames;
    KyText text;
} Builder;

static const Identity *identity_of(const Builder *builder, uint32_t node)
{
    return ky_pool_item(&builder->identities, node);
}

static uint32_t reach(Builder *builder, uint32_t parent, uint32_t name, bool is_frame)
{
    const Identity identity = {parent, name, is_frame};
    const uint32_t node = ky_pool_add(&builder->identities, &identity, sizeof identity);
    if (node == builder->nodes.count)
        KY_ARRAY_PUSH(&builder->nodes, (Weights){0});
    return node;
}

static uint32_t name_of(Builder *builder, KyColumnType type, KyCell cell)
{
    KyTexts *texts = &builder->matching->texts;
    if (cell == KY_NULL || (type == KY_COLUMN_TEXT && cell == 0))
        return ky_texts_add(texts, "(none)");
    if (type == KY_COLUMN_TEXT)
        return (uint32_t)cell;
    ky_text_reset(&builder->text);
    ky_cell_format(NULL, type, cell, &builder->text);
    return ky_texts_add(texts, ky_text_string(&builder->text));
}

static uint32_t descend(Builder *builder, uint32_t node, uint32_t stack)
{
    const KyPool *stacks = &builder->matching->stacks;
    const bool is_inverted = builder->matching->request->query->shape == KY_SHAPE_INVERTED_TREE;
    for (builder->frames.count = 0; stack != KY_NONE; stack = ky_stacks_get(stacks, stack).caller)
        KY_ARRAY_PUSH(&builder->frames, ky_stacks_get(stacks, stack).frame);
    for (size_t i = 0, count = builder->frames.count; i < count; i++)
        node = reach(builder, node, builder->frames.items[is_inverted ? i : count - 1 - i], true);
    return node;
}

static void add_group(Builder *builder, uint32_t group)
{
    const KyMatching *matching = builder->matching;
    const double *values = matching->measures.items[group].values;
    if (!(values[KY_BEFORE] > 0 || values[KY_AFTER] > 0))
        return;
    uint32_t node = 0;
    for (size_t i = 0; i < matching->keys.count; i++) {
        const KyColumnType type = matching->keys.items[i].type;
        const KyCell cell = ky_matching_cells(matching, group)[i];
        node = type == KY_COLUMN_STACK && cell != KY_NULL
                   ? descend(builder, node, (uint32_t)cell)
                   : reach(builder, node, name_of(builder, type, cell), false);
    }
    for (int side = 0; side < KY_SIDE_COUNT; side++)
        builder->nodes.items[node].self[side] += fmax(values[side], 0);
}

static void sum_up(Builder *builder)
{
    for (uint32_t i = (uint32_t)builder->nodes.count; i-- > 0;) {
        Weights *node = &builder->nodes.items[i];
        node->width += fmax(node->self[KY_BEFORE], node->self[KY_AFTER]);
        for (int side = 0; side < KY_SIDE_COUNT; side++)
            node->values[side] += node->self[side];
        if (i == 0)
            break;
        Weights *parent = &builder->nodes.items[identity_of(builder, i)->parent];
        parent->width += node->width;
        for (int side = 0; side < KY_SIDE_COUNT; side++)
            parent->values[side] += node->values[side];
    }
}

/* No node is wider than its parent and the sort is stable, so parents still come first. */
static int compare_widths(const void *context, uint32_t a, uint32_t b)
{
    const Weights *nodes = context;
    return (nodes[a].width < nodes[b].width) - (nodes[a].width > nodes[b].width);
}

/* The floor is left out of it: a flame graph is where small changes are looked for. */
static double heat_of(const KyMatching *matching, const KyMeasures *measures)
{
    const double before = measures->values[KY_BEFORE], after = measures->values[KY_AFTER];
    return ky_matching_is_beyond_noise(matching, measures) ? (after - before) / fmax(before, after)
                                                           : 0;
}

static KyFlameDiffNode describe(const Builder *builder, uint32_t node, const KyFlameDiff *flame)
{
    const Weights *weights = &builder->nodes.items[node];
    const KyMeasures measures = {.values = {weights->values[KY_BEFORE], weights->values[KY_AFTER]}};
    return (KyFlameDiffNode){.name = ky_texts_get(&flame->names, identity_of(builder, node)->name),
                             .parent = KY_NONE,
                             .is_frame = identity_of(builder, node)->is_frame,
                             .change = ky_matching_judge(builder->matching, &measures),
                             .self = {weights->self[KY_BEFORE], weights->self[KY_AFTER]},
                             .width = weights->width,
                             .heat = heat_of(builder->matching, &measures)};
}

/* Once the size of each subtree is known, so is each node's place, and nothing need recurse. */
static void arrange(Builder *builder, const uint32_t *order, uint32_t count, KyFlameDiff *flame)
{
    typedef struct {
        uint32_t place, next_place;
        double next_start;
    } Seat;
    Weights *nodes = builder->nodes.items;
    for (uint32_t i = count; i-- > 1;)
        nodes[identity_of(builder, order[i])->parent].size += ++nodes[order[i]].size;
    Seat *seats = ky_alloc(builder->nodes.count, sizeof *seats);
    KY_ARRAY_RESERVE(&flame->nodes, count);
    flame->nodes.count = count;
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t id = order[i];
        KyFlameDiffNode node = describe(builder, id, flame);
        uint32_t place = 0;
        if (i > 0) {
            Seat *parent = &seats[identity_of(builder, id)->parent];
            node.parent = parent->place;
            node.depth = flame->nodes.items[parent->place].depth + 1;
            node.start = parent->next_start;
            place = parent->next_place;
            parent->next_start += node.width;
            parent->next_place += nodes[id].size;
        }
        seats[id] = (Seat){place, place + 1, node.start};
        flame->nodes.items[place] = node;
        flame->depth_count = KY_MAX(flame->depth_count, node.depth + 1);
    }
    free(seats);
}

static KyFlameDiff *build(KyMatching *matching, size_t max_node_count, KyError *error)
{
    const KyCancel *cancel = matching->request->cancel;
    Builder builder = {matching, .identities.item_bytes = sizeof(Identity)};
    reach(&builder, KY_NONE, ky_texts_add(&matching->texts, "all"), false);
    for (uint32_t i = 0; i < matching->groups.count && !ky_cancel_requested(cancel); i++)
        add_group(&builder, i);
    sum_up(&builder);
    const uint32_t count = (uint32_t)builder.nodes.count;
    uint32_t *order = ky_alloc(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    ky_sort_rows(order, count, compare_widths, builder.nodes.items, cancel);

    KyFlameDiff *flame = NULL;
    if (!ky_query_is_cancelled(cancel, error)) {
        const uint32_t kept_count =
            max_node_count > 0 ? (uint32_t)KY_MIN(count, max_node_count) : count;
        flame = KY_NEW(KyFlameDiff);
        *flame = (KyFlameDiff){matching->basis, .dropped_count = count - kept_count,
                               .names = matching->texts};
        matching->texts = (KyTexts){0};
        ky_strings_move(&matching->notes, &flame->notes);
        arrange(&builder, order, kept_count, flame);
    }
    free(order);
    ky_pool_clear(&builder.identities);
    KY_ARRAY_CLEAR(&builder.nodes);
    KY_ARRAY_CLEAR(&builder.frames);
    ky_text_clear(&builder.text);
    return flame;
}

KyFlameDiff *ky_compare_flames(const KyCompareRequest *request, size_t max_node_count,
                               KyError *error)
{
    KyMatching matching;
    KyFlameDiff *flame = NULL;
    if (ky_matching_init(&matching, request, true, error) && ky_matching_measure(&matching, error))
        flame = build(&matching, max_node_count, error);
    ky_matching_clear(&matching);
    return flame;
}

void ky_flame_diff_free(KyFlameDiff *flame)
{
    if (!flame)
        return;
    KY_ARRAY_CLEAR(&flame->nodes);
    ky_strings_clear(&flame->notes);
    ky_pool_clear(&flame->names.pool);
    free(flame);
}

uint32_t ky_heat_colour(double heat)
{
    static const double grey[] = {0xE4, 0xE4, 0xE4};
    static const double orange[] = {0xF0, 0x82, 0x28}, blue[] = {0x58, 0x9C, 0xE6};
    const double *end = heat > 0 ? orange : blue;

    /* The slightest change that counts is already plain to see. */
    const double part = heat == 0 ? 0 : 0.25 + 0.75 * fmin(fabs(heat), 1);
    uint32_t colour = 0;
    for (size_t i = 0; i < KY_COUNT_OF(grey); i++)
        colour = colour << 8 | (uint32_t)lround(grey[i] + (end[i] - grey[i]) * part);
    return colour;
}
