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

/* Integers, which one comparison tells from the rest. */
typedef struct {
    uint64_t first, count;
} Interval;

static bool is_within(Interval interval, KyCell cell)
{
    return (uint64_t)cell - interval.first < interval.count;
}

/* Of the cells that pass, or for "not equal", that fail. It never has null. */
static Interval interval_of(const KyCondition *condition)
{
    const uint64_t value = (uint64_t)condition->value, lowest = (uint64_t)-INT64_MAX;
    return condition->op == KY_OPERATOR_LESS      ? (Interval){lowest, value - lowest}
           : condition->op == KY_OPERATOR_GREATER ? (Interval){value + 1, INT64_MAX - value}
                                                  : (Interval){value, 1};
}

static size_t keep_passing(const KyPlan *plan, const KyCondition *condition, uint32_t *rows,
                           size_t count)
{
    KyCell cells[KY_BATCH_ROWS];
    ky_plan_read_batch(plan, &condition->field, rows, count, cells, 1);
    size_t kept_count = 0;
    if (condition->op != KY_OPERATOR_CONTAINS && !condition->wants_null &&
        ky_column_type_is_integer(condition->field.source_type)) {
        const Interval interval = interval_of(condition);
        const bool excludes = condition->op == KY_OPERATOR_NOT_EQUAL;
        for (size_t i = 0; i < count; i++) {
            rows[kept_count] = rows[i];
            kept_count += is_within(interval, cells[i]) != excludes;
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
    const Interval range = {(uint64_t)from_ns,
                            (uint64_t)KY_MAX(to_ns, from_ns) - (uint64_t)from_ns};
    size_t inside_count = 0, late_count = 0;
    while (inside_count < count && is_within(range, starts[inside_count]))
        inside_count++;
    while (late_count < count && starts[late_count] >= KY_MAX(to_ns, from_ns))
        late_count++;
    if (inside_count == count || late_count == count)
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
    const uint32_t first = *next;
    size_t count = KY_MIN(plan->row_count - first, KY_BATCH_ROWS);
    *next += (uint32_t)count;
    if (plan->given_rows) {
        memcpy(rows, plan->given_rows + first, count * sizeof *rows);
        return count;
    }
    for (uint32_t i = 0; i < KY_BATCH_ROWS; i++) /* a fixed count is done with vectors */
        rows[i] = first + i;
    if (ky_plan_has_range(plan))
        count = keep_overlapping(plan, rows, count);
    for (size_t i = 0; i < plan->conditions.count; i++)
        count = keep_passing(plan, &plan->conditions.items[i], rows, count);
    for (size_t i = 0; i < plan->row_conditions.count; i++)
        count = keep_matching(&plan->row_conditions.items[i], rows, count);
    return count;
}
