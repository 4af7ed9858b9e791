"""`kymo diff` on saved traces and logs, against `kymo report`."""

import csv
import shutil
import statistics
from collections import Counter
from xml.etree import ElementTree

import kymotest
from kymotest import BUILD, command_for, on_linux_only, strict_json

SVG = "{http://www.w3.org/2000/svg}"


class Case(kymotest.Case):
    def diff(self, *arguments):
        return strict_json(self.kymo("diff", *arguments, "--format", "json").stdout)


class Traces(Case):
    def test_two_windows_traces_agree_with_report(self):
        traces = self.real_trace("filtrace-etw.etl"), self.real_trace("net.4.5.x86.etl.zip")
        rows = self.diff(*traces)
        sizes = [abs(row["change"]) for row in rows]
        self.assertEqual(sizes, sorted(sizes, reverse=True))
        self.assertEqual({row["unit"] for row in rows}, {"ms/s"})
        self.assertFalse([row for row in rows if "+0x" in (row["function"] or "")])
        for side, trace in zip(("before", "after"), traces):
            seconds, expected = self.info(trace)["duration_s"], Counter()
            for row in self.report(trace, "cpu-sampled", "--by", "process", "--where", "pid != 0"):
                expected[row["process"].lower()] += row["weight_ms"] / seconds
            for kind in "process", "function":
                found = Counter()
                for row in rows:
                    found[row["process"].lower()] += row[side] if row["by"] == kind else 0
                self.assertEqual(set(+found), set(expected))
                for name, rate in expected.items():
                    self.assertAlmostEqual(found[name], rate, places=4)

    def test_two_ranges_agree_with_report(self):
        trace = self.real_trace("filtrace-etw.etl")
        query = "cpu-precise", "--by", "process", "--columns", "wait_ms"
        ranges = "--from", "1s", "--before-to", "3s", "--after-from", "3s"
        rows = self.diff(trace, trace, *query, *ranges, "--totals", "--all")
        for side, limits in ("before", ("--from", "1s", "--to", "3s")), ("after", ("--from", "3s")):
            expected = self.report(trace, *query, *limits)
            self.assertEqual(
                {row["process"]: round(row[side], 3) for row in rows if row[side]},
                {row["process"]: round(row["wait_ms"], 3) for row in expected if row["wait_ms"]},
            )

    @on_linux_only
    def test_every_table_is_unchanged_against_itself(self):
        trace = self.real_trace("filtrace-etw.etl")
        tables = strict_json(self.kymo("report", trace, "--format", "json").stdout)
        for table in [table["table"] for table in tables if table["rows"]]:
            with self.subTest(table):
                rows = self.diff(trace, trace, table, "--fail-above", "0")
                self.assertEqual({(row["change"], row["verdict"]) for row in rows}, {(0, "steady")})


class Logs(Case):
    def write_log(self, name, counters):
        with open(self.folder / name, "w", newline="") as file:
            log = csv.writer(file, quoting=csv.QUOTE_ALL)
            log.writerow(["(PDH-CSV 4.0) (UTC)(0)", *(f"\\\\{name}\\{path}" for path in counters)])
            for second, values in enumerate(zip(*counters.values())):
                log.writerow([f"01/02/2024 10:00:{second:02}.000", *values])

    def test_the_gate_passes_noise_gaps_and_more_that_is_free(self):
        load, queue, free = "Processor(0)\\% User Time", "System\\Queue", "Memory\\Available MBytes"
        self.write_log("a", {load: [20, 21] * 5, queue: [0, 90] * 5, free: [100] * 10})
        self.write_log("b", {load: [30, " "] * 9, queue: [0, 120] * 9, free: [900] * 18})
        result = self.kymo("diff", "a", "b", "--fail-above", "10", "--top", "1", status=1)
        self.assertEqual(
            [line for line in result.stderr.splitlines() if "regression" in line],
            [f"kymo: regression: path '\\{load}' grew from 20.5 to 30 % (+46.3%)"],
        )
        self.assertIn("within the noise: 1", result.stderr)
        self.kymo("diff", "a", "b", "--fail-above", "50%")
        self.kymo("diff", "a", "b", "--fail-above", "10%", "--floor", "20")

    def test_an_offender_is_named_as_text(self):
        for name, value in ("a", 1), ("b", 9):
            self.write_log(name, {"Process(\x1b[2J)\\Threads": [value] * 3})
        result = self.kymo("diff", "a", "b", "--fail-above", "10", status=1)
        self.assertIn("Process(\\x1b[2J)", result.stderr)
        self.assertNotIn("\x1b", result.stdout + result.stderr)

    def test_a_perfmon_log_against_its_own_text(self):
        binary, text = (
            self.shared(f"corpus/counter-logs/CounterSamples.{kind}") for kind in ("blg", "csv")
        )
        with open(text, newline="") as file:
            paths, *readings = list(csv.reader(file))
        means = {
            "\\"
            + path.split("\\", 3)[3].lower(): statistics.mean(
                float(row[i]) for row in readings if row[i].strip()
            )
            for i, path in enumerate(paths)
            if i > 0
        }
        rows = self.diff(binary, text, "--fail-above", "0")
        self.assertEqual({row["path"].lower() for row in rows}, set(means))
        for row in rows:
            self.assertEqual(row["verdict"], "steady")
            mean = means[row["path"].lower()]
            self.assertAlmostEqual(row["before"], mean, delta=mean / 50)


class Odd(Case):
    def setUp(self):
        super().setUp()
        maker = command_for(BUILD / "tests/export/odd_trace")
        self.sides = "a.etl", "b&.etl"
        for name, plain_count in zip(self.sides, (0, 300)):
            self.finish(self.start(*maker, name, plain_count))

    def test_hostile_names_stay_text(self):
        for format in "table", "csv", "svg", "folded":
            result = self.kymo("diff", *self.sides, "--top", "0", "--format", format)
            self.assertIn("escape\\x1b[31m", result.stdout)
            self.assertNotRegex(result.stdout + result.stderr, "[\a\x1b\r\u2028]")
        self.assertIn("new\nline\r\t", [row["function"] for row in self.diff(*self.sides)])

    def test_the_flame_graph_is_a_file_like_an_export(self):
        self.kymo("diff", *self.sides, "-o", "d.svg")
        svg = ElementTree.parse(self.folder / "d.svg")
        tags = Counter(element.tag.removeprefix(SVG) for element in svg.iter())
        self.assertEqual(set(tags), {"svg", "style", "script", "g", "title", "rect", "text"})
        self.assertEqual(tags["script"], 1)
        titles = [title.text for title in svg.iter(SVG + "title")]
        self.assertTrue([t for t in titles if t.startswith("]]></script><script>alert(1)")])
        legend = svg.find(".//*[@id='legend']")
        self.assertLessEqual({"gone", "steady", "new"}, {text.text for text in legend})

        self.assert_refused(1, "--force", "diff", *self.sides, "-o", "d.svg")
        self.kymo("diff", *self.sides, "-o", "d.svg", "--force")
        replace = "--format", "svg", "--force", "-o", self.sides[1]
        self.assert_refused(2, "is a trace", "diff", *self.sides, *replace)

    @on_linux_only
    def test_flamegraph_pl_reads_both_columns(self):
        search = 'print grep { -f } map { "$_/Devel/NYTProf/flamegraph.pl" } @INC'
        script = shutil.which("perl") and self.finish(self.start("perl", "-e", search)).stdout
        self.require(script, "flamegraph.pl comes with libdevel-nytprof-perl")
        self.kymo("diff", *self.sides, "--totals", "-o", "d.folded")
        text = (self.folder / "d.folded").read_text()
        lines = [line.rsplit(" ", 2) for line in text.splitlines()]
        rows = self.diff(*self.sides, "--by", "process", "--totals")
        for column, side in (1, "before"), (2, "after"):
            total = sum(int(line[column]) for line in lines)
            self.assertAlmostEqual(total / 1000, sum(row[side] for row in rows), places=1)
        drawn = self.finish(self.start("perl", script, "d.folded"))
        self.assertEqual(drawn.stderr, "")
        self.assertIn(f"<title>all ({total:,} samples, 100%)", drawn.stdout)
        self.assertRegex(drawn.stdout, r"<title>function_\d+ \(.*%; \+[\d.]+%\)")

    @on_linux_only
    def test_refusals(self):
        log = self.shared("corpus/counter-logs/CounterSamples.csv")
        for value in "ten", "", "%", "-5", "10%%", "nan":
            self.assert_refused(2, "--fail-above", "diff", *self.sides, f"--fail-above={value}")
        for status, cause, *arguments in [
            (2, "did you mean 'threads'", "treads"),
            (2, "write --by function", "function"),
            (2, "did you mean 'function'", "--by", "functon"),
            (2, "--after-to must be later than --from", "--from", "2", "--after-to", "1"),
            (2, "one column at a time", "cpu-precise", "--columns", "cpu_ms,wait_ms"),
            (2, "not an amount", "--columns", "pid"),
            (2, "--sort", "--sort", "weight_ms"),
            (2, "no stacks", "counters", "--format", "svg"),
            (2, "-o is for", "-o", "d.json"),
            (1, "the range before holds nothing of a.etl", "--from", "1h"),
            (1, "a.etl has nothing for the table 'disk'", "disk"),
            (1, "nothing to draw", "--format", "svg", "--where", "process = none"),
        ]:
            self.assert_refused(status, cause, "diff", *self.sides, *arguments)
        self.assert_refused(1, "only the table 'counters'", "diff", "a.etl", log, "processes")
        self.assert_refused(1, "missing.etl", "diff", "a.etl", "missing.etl")


if __name__ == "__main__":
    kymotest.main()
