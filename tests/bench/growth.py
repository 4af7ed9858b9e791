"""Whether time and memory grow faster than the job."""

import os
from datetime import datetime, timedelta
from typing import Callable

from bench import KYMO, Cost, Growth, Results, benchmark, cost_of
from reading import make_trace

Commands = list[list[object]]


def reports(*queries: str) -> Commands:
    return [["report", *query.split(), "--top", 0] for query in queries]


def exports(*formats: str) -> Commands:
    return [["export", "--format", name, "-o", "exported", "--force"] for name in formats]


TRACE_JOBS = {
    "reading": [["info"]],
    "reporting": reports(
        "processes",
        "threads",
        "images",
        "cpu-sampled --preset call-tree",
        "cpu-precise --by process,tid",
        "thread-states --by tid,state",
        "disk --preset slowest",
    )
    + [["explain"]],
    "exporting": exports("folded", "svg", "pprof", "speedscope", "firefox", "perfetto"),
}
LOG_JOBS = {
    "reading": [["info"]],
    "reporting": reports("counters --by path", "counters --by instance --sort value:max"),
    "exporting": exports("pdh-csv", "openmetrics") + [["relog", "-o", "copy.blg", "-y"]],
}


def cost_of_all(commands: Commands, paths: list[str]) -> Cost:
    costs = [cost_of(KYMO, verb, path, *options) for path in paths for verb, *options in commands]
    cpu_ms, wall_ms = sum(cost.cpu_ms for cost in costs), sum(cost.wall_ms for cost in costs)
    return Cost(cpu_ms, wall_ms, max(cost.peak_mb for cost in costs))


def compare(what: str, jobs: dict[str, Commands], make: Callable[[int], list[str]]) -> Results:
    """`make` is given 1 or 10, and returns the files of that size."""
    for job, commands in jobs.items():
        small, large = (cost_of_all(commands, make(times)) for times in (1, 10))
        yield Growth(f"{what}: CPU of {job}", "ms", small.cpu_ms, large.cpu_ms)
        yield Growth(f"{what}: memory of {job}", "MB", small.peak_mb, large.peak_mb)


@benchmark
def trace_growth() -> Results:
    """Made-up traces of 500,000 and 5 million events, so ten times as long: of 192 threads, and
    of about 5,000 and 50,000. Reading is `kymo info`; reporting is seven tables in full and
    `kymo explain`; exporting is all six formats. CPU is their sum, and memory their highest."""
    for what, kind in ("Events and length", []), ("Threads too", ["threads"]):
        yield from compare(what, TRACE_JOBS, lambda times: [make_trace(times * 500_000, *kind)])


def make_logs(counter_count: int, row_count: int) -> list[str]:
    """The same readings as text and as .blg."""
    text, binary = (f"{counter_count}-{row_count}.{extension}" for extension in ("csv", "blg"))
    if os.path.exists(binary):
        return [text, binary]
    names = ["% Processor Time", "Working Set", "Thread Count", "IO Read Bytes/sec"]
    paths = [rf"\\host\Process(worker-{i // 4})\{names[i % 4]}" for i in range(counter_count)]
    with open(text, "w", encoding="utf-8") as file:
        print('"(PDH-CSV 4.0) (UTC)(0)"', *(f'"{path}"' for path in paths), sep=",", file=file)
        for row in range(row_count):
            time = datetime(2024, 1, 1) + timedelta(seconds=row)
            values = (f'"{(row * 7919 + i * 104729) % 10007 / 8}"' for i in range(counter_count))
            print(f'"{time:%m/%d/%Y %H:%M:%S}.000"', *values, sep=",", file=file)
    cost_of(KYMO, "relog", text, "-o", binary)
    return [text, binary]


@benchmark
def log_growth() -> Results:
    """Counter logs, as text and as .blg: 200 rows of 1,000 and 10,000 counters, and 2,000 and
    20,000 rows of 100. Reading is `kymo info`, reporting is two groupings, and exporting is
    PDH-CSV, OpenMetrics and .blg."""
    yield from compare("Counters", LOG_JOBS, lambda times: make_logs(times * 1000, 200))
    yield from compare("Length", LOG_JOBS, lambda times: make_logs(100, times * 2000))
