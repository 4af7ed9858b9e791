"""How quickly the analyzer answers, on traces of 20 million events."""

import contextlib
import os
import time
from collections import defaultdict
from statistics import quantiles

from bench import KYMO, PROGRAMS, Figure, Program, Results, benchmark
from bench import cpu_rates, output_of, screen
from reading import make_trace
from watching import window
from x_ping import Pinger

EVENT_COUNT = 20_000_000
KINDS = ["switches", "heap", "mappings", "files", "disk", "events"]


@benchmark
def regroup() -> Results:
    """The CPU time of a panel's table and of its graph, which the analyzer computes side by side,
    for the slowest preset of each large table. The first trace has a busy machine's mix of events
    and stacks. Each other has only one kind and no stacks, which makes the most rows. Lanes of
    threads are the same under any grouping, so they have no limit."""
    for kind in [], *([kind] for kind in KINDS):
        path = make_trace(EVENT_COUNT, *kind)
        slowest_ms: dict[tuple[str, str], float] = defaultdict(float)
        for line in output_of(PROGRAMS / "regroup", path).splitlines():
            graph, row_count, table_ms, graph_ms = line.split()
            table = f"`{graph.split('/')[0]}`, {int(row_count) / 1e6:.1f} million rows"
            drawing = "lanes" if graph == "thread-states/lanes" else "graph"
            for part, time_ms in ("table", table_ms), (drawing, graph_ms):
                slowest_ms[table, part] = max(slowest_ms[table, part], float(time_ms))
        os.remove(path)
        for (table, part), time_ms in slowest_ms.items():
            what = f"{'Only ' + kind[0] if kind else 'Mixed'}: the {part} of {table}"
            yield Figure(what, "ms", time_ms, limit=None if part == "lanes" else 1000)


def wait_until_idle(program: Program) -> None:
    while cpu_rates([program], 1)[0] > 50:
        pass


def zooming_and_panning() -> list[object]:
    """For xdotool. The pauses are long enough for some results to arrive, and cut others short."""

    def wheel(modifier: str, button: int) -> list[object]:
        return f"keydown {modifier} click --repeat 8 --delay 60 {button} keyup {modifier}".split()

    up, down = 4, 5
    steps = ["mousemove", 750, 220]
    for pause in 0.1, 0.5, 1.5:
        for turn in ("ctrl", up), ("shift", down), ("shift", up), ("ctrl", down):
            steps += [*wheel(*turn), "sleep", pause]
    return steps


@benchmark
def zoom() -> Results:
    """The analyzer with the mixed trace of 20 million events, at 1200 by 780 under Xvfb. While the
    wheel zooms and pans, the window is asked every 5 ms whether it is alive."""
    path = make_trace(EVENT_COUNT)
    with screen(), window(path, KYMO, path) as kymo:
        wait_until_idle(kymo)
        found = output_of("xdotool", "search", "--onlyvisible", "--name", path)
        answers_ms, start_ms = [], kymo.cpu_ms()
        with contextlib.closing(Pinger(int(found.split()[0]))) as pinger:
            with Program("xdotool", *zooming_and_panning()) as hand:
                while hand.poll() is None:
                    answers_ms.append(pinger.answer_ms())
                    time.sleep(0.005)
                if hand.returncode != 0:
                    raise hand.failure()
        yield Figure("The slowest answer", "ms", max(answers_ms), limit=100)
        yield Figure("99% of the answers within", "ms", quantiles(answers_ms, n=100)[-1])
        yield Figure("The work that this caused", "ms", kymo.cpu_ms() - start_ms)
        yield Figure("Resident memory", "MB", kymo.resident_mb())
