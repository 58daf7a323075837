"""Interleaves shapejit with its peers on the speed set, and writes the times as JSON."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy as np

import shapejit

SPEED_SET = [
    *("GunPoint", "ArrowHead", "OSULeaf", "ACSF1", "Computers", "FaceAll", "ECG200", "Herring"),
    *("ItalyPowerDemand", "BasicMotions"),
]
OURS = ["float64", "float32", "int16"]
RIVAL = "aeon 1.5.0"
OTHER_RDST = ["newest aeon", "convst"]
MEASURES = {
    "transform": [*OURS, RIVAL, *OTHER_RDST],
    "sampling": ["float64", RIVAL, "newest aeon"],
    "end_to_end": ["float64", RIVAL, *OTHER_RDST, "MiniRocket"],
    "single_series": ["float64", RIVAL, *OTHER_RDST],
}
ROUNDS = 3
# No further round of a measure starts on a data set once it has taken this long.
ROUND_BUDGET_SECONDS = 20
TRANSFORM_SAMPLE = 24
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMBA_NUM_THREADS"), "1")
CONTENDERS = Path(__file__).with_name("contenders.py")


class Worker:
    def __init__(self, python: Path, name: str, threads: dict[str, str]) -> None:
        self.process = subprocess.Popen(
            [python, "-W", "ignore", CONTENDERS, name],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            env=os.environ | threads,
        )

    def send(self, *request: Any) -> "Worker":
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return self

    def answer(self) -> dict[str, Any]:
        line = self.process.stdout.readline() if self.process.stdout else ""
        if not line:
            sys.exit(f"{self.process.args!r} failed")
        return dict(json.loads(line))


def files_of(folder: Path, name: str) -> list[Path]:
    found = next(folder.rglob(f"{name}_TRAIN.ts"), None)
    if found is None:
        sys.exit(f"there is no {name}_TRAIN.ts under {folder}")
    return [found, found.with_name(f"{name}_TEST.ts")]


def share_data(files: list[Path], path: Path) -> str:
    """Write a problem and one set of shapelets in a form that every environment can read."""
    (X_train, y_train), (X_test, y_test) = map(shapejit.load_dataset, files)
    fitted = shapejit.RandomDilatedShapeletTransform(random_state=0).fit(X_train, y_train)
    shapelets = list(fitted.shapelets_)
    sample = np.linspace(0, len(X_test) - 1, TRANSFORM_SAMPLE).astype(int)
    np.savez(
        path,
        X_train=X_train,
        y_train=np.asarray(y_train, dtype=str),
        X_test=X_test,
        y_test=np.asarray(y_test, dtype=str),
        X_sample=np.asarray(X_test)[sample],
        values=[s.values for s in shapelets],
        dilations=[s.dilation for s in shapelets],
        thresholds=[s.threshold for s in shapelets],
        normalized=[s.normalized for s in shapelets],
        least_distances=fitted.transform(X_test[:1])[0, ::3],
    )
    return str(path)


def interleave(workers: dict[str, Worker], measure: str, path: str) -> dict[str, list[Any]]:
    names = [name for name in MEASURES[measure] if name in workers]
    answers: dict[str, list[Any]] = {name: [] for name in names}
    start = time.perf_counter()
    for _ in range(ROUNDS):
        for name in names:
            answers[name].append(workers[name].send(measure, path).answer())
        if time.perf_counter() - start > ROUND_BUDGET_SECONDS:
            break
    return answers


def thread_efficiency(pair: list[Worker], path: str) -> list[float]:
    """The throughput of two threads, as a share of that of two processes side by side."""
    shares = []
    for worker in pair:
        worker.send("warm_up", path).answer()
    for _ in range(ROUNDS):
        both = [worker.send("threads", path, 1) for worker in pair]
        apart = sum(1 / worker.answer()["seconds"] for worker in both)
        shares.append(1 / pair[0].send("threads", path, 2).answer()["seconds"] / apart)
    return shares


def first_runs(program: Path, python: Path, files: list[Path], path: str) -> dict[str, float]:
    """Whole processes on one problem, with empty caches."""
    seconds = {}
    for name, command in {
        "float64": [program, "evaluate", *files, "--method", "rdst"],
        RIVAL: [python, "-W", "ignore", CONTENDERS, RIVAL, path],
    }.items():
        with tempfile.TemporaryDirectory() as empty:
            caches = {"SHAPEJIT_CACHE_DIR": empty, "NUMBA_CACHE_DIR": empty}
            start = time.perf_counter()
            environment = os.environ | ONE_THREAD | caches
            subprocess.run(
                list(map(str, command)), env=environment, check=True, capture_output=True
            )
            seconds[name] = time.perf_counter() - start
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder that holds NAME/NAME_TRAIN.ts somewhere")
    parser.add_argument("--build", type=Path, required=True)
    parser.add_argument("--datasets", type=lambda text: text.split(","), default=SPEED_SET)
    parser.add_argument("--only-aeon", action="store_true", help=f"compare with {RIVAL} alone")
    parser.add_argument("--no-first-run", action="store_true", help="skip the runs with no cache")
    options = parser.parse_args()

    folder, own_python = options.build / "speed", Path(sys.executable)
    pythons = dict.fromkeys([*OURS, RIVAL], own_python)
    if not options.only_aeon:
        pythons["MiniRocket"] = own_python
        pythons["newest aeon"] = folder / "aeon/bin/python"
        pythons["convst"] = folder / "convst/bin/python"
    workers = {name: Worker(python, name, ONE_THREAD) for name, python in pythons.items()}
    pair = [Worker(own_python, "float64", {"OPENBLAS_NUM_THREADS": "1"}) for _ in range(2)]

    results: dict[str, Any] = {"datasets": {}, "versions": {}}
    for name in options.datasets:
        print(name, file=sys.stderr)
        files = files_of(options.data, name)
        path = share_data(files, folder / f"{name}.npz")
        for worker in workers.values():
            worker.send("warm_up", path)
        for contender, worker in workers.items():
            results["versions"][contender] = worker.answer()["version"]
        with np.load(path) as data:
            _, channels, length = data["values"].shape
            windows = data["X_sample"].shape[2] - (length - 1) * data["dilations"].astype(int)
            terms = int(windows.sum()) * channels * length * TRANSFORM_SAMPLE
        results["datasets"][name] = {
            **{measure: interleave(workers, measure, path) for measure in MEASURES},
            "two_threads": thread_efficiency(pair, path),
            "terms": terms,
        }
        if "first_run" not in results and not options.no_first_run:
            seconds = first_runs(options.build / "shapejit", own_python, files, path)
            results["first_run"] = {"dataset": name, **seconds}
        (folder / "results.json").write_text(json.dumps(results, indent=1))


if __name__ == "__main__":
    main()
