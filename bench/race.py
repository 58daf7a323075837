"""Times contenders in turns, each in a process of its own, on one thread and warm.

    python bench/race.py DATA --measure whole minirocket rdst pooled
    python bench/race.py DATA --measure transform rdst@OLD/build/python rdst

A contender is a method, and after an @ the folder of another build's package. Each ratio says how
many times as fast as the first one a contender is, and is the median over the rounds.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import shapejit

SPEED_SET = (
    "GunPoint,ArrowHead,OSULeaf,ACSF1,Computers,FaceAll,ECG200,Herring,ItalyPowerDemand,"
    "BasicMotions"
)
TRANSFORMS = {"rdst": "RandomDilatedShapeletTransform", "pooled": "PooledShapeletTransform"}
CLASSIFIERS = {
    "stacked": "StackedShapeletClassifier",
    "rdst": "RDSTClassifier",
    "pooled": "PooledShapeletClassifier",
}


def work_for(method: str, measure: str, path: str, options: dict[str, Any]) -> Callable[[], Any]:
    """The call to time."""
    X, y, X_test = np.load(path).values()
    if measure == "transform":
        fitted = getattr(shapejit, TRANSFORMS[method])(random_state=0, **options).fit(X, y)
        return lambda: fitted.transform(X_test[:200])
    if method == "minirocket":
        from aeon.classification.convolution_based import MiniRocketClassifier

        model = MiniRocketClassifier(random_state=0)
    else:
        model = getattr(shapejit, CLASSIFIERS[method])(random_state=0, **options)
    if measure == "fit":
        return lambda: model.fit(X, y)
    return lambda: model.fit(X, y).predict(X_test)


def serve(method: str, measure: str, options: str) -> None:
    """Answer each path on standard input with the seconds of one call."""
    known, work = "", None
    for path in map(str.strip, sys.stdin):
        if work is None or path != known:
            work = work_for(method, measure, path, json.loads(options))
            if not known:
                work()
        known, start, calls = path, time.perf_counter(), 0
        while time.perf_counter() - start < 0.15:
            work()
            calls += 1
        print((time.perf_counter() - start) / calls, flush=True)


def start(contender: str, arguments: argparse.Namespace) -> "subprocess.Popen[str]":
    """A pinned core type would slow every contender's BLAS."""
    method, _, package = contender.partition("@")
    variables = {k: v for k, v in os.environ.items() if not k.startswith("OPENBLAS_")}
    variables |= {f"{name}_NUM_THREADS": "1" for name in ("OMP", "OPENBLAS", "NUMBA")}
    variables |= {"PYTHONPATH": package} if package else {}
    command = [sys.executable, __file__, "--serve", method, arguments.measure, arguments.options]
    pipe = subprocess.PIPE
    return subprocess.Popen(command, env=variables, stdin=pipe, stdout=pipe, text=True)


def load(data: Path, name: str) -> tuple[Any, Any, Any]:
    """A name such as 1000x128x1 is a generated problem: series, points and channels."""
    if name[0].isdigit():
        count, length, channels = map(int, name.split("x"))
        X, y = shapejit.generate_cbf(count, length, channels, 0)
        return X, y, shapejit.generate_cbf(min(count, 200), length, channels, 1)[0]
    if archives := sorted(data.rglob(f"{name}_*.npz")):
        test, train = map(np.load, archives)
        return train["X"], train["y"], test["X"]
    parts = (min(data.rglob(f"{name}_{part}.ts*")) for part in ("TRAIN", "TEST"))
    train, test = map(shapejit.load_dataset, parts)
    return *train, test[0]


def ask(process: "subprocess.Popen[str]", path: str) -> float:
    assert process.stdin is not None
    assert process.stdout is not None
    print(path, file=process.stdin, flush=True)
    return float(process.stdout.readline())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("contenders", nargs="+")
    parser.add_argument("--measure", choices=["transform", "fit", "whole"], default="whole")
    parser.add_argument("--datasets", default=SPEED_SET)
    parser.add_argument("--options", default="{}", help="shapejit's keywords, as JSON")
    parser.add_argument("--rounds", type=int, default=3)
    arguments = parser.parse_args()
    # The cores of a shared machine differ in speed, so all take turns on one.
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    processes = [start(contender, arguments) for contender in arguments.contenders]
    table = []
    with tempfile.TemporaryDirectory() as folder:
        for name in arguments.datasets.split(","):
            path = f"{folder}/{name}.npz"
            np.savez(path, *load(arguments.data, name))
            times = np.array([[ask(p, path) for p in processes] for _ in range(arguments.rounds)])
            table.append(np.median(times[:, :1] / times, axis=0))
            cells = zip(np.median(times, axis=0), table[-1], strict=True)
            print(f"{name:32}", *(f"{t:9.4f} s {r:5.2f}x" for t, r in cells), flush=True)
    means = (statistics.geometric_mean(column) for column in np.transpose(table))
    print(f"{'Geometric mean':32}", *(f"{mean:17.2f}x" for mean in means))
    for process in processes:
        process.communicate()


if __name__ == "__main__":
    serve(*sys.argv[2:]) if sys.argv[1:2] == ["--serve"] else main()
