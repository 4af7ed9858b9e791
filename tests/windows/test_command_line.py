"""kymo.exe with its streams in pipes: what it needs, names, folders and commands."""

import json
import os
import re
import shutil
import subprocess
import zipfile
from datetime import datetime

import kymotest
from kymotest import KYMO, WINDOWS_TESTS, command_for, native_path

TRACE = kymotest.SOURCE / "tests" / "formats" / "version-1.etl"
WINDOWS_OWN = set("advapi32 bcrypt kernel32 msvcrt ntdll pdh tdh version".split())
ODD_NAME = "Zoë 日本 😀"


class Build(kymotest.Case):
    def test_it_imports_only_what_windows_has(self):
        """Nor user32 or gdi32: with them a console program is not told of a shutdown."""
        dump = subprocess.check_output(["x86_64-w64-mingw32-objdump", "-p", KYMO], text=True)
        imported = {name.lower() for name in re.findall(r"DLL Name: (.*)\.\w+", dump)}
        self.assertIn("kernel32", imported)
        self.assertEqual(imported - WINDOWS_OWN, set())

    def test_what_it_leaves_out_is_named(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w") as archive:
            archive.write(TRACE, "a.etl")
        self.assert_refused(1, "without the 'zip' feature", "info", "a.zip")
        (self.folder / "mine.json").write_text("{}")
        self.assert_refused(1, "without set files", "record", "--set", "mine.json")

    def test_without_a_window_it_says_so_and_uses_the_terminal(self):
        top = self.start_kymo()
        self.assertRegex(top.stderr.readline(), "not installed; running 'kymo top'.*kymo-gui")
        self.assertIn("CPU", top.stdout.readline())
        result = self.kymo(TRACE)
        self.assertIn("running 'kymo info' instead", result.stderr)
        self.assertRegex(result.stdout, "State +complete")

    def test_a_window_beside_it_gets_its_arguments_and_gives_its_status(self):
        """The workload stands in for the window. Its arguments must also name traces."""
        (self.folder / ODD_NAME).mkdir()
        self.program = command_for(shutil.copy(KYMO, self.folder / ODD_NAME))
        shutil.copy(kymotest.WORKLOADS / "spin.exe", self.folder / ODD_NAME / "kymo-gui.exe")
        for name in ("0.1", "a b=1"):
            shutil.copy(TRACE, self.folder / name)
        self.assertRegex(self.kymo("0.1", "a b=1").stdout, r"^ready\n\d+ ")
        self.assertIn("usage: spin", self.kymo(status=2).stderr)


class Text(kymotest.Case):
    def test_pipes_get_utf8_and_bare_line_feeds(self):
        for arguments, status in [(["--help"], 0), (["info", TRACE], 0), ([ODD_NAME], 2)]:
            command = [*self.program, *arguments]
            result = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL)
            self.assertEqual(result.returncode, status)
            self.assertIn(b"\n", result.stdout + result.stderr)
            self.assertNotIn(b"\r", result.stdout + result.stderr)
        self.assertIn(f"'{ODD_NAME}'".encode(), result.stderr)

    def test_a_wildcard_reaches_kymo_as_it_is(self):
        shutil.copy(TRACE, self.folder / "a.etl")
        self.assert_refused(1, "*.etl", "info", "*.etl")

    def test_a_long_path_in_any_script_is_written_and_read(self):
        path = self.folder.joinpath(*[ODD_NAME] * 30, f"{ODD_NAME}.etl")
        path.parent.mkdir(parents=True)
        self.assertGreater(len(native_path(path)), 300)
        record = ["record", "--duration", "300ms", "-o"]
        self.kymo(*record, native_path(path), "--note", ODD_NAME)
        self.assertEqual(self.info(path.relative_to(self.folder))["note"], ODD_NAME)
        self.assert_refused(1, "--force", *record, native_path(path))
        self.kymo(*record, path.relative_to(self.folder), "--force", "--note", "second")
        self.assertEqual(self.info(native_path(path))["note"], "second")
        self.assertEqual(os.listdir(path.parent), [path.name])

    def test_a_closed_pipe_ends_it_quietly(self):
        top = self.start_kymo("top", "--interval", "100ms")
        top.stdout.readline()
        top.stdout.close()
        self.assertEqual((top.wait(60), top.stderr.read()), (1, ""))


class Folders(kymotest.Case):
    def test_sets_are_looked_for_in_appdata(self):
        roaming = self.folder / ODD_NAME
        (roaming / "kymo" / "sets").mkdir(parents=True)
        (roaming / "kymo" / "sets" / "mine.json").write_text("{}")
        # Wine resets APPDATA when it starts a program, so a batch file sets it.
        self.env.update(ROAMING=native_path(roaming), KYMO=native_path(KYMO))
        (self.folder / "run.bat").write_bytes(b'@set APPDATA=%ROAMING%\r\n@"%KYMO%" %*\r\n')
        self.program = ["wine", "cmd", "/c", "run.bat"]
        for name, cause in {"mine": "without set files", "other": "there is no set"}.items():
            causes = [cause, native_path(roaming / "kymo" / "sets")]
            self.assert_refused(1, causes, "record", "--set", name)

    def test_a_name_has_the_local_time(self):
        self.env["TZ"] = "Asia/Kolkata"
        self.kymo("record", "--duration", "300ms")
        (path,) = self.folder.glob("*.etl")
        named = datetime.strptime(path.stem[-15:] + "+0530", "%Y%m%d-%H%M%S%z")
        start = kymotest.seconds_since_1970(self.info(path)["start"])
        self.assertAlmostEqual(named.timestamp(), start, delta=60)


class Commands(kymotest.Case):
    def test_a_batch_file_is_found_and_its_whole_status_is_kymos(self):
        (self.folder / "job.cmd").write_bytes(b"@echo got %1\r\n@exit /b -1073741819\r\n")
        self.program = [*command_for(WINDOWS_TESTS / "witness"), native_path(KYMO)]
        result = self.kymo("record", "-o", "a.etl", "--", "job", "a&b")
        self.assertEqual(result.stdout, 'got "a&b"\n')
        seen = json.loads((self.folder / "witness.json").read_text())
        self.assertEqual(seen["status"], 0xC0000005)
        self.assertEqual(self.etlcheck("a.etl")["events_lost"], 0)

    def test_a_command_that_cannot_run_is_refused_with_the_cause(self):
        self.assert_refused(1, "no such program", "record", "-o", "a.etl", "--", "nothing")
        (self.folder / "text.exe").write_text("MZ and no more")
        self.assert_refused(1, "cannot run text", "record", "-o", "b.etl", "--", "text")


kymotest.main()
