"""Checks of single arguments. They check types; the library checks what the values mean."""

import os
import threading
from numbers import Integral, Real
from typing import Any, NoReturn

import numpy as np

_LARGEST_COUNT = 2**64 - 1
# A fork waits for it, so that a child does not inherit NumPy's own lock held by another thread.
_DRAWING = threading.RLock()
os.register_at_fork(
    before=_DRAWING.acquire, after_in_parent=_DRAWING.release, after_in_child=_DRAWING.release
)


def reject(name: str, expected: str, value: object) -> NoReturn:
    raise ValueError(f"{name} must be {expected}, not {value!r}")


def is_integer(value: object) -> bool:
    return isinstance(value, (int, Integral)) and not isinstance(value, bool)


def count(name: str, value: Any, least: int = 1) -> int:
    if not is_integer(value) or value < least:
        reject(name, f"an integer of at least {least}", value)
    if value > _LARGEST_COUNT:
        reject(name, "less than 2**64", value)
    return int(value)


def count_or_word(name: str, value: Any) -> int | str:
    if isinstance(value, str) and value == "median":
        return value
    return count(name, value)


def optional_count(name: str, value: Any) -> int | None:
    return None if value is None else count(name, value)


def number(name: str, value: Any) -> float:
    is_number = isinstance(value, Real) and not isinstance(value, bool)
    if not is_number or not abs(value if is_integer(value) else float(value)) < 1e308:
        reject(name, "a finite number", value)
    return float(value)


def numbers(name: str, value: Any) -> list[float]:
    """Accept a single number too."""
    items = np.asarray(value, dtype=object)
    if items.ndim > 1 or items.size == 0:
        reject(name, "a list of one or more numbers", value)
    return [number(f"each of {name}", item) for item in items.flat]


def choice(name: str, value: Any) -> str:
    return str(value)


def flag(name: str, value: Any) -> bool:
    if not isinstance(value, (Integral, np.bool_)) or value not in (0, 1):
        reject(name, "True or False", value)
    return bool(value)


def seed(random_state: Any) -> int:
    """An integer is the seed itself, as the program's --seed is. Generators are drawn from."""
    if is_integer(random_state):
        return count("random_state", random_state, least=0)
    source = np.random if random_state is None else random_state
    if source is not np.random and not isinstance(
        source, (np.random.RandomState, np.random.Generator)
    ):
        reject("random_state", "an integer, a RandomState, a Generator or None", random_state)
    with _DRAWING:
        return int.from_bytes(source.bytes(4), "little")
