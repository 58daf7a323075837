"""Takes over models that aeon fitted, from their attributes alone: aeon is not imported.

aeon keeps `max_shapelets` slots. Where it found no room for a shapelet, the slot is filled with
infinity and its three features are always 0. Such slots are no shapelets here.
"""

from copy import deepcopy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.exceptions import NotFittedError

from shapejit import _core, _labels

# aeon treats a window as flat up to a variance of 1e-8.
_FLAT_LIMIT = 1e-4


def take_transform(fitted: Any) -> tuple[_core.Model, NDArray[np.bool_]]:
    """The model, and which of aeon's slots hold its shapelets."""
    _check_fitted(fitted, "RandomDilatedShapeletTransform")
    try:
        padded, _, lengths, dilations, thresholds, normalized, *_ = fitted.shapelets_
        values = [slot[:, :length] for slot, length in zip(padded, lengths, strict=True)]
    except (AttributeError, TypeError, ValueError, IndexError) as error:
        raise ValueError(
            f"this release of aeon stores shapelets in another way: {error}"
        ) from error
    slots = np.array([np.isfinite(shapelet).all() for shapelet in values])
    shapelets = [
        (values[i], int(dilations[i]), float(thresholds[i]), bool(normalized[i]))
        for i in np.flatnonzero(slots)
    ]
    return _core.make_transform(shapelets, [_FLAT_LIMIT] * padded.shape[1]), slots


def take_predictor(
    fitted: Any, kind: str
) -> tuple[_core.Model, NDArray[Any] | None, dict[str, Any]]:
    """The model, its classes, and the estimator's other attributes."""
    _check_fitted(fitted, f"RDST{kind.title()}")
    transform, slots = take_transform(_part_of(fitted, "transformer"))
    classes = np.array(fitted.classes_) if kind == "classifier" else None
    columns = np.repeat(slots, 3) if fitted.estimator is None else slice(None)
    attributes: dict[str, Any] = {}
    if fitted.save_transformed_data:
        attributes["transformed_data_"] = np.array(fitted.transformed_data_[:, columns])
    if fitted.estimator is not None:
        attributes |= {"estimator_": deepcopy(_part_of(fitted, "estimator")), "_slots": slots}
        return transform, classes, attributes

    # The scaler turns the constant features of empty slots into 0, so they add nothing to a score.
    scaler, ridge = _part_of(fitted, "estimator")
    model = transform.with_head(
        np.atleast_2d(ridge.coef_)[:, columns],
        np.atleast_1d(ridge.intercept_),
        scaler.mean_[columns],
        scaler.scale_[columns],
        float(ridge.alpha_),
        [] if classes is None else _labels.class_names(classes),
    )
    return model, classes, attributes


def spread(features: NDArray[Any], slots: NDArray[np.bool_]) -> NDArray[Any]:
    """Move features to the columns where aeon has them, for whatever was fitted on aeon's."""
    if slots.all():
        return features
    columns = np.repeat(slots, features.shape[1] // slots.sum())
    result = np.zeros((len(features), len(columns)), dtype=features.dtype)
    result[:, columns] = features
    return result


def spread_names(names: NDArray[np.object_], slots: NDArray[np.bool_]) -> NDArray[np.object_]:
    """An empty slot's features are "empty7_distance" and so on."""
    filled = names.reshape(slots.sum(), -1)
    endings = [name.removeprefix("shapelet0") for name in filled[0]]
    result = np.array([[f"empty{i}{end}" for end in endings] for i in range(len(slots))], object)
    result[slots] = filled
    return result.ravel()


def _part_of(fitted: Any, name: str) -> Any:
    """aeon 1.6 made these attributes public."""
    return getattr(fitted, f"{name}_" if hasattr(fitted, f"{name}_") else f"_{name}")


def _check_fitted(fitted: Any, name: str) -> None:
    bases = type(fitted).__mro__
    if not any(cls.__name__ == name and cls.__module__.startswith("aeon.") for cls in bases):
        given = f"{type(fitted).__module__}.{type(fitted).__name__}"
        raise ValueError(f"from_aeon needs aeon's {name}, not a {given}")
    if not fitted.is_fitted:
        raise NotFittedError(f"from_aeon needs a fitted {name}")
