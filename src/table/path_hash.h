/* The parts of ky_row_path_hash_step(), for those who hash the same steps many times. */
#pragma once

#include "base/map.h"

static inline uint64_t ky_path_value_hash(const char *value)
{
    return value ? ky_hash_bytes(value, strlen(value) + 1) : 0;
}

/* The column's hash is that of ky_hash_ignoring_case(). */
static inline uint64_t ky_path_hash_join(uint64_t hash, uint64_t column_hash, uint64_t value_hash)
{
    const uint64_t parts[] = {hash, column_hash, value_hash};
    return ky_hash_bytes(parts, sizeof parts);
}
