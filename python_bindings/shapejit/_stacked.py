"""The stacked model."""

from dataclasses import dataclass

from shapejit import _parameters
from shapejit._base import public_estimator
from shapejit._classifier import ScoringClassifier
from shapejit._predictor import Predictor
from shapejit._regressor import Regressor


class _Stack(Predictor):
    updatable = False

    @property
    def member_weights_(self) -> dict[str, float]:
        """Each member's share of the scores. Those that were dropped are left out."""
        return {name: share for name, share, *_ in self._fitted().members() if share > 0}


@public_estimator
@dataclass(repr=False, eq=False)
class StackedShapeletClassifier(_parameters.StackedClassifierParameters, ScoringClassifier, _Stack):
    """The pooled model, convolutions, quantiles and trees, weighed by their held-out scores.

    It is the most accurate model, and needs no tuning. A channel that is constant within every
    training series is taken as a fact about the case, such as an age.

    Parameters
    ----------
    {common}
    {class_weight}
    """


@public_estimator
@dataclass(repr=False, eq=False)
class StackedShapeletRegressor(_parameters.StackedRegressorParameters, Regressor, _Stack):
    """The members of `StackedShapeletClassifier`, for numbers. It needs no tuning.

    Parameters
    ----------
    {common}
    """
