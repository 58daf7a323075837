"""The memory that fitting and transforming take beyond their input and output, as each size grows.

Run it with PYTHONPATH=build/python, or with the package installed.
"""

import multiprocessing
import resource

import shapejit

CASES = [(100, 128, 10_000), (1000, 128, 10_000), (100, 1280, 10_000), (100, 128, 100_000)]
MIB = 1 << 20


def peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def measure(count: int, length: int, shapelets: int) -> str:
    X, y = shapejit.generate_cbf(count, length=length, random_state=0)
    transform = shapejit.RandomDilatedShapeletTransform(alpha_similarity=0, random_state=0)
    transform.set_params(max_shapelets=10).fit_transform(X[:3], y[:3])  # Loads the kernels.
    before = peak_bytes()
    features = transform.set_params(max_shapelets=shapelets).fit_transform(X, y)
    rest = peak_bytes() - before - features.nbytes
    sizes = (X.nbytes, features.nbytes, rest)
    return f"| {count} | {length} | {shapelets} | " + " | ".join(f"{s / MIB:.1f}" for s in sizes)


def main() -> None:
    print("| Series | Length | Shapelets | Input, MiB | Output, MiB | Model and scratch, MiB |")
    print("|--:|--:|--:|--:|--:|--:|")
    # A process for each case, as a peak cannot be reset.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for row in pool.starmap(measure, CASES, chunksize=1):
            print(row, "|")


if __name__ == "__main__":
    main()
