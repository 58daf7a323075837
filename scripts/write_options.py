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
TYPES = {
    "count": "int",
    "number": "float",
    "flag": "bool",
    "choice": "str",
    "count_or_word": "int | str",
}
PYTHON_HEAD = '''"""Written by scripts/write_options.py from the library's tables of options."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any

from numpy.typing import NDArray
'''
MANUAL_HEAD = """# Options

<!-- Written by scripts/write_options.py from the library's tables of options. -->

Each is a member of `TransformOptions` or `PooledOptions` in C++, a keyword in Python, and a flag of
the program with `-` for `_`, such as `--max-shapelets 500`. Python calls the seed `random_state`,
and draws one if it is `None`. [algorithm.md](algorithm.md) defines what they do.

| Option | Default in RDST | In the pooled model | Meaning |
|---|---|---|---|
"""


def options_of(method: str) -> list[tuple[str, str, object, str]]:
    """The name, type, default and help of each."""
    rows = _core.option_tables()[method]
    return [(name, kind, json.loads(usual), text) for name, kind, usual, text in rows]


def keywords_of(name: str, method: str) -> str:
    """A dataclass with the method's options."""
    fields = {}
    for option, kind, default, _ in options_of(method):
        hint = TYPES.get(kind, "Sequence[float] | NDArray[Any]")
        is_none = default is None or kind not in TYPES
        value = "| None = None" if is_none else f"= {default!r}".replace("'", '"')
        fields[option] = f"    {option}: {hint} {value}\n"
    del fields["seed"]
    lines = [*(fields.pop(n, "") for n in POSITIONAL), "    _: KW_ONLY\n", *fields.values()]
    return f"\n\n@dataclass(repr=False, eq=False)\nclass {name}:\n" + "".join(lines)


def manual_rows() -> str:
    """An option that the pooled model lacks has a dash."""
    pooled = {row[0]: json.dumps(row[2]) for row in options_of("pooled")}
    return "".join(
        f"| `{name}` | {'unset' if default is None else json.dumps(default)} "
        f"| {pooled.get(name, '-')} | {text} |\n"
        for name, _, default, text in options_of("rdst")
    )


def generated_files() -> dict[Path, str]:
    """The text that each file must have."""
    classes = keywords_of("RDSTOptions", "rdst") + keywords_of("PooledOptions", "pooled")
    return {
        ROOT / "python_bindings/shapejit/_options.py": PYTHON_HEAD + classes,
        ROOT / "docs/options.md": MANUAL_HEAD + manual_rows(),
    }


if __name__ == "__main__":
    for path, content in generated_files().items():
        path.write_text(content)
