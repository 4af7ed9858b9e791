/* `kymo`: picks the command. */
#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/console.h"

static const KyCommand *const commands[] = {
    /* Watching. */
    &ky_top_command,
    &ky_watch_command,
    &ky_counters_command,

    /* Recording. */
    &ky_record_command,
    &ky_doctor_command,

    /* Reading. */
    &ky_info_command,
    &ky_report_command,

    NULL,
};

static void print_help(void)
{
    puts("Usage: kymo COMMAND [OPTIONS]\n\nCommands:");
    for (const KyCommand *const *command = commands; *command; command++)
        printf("  %-10s %s\n", (*command)->name, (*command)->summary);
}

int main(int argc, char **argv)
{
    for (const KyCommand *const *command = commands; argc > 1 && *command; command++) {
        if (strcmp(argv[1], (*command)->name) == 0)
            return ky_command_main(*command, argv + 2);
    }
    print_help();
    return KY_EXIT_USAGE;
}
