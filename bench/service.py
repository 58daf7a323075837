"""Measures rejection, costs and updates, for docs/service.md.

Usage: python bench/service.py FIELD {unknown,costs,updates,speed}... [--seeds 1] [--shapelets N]

FIELD is a folder with watch.csv.gz, beats_train.npz, beats_test.npz and Crop/.
"""

import argparse
import pickle
import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from sklearn.linear_model import RidgeClassifier
from sklearn.metrics import balanced_accuracy_score, f1_score, recall_score, roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler

import shapejit
from fits import Array, Figures, Lines, watch
from small_models import calibration_error


class Part(NamedTuple):
    X: Array
    y: Array
    groups: Array | None = None

    def of(self, rows: Array) -> dict[str, Any]:
        """As keywords of a fit."""
        groups = None if self.groups is None else self.groups[rows]
        return {"X": self.X[rows], "y": self.y[rows], "groups": groups}


def seconds_of(work: Callable[..., object], **keywords: Any) -> float:
    start = time.process_time()
    work(**keywords)
    return time.process_time() - start


def plain_ridge_accuracy(transform: Any, alpha: float, train: Part, test: Part) -> float:
    """Of the built-in ridge's formula, on given shapelets."""

    def bounded(standardized: Array) -> Array:
        cut = standardized.clip(-3, 3, out=standardized)
        return np.asarray(cut * (1 - cut * cut / 27))

    scalers = [StandardScaler(copy=False) for _ in range(2)]
    inputs = make_pipeline(scalers[0], FunctionTransformer(bounded), scalers[1])
    ridge = RidgeClassifier(alpha, copy_X=False, solver="cholesky")
    ridge.fit(inputs.fit_transform(transform.transform(train.X)), train.y)
    parts = np.array_split(test.X, len(test.X) // 1000 + 1)
    predicted = [ridge.predict(inputs.transform(transform.transform(X))) for X in parts]
    return float(np.mean(np.concatenate(predicted) == test.y))


@dataclass
class Bench:
    field: Path
    seed: int
    options: dict[str, Any]

    def classifier(self, **options: Any) -> Any:
        return shapejit.PooledShapeletClassifier(random_state=self.seed, **self.options, **options)

    def watch(self) -> tuple[Part, Part]:
        """Subjects 1 to 4, and 5 to 7."""
        X, y, subjects = watch(self.field)
        old = subjects <= 4
        return Part(X[old], y[old], subjects[old]), Part(X[~old], y[~old], subjects[~old])

    def problems(self) -> Iterator[tuple[str, Part, Part, Array]]:
        """With the training series in a random order, in which overlapping windows are together."""
        random = np.random.default_rng(self.seed)
        train, test = self.watch()
        stretches = np.arange(len(train.y)) // 10
        turns = random.permutation(stretches[-1] + 1)[stretches]
        yield "watch", train, test, np.argsort(turns, kind="stable")
        train, test = (
            Part(*shapejit.load_dataset(self.field / f"Crop/Crop_{part}.tsv.gz"))
            for part in ("TRAIN", "TEST")
        )
        yield "Crop", train, test, random.permutation(len(train.y))

    def unknown(self) -> Lines:
        train, test = self.watch()
        for label in np.unique(train.y):
            scores = self.classifier().fit(**train.of(train.y != label)).score_samples(test.X)
            known = test.y != label
            figures = {
                "area under the curve": roc_auc_score(known, scores),
                "known rejected at 0.05": np.mean(scores[known] <= 0.05),
                "unknown rejected": np.mean(scores[~known] <= 0.05),
            }
            yield "watch, mean", figures
            yield f"watch without {label}", figures

    def costs(self) -> Lines:
        train, test = (np.load(self.field / f"beats_{part}.npz") for part in ("train", "test"))

        def scored(model: Any) -> Figures:
            predicted = model.predict(test["X"])
            return {
                "f1_macro": f1_score(test["y"], predicted, average="macro"),
                "balanced_accuracy": balanced_accuracy_score(test["y"], predicted),
                "recall of S": recall_score(test["y"] == "S", predicted == "S"),
            }

        for metric in "f1_macro", "balanced_accuracy":
            model = self.classifier(costs=metric)
            model.fit(train["X"], train["y"], groups=train["patient"])
            yield f"heartbeats, tuned for {metric}", scored(model)
        yield "heartbeats, without costs", scored(model.with_costs(None))

    def updates(self) -> Lines:
        for name, train, test, order in self.problems():

            def scored(model: Any, test: Part = test) -> Figures:
                right = model.score(test.X, test.y)
                return {"accuracy": right, "calibration": calibration_error(model, test.X, test.y)}

            whole = self.classifier().fit(**train.of(order))
            yield f"{name}, a new fit", scored(whole)
            first, *later = np.array_split(order, 11)
            model = self.classifier().partial_fit(**train.of(first))
            yield f"{name}, the first eleventh", {"accuracy": model.score(test.X, test.y)}
            right = plain_ridge_accuracy(model.transformer_, whole.alpha_, train, test)
            yield f"{name}, ridge on all with its shapelets", {"accuracy": right}
            for rows in later:
                model.partial_fit(**train.of(rows))
            yield f"{name}, after ten updates", scored(model)

    def speed(self) -> Lines:
        for name, train, _, order in self.problems():
            count = len(order) // 21
            old, new, both = train.of(order[count:]), train.of(order[:count]), train.of(order)
            model, whole = self.classifier(updatable=True), self.classifier()
            first = seconds_of(model.fit, **old)
            update = seconds_of(copy(model).partial_fit, **new)
            fit = seconds_of(whole.fit, **both)
            update = (update + seconds_of(copy(model).partial_fit, **new)) / 2
            figures = {
                "fit, s": fit,
                "fit / update of 5%": fit / update,
                "updatable fit / fit": first * len(order) / len(old["y"]) / fit,
                "MB": len(pickle.dumps(whole)) / 1e6,
                "updatable MB": len(pickle.dumps(model)) / 1e6,
            }
            yield name, figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("field", type=Path)
    parser.add_argument("kinds", nargs="+", choices=["unknown", "costs", "updates", "speed"])
    parser.add_argument("--seeds", type=int, default=1)
    parser.add_argument("--shapelets", type=int)
    arguments = parser.parse_args()
    options = {"max_shapelets": arguments.shapelets} if arguments.shapelets else {}
    for kind in arguments.kinds:
        lines: dict[str, list[Figures]] = defaultdict(list)
        for seed in range(arguments.seeds):
            for name, figures in getattr(Bench(arguments.field, seed, options), kind)():
                lines[name].append(figures)
        for name, runs in lines.items():
            means = (f"{key} {np.mean([run[key] for run in runs]):.4f}" for key in runs[0])
            print(f"{name:40}", *means, sep="  ", flush=True)


if __name__ == "__main__":
    main()
