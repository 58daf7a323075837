"""The regressor."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray
from sklearn.base import RegressorMixin

from shapejit import _core
from shapejit._base import public_estimator
from shapejit._labels import as_targets
from shapejit._parameters import RegressorParameters
from shapejit._predictor import PlainPredictor
from shapejit._series import as_batch

if TYPE_CHECKING:
    from typing_extensions import Self


@public_estimator
@dataclass(repr=False, eq=False)
class RDSTRegressor(RegressorParameters, RegressorMixin, PlainPredictor):
    """The Random Dilated Shapelet Transform in front of ridge regression.

    The ridge is scikit-learn's RidgeCV on standardized features.

    Parameters
    ----------
    {common}
    {estimator}
    """

    _kind = "regressor"

    def fit(self, X: Any, y: Any) -> "Self":
        """Fit on series, as `RDSTClassifier.fit` takes them, and one number for each."""
        options, series = self._options(), as_batch(X)
        targets = as_targets(y, len(series))
        if self._check_estimator():
            model = _core.fit_transform(self._run(), series, [], options)
        else:
            model = _core.fit_regressor(self._run(), series, targets, options)
        return self._finish_fit(model, None, series, targets, options["seed"])

    def predict(self, X: Any) -> NDArray[np.float64]:
        """The predicted number for each series."""
        if self._uses_ridge():
            return self._model.predict_targets(self._run(), as_batch(X))
        return np.asarray(self.estimator_.predict(self._features(X)))
