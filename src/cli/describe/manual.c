#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/describe/describe.h"

/* Escaped so that it is no request, and so that what is copied from the page can be run. */
static void print_line(const char *text)
{
    static const char special[] = "\\-'\"`^~";
    static const char *const escapes[] = {"\\e",   "\\-",   "\\(aq", "\\(dq",
                                          "\\(ga", "\\(ha", "\\(ti"};
    if (*text == '.')
        fputs("\\&", stdout);
    for (; *text && *text != '\n'; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

/* Indented lines, which are examples and tables, keep their layout. */
static void print_details(const char *details)
{
    bool is_example = false, begins_paragraph = true;
    for (const char *line = details; *line; line += *line == '\n') {
        if (*line != '\n') {
            if (is_example && *line != ' ')
                puts(".EE");
            if (begins_paragraph)
                puts(".PP");
            if (!is_example && *line == ' ')
                puts(".EX");
            is_example = *line == ' ';
            print_line(line);
        }
        begins_paragraph = *line == '\n';
        line += strcspn(line, "\n");
    }
    if (is_example)
        puts(".EE");
}

static void print_command(const KyCommand *command)
{
    KyText text = {0};
    printf(".SS kymo %s\n.B kymo %s\n", command->name, command->name);
    if (*command->synopsis)
        print_line(command->synopsis);
    puts(".PP");
    ky_text_printf(&text, "%s.", command->summary);
    print_line(ky_text_string(&text));
    ky_text_clear(&text);
    for (const KyOption *option = command->options; option->name; option++) {
        if (!option->help)
            continue;
        fputs(".TP\n.B ", stdout);
        ky_option_spell(command, option, &text);
        print_line(ky_text_string(&text));
        ky_text_clear(&text);
        print_line(option->help);
    }
    print_details(command->details ? command->details : "");
}

void ky_print_manual(void)
{
    for (size_t i = 0; ky_command_at(i); i++)
        print_command(ky_command_at(i));
}
