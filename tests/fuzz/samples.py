"""Makes the seeds that need a compiler, or that only Windows or the kernel writes.

Usage: samples.py FOLDER
"""

import io
import lzma
import re
import struct
import subprocess
import sys
import uuid
import zipfile
from pathlib import Path

import pdbtest
from kymotest import SOURCE

PAYLOAD = b"\x02\0\0\0a\0b\0\0\0" + bytes(range(1, 12)) * 4

ELF_SOURCE = r"""
extern int outside(int);
static inline int inner(int a) { return outside(a) * 3; }
int outer(int a) { volatile char room[a]; room[0] = 1; return inner(a) + inner(room[0]); }
int plain(int a) { return a > 3 ? outer(a) + outside(a) : 0; }
__asm__(".text; .type odd, @function; odd: .cfi_startproc; .cfi_signal_frame; .skip 16;"
        ".cfi_remember_state; .cfi_register 3, 0; .cfi_val_offset 6, 8; .skip 16;"
        ".cfi_escape 0x0f, 3, 0x77, 8, 6, 0x10, 16, 4, 0x77, 0, 0x38, 0x22; .skip 16;"
        ".cfi_restore_state; .cfi_undefined 16; .skip 16; .cfi_endproc; .size odd, 64");
"""

MANIFEST = b"""<?xml version='1.0'?><instrumentationManifest><!-- a comment -->
<provider name='A&amp;B&#33;'><events><event value='1' task='Load' opcode='win:Start' template='T'/>
<event value="2" version="0" symbol="Tick" opcode='Own' template='U'></event></events>
<bitMap name='M'><map value='0x1' message='$(string.r)'/></bitMap>
<valueMap name='V'><map value='2' message='two'/></valueMap>
<template tid='T'><data name='n' inType='win:UInt8' map='V'/><struct name='s' count='n'>
<data name='m' inType='win:UInt8' map='M'/><data name='b' inType='win:Binary' length='n'/></struct>
<data name='h' inType='win:UInt16' outType='win:HexInt16' count='2'/></template>
<template tid='U'><data name='p' inType='win:UInt32' outType='win:IPv4'/>
<data name='t' inType='win:UnicodeString'/></template></provider>
<string id='r' value='a>b'/></instrumentationManifest>"""


def windows_code():
    for machine in ["x86_64", "i686"]:
        sample = pdbtest.build_sample(machine, "-gcodeview")
        streams = pdbtest.read_streams(sample.pdb.read_bytes())
        streams[1][12:28] = bytes(16)  # the identity that the target asks for
        yield f"{machine}.pdb", pdbtest.write_streams(streams)
        yield f"{machine}.dll", sample.dll.read_bytes()
    names = sorted(set(re.findall(rb"\?[!-~]+@[!-~]+", b"".join(streams))))
    for number, name in enumerate(names):
        yield f"{number}.name", name


def linux_code(folder):
    def run(*command, **options):
        subprocess.run(command, cwd=folder, check=True, **options)

    def changed(*options):
        run("objcopy", *options, "plain", "changed")
        return (folder / "changed").read_bytes()

    options = ["-shared", "-fPIC", "-nostdlib", "-O2", "-g", "-Wl,--build-id,-z,norelro"]
    options += [f"-fdebug-prefix-map={folder}=."]
    run("gcc", *options, "-xc", "-", "-o", "plain", input=ELF_SOURCE.encode())
    yield "plain.so", changed()
    yield "compressed.so", changed("--compress-debug-sections=zlib")
    (folder / "mini").write_bytes(lzma.compress(changed("-g", "--only-keep-debug"), preset=0))
    yield "mini.so", changed("-S", "--add-section=.gnu_debugdata=mini", "--add-gnu-debuglink=mini")

    # The frame pointer leads into the stack, whose other words are return addresses.
    words = [0x7000040 + 8 * i if i % 2 == 0 else 0x401030 + 9 * i for i in range(32)]
    yield "code.unwind", changed("-S") + struct.pack("<32Q", *words)


def archives():
    trace = (SOURCE / "tests/formats/version-1.etl").read_bytes()[:2048]
    for method in [zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]:
        data = io.BytesIO()
        with zipfile.ZipFile(data, "w") as archive:
            for name, content in [("symbols/a.pdb", b"other"), ("a.etl", trace)]:
                archive.writestr(zipfile.ZipInfo(name), content, method)
        yield f"{method}.zip", data.getvalue()
    yield "one.cab", pdbtest.cabinet(MANIFEST)


def record(header_type, body):
    data = struct.pack("<HBB", 4 + len(body), header_type, 0xC0) + body
    return data + bytes(-len(data) % 8)


def event(provider, number, payload):
    descriptor = struct.pack("<HBBBBHQ", number, 0, 0, 4, 0, 0, 0)
    return record(0x13, bytes(20) + provider + descriptor + bytes(24) + payload)


def merged_schema(opcode, payload):
    guid = uuid.UUID("bbccf6c1-6cd1-48c4-80ff-839482e37671").bytes_le
    return record(0x14, bytes([opcode]) + bytes(19) + guid + bytes(8) + payload)


def schemas():
    yield "one.manifest", MANIFEST + b"\f" + PAYLOAD
    for in_type in [*range(1, 12), *range(13, 26)]:
        fields = b"a\0%c" % in_type + b"s\0\xb8\x02\x02\0" + b"m\0%c\x04" % (in_type | 0xC0) * 2
        yield f"{in_type}.tracelogging", b"\0Event\0" + fields + b"\f" + PAYLOAD

    provider = bytes(range(16))
    described = event(provider, 1, PAYLOAD)
    halves = [MANIFEST[:300], MANIFEST[300:]]
    chunks = [struct.pack("<BHBHH", 1, 1, 0x5B, 2, i) + half for i, half in enumerate(halves)]
    yield "manifest.schemas", b"".join(event(provider, 0xFFFE, c) for c in chunks) + described

    # Flags, types or members, count and length. Every name is the one at the end.
    fields = [(0, 8, 0, 1, 0), (2, 14, 24, 1, 0), (5, 3, 1, 0, 0), (0, 1, 1, 1, 0)]
    at, name = 112 + 24 * len(fields), "Name\0".encode("utf-16-le")
    info = provider * 2 + struct.pack("<H14xI", 1, 0) + struct.pack("<12I", *[at] * 12)
    info += struct.pack("<3I", len(fields), 3, 0)
    for flags, first, second, count, length in fields:
        info += struct.pack("<2I2HI2HI", flags, at, first, second, at, count, length, 0)
    values = provider + struct.pack("<6I", 24, 1, 1, 0, 24, 2) + name
    both = merged_schema(32, info + name) + merged_schema(33, values)
    yield "merged.schemas", both + described


def perf_records():
    def whole(kind, misc, body):
        body += bytes(-len(body) % 8)
        return struct.pack("<IHH", kind, misc, 8 + len(body)) + body

    def side(kind, misc, body):
        return whole(kind, misc, body + bytes(-len(body) % 8) + struct.pack("<IIQ", 7, 7, 0))

    def sample(raw=b"", period=9, copy=b""):
        chain = [2**64 - 128, 2**64 - 4096, 2**64 - 512, 0x6100, 0x6200]
        fixed = struct.pack("<QII9Q", 0x6100, 7, 7, 0, 0x6000, period, len(chain), *chain)
        return whole(9, 2, fixed + struct.pack("<I", len(raw) + 4) + raw + bytes(4) + copy)

    def firing(number, *fields):
        return sample(struct.pack("<9Q", number, *fields, *[0] * (8 - len(fields))))

    start = side(7, 0, struct.pack("<4IQ", 7, 1, 7, 1, 0))
    start += side(3, 0x2000, struct.pack("<2I", 7, 7) + b"make\0")
    mapping = struct.pack("<2I3Q", 7, 7, 0x6000, 0x2000, 0)
    start += side(10, 2, mapping + bytes(32) + b"/bin/make\0")
    copy = struct.pack("<27Q", 2, *[0x6100] * 17, 56, *[0x6200] * 7, 56)
    switch = side(15, 0x2000, struct.pack("<2I", 8, 8))
    end = side(2, 0, struct.pack("<2Q", 0, 3)) + side(4, 0, struct.pack("<4IQ", 7, 1, 7, 1, 0))
    yield "samples.perf", start + sample() + sample(copy=copy) + switch + end
    faults = side(1, 2, mapping + b"/data\0") + sample(period=1) + sample(period=1, copy=copy)
    yield "faults.perf", start + faults

    # Numbers as perf.c gives them: the scheduler's, then those of each profile's probes.
    for first, last in [(1, 4), (5, 9), (12, 23), (24, 31), (32, 33)]:
        firings = [firing(number, 7, 1, 8, 7, 1) for number in range(first, last + 1)]
        yield f"{first}.perf", start + b"".join(firings * 2)
    calls = [257, 0, 1, 32, 74, 3, 9, 11, 12, 25]
    pairs = [firing(10, call, 3, 4096, 4096, 3) + firing(11, call, 3) for call in calls]
    yield "calls.perf", start + b"".join(pairs)
    heap = [
        firing(0xFFFF | kind << 16 | end << 24, 64, 8, 0, 8 * end)
        for kind in range(6)
        for end in (0, 1)
    ]
    yield "heap.perf", start + b"".join(heap)


def make(folder):
    work = folder / "work"
    work.mkdir(parents=True, exist_ok=True)
    for samples in [windows_code(), linux_code(work), archives(), schemas(), perf_records()]:
        for name, data in samples:
            (folder / name).write_bytes(data)


if __name__ == "__main__":
    make(Path(sys.argv[1]))
