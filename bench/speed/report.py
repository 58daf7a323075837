"""Prints the tables of a comparison as Markdown, and draws its chart beside the results."""

import json
import sys
from pathlib import Path
from statistics import geometric_mean, mean, median
from typing import Any

from matplotlib.figure import Figure

RIVAL = "aeon 1.5.0"
PEERS = [RIVAL, "newest aeon", "convst"]
ROWS = [
    ("Transform, float64", "transform", "float64"),
    ("Transform, float32", "transform", "float32"),
    ("Transform, int16", "transform", "int16"),
    ("Sampling", "sampling", "float64"),
    ("Fit and predict", "end_to_end", "float64"),
    ("One series", "single_series", "float64"),
]


def gain(answers: dict[str, Any], ours: str, peer: str) -> float:
    """The median over the rounds of the peer's time divided by ours."""
    rounds = zip(answers[peer], answers[ours], strict=True)
    return float(median(theirs["seconds"] / own["seconds"] for theirs, own in rounds))


def seconds(answers: list[dict[str, float]]) -> float:
    return median(answer["seconds"] for answer in answers)


def print_table(header: list[str], rows: list[list[str]]) -> None:
    for row in [header, ["---"] + ["--:"] * (len(header) - 1), *rows]:
        print("| " + " | ".join(row) + " |")
    print()


def print_summary(sets: dict[str, Any], names: dict[str, str]) -> None:
    def cell(measure: str, ours: str, peer: str) -> str:
        if any(peer not in data[measure] for data in sets.values()):
            return ""
        return f"{geometric_mean(gain(data[measure], ours, peer) for data in sets.values()):.1f}×"

    peers = [peer for peer in PEERS if peer in names]
    print_table(
        ["Times as fast as", *(names[peer] for peer in peers)],
        [[title, *(cell(measure, ours, peer) for peer in peers)] for title, measure, ours in ROWS],
    )


def print_by_data_set(sets: dict[str, Any]) -> None:
    def rate(data: dict[str, Any], name: str) -> str:
        return f"{data['terms'] / seconds(data['transform'][name]) / 1e9:.1f}"

    print_table(
        [f"Against {RIVAL}", *(row[0] for row in ROWS), "Two threads", "G terms/s", "aeon's"],
        [
            [
                name,
                *(f"{gain(data[measure], ours, RIVAL):.1f}×" for _, measure, ours in ROWS),
                f"{median(data['two_threads']):.0%}",
                rate(data, "float64"),
                rate(data, RIVAL),
            ]
            for name, data in sets.items()
        ],
    )
    threads = geometric_mean(median(data["two_threads"]) for data in sets.values())
    print(f"Two threads give {threads:.1%} of the throughput of two processes.\n")


def print_end_to_end(sets: dict[str, Any], names: dict[str, str]) -> None:
    runs = [data["end_to_end"] for data in sets.values()]
    print_table(
        ["Fit and predict", "Seconds, geometric mean", "Seconds, all sets", "Mean accuracy"],
        [
            [
                names[name],
                f"{geometric_mean(seconds(run[name]) for run in runs):.2f}",
                f"{sum(seconds(run[name]) for run in runs):.1f}",
                f"{mean(run[name][0]['accuracy'] for run in runs):.3f}",
            ]
            for name in runs[0]
        ],
    )


def draw_chart(sets: dict[str, Any], path: Path) -> None:
    figure = Figure(figsize=(8, 4.6), layout="constrained")
    axes = figure.subplots()
    names = sorted(sets, key=lambda name: gain(sets[name]["transform"], "float64", RIVAL))
    for shift, (title, measure, ours) in [(0.2, ROWS[0]), (-0.2, ROWS[4])]:
        gains = [gain(sets[name][measure], ours, RIVAL) for name in names]
        bars = axes.barh([i + shift for i in range(len(names))], gains, height=0.38, label=title)
        axes.bar_label(bars, fmt="%.0f×", padding=2, fontsize=8)
    axes.set_xscale("log")
    axes.set_xlim(left=1)
    axes.xaxis.set_major_formatter("{x:.0f}×")
    axes.set_yticks(range(len(names)), names)
    axes.set_xlabel(f"Times as fast as {RIVAL} (one thread, warm; logarithmic)")
    axes.spines[["top", "right"]].set_visible(False)
    figure.legend(loc="outside upper center", ncols=2, frameon=False)
    figure.savefig(path, dpi=110)


def main() -> None:
    path = Path(sys.argv[1])
    results = json.loads(path.read_text())
    versions = results["versions"]
    names = {name: name for name in versions} | {"float64": "shapejit"}
    for name, package in [("newest aeon", "aeon"), ("convst", "convst")]:
        if name in versions:
            names[name] = f"{package} {versions[name]}"

    print_summary(results["datasets"], names)
    print_by_data_set(results["datasets"])
    print_end_to_end(results["datasets"], names)
    if first := results.get("first_run"):
        ours, theirs = first["float64"], first[RIVAL]
        print(f"With empty caches, {first['dataset']} takes {ours:.2f} s against {theirs:.0f} s.")
    draw_chart(results["datasets"], path.with_name("speed.png"))


if __name__ == "__main__":
    main()
