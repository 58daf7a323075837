"""The panels that shapejit.plot puts together."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.ticker import MaxNLocator
from numpy.typing import NDArray

from shapejit._captions import Captions, duration, readable
from shapejit._matches import Match

SERIES = "#59636e"
MUTED = "#afb8c1"
# From Okabe and Ito's palette, whose colours stay apart for colour-blind readers.
ACCENTS = ("#d55e00", "#0072b2", "#009e73", "#cc79a7", "#e69f00", "#56b4e9")
MOST_CHANNELS = 6


def unwrapped(model: Any) -> Any:
    """The estimators of shapejit.aeon keep their fitted namesake."""
    if hasattr(model, "_namesake"):
        model._check_is_fitted()
        return model._current_model()
    return model


def literal(text: object, longest: int = 60) -> str:
    """matplotlib would read the text between two dollar signs as a formula."""
    return readable(text, longest).replace("$", r"\$")


def lend_glyphs(drawn: Figure | Axes) -> None:
    """Adds installed fonts to the texts whose own lacks some of their characters, as for CJK."""
    for text in drawn.findobj(Text):
        if not text.get_text().isascii():
            own = font_manager.get_font(font_manager.findfont(text.get_fontproperties()))
            lacking = {c for c in text.get_text() if not own.get_char_index(ord(c))}
            lent = {_family_with(c) for c in lacking} - {""}
            text.set_fontfamily([*text.get_fontfamily(), *sorted(lent)])


@cache
def _family_with(character: str) -> str:
    for entry in font_manager.fontManager.ttflist:
        # matplotlib's font of last resort has a box for every character.
        is_plain = entry.style == "normal" and not entry.name.startswith("Last Resort")
        if is_plain and font_manager.get_font(entry.fname).get_char_index(ord(character)):
            return entry.name
    return ""


def time_label(captions: Captions, view: str = "raw") -> str:
    if view == "periodogram":
        return "frequency bin"
    if view == "spectrogram" and not captions.time_step:
        return "frame"
    return f"time, in steps of {duration(captions.time_step)}" if captions.time_step else "time"


def lanes_of(match: Match, channels: Sequence[int | str] | None = None) -> list[int]:
    """The channels to draw."""
    if channels is None:
        return list(match.shapelet.channels[:MOST_CHANNELS])
    return match.captions.indices(channels)


def tidy(ax: Axes, title: str = "") -> None:
    ax.spines[["top", "right"]].set_visible(False)
    ax.set_title(title, loc="left", fontsize="medium")


def draw_match(
    ax: Axes,
    match: Match,
    color: str,
    channels: Sequence[int | str] | None = None,
    cause: str = "presence",
) -> None:
    """The series with the shapelet on its nearest window. Channels lie one below the other.

    The window is highlighted only where the pattern's presence is what counted.
    """
    lanes, points, runs = lanes_of(match, channels), match.points, match.runs
    for lane, channel in enumerate(lanes):
        series, pattern = match.seen[channel], match.pattern(channel)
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

    names = [literal(match.captions.channel(channel)) for channel in lanes]
    if len(lanes) > 1:
        ax.set_yticks(-np.arange(len(lanes)), names)
    elif match.captions.has_channels:
        ax.set_ylabel(names[0])
    ax.set_xlabel(time_label(match.captions, match.shapelet.view))
    ax.xaxis.set_major_locator(MaxNLocator("auto", steps=[1, 2, 5, 10], integer=True))
    ax.margins(x=0.01)


def draw_profile(ax: Axes, match: Match, color: str) -> None:
    profile, starts = match.profile, np.flatnonzero(match.occurs)
    times = np.arange(len(profile)) - match.shapelet.padding
    ax.plot(times, profile, color=SERIES, linewidth=1)
    ax.axhline(match.shapelet.threshold, color=color, linestyle="--", lw=1, label="threshold")
    ax.plot(times[starts], profile[starts], ".", color=color, label=f"occurrences: {len(starts)}")
    best = f"best match: {profile.min():.3g} at {match.position}"
    ax.plot(match.position, profile.min(), "o", color="black", fillstyle="none", label=best)
    ax.set_xlabel(f"start of the window ({time_label(match.captions, match.shapelet.view)})")
    ax.set_ylabel("distance")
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
