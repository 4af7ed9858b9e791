"""What the tests of findings share."""

from kymotest import Case, strict_json

KEYS = {"kind", "from_ms", "to_ms", "cost_ms", "text", "query"}


class FindingsCase(Case):
    def explain(self, path, *options):
        """The findings, each checked for its form and for evidence that has rows."""
        findings = strict_json(self.kymo("explain", path, *options, "--format", "json").stdout)
        costs = [finding["cost_ms"] for finding in findings]
        self.assertEqual(costs, sorted(costs, reverse=True))
        for finding in findings:
            self.assertLessEqual(KEYS, set(finding))
            self.assertLessEqual(finding["from_ms"], finding["to_ms"], finding)
            self.assertTrue(finding["text"].endswith("."), finding)
            self.assertTrue(finding["next_step"].endswith("."), finding)
        if findings:
            self.assertTrue(self.evidence(findings[0]), findings[0])
        return findings

    def evidence(self, finding):
        return self.report(*finding["query"])

    def assert_top(self, findings, kind, *names):
        """Returns the first finding, which must be of this kind and have these names."""
        self.assertEqual([finding["kind"] for finding in findings[:1]], [kind], findings)
        for name in names:
            self.assertIn(f"`{name}`", findings[0]["text"])
        return findings[0]
