/* Spreads flat groups over the groups of a tree, or of the inclusive shape. */
#include "table/groups.h"

/* The group that a stack has under one node of a tree. */
typedef struct {
    uint32_t top, group; /* the second is plus one, or 0 */
} Frame;

typedef struct {
    const KyPlan *plan;
    KyGroups *groups;
    KyTuples identities; /* of the groups */
    bool has_selves;
    uint32_t self_place_count;

    uint32_t flat_group;
    const KyCell *flat_keys;
    const KyTotal *flat_totals;

    KyCell *keys;                   /* of the inclusive group being reached */
    KY_ARRAY(uint32_t) last_merged; /* for each inclusive group, a flat one */
    KY_ARRAY(uint32_t) new_stacks;

    /* A tree is made one trunk at a time: a node of the keys before the first stack. That keeps its
     * memory together, and lets an array stand in for hashing that stack's frames. */
    uint32_t trunk_level_count;
    Frame *frames;                 /* by stack */
    KY_ARRAY(uint32_t) identified; /* the group of each of a tree's identities */
} Spreader;

static bool is_stack(const Spreader *spreader, size_t key)
{
    return spreader->plan->fields.items[key].source_type == KY_COLUMN_STACK &&
           spreader->flat_keys[key] != KY_NULL;
}

static KyStackNode node_of(const Spreader *spreader, uint32_t stack)
{
    return ky_stacks_get(&spreader->plan->table->stacks, stack);
}

static void add_group(Spreader *spreader)
{
    KyGroups *groups = spreader->groups;
    ky_groups_grow(groups, spreader->plan, groups->count + 1);
    if (spreader->has_selves)
        KY_ARRAY_PUSH(&groups->self_places, 0);
}

static uint32_t add_self_place(Spreader *spreader)
{
    for (size_t i = 0; i < ky_plan_value_count(spreader->plan); i++)
        KY_ARRAY_PUSH(&spreader->groups->selves, 0);
    return spreader->self_place_count++;
}

static void add_self(Spreader *spreader, uint32_t group)
{
    const KyPlan *plan = spreader->plan;
    uint32_t *place = &spreader->groups->self_places.items[group];
    if (*place == 0)
        *place = add_self_place(spreader);
    KyCell *selves = spreader->groups->selves.items + *place * ky_plan_value_count(plan);
    for (size_t i = 0; i < ky_plan_value_count(plan); i++) {
        const KyField *field = &plan->fields.items[plan->key_count + i];
        const KyTotal part = spreader->flat_totals[i];
        if (part.count == 0 || !ky_field_is_summed(field))
            continue;
        if (field->aggregate == KY_AGGREGATE_COUNT)
            selves[i] += part.count;
        else if (field->source_type == KY_COLUMN_REAL)
            selves[i] = ky_cell_from_real(ky_cell_real(selves[i]) + ky_cell_real(part.value));
        else
            selves[i] = ky_cell_add(selves[i], part.value);
    }
}

/* A flat group adds to another only once, which is what keeps recursion from counting twice. */
static void add_inclusive(Spreader *spreader, bool is_self)
{
    const uint32_t group = ky_tuples_add(&spreader->identities, spreader->keys);
    if (group == spreader->last_merged.count) {
        add_group(spreader);
        for (size_t i = 0; i < spreader->plan->key_count; i++)
            KY_ARRAY_PUSH(&spreader->groups->keys, spreader->keys[i]);
        KY_ARRAY_PUSH(&spreader->last_merged, KY_NONE);
    }
    if (spreader->last_merged.items[group] == spreader->flat_group)
        return;
    spreader->last_merged.items[group] = spreader->flat_group;
    ky_groups_merge(spreader->groups, spreader->plan, group, spreader->flat_totals);
    if (is_self)
        add_self(spreader, group);
}

static void spread_inclusive(Spreader *spreader, size_t key, bool is_self)
{
    if (key == spreader->plan->key_count) {
        add_inclusive(spreader, is_self);
    } else if (!is_stack(spreader, key)) {
        spreader->keys[key] = spreader->flat_keys[key];
        spread_inclusive(spreader, key + 1, is_self);
    } else {
        const uint32_t whole = (uint32_t)spreader->flat_keys[key];
        for (uint32_t stack = whole; stack != KY_NONE; stack = node_of(spreader, stack).caller) {
            spreader->keys[key] = node_of(spreader, stack).frame;
            spread_inclusive(spreader, key + 1, stack == whole);
        }
    }
}

/* A node of a tree is known by an ancestor, its level, and a cell that leads there. */
static KyCell anchor_of(uint32_t ancestor, size_t level)
{
    return (KyCell)((uint64_t)level << 32 | ancestor);
}

static uint32_t add_node(Spreader *spreader, KyBranch branch)
{
    KyGroups *groups = spreader->groups;
    const KyBranch *parent =
        branch.parent == KY_NONE ? NULL : &groups->branches.items[branch.parent];
    branch.above = parent && parent->level == branch.level ? parent->above : branch.parent;
    add_group(spreader);
    KY_ARRAY_PUSH(&groups->branches, branch);
    return groups->count - 1;
}

static uint32_t reach(Spreader *spreader, const KyCell identity[2], KyBranch branch)
{
    const uint32_t id = ky_tuples_add(&spreader->identities, identity);
    if (id == spreader->identified.count) {
        const uint32_t group = add_node(spreader, branch);
        KY_ARRAY_PUSH(&spreader->identified, group);
    }
    return spreader->identified.items[id];
}

static uint32_t reach_child(Spreader *spreader, uint32_t parent, uint32_t level, KyCell value)
{
    const KyCell identity[] = {anchor_of(parent, level), value};
    return reach(spreader, identity, (KyBranch){parent, level, .key = value});
}

static uint32_t find_frame(const Spreader *spreader, uint32_t top, uint32_t level, uint32_t stack)
{
    if (level == spreader->trunk_level_count)
        return spreader->frames[stack].top == top ? spreader->frames[stack].group - 1 : KY_NONE;
    const uint32_t id =
        ky_tuples_find(&spreader->identities, (KyCell[]){anchor_of(top, level), stack});
    return id == KY_NONE ? KY_NONE : spreader->identified.items[id];
}

static uint32_t add_frame(Spreader *spreader, uint32_t top, KyBranch branch, uint32_t stack)
{
    branch.key = node_of(spreader, stack).frame;
    if (branch.level != spreader->trunk_level_count)
        return reach(spreader, (KyCell[]){anchor_of(top, branch.level), stack}, branch);
    const uint32_t group = add_node(spreader, branch);
    spreader->frames[stack] = (Frame){top, group + 1};
    return group;
}

/* A frame is known by its stack, so only the frames that no earlier stack had are walked. */
static uint32_t descend_calls(Spreader *spreader, uint32_t top, uint32_t level)
{
    uint32_t group = KY_NONE;
    for (uint32_t stack = (uint32_t)spreader->flat_keys[level];
         stack != KY_NONE && (group = find_frame(spreader, top, level, stack)) == KY_NONE;
         stack = node_of(spreader, stack).caller)
        KY_ARRAY_PUSH(&spreader->new_stacks, stack);
    group = group == KY_NONE ? top : group;
    while (spreader->new_stacks.count > 0)
        group = add_frame(spreader, top, (KyBranch){group, .level = level},
                          spreader->new_stacks.items[--spreader->new_stacks.count]);
    add_self(spreader, group);
    return group;
}

static uint32_t descend_callers(Spreader *spreader, uint32_t group, uint32_t level)
{
    const uint32_t whole = (uint32_t)spreader->flat_keys[level];
    for (uint32_t stack = whole; stack != KY_NONE; stack = node_of(spreader, stack).caller) {
        group = reach_child(spreader, group, level, node_of(spreader, stack).frame);
        if (stack == whole)
            add_self(spreader, group);
    }
    return group;
}

static void spread_to_leaf(Spreader *spreader, uint32_t group)
{
    const KyPlan *plan = spreader->plan;
    for (uint32_t level = spreader->trunk_level_count; level < plan->key_count; level++) {
        if (!is_stack(spreader, level))
            group = reach_child(spreader, group, level, spreader->flat_keys[level]);
        else if (plan->shape == KY_SHAPE_TREE)
            group = descend_calls(spreader, group, level);
        else
            group = descend_callers(spreader, group, level);
    }
    ky_groups_merge(spreader->groups, plan, group, spreader->flat_totals);
}

/* Returns false if the work is to stop. */
static bool take_flat_group(Spreader *spreader, const KyGroups *flat, uint32_t group,
                            const KyCancel *cancel)
{
    spreader->flat_group = group;
    spreader->flat_keys = flat->keys.items + group * spreader->plan->key_count;
    spreader->flat_totals = ky_groups_totals(flat, spreader->plan, group);
    return spreader->groups->count <= spreader->plan->group_limit && !ky_cancel_requested(cancel);
}

/* Returns each flat group's trunk plus one, which is 0 if no key comes before a stack. */
static uint32_t *grow_trunks(Spreader *spreader, const KyGroups *flat, const KyCancel *cancel)
{
    uint32_t *trunks = ky_alloc(flat->count, sizeof *trunks);
    for (uint32_t i = 0; i < flat->count && take_flat_group(spreader, flat, i, cancel); i++) {
        for (uint32_t level = 0; level < spreader->trunk_level_count; level++)
            trunks[i] = reach_child(spreader, trunks[i] - 1, level, spreader->flat_keys[level]) + 1;
    }
    return trunks;
}

static uint32_t *sort_by_trunk(const uint32_t *trunks, uint32_t count, uint32_t highest_trunk)
{
    uint32_t *places = ky_alloc((size_t)highest_trunk + 2, sizeof *places);
    uint32_t *order = ky_alloc(count, sizeof *order);
    for (uint32_t i = 0; i < count; i++)
        places[trunks[i] + 1]++;
    for (uint32_t trunk = 0; trunk < highest_trunk; trunk++)
        places[trunk + 1] += places[trunk];
    for (uint32_t i = 0; i < count; i++)
        order[places[trunks[i]]++] = i;
    free(places);
    return order;
}

static void make_tree(Spreader *spreader, const KyGroups *flat, const KyCancel *cancel)
{
    enum { GROUPS_AHEAD = 8 };
    const KyPlan *plan = spreader->plan;
    KyGroups *groups = spreader->groups;
    while (spreader->trunk_level_count < plan->key_count &&
           plan->fields.items[spreader->trunk_level_count].source_type != KY_COLUMN_STACK)
        spreader->trunk_level_count++;
    spreader->frames =
        ky_alloc(spreader->has_selves ? plan->table->stacks.count : 0, sizeof(Frame));
    uint32_t *trunks = grow_trunks(spreader, flat, cancel);
    uint32_t *order = sort_by_trunk(trunks, flat->count, groups->count);
    for (uint32_t i = 0; i < flat->count && take_flat_group(spreader, flat, order[i], cancel);
         i++) {
        const uint32_t ahead = order[KY_MIN(i + GROUPS_AHEAD, flat->count - 1)];
        __builtin_prefetch(&trunks[ahead]);
        __builtin_prefetch(flat->keys.items + (ahead + 1) * plan->key_count - 1);
        __builtin_prefetch(ky_groups_totals(flat, plan, ahead));
        __builtin_prefetch(ky_groups_totals(flat, plan, ahead + 1));
        spread_to_leaf(spreader, trunks[order[i]] - 1);
    }
    for (uint32_t group = groups->count; group-- > 0;) {
        const uint32_t parent = ky_groups_parent(groups, group);
        if (parent != KY_NONE)
            ky_groups_merge(groups, plan, parent, ky_groups_totals(groups, plan, group));
    }
    free(order);
    free(trunks);
    free(spreader->frames);
}

void ky_groups_reshape(KyGroups *groups, const KyGroups *flat, const KyPlan *plan,
                       const KyCancel *cancel)
{
    const bool is_tree = ky_plan_is_tree(plan);
    Spreader spreader = {.plan = plan,
                         .groups = groups,
                         .identities.width = is_tree ? 2 : plan->key_count,
                         .has_selves = ky_plan_last_stack_key(plan) != SIZE_MAX,
                         .keys = ky_alloc(plan->key_count, sizeof(KyCell))};
    add_self_place(&spreader);
    if (is_tree)
        make_tree(&spreader, flat, cancel);
    for (uint32_t i = 0; !is_tree && i < flat->count && take_flat_group(&spreader, flat, i, cancel);
         i++)
        spread_inclusive(&spreader, 0, false);
    ky_tuples_clear(&spreader.identities);
    KY_ARRAY_CLEAR(&spreader.identified);
    KY_ARRAY_CLEAR(&spreader.last_merged);
    KY_ARRAY_CLEAR(&spreader.new_stacks);
    free(spreader.keys);
}
