"""The report's patterns: the shapelets that set some series apart, drawn where they match."""

import math
import re
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import roc_auc_score

from shapejit import _report_charts as charts
from shapejit._matches import Match, find_match
from shapejit._report_charts import SIDE, Band, Chart, Lane, Scale
from shapejit._report_evidence import Evidence, sample

_PATTERNS = 3
_LANES = 3
_MOST_DOTS = 40
_SAMPLED_OF_SETS = 400
_SAMPLED_OF_ALL = 100
_SERIES_AT_ONCE = 32


def find_patterns(
    evidence: Evidence, sets: list[tuple[int, int, NDArray[np.bool_]]]
) -> list[list[dict[str, Any]]]:
    """Each set has an output of the model, a sign, and the series that should have more of that.

    Weights alone would choose shapelets that only correct others, and show in every set alike. So
    they are multiplied by how much nearer a shapelet is to the set than to the other series.
    """
    if evidence.lack or not sets:
        return [[] for _ in sets]
    samples = [sample(np.flatnonzero(own), _SAMPLED_OF_SETS // len(sets)) for _, _, own in sets]
    samples.append(sample(np.arange(len(evidence.series)), _SAMPLED_OF_ALL))
    chosen = np.unique(np.concatenate(samples))
    distances = _least_distances(evidence, chosen)
    spreads = distances.std(axis=0)
    standardized = (distances - distances.mean(axis=0)) / np.where(spreads > 0, spreads, np.inf)
    found = []
    for output, sign, own in sets:
        inside, lead = own[chosen], 1
        if 0 < inside.sum() < len(inside):
            lead = standardized[~inside].mean(axis=0) - standardized[inside].mean(axis=0)
        merits = (sign * evidence.model._ridge().presence(output)).clip(0) * lead
        best = _best_and_unlike(merits, standardized)
        found.append([_pattern(evidence, i, chosen, inside, distances[:, i]) for i in best])
    return found


def _best_and_unlike(merits: NDArray[np.float64], standardized: NDArray[np.float64]) -> list[int]:
    """A shapelet loses merit as far as its distances follow those of one that was taken."""
    best: list[int] = []
    while len(best) < _PATTERNS and merits.max() > 0:
        best.append(int(merits.argmax()))
        correlations = standardized[:, best[-1]] @ standardized / len(standardized)
        merits = merits.clip(0) * (1 - correlations.clip(0, 1) ** 2)
        merits[best] = 0
    return best


def _least_distances(evidence: Evidence, chosen: NDArray[np.intp]) -> NDArray[np.float64]:
    """A row for each of the series, and a column for each shapelet."""
    model, series = evidence.model._ridge(), [evidence.series[i] for i in chosen]
    columns = [
        bool(re.fullmatch(r"(\w+_)?shapelet\d+_distance", name)) for name in model.feature_names
    ]
    features = (
        model.transform(evidence.model._run(), series[first : first + _SERIES_AT_ONCE])
        for first in range(0, len(series), _SERIES_AT_ONCE)
    )
    return np.concatenate([rows[:, columns] for rows in features], dtype=np.float64)


def _pattern(
    evidence: Evidence,
    number: int,
    chosen: NDArray[np.intp],
    inside: NDArray[np.bool_],
    distances: NDArray[np.float64],
) -> dict[str, Any]:
    index = int(chosen[np.lexsort((distances, ~inside))[0]])
    match = find_match(evidence.model, number, evidence.series[index])
    shapelet, captions = match.shapelet, match.captions
    return {
        "number": number,
        "view": shapelet.view,
        "span": captions.span(shapelet.span, shapelet.view),
        "channels": captions.channels(shapelet.channels) if captions.has_channels else "",
        "series": index,
        "is_inside": inside.any(),
        "auc": roc_auc_score(inside, -distances) if 0 < inside.sum() < len(inside) else math.nan,
        "chart": _chart(match),
    }


def _chart(match: Match) -> Chart:
    # A short pattern in a long series would be a speck, so only its surroundings are drawn.
    places, length = match.points, match.seen.shape[1]
    reach = max(2 * match.shapelet.span, 25)
    times = np.arange(max(places.min() - reach, 0), min(places.max() + reach + 1, length))
    points = Scale.around(times, places, margin=0.015)
    across = points.shares(places)
    window = tuple(
        Band(round(SIDE * across[run[0]]), round(SIDE * np.ptp(across[run])), 0.12)
        for run in match.runs
    )
    lanes, channels = [], match.shapelet.channels
    for channel in channels[:_LANES]:
        series, pattern = match.seen[channel, times], match.pattern(channel)
        values = Scale.around(series, pattern, margin=0.08)
        up = values.shares(pattern)
        lanes.append(
            Lane(
                match.captions.channel(channel) if len(channels) > 1 else "",
                charts.line(points.shares(times), values.shares(series)),
                window,
                "".join(charts.line(across[run], up[run]) for run in match.runs),
                charts.dots(across, up) if len(up) <= _MOST_DOTS else "",
            )
        )
    return Chart(lanes, *charts.time_axis(points, match.captions.time_step, match.shapelet.view, 5))
