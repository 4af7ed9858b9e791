"""`kymo top` on the real kernel."""

import fcntl
import os
import pty
import select
import shutil
import signal
import struct
import subprocess
import sys
import termios
from pathlib import Path

from kymotest import KYMO, SOURCE, WORKLOADS, Case, despite_the_host, main, strict_json
from readings import Ledger, next_row, row_where, thread_ids, thread_seconds, time_of


def machine_steps():
    user, nice, system, idle, wait, irq, soft, steal = map(
        int, Path("/proc/stat").read_text().split()[1:9]
    )
    busy = user + nice + system + irq + soft
    return {"busy": busy, "all": busy + idle + wait + steal}


def threads_of(row, pid):
    return {thread["thread"]: thread for thread in row["threads"] if thread["pid"] == pid}


class InAPipe(Case):
    def follow(self, interval="50ms"):
        return self.start_kymo("top", "--format", "jsonl", "--interval", interval, "--top", 9999)

    @despite_the_host
    def test_figures_are_within_3_points_of_the_kernels(self):
        spin = self.spin(60, "heavy=60", "light=15")
        tids = thread_ids(spin.pid)

        def read():
            times = {name: thread_seconds(spin.pid, tid) for name, tid in tids.items()}
            return {**times, **machine_steps()}

        with Ledger(read) as ledger:
            row = next_row(self.follow("2s"))
        stretch = time_of(row) - row["interval_s"], time_of(row)
        self.assertGreater(ledger.percent("heavy", *stretch), 5)
        for name, thread in threads_of(row, spin.pid).items():
            expected = ledger.percent(name, *stretch)
            self.assertAlmostEqual(thread["percent_of_core"], expected, delta=3)
        self.assertEqual(set(threads_of(row, spin.pid)), set(tids))

        expected = 100 * ledger.change("busy", *stretch) / ledger.change("all", *stretch)
        cores = [core["percent"] for core in row["cores"]]
        self.assertEqual(len(cores), os.cpu_count())
        self.assertAlmostEqual(row["percent_of_machine"], expected, delta=3)
        self.assertAlmostEqual(sum(cores) / len(cores), expected, delta=3)

    def test_case_1_odd_names_stay_text(self):
        for name in (b"a) R 1 (b", b"x\n\xffy"):
            program = shutil.copy(bytes(WORKLOADS / "spin"), bytes(self.folder) + b"/" + name)
            self.spin(60, "worker=20", program=[program])
        row = next_row(self.follow("300ms"))
        workers = [thread for thread in row["threads"] if thread["thread"] == "worker"]
        self.assertEqual({thread["process"] for thread in workers}, {"a) R 1 (b", "x\n\\xffy"})
        self.assertTrue(all(0 < thread["percent_of_core"] < 30 for thread in workers), workers)

        text = self.kymo("top", "--count", 1, "--interval", "50ms").stdout
        self.assertRegex(text, r"worker +a\) R 1 \(b ")
        self.assertRegex(text, r"worker +x\\n\\xffy ")

    def test_case_3_exec_brings_the_new_name(self):
        os.mkfifo(self.folder / "go")
        shell = self.start("sh", "-c", "read line < go; exec sleep 60")
        top = self.follow()
        self.assertEqual(set(threads_of(next_row(top), shell.pid)), {"sh"})
        (self.folder / "go").write_text("\n")
        row = row_where(top, lambda row: "sleep" in threads_of(row, shell.pid))
        self.assertEqual([t["process"] for t in threads_of(row, shell.pid).values()], ["sleep"])

    def test_case_45_it_says_what_100_percent_means(self):
        text = self.kymo("top", "--count", 1, "--interval", "100ms").stdout
        self.assertRegex(text, rf"CPU [\d.]+% of {os.cpu_count()} core")
        self.assertIn("100% is one core", text)
        self.assertNotIn("\x1b", text)

    def test_nothing_is_missed_in_a_process_that_mostly_sleeps(self):
        os.mkfifo(self.folder / "orders")
        relay = self.start(sys.executable, SOURCE / "tests/workloads/relay.py", "orders")
        top = self.follow()
        used = {}

        def until(condition):
            def add_up(row):
                threads = threads_of(row, relay.pid)
                for thread in threads.values():
                    seconds = thread["percent_of_core"] / 100 * row["interval_s"]
                    used[thread["tid"]] = used.get(thread["tid"], 0) + seconds
                return condition(threads)

            return threads_of(row_where(top, add_up), relay.pid)

        with open(self.folder / "orders", "w", buffering=1) as orders:
            orders.write("".join(f"start t{i}\n" for i in range(300)))
            tid = until(lambda threads: "t299" in threads and "t7" in threads)["t7"]["tid"]
            for _ in range(25):
                until(bool)
            orders.write("rename t250 renamed\nburn t7\nstop t8\nstart late\n")
            until(lambda threads: {"renamed", "late"} <= set(threads) and "t8" not in threads)
            until(lambda threads: used[tid] > 0.15 and threads["t7"]["percent_of_core"] == 0)
            self.assertAlmostEqual(used[tid], thread_seconds(relay.pid, tid), delta=0.05)

    def test_the_files_of_busy_threads_are_kept_only_while_they_run(self):
        top = self.follow()

        def kept_count():
            listing = subprocess.run(["ls", "-l", f"/proc/{top.pid}/fd"], capture_output=True)
            return listing.stdout.count(b"/schedstat")

        row_where(top, bool)
        spin = self.spin(60, *(f"t{number}=1" for number in range(20)))
        for resting in signal.SIGSTOP, signal.SIGKILL:
            spin.send_signal(signal.SIGCONT)
            row_where(top, lambda row: kept_count() >= 20)
            spin.send_signal(resting)
            row_where(top, lambda row: kept_count() < 10)

    def test_a_process_counter_is_fresh_while_its_threads_are_read_too(self):
        self.start("sh", "-c", "while :; do :; done")
        paths = "/process(sh)/% user time", "/thread(sh*)/% user time"
        output = self.kymo("watch", *paths, "-i", "100ms", "--count", 6, "--format", "jsonl").stdout
        rows = [list(strict_json(line)["values"].values()) for line in output.splitlines()]
        of_process, of_thread = map(sum, zip(*rows[2:]))
        self.assertGreater(of_process, of_thread / 2)

    def test_thousands_of_threads_are_all_there_without_privileges(self):
        crowd = self.start(WORKLOADS / "crowd", 80, 25, 2)
        self.assertEqual(crowd.stdout.readline(), "ready\n")
        if os.geteuid() == 0:
            self.become_nobody()
        row = next_row(self.follow())
        self.assertEqual(sum(thread["process"] == "crowd" for thread in row["threads"]), 2001)

    def test_a_duration_ends_it(self):
        output = self.kymo("top", "-d", "100ms", "--format", "jsonl").stdout
        self.assertIn("threads", strict_json(output))

    def test_case_13_json_keeps_its_decimal_point(self):
        self.use_german()
        output = self.kymo("top", "-n", 1, "-i", "250ms", "--format", "jsonl").stdout
        self.assertIsInstance(strict_json(output)["interval_s"], float)


class InATerminal(Case):
    def run_until(self, key):
        ours, theirs = pty.openpty()
        self.addCleanup(os.close, ours)
        self.addCleanup(os.close, theirs)
        fcntl.ioctl(ours, termios.TIOCSWINSZ, struct.pack("4H", 24, 80, 0, 0))
        modes = termios.tcgetattr(theirs)
        top = subprocess.Popen(
            [KYMO, "top", "--interval", "50ms"],
            stdin=theirs,
            stdout=theirs,
            env={**self.env, "TERM": "xterm"},
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
        )
        self.addCleanup(top.wait)
        self.addCleanup(top.kill)
        screen = bytearray()

        def shows(text):
            while select.select([ours], [], [], 0)[0]:
                screen.extend(os.read(ours, 65536))
            return text in screen

        self.wait_until(lambda: shows(b"kymo-counters"), "a list of threads")
        self.assertTrue(shows(b"\x1b[?1049h") and shows(b"100% is one core"))
        self.assertNotEqual(termios.tcgetattr(theirs), modes)
        os.write(ours, key) if key else top.send_signal(signal.SIGTERM)
        self.wait_until(lambda: shows(b"\x1b[?25h\x1b[?1049l"), "the screen to be given back")
        self.assertEqual(top.wait(30), 0)
        self.assertEqual(termios.tcgetattr(theirs), modes)

    def test_q_quits_and_restores_the_terminal(self):
        self.run_until(b"q")

    def test_ctrl_c_quits_and_restores_the_terminal(self):
        self.run_until(b"\x03")

    def test_termination_restores_the_terminal(self):
        self.run_until(None)


if __name__ == "__main__":
    main()
