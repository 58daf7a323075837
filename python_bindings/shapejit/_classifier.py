"""The classifier and the ensemble."""

import os
from collections.abc import Mapping
from copy import copy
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
from shapejit._parameters import ClassifierParameters, ClassWeight, Costs, EnsembleParameters
from shapejit._predictor import PlainPredictor, Predictor, RDSTPredictor
from shapejit._reading import duration_text, opened
from shapejit._run import public
from shapejit._series import as_single
from shapejit._updates import IfUpdatable, fit_or_update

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
    costs: Costs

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

    @property
    def costs_(self) -> NDArray[np.float64]:
        """The cost of missing each of `classes_`, as it was given or tuned."""
        return np.array(self._fitted().costs or [1.0] * self.n_classes_)

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> "Self":
        """Fit on series and their labels, which may be of any type.

        X is an array of shape (n_series, length) or (n_series, n_channels, length), a list of
        series of any lengths, or a DataFrame. `sample_weight` weighs the series in the ridge.
        `groups` says whose each series is, such as which person's. Alpha, the probabilities and
        `held_out_accuracy_` are then those for new groups.
        """
        return self._fit(X, y, sample_weight, groups)

    @IfUpdatable
    def partial_fit(
        self, X: Any, y: Any, classes: Any = None, sample_weight: Any = None, groups: Any = None
    ) -> "Self":
        """Learn from more series, with the same shapelets and without the old series.

        The first call is a `fit` with `updatable=True`, and draws the shapelets, so give it a fair
        sample. Later ones may bring new classes; `classes` only lists some in advance.
        """

        def answers_of(y: Any, n_series: int) -> _labels.Answers:
            column = _labels.as_column(y, n_series)
            known = [] if classes is None else [_labels.as_column(classes, len(classes))]
            if not self.__sklearn_is_fitted__():
                return self._answers_for(_labels.joined_labels(known, column))
            *known, column = (_labels.like_classes(own, self.classes_) for own in (*known, column))
            labels = _labels.joined_labels([self.classes_, *known], column)
            # The model remembers the weights that "balanced" stood for in its first fit.
            weight = None if isinstance(self.class_weight, str) else self.class_weight
            return _labels.class_answers(labels, weight)

        count = self.n_classes_ if self.__sklearn_is_fitted__() else None
        fit_or_update(self, X, y, sample_weight, groups, answers_of)
        if isinstance(self.costs, Mapping) and count not in (None, self.n_classes_):
            costs = {label: self.costs.get(label, 1) for label in self.classes_}
            self._model = self.with_costs(costs)._model
        return self

    def with_costs(self, costs: Mapping[Any, float] | None) -> "Self":
        """A copy of the fitted model that decides by these costs of missing each class."""
        if costs is not None and not isinstance(costs, Mapping):
            _checks.reject("costs", "a dict from label to cost, or None", costs)
        values = [] if costs is None else _labels.by_class("costs", costs, self.classes_)
        model = copy(self)._adopt(self._ridge("costs need").with_costs(values), self._classes)
        model.costs = costs
        return model

    def predict(self, X: Any, *, reject: float = 0.0, unknown: Any = None) -> NDArray[Any]:
        """The label of each series, of the type that `fit` was given.

        With `reject`, a series whose `score_samples` is at most that share gets the label
        `unknown`. By default that is "unknown", or "?" if a class has that name.
        """
        if _checks.number("reject", reject) == 0:
            return self.classes_.take(self._predict_indices(X))
        model = self._ridge("reject needs")
        labels = _labels.with_label(
            self.classes_, model.unknown_label if unknown is None else unknown
        )
        return labels.take(model.classes_unless_rejected(self._run(), self._batch(X), reject))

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
        reject: float | None = None,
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
        reject : float, default=None
            Label as "unknown" what is less like the training data than all but this share of it.
            By default that is only what is far from all of it, such as a dead sensor; with 0,
            nothing.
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
                    None if reject is None else _checks.number("reject", reject),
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
        return self._answers_for(_labels.as_labels(y, n_series))

    def _answers_for(self, labels: _labels.Labels) -> _labels.Answers:
        answers = _labels.class_answers(labels, self.class_weight, self._wants_ridge())
        answers.native.updatable = _checks.flag("updatable", self.updatable)
        if self.costs is not None and not self._wants_ridge():
            raise ValueError("costs need the built-in ridge (estimator=None)")
        if isinstance(self.costs, Mapping):
            answers.native.costs = _labels.by_class("costs", self.costs, labels.classes)
        elif isinstance(self.costs, str):
            answers.native.cost_metric = self.costs
        elif self.costs is not None:
            _checks.reject("costs", "a metric, a dict from label to cost, or None", self.costs)
        return answers


class ScoringClassifier(_Classifier):
    _kind = "classifier"

    @property
    def held_out_accuracy_(self) -> float:
        """On the training series, each scored by a fit without it, its group and its copies."""
        if self._fitted().kind == "transform":
            raise AttributeError("only the built-in ridge has a held_out_accuracy_")
        return self._model.held_out_accuracy()

    def decision_function(self, X: Any) -> NDArray[np.float64]:
        """The scores, of shape (n_series, n_classes_); for two classes, those of the second."""
        scores = self._fitted().scores(self._run(), self._batch(X))
        return scores[:, 1].copy() if self.n_classes_ == 2 else scores


def _has_decision_function(model: "PlainClassifier") -> bool:
    estimator = model.__dict__.get("estimator_", model.estimator)
    return estimator is None or hasattr(estimator, "decision_function")


class PlainClassifier(ScoringClassifier, PlainPredictor):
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
        if self._uses_ridge():
            return super().decision_function(X)
        return np.asarray(self.estimator_.decision_function(self._features(X)))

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
    {updatable}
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
    {updatable}
    """

    _kind = "ensemble"

    @property
    def view_weights_(self) -> dict[str, float]:
        """The share of the vote that each view has."""
        return {view: share for view, share, *_ in self._fitted().members()}
