"""`kymo runs`, retention and summaries, on real recordings."""

import json
import signal
from collections import Counter

from kymotest import Case, main, strict_json

TRACE_LITTLE = ["--profile", "none", "--interval", "100ms"]


class Runs(Case):
    def runs(self, *arguments):
        return strict_json(self.kymo("runs", *arguments, "--format", "json").stdout)

    def wait_for_files(self, run_id, count):
        def has_enough():
            return any(run["id"] == run_id and run["file_count"] >= count for run in self.runs())

        self.wait_until(has_enough, f"{count} files of run {run_id}")

    def record_files(self, run_id, count, *arguments, end=signal.SIGINT):
        recorder = self.start_kymo("record", "--segment-time", "1s", *arguments)
        self.wait_for_files(run_id, count)
        recorder.send_signal(end)
        self.finish(recorder, 0 if end == signal.SIGINT else -end)

    def assert_counters_equal_the_report(self, run):
        readings = {}
        for file in run["files"]:
            for row in self.report(
                file["path"], "counters", "--where", "object != Growing Process"
            ):
                readings.setdefault(row["path"], []).append(row["value"])
        counters = run["summary"]["counters"]
        self.assertEqual([counter["path"] for counter in counters], sorted(readings))
        self.assertTrue(any(counter["count"] > 1 for counter in counters))
        for counter in counters:
            values = [value for value in readings[counter["path"]] if value is not None]
            self.assertEqual(counter["count"], len(values))
            expected = (min(values), sum(values) / len(values), max(values)) if values else ()
            for name, value in zip(("minimum", "mean", "maximum"), expected):
                self.assertAlmostEqual(counter[name], value, delta=abs(value) * 1e-9 + 1e-9)

    def totals(self, run, table, keys, column):
        totals = Counter()
        for file in run["files"]:
            for row in self.report(
                file["path"], table, "--by", ",".join(keys), "--where", "pid!=0"
            ):
                totals[row[keys[0]] or "[unknown]", row[keys[1]] or ""] += row[column] or 0
        return +totals

    def test_retention_spans_a_killed_run_and_spares_what_is_not_the_sets(self):
        (self.folder / "nightly.json").write_text(json.dumps({"version": 1, "name": "nightly"}))
        logs = self.folder / "logs"
        logs.mkdir()
        stranger = logs / "nightly-000001-20260101-000000.etl"
        stranger.write_text("not the set's")
        options = ["--set", "./nightly.json", *TRACE_LITTLE, "--keep", "2"]
        options += ["-o", "logs/{name}-{time}.etl"]

        self.record_files(1, 2, *options, end=signal.SIGKILL)
        [killed] = self.runs("nightly")
        self.assertEqual(killed["outcome"], "interrupted")
        self.assertGreater(killed["duration_s"], 0.5)
        # A kill can also come between creating a file and logging it.
        unlisted = set(map(str, logs.iterdir())) - {file["path"] for file in killed["files"]}
        self.assertIn(str(stranger), unlisted)

        self.record_files(2, 3, *options)
        last, killed = self.runs("nightly")
        self.assertEqual((last["outcome"], last["stop_reason"]), ("finished", "user"))
        self.assertEqual({file["state"] for file in killed["files"]}, {"gone"})
        paths = [file["path"] for file in killed["files"] + last["files"]]
        self.assertEqual(paths, sorted(set(paths)))
        self.assertEqual(set(map(str, logs.iterdir())), {*unlisted, *paths[-2:]})
        self.assertTrue(all(self.info(path)["complete"] for path in paths[-2:]))

        listing = self.kymo("runs").stdout.splitlines()
        self.assertRegex(listing[1], r"^ 2 +nightly .* finished .* 2 of \d+ .*\.etl$")
        self.assertRegex(listing[2], r" interrupted .*\(gone\)$")
        self.assertIn("gone or replaced", self.kymo("runs", "nightly", "--report").stderr)
        self.assert_refused(1, "did you mean 'nightly'", "runs", "nigthly", "--report")
        self.assert_refused(1, "there is no run 9", "runs", "--id", "9")
        self.assert_refused(1, "not of the set", "runs", "other", "--id", "1")

    def test_the_summary_of_segments_adds_up_their_reports(self):
        self.require_root()
        spinner = self.spin(100, "busy=30")
        note = "two\nlines \x1b[31m"
        self.record_files(1, 2, "--stacks", "none", "--interval", "200ms", "--note", note)
        run = self.runs("--report", "--top", "0")
        summary = run["summary"]
        self.assertEqual((run["note"], summary["file_count"]), (note, run["file_count"]))
        self.assertEqual(summary["samples"], run["samples"])
        self.assertIn(spinner.pid, [process["pid"] for process in summary["processes"]])
        self.assert_counters_equal_the_report(run)
        for name, table, keys, column in [
            ("processes", "processes", ("process", "pid"), "cpu_ms"),
            ("functions", "cpu-sampled", ("function", "module"), "weight_ms"),
        ]:
            expected = self.totals(run, table, keys, column)
            found = {tuple(row[key] for key in keys): row[column] for row in summary[name]}
            self.assertEqual(found.keys(), expected.keys())
            self.assertEqual(list(found.values()), sorted(found.values(), reverse=True))
            for key, value in found.items():
                self.assertAlmostEqual(value, expected[key], places=4)

        text = self.kymo("runs", "--id", "1").stdout
        for part in ["two\\nlines", "Busiest processes", summary["functions"][0]["function"]]:
            self.assertIn(part, text)
        self.assertNotIn("\x1b", text)

    def test_the_summary_of_a_text_log_equals_its_report(self):
        counters = ["--counter", "/processor(*)/% processor time", "--interval", "50ms"]
        self.kymo("record", "--format", "tsv", *counters, "--count", "5")
        self.assert_counters_equal_the_report(self.runs("--report"))

    def test_what_two_saves_both_hold_counts_once(self):
        recorder = self.start_kymo("record", "--mode", "memory", *TRACE_LITTLE, "-o", "last.etl")
        self.wait_until(lambda: any(run["duration_s"] > 0 for run in self.runs()), "a second")
        self.kymo("save", "first.etl")
        recorder.send_signal(signal.SIGINT)
        self.finish(recorder)
        run = self.runs("--report")
        self.assertEqual(run["summary"]["file_count"], 2)
        self.assertAlmostEqual(
            run["summary"]["duration_s"], self.info("last.etl")["duration_s"], delta=0.02
        )
        held = max(row["count"] for row in self.report("last.etl", "counters", "--by", "path"))
        counted = max(counter["count"] for counter in run["summary"]["counters"])
        self.assertAlmostEqual(counted, held, delta=2)  # a reading can lie on the seam


if __name__ == "__main__":
    main()
