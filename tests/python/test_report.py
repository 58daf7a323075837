import os
import shutil

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import sync_playwright
from sklearn import metrics
from sklearn.naive_bayes import GaussianNB

import shapejit
from shapejit import PooledShapeletClassifier, PooledShapeletRegressor, RDSTClassifier
from support import ODD_TEXTS, as_frames, people

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "error::UserWarning:sklearn")
SMALL = {"max_shapelets": 200, "random_state": 0}


@pytest.fixture(scope="module")
def page():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is missing")
    with sync_playwright() as playwright:
        offline = ["--host-resolver-rules=MAP * ~NOTFOUND"]
        browser = playwright.chromium.launch(executable_path=chromium, args=offline)
        # The page's own policy would hide a script or a request that got into it.
        yield browser.new_page(viewport={"width": 1100, "height": 900}, bypass_csp=True)


@pytest.fixture
def show(page, tmp_path):
    """Opens a report, and checks what holds for every one."""

    def show(model, X, y, groups=None):
        path, events = tmp_path / "report.html", []
        model.report(X, y, path, groups)
        listeners = {
            "request": lambda request: events.append(request.url),
            "console": lambda message: events.append(message.text),
        }
        for event, listener in listeners.items():
            page.on(event, listener)
        page.goto(path.as_uri())
        for event, listener in listeners.items():
            page.remove_listener(event, listener)
        assert events == [path.as_uri()]
        assert path.stat().st_size < 1_000_000
        assert page.locator("script, img, a, link").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= 1100
        assert not {"nan", "inf", "None"} & set(page.inner_text("body").split())
        return page

    return show


def table(page, section):
    return page.locator(f"#{section} tbody tr").evaluate_all(
        "rows => rows.map(row => [...row.cells].map(cell => cell.textContent.trim()))"
    )


def texts(page, selector):
    return [" ".join(text.split()) for text in page.locator(selector).all_text_contents()]


def number(text):
    return float(text.replace("\N{MINUS SIGN}", "-").replace(",", ""))


def bumps(count, seed):
    """Of three channels, the second has a bump at 0.4 s in one class, and a dip in the other."""
    X, y = 0.2 * np.random.default_rng(seed).normal(size=(count, 3, 100)), np.arange(count) % 2
    X[:, 1, 10:31] += np.outer(2 * y - 1, 3 * np.hanning(21))
    return as_frames(X, ["left", "middle", "right"]), np.array(["dip", "bump"])[y]


def test_every_predictor_has_a_report(show, predictor, cbf):
    X, y = cbf[2], np.roll(cbf[3], 1) if hasattr(predictor, "classes_") else cbf[2][:, 0, 0]
    page = show(predictor, X, y)
    assert page.locator("#errors figure").count() == 6
    assert page.locator("#errors rect").count() > 0
    assert page.locator("#patterns figure").count() >= 4
    assert page.locator("#groups, #channels").count() == 0


def test_the_scores_are_scikit_learns(show):
    X, y, groups = people(6)
    model = PooledShapeletClassifier(**SMALL).fit(X[:120], y[:120])
    X, y, groups = X[130:], y[130:], groups[130:]
    page, predicted = show(model, X, y, groups), model.predict(X)
    right, confidence = predicted == y, model.predict_proba(X).max(axis=1)

    summary = [right.mean(), metrics.balanced_accuracy_score(y, predicted)]
    summary += [metrics.f1_score(y, predicted, average="macro"), confidence.mean()]
    assert texts(page, ".value") == [f"{score:.1%}" for score in summary]
    assert [row[:5] for row in table(page, "classes")] == [
        [str(k), str(count), f"{recall:.1%}", f"{precision:.1%}", f"{f1:.1%}"]
        for k, (precision, recall, f1, count) in enumerate(
            zip(*metrics.precision_recall_fscore_support(y, predicted), strict=True)
        )
    ]
    by_group = sorted((right[groups == g].mean(), g) for g in set(groups))
    assert [row[:3] for row in table(page, "groups")] == [
        [str(g), str(sum(groups == g)), f"{accuracy:.1%}"] for accuracy, g in by_group
    ]
    counts = [[int(cell or 0) for cell in row[1:]] for row in table(page, "confusion")]
    assert counts == metrics.confusion_matrix(y, predicted).tolist()
    sure = confidence >= 0.7
    assert table(page, "calibration")[2][1:] == [f"{sure.mean():.1%}", f"{right[sure].mean():.1%}"]
    surest = np.where(right, 0, confidence).argmax()
    assert texts(page, "#errors small")[0] == f"Series {surest}, group {groups[surest]}"


def test_the_evidence_is_where_it_was_planted(show):
    model = PooledShapeletClassifier(600, random_state=0).fit(*bumps(40, 0))
    X, y = bumps(30, 1)
    y[3] = "dip"
    page = show(model, [x[["right", "left", "middle"]] for x in X], y)
    assert "3 channels of 100 points: 2 s, at a step of 20 ms" in page.inner_text("header")
    assert table(page, "channels")[0][0] == "middle"
    assert all("middle" in text for text in texts(page, "#patterns figcaption b"))
    assert texts(page, "#errors b")[0].startswith("Class dip taken for bump")
    assert texts(page, "#errors .channel") == ["right", "left", "middle"]

    darkest = page.locator("#errors rect[opacity='1.0']").first
    assert darkest.get_attribute("class") == "for"
    assert darkest.locator("..").get_attribute("aria-label") == "middle"
    start, end = (page.locator("#errors .ticks span").nth(i) for i in (0, 2))
    assert (start.inner_text(), end.inner_text()) == ("0 s", "1 s")
    zero, one, at = (
        box["x"] + box["width"] / 2 for box in (e.bounding_box() for e in (start, end, darkest))
    )
    assert 0.2 < (at - zero) / (one - zero) < 0.6


def test_users_text_stays_text(show):
    given = list(ODD_TEXTS)
    X = as_frames(np.random.default_rng(0).normal(size=(4 * len(given), len(given), 30)), given)
    y = np.array(given * 4, dtype=object)
    page = show(PooledShapeletClassifier(**SMALL).fit(X, y), X, np.roll(y, 1), y)
    for section in ("classes", "groups", "confusion", "channels"):
        assert sorted(row[0] for row in table(page, section)) == sorted(ODD_TEXTS.values())
    assert set(texts(page, "#patterns h3 bdi")) == set(ODD_TEXTS.values())
    lanes = page.locator("#errors svg").evaluate_all("all => all.map(svg => svg.ariaLabel)")
    assert lanes == texts(page, "#errors .channel")
    assert page.locator("bdi *").count() == 0
    assert page.locator("#classes bdi:dir(rtl)").first.inner_text() == "שלום 1"


def test_a_regressors_errors(show, cbf):
    X, y = cbf[2], 1000 + cbf[2].mean(axis=(1, 2))
    model = PooledShapeletRegressor(**SMALL).fit(cbf[0], 1000 + cbf[0].mean(axis=(1, 2)))
    page, predicted = show(model, X, y, cbf[3]), model.predict(X)
    scores = (metrics.root_mean_squared_error, metrics.mean_absolute_error, metrics.r2_score)
    expected = [score(y, predicted) for score in scores] + [np.mean(predicted - y)]
    assert list(map(number, texts(page, ".value"))) == pytest.approx(expected, rel=0.006)
    for name, _, rmse, *_ in table(page, "groups"):
        own = cbf[3] == name
        assert number(rmse) == pytest.approx(scores[0](y[own], predicted[own]), rel=0.006)
    worst = np.abs(predicted - y).argmax()
    assert texts(page, "#errors small")[0] == f"Series {worst}, group {cbf[3][worst]}"
    shown = texts(page, "#errors b")[0].removeprefix("Predicted ").split(", true ")
    assert number(shown[0]) - number(shown[1]) == pytest.approx((predicted - y)[worst], rel=0.1)
    paths = page.locator("#scatter .dot").evaluate_all("all => all.map(p => p.getAttribute('d'))")
    dots = np.array([dot.split() for dot in "".join(paths)[1:-2].split("h0M")], dtype=float)
    assert len(dots) == len(y)
    assert np.corrcoef(np.sort(dots[:, 0]), np.sort(y))[0, 1] > 0.9999


def test_several_targets_go_by_their_columns_names(show, cbf):
    y = pd.DataFrame(cbf[0][:, 0, :35], columns=[f"<{i}>" for i in range(35)])
    model = PooledShapeletRegressor(**SMALL).fit(cbf[0], y)
    page = show(model, cbf[0], y.assign(**{"<7>": y["<8>"]}), cbf[1])
    assert [table(page, "targets")[0][0], len(table(page, "targets"))] == ["<7>", 30]
    assert page.locator("#scatter svg").count() == 4
    assert texts(page, "#errors bdi")[0] == "<7>"


def test_many_classes_and_groups_are_cut_to_the_weakest(show):
    random, y = np.random.default_rng(0), np.arange(3000) % 100
    X = random.normal(size=(100, 24))[y] + 0.3 * random.normal(size=(3000, 24))
    model = PooledShapeletClassifier(**SMALL).fit(X[:400], y[:400])
    page = show(model, X, y, np.arange(3000) // 2)
    f1 = metrics.f1_score(y, model.predict(X), average=None)
    assert [int(row[0]) for row in table(page, "classes")] == list(f1.argsort(kind="stable")[:30])
    assert len(table(page, "groups")) == 30
    rows = table(page, "confusion")
    assert [int(row[0]) for row in rows[:-1]] == sorted(f1.argsort(kind="stable")[:30])
    assert sum(number(cell or "0") for row in rows for cell in row[1:]) == 3000


def test_many_channels_are_cut_to_those_that_matter(show):
    X, y = np.random.default_rng(0).normal(size=(12, 70, 80)), np.arange(12) % 2
    page = show(RDSTClassifier(10, random_state=0).fit(X, y), X, 1 - y)
    rows = table(page, "channels")
    assert rows[-1][0] == "54 more"
    assert sum(number(row[1][:-1]) for row in rows) == pytest.approx(100, abs=1)
    assert texts(page, "#errors small")[0].endswith("6 of 70 channels")


def test_errors_give_the_scale_of_a_channel_and_the_value_of_a_fact(show, cbf):
    frame = pd.DataFrame(cbf[0][:, 0] + 1000).add_prefix("t").assign(age=np.arange(30) + 0.5)
    X, _ = shapejit.load_dataset(frame, label_column="none", static_columns="age", time_step="1s")
    model = PooledShapeletClassifier(**SMALL).fit(X, cbf[1])
    page = show(model, X[7:8], cbf[1][8:9])
    assert "64 s, at a step of 1 s" in page.inner_text("header")
    assert texts(page, "#errors .channel") == ["series"]
    assert texts(page, "#errors .constants") == ["age = 7.5"]
    extremes = list(map(number, texts(page, "#errors .extremes span")))
    assert extremes == pytest.approx([X[7, 0].max(), X[7, 0].min()], abs=0.06)


def test_a_long_series_keeps_its_spike(show):
    X = np.random.default_rng(0).normal(size=(4, 20_000))
    model = PooledShapeletRegressor(10, random_state=0).fit(X, [0, 1, 2, 3])
    X[0, 12_345] = 40
    path = show(model, X[:1], [9]).locator("#errors .series").get_attribute("d")
    points = np.array(path[1:-2].split(), dtype=int).reshape(-1, 2)
    assert len(points) <= 500
    assert points[points[:, 1].argmin(), 0] == 617


def test_a_label_that_the_model_lacks_counts_as_wrong(show, models, cbf):
    model, y = models["pooled classifier"], np.where(np.arange(45) < 5, "new", cbf[3])
    page = show(model, cbf[2], y)
    assert texts(page, ".value")[0] == f"{model.score(cbf[2], y):.1%}"
    assert table(page, "classes")[-1][:3] == ["new (not in the model)", "5", "0.0%"]
    assert [len(row) for row in table(page, "confusion")] == [4] * 4


def test_costs_and_rejection_are_those_of_predict(show):
    X, y, groups = people(6)
    known = (y != 2) & (np.arange(len(y)) < 180)
    model = PooledShapeletClassifier(**SMALL, costs={1: 20}).fit(X[known], y[known])
    X, y, groups = X[180:], y[180:], groups[180:]
    page = show(model, X, y, groups)
    assert model.score(X, y) != model.with_costs(None).score(X, y)
    assert texts(page, ".value")[0] == f"{model.score(X, y):.1%}"
    assert [row[5] for row in table(page, "classes")] == ["1.00", "20.0", "\N{EN DASH}"]
    answers = model.predict(X, reject=0.05, unknown=-1)
    lost = answers == -1
    shares = lost[y != 2].mean(), lost[y == 2].mean(), (answers == y)[~lost].mean()
    assert lost.any()
    assert table(page, "rejection")[2] == ["0.05", *(f"{share:.1%}" for share in shares)]
    assert {row[0]: row[-1] for row in table(page, "groups")} == {
        str(g): f"{lost[groups == g].mean():.1%}" for g in set(groups)
    }


def test_one_series_and_unequal_lengths(show, models, cbf):
    model, x = models["classifier"], cbf[2][0]
    assert "There are none" in show(model, [x], model.predict([x])).inner_text("#errors")
    page = show(model, [x, x[:, :40], np.zeros((1, 50))], cbf[3][[1, 1, 1]])
    assert "40 to 64 points" in page.inner_text("header")


def test_what_a_model_lacks_is_said(show, cbf_channels, monkeypatch):
    X, y = cbf_channels
    page = show(RDSTClassifier(20, estimator=GaussianNB()).fit(X, y), X, np.roll(y, 1))
    for section in ("errors", "channels", "patterns"):
        assert "scikit-learn estimator" in page.inner_text(f"#{section}")
    assert page.locator("#rejection").count() == 0
    model = RDSTClassifier(20).fit(X, y)
    monkeypatch.setattr(RDSTClassifier, "n_shapelets_", 0)
    assert "has no shapelets" in show(model, X, np.roll(y, 1)).inner_text("#patterns")


def test_it_fits_a_phone_and_paper(show, models, cbf):
    page = show(models["pooled classifier"], cbf[2], np.roll(cbf[3], 1), np.arange(45) % 3)
    try:
        for media, width in (("screen", 390), ("print", 680)):
            page.emulate_media(media=media)
            page.set_viewport_size({"width": width, "height": 900})
            assert page.evaluate("document.documentElement.scrollWidth") <= width
    finally:
        page.emulate_media(media="screen")
        page.set_viewport_size({"width": 1100, "height": 900})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("classifier", {"y": None}, "y is None"),
        ("classifier", {"y": ["bell"]}, "45 series, but y has 1"),
        ("classifier", {"y": ["x"] * 45}, r"none of the labels of y, such as \['x'\]"),
        ("classifier", {"groups": [1, 2]}, r"groups must have the shape \(45,\)"),
        ("classifier", {"groups": [None] * 45}, r"groups\[0\] is None"),
        ("regressor", {"y": np.ones((45, 2))}, "y has 2 targets for each series"),
    ],
)
def test_a_refusal_leaves_the_last_report(models, cbf, tmp_path, name, change, message):
    (path := tmp_path / "report.html").write_text("the last")
    with pytest.raises(ValueError, match=message):
        models[name].report(**{"X": cbf[2], "y": cbf[3], "path": path} | change)
    assert path.read_text() == "the last"


def test_a_failed_write_leaves_the_last_report(models, tmp_path, python):
    models["classifier"].save(tmp_path / "model")
    (path := tmp_path / "report.html").write_text("the last")
    output = python(
        f"""
        import resource, sys, shapejit
        model, data = shapejit.load("{tmp_path}/model"), shapejit.generate_cbf(9, 64)
        model.predict(data[0])
        resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))
        try:
            model.report(*data, "{path}")
        except OSError as error:
            print(error, "matplotlib" in sys.modules)
        """,
        PYTHONDONTWRITEBYTECODE=1,
    )
    assert output.endswith("File too large False\n")
    assert path.read_text() == "the last"
    assert sorted(os.listdir(tmp_path)) == ["model", "report.html"]


def test_a_loaded_model_writes_the_same_page(models, cbf, tmp_path):
    models["ensemble"].save(tmp_path / "model")
    for name, model in (("a", models["ensemble"]), ("b", shapejit.load(tmp_path / "model"))):
        model.report(cbf[2], cbf[3], tmp_path / name)
    assert (tmp_path / "a").read_bytes() == (tmp_path / "b").read_bytes()
