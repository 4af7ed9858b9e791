/* Interns rows of cells that all have one width, a batch at a time. Private to this folder. */
#pragma once

#include "table/batch.h"

typedef KY_ARRAY(KyCell) KyCells;

enum { KY_CACHED_TUPLE_COUNT = 4096 }; /* about as many as the processor's cache keeps near */

/* Set the width and zero the rest. Ids count from 0 in the order that tuples are first seen. */
typedef struct {
    size_t width;
    uint32_t count;
    KyCells cells;
    uint64_t *slots; /* half of a hash and an id plus one, or 0 */
    size_t slot_count;
} KyTuples;

/* Takes up to KY_BATCH_ROWS tuples that lie end to end. */
void ky_tuples_add_batch(KyTuples *tuples, const KyCell *cells, size_t count, uint32_t *ids);
uint32_t ky_tuples_add(KyTuples *tuples, const KyCell *tuple);
uint32_t ky_tuples_find(const KyTuples *tuples, const KyCell *tuple); /* or KY_NONE */
void ky_tuples_clear(KyTuples *tuples);
