"""Measures a pruned model of the smartwatch data, and its C on a Cortex-M4, for docs/devices.md.

Usage: python bench/firmware.py WATCH.csv.gz {accuracy,device} [--keep N] [--flash S] [--ram S]
"""

import argparse
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

import shapejit
from cortex_m4 import by_row, emulate, scanned

WINDOW, STEP = 200, 100


def fitted(frame: Any, seed: int, budget: dict[str, Any]) -> tuple[Any, Any]:
    """The full model and the pruned one."""
    X, y, groups = windows_of(frame)
    full = shapejit.PooledShapeletClassifier(random_state=seed).fit(X, y, groups=groups)
    return full, full.prune(X, y, groups=groups, **budget)


def takes_of(frame: Any) -> list[tuple[Any, Any, Any]]:
    """The values, the label and the subject of each."""
    return [
        (take.iloc[:, :6].to_numpy().T, take["label"].iloc[0], take["subject"].iloc[0])
        for _, take in frame.groupby("take")
    ]


def windows_of(frame: Any) -> list[Any]:
    rows = [
        (values[:, start : start + WINDOW], label, subject)
        for values, label, subject in takes_of(frame)
        for start in range(0, values.shape[1] - WINDOW + 1, STEP)
    ]
    return [np.array(column) for column in zip(*rows, strict=True)]


def accuracy(frame: Any, budget: dict[str, Any]) -> None:
    """Each subject in turn, with the next two, is new to the model."""
    subjects, rows = np.unique(frame["subject"]), []
    for turn in range(len(subjects)):
        is_new = frame["subject"].isin(np.roll(subjects, -turn)[:3])
        X, y, _ = windows_of(frame[is_new])
        rows.append([model.score(X, y) for model in fitted(frame[~is_new], turn, budget)])
    full, small = np.transpose(rows)
    print(f"full {full.mean():.3f}, pruned {small.mean():.3f}, by turn {(small - full).round(3)}")


def device(frame: Any, budget: dict[str, Any]) -> None:
    is_new = frame["subject"] > 4
    _, small = fitted(frame[~is_new], 0, budget)
    takes = [values for values, _, _ in takes_of(frame[is_new])]
    windows = sum((take.shape[1] - WINDOW) // STEP + 1 for take in takes)
    print(f"{small.n_shapelets_} shapelets, {windows} windows, at most {small.footprint()}")
    for options in {"step": STEP}, {"step": STEP, "reject": 0.05}:
        with tempfile.TemporaryDirectory() as folder:
            run = emulate(small, takes, Path(folder), (), **options)
        same = by_row(run.events) == by_row(scanned(small, takes, **options))
        print(
            f"{options}: {same.mean():.2%} of {same.size} rows as in scan, {run.ram} bytes of RAM, "
            f"{run.flash} of flash, {run.instructions / windows / 1e6:.2f} M instructions a window"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("measure", choices=["accuracy", "device"])
    parser.add_argument("--keep", type=int, default=100)
    parser.add_argument("--flash")
    parser.add_argument("--ram")
    given = parser.parse_args()
    budget = {"n_shapelets": given.keep, "flash": given.flash, "ram": given.ram}
    (accuracy if given.measure == "accuracy" else device)(pd.read_csv(given.data), budget)


if __name__ == "__main__":
    main()
