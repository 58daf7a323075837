"""Exported C, compiled and run."""

import ctypes
import shutil
import subprocess

import numpy as np
import pytest
from numpy.testing import assert_allclose

import shapejit

STRICT = ["-std=c99", "-Wall", "-Wextra", "-pedantic", "-Werror", "-O2"]
LABELS = np.array(['*/ "x" ??/ \\', "%s\n@$", "é\N{SNOWMAN}1"])
MODELS = {
    "pooled": (shapejit.PooledShapeletClassifier, {}),
    "pooled regressor": (shapejit.PooledShapeletRegressor, {}),
    "rdst": (shapejit.RDSTClassifier, {}),
    "float32": (shapejit.RDSTClassifier, {"precision": "float32", "max_channels": 1}),
    "int16": (shapejit.RDSTClassifier, {"precision": "int16", "shapelet_lengths": [4, 19]}),
    "wrapping": (shapejit.RDSTRegressor, {"phase_invariance": True, "normalize_output": True}),
}


def run(*command, given=None):
    if not shutil.which(command[0]):
        pytest.skip(f"{command[0]} is missing")
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def problem(name, classes=3):
    X, _ = shapejit.generate_cbf(42, 50, 2, random_state=0)
    X[::5, :, 10:30] = 1
    cls, settings = MODELS[name]
    y = X.mean(axis=(1, 2)) if "Regressor" in cls.__name__ else np.tile(LABELS[:classes], 21)[:42]
    lengths = [1, 2, 3, 17, 49, 50, 50, 50, 77, 100, 100, 100]
    tests = [np.tile(x, 2)[:, :length].copy() for x, length in zip(X[30:], lengths, strict=True)]
    # Spikes and runs of error codes at every kind of place, and series outside the training range.
    for first, end in (0, 1), (0, 3), (20, 21), (20, 24), (48, 49), (47, 50), (10, 40):
        tests.append(X[first % 7].copy())
        tests[-1][end % 2, first:end] = -9999
    tests += [X[1] + 4, X[2] * 3, X[3] * 1000]
    # One short training series widens the lengths that a model takes.
    return cls(90, random_state=0, **settings).fit([X[0, :, :9], *X[1:30]], y[:30]), tests


@pytest.mark.parametrize("name", MODELS)
def test_the_scores_are_the_librarys(name, tmp_path):
    model, tests = problem(name)
    model.export(tmp_path / "1 odd-name.c")
    run("cc", *STRICT, "-fPIC", "-c", tmp_path / "1 odd-name.c", "-o", tmp_path / "m.o")
    symbols = {tuple(line.split()[-2:]) for line in run("nm", tmp_path / "m.o").splitlines()}
    assert {kind for kind, _ in symbols} <= set("TtRrU"), "there is state"
    math = {"sqrt", "sqrtf", "exp"}
    compilers = {"memset", "memcpy", "memmove", "__stack_chk_fail", "_GLOBAL_OFFSET_TABLE_"}
    assert {name for kind, name in symbols if kind == "U"} <= math | compilers
    (tmp_path / "room.c").write_text(
        '#include "1 odd-name.h"\nint room(int length) { return MODEL_1_ODD_NAME_WORK(length); }\n'
    )
    run("cc", "-shared", tmp_path / "m.o", tmp_path / "room.c", "-o", tmp_path / "m.so", "-lm")
    library = ctypes.CDLL(str(tmp_path / "m.so"))
    classifies = hasattr(model, "classes_")
    for x in tests:
        room = library.room(x.shape[1])
        work, scores = np.zeros(room + 50), np.zeros(3 if classifies else 1)
        best = library.model_1_odd_name_predict(
            x.ctypes, ctypes.c_size_t(x.shape[1]), work.ctypes, scores.ctypes
        )
        assert not work[room:].any()
        expected = model.decision_function([x])[0] if classifies else model.predict([x])
        assert_allclose(scores, expected, rtol=1e-9, atol=1e-9)
        assert best == expected.argmax()
        if classifies:
            library.model_1_odd_name_probabilities(scores.ctypes)
            assert_allclose(scores, model.predict_proba([x])[0], atol=1e-9)


@pytest.mark.parametrize("name", ["pooled", "rdst"])
@pytest.mark.parametrize(
    ("compiler", "emulator"),
    [(["cc"], []), (["clang-22"], []), (["arm-linux-gnueabihf-gcc", "-static"], ["qemu-arm"])],
    ids=["cc", "clang", "arm"],
)
def test_the_program_prints_the_labels(name, compiler, emulator, tmp_path):
    model, tests = problem(name, classes=2 if name == "rdst" else 3)
    model.export(tmp_path / "model.c", main=True, reject=0.1, window=50)
    (tmp_path / "user.c").write_text('#include "model.h"\nconst int outputs = MODEL_OUTPUTS;\n')
    run(*compiler, *STRICT, tmp_path / "model.c", tmp_path / "user.c", "-o", tmp_path / "m", "-lm")
    lines = "\r\n".join(":".join(",".join(map(repr, row)) for row in x.tolist()) for x in tests)
    expected = [label.replace("\n", "\\x0a") for label in model.predict(tests, reject=0.1)]
    assert "unknown" in expected and len(set(expected)) > 2
    assert run(*emulator, tmp_path / "m", given=lines).splitlines() == expected
    for bad in (
        "1,2",
        "1,2:3",
        "1,x:3,4",
        "1:2:3",
        "nan:1",
        "1,:2,",
        ":".join([",".join("1" * 900)] * 2),
    ):
        done = subprocess.run(
            [*emulator, tmp_path / "m"], input=bad, capture_output=True, text=True
        )
        assert (done.returncode, done.stdout, done.stderr[:8]) == (2, "", "line 1: ")


def test_the_program_needs_little_stack_and_decides_by_costs(models, cbf, tmp_path):
    plain = models["pooled classifier"]
    model, X = plain.with_costs({"bell": 1e3}), cbf[2]
    model.export(tmp_path / "model.c", main=True)
    run("cc", *STRICT, tmp_path / "model.c", "-o", tmp_path / "m", "-lm")
    lines = "\n".join(",".join(map(repr, x[0].tolist())) for x in X)
    printed = run("sh", "-c", 'ulimit -s 256 && exec "$0"', tmp_path / "m", given=lines).split()
    assert printed == model.predict(X).tolist() != plain.predict(X).tolist()
