import copy
import json
import pickle
import pickletools
from dataclasses import dataclass
from pathlib import Path

import joblib
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.linear_model import RidgeClassifier

import shapejit
from shapejit import RDSTClassifier, RDSTRegressor
from support import outputs, write_table, x86_only

DATA = Path(__file__).parent / "data"


def test_a_file_gives_back_the_model_and_its_parameters(any_model, cbf, tmp_path):
    any_model.save(tmp_path / "model")
    for loaded in (
        shapejit.load(tmp_path / "model"),
        type(any_model).load(str(tmp_path / "model")),
    ):
        assert type(loaded) is type(any_model)
        assert loaded.get_params() == any_model.get_params()
        assert loaded.n_features_in_ == 64
        assert loaded.shapelets_[3].label == any_model.shapelets_[3].label
        assert_array_equal(outputs(loaded, cbf[2]), outputs(any_model, cbf[2]))


def test_a_loaded_model_can_be_fitted_again_to_the_same(cbf, tmp_path):
    X, y, X_test, _ = cbf
    model = RDSTClassifier(
        40, [0.2, 7], threshold_percentiles=(1, 20), class_weight={y[0]: 3}, phase_invariance=True
    )
    model.fit(X, y).save(tmp_path / "model")
    again = shapejit.load(tmp_path / "model").fit(X, y)
    assert_allclose(again.decision_function(X_test), model.decision_function(X_test))


def test_pickles_and_copies(any_model, cbf, tmp_path):
    joblib.dump(any_model, tmp_path / "model")
    for restored in (
        pickle.loads(pickle.dumps(any_model)),
        copy.deepcopy(any_model),
        joblib.load(tmp_path / "model", mmap_mode="r"),
    ):
        assert_array_equal(outputs(restored, cbf[2]), outputs(any_model, cbf[2]))


def test_a_pickle_holds_the_model_file_and_names_no_private_module(models, tmp_path):
    values = [value for _, value, _ in pickletools.genops(pickle.dumps(models["regressor"]))]
    assert [v for v in values if isinstance(v, str) and "shapejit" in v] == ["shapejit"]
    (tmp_path / "model").write_bytes(next(v for v in values if isinstance(v, bytes)))
    assert shapejit.load(tmp_path / "model").alpha_ == models["regressor"].alpha_


def test_version_1_pickles_open():
    """Never make this file again: it stands for the pickles that users have kept."""
    kept = pickle.loads((DATA / "version1.pickle").read_bytes())
    assert len(kept["models"]) == 4
    for model, expected in zip(kept["models"], kept["outputs"], strict=True):
        assert model.get_params()["max_shapelets"] == 6
        assert_allclose(outputs(model, kept["series"]), expected, rtol=1e-9)


def test_version_1_files_of_pooled_pruned_and_calibrated_models_open(tmp_path):
    """Never make this file again either. It holds a pickle and a model file of each."""
    kept = pickle.loads((DATA / "version1_pooled.pickle").read_bytes())
    assert len(kept["models"]) == 5
    for model, file, expected in zip(kept["models"], kept["files"], kept["outputs"], strict=True):
        (tmp_path / "model").write_bytes(file)
        for opened in (model, shapejit.load(tmp_path / "model")):
            assert_allclose(outputs(opened, np.array(kept["series"])), expected, rtol=1e-9)


def test_pickles_and_files_of_d31be37_open(program, tmp_path):
    """Never make this file again. Its first two models and its last remember a log."""
    kept = pickle.loads((DATA / "d31be37.pickle").read_bytes())
    assert len(kept["models"]) == 5
    log = tmp_path / "log.csv"
    program("generate", "--log", "-o", log, "--length", 32, "--channels", 2, "-n", 20, "--seed", 2)
    for name, model in kept["models"].items():
        (tmp_path / "model").write_bytes(kept["files"][name])
        for opened in (model, shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
            assert opened.get_params() == model.get_params()
            assert opened.solver == "auto"
            assert_allclose(outputs(opened, np.array(kept["series"])), kept["outputs"][name], 1e-9)
            if name == "log":
                assert opened.scan(log) == [pytest.approx(event) for event in kept["events"]]


def test_pickles_and_files_of_19f6d27_open(tmp_path):
    """Never make this file again."""
    kept = pickle.loads((DATA / "19f6d27.pickle").read_bytes())
    assert len(kept["models"]) == 3
    X = np.array(kept["series"])
    for name, model in kept["models"].items():
        (tmp_path / "model").write_bytes(kept["files"][name])
        for opened in (model, shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(model))):
            assert opened.get_params() == model.get_params()
            assert_allclose(outputs(opened, X), kept["outputs"][name], 1e-9)
            with pytest.raises(ValueError, match="updatable=True"):
                opened.partial_fit(X, opened.predict(X))
    assert kept["models"]["classifier"].score_samples(X).max() > 0
    with pytest.raises(ValueError, match=r"score_samples needs .* fit it again"):
        kept["models"]["regressor"].score_samples(X)


def test_pickles_and_files_of_0_3_0_open(tmp_path):
    """Never make this file again."""
    kept = pickle.loads((DATA / "0.3.0.pickle").read_bytes())
    assert len(kept["models"]) == 3
    X = np.array(kept["series"])
    for name, model in kept["models"].items():
        (tmp_path / "model").write_bytes(kept["files"][name])
        for opened in (shapejit.load(tmp_path / "model"), pickle.loads(pickle.dumps(model)), model):
            assert_allclose(outputs(opened, X), kept["outputs"][name], 1e-9)
            assert opened.predict(X).tolist() == pytest.approx(kept["predictions"][name])
            assert_allclose(opened.score_samples(X), kept["typicalities"][name], 1e-9)
            if name == "updatable":
                assert opened.get_params()["costs"]["bell"] == 9
                opened.partial_fit(X, kept["labels"])
                assert_allclose(outputs(opened, X), kept["updated"], atol=1e-3)


def test_a_pickle_opens_once_parameters_are_added(models):
    @dataclass(repr=False, eq=False, kw_only=True)
    class Later(RDSTClassifier):
        added: int = 3

    model = Later.__new__(Later)
    model.__setstate__(models["classifier"].__getstate__())
    assert model.get_params() == models["classifier"].get_params() | {"added": 3}


def test_damaged_and_newer_pickles(models):
    state = models["classifier"].__getstate__()
    with pytest.raises(ValueError, match="damaged"):
        RDSTClassifier().__setstate__(state | {"_model": state["_model"][:-1]})
    with pytest.raises(ValueError, match="newer"):
        RDSTClassifier().__setstate__(state | {"_pickle_version": 3})


def test_bad_files(models, tmp_path):
    path = tmp_path / "model"
    with pytest.raises(FileNotFoundError):
        shapejit.load(path)
    with pytest.raises(OSError, match="absent"):
        models["classifier"].save(tmp_path / "absent" / "model")
    models["classifier"].save(path)
    with pytest.raises(ValueError, match="'classifier', not 'regressor'"):
        RDSTRegressor.load(path)
    damaged = bytearray(path.read_bytes())
    damaged[len(damaged) // 2] ^= 1
    path.write_bytes(damaged)
    with pytest.raises(ValueError, match="damaged"):
        shapejit.load(path)


def test_a_users_estimator_goes_into_a_pickle_only(cbf, tmp_path):
    model = RDSTClassifier(10, estimator=RidgeClassifier()).fit(cbf[0], cbf[1])
    with pytest.raises(ValueError, match="pickle"):
        model.save(tmp_path / "model")
    assert not (tmp_path / "model").exists()


@x86_only
def test_a_model_predicts_the_same_on_another_cpu(models, cbf, python, tmp_path):
    models["transform"].save(tmp_path / "model")
    np.save(tmp_path / "X.npy", cbf[2])
    code = f"""
        import numpy, shapejit
        model = shapejit.load({str(tmp_path / "model")!r})
        print(model.transform(numpy.load({str(tmp_path / "X.npy")!r})).tolist())
    """
    features = json.loads(python(code, SHAPEJIT_CPU="x86-64"))
    assert_array_equal(features, models["transform"].transform(cbf[2]))


def test_the_program_opens_a_model_from_python(predictor, cbf, program, tmp_path):
    predictor.save(tmp_path / "model")
    printed = program("predict", tmp_path / "model", write_table(tmp_path / "test", *cbf[2:]))
    predicted = predictor.predict(cbf[2])
    assert_array_equal(np.array(printed.split(), dtype=predicted.dtype), predicted)


@pytest.mark.parametrize(
    ("kind", "flags"),
    [
        ("classifier", ["--method", "rdst"]),
        ("ensemble", ["--method", "ensemble"]),
        ("pooled classifier", []),
    ],
)
def test_python_opens_a_model_from_the_program(models, cbf, program, tmp_path, kind, flags):
    train = write_table(tmp_path / "train", *cbf[:2])
    program("fit", train, "-o", tmp_path / "model", "--max-shapelets", 150, "--seed", 0, *flags)
    loaded = shapejit.load(tmp_path / "model")
    assert loaded.get_params() == models[kind].get_params()
    assert_array_equal(loaded.classes_, models[kind].classes_)
    assert_allclose(loaded.predict_proba(cbf[2]), models[kind].predict_proba(cbf[2]), atol=1e-9)
