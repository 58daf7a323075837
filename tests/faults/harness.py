"""Runs the probe and the program as real processes on a cache folder of the test's own."""

import errno
import functools
import json
import os
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import unittest
from contextlib import closing, suppress
from pathlib import Path
from types import SimpleNamespace

BUILD = Path(os.environ.get("SHAPEJIT_BUILD_DIR", Path(__file__).parents[2] / "build")).resolve()
PROGRAM = BUILD / "shapejit"
PROBE = BUILD / "tests/faults/cache_probe"
SHIM = BUILD / "tests/faults/libfault_shim.so"
DEADLINE = 120
LENGTH = 3
# A file system on which every file has a name.
NAMED = f"tmpfile:/:fail:{errno.EOPNOTSUPP}"
NFS = f"statfs:/:type:0x6969 {NAMED}"
BASE_ENVIRONMENT = {"PATH": os.environ["PATH"] + ":/usr/sbin:/sbin", "LC_ALL": "C"}


@functools.cache
def uncached(length=LENGTH):
    """What the probe gives with the cache off."""
    environment = BASE_ENVIRONMENT | {"SHAPEJIT_DISABLE_CACHE": "1"}
    output = subprocess.check_output([PROBE, "run", str(length)], env=environment, timeout=DEADLINE)
    return SimpleNamespace(**json.loads(output))


def unshare(*flags):
    return ["unshare", *([] if os.geteuid() == 0 else ["--map-root-user"]), *flags]


def after_script(script, *flags):
    """A command prefix that first runs a shell script, in new namespaces if there are flags."""
    return [*(unshare(*flags) if flags else []), "sh", "-ec", script + '; exec "$@"', "sh"]


def flip(file, position):
    content = bytearray(file.read_bytes())
    content[position] ^= 0xFF
    file.write_bytes(content)


def backdate(file, hours):
    then = file.stat().st_mtime - hours * 3600
    os.utime(file, (then, then))


class CacheTest(unittest.TestCase):
    def setUp(self):
        self.addCleanup(os.umask, os.umask(0o022))
        self.root = Path(tempfile.mkdtemp(prefix="shapejit-faults-")).resolve()
        self.addCleanup(self.remove_root)
        self.cache = self.root / "cache"
        self.index = self.cache / "index.sqlite"
        self.log = self.root / "faults.log"
        self.probe = PROBE
        self.kernels = uncached().compiled

    def remove_root(self):
        subprocess.run(["chmod", "-R", "u+rwX", self.root], check=True)
        shutil.rmtree(self.root)

    def need(self, what, *command):
        """Skips the test unless the command works. CI skips nothing."""
        with suppress(OSError):
            if not subprocess.run(command, capture_output=True, env=BASE_ENVIRONMENT).returncode:
                return
        (self.fail if os.environ.get("CI") == "true" else self.skipTest)(f"needs {what}")

    def need_namespaces(self):
        self.need("namespaces", *after_script(f"mount -t tmpfs none {self.root}", "-mupf"), "true")

    def need_strace(self):
        self.need("strace", "strace", "-o", os.devnull, "true")

    def spawn(self, command, *, prefix=(), rules=None, env=None, stdin=subprocess.DEVNULL):
        """Starts a process. `rules` are those of shim.cpp, and None in `env` unsets a variable."""
        variables = BASE_ENVIRONMENT | {"SHAPEJIT_CACHE_DIR": self.cache} | (env or {})
        if rules:
            variables |= {"LD_PRELOAD": SHIM, "FAULT_RULES": rules}
            variables |= {"FAULT_FOLDER": self.cache, "FAULT_LOG": self.log}
        process = subprocess.Popen(
            [str(word) for word in (*prefix, *command)],
            env={name: str(value) for name, value in variables.items() if value is not None},
            stdin=stdin,
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            cwd=self.root,
            text=True,
            start_new_session=True,
        )
        self.addCleanup(self.end, process)
        return process

    @staticmethod
    def end(process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)
            process.communicate()

    def start(self, mode="run", *arguments, length=LENGTH, **how):
        return self.spawn([self.probe, mode, length, *arguments], **how)

    def results(self, process, deadline=DEADLINE):
        """Checks the promise: the job ends in time, succeeds, and has the uncached features."""
        output, errors = process.communicate(timeout=deadline)
        self.assertEqual(process.returncode, 0, errors)
        jobs = [SimpleNamespace(**json.loads(line), warning=errors) for line in output.splitlines()]
        self.assertTrue(jobs)
        for job in jobs:
            self.assertEqual(job.digest, uncached(job.length).digest)
        return jobs

    def job(self, *arguments, **how):
        (job,) = self.results(self.start(*arguments, **how))
        self.assertLessEqual(len(job.warning.splitlines()), 1, job.warning)
        return job

    def crowd(self, count, how=lambda index: {}):
        """Starts `count` jobs, and lets them go at one moment once all are ready."""
        gate, opener = os.pipe()
        with open(gate), open(opener, "w"):
            processes = [self.start("gated", stdin=gate, **how(i)) for i in range(count)]
            for process in processes:
                self.assertEqual(os.read(process.stdout.fileno(), 1), b"\n")
        return processes

    def finish(self, processes):
        return [job for process in processes for job in self.results(process, deadline=600)]

    def program(self, *arguments, status=0, **how):
        process = self.spawn([PROGRAM, *arguments], **how)
        output, errors = process.communicate(timeout=DEADLINE)
        self.assertEqual(process.returncode, status, output + errors)
        return SimpleNamespace(output=output, errors=errors)

    def report(self, *arguments, **how):
        return json.loads(self.program(*arguments, "--json", **how).output)

    def generate(self):
        """Writes a small data set, and returns the arguments of a quick evaluation on it."""
        self.program("generate", "-o", "data.ts")
        return ["evaluate", "data.ts", "data.ts", "--max-shapelets", "50"]

    def entries(self):
        return sorted(self.cache.glob("*.kernel"))

    def temporaries(self):
        return sorted(self.cache.glob(".*.tmp"))

    def snapshot(self):
        return {file: (file.stat().st_mtime_ns, file.read_bytes()) for file in self.cache.iterdir()}

    def sql(self, statement, index=None):
        with closing(sqlite3.connect(index or self.index, isolation_level=None)) as database:
            return database.execute(statement).fetchall()

    def reset(self):
        shutil.rmtree(self.cache, ignore_errors=True)
        self.log.unlink(missing_ok=True)

    def injected(self):
        """The calls that the shim has made fail."""
        lines = self.log.read_text().splitlines() if self.log.exists() else []
        return {line.split()[0] for line in lines}

    def assert_fault(self, job, cause):
        self.assertGreater(job.faults, 0)
        self.assertIn(cause, job.warning)

    def assert_warm(self, job):
        self.assertEqual((job.compiled, job.faults, job.warning), (0, 0, ""))
        self.assertGreater(job.loaded, 0)

    def assert_indexed(self, index=None):
        rows = self.sql("SELECT key FROM entries ORDER BY key", index)
        self.assertEqual([key for (key,) in rows], [entry.stem for entry in self.entries()])

    def assert_recovers(self):
        """One ordinary job leaves a whole cache, whatever state it found."""
        self.job()
        self.assert_warm(self.job())
        self.assert_indexed()
