"""The compiled kernels and their cache on disk."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from shapejit import _checks, _core, _parameters
from shapejit._run import CacheWarning, make_run, public, warn


@public
@dataclass(frozen=True)
class KernelCounts:
    """How many kernels were compiled or loaded from the cache, and how often the cache failed."""

    kernels_compiled: int
    kernels_loaded: int
    cache_faults: int


@public
@dataclass(frozen=True)
class CacheInfo(KernelCounts):
    """The state of the cache, and the counts of this process so far.

    `problem` says why the folder cannot be used, and is None if it can.
    """

    enabled: bool
    directory: Path | None
    problem: str | None
    read_only: bool
    entries: int
    bytes: int
    max_bytes: int


def set_cache_enabled(enabled: bool) -> None:
    """Switch the disk cache on or off for this process. SHAPEJIT_DISABLE_CACHE wins over it."""
    _core.set_cache_enabled(_checks.flag("enabled", enabled))


def cache_info() -> CacheInfo:
    """Describe the cache. This creates nothing, and reads nothing while the cache is off."""
    fields = _core.cache_info()
    for message in fields.pop("warnings"):
        warn(message, CacheWarning)
    return CacheInfo(*_core.statistics(), **fields)


def warmup(estimator: Any = None, *, cpus: str | Sequence[str] = ()) -> KernelCounts:
    """Compile kernels ahead of time, into this process and the cache, and say what that took.

    Parameters
    ----------
    estimator : shapejit estimator, default=None
        A fitted one gets the kernels that it predicts with, and an unfitted one those that its
        parameters need. None means the default parameters.
    cpus : list of str, default=()
        LLVM's names of the CPUs to compile for, such as "x86-64-v4". By default, this machine's.
    """
    cpus = [cpus] if isinstance(cpus, str) else list(cpus)
    if estimator is None:
        estimator = _parameters.CommonParameters()
    if not isinstance(estimator, _parameters.RunParameters):
        _checks.reject("estimator", "an estimator of shapejit or None", estimator)
    run = make_run(getattr(estimator, "n_jobs", 1), verbose=estimator.verbose)
    model = getattr(getattr(estimator, "model_", estimator), "_model", None)
    ids = (model or _parameters.to_recipe(estimator, 0)).kernel_ids
    return KernelCounts(*_core.warm_up(run, ids, cpus))
