#include "table/sort.h"

#include <string.h>

#include "base/memory.h"

bool ky_sort_rows(uint32_t *rows, size_t count, KyRowOrder compare, const void *context,
                  const KyCancel *cancel)
{
    uint32_t *left = ky_alloc(count, sizeof *left);
    for (size_t width = 1; width < count && !ky_cancel_requested(cancel); width *= 2) {
        for (size_t start = 0; start + width < count; start += 2 * width) {
            size_t taken = 0, right = start + width;
            if (compare(context, rows[right - 1], rows[right]) <= 0)
                continue;
            const size_t end = KY_MIN(right + width, count);
            memcpy(left, rows + start, width * sizeof *left);
            for (size_t out = start; taken < width; out++) {
                const bool takes_right =
                    right < end && compare(context, rows[right], left[taken]) < 0;
                rows[out] = takes_right ? rows[right++] : left[taken++];
            }
        }
    }
    free(left);
    return !ky_cancel_requested(cancel);
}
