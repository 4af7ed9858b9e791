#include "tests/tools/outcome.h"

#include <inttypes.h>

#include "cli/tools/deeds.h"
#include "cli/windows_flags.h"
#include "counter/log/stamp.h"

static KyCollectorSet saved;

/* The commands name it, and it would bring in all of the program. */
int ky_run_familiar_tool(const KyCommand *command, const KyArguments *arguments, KyError *error)
{
    (void)command, (void)arguments, (void)error;
    abort();
}

static bool find_saved(const char *name, KyCollectorSet *set, KyError *error)
{
    if (!saved.name || strcmp(name, saved.name) != 0) {
        ky_error_set(error, KY_ERROR_NOT_FOUND, "no set %s", name);
        return false;
    }
    ky_set_copy(set, &saved);
    return true;
}

static void split(const char *line, KyStrings *words)
{
    for (const char *at = line; *at; at += *at == ' ') {
        const bool is_quoted = *at == '"';
        const size_t length = strcspn(at += is_quoted, is_quoted ? "\"" : " ");
        KY_ARRAY_PUSH(words, ky_strndup(at, length));
        at += length + (is_quoted && at[length]);
    }
    KY_ARRAY_PUSH(words, NULL);
}

static void add_number(KyText *out, const char *name, uint64_t value)
{
    if (value != 0)
        ky_text_printf(out, " %s=%" PRIu64, name, value);
}

static void add_text(KyText *out, const char *name, const char *value)
{
    if (value)
        ky_text_printf(out, " %s=%s", name, value);
}

static void add_switch(KyText *out, const char *name, bool is_on)
{
    if (is_on)
        ky_text_printf(out, " %s", name);
}

static void add_events(KyText *out, const KyCollectorSet *set)
{
    for (int i = 0; i < KY_PROFILE_COUNT; i++)
        add_switch(out, ky_profile_names[i], set->profiles[i]);
    for (size_t i = 0; i < set->providers.count; i++) {
        const KyProvider *provider = &set->providers.items[i];
        ky_text_printf(out, " %s:%" PRIx64 ":%u", provider->name, provider->keywords,
                       provider->level);
    }
    for (size_t i = 0; i < set->counter_paths.count; i++)
        ky_text_printf(out, " <%s>", set->counter_paths.items[i]);
    for (size_t i = 0; i < set->alerts.count; i++) {
        ky_text_append(out, " alert=");
        ky_condition_format(out, &set->alerts.items[i].when);
        add_text(out, "starts", set->alerts.items[i].started_set);
    }
    add_switch(out, "light", set->detail == KY_DETAIL_LIGHT);
    add_switch(out, "no-stacks", set->stacks == KY_STACKS_NONE);
    add_number(out, "hz", set->frequency_hz == 1000 ? 0 : set->frequency_hz);
    add_number(out, "pid", set->pid);
    add_number(out, "buffer-KiB", set->buffer_bytes >> 10);
    add_number(
        out, "every-s",
        set->interval_ns == KY_NS_PER_SECOND ? 0 : (uint64_t)set->interval_ns / KY_NS_PER_SECOND);
}

static void add_set(KyText *out, const KyCollectorSet *set)
{
    const KySchedule *schedule = &set->schedule;
    ky_text_printf(out, " [%s", set->name);
    add_events(out, set);
    add_switch(out, "memory", set->mode == KY_MODE_MEMORY);
    add_switch(out, set->format == KY_OUTPUT_CSV ? "csv" : "tsv", set->format != KY_OUTPUT_ETL);
    add_number(out, "holds-MiB", set->memory.bytes >> 20);
    add_number(out, "for-s", (uint64_t)set->duration_ns / KY_NS_PER_SECOND);
    add_number(out, "count", set->reading_count);
    add_number(out, "max-MiB", set->max_bytes >> 20);
    add_number(out, "split-s", (uint64_t)set->segment.duration_ns / KY_NS_PER_SECOND);
    add_number(out, "split-MiB", set->segment.bytes >> 20);
    if (schedule->days != 0) {
        ky_text_printf(out, " at=%02d:%02d days=%x dates=%d-%d", schedule->second_of_day / 3600,
                       schedule->second_of_day / 60 % 60, schedule->days, schedule->first_date,
                       schedule->last_date);
    }
    add_text(out, "note", set->note);
    add_number(out, "kept", set->unused.count);
    add_text(out, "to", set->output_pattern);
    ky_text_append(out, "]");
}

static void add_section(KyText *out, const KySection *section)
{
    ky_text_printf(out, " (%s", section->title);
    add_number(out, "from-us", (uint64_t)KY_MAX(section->query.from_ns, 0) / 1000);
    add_number(out, "to-us",
               section->query.to_ns == KY_NEVER ? 0 : (uint64_t)section->query.to_ns / 1000);
    add_number(out, "by-ms", (uint64_t)section->interval_ns / KY_NS_PER_MS);
    add_number(out, "least", (uint64_t)section->least_count);
    ky_text_append(out, ")");
}

static void describe(KyText *out, const KyToolRequest *request)
{
    static const char *const deeds[KY_DO_COUNT] = {"nothing",
                                                   "help",
                                                   "start",
                                                   "start-at-boot",
                                                   "cancel-boot",
                                                   "mark",
                                                   "save",
                                                   "stop",
                                                   "cancel",
                                                   "stop-all",
                                                   "set-profint",
                                                   "show-profint",
                                                   "status",
                                                   "show-set",
                                                   "list-recordings",
                                                   "list-profiles",
                                                   "list-kernel-flags",
                                                   "open",
                                                   "merge",
                                                   "report",
                                                   "create",
                                                   "update",
                                                   "start-set",
                                                   "delete",
                                                   "import",
                                                   "export",
                                                   "list-sets"};
    ky_text_append(out, deeds[request->deed]);
    for (size_t i = 0; i < request->sets.count; i++)
        add_set(out, &request->sets.items[i]);
    for (size_t i = 0; request->sets.count == 0 && i < request->names.count; i++)
        ky_text_printf(out, " %s", request->names.items[i]);
    add_text(out, "out", request->output);
    add_text(out, "text", request->text);
    add_number(out, "profint", request->sets.count == 0 ? (uint64_t)request->profint : 0);
    add_switch(out, "compress", request->compresses);
    add_switch(out, "replace", request->replaces);
    add_switch(out, "detailed", request->is_detailed);
    add_switch(out, "schedule", request->sets_schedule);
    add_switch(out, "flags", request->lists_flags);
    add_switch(out, "groups", request->lists_groups);
    add_switch(out, "symbols", request->searches_names);
    add_switch(out, "csv", request->format == KY_RESULT_CSV);
    for (size_t i = 0; i < request->sections.count; i++)
        add_section(out, &request->sections.items[i]);
}

Outcome outcome_of(const char *line, int64_t kept_profint)
{
    const KyToolSetting setting = {
        4,       kept_profint, ky_date_filetime(2026, 12, 31) + 12 * KY_FILETIME_PER_HOUR,
        "/here", "/temp",      find_saved};
    const KyCommand *command = *line == 'w'   ? &ky_wpr_command
                               : *line == 'x' ? &ky_xperf_command
                                              : &ky_logman_command;
    KyStrings words = {0};
    split(line, &words);
    KyArguments arguments = {0};
    KyToolRequest request = {0};
    KyError error = {0};
    Outcome outcome = {0};
    if (ky_parse_windows_flags(command, words.items + 1, &arguments, &error) &&
        ky_tool_translate(command, &arguments, &setting, &request, &error)) {
        describe(&outcome.request, &request);
        for (size_t i = 0; i < request.warnings.count; i++)
            ky_text_printf(&outcome.warnings, "%s\n", request.warnings.items[i]);
        if (request.deed == KY_DO_CREATE_SET || request.deed == KY_DO_UPDATE_SET) {
            ky_set_clear(&saved);
            ky_set_copy(&saved, request.sets.items);
        }
    } else {
        ky_text_printf(&outcome.request, "error: %s", error.message);
    }
    ky_tool_request_clear(&request);
    ky_arguments_clear(&arguments);
    ky_strings_clear(&words);
    return outcome;
}

void outcome_clear(Outcome *outcome)
{
    ky_text_clear(&outcome->request);
    ky_text_clear(&outcome->warnings);
}
