"""Evaluates aeon's RDST on one thread, and prints the result of each seed as JSON."""

from __future__ import annotations

import argparse
import json
import time
from typing import Any

import numpy as np
from aeon.classification.shapelet_based import RDSTClassifier
from aeon.datasets import load_from_ts_file
from aeon.regression.shapelet_based import RDSTRegressor
from threadpoolctl import threadpool_limits


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("train")
    parser.add_argument("test")
    parser.add_argument("--regression", action="store_true")
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    x_train, y_train = load_from_ts_file(arguments.train)
    x_test, y_test = load_from_ts_file(arguments.test)
    estimator = RDSTRegressor if arguments.regression else RDSTClassifier

    # numba compiles here, outside the times.
    few = slice(None, None, max(1, len(y_train) // 40))
    estimator(max_shapelets=10, random_state=0).fit(x_train[few], y_train[few]).predict(x_test[:2])

    runs: list[dict[str, Any]] = []
    for seed in range(arguments.seeds):
        start = time.process_time()
        predicted = estimator(random_state=seed).fit(x_train, y_train).predict(x_test)
        run = {"cpu_seconds": time.process_time() - start}
        if arguments.regression:
            run["rmse"] = float(np.sqrt(np.mean((predicted - y_test) ** 2)))
        else:
            run["accuracy"] = float(np.mean(predicted == y_test))
        runs.append(run)
    print(json.dumps({"runs": runs}))


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
