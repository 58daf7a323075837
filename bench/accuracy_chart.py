"""Draws docs/images/accuracy.png from the runs of `shapejit experiment` in docs/accuracy.md."""

import argparse
import csv
import json
import subprocess
import sys
from pathlib import Path
from statistics import mean
from typing import Any

import matplotlib.pyplot as plt
from aeon.benchmarking.resampling import stratified_resample_data
from aeon.classification.convolution_based import MiniRocketClassifier
from matplotlib.ticker import NullFormatter

from shapejit import load_dataset

POOLED = {"pooled-1536": "1,536", "pooled-4096": "4,096", "shapejit-pooled": "12,288 shapelets"}
LINES = {"HC2": "HIVE-COTE 2", "MR-Hydra": "MultiROCKET-Hydra"}


def summary_of(results: Path, name: str) -> Any:
    flags = ["--results", str(results), "--name", name, "--summary", "--compare", "shapejit"]
    command = [sys.executable, "-m", "shapejit", "experiment", *flags, "--json"]
    return json.loads(subprocess.check_output(command))


def minirocket_gain(problem: Path, results: Path) -> float:
    """Over RDST, on the first three of its resamples."""
    train, test = (load_dataset(problem / f"{problem.name}_{p}.ts") for p in ("TRAIN", "TEST"))
    gains = []
    for i in range(3):
        split = stratified_resample_data(*train, *test, random_state=i) if i else (*train, *test)
        model = MiniRocketClassifier(random_state=i).fit(*split[:2])
        file = results / "shapejit" / "Predictions" / problem.name / f"testResample{i}.csv"
        gains.append(model.score(*split[2:]) - float(file.read_text().split("\n")[2].split(",")[0]))
    return float(mean(gains))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("archive", type=Path)
    parser.add_argument("results", type=Path)
    parser.add_argument("published", type=Path, help="ucr112_accuracy.csv")
    parser.add_argument("minirocket", type=float, help="its time over RDST's, from bench/race.py")
    arguments = parser.parse_args()
    runs = [summary_of(arguments.results, name) for name in POOLED]
    problems = {problem["name"] for problem in runs[0]["datasets"]}
    with arguments.published.open(newline="") as file:
        rows = [row for row in csv.DictReader(file) if row["dataset"] in problems]

    def gain_of(peer: str) -> float:
        return mean(float(row[f"{peer}_mean30"]) - float(row["RDST_mean30"]) for row in rows)

    figure, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
    keys = ("time_ratio", "accuracy_difference", "standard_error")
    times, gains, errors = ([run["comparisons"][0][key] for run in runs] for key in keys)
    ax.errorbar(times, gains, errors, color="#d55e00", marker="o", elinewidth=0.6, capsize=2)
    points = [(f"Pooled, {n}", t, g) for n, t, g in zip(POOLED.values(), times, gains, strict=True)]
    rocket = mean(minirocket_gain(arguments.archive / name, arguments.results) for name in problems)
    print(f"MiniRocket gains {rocket:+.4f}")
    others = [("RDST", 1, 0.0), ("MiniRocket", arguments.minirocket, rocket)]
    for _, time, gain in others:
        ax.plot(time, gain, "o", color="#0072b2")
    for name, time, gain in points[-1:] + others:
        ax.annotate(name, (time, gain), (6, 5), textcoords="offset points")
    for name, time, gain in points[:-1]:
        ax.annotate(name, (time, gain), (-10, -4), textcoords="offset points", ha="right")
    for (peer, name), side in zip(LINES.items(), ("top", "bottom"), strict=True):
        ax.axhline(gain_of(peer), color="#8c959f", linestyle="--", linewidth=0.8)
        ax.text(3.9, gain_of(peer), f"{name}, published", ha="right", va=side, color="#59636e")
    ax.set(xscale="log", xlim=(0.06, 4), ylabel="gain in accuracy over RDST")
    ax.set_xlabel("time to fit and predict, as a multiple of shapejit's RDST")
    ax.set_xticks([0.1, 0.25, 0.5, 1, 2], ["0.1", "0.25", "0.5", "1", "2"])
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)
    picture = Path(__file__).resolve().parent.parent / "docs" / "images" / "accuracy.png"
    figure.savefig(picture, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
