"""Written by scripts/write_options.py from the library's tables of options."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(repr=False, eq=False)
class RDSTOptions:
    max_shapelets: int = 10000
    shapelet_lengths: Sequence[float] | NDArray[Any] | None = None
    proba_normalization: float = 0.8
    threshold_percentiles: Sequence[float] | NDArray[Any] | None = None
    alpha_similarity: float = 0.5
    use_prime_dilations: bool = False
    _: KW_ONLY
    shapelet_lengths_bounds: Sequence[float] | NDArray[Any] | None = None
    lengths_bounds_reduction: float = 0.5
    min_length: int | str | None = None
    phase_invariance: bool = False
    max_channels: int | None = None
    n_samples: float = 1.0
    normalize_output: bool = False
    precision: str = "auto"
    solver: str = "auto"


@dataclass(repr=False, eq=False)
class PooledOptions:
    max_shapelets: int = 12288
    _: KW_ONLY
    solver: str = "auto"
