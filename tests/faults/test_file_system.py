"""File systems that are full, failing, lying or restricted. NFS and Lustre are simulated."""

import errno
import math
import os
import sqlite3
from contextlib import closing

from harness import LENGTH, NAMED, NFS, CacheTest, after_script, backdate


class FailingCalls(CacheTest):
    def test_a_failed_write_leaves_nothing(self):
        causes = {f"mkdir:/:fail:{errno.EDQUOT}": "quota exceeded"}
        # The system shows a file without a name as FOLDER/#INODE.
        for system, file in (("", "/#"), (NAMED, ".tmp")):
            causes |= {
                f"{system} close:{file}:lie:{errno.EDQUOT}": "quota exceeded",
                f"{system} fsync:{file}:fail:{errno.EIO}": "Input/output error",
                f"{system} write:{file}:fail:{errno.ESTALE}": "Stale file handle",
                f"{system} write:{file}:skip:0": "No space left",
                f"{system} link:/:fail:{errno.EIO} rename:.tmp:fail:{errno.EIO}": "Input/output",
            }
        causes[f"{NAMED} open:.tmp:fail:{errno.EMFILE}"] = "Too many open files"
        for rule, cause in causes.items():
            with self.subTest(rule):
                self.reset()
                self.assert_fault(self.job(rules=rule), cause)
                self.assertEqual(self.entries() + self.temporaries(), [])
                self.assert_recovers()

    def test_every_call_failing_with_every_error(self):
        self.job()
        for call in ("open", "stat", "read"):
            for number in (errno.ESTALE, errno.EIO, errno.EMFILE):
                with self.subTest(call=call, error=errno.errorcode[number]):
                    job = self.job(rules=f"{call}:/:fail:{number}")
                    self.assertGreater(job.faults, 0)
                    self.assertEqual(job.compiled, self.kernels)
                    self.assert_warm(self.job())

    def test_repair_keeps_an_entry_that_it_cannot_read(self):
        self.job()
        rules = f"read:.kernel:fail:{errno.EIO}"
        report = self.report("cache", "verify", "--repair", rules=rules, status=1)
        self.assertEqual([item["repaired"] for item in report["damage"]], [False] * self.kernels)
        self.assert_warm(self.job())

    def assert_harmless(self, rules, calls):
        cold = self.job(rules=rules)
        self.assertEqual((cold.compiled, cold.faults, cold.warning), (self.kernels, 0, ""))
        self.assert_warm(self.job(rules=rules))
        self.assertEqual(self.injected(), set(calls))
        self.assertEqual(self.temporaries(), [])

    def test_interrupted_calls_are_repeated(self):
        calls = ("mkdir", "tmpfile", "open", "stat", "read", "write", "fsync", "link")
        self.assert_harmless(" ".join(f"{call}:/:flaky:{errno.EINTR}" for call in calls), calls)

    def test_short_reads_and_writes(self):
        self.assert_harmless("read:.kernel:short:97 write:/#:short:97", ("read", "write"))

    def test_a_link_that_succeeds_but_reports_failure(self):
        self.assert_harmless(f"{NAMED} link:.tmp:lie:{errno.EIO}", ("tmpfile", "link"))

    def test_a_rename_that_succeeds_but_reports_failure(self):
        rules = f"{NAMED} link:.tmp:fail:{errno.EPERM} rename:.tmp:lie:{errno.EIO}"
        self.assert_harmless(rules, ("tmpfile", "link", "rename"))

    def test_a_stale_not_found_is_only_a_miss(self):
        self.job()
        before = [entry.stat().st_ino for entry in self.entries()]
        rules = " ".join(f"open:/{entry.name}:fail:{errno.ENOENT}" for entry in self.entries())
        job = self.job(rules=rules)
        self.assertEqual((job.compiled, job.faults), (self.kernels, 0))
        self.assertEqual([entry.stat().st_ino for entry in self.entries()], before)


class Locks(CacheTest):
    def test_locks_that_fail(self):
        for number in (errno.ENOSYS, errno.ENOLCK):
            with self.subTest(errno.errorcode[number]):
                self.reset()
                rules = f"lock:index:fail:{number}"
                self.job(rules=rules)
                self.assertEqual(self.job(rules=rules).compiled, 0)
                self.assertEqual(len(self.report("cache", "list", rules=rules)), self.kernels)
                self.assertEqual(self.injected(), {"lock"})
                self.assert_recovers()

    def test_locks_that_falsely_succeed(self):
        self.job()
        self.finish(self.crowd(32, lambda i: {"rules": "lock:index:skip:0", "length": 4 + i % 4}))
        self.assertEqual(self.injected(), {"lock"})
        self.program("cache", "verify", "--repair")
        self.assert_recovers()

    def test_wekafs_is_a_network_file_system(self):
        self.job(rules="statfs:/:type:0x18031977")
        self.assertEqual(len(list(self.cache.glob("index-*.sqlite"))), 1)

    def test_each_host_has_its_own_index_on_a_network(self):
        self.need_namespaces()
        one, two = (
            {"prefix": after_script(f"hostname {name}", "-u"), "rules": NFS} for name in "ab"
        )
        self.job(**one)
        (first,) = self.cache.glob("*.sqlite")
        self.assert_warm(self.job(**two))
        self.job(length=LENGTH + 1, **two)
        self.assertEqual(len(list(self.cache.glob("index-*.sqlite"))), 2)
        self.assertEqual(len(self.sql("SELECT * FROM entries", first)), self.kernels)

        self.assertTrue(self.report("cache", "info", **one)["network"])
        self.assertEqual(len(self.report("cache", "list", **one)), len(self.entries()))
        self.assert_indexed(first)
        backdate(first, hours=8 * 24)
        self.program("cache", "prune", **two)
        self.assertFalse(first.exists())


class Restrictions(CacheTest):
    def mounted(self, options):
        self.need_namespaces()
        bind = f"mount --bind {self.cache} {self.cache}"
        return after_script(f"{bind}; mount -o remount,bind,{options} {self.cache}", "-m")

    def test_a_full_disk(self):
        self.need_namespaces()
        self.job()
        page = os.sysconf("SC_PAGE_SIZE")
        entry_pages = sum(math.ceil(entry.stat().st_size / page) for entry in self.entries())
        for pages in (0, entry_pages):  # No room at all; room for entries but not for an index.
            with self.subTest(pages=pages):
                mount = f"mount -t tmpfs -o nr_blocks={pages + 1},mode=700 none {self.cache}"
                prefix = after_script(f"{mount}; echo >{self.cache}/filler", "-m")
                self.assertRegex(self.job(prefix=prefix).warning, "No space left|disk is full")

    def test_a_limit_on_file_sizes(self):
        for blocks in (0, 1):
            with self.subTest(blocks=blocks):
                self.reset()
                job = self.job(prefix=after_script(f"ulimit -f {blocks}"))
                self.assert_fault(job, "File too large")
                self.assertEqual(self.temporaries(), [])
                self.assert_recovers()

    def test_a_limit_on_file_sizes_that_only_the_index_exceeds(self):
        self.job()
        blocks = math.ceil(max(entry.stat().st_size for entry in self.entries()) / 512)
        self.report("cache", "clear")
        with closing(sqlite3.connect(self.index, isolation_level=None)) as database:
            database.executescript("PRAGMA page_size = 65536; VACUUM")
        self.assert_fault(self.job(prefix=after_script(f"ulimit -f {blocks}")), "index")
        self.assertEqual(len(self.entries()), self.kernels)
        self.assertEqual(self.temporaries(), [])
        self.assert_recovers()

    def test_a_read_only_mount_serves_hits(self):
        self.job()
        prefix = self.mounted("ro")
        self.assertTrue(self.report("cache", "info", prefix=prefix)["read_only"])
        self.assert_warm(self.job(prefix=prefix))
        self.assert_fault(self.job(prefix=prefix, length=4), "read-only")
        self.assertEqual(len(self.report("cache", "list", prefix=prefix)), self.kernels)

    def test_a_noexec_mount(self):
        self.cache.mkdir()
        prefix = self.mounted("noexec")
        script = self.cache / "script"
        script.write_text("#!/bin/sh\n")
        script.chmod(0o755)
        refused = self.spawn([script], prefix=prefix)
        self.assertIn("Permission denied", refused.communicate()[1])
        self.assertEqual(self.job(prefix=prefix).faults, 0)
        self.assert_warm(self.job(prefix=prefix))

    def test_a_file_in_the_folders_place(self):
        self.cache.write_text("data")
        self.assert_fault(self.job(), "is not a folder")
        self.assertEqual(self.cache.read_text(), "data")
