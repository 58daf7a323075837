"""A forked child fits and transforms in parallel, whatever its parent was doing."""

from harness import CacheTest


class Forks(CacheTest):
    def test_fork_after_use(self):
        jobs = self.results(self.start("fork-after"))
        self.assertEqual((len(jobs), len({job.pid for job in jobs})), (25, 13))
        self.assertEqual(jobs[0].warning, "")
        self.assert_recovers()

    def test_fork_during_use(self):
        for _ in range(3):
            jobs = self.results(self.start("fork-during"))
            self.assertEqual((len(jobs), len({job.pid for job in jobs})), (24, 12))
        self.assertTrue(self.report("cache", "verify")["ok"])
