"""What several test files share."""

import platform

import numpy as np
import pandas as pd
import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

from planted import planted

x86_only = pytest.mark.skipif(platform.machine() != "x86_64", reason="it names x86-64 CPUs")

# What users may call a class, a group or a channel, and how it must be shown.
_AS_GIVEN = ["</svg><script>f()</script>", "\" id='a' &lt;", "{{ 1 }}", r"$\no{$", "שלום 1", "の"]
ODD_TEXTS = {text: text for text in _AS_GIVEN} | {"\u202eone\ntwo": r"\u202eone\ntwo"}


def as_frames(X, names):
    """Series with named channels, at 50 Hz."""
    times = pd.date_range("2026", periods=X.shape[2], freq="20ms")
    return [pd.DataFrame(x.T, times, names) for x in X]


def outputs(model, X):
    """The most detailed answer that a model of any kind gives."""
    for name in ("transform", "predict_proba", "predict"):
        if hasattr(model, name):
            return getattr(model, name)(X)
    raise TypeError(model)


def bounded(standardized, bound):
    cut = np.clip(standardized, -bound, bound)
    return cut - cut**3 / (3 * bound**2)


def ridge_inputs(bound=3):
    """What the built-in ridge makes of the features."""
    bounding = FunctionTransformer(bounded, kw_args={"bound": bound})
    return make_pipeline(StandardScaler(), bounding, StandardScaler())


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


def people(count):
    """60 series of each, who has a way of their own with each class; and whose each is."""
    (X, y), random = planted(60 * count, 3), np.random.default_rng(4)
    groups = np.arange(len(y)) // 60
    return X + 1.3 * random.normal(size=(count, 3, 1, 40))[groups, y], y, groups
