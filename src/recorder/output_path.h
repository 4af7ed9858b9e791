/* Turns a set's output pattern into a path. */
#pragma once

#include <stdint.h>

#include "base/error.h"

#define KY_DEFAULT_OUTPUT_PATTERN "{name}-{host}-{time}.etl"

typedef struct {
    const char *name, *host;
    int64_t filetime;
    const char *home; /* what a leading ~ stands for; NULL if unknown */
} KyOutputValues;

/* Fills in {name}, {host} and {time}, none of which can add a folder. A name with {time} in it is
 * made unique by a suffix. The caller frees the result. */
char *ky_output_path(const char *pattern, const KyOutputValues *values, KyError *error);
