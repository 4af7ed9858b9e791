"""Completions against the help and the parsers, and through the Tab key of the real shells."""

import os
import pty
import re
import select
import shutil

import kymotest
from kymotest import KYMO, SOURCE

SCRIPTS = SOURCE / "data/completions"
TRACE = SOURCE / "tests/formats/version-1.etl"


class Offers(kymotest.Case):
    def offer(self, *words):
        kind, *lines = self.kymo("--complete", *words).stdout.splitlines()
        return kind, [line.split("\t")[0] for line in lines]

    def words(self, *words):
        return self.offer(*words)[1]

    def options_in_help(self, command):
        text = self.kymo(command, "--help").stdout.partition("Options:")[2].split("\n\n")[0]
        return re.findall(r"^  (?:(-\w), )?(-\S+) (\S*)(.*)", text, re.MULTILINE)

    def test_commands_and_options_are_those_of_the_help(self):
        commands = re.findall(r"^  (\w+) ", self.kymo("--help").stdout, re.MULTILINE)
        self.assertEqual(self.words(""), commands)
        self.assertEqual(self.words("help", ""), commands)
        for command in commands:
            expected = {"--help"}
            for letter, name, value, rest in self.options_in_help(command):
                if not re.search("Refused: |No effect: ", value + rest):
                    expected |= {letter, name} - {""}
            self.assertEqual(set(self.words(command, "-")), expected, command)

    def test_choices_are_those_that_the_parser_takes(self):
        operands = {
            "diff": [TRACE, TRACE],
            "explain": [TRACE],
            "export": [TRACE, "-o", "out.csv"],
            "info": [TRACE],
            "report": [TRACE, "threads"],
            "sets": ["list"],
            "watch": ["/memory/*"],
        }
        checked_count = 0
        for command in set(self.words("")) - {"logman", "relog", "typeperf", "wpr", "xperf"}:
            for _, name, value, meaning in self.options_in_help(command):
                if value not in (
                    "FORMAT",
                    "HOW",
                    "LEVEL",
                    "LIST",
                    "MARK",
                    "MODE",
                    "ORDER",
                    "SHAPE",
                ):
                    continue
                line = [command, *operands.get(command, []), name]
                refusal = self.kymo(*line, "?", status=2).stderr.partition("'?' is not ")[2]
                taken = set(re.findall(r"[a-z-]+", refusal)) - {"or"}
                with self.subTest(command=command, option=name):
                    offered = set(self.words(*line, ""))
                    self.assertTrue(offered)
                    elsewhere = {"xml"} if command == "sets" else set()  # for `sets export`
                    self.assertEqual(offered - taken, elsewhere)
                    self.assertFalse((taken - offered) & set(re.findall(r"[a-z-]+", meaning)))
                checked_count += 1
        self.assertGreater(checked_count, 30)

    def test_each_place_in_a_line_gets_its_own_offer(self):
        for line, kind, words in (
            ("./", "files", []),
            ("--ver", "nothing", ["--version"]),
            ("--host ", "hosts", []),
            ("--host far to", "nothing", ["top"]),
            ("top --interval ", "nothing", []),
            ("top -n 3 --format=j", "nothing", ["jsonl"]),
            ("record --profile cpu,w", "nothing", ["cpu,waits"]),
            ("record --set slow", "files", ["slow-build"]),
            ("record --force -o ", "files", []),
            ("record --pid ", "pids", []),
            ("record -- make --", "command", []),
            ("schedule --next-boot -- --stacks f", "nothing", ["frame-pointer"]),
            ("schedule ", "nothing", ["list", *self.words("runs", "")]),
            ("sets ", "nothing", ["list", "show", "import", "export", "delete"]),
            ("sets import ", "files", []),
            ("sets --format json show wa", "nothing", ["waits"]),
            ("report ", "files", []),
            ("report --top 3 a.etl cpu-s", "nothing", ["cpu-sampled"]),
            ("report a.etl threads --preset b", "nothing", ["busiest", "by-name"]),
            ("report a.etl threads --by pid,th", "nothing", ["pid,thread"]),
            ("report a.etl absent --by ", "nothing", []),
            ("diff a.etl ", "files", []),
            ("diff a.etl b.etl cpu-p", "nothing", ["cpu-precise"]),
            ("merge a.etl b.etl ", "files", []),
            ("logman cr", "nothing", ["create"]),
            ("logman create cou", "nothing", ["counter"]),
            ("logman start wa", "nothing", ["waits"]),
            ("relog a.blg -F ", "nothing", ["CSV", "TSV", "BIN"]),
            ("relog a.blg -c /memory/* -cf ", "files", []),
            ("top - --absent=", "nothing", []),
        ):
            self.assertEqual(self.offer(*line.split(" ")), (kind, words), line)

    def test_every_offered_counter_can_be_watched(self):
        paths = self.words("watch", "/memory/*", "/mem") + self.words("watch", "/processor(")
        self.assertIn("/processor(*)/% processor time", paths)
        result = self.kymo("watch", *paths, "-n", "1", "-i", "50ms", "--format", "jsonl")
        self.assertEqual(result.stderr, "")

    def test_running_recordings_are_offered_by_name(self):
        self.start_recording("--name", "night", "--profile", "none", "-o", "t.etl")
        self.wait_until(lambda: self.words("stop", "--name", "") == ["night"], "the name")


class Shells(kymotest.Case):
    """Each line is typed, completed with Tab and run. Kymo's stand-in notes what it was given."""

    LINES = {
        "expl": ["explain"],
        "record --alert-co": ["record", "--alert-cool-down"],
        "record --profile cpu,wa": ["record", "--profile", "cpu,waits"],
        "record --set slow": ["record", "--set", "slow-build"],
        "top --format=js": ["top", "--format=jsonl"],
        "info my": ["info", "my trace.etl"],
        "info my\\ t": ["info", "my trace.etl"],
        "info ~/my": ["info", "~/my trace.etl"],
        "merge --output=my": ["merge", "--output=my trace.etl"],
        "report 'my trace.etl' cpu-sa": ["report", "my trace.etl", "cpu-sampled"],
        "watch /memory/available\\ m": ["watch", "/memory/available mbytes"],
        "watch '/processor(*)/% proc": ["watch", "/processor(*)/% processor time"],
        "watch /processor\\(\\*\\)/%\\ id": ["watch", "/processor(*)/% idle time"],
        "record --format=etl -- kymo-worklo": ["record", "--format=etl", "--", "kymo-workload"],
        "start --alert-run kymo-worklo": ["start", "--alert-run", "kymo-workload"],
        "--host fara": ["--host", "faraway"],
        "--host me@fara": ["--host", "me@faraway"],
        "wpr -recordtempto bi": ["wpr", "-recordtempto", "bin"],
        "record -- kymo doc": ["record", "--", "kymo", "doctor"],
    }

    def setUp(self):
        super().setUp()
        (self.folder / "my trace.etl").touch()
        (self.folder / ".ssh").mkdir()
        (self.folder / ".ssh/known_hosts").write_text("faraway ssh-ed25519 key\n")
        programs = self.folder / "bin"
        programs.mkdir()
        for name in ("kymo", "kymo-workload"):
            (programs / name).write_text(
                f'#!/bin/sh\n[ "$1" != --complete ] || exec "{KYMO}" "$@"\n'
                "printf '<%s>' \"$@\"; echo ' was'' given'\n"
            )
            (programs / name).chmod(0o755)
        self.env.update(PATH=f"{programs}:/usr/bin:/bin", TERM="xterm")

    def try_in(self, shell, preparation):
        self.require(shutil.which(shell[0]), f"{shell[0]} is not installed")
        terminal, inner = pty.openpty()
        self.addCleanup(os.close, terminal)
        self.start(
            "sh",
            "-c",
            f'exec setsid -c "$@" <{os.ttyname(inner)}',
            "sh",
            *shell,
            stdout=inner,
            stderr=inner,
        )
        self.addCleanup(os.close, inner)

        def read_until(pattern):
            shown = ""
            while not (found := re.search(pattern, shown, re.DOTALL)):
                self.assertTrue(select.select([terminal], [], [], 60)[0], shown)
                shown += os.read(terminal, 4096).decode(errors="replace")
            return found

        # The line editor has the terminal once it asks for pastes or, in fish, sets the title.
        prompt = r"\x1b(?:\[\?2004h|\]0;)"
        read_until(prompt)
        os.write(terminal, f"{preparation}; kymo\r".encode())
        read_until(f" was given.*{prompt}")
        for typed, expected in self.LINES.items():
            os.write(terminal, f"kymo {typed}\t\r".encode())
            given = read_until(f"((?:<[^<>]*>)+) was given.*{prompt}")[1]
            with self.subTest(typed):
                self.assertEqual(
                    re.findall("<(.*?)/?>", given.replace(str(self.folder), "~")), expected
                )

    def test_bash(self):
        library = "/usr/share/bash-completion/bash_completion"
        self.require(os.path.exists(library), "bash-completion is not installed")
        self.try_in(["bash", "--norc"], f". {library}; . '{SCRIPTS}/kymo.bash'")

    def test_zsh(self):
        shutil.copy(SCRIPTS / "kymo.zsh", self.folder / "bin/_kymo")
        self.try_in(["zsh", "-f"], "fpath+=~/bin; autoload compinit; compinit -uD")

    def test_fish(self):
        self.try_in(["fish", "--no-config"], f"source '{SCRIPTS}/kymo.fish'")


if __name__ == "__main__":
    kymotest.main()
