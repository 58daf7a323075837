"""The estimators on aeon's base classes, for aeon's pipelines and for tsml-eval.

They take the parameters of their namesakes in `shapejit`, and keep the fitted namesake as `model_`,
which explains, plots and saves.
"""

from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

import shapejit
from shapejit import _parameters
from shapejit._recorded import Schema, described
from shapejit._run import thread_count
from shapejit._updates import require_no_trees

try:
    from aeon.classification import BaseClassifier
    from aeon.regression import BaseRegressor
    from aeon.transformations.collection import BaseCollectionTransformer
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        f"shapejit.aeon needs aeon: pip install 'shapejit[aeon]' ({error})", name=error.name
    ) from error

__all__ = [
    "PooledShapeletClassifier",
    "PooledShapeletRegressor",
    "PooledShapeletTransform",
    "RDSTClassifier",
    "RDSTEnsembleClassifier",
    "RDSTRegressor",
    "RandomDilatedShapeletTransform",
    "StackedShapeletClassifier",
    "StackedShapeletRegressor",
]


class _Adapter:
    """It stands before one of aeon's base classes."""

    _tags: ClassVar[dict[str, Any]] = {
        "X_inner_type": ["numpy3D", "np-list"],
        "algorithm_type": "shapelet",
        "capability:multithreading": True,
        "capability:multivariate": True,
        "capability:unequal_length": True,
    }
    _namesake: ClassVar[Any]
    n_jobs: int | None
    missing: Any
    get_params: Any
    set_tags: Any

    def __post_init__(self) -> None:
        super().__init__()
        if self.missing == "interpolate":
            self.set_tags(**{"capability:missing_values": True})

    def _fit(self, X: Any, y: Any = None) -> "_Adapter":
        # aeon has settled the order of the axes.
        X = [described(x, Schema()) for x in X] if isinstance(X, list) else described(X, Schema())
        self.model_ = self._namesake(**self.get_params(deep=False)).fit(X, y)
        self.n_shapelets_ = self.model_.n_shapelets_
        if hasattr(self.model_, "transformed_data_"):
            self.transformed_data_ = self.model_.transformed_data_
        self._n_jobs = thread_count(self.n_jobs)
        return self

    def _current_model(self) -> Any:
        """These parameters say how calls run, so they may be set after fitting."""
        for name in ("n_jobs", "memory_limit", "verbose"):
            setattr(self.model_, name, getattr(self, name))
        return self.model_

    @classmethod
    def _get_test_params(cls, parameter_set: str = "default") -> dict[str, Any]:
        return {"max_shapelets": 20}


class _Transform(_Adapter, BaseCollectionTransformer):
    _tags = _Adapter._tags | {"output_data_type": "Tabular"}

    def _transform(self, X: Any, y: Any = None) -> NDArray[Any]:
        return np.asarray(self._current_model().transform(X))


class _Predictor(_Adapter):
    updatable: bool
    is_fitted: bool
    fit: Any
    _check_is_fitted: Any

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """How typical each series is, from 0 to 1. Small means strange."""
        self._check_is_fitted()
        return np.asarray(self._current_model().score_samples(X))

    def partial_fit(self, X: Any, y: Any) -> "_Predictor":
        """Learn from more series. The first call is a `fit` with `updatable=True`."""
        require_no_trees(self._namesake._method)
        if not self.is_fitted:
            self.updatable = True
            self.fit(X, y)
        else:
            self._current_model().partial_fit(X, y)
        return self


class _Regressor(_Predictor, BaseRegressor):
    def _predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self._current_model().predict(X))


class _Classifier(_Predictor, BaseClassifier):
    def partial_fit(self, X: Any, y: Any) -> "_Classifier":
        """Learn from more series, which may bring new classes."""
        super().partial_fit(X, y)
        self.classes_, self.n_classes_ = self.model_.classes_, self.model_.n_classes_
        self._class_dictionary = {label: k for k, label in enumerate(self.classes_)}
        return self

    def _predict(self, X: Any) -> NDArray[Any]:
        return np.asarray(self._current_model().predict(X))

    def _predict_proba(self, X: Any) -> NDArray[np.float64]:
        return np.asarray(self._current_model().predict_proba(X))


@dataclass(repr=False, eq=False)
class RandomDilatedShapeletTransform(_parameters.TransformParameters, _Transform):
    """`shapejit.RandomDilatedShapeletTransform` as a collection transformer of aeon."""

    _namesake = shapejit.RandomDilatedShapeletTransform


@dataclass(repr=False, eq=False)
class RDSTClassifier(_parameters.ClassifierParameters, _Classifier):
    """`shapejit.RDSTClassifier` as a classifier of aeon."""

    _namesake = shapejit.RDSTClassifier


@dataclass(repr=False, eq=False)
class RDSTEnsembleClassifier(_parameters.EnsembleParameters, _Classifier):
    """`shapejit.RDSTEnsembleClassifier` as a classifier of aeon."""

    _namesake = shapejit.RDSTEnsembleClassifier


@dataclass(repr=False, eq=False)
class RDSTRegressor(_parameters.RegressorParameters, _Regressor):
    """`shapejit.RDSTRegressor` as a regressor of aeon."""

    _namesake = shapejit.RDSTRegressor


@dataclass(repr=False, eq=False)
class PooledShapeletTransform(_parameters.PooledTransformParameters, _Transform):
    """`shapejit.PooledShapeletTransform` as a collection transformer of aeon."""

    _namesake = shapejit.PooledShapeletTransform


@dataclass(repr=False, eq=False)
class PooledShapeletClassifier(_parameters.PooledClassifierParameters, _Classifier):
    """`shapejit.PooledShapeletClassifier` as a classifier of aeon."""

    _namesake = shapejit.PooledShapeletClassifier


@dataclass(repr=False, eq=False)
class PooledShapeletRegressor(_parameters.PooledRegressorParameters, _Regressor):
    """`shapejit.PooledShapeletRegressor` as a regressor of aeon."""

    _namesake = shapejit.PooledShapeletRegressor


@dataclass(repr=False, eq=False)
class StackedShapeletClassifier(_parameters.StackedClassifierParameters, _Classifier):
    """`shapejit.StackedShapeletClassifier` as a classifier of aeon."""

    _namesake = shapejit.StackedShapeletClassifier


@dataclass(repr=False, eq=False)
class StackedShapeletRegressor(_parameters.StackedRegressorParameters, _Regressor):
    """`shapejit.StackedShapeletRegressor` as a regressor of aeon."""

    _namesake = shapejit.StackedShapeletRegressor
