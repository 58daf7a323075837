"""The package in a process that it does not own."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from numpy.testing import assert_array_equal
from threadpoolctl import threadpool_limits

import shapejit
from shapejit import RandomDilatedShapeletTransform, RDSTClassifier, _run


def test_importing_does_nothing(python, tmp_path):
    code = """
        import os, sys
        import shapejit

        def threads():
            return len(os.listdir("/proc/self/task"))

        assert threads() == 1 and "numpy" not in sys.modules
        assert "shapejit/_core" not in open("/proc/self/maps").read()
        import sklearn.base
        before = threads()
        shapejit.RDSTClassifier(n_jobs=2)
        assert threads() == before and "shapejit/_core" in open("/proc/self/maps").read()
        assert not {"numba", "aeon", "matplotlib"} & set(sys.modules)
        assert shapejit.cache_info().kernels_compiled == 0
    """
    python(code, SHAPEJIT_CACHE_DIR=tmp_path / "cache")
    assert not (tmp_path / "cache").exists()


def test_every_public_name_resolves():
    assert all(getattr(shapejit, name).__name__ == name for name in shapejit.__all__)
    assert not hasattr(shapejit, "RDST")


def test_the_program_has_the_packages_version(program):
    assert shapejit.__version__ in program("--version")


@pytest.mark.parametrize(
    "order", [("with_numba", "with_shapejit"), ("with_shapejit", "with_numba")]
)
def test_beside_numba(python, order):
    code = f"""
        def with_numba():
            import numba

            @numba.njit(parallel=True)
            def total(n):
                result = 0
                for i in numba.prange(n):
                    result += i
                return result

            assert total(100) == 4950

        def with_shapejit():
            import shapejit

            X, y = shapejit.generate_cbf(12, 40, random_state=0)
            assert shapejit.RDSTClassifier(50, n_jobs=2).fit(X, y).score(X, y) == 1

        {order[0]}(), {order[1]}(), {order[0]}()
    """
    python(code, SHAPEJIT_DISABLE_CACHE=1)


def features_of(X):
    return RandomDilatedShapeletTransform(200, n_jobs=2, random_state=0).fit_transform(X)


@pytest.mark.filterwarnings("ignore:This process .* is multi-threaded")
def test_forked_children_run_in_parallel_after_and_during_use(cbf):
    expected, stop = features_of(cbf[0]), threading.Event()

    def keep_busy():
        while not stop.is_set():
            features_of(cbf[0])

    with ThreadPoolExecutor(1) as background:
        busy = background.submit(keep_busy)
        try:
            with multiprocessing.get_context("fork").Pool(2, maxtasksperchild=1) as pool:
                results = pool.map_async(features_of, [cbf[0]] * 6, chunksize=1).get(timeout=120)
        finally:
            stop.set()
        busy.result()
    for features in results:
        assert_array_equal(features, expected)


def test_threads_share_one_model(predictor, cbf):
    with ThreadPoolExecutor(4) as pool:
        found = list(pool.map(lambda x: predictor.predict([x])[0], cbf[2]))
    assert_array_equal(found, [predictor.predict([x])[0] for x in cbf[2]])


def test_threadpoolctl_lowers_all_cpus_but_not_a_stated_count():
    with threadpool_limits(1):
        assert (_run.thread_count(-1), _run.thread_count(3)) == (1, 3)
    assert _run.thread_count(-1) == shapejit._core.available_threads()


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_ctrl_c_stops_a_long_fit_that_leaves_the_gil_free(n_jobs):
    """The signal comes from a Python thread, which can run only while the GIL is free."""
    X, y = shapejit.generate_cbf(300, 20_000, random_state=0)
    model, main = RDSTClassifier(n_jobs=n_jobs), threading.get_ident()
    native_call = []

    def note_the_native_call(frame, event, function):
        if event == "c_call" and function.__name__ == "fit":
            native_call.append(threading.Timer(0.2, signal.pthread_kill, (main, signal.SIGINT)))
            native_call[0].start()

    started = os.times().user
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    sys.setprofile(note_the_native_call)
    try:
        with pytest.raises(KeyboardInterrupt):
            model.fit(X, y)
    finally:
        sys.setprofile(None)
        signal.signal(signal.SIGINT, previous)
    # The whole fit takes many times as long. CPU time does not depend on the machine's load.
    assert os.times().user - started < 3
    assert not hasattr(model, "classes_")
    assert model.set_params(max_shapelets=5).fit(X[:9, :, :50], y[:9]).n_shapelets_ == 5


def test_a_fork_waits_for_a_thread_that_draws_a_seed(python):
    """Otherwise the child would inherit NumPy's lock, held by a thread that it does not have."""
    code = """
        import os, sys, threading
        import numpy as np, shapejit

        begun, forking, ended = threading.Event(), threading.Event(), threading.Event()

        class Slow(np.random.RandomState):
            def bytes(self, length):
                begun.set()
                forking.wait()
                ended.set()
                return super().bytes(length)

        shapejit.generate_cbf(3)
        # This hook is the first to run, and the draw then goes on only if the fork blocks: nothing
        # else makes the forking thread give up the GIL.
        os.register_at_fork(before=forking.set)
        sys.setswitchinterval(1000)
        threading.Thread(target=shapejit.generate_cbf, args=(3, 8, 1, Slow())).start()
        begun.wait()
        if os.fork() == 0:
            print(ended.is_set() and len(shapejit.generate_cbf(3)[0]), flush=True)
            os._exit(0)
        os.wait()
    """
    assert python(code) == "3\n"
