"""What the rules of commands, interrupts and memory say of Windows' traces and counter logs."""


import kymotest
from findingstest import FindingsCase

KINDS = ("commands", "interrupt-storm", "memory-growth")
MIB = 1 << 20


class Files(FindingsCase):
    def own(self, path):
        return [finding for finding in self.explain(path) if finding["kind"] in KINDS]

    def write_log(self, columns):
        """Each column is a function of the minute."""
        lines = [["(PDH-CSV 4.0) (UTC)(0)", *(rf"\\HOST\{path}" for path in columns)]]
        for minute in range(30):
            values = [column(minute) for column in columns.values()]
            lines.append([f"01/02/2024 10:{minute:02}:00.000", *values])
        (self.folder / "log.csv").write_text(
            "".join(",".join(f'"{c}"' for c in l) + "\r\n" for l in lines)
        )
        return "log.csv"

    def test_the_timer_s_many_interrupts_are_no_storm(self):
        trace = self.real_trace("slow-ppt-trace.etl.zip")
        busiest = self.report(trace, "interrupts", "--by", "module")[0]
        self.assertEqual((busiest["module"], busiest["count"] > 100000), ("hal.dll", True))
        self.assertEqual(self.own(trace), [])

    def test_build_servers_that_only_stay_are_in_the_tree_but_are_no_build(self):
        trace = self.real_trace("GCAnalysisExamples.etl.zip")
        rows = self.report(trace, "process-tree", "--where", "pid = 59516")
        self.assertTrue(rows[0]["ancestry"].endswith("devenv.exe;MSBuild.exe;VBCSCompiler.exe"))
        self.assertEqual(self.own(trace), [])

    def test_a_quiet_log_of_every_counter_has_nothing(self):
        self.assertEqual(self.own(self.shared("corpus/counter-logs/Sample01.csv")), [])

    def test_a_log_names_a_leak_but_not_an_instance_that_passes_to_another_process(self):
        log = self.write_log(
            {
                r"Process(w3wp#1)\Private Bytes": lambda m: (100 + 5 * m + 7 * (m % 2)) * MIB,
                r"Process(w3wp#1)\ID Process": lambda m: 44,
                r"Process(job)\Private Bytes": lambda m: (100 + 20 * m) * MIB,
                r"Process(job)\ID Process": lambda m: 100 + m // 4,
                r"Process(sqlservr)\Private Bytes": lambda m: 9000 * MIB,
                r"Process(sqlservr)\Working Set": lambda m: (100 + 50 * m) * MIB,
                r"Process(_Total)\Private Bytes": lambda m: (9200 + 25 * m) * MIB,
            }
        )
        (leak,) = self.own(log)
        self.assertRegex(leak["text"], r"`w3wp#1` \(pid 44\) kept growing .* 5(\.\d)? MiB a minute")
        self.assertEqual(self.evidence(leak)[-1]["value"], 252 * MIB)

    def test_a_log_names_the_processor_of_a_storm(self):
        log = self.write_log(
            {
                r"Processor(0)\% DPC Time": lambda m: 1,
                r"Processor(1)\% DPC Time": lambda m: 60 if 10 < m <= 15 else 1,
                r"Processor(_Total)\% DPC Time": lambda m: 30 if 10 < m <= 15 else 1,
            }
        )
        (storm,) = self.own(log)
        self.assertRegex(storm["text"], r"Processor\(1\).* 60% of a processor for 5 min")
        self.assertEqual([row["value"] for row in self.evidence(storm)][-5:], [60] * 5)


if __name__ == "__main__":
    kymotest.main()
