"""Transforming, predicting and fitting on a Dask cluster, for data larger than one machine.

Each function takes a NumPy array, a Dask array or a list of series, and uses the current
`distributed.Client` unless it is given another.
"""

from typing import Any, TypeVar

import numpy as np

try:
    import dask.array as da
    from distributed import Client
except ModuleNotFoundError as error:
    raise ModuleNotFoundError(
        "shapejit.dask needs Dask: pip install 'shapejit[dask]'", name=error.name
    ) from error

from shapejit import _checks, _dask_worker
from shapejit._base import ShapeletEstimator
from shapejit._dask_array import GatheredArray
from shapejit._dask_cluster import Cluster, Series
from shapejit._dask_fit import fit_on_cluster

__all__ = ["fit", "predict", "predict_proba", "transform"]

_Estimator = TypeVar("_Estimator", bound=ShapeletEstimator)


def transform(model: ShapeletEstimator, X: Any, *, client: Client | None = None) -> da.Array:
    """The features as a lazy array. They equal those of a local transform bit for bit.

    `model` is a fitted transform, classifier or regressor. The array's `compute` joins the blocks
    on the client, so the result may be larger than a worker.
    """
    _check_kind(model, "transform", "classifier", "regressor")
    dtype = np.dtype(np.float64 if model._fitted().arithmetic == "float64" else np.float32)
    columns = len(model.get_feature_names_out())
    return _apply(Cluster(client), model, "_features", X, dtype, columns, columns * dtype.itemsize)


def predict(model: ShapeletEstimator, X: Any, *, client: Client | None = None) -> da.Array:
    """The label or the number that a fitted model predicts for each series, as a lazy array."""
    _check_kind(model, "classifier", "regressor", "ensemble")
    row_bytes = _predicting_bytes(model)
    dtype = np.dtype(np.float64) if model._classes is None else model._classes.dtype
    targets = model._model.n_outputs if model._model.kind == "regressor" else 1
    columns = targets if targets > 1 else None
    return _apply(Cluster(client), model, "predict", X, dtype, columns, row_bytes)


def predict_proba(model: ShapeletEstimator, X: Any, *, client: Client | None = None) -> da.Array:
    """The probability of each class, as a lazy array of shape (n_series, n_classes_)."""
    _check_kind(model, "classifier", "ensemble")
    row_bytes, columns = _predicting_bytes(model), model.n_classes_
    return _apply(Cluster(client), model, "predict_proba", X, np.dtype(float), columns, row_bytes)


def fit(
    estimator: _Estimator,
    X: Any,
    y: Any = None,
    *,
    sample_weight: Any = None,
    groups: Any = None,
    client: Client | None = None,
) -> _Estimator:
    """Fit an estimator in place, on series that no single worker need hold, and return it.

    The client draws shapelets from a stratified sample. The workers compute and keep the features
    of all series, and the iterative ridge solver passes over them there. `n_jobs` and
    `memory_limit` apply to the client's part. `sample_weight` and `groups` are as in the
    estimator's own `fit`.
    """
    _check_kind(estimator, "transform", "classifier", "regressor", "ensemble")
    cluster = Cluster(client)
    with cluster.client.as_current():
        fit_on_cluster(cluster, estimator, X, y, sample_weight, groups)
    return estimator


def _check_kind(model: object, *kinds: str) -> None:
    if not isinstance(model, ShapeletEstimator) or model._kind not in kinds:
        _checks.reject("the model", f"a {', '.join(kinds[:-1])} or {kinds[-1]} of shapejit", model)


def _predicting_bytes(model: ShapeletEstimator) -> float:
    """The ridge never holds a block's features; a share of them counts, to keep its tasks short."""
    features = 8 * model._fitted().n_features
    return features if model._fitted().kind == "transform" else features / 16


def _apply(
    cluster: Cluster,
    model: ShapeletEstimator,
    method: str,
    X: Any,
    dtype: np.dtype[Any],
    columns: int | None,
    row_bytes: float,
) -> da.Array:
    with cluster.client.as_current():
        series = Series(X, model._batch)
    row_bytes += series.row_bytes
    rows = cluster.rows_per_block(len(series), row_bytes)
    cluster.require(2 * rows * row_bytes, "a block of these series")
    blocks = series.in_blocks(rows)
    places = da.arange(len(series), chunks=blocks.chunks[:1])
    result = da.blockwise(
        _dask_worker.apply_method,
        "i" if columns is None else "ij",
        *(blocks, "ikl"[: blocks.ndim]),
        *(places, "i"),
        *(cluster.send(model), None),
        *(dtype, None),
        method=method,
        schema=series.schema,
        token=f"shapejit-{method.lstrip('_')}",
        new_axes={} if columns is None else {"j": columns},
        concatenate=True,
        align_arrays=False,
        meta=np.empty((0,) if columns is None else (0, columns), dtype),
    )
    return GatheredArray.of(result, cluster.client)
