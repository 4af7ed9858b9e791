/* Which rows a query selects. */
#include <errno.h>
#include <math.h>
#include <string.h>

#include "base/number.h"
#include "table/plan.h"

enum { UNTRIED, FAILS, PASSES };

static bool parse_address(const char *text, KyCell *cell, KyError *error)
{
    char *end;
    errno = 0;
    const uint64_t address = strtoull(text, &end, text[0] == '0' && text[1] == 'x' ? 16 : 10);
    if (*text < '0' || *text > '9' || *end != '\0' || errno != 0) {
        ky_error_set(error, KY_ERROR_USAGE, "'%.100s' is not an address such as 0x7f00", text);
        return false;
    }
    *cell = (KyCell)address;
    return true;
}

static bool parse_cell(KyColumnType type, const char *text, KyCell *cell, KyError *error)
{
    if (type == KY_COLUMN_ADDRESS)
        return parse_address(text, cell, error);
    if (type == KY_COLUMN_INTEGER || type == KY_COLUMN_BYTES)
        return ky_parse_integer(text, -INT64_MAX, INT64_MAX, cell, error);
    double number;
    if (!ky_parse_number(text, &number, error))
        return false;
    const double limit_ms = 9e12; /* its nanoseconds fit a cell */
    *cell = type == KY_COLUMN_REAL
                ? ky_cell_from_real(number)
                : llround(fmax(-limit_ms, fmin(number, limit_ms)) * KY_NS_PER_MS);
    return true;
}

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
        parse_cell(type, filter->value, &condition->value, error))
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

static bool passes(const KyTable *table, const KyCondition *condition, KyCell cell)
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

static bool is_in_range(const KyPlan *plan, uint32_t row)
{
    if (plan->from_ns == INT64_MIN && plan->to_ns == INT64_MAX)
        return true;
    const KySchema *schema = plan->table->schema;
    const KyCell start = ky_table_cell(plan->table, row, schema->start_column);
    const KyCell end = ky_table_cell(plan->table, row, schema->end_column);
    return start < plan->to_ns && (end == KY_NULL || end > plan->from_ns || start >= plan->from_ns);
}

bool ky_plan_selects(const KyPlan *plan, uint32_t row)
{
    if (!is_in_range(plan, row))
        return false;
    for (size_t i = 0; i < plan->conditions.count; i++) {
        const KyCondition *condition = &plan->conditions.items[i];
        if (!passes(plan->table, condition, ky_plan_read(plan, &condition->field, row)))
            return false;
    }
    return true;
}
