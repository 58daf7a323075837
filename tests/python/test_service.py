"""Rejection, costs and updates."""

import pickle

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, r2_score

import shapejit
import shapejit.aeon
from planted import planted
from shapejit import PooledShapeletClassifier, PooledShapeletRegressor
from support import people, write_table


def small(**parameters):
    return PooledShapeletClassifier(max_shapelets=256, random_state=0, **parameters)


def test_strange_series_have_small_scores(predictor, cbf):
    assert 0.3 < predictor.score_samples(cbf[2]).mean() < 0.7
    assert not predictor.score_samples(np.sin(np.arange(64) * [[1], [2]]) * 9).any()


def test_a_rejected_series_gets_a_label_of_its_own():
    X, y = planted(120, 0)
    model, X_test = small().fit(X, y), planted(30, 1)[0]
    known, plain = model.score_samples(X_test) > 0.5, model.predict(X_test).tolist()
    assert 0 < known.sum() < 30
    for labels, unknown in [
        (model.predict(X_test, reject=0.5), "unknown"),
        (model.predict(X_test, reject=0.5, unknown=-1), -1),
    ]:
        assert labels.tolist() == [p if k else unknown for p, k in zip(plain, known, strict=True)]
    assert labels.dtype.kind == "i"
    model.fit(X, np.array(["a", "unknown", "c"])[y])
    assert model.predict(X[:1] * 0, reject=0.01).tolist() == ["?"]
    with pytest.raises(ValueError, match="reject must be a share"):
        model.predict(X, reject=5)


def test_groups_keep_new_people_from_being_rejected():
    X, y, groups = people(12)
    old = groups < 6

    def rejected(**given):
        return np.mean(small().fit(X[old], y[old], **given).score_samples(X[~old]) <= 0.05)

    assert rejected(groups=groups[old]) < 0.1 < rejected()


def test_a_pruned_model_keeps_costs_and_knows_what_is_strange(cbf):
    X, y, X_test, _ = cbf
    model = small(costs={y[0]: 2}).fit(X, y)
    pruned = model.prune(X, y, 20)
    assert_array_equal(pruned.costs_, model.costs_)
    assert 0.3 < pruned.score_samples(X_test).mean() < 0.7


def test_tuned_costs_find_a_rare_class(tmp_path):
    (X, y), (X_test, y_test) = planted(900, 0), planted(600, 1)
    kept = (y != 1) | (np.arange(900) < 90)
    model = small(costs="balanced_accuracy").fit(X[kept], y[kept])
    plain = model.with_costs(None)
    assert model.costs_.argmax() == 1
    assert_array_equal(plain.costs_, 1)
    tuned, before = (balanced_accuracy_score(y_test, m.predict(X_test)) for m in (model, plain))
    assert tuned > before + 0.03
    for one in model, plain.with_costs({0: 1, 1: 4, 2: 1}):
        one.save(tmp_path / "model")
        loaded = shapejit.load(tmp_path / "model")
        assert loaded.costs == one.costs
        assert_array_equal(loaded.predict(X_test), one.predict(X_test))
    changed = np.flatnonzero(model.predict(X_test) != plain.predict(X_test))[0]
    assert model.explain(X_test[changed]).prediction == model.predict(X_test)[changed]


def test_costs_and_updates_follow_labels_whose_order_is_not_the_programs():
    (X, y), X_test = planted(300, 0), planted(60, 1)[0]
    kept = (y != 1) | (np.arange(300) < 60)
    found = []
    for names in np.array(["a", "b", "c"]), np.array(["8", "9", "10"]):
        model = small(costs="balanced_accuracy").partial_fit(X[kept], names[y[kept]])
        costs = model.costs_
        model.partial_fit(X[~kept][:9], names[y[~kept]][:9])
        order = np.searchsorted(model.classes_, names)
        found.append(np.r_[[costs, model.costs_], model.predict_proba(X_test)][:, order])
    assert_allclose(*found, atol=1e-3)


def test_a_scan_decides_by_the_costs(cbf):
    X, y, X_test, _ = cbf
    model = small().fit(X, y)
    assert len({event.label for event in model.scan(np.hstack(X_test[:9]), reject=0)}) > 1
    (event,) = model.with_costs({y[0]: 1e9}).scan(np.hstack(X_test[:9]), reject=0)
    assert event.label == y[0]
    assert event.confidence < 0.7


def test_ten_updates_do_as_well_as_a_fit_and_stay_calibrated():
    (X, y), (X_test, y_test) = planted(1100, 0), planted(900, 1)
    model, sizes = small(), []
    for rows in np.split(np.arange(1100), 11):
        model = pickle.loads(pickle.dumps(model.partial_fit(X[rows], y[rows])))
        sizes.append(len(pickle.dumps(model)))
    assert model.updatable
    accuracy = model.score(X_test, y_test)
    assert accuracy > small().fit(X, y).score(X_test, y_test) - 0.03
    assert accuracy > small().fit(X[:100], y[:100]).score(X_test, y_test) + 0.03
    assert model.predict_proba(X_test).max(1).mean() == pytest.approx(accuracy, abs=0.04)
    assert np.mean(model.score_samples(X_test) <= 0.1) == pytest.approx(0.1, abs=0.05)
    assert sizes[-1] < 1.2 * sizes[2]


@pytest.mark.parametrize("names", [[5, 10, 7], ["b", "a", "c"], ["10", "9", "1"], [1.0, 3.0, 2.0]])
def test_a_new_class_comes_in_python_or_in_the_program(names, program, tmp_path):
    X, y = shapejit.generate_cbf(150, 64, random_state=0)
    y = np.array(names)[np.unique(y, return_inverse=True)[1]]
    old, new, test = (np.arange(150) < 90) & (y != names[2]), slice(90, 120), slice(120, None)
    model = small(costs={names[0]: 2}, class_weight={names[1]: 2}).partial_fit(X[old], y[old])
    model.save(tmp_path / "old")
    more = write_table(tmp_path / "more", X[new], y[new])
    program("update", tmp_path / "old", more, "-o", tmp_path / "new")
    for updated in model.partial_fit(X[new], y[new]), shapejit.load(tmp_path / "new"):
        assert sorted(updated.classes_.tolist()) == sorted(names)
        assert updated.classes_.dtype.kind == y.dtype.kind
        assert updated.classes_[updated.costs_.argmax()] == names[0]
        assert updated.score(X[test], y[test]) > 0.9
        assert all(s.label == y[old][s.series] for s in updated.shapelets_[:40])
        assert updated.partial_fit(X[:1], y[:1]).score(X[test], y[test]) > 0.9


def test_a_model_of_three_series_learns_one_series_at_a_time(cbf):
    X, y, X_test, y_test = cbf
    model = small().partial_fit(X[:3], y[:3])
    for i in range(3, 30):
        model.partial_fit(X[i : i + 1], y[i : i + 1])
    assert model.score(X_test, y_test) > 0.9
    assert model.predict_proba(X_test).max(1).mean() > 0.7
    assert np.mean(model.score_samples(X_test) <= 0.1) < 0.15


def test_classes_may_be_listed_before_they_come(cbf):
    X, y, X_test, y_test = cbf
    model = small().partial_fit(X[y != y[0]], y[y != y[0]], classes=np.unique(y))
    assert model.predict_proba(X_test).shape == (45, 3)
    assert model.partial_fit(X[y == y[0]], y[y == y[0]]).score(X_test, y_test) > 0.9


def test_a_later_class_gets_the_cost_that_was_given_for_it():
    X, y = planted(30, 0)
    model = small(costs={0: 4, 1: 2, 2: 3}).partial_fit(X[y > 0], y[y > 0])
    assert model.partial_fit(X, y).costs_.tolist() == [4, 2, 3]


def test_a_regressor_is_updated_despite_a_wild_target():
    X = planted(500, 0)[0]
    y = np.c_[X[:, 0, :20].mean(1), X.std((1, 2))]
    model = PooledShapeletRegressor(max_shapelets=256, random_state=0).partial_fit(X[:30], y[:30])
    before = r2_score(y[400:], model.predict(X[400:]))
    y[50] = -9999
    assert model.partial_fit(X[30:400], y[30:400]).score(X[400:], y[400:]) > before + 0.1
    with pytest.raises(ValueError, match="the model has 2 for each"):
        model.partial_fit(X, y[:, 0])


def test_a_failed_update_leaves_the_model(cbf):
    X, y, X_test, _ = cbf
    model = small(updatable=True).fit(X, y)
    expected = small().fit(X, y).predict_proba(X_test)
    with pytest.raises(ValueError, match="weight"):
        model.partial_fit(X[:2], ["new", "newer"], sample_weight=[1, -1])
    assert_array_equal(model.predict_proba(X_test), expected)


def test_what_a_model_cannot_do_is_refused_by_name(models, cbf):
    X, y, _, _ = cbf
    assert not hasattr(models["pooled classifier"], "partial_fit")
    with pytest.raises(ValueError, match="updatable=True"):
        models["pooled classifier"].partial_fit(X, y)
    own = small(estimator=RidgeClassifier()).fit(X, y)
    for name, call in {
        "partial_fit": lambda: own.partial_fit(X, y),
        "score_samples": lambda: own.score_samples(X),
        "reject": lambda: own.predict(X, reject=0.1),
        "costs": lambda: small(estimator=RidgeClassifier(), costs="accuracy").fit(X, y),
        "updatable": lambda: small(estimator=RidgeClassifier(), updatable=True).fit(X, y),
    }.items():
        with pytest.raises(ValueError, match=f"{name}.* the built-in ridge"):
            call()
    with pytest.raises(ValueError, match=r"costs names \['bel'\]"):
        small(costs={"bel": 2}).fit(X, y)


def test_aeons_adapter_updates_and_scores_as_its_namesake(cbf):
    X, y, X_test, _ = cbf
    adapter = shapejit.aeon.PooledShapeletClassifier(max_shapelets=256, random_state=0)
    namesake = small()
    for model in adapter, namesake:
        model.partial_fit(X[y != y[0]], y[y != y[0]]).partial_fit(X, y)
    assert_array_equal(adapter.classes_, namesake.classes_)
    assert_array_equal(adapter.predict_proba(X_test), namesake.predict_proba(X_test))
    assert_array_equal(adapter.score_samples(X_test), namesake.score_samples(X_test))


def test_an_update_takes_series_whose_features_are_all_alike():
    random = np.random.default_rng(0)
    y = np.arange(50) % 3
    X = 5 * y[:, None] + random.normal(size=(50, 2))
    for seed in range(20):
        model = shapejit.PooledShapeletRegressor(200, random_state=seed).partial_fit(X, y)
        assert model.partial_fit(X[:, :1], y).score(X[:, :1], y) > 0.8
