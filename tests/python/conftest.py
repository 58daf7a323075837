import os
import subprocess
import sys
import textwrap

import pytest

import shapejit


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Tests never touch the user's cache, and do not depend on the user's settings."""
    with pytest.MonkeyPatch.context() as patch:
        for name in [name for name in os.environ if name.startswith("SHAPEJIT_")]:
            patch.delenv(name)
        patch.setenv("SHAPEJIT_CACHE_DIR", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("MPLBACKEND", "agg")
        yield


@pytest.fixture(scope="session")
def cbf(private_cache):
    """Training series and labels, then test series and labels."""
    return (
        *shapejit.generate_cbf(30, 64, random_state=0),
        *shapejit.generate_cbf(45, 64, random_state=1),
    )


@pytest.fixture(scope="session")
def cbf_channels(private_cache):
    return shapejit.generate_cbf(30, 64, n_channels=3, random_state=2)


@pytest.fixture(scope="session")
def models(cbf):
    """A fitted model of each kind. Tests must not change them."""
    X, y, _, _ = cbf
    settings = {"max_shapelets": 150, "random_state": 0}
    return {
        "transform": shapejit.RandomDilatedShapeletTransform(**settings).fit(X, y),
        "classifier": shapejit.RDSTClassifier(**settings).fit(X, y),
        "regressor": shapejit.RDSTRegressor(**settings).fit(X, X.mean(axis=(1, 2))),
        "ensemble": shapejit.RDSTEnsembleClassifier(**settings).fit(X, y),
        "pooled transform": shapejit.PooledShapeletTransform(**settings).fit(X, y),
        "pooled classifier": shapejit.PooledShapeletClassifier(**settings).fit(X, y),
        "pooled regressor": shapejit.PooledShapeletRegressor(**settings).fit(
            X, X.mean(axis=(1, 2))
        ),
    }


PREDICTORS = ["classifier", "regressor", "ensemble", "pooled classifier", "pooled regressor"]


@pytest.fixture(params=["transform", "pooled transform", *PREDICTORS])
def any_model(request, models):
    return models[request.param]


@pytest.fixture(params=PREDICTORS)
def predictor(request, models):
    return models[request.param]


def _run(arguments, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        [sys.executable, *map(str, arguments)],
        env=environment,
        capture_output=True,
        text=True,
        timeout=300,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="session")
def python():
    """Runs code in a fresh interpreter, with more environment variables, and gives its output."""
    return lambda code, **variables: _run(["-c", textwrap.dedent(code)], **variables)


@pytest.fixture(scope="session")
def program():
    """Runs the program that comes with the package, and gives its output."""
    return lambda *arguments: _run(["-m", "shapejit", *arguments])
