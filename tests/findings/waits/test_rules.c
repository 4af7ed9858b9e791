/* The edges of `stall`, `slow-disk`, `slow-fsync` and `hard-faults`, on made-up traces. */
#include "tests/findings/waits/play.h"

enum { UI = 1, INDEXER, LOADER, OTHER, SERVER = 20, COMMAND };

#define LOCKING "lookup>pthread_mutex_lock"
#define RECEIVING "ask>recv"
#define TAKING "take>pthread_cond_wait"

/* `ui` ticks, but for one wait from 500 to 800. */
static void ui_is_held(const char *stack, int waker)
{
    cast(UI, "ui");
    ticks(UI, 10, 500);
    waits(UI, 500, 800, stack, waker);
    ticks(UI, 801, 1990);
}

/* It works from just before that wait to just after. */
static void indexer_works(void)
{
    cast(INDEXER, "indexer");
    waits(INDEXER, 1, 495, ASLEEP, BY_TIMER);
    is_sampled(INDEXER, 495, 800, "run;rebuild>memcpy");
    waits(INDEXER, 801, NEVER, ASLEEP, BY_TIMER);
}

TEST(a_wait_for_a_lock_names_both_sides_and_keeps_to_the_range)
{
    ui_is_held(LOCKING, INDEXER);
    indexer_works();
    assert_findings("stall 300: `ui` waited 300 ms in `lookup`. It was woken by `indexer`, which "
                    "spent that time in `rebuild`.");
    assert_contains(findings_between(400, 700),
                    "`ui` waited 300 ms in `lookup`, 200 ms of it in this range. It was woken");
    assert_string_equal(findings_between(800, 2000), "");
}

TEST(a_wait_that_a_loss_cuts_is_known_by_the_unlock_that_ends_it)
{
    ui_is_held(NULL, BY_NOBODY);
    indexer_works();
    happens(550, OTHER,
            (KyEvent){.type = KY_EVENT_LOSS, .loss = {KY_LOSS_KERNEL_BUFFER, 9, TICKS(545)}}, NULL);
    happens(799, INDEXER, (KyEvent){.type = KY_EVENT_READY, .ready = {UI}},
            "run>pthread_mutex_unlock");
    assert_contains(findings_between(0, NEVER),
                    "`ui` waited 249 ms for a lock. It was woken by `indexer`, which spent that "
                    "time in `rebuild`.");
}

TEST(a_chain_is_told_once_from_its_victim)
{
    ui_is_held(LOCKING, LOADER);
    cast(LOADER, "loader");
    cast(INDEXER, "indexer");
    waits(LOADER, 480, 799, "load>pthread_rwlock_rdlock", INDEXER);
    waits(INDEXER, 470, 798, "retry>nanosleep", BY_TIMER);
    assert_findings(
        "stall 300: `ui` waited 300 ms in `lookup`. It was woken by `loader`, which itself waited "
        "in `load`. That was woken by `indexer`, which spent that time asleep in `retry`.");
}

TEST(a_chain_that_comes_back_to_its_victim_ends)
{
    ui_is_held(LOCKING, LOADER);
    cast(LOADER, "loader");
    waits(LOADER, 501, 799, "load>pthread_mutex_lock", UI);
    assert_contains(findings_between(0, NEVER),
                    "`ui` waited 300 ms in `lookup`. It was woken by `loader`");
}

TEST(a_waker_may_have_had_no_processor)
{
    ui_is_held(LOCKING, INDEXER);
    cast(INDEXER, "indexer");
    is_preempted(INDEXER, 499, 798);
    assert_contains(findings_between(0, NEVER), "spent that time waiting for a processor.");
}

TEST(a_flush_with_a_lock_held_is_one_finding)
{
    ui_is_held(LOCKING, INDEXER);
    cast(INDEXER, "indexer");
    waits(INDEXER, 499, 799, "save>fsync;io_schedule", BY_TIMER);
    assert_findings("stall 300: `ui` waited 300 ms in `lookup`. It was woken by `indexer`, which "
                    "spent that time waiting for the disk to flush in `save`.");
}

TEST(those_that_queue_for_one_lock_are_told_by_the_first)
{
    cast(UI, "ui");
    cast(OTHER, "other");
    indexer_works();
    waits(UI, 600, 800, LOCKING, INDEXER);
    waits(OTHER, 502, 802, LOCKING, UI);
    assert_findings(
        "stall 500: `ui` and 1 other thread waited 2 times in `lookup`, 500 ms in all. After a "
        "wait of 200 ms it was woken by `indexer`, which spent that time in `rebuild`.");
}

TEST(short_waits_for_a_lock_count_where_they_are_dense)
{
    cast(UI, "ui");
    cast(OTHER, "other");
    cast(INDEXER, "indexer");
    for (int64_t ms = 100; ms < 600; ms += 10)
        waits(UI, ms, ms + 4, LOCKING, INDEXER);
    for (int64_t ms = 10; ms < 1980; ms += 15)
        waits(OTHER, ms, ms + 1, "rare>pthread_mutex_lock", INDEXER);
    assert_findings("stall 200: `ui` waited 50 times in `lookup` for a lock, 200 ms in all. After "
                    "a wait of 4 ms it was woken by `indexer`, which spent that time running.");
}

TEST(sleeps_timeouts_joins_and_event_loops_are_no_stalls)
{
    static const char *const stacks[] = {"rest>nanosleep", "finish>pthread_join", "loop>epoll_wait",
                                         "reap>do_wait"};
    cast(UI, "ui");
    cast(INDEXER, "indexer");
    ticks(UI, 10, 200);
    for (int64_t i = 0; i < (int64_t)KY_COUNT_OF(stacks); i++) {
        waits(UI, 200 + 350 * i, 400 + 350 * i, stacks[i], INDEXER);
        ticks(UI, 401 + 350 * i, 550 + 350 * i);
    }
    waits(UI, 1600, 1900, "try>pthread_mutex_timedlock", BY_TIMER);
    assert_findings("");
}

TEST(a_condition_stalls_a_thread_that_usually_waits_elsewhere)
{
    ui_is_held("fetch>pthread_cond_wait", INDEXER);
    indexer_works();
    assert_contains(findings_between(0, NEVER), "`ui` waited 300 ms in `fetch`.");
}

TEST(a_worker_is_idle_while_its_producer_is_busy)
{
    cast(OTHER, "worker");
    cast(INDEXER, "producer");
    for (int64_t ms = 10; ms < 1900; ms += ms == 500 ? 310 : 10)
        waits(OTHER, ms, ms + (ms == 500 ? 300 : 8), TAKING, INDEXER);
    assert_findings("");
}

TEST(a_pool_whose_jobs_sleep_is_idle_when_they_run_out)
{
    ui_is_held(TAKING, INDEXER);
    indexer_works();
    cast(OTHER, "worker");
    ticks(OTHER, 10, 500);
    waits(OTHER, 500, 800, TAKING, INDEXER);
    assert_findings("");
}

TEST(workers_that_queue_behind_one_that_waits_for_work_are_idle)
{
    cast(UI, "follower");
    cast(OTHER, "leader");
    indexer_works();
    waits(OTHER, 100, 800, "work>read", INDEXER);
    waits(UI, 101, 801, "work>pthread_mutex_lock", OTHER);
    assert_findings("");
}

/* Twenty requests. The tenth takes longer to answer, or to make. */
static void converse(int64_t reply_ms, int64_t late_reply_ms, int64_t late_request_ms)
{
    cast(UI, "ui");
    cast(SERVER, "server");
    for (int64_t i = 0, ms = 5; i < 20; i++) {
        const int64_t asked_ms = ms + 12 + (i == 10 ? late_request_ms : 0);
        const int64_t answered_ms = asked_ms + reply_ms + (i == 10 ? late_reply_ms : 0);
        waits(UI, ms + 1, ms + 11, ASLEEP, BY_TIMER);
        waits(SERVER, ms + 1, asked_ms, "serve>recv", UI);
        waits(UI, asked_ms + 1, answered_ms, RECEIVING, SERVER);
        ms = answered_ms;
    }
}

TEST(a_late_reply_is_a_stall)
{
    converse(2, 300, 0);
    assert_findings("stall 301: `ui` waited 301 ms in `ask`. It was woken by `server`, which spent "
                    "that time running.");
}

TEST(a_late_request_is_none)
{
    converse(2, 0, 300);
    assert_findings("");
}

TEST(replies_that_all_take_as_long_are_none)
{
    converse(80, 0, 0);
    assert_findings("");
}

TEST(a_command_s_output_is_no_stall)
{
    ui_is_held("substitute>read", COMMAND);
    cast_between(COMMAND, "command", 450, 900);
    assert_findings("");
}

TEST(without_wake_ups_only_a_coincidence_is_told)
{
    ui_is_held(NULL, BY_NOBODY);
    indexer_works();
    assert_findings("stall 300: `ui` waited 300 ms, where 9 ms is usual. No wake-up tells why, but "
                    "`indexer` set to work just then, and spent that time in `rebuild`.");
}

TEST(without_wake_ups_an_always_busy_thread_explains_nothing)
{
    ui_is_held(NULL, BY_NOBODY);
    cast(OTHER, "decoy");
    assert_findings("");
}

TEST(a_stall_may_outlast_the_trace)
{
    cast(UI, "ui");
    cast(INDEXER, "indexer");
    ticks(UI, 10, 500);
    waits(UI, 500, NEVER, LOCKING, BY_NOBODY);
    waits(INDEXER, 1, 495, "pause>nanosleep", BY_TIMER);
    waits(INDEXER, 505, NEVER, LOCKING, BY_NOBODY);
    assert_contains(findings_between(0, NEVER),
                    "`ui` waited 1.5 s, where 9 ms is usual, and was still waiting when it was "
                    "last seen. No wake-up tells why, but `indexer` stopped just then too");
}

static void hangs(uint32_t tid, int64_t from_ms, const char *stack)
{
    waits(tid, from_ms, NEVER, NULL, BY_NOBODY);
    happens(1999, tid, (KyEvent){.type = KY_EVENT_STILL_WAITING, .ready = {tid}}, stack);
}

TEST(a_deadlock_is_one_finding_with_both_functions)
{
    cast(UI, "ui");
    cast(INDEXER, "indexer");
    waits(UI, 400, 499, "draw>nanosleep", BY_TIMER);
    waits(INDEXER, 400, 501, "pause>nanosleep", BY_TIMER);
    hangs(UI, 500, LOCKING);
    hangs(INDEXER, 505, "rebuild>pthread_mutex_lock");
    assert_findings("stall 2995: `ui` waited 1.5 s in `lookup`, and was still waiting when it was "
                    "last seen, and waits elsewhere lost 1.5 s more. No wake-up tells why, but "
                    "`indexer` stopped just then too, and spent that time waiting in `rebuild`.");
}

TEST(workers_that_still_queue_behind_an_idle_leader_are_idle)
{
    cast(UI, "worker");
    cast(INDEXER, "worker");
    hangs(UI, 500, "take>pthread_mutex_lock");
    hangs(INDEXER, 499, "take>read");
    assert_findings("");
}

TEST(windows_tells_locks_and_idleness_by_reason_and_by_stack)
{
    enum { WR_RESOURCE = 27, WR_ALERT_BY_THREAD_ID = 37, WR_LPC_REPLY = 17 };
    play_on_windows();
    cast(UI, "ui");
    cast(OTHER, "other");
    cast(INDEXER, "indexer");
    waits_because(UI, 100, 400, WR_ALERT_BY_THREAD_ID, "paint>RtlEnterCriticalSection", INDEXER);
    waits_because(UI, 500, 700, WR_RESOURCE, NULL, BY_NOBODY);
    waits_because(UI, 800, 1200, KY_WAIT_QUEUE, NULL, INDEXER);
    waits_because(OTHER, 100, 900, WR_LPC_REPLY, NULL, BY_NOBODY);
    waits_because(OTHER, 1000, 1900, KY_WAIT_EXECUTIVE, NULL, BY_NOBODY);
    assert_findings("stall 300: `ui` waited 300 ms in `paint`. It was woken by `indexer`, which "
                    "spent that time running.|stall 200: `ui` waited 200 ms for a lock. The trace "
                    "does not tell who woke it.");
}

static void requests(uint32_t tid, KyDiskOp op, int64_t from_ms, int64_t to_ms, uint32_t bytes)
{
    happens(to_ms, tid,
            (KyEvent){.type = KY_EVENT_DISK_IO,
                      .disk_io = {op, tid, tid, .bytes = bytes,
                                  .duration_ticks = TICKS(to_ms - from_ms)}},
            NULL);
}

static void calls(uint32_t tid, KyFileOp op, int64_t from_ms, int64_t to_ms, const char *path)
{
    happens(to_ms, tid,
            (KyEvent){.type = KY_EVENT_FILE_IO,
                      .file_io = {op, tid, tid, 0, 4096, 0, TICKS(to_ms - from_ms), path}},
            "store>write");
}

/* Windows tells no storage from other waits, so that only requests show it. */
static void server_is_blocked(int64_t from_ms, int64_t to_ms)
{
    play_on_windows();
    cast(SERVER, "server");
    waits_because(SERVER, from_ms, to_ms, KY_WAIT_EXECUTIVE, NULL, BY_TIMER);
}

TEST(overlapping_requests_count_once_and_write_back_not_at_all)
{
    server_is_blocked(100, 400);
    cast(COMMAND, "backup");
    ticks(COMMAND, 10, 1000);
    for (int64_t i = 0; i < 3; i++)
        requests(SERVER, KY_DISK_READ, 100 + 50 * i, 300 + 50 * i, 4096);
    requests(COMMAND, KY_DISK_WRITE, 50, 900, 80000000);
    assert_findings("slow-disk 300: `server` waited 300 ms to read from disk: 3 waits of up to 200 "
                    "ms. Meanwhile `backup` kept the disk busy with 80 MB.");
}

TEST(a_fault_s_read_is_not_also_a_slow_disk)
{
    server_is_blocked(100, 400);
    happens(
        1, SERVER,
        (KyEvent){.type = KY_EVENT_FILE_NAME, .file_name = {KY_PHASE_START, 1, "C:\\pagefile.sys"}},
        NULL);
    requests(SERVER, KY_DISK_READ, 101, 399, 4096);
    happens(400, SERVER,
            (KyEvent){.type = KY_EVENT_HARD_FAULT,
                      .hard_fault = {TICKS(100), 0x1000, 0, 1, SERVER, 4096}},
            "scan");
    assert_findings("hard-faults 300: `server` waited 300 ms for hard faults in `scan`. That was "
                    "on the page file.");
}

TEST(many_flushes_count_and_a_few_or_cached_calls_do_not)
{
    cast(SERVER, "server");
    cast(COMMAND, "editor");
    for (int64_t ms = 100; ms < 600; ms += 10) {
        waits(SERVER, ms + 1, ms + 4, "store>fsync;io_schedule", BY_TIMER);
        calls(SERVER, KY_FILE_FLUSH, ms, ms + 5, "/log");
    }
    for (int64_t ms = 10; ms < 1900; ms += 100) {
        waits(COMMAND, ms, ms + 8, "store>fsync;io_schedule", BY_TIMER);
        calls(COMMAND, KY_FILE_FLUSH, ms, ms + 9, "/text");
        calls(COMMAND, KY_FILE_READ, ms + 10, ms + 90, "/cached");
    }
    assert_findings("slow-fsync 250: `server` waited 250 ms for fsync in `store`: 50 waits of up "
                    "to 5 ms. That was on `/log`.");
    assert_string_equal(findings_between(550, 2000), "");
}

TEST(the_work_of_making_requests_counts_with_their_waits)
{
    cast(SERVER, "server");
    waits(SERVER, 1, 1000, ASLEEP, BY_TIMER);
    for (int64_t ms = 1000; ms < 1500; ms += 10)
        waits(SERVER, ms + 6, ms + 10, "store>fsync;io_schedule", BY_TIMER);
    waits(SERVER, 1501, NEVER, ASLEEP, BY_TIMER);
    const char *found = findings_between(0, NEVER);
    assert_contains(found, "`server` waited 200 ms for fsync");
    assert_in_range(strtol(found + strlen("slow-fsync "), NULL, 10), 290, 310);
}

TEST(counters_tell_of_a_slow_disk_and_of_faults)
{
    static const KyCounterSeries series[] = {{1, .path = "\\PhysicalDisk(sda)\\Avg. Disk sec/Read"},
                                             {2, .path = "\\PhysicalDisk(sda)\\Disk Reads/sec"},
                                             {3, .path = "\\Process(java)\\Hard Faults/sec"}};
    static const KyCounterValue values[][3] = {{{1, 0.05}, {2, 10}, {3, 5}},
                                               {{1, 0.001}, {2, 900}, {3, 3000}}};
    happens(0, 0, (KyEvent){.type = KY_EVENT_COUNTER_SERIES, .batch = {0, 3, .items = series}},
            NULL);
    for (int64_t i = 0; i < 2; i++)
        happens(1000 * (i + 1), 0,
                (KyEvent){.type = KY_EVENT_COUNTER_VALUES,
                          .batch = {TICKS(1000), 3, .items = values[i]}},
                NULL);
    assert_findings(
        "slow-disk 500: Disk `sda` was slow for 1 s, with requests that took up to 50 ms on "
        "average.|hard-faults 300: `java` had 3000 hard faults in 1 s, up to 3000 a second.");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        PLAY_TEST(a_wait_for_a_lock_names_both_sides_and_keeps_to_the_range),
        PLAY_TEST(a_wait_that_a_loss_cuts_is_known_by_the_unlock_that_ends_it),
        PLAY_TEST(a_chain_is_told_once_from_its_victim),
        PLAY_TEST(a_chain_that_comes_back_to_its_victim_ends),
        PLAY_TEST(a_waker_may_have_had_no_processor),
        PLAY_TEST(a_flush_with_a_lock_held_is_one_finding),
        PLAY_TEST(those_that_queue_for_one_lock_are_told_by_the_first),
        PLAY_TEST(short_waits_for_a_lock_count_where_they_are_dense),
        PLAY_TEST(sleeps_timeouts_joins_and_event_loops_are_no_stalls),
        PLAY_TEST(a_condition_stalls_a_thread_that_usually_waits_elsewhere),
        PLAY_TEST(a_worker_is_idle_while_its_producer_is_busy),
        PLAY_TEST(a_pool_whose_jobs_sleep_is_idle_when_they_run_out),
        PLAY_TEST(workers_that_queue_behind_one_that_waits_for_work_are_idle),
        PLAY_TEST(a_late_reply_is_a_stall),
        PLAY_TEST(a_late_request_is_none),
        PLAY_TEST(replies_that_all_take_as_long_are_none),
        PLAY_TEST(a_command_s_output_is_no_stall),
        PLAY_TEST(without_wake_ups_only_a_coincidence_is_told),
        PLAY_TEST(without_wake_ups_an_always_busy_thread_explains_nothing),
        PLAY_TEST(a_stall_may_outlast_the_trace),
        PLAY_TEST(a_deadlock_is_one_finding_with_both_functions),
        PLAY_TEST(workers_that_still_queue_behind_an_idle_leader_are_idle),
        PLAY_TEST(windows_tells_locks_and_idleness_by_reason_and_by_stack),
        PLAY_TEST(overlapping_requests_count_once_and_write_back_not_at_all),
        PLAY_TEST(a_fault_s_read_is_not_also_a_slow_disk),
        PLAY_TEST(many_flushes_count_and_a_few_or_cached_calls_do_not),
        PLAY_TEST(the_work_of_making_requests_counts_with_their_waits),
        PLAY_TEST(counters_tell_of_a_slow_disk_and_of_faults),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
