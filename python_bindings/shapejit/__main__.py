"""The shapejit program, which the compiled module holds."""

import os
import sys

from shapejit import _core


def main() -> None:
    """Run the program with this process's arguments, and exit with its status."""
    sys.exit(_core.main([os.fsencode(argument) for argument in sys.argv[1:]]))


if __name__ == "__main__":
    main()
