"""Bombs and absurd counts, given to the real commands under a cap on memory and CPU time.

Each is refused with its cause, or read. A command that passes a cap dies of a signal.
"""

import struct
import zipfile

import kymotest
from kymotest import SOURCE

CAPS = ["prlimit", f"--as={400 << 20}", "--cpu=10", f"--fsize={64 << 20}", "--core=0"]
TRACE = (SOURCE / "tests/formats/version-1.etl").read_bytes()
BUFFER_BYTES, PROCESSORS, END_TIME, MODE, BUFFER_COUNT = 104, 116, 120, 136, 140
COMPRESSED = 0x04000000
CSV_TITLE = '"(PDH-CSV 4.0) (UTC)(0)"'
EXPORTS = ["folded", "pprof", "firefox", "perfetto", "speedscope", "svg", "pdh-csv", "openmetrics"]


def patched(data, *changes):
    data = bytearray(data)
    for offset, layout, value in changes:
        struct.pack_into("<" + layout, data, offset, value)
    return data


def swelling_buffer(cpu, size):
    """Some dozens of bytes that expand to `size`: a record, and one match that repeats it."""
    record = b"\x02\x00\x11\xc0\x18\x00\xee\xee" + bytes(16)
    match = struct.pack("<HBBHI", 23 << 3 | 7, 15, 255, 0, size - 72 - 24 - 3)
    packed = struct.pack("<I", 0xFF) + record + match
    sizes = [(0, "I", 72 + len(packed)), (4, "I", size), (0x30, "I", size)]
    return patched(bytes(72), *sizes, (0x28, "H", cpu), (0x34, "H", 0x60)) + packed


class Case(kymotest.Case):
    def setUp(self):
        super().setUp()
        self.program[:0] = CAPS

    def write(self, name, data):
        (self.folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
        return name


class Traces(Case):
    def test_a_zip_bomb_is_refused(self):
        with zipfile.ZipFile(self.folder / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("a.etl", TRACE + bytes(90 << 20))
        self.assert_refused(1, "would expand", "info", "a.zip")
        data = (self.folder / "a.zip").read_bytes()
        lie = patched(data, (22, "I", 9999), (data.rindex(b"PK\1\2") + 24, "I", 9999))
        self.assert_refused(1, "damaged", "info", self.write("lie.zip", lie))

    def test_buffers_that_swell_are_refused(self):
        first = patched(TRACE[:65536], (BUFFER_BYTES, "I", 16 << 20), (MODE, "I", COMPRESSED))
        name = self.write(
            "a.etl", first + b"".join(swelling_buffer(i, 16 << 20) for i in range(999))
        )
        self.assert_refused(1, "would expand", "info", name)
        self.assert_refused(1, "would expand", "merge", name, "-o", "b.etl")

    def test_absurd_counts_in_the_header(self):
        for offset in [BUFFER_BYTES, PROCESSORS]:
            name = self.write("a.etl", patched(TRACE, (offset, "I", 0xFFFFFFF8)))
            self.assert_refused(1, "header is damaged", "info", name)
        name = self.write("a.etl", patched(TRACE, (BUFFER_COUNT, "I", 0xFFFFFFFF)))
        self.assertFalse(self.info(name)["complete"])

    def test_a_small_trace_that_claims_a_century_on_every_processor(self):
        end = struct.unpack_from("<q", TRACE, END_TIME)[0] + 100 * 365 * 86400 * 10**7
        name = self.write("a.etl", patched(TRACE, (END_TIME, "q", end), (PROCESSORS, "I", 2048)))
        self.assertGreater(self.info(name)["duration_s"], 3e9)
        self.kymo("report", name)
        self.kymo("explain", name)
        self.kymo("diff", name, name)
        self.kymo("merge", name, "-o", "b.etl")
        for export in EXPORTS:
            self.kymo("export", name, "--format", export, "-o", export)


class Logs(Case):
    def test_too_many_counters_are_refused(self):
        header = CSV_TITLE + ",\\a\\b" * 500001
        name = self.write("a.csv", header + "\n2024-01-01 00:00:00,1\n")
        self.assert_refused(1, "500000", "info", name)

    def test_short_rows_under_a_wide_header_are_refused(self):
        header = CSV_TITLE + "".join(f",\\a\\{i}" for i in range(50000))
        rows = "".join(f"\n2024-01-01 00:00:{i / 1000:06.3f},1" for i in range(50000))
        name = self.write("a.csv", header + rows + "\n")
        self.assert_refused(1, "limit", "info", name)
        self.assert_refused(1, "limit", "relog", name, "-o", "b.csv")

    def test_two_rows_that_are_centuries_apart(self):
        rows = ["1970-01-02 00:00:00", "1970-01-02 00:00:00.001", "2199-01-01 00:00:00"]
        name = self.write("a.csv", CSV_TITLE + ",\\a\\b" + "".join(f"\n{r},1" for r in rows) + "\n")
        self.assertEqual(self.info(name)["counters"], 1)
        self.kymo("explain", name)
        self.kymo("export", name, "--format", "pdh-csv", "-o", "b.csv")


class Sets(Case):
    def assert_no_set(self, cause, text):
        self.assert_refused(1, cause, "sets", "import", self.write("a", text))

    def test_entities_are_refused(self):
        laughs = "".join(f'<!ENTITY e{i + 1} "{f"&e{i};" * 10}">' for i in range(9))
        for entities in ['<!ENTITY e0 "a">' + laughs, '<!ENTITY e9 SYSTEM "a">']:
            self.assert_no_set("DOCTYPE", f"<!DOCTYPE a [{entities}]><a>&e9;</a>")

    def test_nesting_is_refused(self):
        self.assert_no_set("64", "<a>" * 100000)
        self.assert_no_set("too deep", '{"a":' + "[" * 100000)

    def test_crowds_are_refused(self):
        self.assert_no_set("200000", "<a>" + "<a/>" * 900000 + "</a>")
        self.assert_no_set("expected", "<a " + " ".join(f"a{i}=''" for i in range(300000)) + "/>")
        self.assert_no_set("more than", '{"a":[' + "{}," * 1300000 + "{}]}")
        self.assert_no_set(
            "unknown key", '{"version":1,' + ",".join(f'"{i}":0' for i in range(90000)) + "}"
        )
        self.assert_no_set("4 MB", " " * 5000000)
        self.assert_refused(1, "4 MB", "sets", "import", "/dev/zero")


class Words(Case):
    def test_wildcards_do_not_backtrack_without_end(self):
        rows = "\n2024-01-01 00:00:00,1\n"
        name = self.write("a.csv", CSV_TITLE + ",\\a\\" + "a" * 4000 + rows)
        pattern = "\\a\\" + "*a" * 2000 + "b"
        self.assert_refused(1, "match", "relog", name, "-c", pattern, "-o", "b.csv")

    def test_a_query_with_absurdly_many_parts(self):
        name = self.write("a.etl", TRACE)
        for option in ["--by", "--columns", "--sort"]:
            query = [option, ",".join(["stack"] * 20000), "--preset", "call-tree"]
            self.assertIn("stack", self.kymo("report", name, "cpu-sampled", *query).stdout)

    def test_absurd_numbers_are_refused(self):
        name = self.write("a.etl", TRACE)
        for option, value in [
            ("--to", "1e300h"),
            ("--memory-limit", "1e30GB"),
            ("--top", "9" * 99),
        ]:
            self.assert_refused(2, option, "report", name, "threads", option, value)


if __name__ == "__main__":
    kymotest.main()
