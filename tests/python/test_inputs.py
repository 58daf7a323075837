"""Series and labels as people have them."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.exceptions import DataConversionWarning
from sklearn.linear_model import LogisticRegression, RidgeClassifier
from sklearn.neighbors import KNeighborsClassifier

import shapejit
from shapejit import PooledShapeletClassifier, RandomDilatedShapeletTransform, RDSTClassifier
from support import ridge_inputs

SMALL = {"max_shapelets": 100, "random_state": 0}
NAMES = ["force", "speed", "heat"]


def long_form(X):
    index = pd.MultiIndex.from_product([100 + np.arange(len(X)), range(X.shape[2])])
    return pd.DataFrame(X.transpose(0, 2, 1).reshape(-1, X.shape[1]), index, NAMES)


def test_frames_are_matched_by_name_and_time(cbf_channels, tmp_path):
    X, y = cbf_channels
    RandomDilatedShapeletTransform(**SMALL).fit(long_form(X), y).save(tmp_path / "model")
    model = shapejit.load(tmp_path / "model")
    mixed = long_form(X)[NAMES[::-1]].groupby(level=0).sample(frac=1, random_state=0)
    frames = [pd.DataFrame(x.T, columns=NAMES)[NAMES[::-1]] for x in X]
    for same in (mixed, frames, [pd.DataFrame(x).add_prefix("t") for x in X]):
        assert_array_equal(model.transform(same), model.transform(X))
    with pytest.raises(ValueError, match=r"the model has .*force"):
        model.transform(long_form(X).set_axis(["speed", "force", "other"], axis=1))
    assert list(model.set_output(transform="pandas").transform(mixed).index) == list(
        range(100, 130)
    )


def test_nan_is_padding_at_the_end_and_a_gap_inside(cbf, models):
    X, y = cbf[:2]
    padded = np.pad(X, ((0, 0), (0, 0), (0, 3)), constant_values=np.nan)
    assert_array_equal(models["transform"].transform(padded), models["transform"].transform(X))
    filled = X.copy()
    padded[2, 0, 5], filled[2, 0, 5] = np.nan, (X[2, 0, 4] + X[2, 0, 6]) / 2
    with pytest.raises(ValueError, match="series 2, channel 0, point 5"):
        RDSTClassifier(**SMALL).fit(padded, y)
    model = RDSTClassifier(**SMALL, missing="interpolate").fit(padded, y)
    assert_allclose(
        model.predict_proba(padded),
        RDSTClassifier(**SMALL).fit(filled, y).predict_proba(filled),
        atol=1e-5,
    )


def test_sample_weights_weigh_the_ridge(cbf):
    X, y = cbf[:2]
    weights = np.random.default_rng(0).integers(0, 4, len(y))
    model = RDSTClassifier(**SMALL, solver="exact").fit(X, y, sample_weight=weights)
    features = ridge_inputs().fit_transform(model.transformer_.transform(X))
    ridge = RidgeClassifier(model.alpha_).fit(features.repeat(weights, 0), y.repeat(weights))
    assert_allclose(model.decision_function(X), ridge.decision_function(features), atol=1e-8)
    with pytest.raises(ValueError, match="the weight of series 0 is -1"):
        model.fit(X, y, sample_weight=-np.ones(len(y)))


def test_an_estimator_gets_the_class_weights(cbf):
    X, y = cbf[:2]
    settings = SMALL | {"class_weight": {"bell": 1e4}}
    model = RDSTClassifier(**settings, estimator=LogisticRegression(C=1e-12)).fit(X, y)
    assert set(model.predict(X)) == {"bell"}
    with pytest.raises(ValueError, match="class_weight would have no effect"):
        RDSTClassifier(**settings, estimator=KNeighborsClassifier()).fit(X, y)
    with pytest.warns(DataConversionWarning) as caught:
        RDSTClassifier(**SMALL).fit(X, y[:, np.newaxis])
    assert [warning.filename for warning in caught] == [__file__]


def test_several_targets(cbf, tmp_path):
    X = cbf[0]
    targets = np.c_[X.mean(axis=(1, 2)), X[:, 0, :32].mean(axis=1)]
    shapejit.RDSTRegressor(**SMALL).fit(X, targets).save(tmp_path / "model")
    model = shapejit.load(tmp_path / "model")
    assert model.score(X, targets) > 0.9
    assert model.explain(X[0], label=1).score == pytest.approx(model.predict(X)[0, 1])


def test_likely_mistakes_get_a_message(cbf_channels):
    X, y = cbf_channels
    with pytest.raises(ValueError, match="axis order"):
        RDSTClassifier(**SMALL).fit(X.transpose(0, 2, 1), y)
    many = shapejit.load_dataset(X[:, :, :36].reshape(len(X), 27, 4), layout="rows")[0]
    assert PooledShapeletClassifier(**SMALL).fit(many, y).n_channels_ == 27
    with pytest.raises(ValueError, match="dates"):
        shapejit.RDSTRegressor(**SMALL).fit(X, pd.date_range("2026", periods=30))


def test_text_labels_of_any_type(cbf, tmp_path):
    X, numbers = cbf[0], np.tile([1, 2, 3], 10)
    model = RDSTClassifier(**SMALL).fit(X, pd.Series(numbers.astype(str)))
    assert model.score(X, numbers) == 1
    if hasattr(np.dtypes, "StringDType"):
        model.fit(X, cbf[1].astype(np.dtypes.StringDType())).save(tmp_path / "model")
        assert shapejit.load(tmp_path / "model").score(X, cbf[1]) == 1


@pytest.mark.parametrize("dtype", ["<f8", ">f4", "<i2"])
@pytest.mark.parametrize("order", "CF")
def test_npy_files_with_labels(cbf_channels, tmp_path, dtype, order):
    X, y = cbf_channels
    np.save(tmp_path / "X", X := X.astype(dtype, order))
    np.save(tmp_path / "y", y)
    read = shapejit.load_dataset(tmp_path / "X.npy", labels=tmp_path / "y.npy")
    assert_array_equal(read[0], X)
    assert_array_equal(read[1], y)


def test_from_a_frame_to_events(program, tmp_path):
    path = tmp_path / "log.csv"
    program("generate", "--log", "-o", path, "-n", 64, "--length", 32, "--channels", 2)
    frame = pd.read_csv(path, parse_dates=["time"], index_col="time")
    reading = {"layout": "long", "window": 64, "step": 8}
    X, y = shapejit.load_dataset(frame, **reading)
    assert_array_equal(X, shapejit.load_dataset(path, **reading)[0])
    model = PooledShapeletClassifier(600, random_state=0).fit(X[:-5], y[:-5])
    events = model.scan(frame[["sensor2", "sensor1"]])
    assert [event.label for event in events] == list(
        frame.label[frame.label != frame.label.shift()]
    )
    model.save(tmp_path / "model")
    lines = [f"{e.start},{e.end},{e.label},{e.confidence:.4f}" for e in events]
    assert program("scan", tmp_path / "model", path).splitlines()[1:] == lines
    in_rows = model.scan(frame[["sensor1", "sensor2"]].to_numpy().T)
    assert [str(frame.index[event.end]) for event in in_rows] == [event.end for event in events]

    both = pd.concat([frame.assign(unit="a"), frame.assign(unit="b")]).sort_index()
    assert [e[:4] for e in model.scan(both, id_column="unit") if e.id == "b"] == events
    groups = shapejit.load_dataset(both, **reading, id_column="unit", return_groups=True)[2]
    assert list(groups) == ["a"] * len(y) + ["b"] * len(y)
