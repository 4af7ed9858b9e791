"""What the benchmarks share: their list, their results, and what a program costs."""

import contextlib
import os
import subprocess
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Callable, Iterator

from kymotest import BUILD, KYMO, SHARED, WORKLOADS

__all__ = ["KYMO", "SHARED", "WORKLOADS"]
PROGRAMS = BUILD / "tests" / "bench"


@dataclass
class Ratio:
    """The other's figure over Kymo's, which should reach the goal."""

    what: str
    unit: str
    other: float
    kymo: float
    goal: float | None = None


@dataclass
class Figure:
    """A figure of Kymo's alone, which should not pass the limit."""

    what: str
    unit: str
    kymo: float
    limit: float | None = None


@dataclass
class Growth:
    """The same figure at a job and at ten times that."""

    what: str
    unit: str
    small: float
    large: float


Results = Iterator[Ratio | Figure | Growth]
BENCHMARKS: dict[str, Callable[[], Results]] = {}


def benchmark(function: Callable[[], Results]) -> Callable[[], Results]:
    """Lists a function that measures one round, in a folder that stays for its other rounds."""
    BENCHMARKS[function.__name__.replace("_", "-")] = function
    return function


@dataclass
class Cost:
    cpu_ms: float  # with that of the children that it waited for
    wall_ms: float
    peak_mb: float


class Program(subprocess.Popen):
    """Its errors are kept for a failure, and it is killed on leaving a `with`."""

    def __init__(self, *command: object, **options: object) -> None:
        self.complaints = os.memfd_create("errors")
        self.began = time.monotonic()
        streams = {
            "stdin": subprocess.DEVNULL,
            "stdout": subprocess.PIPE,
            "stderr": self.complaints,
        }
        super().__init__(list(map(str, command)), text=True, **{**streams, **options})

    def __exit__(self, *failure: object) -> None:
        self.kill()
        super().__exit__(*failure)
        os.close(self.complaints)

    def failure(self) -> RuntimeError:
        said = os.pread(self.complaints, 4000, 0).decode(errors="replace")
        return RuntimeError(f"{' '.join(self.args)} failed: {said}")

    def ready(self) -> "Program":
        if self.stdout.readline() != "ready\n":
            raise self.failure()
        return self

    def cost(self) -> Cost:
        """Waits for its end."""
        _, self.returncode, usage = os.wait4(self.pid, 0)
        if self.returncode != 0:
            raise self.failure()
        cpu_ms = (usage.ru_utime + usage.ru_stime) * 1000
        return Cost(cpu_ms, (time.monotonic() - self.began) * 1000, usage.ru_maxrss * 1024 / 1e6)

    def cpu_ms(self) -> float:
        """So far, from the clock that clock_getcpuclockid() gives."""
        if self.poll() is not None:
            raise self.failure()
        return time.clock_gettime(~self.pid << 3 | 2) * 1000

    def resident_mb(self) -> float:
        pages = int(Path(f"/proc/{self.pid}/statm").read_text().split()[1])
        return pages * os.sysconf("SC_PAGE_SIZE") / 1e6


class WeighedProgram(Program):
    """A program inherits the peak memory of what starts it, so a small one does that, for 1 ms."""

    def __init__(self, *command: object, **options: object) -> None:
        self.peak = Path("peak-kib").absolute()
        super().__init__("time", "-o", self.peak, "-f", "%M", *command, **options)

    def cost(self) -> Cost:
        return replace(super().cost(), peak_mb=int(self.peak.read_text()) * 1024 / 1e6)


def cost_of(*command: object, start: type[Program] = WeighedProgram) -> Cost:
    with start(*command, stdout=subprocess.DEVNULL) as program:
        return program.cost()


def output_of(*command: object) -> str:
    with Program(*command) as program:
        output = program.stdout.read()
        program.cost()
        return output


def figures_of(*command: object) -> dict[str, float]:
    """Of a program that prints a line of NAME VALUE for each."""
    return {name: float(value) for name, value in map(str.split, output_of(*command).splitlines())}


def cpu_rates(programs: list[Program], seconds: float) -> list[float]:
    """In milliseconds a second, over the next seconds."""
    before = [program.cpu_ms() for program in programs]
    time.sleep(seconds)
    return [(program.cpu_ms() - start) / seconds for program, start in zip(programs, before)]


def size_mb(path: str) -> float:
    return os.path.getsize(path) / 1e6


@contextlib.contextmanager
def screen() -> Iterator[Program]:
    """An X server, which the programs that start meanwhile use."""
    layout = ["-screen", 0, "1400x800x24", "-nolisten", "tcp", "-noreset"]
    with Program("Xvfb", "-displayfd", 1, *layout) as server:
        os.environ["DISPLAY"] = ":" + server.stdout.readline().strip()
        try:
            yield server
        finally:
            del os.environ["DISPLAY"]
            server.terminate()
            server.wait()
