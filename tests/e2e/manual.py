"""Finds the `kymo` commands of the README and docs, and makes each a line that bash can run.

A fenced block is one example, whose lines run in order in one folder. A command in a sentence, a
table or a comment is an example by itself. The rules, in the order that they apply:

1. A command's name alone, as in `kymo report`, is run with --help.
2. What is in brackets is left out, once its options have been found in the command's help.
3. Words such as FILE are filled in from PLACEHOLDERS. So is a server's address.
4. Time runs SPEED times faster. A length or an interval is then kept within 100 to 300 ms.
5. What would run until Ctrl+C gets an end: one reading, or a recording of 300 ms.
6. The files that a line reads are made first, unless an earlier line did.
"""

import re
from dataclasses import dataclass

import kymotest

PAGES = [kymotest.SOURCE / "README.md", *sorted((kymotest.SOURCE / "docs").glob("*.md"))]

# A part of each command that cannot run on Linux, and why.
WINDOWS_ONLY = {
    "kymo.exe": "it is the program for Windows",
    "--native-etw": "ETW writes that file",
    "GPU Engine": "Windows' PDH has these counters",
}

SPEED = 100
PLACEHOLDERS = [
    (r"(?<=sets import )FILE", "slow-build.json"),
    (r"(?<=save |stop )FILE|\bOUT\b", "new.etl"),
    (r"\b(FILE|IN|BEFORE|AFTER)\b(\.\.\.)?", "trace.etl"),
    (r"\bLOG\b", "perfmon.csv"),
    (r"\bTABLE\b", "threads"),
    (r"\bACTION\b", "process"),
    (r"\bPATH\.\.\.", "/system/threads"),
    (r"\bOBJECT\b", "Memory"),
    (r"\b(SET|NAME)\b", "nightly"),
    (r"\bPROFILE\b", "cpu"),
    (r"\b(TEXT|LOAD|COUNT)\b", "words"),
    (r"(?<=--host )(H|HOST|USER@HOST)\b", "me@server"),
    (r"(?<=--from )T\b", "1s"),
    (r"(?<=--to )T\b", "20s"),
    (r"(?<=--pid )\d+", "$RUNNING_PID"),
    (r"https://[^\s\"']+", "$SERVER"),
]

COMMAND = re.compile(r"(?:^|&& |\| |sudo )(?:build[-\w]*/)?kymo(?:\.exe)?(?: |$)")
BLOCK = re.compile(r"^ *```\w*\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)
FILE_NAME = re.compile(r"(\S+) (?=(\w[-\w./*]*\.(?:etl|zip|part|blg|csv|json|xml|debug))(?: |$))")


@dataclass(frozen=True)
class Example:
    page: str
    lines: tuple
    is_in_text: bool


def text_of(page):
    return page.read_text(encoding="utf-8")


def find_examples():
    """Each once, on the first page that has it."""
    found = {}
    for page in PAGES:
        spans = re.findall("`([^`]+)`", BLOCK.sub("", text_of(page)))
        for block in BLOCK.findall(text_of(page)):
            lines = [line.strip().partition(" # ") for line in re.split(r"(?<!\\)\n", block)]
            spans += [
                span for line in lines for span in re.findall(r"(?:`|: )(kymo [^`]*)", line[2])
            ]
            commands = [re.sub(r" *\\\n *", " ", line[0]).strip() for line in lines]
            commands = tuple(command for command in commands if COMMAND.search(command))
            if commands:
                found.setdefault(commands, Example(page.name, commands, False))
        for span in spans:
            command = " ".join(span.split()).replace("\\|", "|")
            if COMMAND.search(command):
                found.setdefault((command,), Example(page.name, (command,), True))
    return list(found.values())


def why_not_on_linux(line):
    return next((reason for part, reason in WINDOWS_ONLY.items() if part in line), None)


def bracketed_options(line):
    return re.findall(r"\[(--?[a-z][-\w]*)", line)


def shorten_time(match):
    option, number, unit = match.groups()
    ms = float(number) * {"s": 1e3, "m": 6e4, "h": 3.6e6, "d": 8.64e7}[unit] / SPEED
    is_moment = option.endswith(("from", "to"))
    return f"{option} {ms if is_moment else min(max(ms, 100), 300):g}ms"


def add_an_end(line):
    line = re.sub(r"-sc \d+", "-sc 1 -si 0.1", line)
    if not re.search(" (-d|--duration|--count|--) ", line):
        line = re.sub(r"kymo (top|watch)\b", r"\g<0> --interval 100ms --count 1", line)
        line = line.replace("kymo record", "kymo record --duration 300ms")

    # With no display the dashboard is `kymo top`, which ends when its reader does.
    is_dashboard = re.search(r"kymo( --host \S+)?$", line)
    return f"{line} | grep -q CPU" if is_dashboard else line


def make_runnable(line, is_in_text):
    if is_in_text and re.fullmatch("kymo [a-z]+", line):
        return f"{line} --help"
    while (bare := re.sub(r" ?(?<!\S)\[[^][]*\]| \[[^][]*\]", "", line)) != line:
        line = bare
    for pattern, word in PLACEHOLDERS:
        line = re.sub(pattern, word, line)
    line = re.sub(r"(?<= )(-d|--[-\w]+) ([0-9.]+)([smhd])\b", shorten_time, line)
    return add_an_end(line)


def files_read_by(line):
    writers = ("-o", ">", "save", "stop", "-stop", "-d")
    first = line.partition(" && ")[0]
    return [name for before, name in FILE_NAME.findall(first) if before not in writers]
