"""Read the text in images and PDFs, and write it as plain text and as JSON.

The exit status is 1 if an image had to be skipped.
"""

import argparse

from .detect import add_detection_arguments, detection_options, report_summary


def add_arguments(parser: argparse.ArgumentParser) -> None:
    outputs = add_detection_arguments(parser)
    outputs.add_argument('--pictures', action='store_true', help='<stem>.vis.jpg, with outlines')
    group = parser.add_argument_group('recogniser')
    group.add_argument(
        '--rec', metavar='NAME_OR_CONFIG', help="an MMOCR recogniser (default: RapidOCR's)"
    )
    group.add_argument('--rec-weights', metavar='W', help='its weights, as a path or URL')


def run(args: argparse.Namespace) -> int:
    from ..apis.read import read

    options = detection_options(args)
    return report_summary(read(rec=args.rec, rec_weights=args.rec_weights, **options), args)
