"""Brings series into the form that the library reads, copying only where it must.

The library checks the values themselves, and brings the series to the model's schema.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _core, _frames
from shapejit._recorded import Schema, described, schema_of

# C-ordered float32 or float64: one 3-D array, or a list of (channels, length) arrays.
Batch: TypeAlias = NDArray[Any] | list[NDArray[Any]]

_SHAPES = "(n_series, length) or (n_series, n_channels, length)"


class _SparseInputError(ValueError, TypeError):
    """scikit-learn 1.6 knows a refusal of sparse data by its being a TypeError."""


def as_batch(X: Any, names: Sequence[str] = (), missing: str = "error") -> Batch:
    """Convert any supported collection of series. Frames keep only the channels in `names`."""
    if missing not in ("error", "interpolate"):
        _checks.reject("missing", '"error" or "interpolate"', missing)
    batch = _converted(X, names)
    if (
        isinstance(batch, np.ndarray)
        and not np.isnan(batch[..., -1] if missing == "error" else batch).any()
    ):
        return batch
    series = [described(_without_gaps(x, missing, i), schema_of(x)) for i, x in enumerate(batch)]
    is_ragged = isinstance(batch, list) or len({x.shape for x in series}) > 1
    return series if is_ragged else described(np.array(series), schema_of(batch))


def shaped_like(X: Any, series: list[NDArray[Any]]) -> Any:
    """Arrays of shape (channels, length), one for each series of X, in the form of X."""
    if (
        getattr(X, "ndim", 0) in (2, 3)
        and not _frames.is_long_form(X)
        and np.ndim(np.asarray(X).flat[0]) == 0
    ):
        padded = np.zeros((len(series), len(series[0]), X.shape[-1]))
        for row, x in zip(padded, series, strict=True):
            row[:, : x.shape[1]] = x
        return padded.reshape(X.shape)
    if isinstance(X, (list, tuple)):
        series = [
            x.T if _frames.has_time_in_rows(given) else x[0] if np.ndim(given) == 1 else x
            for x, given in zip(series, X, strict=True)
        ]
    return np.array(series) if len({x.shape for x in series}) == 1 else series


def _without_gaps(x: NDArray[Any], missing: str, index: int) -> NDArray[Any]:
    """The library refuses what NaN is left."""
    if not np.isnan(x[:, -1] if missing == "error" else x).any():
        return x
    if missing == "error":
        used = np.flatnonzero(~np.isnan(x).all(axis=0))
        return np.ascontiguousarray(x[:, : used[-1] + 1]) if len(used) else x
    try:
        return _core.without_gaps(x).reshape(len(x), -1).astype(x.dtype, copy=False)
    except ValueError as error:
        raise ValueError(f"X[{index}]: {error}") from None


def _converted(X: Any, names: Sequence[str]) -> Batch:
    if _frames.is_long_form(X):
        frames = _frames.split_long_form(X)
        return [_from_rows(frame, f"X[{i}]", names) for i, frame in enumerate(frames)]
    schema = schema_of(X) if getattr(X, "ndim", 0) == 3 else None
    if type(X) is not np.ndarray:
        _frames.check_points(X)
        if points := _frames.column_names(X):
            schema = Schema(point_names=points)
        X = _unwrap_collection(X)
        if isinstance(X, list):
            return _from_items(X, names)
    if X.dtype == object and X.size > 0 and X.ndim in (1, 2) and np.ndim(X.flat[0]) > 0:
        if X.ndim == 1:
            return _from_items(X, names)
        schema = schema and Schema(channel_names=schema.point_names)
        cells = [[_frames.series_in_time_order(cell) for cell in channels] for channels in X]
        return [described(x, schema) for x in _from_items(cells)]
    if X.ndim not in (2, 3) and X.shape != (0,):
        hint = ". Reshape your data with X[np.newaxis] if it is one series" if X.ndim == 1 else ""
        raise ValueError(f"X must have the shape {_SHAPES}, not {X.shape}{hint}")
    if X.size == 0:
        lacking = "series" if len(X) == 0 else "feature(s)"
        raise ValueError(
            f"X is empty: it has 0 {lacking} (shape={X.shape}) while a minimum of 1 is required."
        )
    values = _as_floats(X, "X")
    return described(values if values.ndim == 3 else values[:, np.newaxis], schema)


def as_single(x: Any, name: str = "x", names: Sequence[str] = ()) -> NDArray[Any]:
    """Convert one series, to the shape (channels, length)."""
    if _frames.has_time_in_rows(x):
        return _from_rows(x, name, names)
    values = _as_floats(_unwrap(_frames.series_in_time_order(x), name), name)
    if values.ndim == 3 and len(values) == 1:
        values = values[0]
    if values.ndim not in (1, 2):
        raise ValueError(
            f"{name} must have the shape (length,) or (n_channels, length), not {values.shape}"
        )
    if values.size == 0:
        raise ValueError(f"{name} is empty: its shape is {values.shape}")
    return described(np.atleast_2d(values), schema_of(x))


def _from_rows(frame: Any, name: str, names: Sequence[str]) -> NDArray[Any]:
    frame, step = _frames.in_time_order(frame, names, name)
    schema = Schema(_frames.column_names(frame), time_step=step)
    return described(_as_floats(_unwrap(frame, name).T, name), schema)


def _unwrap_collection(X: Any) -> Batch:
    if hasattr(X, "toarray"):
        raise _SparseInputError("X is a sparse matrix: pass dense series, such as X.toarray()")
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
    if values.dtype == object and (
        _frames.is_pandas(x, "DataFrame") or _frames.is_pandas(x, "Series")
    ):
        # pandas.NA is no number; as NaN it gets the same error as any other missing value.
        return np.where(x.isna(), np.nan, values)
    return values


def _from_items(items: Iterable[Any], names: Sequence[str] = ()) -> list[NDArray[Any]]:
    return [as_single(item, f"X[{i}]", names) for i, item in enumerate(items)]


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
