"""Convert labels to MMOCR's JSON, and write a config that trains on them."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        'source', metavar='SOURCE', help='a folder, a label file or a zip of labels'
    )
    parser.add_argument('--out', required=True, metavar='DIR')
    parser.add_argument('--format')
    parser.add_argument('--val-fraction', type=float, default=0)
    parser.add_argument('--seed', type=int, default=0)
    parser.add_argument('--skip-missing', action='store_true')


def run(args: argparse.Namespace) -> None:
    from ..apis.convert import convert

    options = {key: value for key, value in vars(args).items() if key != 'run'}
    print(convert(**options))
