#!/usr/bin/env python3
"""Prints the tables of docs/accuracy.md, which also describes the data folder."""

from __future__ import annotations

import argparse
import csv
import math
from pathlib import Path
from statistics import mean

from measured_run import evaluate, evaluate_aeon, parse_arguments, print_header, print_row

CLASSIFICATION_SEEDS = 3
REGRESSION_SEEDS = 5
PEERS = {"RDST": "RDST", "MultiROCKET-Hydra": "MR-Hydra", "HIVE-COTE 2": "HC2"}
PLAIN: dict[str, list[str]] = {"shapejit": ["--method", "rdst"]}
INT16 = {"`int16`": ["--precision", "int16"]}
ENSEMBLE = {"Ensemble": ["--method", "ensemble"]}


def problems_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.iterdir() if path.is_dir())


def mean_over_seeds(program: Path, problem: Path, key: str, seeds: int, *options: str) -> float:
    runs = (evaluate(program, problem, "--seed", seed, *options) for seed in range(seeds))
    return mean(float(run.report[key]) for run in runs)


def read_published(path: Path, suffix: str = "") -> dict[str, dict[str, float]]:
    """For each peer, its accuracy on each problem."""
    with path.open(newline="") as file:
        rows = list(csv.DictReader(file))
    return {
        title: {row["dataset"]: float(row[name + suffix]) for row in rows if row[name + suffix]}
        for title, name in PEERS.items()
    }


def figure(value: float) -> str:
    return "none" if math.isnan(value) else f"{value:.4f}"


def print_accuracies(
    program: Path,
    folder: Path,
    variants: dict[str, list[str]],
    published: dict[str, dict[str, float]],
) -> None:
    print_header(["Problem", *variants, *published])
    table = []
    for problem in problems_in(folder):
        row = [
            mean_over_seeds(program, problem, "accuracy", CLASSIFICATION_SEEDS, *options)
            for options in variants.values()
        ]
        row += [peer.get(problem.name, math.nan) for peer in published.values()]
        print_row([problem.name, *map(figure, row)])
        table.append(row)
    print_row(["**Mean**", *(f"**{figure(mean(column))}**" for column in zip(*table, strict=True))])


def ucr(arguments: argparse.Namespace) -> None:
    published = read_published(arguments.data / "published/ucr112_accuracy.csv", "_original_split")
    print_accuracies(arguments.program, arguments.data / "ucr", PLAIN | INT16 | ENSEMBLE, published)


def uea(arguments: argparse.Namespace) -> None:
    published = read_published(arguments.data / "published/uea_accuracy.csv")
    print_accuracies(arguments.program, arguments.data / "uea", PLAIN, published)


def irregular(arguments: argparse.Namespace) -> None:
    variants = {
        title: [*options, "--missing", "interpolate"]
        for title, options in (PLAIN | ENSEMBLE).items()
    }
    print_accuracies(arguments.program, arguments.data / "irregular", variants, {})


def regression(arguments: argparse.Namespace) -> None:
    print_header(["Problem", "shapejit", "aeon", "Ratio"])
    for problem in problems_in(arguments.data / "regression"):
        ours = mean_over_seeds(
            arguments.program, problem, "rmse", REGRESSION_SEEDS, "--regression", *PLAIN["shapejit"]
        )
        peer = evaluate_aeon(
            arguments.aeon_python, problem, "--regression", "--seeds", REGRESSION_SEEDS
        )
        theirs = mean(run["rmse"] for run in peer.report["runs"])
        print_row([problem.name, f"{ours:.4f}", f"{theirs:.4f}", f"{ours / theirs:.3f}"])


def main() -> None:
    parts = {part.__name__: part for part in (ucr, uea, irregular, regression)}
    arguments = parse_arguments(__doc__, parts)
    for name in arguments.only:
        parts[name](arguments)


if __name__ == "__main__":
    main()
