/* `kymo report`: a query on one of a trace's tables. */
#include <inttypes.h>
#include <string.h>

#include "analysis/analysis.h"
#include "analysis/presets.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/open_trace.h"
#include "cli/query_options.h"
#include "cli/result_output.h"

enum { DEFAULT_ROW_COUNT = 50, DEFAULT_CHILD_COUNT = 3 };

static bool apply_preset(const KyArguments *arguments, KyResultFormat format, KyQuery *query,
                         KyError *error)
{
    const char *name = ky_argument(arguments, "preset");
    const bool is_bare = query->keys.count == 0 && query->columns.count == 0;
    if (!name && !(format == KY_RESULT_TABLE && is_bare))
        return true;
    if (!name && strcmp(query->table, "counters") == 0 &&
        ky_is_counter_log(arguments->operands.items[0]))
        name = "statistics"; /* a log has many gaps */
    const KyPreset *preset =
        name ? ky_preset_find(query->table, name, error) : ky_preset_at(query->table, 0);
    if (preset)
        ky_preset_apply(preset, query);
    return preset != NULL;
}

static bool parse_shape(const KyArguments *arguments, KyQuery *query, KyError *error)
{
    if (!ky_cli_parse_shape(arguments, query, error))
        return false;
    if (query->shape == KY_SHAPE_FLAT || query->keys.count > 0)
        return true;
    ky_error_set(error, KY_ERROR_USAGE, "--shape %s needs --by, as in --by process,stack",
                 ky_argument(arguments, "shape"));
    return false;
}

static bool parse_limits(const KyArguments *arguments, KyResultFormat format, KyQuery *query,
                         KyError *error)
{
    const bool is_tree = query->shape == KY_SHAPE_TREE || query->shape == KY_SHAPE_INVERTED_TREE;
    int64_t top_count = format != KY_RESULT_TABLE ? 0
                        : is_tree                 ? DEFAULT_CHILD_COUNT
                                                  : DEFAULT_ROW_COUNT;
    if (!ky_argument_integer(arguments, "top", 0, INT64_MAX, &top_count, error))
        return false;
    query->top_count = (uint64_t)top_count;
    return ky_cli_parse_range(arguments, query, error);
}

static void explain_emptiness(const KyTrace *trace, const KyTable *table, const KyQuery *query,
                              size_t row_count)
{
    const bool is_recorded = ky_scope_has_range(&trace->summary.scope) &&
                             trace->summary.subjects & ky_analysis_subjects(query->table);
    const bool has_row_at_end = trace->summary.log_format != 0;
    if (query->from_ns > 0 && query->from_ns - has_row_at_end >= trace->summary.duration_ns) {
        ky_console_warn("--from is past the end of the trace, which lasts %s",
                        ky_format_duration(trace->summary.duration_ns).text);
    } else if (table->row_count == 0 && !is_recorded && strcmp(query->table, "diagnostics") != 0) {
        ky_cli_explain_absence(trace, query->table);
    } else if (row_count == 0 && table->row_count > 0 && query->filters.count > 0) {
        ky_console_warn("no row matches; = takes a whole name in its own case, and ~ any part");
    }
}

static bool print_report(const KyArguments *arguments, const KyQuery *query, KyResultFormat format,
                         KyError *error)
{
    const KyScope scope = {query->from_ns, query->to_ns, ky_analysis_subjects(query->table)};

    /* A table that draws on everything says things of the whole trace, also in a range. */
    const bool prefers_whole =
        (scope.subjects & KY_SUBJECTS_OF_CPU_TIME) == KY_SUBJECTS_OF_CPU_TIME;
    KyTrace *trace = ky_cli_open_trace(arguments, scope, prefers_whole, error);
    KyNames *names =
        trace && ky_analysis_uses_names(query) ? ky_cli_load_names(trace, arguments) : NULL;
    KyTable *table = trace ? ky_analysis_open(trace, names, query, error) : NULL;
    ky_names_free(names);
    KyResult *result = table ? ky_pivot(table, query, NULL, error) : NULL;
    const bool has_result = result != NULL;
    if (has_result) {
        ky_result_print(result, format);
        fflush(stdout);
        explain_emptiness(trace, table, query, ky_result_row_count(result));
        if (ky_result_omitted_count(result) > 0 && !ky_argument(arguments, "top"))
            ky_console_say("%zu more not shown; --top 0 shows every row",
                           ky_result_omitted_count(result));
    }
    ky_result_free(result);
    ky_table_free(table);
    ky_trace_free(trace);
    return has_result;
}

static bool report_table(const KyArguments *arguments, KyResultFormat format, KyError *error)
{
    const KySchema *schema = ky_analysis_find(arguments->operands.items[1], error);
    if (!schema)
        return false;
    KyQuery query;
    ky_query_init(&query, schema->name);
    const bool is_done = ky_cli_parse_query(arguments, &query, error) &&
                         apply_preset(arguments, format, &query, error) &&
                         parse_shape(arguments, &query, error) &&
                         parse_limits(arguments, format, &query, error) &&
                         print_report(arguments, &query, format, error);
    ky_query_clear(&query);
    return is_done;
}

static uint32_t count_rows(const KyTrace *trace, const KySchema *schema)
{
    KyQuery query;
    ky_query_init(&query, schema->name);
    ky_query_parse_columns(&query, schema->columns[0].name, NULL); /* so that no other is made */
    KyTable *table = ky_analysis_open(trace, NULL, &query, NULL);
    const uint32_t count = table->row_count;
    ky_table_free(table);
    ky_query_clear(&query);
    return count;
}

/* All of this text is Kymo's own, and needs no escaping. */
static void list_table(const KyTrace *trace, const KySchema *schema, KyResultFormat format,
                       bool is_first)
{
    const char *separator = format == KY_RESULT_JSON  ? "\", \""
                            : format == KY_RESULT_CSV ? " "
                                                      : ", ";
    KyText columns = {0}, presets = {0};
    for (size_t i = 0; i < schema->column_count; i++)
        ky_text_printf(&columns, "%s%s", i > 0 ? separator : "", schema->columns[i].name);
    const KyPreset *preset;
    for (size_t i = 0; (preset = ky_preset_at(schema->name, i)); i++)
        ky_text_printf(&presets, "%s%s", i > 0 ? separator : "", preset->name);

    if (format == KY_RESULT_JSON)
        fputs(is_first ? "[\n" : ",\n", stdout);
    else if (format == KY_RESULT_CSV)
        fputs(is_first ? "table,rows,summary,columns,presets\n" : "", stdout);
    else
        fputs(is_first ? "" : "\n", stdout);
    printf(format == KY_RESULT_JSON ? "{\"table\": \"%s\", \"rows\": %" PRIu32
                                      ", \"summary\": \"%s\", "
                                      "\"columns\": [\"%s\"], \"presets\": [\"%s\"]}"
           : format == KY_RESULT_CSV ? "%s,%" PRIu32 ",\"%s\",%s,%s\n"
                                     : "%s (rows: %" PRIu32
                                       ")\n  %s\n  Columns: %s\n  Presets: %s\n",
           schema->name, count_rows(trace, schema), schema->summary, ky_text_string(&columns),
           ky_text_string(&presets));
    ky_text_clear(&columns);
    ky_text_clear(&presets);
}

static bool is_of_query(const char *option)
{
    static const char *const others[] = {
        "format", "symbols", "memory-limit", "encoding", "date-order", "decimal", NULL};
    int index;
    return !ky_parse_choice(option, others, &index, NULL);
}

static bool list_tables(const KyArguments *arguments, KyResultFormat format, KyError *error)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        const char *name = arguments->options.items[i].name;
        if (is_of_query(name)) {
            ky_error_set(error, KY_ERROR_USAGE, "--%s needs a TABLE; 'kymo report FILE' lists them",
                         name);
            return false;
        }
    }
    KyTrace *trace = ky_cli_open_trace(arguments, KY_WHOLE_TRACE, false, error);
    if (!trace)
        return false;
    const KySchema *schema;
    for (size_t i = 0, count = 0; (schema = ky_analysis_schema(i)); i++) {
        if (!trace->summary.log_format || count_rows(trace, schema) > 0)
            list_table(trace, schema, format, count++ == 0);
    }
    if (format == KY_RESULT_JSON)
        puts("\n]");
    ky_trace_free(trace);
    return true;
}

static int run(const KyArguments *arguments, KyError *error)
{
    static const char *const formats[] = {"table", "csv", "json", NULL};
    int format = KY_RESULT_TABLE;
    const bool is_done = ky_argument_choice(arguments, "format", formats, &format, error) &&
                         (arguments->operands.count > 1 ? report_table : list_tables)(
                             arguments, (KyResultFormat)format, error);
    return is_done ? KY_EXIT_OK : ky_exit_status(error);
}

static const KyOption options[] = {
    {"by", "COL,...", .help = "A row for each distinct combination of these"},
    {"columns", "COL,...", .help = "What to show; add :sum, :min, :max, :avg or :count"},
    KY_WHERE_OPTION,
    {"from", "TIME", .help = "Only from this long after the trace's start"},
    {"to", "TIME", .help = "Only until this long after the trace's start"},
    {"sort", "COL,...", .help = "Amounts fall and the rest rise, unless :asc or :desc follows"},
    {"top", "N", .help = "At most N rows, or children of a row; 0 for all"},
    {"shape", "SHAPE", .help = "flat (the default), tree, inverted or inclusive"},
    {"preset", "NAME", .help = "Start from a built-in view"},
    KY_SYMBOLS_OPTION,
    KY_MEMORY_LIMIT_OPTION,
    KY_SPELLING_OPTIONS,
    {"format", "FORMAT", .help = "table (the default), csv or json"},
    {0},
};

const KyCommand ky_report_command = {
    .name = "report",
    .synopsis = "FILE [TABLE] [OPTIONS]",
    .summary = "Print a table from a trace or a counter log",
    .details = "With no TABLE, lists the tables with their columns and presets.\n"
               "\n"
               "Examples:\n"
               "  kymo report trace.etl threads --from 2s --to 3s\n"
               "  kymo report trace.etl cpu-sampled --by module --where \"process = make\"\n"
               "  kymo report trace.etl cpu-sampled --preset call-tree\n"
               "  kymo report trace.etl cpu-precise --preset waits\n"
               "  kymo report trace.etl counters --where \"object = Memory\" --format csv\n"
               "  kymo report perfmon.blg counters --preset statistics --from 10m --to 20m\n",
    .options = options,
    .min_operand_count = 1,
    .max_operand_count = 2,
    .run = run,
};
