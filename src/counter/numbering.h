/* Gives instances that share a name their indexes. A zeroed KyNumbering is empty.
 *
 * An instance keeps its index for life, so series do not swap when a namesake exits. A newcomer
 * gets the lowest that is free. Names that differ only in case count as one, as they do in paths.
 */
#pragma once

#include <stdint.h>

#include "base/map.h"

typedef struct {
    KyMap names;
} KyNumbering;

uint32_t ky_numbering_take(KyNumbering *numbering, const char *name);
void ky_numbering_release(KyNumbering *numbering, const char *name, uint32_t index);
void ky_numbering_clear(KyNumbering *numbering);
