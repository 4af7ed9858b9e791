"""The window on Linux, judged by its pixels and files."""

import json
import os
import shutil
import signal
import socket
import subprocess
import time
from pathlib import Path

from PIL import ImageStat

import kymotest
import windowtest
from windowtest import BACK_TO_LIVE, CORE_GRID, COUNTER_PLOT, CPU_PLOT, FIRST_THREAD_NAME
from windowtest import LEGEND_NAMES, RECORD_BUTTON, THREAD_ROWS, WIDTH, changed

TRACE_NAMES = (20, 130, 300, 600)
TRACE_MENU = (20, 105, 400, 300)
FIRST_RECENT_TRACE = (996, 106)
SETTINGS = ".config/kymo/settings.json"


class Window(windowtest.Case):
    def recent_traces(self):
        settings = self.folder / SETTINGS
        return json.loads(settings.read_text())["recent_traces"] if settings.exists() else []

    def favour_load(self):
        """On a crowded machine its threads would else get equal shares, and less than the window."""
        for thread in os.listdir(f"/proc/{self.load.pid}/task") if os.geteuid() == 0 else []:
            os.setpriority(os.PRIO_PROCESS, int(thread), -15)

    def repeat_until(self, title, *commands):
        """For input that has no effect until the window is ready, and then opens another."""

        def attempt():
            self.xdotool(*commands, "sleep", 0.3)
            return self.windows(title)

        self.wait_until(attempt, title)

    def await_traces(self, count):
        """Each row is a stripe of ink, or of the selection's colour."""

        def rows():
            levels = self.look(TRACE_NAMES).convert("L")
            ink = levels.point(lambda level: 255 * (level < 160)).getprojection()[1]
            return "".join(map(str, [0, *ink])).count("0" + "1" * 8)

        self.wait_until(lambda: rows() == count, f"{count} traces")

    def pop_up(self, key):
        """Opens a menu of the Traces page. With no compositor, its shadow is black."""
        self.xdotool("key", key)
        self.wait_until(lambda: self.look(TRACE_MENU).convert("L").histogram()[0] > 400, "the menu")
        self.xdotool("sleep", 0.3)

    def test_graphs_move_and_pause_and_the_table_filters_and_sorts(self):
        self.favour_load()
        self.open()
        self.await_data(CPU_PLOT)
        self.await_change(CPU_PLOT, self.look(CPU_PLOT), "the graph to move")
        if Path("/usr/share/icons/Adwaita/16x16/ui").exists():  # later themes have only SVG
            self.assertNotIn("librsvg", Path(f"/proc/{self.window.pid}/maps").read_text())

        self.xdotool("key", "ctrl+p")
        plot, rows = self.settled(CPU_PLOT), self.settled(THREAD_ROWS)
        self.let_run(1.3)
        self.assertEqual(
            changed(plot, self.look(CPU_PLOT)) + changed(rows, self.look(THREAD_ROWS)), 0
        )

        busiest = self.look(FIRST_THREAD_NAME)
        self.xdotool("mousemove", 60, 520, "click", 1, "mousemove", 300, 20)
        self.await_change(FIRST_THREAD_NAME, busiest, "sorting by name")
        self.xdotool("key", "ctrl+f", "type", "INDEX")
        self.wait_until(lambda: self.text_rows(THREAD_ROWS) == 0, "the filter")
        self.assertEqual(changed(busiest, self.settled(FIRST_THREAD_NAME)), 0)

        self.xdotool("mousemove", *BACK_TO_LIVE, "click", 1, "mousemove", 300, 20)
        self.await_change(CPU_PLOT, plot, "the graph to go on")
        self.quit()

    def test_modes_switch_and_counters_come_and_go(self):
        self.open()
        self.await_data(CPU_PLOT)
        self.let_run(1)  # for another reading
        self.xdotool("key", "alt+2", "ctrl+p")
        pictures = [self.settled(COUNTER_PLOT)]
        for mode in (2, 3, 4):
            self.xdotool("key", f"ctrl+{mode}")
            self.await_change(COUNTER_PLOT, pictures[-1], f"mode {mode}")
            picture = self.settled(COUNTER_PLOT)
            self.assertTrue(all(changed(picture, other) > 50 for other in pictures))
            pictures.append(picture)
        self.xdotool("mousemove", 45, 77, "click", 1, "mousemove", 300, 20)
        self.wait_until(lambda: changed(pictures[0], self.look(COUNTER_PLOT)) == 0, "lines again")

        self.wait_until(lambda: self.text_rows(LEGEND_NAMES) == 3, "the first three series")
        self.xdotool("key", "ctrl+p", "ctrl+n")
        self.focus("Add Counters")
        self.xdotool("type", "commit limit")
        self.xdotool("key", "Down", "Return")
        self.xdotool("key", "alt+p", "type", "/no/such counter\r")
        self.xdotool("key", "alt+p", "type", "/thread(spin/*)/% processor time\r")
        self.xdotool("key", "Escape")
        self.focus("^Kymo$")
        self.wait_until(lambda: self.text_rows(LEGEND_NAMES) == 7, "four more series")
        self.xdotool("key", "ctrl+f", "type", "disk bytes\r")
        self.xdotool("key", "Delete", "ctrl+f", "Escape")
        self.wait_until(lambda: self.text_rows(LEGEND_NAMES) == 6, "one series fewer")

        path = self.record("1.2s")
        self.await_saved(path)
        recorded = {row["counter"] for row in self.report(path, "counters", "--by", "counter")}
        self.assertIn("Commit Limit", recorded)
        self.assertNotIn("Disk Bytes/sec", recorded)
        self.quit()

    def test_case_13_a_timed_recording_ends_is_valid_and_is_renamed_and_opened(self):
        self.require_root()
        self.use_german()
        self.favour_load()
        # For a letter that has no key, xdotool borrows one for less time than a busy window needs.
        self.finish(self.start("setxkbmap", "de"))
        self.open()
        self.xdotool("key", "alt+5")
        self.open_popover("ctrl+shift+r")
        self.xdotool("key", "alt+f", "alt+d", "type", "1.5s\r")
        path = self.await_file()
        self.await_saved(path)
        self.assertAlmostEqual(self.etlcheck(path)["duration_s"], 1.5, delta=0.25)
        self.assertEqual(self.info(path)["stop_reason"], "duration")
        query = ["--by", "thread", "--where", "process = spin", "--sort", "weight_ms"]
        threads = [row["thread"] for row in self.report(path, "cpu-sampled", *query)]
        self.assertEqual(threads[:2], ["indexer", "painter"])
        self.assertTrue(self.report(path, "files", "--by", "op"))

        self.await_data(TRACE_NAMES)  # the selection
        self.open_popover("F2")
        self.xdotool("type", "größe\r")
        renamed = path.with_name("größe.etl")
        self.wait_until(lambda: self.recent_traces() == [str(renamed)], "the new name")
        self.assertEqual(list(path.parent.iterdir()), [renamed])
        self.repeat_until(r"^gr.*e\.etl$", "key", "Return")
        self.quit()

    def test_a_recording_of_one_process_can_be_extended_and_stopped(self):
        self.open()
        self.open_popover("ctrl+shift+r")
        self.xdotool("type", "2s")
        self.xdotool("key", "alt+p", "type", f"{self.load.pid}\r")
        path = self.await_file()
        end = time.monotonic() + 2.8
        while time.monotonic() < end:  # the key does nothing while the recording starts
            self.xdotool("key", "ctrl+e", "sleep", 0.1)
        self.xdotool("key", "ctrl+r")
        self.await_saved(path)
        info = self.info(path)
        self.assertEqual(info["stop_reason"], "user")
        self.assertGreater(info["duration_s"], 2.5)
        sampled = {row["pid"] for row in self.report(path, "cpu-sampled", "--by", "pid")}
        self.assertLessEqual(sampled, {self.load.pid})
        self.quit()

    def install_desktop_program(self):
        """Makes a script the program for text and folders. Returns where it notes what it opened."""
        folder, noted = self.folder / ".local/share/applications", self.folder / "opened"
        folder.mkdir(parents=True)
        script = folder / "note"
        script.write_text(f'#!/bin/sh\necho "$1" >> {noted}\n')
        script.chmod(0o755)
        entry = f"[Desktop Entry]\nType=Application\nName=Note\nExec={script} %f\n"
        (folder / "note.desktop").write_text(entry)
        kinds = ["text/plain", "application/octet-stream", "inode/directory"]
        defaults = "".join(f"{kind}=note.desktop\n" for kind in kinds)
        (folder / "mimeapps.list").write_text(f"[Default Applications]\n{defaults}")
        noted.touch()
        return noted

    def test_a_saved_recording_is_exported_and_opened_from_its_banner(self):
        self.require_root()
        noted = self.install_desktop_program()
        self.open()
        path = self.record("0.5s")
        self.await_saved(path)
        self.export("Down", "Return")
        self.focus("^Exported$")
        folded = path.with_suffix(".folded")
        self.assertEqual(
            folded.read_text(), self.kymo("export", path, "--format", "folded", "-o", "-").stdout
        )
        self.assertRegex(folded.read_text(), "indexer.*;spin")

        for keys, opened in (("alt+o", folded), ("alt+f", folded.parent)):
            self.xdotool("key", keys)
            self.wait_until(lambda: noted.read_text().endswith(f"{opened}\n"), "the program")
        self.xdotool("key", "Escape")
        self.focus("^Kymo$")
        self.open_with("Return")
        self.focus(r"\.etl$")
        self.quit()

    def export_selected(self, *keys):
        self.pop_up("alt+w")
        self.xdotool("key", *keys)
        self.focus("^Export: ")
        self.xdotool("sleep", 0.7, "key", "Return")

    def test_traces_come_and_go_and_an_export_that_fails_or_is_cancelled_leaves_no_file(self):
        self.load.kill()
        shelf = self.folder / "Kymo"
        with socket.create_server(("127.0.0.1", 0)) as silent_server:
            url = f"http://127.0.0.1:{silent_server.getsockname()[1]}"
            self.env["_NT_SYMBOL_PATH"] = f"srv*{self.folder}/cache*{url}"
            self.env["no_proxy"] = "127.0.0.1"
            self.open()
            self.xdotool("key", "alt+5")
            shelf.mkdir()
            files = [shelf / "junk.etl", shelf / "notes.txt", shelf / "real.etl.zip"]
            shutil.copy(self.real_trace("net.4.5.2.x64.etl.zip"), files[2])
            for file in files[:2]:
                file.write_text("no trace")
            self.await_traces(2)
            self.xdotool("key", "ctrl+f", "type", "2020-07\r")
            self.await_traces(1)
            self.export_selected("Return")
            silent_server.settimeout(30)
            with silent_server.accept()[0]:
                self.focus("^Exporting$")
                self.xdotool("key", "Escape")
                self.focus("^Kymo$")
                files.pop().unlink()
                self.await_traces(0)
                self.xdotool("key", "ctrl+f", "Escape", "Down")
                self.export_selected("Up", "Return")
                self.focus("^Not Exported$")
                self.quit()
        self.assertEqual(sorted(shelf.iterdir()), files)

    def test_ending_the_window_saves_the_recording(self):
        self.open()
        self.await_data(CPU_PLOT)
        self.xdotool("mousemove", *RECORD_BUTTON, "click", 1)
        path = self.await_file()
        self.window.send_signal(signal.SIGTERM)
        self.assertIn(str(path), self.finish(self.window).stderr)
        self.etlcheck(path)

    def test_case_9_256_processors_are_a_heat_map_in_a_small_window(self):
        self.require_root()
        stat = self.folder / "stat"
        stat.touch()
        self.finish(self.start("mount", "--bind", stat, "/proc/stat"))
        self.addCleanup(subprocess.run, ["umount", "/proc/stat"])

        def advance():  # each core's load is its number, out of 256
            steps = int(time.monotonic() * 10)
            loads = [f"cpu{n} {n * steps} 0 0 {(256 - n) * steps} 0 0 0 0\n" for n in range(256)]
            with open(stat, "r+") as file:
                file.write("".join(["cpu  0 0 0 0 0 0 0 0\n", *loads]))

        def shades():
            advance()
            return [count for count, _ in self.look(CORE_GRID).getcolors(99999) if count >= 100]

        advance()
        self.open()
        self.xdotool("windowsize", self.focus("^Kymo$"), WIDTH, 720)
        self.wait_until(lambda: len(shades()) > 100, "a cell of 10 by 10 pixels for each load")
        self.quit()

    def test_case_38_the_whole_window_follows_a_dark_theme_and_opens_recent_and_dropped_files(self):
        self.env["GTK_THEME"] = "Adwaita:dark"
        traces = [str(self.folder / name) for name in ("a #.etl", "b.etl")]
        for trace in traces:
            shutil.copy(kymotest.SOURCE / "tests/formats/version-1.etl", trace)
        (self.folder / SETTINGS).parent.mkdir(parents=True)
        (self.folder / SETTINGS).write_text(json.dumps({"version": 1, "recent_traces": traces[1:]}))
        self.start(kymotest.BUILD / "tests/gui/pieces", "drag", traces[0])
        source = self.focus("^Source$")
        self.open()
        live = self.focus("^Kymo$")
        self.await_data(CPU_PLOT)
        self.assertLess(ImageStat.Stat(self.look().convert("L")).mean[0], 70)

        def contrast():
            darkest, brightest = self.look(THREAD_ROWS).convert("L").getextrema()
            return brightest - darkest

        self.wait_until(lambda: contrast() > 150, "light text in the table")

        self.open_popover("F10")
        self.xdotool("key", "s", "sleep", 0.4, "mousemove", *FIRST_RECENT_TRACE, "click", 1)
        self.wait_until(lambda: self.windows("^b.etl$"), "the recent trace")
        raises = ["key", "Escape", "windowraise", live, "windowraise", source]
        moves = [word for x in range(60, 400, 40) for word in ("mousemove", x, 70, "sleep", 0.03)]
        drag = ["mousemove", 50, 70, "mousedown", 1, *moves, "mouseup", 1]
        self.repeat_until("^a #.etl$", *raises, *drag)
        self.wait_until(lambda: self.recent_traces() == traces, "the trace to be noted")
        self.focus("^Kymo$")
        self.quit()  # by a key, which must still work after the submenu

    def test_a_display_that_does_not_answer_falls_back_to_the_terminal(self):
        self.env.update(GDK_BACKEND="wayland", WAYLAND_DISPLAY=str(self.folder / "absent"))
        top = self.start_kymo()
        self.assertTrue(top.stdout.readline())
        top.terminate()
        self.assertIn("no display", top.communicate()[1])


kymotest.main()
