import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier

import shapejit
from shapejit import PooledShapeletClassifier, PooledShapeletTransform
from support import plain_profile, ridge_inputs


def fit(X, y, **settings):
    return PooledShapeletClassifier(1500, random_state=0, **settings).fit(X, y)


def test_features_are_the_statistics_of_the_distance_profiles(cbf_channels):
    X, y = cbf_channels
    model = PooledShapeletTransform(96, random_state=0).fit(X, y)
    features = model.transform(X[:1]).reshape(-1, 2)
    assert {shapelet.view for shapelet in model.shapelets_} == {"raw", "difference", "hilbert"}
    for i, shapelet in enumerate(model.shapelets_):
        profile = model.distance_profile(i, X[0])
        expected = profile.min(), (shapelet.threshold - profile).clip(0).mean()
        assert_allclose(features[i], expected, atol=1e-5)
        assert model.distance_profile(i, X[shapelet.series]).min() < 0.6 * shapelet.values.size / 11


def test_profiles_are_those_of_the_smoothed_series_at_each_stride():
    X, y = shapejit.generate_cbf(9, 400, random_state=0)
    model = PooledShapeletTransform(random_state=0).fit(X, y)
    checked = set()
    for i in range(0, model.n_shapelets_, 30):
        shapelet = model.shapelets_[i]
        if shapelet.view != "raw" or not shapelet.normalized or shapelet.padding:
            continue
        width, stride = shapelet.smoothing, shapelet.stride
        sums = np.convolve(X[0, 0] - X[0].mean(), np.ones(width))[(width - 1) // 2 :][:400]
        expected = plain_profile(shapelet, sums[None])[::stride].repeat(stride)
        # Each value is rounded to a grid of 22 steps, or a finer one.
        assert_allclose(model.distance_profile(i, X[0]), expected, atol=shapelet.length / 22)
        checked.add((width > 1, stride > 1))
    assert len(checked) == 4


def test_useless_channels_in_other_units_do_not_drown_the_useful_one(cbf):
    X, y, X_test, y_test = *cbf[:2], *shapejit.generate_cbf(450, 64, random_state=1)

    def widened(X):
        noise = np.random.default_rng(len(X)).normal(size=(len(X), 2, 64))
        return np.concatenate([1e-9 * X + 5, 1e9 * noise], axis=1)

    model = PooledShapeletClassifier(random_state=0).fit(widened(X), y)
    assert model.score(widened(X_test), y_test) > 0.9


def test_a_very_short_series_does_not_change_the_model(cbf):
    X, y, X_test, y_test = cbf
    model = fit([*X[:-1], X[-1][:, :2]], y)
    assert max(shapelet.span for shapelet in model.shapelets_) > 40
    assert model.score(X_test, y_test) > 0.9


@pytest.mark.parametrize("flat", [0, 40])
def test_three_points_are_enough(flat):
    y = np.arange(40) % 2
    X = np.where(y[:, None], [0, 1, 0], [0, -1, 0]) + np.random.default_rng(0).normal(
        0, 0.1, (40, 3)
    )
    X = np.pad(X, ((0, 0), (flat, 0)))
    assert fit(X[:20], y[:20]).score(X[20:], y[20:]) == 1


def test_the_program_fits_the_same_model(program, tmp_path):
    program("generate", "-o", tmp_path / "train.ts", "-n", 30, "--length", 40)
    program(
        "fit",
        tmp_path / "train.ts",
        "-o",
        tmp_path / "m",
        "--method",
        "pooled",
        "--max-shapelets",
        1500,
    )
    X, y = shapejit.load_dataset(tmp_path / "train.ts")
    assert_array_equal(shapejit.load(tmp_path / "m").predict_proba(X), fit(X, y).predict_proba(X))


@pytest.mark.parametrize("count", [100, 700])
@pytest.mark.parametrize("class_weight", [None, {"bell": 5}])
def test_the_solvers_agree(count, class_weight):
    X, y = shapejit.generate_cbf(count + 200, 32, random_state=1)
    X += np.random.default_rng(0).normal(scale=2, size=X.shape)
    exact, chosen = (
        fit(X[:count], y[:count], solver=s, class_weight=class_weight) for s in ("exact", "auto")
    )
    scores = [model.decision_function(X[count:]) for model in (chosen, exact)]
    # With many series it tries every second alpha.
    assert chosen.alpha_ / exact.alpha_ == pytest.approx(1, abs=0 if count == 100 else 1.7)
    assert np.mean(scores[0].argmax(axis=1) == scores[1].argmax(axis=1)) >= 0.97
    if chosen.alpha_ == exact.alpha_:
        assert_allclose(*scores, atol=0.01)
    threaded = fit(X[:count], y[:count], class_weight=class_weight, n_jobs=3)
    assert_array_equal(threaded.importance(), chosen.importance())


@pytest.mark.parametrize("class_weight", [None, "balanced"])
def test_a_thousand_series_get_the_exact_solvers_answers(class_weight):
    """With so many, the rounded solver works from a folded Gram matrix."""
    X, y = shapejit.generate_cbf(1300, 32, random_state=1)
    X += np.random.default_rng(0).normal(scale=2, size=X.shape)
    y = y == y[0]
    exact, chosen, threaded = (
        shapejit.PooledShapeletClassifier(
            random_state=0, solver=solver, class_weight=class_weight, n_jobs=n_jobs
        ).fit(X[:1000], y[:1000])
        for solver, n_jobs in [("exact", 2), ("auto", 1), ("auto", 3)]
    )
    # It tries every second alpha of the exact solver's, which are factors of √8 apart.
    assert 1 / 3 < chosen.alpha_ / exact.alpha_ < 3
    assert chosen.held_out_accuracy_ == pytest.approx(exact.held_out_accuracy_, abs=0.015)
    features = chosen.transformer_.transform(X).astype(float)
    inputs = ridge_inputs().fit(features[:1000]).transform(features)
    ridge = RidgeClassifier(chosen.alpha_, class_weight=class_weight).fit(inputs[:1000], y[:1000])
    assert_allclose(
        chosen.decision_function(X[1000:]), ridge.decision_function(inputs[1000:]), atol=0.05
    )
    assert_array_equal(threaded.decision_function(X[1000:]), chosen.decision_function(X[1000:]))
