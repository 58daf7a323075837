"""The options of reading and their sources, as the library takes them."""

import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import timedelta
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np

from shapejit import _checks, _frames

Settings = list[tuple[str, bytes]]


def duration_text(name: str, value: object) -> str:
    if isinstance(value, timedelta):
        return f"{value.total_seconds()}s"
    return value if isinstance(value, str) else repr(_checks.number(name, value))


def _texts(name: str, value: Any) -> list[str]:
    if name == "missing" and value not in ("error", "interpolate"):
        _checks.reject(name, '"error" or "interpolate"', value)
    if name == "decimal" and value not in ("point", "comma"):
        _checks.reject(name, '"point", "comma" or None', value)
    if name == "header":
        return ["yes" if _checks.flag(name, value) else "no"]
    if name == "max_gap":
        return [duration_text(name, value)]
    if name == "labels":
        return [os.fsdecode(value)]
    items = np.asarray(value, dtype=object).flat if name == "ignore_columns" else [value]
    return [item if isinstance(item, str) else str(_checks.count(name, item)) for item in items]


@contextmanager
def opened(source: Any, options: Mapping[str, Any]) -> Iterator[tuple[Any, Settings]]:
    """A path and the settings. A DataFrame becomes a file, so that one reader serves both."""
    settings = [
        (name, os.fsencode(text))
        for name, value in options.items()
        if value is not None
        for text in _texts(name, value)
    ]
    if isinstance(source, np.ndarray):
        yield source, settings
    elif _frames.is_pandas(source, "DataFrame"):
        with NamedTemporaryFile(suffix=".csv") as file:
            _as_table(source).to_csv(file.name, index=False, na_rep="NaN")
            fixed = [("header", b"yes"), ("decimal", b"point"), ("source_name", b"the DataFrame")]
            yield file.name, settings + fixed
    else:
        if os.fspath(source) != "-":
            os.stat(source)  # A missing file is a FileNotFoundError, as everywhere in Python.
        yield source, settings


def _as_table(frame: Any) -> Any:
    """An index of times or with names becomes columns, and floats keep every bit."""
    if frame.index.dtype.kind in "mM" and frame.index.name is None:
        frame = frame.rename_axis("time")
    names = frame.index.names
    if all(name is not None and name not in frame.columns for name in names):
        frame = frame.reset_index()
    frame = frame.copy(deep=False)
    for i, dtype in enumerate(frame.dtypes):
        if dtype.kind == "m":
            frame.isetitem(i, frame.iloc[:, i].dt.total_seconds())
        elif dtype.kind == "f":
            frame.isetitem(i, frame.iloc[:, i].astype(np.float64))
    return frame
