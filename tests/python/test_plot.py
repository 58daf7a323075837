import io
import warnings

import matplotlib.pyplot as plt
import numpy as np
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import confusion_matrix

import shapejit
from shapejit import RandomDilatedShapeletTransform, RDSTClassifier, generate_cbf, plot
from support import ODD_TEXTS, as_frames, statistics_of


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


def titles(figure):
    return [ax.get_title(loc="left") for ax in figure.axes]


@pytest.mark.parametrize("phase_invariance", [False, True])
def test_a_shapelet_lies_exactly_on_the_series_that_it_came_from(cbf, phase_invariance):
    model = RandomDilatedShapeletTransform(30, phase_invariance=phase_invariance, random_state=0)
    for i, shapelet in enumerate(model.fit(cbf[0]).shapelets_[:10]):
        start = 60 if phase_invariance else shapelet.start
        x = np.roll(cbf[0][shapelet.series], start - shapelet.start)
        series, *runs = plot.best_match(model, i, x).axes[0].lines
        points, values = np.concatenate([run.get_xydata() for run in runs]).T
        assert_array_equal(series.get_ydata(), x[0])
        assert_array_equal(points, (start + shapelet.dilation * np.arange(11)) % 64)
        assert_allclose(values, x[0, points.astype(int)], atol=1e-9)
        assert len(runs) == (2 if phase_invariance else 1)


def test_a_profile_has_its_threshold(any_model, cbf):
    x, last = cbf[2][0], any_model.n_shapelets_ - 1
    figure, ax = plt.subplots()
    assert plot.distance_profile(any_model, last, x, ax=ax) is figure
    assert_array_equal(ax.lines[0].get_ydata(), any_model.distance_profile(last, x))
    assert ax.lines[1].get_ydata()[0] == any_model.shapelets_[last].threshold


def test_channels_lie_in_lanes():
    X, y = generate_cbf(9, 64, n_channels=8, random_state=0)
    model = RandomDilatedShapeletTransform(5).fit(X, y)

    def lanes(**settings):
        labels = plot.best_match(model, 0, X[0], **settings).axes[0].get_yticklabels()
        return [label.get_text() for label in labels]

    assert lanes() == [f"channel {i}" for i in range(6)]
    assert lanes(channels=[7, 2]) == ["channel 7", "channel 2"]
    with pytest.raises(ValueError, match="from 0 to 7"):
        lanes(channels=[8])


def test_an_explanation_shows_the_strongest_shapelets(predictor, cbf):
    figure = plot.explanation(predictor, cbf[2][0], n=2)
    parts = predictor.explain(cbf[2][0]).contributions
    for title, part in zip(titles(figure)[:-1], parts[:2], strict=True):
        assert title.startswith(f"Shapelet {part.shapelet}")
        assert f"at {part.position - predictor.shapelets_[part.shapelet].padding}," in title
    assert [bar.get_width() for bar in figure.axes[-1].patches] == [part.score for part in parts]


def test_top_shapelets_of_every_kind(predictor, cbf):
    X, y, _, _ = cbf
    label = y[0] if hasattr(predictor, "classes_") else None
    figure = plot.top_shapelets(predictor, X, y if label else X.mean(axis=(1, 2)), label, n=2)
    for title, index in zip(
        titles(figure)[:: 1 + len(statistics_of(predictor))],
        predictor.top_shapelets(label, 2),
        strict=True,
    ):
        assert title.startswith(f"Shapelet {index} ")
        assert label is None or y[int(title.split()[-1])] == label


def test_labels_are_no_formulas_and_many_classes_are_pooled(cbf_channels):
    X, y = cbf_channels[0], np.array([rf"$\nonsense{{{i % 10}$" for i in range(30)])
    model = RDSTClassifier(30, max_channels=2, random_state=0).fit(X, y)
    figure = plot.top_shapelets(model, X, y, y[0], n=1)
    assert figure.axes[1].get_yticklabels()[1].get_text() == "all others"
    for drawn in (figure, plot.explanation(model, X[0], n=1)):
        drawn.savefig(io.BytesIO(), dpi=20)


def test_a_short_series_is_drawn_extended(models, cbf):
    figure = plot.best_match(models["classifier"], 0, cbf[2][0, 0, :5])
    assert len(figure.axes[0].lines[0].get_ydata()) == 64


def test_saliency_colours_the_series(predictor, cbf):
    x = cbf[2][0]
    image = plot.saliency(predictor, x, smooth=1).axes[0].images[0]
    np.testing.assert_array_equal(image.get_array(), predictor.saliency([x])[0])


def test_a_small_model_fits_one_figure(models, cbf):
    small = models["pooled classifier"].prune(cbf[0], cbf[1], 7)
    titles = [ax.get_title("left") for ax in plot.all_shapelets(small).axes]
    assert sorted(int(title.split(":")[0]) for title in titles) == list(range(7))


def test_the_confusion_matrix_of_an_estimator_of_aeon(cbf):
    X, y, X_test, y_test = cbf
    model = shapejit.aeon.PooledShapeletClassifier(3, random_state=0).fit(X, y)
    cells = [int(text.get_text()) for text in plot.confusion(model, X_test, y_test).axes[0].texts]
    assert cells == list(confusion_matrix(y_test, model.predict(X_test)).flat)


def test_a_match_is_highlighted_only_where_its_presence_counted(models, cbf):
    model, x = models["classifier"], cbf[2][0]
    causes = [part.cause for part in model.explain(x).contributions]
    axes = plot.explanation(model, x, n=10).axes[:10]
    assert [len(ax.patches) > 0 for ax in axes] == [cause == "presence" for cause in causes]
    assert len(set(causes)) > 1


def words(figure):
    """What the figure shows, which must draw without a glyph missing."""
    with warnings.catch_warnings():
        warnings.filterwarnings("error", "Glyph")
        figure.savefig(io.BytesIO(), dpi=20)
    return "\n".join(text.get_text().replace(r"\$", "$") for text in figure.findobj(Text))


@pytest.mark.parametrize("names", [["flow"], ["$a_{$", "の"]])
@pytest.mark.parametrize("knows", ["the model", "the series"])
def test_every_plot_names_its_channels(names, knows):
    plain, y = generate_cbf(9, 64, n_channels=len(names), random_state=0)
    named = as_frames(plain, names)
    train, X = (named, plain) if knows == "the model" else (plain, named)
    model = RDSTClassifier(3, random_state=0).fit(train, y)
    timed = [
        plot.best_match(model, 0, X[0]),
        plot.distance_profile(model, 0, X[0]),
        plot.top_shapelets(model, X, y, n=1),
        plot.explanation(model, X[0], n=1),
        plot.saliency(model, X[0]),
    ]
    for shown in map(words, timed):
        assert all(name in shown for name in [*names, "steps of 20 ms"])
    if knows == "the model":
        assert f"s\n{', '.join(names)}" in words(plot.all_shapelets(model))


def test_names_follow_channels_that_come_in_another_order(cbf_channels):
    X = as_frames(cbf_channels[0], ["a", "b", "c"])
    model, x = RDSTClassifier(5, random_state=0).fit(X, cbf_channels[1]), X[0][["c", "a", "b"]]
    for figure in (
        plot.best_match(model, 0, x, channels=["c"]),
        plot.saliency(model, x, channels=["c"]),
    ):
        assert figure.axes[0].get_ylabel() == "c"
        assert_array_equal(figure.axes[0].lines[0].get_ydata(), x["c"])
    with pytest.raises(ValueError, match=r"from 0 to 2 or names \(c, a, b\), not \['d'\]"):
        plot.saliency(model, x, channels=["d"])
    with pytest.raises(ValueError, match="room for one channel, not 2"):
        plot.saliency(model, x, channels=[0, 1], ax=plt.gca())


def test_labels_stay_text():
    X, y = (
        generate_cbf(3 * len(ODD_TEXTS), 64, random_state=0)[0],
        np.array(list(ODD_TEXTS) * 3, dtype=object),
    )
    model = RDSTClassifier(8, random_state=0).fit(X, y)
    shown = words(plot.confusion(model, X, y))
    assert set(ODD_TEXTS.values()) <= set(shown.split("\n"))
    assert "All 8 shapelets" in words(plot.all_shapelets(model))
