/* The monitor on real threads and real time. */
#include <stdatomic.h>

#include "app/monitor.h"
#include "tests/collectors/fake_machine.h"

#define THREADS "\\System\\Threads"

static void count_wake(void *context)
{
    atomic_fetch_add((atomic_int *)context, 1);
}

static void wait_for_readings(KyMonitor *monitor, uint64_t count)
{
    const KyLiveStatus *status = ky_live_status(ky_monitor_live(monitor));
    for (count += status->reading_count; status->reading_count < count; ky_monitor_pump(monitor))
        assert_true(ky_bell_wait(ky_monitor_bell(monitor), ky_now_ticks() + 30000 * TICKS_PER_MS));
}

TEST(the_overview_goes_on_while_the_users_counters_change)
{
    atomic_int wake_count = 0;
    const KyMonitorOptions options = {.with_overview = true,
                                      .interval_ns = KY_COUNTERS_MIN_INTERVAL_NS,
                                      .wake = count_wake,
                                      .context = &wake_count};
    KyMonitor *monitor = ky_monitor_start(&options, NULL, NULL);
    const KyLive *live = ky_monitor_live(monitor);
    wait_for_readings(monitor, 2);
    const uint32_t overview_id = ky_live_series_by_path(live, KY_PATH_MEMORY_TOTAL)->id;
    assert_true(atomic_load(&wake_count) >= 2);
    assert_true(ky_live_threads_count(ky_live_threads(live)) >= 2);

    KyStrings paths = {0}, warnings = {0};
    ky_strings_add(&paths, THREADS);
    ky_strings_add(&paths, "\\Process(no such thing)\\ID Process");
    assert_true(ky_monitor_select(monitor, &paths, &warnings, NULL));
    assert_int_equal(warnings.count, 1);
    ky_strings_add(&paths, "\\System\\Nonsense");
    assert_false(ky_monitor_select(monitor, &paths, NULL, NULL));
    ky_monitor_pump(monitor);
    wait_for_readings(monitor, 2);
    assert_true(ky_live_value(live, THREADS) >= 2);

    assert_true(ky_monitor_select(monitor, NULL, &warnings, NULL));
    wait_for_readings(monitor, 20);
    assert_true(ky_live_series_by_path(live, THREADS)->has_ended);
    assert_true(ky_live_series_by_id(live, overview_id)->value > 0);
    assert_true(ky_monitor_own_cpu_percent(monitor) > 0);
    ky_strings_clear(&paths);
    ky_strings_clear(&warnings);
    ky_monitor_free(monitor);
}

TEST(cores_are_listed_by_number_and_a_missing_disk_is_no_warning)
{
    FakeMachine *machine = fake_new();
    fake_write(machine, "proc/stat", "cpu10 0 0 0 0 0 0 0 0\ncpu2 0 0 0 0 0 0 0 0\n");
    const KyMonitorOptions options = {
        .with_overview = true, .interval_ns = KY_COUNTERS_MIN_INTERVAL_NS, .root = machine->root};
    KyMonitor *monitor = ky_monitor_start(&options, &machine->warnings, NULL);
    wait_for_readings(monitor, 1);
    KyLiveSeriesList cores = {0};
    ky_monitor_list_cores(monitor, &cores);
    assert_int_equal(cores.count, 2);
    assert_string_equal(cores.items[0]->parts.instance, "2");
    assert_int_equal(machine->warnings.count, 0);
    KY_ARRAY_CLEAR(&cores);
    ky_monitor_free(monitor);
    fake_free(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_overview_goes_on_while_the_users_counters_change),
        cmocka_unit_test(cores_are_listed_by_number_and_a_missing_disk_is_no_warning),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
