import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from shapejit import RandomDilatedShapeletTransform, RDSTClassifier
from support import plain_profile, statistics_of


def test_a_shapelet_is_the_window_that_it_says_it_came_from(cbf_channels):
    X, y = cbf_channels
    model = RandomDilatedShapeletTransform(60, [5, 9], max_channels=2, random_state=0).fit(X, y)
    assert model.n_channels_ == 3
    for shapelet in model.shapelets_:
        points = slice(shapelet.start, shapelet.start + shapelet.span, shapelet.dilation)
        window = X[shapelet.series, shapelet.channels, points]
        if shapelet.normalized:
            window = (window - window.mean(axis=1)[:, None]) / window.std(axis=1)[:, None]
        assert_allclose(shapelet.values, window, atol=1e-12)
        assert shapelet.label == y[shapelet.series]


def test_shapelets_are_a_sequence(any_model):
    shapelets, n = any_model.shapelets_, any_model.n_shapelets_
    assert len(list(shapelets)) == n
    assert shapelets[-1].threshold == shapelets[np.int64(n - 1)].threshold
    assert [s.threshold for s in shapelets[1:3]] == [shapelets[i].threshold for i in (1, 2)]
    with pytest.raises(IndexError, match=f"no shapelet {n}"):
        any_model.distance_profile(n, np.zeros(64))


def test_features_summarize_the_distance_profile(models, cbf):
    model, x = models["transform"], cbf[2][0]
    features = model.transform([x]).reshape(-1, 3)
    for i, shapelet in enumerate(model.shapelets_):
        profile = model.distance_profile(i, x[0])
        assert_allclose(profile, plain_profile(shapelet, x), atol=1e-9)
        summary = profile.min(), profile.argmin(), np.sum(profile < shapelet.threshold)
        assert_array_equal(features[i], summary)


def test_the_ensembles_shapelets_see_their_own_view(models, cbf):
    model, x = models["ensemble"], cbf[2][0]
    views = [shapelet.view for shapelet in model.shapelets_]
    assert list(dict.fromkeys(views)) == ["raw", "difference", "periodogram"]
    index = views.index("difference")
    expected = plain_profile(model.shapelets_[index], np.diff(x))
    assert_allclose(model.distance_profile(index, x), expected, atol=1e-9)


def test_an_explanation_adds_up_and_says_where_shapelets_matched(predictor, cbf):
    x = cbf[2][0]
    full, short = predictor.explain(x, top=None), predictor.explain(x, top=4)
    predicted = predictor.predict([x])[0]
    assert full.prediction == (
        pytest.approx(predicted) if isinstance(predicted, float) else predicted
    )
    assert sorted(part.shapelet for part in full.contributions) == [*range(predictor.n_shapelets_)]
    assert full.baseline + sum(part.score for part in full.contributions) == pytest.approx(
        full.score
    )
    assert short.contributions == full.contributions[:4]
    assert short.remainder == pytest.approx(sum(part.score for part in full.contributions[4:]))
    for part in full.contributions:
        profile = predictor.distance_profile(part.shapelet, x)
        count = np.sum(profile < predictor.shapelets_[part.shapelet].threshold)
        assert (part.distance, part.position, part.count) == (
            profile.min(),
            profile.argmin(),
            count,
        )


def test_the_explained_score_is_the_decision_function(models, cbf):
    model, x = models["classifier"], cbf[2][0]
    assert model.explain(x).score == pytest.approx(model.decision_function([x]).max())


def test_importance_has_a_row_for_each_shapelet(predictor):
    importance = predictor.importance()
    if hasattr(predictor, "classes_"):
        assert importance.shape == (3, predictor.n_shapelets_, len(statistics_of(predictor)))
        assert_array_equal(predictor.importance(predictor.classes_[1]), importance[1])
    else:
        assert importance.shape == (predictor.n_shapelets_, len(statistics_of(predictor)))
    with pytest.raises(ValueError, match="classes"):
        predictor.importance("unknown")


def test_the_top_shapelets_of_a_class_cover_its_planted_pattern():
    X, y = np.random.default_rng(0).normal(size=(40, 100)), np.repeat(["bump", "dip"], 20)
    X[:20, 20:31] += 6 * np.hanning(11)
    X[20:, 70:81] -= 6 * np.hanning(11)
    model = RDSTClassifier(1000, random_state=0).fit(X, y)
    for label, centre in (("bump", 25), ("dip", 75)):
        for index in model.top_shapelets(label, 3):
            shapelet = model.shapelets_[index]
            assert shapelet.label == label
            assert shapelet.start - 5 <= centre <= shapelet.start + shapelet.span + 5


def test_explain_takes_one_series(predictor, cbf):
    with pytest.raises(ValueError, match=r"not \(2, 1, 64\)"):
        predictor.explain(cbf[2][:2])
    with pytest.raises(ValueError, match="channel"):
        predictor.explain(cbf[2][:2, 0])
