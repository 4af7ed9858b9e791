"""Drives the real window under Xvfb by keyboard and mouse, and looks at its pixels."""

import os
import re
import subprocess
import time
from pathlib import Path

from PIL import ImageChops, ImageGrab, ImageStat

import kymotest

WIDTH, HEIGHT = 1200, 780
STEP_SECONDS = 0.02

# GTK 4.8's file dialog warns of its path bar's two arrows if it is drawn before a folder is read.
EARLY_FILE_DIALOG = r"(\s*.*Trying to snapshot GtkButton .* without a current allocation\n){2}"

# Stretches of the window that hold nothing but one widget's data.
CPU_PLOT = (100, 110, 900, 280)
CORE_GRID = (15, 230, 920, 440)
THREAD_ROWS = (20, 555, 1180, 730)
FIRST_THREAD_NAME = (20, 532, 200, 552)
COUNTER_PLOT = (100, 130, 1100, 470)
LEGEND_NAMES = (150, 575, 500, 738)
BANNER_STRIP = (600, 54, 700, 60)
OPEN_WITH_MENU = (820, 130, 1150, 300)
BACK_TO_LIVE = (838, 80)
RECORD_BUTTON = (900, 26)


def coloured(image):
    """How many pixels are no shade of grey."""
    return sum(image.convert("HSV").getchannel("S").histogram()[50:])


def changed(before, after):
    return sum(ImageChops.difference(before, after).convert("L").histogram()[16:])


def activity_of(pid):
    """Whether a process's main thread has nothing to do, and for how many seconds it has run."""
    try:
        state = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0]
        return state in "SZ", int(Path(f"/proc/{pid}/schedstat").read_text().split()[0]) / 1e9
    except OSError:
        return True, 0


class Case(kymotest.Case):
    """Each test gets a screen of its own, and a load to watch."""

    has_load = True

    def setUp(self):
        super().setUp()
        reading, writing = os.pipe()
        screen = ["-screen", "0", f"{WIDTH}x{HEIGHT}x24", "-nolisten", "tcp", "-noreset"]
        server = self.start("Xvfb", "-displayfd", writing, *screen, pass_fds=[writing])
        self.server, self.window = server, None
        self.addCleanup(server.wait)
        self.addCleanup(server.terminate)
        os.close(writing)
        with open(reading) as pipe:
            self.env["DISPLAY"] = ":" + pipe.readline().strip()
        self.env.update(GTK_A11Y="none", GSETTINGS_BACKEND="memory", G_DEBUG="fatal-criticals")
        self.env.update(GIO_USE_VFS="local", DBUS_SESSION_BUS_ADDRESS="disabled:")
        self.window_program = self.program
        if self.has_load:
            self.load = self.spin(120, "indexer=60", "painter=15")

    def let_run(self, seconds):
        """For what shows no sign of being done. Waits until the window and the X server have each
        run or been idle for that long. A wait for a core or the disk does not count, nor does a
        stall of the machine."""
        pids = [process.pid for process in (self.server, self.window) if process]
        ran = {pid: activity_of(pid)[1] for pid in pids}
        left = dict.fromkeys(pids, seconds)
        while max(left.values()) > 0:
            time.sleep(STEP_SECONDS)
            for pid in pids:
                is_idle, total = activity_of(pid)
                left[pid] -= STEP_SECONDS if is_idle else min(total - ran[pid], STEP_SECONDS)
                ran[pid] = total

    def xdotool(self, *arguments):
        """Its `sleep` is let_run()."""
        words = list(map(str, arguments))
        if "sleep" in words[: words.index("type") if "type" in words else None]:
            at = words.index("sleep")
            self.xdotool(*words[:at])
            self.let_run(float(words[at + 1]))
            return self.xdotool(*words[at + 2 :])
        if not words:
            return ""
        return subprocess.check_output(["xdotool", *words], env=self.env, text=True, timeout=60)

    def windows(self, title):
        """Those on show. There are none if one closes during the search."""
        command = ["xdotool", "search", "--onlyvisible", "--name", title]
        return subprocess.run(command, env=self.env, capture_output=True, text=True).stdout.split()

    def focus(self, title):
        window = self.wait_until(lambda: self.windows(title), title)[-1]
        self.xdotool("windowfocus", "--sync", window)
        return window

    def open_popover(self, key):
        before = set(self.wait_until(lambda: self.windows(""), "the windows"))
        self.xdotool("key", key)
        self.wait_until(lambda: set(self.windows("")) - before, f"the popover of {key}")
        self.let_run(0.3)

    def open(self, *arguments, title="^Kymo$"):
        self.window = self.start(*self.window_program, *arguments)
        self.xdotool("windowmove", self.focus(title), 0, 0, "mousemove", 300, 20)

    def look(self, box=None):
        return ImageGrab.grab(box, xdisplay=self.env["DISPLAY"])

    def wait_until(self, condition, what, seconds=40):
        try:
            return super().wait_until(condition, what, seconds)
        except AssertionError:
            self.look().save(kymotest.BUILD / f"{self._testMethodName}.png")
            raise

    def settled(self, box):
        def is_still():
            before = self.look(box)
            self.let_run(0.4)
            return changed(before, self.look(box)) == 0 and [before]

        return self.wait_until(is_still, "the picture to settle")[0]

    def await_change(self, box, before, what):
        self.wait_until(lambda: changed(before, self.look(box)) > 50, what)

    def await_data(self, box):
        self.wait_until(lambda: coloured(self.look(box)) > 300, "the graph to show data")

    def text_rows(self, box):
        """Counts the lines of dark text, which stripes and selections do not have."""
        ink = self.look(box).convert("L").point(lambda level: 255 * (level < 70))
        return "".join(map(str, [0, *ink.getprojection()[1]])).count("000001")

    def record(self, duration):
        self.open_popover("ctrl+shift+r")
        self.xdotool("type", f"{duration}\r")
        return self.await_file()

    def open_with(self, *keys):
        """Opens the menu, whose first entry then has the focus, and presses keys in it."""

        def is_open():  # with no compositor, a menu's shadow is black
            return self.look(OPEN_WITH_MENU).convert("L").histogram()[0] > 400

        self.xdotool("key", "alt+w")
        self.wait_until(is_open, "the menu")
        self.xdotool("sleep", 0.3, "key", *keys)

    def export(self, *keys, name=""):
        """Exports under the name that is offered, or under another."""
        self.open_with(*keys)
        self.focus("^Export: ")
        self.xdotool("sleep", 0.7, *(["key", "ctrl+a"] if name else []), "type", f"{name}\r")

    def await_file(self):
        return self.wait_until(lambda: list(self.folder.glob("Kymo/*.etl")), "the recording")[0]

    def warns(self):
        """Whether the banner is there, and amber."""
        red, green, blue = ImageStat.Stat(self.look(BANNER_STRIP)).mean
        return red > green + 5 > blue + 15

    def await_saved(self, path):
        def is_tinted():
            channels = ImageStat.Stat(self.look(BANNER_STRIP)).mean
            return max(channels) - min(channels) > 12

        self.wait_until(lambda: self.info(path)["complete"], "the recording to end")
        self.wait_until(is_tinted, "the banner")

    def quit(self):
        self.xdotool("key", "ctrl+q")
        result = self.finish(self.window)
        self.assertNotRegex(re.sub(EARLY_FILE_DIALOG, "", result.stderr), "CRITICAL|Gtk-WARNING")
        return result
