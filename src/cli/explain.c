/* `kymo explain`: a trace's findings, most costly first. */
#include "analysis/findings/findings.h"
#include "analysis/tree_text.h"
#include "app/sets/shell.h"
#include "base/escape.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/open_trace.h"
#include "cli/query_options.h"
#include "table/query_words.h"

/* The arguments of `kymo report`, with what it needs to read the file in the same way. */
static KyStrings list_evidence(const KyArguments *arguments, const KyFinding *finding)
{
    static const char *const reading[] = {"symbols",    "memory-limit", "encoding",
                                          "date-order", "decimal",      NULL};
    KyStrings words = {0};
    ky_strings_add(&words, arguments->operands.items[0]);
    ky_query_words(&finding->evidence, &words);
    for (size_t i = 0; i < arguments->options.count; i++) {
        const KyGivenOption *given = &arguments->options.items[i];
        int index;
        if (ky_parse_choice(given->name, reading, &index, NULL)) {
            KY_ARRAY_PUSH(&words, ky_strdup_printf("--%s", given->name));
            ky_strings_add(&words, given->value);
        }
    }
    return words;
}

static KyShortText in_ms(int64_t time_ns)
{
    return ky_format_number((double)time_ns / KY_NS_PER_MS, 6);
}

static void add_json_id(KyText *out, const char *key, uint32_t id)
{
    ky_text_printf(out, ", \"%s\": %s", key,
                   id == KY_ID_UNKNOWN ? "null" : ky_format_number(id, 0).text);
}

static void add_json(KyText *out, const KyFinding *finding, const KyStrings *evidence)
{
    ky_text_printf(out, "{\"kind\": \"%s\", \"from_ms\": %s, \"to_ms\": %s, \"cost_ms\": %s",
                   finding->kind, in_ms(finding->from_ns).text, in_ms(finding->to_ns).text,
                   in_ms(finding->cost_ns).text);
    ky_text_append(out, ", \"text\": ");
    ky_escape_json(out, finding->text);
    ky_text_append(out, ", \"next_step\": ");
    ky_escape_json(out, finding->next_step);
    add_json_id(out, "pid", finding->pid);
    add_json_id(out, "tid", finding->tid);
    for (size_t i = 0; i < evidence->count; i++) {
        ky_text_append(out, i == 0 ? ", \"query\": [" : ", ");
        ky_escape_json(out, evidence->items[i]);
    }
    ky_text_append(out, "]}");
}

static void add_sentences(KyText *out, const KyFinding *finding, const KyStrings *evidence)
{
    ky_escape_display(out, finding->text);
    ky_text_printf(out, "\n   Kind:     %s, from %s to %s", finding->kind,
                   ky_format_duration(finding->from_ns).text,
                   ky_format_duration(finding->to_ns).text);
    if (finding->cost_ns > 0)
        ky_text_printf(out, ", costing %s", ky_format_duration(finding->cost_ns).text);
    ky_text_append(out, "\n   Next:     ");
    ky_escape_display(out, finding->next_step);
    ky_text_append(out, "\n   Evidence: kymo report");
    for (size_t i = 0; i < evidence->count; i++) {
        ky_text_append(out, " ");
        ky_quote_for_shell(out, evidence->items[i]);
    }
    ky_text_append(out, "\n");
}

static void add_timeline(KyText *out, const KyTrace *trace, const KyFinding *finding)
{
    enum { COMMAND_COUNT = 12 };
    if (strcmp(finding->kind, "commands") != 0)
        return;
    ky_text_append(out, "\n");
    ky_process_tree_draw(trace, finding->pid, finding->from_ns, finding->to_ns, COMMAND_COUNT,
                         "   ", out);
}

/* A steady load is no finding, and yet may be what the reader came for. */
static void add_no_findings(KyText *out, const char *path, const KyTrace *trace)
{
    ky_text_append(out, "No findings: nothing stands out.\n   Next: kymo report ");
    ky_quote_for_shell(out, path);
    ky_text_append(out, trace->summary.log_format ? " counters\n" : " threads\n");
}

static void print_findings(const KyArguments *arguments, const KyTrace *trace,
                           const KyFindings *findings, size_t count, bool as_json)
{
    KyText out = {0};
    for (size_t i = 0; i < count; i++) {
        KyStrings evidence = list_evidence(arguments, &findings->items[i]);
        if (as_json) {
            ky_text_append(&out, i == 0 ? "[\n" : ",\n");
            add_json(&out, &findings->items[i], &evidence);
        } else {
            ky_text_printf(&out, "%s%zu. ", i == 0 ? "" : "\n", i + 1);
            add_sentences(&out, &findings->items[i], &evidence);
            add_timeline(&out, trace, &findings->items[i]);
        }
        ky_strings_clear(&evidence);
    }
    if (as_json)
        ky_text_append(&out, count == 0 ? "[]\n" : "\n]\n");
    else if (count == 0)
        add_no_findings(&out, arguments->operands.items[0], trace);
    ky_console_write(&out);
    fflush(stdout);
    ky_text_clear(&out);
}

typedef struct {
    int64_t from_ns, to_ns, top_count;
    bool as_json;
} Request;

static bool parse(const KyArguments *arguments, Request *request, KyError *error)
{
    static const char *const formats[] = {"table", "json", "text", NULL};
    int format = 0;
    KyQuery range = {.from_ns = INT64_MIN, .to_ns = INT64_MAX};
    *request = (Request){0};
    if (!ky_argument_choice(arguments, "format", formats, &format, error) ||
        !ky_argument_integer(arguments, "top", 0, INT32_MAX, &request->top_count, error) ||
        !ky_cli_parse_range(arguments, &range, error))
        return false;
    request->from_ns = range.from_ns;
    request->to_ns = range.to_ns;
    request->as_json = format == 1;
    return true;
}

static void tell_limits(const KyTrace *trace, const Request *request)
{
    char *blind_spots = request->as_json ? NULL : ky_findings_blind_spots(trace);
    if (request->from_ns > 0 && request->from_ns >= trace->summary.duration_ns)
        ky_console_warn("--from is past the end of the trace, which lasts %s",
                        ky_format_duration(trace->summary.duration_ns).text);
    else if (blind_spots)
        ky_console_say("%s", blind_spots);
    free(blind_spots);
}

static int run(const KyArguments *arguments, KyError *error)
{
    Request request;
    if (!parse(arguments, &request, error))
        return ky_exit_status(error);
    const KyScope scope = {request.from_ns, request.to_ns, ky_findings_subjects()};
    KyTrace *trace = ky_cli_open_trace(arguments, scope, true, error);
    if (!trace)
        return ky_exit_status(error);
    KyNames *names = ky_cli_load_names(trace, arguments);
    KyFindings findings = {0};
    ky_explain(trace, names, request.from_ns, request.to_ns, NULL, &findings, error);
    const size_t count =
        request.top_count > 0 ? KY_MIN(findings.count, (size_t)request.top_count) : findings.count;
    print_findings(arguments, trace, &findings, count, request.as_json);
    tell_limits(trace, &request);
    ky_findings_clear(&findings);
    ky_names_free(names);
    ky_trace_free(trace);
    return KY_EXIT_OK;
}

static const KyOption options[] = {
    {"from", "TIME", .help = "Only from this long after the trace's start"},
    {"to", "TIME", .help = "Only until this long after the trace's start"},
    {"top", "N", .help = "At most N findings"},
    KY_SYMBOLS_OPTION,
    KY_MEMORY_LIMIT_OPTION,
    KY_SPELLING_OPTIONS,
    {"format", "FORMAT", .help = "text (the default) or json"},
    {0},
};

const KyCommand ky_explain_command = {
    .name = "explain",
    .synopsis = "FILE [OPTIONS]",
    .summary = "Say in a few sentences what cost the most in a trace",
    .details = "Each finding has a next step, and the 'kymo report' that shows its evidence.\n"
               "A range is compared with the rest of the trace.\n"
               "\n"
               "Examples:\n"
               "  kymo record --profile cpu,waits -d 20s -o trace.etl\n"
               "  kymo explain trace.etl\n"
               "  kymo explain trace.etl --from 12s --to 14s --format json\n",
    .options = options,
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run,
};
