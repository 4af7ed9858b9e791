"""One real workload whose every name is hostile, through every command and every export.

Its names must arrive, and only as text. Arguments hold stray bytes as Python's surrogates.
"""

import csv
import io
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import kymotest

# Each fits the 15 bytes of a thread's name. None may begin a line with LINE, or make an element x.
NAMES = ["=1+2,\"a\"'b'", "<x>&lt;]]>", "\x1b[2J\x07\x9b\u202e", "a\nLINE\r\t;#", "%n%s$(>ran)`\\"]
NAMES += ["\udcff\udcc3é(*)", "-1+@A", "@A1;{x}"]
TEXT = " ".join(NAMES)
FUNCTION = TEXT.partition("@")[0]  # which would begin a symbol's version
PROGRAM = "=<x>\x1b\nLINE\udcff%n" + TEXT
SET = "=$(touch ran)%n%h&lt;'é;,#`{x}"

UNPRINTABLE = re.compile("[\0-\t\v-\x1f\x7f-\x9f\u2028-\u202e]|^LINE", re.MULTILINE)
NUMBER = re.compile(r"[-+]?[0-9.]+(e[-+]?\d+)?%?|-")
METRIC = re.compile(r'# .*|\w+(\{(\w+="([^"\\]|\\[\\"n])*",?)*\})? \S+( [0-9.]+)?')

# Stands in for ssh: it notes its words, and serves from this machine.
SSH = """#!/bin/sh
printf '%s\\n' "$@" >>"$HOME/ssh-words"
exec "{kymo}" serve
"""


def spelled(text):
    """As JSON has it."""
    return os.fsencode(text).decode(errors="backslashreplace")


class HostileNames(kymotest.Case):
    def run_kymo(self, *arguments, status=0):
        """Takes bytes, since Python's text mode would hide a carriage return."""
        options = dict(cwd=self.folder, env=self.env, stdin=subprocess.DEVNULL, timeout=120)
        done = subprocess.run([kymotest.KYMO, *arguments], capture_output=True, **options)
        self.assertEqual(done.returncode, status, (arguments, done.stderr))
        self.assert_lines(done.stderr.decode())
        return done.stdout.decode(), done.stderr.decode()

    def assert_lines(self, text):
        found = UNPRINTABLE.search(text)
        self.assertIsNone(found, found and text[max(found.start() - 200, 0) : found.end() + 40])

    def assert_cells(self, text, separator=","):
        rows = list(csv.reader(io.StringIO(text), delimiter=separator, strict=True))
        for row in rows:
            self.assertEqual(len(row), len(rows[0]), row)
            for cell in row:
                self.assert_lines(cell)
                self.assertTrue(not re.match(" *[-=+@]", cell) or NUMBER.fullmatch(cell), cell)

    def assert_tab_cells(self, text):
        self.assert_cells(text, "\t")

    def assert_json(self, text):
        self.assert_lines(text)
        kymotest.strict_json(text)

    def assert_json_lines(self, text):
        for line in text.split("\n")[:-1]:
            self.assert_json(line)

    def assert_svg(self, text):
        self.assert_lines(text)
        tags = [node.tag.partition("}")[2] for node in ElementTree.fromstring(text).iter()]
        self.assertEqual((tags.count("x"), tags.count("script")), (0, 1))

    def assert_folded(self, text):
        self.assert_lines(text)
        for line in text.splitlines():
            self.assertRegex(line, r"^[^#].* \d+$")

    def assert_metrics(self, text):
        self.assert_lines(text)
        for line in text.splitlines():
            self.assertTrue(METRIC.fullmatch(line), line)

    def check(self, assert_form, *arguments, output=None, shows_names=True, status=0):
        """Checks the command's stdout, or the file that it wrote, and returns that."""
        text = ""
        with self.subTest(arguments):
            stdout, stderr = self.run_kymo(*arguments, status=status)
            text = (self.folder / output).read_bytes().decode() if output else stdout
            assert_form(text)
            if shows_names:
                self.assertRegex(text + stderr, r"%n|1\+2")
        return text

    def check_formats(self, *arguments, formats=("table", "csv", "json"), **options):
        forms = {
            "table": self.assert_lines,
            "csv": self.assert_cells,
            "tsv": self.assert_tab_cells,
            "json": self.assert_json,
            "jsonl": self.assert_json_lines,
            "svg": self.assert_svg,
            "folded": self.assert_folded,
        }
        for name in formats:
            self.check(forms[name], *arguments, "--format", name, **options)

    def words_of(self, line):
        """What bash makes of a command line that Kymo suggests."""
        script = f"set -f; printf '%s\\0' {line}"
        printed = subprocess.check_output(["bash", "-c", script], cwd=self.folder)
        return os.fsdecode(printed).split("\0")[:-1]

    def start_workload(self):
        """Its function has a hostile name too."""
        path = self.folder / PROGRAM
        renaming = ["--strip-debug", "--redefine-sym", f"burn_until={FUNCTION}"]
        subprocess.run(["objcopy", *renaming, kymotest.WORKLOADS / "spin", path], check=True)
        return self.spin(100, *(f"{name}=3" for name in NAMES), program=[path])

    def record(self):
        alert = ["--alert", "/process(=*)/thread count > 1", "--alert-mark"]
        counters = ["--counter", "/thread(=*/*)/id thread", "--interval", "100ms", *alert]
        words = ["--name", TEXT, "--note", TEXT, "--tag", TEXT, "--profile", "cpu,waits,files"]
        words += ["--stacks", "frame-pointer", "-o", f"./{TEXT}.all"]
        self.check(self.assert_lines, "start", *words, *counters)
        self.finish(self.start(self.folder / PROGRAM, 0.4, f"{NAMES[0]}=100", TEXT + "=1"))
        (self.folder / f"{TEXT}.data").write_text("for the table of files")
        self.run_kymo("mark", TEXT)
        self.check_formats("status", formats=["table", "json"])
        self.check(self.assert_lines, "save", f"./{TEXT}.copy", "--note", TEXT)
        told = self.run_kymo("stop", f"./{TEXT}.etl", "--note", TEXT)[1]
        suggested = self.words_of(told.splitlines()[-1].partition(": kymo ")[2])
        self.assertTrue(os.path.samefile(suggested[-1], self.folder / f"{TEXT}.etl"))
        return f"./{TEXT}.etl"

    def watch(self):
        once = ["--interval", "50ms", "--count", "1"]
        path = "/thread(=*/*)/id thread"
        self.check_formats("top", *once, formats=["table", "jsonl"])
        self.check_formats("watch", path, *once, formats=["table", "csv", "tsv", "jsonl"])
        self.check_formats("counters", "--instances", path, formats=["table", "json"])
        self.check(self.assert_metrics, "watch", path, *once, "--textfile=a.prom", output="a.prom")
        self.check(self.assert_lines, "typeperf", "-qx", "Thread")
        for name, form in ("a.csv", self.assert_cells), ("a.tsv", self.assert_tab_cells):

            def assert_log(text):
                form(text.replace("\r\n", "\n"))

            typeperf = ["typeperf", path, "-si", "0.05", "-sc", "1", "-o", name]
            self.check(assert_log, *typeperf, output=name)
            record = ["record", "--counter", path, *once, "--force", "-o", name]
            self.check(assert_log, *record, output=name)

    def watch_through_ssh(self):
        ssh = self.folder / "bin" / "ssh"
        ssh.parent.mkdir()
        ssh.write_text(SSH.format(kymo=kymotest.KYMO))
        ssh.chmod(0o755)
        self.env["PATH"] = f"{ssh.parent}:{self.env['PATH']}"
        once = ["--host", "far", "--interval", "50ms", "--count", "1"]
        self.check_formats("top", *once, formats=["table", "jsonl"])
        self.check_formats("watch", f"/process({NAMES[4]})/id process", *once, formats=["csv"])
        record = ["record", "--host", "far", "-d", "50ms", "--profile", "none", "--note", TEXT]
        self.run_kymo(*record, "-o", f"./{TEXT}.far")
        self.assertEqual(self.info(f"./{TEXT}.far")["note"], spelled(TEXT))
        for name in NAMES:
            self.run_kymo("top", f"--host={name}", status=2)
            self.run_kymo("top", "--host=far", f"--remote-program={name}", status=2)
        self.assertRegex((self.folder / "ssh-words").read_text(), r"\A[-\w= \n/.]+\Z")

    def read(self, trace):
        self.assertEqual(self.info(trace)["note"], spelled(TEXT))
        self.assertIn(spelled(TEXT), [row["text"] for row in self.report(trace, "marks")])
        threads = {row["thread"] for row in self.report(trace, "threads")}
        self.assertLessEqual({spelled(name) for name in NAMES}, threads)
        functions = self.report(trace, "cpu-sampled", "--by", "function")
        self.assertIn(spelled(FUNCTION), [row["function"] for row in functions])

        self.check_formats("info", trace, formats=["table", "json"])
        tables = "processes process-tree threads images cpu-precise thread-states counters marks"
        for table in tables.split():
            self.check_formats("report", trace, table, "--top", "0")
        self.check_formats("report", trace, "files", "--by", "path", "--top", "0")
        for preset in "call-tree", "by-function":
            self.check_formats("report", trace, "cpu-sampled", "--preset", preset, "--top", "0")
        self.check_formats("explain", trace, formats=["json"], shows_names=False)
        explained = self.check(self.assert_lines, "explain", trace)
        for line in re.findall("^ +(?:Evidence|Next): +kymo (report .*)", explained, re.MULTILINE):
            self.assertEqual(self.words_of(line)[1], trace)
            self.run_kymo(*self.words_of(line))

        sides = [trace, trace, "--before-to", "50ms", "--after-from", "50ms"]
        self.check_formats("diff", *sides, formats=["table", "csv", "json", "svg", "folded"])
        self.check(self.assert_lines, "diff", *sides, "--totals", "--fail-above=1%", status=1)
        self.check_formats("runs", formats=["table", "json"])
        self.check_formats("runs", "--id", "1", "--top", "0", formats=["table", "json"])

    def export(self, trace):
        forms = {
            "svg": self.assert_svg,
            "folded": self.assert_folded,
            "speedscope": self.assert_json,
            "firefox": self.assert_json,
            "openmetrics": self.assert_metrics,
            "pdh-csv": lambda text: self.assert_cells(text.replace("\r\n", "\n")),
        }
        for name, form in forms.items():
            self.check(form, "export", trace, "--format", name, "-o", "-")
        for name in "pprof", "perfetto":
            self.check(self.assert_lines, "export", trace, "--format", name, "-o", TEXT + name)
        self.check(self.assert_lines, "merge", trace, "--redact", "-o", f"{TEXT}.shared")
        self.check(self.assert_lines, "relog", trace, "-f", "BIN", "-o", f"{TEXT}.blg")
        self.check(self.assert_lines, "relog", f"{TEXT}.blg", "-q")
        self.check_formats("report", f"{TEXT}.blg", "counters", "--top", "0")

    def read_with_xperf(self, trace):
        actions = "process -thread -image -withcmdline,process -tree,profile -detail,marks,filename"
        actions += ",stack -butterfly 1,cswitch -process -thread,cpudisk -thread"
        for action in actions.split(","):
            words = ["xperf", "-i", trace, "-symbols", "-a", *action.split()]
            self.check(self.assert_lines, *words)
            self.check(self.assert_sections, *words, "-target", "machine")
        self.check(self.assert_sections, "xperf", "-i", trace, "-a", "dumper")

    def assert_sections(self, text):
        """Each line by itself, since sections and kinds of record differ in their columns."""
        for line in text.split("\n"):
            self.assert_cells(line)

    def use_a_set(self):
        written = {"version": 1, "name": SET, "description": spelled(TEXT), "note": spelled(TEXT)}
        written["counters"] = {
            "paths": [f"/process({name})/id process" for name in (NAMES[0], NAMES[4])]
        }
        written["output"] = {"path": "{name}-{time}.etl"}
        (self.folder / "set.json").write_text(json.dumps(written))
        self.check(self.assert_lines, "sets", "import", "set.json")
        self.check_formats("sets", "list", formats=["table", "json"])
        self.check_formats("sets", "show", SET, formats=["json"])
        self.check(self.assert_json, "sets", "export", SET)
        shown = self.check(self.assert_lines, "sets", "show", SET)
        words = self.words_of(re.search("kymo start .*", shown)[0])
        self.assertEqual(words[words.index("--note") + 1], spelled(TEXT))
        self.run_kymo("sets", "export", SET, "-o", "set.xml")
        template = ElementTree.parse(self.folder / "set.xml")
        self.assertEqual((template.findtext("Name"), template.find(".//x")), (SET, None))
        self.check(self.assert_lines, "logman", "query")
        self.check(self.assert_lines, "logman", "query", SET)
        self.check(self.assert_lines, "record", "--set", SET, "--duration", "50ms")
        self.check_formats("runs", SET, "--report", formats=["table", "json"])

        boot = ["--next-boot", "--print", "--", "--note", TEXT, "-o", TEXT + ".boot"]
        for words in [SET, "--at", "02:00", "--print"], boot:
            for line in self.check(self.assert_lines, "schedule", *words).splitlines():
                self.assertRegex(line, r"^(#.*|\[\w+\]|[A-Z][-\w]+=.*|)$")
                if not line.startswith("#"):
                    self.assertNotRegex(line.replace("%%", ""), "%[nh]")
                if line.startswith("Exec"):
                    self.assertNotIn("$", line.replace("$$", ""))

    def refuse(self):
        """An error repeats what it was given."""
        for words in [[TEXT], ["info", TEXT], ["watch", TEXT], ["record", "--set", TEXT]]:
            failed = subprocess.run([kymotest.KYMO, *words], capture_output=True, env=self.env)
            self.assertIn(b"1+2", failed.stderr)
            self.assert_lines(failed.stderr.decode())

    def test_names_stay_text(self):
        self.require_root()
        self.require(shutil.which("objcopy"), "binutils is missing")
        workload = self.start_workload()
        trace = self.record()
        self.watch()
        self.watch_through_ssh()
        workload.kill()
        self.read(trace)
        self.export(trace)
        self.read_with_xperf(trace)
        self.use_a_set()
        self.refuse()
        self.assertFalse((self.folder / "ran").exists())


kymotest.main()
