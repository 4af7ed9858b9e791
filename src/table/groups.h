/* The selected rows of a table gathered by key, private to this folder. */
#pragma once

#include "table/plan.h"

/* An aggregate on its way. */
typedef struct {
    KyCell value;
    int64_t count; /* of values that were not null */
} KyTotal;

typedef struct {
    /* A group is its keys, and in a tree then its parent and the key of its own level. */
    KyPool identities;
    KY_ARRAY(KyTotal) totals; /* for each group, one for each field that is not a key */
} KyGroups;

/* Fills zeroed groups in the plan's shape. A parent comes before its children. Stops early if
 * cancelled. */
void ky_groups_gather(KyGroups *groups, const KyPlan *plan, const KyCancel *cancel);
void ky_groups_clear(KyGroups *groups);

KyCell ky_groups_cell(const KyGroups *groups, const KyPlan *plan, uint32_t group, size_t field);

/* KY_NONE at the top of a tree, and in the other shapes. */
uint32_t ky_groups_parent(const KyGroups *groups, const KyPlan *plan, uint32_t group);

/* The last key that the group has a value for. */
size_t ky_groups_level(const KyGroups *groups, const KyPlan *plan, uint32_t group);
