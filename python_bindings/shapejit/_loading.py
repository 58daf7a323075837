"""Opens a model file of any kind."""

import os
from typing import Any

from shapejit._base import ShapeletEstimator, read_model
from shapejit._classifier import RDSTClassifier, RDSTEnsembleClassifier
from shapejit._pooled import (
    PooledShapeletClassifier,
    PooledShapeletRegressor,
    PooledShapeletTransform,
)
from shapejit._regressor import RDSTRegressor
from shapejit._transform import RandomDilatedShapeletTransform

_ESTIMATORS: tuple[type[ShapeletEstimator], ...] = (
    RandomDilatedShapeletTransform,
    RDSTClassifier,
    RDSTRegressor,
    RDSTEnsembleClassifier,
    PooledShapeletClassifier,
    PooledShapeletRegressor,
    PooledShapeletTransform,
)


def load(path: str | os.PathLike[str]) -> Any:
    """Read a model file, written by `save`, the program or the C++ API, as a fitted estimator.

    Unlike a pickle, a model file cannot run code. One that is damaged, or of a newer format, raises
    ValueError.
    """
    model = read_model(path)
    by_kind = {(cls._kind, cls._method): cls for cls in _ESTIMATORS}
    return by_kind[model.kind, model.method]._restore(model)
