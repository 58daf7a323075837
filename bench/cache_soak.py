#!/usr/bin/env python3
"""Runs thousands of jobs on one kernel cache while killing them, damaging it and pruning it.

It fails if a job gives other features than an uncached one, or if one that was not killed fails or
hangs. It needs a build with -DSHAPEJIT_BUILD_TESTS=ON.
"""

import argparse
import json
import os
import random
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path

# Of RDST's shapelets. The probe takes 0 for the pooled model.
LENGTHS = (0, 3, 4, 5)
COMMANDS = (["prune", "--max-size", "8K"], ["verify", "--repair"], ["clear"], ["list"])
JOB_DEADLINE = 600
KILLED_SHARE = 0.05


class Soak:
    def __init__(self, build: Path, cache: Path, seed: int) -> None:
        self.probe = build / "tests/faults/cache_probe"
        self.program = build / "shapejit"
        self.cache = cache
        self.random = random.Random(seed)
        self.environment = {"SHAPEJIT_CACHE_DIR": str(cache)}
        self.expected = {length: self.uncached_digest(length) for length in LENGTHS}
        self.counts: Counter[str] = Counter(wrong_results=0, failures=0)

    def uncached_digest(self, length: int) -> str:
        command = [str(self.probe), "run", str(length)]
        output = subprocess.check_output(command, env={"SHAPEJIT_DISABLE_CACHE": "1"})
        return str(json.loads(output)["digest"])

    def start(self, length: int, gate: int) -> subprocess.Popen[bytes]:
        command = [str(self.probe), "gated", str(length)]
        pipe = subprocess.PIPE
        return subprocess.Popen(command, env=self.environment, stdin=gate, stdout=pipe, stderr=pipe)

    def damage(self) -> str:
        """Harms one file. Raises OSError or IndexError if there is none to harm just now."""
        entries = list(self.cache.glob("*.kernel"))
        on_index = self.random.random() < 0.3
        file = self.cache / "index.sqlite" if on_index else self.random.choice(entries)
        position = self.random.choice(range(file.stat().st_size))
        harm = self.random.choice(["overwrite", "truncate", "remove", "misname"])
        if harm == "overwrite":
            with file.open("r+b") as stream:
                stream.seek(position)
                stream.write(self.random.randbytes(self.random.choice([1, 64])))
        elif harm == "truncate":
            os.truncate(file, position)
        elif harm == "remove":
            file.unlink()
        else:
            self.random.choice(entries).replace(file)
        return "damaged_indexes" if on_index else "damaged_entries"

    def disturb(self, commands: list[subprocess.Popen[bytes]]) -> None:
        roll = self.random.random()
        if roll < 0.02:
            shutil.rmtree(self.cache, ignore_errors=True)
            self.counts["folder_removals"] += 1
        elif roll < 0.25:
            command = [str(self.program), "cache", *self.random.choice(COMMANDS)]
            quiet = subprocess.DEVNULL
            commands.append(
                subprocess.Popen(command, env=self.environment, stdout=quiet, stderr=quiet)
            )
        else:
            with suppress(OSError, IndexError):
                self.counts[self.damage()] += 1

    def judge(self, job: subprocess.Popen[bytes], victim: bool) -> Counter[str]:
        try:
            output, errors = job.communicate(timeout=JOB_DEADLINE)
        except subprocess.TimeoutExpired:
            job.kill()
            print("a job hung", file=sys.stderr)
            return Counter(runs=1, failures=1)
        if victim and job.returncode == -signal.SIGKILL:
            return Counter(runs=1, killed=1)
        if job.returncode != 0:
            print(f"a job ended with {job.returncode}: {errors!r}", file=sys.stderr)
            return Counter(runs=1, failures=1)
        result = json.loads(output)
        return Counter(
            runs=1,
            wrong_results=int(result["digest"] != self.expected[result["length"]]),
            jobs_with_faults=int(result["faults"] > 0),
            kernels_compiled=result["compiled"],
            kernels_loaded=result["loaded"],
        )

    def wave(self, size: int) -> None:
        """All the jobs are alive before any is let go, so they really run at once."""
        gate, opener = os.pipe()
        with open(gate), open(opener, "w"):
            jobs = [self.start(self.random.choice(LENGTHS), gate) for _ in range(size)]
            for job in jobs:
                assert job.stdout is not None
                os.read(job.stdout.fileno(), 1)

        # Disturbances follow the wave's progress, so a slow machine gets as many as a fast one.
        commands: list[subprocess.Popen[bytes]] = []
        victims: set[int] = set()
        deadline = time.monotonic() + JOB_DEADLINE
        running, steps = jobs, 0
        while running and time.monotonic() < deadline:
            while steps <= size - len(running):
                steps += 1
                if self.random.random() < KILLED_SHARE:
                    victim = self.random.choice(running)
                    victims.add(victim.pid)
                    victim.kill()
                if self.random.random() < 0.04:
                    self.disturb(commands)
            time.sleep(0.005)
            running = [job for job in running if job.poll() is None]

        for job in jobs:
            self.counts.update(self.judge(job, job.pid in victims))
        for command in commands:
            self.counts["cache_commands"] += 1
            # Status 1 is a report of damage that was done during the command.
            self.counts["failures"] += command.wait(JOB_DEADLINE) not in (0, 1)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--runs", type=int, default=10_240)
    parser.add_argument("--at-once", type=int, default=256)
    parser.add_argument("--minutes", type=float, default=30, help="start no wave after so long")
    parser.add_argument("--under", type=Path, help="a folder on the file system to try")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    start = time.monotonic()
    with tempfile.TemporaryDirectory(prefix="shapejit-soak-", dir=arguments.under) as root:
        soak = Soak(arguments.build.resolve(), Path(root).resolve() / "cache", arguments.seed)
        counts = soak.counts
        while counts["runs"] < arguments.runs and time.monotonic() - start < 60 * arguments.minutes:
            soak.wave(arguments.at_once)
            print(f"{counts['runs']} runs", file=sys.stderr)
    print(json.dumps({**counts, "seconds": round(time.monotonic() - start)}, indent=2))
    return int(counts["runs"] < arguments.runs or counts["wrong_results"] + counts["failures"] > 0)


if __name__ == "__main__":
    sys.exit(main())
