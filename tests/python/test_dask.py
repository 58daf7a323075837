"""On a real cluster of worker processes."""

import os
import pickle
import signal
import time

import numpy as np
import pytest
from sklearn.base import clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.exceptions import NotFittedError

import shapejit
from support import people, planted

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

SMALL = {"max_shapelets": 100, "random_state": 0}


@pytest.fixture(scope="module")
def client(private_cache):
    # With any other address, Dask would listen to the network, or look for its own address in it.
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with (
        # Otherwise the cluster gives up a worker that takes 15 seconds to restart.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "10m"}),
        distributed.LocalCluster(
            n_workers=2,
            threads_per_worker=2,
            memory_limit="1GiB",
            scheduler_kwargs={"dashboard": False},
            **loopback,
        ) as cluster,
        distributed.Client(cluster) as client,
    ):
        yield client


@pytest.fixture(scope="module")
def noisy():
    """Enough series for the workers' solver, and hard enough that a worse fit would show."""
    X, y = shapejit.generate_cbf(7500, 32, random_state=3)
    X += np.random.default_rng(0).normal(scale=2, size=X.shape)
    return X[:4500], y[:4500], X[4500:], y[4500:]


def assert_same(lazy, expected):
    assert isinstance(lazy, da.Array)
    assert (lazy.shape, lazy.dtype) == (expected.shape, expected.dtype)
    result = lazy.compute()
    assert result.dtype == expected.dtype
    assert np.array_equal(result, expected)


def assert_features_are_freed(client):
    deadline = time.monotonic() + 60
    while any("pack_features" in str(key) and held for key, held in client.who_has().items()):
        assert time.monotonic() < deadline, "the workers still hold features"
        time.sleep(0.05)


def with_a_fatal_block(X, marker, fatal):
    """The first worker to read that block is killed."""

    def read(block, block_id=None):
        if block_id[0] == fatal and not marker.exists():
            marker.touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return block

    return X.map_blocks(read, meta=X._meta)


def test_there_must_be_a_client(python):
    code = """
        import shapejit.dask
        try:
            shapejit.dask.fit(shapejit.RDSTClassifier(), [[1, 2]], [1])
        except ValueError as error:
            print(error)
    """
    assert "start a distributed.Client" in python(code)


@pytest.mark.parametrize(
    "convert",
    [
        lambda X: X,
        lambda X: X[:, 0].astype(np.float32),
        lambda X: [x[:, : 64 + i % 5] for i, x in enumerate(np.tile(X, 2))],
        lambda X: da.from_array(X, chunks=((0, 40, 5), 1, 20)),
        lambda X: da.from_array(X[:, 0], chunks=10)[da.arange(45, chunks=10) % 2 == 0],
    ],
    ids=["array", "float32 table", "unequal lengths", "chunked in time", "unknown chunks"],
)
def test_features_are_the_local_ones(client, models, cbf, convert):
    X, model = convert(cbf[2]), models["transform"]
    features = shapejit.dask.transform(model, X)
    assert features.numblocks[0] > 1
    assert_same(features, model.transform(X.compute() if isinstance(X, da.Array) else X))


def test_the_schema_is_kept_and_checked_on_the_workers(client, noisy):
    X = np.concatenate([noisy[0][:600], 10 * noisy[2][:600]], axis=1)
    columns = {"a": X[:, 0].ravel(), "b": X[:, 1].ravel(), "label": noisy[1][:600].repeat(32)}
    frame = pytest.importorskip("pandas").DataFrame(columns)
    X, y = shapejit.load_dataset(frame, layout="long", window=32)
    model = shapejit.dask.fit(shapejit.PooledShapeletClassifier(**SMALL), X, y)
    for moved in (X[:, ::-1], list(X[:, ::-1])):
        assert_same(shapejit.dask.predict_proba(model, moved), model.predict_proba(np.asarray(X)))
    with pytest.raises(ValueError, match="has 2 points"):
        shapejit.dask.predict(model, X[:3, :, :2]).compute()


def test_float32_models_and_channels(client, cbf_channels):
    X, y = cbf_channels
    model = shapejit.RDSTClassifier(precision="float32", **SMALL).fit(X, y)
    lazy = shapejit.dask.transform(model, da.from_array(X, chunks=(7, 1, -1)), client=client)
    assert_same(lazy, model.transformer_.transform(X))


def test_predictions_are_the_local_ones(client, predictor, cbf):
    assert_same(shapejit.dask.predict(predictor, cbf[2]), predictor.predict(cbf[2]))
    if hasattr(predictor, "predict_proba"):
        assert_same(shapejit.dask.predict_proba(predictor, cbf[2]), predictor.predict_proba(cbf[2]))


def test_a_model_is_sent_once_and_uses_one_thread(client, cbf):
    X, y, X_test, _ = cbf
    forest = RandomForestClassifier(5, n_jobs=2)
    model = shapejit.RDSTClassifier(estimator=forest, n_jobs=2, **SMALL).fit(X, y)
    before = set(client.who_has())
    lazy = [shapejit.dask.predict(model, X_test), shapejit.dask.transform(model, X)]
    assert_same(lazy[0], model.predict(X_test))
    [key] = [key for key in set(client.who_has()) - before if "shapejit-model" in key]
    sent = distributed.Future(key, client).result()
    assert (sent.n_jobs, sent.estimator_.n_jobs) == (1, 1)
    assert (model.n_jobs, model.estimator_.n_jobs) == (2, 2)


def test_blocks_suit_the_memory_of_the_workers(client, models):
    features = shapejit.dask.transform(models["transform"], da.zeros((10**6, 64), chunks=-1))
    assert 2**30 / 100 < features.blocks[0].nbytes < 2**30 / 2 / 16
    with pytest.raises(ValueError, match=r"needs 3.* GiB on a worker .* limit is 1.00 GiB"):
        shapejit.dask.transform(models["transform"], da.zeros((4, 10**9)))


def test_a_result_is_joined_on_the_client(client, models, cbf):
    with distributed.get_task_stream(client) as stream:
        np.asarray(shapejit.dask.transform(models["transform"], np.tile(cbf[2], (9, 1, 1))))
    whole = models["transform"].transform(cbf[2]).nbytes * 9
    assert whole / 5 < max(task["nbytes"] for task in stream.data) < whole / 3


def test_a_killed_worker_changes_nothing(client, cbf, tmp_path):
    X, y, X_test, _ = cbf
    model = shapejit.RandomDilatedShapeletTransform(**SMALL).fit(X, y)
    pids = set(client.run(os.getpid).values())
    doomed = with_a_fatal_block(da.from_array(X_test, chunks=(3, -1, -1)), tmp_path / "killed", 7)
    assert_same(shapejit.dask.transform(model, doomed), model.transform(X_test))
    client.wait_for_workers(2, timeout=120)
    assert len(set(client.run(os.getpid).values()) - pids) == 1


def test_a_worker_warms_its_kernels_as_it_starts(client, cbf):
    model = shapejit.RDSTClassifier(shapelet_lengths=[7], **SMALL).fit(*cbf[:2])
    shapejit.dask.predict(model, cbf[2])
    client.restart_workers(list(client.nthreads())[:1])

    def kernels_still_needed():
        before = shapejit.cache_info()
        model.predict(cbf[2])
        after = shapejit.cache_info()
        compiled = after.kernels_compiled - before.kernels_compiled
        return compiled + after.kernels_loaded - before.kernels_loaded

    client.wait_for_workers(2, timeout=120)
    assert list(client.run(kernels_still_needed).values()) == [0, 0]


@pytest.mark.parametrize("bad", [4321, 4327], ids=["in the sample", "outside it"])
def test_errors_name_the_series_among_all(client, models, noisy, bad):
    X = noisy[0].copy()
    X[bad, 0, 5] = np.nan
    with pytest.raises(ValueError, match=f"series {bad}, channel 0, point 5"):
        shapejit.dask.predict(models["classifier"], X).compute()
    estimator = shapejit.RDSTEnsembleClassifier(**SMALL)
    with pytest.raises(ValueError, match=f"series {bad}, channel 0, point 5"):
        shapejit.dask.fit(estimator, X, noisy[1])
    assert not hasattr(estimator, "classes_")
    assert_features_are_freed(client)


def test_bad_arguments_are_refused_at_once(client, models, cbf):
    X, y, _, _ = cbf
    with pytest.raises(NotFittedError):
        shapejit.dask.predict(shapejit.RDSTClassifier(), X)
    with pytest.raises(ValueError, match="must be a classifier or ensemble"):
        shapejit.dask.predict_proba(models["regressor"], X)
    with pytest.raises(ValueError, match=r"must have the shape .* not \(5,\)"):
        shapejit.dask.predict(models["classifier"], da.zeros(5))
    with pytest.raises(ValueError, match="only the built-in ridge"):
        shapejit.dask.fit(shapejit.RDSTClassifier(estimator=RandomForestClassifier()), X, y)
    with pytest.raises(ValueError, match="X has 600 series, but y has 30"):
        shapejit.dask.fit(shapejit.RDSTClassifier(), da.zeros((600, 9)), y)


@pytest.mark.parametrize(
    "estimator",
    [
        shapejit.RDSTClassifier(**SMALL),
        shapejit.RDSTClassifier(class_weight="balanced", **SMALL),
        shapejit.RDSTRegressor(**SMALL),
    ],
    ids=["classifier", "weighted", "regressor"],
)
def test_a_fit_is_as_good_as_a_local_one(client, noisy, estimator):
    X, y, X_test, y_test = noisy
    if estimator._kind == "regressor":
        y, y_test = (part[:, 0, 5:20].mean(axis=1) for part in (X, X_test))
    elif estimator.class_weight:
        kept = (y != y[0]) | (np.arange(len(y)) % 5 == 0)
        X, y = X[kept], y[kept]
    local, spread = clone(estimator).fit(X, y), clone(estimator)
    lazy = da.from_array(X, chunks=(100, -1, -1)), da.from_array(y, chunks=999)
    assert shapejit.dask.fit(spread, *lazy) is spread
    assert spread.score(X_test, y_test) == pytest.approx(local.score(X_test, y_test), abs=0.005)
    assert spread.n_features_in_ == 32
    copy = pickle.loads(pickle.dumps(spread))
    assert np.array_equal(copy.predict(X_test), spread.predict(X_test))


def test_an_ensemble_draws_from_a_sample_and_learns_from_all(client, noisy):
    X, y, X_test, y_test = noisy
    estimator = shapejit.RDSTEnsembleClassifier(proba_normalization=0, **SMALL)
    local = clone(estimator).fit(X, y)
    spread = shapejit.dask.fit(estimator, X, y)
    # The shapelets are other ones, so this is the spread between seeds.
    assert spread.score(X_test, y_test) == pytest.approx(local.score(X_test, y_test), abs=0.02)
    raw = [shapelet for shapelet in spread.shapelets_ if shapelet.view == "raw"]
    assert max(shapelet.series for shapelet in raw) > 4000
    for one in raw:
        points = one.start + one.dilation * np.arange(one.length)
        assert np.array_equal(one.values, X[one.series][:, points])
        assert one.label == y[one.series]


def test_a_fit_outlives_a_worker_that_holds_features(client, noisy):
    X, y, X_test, _ = noisy
    expected = shapejit.dask.fit(shapejit.RDSTClassifier(**SMALL), X, y).decision_function(X_test)

    class KillInAPass(distributed.WorkerPlugin):
        passes = 0

        def transition(self, key, start, finish, **_):
            self.passes += "answer_pass" in str(key) and finish == "executing"
            if self.passes == 4:
                os.kill(os.getpid(), signal.SIGKILL)

    def arm(dask_worker):
        dask_worker.plugins["kill"] = KillInAPass()

    pids = set(client.run(os.getpid).values())
    client.run(arm)
    model = shapejit.dask.fit(shapejit.RDSTClassifier(**SMALL), X, y)
    client.wait_for_workers(2, timeout=120)
    client.run(lambda dask_worker: dask_worker.plugins.pop("kill", None) and None)
    assert set(client.run(os.getpid).values()) != pids
    assert np.array_equal(model.decision_function(X_test), expected)
    assert_features_are_freed(client)


def test_few_series_and_transforms_are_fitted_as_they_are_locally(client, cbf, noisy, models):
    few = shapejit.dask.fit(clone(models["classifier"]), da.from_array(cbf[0], chunks=8), cbf[1])
    assert np.array_equal(few.predict_proba(cbf[2]), models["classifier"].predict_proba(cbf[2]))
    ragged = [x[:, : 32 - i % 3] for i, x in enumerate(noisy[0][:600])]
    many = shapejit.dask.fit(clone(models["transform"]), ragged)
    local = clone(models["transform"]).fit(ragged)
    assert np.array_equal(many.transform(cbf[2]), local.transform(cbf[2]))


def test_a_pooled_fit_is_as_good_as_a_local_one(client, noisy):
    X, y, X_test, y_test = noisy
    local = shapejit.PooledShapeletClassifier(**SMALL).fit(X, y)
    model = shapejit.dask.fit(clone(local), da.from_array(X, 1000), y)
    assert_same(shapejit.dask.predict(model, X_test), model.predict(X_test))
    assert model.score(X_test, y_test) == pytest.approx(local.score(X_test, y_test), abs=0.005)


def test_a_stack_is_fitted_with_its_facts(client):
    random = np.random.default_rng(0)
    X = random.normal(size=(900, 2, 16))
    X[:, 1] = X[:, 1, :1]
    y = np.abs(X[:, 1, 0]) > 0.7
    model = shapejit.StackedShapeletClassifier(64, random_state=0)
    shapejit.dask.fit(model, da.from_array(X[:600], 200), y[:600])
    assert_same(shapejit.dask.predict(model, X[600:]), model.predict(X[600:]))
    assert model.score(X[600:], y[600:]) > 0.97
    assert_features_are_freed(client)


def test_groups_copies_and_wild_targets_are_handled_as_locally(client):
    X, y, groups = people(10)
    local = shapejit.PooledShapeletClassifier(256, random_state=0, solver="iterative")
    weights = 1 + y % 2
    model = shapejit.dask.fit(
        clone(local), da.from_array(X, 70), y, sample_weight=weights, groups=da.from_array(groups)
    )
    local.fit(X, y, weights, groups)
    assert model.held_out_accuracy_ == pytest.approx(local.held_out_accuracy_, abs=0.01)

    # Each copy lies in another block.
    (X, y), test = planted(400, 1), planted(1500, 2)
    shapejit.dask.fit(model, da.from_array(np.vstack([X, X]), 100), np.r_[y, y])
    assert model.held_out_accuracy_ == pytest.approx(model.score(*test), abs=0.05)

    X = planted(800, 1)[0]
    truth = X.mean(axis=(1, 2))
    targets = np.where(np.arange(800) % 97, truth, -9999)
    model = shapejit.PooledShapeletRegressor(256, random_state=0)
    assert shapejit.dask.fit(model, da.from_array(X, 100), targets).score(X, truth) > 0.9
    assert_features_are_freed(client)


def test_a_client_without_any_default(client, python):
    code = f"""
        import distributed, shapejit
        X, y = shapejit.generate_cbf(600, 16, random_state=0)
        with distributed.Client({client.scheduler.address!r}, set_as_default=False) as own:
            model = shapejit.dask.fit(shapejit.RDSTClassifier(20), X, y, client=own)
            print((shapejit.dask.predict(model, X, client=own).compute() == model.predict(X)).all())
    """
    assert python(code) == "True\n"


def test_a_worker_that_is_lost_while_kernels_are_warmed(client, models, cbf, monkeypatch):
    def lose(*_, **__):
        raise distributed.comm.CommClosedError

    monkeypatch.setattr(client, "register_plugin", lose)
    model = models["classifier"]
    assert_same(shapejit.dask.predict(model, cbf[2]), model.predict(cbf[2]))
