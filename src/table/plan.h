/* A query with its names resolved against a table, private to this folder. */
#pragma once

#include "table/matcher.h"
#include "table/pivot.h"
#include "table/tuples.h"

/* Stands for a column in a field that counts rows. */
#define KY_ROW_COUNT SIZE_MAX

/* Something to read from each row: a column of the result, or one that only sorts or filters. */
typedef struct {
    KyResultColumn heading;
    size_t column;
    KyColumnType source_type;
    KyAggregate aggregate;
    bool hides_mixed;
    bool is_open_ended; /* a null is beyond every value, and so the aggregate */
    size_t clip_column; /* or SIZE_MAX */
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
    KyMatcher *matcher;
    bool excludes;
} KyRowCondition;

typedef struct {
    size_t field;
    bool is_falling;
} KyOrdering;

typedef struct {
    const KyTable *table;
    const uint32_t *given_rows; /* if set, they take the place of the table's selected rows */
    KyPivotWatcher watcher;     /* if it is set */
    uint32_t row_count, group_limit;
    int64_t from_ns, to_ns;
    KyShape shape;
    bool is_grouped, hides_mixed;
    KY_ARRAY(KyField) fields; /* keys, then the other shown ones, then those only sorted by */
    size_t key_count, shown_count;
    KY_ARRAY(size_t) query_fields; /* of each of the query's keys, and then of its columns */
    KY_ARRAY(KyCondition) conditions;
    KY_ARRAY(KyRowCondition) row_conditions;
    KY_ARRAY(KyOrdering) orderings;
    KyStrings names; /* of headings that are not a column's own */
} KyPlan;

/* The plan must be cleared even if this fails. Its conditions borrow from the query. */
bool ky_plan_init(KyPlan *plan, const KyTable *table, const KyQuery *query, KyError *error);
void ky_plan_clear(KyPlan *plan);

static inline bool ky_plan_is_tree(const KyPlan *plan)
{
    return ky_shape_is_tree(plan->shape);
}

static inline bool ky_plan_has_range(const KyPlan *plan)
{
    return plan->from_ns != INT64_MIN || plan->to_ns != INT64_MAX;
}

/* Whether cells of the type are in the order of plain integers. */
static inline bool ky_column_type_is_integer(KyColumnType type)
{
    return ky_column_type_is_number(type) && type != KY_COLUMN_REAL;
}

static inline size_t ky_plan_value_count(const KyPlan *plan)
{
    return plan->fields.count - plan->key_count;
}

static inline bool ky_field_is_summed(const KyField *field)
{
    return !field->heading.is_key &&
           (field->aggregate == KY_AGGREGATE_SUM || field->aggregate == KY_AGGREGATE_COUNT);
}

size_t ky_plan_last_stack_key(const KyPlan *plan); /* or SIZE_MAX */

/* The row's cell, clipped to the range if it is such a duration. */
static inline KyCell ky_plan_read(const KyPlan *plan, const KyField *field, uint32_t row)
{
    return ky_table_clipped_cell(plan->table, row, field->column, field->clip_column, plan->from_ns,
                                 plan->to_ns);
}

/* The same for each row, into every stride-th cell. */
void ky_plan_read_batch(const KyPlan *plan, const KyField *field, const uint32_t *rows,
                        size_t count, KyCell *cells, size_t stride);

/* Completes a condition whose field is set. */
bool ky_condition_prepare(KyCondition *condition, const KyTable *table, const KyFilter *filter,
                          KyError *error);

/* Of up to KY_BATCH_ROWS rows from *next on, lists those that are in the range and pass every
 * filter, and returns how many. Moves *next on. There must be room for a whole batch. */
size_t ky_plan_select_batch(const KyPlan *plan, uint32_t *next, uint32_t *rows);
