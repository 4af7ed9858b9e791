"""Stretches that only the live history knows of: without rights, and of another machine."""

import sys

import kymotest
from kymotest import WORKLOADS
from rewindtest import DRIVER, Driver

sys.path.insert(0, str(kymotest.SOURCE / "tests" / "remote"))
from remotetest import HOST, FarMachine  # noqa: E402


class History(kymotest.Case):
    def test_without_rights_it_says_why_and_still_names_the_thread(self):
        driver = Driver(self, WORKLOADS / "forbid_perf", DRIVER)
        driver.ask("set", 1, 1, 0)
        self.assertIn("refused perf events", driver.wait_for("waits", "refused")[1])
        self.spin(60, "spike=30")
        start = driver.number("now")
        driver.wait_for_polls(start + 0.6)
        answer = driver.ask("select", start, start + 0.6)
        self.assertEqual(answer["function"], [])
        self.assertIn(["spin", "spike"], [row[:2] for row in answer["thread"]])
        driver.ask("save", "polls.etl")
        self.assertEqual(self.etlcheck("polls.etl")["samples"], 0)

    def test_another_machines_threads_come_from_its_history_alone(self):
        FarMachine(self).boot(WORKLOADS / "spin", 60, "far=30", clock_seconds=100_000)
        driver = Driver(self, DRIVER, host=HOST)
        driver.ask("set", 1, 0, 0)
        self.wait_until(lambda: driver.ask("select", 0, 999, may_fail=True)["thread"], "a thread")
        driver.wait_for_polls(driver.number("now") + 0.25)
        answer = driver.ask("select", 0, 999)
        self.assertIn(["spin", "far"], [row[:2] for row in answer["thread"]])
        self.assertEqual(answer["function"], [])
        driver.ask("save", "far.etl")
        self.etlcheck("far.etl")
        self.assertEqual(self.info("far.etl")["system"]["host"], HOST)


if __name__ == "__main__":
    kymotest.main()
