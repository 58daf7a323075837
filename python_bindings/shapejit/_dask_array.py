"""A Dask array that can come back to the client when it is larger than any worker."""

from typing import Any

import dask.array as da
import numpy as np
from dask.array.core import slices_from_chunks
from distributed import Client, as_completed

from shapejit._dask_cluster import releasing


class GatheredArray(da.Array):
    """Dask's own `compute` joins all blocks on one worker, which a large result kills."""

    _client: Client

    @classmethod
    def of(cls, array: da.Array, client: Client) -> "GatheredArray":
        gathered = cls(array.dask, array.name, array.chunks, meta=array._meta)
        gathered._client = client
        return gathered

    def compute(self, **options: Any) -> Any:
        """Copy each block into the result as it is finished, and free it on its worker."""
        if options:
            return super().compute(**options)
        result = np.empty(self.shape, self.dtype)
        futures = self._client.compute(list(self.to_delayed().ravel()))
        places = dict(zip(futures, slices_from_chunks(self.chunks), strict=True))
        with releasing(futures):
            for future in as_completed(futures, loop=self._client.loop):
                result[places[future]] = future.result()
                future.release()
        return result
