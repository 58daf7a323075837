"""The geometry of the report's charts. Each is drawn in a square of 1,000 units, which the page
stretches. All text stands outside of it, as HTML."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from shapejit._captions import unit_for

SIDE = 1000
_MOST_COLUMNS = 250
_MOST_BANDS = 100


class Tick(NamedTuple):
    share: float  # Of the way along the axis.
    text: str


class Scale(NamedTuple):
    low: float
    high: float

    @classmethod
    def around(cls, *values: ArrayLike, margin: float = 0.06) -> "Scale":
        together = np.concatenate([np.ravel(part) for part in values])
        low, high = float(together.min()), float(together.max())
        room = margin * (high - low) or margin * abs(high) or 1
        return cls(low - room, high + room)

    def shares(self, values: ArrayLike) -> NDArray[np.float64]:
        return (np.asarray(values, dtype=np.float64) - self.low) / (self.high - self.low)

    def ticks(self, most: int = 6, finest: float = 0, unit: str = "") -> list[Tick]:
        least = max((self.high - self.low) / most, finest)
        power = math.floor(math.log10(least))
        step = next(k * 10.0**power for k in (1, 2, 5, 10) if k * 10.0**power >= least)
        values = step * np.arange(math.ceil(self.low / step), math.floor(self.high / step) + 1)
        texts = [f"{value:,.12g}{unit}".replace("-", "\N{MINUS SIGN}") for value in values]
        return list(map(Tick, self.shares(values).tolist(), texts))


class Band(NamedTuple):
    """A stretch of a lane's background."""

    left: int
    width: int
    strength: float  # From -1 to 1.


class Lane(NamedTuple):
    """One channel of a series."""

    name: str
    line: str
    bands: tuple[Band, ...] = ()
    pattern: str = ""
    dots: str = ""
    extremes: tuple[float, ...] = ()  # The greatest value and the least, where they are shown.


class Chart(NamedTuple):
    lanes: list[Lane]
    ticks: list[Tick]
    axis: str  # What the ticks count, unless they say so.


def time_axis(points: Scale, time_step: float, view: str, most: int) -> tuple[list[Tick], str]:
    if view == "periodogram" or not time_step:
        return points.ticks(most, finest=1), {"periodogram": "bin", "spectrogram": "frame"}.get(
            view, "point"
        )
    name, size = unit_for(points.high * time_step)
    times = Scale(points.low * time_step / size, points.high * time_step / size)
    return times.ticks(most, unit=f" {name}"), ""


def _pairs(across: NDArray[np.float64], up: NDArray[np.float64]) -> list[str]:
    return [f"{SIDE * x:.0f} {SIDE * (1 - y):.0f}" for x, y in zip(across, up, strict=True)]


def line(across: NDArray[np.float64], up: NDArray[np.float64]) -> str:
    """An SVG path through shares of the square. A long one keeps each column's extremes."""
    if len(up) > 2 * _MOST_COLUMNS:
        columns = np.array_split(np.arange(len(up)), _MOST_COLUMNS)
        kept = np.unique([c[[up[c].argmin(), up[c].argmax()]] for c in columns])
        across, up = across[kept], up[kept]
    return "M" + " ".join(_pairs(across, up)) + "h0"


def dots(across: NDArray[np.float64], up: NDArray[np.float64]) -> str:
    """Strokes without a length, whose round caps stay round when the square is stretched."""
    return "".join(f"M{pair}h0" for pair in _pairs(across, up))


def band_means(amounts: NDArray[Any]) -> NDArray[np.float64]:
    """A saliency map with no more columns than a lane has bands."""
    edges = _band_edges(amounts.shape[1])
    return np.asarray(np.add.reduceat(amounts, edges[:-1], axis=1) / np.diff(edges))


def bands(strengths: NDArray[np.float64], length: int) -> tuple[Band, ...]:
    """From one row of `band_means`, scaled to at most 1."""
    edges = (SIDE * _band_edges(length) // length).tolist()
    return tuple(
        Band(edges[i], edges[i + 1] - edges[i], round(strength, 2))
        for i, strength in enumerate(strengths.tolist())
        if abs(strength) >= 0.02
    )


def _band_edges(length: int) -> NDArray[np.intp]:
    count = min(length, _MOST_BANDS)
    return np.arange(count + 1) * length // count
