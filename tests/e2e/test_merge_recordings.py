"""`kymo merge` and `kymo record --compress` on Kymo's own recordings."""

import json
import os
import shutil
from collections import Counter

import kymotest
import mergetest
from kymotest import KYMO, WORKLOADS
from mergetest import OUT

QUICK = ("--interval", "100ms")


class Recordings(mergetest.Case):
    def setUp(self):
        super().setUp()
        self.require_root()

    def record(self, path, *arguments):
        return self.kymo("record", "-o", path, *QUICK, *arguments)

    def sum_of(self, measure, *paths):
        return sum((measure(path) for path in paths), Counter())

    def test_one_after_another_they_add_up(self):
        self.spin(30, "steady=100")
        leaver = self.spin(30, "leaver=20")
        options = ("--profile", "cpu,waits", "--duration", "0.4s")
        self.record("a.etl", *options, "--counter", "/Process(*)/Thread Count")
        leaver.kill()
        leaver.wait()
        comer = self.spin(30, "comer=20")
        self.record("b.etl", *options, "--frequency", "250")
        summary = self.merge("b.etl", "a.etl")
        self.assertEqual((self.folder / OUT).stat().st_mode & 0o777, 0o600)
        for measure in self.stacks, self.cpu_times, self.readings:
            self.assert_close(measure(OUT), self.sum_of(measure, "a.etl", "b.etl"))
        for key in "samples", "context_switches":
            self.assertEqual(summary[key], self.info("a.etl")[key] + self.info("b.etl")[key])
        self.assertIn("nothing was recorded between", self.said)

        rows = self.report(OUT, "processes")
        by_pid = {row["pid"]: row for row in rows}
        self.assertEqual((len(rows), len(summary["processes"])), (len(by_pid), len(by_pid)))
        self.assertGreater(by_pid[leaver.pid]["end_ms"], 400)
        self.assertGreater(by_pid[comer.pid]["start_ms"], 400)
        self.assertIsNone(by_pid[comer.pid]["end_ms"])

    def test_a_pid_that_two_recordings_give_to_different_processes_is_two(self):
        self.program = ["unshare", "--pid", "--fork", "--mount-proc", KYMO]
        for path, thread in ("a.etl", "first=90"), ("b.etl", "second=90"):
            self.record(path, "--duration", "0.25s", "--", WORKLOADS / "spin", 0.3, thread)
        summary = self.merge("a.etl", "b.etl")
        self.assert_close(self.stacks(OUT), self.sum_of(self.stacks, "a.etl", "b.etl"))
        rows = self.report(OUT, "processes", "--where", "process = kymo")
        self.assertEqual([row["pid"] for row in rows], [1, 1])
        self.assertEqual([process["pid"] for process in summary["processes"]].count(1), 2)
        self.assertEqual(len(self.report(OUT, "processes", "--where", "process = spin")), 2)

    def test_overlapping_ones_double_no_process(self):
        first = self.start_recording("-o", "a.etl", "--profile", "cpu,waits")
        second = self.start_recording("-o", "b.etl", "--frequency", "300")
        third = self.start_recording("-o", "c.etl", "--profile", "waits")
        self.finish(self.spin(0.2, "both=50"))
        late = self.spin(30, "late=50")
        for recorder in third, first:
            recorder.terminate()
            self.finish(recorder)
        late.kill()
        self.finish(self.spin(0.1, "last=50"))
        second.terminate()
        self.finish(second)
        self.assert_refused(1, "context switches", "merge", "a.etl", "c.etl", "-o", OUT)
        self.merge("a.etl", "b.etl")
        self.assertIn("counted that often", self.said)
        # Each recorder has its own time for an exec, so stacks are compared in a later thread.
        for keys, *where in [
            ["pid,tid"],
            ["pid,tid,stack", "--where", "stack ~ start_thread;spin"],
        ]:
            weights = lambda path: self.totals(path, "cpu-sampled", keys, "weight_ms", *where)
            self.assert_close(weights(OUT), self.sum_of(weights, "a.etl", "b.etl"))
        rows = self.report(OUT, "processes", "--where", "process = spin")
        self.assertEqual([row["end_ms"] is not None for row in rows], [True] * 3)

    @kymotest.despite_the_host
    def test_a_range_reports_as_it_did_in_the_whole(self):
        self.spin(30, "steady=100", "light=30")
        span = ("--from", "0.25s", "--to", "0.55s")
        churn = ("--", "sh", "-c", "for i in 1 2 3 4 5 6 7 8; do sleep 0.1; done")
        self.record("traced.etl", "--profile", "cpu,waits", *churn)
        self.assertEqual(self.merge("traced.etl", *span)["stack_events_unmatched"], 0)
        self.assertEqual(self.info(OUT)["duration_s"], 0.3)
        self.assert_trimmed("traced.etl", *span)
        self.assert_close(self.readings(OUT), self.readings("traced.etl", *span))

        self.record("polled.etl", "--profile", "none", "--duration", "0.7s")
        self.merge("polled.etl", *span)
        self.assert_close(self.cpu_times(OUT), self.cpu_times("polled.etl", *span))

    def test_a_killed_recording_is_repaired(self):
        self.spin(30, "steady=50")
        recorder = self.start_recording("-o", "killed.etl", *QUICK)
        self.wait_until(lambda: self.info("killed.etl")["samples"] > 20, "samples")
        recorder.kill()
        recorder.wait()
        summary = self.merge("killed.etl")
        self.assertEqual(
            summary["kernel_events"]["0x03/4"],
            summary["kernel_events"]["0x03/3"]
            + summary["kernel_events"].get("0x03/1", 0)
            - summary["kernel_events"].get("0x03/2", 0),
        )
        self.assert_close(self.stacks(OUT), self.stacks("killed.etl"))
        self.merge(OUT, "--redact")
        self.assertIn("repaired", self.info(OUT)["notices"][0])

    def test_case_41_a_secret_is_nowhere_in_a_redacted_copy(self):
        secrets = {f"s3cr3t{place}" for place in ("command", "folder", "note", "host", "set")}
        (self.folder / "s3cr3tfolder").mkdir()
        program = shutil.copy(WORKLOADS / "spin", self.folder / "s3cr3tfolder")
        (self.folder / "set.json").write_text(json.dumps({"version": 1, "name": "s3cr3tset"}))
        naming = 'echo s3cr3thost >/proc/sys/kernel/hostname && exec "$@"'
        self.program = ["unshare", "--uts", "sh", "-c", naming, "sh", KYMO]
        command = ("sh", "-c", '"$0" 0.3 busy=90; true', program, "--password=s3cr3tcommand")
        self.record("in.etl", "--set", "./set.json", "--note", "s3cr3tnote", "--", *command)
        self.assertEqual(self.found_in(self.expanded("in.etl"), secrets), secrets)
        for options in [], ["--compress", "--from", "0.1s"]:
            self.merge("in.etl", "--redact", *options)
            self.assertEqual(self.found_in(self.expanded(OUT), secrets), set())
            self.assert_close(self.stacks(OUT), self.stacks("in.etl", *options[1:]))

    def test_a_full_disk_loses_nothing(self):
        self.record("in.etl", "--duration", "0.1s")
        data, place = (self.folder / "in.etl").read_bytes(), self.folder / "mounted"
        place.mkdir()
        self.finish(
            self.start("mount", "-t", "tmpfs", "-o", f"size={len(data) + 70000}", "x", place)
        )
        self.addCleanup(os.spawnlp, os.P_WAIT, "umount", "umount", place)
        path = shutil.move(self.folder / "in.etl", place / "in.etl")
        self.assert_refused(1, "No space left", "merge", path, "-o", path, "--force")
        self.assertEqual([entry.read_bytes() for entry in place.iterdir()], [data])

    def test_a_recording_is_compressed_by_option_or_by_its_set(self):
        definition = {"version": 1, "name": "small", "output": {"compress": True}}
        (self.folder / "set.json").write_text(json.dumps(definition))
        for options in ["--compress"], ["--set", "./set.json", "--force"]:
            result = self.record("small.etl", "--duration", "0.2s", *options)
            summary, status = self.etlcheck("small.etl"), (self.folder / "small.etl").stat()
            self.assertEqual(summary["compressed_buffers"], summary["buffers"] - 1)
            self.assertEqual(status.st_mode & 0o777, 0o600)
            told_kb = float(result.stderr.split(" kB")[0].split()[-1])
            self.assertAlmostEqual(told_kb, status.st_size / 1000, delta=1)
        self.assert_refused(2, "cannot be compressed", "record", "--compress", "--native-etw")


if __name__ == "__main__":
    kymotest.main()
