"""What the tests of Windows' symbols share: DLLs and PDBs from clang and lld, ways to alter a PDB,
a symbol server on loopback, and asking pe_probe."""

import atexit
import functools
import http.server
import re
import shutil
import struct
import subprocess
import tempfile
import threading
import zlib
from collections import namedtuple
from pathlib import Path

import kymotest
from kymotest import BUILD, SOURCE, command_for, native_path

NONE, EXPORTS, FUNCTIONS, LINES = range(4)
TOOLS = ["clang", "lld-link", "llvm-pdbutil", "llvm-readobj", "llvm-symbolizer", "llvm-undname"]
MSF_MAGIC = b"Microsoft C/C++ MSF 7.00\r\n\x1aDS\0\0\0"

Module = namedtuple("Module", "path pdb_path identity timestamp size")
Sample = namedtuple("Sample", "dll pdb module code")
Answer = namedtuple("Answer", "quality origin shortfall places")


def output_of(*command, input=None):
    return subprocess.check_output([str(word) for word in command], text=True, input=input)


@functools.cache
def build_sample(machine, debug_option):
    folder = Path(tempfile.mkdtemp(prefix="kymo-test-"))
    atexit.register(shutil.rmtree, folder)
    obj, dll, pdb = (folder / f"Sample.{extension}" for extension in ("obj", "dll", "pdb"))
    options = [f"--target={machine}-pc-windows-msvc", "-O1", "-w", "-ffunction-sections"]
    options += ["-g", debug_option]
    output_of("clang", *options, "-c", SOURCE / "tests/symbols/pe_sample.cpp", "-o", obj)
    options = [
        "/dll",
        "/noentry",
        "/nodefaultlib",
        "/debug:dwarf" if debug_option == "-gdwarf" else "/debug",
    ]
    output_of("lld-link", *options, f"/out:{dll}", obj)
    if debug_option == "-gdwarf":
        return Sample(dll, None, None, None)

    headers = output_of("llvm-readobj", "--file-headers", "--sections", dll)
    guid = re.search(r"GUID: \{(.*)\}", output_of("llvm-pdbutil", "dump", "--summary", pdb))[1]
    module = Module(
        path=r"Q:\gone\Sample.dll",
        pdb_path=r"Q:\gone\Sample.pdb",
        identity=guid.replace("-", "") + "1",
        timestamp=int(re.search(r"TimeDateStamp: .*\((\w+)\)", headers)[1], 16),
        size=int(re.search(r"SizeOfImage: (\d+)", headers)[1]),
    )
    code_bytes = int(re.search(r"VirtualSize: (\w+)", headers)[1], 16)
    return Sample(dll, pdb, module, range(0x1000, 0x1000 + code_bytes))


def read_streams(data):
    block_bytes, _, _, directory_bytes, _, map_block = struct.unpack_from("<6I", data, 32)

    def gather(numbers, size):
        blocks = [next(numbers) for _ in range(-(-size // block_bytes))]
        return bytearray().join(data[n * block_bytes : (n + 1) * block_bytes] for n in blocks)[
            :size
        ]

    def words(part):
        return (word for (word,) in struct.iter_unpack("<I", part))

    directory = words(gather(words(data[map_block * block_bytes :]), directory_bytes))
    sizes = [next(directory) % 0xFFFFFFFF for _ in range(next(directory))]
    return [gather(directory, size) for size in sizes]


def write_streams(streams):
    """With the smallest blocks, and each stream's in reverse."""
    blocks = [b""] * 3

    def scatter(data):
        pieces = [data[at : at + 512] for at in range(0, len(data), 512)]
        blocks.extend(reversed(pieces))
        return b"".join(struct.pack("<I", len(blocks) - 1 - i) for i in range(len(pieces)))

    directory = struct.pack(f"<{1 + len(streams)}I", len(streams), *map(len, streams))
    directory += b"".join(map(scatter, streams))
    map_block = scatter(scatter(directory))
    blocks[0] = MSF_MAGIC + struct.pack("<5I", 512, 1, len(blocks), len(directory), 0) + map_block
    return b"".join(block.ljust(512, b"\0") for block in blocks)


def cabinet(data):
    """With one file, compressed by MSZIP."""
    blocks = []
    for at in range(0, len(data), 32768):
        piece = data[at : at + 32768]
        packed = b"CK" + zlib.compress(piece)[2:-4]
        blocks.append(struct.pack("<IHH", 0, len(packed), len(piece)) + packed)
    entry = struct.pack("<II4H", len(data), 0, 0, 0, 0, 0) + b"../name\0"
    rest = struct.pack("<IHH", 44 + len(entry), len(blocks), 1) + entry + b"".join(blocks)
    return b"MSCF" + struct.pack("<5IBB5H", 0, 36 + len(rest), 0, 44, 0, 3, 1, 1, 1, 0, 0, 0) + rest


class SymbolServer(http.server.ThreadingHTTPServer):
    """Each of `answers` is a file's bytes, or a function of the request."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.server.asked.append(self.path)
            answer = self.server.answers.get(self.path, self.server.otherwise)
            answer(self) if callable(answer) else self.reply(200, answer)

        def reply(self, status, body=b"", **headers):
            self.send_response(status)
            for name, value in {"Content_Length": len(body), **headers}.items():
                self.send_header(name.replace("_", "-"), value)
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_):
            pass

    def __init__(self):
        super().__init__(("127.0.0.1", 0), self.Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.asked, self.answers = [], {}
        self.otherwise = lambda request: request.reply(404)
        threading.Thread(target=self.serve_forever, args=[0.01], daemon=True).start()


class Case(kymotest.Case):
    def setUp(self):
        super().setUp()
        for name in list(self.env):
            if name.lower().endswith("_proxy"):
                del self.env[name]

    def sample(self, machine="x86_64", has_private_symbols=True):
        self.require(all(map(shutil.which, TOOLS)), "this test needs clang, lld and llvm")
        return build_sample(machine, "-gcodeview" if has_private_symbols else "-g0")

    def put(self, name, content):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.read_bytes() if isinstance(content, Path) else content)
        return path

    def native(self, name):
        return native_path(self.folder / name)

    def server(self):
        server = SymbolServer()
        self.addCleanup(server.server_close)
        self.addCleanup(server.shutdown)
        return server

    def ask_all(self, modules, symbols="", addresses=(), more=()):
        """One finder answers for them all. A place is a function, a file and a line."""
        lines = [f"symbols\t{symbols}", *more]
        for module in modules:
            lines += ["\t".join(map(str, ["module", *module])), *(f"at\t{a}" for a in addresses)]
        self.put("questions", "\n".join(lines).encode())
        probe = self.start(*command_for(BUILD / "tests/symbols/pe_probe"), "questions")
        rows = (line.split("\t") for line in self.finish(probe).stdout.splitlines())
        answers = []
        for _, (quality, origin, shortfall) in zip(modules, rows):
            places = {
                address: list(zip(row[::3], row[1::3], map(int, row[2::3])))
                for address, row in zip(addresses, rows)
            }
            answers.append(Answer(int(quality), origin, shortfall, places))
        return answers

    def ask(self, module, *arguments, **options):
        return self.ask_all([module], *arguments, **options)[0]
