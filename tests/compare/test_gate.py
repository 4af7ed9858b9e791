"""`kymo diff` on real recordings: the same work passes the gate, and a planted regression fails."""

import kymotest
from kymotest import BUILD, despite_the_host, strict_json


class Gate(kymotest.Case):
    def record(self, name, seconds, *percents):
        self.kymo("record", "-o", name, "--", BUILD / "tests/compare/mix", seconds, *percents)

    @despite_the_host
    def test_only_a_regression_fails(self):
        self.require_root()
        self.record("base.etl", 2, 10, 50, 0)
        self.record("short.etl", 1, 10, 50, 0)
        self.record("worse.etl", 2, 10, 65, 10)
        gate = "--fail-above", "10%"

        same = self.kymo("diff", "short.etl", "base.etl", *gate)
        self.assertIn("--totals", same.stdout)
        self.assertNotRegex(same.stdout, "grew|shrank")
        totals = self.kymo("diff", "short.etl", "base.etl", "--totals", *gate, status=1)
        self.assertIn("regression: process 'mix' grew", totals.stderr)

        worse = self.kymo("diff", "base.etl", "worse.etl", "--top", "1", *gate, status=1)
        self.assertIn("function 'parse' grew", worse.stderr)
        self.assertRegex(worse.stderr, r"function 'compress' grew from .* \((new|\+\d{4}.*)\)")
        self.assertNotIn("'steady'", worse.stderr)
        self.kymo("diff", "worse.etl", "base.etl", *gate)

        query = "--by", "function", "--shape", "inclusive", "--format", "json"
        rows = strict_json(self.kymo("diff", "base.etl", "worse.etl", *query).stdout)
        [caller] = [row for row in rows if row["stack"] == "handle_request"]
        self.assertAlmostEqual(caller["change"], 250, delta=80)


if __name__ == "__main__":
    kymotest.main()
