"""What the plots and the report call labels, channels and times."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapejit._recorded import Schema, schema_of
from shapejit._shapelets import Shapelet

# Control characters, halves of surrogate pairs, and the marks that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_UNITS = (
    ("d", 86400),
    ("h", 3600),
    ("min", 60),
    ("s", 1),
    ("ms", 1e-3),
    ("µs", 1e-6),
    ("ns", 1e-9),
)


def readable(label: object, longest: int = 60) -> str:
    """A user's label on one line. A long one loses its middle, as many differ only at an end."""
    text = label.decode(errors="backslashreplace") if isinstance(label, bytes) else str(label)
    if len(text) > longest:
        text = f"{text[: longest // 2]}…{text[1 + longest // 2 - longest :]}"
    text = _UNPRINTABLE.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return text if text.strip() else f'"{text}"'


def unit_for(seconds: float) -> tuple[str, float]:
    """The largest unit of time that fits, and its length in seconds."""
    # 90 s reads better than 1.5 min, and 36 h than 1.5 d.
    least = ((unit, unit[1] * (2 if unit[1] > 1 else 1)) for unit in _UNITS)
    return next((u for u, s in least if seconds >= s or math.isclose(seconds, u[1])), _UNITS[-1])


def duration(seconds: float) -> str:
    name, size = unit_for(seconds)
    return f"{np.format_float_positional(seconds / size, 3, fractional=False, trim='-')} {name}"


class Captions(NamedTuple):
    """The names of some series' channels, and their time step in seconds, where they are known."""

    n_channels: int
    names: Sequence[str]
    time_step: float

    @property
    def has_channels(self) -> bool:
        """Whether there is anything to say about them."""
        return self.n_channels > 1 or bool(self.names)

    def channel(self, index: int, longest: int = 30) -> str:
        return readable(self.names[index], longest) if self.names else f"channel {index}"

    def channels(self, indices: Sequence[int], most: int = 4, longest: int = 30) -> str:
        listed = ", ".join(
            self.channel(i, longest) if self.names else str(i) for i in indices[:most]
        )
        more = f" and {len(indices) - most} more" if len(indices) > most else ""
        noun = "" if self.names else "channel " if len(indices) == 1 else "channels "
        return f"{noun}{listed}{more}"

    def indices(self, channels: Sequence[int | str]) -> list[int]:
        """Of channels that are given by number or by name."""
        places: dict[int | str, int] = {i: i for i in range(self.n_channels)}
        places |= {name: i for i, name in enumerate(self.names)}
        if not len(channels) or not all(channel in places for channel in channels):
            named = f" or names ({self.channels(range(self.n_channels), 12)})" if self.names else ""
            raise ValueError(
                f"channels must be numbers from 0 to {self.n_channels - 1}{named}, "
                f"not {list(channels)}"
            )
        return [places[channel] for channel in channels]

    def in_view_of(self, shapelet: Shapelet) -> "Captions":
        """A spectrogram has bands for channels, and frames for points."""
        if shapelet.bands == 1:
            return self
        channels = [
            f"{self.channel(c)} " if self.has_channels else "" for c in range(self.n_channels)
        ]
        names = [f"{channel}band {b}" for channel in channels for b in range(shapelet.bands)]
        return Captions(len(names), names, self.time_step * shapelet.step)

    def span(self, points: int, view: str = "raw") -> str:
        if view == "periodogram":
            return f"{points:,} frequency bins"
        noun = "frames" if view == "spectrogram" else "points"
        return duration(points * self.time_step) if self.time_step else f"{points:,} {noun}"


def as_given(model: Any, series: NDArray[Any]) -> Captions:
    """For one series as the user gave it, whose channels may be in another order."""
    return _known(len(series), schema_of(series), Schema(*model._fitted().schema))


def as_seen(model: Any, series: NDArray[Any] | None = None) -> Captions:
    """For the series once it has the model's channels and time step."""
    return _known(model.n_channels_, Schema(*model._fitted().schema), schema_of(series))


def _known(n_channels: int, *schemas: Schema | None) -> Captions:
    known = [schema for schema in schemas if schema is not None]
    names = next((s.channel_names for s in known if len(s.channel_names) == n_channels), ())
    return Captions(n_channels, names, next((s.time_step for s in known if s.time_step), 0))
