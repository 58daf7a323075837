"""Draws the pictures of explanations in docs/images. Needs the package with its plot extra."""

from pathlib import Path

import numpy as np

import shapejit
from shapejit import plot


def main() -> None:
    X_train, y_train = shapejit.generate_cbf(60, random_state=0)
    X_test, _ = shapejit.generate_cbf(3, random_state=1)
    model = shapejit.PooledShapeletClassifier(random_state=0).fit(X_train, y_train)
    small = model.prune(X_train, y_train, 10)
    random = np.random.default_rng(0)
    noise, has_wave = random.normal(size=(102, 300)), np.arange(102) % 2 == 1
    for x in (noise[i] for i in np.flatnonzero(has_wave)):
        start = random.integers(270)
        x[start : start + 30] += 3 * np.sin(np.linspace(0, 2 * np.pi, 30))
    labels = np.where(has_wave, "wave", "noise")
    detector = shapejit.PooledShapeletClassifier(random_state=0).fit(noise[:100], labels[:100])
    folder = Path(__file__).resolve().parent.parent / "docs" / "images"
    for name, figure in {
        "saliency": plot.saliency(detector, noise[-1], smooth=9),
        "explanation": plot.explanation(small, X_test[1]),
        "small-model": plot.all_shapelets(small),
    }.items():
        figure.savefig(folder / f"{name}.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
