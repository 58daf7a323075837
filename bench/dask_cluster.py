#!/usr/bin/env python3
"""Works on more features than the workers of a local Dask cluster hold, and checks the results.

A transform of over 2 GiB comes back whole, with and without a killed worker, and fits on the
cluster are compared with local ones.
"""

import argparse
import os
import signal
import threading
import time
from pathlib import Path
from typing import Any

import dask
import numpy as np
from distributed import Client, LocalCluster

import shapejit
import shapejit.dask


def worker_pids(client: Client) -> set[int]:
    return set(client.run(os.getpid).values())


def check_transform(client: Client, count: int) -> None:
    X, y = shapejit.generate_cbf(count, 128, random_state=0)
    model = shapejit.RandomDilatedShapeletTransform(random_state=0, n_jobs=-1).fit(X[:300], y[:300])
    expected = model.transform(X)
    seconds = 0.0
    for kill in (False, True):
        features = shapejit.dask.transform(model, X)
        pids = worker_pids(client)
        killer = threading.Timer(seconds / 3, os.kill, (min(pids), signal.SIGKILL))
        if kill:
            killer.start()
        start = time.perf_counter()
        result = features.compute()
        seconds = time.perf_counter() - start
        killer.cancel()
        client.wait_for_workers(len(pids), timeout=300)
        restarts = len(worker_pids(client) - pids)
        equal = np.array_equal(result.view(np.uint64), expected.view(np.uint64))
        print(
            f"transform: {result.nbytes / 2**30:.2f} GiB in {features.numblocks[0]} blocks, "
            f"{seconds:.1f} s, {restarts} restarts, the same bits: {equal}"
        )
        if not equal or restarts != kill:
            raise SystemExit("the transform failed")


def check_fit(client: Client, name: str, train: tuple[Any, Any], test: tuple[Any, Any]) -> None:
    pids = worker_pids(client)
    local = shapejit.RDSTClassifier(random_state=0, n_jobs=-1).fit(*train).score(*test)
    model = shapejit.dask.fit(shapejit.RDSTClassifier(random_state=0, n_jobs=-1), *train)
    spread = np.mean(np.asarray(shapejit.dask.predict(model, test[0])) == test[1])
    print(
        f"fit {name}: {len(train[0])} series, "
        f"{len(train[0]) * 12 * model.n_shapelets_ / 2**30:.2f} GiB of features, accuracy "
        f"{spread:.4f} (local {local:.4f}), {len(worker_pids(client) - pids)} restarts"
    )
    if abs(spread - local) > 0.005:
        raise SystemExit("the fits differ")


def noisy_cbf(count: int, seed: int) -> tuple[Any, Any]:
    """Any fit gets the plain problem right."""
    X, y = shapejit.generate_cbf(count, 128, random_state=seed)
    return X + np.random.default_rng(seed).normal(scale=4, size=X.shape), y


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("datasets", nargs="*", type=Path, help="folders with NAME_TRAIN.ts")
    parser.add_argument("--transform", type=int, default=10_000, help="series, or 0 to skip")
    parser.add_argument("--fit", type=int, default=12_000, help="generated series, or 0 to skip")
    parser.add_argument("--worker-memory", default="1GiB")
    arguments = parser.parse_args()
    # Otherwise the cluster gives up a worker that takes 15 seconds to restart.
    dask.config.set({"distributed.deploy.lost-worker-timeout": "10m"})
    cluster = LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        memory_limit=arguments.worker_memory,
        host="127.0.0.1",
        dashboard_address="127.0.0.1:0",
        scheduler_kwargs={"dashboard": False},
    )
    with cluster, cluster.get_client() as client:
        if arguments.transform:
            check_transform(client, arguments.transform)
        if arguments.fit:
            check_fit(client, "noisy CBF", noisy_cbf(arguments.fit, 1), noisy_cbf(10_000, 2))
        for folder in arguments.datasets:
            parts = (folder / f"{folder.name}_{part}.ts" for part in ("TRAIN", "TEST"))
            check_fit(client, folder.name, *map(shapejit.load_dataset, parts))


if __name__ == "__main__":
    main()
