/* Collector sets as JSON files. The format is in docs/recording.md. */
#pragma once

#include "recorder/set.h"

enum { KY_SET_FILE_VERSION = 1 };

/* Initialises the set on success. An error names the file, and the line or key at fault. */
bool ky_set_file_read(const char *path, KyCollectorSet *set, KyError *error);
