"""Writes Python's keywords and the manual's table from the library's table of options.

Run it after a build, with PYTHONPATH=build/python. A test checks that both files are current.
"""

import json
from pathlib import Path

from shapejit import _core

ROOT = Path(__file__).parent.parent
# aeon's positional parameters, in aeon's order.
POSITIONAL = [
    "max_shapelets",
    "shapelet_lengths",
    "proba_normalization",
    "threshold_percentiles",
    "alpha_similarity",
    "use_prime_dilations",
]
TYPES = {"count": "int", "number": "float", "flag": "bool", "choice": "str"}
PYTHON_HEAD = '''"""Written by scripts/write_options.py from src/options/options.cpp."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray


@dataclass(repr=False, eq=False)
class OptionParameters:
'''
MANUAL_HEAD = """# Options

<!-- Written by scripts/write_options.py from src/options/options.cpp. -->

Each is a member of `TransformOptions` in C++, a keyword in Python, and a flag of the program with
`-` for `_`, such as `--max-shapelets 500`. Python calls the seed `random_state`, and draws one if
it is `None`. [algorithm.md](algorithm.md) defines what they do.

| Option | Default | Meaning |
|---|---|---|
"""


def generated_files() -> dict[Path, str]:
    """The text that each file must have."""
    fields, manual = {}, MANUAL_HEAD
    for name, kind, default, text in json.loads(_core.option_table()):
        manual += f"| `{name}` | {'unset' if default is None else json.dumps(default)} | {text} |\n"
        hint = TYPES.get(kind, "Sequence[float] | NDArray[Any]")
        is_none = default is None or kind not in TYPES
        value = f"| None = {None}" if is_none else f"= {default!r}".replace("'", '"')
        fields[name] = f"    {name}: {hint} {value}\n"
    del fields["seed"]
    lines = [*map(fields.pop, POSITIONAL), "    _: KW_ONLY\n", *fields.values()]
    return {
        ROOT / "python_bindings/shapejit/_options.py": PYTHON_HEAD + "".join(lines),
        ROOT / "docs/options.md": manual,
    }


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content)
