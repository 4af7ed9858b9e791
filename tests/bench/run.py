"""Runs the benchmarks, and prints the median of each figure. See docs/performance.md."""

import argparse
import contextlib
import importlib
import math
import os
import platform
import re
import sys
import tempfile
from pathlib import Path
from statistics import median

from bench import BENCHMARKS, Figure, Growth, Ratio

MODULES = ["watching", "recording", "reading", "analyzing", "parts", "growth"]
GROWTH_LIMIT = 11  # ten, and a tenth for the noise


def number(value: float) -> str:
    digits = 2 - math.floor(math.log10(abs(value))) if 0 < abs(value) < math.inf else 0
    return f"{value:,.{min(max(digits, 0), 3)}f}"


def divide(a: float, b: float) -> float:
    return a / b if b > 0 else math.inf


def summarise(rounds: list[Ratio | Figure | Growth]) -> tuple[list[str], bool]:
    """A row of the table, and whether it misses its goal."""
    first = rounds[0]

    def figure(field: str) -> str:
        return f"{number(median(getattr(result, field) for result in rounds))} {first.unit}".strip()

    if isinstance(first, Figure):
        goal = "" if first.limit is None else f"at most {first.limit:g}"
        is_missed = bool(goal) and median(result.kymo for result in rounds) > first.limit
        return [first.what, "", figure("kymo"), "", "", goal], is_missed
    if isinstance(first, Growth):
        ratios = [divide(result.large, result.small) for result in rounds]
        figures, goal = [figure("small"), figure("large")], "about 10× or less"
        is_missed = median(ratios) > GROWTH_LIMIT
    else:
        ratios = [divide(result.other, result.kymo) for result in rounds]
        figures, goal = [figure("other"), figure("kymo")], f"{first.goal:g}×" if first.goal else ""
        is_missed = bool(goal) and median(ratios) < first.goal
    spread = f"{number(min(ratios))} to {number(max(ratios))}"
    return [first.what, *figures, f"{number(median(ratios))}×", spread, goal], is_missed


def run(name: str, round_count: int) -> int:
    """Returns how many goals it missed."""
    function = BENCHMARKS[name]
    with tempfile.TemporaryDirectory(dir=Path.home()) as folder, contextlib.chdir(folder):
        rounds = [list(function()) for _ in range(round_count)]
    is_growth = isinstance(rounds[0][0], Growth)
    sides = "The job | Ten times" if is_growth else "Other | Kymo"
    print(f"\n### {name}\n\n{' '.join(function.__doc__.split())}\n")
    print(f"| What | {sides} | Ratio | Spread | Goal |\n{'|---' * 6}|")
    missed_count = 0
    for results in zip(*rounds):
        row, is_missed = summarise(list(results))
        row[-1] += ": **missed**" if is_missed else ""
        missed_count += is_missed
        print(f"| {' | '.join(row)} |", flush=True)
    return missed_count


def describe_machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    processors = f"{os.cpu_count()} × {model[1] if model else platform.machine()}"
    return f"{processors}, {memory:.0f} GiB, Linux {platform.release().split('-')[0]}"


def main() -> int:
    for module in MODULES:
        importlib.import_module(module)
    parser = argparse.ArgumentParser(prog="./dev bench", description=__doc__)
    parser.add_argument("names", nargs="*", metavar="NAME", help=", ".join(BENCHMARKS))
    parser.add_argument("--rounds", type=int, default=5, metavar="N", help="5 by default")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no {', '.join(unknown)}; there are {', '.join(BENCHMARKS)}")
    if arguments.rounds < 1:
        parser.error("--rounds must be 1 or more")
    if os.geteuid() != 0:
        parser.error("tracing the whole machine needs root")
    os.environ.pop("DISPLAY", None)
    os.environ.pop("WAYLAND_DISPLAY", None)
    print(f"Medians of {arguments.rounds} rounds on {describe_machine()}.", flush=True)
    missed_count = sum(run(name, arguments.rounds) for name in arguments.names or BENCHMARKS)
    print(f"\nGoals missed: {missed_count}")
    return 0


if __name__ == "__main__":
    sys.exit(main())
