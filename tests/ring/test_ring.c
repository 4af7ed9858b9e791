#include "tests/support/support.h"

#include <stdatomic.h>
#include <string.h>

#include "base/thread.h"
#include "ring/ring.h"

enum { LONGEST_BYTES = 200, RECORD_COUNT = 400000 };

/* A record's number decides its size and all its bytes, so a torn or stale one shows. */
static size_t size_of(uint32_t number)
{
    return sizeof number + (number * 2654435761u >> 8) % (LONGEST_BYTES - sizeof number);
}

static bool put(KyRing *ring, uint32_t number, size_t headroom_bytes)
{
    uint8_t *space = ky_ring_reserve(ring, size_of(number), headroom_bytes);
    if (!space)
        return false;
    memset(space, (uint8_t)number, size_of(number));
    memcpy(space, &number, sizeof number);
    ky_ring_commit(ring);
    return true;
}

static bool take(KyRing *ring, uint32_t *number)
{
    size_t bytes;
    const uint8_t *record = ky_ring_read(ring, &bytes);
    if (!record)
        return false;
    memcpy(number, record, sizeof *number);
    assert_int_equal((uintptr_t)record % 8, 0);
    assert_int_equal(bytes, size_of(*number));
    for (size_t i = sizeof *number; i < bytes; i++) {
        if (record[i] != (uint8_t)*number)
            fail_msg("record %u is torn at byte %zu", *number, i);
    }
    return true;
}

TEST(records_show_only_once_published_and_free_space_only_once_released)
{
    KyRing *ring = ky_ring_new(1024);
    uint32_t count = 0, number;
    while (put(ring, count, 0))
        count++;
    assert_false(take(ring, &number));

    ky_ring_publish(ring);
    for (uint32_t i = 0; i < count; i++) {
        assert_true(take(ring, &number));
        assert_int_equal(number, i);
    }
    assert_false(put(ring, count, 0));
    ky_ring_release(ring);
    assert_true(put(ring, count, 0));
    assert_int_equal(ky_ring_dropped_count(ring), 2);
    ky_ring_free(ring);
}

TEST(records_of_any_size_wrap_around_whole)
{
    KyRing *ring = ky_ring_new(512);
    for (uint32_t i = 0, number = 0; i < 10000; i++) {
        assert_true(put(ring, i, 0));
        ky_ring_publish(ring);
        assert_true(take(ring, &number));
        assert_int_equal(number, i);
        ky_ring_release(ring);
        assert_int_equal(ky_ring_used_bytes(ring), 0);
    }
    ky_ring_free(ring);
}

TEST(headroom_is_kept_for_a_record_that_asks_for_none)
{
    KyRing *ring = ky_ring_new(4096);
    for (uint32_t i = 0; put(ring, i, 2 * (LONGEST_BYTES + 8));)
        i++;
    assert_non_null(ky_ring_reserve(ring, LONGEST_BYTES, 0));
    assert_null(ky_ring_reserve(ring, SIZE_MAX - 3, 0));
    ky_ring_free(ring);
}

typedef struct {
    KyRing *ring;
    bool retries;
    uint64_t refused_count;
    atomic_bool has_overflowed, is_done;
} Producer;

static void produce(void *context)
{
    Producer *producer = context;
    for (uint32_t i = 0; i < RECORD_COUNT; i++) {
        ky_ring_restart_if_empty(producer->ring);
        while (!put(producer->ring, i, 0)) {
            producer->refused_count++;
            ky_ring_publish(producer->ring);
            atomic_store(&producer->has_overflowed, true);
            if (producer->retries || i % 256 == 0)
                ky_test_yield();
            if (!producer->retries)
                break;
        }
        if (i % 7 == 0)
            ky_ring_publish(producer->ring);
        if (i % 7000 == 0)
            ky_test_yield(); /* which may leave the ring empty */
    }
    ky_ring_publish(producer->ring);
    atomic_store(&producer->is_done, true);
}

/* The consumer starts only once the ring has overflowed. Returns how many records arrived. */
static uint64_t run_two_threads(Producer *producer)
{
    producer->ring = ky_ring_new(64 * 1024);
    KyWorker *worker = ky_worker_start("producer", produce, producer, NULL);
    assert_non_null(worker);
    while (!atomic_load(&producer->has_overflowed))
        ky_test_yield();

    uint64_t count = 0;
    int64_t last = -1;
    for (bool was_done = false; !was_done; ky_test_yield()) {
        was_done = atomic_load(&producer->is_done);
        for (uint32_t number; take(producer->ring, &number); last = number) {
            assert_true(number > last);
            if (++count % 5 == 0)
                ky_ring_release(producer->ring);
        }
        ky_ring_release(producer->ring);
    }
    ky_worker_join(worker);
    assert_int_equal(ky_ring_dropped_count(producer->ring), producer->refused_count);
    ky_ring_free(producer->ring);
    return count;
}

TEST(two_threads_pass_every_record_in_order)
{
    assert_int_equal(run_two_threads(&(Producer){.retries = true}), RECORD_COUNT);
}

TEST(two_threads_account_for_every_drop)
{
    Producer producer = {0};
    const uint64_t count = run_two_threads(&producer);
    assert_true(producer.refused_count > 0);
    assert_int_equal(count + producer.refused_count, RECORD_COUNT);
}

TEST(only_an_empty_ring_starts_over_and_it_then_has_all_its_room)
{
    KyRing *ring = ky_ring_new(1024);
    const void *start = ky_ring_reserve(ring, 8, 0);
    uint32_t number;
    assert_true(put(ring, 1, 0));
    ky_ring_publish(ring);
    assert_true(take(ring, &number));
    ky_ring_restart_if_empty(ring);
    assert_true(ky_ring_reserve(ring, 8, 0) != start);

    ky_ring_release(ring);
    ky_ring_restart_if_empty(ring);
    assert_true(ky_ring_reserve(ring, 1024 - 8, 0) == start);
    for (uint32_t i = 2; i < 100; i++) {
        assert_true(put(ring, i, 0));
        ky_ring_publish(ring);
        assert_true(take(ring, &number));
        assert_int_equal(number, i);
        ky_ring_release(ring);
    }
    ky_ring_free(ring);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_an_empty_ring_starts_over_and_it_then_has_all_its_room),
        cmocka_unit_test(records_show_only_once_published_and_free_space_only_once_released),
        cmocka_unit_test(records_of_any_size_wrap_around_whole),
        cmocka_unit_test(headroom_is_kept_for_a_record_that_asks_for_none),
        cmocka_unit_test(two_threads_pass_every_record_in_order),
        cmocka_unit_test(two_threads_account_for_every_drop),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
