"""Feeds recordings to an exported model on an emulated Cortex-M4, for benchmarks and tests."""

import subprocess
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

EXAMPLE = Path(__file__).parents[1] / "examples" / "firmware"
TOOLS = ("arm-linux-gnueabihf-gcc", "qemu-system-arm")


class Run(NamedTuple):
    events: list[tuple[int, int, Any, float]]  # As those of `scan`.
    flash: int
    ram: int  # The state, the model's static data and the stack.
    instructions: int


def output_of(command: Sequence[str | Path], folder: Path) -> str:
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=900)
    if done.returncode != 0:
        raise RuntimeError(done.stdout + done.stderr)
    return done.stdout


def emulate(
    model: Any, recordings: Sequence[Any], folder: Path, flags: Sequence[str] = (), **options: Any
) -> Run:
    """Each recording has the shape (n_channels, length), and a gap follows it."""
    model.export(folder / "model.c", **options)
    gap = np.full((len(recordings[0]), 1), -np.inf)
    rows = np.hstack([part for one in recordings for part in (one, gap)]).T
    rows.astype("<f4").tofile(folder / "samples.f32")
    probe = Path(__file__).with_name("cortex_m4_probe.c")
    # No library is linked, so a double or a sine would be an undefined symbol.
    text = output_of([EXAMPLE / "run", probe, "-Wl,-Map=map", *flags], folder)
    *events, (state, stack, thousands) = ([*map(int, line.split())] for line in text.splitlines())
    labels = [*model.classes_, "unknown"]
    flash, static = model_bytes((folder / "map").read_text())
    found = [(first, last, labels[k], millionths / 1e6) for first, last, k, millionths in events]
    return Run(found, flash, state + static + stack, 1000 * thousands)


def model_bytes(link_map: str) -> tuple[int, int]:
    """The flash and the RAM of what the linker kept of the object that defines model_push."""
    words = link_map.partition("Linker script and memory map")[2].split()
    own = words[words.index(".text.model_push") + 3]
    sections = [
        (words[i - 3], int(words[i - 1], 16))
        for i, word in enumerate(words)
        if word == own and words[i - 1].startswith("0x")
    ]
    return (
        sum(size for name, size in sections if name.startswith((".text", ".rodata", ".data"))),
        sum(size for name, size in sections if name.startswith((".data", ".bss"))),
    )


def scanned(model: Any, recordings: Sequence[Any], **options: Any) -> list[Any]:
    """The events of `scan`, with the rows numbered through all recordings."""
    frame = pd.DataFrame(np.hstack(recordings).T).add_prefix("channel ")
    frame["id"] = np.repeat(range(len(recordings)), [one.shape[1] for one in recordings])
    events = model.scan(frame, id_column="id", time_column="none", missing="interpolate", **options)
    return sorted(event[:4] for event in events)


def by_row(events: Sequence[Any]) -> NDArray[Any]:
    assert [event[0] for event in events] == [0] + [event[1] + 1 for event in events[:-1]]
    return np.repeat([str(event[2]) for event in events], [b + 1 - a for a, b, *_ in events])
