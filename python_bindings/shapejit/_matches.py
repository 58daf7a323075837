"""Where a shapelet lies on a series, for the plots and the report."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapejit._captions import Captions, as_seen
from shapejit._shapelets import Shapelet


class Match(NamedTuple):
    """One shapelet against one series."""

    number: int
    shapelet: Shapelet
    seen: NDArray[Any]
    profile: NDArray[np.float64]
    wraps: bool  # With phase invariance a window may go on at the start of the series.
    captions: Captions

    @property
    def position(self) -> int:
        return int(self.profile.argmin()) - self.shapelet.padding

    @property
    def occurs(self) -> NDArray[np.bool_]:
        return self.profile < self.shapelet.threshold

    @property
    def name(self) -> str:
        view = "" if self.shapelet.view == "raw" else f" ({self.shapelet.view})"
        return f"Shapelet {self.number}{view}"

    @property
    def points(self) -> NDArray[np.intp]:
        """Those of the nearest window. With padding, some lie beyond the series."""
        points = self.position + self.shapelet.dilation * np.arange(self.shapelet.length)
        return points % self.seen.shape[1] if self.wraps else points

    @property
    def runs(self) -> list[NDArray[np.intp]]:
        """Indices into `points`: two runs if the window wraps, and otherwise one."""
        breaks = np.flatnonzero(np.diff(self.points) < 0) + 1
        return np.split(np.arange(self.shapelet.length), breaks)

    def pattern(self, channel: int) -> NDArray[np.float64]:
        """The shapelet's values on the window's scale; none on a channel that it does not use."""
        if channel not in self.shapelet.channels:
            return np.empty(0)
        series, points = self.seen[channel], self.points
        inside = (points >= 0) & (points < len(series))
        window = np.where(inside, series[points.clip(0, len(series) - 1)], series.mean())
        values: NDArray[np.float64] = self.shapelet.values[self.shapelet.channels.index(channel)]
        return values * window.std() + window.mean() if self.shapelet.normalized else values


def find_match(model: Any, shapelet: int, x: Any) -> Match:
    shapelets, series = model._shapelets(), model._single(x)
    profile = model.distance_profile(shapelet, series)
    seen = model._model.seen_by(model._run(), shapelets.locate(shapelet), series)
    own = shapelets[shapelet]
    captions = as_seen(model, series).in_view_of(own)
    return Match(shapelet % len(shapelets), own, seen, profile, own.padding == 0, captions)


def smoothed(amounts: NDArray[Any], width: int | None = None) -> NDArray[np.float64]:
    """A saliency map averaged over so many points, by default a fortieth of the series."""
    length = amounts.shape[1]
    width = min(length // 80 * 2 + 1 if width is None else width, length)
    return np.array([np.convolve(row, np.ones(width) / width, "same") for row in amounts])


def most_salient(amounts: NDArray[Any], count: int) -> list[int]:
    """The channels of a saliency map that say most, in their own order."""
    return sorted(np.argsort(-np.abs(amounts).sum(axis=1), kind="stable")[:count].tolist())
