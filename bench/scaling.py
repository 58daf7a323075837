"""Checks that no cost outgrows its work. Each ratio is the median of interleaved rounds.

python bench/scaling.py [terms] [series] [threads]
"""

import statistics
import sys
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from typing import Any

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
    terms = sum(s.values.size * model.distance_profile(i, X[0]).size for i, s in sample_of(model))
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


if __name__ == "__main__":
    checks = {"terms": compare_terms, "series": compare_series, "threads": compare_threads}
    for check in sys.argv[1:] or checks:
        checks[check]()
