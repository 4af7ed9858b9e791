/* Finds the place in a command's usage that has been reached. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/describe/describe.h"
#include "cli/describe/values.h"

static const KyOption *find_option(const KyCommand *command, const char *word)
{
    const bool is_letter = word[1] && !word[2];
    char *name = ky_strndup(word, strcspn(word, "="));
    const KyOption *option = command->options;
    while (option->name && !(is_letter && word[1] == option->letter) &&
           !ky_equal_ignoring_case(name + strspn(name, "-"), option->name))
        option++;
    free(name);
    return option->name ? option : NULL;
}

static void offer_options(KyCompletion *completion)
{
    for (const KyOption *option = completion->command->options; option->name; option++) {
        if (!option->help || ky_has_prefix(option->help, "Refused") ||
            ky_has_prefix(option->help, "No effect"))
            continue;
        char *word = ky_strdup_printf(
            "%s%s", ky_option_dashes(completion->command->has_windows_flags, option->name),
            option->name);
        ky_completion_offer(completion, word, option->help);
        free(word);
        if (option->letter && *completion->typed)
            ky_completion_offer(completion, (char[]){'-', option->letter, '\0'}, option->help);
    }
    ky_completion_offer(completion, "--help", "List the options");
}

static void offer_commands(KyCompletion *completion)
{
    for (size_t i = 0; ky_command_at(i); i++)
        ky_completion_offer(completion, ky_command_at(i)->name, ky_command_at(i)->summary);
}

/* Follows one way to use a command, such as "show NAME", past the operands that are there. */
static void offer_next_operand(KyCompletion *completion, const char *usage)
{
    size_t used_count = 0;
    for (bool goes_on = true; goes_on && *usage && *usage != '|'; usage += strspn(usage, " ")) {
        char *form = ky_strndup(usage, strcspn(usage, " "));
        const char first = form[*form == '['];
        const bool is_literal = first >= 'a' && first <= 'z';
        const bool can_be_left_out = is_literal && *form == '[';
        if (first == '-') {
            goes_on = false;
        } else if (used_count == completion->operands.count || strstr(form, "...")) {
            ky_completion_offer_values(completion, form);
            goes_on = can_be_left_out;
        } else if (!is_literal || strstr(form, completion->operands.items[used_count])) {
            used_count++;
        } else {
            goes_on = can_be_left_out;
        }
        usage += strlen(form);
        free(form);
    }
}

static void offer_operands(KyCompletion *completion)
{
    const char *usage = completion->command->synopsis;
    offer_next_operand(completion, usage);
    while ((usage = strstr(usage, " | "))) {
        usage += strlen(" | ");
        offer_next_operand(completion, usage);
    }
    if (!completion->shell_adds && completion->lines.count == 0)
        offer_options(completion);
}

/* Returns false at a command of the user's, of which Kymo knows nothing. */
static bool pass_word(KyCompletion *completion, const KyCommand *window, const char *word)
{
    const KyCommand *command = completion->command;
    const KyOption *option = completion->option;
    if (option && !(command->has_windows_flags && *word == '-')) {
        if (!command->has_windows_flags || !strstr(option->value_name, "..."))
            completion->option = NULL;
    } else if (strcmp(word, "--") == 0 && command->runs_program) {
        if (!strstr(command->synopsis, "RECORDING-OPTIONS"))
            return false;
        completion->command = &ky_record_command;
    } else if (*word == '-') {
        option = find_option(command, word);
        completion->option = option && option->value_name && !strchr(word, '=') ? option : NULL;
    } else if (command == window && completion->operands.count == 0 && ky_command_find(word)) {
        completion->command = ky_command_find(word);
    } else {
        KY_ARRAY_PUSH(&completion->operands, word);
    }
    return true;
}

static void offer_before_command(KyCompletion *completion)
{
    const bool is_first = completion->operands.count == 0;
    const bool wants_topic = !is_first && strcmp(completion->operands.items[0], "help") == 0;
    if (is_first || wants_topic)
        offer_commands(completion);
    /* Files would crowd out the commands. */
    if (!wants_topic && completion->lines.count == 0)
        completion->shell_adds = "files";
}

static void offer(KyCompletion *completion, const KyCommand *window)
{
    const bool is_flag = *completion->typed == '-';
    const char *equals = strchr(completion->typed, '=');
    if (equals && ky_has_prefix(completion->typed, "--")) {
        const KyOption *option = find_option(completion->command, completion->typed);
        completion->option = option;
        completion->typed = equals + 1;
        if (option && option->value_name)
            ky_completion_offer_values(completion, option->value_name);
    } else if (completion->option && !(is_flag && completion->command->has_windows_flags)) {
        ky_completion_offer_values(completion, completion->option->value_name);
    } else if (is_flag) {
        completion->option = NULL;
        offer_options(completion);
        if (completion->command == window)
            ky_completion_offer(completion, "--version", "Print the version");
    } else if (completion->command == window) {
        offer_before_command(completion);
    } else {
        offer_operands(completion);
    }
}

void ky_print_completions(const KyCommand *window, char **words)
{
    KyCompletion completion = {.command = window};
    bool is_own = true;
    for (; is_own && words[0] && words[1]; words++)
        is_own = pass_word(&completion, window, *words);
    completion.typed = *words ? *words : "";
    if (is_own)
        offer(&completion, window);
    else
        completion.shell_adds = "command";
    printf("%s\n%s", completion.shell_adds ? completion.shell_adds : "nothing",
           ky_text_string(&completion.lines));
    ky_text_clear(&completion.lines);
    KY_ARRAY_CLEAR(&completion.operands);
}
