"""The `objanim` command."""

import signal
import sys

from . import _native


def main() -> int:
    # The command deals with Ctrl-C itself.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    arguments = sys.argv[1:]
    return _native.main(arguments, len(sys.orig_argv) - len(arguments))


if __name__ == "__main__":
    sys.exit(main())
