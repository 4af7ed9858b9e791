#include "table/query_words.h"

#include <inttypes.h>

#include "base/number.h"
#include "base/text.h"

/* Leaves out an option with an empty value, and resets the value. */
static void add_option(KyStrings *words, const char *option, KyText *value)
{
    if (value->count == 0)
        return;
    ky_strings_add(words, option);
    ky_strings_add(words, ky_text_string(value));
    ky_text_reset(value);
}

static void add_item(KyText *list, const char *name, const char *suffix)
{
    ky_text_printf(list, "%s%s%s%s", list->count > 0 ? "," : "", name, suffix ? ":" : "",
                   suffix ? suffix : "");
}

/* The parser trims a value, so one with spaces around it is found as a part. */
static void spell_filter(KyText *out, const KyFilter *filter)
{
    const size_t length = strlen(filter->value);
    const bool has_spaces =
        length > 0 && (filter->value[0] == ' ' || filter->value[length - 1] == ' ');
    const bool is_part = has_spaces && filter->op == KY_OPERATOR_EQUAL;
    ky_text_printf(out, "%s %s %s", filter->column,
                   ky_operator_sign(is_part ? KY_OPERATOR_CONTAINS : filter->op), filter->value);
}

/* Exactly, so that the same rows are in the range. */
static void spell_time(KyText *out, int64_t time_ns)
{
    ky_text_printf(out, "%" PRId64 ".%09" PRId64, time_ns / KY_NS_PER_SECOND,
                   time_ns % KY_NS_PER_SECOND);
    while (out->items[out->count - 1] == '0')
        out->count--;
    out->count -= out->items[out->count - 1] == '.';
    ky_text_append(out, "s");
}

void ky_query_words(const KyQuery *query, KyStrings *words)
{
    static const char *const shapes[] = {[KY_SHAPE_FLAT] = "",
                                         [KY_SHAPE_TREE] = "tree",
                                         [KY_SHAPE_INVERTED_TREE] = "inverted",
                                         [KY_SHAPE_INCLUSIVE] = "inclusive"};
    static const char *const orders[] = {[KY_ORDER_RISING] = "asc", [KY_ORDER_FALLING] = "desc"};
    KyText value = {0};
    ky_strings_add(words, query->table);
    for (size_t i = 0; i < query->keys.count; i++)
        add_item(&value, query->keys.items[i], NULL);
    add_option(words, "--by", &value);
    ky_text_append(&value, shapes[query->shape]);
    add_option(words, "--shape", &value);
    for (size_t i = 0; i < query->columns.count; i++)
        add_item(&value, query->columns.items[i].column,
                 ky_aggregate_name(query->columns.items[i].aggregate));
    add_option(words, "--columns", &value);
    for (size_t i = 0; i < query->filters.count; i++) {
        spell_filter(&value, &query->filters.items[i]);
        add_option(words, "--where", &value);
    }
    if (query->from_ns > 0)
        spell_time(&value, query->from_ns);
    add_option(words, "--from", &value);
    if (query->to_ns >= 0 && query->to_ns < INT64_MAX)
        spell_time(&value, query->to_ns);
    add_option(words, "--to", &value);
    for (size_t i = 0; i < query->sort.count; i++)
        add_item(&value, query->sort.items[i].column, orders[query->sort.items[i].order]);
    add_option(words, "--sort", &value);
    if (query->top_count > 0)
        ky_text_printf(&value, "%" PRIu64, query->top_count);
    add_option(words, "--top", &value);
    ky_text_clear(&value);
}
