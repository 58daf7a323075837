"""Fitting on a cluster: shapelets from a sample on the client, then ridge on all series."""

import copy
from contextlib import ExitStack
from typing import Any

import dask
import dask.array as da
import numpy as np
from numpy.typing import NDArray

from shapejit import _checks, _core, _parameters
from shapejit._dask_cluster import Cluster, Series, releasing
from shapejit._dask_features import WorkerFeatures
from shapejit._frames import matched
from shapejit._recorded import described
from shapejit._series import as_batch


def fit_on_cluster(cluster: Cluster, estimator: Any, X: Any, y: Any) -> None:
    if getattr(estimator, "estimator", None) is not None:
        raise ValueError(
            "only the built-in ridge (estimator=None) is fitted on a cluster; give the lazy "
            "features of shapejit.dask.transform to a learner that takes Dask arrays"
        )
    if getattr(estimator, "save_transformed_data", False):
        raise ValueError("save_transformed_data would bring all features to the client")
    series = Series(X, lambda given: as_batch(given, (), estimator.missing))
    if dask.is_dask_collection(y):
        y = cluster.client.compute(y, sync=True)
    run, seed = estimator._run(), _checks.seed(estimator.random_state)
    recipe, answers = (
        _parameters.to_recipe(estimator, seed),
        estimator._answers(matched(X, y), len(series)),
    )
    # NumPy promises the same numbers in every version only for the raw bits.
    keys = np.random.PCG64(seed).random_raw(len(series))
    fit = _core.DistributedFit(answers.native, recipe, keys, series.row_bytes, run)
    sample = described(_take(cluster, series, np.array(fit.sampled())), series.schema)
    with ExitStack() as held:

        def features_of(draft: _core.Model, member: int, width: int) -> WorkerFeatures:
            held.close()
            for_workers = copy.copy(estimator)._adopt(draft)
            features = WorkerFeatures(cluster, series, for_workers, member, width)
            held.enter_context(releasing(features.parts))
            return features

        model = fit.finish(
            run, as_batch(sample, (), estimator.missing), series.lengths, features_of
        )
        estimator._adopt(model, answers.classes)


def _take(cluster: Cluster, series: Series, places: NDArray[np.intp]) -> NDArray[Any]:
    X = series.values
    if not isinstance(X, da.Array):
        return np.asarray(X[places])
    # Block by block, so that no worker has to hold the whole sample.
    X = series.in_blocks(cluster.rows_per_block(len(series), series.row_bytes))
    bounds = np.cumsum([0, *X.chunks[0]])
    groups = np.split(places, np.searchsorted(places, bounds[1:-1]))
    blocks = zip(X.to_delayed().ravel(), groups, bounds, strict=False)
    tasks = [block[own - first] for block, own, first in blocks if len(own)]
    return np.concatenate(cluster.client.gather(cluster.compute(tasks)))
