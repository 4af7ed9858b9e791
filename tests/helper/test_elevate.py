"""`kymo record --elevate` as an ordinary user, with the real helper and the real kernel."""

import fcntl
import os
import re
import shutil
import termios
import xml.etree.ElementTree as xml

import helpertest
import kymotest
from kymotest import WORKLOADS, despite_the_host

TRACE = "trace.etl"


class Elevate(kymotest.Case):
    def setUp(self):
        super().setUp()
        self.authority = helpertest.Authority(self)

    def begin(self, *arguments, **options):
        recorder = self.start_kymo("record", "--elevate", "-o", TRACE, *arguments, **options)
        self.wait_until(lambda: (self.folder / TRACE).exists() or recorder.poll(), "the recording")
        return recorder

    def stacks(self, table, process, column="stack"):
        rows = self.report(TRACE, table, "--where", f"process = {process}", "--by", column)
        return "\n".join(str(row[column]) for row in rows)

    @despite_the_host
    def test_another_users_work_has_whole_named_stacks_switches_and_wake_ups(self):
        self.require((WORKLOADS / "stacks").exists(), "the load is for x86-64")
        private = self.folder / "private"
        private.mkdir(0o700)
        load = self.start(shutil.copy(WORKLOADS / "stacks", private), "in_libc", 60000)
        (private / "stacks").chmod(0o755)
        self.start(WORKLOADS / "pingpong", 60, 2000).stdout.readline()
        recorder = self.begin("--profile", "cpu,waits", "--frequency", 400, "--duration", 0.6)
        self.assertNotIn("warning", self.finish(recorder).stderr)
        load.kill()
        shutil.rmtree(private)

        question = ["--disable-internal-agent", f"{self.authority.folder}/kymo-helper"]
        self.assertEqual(self.authority.questions, [question])
        self.assertEqual(self.authority.helpers[0].wait(30), 0)
        self.assertEqual((self.folder / TRACE).stat().st_uid, 65534)
        self.assertGreater(self.etlcheck(TRACE)["samples"], 10)
        self.assertRegex(self.stacks("cpu-sampled", "stacks"), "main.*run.*in_libc.*sort_texts")
        self.assertRegex(
            self.stacks("cpu-precise", "pingpong", "wait_stack"), "pong.*read.*pipe_read"
        )
        wakers = self.report(
            TRACE, "cpu-precise", "--where", "thread = pong", "--by", "waker_thread"
        )
        self.assertIn("ping", str(wakers))

    @despite_the_host
    def test_later_profiles_have_another_users_files_and_the_heap_is_told_as_left_out(self):
        (self.folder / "held").write_text("text")
        (self.folder / "held").chmod(0o600)
        script = "exec 3<held; echo; while :; do read -r a <&3; read -r a <held; sleep 0.02; done"
        self.start("sh", "-c", script).stdout.readline()
        profiles = ["--profile", "files,faults,virtual-memory,heap", "--detail", "light"]
        warnings = self.finish(self.begin(*profiles, "--duration", 0.4)).stderr
        self.assertEqual(warnings.count("warning"), 1, warnings)
        self.assertIn("'heap' is left out", warnings)
        self.etlcheck(TRACE)
        rows = self.report(TRACE, "files", "--by", "process,op,path")
        done = {(row["process"], row["op"], row["path"]) for row in rows}
        self.assertLessEqual({("sh", op, f"{self.folder}/held") for op in ["create", "read"]}, done)
        self.assertNotIn("kymo-helper", {row["process"] for row in rows})

    def test_each_warning_for_lack_of_rights_leads_to_it(self):
        profiles = ["--profile", "cpu,waits,files,faults", "--buffer-size", "64MiB"]
        said = self.kymo("record", *profiles, "--stacks", "none", "-d", 0.05, "-o", TRACE).stderr
        for line in said.splitlines():
            if re.search("root|whole machine", line):
                self.assertIn("--elevate", line)
        self.assertIn("--elevate", said)

    def test_the_helper_holds_the_events_and_exits_when_its_caller_is_killed(self):
        recorder = self.begin("--stacks", "none")
        (helper,) = self.authority.helpers
        self.assertGreater(helpertest.perf_events_of(helper.pid), 0)
        self.assertEqual(helpertest.perf_events_of(recorder.pid), 0)
        recorder.kill()
        self.assertEqual(helper.wait(30), 0)

    def test_each_refusal_has_its_own_message_and_leaves_no_file(self):
        record = ["record", "--elevate", "-d", 0.05, "-o", TRACE]
        self.assert_refused(1, "buffer size must be", *record, "--buffer-size", "512MiB")
        for self.authority.answer, cause in [
            ("dismissed", "declined"),
            ("denied", "password of an administrator"),
            ("no agent", "no authentication agent"),
            ("crash", "did not start"),
        ]:
            self.assert_refused(1, [cause, "leave out --elevate"], *record)
        self.assertIn("--elevate' and the window can ask", self.kymo("doctor").stdout)

        self.program[0] = shutil.which(self.program[0])
        self.env["PATH"] = str(self.folder)
        self.assert_refused(1, "pkexec is not installed", *record)
        self.assertIn("pkexec is not installed", self.kymo("doctor").stdout)
        (self.authority.folder / "kymo-helper").unlink()
        self.assert_refused(1, "belongs in the same folder", *record)
        self.assertFalse((self.folder / TRACE).exists())

    def test_a_wrong_output_or_command_is_refused_before_anyone_is_asked(self):
        (self.folder / "taken.etl").write_text("kept")
        (self.folder / "locked").mkdir(0o755)
        for cause, *arguments in [
            ("add --force", "-o", "taken.etl"),
            ("is a folder", "-o", "locked", "--force"),
            ("does not exist", "-o", "missing/t.etl"),
            ("may not be written to", "-o", "locked/t.etl"),
            ("no-such-command", "-o", TRACE, "--", "no-such-command"),
        ]:
            self.assert_refused(1, cause, "record", "--elevate", *arguments)
        self.assertEqual(self.authority.questions, [])
        self.assertEqual((self.folder / "taken.etl").read_text(), "kept")
        self.assertEqual(list(self.folder.glob(f"{TRACE}*")), [])

    def test_on_a_terminal_an_agent_is_started_for_the_password(self):
        self.authority.answer = "denied"
        ends = os.openpty()
        for end in ends:
            self.addCleanup(os.close, end)
        recorder = self.start_kymo(
            *["record", "--elevate"],
            start_new_session=True,
            preexec_fn=lambda: fcntl.ioctl(ends[1], termios.TIOCSCTTY, 0),
        )
        self.finish(recorder, 1)
        self.assertIn(f"--process {recorder.pid} ", (self.folder / "agent").read_text())

    def test_root_is_not_asked(self):
        self.program = [self.authority.folder / "kymo"]
        self.finish(self.begin("--duration", 0.05, "--stacks", "none"))
        self.assertEqual(self.authority.questions, [])

    def test_the_policy_names_the_helper_and_keeps_no_consent(self):
        (action,) = xml.parse(kymotest.BUILD / "data/polkit/org.kymo.Kymo.policy").iter("action")
        self.assertEqual([default.text for default in action.find("defaults")], ["auth_admin"] * 3)
        self.assertRegex(action.find("annotate").text, "^/.*/kymo-helper$")


if __name__ == "__main__":
    kymotest.main()
