"""Learning from more series: what `partial_fit` is in classifiers and regressors alike."""

from collections.abc import Callable
from typing import Any

from shapejit import _frames, _labels
from shapejit._predictor import Predictor


class NotUpdatableError(ValueError, AttributeError):
    """Also an AttributeError, so that scikit-learn sees no `partial_fit` on such a model."""


def require_no_trees(method: str) -> None:
    if method == "stacked":
        raise NotUpdatableError("a stacked model has no partial_fit: its trees need all series")


class IfUpdatable:
    """Decorates a method that only a model has which is not fitted yet, or can be updated."""

    def __init__(self, method: Callable[..., Any]) -> None:
        self._method = method

    def __get__(self, model: Predictor | None, owner: type | None = None) -> Any:
        if model is None:
            return self._method
        if getattr(model, "estimator", None) is not None:
            raise NotUpdatableError("partial_fit needs the built-in ridge (estimator=None)")
        require_no_trees(model._method)
        if model.__sklearn_is_fitted__() and not model._model.is_updatable:
            raise NotUpdatableError(
                "the model keeps nothing to update it with; it must be fitted with "
                "updatable=True or by partial_fit, and not pruned"
            )
        return self._method.__get__(model, owner)


def fit_or_update(
    model: Predictor,
    X: Any,
    y: Any,
    sample_weight: Any,
    groups: Any,
    answers_of: Callable[[Any, int], _labels.Answers],
) -> None:
    def updatable_answers(y: Any, n_series: int) -> _labels.Answers:
        answers = answers_of(y, n_series)
        answers.native.updatable = True
        return answers

    if not model.__sklearn_is_fitted__():
        model._fit(X, y, sample_weight, groups, updatable_answers)
        model.updatable = True
        return
    series = model._batch(X)
    answers = answers_of(_frames.matched(X, y), len(series))
    sample_weight = _frames.matched(X, sample_weight, "sample_weight")
    groups = _frames.matched(X, groups, "groups")
    _labels.add_weights_and_groups(answers, sample_weight, groups, len(series))
    updated = model._model.update(model._run(), series, answers.native)
    classes = model._classes
    if classes is not None and answers.classes is not None:
        if len(updated.class_names) != len(answers.classes):
            raise ValueError("a new label cannot be told from a known one that is spelled alike")
        if len(answers.classes) > len(classes):
            classes = answers.classes
    model._adopt(updated, classes)
