"""What all estimators share: the fitted model, its shapelets, and saving it."""

import inspect
import json
import os
import textwrap
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator
from sklearn.exceptions import NotFittedError

from shapejit import _checks, _core, _frames, _from_aeon, _labels, _migrations, _parameters
from shapejit._recorded import Schema, schema_of
from shapejit._run import make_run, public, warn
from shapejit._series import Batch, as_batch, as_single
from shapejit._shapelets import Shapelet, ShapeletList

if TYPE_CHECKING:
    from typing_extensions import Self

_Class = TypeVar("_Class", bound=type)

_CLASSES_KEY = "python.classes"
_CLASS_WEIGHT_KEY = "python.class_weight"
_SLOTS_KEY = "python.aeon_slots"
_PICKLE_VERSION = 2


def public_estimator(cls: _Class) -> _Class:
    """Name the class as users import it, and fill the shared parameters into its docstring."""
    if cls.__doc__:
        # From Python 3.13 on, docstrings have lost the indent that the shared parts have.
        indented = textwrap.indent(inspect.cleandoc(cls.__doc__), "    ").lstrip()
        cls.__doc__ = indented.format(
            common=_parameters.common_help(cls),
            estimator=_parameters.ESTIMATOR_HELP,
            class_weight=_parameters.CLASS_WEIGHT_HELP,
            updatable=_parameters.UPDATABLE_HELP,
        )
    return public(cls)


class ShapeletEstimator(_parameters.RunParameters, BaseEstimator):
    """All that is learned lies in `_model` and `_classes`; the attributes are read from them."""

    _kind: ClassVar[str]
    n_jobs: int | None
    random_state: _parameters.RandomState
    _model: _core.Model
    _classes: NDArray[Any] | None
    # Of a transform taken over from aeon: which of its slots hold shapelets.
    _slots: NDArray[np.bool_] | None = None

    @property
    def shapelets_(self) -> Sequence[Shapelet]:
        """The shapelets. Their features follow each other in this order."""
        return self._shapelets()

    @property
    def n_shapelets_(self) -> int:
        """The number of shapelets, which can be less than `max_shapelets`."""
        return self._fitted().n_shapelets

    @property
    def n_channels_(self) -> int:
        """The number of channels that a series must have."""
        return self._fitted().channels

    @property
    def n_features_in_(self) -> int:
        """The length of the training series, where they were univariate and of one length."""
        if self.n_channels_ > 1 or not self._model.length:
            raise AttributeError("the training series were no table")
        return self._model.length

    @property
    def feature_names_in_(self) -> NDArray[np.object_]:
        """The names of their points, where a table gave them."""
        if not (names := Schema(*self._fitted().schema).point_names):
            raise AttributeError("the points of the training series had no names")
        return np.array(names, dtype=object)

    def distance_profile(self, shapelet: int, x: ArrayLike) -> NDArray[np.float64]:
        """The distance from one shapelet, given by its index, to each window of one series."""
        index = self._shapelets().locate(shapelet)
        return self._model.distance_profile(self._run(), index, self._single(x))

    def get_feature_names_out(self, input_features: object = None) -> NDArray[np.object_]:
        """The names of the features: "shapelet0_distance", "shapelet0_position" and so on."""
        names = np.array(self._fitted().feature_names, dtype=object)
        return names if self._slots is None else _from_aeon.spread_names(names, self._slots)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the fitted model to a file that `load`, the program and the C++ API read.

        The file appears whole or not at all.
        """
        model = self._fitted()
        if model.kind != self._kind:
            raise ValueError(
                "a model file cannot hold a scikit-learn estimator: pickle this model, or save "
                "its transformer_ alone"
            )
        model.noting(self._metadata(), self._reading()).save(path)

    @classmethod
    def load(cls, path: str | os.PathLike[str]) -> "Self":
        """Read a model file of this kind. `shapejit.load` reads any kind."""
        model = read_model(path)
        if (model.kind, model.method) != (cls._kind, cls._method):
            kinds = (model.kind, cls._kind)
            if {"pooled", "stacked"} & {model.method, cls._method}:
                kinds = (f"{model.method} {model.kind}", f"{cls._method} {cls._kind}")
            raise ValueError(
                f"{os.fsdecode(path)} holds a model of the kind {kinds[0]!r}, not {kinds[1]!r}: "
                "open it with shapejit.load"
            )
        return cls._restore(model)

    def __sklearn_is_fitted__(self) -> bool:
        return "_model" in self.__dict__

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.three_d_array = True
        tags.input_tags.allow_nan = self.missing == "interpolate"
        return tags

    def __getstate__(self) -> dict[str, Any]:
        state = dict(self.__dict__, _pickle_version=_PICKLE_VERSION)
        if "_model" in state:
            state["_model"] = self._model.serialize()
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        state = dict(state)
        if (version := state.pop("_pickle_version")) > _PICKLE_VERSION:
            raise ValueError("this pickle was made by a newer shapejit: upgrade to open it")
        notes = _migrations.take_notes_of_version_1(state) if version == 1 else {}
        if "_model" in state:
            state["_model"] = _core.deserialize(state["_model"], notes)
        self.__dict__.update(state)

    def _fitted(self) -> _core.Model:
        if "_model" not in self.__dict__:
            raise NotFittedError(f"This {type(self).__name__} is not fitted yet: call fit first.")
        return self._model

    def _shapelets(self) -> ShapeletList:
        return ShapeletList(self._fitted(), self._classes)

    def _run(self) -> _core.Run:
        return make_run(self.n_jobs, self.memory_limit, self.verbose)

    def _batch(self, X: Any) -> Batch:
        return as_batch(X, Schema(*self._fitted().schema).channel_names, self.missing)

    def _single(self, x: Any) -> NDArray[Any]:
        return self._batch([as_single(x, "x", Schema(*self._fitted().schema).channel_names)])[0]

    def _features(self, X: Any) -> NDArray[Any]:
        features = self._fitted().transform(self._run(), self._batch(X))
        return features if self._slots is None else _from_aeon.spread(features, self._slots)

    def _answers(self, y: Any, n_series: int) -> _labels.Answers:
        """What the library is to learn from y."""
        raise NotImplementedError

    def _fit(
        self,
        X: Any,
        y: Any,
        sample_weight: Any = None,
        groups: Any = None,
        answers_of: Callable[[Any, int], _labels.Answers] | None = None,
    ) -> "Self":
        seed = _checks.seed(self.random_state)
        recipe, series = _parameters.to_recipe(self, seed), as_batch(X, (), self.missing)
        y, sample_weight = _frames.matched(X, y), _frames.matched(X, sample_weight, "sample_weight")
        groups = _frames.matched(X, groups, "groups")
        _frames.check_points(X, is_training=True, y=y)
        if schema_of(series[0]) is None:
            _check_axis_order(series)
        answers = (answers_of or self._answers)(y, len(series))
        weights = _labels.add_weights_and_groups(answers, sample_weight, groups, len(series))
        model = _core.fit(self._run(), series, answers.native, recipe)
        attributes = self._fit_extras(model, series, answers, weights, seed)
        return self._adopt(model, answers.classes, **attributes)

    def _fit_extras(
        self, model: _core.Model, series: Batch, answers: _labels.Answers, weights: Any, seed: int
    ) -> dict[str, Any]:
        """The attributes that a fit sets beside the model."""
        return {}

    def _adopt(
        self, model: _core.Model, classes: NDArray[Any] | None = None, **attributes: Any
    ) -> "Self":
        """Replace all that was learned at once, so that a failed fit leaves the last one whole."""
        for name in [name for name in self.__dict__ if name.endswith("_") or name == "_slots"]:
            delattr(self, name)
        self.__dict__.update(attributes, _model=model, _classes=classes)
        return self

    def _reading(self) -> dict[str, str]:
        """The parameters that say how files are read too."""
        return {"missing": self.missing} if self.missing == "interpolate" else {}

    def _metadata(self) -> dict[str, str]:
        """What a model file holds besides the model."""
        metadata = {}
        if self._slots is not None:
            metadata[_SLOTS_KEY] = "".join("01"[full] for full in self._slots.tolist())
        if self._classes is not None:
            classes = _labels.classes_to_json(self._classes)
            if classes is None:
                warn("these labels are saved as text; a pickle would keep their type")
                classes = _labels.classes_to_json(np.array(_labels.class_names(self._classes)))
            metadata[_CLASSES_KEY] = str(classes)
            weight = getattr(self, "class_weight", None)
            if weight is not None:
                if not isinstance(weight, str):
                    weight = [float(weight.get(label, 1)) for label in self._classes]
                metadata[_CLASS_WEIGHT_KEY] = json.dumps(weight)
        return metadata

    @classmethod
    def _restore(cls, model: _core.Model) -> "Self":
        parameters = _parameters.from_options(model)
        names = model.class_names if model.kind in ("classifier", "ensemble") else None
        classes = None if names is None else np.array(names)
        try:
            if text := model.metadata.get(_CLASSES_KEY):
                classes = _labels.classes_from_json(text)
            if names is not None and classes is not None:
                weight = json.loads(model.metadata.get(_CLASS_WEIGHT_KEY) or "null")
                if isinstance(weight, list):
                    weight = dict(zip(classes.tolist(), weight, strict=True))
                parameters["class_weight"] = weight
                classes = _labels.with_later_classes(classes, names)
                if model.costs:
                    given = dict(zip(classes.tolist(), model.costs, strict=True))
                    parameters["costs"] = model.cost_metric or given
        except (ValueError, TypeError, KeyError, AttributeError, OverflowError) as error:
            raise ValueError(f"the labels in the model file are damaged: {error}") from error
        if Schema(*model.schema).reading.get("missing") == "interpolate":
            parameters["missing"] = "interpolate"
        estimator = cls(**parameters)._adopt(model, classes)
        if text := model.metadata.get(_SLOTS_KEY):
            if text.count("1") != estimator.n_shapelets_:
                raise ValueError("the list of aeon's slots in the model file is damaged")
            estimator._slots = np.array([digit == "1" for digit in text])
        return estimator


def _check_axis_order(series: Batch) -> None:
    if isinstance(series, list) and len({len(x) for x in series}) > 1:
        if len({x.shape[1] for x in series}) == 1:
            raise ValueError(
                "the series differ in their numbers of channels, but not in length; if each is "
                "(length, n_channels), use [x.T for x in X]"
            )
    elif _core.has_time_in_channels(len(series[0]), max(x.shape[1] for x in series[:100])):
        raise ValueError(
            f"the series have {len(series[0])} channels of {series[0].shape[1]} points; if X "
            "has the axis order (n_series, length, n_channels), use X.transpose(0, 2, 1), "
            'or else load_dataset(X, layout="rows")[0]'
        )


def read_model(path: str | os.PathLike[str]) -> _core.Model:
    os.stat(path)  # A missing file is a FileNotFoundError, as everywhere in Python.
    return _core.load(path, 0)
