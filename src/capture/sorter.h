/* Merges records from several sources, each in its own time order, into one stream in time order.
 *
 * A record is held until every source has promised that nothing older will come, until it is
 * max_hold_ticks old, or until more than max_held_bytes are held. One that arrives after its turn
 * is still delivered, marked late. Among equal times a source's records keep their order and stay
 * together. One thread uses a sorter at a time.
 */
#pragma once

#include <stdint.h>

#include "event/record.h"

typedef struct KySorter KySorter;

KySorter *ky_sorter_new(uint32_t source_count, int64_t max_hold_ticks, size_t max_held_bytes);
void ky_sorter_free(KySorter *sorter); /* accepts NULL */

/* Copies the record, so the caller can release its ring slot at once. */
void ky_sorter_push(KySorter *sorter, uint32_t source, const KyRecord *record);

/* Whether the record is the next and is due, so that it need not be copied. If so it counts as
 * pushed and popped. */
bool ky_sorter_pass(KySorter *sorter, uint32_t source, const KyRecord *record);

/* Idle sources must call this too, or they hold the others back. */
void ky_sorter_promise(KySorter *sorter, uint32_t source, int64_t nothing_before_ticks);

/* Returns NULL when no record is due. The result is valid until the next call on the sorter. */
const KyRecord *ky_sorter_pop(KySorter *sorter, int64_t now_ticks);

/* Every record before this time has been popped, or will be late. */
int64_t ky_sorter_reached_ticks(const KySorter *sorter);
