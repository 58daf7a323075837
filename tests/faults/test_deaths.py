"""A writer is killed, or frozen, at each system call that it makes on the cache."""

import collections
import os
import shutil
import signal
import time

from harness import DEADLINE, NAMED, CacheTest, backdate


class Deaths(CacheTest):
    def setUp(self):
        super().setUp()
        self.need_strace()
        # One entry is left to write, which keeps the many runs short.
        self.job()
        min(self.entries(), key=lambda entry: entry.stat().st_size).unlink()
        self.template = self.root / "template"
        self.cache.rename(self.template)

    def restore(self):
        self.reset()
        shutil.copytree(self.template, self.cache)

    def calls_of_a_write(self):
        """(name, ordinal) of each call on the cache, from the first that creates a file on."""
        self.restore()
        self.job(prefix=["strace", "-y", "-o", self.log])
        seen, calls = collections.Counter(), []
        for line in self.log.read_text().splitlines():
            name = line.partition("(")[0]
            seen[name] += 1
            if str(self.cache) in line and (calls or "O_CREAT" in line or "O_TMPFILE" in line):
                calls.append((name, seen[name]))
        self.assertLessEqual({"pwrite64", "fsync", "close", "fcntl"}, {name for name, _ in calls})
        return calls

    def start_victim(self, name, ordinal, how, rules=None):
        self.restore()
        inject = f"inject={name}:signal={how}:when={ordinal}"
        prefix = ["strace", "-o", self.log, "-e", f"trace={name}", "-e", inject]
        return self.start(prefix=prefix, rules=rules)

    def kill_at(self, name, ordinal, rules=None):
        victim = self.start_victim(name, ordinal, "KILL", rules)
        victim.communicate(timeout=DEADLINE)
        self.assertEqual(victim.returncode, -signal.SIGKILL)

    def assert_no_trace_of_a_death(self):
        job = self.job()
        self.assertEqual((job.faults, job.warning), (0, ""))
        self.assertEqual(len(self.entries()), self.kernels)

    def test_sigkill_at_each_call(self):
        left_behind = set()
        for call in self.calls_of_a_write():
            with self.subTest(call):
                self.kill_at(*call)
                left_behind |= {file.suffix for file in self.cache.iterdir()}
                self.assert_no_trace_of_a_death()
                self.assert_indexed()
        self.assertEqual(left_behind, {".kernel", ".sqlite", ".sqlite-journal"})

    def test_sigkill_at_each_call_while_the_index_is_made(self):
        (self.template / self.index.name).unlink()
        for call in self.calls_of_a_write():
            if call[0] in ("pwrite64", "unlink", "unlinkat"):
                with self.subTest(call):
                    self.kill_at(*call)
                    self.assert_no_trace_of_a_death()
                    self.assert_indexed()

    def test_sigstop_at_each_call(self):
        for call in self.calls_of_a_write():
            with self.subTest(call):
                victim = self.start_victim(*call, "STOP")
                deadline = time.monotonic() + DEADLINE
                while not (self.log.exists() and "stopped by SIGSTOP" in self.log.read_text()):
                    self.assertIsNone(victim.poll(), "the writer was not stopped")
                    self.assertLess(time.monotonic(), deadline)
                    time.sleep(0.01)
                self.assert_no_trace_of_a_death()
                os.killpg(victim.pid, signal.SIGCONT)
                self.assertEqual(self.results(victim)[0].faults, 0)
                self.assertEqual(self.temporaries(), [])

    def test_on_nfs_the_next_writer_removes_a_dead_ones_file(self):
        self.kill_at("fsync", 1, NAMED)
        self.assertEqual(len(self.temporaries()), 1)
        self.job(rules=NAMED)
        self.assertEqual(self.temporaries(), [])

    def test_a_file_of_another_version_is_removed_once_it_is_old(self):
        self.restore()
        temporary = self.cache / f".{'a' * 32}.kernel.{'b' * 32}.tmp"
        temporary.write_text("half")
        self.job(rules=NAMED)
        self.assertEqual(self.temporaries(), [temporary], "its writer might still have been alive")
        backdate(temporary, hours=2)
        self.job(length=4)
        self.assertEqual(self.temporaries(), [])
