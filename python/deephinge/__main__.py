"""The `deephinge` command, which unlike the C++ program can run a NeuPSL project's Python classes."""

import os
import signal
import sys

from deephinge import _core
from deephinge.neupsl import find_deep_model


def main() -> int:
    # Python's own handler would wait for the command to end.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _core.run_command([os.fsencode(word) for word in sys.argv[1:]], find_deep_model)


if __name__ == "__main__":
    sys.exit(main())
