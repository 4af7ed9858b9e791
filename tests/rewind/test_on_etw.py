"""Rewind against the double of ETW."""

import sys

import kymotest
from rewindtest import DRIVER, Driver

sys.path.insert(0, str(kymotest.SOURCE / "tests" / "windows"))
import etwtest  # noqa: E402


class OnEtw(etwtest.Case):
    def test_it_thins_the_machines_rate_and_leaves_that_to_a_recording(self):
        self.tell(etwtest.Story().samples(20_000))
        driver = Driver(self, *kymotest.command_for(DRIVER))
        driver.ask("set", 1, 0, 0)
        start, _ = driver.wait_for("stacks", "running")
        self.assertEqual(self.journal("interval"), [])

        warnings = self.end(self.begin("--frequency", "4000"))
        self.assertEqual([line for line in warnings if "times a second" in line], [])
        self.assertEqual([each["name"] for each in self.journal("start")], ["Kymo 5", "Kymo"])
        self.assertEqual(self.journal("exit")[-1], {"loggers": 1, "interval": 10000})

        def sampled_ms():
            return sum(float(row[-1]) for row in driver.ask("recent", 99)["function"])

        self.wait_until(lambda: sampled_ms() > 500, "samples")
        end = float(driver.ask("status")["stacks"][0][2])
        driver.ask("select", start, end)
        driver.ask("save", "stretch.etl")
        driver.end()
        self.assert_machine_is_as_found()
        summary = self.etlcheck("stretch.etl")
        self.assertEqual(summary["stack_events_unmatched"], 0)
        self.assertGreater(summary["samples"], 0)
        self.assertLess(summary["samples"], summary["duration_s"] * 100 + 1)


if __name__ == "__main__":
    kymotest.main()
