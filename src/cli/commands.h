/* Every command, each defined in the file of its name. */
#pragma once

#include "cli/command.h"

/* Watching. */

/* Recording. */

/* Reading. */
