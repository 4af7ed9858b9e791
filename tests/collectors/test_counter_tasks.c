/* Polled processes and threads, as counters and as tasks. */
#include <math.h>
#include <string.h>

#include "collectors/linux/proc_parse.h"
#include "tests/collectors/fake_machine.h"

#define BUSY(process) "\\Process(" process ")\\% Processor Time"

static const KyLiveThread *thread_of(const FakeMachine *machine, uint32_t tid)
{
    const KyLiveThreads *threads = ky_live_threads(machine->live);
    for (size_t i = 0; i < ky_live_threads_count(threads); i++) {
        if (ky_live_threads_at(threads, i)->tid == tid)
            return ky_live_threads_at(threads, i);
    }
    fail_msg("there is no thread %u", tid);
    abort();
}

static size_t thread_count(const FakeMachine *machine)
{
    return ky_live_threads_count(ky_live_threads(machine->live));
}

TEST(stat_file_is_read_field_by_field)
{
    KyTaskStat stat;
    assert_true(ky_task_stat_parse("9 (x) Z 3 9 9 0 -1 4194304 11 0 2 0 150 25 0 0 -51 -5 4 0 777 "
                                   "0 0 18446744073709551615 0 0 0 0 0 0 0 0 0 0 0 0 17 1 0 0 0 0 "
                                   "0 0 0 0 0 0 0 0 768\n",
                                   &stat));
    assert_int_equal(stat.state, 'Z');
    assert_int_equal(stat.parent_pid, 3);
    assert_int_equal(stat.flags, 4194304);
    assert_int_equal(stat.fault_count, 13);
    assert_int_equal(stat.user_ns, 1500000000);
    assert_int_equal(stat.kernel_ns, 250000000);
    assert_true(stat.priority == -51 && stat.nice == -5);
    assert_int_equal(stat.thread_count, 4);
    assert_int_equal(stat.start_ticks, 77700000);
    assert_int_equal(stat.exit_code, 768);

    const char *const damaged[] = {"", "9 (x", "9 )x( S", "9 (x) ", "9 (x) S 1 2 3"};
    for (size_t i = 0; i < KY_COUNT_OF(damaged); i++)
        assert_false(ky_task_stat_parse(damaged[i], &stat));
}

TEST(case_1_any_name_gives_the_right_figures)
{
    const char *const names[] = {"a) R 1 (b", "x\n\xff", "a)\\b/c#1", "", "_Total"};
    for (size_t i = 0; i < KY_COUNT_OF(names); i++) {
        FakeMachine *machine = fake_new();
        fake_task(machine, (FakeTask){.pid = 5, .name = names[i], .cpu_ms = 100});
        fake_start(machine, true, BUSY("*"));
        fake_task(machine, (FakeTask){.pid = 5, .name = names[i], .cpu_ms = 350});
        fake_step(machine, 1000);

        assert_string_equal(thread_of(machine, 5)->process_name, names[i]);
        assert_near(thread_of(machine, 5)->cpu_percent, 25, 1e-4);
        const KyLiveSeries *series = ky_live_series_at(machine->live, 0);
        assert_true(ky_has_prefix(series->parts.instance, names[i]));
        assert_ptr_equal(fake_series(machine, series->path), series);
        assert_near(series->value, 25, 1e-6);
        fake_free(machine);
    }
}

static void resize(FakeMachine *machine, uint32_t pid, int start_ms, int resident_kib)
{
    fake_task(
        machine,
        (FakeTask){.pid = pid, .name = "app", .start_ms = start_ms, .resident_kib = resident_kib});
    char *path = ky_strdup_printf("proc/%u/status", pid);
    fake_write(machine, path, "RssAnon: %d kB\n", resident_kib);
    free(path);
}

TEST(only_processes_that_grow_are_growing_ones_and_only_for_a_while)
{
    FakeMachine *machine = fake_new();
    resize(machine, 3000005, 0, 900000);
    resize(machine, 3000006, 0, 1024);
    fake_start(machine, true, "\\Growing Process(*)\\*");
    assert_int_equal(machine->warnings.count, 0);
    resize(machine, 3000006, 0, 2048);
    resize(machine, 3000007, FAKE_START_MS + 500, 1024);
    fake_step(machine, 1000);
    assert_instances(machine, "");

    resize(machine, 3000006, 0, 3072);
    resize(machine, 3000008, FAKE_START_MS + 1400, 4096);
    resize(machine, 3000009, FAKE_START_MS + 1900, 4096);
    fake_step(machine, 1000);
    assert_instances(machine, "app:3000006,app:3000008");
    assert_value(machine, "\\Growing Process(app:3000006)\\Working Set - Private", 3 << 20);

    fake_exit(machine, 3000009, 0);
    resize(machine, 3000006, 0, 3072 + 64);
    fake_step(machine, 300000);
    fake_step(machine, 301000);
    assert_instances(machine, "app:3000006");
    fake_free(machine);
}

TEST(case_2_a_reused_pid_is_another_process)
{
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 5, .name = "job", .cpu_ms = 9000});
    fake_start(machine, true, BUSY("job"));
    const uint64_t first_key = thread_of(machine, 5)->key;
    const uint32_t first_id = fake_series(machine, BUSY("job"))->id;

    fake_task(machine,
              (FakeTask){.pid = 5, .name = "job", .start_ms = FAKE_START_MS + 500, .cpu_ms = 200});
    fake_step(machine, 1000);
    assert_int_equal(thread_count(machine), 1);
    assert_int_not_equal(thread_of(machine, 5)->key, first_key);
    assert_near(thread_of(machine, 5)->cpu_percent, 20, 1e-4);
    assert_true(ky_live_series_by_id(machine->live, first_id)->has_ended);
    assert_value(machine, BUSY("job"), 20);
    fake_free(machine);
}

TEST(case_3_exec_renames_a_process_and_keeps_its_time)
{
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 5, .name = "sh", .cpu_ms = 500});
    fake_start(machine, true, BUSY("*"));
    const uint64_t key = thread_of(machine, 5)->key;

    fake_task(machine, (FakeTask){.pid = 5, .name = "server", .cpu_ms = 600});
    fake_step(machine, 1000);
    assert_int_equal(thread_of(machine, 5)->key, key);
    assert_string_equal(thread_of(machine, 5)->process_name, "server");
    assert_instances(machine, "_Total,server");
    assert_value(machine, BUSY("server"), 10);
    fake_free(machine);
}

TEST(namesakes_do_not_swap_when_one_exits)
{
    FakeMachine *machine = fake_new();
    for (uint32_t pid = 1; pid <= 3; pid++)
        fake_task(machine, (FakeTask){.pid = pid, .name = pid == 3 ? "JOB" : "job"});
    fake_start(machine, false, "\\Process(*)\\ID Process");
    fake_exit(machine, 2, 0);
    fake_step(machine, 1000);
    assert_instances(machine, "job,JOB#2");
    assert_value(machine, "/Process(job#2)/ID Process", 3);

    fake_task(machine, (FakeTask){.pid = 9, .name = "job"});
    fake_step(machine, 1000);
    assert_value(machine, "/Process(job#1)/ID Process", 9);
    assert_value(machine, "/Process(job#2)/ID Process", 3);
    fake_free(machine);
}

TEST(a_named_process_is_a_warning_until_it_appears)
{
    FakeMachine *machine = fake_new();
    fake_start(machine, false, "/process(late)/working set", "/process(late)/handle count");
    assert_int_equal(machine->warnings.count, 2);
    fake_step(machine, 1000);
    assert_instances(machine, "");

    fake_task(machine, (FakeTask){.pid = 5, .name = "late"});
    fake_write(machine, "proc/5/status", "Name:\tlate\nVmRSS:\t   12 kB\n");
    fake_write(machine, "proc/5/fd/0", "-");
    fake_step(machine, 1000);
    assert_value(machine, "\\Process(late)\\Working Set", 12288);
    assert_value(machine, "\\Process(late)\\Handle Count", 1);
    fake_free(machine);
}

TEST(a_name_too_long_for_linux_is_explained)
{
    FakeMachine *machine = fake_new();
    fake_start(machine, false, BUSY("a-very-long-program-name"));
    assert_contains(machine->warnings.items[0], "15 bytes");
    fake_free(machine);
}

TEST(a_thread_born_in_the_interval_counts_all_its_time)
{
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 5, .name = "app"});
    fake_start(machine, true, "\\Thread(app/*)\\% Processor Time");
    fake_task(machine, (FakeTask){5, 6, "young", .start_ms = FAKE_START_MS + 200, .cpu_ms = 333.3});
    fake_task(machine, (FakeTask){5, 7, "overlooked", .cpu_ms = 60000});
    fake_step(machine, 1000);
    assert_near(thread_of(machine, 6)->cpu_percent, 33.33, 1e-4);
    assert_value(machine, "/Thread(app/young)/% Processor Time", 33.33);
    assert_near(thread_of(machine, 7)->cpu_percent, 0, 0);
    assert_gap(machine, "/Thread(app/overlooked)/% Processor Time");

    fake_exit(machine, 5, 6);
    fake_step(machine, 1000);
    assert_int_equal(thread_count(machine), 2);
    fake_free(machine);
}

TEST(without_schedstat_time_comes_from_the_stat_file)
{
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 5, .name = "app", .lacks_schedstat = true});
    fake_start(machine, true, "\\Thread(*)\\Context Switches/sec");
    fake_task(machine, (FakeTask){.pid = 5, .name = "app", .cpu_ms = 425, .lacks_schedstat = true});
    fake_step(machine, 1000);
    assert_near(thread_of(machine, 5)->cpu_percent, 42, 1e-4);
    assert_instances(machine, "");
    fake_free(machine);
}

TEST(times_are_sent_each_interval_and_only_for_threads_with_news)
{
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 5, .name = "app", .cpu_ms = 70});
    fake_start(machine, true, NULL);
    fake_step(machine, 1000);
    fake_step(machine, 1000);
    fake_task(machine, (FakeTask){.pid = 5, .name = "app", .state = 'D', .cpu_ms = 71});
    fake_step(machine, 1000);

    assert_int_equal(ky_event_log_count(&machine->log, KY_EVENT_TASKS), 1);
    assert_int_equal(ky_event_log_count(&machine->log, KY_EVENT_TASK_TIMES), 3);
    assert_int_equal(ky_event_log_nth(&machine->log, KY_EVENT_TASK_TIMES, 0)->batch.times->cpu_ns,
                     0);
    assert_int_equal(ky_event_log_nth(&machine->log, KY_EVENT_TASK_TIMES, 1)->batch.count, 0);
    const KyBatch *last = &ky_event_log_nth(&machine->log, KY_EVENT_TASK_TIMES, 2)->batch;
    assert_int_equal(last->times->cpu_ns, 1000000);
    assert_int_equal(last->times->state, 'D');
    fake_free(machine);
}

TEST(definitions_that_were_dropped_are_sent_again)
{
    enum { CROWD = 400 };
    FakeMachine *machine = fake_new();
    fake_task(machine, (FakeTask){.pid = 1, .name = "old"});
    fake_start(machine, true, "\\Thread(*)\\ID Thread");

    fake_exit(machine, 1, 0);
    for (uint32_t tid = 2; tid < 2 + CROWD; tid++)
        fake_task(machine, (FakeTask){2, tid, "new", .state = 'T'});
    machine->log.is_dropping = true;
    fake_step(machine, 1000);
    machine->log.is_dropping = false;
    fake_step(machine, 1000);

    assert_int_equal(thread_count(machine), CROWD);
    assert_int_equal(thread_of(machine, 300)->state, 'T');
    assert_value(machine, "/Thread(new/new#399)/ID Thread", 401);
    assert_true(ky_live_series_by_path(machine->live, "/Thread(old/old)/ID Thread")->has_ended);
    fake_free(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(stat_file_is_read_field_by_field),
        cmocka_unit_test(case_1_any_name_gives_the_right_figures),
        cmocka_unit_test(only_processes_that_grow_are_growing_ones_and_only_for_a_while),
        cmocka_unit_test(case_2_a_reused_pid_is_another_process),
        cmocka_unit_test(case_3_exec_renames_a_process_and_keeps_its_time),
        cmocka_unit_test(namesakes_do_not_swap_when_one_exits),
        cmocka_unit_test(a_named_process_is_a_warning_until_it_appears),
        cmocka_unit_test(a_name_too_long_for_linux_is_explained),
        cmocka_unit_test(a_thread_born_in_the_interval_counts_all_its_time),
        cmocka_unit_test(without_schedstat_time_comes_from_the_stat_file),
        cmocka_unit_test(times_are_sent_each_interval_and_only_for_threads_with_news),
        cmocka_unit_test(definitions_that_were_dropped_are_sent_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
