"""Where Kymo looks for a module's symbols, and which files it trusts."""

import os
import shutil

import kymotest
from elftest import EXPORTS, FUNCTIONS, LINES, NONE, SYMBOLIZE, Answer, Case


class Search(Case):
    def prepare(self, *options, **keywords):
        self.module = self.build("bin/program", *options, **keywords)
        self.code = self.functions(self.module)["exported"]
        is_identified = "-Wl,--build-id=none" not in options
        self.identity = self.build_id(self.module) if is_identified else "own"

    def search(self, *options):
        return self.ask(self.module, self.code, *options, identity=self.identity)

    def assert_found(self, file, *options):
        answer = self.search(*options)
        self.assertEqual((answer.quality, answer.origin), (LINES, f"DWARF of {file}"))
        self.assertEqual(set(answer.functions), {"exported"})
        self.assertIn("innermost", {places[0][0] for places in answer.places})
        self.assertEqual(answer.shortfall, "")

    def assert_not_found(self, cause, *options):
        answer = self.search(*options)
        self.assertEqual(set(answer.functions), {None})
        self.assertIn(cause, answer.shortfall)

    def move(self, file, name):
        (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
        return file.rename(self.folder / name)

    def test_every_place_in_a_folder(self):
        self.prepare()
        debug = self.split(self.module, "debug", "--compress-debug-sections")
        self.assert_not_found("stripped")
        self.assert_found(debug, "--symbols", debug)
        by_id = f".build-id/{self.identity[:2]}/{self.identity[2:]}.debug"
        elements = f"srv*C:\\cache*http://127.0.0.1:9;cache*cache;;absent;{self.folder}/in"
        for name in "program.debug", f"{self.module}.debug", by_id, f"usr/lib/debug/{by_id}":
            debug = self.move(debug, f"in/{name}")
            self.assert_found(debug, "--symbols", elements)
        self.assert_found(debug, "--trace", self.folder / "in/trace.etl")

    def test_unpacked_sections_are_cached_for_one_version_of_one_file(self):
        cache = self.folder / "cache/kymo/symbols/linux"
        self.env["XDG_CACHE_HOME"] = str(self.folder / "cache")
        (self.folder / "types.h").write_text("".join(f"int v{i:040};\n" for i in range(2000)))
        self.prepare("-include", self.folder / "types.h")
        expected = self.search().places
        debug = self.split(self.module, "debug", "--compress-debug-sections")

        def cached_after_search():
            self.assertEqual(self.search("--symbols", debug).places, expected)
            return {file: file.stat().st_ino for file in cache.iterdir()}

        first = cached_after_search()
        self.assertTrue(first)
        self.assertEqual(cached_after_search(), first)
        for file in first:
            file.write_bytes(file.read_bytes().replace(b"innermost", b"elsewhere"))
        self.assertNotEqual(cached_after_search(), first)
        debug.write_bytes(debug.read_bytes())
        self.assertEqual(len(cached_after_search()), 2 * len(first))

    def test_the_best_quality_wins(self):
        self.prepare()
        self.tool("strip", "--strip-debug", self.module, "-o", "table")
        self.assert_found(self.module, "--symbols", "table")
        debug = self.split(self.module, "debug")
        self.assertEqual(self.search("--symbols", "table").quality, FUNCTIONS)
        self.assert_found(debug, "--symbols", "table", "--symbols", debug)

    def test_another_build_is_not_trusted(self):
        self.prepare()
        self.split(self.module, "debug")
        other = self.split(self.build("other", "-O1"), "in/program.debug")
        self.assert_not_found(f"{other} is another build", "--symbols", other)
        self.build("bin/program", "-O1")
        self.assert_not_found(f"{self.module} is another build")
        self.module.unlink()
        self.assert_not_found(f"{self.module} is not here")
        os.mkfifo(self.module)
        self.assert_not_found("is not a plain file", "--symbols", self.module)

    def test_a_debug_link_is_checked_by_build_id_or_by_crc(self):
        for option in "-Wl,--build-id", "-Wl,--build-id=none":
            with self.subTest(option):
                self.prepare(option)
                debug = self.split(self.module, "bin/names.dbg")
                self.tool("objcopy", f"--add-gnu-debuglink={debug}", self.module)
                self.assert_found(debug)
                self.assert_found(self.move(debug, "bin/.debug/names.dbg"))
                self.split(self.build("other", option, "-O1"), "bin/.debug/names.dbg")
                self.assert_not_found("stripped")

    def test_a_debug_file_serves_without_its_module(self):
        for options in (
            ["-pie"],
            ["-no-pie"],
            ["-Wl,-z,noseparate-code"],
            ["-Wl,-z,max-page-size=0x200000"],
            ["-fuse-ld=lld"],
            ["-fuse-ld=lld", "-no-pie"],
        ):
            with self.subTest(options):
                self.prepare(*options, "-Wl,--build-id")
                expected = self.search().places
                debug = self.split(self.module, "debug")
                self.module.unlink()
                self.assert_found(debug, "--symbols", debug)
                self.assertEqual(self.search("--symbols", debug).places, expected)

    def test_an_unusual_layout_is_not_guessed(self):
        self.prepare("-Wl,--section-start=.init=0x900000")
        debug = self.split(self.module, "debug")
        self.assert_found(debug, "--symbols", debug)
        self.module.unlink()
        self.assert_not_found("needs the module itself", "--symbols", debug)

    def test_a_dwz_file_is_found_and_checked(self):
        self.prepare()
        for folder, option in ("bin", "-O2"), ("other", "-DCALLS_OUT"):
            members = [self.folder / folder / "program", self.folder / folder / "second"]
            if folder == "other":
                self.build(members[0], "-shared", "-fPIC", option)
            shutil.copy(*members)
            self.tool("dwz", "--multifile", f"{folder}/common", "--relative", *members)
        self.assert_found(self.module)
        self.move(self.folder / "bin/common", "in/common")
        self.assert_found(self.module, "--symbols", "in")

        self.move(self.folder / "other/common", "bin/common")
        answer = self.search()
        self.assertEqual((answer.quality, answer.places[0]), (FUNCTIONS, [("exported", "", 0)]))
        self.assertIn("needs its dwz file", answer.shortfall)

    def test_a_module_without_identity_needs_its_file_named(self):
        self.prepare()
        self.identity = ""
        self.assert_not_found("does not identify it")
        self.assert_not_found("does not identify it", "--symbols", "bin")
        self.assert_not_found("does not identify it", "--symbols", self.build("unrelated"))
        self.assert_found(self.module, "--symbols", self.module)

    def test_a_path_does_not_climb_out_of_a_folder(self):
        self.prepare()
        (self.folder / "in/a").mkdir(parents=True)
        for path in "../bin/program", "/a/../../bin/program":
            answer = self.ask(path, [], "--symbols", "in", identity=self.identity)
            self.assertEqual(answer.quality, NONE)
        answer = self.ask("/bin/program", [], "--symbols", ".", identity=self.identity)
        self.assertEqual(answer.quality, LINES)

    def test_a_link_to_a_file_that_is_not_local_is_not_followed(self):
        self.prepare("-rdynamic")
        debug = self.split(self.module, "debug")
        with open(debug) as held:
            link = self.folder / "bin/program.debug"
            link.symlink_to(f"/proc/{os.getpid()}/fd/{held.fileno()}")
            self.assertEqual(self.search("--trace", "bin/trace.etl").quality, EXPORTS)
            self.assert_found(link, "--symbols", link)
            self.module = link
            self.assert_not_found("not on a local disk")

    def test_a_folder_on_a_server_is_searched_but_never_left(self):
        """A made-up mount table, shown to this one process, has every file on NFS."""
        self.require_root()
        self.prepare()
        (self.folder / "mounts").write_text("2 1 0:1 / / rw - nfs4 server:/ rw\n")
        (self.folder / "in").mkdir()
        (self.folder / "in/program").symlink_to(self.module)
        script = 'mount --bind mounts /proc/$$/task/$$/mountinfo && exec "$@"'
        command = "unshare", "--mount", "sh", "-c", script, "sh", SYMBOLIZE, self.module
        for folder, quality in ("bin", LINES), ("in", NONE):
            answer = Answer(self.tool(*command, self.identity, "--symbols", folder))
            self.assertEqual(answer.quality, quality)
        self.assertIn("not on a local disk", answer.shortfall)


if __name__ == "__main__":
    kymotest.main()
