"""Prints the scores of docs/stacked.md: of one model, beside those of an earlier run.

    PYTHONPATH=OLD/build/python python bench/stacked.py DATA Pooled > pooled.tsv
    python bench/stacked.py DATA Stacked --against pooled.tsv

The model is Pooled, Stacked, or Trees: scikit-learn's extra trees on quantiles of intervals.
"""

import argparse
import wave
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.ensemble import ExtraTreesClassifier, ExtraTreesRegressor
from sklearn.metrics import accuracy_score, f1_score, root_mean_squared_error
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import shapejit

Scores = Iterator[tuple[str, float]]
Rows = NDArray[np.intp]


def quantiles(X: NDArray[Any]) -> NDArray[Any]:
    found = []
    for view in (X, np.diff(X), np.diff(X, 2), np.abs(np.fft.rfft(X))):
        for parts in (2**level for level in range(6) if 2**level <= view.shape[2]):
            for part in np.array_split(view, parts, axis=2):
                shares = np.linspace(0, 1, part.shape[2] // 4 + 2)
                found.append(np.hstack(np.quantile(part, shares, axis=2)))
    return np.hstack(found)


class Bench:
    def __init__(self, data: Path, model: str) -> None:
        self.data, self.model = data, model

    def predict(
        self, X: Any, y: Any, train: Rows, test: Rows, seed: int, groups: Any = None
    ) -> Any:
        X_train, X_test = ([X[i] for i in rows] for rows in (train, test))
        regresses, options = y.dtype.kind == "f", {}
        if self.model == "Trees":
            trees = ExtraTreesRegressor if regresses else ExtraTreesClassifier
            features = FunctionTransformer(lambda given: quantiles(np.array(given)))
            model = make_pipeline(features, trees(max_features=0.1, random_state=seed))
        else:
            kind = "Regressor" if regresses else "Classifier"
            model = getattr(shapejit, f"{self.model}Shapelet{kind}")(random_state=seed)
            # Releases before the stack take no groups.
            if groups is not None and self.model == "Stacked":
                options["groups"] = groups[train]
        return model.fit(X_train, y[train], **options).predict(X_test)

    def archive(self, folder: Path, runs: int) -> Scores:
        """The original splits, with so many seeds."""
        for first in sorted(folder.rglob("*_TRAIN.ts*")):
            paths = (first, first.with_name(first.name.replace("_TRAIN", "_TEST")))
            (X, y), (X_test, y_test) = (
                shapejit.load_dataset(p, missing="interpolate") for p in paths
            )
            count, X, y = len(y), [*X, *X_test], np.concatenate([y, y_test])
            score = accuracy_score
            if folder.name == "regression":
                y, score = y.astype(float), root_mean_squared_error
            train, test = np.split(np.arange(len(y)), [count])
            scores = [score(y[test], self.predict(X, y, train, test, run)) for run in range(runs)]
            yield first.name.partition("_")[0], float(np.mean(scores))

    def by_group(
        self, X: Any, y: Any, groups: Any, score: Callable[..., float], folds: int = 0
    ) -> float:
        """Each group is left out in turn, or each of so many folds of them."""
        predicted = np.empty_like(y)
        for train, test in GroupKFold(folds or len(set(groups))).split(y, groups=groups):
            predicted[test] = self.predict(X, y, train, test, 0, groups)
        return score(y, predicted)

    def uea(self) -> Scores:
        return self.archive(self.data / "uea", 3)

    def irregular(self) -> Scores:
        return self.archive(self.data / "irregular", 3)

    def crop(self) -> Scores:
        return self.archive(self.data / "field/Crop", 1)

    def beats(self) -> Scores:
        X, y, rr, patients, train, test = self._beats()
        X = np.hstack([X, np.repeat(rr[:, :, None], X.shape[2], axis=2)])
        for seed in range(3):
            predicted = self.predict(X, y, train, test, seed, patients)
            yield (
                f"Heartbeats, macro-F1, seed {seed}",
                f1_score(y[test], predicted, average="macro"),
            )

    def digits(self) -> Scores:
        X, names = [], []
        for path in sorted((self.data / "field/digits").rglob("*.wav")):
            with wave.open(str(path)) as sound:
                X.append(np.frombuffer(sound.readframes(sound.getnframes()), "<i2")[None] / 32768)
            names.append(path.stem.split("_"))
        y, speakers, _ = np.array(names).T
        yield "digits", self.by_group(X, y, speakers, accuracy_score)

    def watch(self) -> Scores:
        yield "watch", self.by_group(*self._watch(), accuracy_score)

    def regression(self) -> Scores:
        yield from self.archive(self.data / "regression", 5)
        X, _, rr, patients, train, test = self._beats()
        y, train, test = rr[:, 0].astype(float), train[::8], test[::4]
        predicted = self.predict(X, y, train, test, 0, patients)
        yield (
            "The interval before a beat, from its shape",
            root_mean_squared_error(y[test], predicted),
        )
        X, _, subjects = self._watch()
        turning = np.linalg.norm(X[:, 3:], axis=1).mean(axis=1).astype(float)
        error = self.by_group(X[:, :3], turning, subjects, root_mean_squared_error, 3)
        yield "A watch's rate of turning, from its accelerations", error

    def _beats(self) -> tuple[Any, ...]:
        parts = [np.load(self.data / f"field/beats_{part}.npz") for part in ("train", "test")]
        columns = [np.concatenate([p[name] for p in parts]) for name in ("X", "y", "rr", "patient")]
        return *columns, *np.split(np.arange(len(columns[0])), [len(parts[0]["y"])])

    def _watch(self) -> tuple[Any, Any, Any]:
        import pandas as pd

        windows = []
        table = pd.read_csv(self.data / "field/watch.csv.gz")
        for (label, subject, _), take in table.groupby(["label", "subject", "take"]):
            values = take.drop(columns=["label", "subject", "take"]).to_numpy()[:, -6:].T
            windows += [
                (values[:, t : t + 200], str(label), subject)
                for t in range(0, len(take) - 199, 100)
            ]
        X, y, subjects = map(np.array, zip(*windows, strict=True))
        return X, y, subjects


def main() -> None:
    parts = ["uea", "irregular", "crop", "beats", "digits", "watch", "regression"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("model", choices=["Pooled", "Stacked", "Trees"])
    parser.add_argument("--only", nargs="+", choices=parts, default=parts)
    parser.add_argument("--against", type=Path)
    arguments = parser.parse_args()
    lines = arguments.against.read_text().splitlines() if arguments.against else []
    earlier = {name: float(score) for name, score, *_ in (line.split("\t") for line in lines)}
    bench = Bench(arguments.data, arguments.model)
    for part in arguments.only:
        scores, gains = [], []
        for name, score in getattr(bench, part)():
            scores.append(score)
            gains.append(score - earlier.get(name, np.nan))
            print(f"{name}\t{score:.5f}\t{gains[-1]:+.4f}", flush=True)
        if len(scores) > 1 and part != "regression":
            error = np.std(gains, ddof=1) / len(gains) ** 0.5
            print(f"Mean of {part}\t{np.mean(scores):.5f}\t{np.mean(gains):+.4f} ± {error:.4f}")


if __name__ == "__main__":
    main()
