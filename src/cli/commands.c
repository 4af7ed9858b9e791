#include "cli/commands.h"

#include <string.h>

#define COMMANDS(...) ((const KyCommand *const[]){__VA_ARGS__, NULL})

static const KyCommand *const *const command_lists[] = {
    COMMANDS(&ky_top_command, &ky_watch_command, &ky_counters_command, &ky_record_command),
    ky_control_commands,
    ky_set_commands,
    ky_run_commands,
    ky_unattended_commands,
    COMMANDS(&ky_info_command, &ky_report_command, &ky_explain_command, &ky_diff_command,
             &ky_export_command, &ky_merge_command, &ky_doctor_command, &ky_serve_command,
             &ky_typeperf_command, &ky_relog_command),
    ky_tool_commands,
};

const KyCommand *ky_command_at(size_t index)
{
    for (size_t i = 0; i < KY_COUNT_OF(command_lists); i++) {
        for (const KyCommand *const *command = command_lists[i]; *command; command++) {
            if (index-- == 0)
                return *command;
        }
    }
    return NULL;
}

const KyCommand *ky_command_find(const char *name)
{
    for (size_t i = 0; name && ky_command_at(i); i++) {
        if (strcmp(ky_command_at(i)->name, name) == 0)
            return ky_command_at(i);
    }
    return NULL;
}
