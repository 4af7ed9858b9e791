"""The analyzer's Findings panel, held to what `kymo explain` says."""

import shutil

import analyzertest
import kymotest
from analyzertest import PLOT, SLIDES
from kymotest import strict_json

FIRST_EVIDENCE_BUTTON = (240, 104)
ABOVE_THE_CURVE = (PLOT[0], 146, PLOT[2], 156)


class Panel(analyzertest.Case):
    def explain(self, trace, *options):
        return strict_json(self.kymo("explain", trace, *options, "--format", "json").stdout)

    def await_findings(self, condition, what):
        """The condition gets the sentences. This chooses a finding."""

        def copy():
            self.xdotool("key", "ctrl+F7", "ctrl+shift+c", "sleep", 0.1)
            lines = self.clipboard().splitlines()
            return condition([a for a, b in zip(lines, lines[1:]) if b.startswith("Next: ")])

        self.wait_until(copy, what)

    def await_same(self, findings, what):
        self.assertTrue(findings)
        self.await_findings(lambda shown: shown == [each["text"] for each in findings], what)

    def await_evidence(self, finding):
        """The selected row is the one that the sentence names, with the report's figure."""
        heaviest = self.report(*finding["query"])[0]
        self.assertIn(f"`{heaviest['module']}`", finding["text"])
        expected = [(heaviest["module"], heaviest["weight_ms"])]
        self.rows_once(
            lambda rows: [(row["module"], float(row["weight_ms"])) for row in rows] == expected,
            "the evidence",
        )

    def test_the_findings_of_a_windows_trace_and_of_a_selection_lead_to_their_evidence(self):
        trace = self.real_trace(SLIDES)
        whole = self.explain(trace)
        self.analyze(trace)
        before = self.settled(ABOVE_THE_CURVE)
        self.await_same(whole, "the findings of the whole trace")
        self.await_change(ABOVE_THE_CURVE, before, "the finding's stretch")

        # From the quiet around 13.7 s to that after the last spike.
        self.drag((990, 250), (1105, 250))
        self.xdotool("key", "Return")
        self.await_findings(
            lambda shown: shown and "POWERPNT.EXE" in shown[0] and shown[0] != whole[0]["text"],
            "the findings of the selection, also once it is zoomed to",
        )
        self.xdotool("key", "F7", "ctrl+0")
        self.await_same(whole, "the panel to be back, with the whole trace")

        self.xdotool("mousemove", *FIRST_EVIDENCE_BUTTON, "click", 1)
        self.await_evidence(whole[0])
        self.await_same(whole, "the findings to stay")
        self.quit()

    def test_a_temporary_trace_opens_at_a_finding_and_goes_unless_it_is_saved(self):
        trace = self.real_trace(SLIDES)
        findings = self.explain(trace, "--from", "8s", "--to", "11s")
        lent, kept = self.folder / "lent.etl.zip", self.folder / "kept.etl.zip"
        shutil.copy(trace, lent)
        self.window_program = [kymotest.BUILD / "tests/gui/pieces"]
        self.open("lent", lent, title="^Lent$")
        self.await_data(PLOT)
        self.await_evidence(findings[0])
        self.await_same(findings, "the findings of the range")

        self.open_popover("F10")
        self.xdotool("key", "Down", "Down", "Return")
        self.answer("^Save a Copy", kept)
        self.wait_until(kept.exists, "the copy")
        self.focus("^Lent$")
        self.quit()
        self.assertFalse(lent.exists())
        self.assertEqual(kept.read_bytes(), trace.read_bytes())

    def test_names_stay_text_and_the_keyboard_reaches_every_finding(self):
        self.window_program = [kymotest.BUILD / "tests/gui/pieces"]
        self.open("findings", title="^Findings$")
        self.xdotool("sleep", 0.3, "key", "Return", "Down", "Return", "ctrl+c")
        self.assertEqual(
            self.quit().stdout.splitlines(),
            [
                r"2 names: <b>&\xff\n waited in `anonymous namespace'::parse.",
                "1 names: a has one ` too many.",
                "CPU spike · Cost 250 ms · 1.5–1.75 s",
                "`a` has one ` too many.",
                "Next: Look.",
                "",
            ],
        )


kymotest.main()
