"""What a report says of a regressor."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import mean_absolute_error, r2_score, root_mean_squared_error

from shapejit import _labels
from shapejit import _report_charts as charts
from shapejit._report_evidence import MOST_ERRORS, MOST_ROWS, Evidence, sample
from shapejit._report_patterns import find_patterns

_MOST_TARGETS = 4
_MOST_DOTS = 2000
_FARTHEST_DOTS = 100
_SHARES = (0.5, 0.8, 0.9, 0.95, 1)

_Floats = NDArray[np.float64]


def target_findings(evidence: Evidence, y: Any) -> dict[str, Any]:
    count = len(evidence.series)
    truth = _labels.as_targets(y, count).reshape(count, -1)
    predicted = evidence.model.predict(evidence.series).reshape(count, -1)
    if truth.shape != predicted.shape:
        raise ValueError(
            f"y has {truth.shape[1]} targets for each series, but the model has "
            f"{predicted.shape[1]}"
        )
    names = list(getattr(y, "columns", ())) or [f"target {k}" for k in range(truth.shape[1])]
    spreads = truth.std(axis=0)
    # In units of each target's spread, so that the errors of several can be compared.
    misses = np.abs(predicted - truth) / np.where(spreads > 0, spreads, 1)
    weakest = np.argsort(-(misses**2).mean(axis=0), kind="stable")[:MOST_ROWS]
    drawn = np.sort(weakest[:_MOST_TARGETS])
    worst = np.argsort(-misses.max(axis=1), kind="stable")[:MOST_ERRORS]
    errors = [(int(i), int(misses[i].argmax())) for i in worst if misses[i].any()]
    sets = [(int(k), sign, _upper_quarter(sign * truth[:, k])) for k in drawn for sign in (1, -1)]
    return {
        "n_targets": len(names),
        "targets": [{"name": names[k]} | _scores(truth[:, k], predicted[:, k]) for k in weakest],
        "groups": _groups(evidence.groups, truth[:, drawn], predicted[:, drawn], misses),
        "drawn": [{"name": names[k]} | _scatter(truth[:, k], predicted[:, k]) for k in drawn],
        "errors": [
            evidence.error(i, k)
            | {"name": names[k], "true": truth[i, k], "predicted": predicted[i, k]}
            for i, k in errors
        ],
        "patterns": [
            (names[k], sign, own)
            for (k, sign, _), own in zip(sets, find_patterns(evidence, sets), strict=True)
        ],
    }


def _scores(truth: _Floats, predicted: _Floats) -> dict[str, float]:
    return {
        "rmse": root_mean_squared_error(truth, predicted),
        "mae": mean_absolute_error(truth, predicted),
        "bias": float(np.mean(predicted - truth)),
        "r2": r2_score(truth, predicted) if np.ptp(truth) else math.nan,
        "spread": float(truth.std()),
    }


def _groups(
    groups: _labels.Labels | None, truth: _Floats, predicted: _Floats, misses: _Floats
) -> list[dict[str, Any]]:
    if groups is None:
        return []
    counts = np.bincount(groups.indices)
    badness = np.bincount(groups.indices, (misses**2).mean(axis=1)) / counts
    rows = []
    for g in np.argsort(-badness, kind="stable")[:MOST_ROWS]:
        own = groups.indices == g
        scores = list(map(_scores, truth[own].T, predicted[own].T))
        rows.append({"name": groups.classes[g], "series": int(counts[g]), "scores": scores})
    return rows


def _scatter(truth: _Floats, predicted: _Floats) -> dict[str, Any]:
    scale, misses = charts.Scale.around(truth, predicted), np.abs(predicted - truth)
    order, bounds = np.argsort(-misses), np.quantile(misses, _SHARES, method="inverted_cdf")
    others = sample(order[_FARTHEST_DOTS:], _MOST_DOTS - _FARTHEST_DOTS)
    chosen = np.concatenate([order[:_FARTHEST_DOTS], others])
    across, up = scale.shares(truth[chosen]), scale.shares(predicted[chosen])
    # The dots of one path do not darken each other, so several paths show where they crowd.
    layers = [charts.dots(across[i::50], up[i::50]) for i in range(min(50, len(chosen)))]
    return {
        "layers": layers,
        "count": len(chosen),
        "farthest": _FARTHEST_DOTS,
        "ticks": scale.ticks(8),
        "within": zip(_SHARES, bounds, strict=True),
    }


def _upper_quarter(values: _Floats) -> NDArray[np.bool_]:
    upper = np.zeros(len(values), dtype=bool)
    upper[np.argsort(-values, kind="stable")[: math.ceil(len(values) / 4)]] = True
    return upper
