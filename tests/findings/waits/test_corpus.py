"""What the rules of waits say of real Windows traces, held against their tables."""

import kymotest
from findingstest import FindingsCase

KINDS = ("stall", "slow-disk", "slow-fsync", "hard-faults")


class Corpus(FindingsCase):
    def waits(self, path):
        return [finding for finding in self.explain(path) if finding["kind"] in KINDS]

    def test_a_virus_scanner_reads_what_a_program_faults_in(self):
        disk, faults, *rest = self.waits(self.real_trace("net.4.5.2.x64.etl.zip"))
        for finding, kind, process in (
            (disk, "slow-disk", "MsMpEng.exe"),
            (faults, "hard-faults", "Test.x64.exe"),
        ):
            self.assert_top([finding], kind, process)
            rows = self.evidence(finding)
            self.assertIn(f"`{rows[0]['path']}`", finding["text"])
            self.assertTrue(rows[0]["path"].endswith("clr.dll"))
            total_ms = sum(row["latency_ms"] for row in rows)
            self.assertAlmostEqual(finding["cost_ms"], total_ms, delta=total_ms / 50)
        self.assertEqual({finding["kind"] for finding in rest}, {"hard-faults"})

    def test_a_console_s_reply_and_the_system_s_write_back_are_nothing(self):
        self.assertEqual(self.waits(self.real_trace("slow-ppt-trace.etl.zip")), [])

    def test_a_counter_log_has_a_slow_disk(self):
        findings = self.waits(self.shared("corpus/counter-logs/SampleLog.blg"))
        finding = self.assert_top(findings, "slow-disk", "C:")
        self.assertIn(f"{self.evidence(finding)[0]['value'] * 1000:.0f} ms", finding["text"])


if __name__ == "__main__":
    kymotest.main()
