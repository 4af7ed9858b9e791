/* The selected rows of a table gathered by key, private to this folder. */
#pragma once

#include "table/plan.h"

/* An aggregate on its way. */
typedef struct {
    KyCell value;
    int64_t count; /* of values that were not null */
} KyTotal;

/* A tree can have millions, so each has only its own key. */
typedef struct {
    uint32_t parent, level;
    uint32_t above; /* the nearest ancestor of an earlier level */
    KyCell key;
} KyBranch;

typedef struct {
    uint32_t count;
    KyCells keys;                   /* for each group that is not of a tree, one for each key */
    KY_ARRAY(KyTotal) totals;       /* for each group, one for each field that is not a key */
    KY_ARRAY(uint32_t) self_places; /* if the shape takes a stack apart, for each group */
    KyCells selves; /* as the totals, for each place; 0 is shared by groups where no stack ends */
    KY_ARRAY(KyBranch) branches; /* for each group of a tree */
} KyGroups;

/* Fills zeroed groups in the plan's shape. A parent comes before its children. Stops early if
 * cancelled, and past the plan's limit, when it returns false. */
bool ky_groups_gather(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel);
void ky_groups_clear(KyGroups *groups);

KyCell ky_groups_cell(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field);

/* For a sum or a count: the part from rows whose stack ends in the group's frame. */
KyCell ky_groups_self(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field);

/* KY_NONE at the top of a tree, and in the other shapes. */
static inline uint32_t ky_groups_parent(const KyGroups *groups, uint32_t group)
{
    return groups->branches.count > 0 ? groups->branches.items[group].parent : KY_NONE;
}

/* The last key that the group has a value for. */
static inline size_t ky_groups_level(const KyGroups *groups, const KyPlan *plan, uint32_t group)
{
    return groups->branches.count > 0 ? groups->branches.items[group].level
                                      : KY_MAX(plan->key_count, 1) - 1;
}

/* For shapes.c, which makes the other shapes from flat groups. */

static inline KyTotal *ky_groups_totals(const KyGroups *groups, const KyPlan *plan, uint32_t group)
{
    return groups->totals.items + group * ky_plan_value_count(plan);
}

/* Gives any groups past the present count empty totals. */
void ky_groups_grow(KyGroups *groups, const KyPlan *plan, uint32_t count);
void ky_groups_merge(KyGroups *groups, const KyPlan *plan, uint32_t group, const KyTotal *parts);
void ky_groups_reshape(KyGroups *groups, const KyGroups *flat, const KyPlan *plan,
                       const KyCancel *cancel);
