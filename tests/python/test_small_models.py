"""Saliency, pruning and calibration."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shapejit

CLASSIFIERS = [shapejit.RDSTClassifier, shapejit.PooledShapeletClassifier]


def planted(seed, channels=1):
    """Every second series has a sine of 20 points in its last channel."""
    random = np.random.default_rng(seed)
    X, starts = random.normal(size=(60, channels, 150)), random.integers(0, 130, 30)
    for x, start in zip(X[1::2], starts, strict=True):
        x[-1, start : start + 20] += 4 * np.sin(np.linspace(0, 2 * np.pi, 20))
    return X, np.arange(60) % 2, starts


def test_saliency_and_its_rest_add_up_to_the_score(predictor, cbf):
    X = cbf[2][:6]
    maps, rest = predictor.saliency(X, return_rest=True)
    assert maps.shape == X.shape and np.ptp(maps) > 0
    assert_allclose(maps.sum(axis=(1, 2)) + rest, [predictor.explain(x).score for x in X])
    assert_array_equal(predictor.saliency(X[:, 0]), maps[:, 0])
    ragged = predictor.saliency([X[0, 0], np.tile(X[1, 0], 2)])
    assert [m.shape for m in ragged] == [(64,), (128,)]
    assert_array_equal(ragged[0], maps[0, 0])
    assert_array_equal(pickle.loads(pickle.dumps(predictor)).set_params(n_jobs=3).saliency(X), maps)


@pytest.mark.parametrize("channels", [1, 3])
@pytest.mark.parametrize("cls", CLASSIFIERS)
def test_saliency_finds_a_planted_pattern(cls, channels):
    model = cls(3000, random_state=0).fit(*planted(0, channels)[:2])
    X, _, starts = planted(1, channels)
    maps = model.saliency(X[1::2], 1)
    peaks = np.array([np.convolve(m[-1], np.ones(11), "same").argmax() for m in maps])
    assert np.mean((peaks >= starts) & (peaks < starts + 20)) >= 0.9
    assert maps.max(axis=2).mean(axis=0).argmax() == channels - 1
    assert_allclose(model.saliency(X[1::2], 0), -maps, atol=1e-3 * maps.max())
    shares = model.channel_importance(X)
    assert shares.sum() == pytest.approx(1) and shares[-1] > 0.5


@pytest.mark.parametrize("cls", CLASSIFIERS)
def test_channel_importance_is_the_change_when_a_channel_is_swapped(cls):
    X, y, _ = planted(0, 8)
    model, pair = cls(1000, random_state=0).fit(X, y), X[:2]
    changes = []
    for channel in range(8):
        mixed = pair.copy()
        mixed[:, channel] = pair[::-1, channel]
        changes.append(
            ((model.decision_function(mixed) - model.decision_function(pair)) ** 2).sum()
        )
    assert_allclose(model.channel_importance(pair), changes / np.sum(changes), rtol=1e-6)


@pytest.mark.parametrize("name", ["classifier", "pooled classifier"])
def test_an_explanation_is_split_by_feature(models, cbf, name):
    model, x = models[name], cbf[2][0]
    explained = model.explain(x, None, "funnel")
    assert explained.prediction == "funnel"
    assert explained.score == pytest.approx(model.decision_function([x])[0, 2])
    features = model.transformer_.transform(cbf[0]).reshape(30, model.n_shapelets_, -1)
    for part in explained.contributions:
        assert sum(part.by_feature.values()) == pytest.approx(part.score)
        if (
            part.by_feature["distance"] / part.score
            > sum(abs(v / part.score) for v in part.by_feature.values()) / 2
        ):
            is_near = part.distance < features[:, part.shapelet, 0].mean()
            assert part.cause == ("presence" if is_near else "absence")
    assert ("position" in {part.cause for part in explained.contributions}) == (
        name == "classifier"
    )


@pytest.mark.parametrize("cls", CLASSIFIERS)
def test_a_pruned_model_is_an_ordinary_one(cls, cbf, tmp_path):
    X, y, X_test, y_test = cbf
    full = cls(1500, random_state=0).fit(X, y)
    before = full.predict_proba(X_test)
    small = full.prune(X, y, 15)
    assert (type(small), small.n_shapelets_) == (cls, 15)
    assert small.score(X_test, y_test) >= full.score(X_test, y_test) - 0.07
    assert abs(small.predict_proba(X_test).max(axis=1).mean() - small.score(X_test, y_test)) < 0.12
    assert_array_equal(full.predict_proba(X_test), before)
    all_features = {tuple(column) for column in full.transformer_.transform(X).T}
    assert all(tuple(column) in all_features for column in small.transformer_.transform(X).T)
    small.save(tmp_path / "model")
    assert_array_equal(shapejit.load(tmp_path / "model").saliency(X), small.saliency(X))
    assert small.prune(X, y, 99).n_shapelets_ == 15
    with pytest.raises(ValueError, match="not one of the classes"):
        full.prune(X, np.where(y == "bell", "horn", y), 5)


def test_a_regressor_is_pruned_and_so_is_a_model_with_most_shapelets_kept(cbf):
    X, X_test = cbf[0], cbf[2]
    full = shapejit.RDSTRegressor(500, random_state=0).fit(X, X.mean(axis=(1, 2)))
    for count in (20, 450):
        small = full.prune(X, X.mean(axis=(1, 2)), count)
        assert small.n_shapelets_ == count
        assert small.score(X_test, full.predict(X_test)) > 0.8


def test_a_model_of_several_members_is_pruned_to_one_that_can_be_exported(cbf, tmp_path):
    X, y, X_test, _ = cbf
    full = shapejit.RDSTEnsembleClassifier(400, random_state=3, n_jobs=2).fit(X, y)
    small = full.with_costs({"bell": 1.1}).prune(X, y, 20)
    assert (type(small), small.n_shapelets_, small.n_jobs) == (shapejit.RDSTClassifier, 20, 2)
    assert small.score(X_test, full.predict(X_test)) > 0.85
    assert small.costs_[0] == 1.1 and small.score_samples(100 * X).max() == 0
    small.export(tmp_path / "model.c")


def test_the_ensemble_is_as_confident_as_it_is_right(tmp_path):
    X, y = shapejit.generate_cbf(900, 48, random_state=0)
    X += np.random.default_rng(0).normal(scale=2, size=X.shape)
    shapejit.RDSTEnsembleClassifier(500, random_state=0).fit(X[:200], y[:200]).save(tmp_path / "m")
    model = shapejit.load(tmp_path / "m")
    assert model.predict_proba(X[200:]).max(axis=1).mean() == pytest.approx(
        model.score(X[200:], y[200:]), abs=0.06
    )
