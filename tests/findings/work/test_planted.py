"""Real loads with a planted cause, each beside a decoy that uses more CPU time."""

import sys

import kymotest
from findingstest import FindingsCase
from kymotest import BUILD, WORKLOADS, despite_the_host

TROUBLE = BUILD / "tests/findings/work/trouble"
TRACE = "trace.etl"

# Brings up the loopback device of a new network namespace, and then runs its arguments.
LOOPBACK = """
import fcntl, os, socket, struct, sys
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))
os.execv(sys.argv[1], sys.argv[1:])
"""


class Planted(FindingsCase):
    def record(self, *arguments):
        self.require_root()
        decoy = self.spin(60, "decoy=100")
        self.kymo("record", "--force", "-o", TRACE, *arguments)
        decoy.kill()
        return self.explain(TRACE)

    @despite_the_host
    def test_a_script_is_held_up_by_its_pause_and_not_by_what_computes(self):
        spin = WORKLOADS / "spin"
        script = f"for i in 1 2 3; do {spin} 0.1 step$i=100; done\nsleep 0.9\ntrue | cat\n"
        (self.folder / "build.sh").write_text(script)
        findings = self.record("--", "sh", "build.sh")
        top = self.assert_top(findings, "commands", "sh build.sh")
        self.assertRegex(top["text"], r"slowest was `sleep( 0.9)?`.*`spin` 3 times")
        self.assertNotIn("cpu-spike", [finding["kind"] for finding in findings])

        shell, *commands = self.evidence(top)
        self.assertEqual(len(commands), 6)
        self.assertLess(shell["own_ms"], shell["wall_ms"] / 4)
        self.assertGreater(commands[3]["own_ms"], 900)
        self.assertRegex(self.kymo("explain", TRACE).stdout, r"\n     sleep.* \| +#{9,} *\|")

    @despite_the_host
    def test_a_flood_of_packets_is_a_storm_and_not_its_sender_s_spike(self):
        flood = ["unshare", "--net", sys.executable, "-c", LOOPBACK, TROUBLE, "flood", 1]
        findings = self.record("--profile", "cpu,interrupts", "--", *flood)
        top = self.assert_top(findings, "interrupt-storm", "NET_RX", "trouble")
        self.assertEqual(self.evidence(top)[0]["function"], "NET_RX")

    @despite_the_host
    def test_a_default_recording_tells_a_leak_from_a_sawtooth_and_a_large_neighbour(self):
        loads = [self.start(TROUBLE, mode, 60) for mode in ("level", "saw", "leak")]
        for load in loads:
            load.stdout.readline()
        self.start("sh", "-c", "while sleep 0.05; do cat /dev/null; done")
        findings = self.record("--duration", "3.2s")
        top = self.assert_top(findings, "memory-growth", "trouble")
        self.assertEqual(top["pid"], loads[-1].pid)
        self.assertFalse({"memory-growth", "commands"} & {f["kind"] for f in findings[1:]})
        values = [row["value"] for row in self.evidence(top)]
        self.assertGreater(len(values), 2)
        self.assertEqual(values, sorted(set(values)))

    @despite_the_host
    def test_the_heap_names_the_function_that_holds_the_bytes(self):
        findings = self.record("--profile", "cpu,heap", "--", TROUBLE, "leak", 1.5)
        top = self.assert_top(findings, "memory-growth", "trouble", "remember_request")
        self.assertIn("remember_request", [row["stack"] for row in self.evidence(top)])


if __name__ == "__main__":
    kymotest.main()
