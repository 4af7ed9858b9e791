"""`kymo explain` itself, and what it says of the faults of real Windows traces."""

import shutil

import kymotest
from findingstest import FindingsCase


def of_kind(findings, kind):
    return [finding for finding in findings if finding["kind"] == kind]


class Command(FindingsCase):
    def test_wrong_usage_and_bad_files_are_named(self):
        trace = self.real_trace("filtrace-etw.etl")
        self.assert_refused(2, "FILE is missing", "explain")
        self.assert_refused(2, "AFTER is missing", "diff", trace)
        self.assert_refused(2, "--to", "explain", trace, "--from", "2s", "--to", "1s")
        self.assert_refused(2, "json", "explain", trace, "--format", "jsn")
        self.assert_refused(1, "absent.etl", "explain", "absent.etl")
        late = self.kymo("explain", trace, "--from", "1h")
        self.assertRegex(late.stdout, "No findings.*\n +Next: kymo report .* threads")
        self.assertIn("past the end", late.stderr)

    def test_a_windows_trace_lacks_pdbs_and_whole_stacks(self):
        findings = self.explain(self.real_trace("net.4.5.x86.etl.zip"))
        [unnamed] = of_kind(findings, "missing-symbols")
        self.assertRegex(unnamed["text"], "`test.exe`.*`clr.dll`")
        self.assertIn("PDB", unnamed["next_step"])
        [broken] = of_kind(findings, "broken-stacks")
        self.assertIn("`PerfView.exe`", broken["text"])

    def test_a_file_that_is_cut_says_so_only_of_its_end(self):
        whole = self.real_trace("filtrace-etw.etl")
        (self.folder / "cut.etl").write_bytes(whole.read_bytes()[:-100_000])
        [cut] = of_kind(self.explain("cut.etl"), "damaged-trace")
        self.assertIn("truncated_file", [row["name"] for row in self.evidence(cut)])
        self.assertEqual(of_kind(self.explain("cut.etl", "--to", "1ms"), "damaged-trace"), [])
        self.assertEqual(of_kind(self.explain(whole), "damaged-trace"), [])

    def test_hostile_names_stay_text_and_the_printed_evidence_runs(self):
        self.require_root()
        name, trace = "$(>x)'\x1b[2J ", "it's `>x`.etl"
        program = shutil.copy(kymotest.BUILD / "tests/findings/stripped", self.folder / name)
        self.assertEqual(self.start(program).stdout.readline(), "ready\n")
        recorder = self.start_recording("-o", trace)

        def has_finding():
            return "missing-symbols" in self.finish(self.start_kymo("explain", trace)).stdout

        self.wait_until(lambda: (self.folder / trace).stat().st_size > 0 and has_finding(), "it")
        recorder.terminate()
        self.finish(recorder)
        text = self.kymo("explain", trace).stdout
        self.assertNotIn("\x1b", text)
        [paragraph] = [part for part in text.split("\n\n") if "missing-symbols" in part]
        command = paragraph.split("Evidence: kymo")[1].strip()
        shown = self.finish(self.start("bash", "-c", f'"$0" {command}', kymotest.KYMO)).stdout
        self.assertIn("+0x", shown)
        self.assertFalse((self.folder / "x").exists())


if __name__ == "__main__":
    kymotest.main()
