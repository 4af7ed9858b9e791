"""Real workloads with a planted cause, each beside a decoy with more total CPU."""

import os
from pathlib import Path

import kymotest
from findingstest import FindingsCase
from kymotest import despite_the_host

BURNER = kymotest.BUILD / "tests/findings/cpu/burner"
TRACE = "trace.etl"


class Recorded(FindingsCase):
    def setUp(self):
        super().setUp()
        self.require_root()

    def burn(self, *threads, under=()):
        return self.spin(60, *threads, program=[*under, BURNER])

    def record(self, length, *options):
        self.kymo("record", "-d", length, "--interval", "250ms", "-o", TRACE, *options)
        return self.explain(TRACE)

    def join_cgroup(self, pid, quota_us):
        mounts = [line.split() for line in Path("/proc/self/mounts").read_text().splitlines()]
        old = [m for m in mounts if m[2] == "cgroup" and "cpu" in m[3].split(",")]
        roots = [Path(m[1]) for m in old or [m for m in mounts if m[2] == "cgroup2"]]
        self.require(roots and os.access(roots[0], os.W_OK), "no cgroups here")
        folder = roots[0] / self.folder.name
        folder.mkdir()
        self.addCleanup(folder.rmdir)
        self.addCleanup((roots[0] / "cgroup.procs").write_text, str(pid))
        quota = folder / ("cpu.cfs_quota_us" if old else "cpu.max")
        self.require(quota.exists(), "the cpu controller is not enabled")
        quota.write_text(str(quota_us))
        (folder / "cgroup.procs").write_text(str(pid))
        return "/" + folder.name

    @despite_the_host
    def test_a_spike_is_blamed_on_its_thread_and_function(self):
        self.burn("decoy=100", "spiky=10:1:1.8")
        finding = self.assert_top(self.record("2.2s"), "cpu-spike", "spiky", "sudden_work")
        self.assertNotIn("usual_work", finding["text"])
        self.assertIn("sudden_work", [row["stack"] for row in self.evidence(finding)])
        self.assertEqual(self.explain(TRACE, "--from", "2s"), [])

    @despite_the_host
    def test_a_thread_that_others_wait_on_is_saturated(self):
        self.require(len(os.sched_getaffinity(0)) > 1, "this test needs two cores")
        self.spin(60, "decoy=100")
        self.burn("maker=feed", "taker=take", "taker=take")
        findings = self.record("1.3s", "--profile", "cpu,waits")
        finding = self.assert_top(findings, "saturated-thread", "maker", "make_item", "taker")
        self.assertGreater(self.evidence(finding)[0]["wait_ms"], 1000)

    @despite_the_host
    def test_threads_that_share_a_core_have_too_few(self):
        cores = sorted(os.sched_getaffinity(0))
        self.spin(60, "decoy=50", program=["taskset", "-c", cores[-1], kymotest.WORKLOADS / "spin"])
        self.burn(*["worker=100"] * 6, under=["taskset", "-c", cores[0]])
        finding = self.assert_top(self.record("1.3s"), "too-few-cores", "worker")
        self.assertGreater(finding["cost_ms"], 3000)
        self.assertIn("worker", [row["thread"] for row in self.evidence(finding)])

    @despite_the_host
    def test_a_throttled_cgroup_is_found_without_asking_for_its_counters(self):
        self.spin(60, "decoy=100")
        group = self.join_cgroup(self.burn("held=100").pid, 30000)
        findings = self.record("1.3s", "--profile", "cpu,waits")
        finding = self.assert_top(findings, "throttling", group, "held")
        self.assertIn("quota of 30% of a core", finding["text"])
        self.assertEqual(len(findings), 1, findings)
        values = {row["path"].split("\\")[-1]: row["value:avg"] for row in self.evidence(finding)}
        self.assertGreater(values["% Throttled Time"], 20)

    @despite_the_host
    def test_a_steady_load_gets_nothing(self):
        self.burn("busy=100")
        self.spin(60, "even=30", "timer=2")
        self.assertEqual(self.record("1.5s", "--profile", "cpu,waits"), [])


if __name__ == "__main__":
    kymotest.main()
