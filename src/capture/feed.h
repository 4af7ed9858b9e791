/* Carries one collector's records and promises to another thread, through a ring.
 *
 * Putting a record never blocks. Whatever does not fit is dropped, and a loss event says how many
 * records went and over what time. One thread produces and one consumes.
 */
#pragma once

#include <stdbool.h>

#include "base/thread.h"
#include "event/record.h"

typedef struct KyFeed KyFeed;

/* `crowded`, which may be NULL, is rung when the ring holds 256 KiB or is a quarter full. */
KyFeed *ky_feed_new(size_t ring_bytes, KyBell *crowded);
void ky_feed_free(KyFeed *feed); /* accepts NULL */

/* Producer. Records become visible in batches, and at the latest with the next promise. */
KySink *ky_feed_sink(KyFeed *feed);

/* Producer. Reports any loss that is still untold, and promises that nothing more will come. */
void ky_feed_end(KyFeed *feed);

/* Consumer. Every record older than the result has been published, so ask before reading. */
int64_t ky_feed_promised_ticks(const KyFeed *feed);

/* Consumer. The record is valid until the next call. */
bool ky_feed_next(KyFeed *feed, KyRecord *record);
