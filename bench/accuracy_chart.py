"""Draws docs/images/accuracy.png from the tables of docs/accuracy.md and docs/performance.md."""

from pathlib import Path

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.ticker import NullFormatter
from numpy.typing import NDArray

DOCS = Path(__file__).resolve().parent.parent / "docs"
COLORS = {"Stacked": "#009e73", "Pooled": "#d55e00", "RDST": "#0072b2"}


def table_in(page: str, corner: str) -> dict[str, NDArray[np.float64]]:
    """The columns of the table that has this first cell, without its last row of means."""
    text = (DOCS / page).read_text()
    lines = text[text.index(f"| {corner} |") :].partition("\n\n")[0].splitlines()
    names, _, *rows, _ = ([cell.strip() for cell in line.split("|")[2:-1]] for line in lines)
    return dict(zip(names, np.array(rows, dtype=float).T, strict=True))


def main() -> None:
    accuracy = table_in("accuracy.md", "Problem")
    speed = table_in("performance.md", "Times as fast as MiniRocket")
    figure, ax = plt.subplots(figsize=(7.5, 4), layout="constrained")
    for name, color in COLORS.items():
        gains = accuracy[name] - accuracy["RDST"]
        point = (np.exp(-np.log(speed[name]).mean()), gains.mean())
        error = gains.std(ddof=1) / len(gains) ** 0.5
        ax.errorbar(*point, error, color=color, marker="o", elinewidth=0.6, capsize=2)
        ax.annotate(name, point, (8, 4), textcoords="offset points")
    for name, side in (("HIVE-COTE 2", "top"), ("MultiROCKET-Hydra", "bottom")):
        gain = float(np.mean(accuracy[name] - accuracy["Published: RDST"]))
        ax.axhline(gain, color="#8c959f", linestyle="--", linewidth=0.8)
        ax.text(2.4, gain, f"{name}, published", ha="right", va=side, color="#59636e")
    ax.set(xscale="log", xlim=(0.18, 2.5), ylabel="gain in accuracy over RDST")
    ax.set_xlabel("time to fit and predict, as a multiple of MiniRocket's")
    ax.set_xticks([0.25, 0.5, 1, 2], ["0.25", "0.5", "1", "2"])
    ax.xaxis.set_minor_formatter(NullFormatter())
    ax.spines[["top", "right"]].set_visible(False)
    figure.savefig(DOCS / "images" / "accuracy.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
