"""The pooled shapelet model."""

from dataclasses import dataclass
from typing import Any

from shapejit import _parameters
from shapejit._base import public_estimator
from shapejit._classifier import PlainClassifier
from shapejit._regressor import PlainRegressor
from shapejit._transform import Transform


@public_estimator
@dataclass(repr=False, eq=False)
class PooledShapeletTransform(_parameters.PooledTransformParameters, Transform):
    """Shapelets on the series, its difference and its Hilbert transform, in integer arithmetic.

    Each shapelet gives two float32 features: its least distance to a window of the series, and its
    shortfall, which grows with the windows that are closer than its threshold.

    Parameters
    ----------
    {common}
    """

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


@public_estimator
@dataclass(repr=False, eq=False)
class PooledShapeletClassifier(_parameters.PooledClassifierParameters, PlainClassifier):
    """The pooled shapelet transform in front of a ridge classifier. It needs no tuning.

    Parameters
    ----------
    {common}
    {estimator}
    {class_weight}
    {updatable}
    """

    _transform = PooledShapeletTransform


@public_estimator
@dataclass(repr=False, eq=False)
class PooledShapeletRegressor(_parameters.PooledRegressorParameters, PlainRegressor):
    """The pooled shapelet transform in front of ridge regression. It needs no tuning.

    Parameters
    ----------
    {common}
    {estimator}
    {updatable}
    """

    _transform = PooledShapeletTransform
