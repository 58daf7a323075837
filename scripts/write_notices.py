"""Adds the notices of other projects' code to an unpacked wheel. scripts/build-wheel runs it.

    python scripts/write_notices.py CONDA_PREFIX BUILD_DIR UNPACKED_WHEEL

No list is kept. A package of the environment is named if the build read one of its headers, or the
wheel holds one of its shared libraries.
"""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from typing import Any

# The module uses the system's copies of these.
NOT_IN_THE_WHEEL = ("sysroot", "kernel-headers", "python")
# The build gets this one from pip. The environment has it for its licence.
FROM_PIP = "pybind11"
# GCC's libraries, such as libgomp, come with their exception to the GPL, but not with the GPL.
UNDER_GCCS_TERMS = "GCC-exception"
GCCS_TEXTS = ("GNU GENERAL PUBLIC LICENSE Version 3,", "GCC RUNTIME LIBRARY EXCEPTION Version 3.1,")


def used_packages(prefix: Path, build: Path, wheel: Path) -> list[dict[str, Any]]:
    read = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    used = {os.path.relpath(line.strip(), prefix) for line in read.splitlines() if line[:1] == " "}
    # auditwheel puts a hash into the name of each copy.
    libraries = {re.sub(r"-[0-9a-f]{8}\.", ".", file.name) for file in wheel.glob("*.libs/*")}
    used |= {f"lib/{name}" for name in libraries}
    packages = [json.loads(file.read_text()) for file in sorted(prefix.glob("conda-meta/*.json"))]
    unknown = libraries - {Path(file).name for package in packages for file in package["files"]}
    if unknown:
        sys.exit(f"no package has {', '.join(unknown)}, so the wheel would lack its notice")
    return [
        package
        for package in packages
        if package["name"] == FROM_PIP
        or (
            used.intersection(package["files"]) and not package["name"].startswith(NOT_IN_THE_WHEEL)
        )
    ]


def notice_of(package: dict[str, Any], prefix: Path) -> str:
    info = Path(package["extracted_package_dir"]) / "info"
    home = json.loads((info / "about.json").read_text()).get("home", "conda-forge")
    files = sorted(file for file in (info / "licenses").rglob("*") if file.is_file())
    files += [prefix / file for file in package["files"] if file.startswith("share/licenses/")]
    title = f"{package['name']} {package['version']} ({package['license']})\nSource: {home}"
    return "\n\n".join([f"{'=' * 80}\n{title}", *(f.read_text(errors="replace") for f in files)])


def gpl_3(prefix: Path) -> str:
    """As the package of the environment's linker has it."""
    (linker,) = prefix.glob("conda-meta/ld_impl_*.json")
    folder = Path(json.loads(linker.read_text())["extracted_package_dir"])
    title = "The GNU General Public License, to which the GCC Runtime Library Exception above adds"
    return f"{'=' * 80}\n{title}\n\n{(folder / 'info/licenses/COPYING3').read_text()}"


def notices_of(packages: list[dict[str, Any]], prefix: Path) -> list[str]:
    notices = [notice_of(package, prefix) for package in packages]
    if any(UNDER_GCCS_TERMS in package["license"] for package in packages):
        notices.append(gpl_3(prefix))
        words = " ".join(" ".join(notices).split())
        if lacking := [title for title in GCCS_TEXTS if title not in words]:
            sys.exit(f"the notices of GCC's libraries would lack the {lacking[0].rstrip(',')}")
    return notices


def main() -> None:
    prefix, build, wheel = map(Path, sys.argv[1:])
    notices = notices_of(used_packages(prefix, build, wheel), prefix)
    (licences,) = wheel.glob("*.dist-info/licenses")
    start = "This wheel holds code of the following projects, as conda-forge packages them."
    (licences / "THIRD-PARTY-NOTICES.txt").write_text("\n\n".join([start, *notices]) + "\n")


if __name__ == "__main__":
    main()
