/* `kymo sets`: manages collector sets. */
#include "cli/commands.h"

#include "base/escape.h"
#include "base/file.h"
#include "cli/console.h"
#include "cli/option_advice.h"
#include "cli/sets/show.h"

static bool read_format(const KyArguments *arguments, const char *other, bool *is_json,
                        KyError *error)
{
    int index = *is_json;
    const bool is_known = ky_argument_choice(arguments, "format",
                                             (const char *[]){other, "json", NULL}, &index, error);
    *is_json = index == 1;
    return is_known;
}

static void warn_of(KyStrings *notices)
{
    for (size_t i = 0; i < notices->count; i++)
        ky_console_warn("%s", notices->items[i]);
    ky_strings_clear(notices);
}

static bool list(const KyArguments *arguments, const char *operand, KyText *out, KyError *error)
{
    (void)operand;
    bool is_json = false;
    KyListedSets sets = {0};
    if (!read_format(arguments, "table", &is_json, error) || !ky_sets_list(&sets, error))
        return false;
    (is_json ? ky_sets_write_json : ky_sets_write_table)(out, &sets);
    for (size_t i = 0; !is_json && i < sets.count; i++) {
        if (sets.items[i].fault)
            ky_console_warn("%s", sets.items[i].fault);
    }
    ky_sets_clear(&sets);
    return true;
}

static bool show(const KyArguments *arguments, const char *name, KyText *out, KyError *error)
{
    bool is_json = false;
    KyCollectorSet set;
    if (!read_format(arguments, "table", &is_json, error) || !ky_set_find(name, &set, error))
        return false;
    KyStrings notices = {0};
    const bool is_shown = !is_json || ky_set_export(&set, KY_SET_AS_JSON, out, &notices, error);
    if (!is_json) {
        ky_set_write_table(out, &set);
        ky_set_tell_limits(&set, &notices);
    }
    ky_console_write(out);
    ky_console_flush(NULL);
    warn_of(&notices);
    ky_set_clear(&set);
    return is_shown;
}

static bool import(const KyArguments *arguments, const char *path, KyText *out, KyError *error)
{
    const KyImportOptions options = {ky_argument(arguments, "name"),
                                     ky_argument(arguments, "force") != NULL,
                                     ky_argument(arguments, "allow-commands") != NULL};
    KyStrings names = {0}, notices = {0};
    const bool is_imported = ky_sets_import(path, &options, &names, &notices, error);
    if (!is_imported && names.count == 0)
        ky_strings_clear(&notices);
    if (!is_imported && error->code == KY_ERROR_EXISTS)
        ky_error_append(error, "; choose another with --name, or add --force to replace it");
    warn_of(&notices);
    for (size_t i = 0; i < names.count; i++) {
        ky_escape_display(out, names.items[i]);
        ky_text_append(out, "\n");
    }
    ky_strings_clear(&names);
    return is_imported;
}

static bool write_file(const char *path, bool replace, KyText *bytes, KyError *error)
{
    KyFile *file = ky_file_create(path, replace, bytes->items, bytes->count, error);
    if (!file && error->code == KY_ERROR_EXISTS)
        ky_error_append(error, "; choose another name, or add --force to replace it");
    ky_text_reset(bytes);
    return file && ky_file_close(file, error);
}

static bool export(const KyArguments *arguments, const char *name, KyText *out, KyError *error)
{
    const char *path = ky_argument(arguments, "output");
    const char *ending = path ? strrchr(path, '.') : NULL;
    const bool goes_to_file = path && strcmp(path, "-") != 0;
    bool is_json = !ending || !ky_equal_ignoring_case(ending, ".xml");
    if (!read_format(arguments, "xml", &is_json, error))
        return false;
    if (!is_json && !goes_to_file && ky_console_is_terminal(stdout)) {
        ky_error_set(error, KY_ERROR_USAGE, "perfmon's XML is UTF-16, so give -o with a file");
        return false;
    }
    KyCollectorSet set;
    if (!ky_set_find(name, &set, error))
        return false;
    KyStrings notices = {0};
    const bool is_written =
        ky_set_export(&set, is_json ? KY_SET_AS_JSON : KY_SET_AS_PERFMON_XML, out, &notices,
                      error) &&
        (!goes_to_file || write_file(path, ky_argument(arguments, "force") != NULL, out, error));
    if (!is_written)
        ky_strings_clear(&notices);
    warn_of(&notices);
    if (is_written && goes_to_file)
        ky_warn_of_ending(path, is_json ? "json" : "xml");
    ky_set_clear(&set);
    return is_written;
}

static bool remove_set(const KyArguments *arguments, const char *name, KyText *out, KyError *error)
{
    (void)arguments, (void)out;
    return ky_set_delete(name, error);
}

static const char *const action_names[] = {"list", "show", "import", "export", "delete", NULL};

static const struct {
    const char *operand; /* NULL if it takes none */
    const char *options[4];
    bool (*run)(const KyArguments *arguments, const char *operand, KyText *out, KyError *error);
} actions[] = {
    {NULL, {"format"}, list},
    {"NAME", {"format"}, show},
    {"FILE", {"name", "force", "allow-commands"}, import},
    {"NAME", {"format", "output", "force"}, export},
    {"NAME", {NULL}, remove_set},
};

static bool choose_action(const KyArguments *arguments, int *index, KyError *error)
{
    const size_t count = arguments->operands.count;
    if (count > 0 && !ky_parse_choice(arguments->operands.items[0], action_names, index, error))
        return false;
    const char *name = action_names[*index], *operand = actions[*index].operand;
    if ((count == 2) != (operand != NULL)) {
        ky_error_set(error, KY_ERROR_USAGE, "%s %s; usage: kymo sets %s %s",
                     operand ? operand : "there is",
                     operand ? "is missing" : "an argument too many", name, operand ? operand : "");
        return false;
    }
    for (size_t i = 0; i < arguments->options.count; i++) {
        const char *option = arguments->options.items[i].name;
        if (!ky_parse_choice(option, actions[*index].options, &(int){0}, NULL)) {
            ky_error_set(error, KY_ERROR_USAGE, "'sets %s' has no option --%s", name, option);
            return false;
        }
    }
    return true;
}

static int run(const KyArguments *arguments, KyError *error)
{
    int index = 0;
    KyText out = {0};
    const bool is_done =
        choose_action(arguments, &index, error) &&
        actions[index].run(arguments, actions[index].operand ? arguments->operands.items[1] : NULL,
                           &out, error);
    ky_console_write(&out);
    ky_text_clear(&out);
    return is_done ? KY_EXIT_OK : ky_exit_status(error);
}

static const KyOption options[] = {
    {"format", "FORMAT", .help = "For list and show, table or json; for export, json or xml"},
    {"name", "NAME", .help = "What to call an imported set, or to put before each of several"},
    {"allow-commands", .help = "Let the alerts of an imported JSON set run their commands"},
    {"output", "FILE", "Where to export to; by default stdout", 'o'},
    {"force", .help = "Replace a set or a file of that name"},
    {0},
};

static const KyCommand command = {
    .name = "sets",
    .synopsis = "list | show NAME | import FILE | export NAME | delete NAME",
    .summary = "List, show, import, export and delete collector sets",
    .details =
        "A set says what to record, when to stop and where to put it; 'kymo record --set NAME'\n"
        "and 'kymo start --set NAME' run one. import reads Kymo's JSON, perfmon's XML templates\n"
        "and WPR's .wprp profiles, and prints the new sets' names. It never runs a task that a\n"
        "file names, and installs no schedule.\n\n"
        "Examples:\n"
        "  kymo sets show slow-build\n"
        "  kymo sets import template.xml --name sql\n"
        "  kymo sets export all-day -o all-day.xml\n",
    .options = options,
    .max_operand_count = 2,
    .run = run,
};

const KyCommand *const ky_set_commands[] = {&command, NULL};
