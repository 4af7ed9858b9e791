"""Every `kymo` command of the README and docs runs, by the rules in manual.py, and no link is dead.

Each example has its own folder, home and namespaces. ssh, sudo and systemctl are doubles, the
programs that examples record are one short workload, and the symbol server has nothing.
"""

import functools
import http.server
import json
import re
import shlex
import shutil
import subprocess
import threading
import zipfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import kymotest
import manual

SPIN = kymotest.WORKLOADS / "spin"
RECORDED = ["make", "cc1", "server", "benchmark"]
NIGHTLY = {"version": 1, "name": "nightly", "stop": {"duration": "1s"}, "schedule": "at 02:00"}
DOUBLES = {
    "ssh": "exec kymo serve",
    "sudo": 'exec "$@"',
    **{name: f"exec {SPIN} 0.05 work=20" for name in ("make", "benchmark", "server", "storm")},
}

# The machine's folders that examples write to are covered, in the example's own namespace.
PRELUDE = """
for place in /etc/systemd /run /var/tmp /var/lib; do mount -n -t tmpfs none $place || exit; done
mkdir -p /etc/systemd/system /run/systemd/system /var/lib/prometheus/node-exporter
postgres 600 work=2 >/dev/null &
RUNNING_PID=$!
until grep -qx postgres /proc/$!/comm; do sleep 0.01; done
provide() { [ -e "$2" ] || cp "$1" "$2" || exit; }
check() {
    eval "$1" >output 2>errors && return
    grep -Eq "$2" errors || { echo "$1"; cat errors; exit 1; }
}
"""

# What a command in a sentence may answer, if it only names an option. Any other may only find a
# regression.
INCOMPLETE = "(is missing; usage|needs a value)"

# What a command in a sentence takes for granted.
SETTINGS = {
    "(sudo )?kymo (mark|save|stop)": "kymo start --profile none",
    "kymo schedule nightly --remove": "kymo schedule nightly",
    "kymo schedule --next-boot --remove": "kymo schedule --next-boot",
}


class EmptyServer(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(404)

    def log_message(self, *arguments):
        pass


def anchors_of(page):
    headings = re.findall("^#+ (.*)", manual.BLOCK.sub("", manual.text_of(page)), re.MULTILINE)
    return {re.sub(r"[^-\w ]", "", heading.lower()).replace(" ", "-") for heading in headings}


class Manual(kymotest.Case):
    def make_programs(self):
        programs = self.folder / "bin"
        programs.mkdir()
        for name, text in DOUBLES.items():
            (programs / name).write_text(f"#!/bin/sh\n{text}\n")
            (programs / name).chmod(0o755)
        search = 'print grep { -f } map { "$_/Devel/NYTProf/flamegraph.pl" } @INC'
        script = subprocess.check_output(["perl", "-e", search], text=True)
        self.require(script, "flamegraph.pl comes with libdevel-nytprof-perl")
        (programs / "flamegraph.pl").write_text(f'#!/bin/sh\nexec perl {script} "$@"\n')
        (programs / "flamegraph.pl").chmod(0o755)
        (programs / "postgres").symlink_to(SPIN)
        (programs / "kymo").symlink_to(kymotest.KYMO)
        (programs / "systemctl").symlink_to(
            kymotest.SOURCE / "tests/unattended/systemctl_double.sh"
        )
        self.env.update(
            PATH=f"{programs}:{self.env['PATH']}", XDG_CACHE_HOME=f"{self.folder}/cache"
        )

    def start_server(self):
        server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), EmptyServer)
        threading.Thread(target=server.serve_forever, daemon=True).start()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        address = f"http://127.0.0.1:{server.server_port}"
        self.env.update(SERVER=address, DEBUGINFOD_URLS=address, no_proxy="127.0.0.1")

    def make_files(self):
        loads = [
            self.spin(100, "work=30", program=[shutil.copy(SPIN, self.folder / name)])
            for name in RECORDED
        ]
        quick = ["--interval", "50ms", "--duration", "500ms", "--stacks", "frame-pointer"]
        self.kymo("record", *quick, "--profile", "cpu,waits", "-o", "any.etl")
        for load in loads:
            load.kill()
        self.kymo("record", "--profile", "none", "--duration", "50ms", "-o", "any.part")
        shutil.copy(self.folder / "any.part", self.folder / "providers.etl")
        with zipfile.ZipFile(self.folder / "any.zip", "w") as archive:
            archive.write(self.folder / "any.etl", "trace.etl")

        rows = [f'"01/02/2025 03:04:{second:02}.000","{second}"' for second in range(20)]
        heading = r'"(PDH-CSV 4.0) (UTC)(0)","\\example\Memory\Available MBytes"'
        (self.folder / "any.csv").write_text("\n".join([heading, *rows, ""]))
        self.kymo("relog", "any.csv", "-o", "any.blg")
        self.kymo("sets", "export", "system-overview", "-o", "any.xml")
        shutil.copy(SPIN, self.folder / "any.debug")
        for page in manual.PAGES:
            for block in manual.BLOCK.findall(manual.text_of(page)):
                if name := re.match(r'\{\s+"version": 1,\s+"name": "(.+)"', block):
                    (self.folder / f"{name[1]}.json").write_text(block)

    def fixture_for(self, name):
        path = self.folder / name
        return path if path.exists() else self.folder / f"any{path.suffix}"

    def make_home(self, number):
        home = self.folder / str(number)
        for folder in "build/out", "build/tests/workloads", ".config/kymo/sets":
            (home / folder).mkdir(parents=True)
        (home / ".config/kymo/sets/nightly.json").write_text(json.dumps(NIGHTLY))
        workloads = ["build/tests/workloads/server", "build/tests/workloads/storm"]
        for place in "build/kymo", "benchmark", *workloads:
            (home / place).symlink_to(self.folder / "bin" / Path(place).name)
        return home

    def script_for(self, example):
        steps = [PRELUDE]
        for written in example.lines:
            if manual.why_not_on_linux(written):
                continue
            line = manual.make_runnable(written, example.is_in_text)
            for name in manual.files_read_by(line):
                steps.append(shlex.join(["provide", str(self.fixture_for(name)), name]))
            for start, setting in SETTINGS.items():
                if example.is_in_text and re.match(start, line) and not line.endswith("--help"):
                    steps.append(shlex.join(["check", setting, "^$^"]))
            excuse = INCOMPLETE if example.is_in_text and line == written else "^kymo: regression"
            steps.append(shlex.join(["check", line, excuse]))
        return "\n".join(steps)

    def run_example(self, number, example):
        home = self.make_home(number)
        return subprocess.run(
            ["unshare", "--pid", "--fork", "--mount-proc", "--kill-child", "bash", "-c"]
            + [self.script_for(example)],
            cwd=home,
            env={**self.env, "HOME": str(home)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=200,
        )

    @kymotest.despite_the_host
    def test_every_command_runs(self):
        self.require_root()
        self.make_programs()
        self.start_server()
        self.make_files()
        examples = manual.find_examples()
        self.assertGreater(len(examples), 50)
        with ThreadPoolExecutor(8) as pool:
            results = pool.map(self.run_example, range(len(examples)), examples)
        failures = [
            f"{example.page}: {result.stdout}{result.stderr}"
            for example, result in zip(examples, results)
            if result.returncode != 0
        ]
        self.assertFalse(failures, "\n".join(["", *failures]))

    def test_what_cannot_run_is_named_and_still_in_the_manual(self):
        lines = [line for example in manual.find_examples() for line in example.lines]
        for line in filter(manual.why_not_on_linux, lines):
            print(f"not on Linux, since {manual.why_not_on_linux(line)}: {line}")
        reasons = set(map(manual.why_not_on_linux, lines)) - {None}
        self.assertEqual(reasons, set(manual.WINDOWS_ONLY.values()))

    def test_optional_options_are_in_the_help(self):
        help_of = functools.cache(lambda command: self.kymo(command, "--help").stdout)
        for example in manual.find_examples():
            for line in example.lines:
                for option in manual.bracketed_options(line):
                    self.assertRegex(help_of(line.split()[1]), rf" {option}\b", line)

    def test_every_link_leads_somewhere_and_every_page_is_in_the_readme(self):
        for page in manual.PAGES:
            for name, anchor in re.findall(
                r"\]\((?!http)([^)#]*)#?([^)]*)\)", manual.text_of(page)
            ):
                target = page.parent / name if name else page
                self.assertTrue(target.exists(), f"{page.name}: {name}")
                if anchor:
                    self.assertIn(anchor, anchors_of(target), f"{page.name}: {name}")
        for page in manual.PAGES[1:]:
            self.assertIn(f"(docs/{page.name})", manual.text_of(manual.PAGES[0]))


kymotest.main()
