#include "ring/ring.h"

#include <stdatomic.h>

#include "base/bytes.h"
#include "base/memory.h"

/* Each record follows its size. This size means that the next record is at the ring's start. */
#define WRAP_MARK UINT64_MAX

/* Two lines apart, since processors fetch cache lines in pairs. */
enum { HEADER_BYTES = sizeof(uint64_t), APART_BYTES = 128, SMALLEST_CAPACITY_BYTES = 64 };

/* Positions count bytes from the ring's creation, and never wrap. Each side works from its own
 * copy of the other's position and looks again only when that seems to block it. The origin is a
 * position that lies at the start of the memory. */
struct KyRing {
    uint8_t *data;
    size_t capacity_bytes;

    char apart_from_producer[APART_BYTES];
    uint64_t committed, reserved, known_released, producer_origin;

    char apart_from_published[APART_BYTES];
    _Atomic uint64_t published, origin, dropped_count;

    char apart_from_consumer[APART_BYTES];
    uint64_t read, known_published, consumer_origin;

    char apart_from_released[APART_BYTES];
    _Atomic uint64_t released;

    char apart_from_neighbours[APART_BYTES];
};

KyRing *ky_ring_new(size_t capacity_bytes)
{
    KyRing *ring = KY_NEW(KyRing);
    ring->capacity_bytes = SMALLEST_CAPACITY_BYTES;
    while (ring->capacity_bytes < capacity_bytes)
        ring->capacity_bytes *= 2;
    ring->data = ky_resize(NULL, ring->capacity_bytes, 1);
    return ring;
}

void ky_ring_free(KyRing *ring)
{
    if (ring)
        free(ring->data);
    free(ring);
}

/* These two take the distance from the origin. */
static uint64_t *header_at(const KyRing *ring, uint64_t distance)
{
    return (uint64_t *)(ring->data + (distance & (ring->capacity_bytes - 1)));
}

static size_t bytes_to_end(const KyRing *ring, uint64_t distance)
{
    return ring->capacity_bytes - (size_t)(distance & (ring->capacity_bytes - 1));
}

static bool has_room(KyRing *ring, uint64_t end)
{
    if (end - ring->known_released <= ring->capacity_bytes)
        return true;
    ring->known_released = atomic_load_explicit(&ring->released, memory_order_acquire);
    return end - ring->known_released <= ring->capacity_bytes;
}

void *ky_ring_reserve(KyRing *ring, size_t bytes, size_t headroom_bytes)
{
    const size_t slot_bytes = HEADER_BYTES + ky_align8(bytes);
    const size_t tail_bytes = bytes_to_end(ring, ring->committed - ring->producer_origin);
    const uint64_t start = ring->committed + (slot_bytes > tail_bytes ? tail_bytes : 0);
    if (bytes > ring->capacity_bytes || !has_room(ring, start + slot_bytes + headroom_bytes)) {
        atomic_fetch_add_explicit(&ring->dropped_count, 1, memory_order_relaxed);
        return NULL;
    }
    if (start != ring->committed)
        *header_at(ring, ring->committed - ring->producer_origin) = WRAP_MARK;
    uint64_t *header = header_at(ring, start - ring->producer_origin);
    ring->reserved = start + slot_bytes;
    *header = bytes;
    return header + 1;
}

void ky_ring_commit(KyRing *ring)
{
    ring->committed = ring->reserved;
}

void ky_ring_publish(KyRing *ring)
{
    atomic_store_explicit(&ring->published, ring->committed, memory_order_release);
}

/* The consumer has nothing to read until the next publishing, which also shows it the origin. */
void ky_ring_restart_if_empty(KyRing *ring)
{
    ring->known_released = atomic_load_explicit(&ring->released, memory_order_acquire);
    if (ring->known_released != ring->committed)
        return;
    ring->producer_origin = ring->committed;
    atomic_store_explicit(&ring->origin, ring->committed, memory_order_relaxed);
}

const void *ky_ring_read(KyRing *ring, size_t *bytes)
{
    if (ring->read == ring->known_published) {
        ring->known_published = atomic_load_explicit(&ring->published, memory_order_acquire);
        if (ring->read == ring->known_published)
            return NULL;
        ring->consumer_origin = atomic_load_explicit(&ring->origin, memory_order_relaxed);
    }
    if (*header_at(ring, ring->read - ring->consumer_origin) == WRAP_MARK)
        ring->read += bytes_to_end(ring, ring->read - ring->consumer_origin);
    const uint64_t *header = header_at(ring, ring->read - ring->consumer_origin);
    *bytes = (size_t)*header;
    ring->read += HEADER_BYTES + ky_align8(*bytes);
    return header + 1;
}

void ky_ring_release(KyRing *ring)
{
    atomic_store_explicit(&ring->released, ring->read, memory_order_release);
}

uint64_t ky_ring_dropped_count(const KyRing *ring)
{
    return atomic_load_explicit(&ring->dropped_count, memory_order_relaxed);
}

size_t ky_ring_capacity_bytes(const KyRing *ring)
{
    return ring->capacity_bytes;
}

size_t ky_ring_used_bytes(const KyRing *ring)
{
    /* In this order the difference cannot be negative. */
    const uint64_t released = atomic_load_explicit(&ring->released, memory_order_acquire);
    return (size_t)(atomic_load_explicit(&ring->published, memory_order_acquire) - released);
}
