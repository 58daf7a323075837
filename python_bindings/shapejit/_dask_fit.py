"""Fitting on a cluster: shapelets from a sample on the client, then ridge on all series."""

import copy
from contextlib import ExitStack
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from shapejit import _core, _labels
from shapejit._dask_cluster import Cluster, Series, releasing
from shapejit._dask_features import WorkerFeatures
from shapejit._dask_worker import numbered_as
from shapejit._run import memory_bytes
from shapejit._series import Batch, as_batch

# With default options, more series would not each give a shapelet.
_MOST_SAMPLED = 10_000
# An ensemble's draft is a whole fit, whose ridge is thrown away.
_MOST_SAMPLED_FOR_ENSEMBLE = 2_000
_MOST_SAMPLE_BYTES = 256 << 20
# With fewer series, the iterative solver has too few to hold out.
_LEAST_FOR_WORKERS = 500


def fit_on_cluster(cluster: Cluster, estimator: Any, X: Any, y: Any) -> None:
    if getattr(estimator, "estimator", None) is not None:
        raise ValueError(
            "only the built-in ridge (estimator=None) is fitted on a cluster; give the lazy "
            "features of shapejit.dask.transform to a learner that takes Dask arrays"
        )
    if getattr(estimator, "save_transformed_data", False):
        raise ValueError("save_transformed_data would bring all features to the client")
    series = Series(X)
    if dask.is_dask_collection(y):
        y = cluster.client.compute(y, sync=True)
    most = _sample_size(estimator, series)
    if len(series) <= most and len(series) < _LEAST_FOR_WORKERS:
        estimator.fit(_take(cluster, series, np.arange(len(series))), y)
        return

    kind, run, options = estimator._kind, estimator._run(), estimator._options()
    labels = None
    if kind == "regressor":
        y = _labels.as_targets(y, len(series))
    else:
        as_labels = _labels.as_optional_labels if kind == "transform" else _labels.as_labels
        labels = as_labels(y, len(series))
    classes = None if labels is None else labels.classes
    strata = np.zeros(len(series), np.intp) if labels is None else labels.indices
    classifies = kind in ("classifier", "ensemble")
    _, names, weights = estimator._label_arguments(labels) if classifies else (None, [], [])

    places = _stratified_sample(strata, most, options["seed"])
    sample = _take(cluster, series, places)
    _settle_by_all_series(options, series)
    with numbered_as(places):
        if kind == "ensemble":
            model = _core.fit_ensemble(run, sample, strata[places], names, [], options)
        else:
            guide = strata[:0] if labels is None else strata[places]
            model = _core.fit_transform(run, sample, guide, options)

    draft = _core.Draft(model, sample, places)
    for_workers = copy.copy(estimator)._adopt(model)
    with ExitStack() as held:

        def features_of(member: int, width: int) -> WorkerFeatures:
            held.close()
            features = WorkerFeatures(cluster, series, for_workers, member, width)
            held.enter_context(releasing(features.parts))
            return features

        if kind == "transform":
            model = draft.as_transform()
        elif kind == "regressor":
            model = draft.as_regressor(run, features_of, y)
        else:
            model = draft.as_classifier(run, features_of, strata, names, weights)
    estimator._adopt(model, classes, sample)


def _sample_size(estimator: Any, series: Series) -> int:
    size = min(_MOST_SAMPLE_BYTES, memory_bytes(estimator.memory_limit) // 8 or _MOST_SAMPLE_BYTES)
    count = _MOST_SAMPLED_FOR_ENSEMBLE if estimator._kind == "ensemble" else _MOST_SAMPLED
    return max(2, min(count, size // series.row_bytes))


def _stratified_sample(strata: NDArray[np.intp], size: int, seed: int) -> NDArray[np.intp]:
    """Ascending indices: each class's share of `size`, and two of even the rarest."""
    # NumPy promises the same numbers in every version only for the raw bits.
    keys = np.random.PCG64(seed).random_raw(len(strata))
    counts = np.bincount(strata)
    groups = np.split(np.lexsort((keys, strata)), np.cumsum(counts)[:-1])
    shares = [group[: max(2, len(group) * size // len(strata))] for group in groups]
    return np.sort(np.concatenate(shares))


def _take(cluster: Cluster, series: Series, places: NDArray[np.intp]) -> Batch:
    X = series.values
    if not isinstance(X, da.Array):
        return as_batch(X[places])
    # Block by block, so that no worker has to hold the whole sample.
    X = series.in_blocks(cluster.rows_per_block(len(series), series.row_bytes))
    bounds = np.cumsum([0, *X.chunks[0]])
    groups = np.split(places, np.searchsorted(places, bounds[1:-1]))
    blocks = zip(X.to_delayed().ravel(), groups, bounds, strict=False)
    tasks = [block[own - first] for block, own, first in blocks if len(own)]
    return as_batch(np.concatenate(cluster.client.gather(cluster.compute(tasks))))


def _settle_by_all_series(options: dict[str, Any], series: Series) -> None:
    """In a list, the sample may lack the shortest series, or the only one of float64."""
    if series.shortest is None:
        return
    if options["min_length"] is None:
        options["min_length"] = max(2, series.shortest)
    if options["precision"] == "auto" and not series.is_float32:
        options["precision"] = "float64"
