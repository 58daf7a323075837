"""The program's resamples and result files, against aeon's and scikit-learn's own functions."""

import importlib.util

import numpy as np
import pytest
from sklearn.metrics import mean_squared_error

import shapejit
from support import write_table

resampling = pytest.importorskip("aeon.benchmarking.resampling")


@pytest.fixture
def experiment(tmp_path, program):
    """Runs three resamples, and gives each one's score and the cells of its rows."""

    def run(X, y, X_test, y_test, *flags):
        (tmp_path / "A").mkdir()
        write_table(tmp_path / "A" / "A_TRAIN.tsv", X, y)
        write_table(tmp_path / "A" / "A_TEST.tsv", X_test, y_test)
        folders = ("--data", tmp_path, "--results", tmp_path, "--method", "rdst")
        program("experiment", *folders, "--resamples", 3, "--max-shapelets", 40, *flags)
        for i in range(3):
            path = tmp_path / "shapejit" / "Predictions" / "A" / f"testResample{i}.csv"
            if importlib.util.find_spec("tsml_eval"):
                storage = importlib.import_module("tsml_eval.evaluation.storage")
                kind = "regressor" if "--regression" in flags else "classifier"
                getattr(storage, f"load_{kind}_results")(
                    str(path), verify_values=kind == "classifier"
                )
            lines = path.read_text().splitlines()
            rows = [[float(cell) for cell in line.split(",") if cell] for line in lines[3:]]
            yield float(lines[2].split(",")[0]), np.array(rows)

    return run


def test_classification_is_a_fit_on_aeons_split(experiment, cbf):
    X, y, X_test, y_test = cbf
    names = np.array(["1", "10", "2"])
    y, y_test = (names[np.unique(part, return_inverse=True)[1]] for part in (y, y_test))
    for i, (accuracy, rows) in enumerate(experiment(X, y, X_test, y_test)):
        split = (X, y, X_test, y_test)
        if i > 0:
            split = resampling.stratified_resample_data(*split, random_state=i)
        model = shapejit.RDSTClassifier(max_shapelets=40, random_state=i)
        model.fit(split[0], split[1].astype(int))
        assert np.array_equal(names[rows[:, 0].astype(int)], split[3])
        assert np.array_equal(rows[:, 2:], model.predict_proba(split[2])[:, [0, 2, 1]])
        assert accuracy == model.score(split[2], split[3].astype(int))


@pytest.mark.parametrize("n_test", [5, 9001])
def test_regression_is_a_fit_on_aeons_split(experiment, n_test):
    X, X_test = np.split(shapejit.generate_cbf(20 + n_test, 16, random_state=0)[0], [20])
    data = (X, X.mean(axis=(1, 2)), X_test, X_test.mean(axis=(1, 2)))
    for i, (error, rows) in enumerate(experiment(*data, "--regression")):
        split = resampling.resample_data(*data, random_state=i) if i > 0 else data
        model = shapejit.RDSTRegressor(max_shapelets=40, random_state=i).fit(*split[:2])
        assert np.array_equal(rows.T, [split[3], model.predict(split[2])])
        assert error == pytest.approx(mean_squared_error(rows[:, 0], rows[:, 1]), rel=1e-12)
