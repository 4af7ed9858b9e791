"""Kymo's reading of ELF and DWARF, against that of nm, addr2line, objdump and c++filt."""

import lzma
import re
from pathlib import Path

import kymotest
from elftest import EXPORTS, FUNCTIONS, LINES, Case, hex_lines

ALIASES = {"__internal_split": "split"}


def plain(name):
    name = name.split(".")[0]
    return ALIASES.get(name, name)


class Names(Case):
    def addr2line(self, path, offsets):
        shift = self.shift(path)
        text = hex_lines(offset - shift for offset in offsets)
        blocks = re.split(r"(?m)^0x\w+\n", self.tool("addr2line", "-afi", "-e", path, text=text))
        return [re.findall(r"(.*)\n(.*):(\d+|\?)", block) for block in blocks[1:]]

    def assert_as_addr2line(self, path):
        names = ("exported", "private_one", "__internal_split", "main")
        offsets = [
            offset
            for name, offsets in self.functions(path).items()
            for offset in offsets
            if name.startswith(names)
        ]
        answer = self.ask(path, offsets)
        self.assertEqual((answer.quality, answer.shortfall), (LINES, ""))
        for places, theirs in zip(answer.places, self.addr2line(path, offsets), strict=True):
            expected = [
                (plain(name), *((file, int(line)) if line not in "0?" else ("", 0)))
                for name, file, line in theirs
            ]
            self.assertEqual(places, expected)
        chains = {tuple(place[0] for place in places) for places in answer.places}
        self.assertIn(("innermost", "middle", "exported"), chains)

    def test_lines_and_inlined_functions_are_those_of_addr2line(self):
        for options in (
            ["-pie"],
            ["-no-pie", "-gdwarf-4"],
            ["-gz=zlib", "-gdwarf-3", "-Wl,-z,noseparate-code"],
            ["-gz=zlib-gnu", "-gdwarf-4", "-ffunction-sections", "-Wl,--gc-sections"],
            ["-m32", "-nostdlib", "-Wl,-e,main"],
        ):
            with self.subTest(options):
                program = self.build("program", *options)
                self.assert_as_addr2line(program)

    def test_units_are_found_without_aranges(self):
        program = self.build("program")
        self.tool("objcopy", "--remove-section=.debug_aranges", program)
        self.assert_as_addr2line(program)

    def test_units_are_found_that_aranges_leave_out(self):
        (self.folder / "listed.c").write_text("int listed(int a) { return a * 3; }\n")
        self.tool("gcc", "-g", "-c", self.folder / "listed.c", "-o", self.folder / "listed.o")
        program = self.build("program", self.folder / "listed.o")
        ranges = self.folder / "ranges"
        self.tool("objcopy", f"--dump-section=.debug_aranges={ranges}", program)
        whole = ranges.read_bytes()
        first_bytes = 4 + int.from_bytes(whole[:4], "little")
        for part in whole[:first_bytes], whole[first_bytes:], whole[: first_bytes - 20]:
            ranges.write_bytes(part)
            self.tool("objcopy", f"--update-section=.debug_aranges={ranges}", program)
            code = self.functions(program)
            answer = self.ask(program, [code["listed"].start, code["exported"].start])
            self.assertTrue(all(places[0][2] > 0 for places in answer.places))

    def test_other_machines(self):
        for target in "aarch64", "thumbv7a", "riscv64", "x86_64":
            with self.subTest(target):
                options = f"--target={target}-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-Wl,-e,main"
                program = self.build("program", *options, compiler="clang")
                code = self.functions(program)["exported"]
                thumb_bit = code.start % 2
                answer = self.ask(program, [offset - thumb_bit for offset in code])
                self.assertEqual(set(answer.functions), {"exported"})
                self.assertIn("innermost", {places[0][0] for places in answer.places})

    def test_parts_and_aliases_belong_to_their_function(self):
        program = self.build("program", "-g0")
        functions = self.functions(program)
        self.assertLess({"__internal_split.cold", "private_one.constprop.0"}, set(functions))
        edges = [offset for code in functions.values() for offset in (code[0], code[-1])]
        answer = self.ask(program, edges)
        self.assertEqual(answer.quality, FUNCTIONS)
        self.assertEqual(answer.functions, [plain(name) for name in functions for _ in range(2)])

    def test_a_stripped_function_does_not_get_the_name_of_its_neighbour(self):
        (self.folder / "versions").write_text("V1 { global: *; };")
        library = self.build("library", "-shared", "-fPIC", "-Wl,--version-script=versions")
        functions = self.functions(library)
        self.tool("strip", library)
        _, start, size = self.sections(library)[".text"]
        offsets = range(start, start + size)
        public = "exported", "complain", "split", "main"
        expected = [next((n for n in public if at in functions[n]), None) for at in offsets]
        answer = self.ask(library, offsets)
        self.assertEqual((answer.quality, answer.functions), (EXPORTS, expected))
        self.assertIn("debug package", answer.shortfall)

    def test_mini_debug_info(self):
        program = self.build("program", "-g0")
        code = self.functions(program)["private_one.constprop.0"]
        debug = self.split(program, "mini")
        (self.folder / "mini.xz").write_bytes(lzma.compress(debug.read_bytes(), preset=1))
        debug.unlink()
        self.tool("objcopy", "--add-section", ".gnu_debugdata=mini.xz", program)
        answer = self.ask(program, code[:1])
        self.assertEqual((answer.quality, answer.functions), (FUNCTIONS, ["private_one"]))

    def test_plt_entries_are_named_as_by_objdump(self):
        for options in [], ["-Wl,-z,ibtplt"], ["-Wl,-z,now"], ["-m32", "-nostdlib"]:
            with self.subTest(options):
                library = self.build("library", "-shared", "-fPIC", "-DCALLS_OUT", *options)
                text = self.tool("objdump", "-dF", library)
                stubs = dict(re.findall(r"(?m)^\w+ <(\w+@plt)> \(File Offset: (\w+)", text))
                self.assertIn("imported@plt", stubs)
                answer = self.ask(library, [int(offset, 16) + 1 for offset in stubs.values()])
                self.assertEqual(answer.functions, list(stubs))

    def test_plt_entries_on_arm(self):
        options = "--target=aarch64-linux-gnu", "-nostdlib", "-fuse-ld=lld", "-shared", "-fPIC"
        library = self.build("library", *options, "-DCALLS_OUT", compiler="clang")
        _, start, size = self.sections(library)[".plt"]
        slots = re.findall(r"JUMP_SLOT +\w+ (\w+)", self.tool("readelf", "-rW", library))
        self.assertIn("imported", slots)
        answer = self.ask(library, range(start + 32, start + size, 16))
        self.assertEqual(answer.functions, [f"{name}@plt" for name in slots])

    def test_cpp_names_are_qualified_and_have_no_parameters(self):
        for compiler in "gcc", "clang":
            with self.subTest(compiler):
                program = self.build("program", source="classes.cc", compiler=compiler)
                functions = self.functions(program)
                names = self.tool("c++filt", "-p", *(n.split(".")[0] for n in functions))
                answer = self.ask(program, [code[0] for code in functions.values()])
                self.assertEqual(answer.functions, names.splitlines())
                self.assertIn("outer::Box<long>::operator+", answer.functions)

                answer = self.ask(program, [at for code in functions.values() for at in code])
                inlined = {place[0] for places in answer.places for place in places[:-1]}
                self.assertIn("outer::Box<long>::twice", inlined)
                self.assertIn("outer::(anonymous namespace)::Hidden::step", inlined)
                self.assertRegex(" ".join(inlined), r"outer::with_lambda\S*::operator\(\)")

    def test_split_dwarf_gives_functions_and_lines(self):
        program = self.build("program", "-gsplit-dwarf")
        code = self.functions(program)["main"]
        [[(function, file, line)]] = self.ask(program, [code[len(code) // 2]]).places
        self.assertEqual(function, "main")
        self.assertIn("return exported(count)", Path(file).read_text().splitlines()[line - 1])

    def test_the_vdso_is_this_kernels_own(self):
        answer = self.ask("[vdso]", range(0, 8192))
        self.assertIn("clock_gettime", answer.functions)
        self.assertEqual(set(self.ask("[vdso]", range(8192), identity="ab" * 20).functions), {None})

    def test_kernel_names_are_those_of_kallsyms(self):
        self.require_root()
        with open("/proc/kallsyms") as file:
            rows = [line.split() for line in file]
        addresses = {row[2]: int(row[0], 16) for row in rows if len(row) == 3}
        names = ["schedule", "vfs_read", "do_exit"]
        offsets = [addresses[name] + 5 - addresses["_stext"] for name in names]
        self.assertEqual(self.ask("[kernel]", offsets).functions, names)

        other = self.ask("[kernel]", offsets, identity="ab" * 20)
        self.assertEqual(other.functions, [None] * 3)
        self.assertIn("another kernel", other.shortfall)
        hidden = self.ask("[kernel]", offsets, "--size", 1 << 30)
        self.assertEqual(hidden.functions, [None] * 3)
        self.assertIn("kptr_restrict", hidden.shortfall)

    def test_another_kernel_is_named_by_its_vmlinux(self):
        image = self.build("vmlinux", "-nostdlib", "-static", "-Wl,-e,main")
        offset = self.functions(image)["exported"][0] - self.sections(image)[".text"][1]
        answer = self.ask("[kernel]", [offset], "--symbols", image, identity=self.build_id(image))
        self.assertEqual((answer.functions, answer.shortfall), (["exported"], ""))


if __name__ == "__main__":
    kymotest.main()
