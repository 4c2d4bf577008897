"""Write the zip that the ICDAR2015 or MLT server takes."""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('pred', metavar='RESULTS', help='a folder or zip of results, such as detect writes')
    add('--out', required=True, metavar='ZIP', help='the zip to write')
    add(
        '--protocol',
        choices=('icdar2015', 'mlt'),
        default='icdar2015',
        help='the competition; mlt adds the scores (default: %(default)s)',
    )
    add('--score-thr', type=float, metavar='T', help='leave out detections that score less')


def run(args: argparse.Namespace) -> None:
    from ..apis.submit import submit

    count = submit(args.pred, args.out, args.protocol, args.score_thr)
    print(f'Wrote the results of {count} images to {args.out}')
