/* Every command, each defined in the file of its name. */
#pragma once

#include "cli/command.h"

/* Watching. */

/* Recording. */
extern const KyCommand ky_record_command, ky_doctor_command;

/* Reading. */
