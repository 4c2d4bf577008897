"""Runs one of the benchmarks behind the figures in the docs."""

import argparse
import importlib
import pkgutil
from pathlib import Path


def main() -> None:
    names = [
        info.name for info in pkgutil.iter_modules([str(Path(__file__).with_name('benchmarks'))])
    ]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('name', choices=[name for name in names if not name.startswith('_')])
    parser.add_argument('options', nargs=argparse.REMAINDER, help='see NAME --help')
    chosen = parser.parse_args()

    module = importlib.import_module(f'benchmarks.{chosen.name}')
    parser = argparse.ArgumentParser(f'{parser.prog} {chosen.name}', description=module.__doc__)
    module.add_arguments(parser)
    module.run(parser.parse_args(chosen.options))


if __name__ == '__main__':
    main()
