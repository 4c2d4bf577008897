"""List the paths of the shipped configs."""

import argparse

from ..paths import shipped_configs


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('text', nargs='?', default='', help='list only the names that contain this')


def run(args: argparse.Namespace) -> None:
    for path in shipped_configs():
        if args.text in f'{path.parent.name}/{path.name}':
            print(path)
