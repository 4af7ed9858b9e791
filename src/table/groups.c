/* Rows are first gathered flat, with a stack as one value. The other shapes are made from those
 * groups, so each distinct stack is walked once however many rows have it.
 */
#include "table/groups.h"

#include <string.h>

enum { PARENT, LEVEL, EXTRA_CELLS };

static size_t value_count(const KyPlan *plan)
{
    return plan->fields.count - plan->key_count;
}

static KyTotal *totals_of(const KyGroups *groups, const KyPlan *plan, uint32_t group)
{
    return groups->totals.items + group * value_count(plan);
}

static uint32_t find_or_add(KyGroups *groups, const KyPlan *plan, const KyCell *identity)
{
    const uint32_t known_count = groups->identities.count;
    const uint32_t group =
        ky_pool_add(&groups->identities, identity, groups->identities.item_bytes);
    if (group == known_count) {
        groups->totals.count += value_count(plan);
        KY_ARRAY_RESERVE(&groups->totals, groups->totals.count);
        memset(totals_of(groups, plan, group), 0, value_count(plan) * sizeof(KyTotal));
    }
    return group;
}

static void merge(const KyPlan *plan, const KyField *field, KyTotal *total, KyTotal part)
{
    if (part.count == 0)
        return;
    if (total->count == 0) {
        total->value = part.value;
    } else if (field->aggregate == KY_AGGREGATE_MIN || field->aggregate == KY_AGGREGATE_MAX) {
        const int order =
            ky_cell_compare(plan->table, field->source_type, part.value, total->value);
        if ((order < 0) == (field->aggregate == KY_AGGREGATE_MIN))
            total->value = part.value;
    } else if (field->source_type == KY_COLUMN_REAL) {
        total->value = ky_cell_from_real(ky_cell_real(total->value) + ky_cell_real(part.value));
    } else {
        total->value = ky_cell_add(total->value, part.value);
    }
    total->count += part.count;
}

static void gather_flat(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel)
{
    const KyField *fields = plan->fields.items;
    KyCell *keys = ky_alloc(plan->key_count + 1, sizeof *keys);
    groups->identities.item_bytes = KY_MAX(plan->key_count, 1) * sizeof *keys;
    if (plan->key_count == 0)
        find_or_add(groups, plan, keys); /* even no rows have totals */
    for (uint32_t row = 0; row < plan->table->row_count && !ky_cancel_requested(cancel); row++) {
        if (!ky_plan_selects(plan, row))
            continue;
        for (size_t i = 0; i < plan->key_count; i++)
            keys[i] = ky_plan_read(plan, &fields[i], row);
        KyTotal *total = totals_of(groups, plan, find_or_add(groups, plan, keys));
        for (size_t i = plan->key_count; i < plan->fields.count; i++) {
            const KyCell cell = ky_plan_read(plan, &fields[i], row);
            merge(plan, &fields[i], total++, (KyTotal){cell, cell != KY_NULL});
        }
    }
    free(keys);
}

typedef KY_ARRAY(KyCell) Cells;

/* Spreads one flat group at a time over the groups of another shape. */
typedef struct {
    const KyPlan *plan;
    KyGroups *groups;
    const KyTotal *totals; /* of the flat group */
    Cells *steps;          /* for each key: its value, or the frames of its stack */
    KyCell *identity;
    KY_ARRAY(const KyTotal *) last_merged; /* for each group */
} Spreader;

static void list_steps(Spreader *spreader, const KyCell *keys)
{
    const KyPlan *plan = spreader->plan;
    for (size_t i = 0; i < plan->key_count; i++) {
        Cells *steps = &spreader->steps[i];
        steps->count = 0;
        if (plan->fields.items[i].source_type != KY_COLUMN_STACK || keys[i] == KY_NULL) {
            KY_ARRAY_PUSH(steps, keys[i]);
            continue;
        }
        for (uint32_t stack = (uint32_t)keys[i]; stack != KY_NONE;) {
            const KyStackNode node = ky_stacks_get(&plan->table->stacks, stack);
            KY_ARRAY_PUSH(steps, node.frame);
            stack = node.caller;
        }
    }
}

/* A flat group adds to another only once, which is what keeps recursion from counting twice. */
static uint32_t add_to_current(Spreader *spreader)
{
    const KyPlan *plan = spreader->plan;
    const uint32_t group = find_or_add(spreader->groups, plan, spreader->identity);
    if (group >= spreader->last_merged.count)
        KY_ARRAY_PUSH(&spreader->last_merged, spreader->totals);
    else if (spreader->last_merged.items[group] == spreader->totals)
        return group;
    spreader->last_merged.items[group] = spreader->totals;
    KyTotal *totals = totals_of(spreader->groups, plan, group);
    for (size_t i = 0; i < value_count(plan); i++)
        merge(plan, &plan->fields.items[plan->key_count + i], &totals[i], spreader->totals[i]);
    return group;
}

static void spread_inclusive(Spreader *spreader, size_t key)
{
    if (key == spreader->plan->key_count) {
        add_to_current(spreader);
        return;
    }
    for (size_t i = 0; i < spreader->steps[key].count; i++) {
        spreader->identity[key] = spreader->steps[key].items[i];
        spread_inclusive(spreader, key + 1);
    }
}

static void spread_down_tree(Spreader *spreader)
{
    const KyPlan *plan = spreader->plan;
    KyCell *extra = spreader->identity + plan->key_count;
    for (size_t key = 0; key < plan->key_count; key++)
        spreader->identity[key] = KY_NULL;
    extra[PARENT] = KY_NONE;
    for (size_t key = 0; key < plan->key_count; key++) {
        const Cells *steps = &spreader->steps[key];
        extra[LEVEL] = (KyCell)key;
        for (size_t i = 0; i < steps->count; i++) {
            spreader->identity[key] =
                steps->items[plan->shape == KY_SHAPE_TREE ? steps->count - 1 - i : i];
            extra[PARENT] = add_to_current(spreader);
        }
    }
}

void ky_groups_gather(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel)
{
    if (plan->shape == KY_SHAPE_FLAT) {
        gather_flat(groups, plan, cancel);
        return;
    }
    KyGroups flat = {0};
    gather_flat(&flat, plan, cancel);

    const size_t cell_count = plan->key_count + (ky_plan_is_tree(plan) ? EXTRA_CELLS : 0);
    groups->identities.item_bytes = cell_count * sizeof(KyCell);
    Spreader spreader = {.plan = plan,
                         .groups = groups,
                         .steps = ky_alloc(plan->key_count, sizeof(Cells)),
                         .identity = ky_alloc(cell_count, sizeof(KyCell))};
    for (uint32_t i = 0; i < flat.identities.count && !ky_cancel_requested(cancel); i++) {
        spreader.totals = totals_of(&flat, plan, i);
        list_steps(&spreader, ky_pool_item(&flat.identities, i));
        if (ky_plan_is_tree(plan))
            spread_down_tree(&spreader);
        else
            spread_inclusive(&spreader, 0);
    }
    for (size_t i = 0; i < plan->key_count; i++)
        KY_ARRAY_CLEAR(&spreader.steps[i]);
    KY_ARRAY_CLEAR(&spreader.last_merged);
    free(spreader.steps);
    free(spreader.identity);
    ky_groups_clear(&flat);
}

void ky_groups_clear(KyGroups *groups)
{
    ky_pool_clear(&groups->identities);
    KY_ARRAY_CLEAR(&groups->totals);
}

static KyCell identity_cell(const KyGroups *groups, uint32_t group, size_t index)
{
    return ((const KyCell *)ky_pool_item(&groups->identities, group))[index];
}

KyCell ky_groups_cell(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field)
{
    if (field < plan->key_count)
        return identity_cell(groups, group, field);
    const KyField *source = &plan->fields.items[field];
    const KyTotal total = totals_of(groups, plan, group)[field - plan->key_count];
    if (source->aggregate == KY_AGGREGATE_COUNT)
        return total.count;
    if (total.count == 0)
        return KY_NULL;
    if (source->aggregate != KY_AGGREGATE_AVG)
        return total.value;
    if (source->heading.type != KY_COLUMN_REAL)
        return total.value / total.count;
    const double sum =
        source->source_type == KY_COLUMN_REAL ? ky_cell_real(total.value) : (double)total.value;
    return ky_cell_from_real(sum / (double)total.count);
}

uint32_t ky_groups_parent(const KyGroups *groups, const KyPlan *plan, uint32_t group)
{
    return ky_plan_is_tree(plan) ? (uint32_t)identity_cell(groups, group, plan->key_count + PARENT)
                                 : KY_NONE;
}

size_t ky_groups_level(const KyGroups *groups, const KyPlan *plan, uint32_t group)
{
    return ky_plan_is_tree(plan) ? (size_t)identity_cell(groups, group, plan->key_count + LEVEL)
                                 : KY_MAX(plan->key_count, 1) - 1;
}
