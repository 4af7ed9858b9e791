/* What every command that reads a trace does first. */
#pragma once

#include "cli/command.h"
#include "counter/log.h"
#include "trace/names.h"

/* clang-format off */
#define KY_SYMBOLS_OPTION \
    {"symbols", "PATH", .help = "Also look for names in this folder, file or store; repeatable"}
#define KY_MEMORY_LIMIT_OPTION \
    {"memory-limit", "SIZE", .help = "The most that the trace may take; by default half of the memory"}
#define KY_SPELLING_OPTIONS \
    {"encoding", "NAME", .help = "The code page of a text log, such as windows-1251"}, \
    {"date-order", "ORDER", .help = "mdy, dmy or ymd, for a text log that does not show it"}, \
    {"decimal", "MARK", .help = "point or comma, for a text log that does not show it"}
/* clang-format on */

/* Takes those and --memory-limit, which is 0 if absent. */
bool ky_cli_log_options(const KyArguments *arguments, KyLogOptions *options, KyError *error);

/* Imports the trace that is the first operand, and warns on stderr if it is incomplete, damaged or
 * lost events. With `prefers_whole`, it keeps to the scope's range only if the whole does not fit.
 */
KyTrace *ky_cli_open_trace(const KyArguments *arguments, KyScope scope, bool prefers_whole,
                           KyError *error);

/* Searches as --symbols says, for the trace that is the first operand. It warns if many stacks are
 * truncated, or many samples are left without a name. */
KyNames *ky_cli_load_names(const KyTrace *trace, const KyArguments *arguments);

/* The same two for a command with several traces. Every warning names the path. */
KyTrace *ky_cli_open_trace_at(const char *path, const KyArguments *arguments, KyScope scope,
                              bool prefers_whole, KyError *error);
KyNames *ky_cli_load_names_at(const char *path, const KyTrace *trace, const KyArguments *arguments);

/* Warns that the trace has nothing for the table, and says how to record that. */
void ky_cli_explain_absence(const KyTrace *trace, const char *table);
