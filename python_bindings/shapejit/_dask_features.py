"""The training features as the workers hold them, and the solver's passes over them."""

from collections.abc import Iterator
from itertools import pairwise
from typing import Any

import dask
import numpy as np
from numpy.typing import NDArray

from shapejit import _core, _dask_worker
from shapejit._dask_cluster import Cluster, Series, releasing

_Rows = Iterator[NDArray[np.float32]]
# Products are added in a fixed tree, so the result does not depend on which worker held what.
_FAN_IN = 4
# How many parts' answers travel to the client together.
_BATCH = 16


class WorkerFeatures:
    """Each part is a future: the packed features of consecutive series.

    Dask spills parts to disk as it needs to, and computes those of a lost worker again.
    """

    def __init__(
        self, cluster: Cluster, series: Series, draft: Any, member: int, width: int
    ) -> None:
        """A pass has products of at most `width` rows."""
        self._cluster = cluster
        self._columns = draft._model.n_statistics * draft._model.members()[member][2]
        row_bytes = 2 * self._columns
        rows = cluster.rows_per_block(len(series), row_bytes + series.row_bytes)
        doubles = 4 * row_bytes * min(rows, _core.rows_per_feature_block(self._columns))
        products = (_FAN_IN + 3) * width * 2 * row_bytes
        part_bytes = rows * (row_bytes + 2 * series.row_bytes)
        cluster.require(part_bytes + max(doubles, products), "fitting")

        X = series.in_blocks(rows)
        # Small chunks are merged here, since each part costs a product in every pass.
        X = X.rechunk({0: _merged(X.chunks[0], rows)}, method="tasks")
        self._bounds = np.cumsum([0, *X.chunks[0]])
        model = cluster.send(draft)
        pack = dask.delayed(_dask_worker.pack_features)
        blocks = zip(X.to_delayed().ravel(), self._bounds[:-1].tolist(), strict=True)
        self.parts = cluster.compute([pack(b, first, model, member) for b, first in blocks])

    def moments(self) -> Iterator["_core._Moments"]:
        measure = dask.delayed(_dask_worker.measure_blocks)
        return self._fetch([measure(part, self._columns) for part in self.parts])

    def gather(self, standardization: object, indices: NDArray[np.uint64]) -> _Rows:
        places = indices.astype(np.intp)
        cuts = pairwise(np.searchsorted(places, self._bounds))
        own = [places[a:b] - first for (a, b), first in zip(cuts, self._bounds, strict=False)]
        tasks = self._tasks("gather_rows", own, standardization)
        return self._fetch([task for task, rows in zip(tasks, own, strict=True) if len(rows)])

    def combine(self, standardization: object, coefficients: NDArray[np.float32]) -> _Rows:
        own = np.split(coefficients, self._bounds[1:-1])
        return self._sum(self._tasks("combine_rows", own, standardization))

    def normal_product(
        self, standardization: object, weights: NDArray[np.float64], directions: NDArray[np.float32]
    ) -> _Rows:
        own = np.split(weights, self._bounds[1:-1])
        return self._sum(self._tasks("normal_product", own, standardization, directions))

    def _tasks(self, name: str, own: list[NDArray[Any]], *shared: object) -> list[Any]:
        run, future = dask.delayed(_dask_worker.run_pass), self._cluster.share(tuple, shared)
        return [run(name, part, future, rows) for part, rows in zip(self.parts, own, strict=True)]

    def _sum(self, terms: list[Any]) -> _Rows:
        add = dask.delayed(_dask_worker.add_products)
        while len(terms) > 1:
            terms = [add(*terms[i : i + _FAN_IN]) for i in range(0, len(terms), _FAN_IN)]
        return self._fetch(terms)

    def _fetch(self, tasks: list[Any]) -> Iterator[Any]:
        futures = self._cluster.compute(tasks)
        with releasing(futures):
            while futures:
                yield from self._cluster.client.gather(futures[:_BATCH])
                del futures[:_BATCH]


def _merged(sizes: tuple[int, ...], most: int) -> tuple[int, ...]:
    merged = [0]
    for size in sizes:
        if merged[-1] + size > most:
            merged.append(0)
        merged[-1] += size
    return tuple(merged)
