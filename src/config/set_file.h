/* Collector sets as JSON files. The format is in docs/recording.md. */
#pragma once

#include "recorder/set.h"

enum { KY_SET_FILE_VERSION = 1 };

/* Initialises the set on success. An error names the file, and the line or key at fault. */
bool ky_set_file_read(const char *path, KyCollectorSet *set, KyError *error);

/* Makes an error about a value the fault of this file, and no longer one of usage. */
static inline void ky_set_file_blame(const char *path, KyError *error)
{
    if (error && error->code == KY_ERROR_USAGE)
        error->code = KY_ERROR_FORMAT;
    ky_error_prefix(error, "cannot use the set %s", path);
}
