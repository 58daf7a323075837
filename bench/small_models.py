"""Measures saliency, pruning and calibration, for docs/accuracy.md.

Usage: python bench/small_models.py ARCHIVE {planted,channels,faithful,prune,calibration}
"""

import argparse
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

import shapejit

METHODS = {"rdst": shapejit.RDSTClassifier, "pooled": shapejit.PooledShapeletClassifier}
Split = tuple[Any, Any, Any, Any]


def problems(archive: Path) -> Iterator[Split]:
    """The original splits, with at most 600 test series."""
    for folder in sorted(archive.iterdir()):
        (X, y), (X_test, y_test) = (
            shapejit.load_dataset(next(folder.glob(f"*_{part}.*"))) for part in ("TRAIN", "TEST")
        )
        some = np.random.default_rng(0).permutation(len(y_test))[:600]
        yield X, y, X_test[some], y_test[some]


def seconds_of(work: Callable[..., object], *arguments: object) -> float:
    start = time.process_time()
    work(*arguments)
    return time.process_time() - start


def plant(seed: int, count: int, height: float, walks: bool, channels: int = 1) -> tuple[Any, ...]:
    """Every second series has a sine of 30 points in one channel, among 300 points of noise."""
    random = np.random.default_rng(seed)
    X = random.normal(size=(count, channels, 300))
    X = 0.3 * X.cumsum(axis=2) if walks else X
    y, starts = np.arange(count) % 2, random.integers(0, 270, count)
    for x, start in zip(X[1::2], starts[1::2], strict=True):
        x[-1, start : start + 30] += height * np.sin(np.linspace(0, 2 * np.pi, 30))
    return X, y, starts


def planted(_: Path, method: Any) -> str:
    shares = []
    for height, walks in ((3, False), (2, False), (1.5, True)):
        hits: list[bool] = []
        for seed in range(5):
            model = method(random_state=seed).fit(*plant(seed, 60, height, walks)[:2])
            X, _y, starts = plant(100 + seed, 60, height, walks)
            for amounts, start in zip(model.saliency(X[1::2], 1), starts[1::2], strict=True):
                peak = np.convolve(amounts[0], np.ones(15), "same").argmax()
                hits.append(start <= peak < start + 30)
        shares.append(np.mean(hits))
    return f"the peak is in the pattern: {np.round(shares, 2)}, mean {np.mean(shares):.3f}"


def channels(_: Path, method: Any) -> str:
    first = 0
    for seed in range(20):
        model = method(random_state=seed).fit(*plant(seed, 60, 3, False, 8)[:2])
        first += model.channel_importance(plant(100 + seed, 40, 3, False, 8)[0]).argmax() == 7
    return f"the informative channel is first for {first} of 20 seeds"


def scores_of(model: Any, X: Any, classes: NDArray[np.intp]) -> Any:
    scores = model.decision_function(X)
    return (scores if scores.ndim == 2 else np.c_[-scores, scores])[np.arange(len(X)), classes]


def straightened(X: Any, starts: Any, width: int) -> Any:
    X = X.copy()
    for x, start in zip(X[:, 0], starts, strict=True):
        x[start : start + width] = np.linspace(x[start], x[start + width - 1], width)
    return X


def faithful(archive: Path, method: Any) -> str:
    wins, costs = [], []
    for X, y, X_test, _ in problems(archive):
        model, X_test = method(random_state=0).fit(X, y), X_test[:60]
        width, random = max(X.shape[2] // 10, 3), np.random.default_rng(0)
        classes = np.searchsorted(model.classes_, model.predict(X_test))
        top = [np.convolve(m[0], np.ones(width), "valid").argmax() for m in model.saliency(X_test)]
        anywhere = random.integers(0, X.shape[2] - width + 1, (3, len(X_test)))
        after = [
            scores_of(model, straightened(X_test, s, width), classes) for s in (top, *anywhere)
        ]
        wins.append(after[0].mean() < np.mean(after[1:]))
        costs.append(seconds_of(model.saliency, X_test) / seconds_of(model.predict, X_test))
    cost = f"{np.median(costs):.1f} predictions, at most {max(costs):.1f}"
    return f"faithful on {sum(wins)} of {len(wins)} problems; it costs {cost}"


def calibration_error(model: Any, X: Any, y: Any) -> float:
    """The expected calibration error, in ten bins of equal width."""
    chances = model.predict_proba(X)
    gaps = chances.max(axis=1) - (model.classes_[chances.argmax(axis=1)] == y)
    bins = np.minimum(chances.max(axis=1) * 10, 9).astype(int)
    return float(np.abs(np.bincount(bins, gaps)).sum() / len(y))


def prune(archive: Path, method: Any) -> str:
    rows, costs = [], []
    for X, y, X_test, y_test in problems(archive):
        full = method(random_state=0).fit(X, y)
        start = time.process_time()
        models = [full, full.prune(X, y, 100)]
        seconds, many = time.process_time() - start, np.arange(1200) % len(y)
        noisy = X[many] + np.random.default_rng(0).normal(0, 0.01, X[many].shape)
        costs.append(seconds / seconds_of(method(random_state=0).fit, noisy, y[many]))
        models.append(full.prune(X, y, 30))
        rows.append(
            [(m.score(X_test, y_test), calibration_error(m, X_test, y_test)) for m in models]
        )
    accuracy, error = np.mean(rows, axis=0).T.round(4)
    cost = f"{np.median(costs):.1f} fits, at most {max(costs):.1f}"
    return f"all, 100, 30: accuracy {accuracy}, calibration error {error}; it costs {cost}"


def calibration(archive: Path, method: Any) -> str:
    errors = [
        calibration_error(method(random_state=0).fit(*p[:2]), *p[2:]) for p in problems(archive)
    ]
    return f"calibration error {np.mean(errors):.4f}"


def main() -> None:
    measures = {f.__name__: f for f in (planted, channels, faithful, prune, calibration)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("measure", choices=measures)
    parser.add_argument("--methods", default="rdst,pooled", help="also: ensemble")
    arguments = parser.parse_args()
    for name in arguments.methods.split(","):
        method = METHODS.get(name, shapejit.RDSTEnsembleClassifier)
        print(f"{name}: {measures[arguments.measure](arguments.archive, method)}", flush=True)


if __name__ == "__main__":
    main()
