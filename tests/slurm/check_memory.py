"""Fits under the memory limits of a real Slurm, which kills a step that exceeds its own.

PYTHONPATH=$PWD/build/python scripts/with-slurm build/venv/bin/python tests/slurm/check_memory.py
"""

import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

PRELUDE = """
import multiprocessing, os, time
from pathlib import Path

def hold(mebibytes):
    return b"x" * (mebibytes << 20)

def wait_for(*names):
    while not all(map(os.path.exists, names)):
        time.sleep(0.1)

def fit(count=30):
    import shapejit

    X, y = shapejit.generate_cbf(count, 64, random_state=0)
    model = shapejit.RDSTClassifier(500, random_state=0).fit(X, y)
    assert model.score(X, y) > 0.9
    os.write(1, b"fitted\\n")
"""


def python(code):
    return shlex.join([sys.executable, "-c", PRELUDE + code])


def submit(*flags, script):
    """Whether the job succeeded, and what it printed."""
    with tempfile.TemporaryDirectory() as folder:
        command = ["sbatch", "--wait", "--time=3", "--acctg-freq=task=1", "--output=log", *flags]
        start = "#!/bin/sh\nexport SHAPEJIT_DISABLE_CACHE=1\n"
        done = subprocess.run(
            command, cwd=folder, input=start + script, text=True, stdout=subprocess.DEVNULL
        )
        return done.returncode == 0, (Path(folder) / "log").read_text()


def assert_fits(times, *flags, script):
    succeeded, log = submit(*flags, script=script)
    assert succeeded and log.count("fitted") == times, log


def check_that_the_limit_is_real():
    succeeded, log = submit("--mem=200", script=python("held = hold(400); time.sleep(60)"))
    assert not succeeded and "exceeded memory limit" in log, log


def check_parallel_steps():
    """Each step has 1000 MB of its own, whatever the others hold."""
    step = "srun --exact --ntasks=1 "
    sibling = "held = hold(350); Path('{}').touch(); wait_for('end')"
    script = "".join(f"{step}{python(sibling.format(name))} &\n" for name in "abc")
    script += step + python("wait_for(*'abc'); fit()") + "\ntouch end; wait"
    assert_fits(1, "--ntasks=4", "--mem-per-cpu=1000", script=script)


def check_a_forked_pool():
    """The workers share their parent's pages."""
    code = """
import shapejit, sklearn.base
held = hold(400)
with multiprocessing.get_context("fork").Pool(4) as pool:
    pool.map(fit, [30] * 4, chunksize=1)
    time.sleep(2)  # Slurm looks once a second.
"""
    assert_fits(4, "--cpus-per-task=4", "--mem=1000", script=python(code))


def check_a_rank_that_needs_more_than_its_share():
    code = "if os.environ['SLURM_PROCID'] == '0': held = hold(400); fit()"
    assert_fits(1, "--ntasks=4", "--mem=1000", script="srun " + python(code))


def check_an_inherited_limit():
    """Slurm leaves SLURM_MEM_PER_NODE of the outer job beside the inner one's own variable."""
    inner = shlex.quote(python("held = hold(300); fit()"))
    flags = "--wait --output=inner --cpus-per-task=4 --mem-per-cpu=4000"
    assert_fits(1, "--mem=200", script=f"sbatch {flags} --wrap {inner}; cat inner")


if __name__ == "__main__":
    for name, check in list(globals().items()):
        if name.startswith("check_") and (name in sys.argv or len(sys.argv) == 1):
            check()
            print(f"{name}: passed", flush=True)
