"""The estimators' parameters, shared by the scikit-learn and the aeon estimators.

The positional ones are aeon's, in aeon's order. A dataclass keeps its defaults on the class, so a
pickle from before a parameter was added reads that parameter's default.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

from shapejit import _checks, _core
from shapejit._options import OptionParameters

RandomState: TypeAlias = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None
ClassWeight: TypeAlias = str | Mapping[Any, float] | None

# The name, type, default and help of each of the library's options.
OPTIONS = [row for row in json.loads(_core.option_table()) if row[0] != "seed"]

COMMON_HELP = (
    "".join(
        f"{name} : default={getattr(OptionParameters, name)!r}\n        {text}\n    "
        for name, _, _, text in OPTIONS
    )
    + """n_jobs : int, default=1
        The number of threads. -1 means all CPUs that the process was given.
    random_state : int, RandomState, Generator or None, default=None
        One integer gives the same shapelets and features on every CPU and for every `n_jobs`.
    memory_limit : int or str, default=None
        In bytes, or a size such as "4G". None means the memory that the process was given.
    verbose : bool, default=False
        Print progress to standard error."""
)

ESTIMATOR_HELP = """estimator : scikit-learn estimator, default=None
        A clone of it is fitted on the features, in place of the built-in ridge.
    save_transformed_data : bool, default=False
        Keep the features of the training series as `transformed_data_`."""

CLASS_WEIGHT_HELP = """class_weight : "balanced" or dict, default=None
        The weights of the classes in the built-in ridge, as in scikit-learn."""


@dataclass(repr=False, eq=False, kw_only=True)
class CommonParameters(OptionParameters):
    memory_limit: int | str | None = None
    verbose: bool | int = False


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


@dataclass(repr=False, eq=False)
class RegressorParameters(CommonParameters):
    estimator: Any = None
    save_transformed_data: bool = False
    n_jobs: int | None = 1
    random_state: RandomState = None


@dataclass(repr=False, eq=False, kw_only=True)
class EnsembleParameters(CommonParameters):
    class_weight: ClassWeight = None
    n_jobs: int | None = 1
    random_state: RandomState = None


def to_options(parameters: CommonParameters, seed: int) -> str:
    """The library's options, as JSON. None is taken wherever it is the default."""
    given = {"seed": seed}
    for name, kind, _, _ in OPTIONS:
        value = getattr(parameters, name)
        if value is not None or getattr(OptionParameters, name) is not None:
            given[name] = getattr(_checks, kind)(name, value)
    return json.dumps(given)


def from_options(options: str) -> dict[str, Any]:
    """The parameters that fit the same model again."""
    stored = json.loads(options)
    parameters = {"random_state": stored.get("seed")}
    for name, _, default, _ in OPTIONS:
        if (value := stored.get(name, default)) != default:
            is_lengths = name.startswith("shapelet_lengths")
            parameters[name] = [int(x) if x >= 1 else x for x in value] if is_lengths else value
    return parameters
