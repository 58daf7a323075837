"""The estimators' parameters, shared by the scikit-learn and the aeon estimators.

The positional ones are aeon's, in aeon's order. A dataclass keeps its defaults on the class, so a
pickle from before a parameter was added reads that parameter's default.
"""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from shapejit import _checks

Numbers: TypeAlias = Sequence[float] | NDArray[Any]
RandomState: TypeAlias = int | np.integer[Any] | np.random.RandomState | np.random.Generator | None
ClassWeight: TypeAlias = str | Mapping[Any, float] | None

_DEFAULT_PERCENTILES = [5.0, 10.0]

COMMON_HELP = """max_shapelets : int, default=10000
        The most shapelets to sample. Fewer are kept where the series have no room for more.
    shapelet_lengths : list of int or float, default=None
        The lengths to draw from: points, or fractions (below 1) of `min_length`. None means 11, or
        half of `min_length` where that is less.
    proba_normalization : float, default=0.8
        The chance that a shapelet is compared with z-normalized windows.
    threshold_percentiles : two floats, default=None
        A threshold is drawn between these percentiles of a shapelet's distances. None means 5, 10.
    alpha_similarity : float, default=0.5
        From 0 to 1: the higher, the less two shapelets of one dilation may overlap.
    use_prime_dilations : bool, default=False
        Use only 1 and the primes as dilations.
    n_jobs : int, default=1
        The number of threads. -1 means all CPUs that the process was given.
    random_state : int, RandomState, Generator or None, default=None
        One integer gives the same shapelets and features on every CPU and for every `n_jobs`.
    shapelet_lengths_bounds : two ints or floats, default=None
        In place of `shapelet_lengths`: the least and the greatest length.
    lengths_bounds_reduction : float, default=0.5
        The share of the lengths within the bounds that is left out.
    phase_invariance : bool, default=False
        Let windows wrap around the end of the series.
    max_channels : int, default=None
        Give each shapelet a random subset of at most this many channels. None means all channels.
    n_samples : float, default=1.0
        The share of each class's series that shapelets are drawn from.
    min_length : int, default=None
        Shorter series are extended by their last value. None means the shortest training series.
    normalize_output : bool, default=False
        Divide positions and counts by the number of windows.
    precision : {"auto", "float64", "float32", "int16"}, default="auto"
        The arithmetic of the distances. "auto" follows the input; "int16" is approximate.
    memory_limit : int or str, default=None
        In bytes, or a size such as "4G". None means the memory that the process was given.
    verbose : bool, default=False
        Print progress to standard error."""

ESTIMATOR_HELP = """estimator : scikit-learn estimator, default=None
        A clone of it is fitted on the features, in place of the built-in ridge.
    save_transformed_data : bool, default=False
        Keep the features of the training series as `transformed_data_`."""

CLASS_WEIGHT_HELP = """class_weight : "balanced" or dict, default=None
        The weights of the classes in the built-in ridge, as in scikit-learn."""


@dataclass(repr=False, eq=False)
class CommonParameters:
    max_shapelets: int = 10_000
    shapelet_lengths: Numbers | None = None
    proba_normalization: float = 0.8
    threshold_percentiles: Numbers | None = None
    alpha_similarity: float = 0.5
    use_prime_dilations: bool = False
    _: KW_ONLY
    shapelet_lengths_bounds: Numbers | None = None
    lengths_bounds_reduction: float = 0.5
    phase_invariance: bool = False
    max_channels: int | None = None
    n_samples: float = 1.0
    min_length: int | None = None
    normalize_output: bool = False
    precision: str = "auto"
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


def to_options(parameters: CommonParameters, seed: int) -> dict[str, Any]:
    """The library's TransformOptions."""

    def checked(check: Any, *names: str) -> dict[str, Any]:
        return {name: check(name, getattr(parameters, name)) for name in names}

    def unless_none(check: Any, name: str, default: object) -> dict[str, Any]:
        return {name: default} if getattr(parameters, name) is None else checked(check, name)

    return {
        **checked(_checks.count, "max_shapelets"),
        **checked(_checks.optional_count, "max_channels", "min_length"),
        **checked(_checks.number, "proba_normalization", "alpha_similarity"),
        **checked(_checks.number, "lengths_bounds_reduction", "n_samples"),
        **checked(_checks.flag, "use_prime_dilations", "phase_invariance", "normalize_output"),
        **unless_none(_checks.numbers, "shapelet_lengths", []),
        **unless_none(_checks.pair, "shapelet_lengths_bounds", None),
        **unless_none(_checks.pair, "threshold_percentiles", _DEFAULT_PERCENTILES),
        "precision": str(parameters.precision),
        "seed": seed,
    }


def from_options(options: dict[str, Any] | None) -> dict[str, Any]:
    """The parameters that fit the same model again."""
    if options is None:
        return {}
    parameters = dict(options)
    parameters["random_state"] = parameters.pop("seed")
    if parameters["threshold_percentiles"] == _DEFAULT_PERCENTILES:
        parameters["threshold_percentiles"] = None
    for name in ("shapelet_lengths", "shapelet_lengths_bounds"):
        lengths = [int(length) if length >= 1 else length for length in parameters[name] or ()]
        parameters[name] = lengths or None
    return parameters
