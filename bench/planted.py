"""A generated problem that bench/fits.py measures on, and that the Python tests check."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def planted(count: int, seed: int, classes: int = 3) -> tuple[NDArray[Any], NDArray[Any]]:
    """A pattern of 12 points for each class, somewhere in 40 points of noise."""
    random, y = np.random.default_rng(seed), np.arange(count) % classes
    X = random.normal(size=(count, 1, 40))
    patterns = np.random.default_rng(0).normal(size=(classes, 12)).cumsum(1)
    for x, k, at in zip(X, y, random.integers(0, 28, count), strict=True):
        x[0, at : at + 12] += 0.6 * patterns[k]
    return X, y
