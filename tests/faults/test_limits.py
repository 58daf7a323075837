"""Limits on memory, address space and threads, as real processes meet them."""

import os
import shutil
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

from harness import BUILD, after_script

MIB = 1 << 20
# The manual's figures are from 100.
RUNS = int(os.environ.get("SHAPEJIT_TEST_RUNS", "5"))
AS_USER = ["setpriv", "--reuid=54322", "--regid=54322", "--clear-groups"]
IN_PYTHON = """
import resource, shapejit
X, y = shapejit.generate_cbf(60, 64, random_state=0)
model = shapejit.PooledShapeletClassifier(2000, random_state=0, n_jobs=4)
mapped = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (mapped + ({room} << 20),) * 2)
try:
    print(model.fit(X, y).score(X, y))
except (ValueError, MemoryError):
    print("refused")
"""


class Limits(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        self.folder.chmod(0o777)
        self.program = shutil.copy(BUILD / "shapejit", self.folder)
        self.environment = os.environ | {"SHAPEJIT_CACHE_DIR": str(self.folder / "cache")}

    def run_program(self, arguments, prefix=()):
        """The status, the peak of memory, and the messages."""
        command = [*prefix, self.program, *arguments.split()]
        with subprocess.Popen(
            command,
            cwd=self.folder,
            env=self.environment,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.PIPE,
            text=True,
        ) as process:
            messages = process.stderr.read()
            _, status, usage = os.wait4(process.pid, 0)
        return os.waitstatus_to_exitcode(status), usage.ru_maxrss * 1024, messages

    def assert_within(self, arguments, mebibytes, expected):
        status, peak, messages = self.run_program(f"{arguments} --memory-limit {mebibytes}M")
        self.assertEqual(status, expected, messages)
        self.assertLess(peak, mebibytes * MIB)
        if expected:
            self.assertIn("the memory limit is", messages)

    def test_reading_stays_within_the_limit(self):
        self.run_program("generate -o large.ts -n 1100 --length 8000")
        self.assert_within("fit large.ts -o model --method rdst --max-shapelets 30", 135, 0)
        self.assert_within("fit large.ts -o model --method rdst --max-shapelets 30", 90, 2)

    def test_sampling_and_loading_are_refused_before_they_allocate(self):
        self.run_program("generate -o wide.ts -n 20 --length 60 --channels 1000")
        self.assert_within("fit wide.ts -o model --method rdst", 150, 2)
        self.assert_within("fit wide.ts -o model --method rdst --max-shapelets 250", 200, 0)
        self.assert_within("predict model wide.ts", 100, 2)
        self.assert_within("predict model wide.ts", 160, 0)

    def test_a_pooled_fit_stays_within_the_limit_or_is_refused(self):
        self.run_program("generate -o large.ts -n 1100 --length 8000")
        self.assert_within("fit large.ts -o model --max-shapelets 30", 135, 2)
        self.assert_within("fit large.ts -o model --max-shapelets 30", 280, 0)
        self.run_program("generate -o small.ts -n 50 --length 150")
        self.assert_within("fit small.ts -o model --max-shapelets 200000", 130, 2)
        self.assert_within("fit small.ts -o model --max-shapelets 200000", 400, 0)

    def test_memory_follows_the_shapelets_that_are_kept(self):
        self.run_program("generate -o small.ts -n 50 --length 150")
        fit = "fit small.ts -o model --method rdst --max-shapelets 10000000"
        status, peak, _ = self.run_program(fit)
        self.assertEqual(status, 0)
        self.assertLess(peak, 100 * MIB)

    def test_runs_under_a_limit_on_address_space_end_alike(self):
        self.run_program("generate -o train.ts -n 60")
        for mebibytes, expected in ((120, 2), (320, 0), (360, 0), (400, 0), (1200, 0)):
            prefix = ["prlimit", f"--as={mebibytes * MIB}"]
            ends = {
                self.run_program("fit train.ts -o model --threads 4", prefix)[0]
                for _ in range(RUNS)
            }
            self.assertEqual(ends, {expected}, f"{mebibytes} MiB")

    @unittest.skipUnless(os.geteuid() == 0, "it needs root, to be a user without other processes")
    def test_fewer_threads_give_the_same_model(self):
        self.run_program("generate -o train.ts -n 60")
        fit = "fit train.ts --method pooled --threads 8 -o"
        self.run_program(f"{fit} expected", AS_USER)
        for processes in (1, 2, 5):
            for _ in range(RUNS):
                status, _, messages = self.run_program(
                    f"{fit} model", [*AS_USER, "prlimit", f"--nproc={processes}"]
                )
                self.assertEqual(status, 0, messages)
                self.assertEqual(
                    *((self.folder / name).read_bytes() for name in ("model", "expected"))
                )

    @unittest.skipUnless((BUILD / "python").is_dir(), "it needs the Python module")
    def test_python_survives(self):
        python = shutil.which("python", path=BUILD / "venv" / "bin") or sys.executable
        environment = self.environment | {"PYTHONPATH": str(BUILD / "python")}
        for room, expected in ((10, "refused"), (200, "1.0")):
            for _ in range(1 + RUNS // 10):
                output = subprocess.check_output(
                    [python, "-c", IN_PYTHON.format(room=room)], env=environment, text=True
                )
                self.assertEqual(output.strip(), expected)

    def test_processes_of_a_job_share_its_memory(self):
        self.run_program("generate -o train.ts -n 450 --length 64")
        self.environment |= {"SLURM_JOB_ID": str(os.getpid()), "SLURM_MEM_PER_NODE": "400"}
        fit = "fit train.ts -o model --solver exact"
        self.assertEqual(self.run_program(fit)[0], 0)
        hold = "held = b'x' * (300 << 20); print(flush=True); input()"
        with subprocess.Popen(
            [sys.executable, "-c", hold],
            env=self.environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
        ) as other:
            other.stdout.readline()
            status, _, messages = self.run_program(fit)
            other.communicate(b"\n")
        self.assertEqual(status, 2)
        self.assertIn("the memory limit is", messages)

    def test_a_cgroup_says_what_is_left(self):
        """Its files are stand-ins, in a mount namespace. Slurm's variables lose against Slurm's."""
        self.run_program("generate -o train.ts -n 60")
        self.environment |= {"SLURM_MEM_PER_NODE": "20"}
        for held, expected in ((100, 0), (990, 2)):
            script = f"""mount -t tmpfs none /sys/fs/cgroup
                echo 0::/job_1/step_0 > cgroup; mount --bind cgroup /proc/$$/cgroup
                job=/sys/fs/cgroup/job_1; mkdir $job; echo {1000 * MIB} > $job/memory.max
                echo anon {held * MIB} file {(1000 - held) * MIB} > $job/memory.stat"""
            status, _, messages = self.run_program(
                "fit train.ts -o model", after_script(script, "-m")
            )
            self.assertEqual(status, expected, messages)
            self.assertEqual("the memory limit is" in messages, expected == 2)
