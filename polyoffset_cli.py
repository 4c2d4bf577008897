"""Entry point of the ``polyoffset`` command.

It lives outside the package so that the package can tell that it is being imported for the
command line, and leave torch unloaded until a subcommand needs it.
"""

import sys


def main() -> None:
    from polyoffset_mmocr.cli import run

    sys.exit(run())


if __name__ == '__main__':
    sys.modules['polyoffset_cli'] = sys.modules[__name__]
    main()
