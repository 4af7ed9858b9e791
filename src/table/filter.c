/* Which rows a query selects. */
#include <string.h>

#include "table/plan.h"

enum { UNTRIED, FAILS, PASSES };

bool ky_condition_prepare(KyCondition *condition, const KyTable *table, const KyFilter *filter,
                          KyError *error)
{
    const KyColumnType type = condition->field.source_type;
    condition->op = filter->op;
    condition->text = filter->value;
    condition->wants_null =
        (filter->op == KY_OPERATOR_EQUAL || filter->op == KY_OPERATOR_NOT_EQUAL) &&
        strcmp(filter->value, "null") == 0;
    if (type == KY_COLUMN_TEXT || type == KY_COLUMN_STACK) {
        condition->verdicts = ky_alloc(
            type == KY_COLUMN_TEXT ? ky_texts_count(&table->texts) : table->stacks.count, 1);
        return true;
    }
    if (condition->wants_null || filter->op == KY_OPERATOR_CONTAINS ||
        ky_cell_parse(type, filter->value, &condition->value, error))
        return true;
    ky_error_prefix(error, "column %s", condition->field.heading.name);
    return false;
}

static bool satisfies(KyOperator op, int order)
{
    return op == KY_OPERATOR_LESS      ? order < 0
           : op == KY_OPERATOR_GREATER ? order > 0
                                       : (order == 0) == (op == KY_OPERATOR_EQUAL);
}

static bool passes_as_text(const KyTable *table, const KyCondition *condition, KyCell cell)
{
    KyText written = {0};
    ky_cell_format(table, condition->field.source_type, cell, &written);
    const char *text = ky_text_string(&written);
    const bool passes = condition->op == KY_OPERATOR_CONTAINS
                            ? ky_contains_ignoring_case(text, condition->text)
                            : satisfies(condition->op, strcmp(text, condition->text));
    ky_text_clear(&written);
    return passes;
}

static inline bool passes(const KyTable *table, const KyCondition *condition, KyCell cell)
{
    if (cell == KY_NULL)
        return condition->op == (condition->wants_null ? KY_OPERATOR_EQUAL : KY_OPERATOR_NOT_EQUAL);
    if (condition->verdicts) {
        uint8_t *verdict = &condition->verdicts[cell];
        if (*verdict == UNTRIED)
            *verdict = passes_as_text(table, condition, cell) ? PASSES : FAILS;
        return *verdict == PASSES;
    }
    if (condition->wants_null)
        return condition->op == KY_OPERATOR_NOT_EQUAL;
    if (condition->op == KY_OPERATOR_CONTAINS)
        return passes_as_text(table, condition, cell);
    return satisfies(condition->op,
                     ky_cell_compare(table, condition->field.source_type, cell, condition->value));
}

static size_t keep_passing(const KyPlan *plan, const KyCondition *condition, uint32_t *rows,
                           size_t count)
{
    KyCell cells[KY_BATCH_ROWS];
    ky_plan_read_batch(plan, &condition->field, rows, count, cells, 1);
    size_t kept_count = 0;
    if (condition->op != KY_OPERATOR_CONTAINS && !condition->wants_null &&
        ky_column_type_is_integer(condition->field.source_type)) {
        /* For a null, and for a cell below, at and above the value. */
        const bool verdicts[] = {condition->op == KY_OPERATOR_NOT_EQUAL,
                                 satisfies(condition->op, -1), satisfies(condition->op, 0),
                                 satisfies(condition->op, 1)};
        const KyCell value = condition->value;
        for (size_t i = 0; i < count; i++) {
            rows[kept_count] = rows[i];
            kept_count +=
                verdicts[(cells[i] != KY_NULL) + (cells[i] >= value) + (cells[i] > value)];
        }
        return kept_count;
    }
    for (size_t i = 0; i < count; i++) {
        rows[kept_count] = rows[i];
        kept_count += passes(plan->table, condition, cells[i]);
    }
    return kept_count;
}

/* As ky_table_row_overlaps(). */
static size_t keep_overlapping(const KyPlan *plan, uint32_t *rows, size_t count)
{
    const KyTable *table = plan->table;
    const int64_t from_ns = plan->from_ns, to_ns = plan->to_ns;
    size_t kept_count = 0;
    if (table->work.times_ns) {
        for (size_t i = 0; i < count; i++) {
            rows[kept_count] = rows[i];
            kept_count += ky_table_row_overlaps(table, rows[i], from_ns, to_ns);
        }
        return kept_count;
    }
    KyCell starts[KY_BATCH_ROWS], ends[KY_BATCH_ROWS];
    ky_table_read_batch(table, rows, count, table->schema->start_column, starts, 1);
    size_t inside_count = 0, early_count = 0;
    for (size_t i = 0; i < count; i++) {
        inside_count += starts[i] >= from_ns && starts[i] < to_ns;
        early_count += starts[i] < from_ns;
    }
    if (inside_count == count || inside_count + early_count == 0)
        return inside_count;
    ky_table_read_batch(table, rows, count, table->schema->end_column, ends, 1);
    for (size_t i = 0; i < count; i++) {
        rows[kept_count] = rows[i];
        kept_count +=
            starts[i] >= from_ns ? starts[i] < to_ns : ends[i] == KY_NULL || ends[i] > from_ns;
    }
    return kept_count;
}

static size_t keep_matching(const KyRowCondition *condition, uint32_t *rows, size_t count)
{
    size_t kept_count = 0;
    for (size_t i = 0; i < count; i++) {
        const uint32_t *paths;
        if ((ky_matcher_match(condition->matcher, rows[i], &paths) > 0) != condition->excludes)
            rows[kept_count++] = rows[i];
    }
    return kept_count;
}

size_t ky_plan_select_batch(const KyPlan *plan, uint32_t *next, uint32_t *rows)
{
    const uint32_t end = *next + KY_MIN(plan->row_count - *next, KY_BATCH_ROWS);
    size_t count = 0;
    if (plan->given_rows) {
        while (*next < end)
            rows[count++] = plan->given_rows[(*next)++];
        return count;
    }
    for (uint32_t row = *next; row < end; row++)
        rows[count++] = row;
    *next = end;
    if (ky_plan_has_range(plan))
        count = keep_overlapping(plan, rows, count);
    for (size_t i = 0; i < plan->conditions.count; i++)
        count = keep_passing(plan, &plan->conditions.items[i], rows, count);
    for (size_t i = 0; i < plan->row_conditions.count; i++)
        count = keep_matching(&plan->row_conditions.items[i], rows, count);
    return count;
}
