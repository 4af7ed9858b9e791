/* What every command that reads a trace does first. */
#pragma once

#include "trace/trace.h"

/* Imports the file, and warns on stderr if it is incomplete, damaged or lost events. */
KyTrace *ky_cli_open_trace(const char *path, KyError *error);
