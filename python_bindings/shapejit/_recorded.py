"""Arrays that know what their channels and points are, so that a model can check that."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from shapejit._run import public


class Schema(NamedTuple):
    """As in the library. What is empty or 0 is unknown."""

    channel_names: Sequence[str] = ()
    point_names: Sequence[str] = ()
    time_step: float = 0
    reading: Mapping[str, str] = {}


@public
class Recorded(np.ndarray[Any, Any]):
    """Series of shape (n_series, n_channels, length), or one of them, with their `schema`.

    Selections, copies and arithmetic keep it up to date. Whatever else might move channels or
    points gives an array without one.
    """

    schema: Schema | None = None

    def __array_wrap__(self, result: NDArray[Any], *_: Any) -> Any:
        is_alike = result.shape == self.shape and result.dtype.kind == "f"
        return described(result, self.schema if is_alike else None)[()]

    def __getitem__(self, key: Any) -> Any:
        selected = self.view(np.ndarray)[key]
        keys = list(key) if isinstance(key, tuple) else [key]
        at = next((i for i, k in enumerate(keys) if k is Ellipsis), len(keys))
        before, after = keys[:at], keys[at + 1 :]
        keys = before + [slice(None)] * (self.ndim - len(before) - len(after)) + after
        *_, channels, points = [slice(None), slice(None), *keys]
        lists = [k for k in keys if not isinstance(k, slice) and np.ndim(k) > 0]
        if (
            self.schema is None
            or any(k is None for k in keys)
            or sum(map(np.ndim, lists)) > 1
            or np.isscalar(channels)
            or not isinstance(points, slice)
        ):
            return selected
        schema = self.schema
        if not isinstance(channels, slice) or channels != slice(None):
            names = np.array(schema.channel_names, dtype=object)
            schema = schema._replace(channel_names=names[channels].tolist() if len(names) else ())
        if points != slice(None):
            step = schema.time_step * max(points.step or 1, 0)
            schema = schema._replace(point_names=schema.point_names[points], time_step=step)
        return described(selected, schema)

    def copy(self, *args: Any, **options: Any) -> Any:
        return described(super().copy(*args, **options), self.schema)

    def astype(self, *args: Any, **options: Any) -> Any:
        return described(super().astype(*args, **options), self.schema)

    def __copy__(self) -> Any:
        return self.copy()

    def __deepcopy__(self, _: Any) -> Any:
        return self.copy()

    def __reduce__(self) -> Any:
        rebuild, arguments, state = super().__reduce__()  # type: ignore[str-unpack]
        return rebuild, arguments, (state, self.schema and tuple(self.schema))

    def __setstate__(self, state: Any) -> None:
        super().__setstate__(state[0])
        self.schema = state[1] and Schema(*state[1])


def schema_of(x: object) -> Schema | None:
    return x.schema if isinstance(x, Recorded) else None


def described(values: NDArray[Any], schema: Schema | None) -> NDArray[Any]:
    """A view of the values with the schema, or a plain one."""
    if schema is None:
        return values.view(np.ndarray)
    result = values.view(Recorded)
    result.schema = schema
    return result
