import enum
import pickle

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier

import shapejit
from shapejit import RDSTClassifier, RDSTRegressor
from support import write_table


class Shape(enum.Enum):
    CYLINDER, BELL, FUNNEL = range(3)


PLAIN_LABELS = [
    np.array([10, 2, -1], dtype=np.int8),
    np.array([2**63 + 2, 2**63 + 1, 0], dtype=np.uint64),
    np.array([0.1, 1.5, 2.0], dtype=np.float32),
    np.array(["10", "2", "ünï $x$ =1+1"]),
    np.array(["1", "1.0", " 1"]),
    np.array(["", "a\nb", "a,b"]),
    np.array([b"\xff", b"a", b"b"]),
    np.array(["2020-01-01", "2021-01-01", "1999-01-01"], dtype="datetime64[ns]"),
    np.array(["b", "a", "c"], dtype=object),
    np.array([1, "1", 2.5], dtype=object),
]
OBJECT_LABELS = [list(Shape), [(1, 2), (1, 3), (0, 9)], ["a", 1, (2,)]]


def relabelled(y, labels):
    indices = np.unique(y, return_inverse=True)[1]
    return labels[indices] if isinstance(labels, np.ndarray) else [labels[i] for i in indices]


def fit(X, y, **settings):
    return RDSTClassifier(150, random_state=0, **settings).fit(X, y)


def typed(labels):
    return [(type(label), label) for label in labels]


@pytest.mark.parametrize("labels", PLAIN_LABELS + OBJECT_LABELS, ids=str)
@pytest.mark.parametrize("estimator", [None, RidgeClassifier()])
def test_labels_come_back_as_given(cbf, labels, estimator):
    X, y = cbf[0], relabelled(cbf[1], labels)
    model = pickle.loads(pickle.dumps(fit(X, y, estimator=estimator)))
    assert typed(model.predict(X)) == typed(y)
    assert model.score(X, y) == 1
    assert typed(model.classes_[model.predict_proba(X).argmax(axis=1)]) == typed(y)


@pytest.mark.parametrize("labels", PLAIN_LABELS, ids=str)
def test_a_model_file_keeps_the_type_of_plain_labels(cbf, labels, tmp_path):
    X, y = cbf[0], relabelled(cbf[1], labels)
    fit(X, y).save(tmp_path / "model")
    assert typed(shapejit.load(tmp_path / "model").predict(X)) == typed(y)


def test_a_model_file_keeps_other_labels_as_text(cbf, tmp_path):
    X, y = cbf[0], relabelled(cbf[1], list(Shape))
    with pytest.warns(UserWarning, match="saved as text"):
        fit(X, y).save(tmp_path / "model")
    assert shapejit.load(tmp_path / "model").predict(X).tolist() == [str(label) for label in y]


@pytest.mark.parametrize("dtype", ["category", "string", "boolean", "Int64"])
def test_pandas_labels(cbf, dtype):
    X, y = cbf[0], pd.Series(cbf[1] == cbf[1][0], index=range(100, 130)).astype(dtype)
    assert fit(X, y).predict(X).tolist() == y.tolist()


def test_score_matches_labels_that_are_the_same_number(cbf):
    X, y = cbf[0], relabelled(cbf[1], np.array([1, 2, 3]))
    model = fit(X, y.astype(str))
    assert model.score(X, [f"{label:e}" for label in y]) == model.score(X, y) == 1
    assert model.score(X, ["unseen"] * 15 + list(y[15:].astype(str))) == 0.5


def test_a_class_may_have_one_member(cbf):
    X, y = cbf[0], np.array(["alone", *cbf[1][1:]])
    assert fit(X, y).predict(X)[0] == "alone"


def test_balanced_weights_are_inverse_frequencies(cbf):
    X, y = cbf[0], np.array(["a"] * 24 + ["b"] * 6)
    balanced = fit(X, y, class_weight="balanced").decision_function(X)
    by_hand = fit(X, y, class_weight={"a": 30 / 48, "b": 30 / 12, "spare": 1})
    assert_allclose(balanced, by_hand.decision_function(X))
    assert not np.allclose(balanced, fit(X, y).decision_function(X))


@pytest.mark.parametrize("weight", ["even", {"typo": 2}, {0: "heavy"}, {0: -1}, [1, 2]])
def test_bad_class_weights(cbf, weight):
    with pytest.raises(ValueError, match="weight"):
        fit(cbf[0], np.arange(30) % 2, class_weight=weight)


@pytest.mark.parametrize(
    ("y", "message"),
    [
        (["a"] * 30, "class"),
        ([0, 1] * 14, "X has 30 series, but y has 28"),
        ([0, 1] * 14 + [np.nan, 1], r"y\[28\] is nan"),
        (["a", "b"] * 14 + ["a", None], r"y\[29\] is None"),
        (["a", "b"] * 14 + ["a", np.nan], r"y\[29\] is nan"),
        (pd.Series(["a", "b", None] * 10, dtype="string"), r"y\[2\] is <NA>"),
        (np.linspace(0, 1, 30), "RDSTRegressor"),
        (np.eye(30), r"shape is \(30, 30\)"),
        (None, "y is None"),
    ],
)
def test_bad_labels(cbf, y, message):
    with pytest.raises(ValueError, match=message):
        fit(cbf[0], y)


def test_targets_may_be_text_that_spells_numbers(cbf):
    X, targets = cbf[0], np.linspace(0, 1, 30)
    model = RDSTRegressor(20, random_state=0)
    assert_array_equal(
        model.fit(X, targets.astype(str)).predict(X), model.fit(X, targets).predict(X)
    )
    with pytest.raises(ValueError, match="y must hold numbers"):
        model.fit(X, ["low", "high"] * 15)
    with pytest.raises(ValueError, match=r"y\[0\] is inf"):
        model.fit(X, targets + np.inf)


@pytest.mark.parametrize("names", [[str(k) for k in range(12)], ["10", "9"]])
def test_numbers_in_text_give_the_programs_model(names, program, tmp_path):
    X, _ = shapejit.generate_cbf(48, 32, random_state=0)
    y = np.resize(names, len(X))
    table = write_table(tmp_path / "train.tsv", X, y)
    program(
        "fit",
        table,
        "-o",
        tmp_path / "model",
        "--method",
        "rdst",
        "--max-shapelets",
        50,
        "--seed",
        3,
    )
    theirs = shapejit.load(tmp_path / "model")
    ours = RDSTClassifier(max_shapelets=50, random_state=3).fit(X, y)
    assert ours.classes_.tolist() == sorted(names)
    assert_array_equal(ours.transformer_.transform(X), theirs.transformer_.transform(X))
    columns = [theirs.classes_.tolist().index(label) for label in ours.classes_]
    assert_allclose(ours.predict_proba(X), theirs.predict_proba(X)[:, columns], rtol=1e-12)
    assert [s.label for s in ours.shapelets_] == [y[s.series] for s in ours.shapelets_]


def test_an_error_has_its_place_and_option_as_fields(cbf):
    X, y = cbf[0].copy(), cbf[1]
    with pytest.raises(ValueError, match="alpha_similarity") as caught:
        RDSTClassifier(alpha_similarity=2).fit(X, y)
    assert (caught.value.option, caught.value.series) == ("alpha_similarity", None)
    X[7, 0, 5] = np.nan
    with pytest.raises(ValueError, match="series 7") as caught:
        RDSTClassifier().fit(X, y)
    error = pickle.loads(pickle.dumps(caught.value))
    assert (error.series, error.channel, error.point) == (7, 0, 5)
