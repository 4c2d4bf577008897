"""Compare detectors on the same data, from their weights or at equal training time."""

import argparse
import sys

from .eval import PROTOCOL_NAMES


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add, add_source = parser.add_argument, parser.add_mutually_exclusive_group().add_argument
    add(
        'configs',
        nargs='+',
        metavar='MODEL',
        help='two or more: MMOCR detection configs, bundled names, work dirs or exported weights',
    )
    add('--out', required=True, metavar='DIR', help='for the table, plot, pictures and weights')
    add_source(
        '--weights', nargs='+', metavar='W', help='trained weights, in the order of the configs'
    )
    add_source('--minutes', type=float, help='train each model for this long')
    add_source('--steps', type=int, help='train each model for this many steps')
    add(
        '--data',
        metavar='DIR',
        help="the folder of textdet_<split>.json (default: the first config's)",
    )
    add('--also', nargs='+', default=[], metavar='DIR', help='more such folders to score on')
    add('--seeds', type=int, default=1, metavar='N', help='train each model N times')
    add('--protocol', choices=PROTOCOL_NAMES, default='icdar2015', help='default: %(default)s')
    add(
        '--cfg-options',
        nargs='+',
        action='extend',
        default=[],
        metavar='[N:]KEY=VALUE',
        help='change every config, or only the Nth',
    )
    add('--points', type=int, default=3, metavar='N', help='on each curve (default: %(default)s)')
    add('--max-images', type=int, metavar='N', help='score only the first N images of each split')
    add('--pictures', type=int, default=8, metavar='N', help='to draw (default: %(default)s)')
    add('--resume', action='store_true', help='keep the models that an earlier run finished')


def run(args: argparse.Namespace) -> None:
    from ..apis.compare import compare

    options = {key: value for key, value in vars(args).items() if key != 'run'}
    print(compare(**options, progress=lambda message: print(message, file=sys.stderr)), end='')
