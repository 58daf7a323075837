"""Usage: check_exports.py INCLUDE_FOLDER LIBRARY LIBRARY_WITH_EVERY_SYMBOL

The library must export all that its headers declare, and nothing else.
"""

import re
import subprocess
import sys
from pathlib import Path


def symbols(library, kinds):
    listing = subprocess.check_output(["nm", "-DC", "--defined-only", library], text=True)
    rows = (line.split(" ", 2) for line in listing.splitlines())
    return {name for _, kind, name in rows if kind in kinds}


def is_declared(symbol):
    found = re.match(r"(?:[a-z ]+ for )?shapejit::(\w+)", symbol)
    return found is not None and found[1] in declared


include, library, whole = sys.argv[1:]
headers = "".join(path.read_text() for path in Path(include).rglob("*.hpp"))
declared = set(re.findall(r"^(?:class|struct) (\w+)[^;\n]*\{", headers, re.M))
declared |= set(re.findall(r"^\w[\w:<>, ]* (\w+)\(", headers, re.M))

exported = symbols(library, "TWVDBRiu")
private = sorted(name for name in exported if not is_declared(name))
absent = sorted(name for name in symbols(whole, "T") - exported if is_declared(name))
print(f"{len(exported)} exported; private: {private}; absent: {absent}")
sys.exit(bool(private or absent or not exported))
