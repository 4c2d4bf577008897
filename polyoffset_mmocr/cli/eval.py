"""Score any detector's results as the benchmarks do."""

import argparse
import json
import sys

PROTOCOL_NAMES = ('icdar2015', 'mlt', 'deteval', 'deteval-original')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('--gt', required=True, metavar='PATH', help='labels, in any format that convert reads')
    add('--pred', required=True, metavar='PATH', help='results: a folder, a zip or a file')
    add('--protocol', choices=PROTOCOL_NAMES, default='icdar2015', help='default: %(default)s')
    add('--split', help='train, val or test, where the labels hold more than one')
    add('--score-thr', type=float, metavar='T', help='leave out detections that score less')
    add('--search', action='store_true', help='also find the best threshold (for validation sets)')
    add('--yx', action='store_true', help="text results list y before x, as Total-Text's own do")
    add('--json', action='store_true', help='print the scores as JSON')
    add('--out', metavar='DIR', help='write a precision-recall plot and the worst images here')
    add('--worst', type=int, default=20, metavar='N', help='images to draw (default: %(default)s)')
    add('--images', metavar='DIR', help='where the images are, if the labels do not lead to them')
    add('--format', metavar='NAME', help="the labels' format, as in convert")
    add('--frame', choices=['stored', 'viewer'], help='which pixels the labels fit, as in convert')


def run(args: argparse.Namespace) -> None:
    from ..apis.evaluate import evaluate

    evaluation = evaluate(
        args.gt,
        args.pred,
        args.protocol,
        split=args.split,
        score_thr=args.score_thr,
        search=args.search,
        y_first=args.yx,
        images=args.images,
        format=args.format,
        frame=args.frame,
    )
    for note in evaluation.notes():
        print(f'polyoffset: {note}', file=sys.stderr)
    print(json.dumps(evaluation.summary, indent=2) if args.json else evaluation)
    if args.out:
        from ..apis.evaluate.report import write_report

        write_report(evaluation, args.out, args.worst, args.images)
