"""The Processes page on real processes. What its list shows is read through the clipboard."""

import csv
import json
import operator
import os
import re
import shutil
import subprocess
import time
from pathlib import Path

import kymotest
import windowtest

FILE_COUNT = 61
TREE_TOOLTIP = (20, 100, 200, 125)  # black, with no compositor
PANE_TITLE = (20, 520, 200, 550)
CORE_NOTE = (170, 322, 330, 344)  # empty unless the core grid is filtered


def read(file):
    try:
        return file.read_text()
    except OSError:  # an idle worker has left
        return ""


def threads_named(pid, name):
    return [t for t in Path(f"/proc/{pid}/task").iterdir() if read(t / "comm") == name + "\n"]


def count_in(file, key):
    return sum(map(int, re.findall(rf"^{key}:\s*(\d+)", read(file), re.M)))


class Page(windowtest.Case):
    has_load = False

    def setUp(self):
        super().setUp()
        self.window_program = [kymotest.BUILD / "kymo-gui"]

    def open_page(self):
        self.open()
        self.xdotool("key", "alt+3")
        self.await_rows(lambda rows: "kymo-gui" in self.names(rows), "the list")

    def copied(self):
        command = ["xclip", "-out", "-selection", "clipboard"]
        return subprocess.run(
            command, env=self.env, capture_output=True, timeout=30
        ).stdout.decode()

    def rows(self):
        self.xdotool("key", "ctrl+shift+c", "sleep", 0.04)
        return list(
            csv.DictReader(self.copied().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE)
        )

    def await_rows(self, condition, what):
        def look():
            rows = self.rows()
            time.sleep(0 if (is_met := rows and condition(rows)) else 0.15)
            return is_met and [rows]

        return self.wait_until(look, what)[0]

    def names(self, rows):
        return [row["Name"].strip() for row in rows]

    def shows_tooltip(self):
        return self.look(TREE_TOOLTIP).convert("L").histogram()[0] > 400

    def open_tooltip(self):
        self.xdotool("mousemove", 44, 78, "mousemove_relative", 1, 0)
        self.wait_until(self.shows_tooltip, "the tooltip")

    def test_a_new_title_in_the_pane_leaves_a_tooltip_open(self):
        os.mkfifo(self.folder / "go")
        shell = self.start("sh", "-c", "read line < go; exec sleep 100")
        self.open_page()
        self.xdotool("type", f"{shell.pid}\r")
        self.wait_until(lambda: self.text_rows(PANE_TITLE), "the pane's title")
        title = self.settled(PANE_TITLE)
        self.open_tooltip()
        (self.folder / "go").write_text("\n")
        self.await_change(PANE_TITLE, title, "the new name")
        self.let_run(0.2)
        self.assertTrue(self.shows_tooltip())

    @kymotest.despite_the_host
    def test_case_14_and_case_15_each_compiler_of_a_build_is_counted_with_its_command_line(self):
        self.require_root()
        self.require(shutil.which("gcc"), "this test needs gcc")
        for number in range(FILE_COUNT):
            (self.folder / f"f{number}.c").write_text(f"int f{number}(void) {{ return 1; }}\n")
        self.open_page()
        self.xdotool("key", "ctrl+k", "alt+x")

        def sees_a_brief_process(rows):
            self.finish(self.start("true"))
            return "true" in self.names(rows)

        self.wait_until(lambda: threads_named(self.window.pid, "kymo-processes"), "kernel events")
        self.await_rows(sees_a_brief_process, "the events to flow")

        build = self.start("sh", "-c", "ls f*.c | xargs -P 4 -n 1 gcc -fsyntax-only")
        usage = os.wait4(build.pid, 0)[2]
        rows = self.await_rows(
            lambda rows: any(row["PID"] == str(build.pid) for row in rows), "the build's end"
        )
        compilers = [row for row in rows if row["Name"] == "cc1"]
        self.assertEqual(len(compilers), FILE_COUNT)
        commands = [row["Command line"] for row in compilers if row["Command line"] != "–"]
        files = {re.search(r"cc1 .* (f\d+\.c) ", command)[1] for command in commands}
        self.assertEqual(len(files), len(commands))
        self.assertTrue(files)  # how many are gone before they are read depends on the load

        units = {"s": 1, "ms": 1e-3, "µs": 1e-6, "ns": 1e-9}
        times = [r["CPU time"].split() for r in rows if r["Name"] in ("cc1", "gcc", "xargs")]
        traced = sum(float(number) * units[unit] for number, unit in times)
        self.assertAlmostEqual(traced / (usage.ru_utime + usage.ru_stime), 1.2, delta=0.5)
        self.quit()

    def test_search_threads_pause_and_kept_choices(self):
        load = self.spin(120, "indexer=30")
        settings = self.folder / ".config/kymo/settings.json"
        settings.parent.mkdir(parents=True)
        columns = ["state", "cpu", "nonsense", "threads", "pid", "user", "name"]
        words = ["", "sort:tree:", *(f"column:{name}" for name in columns)]
        settings.write_text(json.dumps({"version": 1, "process_list": words}))
        self.open_page()
        self.await_rows(lambda rows: "Threads" in rows[0], "the kept columns")
        self.xdotool("key", "shift+Right", "ctrl+Left", "Down")
        titles = ["Name", "State", "CPU", "PID", "Threads", "User"]
        self.await_rows(lambda rows: list(rows[0]) == titles, "the column to move")
        self.xdotool("key", "End", "Left", "Left")
        self.await_rows(lambda rows: "spin" not in self.names(rows), "the tree to collapse")
        self.xdotool("type", "indexer\r")
        pids = [str(os.getpid()), str(load.pid)]
        rows = self.await_rows(lambda rows: [row["PID"] for row in rows] == pids, "the search")
        self.assertEqual(rows[1]["Name"], "  spin")
        self.assertEqual((rows[1]["User"] != "–", rows[1]["Threads"]), (True, "2"))

        self.xdotool("key", "alt+l", "ctrl+shift+t")
        self.await_rows(
            lambda rows: self.names(rows) == ["spin", "indexer", "spin"]
            and re.search("[1-9]", rows[1]["CPU"]),
            "the busy thread to come first",
        )
        self.xdotool("key", "ctrl+j", "ctrl+p", "sleep", 0.1)
        load.kill()
        load.wait()
        self.let_run(1.3)
        self.assertEqual({row["State"] == "exited" for row in self.rows()}, {False})
        self.xdotool("key", "ctrl+p")
        self.await_rows(lambda rows: "indexer" not in self.names(rows), "the exit")

        self.xdotool("key", "alt+1")
        self.settled(CORE_NOTE)
        self.wait_until(lambda: self.text_rows(CORE_NOTE), "the core grid's note")
        self.xdotool("key", "ctrl+shift+j")
        self.wait_until(lambda: not self.text_rows(CORE_NOTE), "the core grid to be whole again")
        self.quit()
        words = json.loads(settings.read_text())["process_list"]
        self.assertEqual(words[:4], ["view:list", "threads", "column:name", "column:state"])

    def test_case_36_a_minimised_window_goes_on_sampling_and_neither_draws_nor_lists(self):
        self.open_page()
        # The pane must rest too. The last row may be an xclip of this test, which is about to exit.
        self.xdotool("key", "Home", "Down")
        self.wait_until(lambda: self.text_rows(PANE_TITLE), "the pane's title")
        window = self.focus("^Kymo$")
        server = Path(f"/proc/{self.server.pid}")
        names = ["kymo-counters", "kymo-events", "kymo-names", "kymo-jit-maps"]  # Rewind goes on
        samplers = [task for name in names for task in threads_named(self.window.pid, name)]

        def measure():
            process = Path(f"/proc/{self.window.pid}")  # its count keeps that of workers that left
            sampling = sum(count_in(task / "io", "rchar") for task in samplers)
            own = count_in(process / f"task/{self.window.pid}/io", "rchar")
            listing = count_in(process / "io", "rchar") - sampling - own
            return sampling, (count_in(server / "status", "voluntary_ctxt_switches"), listing)

        def rests_through_a_reading():
            sampling, work = measure()
            time.sleep(1.3)
            return measure()[0] > sampling and measure()[1] == work

        self.open_tooltip()
        shown = measure()[1]
        self.wait_until(lambda: all(map(operator.gt, measure()[1], shown)), "drawing and listing")
        self.let_run(0.2)
        self.assertTrue(self.shows_tooltip(), "a reading closed the tooltip")
        self.xdotool("mousemove", 300, 20)
        self.xdotool("windowunmap", "--sync", window)  # as a window manager does
        self.wait_until(rests_through_a_reading, "the window to rest")
        self.start("sleep", *range(5000))  # its command line has the next one's pid
        late = self.start("sleep", "100")
        self.xdotool("windowmap", "--sync", window)
        self.focus("^Kymo$")
        self.await_rows(lambda rows: self.names(rows).count("sleep") == 2, "the list")

        self.xdotool("type", f"{late.pid}\r")
        self.await_rows(lambda rows: self.names(rows)[1:] == ["sleep", "sleep"], "the matches")
        self.xdotool("key", "ctrl+c")
        self.wait_until(lambda: self.copied().startswith(f"sleep\t{late.pid}\t"), "the id's owner")
        self.quit()


if __name__ == "__main__":
    kymotest.main()
