"""Series in pandas' objects. A caller who has one has imported pandas, so the package need not."""

import re
import sys
from collections.abc import Sequence
from typing import Any

from shapejit._recorded import Schema
from shapejit._run import warn


def is_pandas(value: object, kind: str) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, getattr(pandas, kind))


def is_long_form(X: Any) -> bool:
    """A row for each series and time, and a column for each channel."""
    return is_pandas(X, "DataFrame") and X.index.nlevels == 2


def split_long_form(X: Any) -> list[Any]:
    """A frame for each series, in time order unless the times are text."""
    frames = [rows for _, rows in X.groupby(level=0, sort=False, observed=True, dropna=False)]
    if X.index.levels[1].dtype.kind not in "iufmM":
        return frames
    return [f.iloc[f.index.get_level_values(1).argsort(kind="stable")] for f in frames]


def has_time_in_rows(x: Any) -> bool:
    """Whether the columns of a series' frame name channels, and do not number points."""
    if not is_pandas(x, "DataFrame") or x.empty:
        return False
    if not all(isinstance(name, str) for name in x.columns):
        return False
    stems = {re.sub(r"[-+.:\d]+", "", name) for name in x.columns}
    return len(stems) == len(x.columns) or len(x) > len(x.columns)


def with_channels(frame: Any, names: Sequence[str]) -> Any:
    """Without the columns that a model with these channels has no use for."""
    is_among = len(names) > 0 and set(names) < set(frame.columns)
    return frame.loc[:, frame.columns.isin(names)] if is_among else frame


def column_names(frame: Any) -> list[str]:
    columns = list(getattr(frame, "columns", ()))
    return columns if all(isinstance(name, str) for name in columns) else []


def schema_of_rows(frame: Any) -> Schema:
    """Of a series with a row for each time step."""
    times = frame.index.get_level_values(-1)
    has_times = times.dtype.kind in "mM" and len(times) > 1
    step = abs((times[1:] - times[:-1]).median().total_seconds()) if has_times else 0
    return Schema(column_names(frame), time_step=step if step > 0 else 0)


def index_of_series(X: Any) -> Any:
    """The label of each series of a pandas object."""
    return X.index.unique(level=0) if is_long_form(X) else X.index


def warn_of_other_order(X: Any, y: Any) -> None:
    if not all(is_pandas(v, "DataFrame") or is_pandas(v, "Series") for v in (X, y)):
        return
    index = index_of_series(X)
    if len(index) == len(y) and not index.equals(y.index) and set(index) == set(y.index):
        warn(
            "y has the index of X in another order, but they are paired by position; "
            "use y.loc[...] to put it in X's order, or y.to_numpy() if the positions are right"
        )
