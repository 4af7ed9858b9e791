"""What an earlier Kymo stored opens whole. The files in tests/formats never change."""

import shutil

import kymotest

FORMATS = kymotest.SOURCE / "tests" / "formats"


class Formats(kymotest.Case):
    def test_a_trace_of_version_1(self):
        """It is of `sh -c "spin 0.4 heavy=60 light=20; exit 3"`, with the profiles cpu and waits."""
        path = FORMATS / "version-1.etl"
        info, outside = self.info(path), self.etlcheck(path)
        for key in ("records", "samples", "context_switches", "duration_s", "events_lost"):
            self.assertEqual(info[key], outside[key], key)
        stored = ("format_version", "note", "stop_reason", "counters", "complete", "damaged")
        self.assertEqual([info[key] for key in stored], [1, "format 1", "command", 13, True, False])
        self.assertEqual(info["system"]["host"], "example")
        names = [row["name"] for row in self.report(path, "diagnostics")]
        self.assertEqual(names, ["broken_switch_chains"])

        (shell,) = self.report(path, "processes", "--where", "pid = 10")
        self.assertEqual((shell["process"], shell["exit_code"]), ("sh", 3))
        (heavy,) = self.report(path, "threads", "--where", "thread = heavy")
        self.assertAlmostEqual(heavy["cpu_ms"], 243.2, delta=1)  # as the workload printed
        (image,) = self.report(path, "images", "--where", "module = spin")
        self.assertRegex(image["identity"], "^[0-9a-f]{40}$")
        hottest = self.report(path, "cpu-sampled", "--by", "thread,module", "--where", "pid = 12")[
            0
        ]
        self.assertEqual((hottest["thread"], hottest["module"]), ("heavy", "spin"))
        (memory,) = self.report(path, "counters", "--by", "counter", "--where", "path ~ In Use")
        self.assertEqual(memory["count"], 4)

    def test_a_compressed_and_redacted_trace_of_version_1_with_names(self):
        """It is of a program that is busy for 0.1 s in line 5, which is inlined."""
        path = FORMATS / "version-1-names.etl"
        info, outside = self.info(path), self.etlcheck(path)
        for key in ("records", "samples", "duration_s"):
            self.assertEqual(info[key], outside[key], key)
        self.assertGreater(info["compressed_buffers"], 0)
        hottest = self.report(path, "cpu-sampled", "--by", "stack,file,line")[0]
        self.assertEqual(
            (hottest["stack"], hottest["file"], hottest["line"]),
            ("_start;__libc_start_main;__libc_start_call_main;main;crunch;add", "work.c", 5),
        )

    def test_a_trace_of_version_1_with_every_profile(self):
        """It is of a program that writes, maps, leaks, sends, generates code and marks."""
        path = FORMATS / "version-1-profiles.etl"
        tables = kymotest.strict_json(self.kymo("report", path, "--format", "json").stdout)
        rows = {"processes": 9, "threads": 25, "images": 88, "cpu-sampled": 1198, "marks": 2}
        rows.update({"cpu-precise": 316, "interrupts": 1948, "disk": 26, "files": 91, "faults": 1})
        rows.update({"network": 2, "virtual-memory": 148, "heap": 9, "counters": 90, "events": 0})
        self.assertEqual({t["table"]: t["rows"] for t in tables if t["table"] in rows}, rows)
        names = {row["name"] for row in self.report(path, "diagnostics")}
        self.assertEqual(names, {"notice", "command_lines_missed"})
        for table, condition, column, value in [
            ("cpu-sampled", "function = generated_loop", "count", 40),
            ("heap", "stack ~ main;leak;malloc", "outstanding", 3000),
            ("files", "path = /srv/data", "bytes", 8192),
            ("faults", "stack ~ write_file", "bytes", 4096),
            ("network", "remote = 127.0.0.1:7000", "bytes", 500),
        ]:
            (row,) = self.report(path, table, "--by", "process", "--where", condition)
            self.assertEqual((row["process"], row[column]), ("tour", value), table)

    def test_counter_logs_of_version_1(self):
        expected = {
            r"\System\Processes": [2] * 3,
            r"\Process(sh)\ID Process": [1] * 3,
            r"\Process(absent)\ID Process": [None] * 3,
            r"\Processor(_Total)\% Processor Time": [100] * 3,
        }
        for name in "version-1.csv", "version-1.tsv", "version-1.blg":
            result = self.kymo("report", FORMATS / name, "counters", "--format", "json")
            values = {}
            for row in kymotest.strict_json(result.stdout):
                self.assertEqual(row["host"], "example")
                values.setdefault(row["path"], []).append(row["value"])
            self.assertEqual((values, result.stderr), (expected, ""), name)

    @kymotest.on_linux_only
    def test_a_set_of_version_1(self):
        """The unit tests of config read the rest of its folder."""
        shutil.copytree(FORMATS / "version-1-config", self.folder / ".config/kymo")
        stored = kymotest.strict_json((FORMATS / "version-1-config/sets/flight.json").read_text())
        shown = kymotest.strict_json(self.kymo("sets", "show", "flight", "--format=json").stdout)
        self.assertEqual({key: shown[key] for key in stored}, stored)

    @kymotest.on_linux_only
    def test_a_log_of_runs_of_version_1_is_read_and_counted_on(self):
        """It is that of the trace with every profile."""
        log = self.folder / ".local/state/kymo/runs"
        log.mkdir(mode=0o700, parents=True)
        for path in (FORMATS / "version-1-runs").iterdir():
            shutil.copy(path, log)
        (run,) = kymotest.strict_json(self.kymo("runs", "tour", "--format", "json").stdout)
        facts = [run[key] for key in ("note", "duration_s", "outcome", "stop_reason", "samples")]
        self.assertEqual(facts, ["every profile", 0.6272, "finished", "command", 1198])
        self.assertEqual([file["path"] for file in run["files"]], ["/srv/tour-000001.etl"])
        kinds = [note["kind"] for note in run["notes"]]
        self.assertEqual(kinds, ["warning", "warning", "event", "alert", "warning"])
        self.kymo("record", "--name", "tour", "-d", "50ms", "--pattern", "{serial}.csv")
        self.assertTrue((self.folder / "000002.csv").exists())

    @kymotest.on_linux_only
    def test_a_text_file_of_version_1_is_known_as_kymos_own(self):
        path = shutil.copy(FORMATS / "version-1.prom", self.folder)
        self.kymo("watch", "/system/threads", "-i", "50ms", "-n", "1", "--textfile", path)
        self.assertIn("kymo_system_threads", (self.folder / "version-1.prom").read_text())


kymotest.main()
