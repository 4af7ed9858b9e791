#include "cli/command.h"

#include <stdio.h>
#include <string.h>

#include "base/number.h"
#include "base/text.h"
#include "cli/console.h"
#include "cli/windows_flags.h"
#include "symbols/search.h"

const char *ky_option_dashes(bool has_windows_flags, const char *name)
{
    static const char *const own[] = {"force", "encoding", "decimal", "elevate", NULL};
    const bool is_own = strchr(name, '-') || ky_parse_choice(name, own, &(int){0}, NULL);
    return has_windows_flags && !is_own ? "-" : "--";
}

void ky_option_spell(const KyCommand *command, const KyOption *option, KyText *form)
{
    if (option->letter)
        ky_text_printf(form, "-%c, ", option->letter);
    ky_text_printf(form, "%s%s", ky_option_dashes(command->has_windows_flags, option->name),
                   option->name);
    if (option->value_name)
        ky_text_printf(form, " %s", option->value_name);
}

void ky_command_print_help(const KyCommand *command)
{
    printf("Usage: kymo %s %s\n\n%s.\n\nOptions:\n", command->name, command->synopsis,
           command->summary);
    for (const KyOption *option = command->options; option->name; option++) {
        if (!option->help)
            continue;
        KyText form = {0};
        ky_option_spell(command, option, &form);
        printf("  %-22s %s\n", ky_text_string(&form), option->help);
        ky_text_clear(&form);
    }
    if (command->details)
        printf("\n%s", command->details);
}

bool ky_is_help_option(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "-?") == 0 ||
           strcmp(word, "/?") == 0;
}

static bool asks_for_help(char **argv)
{
    for (; *argv && strcmp(*argv, "--") != 0; argv++) {
        if (ky_is_help_option(*argv))
            return true;
    }
    return false;
}

static const KyOption *find_option(const KyCommand *command, const char *word, KyError *error)
{
    const bool is_long = word[1] == '-';
    char *name = ky_strndup(word + 1 + is_long, strcspn(word, "=") - 1 - is_long);
    KyNearest nearest = {.typed = name};
    const KyOption *option = command->options;
    for (; option->name; option++) {
        if (is_long ? strcmp(name, option->name) == 0 : word[1] == option->letter)
            break;
        ky_nearest_offer(&nearest, option->name);
    }
    if (!option->name) {
        ky_error_set(error, KY_ERROR_USAGE, "%s has no option '%.100s'", command->name, word);
        if (nearest.best)
            ky_error_append(error, "; did you mean '--%s'?", nearest.best);
        else
            ky_error_append(error, "; see 'kymo %s --help'", command->name);
    }
    free(name);
    return option->name ? option : NULL;
}

static bool is_long_option(const KyCommand *command, const char *word)
{
    return ky_has_prefix(word, "--") && find_option(command, word, &(KyError){0});
}

/* Returns the last word that the option took, or NULL on failure. */
static char **parse_option(const KyCommand *command, char **argv, KyArguments *arguments,
                           KyError *error)
{
    const size_t length = (*argv)[1] == '-' ? strcspn(*argv, "=") : 2;
    const KyOption *option = find_option(command, *argv, error);
    if (!option)
        return NULL;
    const char *value = (*argv)[length] ? *argv + length + ((*argv)[length] == '=') : NULL;
    if (value && !option->value_name) {
        ky_error_set(error, KY_ERROR_USAGE, "--%s takes no value", option->name);
        return NULL;
    }
    if (!value && !option->value_name)
        value = "";
    else if (!value && argv[1] && !is_long_option(command, argv[1]))
        value = *++argv;
    if (!value) {
        ky_error_set(error, KY_ERROR_USAGE, "--%s needs a value: --%s %s", option->name,
                     option->name, option->value_name);
        return NULL;
    }
    KY_ARRAY_PUSH(&arguments->options, (KyGivenOption){option->name, value});
    return argv;
}

static bool parse_words(const KyCommand *command, char **argv, KyArguments *arguments,
                        KyError *error)
{
    for (bool takes_options = true; *argv; argv++) {
        if (!takes_options || (*argv)[0] != '-' || (*argv)[1] == '\0') {
            KY_ARRAY_PUSH(&arguments->operands, *argv);
        } else if (strcmp(*argv, "--") != 0) {
            argv = parse_option(command, argv, arguments, error);
            if (!argv)
                return false;
        } else if (command->runs_program) {
            arguments->program = argv + 1;
            break;
        } else {
            takes_options = false;
        }
    }
    return true;
}

static bool parse(const KyCommand *command, char **argv, KyArguments *arguments, KyError *error)
{
    arguments->has_windows_flags = command->has_windows_flags;
    if (!(command->has_windows_flags ? ky_parse_windows_flags : parse_words)(command, argv,
                                                                             arguments, error))
        return false;
    const size_t count = arguments->operands.count;
    if (count > command->max_operand_count) {
        ky_error_set(error, KY_ERROR_USAGE, "unexpected argument '%.100s'",
                     arguments->operands.items[command->max_operand_count]);
        if (command->runs_program)
            ky_error_append(error, "; a file needs -o before it, and a command '--'");
    } else if (count < command->min_operand_count) {
        const char *name = command->synopsis; /* begins with the operands */
        for (size_t i = 0; i < count; i++)
            name += strcspn(name, " ") + 1;
        ky_error_set(error, KY_ERROR_USAGE, "%.*s is missing", (int)strcspn(name, " ."), name);
    } else if (arguments->program && !*arguments->program) {
        ky_error_set(error, KY_ERROR_USAGE, "COMMAND is missing");
    } else {
        return true;
    }
    ky_error_append(error, "; usage: kymo %s %s; see 'kymo %s --help'", command->name,
                    command->synopsis, command->name);
    return false;
}

/* A search passes over what is not there, so a slip would cost names in silence. */
static bool check_symbols(const KyArguments *arguments, KyError *error)
{
    KyStrings paths = {0};
    if (!arguments->has_windows_flags)
        ky_argument_list(arguments, "symbols", &paths);
    const bool is_sound = ky_symbol_paths_check(&paths, error);
    ky_strings_clear(&paths);
    return is_sound;
}

int ky_command_main(const KyCommand *command, char **argv)
{
    if (asks_for_help(argv)) {
        ky_command_print_help(command);
        return KY_EXIT_OK;
    }
    KyArguments arguments = {0};
    KyError error = {0};
    int status = !parse(command, argv, &arguments, &error) ? KY_EXIT_USAGE
                 : !check_symbols(&arguments, &error)      ? KY_EXIT_FAILURE
                                                           : command->run(&arguments, &error);
    if (status == KY_EXIT_OK && !ky_console_flush(&error))
        status = KY_EXIT_FAILURE;
    if (status != KY_EXIT_OK && error.code != KY_ERROR_NONE)
        ky_console_say("%s", error.message);
    ky_arguments_clear(&arguments);
    return status;
}

void ky_arguments_clear(KyArguments *arguments)
{
    for (size_t i = 0; i < arguments->flags.count; i++)
        ky_strings_clear(&arguments->flags.items[i].values);
    KY_ARRAY_CLEAR(&arguments->flags);
    KY_ARRAY_CLEAR(&arguments->options);
    KY_ARRAY_CLEAR(&arguments->operands);
    ky_strings_clear(&arguments->texts);
}

int ky_exit_status(const KyError *error)
{
    return error->code == KY_ERROR_USAGE ? KY_EXIT_USAGE : KY_EXIT_FAILURE;
}

const char *ky_argument(const KyArguments *arguments, const char *name)
{
    for (size_t i = arguments->options.count; i-- > 0;) {
        if (strcmp(arguments->options.items[i].name, name) == 0)
            return arguments->options.items[i].value;
    }
    return NULL;
}

void ky_argument_list(const KyArguments *arguments, const char *name, KyStrings *values)
{
    for (size_t i = 0; i < arguments->options.count; i++) {
        if (strcmp(arguments->options.items[i].name, name) == 0)
            ky_strings_add(values, arguments->options.items[i].value);
    }
}

static bool blame_option(const KyArguments *arguments, const char *name, KyError *error)
{
    ky_error_prefix(error, "%s%s", ky_option_dashes(arguments->has_windows_flags, name), name);
    return false;
}

bool ky_argument_duration(const KyArguments *arguments, const char *name, int64_t minimum_ns,
                          int64_t *duration_ns, KyError *error)
{
    const char *text = ky_argument(arguments, name);
    return !text || ky_parse_duration_from(text, minimum_ns, duration_ns, error) ||
           blame_option(arguments, name, error);
}

bool ky_argument_integer(const KyArguments *arguments, const char *name, int64_t minimum,
                         int64_t maximum, int64_t *value, KyError *error)
{
    const char *text = ky_argument(arguments, name);
    return !text || ky_parse_integer(text, minimum, maximum, value, error) ||
           blame_option(arguments, name, error);
}

bool ky_argument_choice(const KyArguments *arguments, const char *name, const char *const *choices,
                        int *index, KyError *error)
{
    const char *text = ky_argument(arguments, name);
    return !text || ky_parse_choice(text, choices, index, error) ||
           blame_option(arguments, name, error);
}
