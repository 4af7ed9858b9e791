#include "cli/describe/values.h"

#include <string.h>

#include "analysis/analysis.h"
#include "analysis/presets.h"
#include "app/control/control.h"
#include "app/host.h"
#include "app/sets.h"
#include "base/escape.h"
#include "export/export.h"

#define LOWER_CASE "abcdefghijklmnopqrstuvwxyz"

void ky_completion_offer(KyCompletion *completion, const char *word, const char *meaning)
{
    if (!ky_has_prefix(word, completion->typed + completion->kept_length))
        return;
    ky_text_append_bytes(&completion->lines, completion->typed, completion->kept_length);
    ky_escape_display(&completion->lines, word);
    ky_text_append(&completion->lines, "\t");
    ky_escape_display(&completion->lines, meaning ? meaning : "");
    ky_text_append(&completion->lines, "\n");
}

static void offer_sets(KyCompletion *completion)
{
    KyListedSets sets = {0};
    ky_sets_list(&sets, &(KyError){0});
    for (size_t i = 0; i < sets.count; i++)
        ky_completion_offer(completion, sets.items[i].name, sets.items[i].set.description);
    ky_sets_clear(&sets);
}

static void offer_recordings(KyCompletion *completion)
{
    KyControlStatuses statuses = {0};
    ky_control_list(&statuses);
    for (size_t i = 0; i < statuses.count; i++)
        ky_completion_offer(completion, statuses.items[i].name, statuses.items[i].note);
    ky_control_statuses_clear(&statuses);
}

/* In lower case and with forward slashes, which are the easiest to type. */
static void offer_counters(KyCompletion *completion)
{
    KyCounterList list = {0};
    ky_host_list_counters(NULL, "*", &list, &(KyError){0});
    for (size_t i = 0; i < list.counters.count; i++) {
        const KyCounterInfo *info = &list.counters.items[i].info;
        char *path = ky_strdup_printf("/%s%s/%s", info->object, info->has_instances ? "(*)" : "",
                                      info->counter);
        for (char *at = path; *at; at++)
            *at = ky_ascii_lower(*at);
        if (list.counters.items[i].is_present)
            ky_completion_offer(completion, path, info->meaning);
        free(path);
    }
    ky_counter_list_clear(&list);
}

static void offer_profiles(KyCompletion *completion)
{
    for (const char *const *name = ky_profile_names; *name; name++)
        ky_completion_offer(completion, *name, NULL);
}

static void offer_export_formats(KyCompletion *completion)
{
    const KyExportFormat *format;
    for (size_t i = 0; (format = ky_export_format_at(i)); i++)
        ky_completion_offer(completion, format->name, format->title);
}

static void offer_tables(KyCompletion *completion)
{
    const KySchema *schema;
    for (size_t i = 0; (schema = ky_analysis_schema(i)); i++)
        ky_completion_offer(completion, schema->name, schema->summary);
}

/* A table is always the last operand. */
static const KySchema *given_table(const KyCompletion *completion)
{
    const size_t count = completion->operands.count;
    return count ? ky_analysis_find(completion->operands.items[count - 1], &(KyError){0}) : NULL;
}

static void offer_columns(KyCompletion *completion)
{
    const KySchema *schema = given_table(completion);
    for (size_t i = 0; schema && i < schema->column_count; i++)
        ky_completion_offer(completion, schema->columns[i].name, NULL);
}

static void offer_presets(KyCompletion *completion)
{
    const KySchema *schema = given_table(completion);
    const KyPreset *preset;
    for (size_t i = 0; schema && (preset = ky_preset_at(schema->name, i)); i++)
        ky_completion_offer(completion, preset->name, NULL);
}

/* Lists have spaces between their words. The first row that fits counts. */
typedef struct {
    const char *names, *commands, *options; /* the last two may be NULL, for any */
    void (*offer)(KyCompletion *completion);
    const char *shell_adds;
    const char *choices; /* of all commands; each has those that its help mentions */
} Meaning;

static const Meaning meanings[] = {
    {"NAME", "status mark save stop cancel", .offer = offer_recordings},
    {"NAME", "wpr", "instancename", .offer = offer_recordings},
    {"NAME", "sets", "name", .offer = NULL},
    {"NAME", "sets", .offer = offer_sets},
    {"NAME", "logman", "operand n rdcs", .offer = offer_sets},
    {"NAME", NULL, "set", .offer = offer_sets},
    {"NAME", NULL, "preset", .offer = offer_presets},
    {"SET", .offer = offer_sets},
    {"PATH", NULL, "operand counter c", .offer = offer_counters},
    {"PATTERN", "counters", .offer = offer_counters},
    {"LIST", NULL, "profile", .offer = offer_profiles},
    {"FORMAT", "export", .offer = offer_export_formats},
    {"TABLE", .offer = offer_tables},
    {"COL", .offer = offer_columns},

    {"PATH", NULL, "remote-program", .offer = NULL},
    {"FILE OUT PATH BEFORE AFTER", .shell_adds = "files"},
    {"FOLDER", .shell_adds = "folders"},
    {"PROGRAM", .shell_adds = "programs"},
    {"USER@HOST", .shell_adds = "hosts"},
    {"PID", .shell_adds = "pids"},

    {"FORMAT", .choices = "table text json jsonl csv tsv etl xml svg folded bin bincirc"},
    {"HOW", .choices = "unwind frame-pointer none"},
    {"LEVEL", .choices = "verbose light"},
    {"MARK", .choices = "point comma"},
    {"MODE", NULL, "mode filemode", .choices = "file memory Sequential Circular NewFile"},
    {"ORDER", .choices = "mdy dmy ymd"},
    {"SHAPE", .choices = "flat tree inverted inclusive"},
    {"VERB", .choices = "create update start stop query delete import export"},
    {"NAME FLAGS", .offer = NULL},
};

static bool mentions(const char *text, const char *word)
{
    const size_t length = strlen(word);
    for (const char *at = text; (at = strstr(at, word)); at++) {
        if ((at == text || at[-1] == ' ') && strchr(" ,;.", at[length]))
            return true;
    }
    return false;
}

static void offer_choices(KyCompletion *completion, const char *choices)
{
    const char *help = completion->option ? completion->option->help : completion->command->details;
    for (const char *at = choices; help && *at; at += strspn(at, " ")) {
        char *choice = ky_strndup(at, strcspn(at, " "));
        if (mentions(help, choice))
            ky_completion_offer(completion, choice, NULL);
        at += strlen(choice);
        free(choice);
    }
}

static bool offer_meaning(KyCompletion *completion, const char *name)
{
    const char *option = completion->option ? completion->option->name : "operand";
    for (const Meaning *meaning = meanings; meaning < meanings + KY_COUNT_OF(meanings); meaning++) {
        if (!mentions(meaning->names, name) ||
            (meaning->commands && !mentions(meaning->commands, completion->command->name)) ||
            (meaning->options && !mentions(meaning->options, option)))
            continue;
        if (meaning->offer)
            meaning->offer(completion);
        if (meaning->choices)
            offer_choices(completion, meaning->choices);
        if (meaning->shell_adds)
            completion->shell_adds = meaning->shell_adds;
        return true;
    }
    return false;
}

void ky_completion_offer_values(KyCompletion *completion, const char *form)
{
    form += strspn(form, "[");
    const char *end = form + strcspn(form, " ].,"), *comma = strrchr(completion->typed, ',');
    if (comma && (*end == ',' || ky_has_prefix(form, "LIST")))
        completion->kept_length = (size_t)(comma + 1 - completion->typed);

    /* A name that stands for nothing is meant as it is, if in lower case or one of several. */
    const bool has_alternatives = form + strcspn(form, "|") < end;
    for (const char *at = form; at < end; at++) {
        char *name = ky_strndup(at, strcspn(at, "| ].,"));
        if (!offer_meaning(completion, name) && (has_alternatives || strpbrk(name, LOWER_CASE)))
            ky_completion_offer(completion, name, NULL);
        at += strlen(name);
        free(name);
    }
}
