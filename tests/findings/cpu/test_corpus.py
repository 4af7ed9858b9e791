"""What the processors' rules say of real Windows traces, held against their tables."""

import kymotest
from findingstest import FindingsCase


class Corpus(FindingsCase):
    def test_slow_slides_are_repeated_spikes_of_one_thread(self):
        findings = self.explain(self.real_trace("slow-ppt-trace.etl.zip"))
        finding = self.assert_top(findings, "cpu-spike", "POWERPNT.EXE", "WindowsCodecs.dll")
        self.assertEqual(finding["tid"], 3308)
        self.assertIn("4 times", finding["text"])
        self.assertAlmostEqual(finding["cost_ms"], 8300, delta=200)
        self.assertEqual(self.evidence(finding)[0]["module"], "WindowsCodecs.dll")
        self.assertNotIn("xperf", str(findings))

    def test_a_managed_program_has_one_saturated_thread(self):
        findings = self.explain(self.real_trace("net.4.5.x86.etl.zip"))
        finding = self.assert_top(findings, "saturated-thread", "test.exe", "Test.Main")
        busiest, *others = self.evidence(finding)
        self.assertEqual(busiest["tid"], finding["tid"])
        self.assertAlmostEqual(finding["cost_ms"], busiest["cpu_ms"], delta=150)
        self.assertLess(sum(row["cpu_ms"] for row in others), 100)

    def test_a_counter_log_names_the_process(self):
        findings = self.explain(self.shared("corpus/counter-logs/SampleLog.blg"))
        [spike] = [finding for finding in findings if finding["kind"] == "cpu-spike"]
        self.assertIn("`mmc` used 36% of a core", spike["text"])
        self.assertEqual(round(max(row["value"] for row in self.evidence(spike))), 36)


if __name__ == "__main__":
    kymotest.main()
