"""Checks that no cost outgrows its work. Each ratio is the median of interleaved rounds.

python bench/scaling.py [terms] [series] [threads] [classes] [tools] [million]
"""

import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import shapejit

ROUNDS = 5
Work = Callable[[], Any]
# Series, points and channels.
TENFOLD = [
    ((20, 1_280, 1), (4, 12_800, 1)),
    ((4, 10_000, 1), (2, 100_000, 1)),
    ((6, 100, 100), (3, 100, 1_000)),
]
# With three classes and default options, the last count before each change of method.
CROSSOVERS = {"RDSTClassifier": [160, 868, 2_535], "PooledShapeletClassifier": [160, 899, 2_303]}


def seconds(work: Work) -> float:
    """For each call, over half a second or more, so that two processes overlap."""
    start, calls = time.perf_counter(), 0
    while time.perf_counter() - start < 0.5:
        work()
        calls += 1
    return (time.perf_counter() - start) / calls


def ratio(first: Work, second: Work, rounds: int = ROUNDS) -> float:
    """How many times as long the second takes."""
    first(), second()
    return statistics.median(1 / seconds(first) * seconds(second) for _ in range(rounds))


def transform_of(name: str, shape: tuple[int, int, int]) -> tuple[Work, int]:
    """The call, and its number of terms."""
    X, y = shapejit.generate_cbf(*shape, 0)
    model = getattr(shapejit, name)(random_state=0, n_jobs=1).fit(X, y)
    terms = sum(
        s.values.size * model.distance_profile(i, X[0]).size // s.stride
        for i, s in sample_of(model)
    )
    return partial(model.transform, X), terms * len(X)


def sample_of(model: Any) -> list[tuple[int, Any]]:
    """The same number from every model, evenly spread."""
    count = len(model.shapelets_)
    return [(i, model.shapelets_[i]) for i in (k * count // 500 for k in range(500))]


def fit_of(name: str, count: int, n_jobs: int = 1) -> Work:
    model = getattr(shapejit, name)(random_state=0, n_jobs=n_jobs)
    return partial(model.fit, *shapejit.generate_cbf(count, 128, 1, 0))


def compare_terms() -> None:
    for name in ("RandomDilatedShapeletTransform", "PooledShapeletTransform"):
        for shapes in TENFOLD:
            (small, few), (large, many) = (transform_of(name, shape) for shape in shapes)
            print(f"{name} {shapes}: {ratio(small, large) * few / many:.2f}x for each term")


def compare_series() -> None:
    for name, counts in CROSSOVERS.items():
        for count in counts:
            growth = ratio(fit_of(name, count), fit_of(name, count + 1), 3)
            print(f"{name}, one more than {count} series: {growth:.2f}x")


def compare_threads() -> None:
    with ProcessPoolExecutor(2, get_context("spawn")) as pool:
        for name in CROSSOVERS:
            for count in (100, 1_000, 3_000):
                shares = []
                for _ in range(ROUNDS):
                    apart = sum(1 / t for t in pool.map(seconds, [fit_of(name, count)] * 2))
                    shares.append(1 / seconds(fit_of(name, count, 2)) / apart)
                share = statistics.median(shares)
                print(f"{name}, {count} series: two threads have {share:.0%} of two processes")


def compare_classes() -> None:
    X = np.random.default_rng(0).normal(size=(2_000, 1, 128))
    for classes in (10, 1_000):
        y = np.arange(len(X)) % classes
        model = shapejit.PooledShapeletClassifier(random_state=0).fit(X + X[y], y)
        with tempfile.TemporaryDirectory() as folder:
            model.save(path := Path(folder, "model"))
            size, loading = path.stat().st_size, seconds(partial(shapejit.load, path))
        one = statistics.median(seconds(partial(model.predict, X[:1])) for _ in range(ROUNDS))
        print(
            f"{classes} classes: {size / 1e6:.1f} MB, {loading:.3f} s to load, {one * 1e3:.2f} ms"
        )


def compare_tools() -> None:
    def importance_of(channels: int) -> Work:
        X, y = shapejit.generate_cbf(200, 128, channels, 0)
        model = shapejit.PooledShapeletClassifier(random_state=0).fit(X, y)
        return partial(model.channel_importance, X)

    growth = ratio(importance_of(10), importance_of(100))
    print(f"channel_importance, from 10 to 100 channels: {growth:.2f}x")
    X, y = shapejit.generate_cbf(30, 10_000, 1, 0)
    model = shapejit.PooledShapeletClassifier(random_state=0)
    fits = ratio(partial(model.fit, X, y), partial(model.prune, X, y, 100))
    print(f"prune, on 30 series of 10,000 points: {fits:.1f} fits")


def compare_million() -> None:
    """One round, in CPU time. The noise keeps the classes from being told apart at once."""

    def noisy(count: int, seed: int) -> tuple[Any, Any]:
        X, y = shapejit.generate_cbf(count, 64, 1, seed)
        return X + np.random.default_rng(seed).normal(scale=2, size=X.shape), y

    for count in (100_000, 1_000_000):
        model = shapejit.PooledShapeletClassifier(random_state=0, memory_limit="4G")
        train, start = noisy(count, 0), time.process_time()
        model.fit(*train)
        taken = time.process_time() - start
        print(f"{count} series: {taken:.0f} s, accuracy {model.score(*noisy(20_000, 1)):.4f}")


if __name__ == "__main__":
    checks = {
        "terms": compare_terms,
        "series": compare_series,
        "threads": compare_threads,
        "classes": compare_classes,
        "tools": compare_tools,
        "million": compare_million,
    }
    for check in sys.argv[1:] or checks:
        checks[check]()
