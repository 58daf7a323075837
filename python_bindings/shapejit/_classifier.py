"""The classifier and the ensemble."""

import os
from dataclasses import dataclass
from datetime import timedelta
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.base import ClassifierMixin
from sklearn.utils.metaestimators import available_if

from shapejit import _checks, _frames, _labels
from shapejit._base import public_estimator
from shapejit._datasets import KEYWORDS
from shapejit._parameters import ClassifierParameters, ClassWeight, EnsembleParameters
from shapejit._predictor import PlainPredictor, Predictor, RDSTPredictor
from shapejit._reading import duration_text, opened
from shapejit._run import public
from shapejit._series import as_single

if TYPE_CHECKING:
    from typing_extensions import Self


_SCAN_KEYWORDS = KEYWORDS - {"labels", "label_pattern", "ignore_labels"}


@public
class Event(NamedTuple):
    """The first and the last row's times as they are spelled, or else their numbers from 0."""

    start: str | int
    end: str | int
    label: Any
    confidence: float


@public
class RecordingEvent(NamedTuple):
    """An `Event` of a table that holds several recordings."""

    start: str | int
    end: str | int
    label: Any
    confidence: float
    id: str


class _Classifier(ClassifierMixin, Predictor):
    class_weight: ClassWeight

    @property
    def classes_(self) -> NDArray[Any]:
        """The labels, in the order of the columns of `predict_proba`."""
        self._fitted()
        assert self._classes is not None
        return self._classes

    @property
    def n_classes_(self) -> int:
        """The number of classes."""
        return len(self.classes_)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Fit on series and their labels, which may be of any type.

        X is an array of shape (n_series, length) or (n_series, n_channels, length), a list of
        series of any lengths, or a DataFrame. `sample_weight` weighs the series in the ridge.
        `groups` says whose each series is, such as which person's. Alpha, the probabilities and
        `held_out_accuracy_` are then those for new groups.
        """
        return self._fit(X, y, sample_weight, groups)

    def predict(self, X: Any) -> NDArray[Any]:
        """The label of each series, of the type that `fit` was given."""
        return self.classes_.take(self._predict_indices(X))

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class, of shape (n_series, n_classes_)."""
        return self._fitted().probabilities(self._run(), self._batch(X))

    def score(self, X: Any, y: Any, sample_weight: Any = None) -> float:
        """The share of the series whose label is predicted.

        Text labels that are the same number match, as they do in the program: "1" and "1.0".
        """
        predicted = self.predict(X)
        y, sample_weight = _frames.matched(X, y), _frames.matched(X, sample_weight, "sample_weight")
        labels = _labels.like_classes(_labels.as_column(y, len(predicted)), self.classes_)
        return float(np.average(predicted == labels, weights=sample_weight))

    def scan(
        self,
        recording: Any,
        *,
        min_duration: int | str | timedelta | None = None,
        reject: float = 0.0,
        **reading: Any,
    ) -> list[Event] | list[RecordingEvent]:
        """The events of a recording: the stretches that have one class.

        Parameters
        ----------
        recording : path, DataFrame or array
            A table with a row for each time step, or one series of shape (length,) or
            (n_channels, length).
        min_duration : int, str or timedelta, default=None
            Of an event: rows, or a time such as "10s". By default, half a window.
        reject : float, default=0
            Label as "unknown" what is less like the training data than all but this share of it.
        **reading
            Keywords of `load_dataset`, such as `window`, `step` and `time_column`, where they
            differ from what the model remembers of its training data.
        """
        if unknown := reading.keys() - _SCAN_KEYWORDS:
            raise TypeError(f"scan() got an unexpected keyword argument {min(unknown)!r}")
        if not isinstance(recording, (str, os.PathLike)) and not _frames.is_frame(recording):
            recording = as_single(recording, "recording")
        least = "" if min_duration is None else duration_text("min_duration", min_duration)
        with opened(recording, reading, self.memory_limit, spells_times=True) as (source, settings):
            has_ids, rows = (
                self._ridge()
                .noting({}, self._reading())
                .scan(
                    self._run(),
                    source,
                    settings,
                    least,
                    _checks.number("reject", reject),
                )
            )
        events = [
            RecordingEvent(start, end, name if k is None else self.classes_[k], confidence, id_)
            for start, end, k, name, confidence, id_ in rows
        ]
        return events if has_ids else [Event(*event[:4]) for event in events]

    def _predict_indices(self, X: Any) -> NDArray[Any]:
        return self._fitted().classes(self._run(), self._batch(X))

    def _answers(self, y: Any, n_series: int) -> _labels.Answers:
        labels = _labels.as_labels(y, n_series)
        return _labels.class_answers(labels, self.class_weight, self._wants_ridge())


def _has_decision_function(model: "PlainClassifier") -> bool:
    estimator = model.__dict__.get("estimator_", model.estimator)
    return estimator is None or hasattr(estimator, "decision_function")


class PlainClassifier(_Classifier, PlainPredictor):
    _kind = "classifier"

    @property
    def held_out_accuracy_(self) -> float:
        """On the training series, each scored by a fit without it, its group and its copies."""
        if not self._uses_ridge():
            raise AttributeError("only the built-in ridge has a held_out_accuracy_")
        return self._model.members()[0][4]

    def predict_proba(self, X: Any) -> NDArray[np.float64]:
        """The probability of each class, of shape (n_series, n_classes_).

        With an `estimator` that has no probabilities, the predicted class gets 1.
        """
        if self._uses_ridge():
            return super().predict_proba(X)
        if hasattr(self.estimator_, "predict_proba"):
            return np.asarray(self.estimator_.predict_proba(self._features(X)))
        return np.eye(self.n_classes_).take(self._predict_indices(X), axis=0)

    @available_if(_has_decision_function)  # type: ignore[untyped-decorator]
    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The scores, of shape (n_series, n_classes_); for two classes, those of the second."""
        if not self._uses_ridge():
            return np.asarray(self.estimator_.decision_function(self._features(X)))
        scores = self._model.scores(self._run(), self._batch(X))
        return scores[:, 1].copy() if self.n_classes_ == 2 else scores

    def _predict_indices(self, X: Any) -> NDArray[Any]:
        if self._uses_ridge():
            return super()._predict_indices(X)
        predicted = np.ravel(self.estimator_.predict(self._features(X)))
        return np.asarray(np.searchsorted(_labels.for_scikit_learn(self.classes_), predicted))


@public_estimator
@dataclass(repr=False, eq=False)
class RDSTClassifier(ClassifierParameters, PlainClassifier, RDSTPredictor):
    """The Random Dilated Shapelet Transform in front of a ridge classifier.

    The ridge takes standardized, bounded features. Probabilities are the
    softmax of its scores, at a temperature that is fitted on held-out scores.

    Parameters
    ----------
    {common}
    {estimator}
    {class_weight}
    """


@public_estimator
@dataclass(repr=False, eq=False)
class RDSTEnsembleClassifier(EnsembleParameters, _Classifier):
    """Three RDST classifiers: on the raw series, its first difference and its periodogram.

    They vote with their held-out accuracy to the fourth power. Each has up to `max_shapelets`.

    Parameters
    ----------
    {common}
    {class_weight}
    """

    _kind = "ensemble"

    @property
    def view_weights_(self) -> dict[str, float]:
        """The share of the vote that each view has."""
        return {view: share for view, share, *_ in self._fitted().members()}
