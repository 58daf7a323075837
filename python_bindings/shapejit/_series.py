"""Brings series into the form that the library reads, copying only where it must.

The library checks the values themselves, and that the channels agree.
"""

import sys
from collections.abc import Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

# C-ordered float32 or float64: one 3-D array, or a list of (channels, length) arrays.
Batch: TypeAlias = NDArray[Any] | list[NDArray[Any]]

_SHAPES = "(n_series, length) or (n_series, n_channels, length)"


def as_batch(X: Any) -> Batch:
    """Convert any supported collection of series."""
    if type(X) is not np.ndarray:
        X = _unwrap_collection(X)
        if isinstance(X, list):
            return _from_items(X)
    if X.dtype == object and X.size > 0 and X.ndim in (1, 2) and np.ndim(X.flat[0]) > 0:
        return _from_items(X if X.ndim == 1 else [list(channels) for channels in X])
    if X.ndim not in (2, 3) and X.shape != (0,):
        hint = ". Reshape your data with X[np.newaxis] if it is one series" if X.ndim == 1 else ""
        raise ValueError(f"X must have the shape {_SHAPES}, not {X.shape}{hint}")
    if X.size == 0:
        lacking = "series" if len(X) == 0 else "feature(s)"
        raise ValueError(
            f"X is empty: it has 0 {lacking} (shape={X.shape}) while a minimum of 1 is required."
        )
    values = _as_floats(X, "X")
    return values if values.ndim == 3 else values[:, np.newaxis]


def as_single(x: Any, name: str = "x") -> NDArray[Any]:
    """Convert one series, to the shape (channels, length)."""
    values = _as_floats(_unwrap(x, name), name)
    if values.ndim == 3 and len(values) == 1:
        values = values[0]
    if values.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (length,) or (n_channels, length), not {values.shape}"
        )
    if values.size == 0:
        raise ValueError(f"{name} is empty: its shape is {values.shape}")
    return np.atleast_2d(values)


def _is_pandas(value: object, kind: str) -> bool:
    # A caller who has a DataFrame has imported pandas, so the package need not.
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def _unwrap_collection(X: Any) -> Batch:
    if hasattr(X, "toarray"):
        raise ValueError("X is a sparse matrix: pass dense series, such as X.toarray()")
    if _is_pandas(X, "DataFrame") and X.index.nlevels == 2:
        # The long form: a row for each series and time, and a column for each channel.
        return [rows.T for _, rows in X.groupby(level=0, sort=False, observed=True)]
    if not hasattr(X, "__array__"):
        if isinstance(X, (str, bytes, Mapping)) or not isinstance(X, Iterable):
            raise ValueError(f"X must be an array or a list of series, not {type(X).__name__}")
        items = list(X)
        return items if items and not np.isscalar(items[0]) else np.asarray(items)
    return _unwrap(X, "X")


def _unwrap(x: Any, name: str) -> NDArray[Any]:
    if isinstance(x, np.ma.MaskedArray) and np.ma.is_masked(x):
        place = np.argwhere(x.mask)[0].tolist()
        raise ValueError(f"{name}{place} is masked, but missing values are not supported")
    try:
        values = np.asarray(x)
    except ValueError as error:
        raise ValueError(f"the channels of {name} differ in length") from error
    if values.dtype == object and (_is_pandas(x, "DataFrame") or _is_pandas(x, "Series")):
        # pandas.NA is no number; as NaN it gets the same error as any other missing value.
        return np.where(x.isna(), np.nan, values)
    return values


def _from_items(items: Iterable[Any]) -> list[NDArray[Any]]:
    return [as_single(item, f"X[{i}]") for i, item in enumerate(items)]


def _as_floats(values: NDArray[Any], name: str) -> NDArray[Any]:
    dtype, flags = values.dtype, values.flags
    if dtype.char in "df" and dtype.isnative and flags.c_contiguous and flags.aligned:
        return values
    if dtype.kind == "c":
        raise ValueError(f"Complex data not supported: {name} has the type {dtype}")
    if dtype.kind not in "fiubO":
        raise ValueError(f"{name} must hold numbers, but it has the type {dtype}")
    narrow = dtype.kind == "f" and dtype.itemsize <= 4
    try:
        return np.array(values, dtype=np.float32 if narrow else np.float64, order="C")
    except (ValueError, OverflowError) as error:
        raise ValueError(f"{name} must hold numbers: {error}") from error
