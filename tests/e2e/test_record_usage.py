"""How `kymo` and `kymo record` take their arguments, sets and files, and refuse bad ones."""

import json
import re
import signal
from pathlib import Path

import kymotest
import rawetl
from kymotest import KYMO, SOURCE, WORKLOADS


def is_waiting(pid):
    folder = Path(f"/proc/{pid}")
    names = [path.read_text() for path in folder.glob("task/*/comm")]
    return "kymo-writer\n" in names and ") S " in (folder / "stat").read_text()


def field_names(values):
    for name, value in values.items():
        yield name
        if isinstance(value, list) and value:
            yield from field_names(value[0])


class Usage(kymotest.Case):
    def write_set(self, name, **keys):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(json.dumps({"version": 1, "name": "mine", **keys}))

    def test_a_named_set_chooses_counters_duration_and_place_and_flags_override_it(self):
        self.write_set(
            ".config/kymo/sets/mine.json",
            counters={"paths": ["/system/processes"], "interval": "400ms"},
            stop={"duration": "10m"},
            output={"path": "~/deep/er/{name}-{host}-{time}.etl"},
        )
        result = self.kymo("record", "--set", "mine", "--duration", "1.2s")
        (path,) = (self.folder / "deep/er").glob("mine-*.etl")
        self.assertIn(str(path), result.stderr)
        self.assertEqual(self.etlcheck(path)["samples"], 0)
        self.assertEqual(len(self.report(path, "counters", "--where", "counter = Processes")), 3)

    def test_a_built_in_set_and_a_default_name(self):
        self.kymo("record", "--set", "system-overview", "--duration", "0.3")
        (path,) = self.folder.glob("system-overview-*.etl")
        self.assertTrue(self.report(path, "counters", "--where", "counter = % Idle Time"))

    def test_a_profile_that_is_not_collected_is_named(self):
        result = self.kymo(
            "record", "--profile", "cpu,heap", "--provider", "a", "-o", "t.etl", "-d", "10ms"
        )
        self.assertIn("Only Windows has ETW providers", result.stderr)
        self.assertIn("'heap' is left out", result.stderr)

    def test_an_interruption_completes_the_file(self):
        for number in (signal.SIGINT, signal.SIGTERM):
            recorder = self.start_recording("-o", f"{number}.etl")
            # TSan can lose a signal that comes as a thread first goes to sleep.
            self.wait_until(lambda: is_waiting(recorder.pid), "the recorder to wait")
            recorder.send_signal(number)
            self.finish(recorder)
            self.etlcheck(f"{number}.etl")
            self.assertEqual(self.info(f"{number}.etl")["stop_reason"], "user")

    def test_bad_input_is_refused_before_an_existing_file_is_touched(self):
        (self.folder / "old.etl").write_text("precious")
        self.write_set("typo.json", stop={"durration": "1s"})
        self.write_set("counter.json", counters={"paths": ["\\Memry\\Cache Bytes"]})
        for status, cause, arguments in [
            (2, "did you mean '--duration'", ["--durration", "1s"]),
            (2, "--duration: 'soon' is not a time", ["--duration", "soon"]),
            (2, "--provider: 'loud' is not a level", ["--provider", "a:1:loud"]),
            (1, "only Windows has ETW", ["--native-etw"]),
            (2, "too short", ["--duration", "0"]),
            (2, "did you mean 'waits'", ["--profile", "cpu,wait"]),
            (2, "% Processor Time", ["--counter", "/processor(_total)/% procesor time"]),
            (2, "from 1 to 20000", ["--frequency", "1000000"]),
            (2, "unexpected argument 'make'", ["make"]),
            (2, "cannot go to stdout", ["-o", "-"]),
            (2, "is missing", ["--"]),
            (1, "did you mean 'waits'", ["--set", "wait"]),
            (1, "No such file", ["--set", "absent.json"]),
            (1, ["typo.json", "durration"], ["--set", "typo.json"]),
            (1, ["counter.json", "Memory"], ["--set", "counter.json"]),
            (1, "cannot run no-such-program", ["--", "no-such-program"]),
            (1, "cannot trace process 99999", ["--pid", "99999"]),
        ]:
            with self.subTest(arguments):
                self.assert_refused(status, cause, "record", "-o", "old.etl", "--force", *arguments)
        self.assert_refused(
            1, ["old.etl", "--force"], "record", "-o", "old.etl", "--", "touch", "ran"
        )
        self.assertEqual((self.folder / "old.etl").read_text(), "precious")
        self.assertFalse((self.folder / "ran").exists())

    def test_an_unwritable_output_is_refused_with_its_cause(self):
        self.assert_refused(1, "No such file or directory", "record", "-o", "absent/t.etl")
        self.assert_refused(1, "is a folder", "record", "-o", ".", "--force")
        self.assert_refused(1, "pipe or device", "record", "-o", "/dev/null", "--force")
        (self.folder / "locked").mkdir(0o555)
        self.become_nobody()
        self.assert_refused(
            1, ["locked/t.etl", "Permission denied"], "record", "-o", "locked/t.etl"
        )

    def test_replacing_a_link_leaves_its_target_alone(self):
        (self.folder / "target").write_text("precious")
        (self.folder / "t.etl").symlink_to("target")
        self.kymo("record", "-ot.etl", "--force", "--", "true")
        self.assertEqual((self.folder / "target").read_text(), "precious")
        self.assertEqual((self.folder / "t.etl").lstat().st_mode & 0o777, 0o600)

    def test_without_a_display_kymo_says_so_and_uses_the_terminal(self):
        top = self.start_kymo()
        has_window = (kymotest.BUILD / "kymo-gui").exists()
        self.assertIn("no display" if has_window else "not installed", top.stderr.readline())
        self.assertTrue(top.stdout.readline())

        self.kymo("record", "-o", "t.etl", "--note", "for the terminal", "--", "true")
        self.assertIn("for the terminal", self.kymo("t.etl").stdout)
        self.assert_refused(1, "No such file", "absent.etl")
        self.assert_refused(1, "not an ETL", KYMO)
        self.assert_refused(2, "did you mean 'record'", "recrod")

    def test_kymos_events_describe_themselves_and_the_manual_has_every_field(self):
        self.require_root()
        script = f"printf renamed > /proc/$$/comm; {WORKLOADS}/pingpong 0.3 0; true"
        options = [
            "--profile",
            "waits",
            "--provider",
            "a",
            "--buffer-size",
            "4KiB",
            "--note",
            "größe",
        ]
        self.kymo("record", "-o", "t.etl", *options, "--", "sh", "-c", script)
        checker = rawetl.load_checker(self.shared("tools/etlcheck"))
        seen = {}
        for record, raw in rawetl.records(checker, self.folder / "t.etl"):
            if record.kind == "event":
                provider, name, values = rawetl.decode_tracelogging(record, raw)
                self.assertEqual(provider, "Kymo")
                seen.setdefault((record.event, name), []).append(values)
        self.assertEqual(seen[1, "Recording"][0]["Note"], "größe")
        self.assertGreaterEqual(len(seen), 12)

        manual = (SOURCE / "docs/file-format.md").read_text()
        for (number, name), events in seen.items():
            row = re.search(rf"^\| {number} \| `{name}` \|([^|]*)\|", manual, re.M)
            self.assertTrue(row, f"{name} is not in the manual")
            fields = max((list(field_names(event)) for event in events), key=len)
            self.assertEqual(re.findall(r"`(\w+)`", row[1]), fields)


kymotest.main()
