"""Data sets, read from files or generated."""

import os
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _core


def load_dataset(
    path: str | os.PathLike[str],
    *,
    missing: Literal["error", "interpolate"] = "error",
    label_column: str | int | None = None,
    ignore_columns: Sequence[str | int] | str | int = (),
    header: bool | None = None,
    decimal: Literal["point", "comma"] | None = None,
) -> tuple[Any, Any]:
    """Read a .ts, .arff, UCR or CSV file, whose format is recognized by its content.

    Parameters
    ----------
    path : str or path
        "-" is standard input.
    missing : {"error", "interpolate"}, default="error"
        What to do about a missing value inside a series.
    label_column : str or int, default=None
        For tables and .arff: the column's name, its number counted from 1, "first", "last", or
        "none" if there are no labels. By default it is recognized.
    ignore_columns : list of str or int, default=()
        The names or numbers of columns that are neither labels nor values.
    header : bool, default=None
        Whether a table has a header row. By default it is recognized.
    decimal : {"point", "comma"}, default=None
        A table's decimal mark. By default it is recognized.

    Returns
    -------
    X : array of shape (n_series, n_channels, length)
        If the lengths differ, a list of arrays of shape (n_channels, length).
    y : array or None
        The labels as text, the targets of a regression file as floats, or None.
    """
    if missing not in ("error", "interpolate"):
        _checks.reject("missing", '"error" or "interpolate"', missing)
    if decimal not in (None, "point", "comma"):
        _checks.reject("decimal", '"point", "comma" or None', decimal)
    options = (
        missing == "interpolate",
        "" if label_column is None else _column("label_column", label_column),
        [_column("ignore_columns", c) for c in np.asarray(ignore_columns, dtype=object).flat],
        None if header is None else _checks.flag("header", header),
        None if decimal is None else decimal == "comma",
    )
    if os.fspath(path) != "-":
        os.stat(path)  # A missing file is a FileNotFoundError, as everywhere in Python.
    return _arrange(*_core.read_dataset(path, *options))


def generate_cbf(
    n_series: int, length: int = 128, n_channels: int = 1, random_state: Any = None
) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    """Generate the Cylinder-Bell-Funnel problem (Saito, 1994).

    Returns X of shape (n_series, n_channels, length), and the labels.
    """
    return _arrange(
        *_core.generate_cbf(
            _checks.count("n_series", n_series),
            _checks.count("length", length),
            _checks.count("n_channels", n_channels),
            _checks.seed(random_state),
        )
    )


def _column(name: str, column: object) -> str:
    return column if isinstance(column, str) else str(_checks.count(name, column))


def _arrange(
    values: NDArray[np.float64],
    channels: int,
    lengths: NDArray[np.uint64],
    names: list[str],
    classes: NDArray[np.uint32],
    targets: NDArray[np.float64],
) -> tuple[Any, Any]:
    y = targets if len(targets) else np.array(names)[classes] if names else None
    if np.all(lengths == lengths[0]):
        return values.reshape(len(lengths), channels, -1), y
    ends = np.cumsum(lengths.astype(np.intp)) * channels
    return [series.reshape(channels, -1) for series in np.split(values, ends[:-1])], y
