"""The capture's own faults, each beside a sound decoy that uses more CPU."""

import signal
import time

import kymotest
from findingstest import FindingsCase
from kymotest import despite_the_host

TRACE = "trace.etl"


class Faults(FindingsCase):
    def setUp(self):
        super().setUp()
        self.require_root()
        self.spin(60, "decoy=60")

    def record_beside(self, *command):
        self.assertEqual(self.start(*command).stdout.readline(), "ready\n")
        self.kymo("record", "-d", "1.2s", "-o", TRACE)
        return self.explain(TRACE)

    @despite_the_host
    def test_a_stripped_program_lacks_symbols(self):
        findings = self.record_beside(kymotest.BUILD / "tests/findings/stripped")
        finding = self.assert_top(findings, "missing-symbols", "stripped")
        self.assertRegex(self.evidence(finding)[0]["function"], r"^stripped\+0x")

    @despite_the_host
    def test_code_without_unwind_rules_has_broken_stacks(self):
        findings = self.record_beside(kymotest.BUILD / "tests/findings/ruleless")
        finding = self.assert_top(findings, "broken-stacks", "ruleless")
        self.assertEqual(self.evidence(finding)[0]["stack"], "[truncated]")

    @despite_the_host
    def test_a_steady_program_of_the_distribution_is_no_news(self):
        self.assertEqual(self.record_beside("sh", "-c", "echo ready; while :; do :; done"), [])

    @despite_the_host
    def test_a_recorder_that_is_held_up_loses_events(self):
        recorder = self.start_recording("-o", TRACE, "-d", "1.5s", "--buffer-size", "8KiB")
        time.sleep(0.5)
        recorder.send_signal(signal.SIGSTOP)
        time.sleep(0.4)
        recorder.send_signal(signal.SIGCONT)
        self.finish(recorder)
        finding = self.assert_top(self.explain(TRACE), "lost-events")
        count = self.info(TRACE)["events_lost"]
        self.assertIn(f"lost {count} events", finding["text"])
        self.assertEqual(sum(row["count"] for row in self.evidence(finding)), count)
        self.assertGreater(finding["cost_ms"], 300)


if __name__ == "__main__":
    kymotest.main()
