/* `kymo diff`: what changed between two traces, logs or ranges. */
#include "cli/diff.h"

#include "analysis/analysis.h"
#include "analysis/presets.h"
#include "app/export_file.h"
#include "base/file.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/export_output.h"
#include "cli/open_trace.h"
#include "cli/query_options.h"
#include "export/flame_diff.h"

enum { DEFAULT_ROW_COUNT = 50, GLANCE_ROW_COUNT = 10 };

typedef struct {
    const KyArguments *arguments;
    KyCompareRequest request;
    KyQuery query;
    KyQuery view; /* of the result */
    KyResultFormat format;
    KyExportRequest graph; /* its format is NULL for rows */
    bool is_gate;
    double limit_percent, floor;
    KyAnswers answers;
} Diff;

static bool refuse(KyError *error, const char *message)
{
    ky_error_set(error, KY_ERROR_USAGE, "%s", message);
    return false;
}

static bool parse_output(Diff *diff, KyError *error)
{
    static const char *const formats[] = {"table", "csv", "json", "svg", "folded", NULL};
    const char *path = ky_argument(diff->arguments, "output");
    int index = -1;
    if (!ky_argument_choice(diff->arguments, "format", formats, &index, error))
        return false;
    const KyExportFormat *format = index > KY_RESULT_JSON
                                       ? ky_export_format_find(formats[index], NULL)
                                   : index < 0 && path ? ky_export_format_of_path(path)
                                                       : NULL;
    if (!format || !ky_export_can_compare(format)) {
        diff->format = (KyResultFormat)KY_MAX(index, KY_RESULT_TABLE);
        return !path || strcmp(path, "-") == 0 ||
               refuse(error, "-o is for the formats svg and folded; the others go to stdout");
    }
    if (path && *path == '\0')
        return refuse(error, "give -o with the name of a file, or -o - for stdout");
    diff->graph = (KyExportRequest){format, .path = path ? path : "-",
                                    .replace = ky_argument(diff->arguments, "force") != NULL};
    const KyCompareSide *sides = diff->request.sides;
    return (!path || ky_check_export_path(path, sides[KY_AFTER].title, error)) &&
           ky_cli_prepare_output(&diff->graph, sides[KY_BEFORE].title, error);
}

static bool parse_gate(Diff *diff, KyError *error)
{
    const char *limit = ky_argument(diff->arguments, "fail-above");
    const char *floor = ky_argument(diff->arguments, "floor");
    diff->is_gate = limit != NULL;
    diff->request.floor = floor ? &diff->floor : NULL;
    if (floor && (!ky_parse_number(floor, &diff->floor, NULL) || diff->floor < 0)) {
        ky_error_set(error, KY_ERROR_USAGE,
                     "--floor: '%.100s' is not a number of 0 or more, in the figures' unit", floor);
        return false;
    }
    return !limit || ky_diff_parse_percent(limit, &diff->limit_percent, error);
}

static bool parse_query(Diff *diff, KyError *error)
{
    const KyArguments *arguments = diff->arguments;
    KyQuery *query = &diff->query;
    if (arguments->operands.count > 2) {
        const char *name = arguments->operands.items[2];
        const KySchema *schema = ky_analysis_find(name, error);
        if (!schema && ky_schema_column(ky_analysis_find("cpu-sampled", NULL), name) != SIZE_MAX)
            ky_error_set(error, KY_ERROR_USAGE, "'%s' is a column, not a table; write --by %s",
                         name, name);
        if (!schema)
            return false;
        ky_string_set(&query->table, schema->name);
    }
    int64_t top_count = 0;
    if (!ky_cli_parse_query(arguments, query, error) ||
        !ky_cli_parse_shape(arguments, query, error) ||
        !ky_argument_integer(arguments, "top", 0, INT64_MAX, &top_count, error))
        return false;
    diff->view.top_count = (uint64_t)top_count;
    for (; query->sort.count > 0; KY_ARRAY_REMOVE(&query->sort, 0))
        KY_ARRAY_PUSH(&diff->view.sort, query->sort.items[0]);
    if (query->columns.count > 1)
        return refuse(error, "--columns: a comparison is of one column at a time");
    if (ky_shape_is_tree(query->shape) && !diff->graph.format)
        return refuse(error, "--shape: rows are flat or inclusive; --format svg draws the tree");
    if (diff->graph.format && *query->table == '\0')
        ky_string_set(&query->table, "cpu-sampled");
    return true;
}

static bool apply_preset(Diff *diff, KyError *error)
{
    const char *name = ky_argument(diff->arguments, "preset");
    const KyPreset *preset = name ? ky_preset_find(diff->query.table, name, error) : NULL;
    if (!preset)
        return !name;
    ky_preset_apply(preset, &diff->query);
    ky_query_clear_sort(&diff->query);
    return ky_cli_parse_shape(diff->arguments, &diff->query, error);
}

static bool is_glance(const Diff *diff)
{
    const KyQuery *query = &diff->query;
    return diff->arguments->operands.count == 2 && strcmp(query->table, "cpu-sampled") == 0 &&
           query->keys.count == 0 && query->shape != KY_SHAPE_INCLUSIVE;
}

static bool needs_names(const Diff *diff)
{
    const KyQuery *query = &diff->query;
    if (diff->graph.format || query->shape == KY_SHAPE_INCLUSIVE)
        return true;
    if (query->keys.count > 0)
        return ky_analysis_uses_names(query);
    return ky_analysis_depends_on_names(query->table) &&
           (query->filters.count > 0 || strcmp(query->table, "cpu-sampled") == 0 ||
            strcmp(query->table, "interrupts") == 0);
}

static bool ask(Diff *diff, const char *keys, KyError *error)
{
    KyQuery query;
    ky_query_init_copy(&query, &diff->query);
    if (keys)
        ky_query_parse_keys(&query, keys, NULL);
    KyCompareRequest request = diff->request;
    request.query = &query;
    KyComparison *comparison = ky_compare(&request, error);
    ky_query_clear(&query);
    if (comparison)
        diff->answers.items[diff->answers.count++] = comparison;
    return comparison != NULL;
}

static bool compare(Diff *diff, KyError *error)
{
    return is_glance(diff) ? ask(diff, "process", error) && ask(diff, "process,function", error)
                           : ask(diff, NULL, error);
}

static void warn(const Diff *diff, const KyStrings *notes, const KyCompareBasis *basis)
{
    for (size_t i = 0; i < notes->count; i++)
        ky_console_warn("%s", notes->items[i]);
    char *advice = ky_diff_length_advice(basis);
    if (advice && diff->is_gate && (diff->graph.format || diff->format != KY_RESULT_TABLE))
        ky_console_warn("%s", advice);
    free(advice);
}

static bool print_rows(Diff *diff, KyError *error)
{
    if (diff->format == KY_RESULT_TABLE && !ky_argument(diff->arguments, "top"))
        diff->view.top_count = is_glance(diff) ? GLANCE_ROW_COUNT : DEFAULT_ROW_COUNT;
    if (!compare(diff, error) ||
        !ky_diff_print(&diff->answers, diff->request.sides, &diff->view, diff->format, error))
        return false;
    const KyComparison *last = diff->answers.items[diff->answers.count - 1];
    warn(diff, &last->notes, &last->basis);
    if (diff->arguments->operands.count == 2 && diff->query.keys.count == 0 &&
        strcmp(diff->query.table, "processes") == 0)
        ky_console_warn("functions are not compared: that needs samples on both sides");
    if (last->table->row_count == 0 && diff->query.filters.count > 0)
        ky_console_warn("no row matches; = takes a whole name in its own case, and ~ any part");
    else if (last->table->row_count == 0)
        ky_console_warn("neither side has anything to compare in its range");
    return true;
}

static bool draw(Diff *diff, KyError *error)
{
    KyFlameDiff *flame =
        ky_compare_flames(&diff->request, ky_export_node_limit(diff->graph.format), error);
    if (!flame)
        return false;
    warn(diff, &flame->notes, &flame->basis);
    const char *const titles[] = {ky_path_basename(diff->request.sides[KY_BEFORE].title),
                                  ky_path_basename(diff->request.sides[KY_AFTER].title)};
    KyExportRequest graph = diff->graph;
    KyInterrupts interrupts;
    ky_interrupts_begin(&interrupts);
    graph.cancel = &interrupts.cancel;
    const bool is_written = ky_export_flame_diff(flame, titles, &graph, error);
    ky_interrupts_end(&interrupts);
    if (is_written && !graph.stream)
        ky_console_say("wrote %s", graph.path);
    ky_flame_diff_free(flame);
    return is_written && (!diff->is_gate || compare(diff, error));
}

static bool answer(Diff *diff, KyDiffFiles *files, KyError *error)
{
    KyCompareSide *sides = diff->request.sides;
    if (!ky_diff_open(diff->arguments, &diff->query, sides, files, error) ||
        !apply_preset(diff, error))
        return false;
    const bool has_before = ky_compare_has_table(sides[KY_BEFORE].trace, diff->query.table);
    if (!has_before || !ky_compare_has_table(sides[KY_AFTER].trace, diff->query.table))
        ky_cli_explain_absence(sides[has_before ? KY_AFTER : KY_BEFORE].trace, diff->query.table);
    else if (needs_names(diff))
        ky_diff_load_names(diff->arguments, sides, files);
    return diff->graph.format ? draw(diff, error) : print_rows(diff, error);
}

static int run(const KyArguments *arguments, KyError *error)
{
    Diff diff = {.arguments = arguments};
    ky_query_init(&diff.query, "");
    ky_query_init(&diff.view, "");
    diff.request = (KyCompareRequest){.query = &diff.query,
                                      .compares_totals = ky_argument(arguments, "totals") != NULL,
                                      .keeps_all = ky_argument(arguments, "all") != NULL};
    KyDiffFiles files = {0};
    const bool is_done = ky_diff_parse_sides(arguments, diff.request.sides, error) &&
                         parse_gate(&diff, error) && parse_output(&diff, error) &&
                         parse_query(&diff, error) && answer(&diff, &files, error);
    const bool fails =
        is_done && diff.is_gate && !ky_diff_passes(&diff.answers, diff.limit_percent);
    for (size_t i = 0; i < diff.answers.count; i++)
        ky_comparison_free(diff.answers.items[i]);
    ky_diff_close(&files);
    ky_query_clear(&diff.query);
    ky_query_clear(&diff.view);
    ky_cli_advise_force(error);
    return !is_done ? ky_exit_status(error) : fails ? KY_EXIT_FAILURE : KY_EXIT_OK;
}

static const KyOption options[] = {
    {"by", "COL,...", .help = "Match rows by these, such as process, thread, module or function"},
    {"columns", "COL", .help = "The amount to compare; add :min, :max, :avg or :count"},
    KY_WHERE_OPTION,
    {"from", "TIME", .help = "On both sides, only from this long after the start"},
    {"to", "TIME", .help = "On both sides, only until this long after the start"},
    {"before-from", "TIME", .help = "As --from, for BEFORE alone"},
    {"before-to", "TIME", .help = "As --to, for BEFORE alone"},
    {"after-from", "TIME", .help = "As --from, for AFTER alone"},
    {"after-to", "TIME", .help = "As --to, for AFTER alone"},
    {"totals", .help = "Compare totals, as for a fixed job, and not amounts per second"},
    {"fail-above", "PERCENT", .help = "Exit with 1 if a row grew by more, beyond the noise"},
    {"floor", "N", .help = "The least change that counts, in the figures' unit"},
    {"all", .help = "Keep Idle, Kymo's recorder and what ran outside its container"},
    {"shape", "SHAPE", .help = "flat (the default) or inclusive; for a flame graph, inverted"},
    {"preset", "NAME", .help = "Start from a built-in view, as in 'kymo report'"},
    {"sort", "COL,...", .help = "By a key, before, after, change or percent"},
    {"top", "N", .help = "At most N rows; 0 for all"},
    KY_SYMBOLS_OPTION,
    KY_MEMORY_LIMIT_OPTION,
    KY_SPELLING_OPTIONS,
    {"format", "FORMAT",
     .help = "table (the default), csv or json; svg or folded for a flame graph"},
    {"output", "OUT", .help = "The flame graph's file, or - for stdout", .letter = 'o'},
    {"force", .help = "Replace OUT if it exists"},
    {0},
};

const KyCommand ky_diff_command = {
    .name = "diff",
    .synopsis = "BEFORE AFTER [TABLE] [OPTIONS]",
    .summary = "Show what changed between two traces, counter logs or ranges",
    .details = "TABLE is any of 'kymo report'. Without one, traces are compared by process and\n"
               "function, and logs by counter. The largest change is first.\n"
               "\n"
               "Examples:\n"
               "  kymo diff old.etl new.etl\n"
               "  kymo diff old.etl new.etl cpu-sampled --by function --shape inclusive\n"
               "  kymo diff trace.etl trace.etl --before-to 10s --after-from 10s\n"
               "  kymo diff old.etl new.etl -o change.svg\n"
               "  kymo diff old.etl new.etl --totals --fail-above 10%\n"
               "  kymo diff monday.blg tuesday.blg --where \"object = Memory\"\n",
    .options = options,
    .min_operand_count = 2,
    .max_operand_count = 3,
    .run = run,
};
