"""What it costs to record, against perf at the same 1,000 samples a second."""

import json
import os
import re
import subprocess
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Callable
from unittest import mock

from bench import KYMO, PROGRAMS, SHARED, WORKLOADS, Cost, Figure, Growth, Program, WeighedProgram
from bench import Ratio, Results, benchmark, cost_of, figures_of, output_of, size_mb

PERF_FILE, KYMO_FILE = "perf.data", "trace.etl"
SCRIPT = Path(__file__).with_name("script_load.py")
LIGHT = ["--profile", "cpu,waits", "--detail", "light"]
STORM_SWITCHES = 300_000
PROCESS_COUNTERS = [
    "% Processor Time",
    "% User Time",
    "% Privileged Time",
    "Working Set",
    "Working Set Peak",
    "Working Set - Private",
    "Private Bytes",
    "Virtual Bytes",
    "Virtual Bytes Peak",
    "Swap Bytes",
]


@dataclass
class Recorded:
    cost: Cost  # of the recorder alone
    start_ms: float
    stop_ms: float
    work: float


def record(
    recorder: list[object], work: Callable[[], float], start: type[Program] = Program
) -> Recorded:
    """Both recorders start their command once they record, and stop when it ends."""
    Path(recorder[-1]).unlink(missing_ok=True)
    command = [*recorder, "--", "sh", "-c", "echo ready; read _ || true"]
    with start(*command, stdin=subprocess.PIPE).ready() as program:
        start_ms = (time.monotonic() - program.began) * 1000
        figure = work()
        ended = time.monotonic()
        program.stdin.close()
        cost = program.cost()
        return Recorded(cost, start_ms, (time.monotonic() - ended) * 1000, figure)


def perf(*options: object) -> list[object]:
    return ["perf", "record", "-a", "-F", 1000, *options, "-o", PERF_FILE]


def kymo(*options: object) -> list[object]:
    """It names its own stacks too, so it runs as it is installed and as perf does: without DWARF."""
    installed = Path("kymo").absolute()
    if not installed.exists():
        cost_of("strip", "--strip-debug", KYMO, "-o", installed)
    return [installed, "record", *options, "-o", KYMO_FILE]


def info() -> dict:
    return json.loads(output_of(KYMO, "info", KYMO_FILE, "--format", "json"))


def switch_storm(switch_count: int = STORM_SWITCHES) -> float:
    """Returns the microseconds that a switch took."""
    output = output_of(
        "taskset", "-c", 0, "perf", "bench", "sched", "pipe", "-l", switch_count // 2
    )
    return float(re.search(r"([\d.]+) usecs/op", output)[1]) / 2


@benchmark
def storm() -> Results:
    """300,000 switches of `perf bench sched pipe` on one core: `--profile cpu,waits --detail
    light` against `perf record -a -g --switch-events`. Both keep a cache in the user's home, which
    is empty at the first run."""
    recorders = [perf("-g", "--switch-events"), kymo(*LIGHT)]
    with tempfile.TemporaryDirectory(dir=Path.cwd()) as home, mock.patch.dict(
        os.environ, HOME=home
    ):
        first = [record(recorder, switch_storm).cost.cpu_ms for recorder in recorders]
        theirs, ours = (record(recorder, switch_storm).cost.cpu_ms for recorder in recorders)
        as_built = record([KYMO, *kymo(*LIGHT)[1:]], switch_storm).cost.cpu_ms
    yield Ratio("The recorder's CPU in all", "ms", theirs, ours, goal=3)
    yield Ratio("The same at the first run", "ms", *first)
    yield Ratio("The same with Kymo's own DWARF", "ms", theirs, as_built)
    yield Ratio("The file", "MB", size_mb(PERF_FILE), size_mb(KYMO_FILE), goal=2)
    held = info()
    yield Figure("Events lost", "", held["events_lost"], limit=0)
    yield Figure("Switches missing", "", max(STORM_SWITCHES - held["context_switches"], 0), limit=0)


@benchmark
def storm_slowdown() -> Results:
    """The time of a switch in that storm. The recorders take turns, twice, and each
    figure is the least of twelve storms of 40,000 switches, since noise only ever adds."""

    def least_us() -> float:
        return min(switch_storm(40_000) for _ in range(6))

    recorders = [perf("-g", "--switch-events"), kymo(*LIGHT)]
    turns = [[least_us(), *(record(each, least_us).work for each in recorders)] for _ in range(2)]
    alone, theirs, ours = map(min, zip(*turns))
    yield Ratio("A switch", "µs", theirs, ours, goal=1)
    yield Figure("A switch, not recorded", "µs", alone)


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


def replay(seconds: float, switch_rate: float, stacks: str) -> dict[str, float]:
    Path(KYMO_FILE).unlink(missing_ok=True)
    return figures_of(PROGRAMS / "replay", KYMO_FILE, 256, seconds, switch_rate, stacks)


@benchmark
def many_processors() -> Results:
    """A made-up machine of 256 busy processors, from perf's buffers to the file: 256,000 samples a
    second with their stacks, and more and more switches. A rate is held if nothing is lost in 4 s
    and the file is then under half a second behind. The double of the kernel shares the cores."""
    replay(0.2, 200_000, "unwind")
    cost_of("/usr/bin/python3", SHARED / "tools/etlcheck", KYMO_FILE)
    seconds = 4
    held, low, high = {"made": 0, "cpu_ms": 0}, 0, 6.4e6
    for _ in range(5):
        rate = (low + high) / 2
        figures = replay(seconds, rate, "frame-pointer")
        if figures["lost"] == 0 and figures["behind_ms"] < 500:
            held, low = figures, rate
        else:
            high = rate
    yield Figure("Held, with frame pointers", "million events/s", held["made"] / seconds / 1e6)
    yield Figure("The recorder's CPU at that rate", "cores", held["cpu_ms"] / seconds / 1000)
    unwound = replay(seconds, 0, "unwind")
    yield Figure("The samples alone, unwound: CPU", "cores", unwound["cpu_ms"] / seconds / 1000)
    yield Figure("The same: lost", "%", 100 * unwound["lost"] / unwound["made"])


@benchmark
def recording_growth() -> Results:
    """`kymo record` at 100,000 switches, 500 threads, 200 counters and 2 s of a steady load, and at
    ten times each."""

    def cost(options: list[object], work: Callable[[], float]) -> Cost:
        return record(kymo(*options), work, WeighedProgram).cost

    def rest(seconds: float) -> Callable[[], float]:
        return lambda: time.sleep(seconds) or 0

    def with_events(scale: int) -> Cost:
        return cost(LIGHT, lambda: switch_storm(100_000 * scale))

    def with_threads(scale: int) -> Cost:
        with Program(WORKLOADS / "crowd", 20 * scale, 25, 20 * scale).ready():
            return cost([], rest(2))

    def with_counters(scale: int) -> Cost:
        options = [f"--counter=\\Process(crowd*)\\{name}" for name in PROCESS_COUNTERS[:scale]]
        with Program(WORKLOADS / "crowd", 200, 1, 200).ready():
            return cost(["--interval", "100ms", *options], rest(2))

    def with_length(scale: int) -> Cost:
        with Program(WORKLOADS / "pingpong", 600, 200).ready():
            return cost(["--profile", "cpu,waits"], rest(2 * scale))

    with_events(1)  # fills the cache of the kernel's names
    for job in (with_events, with_threads, with_counters, with_length):
        what, small, large = job.__name__.removeprefix("with_").capitalize(), job(1), job(10)
        yield Growth(f"{what}: CPU", "ms", small.cpu_ms, large.cpu_ms)
        yield Growth(f"{what}: peak memory", "MB", small.peak_mb, large.peak_mb)
