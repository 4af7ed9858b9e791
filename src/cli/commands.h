/* Every command, each defined in the file of its name. */
#pragma once

#include "cli/command.h"

/* Watching. */
extern const KyCommand ky_top_command, ky_watch_command, ky_counters_command;

/* Recording. */
extern const KyCommand ky_record_command, ky_doctor_command;

/* The other end of --host. */
extern const KyCommand ky_serve_command;

/* Reading. */
extern const KyCommand ky_info_command, ky_report_command, ky_export_command;
extern const KyCommand ky_explain_command, ky_diff_command, ky_merge_command;

/* Windows' own tools. */
extern const KyCommand ky_typeperf_command, ky_relog_command;

/* Each folder lists its own, and then NULL. */
extern const KyCommand *const ky_control_commands[], *const ky_set_commands[];
extern const KyCommand *const ky_run_commands[], *const ky_unattended_commands[];
extern const KyCommand *const ky_tool_commands[];

/* In the order of the help. NULL past the last. */
const KyCommand *ky_command_at(size_t index);

/* NULL if there is none, or the name is NULL. */
const KyCommand *ky_command_find(const char *name);
