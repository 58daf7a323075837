"""Fitting on a cluster: shapelets from a sample on the client, then ridge on all series."""

import copy
from contextlib import ExitStack
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _core, _dask_worker, _labels, _parameters
from shapejit._dask_cluster import Cluster, Series, releasing
from shapejit._dask_features import WorkerFeatures
from shapejit._frames import matched
from shapejit._recorded import described
from shapejit._series import as_batch


def fit_on_cluster(
    cluster: Cluster, estimator: Any, X: Any, y: Any, sample_weight: Any, groups: Any
) -> None:
    if getattr(estimator, "estimator", None) is not None:
        raise ValueError(
            "only the built-in ridge (estimator=None) is fitted on a cluster; give the lazy "
            "features of shapejit.dask.transform to a learner that takes Dask arrays"
        )
    if getattr(estimator, "save_transformed_data", False):
        raise ValueError("save_transformed_data would bring all features to the client")
    series = Series(X, lambda given: as_batch(given, (), estimator.missing))
    y, sample_weight, groups = (
        cluster.client.compute(given, sync=True) if dask.is_dask_collection(given) else given
        for given in (y, sample_weight, groups)
    )
    run, seed = estimator._run(), _checks.seed(estimator.random_state)
    recipe = _parameters.to_recipe(estimator, seed)
    answers = estimator._answers(matched(X, y), len(series))
    sample_weight, groups = matched(X, sample_weight, "sample_weight"), matched(X, groups, "groups")
    _labels.add_weights_and_groups(answers, sample_weight, groups, len(series))
    # NumPy promises the same numbers in every version only for the raw bits.
    keys = np.random.PCG64(seed).random_raw(len(series))
    fit = _core.DistributedFit(answers.native, recipe, keys, series.row_bytes, run)
    taken, traces = _survey(cluster, series, fit, estimator.missing)
    sample = as_batch(described(taken, series.schema), (), estimator.missing)
    with ExitStack() as held:

        def features_of(draft: _core.Model, member: int, width: int) -> WorkerFeatures:
            held.close()
            for_workers = copy.copy(estimator)._adopt(draft)
            features = WorkerFeatures(cluster, series, for_workers, member, width)
            held.enter_context(releasing(features.parts))
            return features

        model = fit.finish(run, sample, traces, series.lengths, features_of)
        estimator._adopt(model, answers.classes)


def _survey(
    cluster: Cluster, series: Series, fit: _core.DistributedFit, missing: Any
) -> tuple[NDArray[Any], bytes]:
    """The sample, and the traces of all series, from one pass over them."""
    X, places, points = series.values, np.array(fit.sampled()), fit.traced_points()
    if not isinstance(X, da.Array):
        traces = _dask_worker.trace_series(X, 0, points, missing) if points else b""
        return np.asarray(X[places]), traces
    # Block by block, so that no worker has to hold the whole sample.
    X = series.in_blocks(cluster.rows_per_block(len(series), series.row_bytes))
    bounds = np.cumsum([0, *X.chunks[0]])
    owns = np.split(places, np.searchsorted(places, bounds[1:-1]))
    blocks = list(zip(X.to_delayed().ravel(), owns, bounds.tolist(), strict=False))
    takes = [block[own - first] for block, own, first in blocks if len(own)]
    trace = dask.delayed(_dask_worker.trace_series)
    tasks = [trace(block, first, points, missing) for block, _, first in blocks if points]
    futures = cluster.compute(takes + tasks)
    with releasing(futures):
        results = cluster.client.gather(futures)
    return np.concatenate(results[: len(takes)]), b"".join(results[len(takes) :])
