"""How a call runs: its threads, its memory, and where it reports to."""

import os
import sys
import time
import warnings
from functools import lru_cache
from typing import Any, TypeVar

from shapejit import _checks, _core

_Class = TypeVar("_Class", bound=type)
_MOST_THREADS = 4096


def public(cls: _Class) -> _Class:
    """Name a class as users import it, so that pickles do not depend on the private modules."""
    cls.__module__ = "shapejit"
    return cls


@public
class CacheWarning(RuntimeWarning):
    """The kernel cache failed, or one of its settings was not understood. Results are right."""


_CATEGORIES = {"cache": CacheWarning, "data": UserWarning, "system": RuntimeWarning}


def warn(message: str, category: type[Warning] = UserWarning) -> None:
    """Issue a warning that points at the line which called into the package."""
    frame, level = sys._getframe(), 1
    while frame.f_back and frame.f_globals.get("__name__", "").startswith(
        ("shapejit.", "sklearn.")
    ):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, category, stacklevel=level)


def _forward_warning(kind: str, message: str) -> None:
    warn(message, _CATEGORIES[kind])


class _ProgressPrinter:
    """Writes to standard error: in place on a terminal, and a line now and then in a log."""

    def __init__(self) -> None:
        self._terminal = sys.stderr.isatty()
        self._shown = ("", 0)
        self._shown_at = 0.0

    def __call__(self, stage: str, fraction: float) -> None:
        percent = int(100 * fraction)
        now = time.monotonic()
        due = self._terminal or percent == 100 or now - self._shown_at >= 2
        if (stage, percent) == self._shown or not (due or stage != self._shown[0]):
            return
        self._shown, self._shown_at = (stage, percent), now
        clear = "\r\033[K" if self._terminal else ""
        end = "" if self._terminal and percent < 100 else "\n"
        print(f"{clear}shapejit: {stage} {percent}%", end=end, file=sys.stderr, flush=True)


@lru_cache(maxsize=1)
def _given_cpus(_process: int, _second: int) -> int:
    """Kept for a second: reading the cgroup's files can take longer than a prediction."""
    return _core.available_threads()


def thread_count(n_jobs: Any) -> int:
    """As in joblib, -1 means all CPUs and -2 all but one. threadpoolctl's limit lowers "all"."""
    if n_jobs is None:
        return 1
    if not _checks.is_integer(n_jobs) or n_jobs == 0 or n_jobs > _MOST_THREADS:
        _checks.reject(
            "n_jobs", f"an integer from 1 to {_MOST_THREADS}, or -1 for all CPUs", n_jobs
        )
    if n_jobs > 0:
        return int(n_jobs)
    cpus = min(_given_cpus(os.getpid(), int(time.monotonic())), _core.openmp_threads())
    return max(1, cpus + 1 + int(n_jobs))


def memory_bytes(memory_limit: Any) -> int:
    """0 means what the process was given."""
    return optional_bytes("memory_limit", memory_limit, "4G") or 0


def optional_bytes(name: str, given: Any, example: str) -> int | None:
    if given is None:
        return None
    size = given
    if isinstance(size, str):
        size = _core.parse_byte_size(size)
    elif isinstance(size, float) and size.is_integer():
        size = int(size)
    if size is None or not _checks.is_integer(size) or not 0 < size < 2**64:
        _checks.reject(name, f'a number of bytes or a size such as "{example}"', given)
    return int(size)


def make_run(n_jobs: Any = 1, memory_limit: Any = None, verbose: Any = False) -> _core.Run:
    progress = _ProgressPrinter() if verbose else None
    return _core.Run(thread_count(n_jobs), memory_bytes(memory_limit), _forward_warning, progress)
