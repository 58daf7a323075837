"""What a report says of a classifier."""

import warnings
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.calibration import calibration_curve
from sklearn.metrics import confusion_matrix, precision_recall_fscore_support

from shapejit import _labels
from shapejit import _report_charts as charts
from shapejit._report_evidence import MOST_ERRORS, MOST_ROWS, Evidence
from shapejit._report_patterns import find_patterns

_BINS = 10
_THRESHOLDS = (0.5, 0.7, 0.9, 0.99)
_REJECTS = (0.01, 0.05, 0.1, 0.2)
_STRANGE = 0.05


class _Outcome(NamedTuple):
    """Indices into `names`: the model's classes, and then the true labels that are none of them."""

    names: list[Any]
    n_classes: int
    truth: NDArray[np.intp]
    predicted: NDArray[np.intp]
    probabilities: NDArray[np.float64]
    typicalities: NDArray[np.float64] | None

    @property
    def right(self) -> NDArray[np.bool_]:
        return np.asarray(self.truth == self.predicted)

    @property
    def confidence(self) -> NDArray[np.float64]:
        return np.asarray(self.probabilities[np.arange(len(self.truth)), self.predicted].clip(0, 1))


def class_findings(evidence: Evidence, y: Any) -> dict[str, Any]:
    outcome = _classify(evidence, y)
    truth, predicted, right = outcome.truth, outcome.predicted, outcome.right
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "The number of unique classes")
        precision, recall, f1, counts = precision_recall_fscore_support(
            truth, predicted, labels=np.arange(len(outcome.names)), zero_division=np.nan
        )
        # NaN, for a class that is neither true nor predicted, sorts last.
        weakest = np.argsort(f1, kind="stable")[:MOST_ROWS]
        confusion = _confusion(outcome, _in_order(weakest, outcome.names))
    shown = _in_order(weakest, outcome.names) if len(weakest) == len(f1) else weakest
    known = shown[shown < outcome.n_classes]
    costs = evidence.model.costs_
    patterns = find_patterns(evidence, [(int(k), 1, truth == k) for k in known])
    return {
        "accuracy": right.mean(),
        "wrong": int((~right).sum()),
        "commonest": counts.max() / len(truth),
        "balanced_accuracy": np.nanmean(recall),
        "macro_f1": np.nanmean(f1),
        "confidence": outcome.confidence.mean(),
        "n_classes": outcome.n_classes,
        "n_labels": len(outcome.names),
        "has_costs": np.ptp(costs) > 0,
        "classes": [
            {
                "name": outcome.names[k],
                "is_known": k < outcome.n_classes,
                "series": int(counts[k]),
                "cost": costs[k] if k < outcome.n_classes else np.nan,
                "recall": recall[k],
                "precision": precision[k],
                "f1": f1[k],
                "mistake": _commonest_mistake(outcome, truth == k),
            }
            for k in shown
        ],
        "groups": _groups(outcome, evidence.groups),
        "confusion": confusion,
        "calibration": _calibration(right, outcome.confidence),
        "rejection": _rejection(outcome),
        "errors": [_error(evidence, outcome, i) for i in _worst(outcome)],
        "patterns": [(outcome.names[k], own) for k, own in zip(known, patterns, strict=True)],
    }


def _in_order(labels: NDArray[np.intp], names: list[Any]) -> NDArray[np.intp]:
    """That of the model, but "10" follows "9"."""
    with suppress(ValueError, TypeError):
        return np.array(sorted(labels, key=lambda k: (float(names[k]), k)))
    return np.sort(labels)


def _classify(evidence: Evidence, y: Any) -> _Outcome:
    model, series = evidence.model, evidence.series
    classes = model.classes_
    labels = _labels._encode(_labels.like_classes(_labels.as_column(y, len(series)), classes))
    places = {label: k for k, label in enumerate(_labels._objects(classes))}
    found = [places.setdefault(label, len(places)) for label in _labels._objects(labels.classes)]
    if min(found) >= len(classes):
        raise ValueError(
            f"none of the labels of y, such as {labels.classes[:3].tolist()}, is one of the "
            f"model's classes, such as {classes[:3].tolist()}"
        )
    return _Outcome(
        [*_labels.class_names(classes), *list(places)[len(classes) :]],
        len(classes),
        np.array(found)[labels.indices],
        model._predict_indices(series).astype(np.intp),
        model.predict_proba(series),
        _typicalities(evidence),
    )


def _typicalities(evidence: Evidence) -> NDArray[np.float64] | None:
    """None for a model that does not know its training series. It has taken these series."""
    with suppress(ValueError):
        return np.asarray(evidence.model.score_samples(evidence.series))
    return None


def _share(flags: NDArray[np.bool_]) -> float:
    return float(flags.mean()) if len(flags) else np.nan


def _commonest_mistake(outcome: _Outcome, among: NDArray[np.bool_]) -> dict[str, Any] | None:
    wrong, size = among & ~outcome.right, len(outcome.names)
    if not wrong.any():
        return None
    pairs = outcome.truth[wrong] * size + outcome.predicted[wrong]
    pairs, counts = np.unique(pairs, return_counts=True)
    true, predicted = (outcome.names[k] for k in divmod(pairs[counts.argmax()], size))
    return {"true": true, "predicted": predicted, "count": int(counts.max())}


def _groups(outcome: _Outcome, groups: _labels.Labels | None) -> dict[str, Any] | None:
    if groups is None:
        return None
    counts = np.bincount(groups.indices)
    accuracies = np.bincount(groups.indices, outcome.right) / counts
    typicalities = outcome.typicalities
    rows = [
        {
            "name": groups.classes[g],
            "series": int(counts[g]),
            "accuracy": accuracies[g],
            "strange": None
            if typicalities is None
            else _share(typicalities[groups.indices == g] <= _STRANGE),
            "mistake": _commonest_mistake(outcome, groups.indices == g),
        }
        for g in np.lexsort((-counts, accuracies))[:MOST_ROWS]
    ]
    return {"rows": rows, "median": np.median(accuracies), "reject": _STRANGE}


def _confusion(outcome: _Outcome, shown: NDArray[np.intp]) -> dict[str, Any]:
    """The labels that are not shown share the last row and column."""
    places = np.full(len(outcome.names), len(shown))
    places[shown] = np.arange(len(shown))
    counts = confusion_matrix(
        places[outcome.truth], places[outcome.predicted], labels=np.arange(len(shown) + 1)
    )
    names = [outcome.names[k] for k in shown] + [None] * (len(shown) < len(places))
    columns = [j for j in range(len(names)) if j == len(shown) or shown[j] < outcome.n_classes]
    shares = counts / counts.sum(axis=1, keepdims=True).clip(1)
    rows = [
        (name, [(int(counts[i, j]), shares[i, j], i == j) for j in columns])
        for i, name in enumerate(names)
    ]
    return {"columns": [names[j] for j in columns], "rows": rows}


def _calibration(right: NDArray[np.bool_], confidence: NDArray[np.float64]) -> dict[str, Any]:
    accuracies, confidences = calibration_curve(right, confidence, pos_label=True, n_bins=_BINS)
    inner_edges = np.linspace(0, 1, _BINS + 1)[1:-1]
    counts = np.unique(np.searchsorted(inner_edges, confidence), return_counts=True)[1]
    dots = [
        (charts.dots(confidences[[i]], accuracies[[i]]), 5 + 15 * (count / counts.max()) ** 0.5)
        for i, count in enumerate(counts)
    ]
    kept = {least: confidence >= least for least in (0, *_THRESHOLDS)}
    return {
        "line": charts.line(confidences, accuracies),
        "dots": dots,
        "ticks": charts.Scale(0, 100).ticks(unit="%"),
        "error": np.average(np.abs(accuracies - confidences), weights=counts),
        "thresholds": [(least, mask.mean(), _share(right[mask])) for least, mask in kept.items()],
    }


def _rejection(outcome: _Outcome) -> dict[str, Any] | None:
    if outcome.typicalities is None:
        return None
    is_known = outcome.truth < outcome.n_classes
    rejected = {0.0: np.zeros_like(is_known)} | {s: outcome.typicalities <= s for s in _REJECTS}
    rows = [
        (share, _share(mask[is_known]), _share(mask[~is_known]), _share(outcome.right[~mask]))
        for share, mask in rejected.items()
    ]
    return {"rows": rows, "has_others": not is_known.all()}


def _worst(outcome: _Outcome) -> list[int]:
    """The surest error of each kind comes first, as overlapping windows repeat one error."""
    wrong = np.flatnonzero(~outcome.right)
    wrong = wrong[np.argsort(-outcome.confidence[wrong], kind="stable")]
    kinds = outcome.truth[wrong] * len(outcome.names) + outcome.predicted[wrong]
    repeats = np.ones(len(wrong), dtype=bool)
    repeats[np.unique(kinds, return_index=True)[1]] = False
    return [int(i) for i in wrong[np.argsort(repeats, kind="stable")[:MOST_ERRORS]]]


def _error(evidence: Evidence, outcome: _Outcome, index: int) -> dict[str, Any]:
    true, predicted = int(outcome.truth[index]), int(outcome.predicted[index])
    is_known = true < outcome.n_classes
    return evidence.error(index, predicted, true if is_known else None) | {
        "true": outcome.names[true],
        "predicted": outcome.names[predicted],
        "is_known": is_known,
        "confidence": outcome.probabilities[index, predicted],
    }
