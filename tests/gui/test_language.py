"""The window under a pseudo-translation, in a locale with a decimal comma."""

import csv
import json
import os
import re
from pathlib import Path

import analyzertest
import kymotest
import pseudo
import windowtest

SOURCE = Path(os.environ["KYMO_SOURCE"])
SHOWN = "label|title|tooltip-text|placeholder-text|empty-text|description|hint"


def sources(*patterns):
    for folder in ("ui", "widgets"):
        for pattern in patterns:
            for path in (SOURCE / folder).rglob(pattern):
                yield path.relative_to(SOURCE).as_posix(), path.read_text()


class Sources(kymotest.Case):
    def test_every_file_with_a_text_is_listed(self):
        marked = r'\b(N?_|KY_PLURAL)\(\s*"|translatable="yes"'
        wanted = {name for name, text in sources("*.[ch]", "*.ui") if re.search(marked, text)}
        self.assertEqual(set((SOURCE / "data/po/POTFILES").read_text().splitlines()[1:]), wanted)

    def test_every_text_of_a_template_is_marked(self):
        for name, text in sources("*.ui"):
            self.assertEqual(re.findall(rf'name="(?:{SHOWN})">([A-Z_][^<]*)', text), [], name)


class Window(analyzertest.Case):
    copy_key = "ctrl+shift+c"

    def test_texts_are_translated_and_numbers_in_files_are_not(self):
        self.use_german()
        pseudo.install(self.folder / "locale", "de")
        self.env.update(KYMO_LOCALE_DIR=str(self.folder / "locale"), LANGUAGE="de")
        self.open(title="^⟦Kymõ⟧$")
        self.xdotool("key", "alt+2")
        self.await_data(windowtest.COUNTER_PLOT)
        self.xdotool("key", "alt+1")
        rows = self.rows_once(lambda rows: True, "the threads", "ctrl+f", "Down", "Home")
        self.assertEqual([title for title in rows[0] if not title.startswith("⟦")], [])
        self.quit()
        json.loads((self.folder / ".config/kymo/windows.json").read_text())

        self.analyze(self.real_trace(analyzertest.SLIDES))
        self.xdotool("mousemove", 800, 600, "click", 1, "key", "ctrl+s")
        self.focus("^⟦Éxpõrt thé Tàblé⟧$")
        self.xdotool("sleep", 0.7, "key", "ctrl+a", "type", f"{self.folder}/table.csv\r")
        path = self.folder / "table.csv"
        self.wait_until(path.exists, "the export")
        header, *rows = csv.reader(path.read_text(encoding="utf-8-sig").splitlines())
        self.assertTrue("".join(header).isascii(), header)
        cells = [cell for row in rows for cell in row]
        self.assertTrue(any(re.fullmatch(r"\d+\.\d+", cell) for cell in cells), cells)
        self.assertFalse(any(re.fullmatch(r"\d+,\d+", cell) for cell in cells), cells)


kymotest.main()
