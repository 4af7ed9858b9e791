"""Rewind on the real kernel: as root, as an ordinary user, and with lent rights."""

import shutil
import sys

import kymotest
from kymotest import WORKLOADS, despite_the_host
from rewindtest import DRIVER, Driver

sys.path.insert(0, str(kymotest.SOURCE / "tests" / "helper"))
from helpertest import Authority  # noqa: E402


# Counts down for a moment, in code that only its map names.
GENERATOR = """
import ctypes, mmap, os
code = mmap.mmap(-1, 4096, mmap.MAP_PRIVATE, mmap.PROT_READ | mmap.PROT_WRITE | mmap.PROT_EXEC)
code.write(bytes.fromhex("48ffcf75fbc3"))
address = ctypes.addressof(ctypes.c_char.from_buffer(code))
with open(f"/tmp/perf-{os.getpid()}.map", "w") as names:
    print(f"{address:x} 6 count_down", file=names)
ctypes.CFUNCTYPE(None, ctypes.c_long)(address)(600_000_000)
"""


def times(rows):
    return {(first, second): float(ms) for first, second, ms in rows}


class Kernel(kymotest.Case):
    def spike(self, driver, *program):
        """Runs one, and returns its start and end."""
        start = driver.number("now")
        self.finish(self.spin(0.6, "spike=100", program=program))
        return start, driver.number("now")

    @despite_the_host
    def test_case_32_a_deleted_programs_spike_is_named_saved_and_explained(self):
        self.require_root()
        driver = Driver(self, DRIVER)
        self.spin(60, "steady=30")
        driver.ask("set", 1, 0, 0)
        began, reason = driver.wait_for("stacks", "running")
        self.assertEqual(reason, "")
        driver.wait_for_polls(began + 2)
        program = shutil.copy(WORKLOADS / "spin", self.folder / "gone")
        span = self.spike(driver, program)
        program.unlink()

        answer = driver.ask("select", *span)
        self.assertEqual(answer["stacks"], answer["range"])
        self.assertGreater(times(answer["function"])["spike", "burn_until"], 200)
        self.assertRegex(answer["finding"][0][1], "`spike`.*`burn_until`")
        self.assertIn(("steady", "burn_until"), times(driver.ask("recent", 2)["function"]))

        answer = driver.ask("select", *span)
        driver.ask("set", 0, 0, 0)
        driver.wait_for("stacks", "off")
        self.assertEqual(driver.number("held"), 0)
        driver.ask("save", "spike.etl")
        driver.end()
        self.assertEqual((self.folder / "spike.etl").stat().st_mode & 0o777, 0o600)
        self.assertEqual(self.etlcheck("spike.etl")["stack_events_unmatched"], 0)
        selection = self.info("spike.etl")["note"].split()[-4:]
        saved = self.kymo("explain", "spike.etl", *selection, "--format", "json").stdout
        self.assertEqual(
            [[each["kind"], each["text"]] for each in kymotest.strict_json(saved)],
            answer["finding"],
        )

    @despite_the_host
    def test_waits_come_and_go_beside_a_recording_and_generated_code_is_named(self):
        self.require_root()
        own_tmp = 'mount -t tmpfs none /tmp && exec "$@"'
        driver = Driver(self, DRIVER)
        driver.ask("set", 1, 0, 0)
        began, _ = driver.wait_for("stacks", "running")
        recorder = self.start_recording("-o", "beside.etl")
        driver.ask("set", 1, 1, 16)
        start, reason = driver.wait_for("waits", "running")
        self.assertEqual(reason, "")
        generator = self.start(
            *("unshare", "--mount", "sh", "-c", own_tmp, "sh", sys.executable, "-c"),
            GENERATOR + "import signal; print(flush=True); signal.pause()",
        )
        generator.stdout.readline()
        end = driver.number("now")
        driver.ask("select", start, end)
        driver.ask("set", 1, 0, 32)
        driver.wait_for("waits", "off")
        self.assertEqual(driver.wait_for("stacks", "running")[0], began)
        recorder.terminate()
        self.finish(recorder)
        generator.kill()
        generator.wait()

        answer = driver.ask("select", start + 0.001, end)
        self.assertEqual(answer["waits"], [["1"]])
        self.assertIn("count_down", [function for _, function in times(answer["function"])])
        driver.ask("save", "waits.etl")
        self.assertEqual(self.etlcheck("waits.etl")["stack_events_unmatched"], 0)
        wakers = self.report("waits.etl", "cpu-precise", "--where", "waker_stack ~ pipe_write")
        self.assertGreater(len(wakers), 0)

        def counted_ms(path):
            query = ("--by", "function", "--where", "function = count_down")
            return sum(row["weight_ms"] for row in self.report(path, "cpu-sampled", *query))

        recorded_ms = counted_ms("beside.etl")
        self.assertAlmostEqual(counted_ms("waits.etl"), recorded_ms, delta=recorded_ms / 3 + 30)

    @despite_the_host
    def test_lent_rights_widen_it_and_their_end_leaves_what_was_held(self):
        authority = Authority(self, "tests/rewind/driver")
        driver = Driver(self, *kymotest.AS_NOBODY, authority.folder / "driver")
        own = shutil.copy(WORKLOADS / "spin", self.folder)
        self.spin(60, "own=30", program=[*kymotest.AS_NOBODY, own])
        driver.ask("set", 1, 0, 0)
        self.assertIn("your own processes", driver.wait_for("stacks", "running")[1])
        self.assertIn(("own", "burn_until"), times(driver.ask("select", 0, 999)["function"]))
        driver.ask("rights")
        driver.ask("retry")
        self.wait_until(lambda: driver.number("scope") == 2, "the whole machine")
        driver.wait_for("stacks", "running")
        span = self.spike(driver)
        driver.ask("select", *span)
        driver.ask("drop")
        self.assertIn("stopped", driver.wait_for("stacks", "refused")[1])
        self.assertIn(("spike", "burn_until"), times(driver.ask("select", *span)["function"]))
        driver.end()


if __name__ == "__main__":
    kymotest.main()
