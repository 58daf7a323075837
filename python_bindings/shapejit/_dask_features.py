"""The training features as the workers hold them, and the solver's passes over them."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import dask
import numpy as np

from shapejit import _core, _dask_worker
from shapejit._dask_cluster import Cluster, Series, releasing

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
        columns = draft._model.members()[member][2]
        row_bytes = 2 * columns
        rows = cluster.rows_per_block(len(series), row_bytes + series.row_bytes)
        doubles = 4 * row_bytes * min(rows, _core.rows_per_feature_block(columns))
        products = (_FAN_IN + 3) * width * 2 * row_bytes
        part_bytes = rows * (row_bytes + 2 * series.row_bytes)
        cluster.require(part_bytes + max(doubles, products), "fitting")

        X = series.in_blocks(rows)
        # Small chunks are merged here, since each part costs a product in every pass.
        X = X.rechunk({0: _merged(X.chunks[0], rows)}, method="tasks")
        self.starts = np.cumsum([0, *X.chunks[0]]).tolist()
        model = cluster.send(draft)
        pack = dask.delayed(partial(_dask_worker.pack_features, schema=series.schema))
        blocks = zip(X.to_delayed().ravel(), self.starts[:-1], strict=True)
        self.parts = cluster.compute([pack(b, first, model, member) for b, first in blocks])

    def change(self, shared: bytes) -> None:
        """As WorkerParts in the library. A worker drops each old part once it has the new one."""
        change = dask.delayed(_dask_worker.change_blocks)
        future = self._cluster.share(bytes, shared)
        with releasing(list(self.parts)):
            self.parts[:] = self._cluster.compute([change(part, future) for part in self.parts])

    def run_pass(self, shared: bytes, own: list[bytes], summed: bool) -> Iterator[bytes]:
        """As WorkerParts in the library."""
        answer, future = dask.delayed(_dask_worker.answer_pass), self._cluster.share(bytes, shared)
        tasks = [answer(part, future, o) for part, o in zip(self.parts, own, strict=True) if o]
        add = dask.delayed(_dask_worker.add_products)
        while summed and len(tasks) > 1:
            tasks = [add(*tasks[i : i + _FAN_IN]) for i in range(0, len(tasks), _FAN_IN)]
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
