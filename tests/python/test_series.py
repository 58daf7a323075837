import tracemalloc

import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from numpy.testing import assert_array_equal

from shapejit import RandomDilatedShapeletTransform, RDSTClassifier

# Small whole numbers, so that every numeric type holds them exactly.
X = np.random.default_rng(0).integers(0, 100, size=(6, 2, 30)).astype(np.float64)


def fitted(series):
    return RandomDilatedShapeletTransform(40, precision="float64", random_state=0).fit(series)


def features(series):
    return fitted(series).transform(series)


def unaligned(array):
    return np.frombuffer(b"\0" + array.tobytes(), offset=1).reshape(array.shape)


def object_array(array):
    return np.fromiter(array, dtype=object, count=len(array))


def long_frame(array):
    index = pd.MultiIndex.from_product([list("zyxwvu"), range(array.shape[2])])
    return pd.DataFrame(array.transpose(0, 2, 1).reshape(-1, array.shape[1]), index=index)


def nested_frame(array):
    return pd.DataFrame({c: [pd.Series(x[c]) for x in array] for c in range(array.shape[1])})


SPELLINGS = {
    "fortran": np.asfortranarray,
    "strided": lambda a: np.repeat(a, 2, axis=2)[:, :, ::2],
    "reversed": lambda a: a[::-1, :, ::-1].copy()[::-1, :, ::-1],
    "unaligned": unaligned,
    "read-only": lambda a: np.frombuffer(a.tobytes()).reshape(a.shape),
    "masked": np.ma.masked_invalid,
    "list": list,
    "tuple": tuple,
    "nested lists": np.ndarray.tolist,
    "mixed list": lambda a: [x.astype(np.float32 if i % 2 else int) for i, x in enumerate(a)],
    "object array": object_array,
    "frames": lambda a: [pd.DataFrame(x) for x in a],
    "long frame": long_frame,
    "nested frame": nested_frame,
}


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_every_layout_gives_the_same_features(spelling):
    assert_array_equal(features(SPELLINGS[spelling](X)), features(X))


@pytest.mark.parametrize("dtype", ["f2", "f4", "g", ">f8", ">f4", "i1", "u2", "i8", "O"])
def test_every_numeric_type_gives_the_same_features(dtype):
    assert_array_equal(features(X.astype(dtype)), features(X))


@pytest.mark.parametrize(
    "spell", [np.asarray, list, pd.DataFrame, lambda a: pd.DataFrame(a).astype("Int64")]
)
def test_a_table_is_one_channel(spell):
    assert_array_equal(features(spell(X[:, 0])), features(X[:, :1]))


def test_memory_mapped(tmp_path):
    np.save(tmp_path / "X.npy", X)
    assert_array_equal(features(np.load(tmp_path / "X.npy", mmap_mode="r")), features(X))


@pytest.mark.parametrize(
    ("dtype", "result"), [("f4", "f4"), ("f8", "f8"), ("i4", "f8"), ("?", "f8")]
)
def test_precision_follows_the_input(dtype, result):
    assert RandomDilatedShapeletTransform(5).fit_transform(X.astype(dtype)).dtype == result


def test_unequal_lengths():
    ragged = [x[:, : 20 + 2 * i] for i, x in enumerate(X)]
    model = fitted(ragged)
    assert_array_equal(model.transform(ragged), [model.transform(x[None])[0] for x in ragged])


@pytest.mark.parametrize("length", [29, 10])
def test_a_short_series_is_extended(length):
    model, short = fitted(X), X[:, :, :length]
    found = model.transform(short)
    extended = np.pad(short, [(0, 0), (0, 0), (0, 30 - length)], mode="edge")
    assert_array_equal(found, model.transform(extended))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize(
    "spell", [np.asarray, list, lambda a: a[:, 0], lambda a: pd.DataFrame(a[:, 0], copy=False)]
)
def test_contiguous_floats_are_not_copied(dtype, spell):
    large = np.random.default_rng(0).random((200, 1, 4_000), dtype=dtype)
    model, given = RandomDilatedShapeletTransform(2).fit(large), spell(large)
    tracemalloc.start()  # It sees NumPy's allocations.
    model.transform(given)
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < large.nbytes / 10


@pytest.mark.parametrize(("value", "cause"), [(np.nan, "NaN"), (np.inf, "inf"), (1e200, "large")])
def test_a_bad_value_is_named_with_its_place(value, cause):
    bad = X.copy()
    bad[4, 1, 17] = value
    for call in (fitted, fitted(X).transform):
        with pytest.raises(ValueError, match=cause) as error:
            call(bad)
        assert all(number in str(error.value) for number in ("4", "1", "17"))


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        (X[:0], "X is empty"),
        ([], "X is empty"),
        (X[:, :, :0], "X is empty"),
        (X[:, :0], "X is empty"),
        ([X[0], X[1, :, :0]], r"X\[1\] is empty"),
        (X[0, 0], "Reshape your data"),
        (X[None], r"not \(1, 6, 2, 30\)"),
        (X[:, :1], "channel"),
        ([X[0], X[1, :1]], "channel"),
        ([X[0], [[1, 2, 3], [1, 2]]], r"channels of X\[1\] differ in length"),
        (X.astype(complex), "Complex"),
        (X.astype(str), "must hold numbers"),
        (np.ma.masked_equal(X, X[0, 0, 0]), r"X\[0, 0, 0\] is masked"),
        (scipy.sparse.csr_array(X[:, 0]), "sparse"),
        ("train.ts", "not str"),
        (None, "not NoneType"),
    ],
)
def test_bad_input(bad, message):
    with pytest.raises(ValueError, match=message):
        fitted(X).transform(bad)


def test_a_frame_with_a_gap_or_a_text_column():
    frame = pd.DataFrame(X[:, 0]).astype("Float64")
    frame.iloc[2, 3] = pd.NA
    with pytest.raises(ValueError, match="NaN"):
        fitted(frame)
    with pytest.raises(ValueError, match=r"must hold numbers.*'walk'"):
        fitted(pd.DataFrame(X[:, 0]).assign(label="walk").set_axis(range(X.shape[-1] + 1), axis=1))


def test_a_failed_fit_leaves_the_last_model_whole(cbf):
    X_train, y, X_test, _ = cbf
    model = RDSTClassifier(30, random_state=0).fit(X_train, y)
    before = model.predict(X_test)
    with pytest.raises(ValueError, match="NaN"):
        model.fit(X_train * np.nan, np.arange(len(y)) % 2)
    assert_array_equal(model.predict(X_test), before)
