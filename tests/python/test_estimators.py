import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import RidgeClassifier, RidgeClassifierCV, RidgeCV
from sklearn.metrics import log_loss
from sklearn.pipeline import make_pipeline

import shapejit
from shapejit import RDSTClassifier, RDSTEnsembleClassifier, RDSTRegressor
from support import outputs, ridge_inputs, statistics_of

# Series and shapelets: more series than features, then fewer.
SIZES = [(150, 12), (30, 100)]


@pytest.mark.parametrize("kind", ["classifier", "ensemble"])
def test_classifiers_learn(models, cbf, kind):
    model, (_, _, X, y) = models[kind], cbf
    probabilities = model.predict_proba(X)
    assert model.score(X, y) > 0.9
    assert_allclose(probabilities.sum(axis=1), 1)
    assert_array_equal(model.classes_[probabilities.argmax(axis=1)], model.predict(X))
    assert len(np.unique(probabilities)) > len(X)
    assert log_loss(y, probabilities) < 0.6


def test_the_regressor_learns(models, cbf):
    assert models["regressor"].score(cbf[2], cbf[2].mean(axis=(1, 2))) > 0.5


def test_the_ensemble_takes_channels_of_unequal_length(cbf_channels):
    X, y = cbf_channels
    ragged = [x[:, : 64 - i % 5] for i, x in enumerate(X)]
    model = RDSTEnsembleClassifier(100, random_state=0).fit(ragged[:21], y[:21])
    assert model.score(ragged[21:], y[21:]) > 0.8
    assert list(model.view_weights_) == ["raw", "difference", "periodogram"]
    assert sum(model.view_weights_.values()) == pytest.approx(1)


def alphas_near(model):
    return model.alpha_ * 8 ** np.array([0, 0.5, 1, 1.5])


def oracle_for(model, ridge, y, bound=3):
    return make_pipeline(ridge_inputs(bound), ridge).fit(model.transformed_data_, y)


@pytest.mark.parametrize(("n_series", "n_shapelets"), SIZES)
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_the_ridge_is_scikit_learns(cbf, n_series, n_shapelets, n_classes, class_weight):
    X, y = shapejit.generate_cbf(n_series, 64, random_state=3)
    y = np.minimum(np.unique(y, return_inverse=True)[1], n_classes - 1)
    y[:4] = 0
    model = RDSTClassifier(
        n_shapelets,
        save_transformed_data=True,
        class_weight=class_weight,
        random_state=0,
        solver="exact",
    ).fit(X, y)
    oracle = oracle_for(model, RidgeClassifierCV(alphas_near(model), class_weight=class_weight), y)

    assert model.alpha_ == pytest.approx(oracle[-1].alpha_)
    weights = model.importance().reshape(n_classes, -1)
    assert_allclose(weights[1] if n_classes == 2 else weights, oracle[-1].coef_, atol=1e-8)
    features = model.transformer_.transform(cbf[2])
    assert_allclose(
        model.decision_function(X), oracle.decision_function(model.transformed_data_), atol=1e-7
    )
    assert_array_equal(model.predict(cbf[2]), oracle.predict(features))


@pytest.mark.parametrize(("n_series", "n_shapelets"), SIZES)
def test_the_regressors_ridge_is_scikit_learns(cbf, n_series, n_shapelets):
    X, _ = shapejit.generate_cbf(n_series, 64, random_state=3)
    y = X.max(axis=(1, 2))
    model = RDSTRegressor(
        n_shapelets, save_transformed_data=True, random_state=0, solver="exact"
    ).fit(X, y)
    oracle = oracle_for(model, RidgeCV(alphas_near(model)), y, bound=12)
    assert model.alpha_ == pytest.approx(oracle[-1].alpha_)
    assert_allclose(model.importance().ravel(), oracle[-1].coef_, atol=1e-8)
    assert_allclose(model.predict(cbf[2]), oracle.predict(model.transformer_.transform(cbf[2])))


def test_the_classifier_samples_as_the_transform_does(models, cbf):
    found = models["classifier"].transformer_.transform(cbf[2])
    assert_array_equal(found, models["transform"].transform(cbf[2]))


def test_an_estimator_replaces_the_ridge_and_is_seeded(models, cbf):
    X, y, X_test, _ = cbf
    trees = ExtraTreesClassifier(5)
    model = RDSTClassifier(150, estimator=trees, random_state=0).fit(X, y)
    features = models["transform"].transform(X_test)
    assert_array_equal(model.predict(X_test), model.estimator_.predict(features))
    assert_array_equal(model.predict_proba(X_test), clone(model).fit(X, y).predict_proba(X_test))
    assert not hasattr(trees, "classes_")
    assert not hasattr(model, "decision_function")
    assert not hasattr(model, "alpha_")
    with pytest.raises(ValueError, match="built-in ridge"):
        model.explain(X[0])


def test_an_estimator_sees_the_labels(cbf):
    X, y, _, _ = cbf
    ridge = RidgeClassifier(alpha=1e9, class_weight={y[0]: 1000})
    model = RDSTClassifier(20, estimator=ridge, random_state=0).fit(X, y)
    assert set(model.predict(X)) == {y[0]}
    assert model.decision_function(X).shape == (30, 3)


def test_a_regressor_with_an_estimator(cbf):
    X, y = cbf[0], np.arange(30.0)
    model = RDSTRegressor(20, estimator=ExtraTreesRegressor(3), random_state=0).fit(X, y)
    assert_allclose(model.predict(X), y)


def test_a_second_fit_forgets_the_first(cbf):
    X, y, _, _ = cbf
    model = RDSTClassifier(20, estimator=RidgeClassifier(), save_transformed_data=True).fit(X, y)
    assert model.transformed_data_.shape == (30, 60)
    model.set_params(estimator=None, save_transformed_data=False).fit([X[0, :, :50], *X[1:]], y)
    for name in ("estimator_", "transformed_data_", "n_features_in_"):
        assert not hasattr(model, name)


def test_feature_names(any_model):
    names = any_model.get_feature_names_out()
    endings = statistics_of(any_model)
    assert len(set(names)) == len(endings) * any_model.n_shapelets_
    assert list(names[len(endings) : 2 * len(endings)]) == [f"shapelet1_{end}" for end in endings]


def test_an_unfitted_model_says_so(any_model, cbf, tmp_path):
    model = clone(any_model)
    assert not any(hasattr(model, name) for name in ("shapelets_", "n_shapelets_", "classes_"))
    for call in (
        lambda: outputs(model, cbf[0]),
        lambda: model.distance_profile(0, cbf[0][0]),
        lambda: model.save(tmp_path / "model"),
        model.get_feature_names_out,
    ):
        with pytest.raises(NotFittedError):
            call()
