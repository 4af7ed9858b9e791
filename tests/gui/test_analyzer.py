"""The analyzer, by mouse and keyboard."""

import csv
import json
from collections import Counter

import analyzertest
import kymotest
import windowtest
from analyzertest import PLOT, SLIDES
from kymotest import WORKLOADS

# With one panel, and no banner.
PROCESS_X, LEGEND_X = 360, 1164
HEADER_Y, FIRST_ROW_Y = 20, 43  # from the table's top
LAST_THUMBNAIL = (110, 700)


def hottest_path(stacks):
    """Follows the heaviest callee, until a function spends more itself."""
    path = []
    while True:
        below = Counter()
        for frames, weight in stacks:
            if frames[: len(path)] == path:
                below[frames[len(path)] if len(frames) > len(path) else None] += weight
        own = below.pop(None, 0)
        if not below or own > max(below.values()):
            return path, own + sum(below.values())
        path.append(below.most_common(1)[0][0])


class Analyzer(analyzertest.Case):
    def gold_bar(self):
        """Where its top is, which is the table's too."""

        def find():
            gold = self.look().convert("RGB").crop((310, 300, 1190, 700))
            for channel, low, high in zip(gold.split(), (220, 150, 0), (255, 200, 60)):
                gold.paste(0, mask=channel.point(lambda level: 255 * (not low <= level <= high)))
            return gold.getbbox()

        left, top, _, _ = self.wait_until(find, "the gold bar")
        return 310 + left, 300 + top

    def weights(self, trace, key, *query):
        rows = self.report(trace, "cpu-sampled", "--by", key, "--where", "pid != 0", *query)
        return {row[key]: row["weight_ms"] for row in rows}

    def await_weights(self, key, expected, what):
        def are_right(rows):
            shown = {row[key]: float(row["weight_ms"]) for row in rows}
            return shown == {str(name): weight for name, weight in expected.items()}

        self.rows_once(are_right, what)

    def test_the_busiest_process_of_a_windows_trace_and_its_hottest_stack(self):
        trace = self.real_trace(SLIDES)
        self.analyze(trace)
        self.await_weights("process", self.weights(trace, "process"), "every process")
        self.xdotool("mousemove", PROCESS_X, self.gold_bar()[1] + FIRST_ROW_Y, "click", 1)
        (busiest,) = self.rows_once(lambda rows: len(rows) == 1, "one row")
        self.assertEqual((busiest["process"], busiest["count"]), ("POWERPNT.EXE", "8754"))

        stacks = self.weights(trace, "stack", "--where", "process = POWERPNT.EXE")
        path, weight = hottest_path([(stack.split(";"), ms) for stack, ms in stacks.items()])
        self.xdotool("key", "asterisk")
        (end,) = self.rows_once(lambda rows: rows[0]["stack"], "the hottest stack")
        self.assertEqual(
            (end["stack"], int(end["depth"]), float(end["weight_ms"])),
            (path[-1], len(path), weight),
        )
        self.assertIn("WindowsCodecs.dll", end["stack"])

        self.xdotool("key", "ctrl+l", "Home")
        self.rows_once(lambda rows: float(rows[0]["weight_ms"]) == weight, "the filter")
        self.xdotool("key", "ctrl+s")
        exported = self.folder / "hot.csv"
        self.answer("^Export the Table", exported)
        self.wait_until(exported.exists, "the export")
        rows = list(csv.DictReader(exported.read_text(encoding="utf-8-sig").splitlines()))
        self.assertEqual([row["stack"] for row in rows[1 : len(path) + 1]], path)
        self.focus(r"\.zip$")
        self.quit()

    def test_the_keyboard_goes_back_to_the_table_after_a_popover(self):
        self.analyze(self.real_trace(SLIDES))
        second = self.rows_once(lambda rows: len(rows) > 1, "the processes")[1]
        self.xdotool("mousemove", PROCESS_X, self.gold_bar()[1] + FIRST_ROW_Y)
        before = self.settled(PLOT)
        self.xdotool("click", 1)
        self.await_change(PLOT, before, "the row's series to stand out")
        before = self.settled(None)
        self.xdotool("key", "Menu")
        self.wait_until(lambda: windowtest.changed(before, self.look()) > 5000, "the menu")
        self.xdotool("sleep", 0.3, "key", "Escape")
        self.rows_once(lambda rows: rows == [second], "the second row", "Home", "Down")

        # These keys reach the column chooser before it is laid out.
        self.xdotool("key", "--delay", 1, "ctrl+k", "Next", "Prior", "Down", "Next", "Escape")
        self.rows_once(lambda rows: len(rows) == 1 and rows != [second], "the first row", "Home")
        self.quit()

    def hottest_function(self, other_than=None):
        def is_other(rows):
            return rows[0]["stack"] not in ("", other_than)

        return self.rows_once(is_other, "the hottest function", "Home", "asterisk")[0]["stack"]

    def test_the_function_behind_a_spike_in_a_recording(self):
        self.require_root()
        self.kymo("record", "-o", "spike.etl", "--", WORKLOADS / "server", 2)
        samples = self.report("spike.etl", "cpu-sampled", "--where", "function = rebuild_index")
        duration_ms = 1000 * self.info("spike.etl")["duration_s"]
        left, right = (
            round(PLOT[0] + (PLOT[2] - PLOT[0]) * sample["time_ms"] / duration_ms)
            for sample in (samples[0], samples[-1])
        )
        self.analyze("spike.etl")
        self.rows_once(lambda rows: len(rows) > 1, "the processes")
        self.xdotool("key", "ctrl+f", "type", "server\r")
        self.xdotool("sleep", 0.3, "key", "Escape")
        self.rows_once(lambda rows: [row["process"] for row in rows] == ["server"], "the match")
        self.xdotool("key", "ctrl+l")
        self.assertEqual(self.hottest_function(), "render_page")

        self.drag((left, 250), (right, 250))
        self.xdotool("key", "Return", "mousemove", PROCESS_X, 650, "click", 1)
        self.assertEqual(self.hottest_function(other_than="render_page"), "rebuild_index")
        self.xdotool("key", "ctrl+z")
        self.assertEqual(self.hottest_function(other_than="rebuild_index"), "render_page")
        self.quit()

    def test_a_layout_that_was_dragged_together_is_exported_and_used_at_start_up(self):
        trace = self.real_trace("net.4.5.2.x64.etl.zip")
        self.analyze(trace)
        self.rows_once(lambda rows: len(rows) > 1, "the processes")
        before = self.settled(PLOT)
        gold_x, top = self.gold_bar()
        self.xdotool("mousemove", LEGEND_X, top + FIRST_ROW_Y, "click", 1)
        self.await_change(PLOT, before, "the busiest series to go")
        self.drag((PROCESS_X, top + HEADER_Y), (gold_x + 15, top + HEADER_Y))
        self.rows_once(lambda rows: list(rows[0])[1] == "stack", "stacks as the only key")
        self.drag(LAST_THUMBNAIL, (700, 650))

        self.xdotool("key", "ctrl+shift+s")
        profile = self.folder / "view.kymoview"
        self.answer("^Export the View", profile)
        self.wait_until(profile.exists, "the profile")
        (tab,) = json.loads(profile.read_text())["tabs"]
        self.assertEqual(len(tab["panels"]), 2)
        self.assertEqual(tab["panels"][0]["keys"], ["stack"])
        self.focus(r"\.zip$")
        self.quit()

        profile.rename(self.folder / ".config/kymo/startup.kymoview")
        self.open(trace, title=r"\.zip$")
        self.rows_once(lambda rows: list(rows[0])[1] == "stack", "the start-up profile")
        self.xdotool("key", "ctrl+shift+o")
        self.answer("^Apply a View", self.shared("corpus/wprp/CPU.wpaProfile"))
        self.focus(r"\.zip$")
        self.rows_once(lambda rows: list(rows[0])[1] != "stack", "WPA's profile")
        self.quit()

    def test_a_trace_past_the_memory_limit_opens_in_part(self):
        trace = self.real_trace(SLIDES)
        whole = self.weights(trace, "process")
        part = self.weights(trace, "process", "--from", "3s", "--to", "4s")
        self.assertLess(part["POWERPNT.EXE"], whole["POWERPNT.EXE"])
        self.env["KYMO_MEMORY_LIMIT"] = "12MB"
        self.open(trace, title=r"\.zip$")
        self.await_data((650, 400, 900, 560))  # the blue button
        self.xdotool("type", "3s\t4s\r")
        self.await_weights("process", part, "the range")
        self.quit()


kymotest.main()
