"""Data sets, read from files or generated."""

import os
from collections.abc import Sequence
from datetime import timedelta
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _core, _reading
from shapejit._recorded import Schema, described
from shapejit._run import make_run


def load_dataset(
    path: Any,
    *,
    missing: Literal["error", "interpolate"] = "error",
    label_column: str | int | None = None,
    ignore_columns: Sequence[str | int] | str | int = (),
    static_columns: Sequence[str | int] | str | int = (),
    header: bool | None = None,
    decimal: Literal["point", "comma"] | None = None,
    layout: Literal["rows", "long", "columns"] | None = None,
    labels: str | os.PathLike[str] | None = None,
    id_column: str | int | None = None,
    time_column: str | int | None = None,
    window: int | None = None,
    step: int | None = None,
    max_gap: float | str | timedelta | None = None,
    group_column: str | int | None = None,
    group_pattern: str | None = None,
    label_pattern: str | None = None,
    ignore_labels: Sequence[object] | str = (),
    value_columns: Sequence[str | int] | str | int = (),
    channel_column: str | int | None = None,
    channel_pattern: str | None = None,
    time_format: str | None = None,
    time_unit: str | None = None,
    time_step: float | str | timedelta | None = None,
    part: str | None = None,
    return_groups: bool = False,
    memory_limit: int | str | None = None,
) -> tuple[Any, ...]:
    """Read a data file, a folder of recordings, a DataFrame of pandas or polars, or an array.

    Parameters
    ----------
    path : str, path, DataFrame or array
        A file's format is recognized by its content: .ts, .arff, .npy, .npz, a table of text, WAV,
        FLAC, Parquet, Arrow or Excel. "-" is standard input.
    missing : {"error", "interpolate"}, default="error"
        What to do about a missing value inside a series.
    label_column : str or int, default=None
        For tables and .arff: the column's name, its number counted from 1, "first", "last", or
        "none" if there are no labels. By default it is recognized.
    ignore_columns : list of str or int, default=()
        The names or numbers of columns that are neither labels nor values.
    static_columns : list of str or int, default=()
        With a series in each row: columns that are facts about the case, such as its age. Each
        becomes a channel that is constant within the series, after the others. "rr" also stands
        for rr1, rr2 and so on.
    header : bool, default=None
        Whether a table has a header row. By default it is recognized.
    decimal : {"point", "comma"}, default=None
        A table's decimal mark. By default it is recognized.
    layout : {"rows", "long", "columns"}, default=None
        A series in each row, a time step in each row, or a series in each column.
    labels : str or path, default=None
        A text or .npy file with a label for each series.
    id_column, time_column : str or int, default=None
        In the long layout: what tells the recordings apart, and what orders their rows.
    window, step : int, default=None
        Cut recordings into series of `window` rows, which start `step` rows apart.
    max_gap : float, str or timedelta, default=None
        No window crosses a longer pause, such as 2.5 or "10m". By default, five median steps.
    group_column : str or int, default=None
        What cross-validation should keep together, such as the person.
    group_pattern : str, default=None
        The same from the names of a folder's files: a regular expression's first capture.
    label_pattern : str, default=None
        Likewise for the label.
    ignore_labels : list, default=()
        Leave out the series or windows that have one of these labels.
    value_columns : list of str or int, default=()
        In the long layout: the channels. By default, all other columns.
    channel_column : str or int, default=None
        Where each row is of one channel or sensor: what names it.
    channel_pattern : str, default=None
        Where each file is of one sensor: its first capture names it. "none" joins no files.
    time_format, time_unit : str, default=None
        Of dates, such as "%d/%m/%Y", and of times that are numbers, such as "ms".
    time_step : float, str or timedelta, default=None
        Bring recordings to this step; by default, the slowest one's. Data without a clock is taken
        to have it.
    part : str, default=None
        A workbook's sheet, or the array of series in an .npz file. There, `label_column`,
        `group_column` and `static_columns` name arrays too.
    return_groups : bool, default=False
        Also return the groups.
    memory_limit : int or str, default=None
        Data that needs more is refused. None means the memory that the process was given.

    Returns
    -------
    X : array of shape (n_series, n_channels, length)
        If the lengths differ, a list of arrays of shape (n_channels, length).
    y : array or None
        The labels as text, the targets of a regression file as floats, or None.
    groups : array
        With `return_groups`: the group of each series, or else its recording, or else its number.
    """
    options = {name: value for name, value in locals().items() if name in KEYWORDS}
    source = _reading.as_source(path) if isinstance(path, np.ndarray) else path
    with _reading.opened(source, options, memory_limit) as (source, settings):
        fields = _core.read_dataset(make_run(memory_limit=memory_limit), source, settings)
    X, y = _arrange(fields)
    groups, schema = fields[6], Schema(*fields[7])
    is_table = layout is None and schema.reading["layout"] == "rows" and window is None
    if not is_table or schema.channel_names or schema.point_names or schema.time_step:
        X = [described(x, schema) for x in X] if isinstance(X, list) else described(X, schema)
    return (X, y, np.array(groups or range(len(X)))) if return_groups else (X, y)


KEYWORDS = set(load_dataset.__kwdefaults__ or ()) - {"return_groups", "memory_limit"}


def generate_cbf(
    n_series: int, length: int = 128, n_channels: int = 1, random_state: Any = None
) -> tuple[NDArray[np.float64], NDArray[np.str_]]:
    """Generate the Cylinder-Bell-Funnel problem (Saito, 1994).

    Returns X of shape (n_series, n_channels, length), and the labels.
    """
    return _arrange(
        _core.generate_cbf(
            _checks.count("n_series", n_series),
            _checks.count("length", length),
            _checks.count("n_channels", n_channels),
            _checks.seed(random_state),
        )
    )


def _arrange(fields: "_core._Dataset") -> tuple[Any, Any]:
    values, channels, lengths, names, classes, targets = fields[:6]
    y = targets if len(targets) else np.array(names)[classes] if names else None
    if np.all(lengths == lengths[0]):
        return values.reshape(len(lengths), channels, -1), y
    ends = np.cumsum(lengths.astype(np.intp)) * channels
    return [series.reshape(channels, -1) for series in np.split(values, ends[:-1])], y
