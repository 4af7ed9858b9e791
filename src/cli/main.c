/* `kymo`: runs a command, or opens the window. */
#include <stdio.h>
#include <string.h>

#include "app/doctor.h"
#include "base/file.h"
#include "base/program.h"
#include "cli/commands.h"
#include "cli/console.h"
#include "cli/describe/describe.h"
#include "cli/host_options.h"
#include "trace/importer.h"

static int print_help(void)
{
    puts("Kymo: a live performance monitor, recorder and trace analyzer.\n\n"
         "Usage: kymo                    Open the dashboard\n"
         "       kymo --host USER@HOST   Open the dashboard of another machine, through ssh\n"
         "       kymo FILE               Open a trace or a counter log in the window\n"
         "       kymo COMMAND [OPTIONS]\n\n"
         "Commands:");
    for (size_t i = 0; ky_command_at(i); i++)
        printf("  %-10s %s\n", ky_command_at(i)->name, ky_command_at(i)->summary);
    puts("\n'kymo COMMAND --help' lists a command's options, and 'kymo --version' the version.");
    return KY_EXIT_OK;
}

/* Returns only if there is no window to be had, and then says why. */
static void become_window(char **argv, const char *instead)
{
    KyError error = {.message = "there is no display"};
    char *path = ky_program_sibling("kymo-gui");
    const bool is_installed = ky_path_exists(path);
    if (is_installed && ky_has_display())
        ky_program_replace(path, argv, &error);
    free(path);
    if (is_installed)
        ky_console_say("%s; running 'kymo %s' instead", error.message, instead);
    else
        ky_console_say("the window is not installed; running 'kymo %s' instead. %s", instead,
                       ky_window_remedy);
}

static int refuse_word(const char *word)
{
    KyError error;
    KyNearest nearest = {.typed = word + strspn(word, "-")};
    for (size_t i = 0; ky_command_at(i); i++)
        ky_nearest_offer(&nearest, ky_command_at(i)->name);
    ky_error_set(&error, KY_ERROR_USAGE, "there is no %s '%.100s'",
                 *word == '-' ? "option" : "command or file", word);
    if (ky_has_prefix(word, "--encoding") || ky_has_prefix(word, "--date-order") ||
        ky_has_prefix(word, "--decimal"))
        ky_error_append(&error, " for the window, which has Read As in its place");
    else if (!ky_nearest_suggest(&nearest, &error))
        ky_error_append(&error, "; see 'kymo --help'");
    ky_console_say("%s", error.message);
    return KY_EXIT_USAGE;
}

/* A file that cannot be opened is refused here, where a script can see it. */
static int open_files(char **argv)
{
    for (char **path = argv + 1; *path; path++) {
        if (**path == '-' || (!ky_path_exists(*path) && !strpbrk(*path, "./\\")))
            return refuse_word(*path);
        KyError error;
        if (!ky_import_check(*path, &error)) {
            ky_console_say("%s", error.message);
            return KY_EXIT_FAILURE;
        }
    }
    become_window(argv, ky_info_command.name);
    return ky_command_main(&ky_info_command, argv + 1);
}

static int open_host(const KyArguments *arguments, KyError *error)
{
    KyHost host;
    if (!ky_host_from_arguments(arguments, &host, error))
        return ky_exit_status(error);
    char **argv = ky_alloc(arguments->options.count + 2, sizeof *argv);
    argv[0] = ky_strdup("kymo");
    for (size_t i = 0; i < arguments->options.count; i++) {
        const KyGivenOption *given = &arguments->options.items[i];
        argv[i + 1] =
            ky_strdup_printf("--%s%s%s", given->name, *given->value ? "=" : "", given->value);
    }
    become_window(argv, ky_top_command.name);
    const int status = ky_command_main(&ky_top_command, argv + 1);
    ky_strings_clear(&(KyStrings){argv, arguments->options.count + 1, 0});
    return status;
}

static const KyCommand window_command = {
    .name = "--host",
    .synopsis = "USER@HOST [OPTIONS]",
    .summary = "Open the dashboard of another machine",
    .details = "The commands top, watch, counters, record and doctor take these options too.",
    .options = (const KyOption[]){KY_HOST_OPTIONS, {0}},
    .run = open_host,
};

static bool is_host_option(const char *word)
{
    return word && (ky_has_prefix(word, "--host") || ky_has_prefix(word, "--remote-"));
}

/* They may also come before a command, as ssh's own do. */
static int start_with_host_options(char **words)
{
    size_t count = 0;
    while (is_host_option(words[count])) {
        const bool has_value =
            strcmp(words[count], "--host") == 0 || strcmp(words[count], "--remote-program") == 0;
        count += has_value && words[count + 1] ? 2 : 1;
    }
    const KyCommand *command = ky_command_find(words[count]);
    if (!command)
        return ky_command_main(&window_command, words);
    memmove(words + 1, words, count * sizeof *words);
    return ky_command_main(command, words + 1);
}

int main(int argc, char **argv)
{
    (void)argc;
    argv = ky_program_arguments(argv);
    ky_console_init();
    if (!argv[0] || !argv[1]) {
        become_window(argv, ky_top_command.name);
        return ky_command_main(&ky_top_command, (char *[]){NULL});
    }
    const char *word = argv[1];
    if (strcmp(word, "--version") == 0) {
        puts("kymo " KY_VERSION);
        return KY_EXIT_OK;
    }
    if (strcmp(word, "--complete") == 0) {
        ky_print_completions(&window_command, argv + 2);
        return KY_EXIT_OK;
    }
    if (strcmp(word, "--manual") == 0) {
        ky_print_manual();
        return KY_EXIT_OK;
    }
    if (ky_is_help_option(word) || strcmp(word, "help") == 0) {
        const KyCommand *topic = ky_command_find(argv[2]);
        return topic ? ky_command_main(topic, (char *[]){"--help", NULL}) : print_help();
    }
    if (is_host_option(word))
        return start_with_host_options(argv + 1);
    const KyCommand *command = ky_command_find(word);
    return command ? ky_command_main(command, argv + 2) : open_files(argv);
}
