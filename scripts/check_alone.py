"""Checks that each source file compiles alone, which a unity build does not show.

    python3 scripts/check_alone.py BUILD_DIR [FILE...]

Each file of the finished build is parsed with the options of the unity file that holds it.
"""

import json
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path


def commands_of(build: Path) -> Iterator[list[str]]:
    for entry in json.loads((build / "compile_commands.json").read_text()):
        if "/Unity/" in entry["file"]:
            words = shlex.split(entry["command"])
            for source in re.findall(r'#include "(.+)"', Path(entry["file"]).read_text()):
                yield [*words[: words.index("-o")], "-fsyntax-only", "-w", source]


def main() -> int:
    build, *wanted = (Path(word).resolve() for word in sys.argv[1:])
    commands = [words for words in commands_of(build) if not wanted or Path(words[-1]) in wanted]
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        statuses = list(pool.map(subprocess.call, commands))
    failed = [words[-1] for words, status in zip(commands, statuses, strict=True) if status]
    print(f"{len(commands) - len(failed)} of {len(commands)} files compile alone")
    for source in failed:
        print(f"{source} does not")
    return 1 if failed or not commands else 0


if __name__ == "__main__":
    sys.exit(main())
