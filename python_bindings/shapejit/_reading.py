"""The options of reading and their sources, as the library takes them."""

import csv
import os
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from datetime import timedelta
from importlib import import_module
from tempfile import NamedTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _frames
from shapejit._run import memory_bytes

Settings = list[tuple[str, bytes]]

# As Column::Type in the library.
_REAL, _WHOLE, _SECONDS, _TEXT = range(4)


def duration_text(name: str, value: object) -> str:
    if isinstance(value, (timedelta, np.timedelta64)):
        return f"{value / np.timedelta64(1, 's')}s"
    return value if isinstance(value, str) else repr(_checks.number(name, value))


def _texts(name: str, value: Any) -> list[str]:
    if name == "missing" and value not in ("error", "interpolate"):
        _checks.reject(name, '"error" or "interpolate"', value)
    if name == "decimal" and value not in ("point", "comma"):
        _checks.reject(name, '"point", "comma" or None', value)
    if name == "header":
        return ["yes" if _checks.flag(name, value) else "no"]
    if name in ("max_gap", "time_step"):
        return [duration_text(name, value)]
    if name == "labels":
        return [os.fsdecode(value)]
    if name == "ignore_labels":
        return [str(label) for label in np.asarray(value, dtype=object).flat]
    items = np.asarray(value, dtype=object).flat if name.endswith("_columns") else [value]
    return [item if isinstance(item, str) else str(_checks.count(name, item)) for item in items]


@contextmanager
def opened(
    source: Any, options: Mapping[str, Any], memory_limit: Any = None, *, spells_times: bool = False
) -> Iterator[tuple[Any, Settings]]:
    """A path, a frame's columns or an array with its labels and groups; and the settings."""
    options = {name: value for name, value in options.items() if value is not None}
    part, name, head = options.pop("part", None), "the array", b""
    if isinstance(source, (str, bytes, os.PathLike)):
        source = name = os.fsdecode(source)
        if source != "-":
            os.stat(source)  # A missing file is a FileNotFoundError, as everywhere in Python.
        if source != "-" and os.path.isfile(source):
            with open(source, "rb") as file:
                head = file.read(6)
    elif _frames.is_frame(source):
        name = "the DataFrame"
    elif not isinstance(source, (np.ndarray, tuple)):
        _checks.reject("path", "a path, a DataFrame or an array", type(source))

    members = _members(name, memory_limit) if head.startswith(b"PK\3\4") else []
    is_workbook = head.startswith(b"\xd0\xcf\x11\xe0") or bool(
        {"xl/workbook.xml", "xl/workbook.bin", "content.xml"} & set(members)
    )
    if members and all(member.endswith(".npy") for member in members):
        source = _arrays_in(name, part, options)
    elif part is not None and not is_workbook:
        raise ValueError(f"part needs a workbook or an .npz file, and {name} is neither")
    elif head.startswith(b"PAR1") or head == b"ARROW1":
        _extra("pyarrow", "arrow", name)
        pandas = _extra("pandas", "arrow", name)
        source = (pandas.read_feather if head == b"ARROW1" else pandas.read_parquet)(name)

    settings = [(key, os.fsencode(t)) for key, value in options.items() for t in _texts(key, value)]
    if name != "-":
        settings.append(("source_name", os.fsencode(name)))
    if is_workbook:
        # A sheet has titles and units as a text file has, and no types of columns.
        with NamedTemporaryFile("w", encoding="utf-8", newline="") as table:
            csv.writer(table).writerows(_sheet_in(name, part))
            table.flush()
            yield table.name, [*settings, ("decimal", b"point")]
    elif _frames.is_frame(source):
        named = [options.get(f"{role}_column") for role in ("label", "id", "group")]
        columns = _frames.columns_with_index(source)
        yield [_column(*c, spells_times or c[0] in named) for c in columns], settings
    else:
        yield source, settings


def _extra(module: str, extra: str, path: str) -> Any:
    try:
        return import_module(module)
    except ModuleNotFoundError as error:
        message = f"reading {path} needs {module}: pip install 'shapejit[{extra}]'"
        raise ModuleNotFoundError(message, name=error.name) from error


def _members(path: str, memory_limit: Any) -> list[str]:
    try:
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
    except zipfile.BadZipFile as error:
        raise ValueError(f"{path}: the archive is damaged: {error}") from error
    if 0 < memory_bytes(memory_limit) < sum(member.file_size for member in members):
        raise ValueError(f"{path}: it unpacks to more than memory_limit")
    return [member.filename for member in members]


def _chosen(path: str, keyword: str, stated: Any, likely: list[str], names: list[str]) -> str:
    if stated not in names and (stated is not None or len(likely) != 1):
        raise ValueError(f"{path} holds {', '.join(map(repr, names))}; name one with {keyword}")
    return str(likely[0] if stated is None else stated)


def _sheet_in(path: str, part: str | None) -> Iterator[list[Any]]:
    calamine = _extra("python_calamine", "excel", path)
    try:
        book = calamine.CalamineWorkbook.from_path(path)
        filled = [name for name in book.sheet_names if book.get_sheet_by_name(name).height > 0]
        sheet = book.get_sheet_by_name(_chosen(path, "part", part, filled, book.sheet_names))
    except calamine.CalamineError as error:
        raise ValueError(f"{path}: the workbook cannot be read: {error}") from error
    for row in sheet.to_python():
        cells = [cell.total_seconds() if isinstance(cell, timedelta) else cell for cell in row]
        yield [repr(c).removesuffix(".0") if isinstance(c, float) else c for c in cells]


def _arrays_in(path: str, part: str | None, options: dict[str, Any]) -> tuple[Any, ...]:
    """The series, with the arrays in `label_column`, `group_column` and `static_columns`."""
    with np.load(path, allow_pickle=False) as arrays:
        names = list(arrays)
        likely = [name for name in names if name.lower() in ("x", "data", "series")]
        part = _chosen(
            path, "part", part, likely or [n for n in names if arrays[n].ndim > 1], names
        )
        facts = _texts("static_columns", options.get("static_columns", ()))
        columns = [
            column
            for name in dict.fromkeys(facts)
            for column in _columns_of(
                name, arrays[_chosen(path, "static_columns", name, [], names)]
            )
        ]
        others = [name for name in names if name != part and name not in facts]
        likely = [name for name in others if name.lower() in ("y", "label", "labels", "target")]
        label, group = options.pop("label_column", None), options.pop("group_column", None)
        labels = groups = ()
        if label != "none" and (others or label) and "labels" not in options:
            labels = arrays[_chosen(path, "label_column", label, likely or others, names)]
        if group is not None:
            groups = arrays[_chosen(path, "group_column", group, [], names)]
        return as_source(arrays[part], labels, groups, columns)


def _columns_of(name: str, facts: NDArray[Any]) -> list[Any]:
    """An array with several facts for each series gives such as rr1, rr2 and so on."""
    if facts.ndim not in (1, 2) or facts.size == 0:
        raise ValueError(
            f"the static array {name!r} must have a value or a row for each series, "
            f"but it has the shape {facts.shape}"
        )
    if facts.ndim == 1:
        return [_column(name, facts, False)]
    return [_column(f"{name}{i}", column, False) for i, column in enumerate(facts.T, 1)]


def as_source(
    values: Any, labels: Any = (), groups: Any = (), columns: Sequence[Any] = ()
) -> tuple[Any, ...]:
    if values.dtype.kind not in "fiub":
        raise ValueError(f"the series must hold numbers, but they have the type {values.dtype}")
    texts = [np.ravel(column).astype(str).tolist() for column in (labels, groups)]
    if "nan" in texts[0]:
        raise ValueError(f"label {texts[0].index('nan') + 1} is missing")
    return np.ascontiguousarray(values, dtype=np.float64), *texts, list(columns)


def _column(name: str, column: Any, spells_times: bool) -> tuple[bytes, int, Any, list[bytes]]:
    values = _frames.as_numpy(column)
    kind, numbers, texts = values.dtype.kind, np.empty(0), []
    if kind in "mM":
        type_, numbers = _SECONDS, _frames.seconds_of(values)
        if spells_times and kind == "M":
            texts = list(column.astype(str) if _frames.is_pandas(column, "Series") else column)
    elif kind == "f" or (kind in "iu" and np.abs(values).max(initial=0) < 2**53):
        is_whole = kind != "f" or "int" in str(column.dtype).lower()
        type_, numbers = _WHOLE if is_whole else _REAL, np.ascontiguousarray(values, np.float64)
    else:
        type_, texts = _TEXT, ["NaN" if cell is None else cell for cell in values.tolist()]
    return os.fsencode(name), type_, numbers, [os.fsencode(str(text)) for text in texts]
