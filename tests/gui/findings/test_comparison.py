"""Comparing in the analyzer, held to what `kymo diff` says."""

import csv
import shutil
from xml.etree import ElementTree

import analyzertest
import kymotest
from analyzertest import SLIDES
from windowtest import coloured

FLAME = (315, 215, 1180, 440)
BEFORE_FROM, AFTER_FROM = (680, 108), (680, 146)
TOTALS = (545, 186)
PAGE = (400, 260, 1100, 640)
ENDS = ("before", "after")


def figures(rows):
    return [
        (row["process"], row.get("function"), *(round(float(row[key]), 2) for key in ENDS))
        for row in rows
    ]


class Comparison(analyzertest.Case):
    copy_key = "ctrl+shift+c"  # every row, whichever is selected

    def diff(self, *arguments):
        output = self.kymo("diff", *arguments, "--format", "csv").stdout
        return figures(csv.DictReader(output.splitlines()))

    def await_rows(self, expected, what, *keys):
        self.assertTrue(expected)
        self.rows_once(lambda rows: sorted(figures(rows)) == sorted(expected), what, *keys)

    def count_hues(self):
        """How many of the flame graph's pixels are orange, and how many are blue."""
        hue, saturation, _ = self.look(FLAME).convert("HSV").split()
        hues = hue.histogram(mask=saturation.point(lambda level: 255 * (level > 40)))
        return sum(hues[10:35]), sum(hues[135:165])

    def await_flame(self, has_grown):
        def is_right():
            orange, blue = self.count_hues()
            more, less = (orange, blue) if has_grown else (blue, orange)
            return more > 50000 + less

        self.wait_until(is_right, "the flame graph's colour")

    def type_range(self, place, start, end):
        self.xdotool("mousemove", *place, "click", 1, "key", "ctrl+a", "type", f"{start}\t{end}\r")

    def focus_table(self):
        self.xdotool("mousemove", 700, 600, "click", 1)

    def test_a_spike_against_a_quiet_baseline(self):
        trace = self.real_trace(SLIDES)
        self.analyze(trace)
        self.drag((510, 250), (580, 250))
        self.xdotool("key", "ctrl+shift+d")
        self.drag((610, 250), (740, 250))
        self.xdotool("key", "ctrl+d")
        self.await_flame(has_grown=True)
        self.rows_once(
            lambda rows: "windowscodecs" in rows[0]["function"] and rows[0]["verdict"] == "new",
            "the spike's code",
        )

        self.type_range(BEFORE_FROM, "1s", "3.5s")
        self.type_range(AFTER_FROM, "4s", "7s")
        self.focus_table()
        ranges = ["--before-from=1s", "--before-to=3.5s", "--after-from=4s", "--after-to=7s"]
        rates = self.diff(trace, trace, "--by", "process,function", *ranges)
        self.await_rows(rates, "the typed ranges")
        self.xdotool("key", "ctrl+r")
        self.await_rows([(*row[:2], row[3], row[2]) for row in rates], "the sides to swap")
        self.xdotool("key", "Escape")  # a selected row dims the other frames
        self.await_flame(has_grown=False)

        self.xdotool("key", "ctrl+r", "mousemove", *TOTALS, "click", 1)
        self.xdotool("key", "ctrl+f", "type", "dwm.exe")
        self.xdotool("key", "Down")
        totals = self.diff(trace, trace, "--by", "process,function", "--totals", *ranges)
        totals = [row for row in totals if "dwm.exe" in row[0] + row[1]]
        self.await_rows(totals, "the filter, on totals")

        table, picture = self.folder / "rows.csv", self.folder / "flame.svg"
        for key, title, path in ("ctrl+s", "^Export", table), ("ctrl+shift+e", "^Save", picture):
            self.xdotool("key", key)
            self.answer(title, path)
            self.wait_until(path.exists, "the file")
            self.focus(r"\.zip$")
        rows = csv.DictReader(table.read_text(encoding="utf-8-sig").splitlines())
        self.assertEqual(sorted(figures(rows)), sorted(totals))
        self.assertIn("POWERPNT.EXE", "".join(ElementTree.parse(picture).getroot().itertext()))
        self.quit()

    def test_another_file_is_read_again_after_it_was_no_trace(self):
        trace, other = self.real_trace("filtrace-etw.etl"), self.folder / "other.etl"
        other.write_text("no trace\n")
        self.open(trace, title=r"\.etl$")
        self.await_data((0, 60, 300, 740))
        self.xdotool("key", "ctrl+shift+f")
        self.answer("^Compare with", other)
        self.focus(r"\.etl$")
        self.wait_until(
            lambda: coloured(self.look(PAGE)) < 300 and self.text_rows(PAGE) >= 3, "the reason"
        )

        shutil.copy(trace, self.folder / "whole")
        (self.folder / "whole").replace(other)
        expected = self.diff(other, trace, "--by", "process,function")
        self.await_rows(expected, "both files, after Try Again", "alt+t")
        self.xdotool("key", "ctrl+F4")
        self.quit()


kymotest.main()
