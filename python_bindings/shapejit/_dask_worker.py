"""What runs on the workers. A task uses one thread, since Dask runs one for each of a worker's."""

import asyncio
import logging
import pickle
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import numpy as np
from distributed import Worker, WorkerPlugin
from numpy.typing import NDArray

from shapejit import _core
from shapejit._recorded import Schema, described
from shapejit._run import make_run
from shapejit._series import as_batch


class WarmKernels(WorkerPlugin):
    """Dask keeps a plugin for good, so this one holds no model."""

    idempotent = True

    def __init__(self, ids: list[int]) -> None:
        self._ids = ids

    async def setup(self, worker: Worker) -> None:
        try:
            await asyncio.to_thread(_core.warm_up, make_run(), self._ids, [])
        except Exception:
            # An error here would keep the worker from starting. A task will raise it to the user.
            logging.getLogger("shapejit").exception("cannot warm the kernels")


def load_estimator(pickled: bytes) -> Any:
    """The client's threads and memory limit mean nothing here."""
    estimator = pickle.loads(pickled)
    estimator.set_params(n_jobs=1, memory_limit=None, verbose=False)
    if hasattr(estimator, "estimator_"):
        inner = estimator.estimator_
        names = [name for name, value in inner.get_params().items() if value is not None]
        inner.set_params(**{name: 1 for name in names if name.rpartition("__")[2] == "n_jobs"})
    return estimator


@contextmanager
def numbered_as(places: Sequence[int] | NDArray[np.intp]) -> Iterator[None]:
    """An error names a series by its place among all, and not in its block."""
    try:
        yield
    except ValueError as error:
        if getattr(error, "series", None) is None:
            raise
        raise _core.renumbered(error, places) from None


def _with_schema(series: NDArray[Any], schema: Schema | None) -> NDArray[Any]:
    return described(series, schema) if schema else series


def apply_method(
    series: NDArray[Any],
    places: NDArray[np.intp],
    estimator: Any,
    dtype: np.dtype[Any],
    method: str,
    schema: Schema | None,
) -> NDArray[Any]:
    with numbered_as(places):
        return np.asarray(getattr(estimator, method)(_with_schema(series, schema)), dtype)


def pack_features(
    series: NDArray[Any], first: int, draft: Any, member: int, schema: Schema | None
) -> list[NDArray[np.int16]]:
    with numbered_as(range(first, first + len(series))):
        batch = draft._batch(_with_schema(series, schema))
        return _core.pack_features(make_run(), draft._model, member, batch)


def trace_series(series: NDArray[Any], first: int, points: int, missing: Any) -> bytes:
    with numbered_as(range(first, first + len(series))):
        return _core.trace_series(as_batch(series, (), missing), points)


def change_blocks(blocks: list[NDArray[np.int16]], shared: bytes) -> list[NDArray[np.int16]]:
    return [_core.changed_block(block, bytes(shared)) for block in blocks]


def answer_pass(blocks: list[NDArray[np.int16]], shared: bytes, own: bytes) -> bytes:
    """Functions of the compiled module cannot be pickled."""
    return _core.answer_pass(blocks, bytes(shared), bytes(own))


def add_products(*products: bytes) -> bytes:
    total = np.frombuffer(products[0], np.float32).astype(np.float64)
    for product in products[1:]:
        total += np.frombuffer(product, np.float32)
    return total.astype(np.float32).tobytes()
