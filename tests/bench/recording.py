"""What it costs to record, against perf at the same 1,000 samples a second."""

import json
import re
import subprocess
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable

from bench import KYMO, Cost, Figure, Program, Ratio, Results, benchmark
from bench import cost_of, output_of, size_mb

PERF_FILE, KYMO_FILE = "perf.data", "trace.etl"
SCRIPT = Path(__file__).with_name("script_load.py")


@dataclass
class Recorded:
    cost: Cost  # of the recorder alone
    start_ms: float
    stop_ms: float
    work: float


def record(recorder: list[object], work: Callable[[], float]) -> Recorded:
    """Both recorders start their command once they record, and stop when it ends."""
    Path(recorder[-1]).unlink(missing_ok=True)
    command = [*recorder, "--", "sh", "-c", "echo ready; read _ || true"]
    with Program(*command, stdin=subprocess.PIPE).ready() as program:
        start_ms = (time.monotonic() - program.began) * 1000
        figure = work()
        ended = time.monotonic()
        program.stdin.close()
        cost = program.cost()
        return Recorded(cost, start_ms, (time.monotonic() - ended) * 1000, figure)


def perf(*options: object) -> list[object]:
    return ["perf", "record", "-a", "-F", 1000, *options, "-o", PERF_FILE]


def kymo(*options: object) -> list[object]:
    return [KYMO, "record", *options, "-o", KYMO_FILE]


def info() -> dict:
    return json.loads(output_of(KYMO, "info", KYMO_FILE, "--format", "json"))


def switch_storm() -> float:
    output = output_of("taskset", "-c", 0, "perf", "bench", "sched", "pipe", "-l", 150_000)
    return float(re.search(r"([\d.]+) usecs/op", output)[1]) * 150


@benchmark
def storm() -> Results:
    """300,000 switches of `perf bench sched pipe` on one core: `--profile cpu,waits --detail
    light` against `perf record -a -g --switch-events`."""
    alone_ms = switch_storm()
    theirs = record(perf("-g", "--switch-events"), switch_storm)
    ours = record(kymo("--profile", "cpu,waits", "--detail", "light"), switch_storm)
    yield Ratio("The recorder's CPU in all", "ms", theirs.cost.cpu_ms, ours.cost.cpu_ms, goal=3)
    yield Ratio("The storm's time", "ms", theirs.work, ours.work, goal=1)
    yield Figure("The storm's time, not recorded", "ms", alone_ms)
    yield Ratio("The file", "MB", size_mb(PERF_FILE), size_mb(KYMO_FILE), goal=2)
    held = info()
    yield Figure("Events lost", "", held["events_lost"], limit=0)
    yield Figure("Switches missing", "", max(300_000 - held["context_switches"], 0), limit=0)


@benchmark
def stacks() -> Results:
    """10 s of Python, which has no frame pointers, recorded and then reported as a call tree:
    against `perf record --call-graph dwarf` and `perf report --stdio`."""

    def work() -> float:
        return cost_of("/usr/bin/python3", SCRIPT, 10).cpu_ms

    theirs = record(perf("--call-graph", "dwarf"), work).cost.cpu_ms
    theirs += cost_of("perf", "report", "--stdio", "-i", PERF_FILE).cpu_ms
    ours = record(kymo(), work).cost.cpu_ms
    ours += cost_of(KYMO, "report", KYMO_FILE, "cpu-sampled", "--preset", "call-tree").cpu_ms
    yield Ratio("CPU", "ms", theirs, ours, goal=5)
    yield Ratio("The file", "MB", size_mb(PERF_FILE), size_mb(KYMO_FILE), goal=20)


@benchmark
def start_stop() -> Results:
    """From the start of the recorder to that of its command, and from the command's end to the
    recorder's, around a second of idleness: against `perf record -a -g`."""

    def rest() -> float:
        time.sleep(1)
        return 0

    theirs, ours = record(perf("-g"), rest), record(kymo(), rest)
    yield Ratio("Start", "ms", theirs.start_ms, ours.start_ms, goal=4)
    yield Ratio("Stop", "ms", theirs.stop_ms, ours.stop_ms, goal=4)
