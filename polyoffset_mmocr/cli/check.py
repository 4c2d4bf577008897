"""Look at a config's images and labels, and draw training samples beside their targets.

The exit status is 1 if there is a fault that would make training or its scores wrong.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('config', metavar='CONFIG')
    add('--out', metavar='DIR', help="for the report and pictures (default: the work_dir's check/)")
    add('--samples', type=int, default=8, metavar='N', help='how many to draw (default: 8)')
    add('--limit', type=int, metavar='N', help='look at only this many images of each data set')


def run(args: argparse.Namespace) -> int:
    from ..apis.check import check

    report = check(args.config, args.out, samples=args.samples, limit=args.limit)
    print(report)
    return 1 if report.faults else 0
