"""The user's cluster: how much its workers hold, and how series and models get to them."""

import copy
import hashlib
import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import Any

import cloudpickle
import dask
import dask.array as da
import numpy as np
from dask.utils import format_bytes
from distributed import Client, get_client

from shapejit import _dask_worker
from shapejit._recorded import Schema, schema_of
from shapejit._series import Batch, as_batch

_MOST_BLOCK_BYTES = 128 << 20
# Of a worker that has not started yet, as while its job waits in a queue, or that has no limit.
_ASSUMED_THREAD_BYTES = 1 << 30
# Python, Dask, scikit-learn and the library.
_PROCESS_BYTES = 200 << 20
# Dask pauses a worker that has filled this share of its limit.
_USABLE_SHARE = 0.8
_LARGE_GRAPHS_ARE_MEANT = {"distributed.admin.large-graph-warning-threshold": "1 TB"}


class Cluster:
    def __init__(self, client: Client | None) -> None:
        try:
            self.client = client or get_client()
        except ValueError:
            raise ValueError("there is no Dask client: start a distributed.Client first") from None
        workers = self.client.scheduler_info(n_workers=-1)["workers"].values()
        self._threads = sum(worker["nthreads"] for worker in workers)
        self._limits = [(w["memory_limit"], w["nthreads"]) for w in workers if w["memory_limit"]]

    def rows_per_block(self, n_series: int, row_bytes: float) -> int:
        """Several blocks for each thread are in flight at once, and no thread should be idle."""
        shares = [limit / threads for limit, threads in self._limits]
        size = min(_MOST_BLOCK_BYTES, min(shares, default=_ASSUMED_THREAD_BYTES) / 16)
        return max(1, min(int(size / row_bytes), math.ceil(n_series / max(self._threads, 1))))

    def require(self, task_bytes: float, work: str) -> None:
        """Refuse work for which Dask would restart the workers again and again."""
        for limit, threads in self._limits:
            needed = math.ceil((_PROCESS_BYTES + threads * task_bytes) / _USABLE_SHARE)
            if needed > limit:
                raise ValueError(
                    f"{work} needs {format_bytes(needed)} on a worker with {threads} thread(s), "
                    f"but its memory limit is {format_bytes(limit)}"
                )

    def share(self, load: Callable[..., object], *values: object, key: str | None = None) -> Any:
        """A future of load(*values). Unlike scattered data, it outlives its workers."""
        with dask.config.set(_LARGE_GRAPHS_ARE_MEANT):
            return self.client.submit(load, *values, key=key, pure=False)

    def compute(self, tasks: list[Any]) -> list[Any]:
        """A future for each task."""
        with dask.config.set(_LARGE_GRAPHS_ARE_MEANT):
            return list(self.client.compute(tasks))

    def send(self, estimator: Any) -> Any:
        """A future of the fitted estimator. Every worker, also a later one, warms its kernels."""
        ids = sorted(set(estimator._fitted().kernel_ids))
        # Dask keeps the plugin although a worker was lost meanwhile, and tasks do not depend on it.
        with suppress(OSError):
            self.client.register_plugin(
                _dask_worker.WarmKernels(ids), name=f"shapejit-kernels-{ids}"
            )
        lean = copy.copy(estimator)
        lean.__dict__.pop("transformed_data_", None)
        pickled = cloudpickle.dumps(lean)
        key = f"shapejit-model-{hashlib.sha256(pickled).hexdigest()[:32]}"
        return self.share(_dask_worker.load_estimator, pickled, key=key)


class Series:
    """Series as a Dask array with known chunks. Those of unequal lengths are an array of arrays."""

    def __init__(self, X: Any, convert: Callable[[Any], Batch]) -> None:
        # Dask's arrays are plain, so the schema travels beside the blocks.
        self.schema: Schema | None = None
        self.lengths: list[int] = []
        if isinstance(X, da.Array):
            # On a copy, since computing the sizes changes the array.
            X = X.copy().compute_chunk_sizes() if np.isnan(X.size) else X
            # A stand-in gets the errors for a wrong shape or type, without computing anything.
            shape = (1, 1) if X.ndim in (2, 3) and X.size > 0 else X.shape
            as_batch(np.broadcast_to(np.zeros((), X.dtype), shape))
            self.row_bytes = 8 * math.prod(X.shape[1:])
        elif isinstance(X := convert(X), list):
            self.lengths = sorted({series.shape[1] for series in X})
            self.row_bytes = 8 * max(series.size for series in X)
            # Whatever is sampled then has the precision that all call for.
            dtype = np.result_type(*{series.dtype for series in X})
            X = [series.astype(dtype, copy=False) for series in X]
            X = np.fromiter(X, dtype=object, count=len(X))
        else:
            self.row_bytes = 8 * X[0].size
            self.schema, X = schema_of(X), np.asarray(X)
        self.values = X

    def __len__(self) -> int:
        return len(self.values)

    def in_blocks(self, rows: int) -> Any:
        """Whole series, at most `rows` in a block. Chunks are split, but not merged."""
        X = self.values
        whole = (-1,) * (X.ndim - 1)
        if not isinstance(X, da.Array):
            return da.from_array(X, chunks=(rows, *whole), name=False)
        sizes: list[int] = []
        for size in filter(None, X.chunks[0]):
            count = math.ceil(size / rows)
            sizes += [size * (i + 1) // count - size * i // count for i in range(count)]
        return X.rechunk((tuple(sizes), *whole), method="tasks")


@contextmanager
def releasing(futures: list[Any]) -> Iterator[None]:
    """After an error, its traceback would keep the futures, and so their work and memory."""
    try:
        yield
    finally:
        for future in futures:
            future.release()
