"""Draws docs/images/explanation.png. Needs the package with its plot extra."""

from pathlib import Path

import shapejit
from shapejit import plot


def main() -> None:
    X_train, y_train = shapejit.generate_cbf(60, random_state=0)
    X_test, _ = shapejit.generate_cbf(3, random_state=1)
    model = shapejit.RDSTClassifier(random_state=0).fit(X_train, y_train)
    picture = Path(__file__).resolve().parent.parent / "docs" / "images" / "explanation.png"
    picture.parent.mkdir(exist_ok=True)
    plot.explanation(model, X_test[1]).savefig(picture, dpi=100, metadata={"Software": None})


if __name__ == "__main__":
    main()
