"""Where the symbols of a PE module are looked for, and where they are not."""

import struct
import threading
import zipfile

import kymotest
import pdbtest
from kymotest import UNDER_WINE, on_linux_only
from pdbtest import EXPORTS, LINES, NONE


class StoreCase(pdbtest.Case):
    def setUp(self):
        super().setUp()
        self.dll, self.pdb, self.module, _ = self.sample()
        self.key = self.module.identity
        self.stored = f"Sample.pdb/{self.key}/Sample.pdb"
        self.wrong_pdb = self.sample("i686").pdb

    def assert_found(self, place, *arguments, module=None, **options):
        answer = self.ask(module or self.module, *arguments, **options)
        self.assertEqual((answer.quality, answer.shortfall), (LINES, ""))
        self.assertIn(place.lower(), answer.origin.replace("\\", "/").lower())

    def assert_missing(self, cause, *arguments, module=None, **options):
        answer = self.ask(module or self.module, *arguments, **options)
        self.assertEqual(answer.quality, NONE)
        self.assertIn(cause, answer.shortfall)

    def files_in(self, folder):
        root = self.folder / folder
        return {str(path.relative_to(root)) for path in root.rglob("*") if path.is_file()}


class Folders(StoreCase):
    def test_each_layout_of_a_folder(self):
        self.put("tiers/index2.txt", b"")
        for folder, name in [
            ("flat", "Sample.pdb"),
            ("small", "sample.pdb"),
            ("sorted", "dll/Sample.pdb"),
            ("deep", "symbols/dll/Sample.pdb"),
            ("store", self.stored),
            ("lower", self.stored.lower()),
            ("mixed", self.stored.replace(self.key, self.key.lower())),
            ("tiers", f"Sa/{self.stored}"),
        ]:
            self.put(f"{folder}/{name}", self.pdb)
            self.assert_found(f"{folder}/{name}", f'debuginfod;;nowhere; "{folder}" ')
        self.put("renamed.bin", self.pdb)
        self.assert_found("renamed.bin", "renamed.bin")
        self.assert_missing("Sample.pdb was not found", "srv*flat")

    def test_the_order_of_places(self):
        self.env.update(_NT_SYMBOL_PATH="second", _NT_ALT_SYMBOL_PATH="symsrv*symsrv.dll*third")
        module = self.module._replace(
            path=self.native("home/Sample.dll"), pdb_path=self.native("built/Sample.pdb")
        )
        places = ["first/Sample.pdb", "second/Sample.pdb", f"third/{self.stored}", "t/Sample.pdb"]
        places += [f"t/a.etl.NGENPDB/{self.stored}", f"t/symbols/{self.stored}"]
        places += ["home/Sample.pdb", "built/Sample.pdb"]
        for place in places:
            self.put(place, self.pdb)
        for place in places:
            self.assert_found(place, "first", module=module, more=["trace\tt/a.etl"])
            self.put(place, self.wrong_pdb)
        self.assert_missing("first/Sample.pdb is another build", "first", module=module)

    def test_a_hit_is_kept_to_its_left_once_it_is_checked(self):
        path = "cache*kept;srv*near*middle*far*beyond;cache*late"
        self.put(f"far/{self.stored}", self.wrong_pdb)
        self.assert_missing("is another build", path)
        self.assertEqual(self.files_in("."), {"questions", f"far/{self.stored}"})

        self.put(f"far/{self.stored}", self.pdb)
        self.put(f"near/{self.stored}", b"damaged")
        self.assert_found("far/", path)
        for store in ("kept", "near", "middle"):
            self.assertEqual(self.files_in(store), {self.stored, "pingme.txt"})
            self.assertEqual(
                (self.folder / store / self.stored).read_bytes(), self.pdb.read_bytes()
            )
        self.assertEqual(self.files_in("beyond") | self.files_in("late"), set())
        self.assert_found("kept/", path)

    def test_a_pointer_leads_only_to_a_local_file(self):
        pointer = f"store/Sample.pdb/{self.key}/file.ptr"
        self.put("elsewhere/x.pdb", self.pdb)
        self.put(pointer, f"PATH:{self.native('elsewhere/x.pdb')}\r\n".encode())
        self.assert_found("elsewhere/x.pdb", "srv*store")
        self.put(pointer, b"PATH:elsewhere/x.pdb")
        self.assert_missing("file.ptr leads to no matching local file", "srv*store")

    def test_a_path_from_a_trace_is_opened_only_if_it_is_local(self):
        self.put("built/Sample.pdb", self.pdb)
        whole = self.native("built/Sample.pdb")
        self.assert_found("built/", module=self.module._replace(pdb_path=whole))
        # Each of these would open the same file.
        others = [f"\\\\?\\{whole}", f"\\\\.\\{whole}", whole[2:]] if UNDER_WINE else []
        modules = [self.module._replace(pdb_path=path) for path in ["built/Sample.pdb", *others]]
        self.assertEqual({answer.quality for answer in self.ask_all(modules)}, {NONE})

    @on_linux_only
    def test_beside_the_trace_a_link_leads_only_to_a_local_file(self):
        self.put("t/a.etl", b"")
        self.put("local.pdb", self.pdb)
        link = self.folder / "t/Sample.pdb"
        link.symlink_to("../local.pdb")
        self.assert_found("t/Sample.pdb", more=["trace\tt/a.etl"])
        link.unlink()
        link.symlink_to(f"/proc/self/root{self.folder}/local.pdb")  # proc stands in for a server
        self.assert_missing("was not found", more=["trace\tt/a.etl"])

    def test_names_and_keys_cannot_leave_a_store(self):
        self.put("store/index2.txt", b"")
        self.put(f"..x/{self.key}/..x", self.pdb)
        modules = [self.module._replace(pdb_path=name) for name in ("..x", "..", "a:b", "x" * 300)]
        modules += [self.module._replace(identity="../..")]
        for answer in self.ask_all(modules, "srv*cache*store"):
            self.assertEqual(answer[:3], (NONE, "", "its PDB has a name that no file can have"))

    def test_a_store_without_the_pdb_may_have_the_binary(self):
        stored = f"Sample.dll/{self.module.timestamp:08X}{self.module.size:x}/Sample.dll"
        self.put(f"store/{stored}", self.dll)
        answer = self.ask(self.module, "srv*cache*store", [0x1000])
        self.assertEqual(answer[:3:2], (EXPORTS, "Sample.pdb was not found"))
        self.assertEqual(answer.places[0x1000], [("work::Job::Job", "", 0)])
        self.assertIn(stored, self.files_in("cache"))

    def test_a_compressed_file(self):
        packed = pdbtest.cabinet(self.pdb.read_bytes())
        self.put(f"store/{self.stored[:-1]}_", packed)
        if UNDER_WINE:
            return self.assert_missing("without the 'cab' feature", "srv*store")
        self.assert_found("Sample.pd_", "srv*cache*store")
        self.assertEqual(self.files_in("cache"), {self.stored, "pingme.txt"})
        self.put(f"store/{self.stored[:-1]}_", packed[:-99])
        self.assert_missing("Sample.pd_: it is damaged", "srv*store")
        self.put(f"store/{self.stored[:-1]}_", packed[:44] + b"\0\0\0\x70" + packed[48:])
        self.assert_missing("would unpack to too much", "srv*store")

    @on_linux_only
    def test_a_zip_gives_its_pdbs_within_a_limit(self):
        with zipfile.ZipFile(self.folder / "a.etl.zip", "w", zipfile.ZIP_DEFLATED) as archive:
            archive.write(self.wrong_pdb, "old/Sample.pdb")
            archive.write(self.pdb, f"symbols/{self.stored.lower()}")
        self.assert_found("Sample.pdb in a.etl.zip", more=["trace\ta.etl.zip"])
        data = bytearray((self.folder / "a.etl.zip").read_bytes())
        struct.pack_into("<I", data, data.rindex(b"PK\1\2") + 24, 1 << 30)
        self.put("a.etl.zip", data)
        self.assert_missing("would unpack to too much", more=["trace\ta.etl.zip"])

    def test_a_build_without_http_says_so(self):
        server = self.server()
        cause = "without the 'http' feature" if UNDER_WINE else "Sample.pdb was not found"
        self.assert_missing(cause, f"srv*cache*{server.url}")


@on_linux_only
class Servers(StoreCase):
    def setUp(self):
        super().setUp()
        self.http = self.server()
        self.path = f"srv*cache*{self.http.url}"

    def test_a_download_is_cached_and_then_not_repeated(self):
        self.http.answers[f"/s/{self.stored}"] = lambda it: it.reply(302, Location="/blob")
        self.http.answers["/blob"] = self.pdb.read_bytes()
        self.env["TMPDIR"] = str(self.folder)
        self.assert_found(f"{self.http.url}/s/{self.stored}", f"srv*C:\\sym*{self.http.url}/s/")
        kept = {f".cache/kymo/symbols/{name}" for name in (self.stored, "pingme.txt")}
        self.assertEqual(self.files_in("."), {"questions", *kept})
        self.assert_found(".cache/kymo/symbols", f"srv*{self.http.url}/s")
        self.assert_found(".cache/kymo/symbols")
        self.assertEqual(self.http.asked, [f"/s/{self.stored}", "/blob"])

    def test_a_server_may_compress_or_use_lower_case(self):
        self.http.answers = {f"/{self.stored[:-1]}_": pdbtest.cabinet(self.pdb.read_bytes())}
        self.assert_found("Sample.pd_", self.path)
        self.http.answers = {f"/{self.stored.lower()}": self.pdb.read_bytes()}
        self.assert_found(self.stored.lower(), f"srv*other*{self.http.url}")

    def test_bad_answers_are_named_and_not_kept(self):
        pdb = self.pdb.read_bytes()
        for answer, cause in [
            (self.wrong_pdb.read_bytes(), "is another build"),
            (b"<html>Sign in</html>", "is not a PDB"),
            (lambda it: it.reply(200, pdb[:999], Content_Length=len(pdb)), "partial file"),
            (lambda it: it.reply(200, Content_Length=1 << 40), "over the limit"),
            (lambda it: it.reply(302, Location=f"file://{self.pdb}"), "Unsupported protocol"),
            (lambda it: it.reply(302, Location=it.path), "redirects"),
            (lambda it: it.reply(403), "HTTP status 403"),
        ]:
            self.http.answers[f"/{self.stored}"] = answer
            self.assert_missing(cause, self.path)
            self.assertEqual(self.files_in("cache"), set())

    def test_a_dead_server_is_asked_once_and_its_password_is_not_shown(self):
        self.http.otherwise = lambda request: None
        path = self.path.replace("//", "//user:secret@")
        first, second = self.ask_all([self.module, self.module._replace(pdb_path="b.pdb")], path)
        self.assertEqual(len(self.http.asked), 1)
        self.assertEqual(first, second)
        self.assertTrue(first.shortfall.startswith(f"{self.http.url}: "), first.shortfall)

    def test_staying_local_spares_the_environment_s_servers_but_reads_their_caches(self):
        self.env["_NT_SYMBOL_PATH"] = self.path
        self.http.answers[f"/{self.stored}"] = self.pdb.read_bytes()
        self.assert_missing("was not found", f"debuginfod*{self.http.url}", more=["local"])
        self.assertEqual(self.http.asked, [])
        self.assert_found(self.http.url, self.path, more=["local"])
        self.assert_found("cache/", more=["local"])

    def test_a_name_reaches_a_url_escaped(self):
        self.ask(self.module._replace(pdb_path="a b#%2f@é.pdb"), self.path)
        name = "a%20b%23%252f%40%C3%A9.pdb"
        self.assertEqual(self.http.asked[0], f"/{name}/{self.key}/{name}")

    def test_a_request_can_be_cancelled(self):
        ended = threading.Event()
        self.addCleanup(ended.set)
        self.http.otherwise = lambda request: ended.wait()
        answer = self.ask(self.module, self.path, more=["cancel-after\t500"])
        self.assertRegex(
            answer.shortfall, "cancelled" if self.http.asked else "cancelled|not found"
        )
        self.assertLessEqual(len(self.http.asked), 1)


kymotest.main()
