"""What the classifiers and the regressor share: explanations, and the user's own estimator."""

import os
from copy import copy
from dataclasses import fields
from datetime import timedelta
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import clone
from sklearn.utils.validation import has_fit_parameter

from shapejit import _checks, _core, _frames, _from_aeon, _labels
from shapejit._base import ShapeletEstimator
from shapejit._loading import estimator_of
from shapejit._reading import duration_text
from shapejit._run import optional_bytes
from shapejit._series import Batch, shaped_like
from shapejit._shapelets import Contribution, Explanation
from shapejit._transform import RandomDilatedShapeletTransform

if TYPE_CHECKING:
    from typing_extensions import Self


class Predictor(ShapeletEstimator):
    updatable: bool

    def score_samples(self, X: Any) -> NDArray[np.float64]:
        """How typical each series is, from 0 to 1. Small means strange.

        It is the share of held-out training series that were no nearer to the training data.
        """
        return self._ridge("score_samples needs").typicalities(self._run(), self._batch(X))

    def importance(self, label: object = None) -> NDArray[np.float64]:
        """The ridge weights of each shapelet's standardized features: 3 in RDST, 2 if pooled.

        The shape is (n_shapelets_, 2 or 3) for a regressor or for the class `label`, and otherwise
        (n_classes_, n_shapelets_, 2 or 3). Those of an ensemble or a stack are scaled by their
        member's share.
        """
        model, index = self._ridge(), self._class_index(label)
        members = model.members()
        of_shapelets = np.repeat([own[4] > 0 for own in members], [own[2] for own in members])
        shape = (model.n_outputs, model.n_shapelets, -1 if model.n_shapelets else 2)
        weights = model.importance()[:, of_shapelets].reshape(shape)
        return weights if index is None and len(weights) > 1 else weights[index or 0]

    def top_shapelets(self, label: object = None, n: int = 5) -> NDArray[np.intp]:
        """The indices of the n shapelets whose presence speaks most for the class `label`.

        A shapelet is present where its distance is small and its count or shortfall large.
        Without a label, they are the shapelets whose presence matters most, whichever way.
        """
        presence = self._ridge().presence(self._class_index(label))
        return np.argsort(-presence, kind="stable")[: _checks.count("n", n)]

    def explain(self, x: ArrayLike, top: int | None = 10, label: object = None) -> Explanation:
        """The shapelets that drove the prediction for one series, and where they matched.

        x has the shape (length,) or (n_channels, length). `top=None` lists every shapelet. With a
        label, it explains the score of that class in place of the predicted one.
        """
        model, top = self._ridge(), _checks.optional_count("top", top)
        index, score, baseline, rows = model.explain(
            self._run(), self._single(x), top, self._class_index(label)
        )
        listed = tuple(Contribution(*row) for row in rows)
        complete = len(listed) == model.n_shapelets
        remainder = 0.0 if complete else score - baseline - sum(c.score for c in listed)
        prediction = score if index is None or self._classes is None else self._classes[index]
        return Explanation(prediction, score, baseline, listed, remainder)

    def saliency(self, X: Any, label: object = None, *, return_rest: bool = False) -> Any:
        """How much each point of each channel speaks for the class, or for the prediction.

        The class is `label`, or else the one that is predicted for each series. The result is
        shaped like X, and is a list where the lengths differ. With `return_rest`, it is followed by
        what has no place in each series, such as a pattern's absence. The two add up to the score.
        """
        found = self._ridge().saliency(self._run(), self._batch(X), self._class_index(label))
        maps = shaped_like(X, [points for points, _, _ in found])
        return (maps, np.array([rest for _, rest, _ in found])) if return_rest else maps

    def channel_importance(self, X: Any) -> NDArray[np.float64]:
        """Each channel's share of how the scores change when it is taken from another series."""
        return self._ridge().channel_importance(self._run(), self._batch(X))

    def report(self, X: Any, y: Any, path: str | os.PathLike[str], groups: Any = None) -> None:
        """Write one HTML page, which needs no other file, on how the model does on X and y.

        It has the scores, the worst errors with their saliency, and the channels and patterns that
        matter. Give it series that the model was not fitted on. `groups` says whose each is.
        """
        from shapejit._report import write_report

        write_report(self, X, y, path, groups)

    def prune(
        self,
        X: Any,
        y: Any,
        n_shapelets: int | None = None,
        *,
        flash: int | str | None = None,
        ram: int | str | None = None,
        groups: Any = None,
    ) -> "Self":
        """A new model with some of the shapelets, which imitates this one.

        X and y are the training data, or more of its kind, and `groups` is as in `fit`. The model
        has at most `n_shapelets`, and its `footprint` is within `flash` and `ram`, which are bytes
        or sizes such as "32K". A model of several members gives one of a single ridge.
        """
        model, series = self._ridge(), self._batch(X)
        y = _frames.matched(X, y)
        if self._classes is None:
            answers = _core.Answers(True, [], [], False, [], _labels.as_targets(y, len(series)))
        else:
            indices = _labels.indices_among(self._classes, y, len(series))
            answers = _core.Answers(True, indices, model.class_names, False, [], [])
        groups = _frames.matched(X, groups, "groups")
        _labels.add_weights_and_groups(_labels.Answers(answers, None, y), None, groups, len(series))
        small = model.prune(
            self._run(),
            series,
            answers,
            _checks.optional_count("n_shapelets", n_shapelets),
            optional_bytes("flash", flash, "32K"),
            optional_bytes("ram", ram, "6K"),
        )
        pruned = copy(self)
        if small.method != model.method:
            pruned = estimator_of(small)
            own = self.get_params(deep=False)
            pruned.set_params(**{name: own[name] for name in own.keys() & pruned.get_params()})
        return pruned._adopt(small, self._classes)

    def footprint(self) -> dict[str, int]:
        """The most bytes of "flash" and "ram" that the exported model_push takes on a Cortex-M4."""
        return dict(zip(("flash", "ram"), self._ridge().footprint(), strict=True))

    def export(
        self,
        path: str | os.PathLike[str],
        *,
        main: bool = False,
        reject: float | None = None,
        window: int | None = None,
        step: int | None = None,
        min_duration: int | str | timedelta | None = None,
    ) -> None:
        """Write the model as C99 to a file such as "model.c", and its header beside that.

        A classifier's model_push takes a row at a time, and gives the events that `scan` gives
        with the same `reject`, `window`, `step` and `min_duration`. With `main`, the file is a
        program that reads a series from each line and prints its label.
        """
        self._ridge().export(
            path,
            _checks.flag("main", main),
            None if reject is None else _checks.number("reject", reject),
            0 if window is None else _checks.count("window", window, least=2),
            _checks.optional_count("step", step) or 0,
            "" if min_duration is None else duration_text("min_duration", min_duration),
        )

    def _class_index(self, label: object) -> int | None:
        """Of a regressor with several targets, the label is the index of one."""
        if label is None:
            return None
        if self._classes is not None:
            return _labels.class_index(self._classes, label)
        if self._ridge().n_outputs == 1:
            raise ValueError("a regressor has no classes, so label must be None")
        return _checks.count("label", label, least=0)

    def _wants_ridge(self) -> bool:
        return True

    def _ridge(self, subject: str = "weights and explanations need") -> _core.Model:
        model = self._fitted()
        if model.kind == "transform":
            raise ValueError(
                f"{subject} the built-in ridge (estimator=None); ask estimator_ for its own"
            )
        return model


class PlainPredictor(Predictor):
    """One transform in front of the built-in ridge or, as `estimator_`, of the user's estimator."""

    _transform: ClassVar[Any]
    estimator: Any
    save_transformed_data: bool
    estimator_: Any
    transformed_data_: NDArray[Any]

    @property
    def transformer_(self) -> Any:
        """The fitted transform on its own."""
        model = self._fitted().without_head()
        parameters = {field.name: getattr(self, field.name) for field in fields(self._transform)}
        return self._transform(**parameters)._adopt(model, self._classes, _slots=self._slots)

    @property
    def alpha_(self) -> float:
        """The strength of the penalty that the built-in ridge chose."""
        if self._fitted().kind == "transform":
            raise AttributeError("only the built-in ridge has an alpha_")
        return self._model.members()[0][3]

    def _uses_ridge(self) -> bool:
        return self._fitted().kind != "transform"

    def _fit_extras(
        self, model: _core.Model, series: Batch, answers: _labels.Answers, weights: Any, seed: int
    ) -> dict[str, Any]:
        """Fit the user's estimator and keep the features, where the parameters ask for that."""
        keep = _checks.flag("save_transformed_data", self.save_transformed_data)
        attributes: dict[str, Any] = {}
        if keep or self.estimator is not None:
            features = model.transform(self._run(), series)
            if keep:
                # An estimator may be set to overwrite its input.
                attributes["transformed_data_"] = (
                    features if self.estimator is None else features.copy()
                )
            if self.estimator is not None:
                attributes["estimator_"] = _seeded_clone(self.estimator, seed)
                attributes["estimator_"].fit(
                    features, answers.y, **self._weights_for_estimator(answers, weights)
                )
        return attributes

    def _weights_for_estimator(self, answers: _labels.Answers, weights: Any) -> dict[str, Any]:
        name = "sample_weight"
        if answers.row_weights is not None:
            name, weights = (
                "class_weight",
                answers.row_weights * (1 if weights is None else weights),
            )
        if weights is None:
            return {}
        if not has_fit_parameter(self.estimator, "sample_weight"):
            raise ValueError(
                f"{name} would have no effect, as {type(self.estimator).__name__}.fit takes no "
                "sample_weight; leave it out, or choose another estimator"
            )
        return {"sample_weight": weights}

    def _wants_ridge(self) -> bool:
        if self.estimator is None:
            return True
        if not all(hasattr(self.estimator, name) for name in ("fit", "predict", "get_params")):
            _checks.reject("estimator", "a scikit-learn estimator or None", self.estimator)
        return False


class RDSTPredictor(PlainPredictor):
    _transform = RandomDilatedShapeletTransform

    @classmethod
    def from_aeon(cls, fitted: Any) -> "Self":
        """Take over a model that aeon fitted, which then predicts the same with no retraining."""
        model, classes, attributes = _from_aeon.take_predictor(fitted, cls._kind)
        return cls(**fitted.get_params(deep=False))._adopt(model, classes, **attributes)


def _seeded_clone(estimator: Any, seed: int) -> Any:
    """Seed whatever the user left unseeded, so that `random_state` fixes the whole model."""
    copy = clone(estimator)
    unseeded = [
        name
        for name, value in copy.get_params().items()
        if name.rpartition("__")[2] == "random_state" and value is None
    ]
    copy.set_params(**{name: (seed + i) % 2**32 for i, name in enumerate(unseeded)})
    return copy
