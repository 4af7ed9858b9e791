"""What the analyzer's tests share. What a table shows is read through the clipboard."""

import csv
import subprocess

import windowtest

SLIDES = "slow-ppt-trace.etl.zip"

# With one panel, and no banner.
PLOT = (465, 150, 1125, 380)


class Case(windowtest.Case):
    has_load = False
    copy_key = "ctrl+c"

    def analyze(self, trace):
        self.open(trace, title=r"\.(zip|etl)$")
        self.await_data(PLOT)

    def clipboard(self):
        command = ["xclip", "-out", "-selection", "clipboard"]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout

    def rows_once(self, condition, what, *keys):
        """The selected rows, or all with none selected, as soon as they meet the condition. The
        keys must do no harm if they are pressed again."""
        self.last_rows = []

        def copy():
            self.xdotool("key", *keys, self.copy_key, "sleep", 0.1)
            self.last_rows = list(csv.DictReader(self.clipboard().splitlines(), delimiter="\t"))
            try:
                return bool(self.last_rows) and condition(self.last_rows)
            except KeyError:
                return False

        try:
            self.wait_until(copy, what)
        except AssertionError as failure:
            self.fail(f"{failure}; the table gave {self.last_rows[:5]}")
        return self.last_rows

    def drag(self, start, end):
        middle = [(a + b) // 2 for a, b in zip(start, end)]
        self.xdotool("mousemove", *start, "mousedown", 1)
        for place in [(start[0] + 20, start[1]), middle, end, (end[0] + 1, end[1])]:
            self.xdotool("sleep", 0.15, "mousemove", *place)
        self.xdotool("sleep", 0.15, "mouseup", 1)

    def answer(self, title, path):
        """Types a path into a file dialog."""
        self.focus(title)
        self.xdotool("sleep", 0.7, "key", "ctrl+a", "type", f"{path}\r")
