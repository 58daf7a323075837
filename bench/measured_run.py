"""Runs the program, or aeon, in a process of its own and measures it."""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

BENCH = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Run:
    output: str
    cpu_seconds: float
    peak_bytes: int

    @property
    def report(self) -> dict[str, Any]:
        report: dict[str, Any] = json.loads(self.output)
        return report


def measure(*command: object) -> Run:
    words = [str(word) for word in command]
    with subprocess.Popen(words, stdout=subprocess.PIPE, text=True) as process:
        assert process.stdout is not None
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(words)} ended with status {process.returncode}")
    return Run(output, usage.ru_utime + usage.ru_stime, usage.ru_maxrss * 1024)


def split_files(problem: Path) -> list[Path]:
    return [problem / f"{problem.name}_{split}.ts" for split in ("TRAIN", "TEST")]


def evaluate(program: Path, problem: Path, *options: object) -> Run:
    return measure(program, "evaluate", *split_files(problem), "--json", *options)


def evaluate_aeon(python: Path, problem: Path, *options: object) -> Run:
    return measure(python, BENCH / "aeon_evaluate.py", *split_files(problem), *options)


def parse_arguments(description: str | None, parts: Iterable[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("data", type=Path, help="the folder of the data sets")
    parser.add_argument("--only", nargs="+", choices=list(parts), default=list(parts))
    parser.add_argument("--program", type=Path, default=BENCH.parent / "build" / "shapejit")
    parser.add_argument(
        "--aeon-python", type=Path, default=Path(sys.executable), help="a Python that has aeon"
    )
    return parser.parse_args()


def print_row(cells: Sequence[object]) -> None:
    print("| " + " | ".join(str(cell) for cell in cells) + " |", flush=True)


def print_header(cells: Sequence[str]) -> None:
    print()
    print_row(cells)
    print("|---" * len(cells) + "|")
