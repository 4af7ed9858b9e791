/* Reads a JSON file as editors really save it. Private to this folder. */
#pragma once

#include <json.h>

#include "base/error.h"

enum { KY_JSON_FILE_MAX_BYTES = 4 * 1000 * 1000 };

/* Takes UTF-8, or UTF-16 with a byte order mark, and allows comments and trailing commas. The top
 * level must be an object. An error names the file and the line. Release with json_object_put(). */
json_object *ky_json_file_read(const char *path, KyError *error);
