/* A query with its names resolved against a table, private to this folder. */
#pragma once

#include "table/pivot.h"

/* Stands for a column in a field that counts rows. */
#define KY_ROW_COUNT SIZE_MAX

/* Something to read from each row: a column of the result, or one that only sorts or filters. */
typedef struct {
    KyResultColumn heading;
    size_t column;
    KyColumnType source_type;
    KyAggregate aggregate;
    bool is_clipped;
    size_t clip_column;
} KyField;

typedef struct {
    KyField field;
    KyOperator op;
    const char *text;
    KyCell value;
    bool wants_null;
    uint8_t *verdicts; /* for texts and stacks, by id: 0 until one is met */
} KyCondition;

typedef struct {
    size_t field;
    bool is_falling;
} KyOrdering;

typedef struct {
    const KyTable *table;
    int64_t from_ns, to_ns;
    KyShape shape;
    bool is_grouped;
    KY_ARRAY(KyField) fields; /* keys, then the other shown ones, then those only sorted by */
    size_t key_count, shown_count;
    KY_ARRAY(KyCondition) conditions;
    KY_ARRAY(KyOrdering) orderings;
    KyStrings names; /* of headings that are not a column's own */
} KyPlan;

/* The plan must be cleared even if this fails. Its conditions borrow from the query. */
bool ky_plan_init(KyPlan *plan, const KyTable *table, const KyQuery *query, KyError *error);
void ky_plan_clear(KyPlan *plan);

static inline bool ky_plan_is_tree(const KyPlan *plan)
{
    return plan->shape == KY_SHAPE_TREE || plan->shape == KY_SHAPE_INVERTED_TREE;
}

/* The row's cell, clipped to the range if it is such a duration. */
KyCell ky_plan_read(const KyPlan *plan, const KyField *field, uint32_t row);

/* Completes a condition whose field is set. */
bool ky_condition_prepare(KyCondition *condition, const KyTable *table, const KyFilter *filter,
                          KyError *error);

/* Whether the row is in the range and passes every filter. */
bool ky_plan_selects(const KyPlan *plan, uint32_t row);
