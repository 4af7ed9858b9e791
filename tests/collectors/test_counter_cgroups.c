/* The Cgroup object, on both versions of control groups. */
#include <math.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "tests/collectors/fake_machine.h"

#define JOB(counter) "\\Cgroup(/a.slice/job)\\" counter
#define V2 "sys/fs/cgroup/a.slice/job"
#define V1(controller) "sys/fs/cgroup/" controller "/a.slice/job"

static FakeMachine *with_version_2(void)
{
    FakeMachine *machine = fake_new();
    fake_files(machine, "proc/self",
               "mountinfo=35 24 0:30 / /sys/fs/cgroup rw shared:9 - cgroup2 cgroup2 rw,nsdelegate");
    return machine;
}

/* As in a container with no cgroup namespace, and with systemd's empty version 2 beside it. */
static FakeMachine *with_version_1(void)
{
    FakeMachine *machine = fake_new();
    fake_write(machine, "proc/self/mountinfo",
               "1 0 0:1 /docker/7 /sys/fs/cgroup/cpuset ro - cgroup cgroup rw,cpuset\n"
               "2 0 0:2 /docker/7 /sys/fs/cgroup/cpu,cpuacct ro - cgroup cgroup rw,cpu,cpuacct\n"
               "3 0 0:3 /docker/7 /sys/fs/cgroup/memory ro - cgroup cgroup rw,memory\n"
               "4 0 0:4 /docker/7 /sys/fs/cgroup/blkio ro - cgroup cgroup rw,blkio\n"
               "5 0 0:5 / /sys/fs/cgroup/unified rw - cgroup2 cgroup2 rw\n");
    return machine;
}

/* In each second it runs for 20 ms of all ten periods, and is held back for the rest of nine. */
static void throttle(FakeMachine *machine, int version, int seconds)
{
    if (version == 2) {
        fake_write(machine, V2 "/cpu.stat",
                   "usage_usec %d\nuser_usec %d\nsystem_usec %d\nnr_periods %d\nnr_throttled %d\n"
                   "throttled_usec %d\nnr_bursts 0\n",
                   seconds * 200000, seconds * 150000, seconds * 50000, seconds * 10, seconds * 9,
                   seconds * 720000);
        return;
    }
    fake_write(machine, V1("cpu,cpuacct") "/cpuacct.usage", "%lld\n", seconds * 200000000LL);
    fake_write(machine, V1("cpu,cpuacct") "/cpuacct.stat", "user %d\nsystem %d\n", seconds * 15,
               seconds * 5);
    fake_write(machine, V1("cpu,cpuacct") "/cpu.stat",
               "nr_periods %d\nnr_throttled %d\nthrottled_time %lld\n", seconds * 10, seconds * 9,
               seconds * 720000000LL);
    fake_write(machine, V1("unified") "/cpu.stat", "usage_usec 0\n");
}

static void set_quota(FakeMachine *machine, int version, const char *quota)
{
    if (version == 2) {
        fake_write(machine, V2 "/cpu.max", "%s 100000\n", quota ? quota : "max");
        return;
    }
    fake_write(machine, V1("cpu,cpuacct") "/cpu.cfs_quota_us", "%s\n", quota ? quota : "-1");
    fake_write(machine, V1("cpu,cpuacct") "/cpu.cfs_period_us", "100000\n");
}

static FakeMachine *throttled_for_a_second(int version, const char *quota, const char *path)
{
    FakeMachine *machine = version == 2 ? with_version_2() : with_version_1();
    set_quota(machine, version, quota);
    throttle(machine, version, 50);
    fake_start(machine, false, path);
    throttle(machine, version, 51);
    fake_step(machine, 1000);
    return machine;
}

TEST(case_19_use_against_quota_and_throttled_time)
{
    for (int version = 1; version <= 2; version++) {
        FakeMachine *machine = throttled_for_a_second(version, "20000", JOB("*"));
        assert_value(machine, JOB("% Processor Time"), 20);
        assert_value(machine, JOB("% User Time"), 15);
        assert_value(machine, JOB("% Privileged Time"), 5);
        assert_value(machine, JOB("% Processor Quota"), 20);
        assert_value(machine, JOB("% Processor Quota Used"), 100);
        assert_value(machine, JOB("% Throttled Time"), 72);
        assert_value(machine, JOB("% Throttled Periods"), 90);
        assert_absent(machine, JOB("Memory Bytes"));
        fake_free(machine);
    }
}

TEST(a_quota_can_come_change_and_go)
{
    for (int version = 1; version <= 2; version++) {
        const char *path = JOB("% Processor Quota Used");
        FakeMachine *machine = throttled_for_a_second(version, NULL, path);
        assert_absent(machine, path);

        static const struct {
            const char *quota;
            double percent;
        } steps[] = {{"80000", NAN}, {"80000", 25}, {"40000", NAN}, {"40000", 50}, {NULL, NAN}};
        for (int i = 0; i < (int)KY_COUNT_OF(steps); i++) {
            set_quota(machine, version, steps[i].quota);
            throttle(machine, version, 52 + i);
            fake_step(machine, 1000);
            if (isnan(steps[i].percent))
                assert_gap(machine, path);
            else
                assert_value(machine, path, steps[i].percent);
        }
        fake_free(machine);
    }
}

TEST(quotas_alone_are_read_only_where_there_are_some)
{
    for (int version = 1; version <= 2; version++) {
        FakeMachine *machine =
            throttled_for_a_second(version, NULL, "\\Cgroup(*)\\% Throttled Time");
        assert_int_equal(ky_live_series_count(machine->live), 0);
        set_quota(machine, version, "20000");
        for (int seconds = 52; seconds <= 53; seconds++) {
            throttle(machine, version, seconds);
            fake_step(machine, 1000);
        }
        assert_instances(machine, "/a.slice/job");
        assert_value(machine, JOB("% Throttled Time"), 72);
        fake_free(machine);
    }
}

TEST(among_many_groups_quotas_are_looked_for_less_often)
{
    FakeMachine *machine = with_version_2();
    for (int i = 0; i < 400; i++) {
        char *folder = ky_strdup_printf("sys/fs/cgroup/%d", i);
        fake_files(machine, folder, "cpu.max=max 100000");
        free(folder);
    }
    fake_start(machine, false, "\\Cgroup(*)\\% Processor Quota");
    set_quota(machine, 2, "20000");
    fake_step(machine, 1000);
    assert_absent(machine, JOB("% Processor Quota"));
    fake_step(machine, 3000);
    assert_value(machine, JOB("% Processor Quota"), 20);
    fake_free(machine);
}

TEST(a_wildcard_follows_groups_and_names_each_once)
{
    FakeMachine *machine = with_version_1();
    fake_files(machine, "sys/fs/cgroup/cpu,cpuacct", "cpuacct.usage=0", "b/cpuacct.usage=0");
    fake_files(machine, "sys/fs/cgroup/unified", "cpu.stat=usage_usec 0",
               "b/cpu.stat=usage_usec 0");
    fake_start(machine, false, "/cgroup(*)/% processor time");
    assert_instances(machine, "/,/b");
    fake_files(machine, "sys/fs/cgroup/unified", "b/x\\x2dy (z)/cpu.stat=usage_usec 0");
    fake_step(machine, 1000);
    assert_instances(machine, "/,/b,/b/x\\x2dy (z)");
    fake_free(machine);
}

TEST(only_the_branches_that_can_be_selected_are_walked)
{
    FakeMachine *machine = with_version_2();
    fake_files(machine, "sys/fs/cgroup", "a.slice/job/pids.current=1",
               "b.slice/job/pids.current=2");
    const int watcher = inotify_init1(IN_NONBLOCK);
    char *other = ky_strdup_printf("%s/sys/fs/cgroup/b.slice", machine->root);
    assert_true(inotify_add_watch(watcher, other, IN_OPEN) >= 0);
    char events[1024];
    fake_start(machine, false, "/cgroup(/A.slice/j*)/threads");
    assert_instances(machine, "/a.slice/job");
    assert_true(read(watcher, events, sizeof events) < 0);

    fake_select(machine, "/cgroup(*/job)/threads");
    fake_step(machine, 1000);
    assert_instances(machine, "/a.slice/job,/b.slice/job");
    assert_true(read(watcher, events, sizeof events) > 0);
    close(watcher);
    free(other);
    fake_free(machine);
}

TEST(memory_is_measured_against_its_limit)
{
    for (int version = 1; version <= 2; version++) {
        FakeMachine *machine = version == 2 ? with_version_2() : with_version_1();
        if (version == 2)
            fake_files(machine, V2, "memory.current=3000", "memory.max=4000",
                       "memory.swap.current=7",
                       "memory.stat=anon_thp 9\nanon 1000\nfile 2000\nfile_mapped 9",
                       "memory.events=low 0\nmax 5\noom 3\noom_kill 2", "../memory.max=max");
        else
            fake_files(machine, V1("memory"), "memory.usage_in_bytes=3000",
                       "memory.limit_in_bytes=4000",
                       "memory.stat=rss 9\ntotal_cache 2000\ntotal_rss 1000\ntotal_swap 7",
                       "memory.oom_control=oom_kill_disable 0\nunder_oom 0\noom_kill 2",
                       "memory.failcnt=5", "../memory.limit_in_bytes=9223372036854771712");
        fake_start(machine, false, "\\Cgroup(*)\\*");
        fake_files(machine, version == 2 ? V2 : V1("memory"),
                   version == 2 ? "memory.events=max 8\noom_kill 2" : "memory.failcnt=8");
        fake_step(machine, 1000);
        assert_value(machine, JOB("% Memory Limit Used"), 75);
        assert_value(machine, JOB("Anonymous Bytes"), 1000);
        assert_value(machine, JOB("Cache Bytes"), 2000);
        assert_value(machine, JOB("Swap Bytes"), 7);
        assert_value(machine, JOB("Memory Limit Hits/sec"), 3);
        assert_value(machine, JOB("Out of Memory Kills"), 2);
        assert_absent(machine, "\\Cgroup(/a.slice)\\Memory Limit Bytes");
        fake_free(machine);
    }
}

/* Writes of 1000 bytes, to the volume 253:0 on the drive 8:0, and half as many to 8:16. */
static void write_io(FakeMachine *machine, int version, int count)
{
    if (version == 2) {
        fake_write(
            machine, V2 "/io.stat",
            "253:0 rbytes=0 wbytes=%d rios=0 wios=%d dbytes=0 dios=0\n"
            "8:16 rbytes=0 wbytes=%d rios=0 wios=%d\n8:0 rbytes=0 wbytes=%d rios=0 wios=%d\n",
            count * 1000, count, count * 500, count / 2, count * 1000, count);
        fake_files(machine, V2, "io.max=8:0 rbps=max wbps=400000 riops=max wiops=max");
        return;
    }
    for (int size = 1; size <= 1000; size *= 1000)
        fake_write(
            machine,
            size == 1 ? V1("blkio") "/blkio.throttle.io_serviced_recursive"
                      : V1("blkio") "/blkio.throttle.io_service_bytes_recursive",
            "253:0 Write %d\n8:16 Write %d\n8:0 Read 0\n8:0 Write %d\n8:0 Total %d\nTotal 1\n",
            count * size, count * size / 2, count * size, count * size);
    fake_files(machine, V1("blkio"), "blkio.throttle.write_bps_device=8:0 400000",
               "../blkio.throttle.io_service_bytes_recursive=Total 0");
}

TEST(io_counts_once_and_is_measured_against_the_limit_of_its_device)
{
    for (int version = 1; version <= 2; version++) {
        FakeMachine *machine = version == 2 ? with_version_2() : with_version_1();
        fake_files(machine, "sys/dev/block", "8:0/device/model=a", "8:16/device/model=b",
                   "253:0/dm/name=c");
        write_io(machine, version, 10);
        fake_start(machine, false, "\\Cgroup(*)\\*");
        write_io(machine, version, 110);
        fake_step(machine, 1000);
        assert_value(machine, JOB("Disk Write Bytes/sec"), 150000);
        assert_value(machine, JOB("Disk Writes/sec"), 150);
        assert_value(machine, JOB("Disk Read Bytes/sec"), 0);
        assert_value(machine, JOB("% Write Bytes Limit Used"), 25);
        assert_absent(machine, JOB("% Read Bytes Limit Used"));
        assert_absent(machine, "\\Cgroup(/a.slice)\\Disk Write Bytes/sec");
        fake_free(machine);
    }
}

TEST(stalls_and_threads_are_read)
{
    FakeMachine *machine = with_version_2();
    fake_files(machine, V2, "pids.current=3", "pids.max=max",
               "io.pressure=some avg10=9.00 total=1000000\nfull total=5");
    fake_start(machine, false, JOB("*"));
    fake_files(machine, V2, "io.pressure=some avg10=9.00 total=1300000\nfull total=6");
    fake_step(machine, 1000);
    assert_value(machine, JOB("% IO Stalled Time"), 30);
    assert_value(machine, JOB("Threads"), 3);
    assert_int_equal(ky_live_series_count(machine->live), 2);

    /* The kernel's clock and ours are not read at quite one moment. */
    fake_files(machine, V2, "io.pressure=some total=2310000");
    fake_step(machine, 1000);
    assert_value(machine, JOB("% IO Stalled Time"), 100);
    fake_free(machine);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(case_19_use_against_quota_and_throttled_time),
        cmocka_unit_test(a_quota_can_come_change_and_go),
        cmocka_unit_test(quotas_alone_are_read_only_where_there_are_some),
        cmocka_unit_test(among_many_groups_quotas_are_looked_for_less_often),
        cmocka_unit_test(a_wildcard_follows_groups_and_names_each_once),
        cmocka_unit_test(only_the_branches_that_can_be_selected_are_walked),
        cmocka_unit_test(memory_is_measured_against_its_limit),
        cmocka_unit_test(io_counts_once_and_is_measured_against_the_limit_of_its_device),
        cmocka_unit_test(stalls_and_threads_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
