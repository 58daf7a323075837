"""The estimators' parameters, shared by the scikit-learn and the aeon estimators.

The positional ones are aeon's, in aeon's order. A dataclass keeps its defaults on the class, so a
pickle from before a parameter was added reads that parameter's default.
"""

import json
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, Literal, TypeAlias

import numpy as np

from shapejit import _checks, _core
from shapejit._options import PooledOptions, RDSTOptions

RandomState: TypeAlias = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None
ClassWeight: TypeAlias = str | Mapping[Any, float] | None
Costs: TypeAlias = str | Mapping[Any, float] | None

# For each method: the name, type, default and help of each of the library's options but the seed.
_OPTIONS = {
    method: [(name, kind, json.loads(usual), text) for name, kind, usual, text in rows[1:]]
    for method, rows in _core.option_tables().items()
}

_RUN_HELP = """n_jobs : int, default=1
        The number of threads. -1 means all CPUs that the process was given.
    random_state : int, RandomState, Generator or None, default=None
        One integer gives the same shapelets and features on every CPU and for every `n_jobs`.
    memory_limit : int or str, default=None
        In bytes, or a size such as "4G". None means the memory that the process was given.
    verbose : bool, default=False
        Print progress to standard error.
    missing : {"error", "interpolate"}, default="error"
        What to do about NaN inside a series. At its end, NaN is padding."""

ESTIMATOR_HELP = """estimator : scikit-learn estimator, default=None
        A clone of it is fitted on the features, in place of the built-in ridge.
    save_transformed_data : bool, default=False
        Keep the features of the training series as `transformed_data_`."""

UPDATABLE_HELP = """updatable : bool, default=False
        Have `fit` keep what `partial_fit` needs, at a cost in time and size."""

CLASS_WEIGHT_HELP = """class_weight : "balanced" or dict, default=None
        As in scikit-learn. An `estimator` gets the classes' weights as sample weights.
    costs : dict, "accuracy", "balanced_accuracy" or "f1_macro", default=None
        The cost of missing each class, or the metric that they are tuned for on held-out scores.
        The prediction is the class whose cost times probability is greatest."""


@dataclass(repr=False, eq=False, kw_only=True)
class RunParameters:
    _method: ClassVar[str]
    memory_limit: int | str | None = None
    verbose: bool | int = False
    missing: Literal["error", "interpolate"] = "error"


@dataclass(repr=False, eq=False)
class CommonParameters(RDSTOptions, RunParameters):
    _method = "rdst"


@dataclass(repr=False, eq=False)
class TransformParameters(CommonParameters):
    random_state: RandomState = None
    n_jobs: int | None = 1


@dataclass(repr=False, eq=False)
class ClassifierParameters(CommonParameters):
    estimator: Any = None
    save_transformed_data: bool = False
    class_weight: ClassWeight = None
    n_jobs: int | None = 1
    random_state: RandomState = None
    _: KW_ONLY
    costs: Costs = None
    updatable: bool = False


@dataclass(repr=False, eq=False)
class RegressorParameters(CommonParameters):
    estimator: Any = None
    save_transformed_data: bool = False
    n_jobs: int | None = 1
    random_state: RandomState = None
    _: KW_ONLY
    updatable: bool = False


@dataclass(repr=False, eq=False, kw_only=True)
class EnsembleParameters(CommonParameters):
    _method = "ensemble"
    class_weight: ClassWeight = None
    costs: Costs = None
    updatable: bool = False
    n_jobs: int | None = 1
    random_state: RandomState = None


@dataclass(repr=False, eq=False, kw_only=True)
class PooledTransformParameters(PooledOptions, RunParameters):
    _method = "pooled"
    n_jobs: int | None = 1
    random_state: RandomState = None


@dataclass(repr=False, eq=False, kw_only=True)
class PooledRegressorParameters(PooledTransformParameters):
    estimator: Any = None
    save_transformed_data: bool = False
    updatable: bool = False


@dataclass(repr=False, eq=False, kw_only=True)
class PooledClassifierParameters(PooledRegressorParameters):
    class_weight: ClassWeight = None
    costs: Costs = None


@dataclass(repr=False, eq=False, kw_only=True)
class StackedRegressorParameters(PooledTransformParameters):
    _method = "stacked"


@dataclass(repr=False, eq=False, kw_only=True)
class StackedClassifierParameters(StackedRegressorParameters):
    class_weight: ClassWeight = None
    costs: Costs = None


def common_help(cls: type[RunParameters]) -> str:
    """The parameters that all estimators of a method have, for a docstring."""
    options = (
        f"{name} : default={getattr(cls, name)!r}\n        {text}\n    "
        for name, _, _, text in _OPTIONS[cls._method]
    )
    return "".join(options) + _RUN_HELP


def to_recipe(parameters: RunParameters, seed: int) -> _core.Recipe:
    """The library's method and options. None is taken wherever it is the default."""
    given = {"seed": seed}
    for name, kind, _, _ in _OPTIONS[parameters._method]:
        value = getattr(parameters, name)
        if value is not None or getattr(type(parameters), name) is not None:
            given[name] = getattr(_checks, kind)(name, value)
    return _core.Recipe(parameters._method, json.dumps(given))


def from_options(model: _core.Model) -> dict[str, Any]:
    """The parameters that fit the same model again."""
    stored = json.loads(model.options)
    parameters = {"random_state": stored.get("seed")}
    if model.is_updatable:
        parameters["updatable"] = True
    for name, _, default, _ in _OPTIONS[model.method]:
        if (value := stored.get(name, default)) != default:
            is_lengths = name.startswith("shapelet_lengths")
            parameters[name] = [int(x) if x >= 1 else x for x in value] if is_lengths else value
    return parameters
