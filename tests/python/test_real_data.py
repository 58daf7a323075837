"""Fits on series that are not independent, or not tame."""

import numpy as np
import pandas as pd
import pytest
import sklearn
from numpy.testing import assert_allclose, assert_array_equal
from scipy.signal import lfilter
from sklearn.linear_model import Ridge
from sklearn.model_selection import GroupKFold, cross_val_score, cross_validate
from sklearn.pipeline import make_pipeline

import shapejit
from shapejit import PooledShapeletClassifier, PooledShapeletRegressor, RDSTClassifier
from support import people, planted, ridge_inputs

METHODS = pytest.mark.parametrize("kind", [PooledShapeletClassifier, RDSTClassifier])
TEST = planted(1500, 2)


def small(kind=PooledShapeletClassifier, shapelets=256, **options):
    return kind(shapelets, random_state=0, n_jobs=1, **options)


def figures(model, X, y):
    """The accuracy and the mean confidence."""
    chances = model.predict_proba(X)
    return np.array([np.mean(model.classes_[chances.argmax(1)] == y), chances.max(1).mean()])


def windows(rows, seed, step):
    random = np.random.default_rng(seed)
    colours = np.resize([0.1, 0.45, 0.8], rows // 400)
    parts = [lfilter([(1 - a * a) ** 0.5], [1, -a], random.normal(size=400)) for a in colours]
    log, starts = np.hstack(parts), random.permutation(np.arange(0, rows - 63, step))
    return np.stack([log[s : s + 64] for s in starts]), (starts + 32) // 400 % 3


def with_value(X, rows, value):
    changed = X.copy()
    changed[rows, 0, np.asarray(rows) % X.shape[2]] = value
    return changed


@METHODS
@pytest.mark.parametrize("solver", ["auto", "iterative"])
@pytest.mark.parametrize("noise", [0, 0.01])
def test_copies_in_any_order_change_little(kind, solver, noise):
    X, y = planted(500, 1)
    # Other shapelets are drawn, and with fewer that alone moves the accuracy by 0.03.
    once = small(kind, 1024, solver=solver).fit(X, y)
    random = np.random.default_rng(0)
    rows = random.permutation(1000) % 500
    copies = X[rows] + noise * random.normal(size=X[rows].shape)
    twice = small(kind, 1024, solver=solver).fit(copies, y[rows])
    assert_allclose(figures(twice, *TEST), figures(once, *TEST), atol=0.04)
    assert twice.held_out_accuracy_ == pytest.approx(twice.score(*TEST), abs=0.05)


@METHODS
def test_only_the_ratios_of_the_weights_matter(kind):
    X, y = planted(120, 1)
    weights = np.random.default_rng(0).uniform(0.5, 2, len(y))
    expected = small(kind).fit(X, y, weights).predict_proba(TEST[0])
    for factor in (1e-9, 1e4):
        found = small(kind).fit(X, y, factor * weights).predict_proba(TEST[0])
        assert_allclose(found, expected, atol=1e-4)


@METHODS
@pytest.mark.parametrize("seed", range(3))
def test_units_and_offsets_change_nothing(kind, seed):
    # Whole numbers and powers of two, so that no rounding moves a threshold.
    random = np.random.default_rng(seed)
    (X, y), Z = windows(4800, seed, 16), windows(2400, 9, 64)[0]
    X, Z = np.round(64 * X), np.round(64 * np.vstack([Z, Z + 5, 3 * Z]))
    X[3, 7] = Z[5, 9] = -9999
    unit, offset = 2.0 ** random.integers(-40, 40), float(random.integers(-5000, 5000))
    expected = small(kind).fit(X, y)
    found = small(kind).fit(unit * (X + offset), y)
    assert found.held_out_accuracy_ == pytest.approx(expected.held_out_accuracy_, abs=0.005)
    assert_allclose(found.predict_proba(unit * (Z + offset)), expected.predict_proba(Z), atol=0.02)


@METHODS
@pytest.mark.parametrize("seed", range(2))
def test_the_order_of_the_series_changes_little(kind, seed):
    (X, y), test = windows(9600, 1, 16), windows(48_000, 2, 64)
    order = np.random.default_rng(seed).permutation(len(y))
    expected, found = small(kind, 1024).fit(X, y), small(kind, 1024).fit(X[order], y[order])
    assert_allclose(figures(found, *test), figures(expected, *test), atol=0.04)
    assert found.held_out_accuracy_ == pytest.approx(expected.held_out_accuracy_, abs=0.04)


@pytest.mark.parametrize("step", [16, 3])
def test_overlapping_windows_do_not_make_it_overconfident(step):
    test = windows(48_000, 2, 64)
    apart, (accuracy, confidence) = (
        np.mean([figures(small().fit(*windows(9600, seed, s)), *test) for seed in (1, 3, 4, 5)], 0)
        for s in (64, step)
    )
    assert accuracy > apart[0] - 0.015
    assert confidence == pytest.approx(accuracy, abs=0.06)


@METHODS
@pytest.mark.parametrize("solver", ["auto", "exact", "iterative"])
def test_the_held_out_accuracy_is_that_of_new_groups(kind, solver):
    X, y, groups = people(10)
    model = small(kind, solver=solver)
    new_people = cross_val_score(model, X, y, groups=groups, cv=GroupKFold(5)).mean()
    assert model.fit(X, y).held_out_accuracy_ > new_people + 0.12
    assert model.fit(X, y, groups=groups).held_out_accuracy_ == pytest.approx(new_people, abs=0.06)


def test_groups_are_matched_by_index():
    X, y, groups = people(4)
    frame = pd.DataFrame(X[:, 0], index=1000 + np.arange(len(y)))
    shuffled = pd.Series(groups, frame.index).sample(frac=1, random_state=0)
    expected = small().fit(frame, y, groups=groups).held_out_accuracy_
    assert small().fit(frame, y, groups=shuffled).held_out_accuracy_ == expected


def test_groups_are_routed_and_checked():
    X, y, groups = people(4)
    with sklearn.config_context(enable_metadata_routing=True):
        model = small().set_fit_request(groups=True)
        options = {"return_estimator": True, "return_indices": True}
        found = cross_validate(model, X, y, cv=GroupKFold(2), params={"groups": groups}, **options)
    train = found["indices"]["train"][0]
    expected = small().fit(X[train], y[train], groups=groups[train].astype(str))
    assert found["estimator"][0].held_out_accuracy_ == expected.held_out_accuracy_

    with pytest.raises(ValueError, match=r"groups must have the shape \(240,\)"):
        small().fit(X, y, groups=groups[1:])
    with pytest.raises(ValueError, match=r"groups\[0\] is nan"):
        small().fit(X, y, groups=np.where(groups, groups, np.nan))
    with pytest.warns(UserWarning, match="no group can be left out"):
        small().fit(X, y, groups=y)


@METHODS
def test_no_single_value_decides(kind):
    (X, y), (Z, truth) = planted(300, 1), TEST
    model = small(kind).fit(X, y)
    clean = model.score(Z, truth)
    for value in (5, 30, -9999):
        assert model.score(with_value(Z, range(len(Z)), value), truth) > clean - 0.06
    assert model.fit(with_value(X, [7], 1e6), y).score(Z, truth) > clean - 0.02


def test_rdsts_features_are_those_of_the_values_as_they_are():
    X, y = planted(60, 1)
    X = with_value(X, [7], 1e6)
    expected = small(shapejit.RandomDilatedShapeletTransform).fit(X, y).transform(X)
    assert_array_equal(small(RDSTClassifier).fit(X, y).transformer_.transform(X), expected)


def test_a_series_of_error_codes_does_not_set_the_scale():
    random = np.random.default_rng(0)
    y = np.arange(400) % 2
    X = random.normal(size=(400, 1, 40)) + y[:, None, None]
    X[0] = -9999
    assert small().fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.95


@pytest.mark.parametrize(
    ("kind", "share"),
    [(PooledShapeletClassifier, 2), (PooledShapeletClassifier, 20), (RDSTClassifier, 2)],
)
def test_a_class_that_spikes_define_is_learned(kind, share):
    random = np.random.default_rng(0)
    y = np.r_[np.arange(200) % share == 0, np.arange(200) % 2 == 0]
    X = random.normal(size=(400, 1, 41))
    X[y, 0, random.integers(0, 41, y.sum())] = random.lognormal(4, 0.5, y.sum())
    assert small(kind, 10_000).fit(X[:200], y[:200]).score(X[200:], y[200:]) > 0.97


@METHODS
def test_data_far_outside_the_training_range_gets_low_confidence(kind, tmp_path):
    small(kind).fit(*planted(300, 1)).save(tmp_path / "model.sjm")
    model, (Z, truth) = shapejit.load(tmp_path / "model.sjm"), TEST
    assert figures(model, Z, truth)[1] > 0.8
    for far in (Z + 10, Z - 1e9, 20 * Z):
        assert figures(model, far, truth)[1] < 0.4
        assert_array_equal(model.predict(far), model.predict_proba(far).argmax(1))
    explanation = model.explain(Z[0] + 2)
    parts = (
        explanation.baseline
        + explanation.remainder
        + sum(part.score for part in explanation.contributions)
    )
    assert parts == pytest.approx(model.decision_function(Z[:1] + 2).max())


@METHODS
def test_saliency_adds_up_on_wild_and_far_series(kind):
    model, Z = small(kind).fit(*planted(150, 1)), TEST[0][:12]
    Z = np.vstack([with_value(Z, range(12), -9999), Z + 2, 5 * Z])
    maps, rests = model.saliency(Z, return_rest=True)
    assert_allclose(np.sum(maps, axis=(1, 2)) + rests, model.decision_function(Z).max(1))


@pytest.mark.parametrize("solver", ["auto", "iterative"])
def test_regression_withstands_heavy_tails(solver):
    random = np.random.default_rng(1)
    X, height = random.normal(size=(1500, 40)), random.uniform(0, 3, 1500)
    X[:, 10:22] += 2 * height[:, None] * np.hanning(12)
    noisy = height + 0.3 * random.standard_t(1.2, 1500)
    model = small(PooledShapeletRegressor, solver=solver).fit(X[:500], noisy[:500])
    assert np.sqrt(np.mean((model.predict(X[500:]) - height[500:]) ** 2)) < 0.4


@pytest.mark.parametrize("solver", ["auto", "exact", "iterative"])
def test_regression_follows_far_series_further_than_a_classifiers_bound_would(solver):
    random = np.random.default_rng(0)
    size = np.hstack([random.uniform(1, 2, 500), random.uniform(3.5, 4, 100)])
    X = size[:, None] * random.normal(size=(600, 48))
    model = small(PooledShapeletRegressor, solver=solver).fit(X[:500], size[:500])
    features = model.transformer_.transform(X).astype(float)
    wide, narrow = (
        make_pipeline(ridge_inputs(bound), Ridge(model.alpha_))
        .fit(features[:500], size[:500])
        .predict(features[500:])
        for bound in (12, 3)
    )
    assert_allclose(model.predict(X[500:]), wide, atol=0.05)
    assert wide.mean() > narrow.mean() + 0.15


def test_rare_heavy_classes_are_fitted_alike_by_both_solvers():
    (X, y), test = planted(3300, 1, 5), planted(1500, 2, 5)
    kept = (y < 3) | (np.arange(len(y)) < 10)
    exact, iterative = (
        figures(small(class_weight="balanced", solver=solver).fit(X[kept], y[kept]), *test)
        for solver in ("exact", "iterative")
    )
    assert_allclose(iterative, exact, atol=0.05)


def test_waves_without_noise_are_still_told_apart_with_confidence():
    y = np.arange(300) % 3
    phases = np.random.default_rng(0).uniform(0, 7, (300, 1))
    X = np.sin(np.arange(100) * (0.2 + 0.1 * y[:, None]) + phases)
    model = small().fit(X[:150], y[:150])
    assert min(model.held_out_accuracy_, *figures(model, X[150:], y[150:])) > 0.8
