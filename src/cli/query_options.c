#include "cli/query_options.h"

static const struct {
    const char *option;
    bool (*parse)(KyQuery *query, const char *text, KyError *error);
} list_options[] = {
    {"by", ky_query_parse_keys},
    {"columns", ky_query_parse_columns},
    {"where", ky_query_parse_filter},
    {"sort", ky_query_parse_sort},
};

bool ky_cli_parse_query(const KyArguments *arguments, KyQuery *query, KyError *error)
{
    for (size_t n = 0; n < arguments->options.count; n++) {
        const KyGivenOption *given = &arguments->options.items[n];
        for (size_t i = 0; i < KY_COUNT_OF(list_options); i++) {
            if (strcmp(given->name, list_options[i].option) == 0 &&
                !list_options[i].parse(query, given->value, error)) {
                ky_error_prefix(error, "--%s", given->name);
                return false;
            }
        }
    }
    return true;
}

bool ky_cli_parse_shape(const KyArguments *arguments, KyQuery *query, KyError *error)
{
    static const char *const shapes[] = {"flat", "tree", "inverted", "inclusive", NULL};
    int shape = (int)query->shape;
    if (!ky_argument_choice(arguments, "shape", shapes, &shape, error))
        return false;
    query->shape = (KyShape)shape;
    return true;
}

bool ky_cli_parse_range(const KyArguments *arguments, KyQuery *query, KyError *error)
{
    if (!ky_argument_duration(arguments, "from", 0, &query->from_ns, error) ||
        !ky_argument_duration(arguments, "to", 0, &query->to_ns, error))
        return false;
    if (query->from_ns >= query->to_ns)
        ky_error_set(error, KY_ERROR_USAGE, "--to must be later than --from");
    return query->from_ns < query->to_ns;
}
