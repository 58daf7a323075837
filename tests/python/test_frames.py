"""Frames of pandas and polars, and the formats that only Python reads."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal
from sklearn.model_selection import cross_val_score

from shapejit import PooledShapeletClassifier, PooledShapeletRegressor, generate_cbf, load_dataset

X, Y = generate_cbf(18, 32, 2, random_state=0)
IDS = [f"s{i}" for i in range(len(X))]
DAYS = pd.date_range("2026-01-01", periods=32)


def new():
    return PooledShapeletClassifier(100, random_state=0)


def panel(times=range(32)):
    index = pd.MultiIndex.from_product([IDS, times], names=["id", "time"])
    return pd.DataFrame(X.transpose(0, 2, 1).reshape(-1, 2), index, ["a", "b"])


def shuffled(frame):
    return frame.groupby(level=0, sort=False).sample(frac=1, random_state=0)


@pytest.fixture(scope="module")
def model():
    return new().fit(panel(), Y)


@pytest.mark.parametrize(
    "make",
    [
        lambda: [pd.DataFrame(x.T, DAYS, ["a", "b"])[::-1] for x in X],
        lambda: [pd.DataFrame({"b": x[1], "time": DAYS, "a": x[0]})[::-1] for x in X],
        lambda: [pl.DataFrame({"b": x[1], "time": range(32), "a": x[0]})[::-1] for x in X],
        lambda: panel().swaplevel().sort_index(level=0, sort_remaining=False),
        lambda: shuffled(panel(DAYS.to_period())),
        lambda: shuffled(panel(DAYS.tz_localize("Europe/Berlin"))),
        lambda: shuffled(panel(DAYS.strftime("%d %b %Y"))),
        lambda: shuffled(panel([f"t{i}" for i in range(32)])),
        lambda: pd.concat({"site": panel()}),
        lambda: pd.DataFrame(
            {name: [pd.Series(x[c], DAYS)[::-1] for x in X] for c, name in enumerate("ab")}
        ),
    ],
)
def test_rows_are_put_in_time_order(model, make):
    assert_array_equal(model.decision_function(make()), model.decision_function(X))


def test_y_is_matched_by_its_index(model):
    y = pd.Series(Y, IDS)
    for same in (y.sort_index(), pd.Series(np.repeat(Y, 32), panel().index), pd.Series(Y)):
        assert_array_equal(new().fit(panel(), same).predict_proba(X), model.predict_proba(X))
    assert model.score(panel(), y[::-1]) == 1
    targets = pd.Series(X.mean(axis=(1, 2)), IDS)
    assert PooledShapeletRegressor(100).fit(panel(), targets).score(panel(), targets[::-1]) > 0.9
    with pytest.raises(ValueError, match="another index"):
        new().fit(panel().loc[IDS[:12]], y[6:])
    with pytest.raises(ValueError, match="may or may not"):
        new().fit(pd.DataFrame(X[:, 0])[::-1], pd.Series(Y))


def test_columns_that_are_no_points_are_refused():
    wide = pd.DataFrame(X[:, 0]).add_prefix("t")
    with pytest.raises(ValueError, match="'species' of X is no point"):
        new().fit(wide.assign(species=1), Y)
    with pytest.raises(ValueError, match="out of order"):
        new().fit(wide[sorted(wide)], Y)
    long = panel().reset_index().assign(id=1)
    with pytest.raises(ValueError, match='layout="long"'):
        new().fit(long, np.repeat(Y, 32))


def test_a_frame_is_not_taken_by_position_where_its_labels_say_otherwise():
    wide, numbers = pd.DataFrame(X[:, 0]), np.arange(len(X)) % 3
    single = new().fit(wide, Y)
    assert single.score([pd.Series(x, DAYS)[::-1] for x in X[:, 0]], Y) == single.score(wide, Y)
    for other in (wide[sorted(wide, key=str)], wide.set_axis(DAYS[::-1], axis=1)):
        with pytest.raises(ValueError, match="out of order"):
            single.predict(other)
    with pytest.raises(ValueError, match="'32' of X is y"):
        new().fit(pd.DataFrame(np.c_[X[:, 0], numbers]), numbers)
    with pytest.raises(ValueError, match='layout="long"'):
        new().fit(pd.DataFrame(X[0].T, DAYS, ["a", "b"]), np.arange(32) % 2)


def test_clocks_and_ids_in_a_list_of_frames_are_no_channels():
    frames = [pd.DataFrame({"t": range(32), "epoch_ms": range(7, 39), "a": x[0]}) for x in X]
    assert new().fit(frames, Y).n_channels_ == 1
    with pytest.raises(ValueError, match="has a column 'id'"):
        new().fit([frame.assign(id=i) for i, frame in enumerate(frames)], Y)


def test_a_panel_is_cross_validated_as_a_list():
    frames = [rows for _, rows in panel().groupby(level=0, sort=False)]
    assert_array_equal(cross_val_score(new(), frames, Y, cv=3), cross_val_score(new(), X, Y, cv=3))


@pytest.mark.parametrize("form", ["pandas", "polars", "parquet", "feather", "excel", "csv"])
def test_tables_give_the_same_series(form, tmp_path):
    source = panel(DAYS).assign(label=np.repeat(Y, 32)).reset_index()
    if form == "polars":
        source = pl.from_pandas(source)
    elif form != "pandas":
        path = tmp_path / {"excel": "data.xlsx", "csv": "data.csv.xz"}.get(form, "data")
        getattr(source, f"to_{form}")(path, **({} if form == "feather" else {"index": False}))
        source = path
    read, y, groups = load_dataset(source, layout="long", id_column="id", return_groups=True)
    assert_array_equal(read, X)
    assert (list(y), list(groups), read.schema.time_step) == (list(Y), IDS, 86400)


def test_columns_keep_their_types():
    frame = pd.DataFrame(
        {
            "when": pd.to_timedelta([2, 0, 1], unit="ms"),
            "x": pd.array([3, 1, None], "Int64"),
            "y": ["0.3", "0.1", "0.2"],
            "label": pd.Categorical([7, 7, 7]),
        }
    )
    gap = np.timedelta64(1, "s")
    read, y = load_dataset(frame, layout="long", missing="interpolate", max_gap=gap)
    assert (read.tolist(), y.tolist()) == ([[[1, 2, 3], [0.1, 0.2, 0.3]]], ["7"])


def test_parts_of_a_file_are_named(tmp_path):
    np.savez(tmp_path / "d.npz", X=X, y=Y, person=np.arange(18) // 6, other=X[:, 0])
    read, y, groups = load_dataset(tmp_path / "d.npz", group_column="person", return_groups=True)
    assert_array_equal(read, X)
    assert (list(y), groups[7]) == (list(Y), "1")
    assert load_dataset(tmp_path / "d.npz", part="other")[0].shape == (18, 1, 32)
    with pd.ExcelWriter(tmp_path / "d.xlsx") as book:
        for c in range(2):
            sheet = pd.DataFrame(X[:, c]).assign(label=Y)
            sheet.to_excel(book, sheet_name=f"c{c}", startrow=2)
    with pytest.raises(ValueError, match="'c0', 'c1'; name one with part"):
        load_dataset(tmp_path / "d.xlsx")
    assert_array_equal(load_dataset(tmp_path / "d.xlsx", part="c1")[0], X[:, 1:])


def test_a_scan_reports_the_given_rows_of_a_faster_array():
    def recording(step):
        times = np.arange(0, 8, step)
        frame = pd.DataFrame({"time": times, "x": np.sin(times * np.where(times < 4, 10, 40))})
        return frame.assign(label=np.where(times < 4, "slow", "fast"))

    model = new().fit(*load_dataset(recording(0.02), layout="long", window=32, step=4))
    fast = load_dataset(recording(0.005), layout="long", ignore_columns="label")[0][0]
    events = model.scan(fast)
    assert [event.label for event in events] == ["slow", "fast"]
    assert (events[0].end, events[1].end) == (pytest.approx(800, abs=64), 1599)
