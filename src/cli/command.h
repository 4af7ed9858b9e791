/* A command of `kymo`: its options as data, which give both the parser and the help text. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/text.h"

enum { KY_EXIT_OK = 0, KY_EXIT_FAILURE = 1, KY_EXIT_USAGE = 2 };

typedef struct {
    const char *name;       /* without its dashes */
    const char *value_name; /* NULL for a switch */
    const char *help;       /* NULL if the command's details describe it */
    char letter;            /* of the short form, if there is one */
} KyOption;

typedef struct {
    const char *name, *value; /* a switch has the value "" */
} KyGivenOption;

/* One of Windows' flags with all its values, for a tool in which their order matters. */
typedef struct {
    const KyOption *option;
    KyStrings values;
    bool is_negated;
    bool is_taken; /* see tools/flags.h */
} KyGivenFlag;

/* The strings are borrowed from argv. */
typedef struct {
    KY_ARRAY(KyGivenOption) options; /* in the order given */
    KY_ARRAY(char *) operands;
    char **program;  /* NULL-terminated: what follows "--", for a command that runs one */
    KyStrings texts; /* those that are not in argv */
    bool has_windows_flags;
    KY_ARRAY(KyGivenFlag) flags; /* then the options once more, with the negated ones */
} KyArguments;

void ky_arguments_clear(KyArguments *arguments);

typedef struct {
    const char *name, *synopsis, *summary;
    const char *details;     /* optional paragraphs and examples for the help text */
    const KyOption *options; /* a nameless one ends the list */
    size_t min_operand_count, max_operand_count;
    bool runs_program;
    bool has_windows_flags;             /* see windows_flags.h */
    const char *const *negatable_flags; /* those that a second dash turns off; NULL-terminated */

    /* Returns the exit status. If it sets the error, the caller prints that. */
    int (*run)(const KyArguments *arguments, KyError *error);
} KyCommand;

/* Parses argv, which starts after the command's name, answers --help, runs and reports. */
int ky_command_main(const KyCommand *command, char **argv);

/* "-" or "--". The options that Windows' tools lack are spelled as in other commands. */
const char *ky_option_dashes(bool has_windows_flags, const char *name);

/* Appends it as the help has it: "-o, --output FILE". */
void ky_option_spell(const KyCommand *command, const KyOption *option, KyText *form);

void ky_command_print_help(const KyCommand *command);
bool ky_is_help_option(const char *word);

/* The exit status for a failure: wrong usage, or anything else. */
int ky_exit_status(const KyError *error);

/* The last value given, or NULL. */
const char *ky_argument(const KyArguments *arguments, const char *name);

/* Adds every value given for a repeatable option. */
void ky_argument_list(const KyArguments *arguments, const char *name, KyStrings *values);

/* These leave the result alone if the option is absent. Their errors name the option. */
bool ky_argument_duration(const KyArguments *arguments, const char *name, int64_t minimum_ns,
                          int64_t *duration_ns, KyError *error);
bool ky_argument_integer(const KyArguments *arguments, const char *name, int64_t minimum,
                         int64_t maximum, int64_t *value, KyError *error);
bool ky_argument_choice(const KyArguments *arguments, const char *name,
                        const char *const *choices, /* NULL-terminated */
                        int *index, KyError *error);
