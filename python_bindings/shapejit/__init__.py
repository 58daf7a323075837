"""Time series classification by shapelets, on JIT-compiled vector kernels.

Names are loaded when they are first used, so importing the package itself costs nothing: not even
NumPy, whose BLAS starts threads.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from shapejit._cache import CacheInfo, KernelCounts, cache_info, set_cache_enabled, warmup
    from shapejit._classifier import Event, RDSTClassifier, RDSTEnsembleClassifier, RecordingEvent
    from shapejit._datasets import generate_cbf, load_dataset
    from shapejit._loading import load
    from shapejit._pooled import (
        PooledShapeletClassifier,
        PooledShapeletRegressor,
        PooledShapeletTransform,
    )
    from shapejit._recorded import Recorded
    from shapejit._regressor import RDSTRegressor
    from shapejit._run import CacheWarning
    from shapejit._shapelets import Contribution, Explanation, Shapelet
    from shapejit._stacked import StackedShapeletClassifier, StackedShapeletRegressor
    from shapejit._transform import RandomDilatedShapeletTransform

    __version__: str

__all__ = [
    "CacheInfo",
    "CacheWarning",
    "Contribution",
    "Event",
    "Explanation",
    "KernelCounts",
    "PooledShapeletClassifier",
    "PooledShapeletRegressor",
    "PooledShapeletTransform",
    "RDSTClassifier",
    "RDSTEnsembleClassifier",
    "RDSTRegressor",
    "RandomDilatedShapeletTransform",
    "Recorded",
    "RecordingEvent",
    "Shapelet",
    "StackedShapeletClassifier",
    "StackedShapeletRegressor",
    "cache_info",
    "generate_cbf",
    "load",
    "load_dataset",
    "set_cache_enabled",
    "warmup",
]

_NAMES_BY_MODULE = {
    "_cache": ("CacheInfo", "KernelCounts", "cache_info", "set_cache_enabled", "warmup"),
    "_classifier": ("Event", "RDSTClassifier", "RDSTEnsembleClassifier", "RecordingEvent"),
    "_datasets": ("generate_cbf", "load_dataset"),
    "_loading": ("load",),
    "_pooled": ("PooledShapeletClassifier", "PooledShapeletRegressor", "PooledShapeletTransform"),
    "_recorded": ("Recorded",),
    "_regressor": ("RDSTRegressor",),
    "_run": ("CacheWarning",),
    "_shapelets": ("Contribution", "Explanation", "Shapelet"),
    "_stacked": ("StackedShapeletClassifier", "StackedShapeletRegressor"),
    "_transform": ("RandomDilatedShapeletTransform",),
}
_EXTRAS = ("aeon", "dask", "plot")


def _find(name: str) -> object:
    if name == "__version__":
        return import_module("shapejit._core").version()
    if name in _EXTRAS:
        return import_module(f"shapejit.{name}")
    for module, names in _NAMES_BY_MODULE.items():
        if name in names:
            return getattr(import_module(f"shapejit.{module}"), name)
    raise AttributeError(f"module 'shapejit' has no attribute {name!r}")


# Hidden from type checkers, which would otherwise accept any misspelled name.
if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        globals()[name] = _find(name)
        return globals()[name]


def __dir__() -> list[str]:
    return sorted({*__all__, "__version__"})
