/* Describes the commands to shells and to `man`, from the tables that also give their parsers. */
#pragma once

#include "cli/command.h"

/* `kymo --complete WORD... LAST`, which the scripts in data/completions call. The words are those
 * after "kymo", unquoted, and LAST is what there is of the one being typed. `window` has the
 * options that may come before a command.
 *
 * The first line names what the shell should add by itself: nothing, files, folders, programs,
 * hosts, pids, or the `command` after "--". Each other line is a word, a tab and its meaning. After
 * "--option=", both are of the value alone. */
void ky_print_completions(const KyCommand *window, char **words);

/* `kymo --manual`: each command's part of the manual page, in roff. */
void ky_print_manual(void);
