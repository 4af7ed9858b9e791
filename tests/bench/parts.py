"""Single parts, each against the plain way to do its job."""

from bench import PROGRAMS, Ratio, Results, benchmark, figures_of, screen


@benchmark
def frame() -> Results:
    """A whole frame of 64 lines at 1400 by 800 under Xvfb, without a GPU, from the histories to
    the window: against a cairo stroke for each line."""
    with screen():
        theirs = figures_of(PROGRAMS / "frame", "cairo", 2_000)["frame_ms"]
        ours = figures_of(PROGRAMS / "frame", "kymo", 2_000)["frame_ms"]
        many = figures_of(PROGRAMS / "frame", "kymo", 1_000_000)["frame_ms"]
    yield Ratio("CPU, 2,000 points a line", "ms", theirs, ours, goal=20)
    yield Ratio("Kymo's at 2,000 against a million a line", "ms", ours, many, goal=0.9)


@benchmark
def ring() -> Results:
    """Records of 64 bytes from one thread to another through 1 MiB: against a queue under a
    mutex, and against one thread that copies them in and out with memcpy."""
    each = figures_of(PROGRAMS / "ring")
    yield Ratio("A record, against the queue", "ns", each["queue_ns"], each["ring_ns"], goal=10)
    yield Ratio("A record, against memcpy", "ns", each["memcpy_ns"], each["ring_ns"], goal=0.7)
