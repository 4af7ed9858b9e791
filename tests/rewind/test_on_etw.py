"""Rewind against the double of ETW."""

import sys

import kymotest
from rewindtest import DRIVER, Driver

sys.path.insert(0, str(kymotest.SOURCE / "tests" / "windows"))
import etwtest  # noqa: E402


class OnEtw(etwtest.Case):
    def test_it_thins_the_machines_rate_and_leaves_that_to_a_recording(self):
        self.tell(etwtest.Story().samples(1000))
        driver = Driver(self, *kymotest.command_for(DRIVER))
        driver.ask("set", 1, 0, 0)
        driver.wait_for("stacks", "running")
        self.wait_until(lambda: self.journal("story-ended"), "the story's end")
        self.assertEqual(self.journal("interval"), [])

        warnings = self.end(self.begin("--frequency", "4000"))
        self.assertEqual([line for line in warnings if "times a second" in line], [])
        self.assertEqual([each["name"] for each in self.journal("start")], ["Kymo 5", "Kymo"])
        self.assertEqual(self.journal("exit")[-1], {"loggers": 1, "interval": 10000})

        end = driver.number("now")
        self.wait_until(lambda: float(driver.ask("status")["stacks"][0][2]) > end, "the events")
        driver.ask("select", 0, end)
        driver.ask("save", "stretch.etl")
        driver.end()
        self.assert_machine_is_as_found()
        summary = self.etlcheck("stretch.etl")
        self.assertEqual(summary["stack_events_unmatched"], 0)
        self.assertLessEqual(summary["samples"], 100)
        self.assertGreater(summary["samples"], 50)


if __name__ == "__main__":
    kymotest.main()
