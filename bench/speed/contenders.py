"""One contender of the comparison, as a process that answers requests on its standard input.

Each runs in an environment of its own, so this file imports its library late, and the data and the
shapelets arrive as NumPy files.
"""

import json
import sys
import time
from collections.abc import Callable
from functools import cache
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np

Arrays = dict[str, Any]


class Shapejit:
    package = "shapejit"

    def __init__(self, precision: str = "float64") -> None:
        self.precision = precision

    def classifier(self) -> Any:
        import shapejit

        return shapejit.RDSTClassifier(random_state=0, precision=self.precision)

    def sampler(self) -> Any:
        import shapejit

        return shapejit.RandomDilatedShapeletTransform(random_state=0, precision=self.precision)

    def transformer(self, data: Arrays) -> Any:
        # The shapelets in `data` came from this call.
        return self.sampler().fit(data["X_train"], data["y_train"])


class Aeon:
    package = "aeon"

    def classifier(self) -> Any:
        from aeon.classification.shapelet_based import RDSTClassifier

        return RDSTClassifier(random_state=0)

    def sampler(self, **options: Any) -> Any:
        from aeon.transformations.collection.shapelet_based import RandomDilatedShapeletTransform

        return RandomDilatedShapeletTransform(random_state=0, **options)

    def transformer(self, data: Arrays) -> Any:
        fitted = self.sampler(max_shapelets=10).fit(data["X_train"], data["y_train"])
        count, _, length = data["values"].shape
        given = {
            0: data["values"],
            2: np.full(count, length),
            3: data["dilations"],
            4: data["thresholds"],
            5: data["normalized"],
        }
        # Transforming reads none of the other arrays.
        fitted.shapelets_ = tuple(
            given[i].astype(own.dtype) if i in given else own
            for i, own in enumerate(fitted.shapelets_)
        )
        return fitted


class Convst:
    package = "convst"

    def classifier(self) -> Any:
        from convst.classifiers import R_DST_Ridge

        return R_DST_Ridge(random_state=0, n_jobs=1)

    def transformer(self, data: Arrays) -> Any:
        from convst.transformers import R_DST

        fitted = R_DST(n_shapelets=10, random_state=0, n_jobs=1)
        fitted.fit(data["X_train"], data["y_train"])
        count, channels, length = data["values"].shape
        given = [
            data["values"][:, 0] if channels == 1 else data["values"].ravel(),
            np.full(count, length),
            data["dilations"],
            data["thresholds"],
            data["normalized"],
            np.full(count, channels),
            np.tile(np.arange(channels), count),
        ]
        fitted.shapelets_ = tuple(
            given[i].astype(own.dtype) for i, own in enumerate(fitted.shapelets_)
        )
        return fitted


class MiniRocket:
    package = "aeon"

    def classifier(self) -> Any:
        from aeon.classification.convolution_based import MiniRocketClassifier

        return MiniRocketClassifier(random_state=0)


CONTENDERS: dict[str, Any] = {
    "float64": Shapejit("float64"),
    "float32": Shapejit("float32"),
    "int16": Shapejit("int16"),
    "aeon 1.5.0": Aeon(),
    "newest aeon": Aeon(),
    "convst": Convst(),
    "MiniRocket": MiniRocket(),
}


def seconds_of(call: Callable[[], Any], least: float = 0.25) -> float:
    """The mean time of a call, which is repeated until the clock has run long enough."""
    start, calls = time.perf_counter(), 0
    while calls == 0 or time.perf_counter() - start < least:
        call()
        calls += 1
    return (time.perf_counter() - start) / calls


class Session:
    """The measures. Each takes a data file, and returns at least the seconds of one call."""

    def __init__(self, contender: Any) -> None:
        self.contender = contender
        self.data = cache(lambda path: dict(np.load(path)))
        self.transformer = cache(lambda path: contender.transformer(self.data(path)))
        self.fitted: Any = None

    def warm_up(self, path: str) -> dict[str, Any]:
        data = self.data(path)
        X, y = data["X_train"][::5], data["y_train"][::5]
        self.contender.classifier().fit(X, y).predict(X[:2])
        if hasattr(self.contender, "transformer"):
            self.transformer(path).transform(X[:2])
        ours = self.contender.package == "shapejit"
        return {"version": "" if ours else version(self.contender.package)}

    def transform(self, path: str) -> dict[str, Any]:
        transformer, X = self.transformer(path), self.data(path)["X_sample"]
        # The peers' running sums leave errors of their own in near-flat windows.
        least = transformer.transform(X[:1])[0, ::3]
        if np.median(np.abs(least - self.data(path)["least_distances"])) > 0.01:
            raise RuntimeError("these are not the features of the shared shapelets")
        return {"seconds": seconds_of(lambda: transformer.transform(X))}

    def sampling(self, path: str) -> dict[str, Any]:
        X, y = self.data(path)["X_train"], self.data(path)["y_train"]
        return {"seconds": seconds_of(lambda: self.contender.sampler().fit(X, y))}

    def end_to_end(self, path: str) -> dict[str, Any]:
        data, result = self.data(path), {}

        def run() -> None:
            self.fitted = self.contender.classifier().fit(data["X_train"], data["y_train"])
            predicted = self.fitted.predict(data["X_test"])
            result["accuracy"] = float(np.mean(predicted == data["y_test"]))

        seconds = seconds_of(run)
        return {"seconds": seconds, **result}

    def single_series(self, path: str) -> dict[str, Any]:
        """With the classifier of the last end-to-end run."""
        X = self.data(path)["X_test"][:1]
        return {"seconds": seconds_of(lambda: self.fitted.predict(X))}

    def threads(self, path: str, n_jobs: int) -> dict[str, Any]:
        transformer, X = self.transformer(path), self.data(path)["X_test"]
        transformer.set_params(n_jobs=n_jobs)
        seconds = seconds_of(lambda: transformer.transform(X), least=0.6)
        transformer.set_params(n_jobs=1)
        return {"seconds": seconds}


def main() -> None:
    session = Session(CONTENDERS[sys.argv[1]])
    answers, sys.stdout = sys.stdout, sys.stderr
    if len(sys.argv) > 2:
        session.end_to_end(str(Path(sys.argv[2])))
        return
    for line in sys.stdin:
        measure, *arguments = json.loads(line)
        print(json.dumps(getattr(session, measure)(*arguments)), file=answers, flush=True)


if __name__ == "__main__":
    main()
