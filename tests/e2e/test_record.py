"""`kymo record` on the real kernel, checked against its accounting and the outside validator."""

import os
import shutil
import signal
import struct
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import kymotest
import rawetl
from kymotest import AS_NOBODY, KYMO, WORKLOADS
from readings import thread_ids, thread_seconds

OUTSIDE = 0x40000000
SPIN = WORKLOADS / "spin"
PINGPONG = WORKLOADS / "pingpong"
TRACE = "t.etl"


def figures_by_tid(output):
    rows = [line.split() for line in output.splitlines() if line != "ready"]
    return {int(tid): float(figure) for tid, figure in rows}


def stolen_ms():
    return 10 * int(Path("/proc/stat").read_text().split()[8])


class Recording(kymotest.Case):
    def setUp(self):
        super().setUp()
        self.require_root()

    def record(self, *arguments, status=0):
        stolen_before_ms = stolen_ms()
        result = self.kymo("record", "-o", TRACE, "--force", *arguments, status=status)
        self.stolen_ms = stolen_ms() - stolen_before_ms
        self.summary = self.etlcheck(TRACE)
        self.assertEqual(self.summary["stack_events_unmatched"], 0)
        return result

    def weights(self, *query):
        rows = self.report(TRACE, "cpu-sampled", "--by", "tid", *query)
        return Counter({row["tid"]: row["weight_ms"] for row in rows})

    def assert_cpu(self, measured, truth):
        """Within 10%. A trace also counts the time that a hypervisor took from a running thread."""
        self.assertTrue(truth)
        for tid, cpu_ms in truth.items():
            self.assertGreater(measured[tid], 0.9 * cpu_ms, f"thread {tid}")
            self.assertLess(measured[tid], 1.1 * cpu_ms + self.stolen_ms, f"thread {tid}")

    def threads(self):
        return {row["tid"]: row for row in self.report(TRACE, "threads")}

    def thread_cpu(self):
        return {tid: row["cpu_ms"] for tid, row in self.threads().items()}

    def named(self, name):
        return self.report(TRACE, "processes", "--where", f"process = {name}")

    @kymotest.despite_the_host
    def test_sampled_weight_matches_the_kernels_accounting(self):
        result = self.record("--", SPIN, 2, "heavy=60", "light=30")
        truth = figures_by_tid(result.stdout)
        self.assert_cpu(self.weights(), truth)
        threads = self.threads()
        self.assertEqual([threads[tid]["thread"] for tid in truth], ["heavy", "light"])
        (process,) = self.named("spin")
        self.assertEqual(process["command"], f"{SPIN} 2 heavy=60 light=30")
        self.assertEqual(process["exit_code"], 0)

        rows = self.report(TRACE, "cpu-sampled", "--by", "stack", "--where", "thread = heavy")
        chained = sum(row["count"] for row in rows if ";burn_until" in row["stack"])
        self.assertGreater(chained, 0.7 * sum(row["count"] for row in rows))
        info = self.info(TRACE)
        self.assertEqual((info["stop_reason"], info["complete"]), ("command", True))
        self.assertEqual(info["samples"], self.summary["samples"])
        self.assertEqual((self.folder / TRACE).stat().st_mode & 0o777, 0o600)

    def test_a_frame_is_the_offset_that_the_binarys_symbols_give(self):
        subprocess.run(["strip", SPIN, "-o", self.folder / "spin"], check=True)
        self.record("--", "./spin", 0.5, "hot=100")
        query = ["--by", "function", "--where", "thread = hot", "--sort", "count", "--top", "1"]
        (hottest,) = self.report(TRACE, "cpu-sampled", *query)
        module, offset = hottest["function"].split("+")
        where = self.finish(self.start("addr2line", "-f", "-e", SPIN, offset)).stdout
        self.assertEqual((module, where.split()[0]), ("spin", "burn_until"))

    @kymotest.despite_the_host
    def test_switches_give_cpu_time_in_both_details(self):
        for detail in ("light", "verbose"):
            options = ["--profile", "waits", "--detail", detail]
            result = self.record(*options, "--", SPIN, 1, "a=50", "b=25")
            self.assert_cpu(self.thread_cpu(), figures_by_tid(result.stdout))
            self.assertEqual(self.summary["samples"], 0)
            self.assertEqual(self.summary["stack_events"] > 0, detail == "verbose")

    @kymotest.despite_the_host
    def test_light_switches_beside_samples_know_threads_that_never_sleep(self):
        options = ["--profile", "cpu,waits", "--detail", "light"]
        result = self.record(*options, "--", SPIN, 0.7, "a=100", "b=25")
        self.assert_cpu(self.thread_cpu(), figures_by_tid(result.stdout))

        script = "import _thread, time\nfor _ in range(200):\n"
        script += " _thread.start_new_thread(int, ()); time.sleep(0.001)"
        self.record(*options, "--", sys.executable, "-c", script)
        arrivals, ended = set(), set()
        checker = rawetl.load_checker(self.shared("tools/etlcheck"))
        for record, _ in rawetl.records(checker, self.folder / TRACE):
            if record.hook == rawetl.SWITCH:
                new_tid, old_tid, state = struct.unpack_from("<II6xB", record.payload)
                arrivals.add(new_tid)
                ended |= {old_tid} if state == 4 else set()
        self.assertGreater(len(ended & arrivals), 190)

    @kymotest.despite_the_host
    def test_every_sleep_has_its_switch_its_wake_up_and_its_stack(self):
        result = self.record("--profile", "waits", "--", PINGPONG, 0.5, 1000)
        pong, sleep_count = list(figures_by_tid(result.stdout).items())[1]
        counts = Counter()
        checker = rawetl.load_checker(self.shared("tools/etlcheck"))
        for record, _ in rawetl.records(checker, self.folder / TRACE):
            if record.hook == rawetl.SWITCH:
                _, old_tid, state = struct.unpack_from("<II6xB", record.payload)
                counts["sleeps"] += old_tid == pong and state == 5
            elif record.hook == rawetl.READY:
                counts["wake-ups"] += struct.unpack_from("<I", record.payload)[0] == pong
            elif record.hook == rawetl.STACK:
                counts["stacks"] += struct.unpack_from("<12xI", record.payload)[0] == pong
        self.assertGreater(sleep_count, 50)
        self.assertAlmostEqual(counts["sleeps"], sleep_count, delta=2)
        self.assertAlmostEqual(counts["wake-ups"], sleep_count, delta=sleep_count * 0.05)
        self.assertGreater(counts["stacks"], sleep_count * 0.95)

    @kymotest.despite_the_host
    def test_a_duration_ends_the_file_and_leaves_the_command_running(self):
        info = f"'{KYMO}' info {TRACE} --format json"
        await_end = f"until {info} | grep -q '\"complete\": *true'; do sleep 0.1; done"
        script = f"sleep 1.5; {await_end}; {info}; exit 7"
        result = self.record(
            "--duration", "1.5s", "--note", "a\nb", "--", "sh", "-c", script, status=7
        )
        info = kymotest.strict_json(result.stdout)
        self.assertEqual((info["complete"], info["stop_reason"]), (True, "duration"))
        self.assertEqual(info["note"], "a\nb")
        self.assertAlmostEqual(self.summary["duration_s"], 1.5, delta=0.25)
        self.assertEqual(info["system"]["host"], os.uname().nodename)
        path = "\\Processor(_Total)\\% Processor Time"
        readings = self.report(TRACE, "counters", "--where", f"path = {path}")
        self.assertEqual([round(row["time_ms"] / 500) for row in readings], [2, 3])
        self.assertNotIn("late_records", [row["name"] for row in self.report(TRACE, "diagnostics")])

    def test_a_size_limit_is_never_passed(self):
        self.spin(30, 0, program=[PINGPONG])
        self.record("--profile", "waits", "--max-size", "2MB")
        self.assertEqual(self.info(TRACE)["stop_reason"], "size")
        self.assertLessEqual((self.folder / TRACE).stat().st_size, 2_000_000)

    def test_one_process_is_traced_until_it_ends(self):
        self.spin(30, "bystander=50")
        target = self.spin(120, "target=50")
        recorder = self.start_recording("-o", TRACE, "--pid", target.pid)
        tid = thread_ids(target.pid)["target"]
        enough = thread_seconds(target.pid, tid) + 0.3
        self.wait_until(lambda: thread_seconds(target.pid, tid) > enough, "the target to work")
        target.kill()
        self.finish(recorder)
        self.assertEqual(self.etlcheck(TRACE)["stack_events_unmatched"], 0)
        rows = self.report(TRACE, "cpu-sampled", "--by", "thread", "--where", "thread != spin")
        self.assertEqual([row["thread"] for row in rows], ["target"])
        self.assertEqual(self.info(TRACE)["stop_reason"], "process")

    def test_a_thread_or_a_dead_process_cannot_be_traced(self):
        target = self.spin(30, "thread=1")
        thread = max(int(task.name) for task in Path(f"/proc/{target.pid}/task").iterdir())
        self.assert_refused(1, "no process has that id", "record", "--pid", thread)
        target.kill()
        os.waitid(os.P_PID, target.pid, os.WEXITED | os.WNOWAIT)
        self.assert_refused(1, "no process has that id", "record", "--pid", target.pid)

    def test_a_setuid_program_is_one_process(self):
        place = self.mount_tmpfs("4m")
        program = shutil.copy(SPIN, place)
        os.chown(program, 65534, 65534)
        os.chmod(program, 0o4755)
        result = self.record("--", program, 0.6, "raised=80")
        self.assert_cpu(self.weights(), figures_by_tid(result.stdout))
        (process,) = self.named("spin")
        self.assertEqual(process["command"], f"{program} 0.6 raised=80")
        self.assertGreater(process["end_ms"] - process["start_ms"], 600)

    def test_a_time_namespace_loses_no_samples(self):
        for offsets in (["--monotonic=100", "--boottime=300"], ["--monotonic=-2", "--boottime=-5"]):
            self.program = ["unshare", "--time", "--fork", *offsets, KYMO]
            result = self.record("--", SPIN, 0.6, "shifted=80")
            self.assert_cpu(self.weights("--from", "1ms"), figures_by_tid(result.stdout))

    def test_an_exit_code_that_may_not_be_read_is_not_taken_for_0(self):
        self.become_nobody()
        self.program[-2:-1] = ["--inh-caps=+perfmon", "--ambient-caps=+perfmon"]
        recorder = self.start_recording("-o", TRACE)
        zombie = self.start("sh", "-c", "sleep 0.3; exit 7")
        os.waitid(os.P_PID, zombie.pid, os.WEXITED | os.WNOWAIT)
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        (row,) = self.report(TRACE, "processes", "--where", f"pid = {zombie.pid}")
        self.assertIsNone(row["exit_code"])

    def test_tight_limits_are_told_starve_nothing_and_are_not_changed_for_the_command(self):
        self.become_nobody()
        self.program[:0] = ["prlimit", "--memlock=0", "--nofile=100:200"]
        script = "for i in $(seq 220); do sleep 2 & done; wait; ulimit -n"
        result = self.record("--buffer-size=64MiB", "--interval=0.1", "--", "sh", "-c", script)
        self.assertEqual(result.stdout, "100\n")
        self.assertRegex(result.stderr, "ulimit -l|refused perf events")
        rows = self.report(TRACE, "counters", "--where", "counter = In Use Bytes")
        self.assertGreater(len(rows), 8)
        self.assertNotIn(None, [row["value"] for row in rows])

    def test_case_1_hostile_names_keep_their_figures_and_are_escaped(self):
        for name, shown in ((b"a) R 1 (b", "a) R 1 (b"), (b"x\ny\xffz", "x\ny\\xffz")):
            program = os.fsencode(self.folder) + b"/" + name
            shutil.copy(SPIN, program)
            earlier = self.spin(30, "earlier=1", program=[program])
            result = self.record("--", program, 0.6, "worker=80")
            self.assert_cpu(self.weights(), figures_by_tid(result.stdout))
            rows = [row for row in self.report(TRACE, "processes") if row["process"] == shown]
            self.assertEqual(len(rows), 2)
            self.assertIn(earlier.pid, [row["pid"] for row in rows])
            images = self.report(TRACE, "images")
            self.assertEqual(sum(row["module"] == shown for row in images), 2)
            self.assertIn(
                shown.replace("\n", "\\n"), self.kymo("report", TRACE, "processes").stdout
            )

    def test_case_2_a_reused_pid_is_two_processes(self):
        again = "echo 4999 > /proc/sys/kernel/ns_last_pid"
        self.record("--", "sh", "-c", f"{again}; {SPIN} 0.3 a=90; {again}; sleep 0.2; true")
        rows = self.report(TRACE, "processes", "--where", "pid = 5000", "--sort", "start_ms")
        self.assertEqual([row["process"] for row in rows], ["spin", "sleep"])
        self.assertLessEqual(rows[0]["end_ms"], rows[1]["start_ms"])
        self.assertGreater(rows[0]["cpu_ms"], 10 * rows[1]["cpu_ms"])

    def test_case_3_an_exec_gives_a_new_name_and_images_from_then_on(self):
        busy = "i=0; while [ $i -lt 60000 ]; do i=$((i+1)); done"
        self.record("--", "bash", "-c", f"{busy}; exec {SPIN} 0.3 after=90")
        (process,) = self.named("spin")
        own = ["--where", f"pid = {process['pid']}"]
        self.assertEqual(len(self.report(TRACE, "processes", *own)), 1)
        query = ["--by", "process,module", "--columns", "time_ms:min,time_ms:max", *own]
        rows = {
            (row["process"], row["module"]): row
            for row in self.report(TRACE, "cpu-sampled", *query)
        }
        self.assertLess(rows["bash", "bash"]["time_ms:max"], rows["spin", "spin"]["time_ms:min"])
        self.assertFalse({("bash", "spin"), ("spin", "bash")} & set(rows))

    def test_case_10_after_a_suspend_there_is_a_gap_and_then_right_values(self):
        self.env["LD_PRELOAD"] = str(WORKLOADS / "libfake_suspend.so")
        self.env["ASAN_OPTIONS"] = "verify_asan_link_order=0"
        script = f"sleep 0.5; touch suspended; sleep 0.5; {SPIN} 1 awake=60"
        result = self.record("--interval", "200ms", "--", "env", "LD_PRELOAD=", "sh", "-c", script)
        self.assert_cpu(self.weights("--from", "1h"), figures_by_tid(result.stdout))
        rows = self.report(TRACE, "counters", "--where", "counter = Context Switches/sec")
        woken = [row["value"] for row in rows if row["time_ms"] > 3_600_000]
        self.assertIn("suspends", [row["name"] for row in self.report(TRACE, "diagnostics")])
        self.assertIsNone(woken[0])
        self.assertNotIn(None, woken[1:])

    def test_case_13_a_decimal_comma_does_not_reach_reports(self):
        self.use_german()
        self.record("--duration", "0.3", "--interval", "0.1")
        self.assertAlmostEqual(self.info(TRACE)["duration_s"], 0.3, delta=0.25)
        csv = self.kymo("report", TRACE, "counters", "--columns", "time_ms", "--format", "csv")
        self.assertRegex(csv.stdout, r"^time_ms\r?\n(\d+(\.\d+)?\r?\n)+$")
        self.assertIn(".", csv.stdout)

    def test_case_20_loss_is_counted_and_shown_where_it_happened(self):
        self.spin(30, "a=100", "b=100")
        recorder = self.start_recording("-o", TRACE, "--buffer-size", "8KiB")
        time.sleep(0.7)
        recorder.send_signal(signal.SIGSTOP)
        stopped = time.time()
        time.sleep(0.3)
        resumed = time.time()
        recorder.send_signal(signal.SIGCONT)
        time.sleep(0.7)
        recorder.send_signal(signal.SIGINT)
        self.assertIn("events lost", self.finish(recorder).stderr)

        info = self.info(TRACE)
        self.assertEqual(self.etlcheck(TRACE)["events_lost"], info["events_lost"])
        losses = [row for row in self.report(TRACE, "diagnostics") if row["from_ms"] is not None]
        self.assertEqual(sum(row["count"] for row in losses), info["events_lost"])
        expected = 1000 * min(info["processors"], 2) * (resumed - stopped)
        self.assertGreater(info["events_lost"], expected / 2)
        worst = max(losses, key=lambda row: row["count"])
        start = kymotest.seconds_since_1970(info["start"])
        self.assertAlmostEqual(start + worst["from_ms"] / 1000, stopped, delta=0.2)
        self.assertAlmostEqual(start + worst["to_ms"] / 1000, resumed, delta=0.2)

    def test_case_21_a_killed_recording_opens_with_all_but_its_last_moments(self):
        self.spin(30, "steady=50")
        mounts = Path("/proc/self/mountinfo").read_text()
        recorder = self.start_recording("-o", TRACE, "--profile", "cpu,waits")
        time.sleep(7)
        recorder.kill()
        recorder.wait()
        info = self.info(TRACE)
        self.assertEqual((info["complete"], info["stop_reason"]), (False, None))
        self.assertGreater(info["duration_s"], 5)
        late = self.report(TRACE, "cpu-sampled", "--from", "5s", "--by", "thread")
        self.assertIn("steady", [row["thread"] for row in late])
        self.assertTrue(self.report(TRACE, "counters", "--from", "5s"))
        self.assertIn("incomplete", self.kymo("report", TRACE, "threads").stderr)
        self.assertEqual(Path("/proc/self/mountinfo").read_text(), mounts)

    def test_a_full_disk_is_a_clean_stop_that_says_why(self):
        small = self.mount_tmpfs("1m")
        self.spin(30, 0, program=[PINGPONG])
        result = self.kymo("record", "--profile", "waits", "-o", small / TRACE, status=1)
        self.assertIn("No space left on device", result.stderr)
        self.assertEqual(self.info(small / TRACE)["stop_reason"], "disk-full")
        self.assertGreater(self.etlcheck(small / TRACE)["context_switches"], 100)

    def test_case_25_root_records_everything_and_is_told_nothing(self):
        self.spin(30, "theirs=50", program=[*AS_NOBODY, shutil.copy(SPIN, self.open_folder())])
        result = self.record("--profile", "cpu,waits", "--", PINGPONG, 0.5, 0)
        self.assertNotIn("rights", result.stderr)
        self.assertTrue(self.report(TRACE, "cpu-sampled", "--where", "thread = theirs"))
        self.assertTrue(
            self.report(TRACE, "cpu-sampled", "--where", "module = [kernel]", "--top", 1)
        )
        self.assertEqual(len(self.report(TRACE, "processes", "--where", f"pid = {OUTSIDE}")), 1)
        self.assertEqual(set(self.doctor().values()) - {"yes"}, set())

    def test_case_25_a_user_gets_their_own_processes_and_is_told(self):
        level = Path("/proc/sys/kernel/perf_event_paranoid").read_text().strip()
        if level != "2":
            self.skipTest(f"perf_event_paranoid is {level}, and tests change no setting")
        spin = shutil.copy(SPIN, self.open_folder())
        self.spin(30, "of-root=20")
        self.spin(30, "running=20", program=[*AS_NOBODY, spin])
        self.become_nobody()
        result = self.record("--profile", "cpu,waits", "--", spin, 1.5, "launched=60")
        for told in ("only your own processes", "user mode", "Wake-ups", "kymo doctor"):
            self.assertIn(told, result.stderr)
            self.assertIn(told, self.kymo("info", TRACE).stdout)
        truth = figures_by_tid(result.stdout)
        self.assert_cpu(self.weights(), truth)
        self.assert_cpu(self.thread_cpu(), truth)
        sampled = {row["thread"] for row in self.report(TRACE, "cpu-sampled", "--by", "thread")}
        self.assertEqual(sampled & {"running", "of-root"}, {"running"})
        (polled,) = self.report(TRACE, "threads", "--where", "thread = of-root")
        self.assertGreater(polled["cpu_ms"], 100)
        self.assertEqual(self.doctor()["samples"], "partly")

    @kymotest.despite_the_host
    def test_a_users_time_in_the_kernel_is_in_cpu_ms(self):
        self.become_nobody()
        reader = "timeout 1.5 dd if=/dev/urandom of=/dev/null; times"
        output = self.record("--interval", "100ms", "--", "sh", "-c", reader).stdout
        truth_ms = 1000 * sum(float(figure[2:-1]) for figure in output.split()[2:])
        self.assertAlmostEqual(self.named("dd")[0]["cpu_ms"], truth_ms, delta=truth_ms * 0.15)

    def test_with_perf_forbidden_counters_and_threads_are_still_recorded(self):
        self.program = [WORKLOADS / "forbid_perf", KYMO]
        self.spin(30, "polled=50")
        script = "sleep 1; exit 5"
        result = self.record("--", "sh", "-c", script, status=5)
        (shell,) = self.named("sh")
        self.assertEqual((shell["command"], shell["exit_code"]), (f"sh -c {script}", 5))
        self.assertIn("refused perf events", self.kymo("report", TRACE, "cpu-sampled").stderr)
        self.assertIn("past the end", self.kymo("report", TRACE, "threads", "--from", "1m").stderr)
        self.assertIn("refused perf events", result.stderr)
        self.assertEqual(self.summary["samples"], 0)
        self.assertGreater(self.named("spin")[0]["cpu_ms"], 200)
        self.assertTrue(self.report(TRACE, "images", "--where", "module = spin"))
        self.assertGreater(self.info(TRACE)["counters"], 5)
        self.assertEqual(self.doctor()["samples"], "no")

    def self_test(self):
        """The checks that failed, and what each said."""
        self.env["TMPDIR"] = str(self.folder)
        process = self.start_kymo("doctor", "--self-test", "--format", "json")
        checks = kymotest.strict_json(process.communicate(timeout=60)[0])
        failed = {check["check"]: check for check in checks if check["available"] != "yes"}
        self.assertEqual(process.returncode, 1 if failed else 0)
        self.assertEqual(list(self.folder.glob("*.etl")), [])
        return failed

    @kymotest.despite_the_host
    def test_the_self_test_passes_and_without_perf_says_what_fails(self):
        self.require_root()
        self.assertEqual(self.self_test(), {})
        self.program = [WORKLOADS / "forbid_perf", KYMO]
        failed = self.self_test()
        self.assertEqual(set(failed), {"samples", "stacks", "images", "switches"}, failed)

    def doctor(self):
        checks = kymotest.strict_json(self.kymo("doctor", "--format", "json").stdout)
        for check in checks:
            self.assertEqual(check["remedy"] is None, check["available"] == "yes")
        return {
            check["check"]: check["available"] for check in checks if check["check"] != "display"
        }


kymotest.main()
