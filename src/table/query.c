#include "table/query.h"

#include <string.h>

#include "base/text.h"

/* In the order of KyAggregate, after the default. */
static const char *const aggregate_names[] = {"sum", "min", "max", "avg", "count", NULL};

const char *ky_aggregate_name(KyAggregate aggregate)
{
    return aggregate == KY_AGGREGATE_DEFAULT ? NULL : aggregate_names[aggregate - 1];
}

KyFrameMatch ky_shape_frames(KyShape shape)
{
    return shape == KY_SHAPE_FLAT            ? KY_FRAMES_WHOLE
           : shape == KY_SHAPE_TREE          ? KY_FRAMES_FROM_ROOT
           : shape == KY_SHAPE_INVERTED_TREE ? KY_FRAMES_FROM_LEAF
                                             : KY_FRAMES_ANYWHERE;
}

void ky_query_init(KyQuery *query, const char *table)
{
    *query = (KyQuery){.table = ky_strdup(table), .from_ns = INT64_MIN, .to_ns = INT64_MAX};
}

void ky_query_init_copy(KyQuery *query, const KyQuery *original)
{
    ky_query_init(query, original->table);
    query->shape = original->shape;
    query->from_ns = original->from_ns;
    query->to_ns = original->to_ns;
    query->top_count = original->top_count;
    query->group_limit = original->group_limit;
    query->hides_mixed = original->hides_mixed;
    query->lists_rows = original->lists_rows;
    for (size_t i = 0; i < original->keys.count; i++)
        ky_strings_add(&query->keys, original->keys.items[i]);
    for (size_t i = 0; i < original->columns.count; i++) {
        const KyQueryColumn *column = &original->columns.items[i];
        KY_ARRAY_PUSH(&query->columns,
                      (KyQueryColumn){ky_strdup(column->column), column->aggregate});
    }
    for (size_t i = 0; i < original->filters.count; i++) {
        const KyFilter *filter = &original->filters.items[i];
        KY_ARRAY_PUSH(&query->filters,
                      (KyFilter){ky_strdup(filter->column), filter->op, ky_strdup(filter->value)});
    }
    for (size_t i = 0; i < original->row_filters.count; i++) {
        KyRowFilter filter = original->row_filters.items[i];
        ky_row_paths_init_copy(&filter.paths, &original->row_filters.items[i].paths);
        KY_ARRAY_PUSH(&query->row_filters, filter);
    }
    for (size_t i = 0; i < original->sort.count; i++) {
        const KySortKey *key = &original->sort.items[i];
        KY_ARRAY_PUSH(&query->sort, (KySortKey){ky_strdup(key->column), key->order});
    }
}

void ky_query_clear(KyQuery *query)
{
    free(query->table);
    query->table = NULL;
    ky_strings_clear(&query->keys);
    ky_query_clear_columns(query);
    for (size_t i = 0; i < query->filters.count; i++) {
        free(query->filters.items[i].column);
        free(query->filters.items[i].value);
    }
    KY_ARRAY_CLEAR(&query->filters);
    for (size_t i = 0; i < query->row_filters.count; i++)
        ky_row_paths_clear(&query->row_filters.items[i].paths);
    KY_ARRAY_CLEAR(&query->row_filters);
    ky_query_clear_sort(query);
}

void ky_query_clear_columns(KyQuery *query)
{
    for (size_t i = 0; i < query->columns.count; i++)
        free(query->columns.items[i].column);
    KY_ARRAY_CLEAR(&query->columns);
}

void ky_query_clear_sort(KyQuery *query)
{
    for (size_t i = 0; i < query->sort.count; i++)
        free(query->sort.items[i].column);
    KY_ARRAY_CLEAR(&query->sort);
}

bool ky_query_is_cancelled(const KyCancel *cancel, KyError *error)
{
    if (!ky_cancel_requested(cancel))
        return false;
    ky_error_set(error, KY_ERROR_CANCELLED, "the query was cancelled");
    return true;
}

static char *copy_trimmed(const char *text, size_t length)
{
    for (; length > 0 && *text == ' '; length--)
        text++;
    while (length > 0 && text[length - 1] == ' ')
        length--;
    return ky_strndup(text, length);
}

/* Hands each item of a comma-separated list to `add`, which may change it. */
static bool parse_list(KyQuery *query, const char *text,
                       bool (*add)(KyQuery *query, char *item, KyError *error), KyError *error)
{
    for (const char *at = text;; at++) {
        const size_t length = strcspn(at, ",");
        char *item = copy_trimmed(at, length);
        if (*item == '\0')
            ky_error_set(error, KY_ERROR_USAGE, "a column's name is missing in '%.100s'", text);
        const bool is_added = *item != '\0' && add(query, item, error);
        free(item);
        at += length;
        if (!is_added || *at == '\0')
            return is_added;
    }
}

static bool add_key(KyQuery *query, char *item, KyError *error)
{
    (void)error;
    ky_strings_add(&query->keys, item);
    return true;
}

static bool add_column(KyQuery *query, char *item, KyError *error)
{
    char *colon = strchr(item, ':');
    int index = -1;
    if (colon) {
        if (!ky_parse_choice(colon + 1, aggregate_names, &index, error))
            return false;
        *colon = '\0';
    }
    KY_ARRAY_PUSH(&query->columns, (KyQueryColumn){ky_strdup(item), (KyAggregate)(index + 1)});
    return true;
}

static bool add_sort_key(KyQuery *query, char *item, KyError *error)
{
    static const char *const orders[] = {"asc", "desc", NULL};
    char *colon = strrchr(item, ':');
    int aggregate, index = -1;

    /* An aggregate stays part of the name, as in value:max. */
    if (colon && !ky_parse_choice(colon + 1, aggregate_names, &aggregate, NULL)) {
        if (!ky_parse_choice(colon + 1, orders, &index, error))
            return false;
        *colon = '\0';
    }
    KY_ARRAY_PUSH(&query->sort, (KySortKey){ky_strdup(item), (KyOrder)(index + 1)});
    return true;
}

bool ky_query_parse_keys(KyQuery *query, const char *text, KyError *error)
{
    return parse_list(query, text, add_key, error);
}

bool ky_query_parse_columns(KyQuery *query, const char *text, KyError *error)
{
    return parse_list(query, text, add_column, error);
}

bool ky_query_parse_sort(KyQuery *query, const char *text, KyError *error)
{
    return parse_list(query, text, add_sort_key, error);
}

static const char *const operators[] = {
    [KY_OPERATOR_EQUAL] = "=",   [KY_OPERATOR_NOT_EQUAL] = "!=", [KY_OPERATOR_LESS] = "<",
    [KY_OPERATOR_GREATER] = ">", [KY_OPERATOR_CONTAINS] = "~",
};

const char *ky_operator_sign(KyOperator op)
{
    return operators[op];
}

bool ky_query_parse_filter(KyQuery *query, const char *text, KyError *error)
{
    const size_t name_length = strcspn(text, "=!<>~");
    for (size_t op = 0; op < KY_COUNT_OF(operators) && strspn(text, " ") < name_length; op++) {
        if (!ky_has_prefix(text + name_length, operators[op]))
            continue;
        const char *value = text + name_length + strlen(operators[op]);
        if (*value == '=') /* >= and == would otherwise compare with "=..." and match nothing */
            break;
        KY_ARRAY_PUSH(&query->filters, (KyFilter){copy_trimmed(text, name_length), (KyOperator)op,
                                                  copy_trimmed(value, strlen(value))});
        return true;
    }
    ky_error_set(error, KY_ERROR_USAGE,
                 "'%.100s' is not COLUMN OP VALUE, where OP is =, !=, <, > or ~ (contains)", text);
    return false;
}
