#!/usr/bin/env python3
"""Times a small whole job on a cold and a warm kernel cache, with the index free and locked.

The cases are interleaved, and each figure is a median of wall-clock times.
"""

import argparse
import json
import sqlite3
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from contextlib import closing
from pathlib import Path


def run(program: Path, root: Path, *arguments: str) -> bytes:
    environment = {"SHAPEJIT_CACHE_DIR": str(root / "cache")}
    return subprocess.check_output([str(program), *arguments], cwd=root, env=environment)


def time_job(program: Path, root: Path, cold: bool, locked: bool) -> float:
    if cold:
        run(program, root, "cache", "clear")
    with closing(sqlite3.connect(root / "cache/index.sqlite", isolation_level=None)) as holder:
        if locked:
            holder.execute("BEGIN EXCLUSIVE")
        start = time.perf_counter()
        job = [
            "evaluate",
            "data.ts",
            "data.ts",
            "--method",
            "rdst",
            "--max-shapelets",
            "1000",
            "--threads",
            "1",
        ]
        report = json.loads(run(program, root, *job, "--json"))
        seconds = time.perf_counter() - start
    if (report["kernels_compiled"] > 0) != cold:
        raise RuntimeError(f"the cache was not {'cold' if cold else 'warm'}: {report}")
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--build", type=Path, default=Path(__file__).parents[1] / "build")
    parser.add_argument("--rounds", type=int, default=15)
    arguments = parser.parse_args()
    program = arguments.build.resolve() / "shapejit"

    times: dict[tuple[bool, bool], list[float]] = defaultdict(list)
    with tempfile.TemporaryDirectory(prefix="shapejit-start-") as name:
        root = Path(name)
        run(program, root, "generate", "-o", "data.ts")
        run(program, root, "warmup", "--method", "rdst")
        for _ in range(arguments.rounds):
            for case in ((True, False), (False, False), (True, True), (False, True)):
                times[case].append(time_job(program, root, *case))

    median = {case: statistics.median(values) for case, values in times.items()}
    for cold in (True, False):
        free, locked = median[cold, False], median[cold, True]
        print(f"{'cold' if cold else 'warm'}: {free:.3f} s, index locked: {locked - free:+.3f} s")
    print(f"cold / warm: {median[True, False] / median[False, False]:.1f}")


if __name__ == "__main__":
    main()
