"""start, status, mark, save, stop and cancel, as a user and a script would use them."""

import json
import os
import pty
import signal

import controltest
import kymotest
from controltest import LIGHT


class Commands(controltest.Case):
    def test_a_file_is_marked_copied_and_moved_from_another_folder(self):
        self.assertEqual(self.kymo("status").stdout, "No recording is running.\n")
        self.begin("--stacks", "none", "--profile", "cpu,waits", "-o", "live.etl", "--tag=-x y")
        status = self.status()
        expected = {"state": "recording", "background": True, "set": None, "mode": "file"}
        expected.update(profiles=["cpu", "waits"], file=str(self.folder / "live.etl"))
        expected.update(tag="-x y", held_s=None)
        self.assertEqual({key: status[key] for key in expected}, expected)
        self.assertRegex(self.kymo("status").stdout, r"default +recording .*cpu,waits .*live\.etl")

        mark = 'say "é", \x1b[2J'
        self.assertEqual(self.kymo("mark", mark).stderr, "")
        self.assert_refused(2, "limit of 16000", "mark", "x" * 16001)
        (self.folder / "else where").mkdir()
        self.program = ["env", "--chdir", "else where", *self.program]
        self.kymo("save", "copy.etl", "--note", "so far")
        self.assertEqual(self.info("copy.etl")["note"], "so far")
        self.kymo("mark", "later")

        self.assert_refused(1, ["copy.etl", "--force"], "stop", "copy.etl")
        self.assert_refused(1, "nowhere", "stop", "nowhere/end.etl")
        told = self.kymo("stop", "copy.etl", "--force", "--note", "the end").stderr
        path = self.folder / "else where/copy.etl"
        self.assertIn(f"saved {path} (", told)
        self.assertIn(f"kymo explain '{path}'", told)
        self.assertEqual((self.sockets(), list(self.folder.glob("*.etl"))), ([], []))
        info = self.info(path)
        self.assertEqual(
            (info["note"], info["stop_reason"], info["complete"]), ("the end", "user", True)
        )
        self.assertEqual(self.marks(path), [mark, "later"])
        self.assertIn("the end (copy.etl)", self.kymo("runs").stdout)
        report = self.kymo("runs", "--report").stdout
        self.assertRegex(report, r"save +so far \(copy\.etl\)\n.*save +the end \(copy\.etl\)")
        self.assertNotIn("1073741824", report + self.kymo("report", path, "threads").stdout)
        self.etlcheck(path)
        ending = rf"at \S+ \S+, the recording 'default' was stopped after .*its file is {path}"
        self.assertRegex(self.kymo("status").stderr, ending)

    def test_memory_tells_what_it_holds_and_is_saved_again_and_again_and_on_sigterm(self):
        pid = self.begin(*LIGHT, "--mode", "memory", "--interval", "50ms", "-o", "end.etl")
        self.kymo("mark", "old")
        since = self.status()["elapsed_s"]
        self.wait_until(lambda: self.status()["held_s"] > since + 0.4, "the buffer to fill")
        status = self.status()
        self.assertGreater(status["held_bytes"], 0)
        self.assertLessEqual(status["held_s"], status["elapsed_s"] + 0.1)
        self.assertEqual((status["file"], list(self.folder.glob("*.etl"))), (None, []))

        self.kymo("save", "all.etl")
        self.kymo("save", "last.etl", "--last", "200ms")
        self.assertEqual((self.marks("all.etl"), self.marks("last.etl")), (["old"], []))
        os.kill(pid, signal.SIGTERM)
        self.await_exit(pid)
        self.assertTrue(self.info("end.etl")["complete"])
        self.assertEqual((self.marks("end.etl"), self.sockets()), (["old"], []))

    def test_foreground_recordings_run_side_by_side_and_are_controlled_too(self):
        first = self.start_recording(*LIGHT, "-o", "first.etl")
        second = self.start_kymo("record", *LIGHT, "--mode", "memory")
        third = self.start_kymo("record", *LIGHT, "--segment-time", "1s", "--name", "parts")
        self.wait_until(
            lambda: [status["state"] for status in self.statuses()] == ["recording"] * 3, "all"
        )
        self.assert_refused(2, ["--name", "'record-2'"], "stop")
        self.assert_refused(1, "did you mean 'parts'", "mark", "x", "--name", "prats")

        self.kymo("cancel", "--name", "record")
        self.assertFalse((self.folder / "first.etl").exists())
        self.assertIn("cancelled", self.finish(first).stderr)
        self.kymo("stop", "second.etl", "--name", "record-2")
        self.assertRegex(self.finish(second).stderr, r"saved \S*second.etl \(.*s, [1-9].* kB")
        self.wait_until(lambda: self.status("parts")["files"] > 1, "a second segment")
        self.assertIn("(segment ", self.kymo("status").stdout)
        self.assertRegex(self.kymo("stop").stderr, r"saved \d+ segments")
        self.assertRegex(self.finish(third).stderr, r"saved \d+ segments")

    def test_start_relays_errors_and_warnings(self):
        (self.folder / "taken.etl").write_text("mine")
        self.assert_refused(1, ["taken.etl", "--force"], "start", "-o", "taken.etl")
        self.assert_refused(2, "did you mean 'waits'", "start", "--profile", "wiats")
        self.assert_refused(2, "only 'kymo record' runs a command", "start", "--", "make")
        self.assert_refused(2, "cannot be empty", "start", "--name", "")
        self.assertEqual(self.statuses(), [])

        alert = ["--alert", "/memory/available bytes < 1", "--alert-start", "cpuu"]
        words = ["--provider", "Some-Provider", "--note", "", "-o", "x.blg", *alert]
        told = self.kymo("start", *LIGHT, *words).stderr
        self.assertIn("did you mean 'cpu'", told)
        self.assertIn("x.blg has the format of a .etl file", told)
        self.assert_refused(2, ["stop --name default", "./default"], "stop", "default")
        self.assertIn("b.csv has the format of a .etl file", self.kymo("save", "b.csv").stderr)
        (warning,) = [text for text in self.status()["warnings"] if "ETW providers" in text]
        self.assertIn(f"kymo: warning: {warning}", told)
        self.assertIn(f"default: warning: {warning}", self.kymo("status").stdout)
        self.kymo("cancel")

    def test_one_that_ends_by_itself_or_fails_is_told_of(self):
        self.kymo("start", *LIGHT, "--duration", "50ms", "-o", "brief.etl", "--name", "brief")
        self.wait_until(lambda: not self.names(), "the end")
        ending = ["'brief'", "its time was up", f"its file is {self.folder / 'brief.etl'}"]
        self.assert_refused(1, ["no recording is running", *ending], "stop", "wanted.etl")
        self.assertFalse((self.folder / "wanted.etl").exists())

        self.require_root()
        small = self.mount_tmpfs("1m")
        self.begin(*LIGHT, "--interval", "50ms", "-o", small / "full.etl")
        self.start("dd", "if=/dev/zero", f"of={small}/rest").wait()
        self.wait_until(lambda: self.start_kymo("mark", "x" * 16000).wait(), "the disk to fill")
        self.wait_until(lambda: not self.names(), "the end")
        self.assertRegex(self.kymo("status").stderr, r"'default' failed .*space.*full\.etl")
        self.assert_refused(1, ending, "status", "--name", "BRIEF")

    def test_it_outlives_its_terminal_and_its_callers_group_and_keeps_none_of_their_files(self):
        definition = json.dumps({"version": 1, "name": "piped", "trace": {"profiles": []}})
        script = 'echo "got $("$0" start --set <(echo "$1") 2>&1 7>&1 <&-)"; sleep 60'
        terminal, device = pty.openpty()
        on_terminal = ["sh", "-c", f'exec setsid --ctty "$@" <{os.ttyname(device)}', "sh"]
        shell = self.start(*on_terminal, "bash", "-c", script, *self.program, definition)
        self.assertIn("kymo stop --name piped", shell.stdout.readline())
        os.close(device)
        os.close(terminal)
        os.killpg(shell.pid, signal.SIGKILL)
        shell.communicate(timeout=30)

        # A desktop has variables that the starter had not.
        self.env.update(XDG_RUNTIME_DIR=str(self.folder), XDG_STATE_HOME=str(self.folder / "s"))
        status = self.status("piped")
        self.assertEqual((status["state"], os.getsid(status["pid"])), ("recording", status["pid"]))
        self.kymo("cancel")


kymotest.main()
