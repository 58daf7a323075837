"""The default limit on memory, in a job of several processes."""

import os
from pathlib import Path

import pytest

POOL = """
    import multiprocessing, os, shapejit

    X, y = shapejit.generate_cbf(30, 64, random_state=0)
    model = shapejit.RDSTClassifier(200, random_state=0)
    context = multiprocessing.get_context("fork")
    all_here = context.Barrier(4)
    inherited = b"x" * ({inherited} << 20)

    def fit(_):
        own = b"x" * ({own} << 20)
        all_here.wait(100)
        try:
            return model.fit(X, y).score(X, y) > 0.9
        except ValueError as error:
            return "refused" if "the memory limit is" in str(error) else error
        finally:
            all_here.wait(100)

    with context.Pool(4) as pool:
        print(*set(pool.map(fit, range(4), chunksize=1)))
"""


@pytest.fixture
def in_job(python):
    if "SLURM_JOB_ID" in os.environ:
        pytest.skip("a real job's limit would win")
    return lambda code: python(code, SLURM_JOB_ID=os.getpid(), SLURM_MEM_PER_NODE=800).strip()


def test_pages_that_a_pool_shares_with_its_parent_count_once(in_job):
    assert in_job(POOL.format(inherited=300, own=0)) == "True"


def test_pages_of_the_workers_own_add_up(in_job):
    rollup = Path("/proc/self/smaps_rollup")
    if not rollup.exists() or "Pss_Anon" not in rollup.read_text():
        pytest.skip("it needs Linux 5.3")
    assert in_job(POOL.format(inherited=0, own=200)) == "refused"
