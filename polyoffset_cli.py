"""Entry point of the ``polyoffset`` command.

It lives outside the package so that the package can tell that it is being imported for the
command line, and leave torch unloaded until a subcommand needs it.
"""

import atexit
import gc
import sys


def main() -> None:
    # Collecting torch's and OpenMMLab's million objects, as they load and at exit, takes seconds.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # A file's name may not fit the terminal's encoding.
    sys.stdout.reconfigure(errors='backslashreplace')  # type: ignore[union-attr]
    from polyoffset_mmocr.cli import run

    sys.exit(run())


if __name__ == '__main__':
    sys.modules['polyoffset_cli'] = sys.modules[__name__]
    main()
