"""Talks to tests/rewind/driver."""

import subprocess
from collections import defaultdict

import kymotest

DRIVER = kymotest.BUILD / "tests" / "rewind" / "driver"


class Driver:
    def __init__(self, case, *command, host=None):
        self.case = case
        self.process = subprocess.Popen(
            [str(word) for word in (*command, 0.25, host) if word],
            cwd=case.folder,
            env=case.env,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            encoding="utf-8",
        )
        case.addCleanup(self.process.__exit__, None, None, None)
        case.addCleanup(self.process.kill)

    def ask(self, *words, may_fail=False):
        """The answer's lines, by their first word."""
        print(*words, file=self.process.stdin, flush=True)
        answer = defaultdict(list)
        while line := self.process.stdout.readline().rstrip("\n"):
            title, *rest = line.split("\t")
            answer[title].append(rest)
        self.case.assertTrue(may_fail or not answer["error"], answer["error"])
        return answer

    def number(self, name):
        return float(self.ask("status")[name][0][0])

    def wait_for(self, line, state):
        """Returns from when it holds them, and its reason."""

        def reach():
            found = self.ask("status")[line][0]
            return found[0] == state and (state != "running" or found[1] != found[2]) and found

        _, start, _, reason = self.case.wait_until(reach, f"{line} to be {state}")
        return float(start), reason

    def wait_for_polls(self, time):
        self.case.wait_until(lambda: self.number("polled") >= time, "a reading")

    def end(self):
        self.process.stdin.close()
        self.case.assertEqual(self.process.wait(60), 0)
