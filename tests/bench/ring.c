/* Times records of 64 bytes through the ring, through a queue under a mutex, and through memcpy.
 *
 * Each way copies every record in and out, and checks their order.
 */
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "ring/ring.h"

enum { BUFFER_BYTES = 1 << 20, RECORD_BYTES = 64, SLOT_COUNT = BUFFER_BYTES / RECORD_BYTES };
enum { RECORD_COUNT = 20 * 1000 * 1000, BATCH_COUNT = 64 };

typedef struct {
    uint64_t words[RECORD_BYTES / 8];
} Record;

static KyRing *ring;
static Record slots[SLOT_COUNT];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t put_count, taken_count;

/* A size that the compiler does not know, as with real records. */
static volatile size_t record_bytes = RECORD_BYTES;

static void check(const Record *record, uint64_t number)
{
    if (record->words[0] != number)
        abort();
}

static void *fill_ring(void *unused)
{
    Record record = {0};
    for (; record.words[0] < RECORD_COUNT; record.words[0]++) {
        void *place;
        while (!(place = ky_ring_reserve(ring, sizeof record, 0))) {
            ky_ring_publish(ring);
            sched_yield();
        }
        memcpy(place, &record, record_bytes);
        ky_ring_commit(ring);
        if (record.words[0] % BATCH_COUNT == 0)
            ky_ring_publish(ring);
    }
    ky_ring_publish(ring);
    return unused;
}

static void drain_ring(void)
{
    for (uint64_t number = 0; number < RECORD_COUNT; number++) {
        const void *place;
        size_t bytes;
        while (!(place = ky_ring_read(ring, &bytes))) {
            ky_ring_release(ring);
            sched_yield();
        }
        Record record;
        memcpy(&record, place, bytes);
        check(&record, number);
        if (number % BATCH_COUNT == 0)
            ky_ring_release(ring);
    }
}

static void *fill_queue(void *unused)
{
    for (Record record = {0}; record.words[0] < RECORD_COUNT;) {
        pthread_mutex_lock(&mutex);
        const bool has_room = put_count - taken_count < SLOT_COUNT;
        if (has_room)
            memcpy(&slots[put_count++ % SLOT_COUNT], &record, record_bytes);
        pthread_mutex_unlock(&mutex);
        record.words[0] += has_room;
        if (!has_room)
            sched_yield();
    }
    return unused;
}

static void drain_queue(void)
{
    for (uint64_t number = 0; number < RECORD_COUNT;) {
        Record record;
        pthread_mutex_lock(&mutex);
        const bool has_any = taken_count < put_count;
        if (has_any)
            memcpy(&record, &slots[taken_count++ % SLOT_COUNT], record_bytes);
        pthread_mutex_unlock(&mutex);
        if (has_any)
            check(&record, number++);
        else
            sched_yield();
    }
}

static void copy_alone(void)
{
    Record in = {0}, out;
    for (uint64_t number = 0; number < RECORD_COUNT;) {
        for (size_t slot = 0; slot < SLOT_COUNT; slot++, in.words[0]++)
            memcpy(&slots[slot], &in, record_bytes);
        for (size_t slot = 0; slot < SLOT_COUNT; slot++) {
            memcpy(&out, &slots[slot], record_bytes);
            check(&out, number++);
        }
    }
}

static void measure(const char *name, void *(*fill)(void *), void (*drain)(void))
{
    const KyClock clock = ky_clock_now();
    pthread_t producer;
    if (fill)
        pthread_create(&producer, NULL, fill, NULL);
    drain();
    if (fill)
        pthread_join(producer, NULL);
    printf("%s %f\n", name, (double)ky_clock_elapsed_ns(&clock, ky_now_ticks()) / RECORD_COUNT);
}

int main(void)
{
    ring = ky_ring_new(BUFFER_BYTES);
    measure("memcpy_ns", NULL, copy_alone);
    measure("queue_ns", fill_queue, drain_queue);
    measure("ring_ns", fill_ring, drain_ring);
    ky_ring_free(ring);
    return 0;
}
