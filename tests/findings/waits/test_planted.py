"""Real waits with a planted cause, each beside a decoy that uses more CPU."""

import os

import kymotest
from findingstest import FindingsCase
from kymotest import despite_the_host

WAITER = kymotest.BUILD / "tests/findings/waits/waiter"
TRACE = "trace.etl"


class Planted(FindingsCase):
    def setUp(self):
        super().setUp()
        self.require_root()

    def play(self, profile, *arguments):
        self.kymo("record", "--force", "--profile", profile, "-o", TRACE, "--", WAITER, *arguments)
        return self.explain(TRACE)

    def play_on_disk(self, profile, scene):
        """The build folder is on a disk, where the test's own may be in memory."""
        path = WAITER.with_name(f"data-{os.urandom(4).hex()}")
        self.addCleanup(path.unlink)
        with open(path, "wb") as file:
            file.write(os.urandom(4 << 20))
            os.fsync(file.fileno())
        self.require(os.major(path.stat().st_dev) != 0, "the build folder is not on a plain disk")
        return self.play(profile, scene, path), str(path)

    @despite_the_host
    def test_a_lock_s_stall_takes_the_place_of_the_waker_s_spike(self):
        findings = self.play("cpu,waits", "lock")
        stall = self.assert_top(findings, "stall", "ui", "lookup_cache", "rebuild_index")
        self.assertIn("woken by `indexer`", stall["text"])
        self.assertEqual([other for other in findings[1:] if "indexer" in other["text"]], [])
        row = self.evidence(stall)[0]
        self.assertEqual((row["thread"], row["waker_thread"]), ("ui", "indexer"))
        self.assertIn("lookup_cache", row["wait_stack"])
        self.assertGreater(row["wait_ms"], 150)

    @despite_the_host
    def test_a_chain_leads_over_loopback_to_another_process(self):
        findings = self.play("cpu,waits", "chain")
        self.assert_top(findings, "stall", "ui", "loader", "ask_server", "server", "rebuild_index")
        self.assertNotIn("stall", [other["kind"] for other in findings[1:]])

    @despite_the_host
    def test_short_waits_add_up(self):
        stall = self.assert_top(self.play("cpu,waits", "contention"), "stall", "update_totals")
        self.assertGreater(sum(row["count"] for row in self.evidence(stall)), 10)

    @despite_the_host
    def test_an_idle_pool_with_a_busy_producer_has_no_stall(self):
        self.assertNotIn("stall", [finding["kind"] for finding in self.play("cpu,waits", "pool")])

    @despite_the_host
    def test_fsync_is_found_by_its_stack(self):
        findings, _ = self.play_on_disk("cpu,waits", "fsync")
        finding = self.assert_top(findings, "slow-fsync", "journal", "save_record")
        self.assertIn("fsync", self.evidence(finding)[0]["stack"])

    @despite_the_host
    def test_direct_reads_name_their_file(self):
        findings, path = self.play_on_disk("cpu,disk,files", "read")
        finding = self.assert_top(findings, "slow-disk", "reader", "load_block", path)
        self.assertEqual(self.evidence(finding)[0]["path"], path)

    @despite_the_host
    def test_hard_faults_are_not_also_a_slow_disk(self):
        findings, path = self.play_on_disk("cpu,disk,faults", "faults")
        finding = self.assert_top(findings, "hard-faults", "scanner", "touch_pages", path)
        self.assertEqual(self.evidence(finding)[0]["path"], path)
        self.assertNotIn("slow-disk", [other["kind"] for other in findings])


if __name__ == "__main__":
    kymotest.main()
