import pytest
from aeon.classification.compose import ClassifierPipeline
from aeon.testing.estimator_checking import parametrize_with_checks
from numpy.testing import assert_array_equal
from sklearn.ensemble._base import _set_random_states
from sklearn.linear_model import RidgeClassifier
from sklearn.preprocessing import StandardScaler

import shapejit.aeon
from support import outputs

ESTIMATORS = [getattr(shapejit.aeon, name) for name in shapejit.aeon.__all__]


@parametrize_with_checks(ESTIMATORS)
def test_estimator_checks(check):
    if not check.func.__name__.endswith("_against_expected_results"):
        check()
        return
    # aeon stores results by class name, and those of its RDST come from its own random numbers.
    # What an adapter has to reproduce is its namesake.
    given = check.keywords
    if not {"results_dict", "X_train"} <= given.keys():
        pytest.skip("this aeon compares with nothing but its own results")
    adapter = given["estimator_class"]
    namesake = getattr(shapejit, adapter.__name__)(**adapter._get_test_params())
    _set_random_states(namesake, 42)  # As the check seeds the adapter.
    expected = outputs(namesake.fit(given["X_train"], given["y_train"]), given["X_test"])
    reason_not_to_compare = check(results_dict={adapter.__name__: expected})
    assert reason_not_to_compare is None


@pytest.mark.parametrize("adapter", ESTIMATORS)
def test_an_adapter_gives_the_results_of_its_namesake(adapter, cbf_channels):
    X, y = cbf_channels
    X = [x[:, : 64 - i % 3] for i, x in enumerate(X)]
    if adapter.__name__.endswith("Regressor"):
        y = cbf_channels[0].mean(axis=(1, 2))
    settings = {"max_shapelets": 30, "random_state": 0}
    settings |= {} if adapter.__name__.startswith(("Pooled", "Stacked")) else {"max_channels": 2}
    namesake = getattr(shapejit, adapter.__name__)(**settings).fit(X, y)
    model = adapter(**settings).fit(X, y)
    assert model.get_params() == model.model_.get_params() == namesake.get_params()
    assert_array_equal(outputs(model, X), outputs(namesake, X))
    outputs(model.set_params(n_jobs=2), X)
    assert model.model_.n_jobs == 2


def test_a_pipeline_of_aeon(cbf):
    X, y, X_test, y_test = cbf
    transform = shapejit.aeon.RandomDilatedShapeletTransform(150, random_state=0)
    pipeline = ClassifierPipeline([transform, StandardScaler()], RidgeClassifier()).fit(X, y)
    assert pipeline.score(X_test, y_test) > 0.9
