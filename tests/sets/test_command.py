"""`kymo sets`: keeping, importing and exporting sets, and recording with them."""

import codecs
import json
import re
from xml.etree import ElementTree

import kymotest

SAMPLES = kymotest.SOURCE / "tests/sets/samples"
TEMPLATES = "cpu waits system-overview slow-build io memory all-day general boot".split()


class Case(kymotest.Case):
    def show(self, name):
        return kymotest.strict_json(self.kymo("sets", "show", name, "--format", "json").stdout)

    def listed(self):
        rows = kymotest.strict_json(self.kymo("sets", "list", "--format", "json").stdout)
        return {row["name"]: row for row in rows}

    def imported(self, path, *options):
        result = self.kymo("sets", "import", path, *options)
        return result.stdout.splitlines(), result.stderr

    def edit(self, sample, old, new):
        text = (SAMPLES / sample).read_text()
        self.assertIn(old, text)
        path = self.folder / sample
        path.write_text(text.replace(old, new, 1))
        return path

    def record_each(self, names):
        """A few at once, since most of the time is spent waiting. Returns what each one said."""
        said = {}
        for start in range(0, len(names), 4):
            options = ["-d", "60ms", "--interval", "50ms", "--stacks", "none"]
            recorders = {
                name: self.start_kymo("record", "--set", name, *options, "-o", f"{name}.etl")
                for name in names[start : start + 4]
            }
            for name, recorder in recorders.items():
                said[name] = self.finish(recorder).stderr
                self.assertTrue(self.info(f"{name}.etl")["complete"], name)
        return said


class Keeping(Case):
    def test_every_template_is_listed_and_records(self):
        self.assertEqual(list(self.listed()), TEMPLATES)
        self.assertIn("--profile cpu,waits,disk", self.kymo("sets", "show", "slow-build").stdout)
        self.assertEqual(self.show("boot")["schedule"], "at boot")
        self.record_each(TEMPLATES)

    def test_a_set_is_imported_found_in_any_case_and_deleted(self):
        sample = SAMPLES / "version-1-file.json"
        self.assertEqual(self.imported(sample, "--name", "CPU")[0], ["CPU"])
        self.assertEqual(self.show("cpu"), {**json.loads(sample.read_text()), "name": "CPU"})
        self.assertNotIn("cpu", self.listed())
        self.assertEqual(self.kymo("schedule", "list", "--format", "json").stdout.count("CPU"), 0)
        self.assert_refused(1, ["'CPU' already", "--force"], "sets", "import", sample, "--name=cpu")
        self.imported(SAMPLES / "version-1-log.json", "--name", "cpu", "--force")
        self.assertEqual(self.show("cpu")["output"]["format"], "tsv")
        self.kymo("sets", "delete", "cpu")
        self.assertEqual(list((self.folder / ".config/kymo/sets").iterdir()), [])
        self.assert_refused(1, "is built in", "sets", "delete", "cpu")

    def test_a_file_names_its_set_and_a_faulty_one_is_listed_with_its_line(self):
        sets = self.folder / ".config/kymo/sets"
        sets.mkdir(parents=True)
        (sets / "copy.json").write_text('{"version": 1, "name": "original"}')
        (sets / "typo.json").write_text('{"version": 1,\n"nam": "typo"}')
        self.assertEqual(self.show("copy")["name"], "copy")
        self.assertIn("line 2: unknown key 'nam'", self.listed()["typo"]["error"])
        self.assertRegex(self.kymo("sets").stdout, r"typo +faulty")
        self.kymo("sets", "delete", "typo")

    def test_wrong_usage_is_named(self):
        (self.folder / "outside.json").write_text("precious")
        for status, cause, arguments in [
            (2, "did you mean 'import'", ["imprt", "a"]),
            (2, "usage: kymo sets show NAME", ["show"]),
            (2, "has no option --name", ["list", "--name", "a"]),
            (2, "cannot name a set", ["import", SAMPLES / "template.xml", "--name", "../a"]),
            (1, "did you mean 'general'", ["export", "generl"]),
            (1, "there is no set", ["delete", "../../../outside"]),
            (1, "--force", ["export", "cpu", "-o", "outside.json"]),
        ]:
            with self.subTest(arguments):
                self.assert_refused(status, cause, "sets", *arguments)
        self.assertEqual((self.folder / "outside.json").read_text(), "precious")

    def test_the_estimate_of_a_log_is_near_its_size(self):
        stop = {"count": 10}
        keys = {"counters": {"paths": ["/memory/*"], "interval": "50ms"}, "stop": stop}
        path = self.folder / "log.json"
        path.write_text(
            json.dumps({"version": 1, "name": "n", **keys, "output": {"path": "l.csv"}})
        )
        estimate = re.search(r"about ([\d.]+) kB", self.kymo("sets", "show", path).stdout)
        self.kymo("record", "--set", path)
        ratio = (self.folder / "l.csv").stat().st_size / (float(estimate[1]) * 1000)
        self.assertTrue(0.5 < ratio < 2, ratio)

    def test_a_fixed_name_that_is_taken_gives_way_and_idle_options_are_named(self):
        (self.folder / "fx.csv").write_text("mine")
        (self.folder / "fx.json").write_text(
            '{"version": 1, "name": "fx", "output": {"path": "fx.csv"}}'
        )
        idle = ["--note=a", "--frequency=5", "--stacks=none", "--detail=light", "--buffer-size=1MB"]
        told = self.kymo("record", "--set", "fx.json", "-d", "10ms", *idle).stderr
        self.assertEqual((self.folder / "fx.csv").read_text(), "mine")
        self.assertEqual(len(list(self.folder.glob("fx-2*.csv"))), 1)
        self.assertCountEqual(
            re.findall(r"(--\S+) has no effect", told), [w.split("=")[0] for w in idle]
        )

    def test_slips_are_explained(self):
        unnamed = ["schedule", "--next-boot", "--print", "--", "--keep", "1", "-o", "{serial}.etl"]
        self.assertIn("add --name", self.kymo(*unnamed).stderr)
        self.assertIn("a .json file", self.kymo("sets", "export", "io", "-o", "io.wprp").stderr)
        self.assert_refused(2, "only > or <", "record", "--stop-when", "/memory/pages/sec >= 2")
        (self.folder / "curly.json").write_text("{\u201cversion\u201d: 1}", "utf-8")
        self.assert_refused(1, ["line 1", "curly quotes"], "sets", "show", "curly.json")
        self.assertIn("if processes keep", self.kymo("sets", "show", "system-overview").stdout)


class Importing(Case):
    def test_every_file_of_the_corpus_imports_and_records(self):
        names = []
        for path in self.shared("corpus/collector-sets").iterdir():
            root = ElementTree.parse(path).getroot()
            (name,), _ = self.imported(path)
            self.assertEqual(name, root.findtext("Name"))
            paths = list(dict.fromkeys(counter.text for counter in root.iter("Counter")))
            self.assertEqual(self.show(name)["counters"]["paths"], paths)
            names.append(name)
        for path in self.shared("corpus/wprp").glob("*.wprp"):
            profiles = {each.get("Name") for each in ElementTree.parse(path).iter("Profile")}
            self.assertCountEqual(self.imported(path)[0], profiles)
            names += profiles
        self.assertEqual(len(names), 22)
        self.assertEqual(
            self.show("HTTP")["trace"]["providers"],
            ["{DD5EF90A-6398-47A4-AD34-4DCECDEF795F}:0x80000000000009ff:4"],
        )
        self.assertEqual(self.show("FileAndDiskIO")["trace"]["profiles"], ["disk", "files"])
        said = self.record_each(names)
        self.assertIn("\\SQLServer:Locks(*)\\*", said["PAL - SQL Server 2014 and Up"])

    def test_a_template_is_taken_whole_and_its_tasks_are_only_text(self):
        (name,), said = self.imported(SAMPLES / "template.xml")
        found = self.show(name)
        unused = found.pop("unused")
        self.assertEqual(
            found,
            {
                "version": 1,
                "name": "Web_ front_end",
                "description": "Queues & disks",
                "counters": {
                    "paths": [
                        "\\Memory\\Available MBytes",
                        "\\Web Service(*)\\Current Connections",
                    ],
                    "interval": "2s",
                    "skip_missing": True,
                },
                "trace": {
                    "profiles": ["cpu", "waits", "disk"],
                    "providers": ["{11111111-2222-3333-4444-555555555555}:0x30:3:stack"],
                    "detail": "light",
                    "frequency_hz": 1000,
                },
                "stop": {"duration": "8h"},
                "output": {
                    "path": "_._up_{time:yyyyMMdd}/{host}_web{time:\\-NNN}{extension}",
                    "mode": "file",
                },
                "segment": {"size": "50MiB", "time": "1h"},
                "keep": {"count": 30, "age": "14d", "free": "200MiB"},
                "alerts": [
                    {"when": when, "cool_down": "1m", "mark": True}
                    for when in (
                        "\\Memory\\Available MBytes > 1",
                        "\\Web Service(*)\\Current Connections < 2.5",
                    )
                ],
                "schedule": "Mon,Sun at 14:30 from 2027-01-04 until 2027-03-31",
            },
        )
        for kept in "Task: touch", "D:\\Logs", "HKLM", "MaxSize: 1024", "0x20000", "LogFileFormat":
            self.assertIn(kept, "".join(unused))
            self.assertIn(kept, said)
        for notice in "Web Service(*)", "Only Windows", "not installed", "month first", "every 2 s":
            self.assertIn(notice, said)

        self.kymo("record", "--set", name, "--count", "3", "--interval", "50ms", "--profile=none")
        (path,) = self.folder.glob("_._up_*/*_web-001.etl")
        self.assertIn("Available MBytes", self.report(path, "marks")[0]["text"])
        self.assertFalse((self.folder / "ran").exists())

    def test_without_segments_their_limits_stop_the_set_unless_the_log_is_circular(self):
        path = self.edit("template.xml", "<Segment>-1", "<Segment>0")
        self.imported(path, "--name", "stops")
        self.assertEqual(self.show("stops")["stop"], {"duration": "1h", "size": "50MiB"})
        circular = "<LogCircular>-1</LogCircular><FileName>"
        path.write_text(path.read_text().replace("<FileName>", circular))
        self.imported(path, "--name", "circles")
        found = self.show("circles")
        self.assertEqual((found["segment"], found["keep"]["count"]), ({"size": "12800KiB"}, 5))

    def test_profiles_inherit_and_have_variants(self):
        path = SAMPLES / "profiles.wprp"
        self.assertEqual(self.imported(path, "--name", "my")[0], ["my-Shop", "my-Files"])
        for name, profiles, providers, detail, stacks, memory in [
            ("my-Shop", ["cpu", "waits"], ["*Shop:0x15:4:stack"], "verbose", None, None),
            (f"{path}!shop.light", ["waits", "disk"], ["*Shop:0x4:4"], "light", "none", None),
            (f"{path}!Shop.Verbose.Memory", ["cpu", "waits"], None, "verbose", None, "8MiB"),
            ("my-Files", ["files"], ["Till"], "verbose", None, "1MiB"),
        ]:
            with self.subTest(name):
                found = self.show(name)
                keys = "profiles", "providers", "detail", "stacks"
                self.assertEqual(
                    [*map(found["trace"].get, keys), found.get("memory", {}).get("size")],
                    [profiles, providers, detail, stacks, memory],
                )
        unused = ["Keyword Value=Registry", "the variant Shop.Light"]
        self.assertEqual(self.show("my-Shop")["unused"], unused)
        self.assert_refused(1, "it has Shop.Light, Shop, Files", "sets", "show", f"{path}!Shp")

    def test_a_slip_in_xml_is_named_with_its_line_and_nothing_is_imported(self):
        for sample, old, new, cause in [
            ("template.xml", "28800", "8h", "line 5: Duration: '8h' is not"),
            ("template.xml", "</Duration>", "</duration>", "line 5: mismatched tag"),
            ("template.xml", "31.03", "31.02", "line 46: EndDate: '31.02.2027' is not a date"),
            ("template.xml", "2:30:00", "14:30:00", "line 47: StartTime"),
            ("template.xml", "&gt;1", "=1", "line 36: Alert"),
            ("template.xml", "{1111", "{111", "line 28: TraceDataProvider"),
            ("profiles.wprp", 'Base="Small"', 'Base="Smal"', "line 8: SystemProvider: no System"),
            ("profiles.wprp", 'Id="Small"', 'Id="Small" Base="Large"', "leads in a circle"),
            ("profiles.wprp", '"Remove"', '"Remov"', "line 10: Keywords: 'Remov'"),
            ("profiles.wprp", '"0x4"', '"0xZ"', "line 17: Keyword: '0xZ'"),
            ("profiles.wprp", 'Name="Till"', 'Name=""', "line 41: EventProvider"),
        ]:
            with self.subTest(new):
                self.assert_refused(1, cause, "sets", "import", self.edit(sample, old, new))
        self.assertEqual(list(self.listed()), TEMPLATES)

    def test_a_command_is_imported_only_with_consent(self):
        path = self.edit("version-1-memory.json", '"start": "waits"', '"start": "./other.json"')
        self.assertIn("--allow-commands", self.imported(path)[1])
        found = self.show("flight")
        self.assertFalse({"run", "start"} & set(found["alerts"][0]))
        self.assertIn('["touch", "--force"', found["unused"][0])
        self.imported(path, "--allow-commands", "--force")
        self.assertEqual(self.show("flight"), json.loads(path.read_text()))


class Exporting(Case):
    def test_perfmon_xml_is_utf16_and_imports_as_the_same_set(self):
        names = self.imported(SAMPLES / "template.xml")[0]
        for path in self.shared("corpus/collector-sets").iterdir():
            names += self.imported(path)[0]
        for name in names:
            with self.subTest(name):
                self.kymo("sets", "export", name, "-o", "out.xml", "--force")
                data = (self.folder / "out.xml").read_bytes()
                self.assertTrue(data.startswith(codecs.BOM_UTF16_LE + "<?xml".encode("utf-16-le")))
                before = self.show(name)
                counters = [each.text for each in ElementTree.fromstring(data).iter("Counter")]
                self.assertEqual(counters, before["counters"]["paths"])
                self.imported("out.xml", "--force")
                after = self.show(name)
                for found in before, after:
                    found.pop("unused", None)
                    found["output"]["path"] = found["output"]["path"].replace("{name}", name)
                    for alert in found.get("alerts", []):
                        alert.pop("notify", None)
                self.assertEqual(after, before)

    def test_xml_warns_of_counters_only_if_perfmon_would_collect_nothing(self):
        self.assertEqual(self.kymo("sets", "export", "system-overview", "-o", "a.xml").stderr, "")
        (self.folder / "bare.json").write_text('{"version": 1, "name": "bare", "counters": {}}')
        self.assertIn("names none", self.kymo("sets", "export", "bare.json", "-o", "b.xml").stderr)

    def test_xml_says_what_it_cannot_hold_and_keeps_text_as_text(self):
        path = self.edit("version-1-file.json", "Every key", "<a> & \\u0001 ]]> \U0001F600")
        with open(self.folder / "out.xml", "wb") as out:
            said = self.kymo("sets", "export", path, "--format", "xml", stdout=out).stderr
        for lost in "the note", "stopping on a counter", "at boot", "compression", "~/traces":
            self.assertIn(lost, said)
        root = ElementTree.parse(self.folder / "out.xml").getroot()
        self.assertEqual(root.findtext("Description"), "<a> & \ufffd ]]> \U0001F600 of file mode")
        self.assertEqual(root.findall(".//Counter")[1].text, "\\process(cc1*)\\working set")
        self.assertEqual(root.findtext("Schedule/Days"), str(2 + 4 + 8 + 16 + 32))


if __name__ == "__main__":
    kymotest.main()
