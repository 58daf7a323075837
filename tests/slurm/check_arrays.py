"""Submits the example scripts to a real Slurm, and compares their results with a serial run's.

scripts/with-slurm python3 tests/slurm/check_arrays.py build/shapejit --tasks 200
"""

import argparse
import os
import re
import subprocess
import tempfile
import time
from pathlib import Path

HERE = Path(__file__).resolve().parent
EXAMPLES = HERE.parents[1] / "examples" / "slurm"
DATASETS = {"Plain": [], "Channels": ["--channels", "3"], "Long": ["--length", "200"], "Mean": []}


def run(*command, cwd=None, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, f"{command}: {done.stderr}"
    return done.stdout


def as_regression(text):
    """The target of each series is its mean."""
    rows = [line.split(":")[0] for line in text.split("@data\n")[1].splitlines()]
    means = [sum(map(float, row.split(","))) / (row.count(",") + 1) for row in rows]
    lines = (f"{row}:{mean}\n" for row, mean in zip(rows, means, strict=True))
    return "@targetLabel true\n@data\n" + "".join(lines)


def make_archive(program, folder):
    for name, flags in DATASETS.items():
        (folder / name).mkdir(parents=True)
        for seed, part in enumerate(["TRAIN", "TEST"]):
            text = run(program, "generate", "-n", 20 + 130 * seed, "--seed", seed, *flags)
            path = folder / name / f"{name}_{part}.ts"
            path.write_text(as_regression(text) if name == "Mean" else text)


def predictions_in(results):
    """Every file's lines, without the times."""
    found = {}
    for path in results.glob("*/Predictions/*/*.csv"):
        lines = path.read_text().split("\n")
        lines[2] = lines[2].split(",")[0]
        found[path.relative_to(results)] = lines
    return found


class Checker:
    def __init__(self, program, folder, tasks):
        self.program, self.folder = program, folder
        make_archive(program, folder / "data")
        resamples = -(-2 * tasks // len(DATASETS))
        self.flags = ["--data", folder / "data", "--resamples", resamples, "--max-shapelets", 100]
        run(program, "experiment", *self.flags, "--results", folder / "serial", "--no-cache")
        self.expected = predictions_in(folder / "serial")
        assert len(self.expected) == resamples * len(DATASETS)

    def submit(self, name, script, array):
        (self.folder / name).mkdir(exist_ok=True)
        command = ["sbatch", f"--array={array}", "--cpus-per-task=2", EXAMPLES / f"{script}.sbatch"]
        path = f"{HERE}:{os.environ['PATH']}"
        variables = {"PATH": path, "REAL_PROGRAM": self.program, "SHAPEJIT_CACHE_DIR": "kernels"}
        run(*command, *self.flags, "--results", "results", cwd=self.folder / name, **variables)

    def check(self, name, tasks):
        """Returns the number of kernels that the tasks compiled, and that they loaded."""
        logs = [path.read_text() for path in (self.folder / name).glob("slurm-*.out")]
        text = "".join(logs)
        assert len(logs) == tasks, f"{name}: {len(logs)} logs"
        assert not re.search("shapejit: (error|warning)", text), text
        assert predictions_in(self.folder / name / "results") == self.expected, name

        # The last line of each task's last attempt. The shares must not overlap.
        pattern = r"(\d+) jobs?: .* 0 failed; (\d+) kernels? compiled, (\d+) loaded"
        lasts = [re.findall(pattern, log)[-1] for log in logs]
        jobs, compiled, loaded = (sum(map(int, column)) for column in zip(*lasts, strict=True))
        assert jobs == len(self.expected), f"{name}: {jobs} jobs"
        killed = text.count("ended with status 137")
        assert killed > 0, f"{name}: no task was killed"
        print(
            f"{name}: {tasks} tasks, {text.count('first attempt')} requeued, {killed} of them "
            f"killed at work; {jobs} results equal the serial run's; "
            f"{compiled} kernels compiled, {loaded} loaded"
        )
        return compiled, loaded


def wait_for_slurm(seconds):
    deadline = time.monotonic() + seconds
    while queue := run("squeue", "--noheader"):
        assert time.monotonic() < deadline, f"jobs are still queued:\n{queue}"
        time.sleep(0.5)


def check_arrays(program, folder, tasks):
    checker = Checker(program, folder, tasks)
    warmed = folder / "warmed" / "kernels"
    warmed.parent.mkdir()
    run(program, "warmup", SHAPEJIT_CACHE_DIR=warmed)
    # Permissions do not stop root. The mount ends with the namespace, if not before.
    run("mount", "--bind", "-o", "ro", warmed, warmed)
    try:
        checker.submit("cold", "shared-cache", f"0-{tasks - 1}")
        checker.submit("disabled", "no-cache", f"1-{3 * tasks}:3")
        checker.submit("warmed", "warmed-cache", "1,5,9-10,21%3")
        wait_for_slurm(120 + 5 * tasks)
    finally:
        run("umount", "--lazy", warmed)

    compiled, loaded = checker.check("cold", tasks)
    assert compiled > 0 and loaded > 0
    run(program, "cache", "verify", SHAPEJIT_CACHE_DIR=folder / "cold" / "kernels")
    compiled, loaded = checker.check("disabled", tasks)
    assert compiled > 0 and loaded == 0 and not (folder / "disabled" / "kernels").exists()
    compiled, loaded = checker.check("warmed", 5)
    assert compiled == 0 and loaded > 0


def check_shares(program, folder):
    """Ranks split their task's share, and a nested job ignores what it has inherited."""
    make_archive(program, folder / "data")
    work = f"{program} experiment --data data --resamples 3 --max-shapelets 5 --no-cache --results"
    nested = f"sbatch --ntasks=1 --wrap '{work} {{}}'"
    for flags, script in (
        (["--ntasks=3"], f"srun {work} ranks"),
        (["--ntasks=3"], f"{work} script"),
        (["--ntasks=2", "--array=0-1"], f"srun {work} both"),
        (["--array=0-2"], f"[ $SLURM_ARRAY_TASK_ID != 1 ] || {nested.format('in_array')}"),
        (["--ntasks=2"], f'srun sh -c "[ \\$SLURM_PROCID = 0 ] || {nested.format("in_step")}"'),
    ):
        run("sbatch", *flags, "--wrap", script, cwd=folder)
    wait_for_slurm(120)
    text = "".join(path.read_text() for path in folder.glob("slurm-*.out"))
    for name in ("ranks", "script", "both", "in_array", "in_step"):
        assert len(predictions_in(folder / name)) == 12, f"{name}: {text}"
    shares = sorted(map(int, re.findall(r"(\d+) jobs?: ", text)))
    assert shares == [3] * 4 + [4] * 3 + [12] * 3, text
    print("ranks and nested jobs take their shares")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("program", type=Path)
    parser.add_argument("--tasks", type=int, default=12)
    parser.add_argument("--keep", type=Path, help="a new folder to work in, which is kept")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(arguments.keep or temporary).resolve()
        check_arrays(arguments.program.resolve(), folder, arguments.tasks)
        check_shares(arguments.program.resolve(), folder / "shares")


if __name__ == "__main__":
    main()
