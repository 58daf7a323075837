"""The transform on its own."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from numpy.typing import NDArray
from sklearn import get_config
from sklearn.base import TransformerMixin

from shapejit import _frames, _from_aeon, _labels
from shapejit._base import ShapeletEstimator, public_estimator
from shapejit._parameters import TransformParameters

if TYPE_CHECKING:
    from typing_extensions import Self


class Transform(TransformerMixin, ShapeletEstimator):
    _kind = "transform"

    def fit(self, X: Any, y: Any = None) -> "Self":
        """Sample shapelets from X. Where y holds classes, they guide the thresholds.

        X is an array of shape (n_series, length) or (n_series, n_channels, length), a list of
        series of any lengths, or a DataFrame.
        """
        return self._fit(X, y)

    def _answers(self, y: Any, n_series: int) -> _labels.Answers:
        return _labels.class_answers(_labels.as_optional_labels(y, n_series), has_head=False)

    def transform(self, X: Any) -> NDArray[Any]:
        """The features, with a row for each series.

        They are float64 if the distances are computed in float64, and float32 otherwise.
        """
        features = self._features(X)
        chosen = getattr(self, "_sklearn_output_config", {}).get("transform")
        if _frames.is_long_form(X) and (chosen or get_config()["transform_output"]) == "pandas":
            # scikit-learn would give the result X's index, which has a row for each time step.
            frame: NDArray[Any] = type(X)(features, _frames.index_of_series(X), copy=False)
            return frame
        return features


@public_estimator
@dataclass(repr=False, eq=False)
class RandomDilatedShapeletTransform(TransformParameters, Transform):
    """The Random Dilated Shapelet Transform (Guillaume, Vrain and Elloumi, 2022).

    Each shapelet gives three features of a series: the least distance to one of its windows, the
    first position that has it, and the number of windows closer than the shapelet's threshold.

    Parameters
    ----------
    {common}
    """

    @classmethod
    def from_aeon(cls, fitted: Any) -> "Self":
        """Take over the shapelets of a transform that aeon fitted.

        `transform` gives aeon's columns, also the zeros where aeon found no room for a shapelet,
        so whatever was fitted on aeon's features keeps working.
        """
        model, slots = _from_aeon.take_transform(fitted)
        return cls(**fitted.get_params(deep=False))._adopt(model, _slots=slots)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags
