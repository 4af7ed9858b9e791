"""`kymo info` and `kymo report` as a user meets them: formats, queries and bad input."""

import csv
import io
import os
import random
import struct
import zipfile

import kymotest


class Case(kymotest.Case):
    def setUp(self):
        super().setUp()
        self.trace = self.shared("corpus/etl/filtrace-etw.etl")
        self.plain = self.shared("corpus/etl/ShutdownPerfDiagLogger.etl").read_bytes()

    def write(self, name, data):
        (self.folder / name).write_bytes(data)
        return name

    def zip(self, name, members):
        with zipfile.ZipFile(self.folder / name, "w", zipfile.ZIP_DEFLATED) as archive:
            for member, data in members.items():
                archive.writestr(member, data)
        return name

    def assert_unreadable(self, name, cause):
        self.assert_refused(1, [name, cause], "info", name)
        self.assert_refused(1, [name, cause], "report", name, "processes")


class Output(Case):
    def test_info_speaks_to_people_by_default(self):
        text = self.kymo("info", self.trace).stdout
        for line in ["Duration +6.63 s", "State +complete", "Samples +755", "Processors +32"]:
            self.assertRegex(text, f"(?m)^{line}")

    def test_without_a_table_every_format_lists_the_tables(self):
        tables = kymotest.strict_json(self.kymo("report", self.trace, "--format", "json").stdout)
        listed = csv.DictReader(io.StringIO(self.kymo("report", self.trace, "--format=csv").stdout))
        text = self.kymo("report", self.trace).stdout
        self.assertEqual(len(tables), 21)
        for table, line in zip(tables, listed, strict=True):
            rows = self.report(self.trace, table["table"])
            self.assertEqual(len(rows), table["rows"])
            self.assertEqual([list(row) for row in rows], [table["columns"]] * len(rows))
            self.assertEqual(line["columns"].split(), table["columns"])
            self.assertIn(", ".join(table["columns"]), text)

    def test_case_13_csv_and_json_hold_the_same_in_any_locale(self):
        self.use_german()
        rows = self.report(self.trace, "processes")
        output = self.kymo("report", self.trace, "processes", "--format", "csv").stdout
        written = [{k: "" if v is None else str(v) for k, v in row.items()} for row in rows]
        self.assertEqual(list(csv.DictReader(io.StringIO(output))), written)
        self.assertTrue(any(isinstance(row["cpu_ms"], float) for row in rows))

    def test_only_the_table_format_has_a_preset_and_a_limit(self):
        self.assertEqual(len(self.report(self.trace, "cpu-sampled")), 755)
        lines = self.kymo("report", self.trace, "cpu-sampled").stdout.splitlines()
        self.assertEqual(lines[0].split(), ["process", "pid", "count", "weight_ms"])
        self.assertEqual(lines[1].split(), ["Unknown", "9144", "607", "607.000"])
        limited = self.kymo("report", self.trace, "images")
        self.assertEqual(len(limited.stdout.splitlines()), 51)
        self.assertIn("--top 0", limited.stderr)
        self.assertEqual(self.kymo("report", self.trace, "images", "--top", "0").stderr, "")

    def test_a_query_selects_groups_and_sorts(self):
        query = "--by cpu --columns time_ms:max --from 300ms --to 0.9 --sort cpu:desc --top 3"
        rows = self.report(self.trace, "cpu-sampled", *query.split(), "--where", "module ~ CLR")
        times = {}
        for sample in self.report(self.trace, "cpu-sampled"):
            if 300 <= sample["time_ms"] < 900 and "clr" in (sample["module"] or "").lower():
                times.setdefault(sample["cpu"], []).append(sample["time_ms"])
        expected = [{"cpu": c, "count": len(t), "time_ms": max(t)} for c, t in times.items()]
        self.assertEqual(rows, sorted(expected, key=lambda row: -row["cpu"])[:3])
        self.assertEqual(len(rows), 3)

    def test_a_tree_is_indented_or_has_depths(self):
        query = ["cpu-sampled", "--preset", "call-tree", "--top", "1"]
        rows = self.report(self.trace, *query)
        self.assertEqual([row["depth"] for row in rows], list(range(len(rows))))
        lines = self.kymo("report", self.trace, *query).stdout.splitlines()
        self.assertEqual(lines[3].index(rows[2]["stack"]), lines[0].index("process > stack") + 2)

    def test_case_1_names_are_escaped_in_every_format(self):
        self.write("odd.etl", self.plain.replace(b"smss.exe\0", b'=\x1b[2J\n\xff"\0'))
        query = [
            "report",
            "odd.etl",
            "processes",
            "--columns",
            "process",
            "--where",
            "process ~ [2J",
        ]
        self.assertEqual(self.kymo(*query).stdout, 'process\n=\\x1b[2J\\n\\xff"\n')
        self.assertEqual(
            self.kymo(*query, "--format=csv").stdout, 'process\n"\'=\\x1b[2J\\n\\xff"""\n'
        )
        self.assertEqual(self.report(*query[1:]), [{"process": '=\x1b[2J\n\\xff"'}])

    def test_wrong_usage_names_the_fault_and_the_nearest_match(self):
        for cause, arguments in {
            "did you mean 'processes'": "proceses",
            "cpu-sampled, cpu-precise": "cpu",
            "did you mean 'cpu_ms'": "threads --sort cpu_sm",
            "did you mean 'call-tree'": "cpu-sampled --preset calltree",
            "did you mean 'json'": "threads --format jsno",
            "it has pid, tid": "threads --by zzzzzzzz",
            "COLUMN OP VALUE": "threads --where pid",
            "later than --from": "threads --from 2 --to 1",
            "needs --by": "threads --shape tree",
            "needs a TABLE": "--by pid",
        }.items():
            with self.subTest(arguments):
                self.assert_refused(2, cause, "report", self.trace, *arguments.split())

    def test_output_that_cannot_be_written_is_a_failure(self):
        with open("/dev/full", "w") as full:
            result = self.kymo("report", self.trace, "images", "--top=0", status=1, stdout=full)
        self.assertIn("cannot write", result.stderr)


class BadInput(Case):
    def test_what_is_no_trace_is_refused_with_the_cause(self):
        os.mkfifo(self.folder / "pipe.etl")
        self.assert_unreadable("NUL" if kymotest.UNDER_WINE else "pipe.etl", "not a file")
        self.assert_unreadable("missing.etl", "(error 2)" if kymotest.UNDER_WINE else "o such file")
        self.assert_unreadable(self.write("empty.etl", b""), "is empty")
        self.assert_unreadable(self.write("text.etl", b"hello\n" * 999), "not an ETL")
        self.assert_unreadable(self.write("a.etl.gz", b"\x1f\x8b" * 999), "unpack it first")
        self.assert_unreadable(self.write("zeros.etl", bytes(9999)), "not an ETL")
        self.assert_unreadable(
            self.write("noise.etl", random.Random(1).randbytes(9999)), "not an ETL"
        )
        self.assert_unreadable(
            self.write("stump.etl", self.plain[:200]), "cut short inside its header"
        )
        self.assert_unreadable(self.write("bad.etl", b"\7" + self.plain[1:]), "header is damaged")

    @kymotest.on_linux_only
    def test_bad_zips_are_refused_with_the_cause(self):
        small = self.plain[:65536]
        self.assert_unreadable(self.zip("hollow.zip", {}), "zip")
        self.assert_unreadable(self.zip("none.zip", {"a.txt": "a"}), "no .etl")
        self.assert_unreadable(self.zip("two.zip", {"a.etl": small, "b.ETL": small}), "2 .etl")
        self.assert_unreadable(
            self.zip("many.zip", {str(i): "" for i in range(10001)}), "10000 files"
        )
        self.assert_unreadable(self.zip("bomb.zip", {"a.etl": bytes(90 << 20)}), "would expand")

        good = (self.folder / self.zip("good.zip", {"a.etl": small})).read_bytes()
        self.assert_unreadable(self.write("cut.zip", good[:-30]), "damaged or cut short")
        entry = good.rindex(b"PK\1\2")
        for offset, value, cause in [
            (8, 1, "encrypted"),
            (16, 0, "damaged"),
            (24, 3 << 30, "limit"),
        ]:
            changed = bytearray(good)
            struct.pack_into("<I", changed, entry + offset, value)
            self.assert_unreadable(self.write("changed.zip", changed), cause)

    def test_case_23_a_cut_file_opens_with_a_warning(self):
        boundary = 10 * 65536
        self.write("whole.etl", self.plain[:140] + struct.pack("<I", 10) + self.plain[144:boundary])
        whole_count = self.etlcheck("whole.etl")["records"]
        self.assertEqual(
            self.info(self.write("cut.etl", self.plain[:boundary]))["records"], whole_count
        )

        info = self.info(self.write("cut.etl", self.plain[: boundary + 30001]))
        self.assertFalse(info["complete"])
        self.assertGreater(info["records"], whole_count + 50)
        names = {row["name"] for row in self.report("cut.etl", "diagnostics")}
        self.assertLessEqual({"truncated_file", "missing_buffers", "unread_bytes"}, names)
        for command in (["info", "cut.etl"], ["report", "cut.etl", "threads"]):
            self.assertIn("warning: cut.etl is incomplete", self.kymo(*command).stderr)

    def test_damage_and_loss_are_warned_of(self):
        data = bytearray(self.plain)
        data[65536:65540] = b"junk"
        struct.pack_into("<I", data, 104 + 48, 12)
        result = self.kymo("info", self.write("worn.etl", data), "--format", "json")
        self.assertIn("is damaged: at least 1 buffer could not be read", result.stderr)
        self.assertIn("lost 12 events", result.stderr)
        info = kymotest.strict_json(result.stdout)
        self.assertEqual((info["complete"], info["damaged"], info["events_lost"]), (True, True, 12))


if __name__ == "__main__":
    kymotest.main()
