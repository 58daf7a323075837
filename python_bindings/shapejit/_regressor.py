"""The regressor."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from shapejit import _checks, _core, _frames
from shapejit._base import public_estimator
from shapejit._labels import Answers, as_targets
from shapejit._parameters import RegressorParameters
from shapejit._predictor import PlainPredictor, Predictor, RDSTPredictor
from shapejit._updates import IfUpdatable, fit_or_update

if TYPE_CHECKING:
    from typing_extensions import Self


class Regressor(RegressorMixin, Predictor):
    _kind = "regressor"

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Fit on series, as `RDSTClassifier.fit` takes them, and a number or a row for each."""
        return self._fit(X, y, sample_weight, groups)

    @IfUpdatable
    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Learn from more series, as `RDSTClassifier.partial_fit` does."""
        fit_or_update(self, X, y, sample_weight, groups, self._answers)
        return self

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The coefficient of determination, R²."""
        y, sample_weight = _frames.matched(X, y), _frames.matched(X, sample_weight, "sample_weight")
        return float(super().score(X, y, sample_weight))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.target_tags.multi_output = getattr(self, "estimator", None) is None
        return tags

    def _answers(self, y: Any, n_series: int) -> Answers:
        targets = as_targets(y, n_series)
        native = _core.Answers(self._wants_ridge(), [], [], False, [], targets)
        native.updatable = _checks.flag("updatable", self.updatable)
        return Answers(native, None, targets)

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The predicted number for each series, or a row where `fit` was given rows."""
        scores = self._fitted().scores(self._run(), self._batch(X))
        return scores[:, 0] if scores.shape[1] == 1 else scores


class PlainRegressor(Regressor, PlainPredictor):
    def predict(self, X: Any) -> NDArray[np.float64]:
        """The predicted number for each series, or a row where `fit` was given rows."""
        if self._uses_ridge():
            return super().predict(X)
        return np.asarray(self.estimator_.predict(self._features(X)))


@public_estimator
@dataclass(repr=False, eq=False)
class RDSTRegressor(RegressorParameters, PlainRegressor, RDSTPredictor):
    """The Random Dilated Shapelet Transform in front of ridge regression.

    The ridge takes standardized, bounded features, and withstands wild targets.

    Parameters
    ----------
    {common}
    {estimator}
    {updatable}
    """
