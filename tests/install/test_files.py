"""What `meson install` leaves, by the tools that will read it."""

import json
import re
import shutil
import subprocess
import tempfile
from pathlib import Path
from xml.etree import ElementTree

import kymotest
from kymotest import BUILD, SOURCE

HAS_WINDOW = (BUILD / "kymo-gui.p").exists()
OPTIONS = json.loads((BUILD / "meson-info/intro-buildoptions.json").read_text())
PREFIX = Path(next(option["value"] for option in OPTIONS if option["name"] == "prefix"))


class Installed(kymotest.Case):
    @classmethod
    def setUpClass(cls):
        stage = Path(tempfile.mkdtemp(prefix="kymo-stage-"))
        cls.addClassCleanup(shutil.rmtree, stage)
        install = ["meson", "install", "-C", BUILD, "--no-rebuild", "--quiet", "--destdir", stage]
        subprocess.run(install, check=True)
        cls.prefix = stage / PREFIX.relative_to("/")
        cls.share = cls.prefix / "share"

    def setUp(self):
        super().setUp()
        self.program = [self.prefix / "bin/kymo"]

    def tool(self, *command):
        self.require(shutil.which(command[0]), f"{command[0]} is not installed")
        result = self.finish(self.start(*command))
        self.assertEqual(result.stderr, "")
        return result.stdout

    def window_check(self):
        checks = json.loads(self.kymo("doctor", "--format", "json").stdout)
        return str(next(check for check in checks if check["check"] == "display"))

    def test_the_policy_names_the_installed_helper(self):
        policy = ElementTree.parse(self.share / "polkit-1/actions/org.kymo.Kymo.policy")
        self.assertEqual(policy.findtext("action/annotate"), str(PREFIX / "bin/kymo-helper"))
        self.assertEqual((self.prefix / "bin/kymo-helper").stat().st_mode & 0o7777, 0o755)

    def test_the_command_line_and_the_helper_need_no_toolkit(self):
        libraries = self.tool("ldd", self.prefix / "bin/kymo", self.prefix / "bin/kymo-helper")
        self.assertIn("libc.so", libraries)
        self.assertNotRegex(libraries, "libgtk|libglib|libX11")

    def test_without_the_window_kymo_says_how_to_get_it(self):
        self.program = [shutil.copy(*self.program, self.folder)]
        result = self.kymo(SOURCE / "tests/formats/version-1.etl")
        self.assertIn("install the package kymo-gui", result.stderr)
        self.assertRegex(result.stdout, "State +complete")
        self.assertIn("install the package kymo-gui", self.window_check())

    def test_each_shell_has_its_completions_where_it_looks(self):
        for path in (
            "bash-completion/completions/kymo",
            "fish/vendor_completions.d/kymo.fish",
            "zsh/site-functions/_kymo",
        ):
            self.assertIn("--complete", (self.share / path).read_text())

    def test_the_manual_page_has_every_word_of_the_help(self):
        path = self.share / "man/man1/kymo.1"
        page = self.tool("groff", "-man", "-ww", "-Tascii", "-P-cbou", "-rLL=100n", path)
        self.assertIn(self.kymo("--version").stdout.split()[1], page.splitlines()[-1])
        page = "".join(page.split())  # lines break elsewhere
        commands = re.findall(r"^  (\w+) ", self.kymo("--help").stdout, re.MULTILINE)
        self.assertIn("xperf", commands)
        for command in commands:
            text = self.kymo(command, "--help").stdout.removeprefix("Usage:")
            words = "".join(text.replace("\nOptions:", "", 1).split())
            self.assertTrue(words in page, f"the page differs from the help of {command}")

    def test_every_program_has_a_manual_page(self):
        programs = {path.name for path in (self.prefix / "bin").iterdir()}
        self.assertEqual(programs - {"kymo-gui"}, {"kymo", "kymo-helper"})
        self.assertEqual({path.stem for path in (self.share / "man/man1").iterdir()}, programs)

    def desktop_entry(self):
        self.require(HAS_WINDOW, "this build has no window")
        path = self.share / "applications/org.kymo.Kymo.desktop"
        self.assertEqual(self.tool("desktop-file-validate", path), "")
        return dict(re.findall(r"^(\w+)=(.*)", path.read_text(), re.MULTILINE))

    def test_the_desktop_entry_names_what_is_installed(self):
        entry = self.desktop_entry()
        self.assertTrue((self.prefix / "bin" / entry["Exec"].split()[0]).exists())
        self.assertTrue((self.share / f"icons/hicolor/scalable/apps/{entry['Icon']}.svg").exists())
        self.assertIn("no display is set", self.window_check())

    def test_traces_get_the_types_that_the_window_opens(self):
        opened = self.desktop_entry()["MimeType"].split(";")
        self.env["XDG_DATA_DIRS"] = str(self.share)
        self.tool("update-mime-database", "-n", self.share / "mime")
        globs = re.findall(r"^\d+:(.*):(.*)", (self.share / "mime/globs2").read_text(), re.M)
        self.assertEqual({glob for kind, glob in globs if kind in opened}, {"*.etl", "*.etl.zip"})

    def test_appstream_accepts_the_description(self):
        self.require(HAS_WINDOW, "this build has no window")
        path = self.share / "metainfo/org.kymo.Kymo.metainfo.xml"
        self.tool("appstreamcli", "validate", "--no-net", path)


if __name__ == "__main__":
    kymotest.main()
