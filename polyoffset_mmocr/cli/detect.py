"""Find the text in images and PDFs, and write its polygons as JSON and as pictures.

The exit status is 1 if an image had to be skipped.
"""

import argparse
import sys
from typing import Any

from ..paths import BUNDLED

TILE = 1536
OPTIONAL_OUTPUTS = {
    'icdar': 'res_<stem>.txt, with four integer corners on a line',
    'labelme': 'labelme/, with the images and their labels, to correct and train on',
    'masks': '<stem>.mask.png, white where there is text',
    'crops': '<stem>.crops/, with each word straightened',
}


def add_model_arguments(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group('model')
    group.add_argument(
        '--model',
        metavar='MODEL',
        help=f'a bundled model ({", ".join(BUNDLED)}), a work dir, an exported file, or a config',
    )
    group.add_argument('--weights', metavar='W', help='a checkpoint or safetensors, path or URL')
    group.add_argument(
        '--size',
        type=int,
        metavar='LONG_SIDE',
        help='look once, at this long side (default: look again at each text, at its own size)',
    )
    group.add_argument(
        '--two-sizes',
        action='store_true',
        default=None,
        help='add the second look to --size or --tiles',
    )
    group.add_argument(
        '--quad', action='store_true', default=None, help='give four corners for each word'
    )
    group.add_argument('--score-thr', type=float, metavar='S', help='the lowest score kept')


def model_options(args: argparse.Namespace) -> dict:
    names = 'model', 'weights', 'size', 'two_sizes', 'quad', 'score_thr'
    return {name: vars(args)[name] for name in names}


def add_detection_arguments(parser: argparse.ArgumentParser) -> Any:
    """Add what ``detect`` and ``read`` share, and return the group of their outputs."""
    parser.add_argument('inputs', nargs='+', metavar='INPUT', help='files, folders or globs')
    parser.add_argument('--out', required=True, metavar='DIR', help='the folder for the results')
    parser.add_argument('--device', help='cpu, cuda, cuda:1 (default: a GPU, if there is one)')
    parser.add_argument('--tiles', action='store_true', help='look once, at full resolution')
    parser.add_argument(
        '--tile-size', type=int, metavar='SIDE', help=f'tiles of this side (default: {TILE})'
    )
    parser.add_argument('--lines', action='store_true', help='give lines of text, and not words')
    parser.add_argument('--quiet', action='store_true', help='print only failures')
    add_model_arguments(parser)
    group = parser.add_argument_group('outputs, beside <stem>.json')
    for name, text in OPTIONAL_OUTPUTS.items():
        group.add_argument(f'--{name}', action='store_true', help=text)
    return group


def detection_options(args: argparse.Namespace) -> dict:
    return dict(
        inputs=args.inputs,
        out=args.out,
        outputs=[name for name in ('pictures', *OPTIONAL_OUTPUTS) if vars(args)[name]],
        tile=TILE if args.tiles and args.tile_size is None else args.tile_size,
        lines=args.lines,
        progress=not args.quiet,
        device=args.device,
        **model_options(args),
    )


def report_summary(summary: Any, args: argparse.Namespace) -> int:
    if not args.quiet:
        unit = 'line' if args.lines else 'word'
        print(f'{summary.words} {unit}(s) in {summary.images} image(s), written to {args.out}')
    if summary.failures:
        print(f'polyoffset: {len(summary.failures)} image(s) skipped', file=sys.stderr)
    return 1 if summary.failures else 0


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_detection_arguments(parser).add_argument(
        '--no-pictures', dest='pictures', action='store_false', help='leave out <stem>.vis.jpg'
    )


def run(args: argparse.Namespace) -> int:
    from ..apis.detect import detect

    return report_summary(detect(**detection_options(args)), args)
