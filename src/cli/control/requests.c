/* mark, save, stop and cancel. */
#include "app/control/control.h"
#include "base/file.h"
#include "cli/console.h"
#include "cli/control/commands.h"
#include "cli/control/telling.h"
#include "cli/option_advice.h"

#define SHORTEST_SAVE_NS (10 * KY_NS_PER_MS)

/* clang-format off */
#define NAME_OPTION {"name", "NAME", "Which recording, if there are several", 0}
#define FILE_OPTIONS \
    {"last", "TIME", "Only this much, up to now", 0}, \
    {"note", "TEXT", "Store this description in the file", 0}, \
    {"force", NULL, "Replace FILE if it exists", 0}
/* clang-format on */

static int run_mark(const KyArguments *arguments, KyError *error)
{
    const char *name = ky_argument(arguments, "name");
    return ky_control_mark(name, arguments->operands.items[0], error)
               ? KY_EXIT_OK
               : ky_refuse_request(name, error);
}

static bool read_request(const KyArguments *arguments, KySaveRequest *request, KyError *error)
{
    *request =
        (KySaveRequest){.path = arguments->operands.count > 0 ? *arguments->operands.items : NULL,
                        .replace = ky_argument(arguments, "force") != NULL,
                        .note = ky_argument(arguments, "note")};
    if (request->path && (strcmp(request->path, "-") == 0 || *request->path == '\0')) {
        ky_error_set(error, KY_ERROR_USAGE, "FILE must name a file; a trace cannot go to stdout");
        return false;
    }
    return ky_argument_duration(arguments, "last", SHORTEST_SAVE_NS, &request->last_ns, error);
}

static void tell_saved(const KySaved *saved)
{
    ky_warn_of(&saved->notices, 0);
    ky_tell_saved(saved);
    ky_warn_of_saved_ending(saved->path);
    ky_tell_how_to_read(saved->path);
}

/* logman and systemctl take a name in this place. */
static bool check_not_a_name(const char *path, const char *verb, KyError *error)
{
    KyControlStatus status;
    if (!path || ky_path_basename(path) != path || !ky_control_status(path, &status, NULL))
        return true;
    ky_control_status_clear(&status);
    char *word = ky_shell_word(path);
    ky_error_set(error, KY_ERROR_USAGE,
                 "%.100s is the name of a recording, and here it would name a file; use 'kymo %s "
                 "--name %.100s', or ./%.100s for such a file",
                 word, verb, word, word);
    free(word);
    return false;
}

static int ask_for_file(const KyArguments *arguments, bool stops, KyError *error)
{
    const char *name = ky_argument(arguments, "name");
    KySaveRequest request;
    KySaved saved;
    if (!read_request(arguments, &request, error) ||
        (!name && !check_not_a_name(request.path, stops ? "stop" : "save", error)))
        return KY_EXIT_USAGE;
    if (!(stops ? ky_control_stop : ky_control_save)(name, &request, &saved, error))
        return ky_refuse_request(name, error);
    tell_saved(&saved);
    ky_saved_clear(&saved);
    return KY_EXIT_OK;
}

static int run_save(const KyArguments *arguments, KyError *error)
{
    return ask_for_file(arguments, false, error);
}

static int run_stop(const KyArguments *arguments, KyError *error)
{
    return ask_for_file(arguments, true, error);
}

static int run_cancel(const KyArguments *arguments, KyError *error)
{
    const char *name = ky_argument(arguments, "name");
    if (!ky_control_cancel(name, error))
        return ky_refuse_request(name, error);
    ky_console_say("the recording was cancelled");
    return KY_EXIT_OK;
}

const KyCommand ky_mark_command = {
    .name = "mark",
    .synopsis = "TEXT [OPTIONS]",
    .summary = "Mark this moment in a running recording",
    .details = "Example:\n"
               "  kymo mark \"pressed Search\"\n",
    .options = (const KyOption[]){NAME_OPTION, {0}},
    .min_operand_count = 1,
    .max_operand_count = 1,
    .run = run_mark,
};

const KyCommand ky_save_command = {
    .name = "save",
    .synopsis = "[FILE] [--last TIME] [OPTIONS]",
    .summary = "Save what a recording has so far, and let it go on",
    .details = "Without FILE it gets a new name by the recording's pattern.\n\n"
               "Example:\n"
               "  kymo save freeze.etl --last 30s --note \"the editor froze\"\n",
    .options = (const KyOption[]){NAME_OPTION, FILE_OPTIONS, {0}},
    .max_operand_count = 1,
    .run = run_save,
};

const KyCommand ky_stop_command = {
    .name = "stop",
    .synopsis = "[FILE] [OPTIONS]",
    .summary = "End a recording, and save it",
    .details = "Without FILE it stays where it was being written. If FILE cannot be created, the\n"
               "recording goes on.\n",
    .options = (const KyOption[]){NAME_OPTION, FILE_OPTIONS, {0}},
    .max_operand_count = 1,
    .run = run_stop,
};

const KyCommand ky_cancel_command = {
    .name = "cancel",
    .synopsis = "[OPTIONS]",
    .summary = "End a recording, and throw it away",
    .details = "The files that it was writing are deleted. Those from 'kymo save' stay.\n",
    .options = (const KyOption[]){NAME_OPTION, {0}},
    .run = run_cancel,
};
