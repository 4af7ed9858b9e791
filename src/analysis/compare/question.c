/* What a request compares: which keys, which value, which rows and which times. */
#include "analysis/compare/inner.h"
#include "base/number.h"

static const char *usual_keys(const KyMatching *matching)
{
    static const char *const usual[][2] = {
        {"threads", "process,thread"},
        {"images", "module"},
        {"cpu-sampled", "process,function"},
        {"cpu-precise", "process,thread"},
        {"thread-states", "process,thread,state"},
        {"interrupts", "kind,module,function"},
        {"disk", "process,op"},
        {"files", "process,op"},
        {"network", "process,protocol,op"},
        {"cpu-idle", "state"},
        {"cpu-frequency", "cpu"},
        {"counters", "path"},
        {"marks", "text"},
        {"events", "provider,event"},
        {"system", "category,name,value"},
        {"diagnostics", "name"},
    };
    for (int side = 0; side < KY_SIDE_COUNT && ky_matching_is_of(matching, "counters"); side++) {
        if (matching->request->sides[side].trace->summary.hosts.count > 1)
            return "host,path";
    }
    for (size_t i = 0; i < KY_COUNT_OF(usual); i++) {
        if (ky_matching_is_of(matching, usual[i][0]))
            return usual[i][1];
    }
    return "process";
}

static bool is_among(const char *name, const char *const *names)
{
    int index;
    return ky_parse_choice(name, names, &index, NULL);
}

static void add_key(KyMatching *matching, size_t column)
{
    static const char *const file_names[] = {"process", "waker_process", "module", "path", NULL};
    for (size_t i = 0; i < matching->keys.count; i++) {
        if (matching->keys.items[i].column == column)
            return;
    }
    const KyCompareSide *sides = matching->request->sides;
    const KyColumn *source = &matching->schema->columns[column];
    const bool is_of_windows =
        !sides[KY_BEFORE].trace->summary.is_of_linux && !sides[KY_AFTER].trace->summary.is_of_linux;
    KY_ARRAY_PUSH(&matching->keys,
                  (KyCompareKey){column, source->type,
                                 ky_matching_is_of(matching, "counters") ||
                                     (is_of_windows && is_among(source->name, file_names))});
}

/* An id or an address means nothing in another trace. */
static bool add_named_key(KyMatching *matching, const char *name, KyError *error)
{
    static const char *const names_of_ids[][2] = {{"pid", "process"},
                                                  {"tid", "thread"},
                                                  {"waker_pid", "waker_process"},
                                                  {"waker_tid", "waker_thread"}};
    const KyCompareSide *sides = matching->request->sides;
    const bool has_two_traces = sides[KY_BEFORE].trace != sides[KY_AFTER].trace;
    size_t column;
    if (!ky_schema_find(matching->schema, name, &column, error))
        return false;
    const KyColumn *source = &matching->schema->columns[column];
    const bool is_local = source->type == KY_COLUMN_ADDRESS || !strcmp(source->name, "parent_pid");
    if (source->type == KY_COLUMN_TIME || (has_two_traces && is_local)) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "rows cannot be matched by %s, which means something else on each side; "
                     "use names, such as %s",
                     source->name, usual_keys(matching));
        return false;
    }
    for (size_t i = 0; has_two_traces && i < KY_COUNT_OF(names_of_ids); i++) {
        if (strcmp(source->name, names_of_ids[i][0]) == 0)
            column = ky_schema_column(matching->schema, names_of_ids[i][1]);
    }
    add_key(matching, column);
    return true;
}

static bool end_keys_with_stack(KyMatching *matching, KyError *error)
{
    for (size_t i = 0; i < matching->keys.count; i++) {
        if (matching->keys.items[i].type == KY_COLUMN_STACK)
            matching->keys.count = i + 1;
    }
    const KySchema *schema = matching->schema;
    for (size_t i = 0; !ky_matching_has_stack_key(matching) && i < schema->column_count; i++) {
        if (schema->columns[i].type == KY_COLUMN_STACK)
            add_key(matching, i);
    }
    if (!ky_matching_has_stack_key(matching))
        ky_error_set(error, KY_ERROR_USAGE, "table %s has no stacks, so it has no flame graph",
                     schema->name);
    return ky_matching_has_stack_key(matching);
}

static bool choose_keys(KyMatching *matching, bool is_for_flame, KyError *error)
{
    const KyQuery *query = matching->request->query;
    const bool is_inclusive = query->shape == KY_SHAPE_INCLUSIVE && !is_for_flame;
    const bool wants_stack = is_for_flame || (is_inclusive && query->keys.count == 0);
    const bool has_process = ky_schema_column(matching->schema, "process") != SIZE_MAX;
    KyQuery usual = {0};
    ky_query_parse_keys(&usual, wants_stack && has_process ? "process" : usual_keys(matching),
                        NULL);
    const KyStrings *names = query->keys.count > 0 ? &query->keys : &usual.keys;
    const size_t stack_column = ky_schema_column(matching->schema, "stack");
    bool is_known = true;
    for (size_t i = 0; is_known && i < names->count; i++) {
        /* Only a stack has the callers that make a function's figure inclusive. */
        if ((is_inclusive || is_for_flame) && stack_column != SIZE_MAX &&
            ky_equal_ignoring_case(names->items[i], "function"))
            add_key(matching, stack_column);
        else
            is_known = add_named_key(matching, names->items[i], error);
    }
    ky_query_clear(&usual);
    if (!is_known || (wants_stack && !end_keys_with_stack(matching, error)))
        return false;
    matching->is_inclusive = is_inclusive && ky_matching_has_stack_key(matching);
    matching->groups.item_bytes = matching->keys.count * sizeof(KyCell);
    return true;
}

/* Takes the column if it is a better value than the one so far, and returns its merit. */
static int offer_value(KyMatching *matching, size_t column, KyAggregate aggregate, int best_merit)
{
    static const KyColumn count = {.name = "count", KY_COLUMN_INTEGER, KY_AGGREGATE_COUNT};
    const KyColumn *source = column == KY_COUNTED ? &count : &matching->schema->columns[column];
    if (aggregate == KY_AGGREGATE_DEFAULT || column == KY_COUNTED)
        aggregate = source->aggregate;
    const bool is_counted = aggregate == KY_AGGREGATE_COUNT;
    const bool is_amount = ky_column_type_is_number(source->type) && source->type != KY_COLUMN_TIME;
    const int merit = aggregate == KY_AGGREGATE_DEFAULT || !(is_amount || is_counted) ? 0
                      : aggregate == KY_AGGREGATE_SUM                                 ? 3
                      : aggregate == KY_AGGREGATE_AVG                                 ? 2
                                                                                      : 1;
    if (merit <= best_merit)
        return best_merit;
    matching->value_column = column;
    matching->basis.column = source->name;
    matching->basis.aggregate = aggregate;
    matching->basis.type = is_counted ? KY_COLUMN_INTEGER : source->type;
    return merit;
}

static bool choose_value(KyMatching *matching, KyError *error)
{
    const KyQuery *query = matching->request->query;
    const KySchema *schema = matching->schema;
    int merit = 0;
    for (size_t i = 0; i < query->columns.count; i++) {
        const KyQueryColumn *given = &query->columns.items[i];
        size_t column = ky_schema_column(schema, given->column);
        if (!ky_equal_ignoring_case(given->column, "count") &&
            !ky_schema_find(schema, given->column, &column, error))
            return false;
        merit = offer_value(matching, column, given->aggregate, merit);
    }
    if (merit == 0 && query->columns.count == 1) {
        ky_error_set(error, KY_ERROR_USAGE, "column %.100s is not an amount that can be compared",
                     query->columns.items[0].column);
        return false;
    }
    if (merit > 0)
        return true;
    merit = offer_value(matching, KY_COUNTED, KY_AGGREGATE_DEFAULT, 0);
    for (size_t i = 0; i < schema->column_count; i++)
        merit = offer_value(matching, i, KY_AGGREGATE_DEFAULT, merit);
    return true;
}

static void choose_unit(KyMatching *matching)
{
    KyCompareBasis *basis = &matching->basis;
    basis->is_rate = ky_matching_is_summed(matching) && !matching->request->compares_totals &&
                     !ky_matching_is_of(matching, "system");
    if (ky_matching_is_of_readings(matching))
        basis->unit = "";
    else if (basis->type == KY_COLUMN_DURATION)
        basis->unit = basis->is_rate ? "ms/s" : "ms";
    else if (basis->type == KY_COLUMN_BYTES)
        basis->unit = basis->is_rate ? "bytes/s" : "bytes";
    else if (strcmp(basis->column, "frequency_mhz") == 0 && !ky_matching_is_summed(matching))
        basis->unit = "MHz";
    else
        basis->unit = basis->is_rate ? "per second" : "count";
}

bool ky_compare_has_table(const KyTrace *trace, const char *table)
{
    const uint32_t subjects = ky_analysis_subjects(table);
    if (trace->summary.log_format)
        return ky_equal_ignoring_case(table, "counters");
    return subjects == 0 || trace->summary.subjects & subjects ||
           ky_equal_ignoring_case(table, "diagnostics");
}

static bool choose_range(KyMatching *matching, int side, KyError *error)
{
    const KyCompareSide *given = &matching->request->sides[side];
    const KyTrace *trace = given->trace;
    if (!ky_compare_has_table(trace, matching->schema->name)) {
        ky_error_set(error, KY_ERROR_NOT_FOUND, "%s has nothing for the table '%s'",
                     ky_matching_title(matching, side), matching->schema->name);
        return false;
    }
    const int64_t from_ns = matching->basis.from_ns[side] = KY_MAX(given->from_ns, 0);
    const int64_t to_ns = matching->basis.to_ns[side] =
        KY_MIN(given->to_ns, trace->summary.duration_ns);
    int64_t length_ns = to_ns > from_ns ? to_ns - from_ns : 0;
    for (size_t i = 0; i < trace->losses.count; i++) {
        const KyTraceLoss *loss = &trace->losses.items[i];
        const int64_t start_ns = KY_MAX(loss->from_ns, from_ns),
                      end_ns = KY_MIN(loss->to_ns, to_ns);
        if (loss->cause == KY_LOSS_GAP && end_ns > start_ns)
            length_ns -= KY_MIN(end_ns - start_ns, length_ns);
    }
    matching->basis.length_ns[side] = length_ns;
    if (length_ns > 0 || (from_ns == 0 && given->to_ns > 0 && !matching->basis.is_rate))
        return true;
    ky_error_set(error, KY_ERROR_NOT_FOUND, "the range %s holds nothing of %s, which lasts %s",
                 side == KY_BEFORE ? "before" : "after", ky_matching_title(matching, side),
                 ky_format_duration(trace->summary.duration_ns).text);
    return false;
}

bool ky_matching_init(KyMatching *matching, const KyCompareRequest *request, bool is_for_flame,
                      KyError *error)
{
    *matching = (KyMatching){request, .schema = ky_analysis_find(request->query->table, error)};
    if (!matching->schema || !choose_keys(matching, is_for_flame, error) ||
        !choose_value(matching, error))
        return false;
    if (is_for_flame && !ky_matching_is_summed(matching)) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "a flame graph needs a sum or a count, not the %s of %s",
                     ky_aggregate_name(matching->basis.aggregate), matching->basis.column);
        return false;
    }
    choose_unit(matching);
    return choose_range(matching, KY_BEFORE, error) && choose_range(matching, KY_AFTER, error);
}

void ky_matching_clear(KyMatching *matching)
{
    KY_ARRAY_CLEAR(&matching->keys);
    ky_strings_clear(&matching->notes);
    ky_pool_clear(&matching->texts.pool);
    ky_pool_clear(&matching->stacks);
    ky_pool_clear(&matching->lower_cases);
    KY_ARRAY_CLEAR(&matching->spellings);
    ky_pool_clear(&matching->groups);
    KY_ARRAY_CLEAR(&matching->measures);
}

const char *ky_matching_title(const KyMatching *matching, int side)
{
    const char *title = matching->request->sides[side].title;
    return title ? title : side == KY_BEFORE ? "the trace before" : "the trace after";
}

bool ky_matching_has_stack_key(const KyMatching *matching)
{
    for (size_t i = 0; i < matching->keys.count; i++) {
        if (matching->schema->columns[matching->keys.items[i].column].type == KY_COLUMN_STACK)
            return true;
    }
    return false;
}

bool ky_matching_is_of_cpu_time(const KyMatching *matching)
{
    return matching->basis.aggregate == KY_AGGREGATE_SUM &&
           is_among(matching->basis.column, (const char *const[]){"cpu_ms", "weight_ms", NULL});
}
