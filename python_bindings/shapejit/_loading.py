"""Opens a model file of any kind."""

import os
from typing import Any

import shapejit
from shapejit import _core
from shapejit._base import read_model


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model file, written by `save`, the program or the C++ API, as a fitted estimator.

    Unlike a pickle, a model file cannot run code. One that is damaged, or of a newer format, raises
    ValueError.
    """
    return estimator_of(read_model(path))


def estimator_of(model: _core.Model) -> Any:
    public = (getattr(shapejit, name) for name in shapejit.__all__)
    by_kind = {(cls._kind, cls._method): cls for cls in public if hasattr(cls, "_kind")}
    return by_kind[model.kind, model.method]._restore(model)
