/* A stable sort of row numbers that can be cancelled, which qsort() is not. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/cancel.h"

typedef int (*KyRowOrder)(const void *context, uint32_t a, uint32_t b);

/* Returns false if it was cancelled, and then leaves the rows in no order. */
bool ky_sort_rows(uint32_t *rows, size_t count, KyRowOrder compare, const void *context,
                  const KyCancel *cancel);
