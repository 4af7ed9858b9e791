/* The plain LZ77 of MS-XCA, in which Windows compresses ETL buffers. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

#include "base/bytes.h"

/* Returns false if the input is malformed, ends inside an item or does not fit. What came before
 * that is written either way. */
bool ky_lz77_expand(const void *packed, size_t packed_bytes, KyWriter *out);
