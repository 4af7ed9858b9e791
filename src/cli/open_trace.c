#include "cli/open_trace.h"

#include "cli/console.h"
#include "counter/encoding.h"
#include "trace/importer.h"

static bool parse_limit(const KyArguments *arguments, uint64_t *limit_bytes, KyError *error)
{
    const char *text = ky_argument(arguments, "memory-limit");
    if (!text || ky_parse_size(text, limit_bytes, error))
        return true;
    ky_error_prefix(error, "--memory-limit");
    return false;
}

bool ky_cli_log_options(const KyArguments *arguments, KyLogOptions *options, KyError *error)
{
    static const char *const orders[] = {"mdy", "dmy", "ymd", NULL};
    static const char *const marks[] = {"point", "comma", ".", ",", NULL};
    int order = -1, mark = -1;
    const char *encoding = ky_argument(arguments, "encoding");
    if (encoding && !ky_encoding_check(encoding, error)) {
        ky_error_prefix(error, "--encoding");
        return false;
    }
    if (!ky_argument_choice(arguments, "date-order", orders, &order, error) ||
        !ky_argument_choice(arguments, "decimal", marks, &mark, error))
        return false;
    *options = (KyLogOptions){.spelling = {encoding, (KyDateOrder)(KY_DATES_MDY + order),
                                           (char)(mark < 0 ? '\0' : ".,"[mark % 2])}};
    return parse_limit(arguments, &options->memory_limit_bytes, error);
}

static KyShortText format_seconds(int64_t time_ns)
{
    return ky_format_number((double)time_ns / KY_NS_PER_SECOND, 9);
}

static void add_remedy(const KyImportExcess *excess, const KyScope *scope, KyError *error)
{
    if (excess->from_ns < excess->to_ns && scope->subjects != 0) {
        ky_error_append(error, "; take a range such as --from %ss --to %ss, or",
                        format_seconds(excess->from_ns).text, format_seconds(excess->to_ns).text);
    } else {
        ky_error_append(error, ";");
    }
    ky_error_append(error, " raise --memory-limit");
}

KyTrace *ky_cli_open_trace_at(const char *path, const KyArguments *arguments, KyScope scope,
                              bool prefers_whole, KyError *error)
{
    KyLogOptions given;
    if (!ky_cli_log_options(arguments, &given, error))
        return NULL;
    KyImportOptions options = {KY_WHOLE_TRACE, given.memory_limit_bytes,
                               .spelling = given.spelling};
    options.scope.subjects = scope.subjects;
    KyTrace *trace = NULL;
    KyImportExcess excess = {0};
    const bool tries_whole = prefers_whole && ky_scope_has_range(&scope);
    if (tries_whole)
        trace = ky_import_file_with(path, &options, &excess, error);
    if (!tries_whole || excess.is_over_limit) {
        *error = (KyError){0};
        options.scope = scope;
        trace = ky_import_file_with(path, &options, &excess, error);
    }
    if (excess.is_over_limit)
        add_remedy(&excess, &scope, error);
    if (!trace)
        return NULL;
    KyStrings warnings = {0};
    ky_trace_warnings(trace, &warnings);
    for (size_t i = 0; i < warnings.count; i++)
        ky_console_warn("%s %s", path, warnings.items[i]);
    ky_strings_clear(&warnings);
    return trace;
}

KyTrace *ky_cli_open_trace(const KyArguments *arguments, KyScope scope, bool prefers_whole,
                           KyError *error)
{
    return ky_cli_open_trace_at(arguments->operands.items[0], arguments, scope, prefers_whole,
                                error);
}

/* The one that records the table, or NULL. */
static const char *profile_of(const char *table)
{
    static const char *const profiles[][2] = {
        {"cpu-sampled", "cpu"},
        {"cpu-precise", "waits"},
        {"thread-states", "waits"},
        {"interrupts", "interrupts"},
        {"disk", "disk"},
        {"files", "files"},
        {"faults", "faults"},
        {"network", "network"},
        {"virtual-memory", "virtual-memory"},
        {"heap", "heap"},
        {"cpu-idle", "power"},
        {"cpu-frequency", "power"},
    };
    for (size_t i = 0; i < KY_COUNT_OF(profiles); i++) {
        if (strcmp(table, profiles[i][0]) == 0)
            return profiles[i][1];
    }
    return NULL;
}

static bool is_about_another_profile(const char *notice, const char *profile)
{
    static const char mention[] = "profile '";
    const char *name = strstr(notice, mention);
    if (!name)
        return false;
    name += strlen(mention);
    return !profile || strncmp(name, profile, strlen(profile)) != 0;
}

void ky_cli_explain_absence(const KyTrace *trace, const char *table)
{
    const char *profile = profile_of(table);
    if (trace->summary.log_format) {
        ky_console_warn("a counter log has only the table 'counters'");
        return;
    }
    ky_console_warn("nothing was recorded for the table '%s'", table);
    for (size_t i = 0; i < trace->notices.count; i++) {
        const char *notice = ky_trace_text(trace, trace->notices.items[i]);
        if (!is_about_another_profile(notice, profile))
            ky_console_warn("%s", notice);
    }
    if (strcmp(table, "cpu-sampled") == 0)
        ky_console_warn("samples need the profile 'cpu', and something that runs meanwhile; "
                        "'kymo doctor' says whether this user can take them");
    else if (profile)
        ky_console_warn("its rows need 'kymo record --profile %s', and such activity meanwhile",
                        profile);
}
