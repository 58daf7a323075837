"""The panels that shapejit.plot puts together."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from shapejit._shapelets import Shapelet

SERIES = "#59636e"
MUTED = "#afb8c1"
# From Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
ACCENTS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MOST_CHANNELS = 6


class Match(NamedTuple):
    """One shapelet against one series."""

    number: int
    shapelet: Shapelet
    seen: NDArray[Any]
    profile: NDArray[np.float64]
    wraps: bool  # With phase invariance a window may go on at the start of the series.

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


def find_match(model: Any, shapelet: int, x: Any) -> Match:
    shapelets, series = model._shapelets(), model._single(x)
    profile = model.distance_profile(shapelet, series)
    seen = model._model.seen_by(model._run(), shapelets.locate(shapelet), series)
    return Match(
        shapelet % len(shapelets), shapelets[shapelet], seen, profile, model._method != "pooled"
    )


def unwrapped(model: Any) -> Any:
    """The estimators of shapejit.aeon keep their fitted namesake."""
    if hasattr(model, "_namesake"):
        model._check_is_fitted()
        return model._current_model()
    return model


def literal(text: object) -> str:
    """matplotlib would read the text between two dollar signs as a formula."""
    return str(text).replace("$", r"\$")


def lanes_of(shapelet: Shapelet, channels: Sequence[int] | None = None) -> list[int]:
    """The channels to draw."""
    return list(shapelet.channels[:MOST_CHANNELS] if channels is None else channels)


def tidy(ax: Axes, title: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(title, loc="left", fontsize="medium")


def draw_match(
    ax: Axes,
    match: Match,
    color: str,
    channels: Sequence[int] | None = None,
    cause: str = "presence",
) -> None:
    """The series with the shapelet on its nearest window. Channels lie one below the other.

    The window is highlighted only where the pattern's presence is what counted.
    """
    shapelet, (n_channels, length) = match.shapelet, match.seen.shape
    lanes = lanes_of(shapelet, channels)
    if not lanes or not all(0 <= channel < n_channels for channel in lanes):
        raise ValueError(f"channels must be numbers from 0 to {n_channels - 1}, not {lanes}")
    points = match.position + shapelet.dilation * np.arange(shapelet.length)
    if match.wraps:
        points %= length
    inside = (points >= 0) & (points < length)
    runs = np.split(np.arange(shapelet.length), np.flatnonzero(np.diff(points) < 0) + 1)

    for lane, channel in enumerate(lanes):
        series = match.seen[channel].astype(np.float64)
        window = np.where(inside, series[points.clip(0, length - 1)], series.mean())
        pattern = _in_units_of(window, shapelet, channel)
        if len(lanes) > 1:
            both = np.concatenate([series, pattern])
            middle, height = (both.max() + both.min()) / 2, np.ptp(both) or 1.0
            series, pattern = (0.85 * (v - middle) / height - lane for v in (series, pattern))
        ax.plot(series, color=SERIES, linewidth=1)
        for run in runs if len(pattern) else ():
            if cause == "presence":
                ax.plot(points[run], pattern[run], "o-", color=color, markersize=3.5, linewidth=1.5)
            else:
                ax.plot(
                    points[run], pattern[run], "o:", color=MUTED, markersize=3.5, fillstyle="none"
                )
    if cause == "position":
        ax.axvline(match.position, color=color, linewidth=1.5)
    for run in runs if cause == "presence" else ():
        ax.axvspan(points[run[0]], points[run[-1]], color=color, alpha=0.08, linewidth=0)

    if len(lanes) > 1:
        ax.set_yticks(-np.arange(len(lanes)), [f"channel {channel}" for channel in lanes])
    elif n_channels > 1:
        ax.set_ylabel(f"channel {lanes[0]}")
    ax.set_xlabel("frequency bin" if shapelet.view == "periodogram" else "time")
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.margins(x=0.01)


def _in_units_of(window: NDArray[Any], shapelet: Shapelet, channel: int) -> NDArray[np.float64]:
    """The shapelet's values on the window's scale; none on a channel that it does not use."""
    if channel not in shapelet.channels:
        return np.empty(0)
    values: NDArray[np.float64] = shapelet.values[shapelet.channels.index(channel)]
    return values * window.std() + window.mean() if shapelet.normalized else values


def draw_profile(ax: Axes, match: Match, color: str) -> None:
    profile, starts = match.profile, np.flatnonzero(match.occurs)
    times = np.arange(len(profile)) - match.shapelet.padding
    ax.plot(times, profile, color=SERIES, linewidth=1)
    ax.axhline(match.shapelet.threshold, color=color, linestyle="--", lw=1, label="threshold")
    ax.plot(times[starts], profile[starts], ".", color=color, label=f"occurrences: {len(starts)}")
    best = f"best match: {profile.min():.3g} at {match.position}"
    ax.plot(match.position, profile.min(), "o", color="black", fillstyle="none", label=best)
    ax.set(xlabel="start of the window", ylabel="distance")
    ax.margins(x=0.01)
    ax.legend(loc="upper left", bbox_to_anchor=(1, 1), frameon=False, fontsize="small")


def draw_distributions(ax: Axes, groups: Sequence[NDArray[Any]], colors: Sequence[str]) -> None:
    """A box for each group of values, the first at the top."""
    boxes = ax.boxplot(
        groups,
        orientation="horizontal",
        widths=0.6,
        patch_artist=True,
        medianprops={"color": "black"},
        flierprops={"markersize": 3},
    )
    for box, color in zip(boxes["boxes"], colors, strict=True):
        box.set(facecolor=color, edgecolor=SERIES)
    ax.invert_yaxis()


def draw_saliency(ax: Axes, series: NDArray[Any], amounts: NDArray[Any], limit: float) -> Any:
    """One channel as a line, on a background in the colours of its points' amounts."""
    low, high = series.min(), series.max()
    margin = 0.08 * (high - low) or 1.0
    extent = (-0.5, len(series) - 0.5, low - margin, high + margin)
    colors = LinearSegmentedColormap.from_list("saliency", [ACCENTS[1], "white", ACCENTS[0]])
    image = ax.imshow(
        amounts[None],
        colors,
        vmin=-limit,
        vmax=limit,
        aspect="auto",
        extent=extent,
        interpolation="nearest",
    )
    ax.plot(series, color="#1f2328", linewidth=1)
    return image
