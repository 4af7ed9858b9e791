"""Rewind in the real window. What its tables and findings say is read through the clipboard."""

import csv
import json
import re
import signal
import subprocess
import sys
import time

import kymotest
import windowtest

sys.path.append(str(kymotest.SOURCE / "tests" / "helper"))
import helpertest  # noqa: E402

PLOT_LEFT, PLOT_RIGHT, PLOT_Y = 67, 908, 150
ZOOM_STEP = 1.4
REACH_END = (880, 297, 900, 300)  # the underline, with no selection
THREADS_HEADING = (16, 478, 90, 494)
LIVE_FLAME = (830, 560, 1150, 610)

# With a selection.
FINDING, TASK_ROW, FUNCTION_ROW = (150, 436), (480, 427), (480, 603)
FLAME = (830, 445, 1150, 530)
REMEDY = (970, 610)

SPIKE = kymotest.BUILD / "tests/gui/rewind/spike"
SETTINGS = ".config/kymo/settings.json"


class Dashboard(windowtest.Case):
    """A window on a screen of its own."""

    has_load = False

    def click(self, place):
        self.xdotool("mousemove", *place, "click", 1, "mousemove", 300, 20)

    def select(self, start, end, seconds_in_view=60):
        """The graph ends at its last reading, which is up to a second old."""

        def x_of(moment):
            share = (time.monotonic() - moment) / seconds_in_view
            return round(min(PLOT_RIGHT - share * (PLOT_RIGHT - PLOT_LEFT), PLOT_RIGHT))

        left, right = x_of(start - 1), x_of(end + 3)
        self.assertGreater(left, PLOT_LEFT)
        heading = self.look(THREADS_HEADING)
        self.xdotool("mousemove", left, PLOT_Y, "mousedown", 1, "mousemove", right, PLOT_Y)
        self.xdotool("mouseup", 1, "mousemove", 300, 20)
        self.await_change(THREADS_HEADING, heading, "the stretch to take the threads' place")

    def await_copy(self, condition, what, *clicks):
        def look():
            for place in clicks:
                self.click(place)
            self.xdotool("key", "ctrl+shift+c", "sleep", 0.1)
            command = ["xclip", "-out", "-selection", "clipboard"]
            text = subprocess.run(command, env=self.env, capture_output=True, timeout=30).stdout
            time.sleep(0 if (is_met := condition(text.decode())) else 0.4)
            return is_met

        return self.wait_until(look, what)

    def await_rows(self, title, condition, what, *clicks):
        """Of the table that has the keyboard, by the names in its first column."""

        def check(text):
            rows = csv.DictReader(text.splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
            found = {row[title].strip(): row for row in rows if title in row}
            return found and condition(found) and found

        return self.await_copy(check, what, *clicks)

    def await_top_finding(self, *names):
        def is_right(text):
            return text.startswith("CPU spike") and all(n in text.splitlines()[1] for n in names)

        self.await_copy(is_right, f"a finding about {names}", FINDING)

    def await_tasks(self):
        tasks = self.await_rows("Process, thread", lambda r: "indexer" in r, "tasks", TASK_ROW)
        self.assertIn("spike", tasks)
        self.assertGreater(percent(tasks["indexer"]["CPU"]), percent(tasks["painter"]["CPU"]))
        return tasks

    def await_hottest_of(self, thread, function):
        self.xdotool("key", "ctrl+f", "type", f"{thread}\r")
        self.xdotool("key", "Escape")

        def is_hottest(rows):
            return rows.get(thread, {}).get("Hottest function") == function

        self.await_rows("Thread", is_hottest, f"{function} in the live table")

    def shows_reach(self):
        return windowtest.coloured(self.look(REACH_END)) > 30

    def settings(self):
        path = self.folder / SETTINGS
        return json.loads(path.read_text()) if path.exists() else {}


def percent(text):
    return float(text.rstrip("%"))


class Rewind(Dashboard):
    def open_without_rights(self):
        guest = Dashboard()
        guest._testMethodName = "rewind_without_rights"
        self.addCleanup(guest.doCleanups)
        guest.setUp()
        guest.authority = helpertest.Authority(guest, "kymo-gui")
        guest.window_program = guest.program
        guest.open()
        return guest

    def make_spike(self):
        start = time.monotonic()
        self.load.send_signal(signal.SIGUSR1)
        self.assertEqual(self.load.stdout.readline(), "done\n")
        return start, time.monotonic()

    def check_without_rights(self, guest, spike):
        """The load is root's, so only polls see it."""
        guest.select(*spike)
        guest.await_top_finding("`indexer`")
        guest.await_tasks()
        guest.wait_until(lambda: windowtest.coloured(guest.look(FLAME)) == 0, "no flame graph")
        self.assertEqual(guest.authority.questions, [])

        guest.click(REMEDY)
        guest.wait_until(lambda: guest.authority.helpers, "the rights")
        guest.xdotool("key", "Escape", "Escape")
        guest.await_hottest_of("painter", "paint_frame")
        guest.quit()

    def check_live_flame(self):
        self.await_hottest_of("painter", "paint_frame")
        self.xdotool("key", "ctrl+p", "Down")
        self.wait_until(lambda: warm(self.look(LIVE_FLAME)) > 3000, "the paused flame graph")
        self.xdotool("key", "Escape", "ctrl+p")
        self.wait_until(lambda: warm(self.look(LIVE_FLAME)) < 3000, "the flame graph to go")
        self.xdotool("key", "Down")
        self.wait_until(lambda: warm(self.look(LIVE_FLAME)) > 3000, "the live flame graph")
        self.xdotool("key", "Escape", "ctrl+f", "Escape")

    def check_analyzer_leaves_no_file(self):
        self.xdotool("key", "ctrl+shift+a")
        self.focus("^Rewind ")
        self.assertEqual(len(list(self.scratch.glob("*.etl"))), 1)
        self.xdotool("key", "ctrl+w")
        self.wait_until(lambda: not list(self.scratch.glob("*.etl*")), "the file to go")
        self.focus("^Kymo$")

    def check_saved(self):
        self.xdotool("key", "ctrl+shift+w")
        path = self.await_file()
        self.wait_until(lambda: self.settings().get("recent_traces") == [str(path)], "the trace")
        self.await_saved(path)
        self.etlcheck(path)
        selection = re.search(r"--from \S+ --to [\d.]+\w*", self.info(path)["note"])[0].split()
        query = ["--by", "thread,function", "--where", "process = spike", "--sort", "weight_ms"]
        top = self.report(path, "cpu-sampled", *query, *selection)[0]
        self.assertEqual((top["thread"], top["function"]), ("indexer", "rebuild_index"))

    def check_choices_are_kept(self):
        self.open_popover("F10")
        self.xdotool("key", "w", "sleep", 0.4, "key", "k")
        self.wait_until(lambda: self.settings().get("rewind") is False, "the choice")

    def test_case_32_a_spike_a_minute_old_names_its_thread_and_function(self):
        self.require_root()
        self.scratch = self.folder / "scratch"
        self.scratch.mkdir()
        self.env["TMPDIR"] = str(self.scratch)
        self.load = self.start("nice", "-n", -15, SPIKE)  # whatever other tests are doing
        self.assertEqual(self.load.stdout.readline(), "ready\n")
        guest = self.open_without_rights()
        self.open()
        self.wait_until(self.shows_reach, "the stacks")
        self.check_live_flame()

        spike = self.make_spike()
        time.sleep(4)  # for the graph to show its end, and what is usual
        self.check_without_rights(guest, spike)
        self.check_analyzer_leaves_no_file()

        self.xdotool("key", "alt+5")  # out of sight the buffer goes on, and the wait is idle
        time.sleep(max(spike[1] + 60 - time.monotonic(), 0))
        self.xdotool("key", "alt+1", "sleep", 0.2, "mousemove", 400, PLOT_Y)
        seconds_in_view = 60
        while seconds_in_view < time.monotonic() - spike[0] + 10:
            self.xdotool("click", 5, "sleep", 0.2)
            seconds_in_view *= ZOOM_STEP
        self.select(*spike, seconds_in_view)

        self.await_top_finding("`indexer`", "`rebuild_index`")
        only_its_own = lambda rows: "paint_frame" not in rows  # noqa: E731
        functions = self.await_rows("Function", only_its_own, "its functions", FUNCTION_ROW)
        self.assertEqual(next(iter(functions)), "rebuild_index")
        self.xdotool("key", "Escape")
        self.wait_until(lambda: warm(self.look(FLAME)) > 3000, "the flame graph")
        self.assertGreater(percent(self.await_tasks()["painter"]["Usual"]), 0)
        self.await_change(windowtest.CPU_PLOT, self.look(windowtest.CPU_PLOT), "a live graph")

        self.check_saved()
        self.check_choices_are_kept()
        self.quit()


def warm(image):
    """How many pixels have a flame graph's colours."""
    return sum(count for count, (red, _, blue) in image.getcolors(1 << 20) if red > blue + 60)


kymotest.main()
