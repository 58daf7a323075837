"""Shapelets and explanations, as plain data."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, overload

import numpy as np
from numpy.typing import NDArray

from shapejit import _core
from shapejit._run import public


@public
@dataclass(frozen=True, eq=False)
class Shapelet:
    """A pattern that series are compared with.

    Attributes
    ----------
    values : array of shape (len(channels), length)
        Z-normalized if `normalized`.
    channels : tuple of int
        The channels of the series that it looks at.
    dilation : int
        The step between the points of a window.
    threshold : float
        Windows that are closer than this count as occurrences.
    normalized : bool
        Whether it is compared with z-normalized windows.
    series, start : int or None
        The training series and the point in it that the shapelet was taken from.
    label : object
        The class of that series, or None where there are no classes.
    view : {"raw", "difference", "second difference", "periodogram", "hilbert", "spectrogram"}
        What it sees of a series.
    padding : int
        Its first window starts this many points before the series, which is continued by its mean.
    stride : int
        Only every so many windows are compared, and each stands for those up to the next.
    smoothing : int
        Each value of a window is the mean of so many points.
    bands : int
        Its view shows channel c of a series as so many, from `c * bands` on, which rise in
        frequency. `channels` counts those of the view.
    step : int
        The points of a series from one point of its view to the next, or 0 in a periodogram.
    """

    values: NDArray[np.float64]
    channels: tuple[int, ...]
    dilation: int
    threshold: float
    normalized: bool
    series: int | None
    start: int | None
    label: Any
    view: str
    padding: int = 0
    stride: int = 1
    smoothing: int = 1
    bands: int = 1
    step: int = 1

    @property
    def length(self) -> int:
        """The number of values on each channel."""
        return int(self.values.shape[1])

    @property
    def span(self) -> int:
        """The number of points from a window's first to its last."""
        return (self.length - 1) * self.dilation + 1


@public
@dataclass(frozen=True)
class Contribution:
    """What one shapelet did for one prediction.

    Attributes
    ----------
    shapelet : int
        An index into the model's `shapelets_`.
    score : float
        What its features add to the score of the prediction.
    distance, position : float, int
        The distance to its best match, and that window's place in the distance profile. It starts
        at this point less the shapelet's `padding`.
    count : int
        The number of windows that are closer than its threshold.
    by_feature : dict
        `score`, split into "distance" and "shortfall", or "distance", "position" and "count".
    cause : {"presence", "absence", "position"}
        What most of `score` comes from: the pattern shows more than in the average training series,
        it shows less, or it lies where it does.
    """

    shapelet: int
    score: float
    distance: float
    position: int
    count: int
    by_feature: dict[str, float] = field(default_factory=dict, hash=False)
    cause: str = "presence"


@public
@dataclass(frozen=True)
class Explanation:
    """Why a model made one prediction.

    Attributes
    ----------
    prediction : object
        The label that is explained, or the predicted number.
    score : float
        `baseline`, plus the scores of `contributions`, plus `remainder`.
    baseline : float
        The score of a series with average features, and in a stack that of the members without
        shapelets.
    contributions : tuple of Contribution
        The strongest first.
    remainder : float
        The sum of the contributions that are not listed.
    """

    prediction: Any
    score: float
    baseline: float
    contributions: tuple[Contribution, ...]
    remainder: float


class ShapeletList(Sequence[Shapelet]):
    """The shapelets of a model, made on demand. An ensemble's follow each other view by view."""

    def __init__(self, model: _core.Model, classes: NDArray[Any] | None) -> None:
        self._model = model
        self._classes = classes

    def __len__(self) -> int:
        return self._model.n_shapelets

    def __repr__(self) -> str:
        return f"<{len(self)} shapelets>"

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (list(self),)

    @overload
    def __getitem__(self, index: int) -> Shapelet: ...
    @overload
    def __getitem__(self, index: slice) -> list[Shapelet]: ...
    def __getitem__(self, index: int | slice) -> Shapelet | list[Shapelet]:
        if isinstance(index, slice):
            return [self[i] for i in range(len(self))[index]]
        fields = self._model.shapelet(self.locate(index))
        values, channels, dilation, threshold, normalized, origin = fields[:6]
        series, start, label = origin or (None, None, None)
        if label is not None and self._classes is not None:
            label = self._classes[label]
        values = values.reshape(len(channels), -1)
        return Shapelet(
            values,
            tuple(channels),
            dilation,
            threshold,
            normalized,
            series,
            start,
            label,
            *fields[6:],
        )

    def locate(self, index: int) -> int:
        """Negative indices count from the end."""
        if not -len(self) <= operator.index(index) < len(self):
            raise IndexError(f"there is no shapelet {index}: the model has {len(self)}")
        return operator.index(index) % len(self)
