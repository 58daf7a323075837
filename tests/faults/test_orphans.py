"""A killed command leaves no hidden file for good, and no living writer loses its own."""

import errno
import os
import signal
import time
from pathlib import Path

from harness import DEADLINE, NAMED, PROGRAM, SHIM, CacheTest, backdate

OTHER_HOST = "5ba9e717" + "0" * 24


class Orphans(CacheTest):
    def setUp(self):
        super().setUp()
        self.out = self.root / "out"
        self.out.mkdir()
        self.program("generate", "-o", "data.ts")
        self.fit = ["--max-shapelets", "20", "--no-cache"]

    def hidden(self):
        return sorted(self.out.rglob(".*"))

    def on_nfs(self, rules=""):
        variables = {"LD_PRELOAD": SHIM, "FAULT_FOLDER": self.out, "FAULT_LOG": self.log}
        return {"env": variables | {"FAULT_RULES": f"{NAMED} {rules}"}}

    def kill_at(self, call, *arguments, **how):
        self.need_strace()
        prefix = ["strace", "-o", os.devnull, "-e", f"inject={call}:signal=KILL"]
        self.program(*arguments, prefix=prefix, status=-signal.SIGKILL, **how)

    def write(self, name, **how):
        self.program("generate", "-o", self.out / name, **how)

    def commands(self):
        folder = self.root / "archive" / "A"
        folder.mkdir(parents=True)
        for part in ("TRAIN", "TEST"):
            (folder / f"A_{part}.ts").symlink_to(self.root / "data.ts")
        return [
            ["fit", "data.ts", "-o", self.out / "model", *self.fit],
            ["experiment", "--data", "archive", "--results", self.out, *self.fit],
        ]

    def test_a_killed_command_leaves_nothing(self):
        for command in self.commands():
            self.kill_at("fsync", *command)
            self.assertEqual(self.hidden(), [])

    def test_on_nfs_the_next_run_removes_what_it_left(self):
        for command in self.commands():
            self.kill_at("fsync", *command, **self.on_nfs())
            self.assertEqual(len(self.hidden()), 1)
            self.program(*command, **self.on_nfs())
            self.assertEqual(self.hidden(), [])

    def test_a_death_in_the_moment_of_replacing_a_file(self):
        self.write("a.ts")
        self.kill_at("/^rename", "generate", "-o", self.out / "a.ts")
        self.assertEqual(len(self.hidden()), 1)
        self.write("a.ts")
        self.assertEqual(self.hidden(), [])

    def test_a_living_writer_keeps_its_file_however_old(self):
        self.need_strace()
        trace = self.root / "trace"
        prefix = ["strace", "-o", trace, "-e", "inject=fsync:signal=STOP"]
        command = [PROGRAM, "generate", "-o", self.out / "a.ts"]
        writer = self.spawn(command, prefix=prefix, **self.on_nfs())
        deadline = time.monotonic() + DEADLINE
        while not (trace.exists() and "stopped by SIGSTOP" in trace.read_text()):
            self.assertLess(time.monotonic(), deadline)
            time.sleep(0.01)
        (file,) = self.hidden()
        backdate(file, hours=10_000)
        self.write("a.ts", **self.on_nfs())
        self.assertEqual(self.hidden(), [file])
        os.killpg(writer.pid, signal.SIGCONT)
        self.assertEqual((writer.communicate(timeout=DEADLINE)[1], writer.returncode), ("", 0))
        self.assertEqual(self.hidden(), [])

    def test_where_a_lock_proves_nothing_age_decides(self):
        this_host = "5ba9e717" + Path("/proc/sys/kernel/random/boot_id").read_text()[:8] + "0" * 16
        no_locks = f"flock:/:fail:{errno.ENOLCK}"
        for name, hours, rules, stays in (
            (f"a.ts.{OTHER_HOST}", 0, "", True),
            (f"a.ts.{OTHER_HOST}", 1, "", False),
            (f"b.ts.{OTHER_HOST}", 20 * 24, "", True),
            (f"b.ts.{OTHER_HOST}", 40 * 24, "", False),
            (f"b.ts.{this_host}", 0, "", False),
            (f"b.ts.{this_host}", 1, no_locks, True),
            (f"a.ts.{this_host}", 1, no_locks, False),
            ("a.ts." + "7" * 32, 10_000, "", True),  # Another program's.
        ):
            with self.subTest(name=name, hours=hours, rules=rules):
                file = self.out / f".{name}.tmp"
                file.write_text("half")
                backdate(file, hours)
                self.write("a.ts", **self.on_nfs(rules))
                self.assertEqual(self.hidden(), [file] if stays else [])
                file.unlink(missing_ok=True)
