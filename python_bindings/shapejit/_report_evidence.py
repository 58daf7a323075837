"""The report's pictures of why a model answers as it does: saliency, and channels."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from shapejit import _captions, _labels
from shapejit import _report_charts as charts
from shapejit._matches import most_salient, smoothed
from shapejit._report_charts import Chart, Lane, Scale
from shapejit._series import Batch

MOST_ROWS = 30
MOST_ERRORS = 6
_ERROR_LANES = 6
_ERROR_CONSTANTS = 12
_MOST_CHANNELS = 16
# Swapping a series' channels costs a prediction for each channel that a shapelet reads.
_MOST_SWAP_PREDICTIONS = 1200
_LEAST_SWAPPED = 20


def sample(indices: NDArray[np.intp], count: int) -> NDArray[np.intp]:
    """At most so many, and the same ones in every report."""
    if len(indices) <= count:
        return indices
    return np.sort(np.random.default_rng(0).choice(indices, count, replace=False))


class Evidence:
    """A model with the series of a report."""

    def __init__(self, model: Any, series: Batch, groups: _labels.Labels | None) -> None:
        self.model, self.series, self.groups = model, series, groups
        self.has_weights = model._fitted().kind != "transform"
        self.lack = (
            "estimator" if not self.has_weights else "" if model.n_shapelets_ else "shapelets"
        )

    def error(self, index: int, output: int | None, against: int | None = None) -> dict[str, Any]:
        """A series with its saliency for a class or a target, less that for another class."""
        x = self.series[index]
        amounts = self._saliency(x, output)
        if against is not None:
            amounts = amounts - self._saliency(x, against)
        # A constant channel, such as a static column, is told by its value. It has no places.
        is_constant = (np.ptp(x, axis=1) == 0) & np.any(np.ptp(x, axis=1))
        varying, constant = np.flatnonzero(~is_constant), np.flatnonzero(is_constant)
        drawn = varying[most_salient(amounts[varying], _ERROR_LANES)]
        listed = constant[most_salient(amounts[constant], _ERROR_CONSTANTS)]
        strengths = charts.band_means(smoothed(amounts[drawn]))
        strengths /= np.abs(strengths).max() or 1
        captions, length = _captions.as_given(self.model, x), x.shape[1]
        points = Scale(-0.5, length - 0.5)
        lanes = [
            Lane(
                captions.channel(c) if captions.has_channels else "",
                charts.line(points.shares(np.arange(length)), Scale.around(x[c]).shares(x[c])),
                charts.bands(own, length),
                extremes=(float(x[c].max()), float(x[c].min())),
            )
            for c, own in zip(drawn, strengths, strict=True)
        ]
        groups = self.groups
        return {
            "series": index,
            "group": None if groups is None else groups.classes[groups.indices[index]],
            "chart": Chart(lanes, *charts.time_axis(points, captions.time_step, "raw", 6)),
            "constants": [(captions.channel(c), float(x[c, 0])) for c in listed],
            "channels": len(x),
            "is_coloured": bool(strengths.any()),
        }

    def channels(self) -> dict[str, Any] | None:
        model, everything = self.model, np.arange(len(self.series))
        if model.n_channels_ == 1 or not self.has_weights:
            return None
        read = len(model.shapelets_[0].channels) if model.n_shapelets_ else model.n_channels_
        count = _MOST_SWAP_PREDICTIONS // read
        by_swapping = len(everything) > 1 and (count >= _LEAST_SWAPPED or bool(self.lack))
        chosen = sample(everything, max(count, _LEAST_SWAPPED))
        some = [self.series[i] for i in chosen]
        batches = [some] if by_swapping else [[x] for x in some]
        shares = np.mean([model.channel_importance(batch) for batch in batches], axis=0)
        captions, order = _captions.as_seen(model, some[0]), np.argsort(-shares, kind="stable")
        return {
            "rows": [(captions.channel(c, 60), shares[c]) for c in order[:_MOST_CHANNELS]],
            "others": len(order[_MOST_CHANNELS:]),
            "their_share": shares[order[_MOST_CHANNELS:]].sum(),
            "by_swapping": by_swapping,
        }

    def _saliency(self, x: NDArray[Any], output: int | None) -> NDArray[np.float64]:
        if self.lack:
            return np.zeros(x.shape)
        return np.asarray(self.model._ridge().saliency(self.model._run(), [x], output)[0][0])
