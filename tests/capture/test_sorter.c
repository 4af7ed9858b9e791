#include "tests/support/support.h"

#include "capture/sorter.h"

enum { BUSY, IDLE, SOURCE_COUNT, HOLD_TICKS = 1000, ROOMY_BYTES = 1 << 20 };

static void push(KySorter *sorter, uint32_t source, int64_t time_ticks, uint32_t tid)
{
    ky_sorter_push(sorter, source, &(KyRecord){.time_ticks = time_ticks, .tid = tid});
}

static const KyRecord *pop(KySorter *sorter, int64_t now_ticks)
{
    const KyRecord *record = ky_sorter_pop(sorter, now_ticks);
    assert_non_null(record);
    return record;
}

TEST(idle_source_holds_records_until_it_promises)
{
    KySorter *sorter = ky_sorter_new(SOURCE_COUNT, HOLD_TICKS, ROOMY_BYTES);
    push(sorter, BUSY, 100, 0);
    assert_null(ky_sorter_pop(sorter, 150));
    ky_sorter_promise(sorter, IDLE, 99);
    assert_null(ky_sorter_pop(sorter, 150));
    ky_sorter_promise(sorter, IDLE, 100);
    assert_int_equal(pop(sorter, 150)->time_ticks, 100);
    ky_sorter_free(sorter);
}

TEST(a_stuck_source_holds_nothing_past_the_limit_and_its_records_are_marked_late)
{
    KySorter *sorter = ky_sorter_new(SOURCE_COUNT, HOLD_TICKS, ROOMY_BYTES);
    push(sorter, BUSY, 100, 0);
    assert_null(ky_sorter_pop(sorter, 100 + HOLD_TICKS - 1));
    assert_int_equal(pop(sorter, 100 + HOLD_TICKS)->flags, 0);
    push(sorter, IDLE, 50, 0);
    assert_int_equal(pop(sorter, 100 + HOLD_TICKS)->flags, KY_RECORD_LATE);
    ky_sorter_free(sorter);
}

TEST(the_byte_limit_releases_the_oldest)
{
    KySorter *sorter =
        ky_sorter_new(SOURCE_COUNT, HOLD_TICKS, 2 * ky_record_packed_bytes(&(KyRecord){0}));
    for (int64_t ticks = 1; ticks <= 3; ticks++)
        push(sorter, BUSY, ticks, 0);
    assert_int_equal(pop(sorter, 3)->time_ticks, 1);
    assert_null(ky_sorter_pop(sorter, 3));
    ky_sorter_free(sorter);
}

TEST(random_sources_come_out_whole_and_in_order)
{
    enum { COUNT = 4, RECORD_COUNT = 50000 };
    KySorter *sorter = ky_sorter_new(COUNT, INT32_MAX, SIZE_MAX);
    int64_t source_ticks[COUNT] = {0}, last_ticks = 0;
    uint32_t pushed[COUNT] = {0}, popped[COUNT] = {0};
    uint64_t seed = 4;
    for (int i = 0; i <= RECORD_COUNT; i++) {
        const uint32_t source = ky_test_random(&seed, COUNT);
        source_ticks[source] += ky_test_random(&seed, 3);
        push(sorter, source, source_ticks[source], pushed[source]++ * COUNT + source);
        for (const KyRecord *record;
             (record = ky_sorter_pop(sorter, i < RECORD_COUNT ? 0 : INT64_MAX));) {
            assert_true(record->time_ticks >= last_ticks);
            assert_int_equal(record->tid / COUNT, popped[record->tid % COUNT]++);
            last_ticks = record->time_ticks;
        }
    }
    assert_memory_equal(popped, pushed, sizeof pushed);
    ky_sorter_free(sorter);
}

static bool pass(KySorter *sorter, int64_t time_ticks)
{
    return ky_sorter_pass(sorter, BUSY, &(KyRecord){.time_ticks = time_ticks});
}

TEST(a_record_passes_only_if_nothing_can_come_before_it)
{
    KySorter *sorter = ky_sorter_new(SOURCE_COUNT, HOLD_TICKS, ROOMY_BYTES);
    assert_false(pass(sorter, 10));
    push(sorter, IDLE, 20, 0);
    ky_sorter_promise(sorter, IDLE, 100);
    assert_true(pass(sorter, 10));
    assert_false(pass(sorter, 9)); /* it must be marked late */
    assert_false(pass(sorter, 21));
    push(sorter, BUSY, 21, 0);
    assert_int_equal(pop(sorter, 30)->time_ticks, 20);
    assert_false(pass(sorter, 22));
    assert_int_equal(pop(sorter, 30)->time_ticks, 21);
    assert_true(pass(sorter, 22));
    assert_int_equal(ky_sorter_reached_ticks(sorter), 22);
    ky_sorter_free(sorter);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_record_passes_only_if_nothing_can_come_before_it),
        cmocka_unit_test(idle_source_holds_records_until_it_promises),
        cmocka_unit_test(
            a_stuck_source_holds_nothing_past_the_limit_and_its_records_are_marked_late),
        cmocka_unit_test(the_byte_limit_releases_the_oldest),
        cmocka_unit_test(random_sources_come_out_whole_and_in_order),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
