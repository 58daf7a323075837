import pickle

import matplotlib.pyplot as plt
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import shapejit
from shapejit import PooledShapeletClassifier, StackedShapeletClassifier, StackedShapeletRegressor


@pytest.fixture(scope="module")
def cbf():
    X, y = shapejit.generate_cbf(260, 64, 2, random_state=0)
    model = StackedShapeletClassifier(512, random_state=0).fit(X[:60], y[:60])
    return model, X[60:], y[60:]


def sounds(count, seed):
    """Two bursts of noise, of which the first is the lower or the higher one."""
    random, X = np.random.default_rng(seed), []
    for i in range(count):
        noise = random.normal(size=(2, random.integers(500, 700)))
        low, high = noise[0, 1:] + noise[0, :-1], noise[1, 1:] - noise[1, :-1]
        X.append(np.concatenate([low, high] if i % 2 else [high, low])[None])
    return X, np.arange(count) % 2


def test_it_opens_as_it_was_saved(cbf, tmp_path):
    model, X, y = cbf
    assert model.score(X, y) > 0.97
    assert sum(model.member_weights_.values()) == pytest.approx(1)
    model.save(tmp_path / "model")
    for copy in (shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
        assert type(copy) is StackedShapeletClassifier
        assert copy.get_params() == model.get_params()
        assert (copy.member_weights_, copy.held_out_accuracy_) == (
            model.member_weights_,
            model.held_out_accuracy_,
        )
        assert_array_equal(copy.predict_proba(X), model.predict_proba(X))
    with pytest.raises(ValueError, match="stacked classifier"):
        PooledShapeletClassifier.load(tmp_path / "model")


def test_it_explains_itself(cbf, tmp_path):
    model, X, y = cbf
    assert model.importance().shape == (3, model.n_shapelets_, 2)
    maps, rest = model.saliency(X[:4], return_rest=True)
    assert_allclose(maps.sum(axis=(1, 2)) + rest, model.decision_function(X[:4]).max(axis=1))
    model.report(X[:30], y[:30], tmp_path / "report.html")
    assert "Shapelet" in (tmp_path / "report.html").read_text()


def test_pruning_gives_a_pooled_model_that_imitates_it(cbf, tmp_path):
    model, X, y = cbf
    with pytest.raises(ValueError, match="prune"):
        model.export(tmp_path / "model.c")
    small = model.prune(X[:100], y[:100], 40)
    assert (type(small), small.n_shapelets_) == (PooledShapeletClassifier, 40)
    assert np.mean(small.predict(X[100:]) == model.predict(X[100:])) > 0.95
    small.export(tmp_path / "model.c")
    small.save(tmp_path / "small")
    assert type(shapejit.load(tmp_path / "small")) is PooledShapeletClassifier


def test_it_rejects_and_weighs_but_is_not_updated(cbf):
    model, X, y = cbf
    assert set(model.predict(np.zeros_like(X[:2]), reject=0.05)) == {"unknown"}
    assert np.mean(model.with_costs({"bell": 1e9}).predict(X) == "bell") > 0.9
    assert not hasattr(model, "partial_fit")
    for new in (StackedShapeletClassifier(), shapejit.aeon.StackedShapeletClassifier()):
        with pytest.raises(ValueError, match="trees"):
            new.partial_fit(X, y)


def test_its_probabilities_are_calibrated():
    X, y = shapejit.generate_cbf(1300, 32, random_state=1)
    X = X + np.random.default_rng(0).normal(scale=3 * X.std(), size=X.shape) * 0.5
    model = StackedShapeletClassifier(256, random_state=0).fit(X[:300], y[:300])
    accuracy = model.score(X[300:], y[300:])
    assert accuracy < 0.9
    assert model.predict_proba(X[300:]).max(axis=1).mean() == pytest.approx(accuracy, abs=0.05)
    assert model.held_out_accuracy_ == pytest.approx(accuracy, abs=0.06)


def test_only_long_oscillating_series_get_a_spectrogram():
    X, y = sounds(20, 0)
    model = StackedShapeletClassifier(256, random_state=0).fit(X, y)
    assert "spectrogram" in model.member_weights_
    assert model.score(*sounds(20, 1)) == 1
    last = model.shapelets_[-1]
    assert (last.view, last.bands, last.step) == ("spectrogram", 16, 32)
    assert [one.shape for one in model.saliency(X[:2])] == [x.shape for x in X[:2]]
    figure = shapejit.plot.distance_profile(model, -1, X[0])
    assert f"band {last.channels[0]}" in figure.axes[0].get_title(loc="left")
    plt.close(figure)
    smooth = StackedShapeletClassifier(64, random_state=0).fit(
        [x.cumsum(1).cumsum(1) for x in X], y
    )
    assert "spectrogram" not in {shapelet.view for shapelet in smooth.shapelets_}


def test_weights_follow_what_holds_for_new_groups():
    """Each person has a waveform of their own, and one class. Only a weak fact tells it."""
    random = np.random.default_rng(0)
    people = np.arange(240) // 6
    y = people % 2
    waves = random.normal(size=(40, 32))[people] + 0.3 * random.normal(size=(240, 32))
    facts = np.repeat((y + 0.4 * random.normal(size=240))[:, None], 32, axis=1)
    model = StackedShapeletClassifier(256, random_state=0)
    X = np.stack([waves, facts], axis=1)
    assert model.fit(X, y).held_out_accuracy_ == 1
    model.fit(X, y, groups=people)
    assert 0.75 < model.held_out_accuracy_ < 0.95
    assert model.member_weights_["trees"] > 0.5


def test_it_regresses_several_targets():
    X = np.random.default_rng(0).normal(size=(200, 24))
    y = np.column_stack([X[:, :12].mean(axis=1), 100 * X.std(axis=1)])
    model = StackedShapeletRegressor(256, random_state=0).fit(X[:150], y[:150])
    assert model.score(X[150:], y[150:]) > 0.8


@pytest.mark.parametrize("unit", [2.0**-300, 2.0**300])
def test_saliency_follows_the_unit_of_the_targets(unit):
    X = np.random.default_rng(0).normal(size=(40, 24))
    usual, scaled = (
        StackedShapeletRegressor(64, random_state=0).fit(X, own * X.std(axis=1)).saliency(X[:2])
        for own in (1, unit)
    )
    assert_allclose(scaled / unit, usual, atol=1e-3 * np.abs(usual).max())
