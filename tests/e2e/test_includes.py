"""Each folder includes only what the table in docs/architecture.md allows it."""

import graphlib
import re

import kymotest
from kymotest import SOURCE

ROW = re.compile(r"^\| `((?:src/)?(\w+))/?` \|[^|]*\|([^|]*)\|$", re.M)
INCLUDE = re.compile(r'^#include "(\w+)/', re.M)
GLIB = re.compile(r"^#include <(glib|gio|gtk|gdk)", re.M)


class Includes(kymotest.Case):
    def test_the_table_holds_and_has_no_cycle(self):
        rows = ROW.findall((SOURCE / "docs/architecture.md").read_text())
        allowed = {name: set(re.findall(r"\w+", others)) for _, name, others in rows}
        graphlib.TopologicalSorter(allowed).prepare()
        folders = [
            *(SOURCE / "src").iterdir(),
            *(SOURCE / n for n in ("collectors", "widgets", "ui")),
        ]
        self.assertEqual({SOURCE / path for path, _, _ in rows}, set(folders))

        for folder in folders:
            used = set()
            for file in folder.rglob("*.[ch]"):
                used |= set(INCLUDE.findall(file.read_text())) - {folder.name}
                if folder.name not in ("widgets", "ui"):
                    self.assertNotRegex(file.read_text(), GLIB, file)
            self.assertEqual(used, allowed[folder.name], folder.name)


kymotest.main()
