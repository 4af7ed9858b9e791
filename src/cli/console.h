/* The terminal, or the pipes in its place. Results go to stdout and all else to stderr. */
#pragma once

#include <stdbool.h>
#include <stdio.h>

#include "base/error.h"
#include "base/text.h"
#include "base/thread.h"

/* A line on stderr, after "kymo: " or "kymo: warning: ". The whole of it is escaped. */
void ky_console_say(const char *format, ...) KY_PRINTF(1, 2);
void ky_console_warn(const char *format, ...) KY_PRINTF(1, 2);

/* Writes the text to stdout as it is, and resets it. */
void ky_console_write(KyText *text);

/* Fails if anything written to stdout so far did not get there. */
bool ky_console_flush(KyError *error);

bool ky_console_is_terminal(FILE *stream);

/* Returns false if stdout is not a terminal that knows its size. */
bool ky_console_size(size_t *column_count, size_t *row_count);

/* From now on Ctrl+C and requests to terminate ring the bell instead of ending the program.
 * NULL puts things back. */
void ky_console_catch_interrupts(KyBell *bell);

/* The signal that was caught, or 0. */
int ky_console_interruption(void);
