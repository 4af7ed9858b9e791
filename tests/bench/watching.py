"""What it costs to watch: in a terminal, in the window, and with Rewind."""

import contextlib
import json
import os
import pty
import re
import termios
import threading
import time
from pathlib import Path
from statistics import mean
from typing import Iterator

from bench import KYMO, PROGRAMS, WORKLOADS, Figure, Program, Ratio, Results, benchmark
from bench import Cost, Growth, cost_of, cpu_rates, figures_of, output_of, screen

SETTLING_SECONDS, SECONDS = 3, 8
FILLING_SECONDS = 57  # more, until the graphs are full and cost the most to draw
QUIET_DESKTOP = {"GTK_A11Y": "none", "NO_AT_BRIDGE": "1", "GIO_USE_VFS": "local"}


def crowd(process_count: int, active_count: int) -> Program:
    return Program(WORKLOADS / "crowd", process_count, 25, active_count).ready()


@contextlib.contextmanager
def in_terminal(*command: object) -> Iterator[Program]:
    ours, theirs = pty.openpty()
    termios.tcsetwinsize(theirs, (50, 160))

    def drain() -> None:
        with contextlib.suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while terminal.read(1 << 16):
                pass

    environment = {**os.environ, "TERM": "xterm-256color", "LANG": "C.UTF-8"}
    with Program(*command, stdin=theirs, stdout=theirs, env=environment) as program:
        os.close(theirs)
        threading.Thread(target=drain, daemon=True).start()
        yield program


def terminal_cost(*command: object) -> tuple[float, float]:
    """CPU in milliseconds a second, and megabytes."""
    with in_terminal(*command) as program:
        time.sleep(SETTLING_SECONDS + 0.5)
        return cpu_rates([program], SECONDS)[0], program.resident_mb()


def readings_of_kymo(tid: int) -> list[float]:
    rows = map(json.loads, output_of(KYMO, "top", "--count", 5, "--format", "jsonl").splitlines())
    return [next(t["percent_of_core"] for t in row["threads"] if t["tid"] == tid) for row in rows]


def readings_of_top(tid: int) -> list[float]:
    output = output_of("top", "-H", "-b", "-d", 1, "-n", 6)
    return [float(line.split()[8]) for line in re.findall(rf"^ *{tid} .*", output, re.M)[1:]]


def errors_of_readings() -> tuple[float, float]:
    """top's and Kymo's, of a thread that keeps its own share of a core."""
    with Program(WORKLOADS / "spin", 60, "known=12.5").ready() as spin:
        tid = max(map(int, os.listdir(f"/proc/{spin.pid}/task")))
        readings = readings_of_top(tid), readings_of_kymo(tid)
    return tuple(mean(abs(percent - 12.5) for percent in each) for each in readings)


@benchmark
def top() -> Results:
    """5,000 threads in 200 processes, once a second, in a terminal of 160 by 50. In a busy
    process one thread wakes ten times a second."""
    for active_count in 10, 200:
        with crowd(200, active_count):
            ours = terminal_cost(KYMO, "top")
            for peer in ["top", "-H", "-d", 1], ["htop", "-d", 10]:
                theirs = terminal_cost(*peer)
                what = f"CPU with {active_count} busy, against {peer[0]}"
                yield Ratio(what, "ms/s", theirs[0], ours[0], goal=20)
    yield Ratio("Memory, against htop", "MB", theirs[1], ours[1])
    with crowd(200, 200):
        yield Ratio("A reading's mean error, against top", "points", *errors_of_readings(), goal=1)


def watch_cost(counter_count: int) -> tuple[float, float]:
    with crowd(counter_count // 25, 0):
        return terminal_cost(KYMO, "watch", "/thread(crowd*)/% processor time", "--format", "csv")


def churn_cost(reading_count: int) -> Cost:
    with Program("sh", "-c", "while sleep 0.02; do :; done"):
        return cost_of(KYMO, "top", "--interval", "50ms", "--count", reading_count)


@benchmark
def watching_growth() -> Results:
    """`kymo top` on 1,000 threads in busy processes, `kymo watch` on 500 counters, and 60 readings
    of `kymo top` while processes come and go; then ten times each."""

    def top_cost(process_count: int) -> tuple[float, float]:
        with crowd(process_count, process_count):
            return terminal_cost(KYMO, "top")

    for what, cost, job in ("Threads", top_cost, 40), ("Counters", watch_cost, 500):
        small, large = cost(job), cost(10 * job)
        yield Growth(f"{what}: CPU", "ms/s", small[0], large[0])
        yield Growth(f"{what}: memory", "MB", small[1], large[1])
    short, long = churn_cost(60), churn_cost(600)
    yield Growth("Run length: CPU", "ms", short.cpu_ms, long.cpu_ms)
    yield Growth("Run length: peak memory", "MB", short.peak_mb, long.peak_mb)


def write_settings(path: str, text: str) -> None:
    file = Path.home() / ".config" / path
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)


@contextlib.contextmanager
def window(title: str, *command: object) -> Iterator[Program]:
    settings = {"GSETTINGS_BACKEND": "keyfile", "DBUS_SESSION_BUS_ADDRESS": "disabled:"}
    with Program(*command, env={**os.environ, **QUIET_DESKTOP, **settings}) as program:
        place = ["windowmove", 0, 0, "windowsize", 1200, 780]
        output_of("xdotool", "search", "--sync", "--onlyvisible", "--name", title, *place)
        output_of("xdotool", "mousemove", 1399, 799)
        time.sleep(SETTLING_SECONDS + 0.5)
        yield program


@contextlib.contextmanager
def dashboard(rewinds: bool) -> Iterator[Program]:
    settings = {"version": 1, "rewind": rewinds}
    write_settings("kymo/settings.json", json.dumps(settings))
    with window("^Kymo$", KYMO) as kymo:
        yield kymo
        files = map(os.path.realpath, Path(f"/proc/{kymo.pid}/fd").iterdir())
        if any(file.endswith("[perf_event]") for file in files) != rewinds:
            raise RuntimeError(f"Rewind was {'off' if rewinds else 'on'}")


@benchmark
def overview() -> Results:
    """The Overview page without Rewind against GNOME System Monitor's processes, both once a
    second at 1200 by 780 under Xvfb, beside the same 5,000 threads with 10 busy processes.
    Kymo is measured once its graphs are full."""
    write_settings(
        "glib-2.0/settings/keyfile",
        "[org/gnome/gnome-system-monitor]\nupdate-interval=1000\nsmooth-refresh=false\n"
        "show-whose-processes='all'\n",
    )
    with crowd(200, 10), screen() as server:
        with window("^System Monitor$", "gnome-system-monitor", "-p") as peer:
            theirs = *cpu_rates([peer, server], SECONDS), peer.resident_mb()
        with dashboard(rewinds=False) as kymo:
            time.sleep(FILLING_SECONDS)
            ours = *cpu_rates([kymo, server], SECONDS), kymo.resident_mb()
    yield Ratio("CPU", "ms/s", theirs[0], ours[0], goal=4)
    yield Ratio("CPU, with the X server's", "ms/s", sum(theirs[:2]), sum(ours[:2]))
    yield Ratio("Resident memory", "MB", theirs[2], ours[2], goal=2)


@benchmark
def rewind() -> Results:
    """A thread on each core adds up the time that is taken from it, by Kymo, its interrupts and
    the X server alike: with the dashboard, its graphs full, and Rewind on, less the same without
    Kymo."""
    with screen() as server:
        before = figures_of(PROGRAMS / "busy", SECONDS)["lost_percent"]
        with dashboard(rewinds=True) as kymo:
            figures_of(PROGRAMS / "busy", FILLING_SECONDS)
            with Program(PROGRAMS / "busy", SECONDS * 2) as busy:
                rates = cpu_rates([kymo, server], SECONDS * 2)
                during = float(busy.stdout.read().split()[1])
        after = figures_of(PROGRAMS / "busy", SECONDS)["lost_percent"]
    own, servers = (rate / 10 / os.cpu_count() for rate in rates)
    # Noise may hide the interrupts' share, but must not make up for the CPU time that was used.
    in_all = max(during - (before + after) / 2, own + servers)
    yield Figure("In all", "% of the machine", in_all, limit=1)
    yield Figure("Kymo's own CPU", "% of the machine", own)
    yield Figure("The X server's CPU", "% of the machine", servers)
    yield Figure("Noise: before against after", "% of the machine", abs(before - after))
