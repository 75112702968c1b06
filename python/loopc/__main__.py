"""The `loopc` command."""

import signal
import sys

from loopc import _native


def main() -> int:
    # Python's own handler would act only after the command has ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main([sys.executable, __file__], sys.argv[1:])


if __name__ == "__main__":
    sys.exit(main())
