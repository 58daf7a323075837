"""Series in pandas' and polars' objects. A caller who has one has imported its package."""

import re
import sys
from collections import Counter
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapejit import _core

_TIME = re.compile(r"(time|timestamp|date|datetime|seconds)([ _(\[][^0-9]*)?", re.IGNORECASE)
_CLOCK = re.compile(r"ts?|(.*[^a-z])?(time|epoch|elapsed|millis|stamp|uptime).*", re.IGNORECASE)
_LABEL = re.compile(r"labels?|class|target|category", re.IGNORECASE)
_ID = re.compile(r"(.*[ _])?id|case|instance|subject|series|recording|trial", re.IGNORECASE)


def is_pandas(value: object, kind: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def is_frame(value: object) -> bool:
    polars = sys.modules.get("polars")
    return is_pandas(value, "DataFrame") or isinstance(value, getattr(polars, "DataFrame", ()))


def as_numpy(column: Any) -> NDArray[Any]:
    """Of a column or an index. Times are in UTC, and what is missing is NaN, NaT or None."""
    dtype = column.dtype
    if isinstance(dtype, np.dtype) and dtype.kind != "O":
        return np.asarray(column)
    if not hasattr(column, "isna"):
        return np.asarray(column.to_numpy())
    if str(dtype).startswith("period"):
        return np.asarray(column.array.to_timestamp())
    if dtype.kind in "mM":
        return np.asarray(column.to_numpy(f"{dtype.kind}8[ns]"))
    if dtype.kind in "fiu":
        return np.asarray(column.to_numpy(np.float64, na_value=np.nan))
    return np.where(column.isna(), np.array(None), np.asarray(column, dtype=object))


def seconds_of(times: NDArray[Any]) -> NDArray[np.float64]:
    """Since 1970, for dates."""
    elapsed = times - np.datetime64(0, "s") if times.dtype.kind == "M" else times
    return np.asarray(elapsed / np.timedelta64(1, "s"))


def _holds_times(index: Any) -> bool:
    return index.dtype.kind in "mM" or str(index.dtype).startswith("period")


def columns_with_index(frame: Any) -> list[tuple[str, Any]]:
    """An index of times or with names counts as columns."""
    if not is_pandas(frame, "DataFrame"):
        return [(column.name, column) for column in frame.get_columns()]
    columns = [(str(name), column) for name, column in frame.items()]
    levels = [frame.index.get_level_values(i) for i in range(frame.index.nlevels)]
    named = [("time" if i.name is None and _holds_times(i) else i.name, i) for i in levels]
    return [(str(n), i.to_series()) for n, i in named if n not in (None, *frame.columns)] + columns


def is_long_form(X: Any) -> bool:
    """A row for each series and time, and a column for each channel."""
    return is_pandas(X, "DataFrame") and X.index.nlevels >= 2


def _time_level(index: Any) -> int:
    """The last, unless another has the name or the type of times and the last cannot be them."""
    levels, last = index.levels, index.nlevels - 1
    named = [i for i, name in enumerate(index.names) if _TIME.fullmatch(str(name))]
    found = named or [i for i, level in enumerate(levels) if _holds_times(level)]
    if not found or last in found or _holds_times(levels[last]):
        return int(last)
    if _ID.fullmatch(str(index.names[last])) or levels[last].dtype.kind not in "iuf":
        return found[-1]
    if named and not _holds_times(levels[named[-1]]):
        raise ValueError(f"the levels of X are {list(index.names)}, but the times must be the last")
    return int(last)


def _ids(X: Any) -> Any:
    return X.index.droplevel(_time_level(X.index))


def split_long_form(X: Any) -> list[Any]:
    """A frame for each series, indexed by its times."""
    codes = _ids(X).factorize(use_na_sentinel=False)[0]
    frame = X.set_axis(X.index.get_level_values(_time_level(X.index)))
    if frame.index.name is None or not _holds_times(frame.index):
        frame = frame.rename_axis("time")
    return [rows for _, rows in frame.groupby(codes)]


def has_time_in_rows(x: Any) -> bool:
    """Whether the columns of a series' frame name channels, and do not number points."""
    if not is_frame(x) or 0 in x.shape:
        return False
    if is_pandas(x, "DataFrame") and _holds_times(x.index):
        return True
    stems = {_stem(name) for name in column_names(x)}
    return bool(stems) and (len(stems) == len(x.columns) or len(x) > len(x.columns))


def _stem(name: object) -> str:
    return re.sub(r"[-+.:\d]+", "", str(name))


def column_names(frame: Any) -> list[str]:
    columns = list(getattr(frame, "columns", ()))
    return columns if all(isinstance(name, str) for name in columns) else []


def _as_numbers(times: NDArray[Any]) -> NDArray[Any]:
    """Empty for text that is neither times nor numbered."""
    if times.dtype.kind not in "OU":
        return seconds_of(times) if times.dtype.kind in "mM" else times
    texts = [str(time) for time in times]
    parts = [re.fullmatch(r"([^-\d]*)(-?\d+\.?\d*)", text) for text in texts]
    if all(parts) and len({part[1] for part in parts if part}) == 1:
        return np.array([float(part[2]) for part in parts if part])
    return np.array(_core.seconds_of(texts))


def _is_clock(frame: Any, name: object) -> bool:
    if not _CLOCK.fullmatch(str(name)) or (values := as_numpy(frame[name])).dtype.kind not in "fiu":
        return False
    rises, falls = np.sum(values[1:] > values[:-1]), np.sum(values[1:] < values[:-1])
    return bool(10 * min(rises, falls) < max(rises, falls))


def series_in_time_order(x: Any) -> Any:
    """A pandas Series that is indexed by times is sorted by them. Anything else stays."""
    if not is_pandas(x, "Series") or x.index.is_monotonic_increasing:
        return x
    return in_time_order(x.to_frame("x"), ["x"], "a series")[0]["x"]


def in_time_order(frame: Any, names: Sequence[str], place: str) -> tuple[Any, float]:
    """The channels of a frame with a row for each time step, and that step in seconds or 0."""
    times, kept = None, list(frame.columns)
    if is_pandas(frame, "DataFrame"):
        index = frame.index.get_level_values(-1)
        times = index if _holds_times(index) or _TIME.fullmatch(str(index.name)) else None
    for name, dtype in zip(frame.columns, frame.dtypes, strict=True):
        is_dated = str(dtype).lower().startswith(("date", "timedelta", "duration", "period"))
        if name not in names and (is_dated or _TIME.fullmatch(str(name)) or _is_clock(frame, name)):
            kept.remove(name)
            times = frame[name] if times is None else times
        elif not names and (_LABEL.fullmatch(str(name)) or _ID.fullmatch(str(name))):
            raise ValueError(f"{place} has a column {name!r}; drop it, or rename it if it is data")
    if names and set(names) < set(kept):
        kept = [name for name in kept if name in names]
    frame = frame if len(kept) == len(frame.columns) else frame[kept]
    values = np.empty(0) if times is None else as_numpy(times)
    numbers = _as_numbers(values)
    if np.any(numbers[1:] < numbers[:-1]):
        is_falling = np.all(numbers[1:] <= numbers[:-1])
        order = np.arange(len(numbers))[::-1] if is_falling else np.argsort(numbers, kind="stable")
        numbers, frame = numbers[order], getattr(frame, "iloc", frame)[order]
        if not is_falling and np.any(numbers[1:] == numbers[:-1]):
            raise ValueError(f'the times of {place} start again; use load_dataset(layout="long")')
    has_step = values.dtype.kind in "mM" and len(values) > 1
    steps = np.diff(np.sort(values)) / np.timedelta64(1, "s") if has_step else np.zeros(1)
    return frame, float(np.nan_to_num(np.median(steps)))


def check_points(X: Any, *, is_training: bool = False, y: Any = None) -> None:
    """Refuse a frame with a series in each row whose columns are not just its points."""
    if not is_frame(X) or is_long_form(X) or 0 in X.shape or not _holds_numbers(X):
        return
    if not is_training and is_pandas(X.columns, "RangeIndex") and X.columns.step > 0:
        return
    names = [str(name) for name in X.columns]
    stems = Counter(map(_stem, names))
    usual, count = stems.most_common(1)[0]
    is_numbered = count >= max(len(names) - 5, 3, 2 * (len(names) - count))
    insist = "pass X.to_numpy() if every column is a point, and in order"
    has_dates = is_pandas(X, "DataFrame") and _holds_times(X.index)
    if not is_numbered and (has_dates or any(map(_TIME.fullmatch, names))):
        raise ValueError(
            "X has times beside its columns, so a row seems to be a time step; make series of it "
            f'with load_dataset(X, layout="long"), or {insist}'
        )
    for name in names:
        if _LABEL.fullmatch(name) or name.lower() == "id" or (is_numbered and _stem(name) != usual):
            raise ValueError(
                f"the column {name!r} of X is no point; drop it, read X with "
                f"load_dataset(X, static_columns=...) if it is a fact about the case, or {insist}"
            )
    for end in (0, -1) if len(names) > 3 and len(X) >= 10 and np.ndim(y) == 1 else ():
        if np.array_equal(as_numpy(getattr(X, "iloc", X)[:, end]), y) and len(set(y)) > 1:
            raise ValueError(f"the column {names[end]!r} of X is y; drop it, or {insist}")
    # A model knows the order of its points only if their names were text.
    is_checked = len(stems) == 1 and (is_training or not column_names(X))
    steps = np.diff(_as_numbers(np.array(names))) if is_checked else np.empty(0)
    are_dates = is_pandas(X, "DataFrame") and _holds_times(X.columns)
    if np.any(steps < 0) and (are_dates or np.any(steps > 0)):
        raise ValueError(f"the columns of X are out of order; sort them by number, or {insist}")


def _holds_numbers(frame: Any) -> bool:
    return np.ndim(getattr(frame, "iloc", frame)[0, -1]) == 0


def index_of_series(X: Any) -> Any:
    """The label of each series of a pandas object."""
    return _ids(X).unique() if is_long_form(X) else X.index


def matched(X: Any, y: Any, name: str = "y") -> Any:
    """y in the order of X's series, where both have an index."""
    if not all(is_pandas(v, "DataFrame") or is_pandas(v, "Series") for v in (X, y)):
        return y
    index = index_of_series(X)
    if index.equals(y.index):
        return y
    if is_long_form(X) and y.index.equals(X.index):
        codes = _ids(X).factorize(use_na_sentinel=False)[0]
        if np.any(y.groupby(codes).nunique(dropna=False) > 1):
            raise ValueError(f"{name} changes within a series; use load_dataset with a window")
        return y.iloc[np.unique(codes, return_index=True)[1]]
    # An index 0, 1, 2, … may say nothing.
    counts = [np.array_equal(i, np.arange(len(i))) for i in (index, y.index)]
    has_all = y.index.is_unique and index.isin(y.index).all()
    if any(counts) and (not has_all or len(index) != len(y)):
        return y
    if has_all and not counts[1]:
        return y.loc[index]
    problem = "may or may not be in the order of X" if has_all else "has another index than X"
    raise ValueError(
        f"{name} {problem}; use {name}.loc[...] to match them by index, or {name}.to_numpy() to "
        "pair them by position"
    )
