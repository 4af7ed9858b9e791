/* `kymo export`: part of a trace, in another tool's format. */
#include "export/export.h"

#include "base/file.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/export_output.h"
#include "cli/open_trace.h"
#include "cli/query_options.h"
#include "export/derived_counters.h"

static bool choose_format(const KyArguments *arguments, KyExportRequest *request, KyError *error)
{
    const char *name = ky_argument(arguments, "format");
    request->format =
        name ? ky_export_format_find(name, error) : ky_export_format_of_path(request->path);
    if (request->format)
        return true;
    if (name) {
        ky_error_prefix(error, "--format");
        return false;
    }
    ky_error_set(error, KY_ERROR_USAGE, "give --format, or an output with its extension:");
    const KyExportFormat *format;
    for (size_t i = 0; (format = ky_export_format_at(i)); i++)
        ky_error_append(error, "%s %s (%s)", i > 0 ? "," : "", format->name, format->extension);
    return false;
}

static bool choose_output(const KyArguments *arguments, KyExportRequest *request, KyError *error)
{
    request->path = ky_argument(arguments, "output");
    if (!request->path || *request->path == '\0') {
        ky_error_set(error, KY_ERROR_USAGE,
                     "give -o with the name of a file, such as -o flames.svg, or -o - for stdout");
        return false;
    }
    return choose_format(arguments, request, error) &&
           ky_cli_prepare_output(request, arguments->operands.items[0], error);
}

static bool export_to_file(KyExportRequest request, KyError *error)
{
    KyInterrupts interrupts;
    ky_interrupts_begin(&interrupts);
    request.cancel = &interrupts.cancel;
    KyExportSummary summary;
    const bool is_done = ky_export(&request, &summary, error);
    ky_interrupts_end(&interrupts);
    if (!is_done)
        return false;

    ky_console_say("wrote %s: %zu %s%s, %s", request.path, summary.row_count,
                   ky_export_uses_names(request.format) ? "sample" : "reading",
                   summary.row_count == 1 ? "" : "s", ky_format_size(summary.size_bytes).text);
    if (summary.idle_count > 0)
        ky_console_say("idle samples left out: %zu; --idle keeps them", summary.idle_count);
    return true;
}

static bool export_trace(const KyArguments *arguments, KyExportRequest request, KyError *error)
{
    const KyScope scope = {request.query->from_ns, request.query->to_ns, KY_EXPORT_SUBJECTS};
    KyTrace *trace = ky_cli_open_trace(arguments, scope, true, error);
    if (!trace)
        return false;
    KyNames *names =
        ky_export_uses_names(request.format) ? ky_cli_load_names(trace, arguments) : NULL;
    request.trace = trace;
    request.names = names;
    const bool is_done =
        request.stream ? ky_export(&request, NULL, error) : export_to_file(request, error);
    if (is_done && !ky_export_uses_names(request.format) && trace->series.count == 0)
        ky_console_say("%s", KY_DERIVED_COUNTERS_NOTE);
    ky_names_free(names);
    ky_trace_free(trace);
    return is_done;
}

static int run(const KyArguments *arguments, KyError *error)
{
    KyQuery query;
    ky_query_init(&query, "");
    KyExportRequest request = {.query = &query,
                               .title = ky_path_basename(arguments->operands.items[0]),
                               .keeps_idle = ky_argument(arguments, "idle") != NULL,
                               .merges_by_name = ky_argument(arguments, "by-name") != NULL,
                               .replace = ky_argument(arguments, "force") != NULL};
    const bool is_done = ky_cli_parse_query(arguments, &query, error) &&
                         ky_cli_parse_range(arguments, &query, error) &&
                         choose_output(arguments, &request, error) &&
                         export_trace(arguments, request, error);
    ky_query_clear(&query);
    ky_cli_advise_force(error);
    return is_done ? KY_EXIT_OK : ky_exit_status(error);
}

static const KyOption options[] = {
    {"output", "OUT", .help = "The file to write, or - for stdout", .letter = 'o'},
    {"format", "FORMAT", .help = "One of those below; by default the one of OUT's extension"},
    {"where", "\"COL OP VALUE\"", .help = "Only rows that pass, as in 'kymo report'; repeatable"},
    {"from", "TIME", .help = "Only from this long after the trace's start"},
    {"to", "TIME", .help = "Only until this long after the trace's start"},
    {"idle", .help = "Keep the samples of idle processors"},
    {"by-name", .help = "In folded and svg, merge processes of one name, and their threads"},
    KY_SYMBOLS_OPTION,
    KY_MEMORY_LIMIT_OPTION,
    KY_SPELLING_OPTIONS,
    {"force", .help = "Replace OUT if it exists"},
    {0},
};

const KyCommand ky_export_command = {
    .name = "export",
    .synopsis = "FILE [--format FORMAT] -o OUT [OPTIONS]",
    .summary = "Write a trace in another tool's format",
    .details = "Formats of the table cpu-sampled:\n"
               "  folded       .folded           Folded stacks, for flamegraph.pl and others\n"
               "  svg          .svg              A flame graph, for any browser\n"
               "  pprof        .pprof            For 'go tool pprof'\n"
               "  speedscope   .speedscope.json  For speedscope\n"
               "  firefox      .firefox.json     For the Firefox Profiler, with counters\n"
               "  perfetto     .pftrace          For Perfetto, with counters and scheduling\n"
               "\n"
               "Formats of the table counters:\n"
               "  pdh-csv      .csv              For Performance Monitor, relog and spreadsheets\n"
               "  openmetrics  .om               For backfilling Prometheus\n"
               "\n"
               "Examples:\n"
               "  kymo export trace.etl -o make.svg --where \"process = make\"\n"
               "  kymo export trace.etl --format folded -o - --from 2s --to 3s\n",
    .options = options,
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run,
};
