#include "table/plan.h"

static bool resolve(const KyPlan *plan, const char *name, KyField *field, KyError *error)
{
    const KySchema *schema = plan->table->schema;
    *field = (KyField){0};
    if (!ky_schema_find(schema, name, &field->column, error))
        return false;
    const KyColumn *column = &schema->columns[field->column];
    field->heading = (KyResultColumn){.name = column->name, .type = column->type};
    field->source_type = column->type;
    field->aggregate = column->aggregate ? column->aggregate : KY_AGGREGATE_MIN;
    field->hides_mixed = plan->hides_mixed && !column->aggregate && column->type != KY_COLUMN_TIME;
    field->clip_column = ky_schema_clip_column(schema, field->column);
    return true;
}

static bool set_aggregate(KyField *field, const KyColumn *column, KyAggregate aggregate,
                          KyError *error)
{
    if (aggregate != KY_AGGREGATE_DEFAULT) {
        field->aggregate = aggregate;
        field->hides_mixed = false;
    }
    field->heading.type = ky_aggregate_type(field->aggregate, field->source_type);
    return ky_aggregate_fits(field->aggregate, column, error);
}

/* A table whose rows each stand for several things has a count of its own. */
static bool is_row_count(const KyPlan *plan, const char *name)
{
    return ky_equal_ignoring_case(name, "count") &&
           ky_schema_column(plan->table->schema, name) == SIZE_MAX;
}

static bool is_open_ended(const KyPlan *plan, const KyField *field)
{
    const KySchema *schema = plan->table->schema;
    return plan->hides_mixed && schema->start_column != schema->end_column &&
           ((field->column == schema->start_column && field->aggregate == KY_AGGREGATE_MIN) ||
            (field->column == schema->end_column && field->aggregate == KY_AGGREGATE_MAX));
}

static bool resolve_value(const KyPlan *plan, const char *name, KyAggregate aggregate,
                          KyField *field, KyError *error)
{
    if (plan->is_grouped && is_row_count(plan, name)) {
        *field = (KyField){.heading = {.name = "count", .type = KY_COLUMN_INTEGER},
                           .column = KY_ROW_COUNT,
                           .aggregate = KY_AGGREGATE_COUNT};
        return true;
    }
    if (!resolve(plan, name, field, error) ||
        (plan->is_grouped &&
         !set_aggregate(field, &plan->table->schema->columns[field->column], aggregate, error)))
        return false;
    field->is_open_ended = is_open_ended(plan, field);
    return true;
}

/* Returns the index of the field, which is added unless it is there. For a key's column, the
 * default aggregate is the key itself. */
static size_t place(KyPlan *plan, const KyField *field, KyAggregate asked)
{
    for (size_t i = 0; i < plan->fields.count; i++) {
        const KyField *other = &plan->fields.items[i];
        if (other->column == field->column &&
            (other->heading.is_key ? asked == KY_AGGREGATE_DEFAULT
                                   : other->aggregate == field->aggregate &&
                                         other->hides_mixed == field->hides_mixed))
            return i;
    }
    KY_ARRAY_PUSH(&plan->fields, *field);
    return plan->fields.count - 1;
}

static bool add_value(KyPlan *plan, const char *name, KyAggregate aggregate, KyError *error)
{
    KyField field;
    if (!resolve_value(plan, name, aggregate, &field, error))
        return false;
    KY_ARRAY_PUSH(&plan->query_fields, place(plan, &field, aggregate));
    return true;
}

static bool add_keys(KyPlan *plan, const KyQuery *query, KyError *error)
{
    for (size_t i = 0; i < query->keys.count; i++) {
        KyField field;
        if (!resolve(plan, query->keys.items[i], &field, error))
            return false;
        field.heading.is_key = true;
        if (field.source_type == KY_COLUMN_STACK && plan->shape != KY_SHAPE_FLAT)
            field.heading.type = KY_COLUMN_TEXT;
        KY_ARRAY_PUSH(&plan->query_fields, place(plan, &field, KY_AGGREGATE_DEFAULT));
    }
    plan->key_count = plan->fields.count;
    return true;
}

static bool add_values(KyPlan *plan, const KyQuery *query, KyError *error)
{
    if (plan->is_grouped && !add_value(plan, "count", KY_AGGREGATE_DEFAULT, error))
        return false;
    plan->query_fields.count = query->keys.count; /* that count is none of the query's */
    for (size_t i = 0; i < query->columns.count; i++) {
        const KyQueryColumn *column = &query->columns.items[i];
        if (!plan->is_grouped && query->lists_rows && is_row_count(plan, column->column))
            KY_ARRAY_PUSH(&plan->query_fields, SIZE_MAX);
        else if (!add_value(plan, column->column, column->aggregate, error))
            return false;
    }
    const KySchema *schema = plan->table->schema;
    for (size_t i = 0; query->columns.count == 0 && i < schema->column_count; i++) {
        const KyColumn *column = &schema->columns[i];
        if ((!plan->is_grouped || column->aggregate == KY_AGGREGATE_SUM) &&
            !add_value(plan, column->name, KY_AGGREGATE_DEFAULT, error))
            return false;
    }
    plan->shown_count = plan->fields.count;
    return true;
}

/* Headings must differ, so a column that is shown twice is named with its aggregates. */
static void name_repeats(KyPlan *plan)
{
    for (size_t i = plan->key_count; i < plan->shown_count; i++) {
        KyField *field = &plan->fields.items[i];
        size_t use_count = 0;
        for (size_t j = 0; j < plan->shown_count; j++)
            use_count += plan->fields.items[j].column == field->column;
        if (use_count == 1)
            continue;
        char *name =
            ky_strdup_printf("%s:%s", field->heading.name, ky_aggregate_name(field->aggregate));
        KY_ARRAY_PUSH(&plan->names, name);
        field->heading.name = name;
    }
}

static bool is_amount(const KyField *field)
{
    return field->aggregate == KY_AGGREGATE_SUM || field->aggregate == KY_AGGREGATE_COUNT ||
           ky_column_type_is_amount(field->heading.type);
}

/* A bare name means the column as it is shown, whatever its aggregate there. */
static size_t place_sorted(KyPlan *plan, const KyField *field, KyAggregate asked)
{
    for (size_t i = 0; asked == KY_AGGREGATE_DEFAULT && i < plan->shown_count; i++) {
        if (plan->fields.items[i].column == field->column)
            return i;
    }
    return place(plan, field, asked);
}

static bool add_ordering(KyPlan *plan, const KySortKey *key, KyError *error)
{
    KyQuery parsed = {0};
    KyField field;
    const bool is_known = ky_query_parse_columns(&parsed, key->column, error) &&
                          resolve_value(plan, parsed.columns.items[0].column,
                                        parsed.columns.items[0].aggregate, &field, error);
    if (is_known) {
        const size_t index = place_sorted(plan, &field, parsed.columns.items[0].aggregate);
        const bool is_falling = key->order == KY_ORDER_DEFAULT
                                    ? is_amount(&plan->fields.items[index])
                                    : key->order == KY_ORDER_FALLING;
        KY_ARRAY_PUSH(&plan->orderings, (KyOrdering){index, is_falling});
    }
    ky_query_clear(&parsed);
    return is_known;
}

/* Unless told otherwise the heaviest group is first: by the first sum, or else by the count. */
static void add_group_orderings(KyPlan *plan)
{
    size_t weight = plan->key_count;
    for (size_t i = plan->shown_count; i-- > plan->key_count;) {
        if (plan->fields.items[i].aggregate == KY_AGGREGATE_SUM)
            weight = i;
    }
    if (plan->orderings.count == 0 && weight < plan->shown_count)
        KY_ARRAY_PUSH(&plan->orderings, (KyOrdering){weight, true});
    for (size_t i = 0; i < plan->key_count; i++)
        KY_ARRAY_PUSH(&plan->orderings, (KyOrdering){i, false});
}

bool ky_plan_init(KyPlan *plan, const KyTable *table, const KyQuery *query, KyError *error)
{
    *plan = (KyPlan){.table = table,
                     .row_count = table->row_count,
                     .group_limit = query->group_limit > 0 ? query->group_limit : UINT32_MAX,
                     .from_ns = query->from_ns,
                     .to_ns = query->to_ns,
                     .shape = query->keys.count > 0 ? query->shape : KY_SHAPE_FLAT,
                     .is_grouped = query->keys.count > 0,
                     .hides_mixed = query->hides_mixed};
    for (size_t i = 0; !query->lists_rows && i < query->columns.count; i++)
        plan->is_grouped |= query->columns.items[i].aggregate != KY_AGGREGATE_DEFAULT;
    if (!add_keys(plan, query, error) || !add_values(plan, query, error))
        return false;
    name_repeats(plan);

    for (size_t i = 0; i < query->sort.count; i++) {
        const KySortKey *key = &query->sort.items[i];
        const bool is_ignored =
            !plan->is_grouped && query->lists_rows && is_row_count(plan, key->column);
        if (!is_ignored && !add_ordering(plan, key, error))
            return false;
    }
    if (plan->is_grouped)
        add_group_orderings(plan);

    for (size_t i = 0; i < query->filters.count; i++) {
        const KyFilter *filter = &query->filters.items[i];
        KyCondition condition = {0};
        if (!resolve(plan, filter->column, &condition.field, error) ||
            !ky_condition_prepare(&condition, table, filter, error))
            return false;
        KY_ARRAY_PUSH(&plan->conditions, condition);
    }
    for (size_t i = 0; i < query->row_filters.count; i++) {
        const KyRowFilter *filter = &query->row_filters.items[i];
        KyMatcher *matcher = ky_matcher_new(table, &filter->paths, query, error);
        if (!matcher)
            return false;
        KY_ARRAY_PUSH(&plan->row_conditions, (KyRowCondition){matcher, filter->excludes});
    }
    return true;
}

void ky_plan_clear(KyPlan *plan)
{
    for (size_t i = 0; i < plan->conditions.count; i++)
        free(plan->conditions.items[i].verdicts);
    KY_ARRAY_CLEAR(&plan->conditions);
    for (size_t i = 0; i < plan->row_conditions.count; i++)
        ky_matcher_free(plan->row_conditions.items[i].matcher);
    KY_ARRAY_CLEAR(&plan->row_conditions);
    KY_ARRAY_CLEAR(&plan->query_fields);
    KY_ARRAY_CLEAR(&plan->fields);
    KY_ARRAY_CLEAR(&plan->orderings);
    ky_strings_clear(&plan->names);
}

size_t ky_plan_last_stack_key(const KyPlan *plan)
{
    size_t key = plan->key_count;
    while (key > 0 && plan->fields.items[key - 1].source_type != KY_COLUMN_STACK)
        key--;
    return key - 1;
}

void ky_plan_read_batch(const KyPlan *plan, const KyField *field, const uint32_t *rows,
                        size_t count, KyCell *cells, size_t stride)
{
    ky_table_read_batch(plan->table, rows, count, field->column, cells, stride);
    if (field->clip_column == SIZE_MAX)
        return;
    if (!ky_plan_has_range(plan)) {
        for (size_t i = 0; i < count; i++) {
            if ((uint64_t)cells[i * stride] > (uint64_t)KY_NULL) /* negative */
                cells[i * stride] = 0;
        }
        return;
    }
    KyCell starts[KY_BATCH_ROWS];
    ky_table_read_batch(plan->table, rows, count, field->clip_column, starts, 1);
    const int64_t from_ns = plan->from_ns, to_ns = plan->to_ns;
    for (size_t i = 0; i < count; i++) {
        if (cells[i * stride] != KY_NULL)
            cells[i * stride] = ky_cell_clip(cells[i * stride], starts[i], from_ns, to_ns);
    }
}
