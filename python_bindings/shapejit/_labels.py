"""Class labels and regression targets, on their way into the library and back."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import DataConversionWarning

from shapejit import _checks, _core
from shapejit._run import warn

_PLAIN_TYPES = (str, bool, int, float)


class Labels(NamedTuple):
    classes: NDArray[Any]
    indices: NDArray[np.intp]


class Answers(NamedTuple):
    native: _core.Answers
    classes: NDArray[Any] | None
    y: Any  # As a scikit-learn estimator behind the transform gets it,
    row_weights: NDArray[np.float64] | None = None  # and the weight of each one's class.


def class_answers(labels: Labels | None, weight: Any = None, has_head: bool = True) -> Answers:
    if labels is None:
        return Answers(_core.Answers(False, [], [], False, [], []), None, None)
    classes, indices = labels
    are_text = all(isinstance(label, (str, bytes)) for label in classes)
    weights = class_weights(weight, labels)
    native = _core.Answers(has_head, indices, class_names(classes), are_text, weights, [])
    row_weights = np.array(weights)[indices] if weights else None
    return Answers(native, classes, for_scikit_learn(classes)[indices], row_weights)


def for_scikit_learn(classes: NDArray[Any]) -> NDArray[Any]:
    """The labels if scikit-learn takes them as classes, or else their indices.

    An estimator's own parameters, such as its class_weight, may name the labels.
    """
    # scikit-learn computes with labels as floats, which merges very large integers.
    whole = classes.dtype.kind in "biuf" and all(
        abs(c) < 2**53 and c % 1 == 0 for c in classes.tolist()
    )
    text = all(isinstance(label, str) for label in classes)
    return classes if whole or text else np.arange(len(classes))


def as_labels(y: Any, n_series: int) -> Labels:
    """Find the classes, sorted where they can be."""
    labels = _encode(as_column(y, n_series))
    if _looks_continuous(labels):
        raise ValueError(
            "Unknown label type: continuous. y holds measurements rather than classes; "
            "use RDSTRegressor for them"
        )
    return labels


def joined_labels(known: list[NDArray[Any]], y: NDArray[Any]) -> Labels:
    """The labels y, among classes that include those known."""
    column = _concatenated([*known, y])
    _encode(y)  # It names a missing label by its own place.
    classes, indices = as_labels(column, len(column))
    return Labels(classes, indices[len(column) - len(y) :])


def with_label(classes: NDArray[Any], label: Any) -> NDArray[Any]:
    """The classes, and one more label after them."""
    return _concatenated([classes, _as_array([label])])


def _concatenated(parts: list[NDArray[Any]]) -> NDArray[Any]:
    # NumPy would turn numbers into text.
    if len({"f" if part.dtype.kind in "iu" else part.dtype.kind for part in parts}) > 1:
        parts = [np.fromiter(_objects(part), dtype=object, count=len(part)) for part in parts]
    return np.concatenate(parts)


def with_later_classes(stored: NDArray[Any], names: list[str]) -> NDArray[Any]:
    """The labels of a model file, to which an update outside Python may have added classes."""
    if len(stored) == len(names):
        return stored
    places = _core.classes_among(class_names(stored), names)
    if len(set(places) - {len(stored)}) != len(stored):
        raise ValueError("their number is not the model's")
    known = _objects(stored)
    labels = [
        known[k] if k < len(known) else _as_number(name) if stored.dtype.kind in "iuf" else name
        for k, name in zip(places, names, strict=True)
    ]
    return _as_array(labels)


def _as_number(name: str) -> int | float | str:
    for kind in (int, float):
        with suppress(ValueError):
            return kind(name)
    return name


def as_optional_labels(y: Any, n_series: int) -> Labels | None:
    """For the transform, which also stands in front of regressors and multi-output models."""
    if y is None or _as_array(y).shape[1:] not in ((), (1,)):
        return None
    labels = _encode(as_column(_as_array(y).reshape(-1), n_series))
    return None if _looks_continuous(labels) else labels


def as_targets(y: Any, n_series: int) -> NDArray[np.float64]:
    """One number for each series, or a row of several."""
    values = _as_array(y)
    if values.ndim == 2 and values.shape[1] > 1:
        return np.column_stack([as_targets(column, n_series) for column in values.T])
    column = as_column(y, n_series)
    if column.dtype.kind == "M":
        raise ValueError("y holds dates; subtract a first date if they are the targets")
    try:
        targets = column.astype(np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"y must hold numbers: {error}") from error
    _refuse_first(~np.isfinite(column if column.dtype.kind in "mM" else targets), column)
    return targets


def as_sample_weights(weights: Any, n_series: int) -> NDArray[np.float64] | None:
    if weights is None:
        return None
    values = np.asarray(weights, dtype=np.float64)
    if values.shape not in ((), (n_series,)):
        raise ValueError(f"sample_weight must have the shape ({n_series},), not {values.shape}")
    return np.broadcast_to(values, n_series).copy()


def add_weights_and_groups(
    answers: Answers, sample_weight: Any, groups: Any, n_series: int
) -> NDArray[np.float64] | None:
    """Gives them to the library's answers, and returns the weights."""
    weights = as_sample_weights(sample_weight, n_series)
    if weights is not None:
        answers.native.weigh(weights)
    if groups is not None:
        column = _as_array(groups)
        if column.shape not in ((n_series,), (n_series, 1)):
            raise ValueError(f"groups must have the shape ({n_series},), not {column.shape}")
        answers.native.groups = _encode(column.ravel(), "groups").indices.astype(str).tolist()
    return weights


def indices_among(classes: NDArray[Any], y: Any, n_series: int) -> NDArray[np.intp]:
    labels = _encode(like_classes(as_column(y, n_series), classes))
    return np.array([class_index(classes, label) for label in _objects(labels.classes)])[
        labels.indices
    ]


def like_classes(labels: NDArray[Any], classes: NDArray[Any]) -> NDArray[Any]:
    """Labels that can be compared with the classes."""
    if all(isinstance(label, str) for label in classes):
        return respelled(labels, classes)
    if classes.dtype.kind in "biuf" and isinstance(labels[0], str):
        raise ValueError("y holds text, but the model was fitted on numbers")
    return labels


def _encodable(labels: NDArray[Any]) -> list[str]:
    return [
        (label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label))
        .encode(errors="backslashreplace")
        .decode()
        for label in labels
    ]


def class_names(classes: NDArray[Any]) -> list[str]:
    """The labels as the program prints them."""
    names = _encodable(classes)
    # Python tells 1 from "1", and "1" from "1.0". In a model file they would be one class.
    if _core.count_classes(names) < len(names):
        return [f"{name} (class {i})" for i, name in enumerate(names)]
    return names


def class_index(classes: NDArray[Any], label: object) -> int:
    for index, known in enumerate(_objects(classes)):
        if known == label:
            return index
    raise ValueError(f"{label!r} is not one of the classes {classes.tolist()}")


def respelled(y: Any, classes: NDArray[Any]) -> NDArray[Any]:
    """Spell labels as the text classes that are the same number: "1.0" and 1 become "1"."""
    texts, indices = np.unique(
        _as_array(y).astype(object if y.dtype.kind == "T" else y.dtype).astype(str),
        return_inverse=True,
    )
    known, given = classes.tolist(), texts.tolist()
    found = _core.classes_among(_encodable(classes), _encodable(texts))
    names = [
        t if t in known or k == len(known) else known[k] for t, k in zip(given, found, strict=True)
    ]
    return np.array(names)[indices]


def class_weights(class_weight: Any, labels: Labels) -> list[float]:
    """One for each class, or none where all are equal."""
    if class_weight is None:
        return []
    if isinstance(class_weight, str) and class_weight == "balanced":
        return _core.balanced_weights(labels.indices)
    if not isinstance(class_weight, Mapping):
        _checks.reject(
            "class_weight", '"balanced", a dict from label to weight, or None', class_weight
        )
    return by_class("class_weight", class_weight, labels.classes)


def by_class(name: str, given: Mapping[Any, Any], labels: NDArray[Any]) -> list[float]:
    """A number for each class, which is 1 unless it is given."""
    classes = _objects(labels)
    # A fold of a cross-validation may lack a class, so spare keys alone are no error.
    unknown = [key for key in given if key not in classes]
    if unknown and any(label not in given for label in classes):
        raise ValueError(f"{name} names {unknown}, but the classes are {classes}")
    return [_checks.number(f"{name}[{c!r}]", given.get(c, 1)) for c in classes]


def classes_to_json(classes: NDArray[Any]) -> str | None:
    """None for labels that only a pickle can hold: loading a model file never runs code."""
    values = classes.tolist()
    if classes.dtype.kind in "mM":
        values = classes.astype(np.int64).tolist()
    elif classes.dtype.kind == "S":
        values = [label.decode("latin-1") for label in values]
    values = [label.item() if isinstance(label, np.generic) else label for label in values]
    if not all(type(label) in _PLAIN_TYPES for label in values):
        return None
    # Text is as wide as it needs to be, so that a file cannot ask for a huge array.
    dtype = classes.dtype.kind if classes.dtype.kind in "SUT" else classes.dtype.str
    return json.dumps({"dtype": dtype, "values": values})


def classes_from_json(text: str) -> NDArray[Any]:
    stored = json.loads(text)
    dtype, values = np.dtype(stored["dtype"]), stored["values"]
    if dtype.itemsize > 16 or not all(type(label) in _PLAIN_TYPES for label in values):
        raise ValueError("a label has an unknown type")
    if dtype.kind == "S":
        values = [label.encode("latin-1") for label in values]
    return np.array(values, dtype=dtype)


def _objects(classes: NDArray[Any]) -> list[Any]:
    # tolist() would turn nanosecond times into plain integers.
    return list(classes) if classes.dtype.kind in "mM" else list(classes.tolist())


def _as_array(y: Any) -> NDArray[Any]:
    if isinstance(y, Sequence) and not isinstance(y, str):
        types = {type(label) for label in y}
        has_text = any(issubclass(kind, (str, bytes)) for kind in types)
        # NumPy would turn these into text, into columns or into their enumeration's numbers.
        if (has_text and len(types) > 1) or any(
            issubclass(kind, tuple) or hasattr(kind, "__members__") for kind in types
        ):
            return np.fromiter(y, dtype=object, count=len(y))
    return np.asarray(y)


def as_column(y: Any, n_series: int) -> NDArray[Any]:
    if y is None:
        raise ValueError("fit requires y to be passed, but the target y is None")
    column = _as_array(y)
    if column.ndim == 2 and column.shape[1] == 1:
        warn("A column-vector y was passed when a 1d array was expected.", DataConversionWarning)
        column = column[:, 0]
    if column.ndim != 1:
        raise ValueError(f"y should be a 1d array, but its shape is {column.shape}")
    if column.dtype.kind == "c":
        raise ValueError(f"Complex data not supported: y has the type {column.dtype}")
    if len(column) != n_series:
        raise ValueError(f"X has {n_series} series, but y has {len(column)} values")
    return column


def _refuse_first(bad: NDArray[np.bool_], column: NDArray[Any], name: str = "y") -> None:
    if bad.any():
        index = int(bad.argmax())
        raise ValueError(
            f"{name}[{index}] is {column[index]}, but {name} may hold no NaN, None or infinity"
        )


def _is_missing(label: Any) -> bool:
    try:
        return label is None or bool(label != label)
    except TypeError:  # pandas.NA has no truth value.
        return True


def _encode(column: NDArray[Any], name: str = "y") -> Labels:
    if column.dtype != object:
        if column.dtype.kind in "fmM":
            _refuse_first(~np.isfinite(column), column, name)
        return Labels(*np.unique(column, return_inverse=True))
    _refuse_first(np.array([_is_missing(label) for label in column]), column, name)
    classes = list(dict.fromkeys(column))
    try:
        classes = sorted(classes)
    except TypeError:
        classes.sort(key=repr)
    places = {label: index for index, label in enumerate(classes)}
    indices = np.array([places[label] for label in column], dtype=np.intp)
    return Labels(np.fromiter(classes, dtype=object, count=len(classes)), indices)


def _looks_continuous(labels: Labels) -> bool:
    return labels.classes.dtype.kind == "f" and _core.are_targets(labels.classes[labels.indices])
