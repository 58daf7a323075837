import numpy as np
import pytest
from numpy.testing import assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge, RidgeClassifier
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import estimator_checks_generator, parametrize_with_checks

from shapejit import (
    PooledShapeletClassifier,
    PooledShapeletRegressor,
    PooledShapeletTransform,
    RandomDilatedShapeletTransform,
    RDSTClassifier,
    RDSTEnsembleClassifier,
    RDSTRegressor,
    StackedShapeletClassifier,
    StackedShapeletRegressor,
)

ESTIMATORS = [
    RandomDilatedShapeletTransform(50),
    RDSTClassifier(200),
    RDSTRegressor(200),
    RDSTEnsembleClassifier(200),
    PooledShapeletTransform(50),
    PooledShapeletClassifier(200),
    PooledShapeletRegressor(200),
    StackedShapeletClassifier(200),
    StackedShapeletRegressor(200),
]
EXCEPTIONS = dict.fromkeys(
    [
        "check_n_features_in_after_fitting",
        "check_transformer_general",
        "check_estimators_partial_fit_n_features",
    ],
    "a later series may have another length than those in training",
)


SAMPLED = {
    "check_sample_weight_equivalence_on_dense_data": "repeating a series also changes which "
    "shapelets are drawn; test_inputs.py checks the weights in the ridge"
}


def expected_failures(estimator):
    updates = hasattr(estimator, "partial_fit")
    return SAMPLED | {
        name: why for name, why in EXCEPTIONS.items() if updates or "partial" not in name
    }


@parametrize_with_checks(ESTIMATORS, expected_failed_checks=expected_failures)
def test_estimator_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize(
    ("estimator", "check"),
    [
        pair
        for estimator in ESTIMATORS
        for pair in estimator_checks_generator(estimator)
        if pair[1].func.__name__ in EXCEPTIONS
    ],
)
def test_the_exceptions_fail_for_their_stated_reason_alone(estimator, check, monkeypatch):
    def refusing_other_lengths(method):
        def guarded(self, X, *arguments, **keywords):
            if hasattr(self, "n_features_in_") and np.shape(X)[1] != self.n_features_in_:
                raise ValueError(
                    f"X has {np.shape(X)[1]} features, but {type(self).__name__} is expecting "
                    f"{self.n_features_in_} features as input"
                )
            return method(self, X, *arguments, **keywords)

        return guarded

    cls = type(estimator)
    for name in ("transform", "predict", "predict_proba", "decision_function", "partial_fit"):
        if hasattr(estimator, name):
            monkeypatch.setattr(cls, name, refusing_other_lengths(getattr(cls, name)))
    check(estimator)


def test_the_transform_in_a_pipeline(cbf):
    X, y, X_test, y_test = cbf
    transform = RandomDilatedShapeletTransform(150, random_state=0)
    pipeline = make_pipeline(transform, StandardScaler(), RidgeClassifier()).fit(X, y)
    assert pipeline.score(X_test, y_test) > 0.9
    assert_array_equal(pipeline[:-1].get_feature_names_out(), transform.get_feature_names_out())


@pytest.mark.parametrize("shape", [(30,), (30, 2)])
def test_targets_are_no_classes_to_the_transform(cbf, shape):
    X, y = cbf[0], np.random.default_rng(0).random(shape)
    transform = RandomDilatedShapeletTransform(20, random_state=0)
    make_pipeline(transform, Ridge()).fit(X, y)
    assert_array_equal(transform.transform(X), clone(transform).fit_transform(X))


def test_pandas_output(cbf):
    transform = RandomDilatedShapeletTransform(5).set_output(transform="pandas")
    assert list(transform.fit_transform(cbf[0]).columns) == list(transform.get_feature_names_out())


def test_a_grid_search_in_two_processes_equals_one_in_this(cbf):
    def scores(n_jobs):
        model, grid = RDSTClassifier(random_state=0, n_jobs=2), {"max_shapelets": [1, 100]}
        search = GridSearchCV(model, grid, cv=2, n_jobs=n_jobs, scoring="neg_log_loss")
        search.fit(cbf[0], cbf[1])
        assert search.best_params_ == {"max_shapelets": 100}
        return search.cv_results_["mean_test_score"]

    assert scores(2) == pytest.approx(scores(1))


def test_cross_validation_of_unequal_lengths(cbf):
    ragged = [x[:, : 64 - i % 3] for i, x in enumerate(cbf[0])]
    assert cross_val_score(RDSTClassifier(100, random_state=0), ragged, cbf[1], cv=2).mean() > 0.8


def test_a_clone_has_the_parameters_alone(any_model):
    copy = clone(any_model)
    assert vars(copy) == any_model.get_params()
    assert repr(copy) == f"{type(copy).__name__}(max_shapelets=150, random_state=0)"
