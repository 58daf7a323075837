"""Measures fits on data that is not independent or not tame, for docs/real-data.md.

Usage: python bench/fits.py {twins,windows,spikes,offsets,targets,rare,groups}... [--method rdst]

Each line is a mean over the seeds. `groups` needs --field, a folder with watch.csv.gz and
beats_train.npz.
"""

import argparse
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy.signal import lfilter
from sklearn.model_selection import GroupKFold

import shapejit
from planted import planted

Array = NDArray[Any]
Data = tuple[Array, Array]
Figures = dict[str, float]
Lines = Iterator[tuple[str, Figures]]


def waves(count: int, seed: int) -> Data:
    """Two smooth channels in different units, with a faint harmonic that tells the class."""
    random, y = np.random.default_rng(seed), np.arange(count) % 3
    phase = np.arange(96) * random.uniform(0.1, 0.14, (count, 1, 1))
    phase = phase + random.uniform(0, 7, (count, 2, 1))
    drift = lfilter([0.012], [1, -1.7, 0.75], random.normal(size=(count, 2, 96)))
    X = np.sin(phase) + 0.05 * np.sin((2 + y[:, None, None]) * phase) + drift
    return X * [[1], [40]] + [[0], [500]], y


def windows(rows: int, seed: int, step: int) -> Data:
    """Of a log whose noise has another colour every 400 rows."""
    random = np.random.default_rng(seed)
    colours = np.resize([0.3, 0.5, 0.7], rows // 400)
    log = np.hstack(
        [lfilter([(1 - a * a) ** 0.5], [1, -a], random.normal(size=400)) for a in colours]
    )
    starts = random.permutation(np.arange(0, rows - 63, step))
    return np.stack([log[None, s : s + 64] for s in starts]), (starts + 32) // 400 % 3


def heights(count: int, seed: int) -> Data:
    random = np.random.default_rng(seed)
    X, height = random.normal(size=(count, 40)), random.uniform(0, 3, count)
    X[:, 10:22] += 2 * height[:, None] * np.hanning(12)
    return X, height


@dataclass
class Bench:
    method: str
    seed: int
    field: Path

    def classifier(self, **options: Any) -> Any:
        kind = {"pooled": shapejit.PooledShapeletClassifier, "rdst": shapejit.RDSTClassifier}
        return kind[self.method](random_state=self.seed, n_jobs=1, **options)

    def split(self, make: Callable[[int, int], Data], count: int) -> tuple[Data, Data]:
        return make(count, 2 * self.seed + 1), make(1800, 2 * self.seed + 2)

    def with_value(self, X: Array, rows: Array, value: float, run: int = 1) -> Array:
        """In deviations from the mean of the first channel, at a random place of each series."""
        places = np.random.default_rng(self.seed).integers(0, X.shape[2] - run + 1, len(rows))
        changed = X.copy()
        for shift in range(run):
            changed[rows, 0, places + shift] = X[:, 0].mean() + value * X[:, 0].std()
        return changed

    def twins(self) -> Lines:
        for make, count, options in (planted, 1000, {"max_shapelets": 512}), (waves, 150, {}):
            (X, y), test = self.split(make, count)
            random, name = np.random.default_rng(self.seed), make.__name__
            model = self.classifier(**options)
            yield name, scored(model.fit(X, y), *test)
            yield f"{name}, weights of 10,000", scored(model.fit(X, y, np.full(count, 1e4)), *test)
            unit = np.diff(X).std((0, 2))[:, None] / 2**0.5
            for times, noise in (2, 0), (2, 0.01), (5, 0.1):
                rows = random.permutation(np.repeat(np.arange(count), times))
                model.fit(X[rows] + noise * unit * random.normal(size=X[rows].shape), y[rows])
                yield f"{name}, {times} times with noise of {noise}", scored(model, *test)

    def windows(self) -> Lines:
        test, model = windows(120_000, 2 * self.seed + 2, 64), self.classifier(max_shapelets=512)
        for step in 64, 16, 1:
            X, y = windows(19_200, 2 * self.seed + 1, step)
            yield f"windows of 64, step {step}", scored(model.fit(X, y), *test)
            if step > 1:
                model.fit(normalized(X), y)
                yield f"step {step}, each normalized", scored(model, normalized(test[0]), test[1])

    def spikes(self) -> Lines:
        for make in planted, waves:
            (X, y), (Z, truth) = self.split(make, 300)
            model, name, all_rows = self.classifier().fit(X, y), make.__name__, np.arange(len(Z))
            yield name, scored(model, Z, truth)
            for value in 1, 2, 3, 4, 5, 7, 30, -9999:
                spiked = self.with_value(Z, all_rows, value)
                yield f"{name}, {value} in each test series", scored(model, spiked, truth)
            spiked = self.with_value(Z, all_rows, -9999, 3)
            yield f"{name}, a run of three -9999 in each", scored(model, spiked, truth)
            for count, code in (1, 1e6), (15, -9999.0):
                model.fit(self.with_value(X, np.arange(count), code), y)
                yield f"{name}, {count} times {code:g} in training", scored(model, Z, truth)
        (X, y), (Z, truth) = self.split(lambda count, seed: planted(count, seed, 1), 300)
        y, truth = np.arange(len(X)) % 10 == 0, np.arange(len(Z)) % 2 == 0
        model.fit(self.with_value(X, np.flatnonzero(y), 50), y)
        yield (
            "a class of spikes",
            scored(model, self.with_value(Z, np.flatnonzero(truth), 60), truth),
        )

    def offsets(self) -> Lines:
        for make in planted, waves:
            (X, y), (Z, truth) = self.split(make, 300)
            model, unit = self.classifier().fit(X, y), X.std((0, 2))[:, None]
            for offset in 0, 0.5, 1, 2, 4, 10, -1000:
                yield f"{make.__name__}, offset {offset}", scored(model, Z + offset * unit, truth)
            yield f"{make.__name__}, ten times as large", scored(model, 10 * Z, truth)

    def targets(self) -> Lines:
        (X, y), (Z, truth) = self.split(heights, 300)
        random = np.random.default_rng(self.seed)
        kind = {"pooled": shapejit.PooledShapeletRegressor, "rdst": shapejit.RDSTRegressor}
        model = kind[self.method](random_state=self.seed, n_jobs=1)
        clean = y + 0.3 * random.normal(size=len(y))
        cases = {
            "normal errors": (clean, truth),
            "Student's t of 1.5": (y + 0.3 * random.standard_t(1.5, len(y)), truth),
            "Cauchy": (y + 0.3 * random.standard_cauchy(len(y)), truth),
            "one target in 20 is -9999": (np.where(np.arange(len(y)) % 20, clean, -9999), truth),
            "skewed errors": (y + random.lognormal(0, 1, len(y)), truth + np.exp(0.5)),
            "targets that grow exponentially": (np.exp(2 * y), np.exp(2 * truth)),
        }
        for name, (given, right) in cases.items():
            errors = model.fit(X, given).predict(Z) - right
            yield name, {"RMSE": np.sqrt(np.mean(errors**2))}

    def rare(self) -> Lines:
        (X, y), test = self.split(lambda count, seed: planted(count, seed, 5), 6660)
        kept = (y < 3) | (np.arange(len(y)) < 10)
        for solver in "exact", "iterative":
            model = self.classifier(max_shapelets=512, class_weight="balanced", solver=solver)
            yield f"two classes of 2 in 4,000, {solver}", scored(model.fit(X[kept], y[kept]), *test)

    def groups(self) -> Lines:
        beats = np.load(self.field / "beats_train.npz")
        cases = {
            "watch": watch(self.field),
            "heartbeats": (beats["X"].astype(np.float32), beats["y"], beats["patient"]),
        }
        for name, (X, y, groups) in cases.items():
            model, right = self.classifier(), 0
            for train, test in GroupKFold(5).split(X, y, groups):
                model.fit(X[train], y[train], groups=groups[train])
                right += np.sum(model.predict(X[test]) == y[test])
            reported = model.fit(X, y, groups=groups).held_out_accuracy_
            yield name, {"reported": reported, "cross-validated": right / len(y)}


def watch(field: Path) -> tuple[Array, Array, Array]:
    cut = [
        (take.iloc[start : start + 200, :6].to_numpy().T, label, subject)
        for (label, subject, _), take in pd.read_csv(field / "watch.csv.gz").groupby(
            ["label", "subject", "take"]
        )
        for start in range(0, len(take) - 199, 100)
    ]
    X, y, groups = (np.array(column) for column in zip(*cut, strict=True))
    return X, y, groups


def normalized(X: Array) -> Array:
    return np.asarray((X - X.mean(2, keepdims=True)) / X.std(2, keepdims=True))


def scored(model: Any, X: Array, y: Array) -> Figures:
    chances = model.predict_proba(X)
    right = model.classes_[chances.argmax(1)] == y
    return {"accuracy": right.mean(), "confidence": chances.max(1).mean()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "kinds",
        nargs="+",
        choices=["twins", "windows", "spikes", "offsets", "targets", "rare", "groups"],
    )
    parser.add_argument("--method", choices=["pooled", "rdst"], default="pooled")
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--field", type=Path, default=Path())
    arguments = parser.parse_args()
    for kind in arguments.kinds:
        lines: dict[str, list[Figures]] = defaultdict(list)
        for seed in range(arguments.seeds):
            for name, figures in getattr(Bench(arguments.method, seed, arguments.field), kind)():
                lines[name].append(figures)
        for name, runs in lines.items():
            means = (f"{key} {np.mean([run[key] for run in runs]):.3f}" for key in runs[0])
            print(f"{name:44}", *means, sep="  ", flush=True)


if __name__ == "__main__":
    main()
