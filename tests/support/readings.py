"""Following the output of `top` and `watch`, and the kernel's own accounting beside it."""

import bisect
import contextlib
import threading
import time
from datetime import datetime
from pathlib import Path

from kymotest import strict_json


def next_row(process):
    return strict_json(process.stdout.readline())


def row_where(process, condition, limit=200):
    for _ in range(limit):
        if condition(row := next_row(process)):
            return row
    raise AssertionError(f"no row was as expected; the last was {row}")


def time_of(row):
    return datetime.fromisoformat(row["time"].replace("Z", "+00:00")).timestamp()


def thread_seconds(pid, tid):
    return int(Path(f"/proc/{pid}/task/{tid}/schedstat").read_text().split()[0]) / 1e9


def thread_ids(pid):
    """By name."""
    ids = {}
    for task in Path(f"/proc/{pid}/task").iterdir():
        with contextlib.suppress(FileNotFoundError, ProcessLookupError):
            ids[(task / "comm").read_text().rstrip("\n")] = int(task.name)
    return ids


class Ledger:
    """Notes rising numbers a hundred times a second, to tell their change over any stretch."""

    def __init__(self, read):
        self.read = read
        self.times, self.entries = [], []
        self.closing = threading.Event()
        self.worker = threading.Thread(target=self.keep)

    def note(self):
        before, entry = time.time(), self.read()
        if time.time() - before < 0.01:
            self.times.append(before)
            self.entries.append(entry)

    def keep(self):
        while not self.closing.wait(0.01):
            self.note()

    def __enter__(self):
        while not self.times:
            self.note()
        self.worker.start()
        return self

    def __exit__(self, *_):
        self.closing.set()
        self.worker.join()
        count = len(self.times)
        while len(self.times) == count:
            self.note()

    def at(self, moment, key):
        later = min(max(bisect.bisect(self.times, moment), 1), len(self.times) - 1)
        share = (moment - self.times[later - 1]) / (self.times[later] - self.times[later - 1])
        return self.entries[later - 1][key] * (1 - share) + self.entries[later][key] * share

    def change(self, key, start, end):
        return self.at(end, key) - self.at(start, key)

    def percent(self, key, start, end):
        return 100 * self.change(key, start, end) / (end - start)
