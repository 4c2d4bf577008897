"""The ``polyoffset`` command: one module for each subcommand.

A module's docstring is its help. It has ``add_arguments(parser)`` and ``run(args)``, and imports
anything slow inside ``run``, so that ``--help`` and usage errors answer at once.
"""

import argparse
import atexit
import gc
import importlib
import os
import pkgutil
import signal
import sys
import warnings
from collections.abc import Sequence

from ..errors import InputError


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog='polyoffset', description='Find text in images.')
    commands = parser.add_subparsers(title='commands', metavar='COMMAND', required=True)
    for info in pkgutil.iter_modules(__path__):
        module = importlib.import_module(f'.{info.name}', __name__)
        text = module.__doc__ or ''
        command = commands.add_parser(info.name, help=text.partition('\n')[0], description=text)
        module.add_arguments(command)
        command.set_defaults(run=module.run)
    return parser


def run(argv: Sequence[str] | None = None) -> int:
    """Run a subcommand and return its exit status."""
    args = build_parser().parse_args(argv)
    with warnings.catch_warnings():
        if 'PYTHONWARNINGS' not in os.environ:
            # Upstream's deprecation notices are nothing that a user of the command can act on.
            warnings.simplefilter('ignore')
        try:
            return args.run(args) or 0
        except (InputError, OSError) as error:
            print(f'polyoffset: error: {error}', file=sys.stderr)
            return 1
        except ModuleNotFoundError as error:
            print(
                f'polyoffset: error: this command needs {error.name}, which is not installed. '
                'The install with [lite] has everything.',
                file=sys.stderr,
            )
            return 1
        except MemoryError:
            print('polyoffset: error: out of memory', file=sys.stderr)
            return 1
        except KeyboardInterrupt:
            return 130


def main() -> None:
    """The entry point of the installed command."""
    # Collecting torch's and OpenMMLab's million objects, as they load and at exit, takes seconds.
    gc.set_threshold(1_000_000)
    atexit.register(gc.freeze)
    # A file's name may not fit the terminal's encoding.
    sys.stdout.reconfigure(errors='backslashreplace')  # type: ignore[union-attr]
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # to clean up, as after Ctrl-C
    sys.exit(run())
