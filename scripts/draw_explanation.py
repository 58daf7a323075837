"""Draws the pictures of explanations in docs/images. Needs the package with its plot extra."""

from pathlib import Path

import shapejit
from shapejit import plot


def main() -> None:
    X_train, y_train = shapejit.generate_cbf(60, random_state=0)
    X_test, _ = shapejit.generate_cbf(3, random_state=1)
    model = shapejit.PooledShapeletClassifier(random_state=0).fit(X_train, y_train)
    small = model.prune(X_train, y_train, 10)
    folder = Path(__file__).resolve().parent.parent / "docs" / "images"
    for name, figure in {
        "saliency": plot.saliency(model, X_test[1]),
        "explanation": plot.explanation(small, X_test[1]),
        "small-model": plot.all_shapelets(small),
    }.items():
        figure.savefig(folder / f"{name}.png", dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
