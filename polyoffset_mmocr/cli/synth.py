"""Render images of text with word polygons, as an MMOCR data set.

Writes DIR/<split>/*.jpg and DIR/textdet_<split>.json. The same options give the same images.
"""

import argparse
import os
import sys

from ..datasets.synth.kinds import KINDS


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('--out', required=True, metavar='DIR', help='the folder for the images and labels')
    add('--count', type=int, default=1000, metavar='N', help='how many images (default: 1000)')
    add(
        '--split', choices=['train', 'val', 'test'], default='train', help='each has its own images'
    )
    add('--seed', type=int, default=0, help='another seed gives other images (default: 0)')
    add(
        '--size',
        type=int,
        nargs='+',
        default=[704],
        metavar='SIDE',
        help='one side, or width and height (default: 704)',
    )
    add('--fonts', nargs='+', metavar='PATH', help="font files or folders (default: the machine's)")
    add(
        '--backgrounds',
        nargs='+',
        metavar='PATH',
        help='folders of photos without text, or textdet_train.json files, whose labels are kept',
    )
    add(
        '--scripts',
        nargs='+',
        metavar='NAME',
        help='such as latin chinese (default: all with a font)',
    )
    add(
        '--kinds',
        nargs='+',
        choices=KINDS,
        metavar='KIND',
        help=f'only these, of {", ".join(KINDS)}',
    )
    add('--workers', type=int, default=os.cpu_count() or 1, metavar='N', help='default: every core')


def run(args: argparse.Namespace) -> None:
    from ..apis.synth import write_dataset
    from ..datasets.synth.generator import TextImageGenerator

    size = args.size[0] if len(args.size) == 1 else args.size
    kinds = {kind: KINDS[kind] for kind in args.kinds or KINDS}
    generator = TextImageGenerator(
        size, args.fonts, args.backgrounds, args.seed, args.scripts, kinds
    )
    if generator.fonts.notice:
        print(f'polyoffset: {generator.fonts.notice}', file=sys.stderr)
    labels = write_dataset(generator, args.out, args.count, args.split, args.workers, progress=True)
    print(f'{args.count} image(s) in {", ".join(generator.fonts.faces)}, labelled in {labels}')
