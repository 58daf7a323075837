"""What a model knows of its data, whatever container the series come in."""

import copy
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.model_selection import train_test_split

import shapejit


def log_frame(hertz=50):
    """Waves of 2 and of 8 Hz in turn, each for two seconds, beside noise."""
    seconds = np.arange(24 * hertz) / hertz
    is_fast = seconds // 2 % 2 == 1
    return pd.DataFrame(
        {
            "wave": np.sin(2 * np.pi * np.where(is_fast, 8, 2) * seconds + seconds // 2),
            "noise": np.random.default_rng(0).normal(0, 0.01, len(seconds)),
            "label": np.where(is_fast, "fast", "slow"),
        },
        index=pd.to_datetime(seconds, unit="s").rename("time"),
    )


def windows(frame, window=50):
    return shapejit.load_dataset(frame, layout="long", window=window)


@pytest.fixture(scope="module")
def model():
    X, _, y, _ = train_test_split(*windows(log_frame()), random_state=0)
    return shapejit.PooledShapeletClassifier(max_shapelets=300, random_state=0).fit(X, y)


@pytest.mark.parametrize(
    "passed",
    [
        lambda X: X,
        lambda X: X[:, ::-1],
        lambda X: X[:, [1, 0], :],
        lambda X: X[np.arange(len(X)), ...],
        lambda X: train_test_split(X, shuffle=False, train_size=20)[0],
        lambda X: X[np.arange(len(X)) < 20],
        lambda X: list(X),
        lambda X: [X[i, ::-1] for i in range(len(X))],
        lambda X: X * 1.0,
        lambda X: X.astype(np.longdouble),
        lambda X: copy.deepcopy(X),
        lambda X: pickle.loads(pickle.dumps(X)),
    ],
)
def test_channels_are_matched_by_name(model, passed):
    expected = model.predict_proba(np.asarray(windows(log_frame())[0]))
    other, _ = windows(log_frame()[["noise", "wave", "label"]])
    assert_array_equal(model.predict_proba(passed(other))[:20], expected[:20])


def test_an_array_never_keeps_names_that_may_be_wrong():
    X, _ = windows(log_frame())
    assert X[:, :, ::2].schema.time_step == pytest.approx(0.04)
    assert X[3, 1:].schema.channel_names == ["noise"]
    for moved in (X.take([1, 0], axis=1), np.roll(X, 1, axis=1), X.T, X[:, 0], X[None], X.sum(0)):
        assert getattr(moved, "schema", None) is None


def test_a_missing_channel_is_refused(model):
    other, _ = windows(log_frame().rename(columns={"noise": "spare"}))
    with pytest.raises(ValueError, match="the channel 'noise' is missing"):
        model.predict(other)


def test_saliency_has_the_channels_as_they_were_given(model):
    X, _ = windows(log_frame())
    assert_array_equal(model.saliency(X[:, ::-1]), model.saliency(X)[:, ::-1])


def test_other_rates_are_brought_to_the_models(model):
    X, y = windows(log_frame(200), 200)
    assert_array_equal(model.predict(X), y)
    assert model.saliency(X).shape == X.shape
    frames = [log_frame(200).iloc[i : i + 200] for i in range(0, 4800, 200)]
    assert_array_equal(model.predict(frames), y)
    with pytest.raises(ValueError, match=r"0\.005 s is brought to 0\.02 s"):
        model.predict(windows(log_frame(200))[0])
    with pytest.raises(ValueError, match=r"is 0\.1 s, but the model's is 0\.02 s"):
        model.predict(windows(log_frame(10), 10)[0])


def test_lengths_far_from_the_training_series_are_refused(any_model, cbf):
    apply = getattr(any_model, "predict", None) or any_model.transform
    with pytest.raises(ValueError, match="has 2 points, but the model was trained on 64"):
        apply(cbf[2][:, :, :2])


def test_the_points_of_a_wide_frame_must_be_in_order(cbf, tmp_path):
    X = pd.DataFrame(cbf[0][:, 0]).add_prefix("t")
    fitted = shapejit.PooledShapeletClassifier(max_shapelets=50).fit(X, cbf[1])
    fitted.save(tmp_path / "model")
    for model in (fitted, shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(fitted))):
        assert_array_equal(model.feature_names_in_, X.columns)
        assert_allclose(model.predict_proba(X), model.predict_proba(X.to_numpy()))
        with pytest.raises(ValueError, match="same order as in training"):
            model.predict(X[sorted(X.columns)])
    assert not hasattr(fitted.fit(X.to_numpy(), cbf[1]), "feature_names_in_")
