"""What several test files share."""

import platform

import numpy as np
import pytest

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86-64 CPUs")


def outputs(model, X):
    """The most detailed answer that a model of any kind gives."""
    for name in ("transform", "predict_proba", "predict"):
        if hasattr(model, name):
            return getattr(model, name)(X)
    raise TypeError(model)


def plain_profile(shapelet, series, wrap=False):
    """A distance profile by its definition, for series without flat windows."""
    length = series.shape[1]
    starts = np.arange(length if wrap else length - shapelet.span + 1)
    points = (starts[:, None] + shapelet.dilation * np.arange(shapelet.length)) % length
    windows = series[list(shapelet.channels)][:, points]
    if shapelet.normalized:
        windows = windows - windows.mean(axis=2, keepdims=True)
        windows /= windows.std(axis=2, keepdims=True)
    return np.abs(windows - shapelet.values[:, None]).sum(axis=(0, 2))


def write_table(path, X, y):
    """Univariate series as a UCR table."""
    rows = (
        "\t".join([str(label), *map(repr, x[0].tolist())]) for x, label in zip(X, y, strict=True)
    )
    path.write_text("\n".join(rows) + "\n")
    return path


def statistics_of(model):
    is_pooled = type(model).__name__.startswith("Pooled")
    return ["distance", "shortfall"] if is_pooled else ["distance", "position", "count"]
