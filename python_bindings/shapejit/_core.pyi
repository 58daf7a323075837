"""The compiled module, built from python_bindings/native. It is private to the package."""

from collections.abc import Callable, Sequence
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

_Floats: TypeAlias = NDArray[np.float64]
_One: TypeAlias = NDArray[Any]
_Many: TypeAlias = NDArray[Any] | list[NDArray[Any]]
_Path: TypeAlias = str | PathLike[str]
# Kernels compiled, kernels loaded, and cache faults.
_Statistics: TypeAlias = tuple[int, int, int]
# The fields of _recorded.Schema.
_Schema: TypeAlias = tuple[list[str], list[str], float, dict[str, str]]
# Values, channels, lengths, class names, class indices, targets, groups, and the schema.
_Dataset: TypeAlias = tuple[
    _Floats,
    int,
    NDArray[np.uint64],
    list[str],
    NDArray[np.uint32],
    _Floats,
    list[str],
    _Schema,
]
# The names and texts of options of reading.
_Settings: TypeAlias = list[tuple[str, bytes]]
# Shapelet, score, distance, position, count, the score by feature, and its cause.
_Contribution: TypeAlias = tuple[int, float, float, int, int, dict[str, float], str]
# Values, channels, dilation, threshold, normalized, origin, view, padding, stride and smoothing.
_Shapelet: TypeAlias = tuple[
    _Floats,
    list[int],
    int,
    float,
    bool,
    tuple[int, int, int | None] | None,
    str,
    int,
    int,
    int,
    int,
    int,
]
# Start, end, class, its name, confidence, and the recording's id.
_Event: TypeAlias = tuple[str | int, str | int, int | None, str, float, str]

class Run:
    def __init__(
        self,
        threads: int,
        memory_limit: int,
        on_warning: Callable[[str, str], None],
        on_progress: Callable[[str, float], None] | None,
        /,
    ) -> None: ...

class Model:
    kind: str
    method: str
    options: str
    class_names: list[str]
    channels: int
    n_shapelets: int
    n_features: int
    n_outputs: int
    length: int
    schema: _Schema
    feature_names: list[str]
    kernel_ids: list[int]
    arithmetic: str
    metadata: dict[str, str]
    is_updatable: bool
    unknown_label: str
    costs: list[float]
    cost_metric: str
    def without_head(self) -> Model: ...
    def with_head(
        self,
        weights: ArrayLike,
        intercepts: ArrayLike,
        means: ArrayLike,
        scales: ArrayLike,
        alpha: float,
        class_names: list[str],
        /,
    ) -> Model: ...
    def noting(self, metadata: dict[str, str], reading: dict[str, str], /) -> Model: ...
    def transform(self, run: Run, series: _Many, /) -> NDArray[Any]: ...
    def classes(self, run: Run, series: _Many, /) -> NDArray[np.uint32]: ...
    def probabilities(self, run: Run, series: _Many, /) -> _Floats: ...
    def scores(self, run: Run, series: _Many, /) -> _Floats: ...
    def typicalities(self, run: Run, series: _Many, /) -> _Floats: ...
    # The index of a rejected series is the number of classes.
    def classes_unless_rejected(
        self, run: Run, series: _Many, reject: float, /
    ) -> NDArray[np.uint32]: ...
    def with_costs(self, costs: list[float], /) -> Model: ...
    def update(self, run: Run, series: _Many, answers: Answers, /) -> Model: ...
    def serialize(self) -> bytes: ...
    def save(self, path: _Path, /) -> None: ...
    # The name, share, number of features, alpha and number of shapelets of each member.
    def members(self) -> list[tuple[str, float, int, float, int]]: ...
    def held_out_accuracy(self) -> float: ...
    def shapelet(self, index: int, /) -> _Shapelet: ...
    def importance(self) -> _Floats: ...
    def presence(self, class_index: int | None, /) -> _Floats: ...
    def distance_profile(self, run: Run, shapelet: int, series: _One, /) -> _Floats: ...
    def statistics_of(self, shapelet: int, profile: _Floats, /) -> dict[str, float]: ...
    def seen_by(self, run: Run, shapelet: int, series: _One, /) -> _Floats: ...
    # The class, score, baseline and contributions.
    def explain(
        self, run: Run, series: _One, top: int | None, output: int | None, /
    ) -> tuple[int | None, float, float, list[_Contribution]]: ...
    # The points, the rest and the class of each series.
    def saliency(
        self, run: Run, series: _Many, output: int | None, /
    ) -> list[tuple[_Floats, float, int | None]]: ...
    def channel_importance(self, run: Run, series: _Many, /) -> _Floats: ...
    def prune(
        self,
        run: Run,
        series: _Many,
        answers: Answers,
        count: int | None,
        flash: int | None,
        ram: int | None,
        /,
    ) -> Model: ...
    def export(
        self,
        path: _Path,
        main: bool,
        reject: float | None,
        window: int,
        step: int,
        min_duration: str,
        /,
    ) -> None: ...
    def footprint(self) -> tuple[int, int]: ...
    # Whether the rows have ids, and the events.
    def scan(
        self,
        run: Run,
        recording: object,
        settings: _Settings,
        min_duration: str,
        reject: float | None,
        /,
    ) -> tuple[bool, list[_Event]]: ...

def version() -> str: ...
def available_threads() -> int: ...
def openmp_threads() -> int: ...
def parse_byte_size(text: str, /) -> int | None: ...
def classes_among(names: list[str], labels: list[str], /) -> list[int]: ...
def are_targets(labels: ArrayLike, /) -> bool: ...
def count_classes(labels: list[str], /) -> int: ...
def set_cache_enabled(enabled: bool, /) -> None: ...
def cache_info() -> dict[str, Any]: ...
def statistics() -> _Statistics: ...
def warm_up(run: Run, ids: list[int], cpus: Sequence[str], /) -> _Statistics: ...
def option_tables() -> dict[str, list[tuple[str, str, str, str]]]: ...
def renumbered(error: ValueError, numbers: ArrayLike, /) -> ValueError: ...
def write_file(path: _Path, data: bytes, /) -> None: ...
def main(arguments: list[bytes], /) -> int: ...
def read_dataset(run: Run, source: object, settings: _Settings, /) -> _Dataset: ...
def seconds_of(times: list[str], /) -> list[float]: ...
def without_gaps(series: _One, /) -> _Floats: ...
def has_time_in_channels(channels: int, length: int, /) -> bool: ...
def balanced_weights(classes: ArrayLike, /) -> list[float]: ...
def generate_cbf(count: int, length: int, channels: int, seed: int, /) -> _Dataset: ...
def deserialize(data: bytes, notes: dict[str, str], /) -> Model: ...
def load(path: _Path, memory_limit: int, /) -> Model: ...

class Recipe:
    kernel_ids: list[int]
    def __init__(self, method: str, options: str, /) -> None: ...

class Answers:
    def __init__(
        self,
        has_head: bool,
        classes: ArrayLike,
        names: list[str],
        are_text: bool,
        weights: list[float],
        targets: ArrayLike,
        /,
    ) -> None: ...
    groups: list[str]
    costs: list[float]
    cost_metric: str
    updatable: bool
    def weigh(self, sample_weights: ArrayLike, /) -> None: ...

def fit(run: Run, series: _Many, answers: Answers, recipe: Recipe, /) -> Model: ...
def make_transform(
    shapelets: list[tuple[_Floats, int, float, bool]], flat_limits: list[float], /
) -> Model: ...

# For shapejit.dask.
_Blocks: TypeAlias = list[NDArray[np.int16]]
# Takes a draft, a member and the most rows of a product, and gives that member's features.
_FeaturesOf: TypeAlias = Callable[[Model, int, int], object]

class DistributedFit:
    def __init__(
        self, y: Answers, recipe: Recipe, keys: ArrayLike, size: int, run: Run, /
    ) -> None: ...
    def sampled(self) -> list[int]: ...
    def traced_points(self) -> int: ...
    def finish(
        self, run: Run, sample: _Many, traces: bytes, lengths: list[int], features: _FeaturesOf, /
    ) -> Model: ...

def rows_per_feature_block(columns: int, /) -> int: ...
def pack_features(run: Run, model: Model, member: int, series: _Many, /) -> _Blocks: ...
def trace_series(series: _Many, points: int, /) -> bytes: ...
def changed_block(block: NDArray[np.int16], shared: bytes, /) -> NDArray[np.int16]: ...
def answer_pass(blocks: _Blocks, shared: bytes, own: bytes, /) -> bytes: ...
