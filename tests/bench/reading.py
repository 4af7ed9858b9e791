"""What it costs to read a trace."""

import functools
import glob
import os
import re
import zipfile

from bench import KYMO, PROGRAMS, SHARED, Cost, Program, Ratio, Results, benchmark
from bench import cost_of, output_of
from recording import KYMO_FILE, PERF_FILE, info, kymo, record

FREQUENCY_HZ, SAMPLE_COUNT = 20_000, 1_000_000


def make_trace(record_count: int, *kind: str) -> str:
    """By big_trace, unless an earlier round has made it."""
    path = "-".join([str(record_count), *kind]) + ".etl"
    if not os.path.exists(path):
        cost_of(PROGRAMS.parent / "analysis" / "big_trace", path, record_count, *kind)
    return path


def record_a_million_samples() -> None:
    def work() -> float:
        seconds = 1.02 * SAMPLE_COUNT / FREQUENCY_HZ / os.cpu_count()
        return cost_of(PROGRAMS / "busy", seconds).cpu_ms

    record(["perf", "record", "-a", "-g", "-F", FREQUENCY_HZ, "-o", PERF_FILE], work)
    record(kymo("--frequency", FREQUENCY_HZ, "--stacks", "frame-pointer"), work)


@functools.cache
def costs_of_peers() -> dict[str, Cost]:
    [parser] = glob.glob("/usr/lib/*/libexec/hotspot-perfparser")
    return {
        "perf report": cost_of("perf", "report", "--stdio", "-i", PERF_FILE),
        "hotspot-perfparser": cost_of(parser, "--input", PERF_FILE, "--output", os.devnull),
    }


@benchmark
def call_tree() -> Results:
    """A million samples of the same program, with the kernel's walk of its frame pointers, as a
    whole call tree. hotspot-perfparser only reads and names them. The peers take minutes, so they
    run in the first round only."""
    if not os.path.exists(KYMO_FILE):
        record_a_million_samples()
    ours = cost_of(KYMO, "report", KYMO_FILE, "cpu-sampled", "--preset", "call-tree", "--top", 0)
    for name, theirs in costs_of_peers().items():
        yield Ratio(f"CPU, against {name}", "ms", theirs.cpu_ms, ours.cpu_ms, goal=20)
        yield Ratio(f"Peak memory, against {name}", "MB", theirs.peak_mb, ours.peak_mb, goal=4)
    statistics = output_of("perf", "report", "--stats", "-i", PERF_FILE)
    count = int(re.search(r"SAMPLE events: +(\d+)", statistics)[1])
    yield Ratio("Samples", "", count, info()["samples"])
    dropped = [0, *map(int, re.findall(r"LOST_SAMPLES events: +(\d+)$", statistics, re.M))]
    yield Ratio("Samples that the kernel dropped", "", sum(dropped), info()["events_lost"])


@benchmark
def read_etl() -> Results:
    """`kymo info` against etlcheck, on slow-ppt-trace, unzipped."""
    with zipfile.ZipFile(SHARED / "corpus/etl/slow-ppt-trace.etl.zip") as archive:
        path = archive.extract(next(name for name in archive.namelist() if name.endswith(".etl")))
    theirs = cost_of("/usr/bin/python3", SHARED / "tools/etlcheck", path)
    ours = cost_of(KYMO, "info", path)
    alone = cost_of(KYMO, "info", path, start=Program)
    yield Ratio("CPU", "ms", theirs.cpu_ms, alone.cpu_ms, goal=50)
    yield Ratio("Peak memory", "MB", theirs.peak_mb, ours.peak_mb)
