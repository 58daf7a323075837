"""Only float64 arrays go into aeon's RDST: numba takes a minute to compile it for each type."""

import inspect
import pickle
from importlib.metadata import version

import numpy as np
import pytest
from aeon.classification.shapelet_based import RDSTClassifier as AeonClassifier
from aeon.datasets import (
    load_arrow_head,
    load_basic_motions,
    load_gunpoint,
    load_italy_power_demand,
)
from aeon.regression.shapelet_based import RDSTRegressor as AeonRegressor
from aeon.transformations.collection.shapelet_based import (
    RandomDilatedShapeletTransform as AeonTransform,
)
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.exceptions import NotFittedError

import shapejit
from shapejit import RandomDilatedShapeletTransform, RDSTClassifier, RDSTRegressor
from shapejit._from_aeon import _part_of

# aeon warns whenever it transforms with a slot that it found no shapelet for.
pytestmark = pytest.mark.filterwarnings("ignore:Some invalid values")

TOLERANCE = 1e-6


def splits(load):
    return *load(split="train"), load(split="test")[0][:40]


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        (RandomDilatedShapeletTransform, AeonTransform),
        (RDSTClassifier, AeonClassifier),
        (RDSTRegressor, AeonRegressor),
    ],
)
def test_parameters_have_aeons_names_order_and_defaults(ours, theirs):
    def positional(cls):
        parameters = inspect.signature(cls).parameters.values()
        return [(p.name, p.default) for p in parameters if p.kind != p.KEYWORD_ONLY]

    assert positional(ours) == positional(theirs)


@pytest.mark.parametrize("load", [load_gunpoint, load_arrow_head, load_basic_motions])
def test_with_aeons_shapelets_the_features_are_aeons(load):
    X, y, X_test = splits(load)
    theirs = AeonTransform(600, shapelet_lengths=[7, 11], random_state=0).fit(X, y)
    ours = RandomDilatedShapeletTransform.from_aeon(theirs)
    expected, found = (model.transform(X_test) for model in (theirs, ours))
    filled = [name.startswith("shapelet") for name in ours.get_feature_names_out()]
    expected, found = (f[:, filled].reshape(len(X_test), -1, 3) for f in (expected, found))

    assert_allclose(found[..., 0], expected[..., 0], rtol=0, atol=TOLERANCE)
    differing = np.argwhere((found[..., 1:] != expected[..., 1:]).any(axis=2))
    assert len(differing) < found[..., 0].size / 100
    for series, shapelet in differing:
        profile = ours.distance_profile(shapelet, X_test[series])
        _, position, count = expected[series, shapelet]
        threshold = ours.shapelets_[shapelet].threshold
        assert profile[int(position)] <= profile.min() + TOLERANCE
        assert np.sum(profile < threshold - TOLERANCE) <= count
        assert count <= np.sum(profile < threshold + TOLERANCE)


def test_empty_slots_keep_their_columns(tmp_path):
    X, y, X_test = splits(load_italy_power_demand)
    theirs = AeonTransform(1000, random_state=0).fit(X, y)
    ours = RandomDilatedShapeletTransform.from_aeon(theirs)
    assert ours.n_shapelets_ == np.isfinite(theirs.shapelets_[0]).all(axis=(1, 2)).sum()
    # aeon 1.1 finds a shapelet for every slot.
    assert ours.n_shapelets_ < 500 or version("aeon").startswith("1.1.")
    ours.save(tmp_path / "model")
    for model in (ours, shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(ours))):
        found, expected = model.transform(X_test), theirs.transform(X_test)
        assert_allclose(found[:, ::3], expected[:, ::3], atol=TOLERANCE)
        assert np.isclose(found, expected).mean() > 0.999  # All but ties.
    assert ours.fit(X, y).transform(X).shape == (len(X), 3 * ours.n_shapelets_)


@pytest.mark.parametrize("load", [load_italy_power_demand, load_arrow_head, load_basic_motions])
def test_a_classifier_predicts_as_it_did_in_aeon(load, tmp_path):
    X, y, X_test = splits(load)
    theirs = AeonClassifier(600, save_transformed_data=True, random_state=0).fit(X, y)
    RDSTClassifier.from_aeon(theirs).save(tmp_path / "model")
    ours = shapejit.load(tmp_path / "model")
    assert_array_equal(ours.predict(X_test), theirs.predict(X_test))
    ridge, transformer = (_part_of(theirs, name) for name in ("estimator", "transformer"))
    scores = ridge.decision_function(transformer.transform(X_test))
    assert_allclose(ours.decision_function(X_test), scores, atol=0.01)
    assert ours.explain(X_test[0]).prediction == theirs.predict(X_test[:1])[0]
    assert RDSTClassifier.from_aeon(theirs).transformed_data_.shape[1] == 3 * ours.n_shapelets_


def test_a_classifier_keeps_its_own_estimator():
    X, y, X_test = splits(load_italy_power_demand)
    theirs = AeonClassifier(600, estimator=ExtraTreesClassifier(5), random_state=0).fit(X, y)
    ours = RDSTClassifier.from_aeon(theirs)
    assert_array_equal(ours.predict(X_test), theirs.predict(X_test))
    assert_allclose(ours.predict_proba(X_test), theirs.predict_proba(X_test))


def test_a_regressor_predicts_as_it_did_in_aeon():
    X, _, X_test = splits(load_italy_power_demand)
    theirs = AeonRegressor(600, random_state=0).fit(X, X[:, 0, 5])
    assert_allclose(
        RDSTRegressor.from_aeon(theirs).predict(X_test), theirs.predict(X_test), atol=0.01
    )


def test_from_aeon_refuses_other_models(models):
    with pytest.raises(NotFittedError):
        RDSTClassifier.from_aeon(AeonClassifier())
    for other in (AeonRegressor(), AeonTransform(), models["classifier"]):
        with pytest.raises(ValueError, match="needs aeon's RDSTClassifier"):
            RDSTClassifier.from_aeon(other)
