"""Starts the shapejit program, which is installed inside the package."""

import os
import signal
import sys
from importlib.util import find_spec


def main() -> None:
    """Replace this process by the program."""
    # In an editable installation, only the compiled module lies beside the program.
    module = find_spec("shapejit._core")
    if module is None or module.origin is None:
        sys.exit("shapejit: the package is not built; install it with pip")
    # Python ignores these signals, and the program would inherit that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    program = os.path.join(os.path.dirname(module.origin), "bin", "shapejit")
    os.execv(program, ["shapejit", *sys.argv[1:]])


if __name__ == "__main__":
    main()
