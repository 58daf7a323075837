"""Many processes and threads on one cache."""

import shutil
import sqlite3
import time
from contextlib import closing

from harness import LENGTH, NFS, CacheTest, after_script, uncached


class Races(CacheTest):
    def assert_untroubled(self, jobs):
        self.assertEqual({(job.faults, job.warning) for job in jobs}, {(0, "")})
        self.assertEqual(self.temporaries(), [])
        self.assertTrue(self.report("cache", "verify")["ok"])

    def test_256_cold_processes_then_a_wave_that_compiles_nothing(self):
        first = self.finish(self.crowd(256))
        self.assertGreater(sum(job.compiled for job in first), self.kernels, "there was no race")
        self.assert_untroubled(first)
        self.assertEqual(len(self.entries()), self.kernels)
        for job in self.finish(self.crowd(256)):
            self.assert_warm(job)
        self.assert_indexed()

    def test_equal_process_ids_and_host_names(self):
        self.need_namespaces()
        clone = {"prefix": after_script("hostname node", "-upf"), "rules": NFS}
        jobs = self.finish(self.crowd(24, lambda _: clone))
        self.assertEqual({job.pid for job in jobs}, {1})
        self.assertGreater(sum(job.compiled for job in jobs), self.kernels, "there was no race")
        self.assertEqual(len(list(self.cache.glob("index-*.sqlite"))), 1)
        self.assert_untroubled(jobs)

    def under_load(self, remove):
        """Runs `remove`, which returns how many entries it took, again and again beside jobs."""
        jobs, removed = [], 0
        while removed < 4 * self.kernels:
            self.assertLess(len(jobs), 600, "nothing was removed while jobs ran")
            processes = self.crowd(12, lambda i: {"length": LENGTH + i % 2})
            while any(process.poll() is None for process in processes):
                removed += remove()
            jobs += self.finish(processes)
        return jobs

    def test_prune_under_load(self):
        prune = ["cache", "prune", "--max-size", "0"]
        self.assert_untroubled(self.under_load(lambda: self.report(*prune)["removed_entries"]))
        self.assert_recovers()

    def test_clear_under_load(self):
        self.under_load(lambda: self.report("cache", "clear")["removed_entries"])
        self.assertTrue(self.report("cache", "verify")["ok"])
        self.assert_recovers()

    def test_removing_the_folder_under_load(self):
        def remove():
            time.sleep(0.002)
            count = len(self.entries())
            shutil.rmtree(self.cache, ignore_errors=True)
            return count

        self.under_load(remove)
        self.assert_recovers()

    def test_many_threads_on_one_engine_compile_each_kernel_once(self):
        jobs = self.results(self.start("threads"))
        self.assertEqual(len(jobs), 16)
        self.assertEqual(max(job.compiled for job in jobs), len(self.entries()))
        self.assert_untroubled(jobs)

    def test_a_locked_index_is_done_without(self):
        self.job()
        with closing(sqlite3.connect(self.index, isolation_level=None)) as holder:
            holder.execute("BEGIN EXCLUSIVE")
            self.assert_warm(self.job())
            self.assertGreater(self.job(length=LENGTH + 1).compiled, 0)
            self.assertEqual(len(self.report("cache", "list")), len(self.entries()))
        self.assertEqual(len(self.sql("SELECT * FROM entries")), uncached().compiled)
        self.assert_warm(self.job(length=LENGTH + 1))
        self.assert_indexed()

    def test_a_warm_hit_takes_no_write_lock_and_changes_nothing(self):
        self.need_strace()
        self.job()
        before = self.snapshot()
        self.assert_warm(self.job(prefix=["strace", "-f", "-o", self.log, "-e", "trace=fcntl"]))
        self.assertIn("F_RDLCK", self.log.read_text())
        self.assertNotIn("F_WRLCK", self.log.read_text())
        self.assertEqual(self.snapshot(), before)
