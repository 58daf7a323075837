"""Series in pandas' objects. A caller who has one has imported pandas, so the package need not."""

import re
import sys
from collections.abc import Sequence
from typing import Any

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


def channel_names(X: Any) -> list[str]:
    """Those of a collection of frames, if they tell its channels apart."""
    first = X[0] if isinstance(X, (list, tuple)) and X else None
    frame: Any = X if is_long_form(X) else first if has_time_in_rows(first) else None
    if frame is None or not frame.columns.is_unique:
        return []
    return list(frame.columns) if all(isinstance(name, str) for name in frame.columns) else []


def channels_of(frame: Any, names: Sequence[str], place: str) -> Any:
    """The transposed frame, with the channels in the order of `names` where both have names."""
    found = list(frame.columns)
    if not names or found == list(names) or not all(isinstance(name, str) for name in found):
        return frame.T
    if set(names) <= set(found):
        return frame[list(names)].T
    problem = f"{place} has the channels {found}, but the model has {list(names)}"
    if any(name in names and names.index(name) != i for i, name in enumerate(found)):
        raise ValueError(problem)
    warn(f"{problem}; they are taken by position")
    return frame.T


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
