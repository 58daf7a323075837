#!/usr/bin/env python3
"""Prints the tables of docs/models.md: the time, memory and accuracy of large fits."""

from __future__ import annotations

import argparse
import tempfile
from pathlib import Path

from measured_run import (
    Run,
    evaluate,
    evaluate_aeon,
    measure,
    parse_arguments,
    print_header,
    print_row,
)

# The most series that get the exact solver with default options.
EXACT_COUNT = 4096
RDST = ("--method", "rdst")
ONE_THREAD = ("--threads", 1)


def generate(program: Path, folder: str, count: int, seed: int) -> Path:
    """Cylinder-Bell-Funnel series of 128 points. A smaller count gives the first of a larger."""
    path = Path(folder) / f"{count}-{seed}.ts"
    measure(program, "generate", "-n", count, "--length", 128, "--seed", seed, "-o", path)
    return path


def cost(run: Run) -> list[str]:
    return [f"{run.cpu_seconds:.1f} s", f"{run.peak_bytes / 2**20:,.0f} MiB"]


def fit(arguments: argparse.Namespace) -> None:
    program = arguments.program
    print_header(["Training series", "Memory limit", "Accuracy", "CPU time", "Peak memory"])
    with tempfile.TemporaryDirectory() as folder:
        test = generate(program, folder, 10_000, seed=1)
        for count, limit in ((EXACT_COUNT, "4G"), (50_000, "4G"), (50_000, "600M")):
            train = generate(program, folder, count, seed=0)
            run = measure(
                program, "evaluate", train, test, *RDST, "--memory-limit", limit, "--json"
            )
            print_row([f"{count:,}", limit, f"{run.report['accuracy']:.4f}", *cost(run)])


def predict(arguments: argparse.Namespace) -> None:
    program = arguments.program
    print_header(["Series to predict", "CPU time", "Peak memory"])
    with tempfile.TemporaryDirectory() as folder:
        model = Path(folder) / "model"
        measure(program, "fit", generate(program, folder, 300, seed=0), "-o", model, *RDST)
        for count in (50_000, 500_000):
            data = generate(program, folder, count, seed=1)
            print_row([f"{count:,}", *cost(measure(program, "predict", model, data))])


def aeon(arguments: argparse.Namespace) -> None:
    print_header(["Problem", "Tool", "Accuracy", "CPU time", "Peak memory"])
    for name in ("ucr/PhalangesOutlinesCorrect", "uea/PenDigits"):
        problem = arguments.data / name
        ours = evaluate(arguments.program, problem, *RDST, *ONE_THREAD)
        print_row([problem.name, "shapejit", f"{ours.report['accuracy']:.4f}", *cost(ours)])
        process = evaluate_aeon(arguments.aeon_python, problem)
        warm = process.report["runs"][0]
        theirs = Run(process.output, warm["cpu_seconds"], process.peak_bytes)
        print_row([problem.name, "aeon", f"{warm['accuracy']:.4f}", *cost(theirs)])


def main() -> None:
    parts = {part.__name__: part for part in (fit, predict, aeon)}
    arguments = parse_arguments(__doc__, parts)
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
