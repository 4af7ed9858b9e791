/* A lock-free ring of variable-length records, for one producer and one consumer.
 *
 * The producer never blocks: what does not fit is dropped and counted. Each side batches, so
 * committed records become visible on ky_ring_publish() and read ones become free on
 * ky_ring_release(). Records are contiguous and 8-byte aligned.
 */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct KyRing KyRing;

/* The capacity is rounded up to a power of two. A record takes its size, rounded up to 8, plus 8;
 * one that takes up to half the capacity always fits an empty ring. */
KyRing *ky_ring_new(size_t capacity_bytes);
void ky_ring_free(KyRing *ring); /* accepts NULL */

/* Producer. Returns space to fill and commit, or NULL after counting a drop. It leaves at least
 * headroom_bytes free, so that a more important record can still follow. */
void *ky_ring_reserve(KyRing *ring, size_t bytes, size_t headroom_bytes);
void ky_ring_commit(KyRing *ring);
void ky_ring_publish(KyRing *ring);

/* Producer, between records. If all has been released, it goes on from the start of its memory, so
 * that a ring which is large for the sake of bursts otherwise touches little of it. */
void ky_ring_restart_if_empty(KyRing *ring);

/* Consumer. Returns the next record, valid until the next release, or NULL if there is none. */
const void *ky_ring_read(KyRing *ring, size_t *bytes);
void ky_ring_release(KyRing *ring);

/* Any thread. */
uint64_t ky_ring_dropped_count(const KyRing *ring);
size_t ky_ring_capacity_bytes(const KyRing *ring);
size_t ky_ring_used_bytes(const KyRing *ring); /* published and not yet released */
