"""Convert labels to MMOCR's JSON, and write a config that fine-tunes on them.

Reads what labelme, X-AnyLabeling, CVAT, Label Studio, PPOCRLabel and Roboflow export, COCO, YOLO
and MMOCR labels, and ICDAR2015, MLT, Total-Text, CTW1500, SynthText, FUNSD and SROIE.
The format and the splits are recognised, and the images stay where they are.
"""

import argparse


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('source', metavar='SOURCE', help='a folder, a label file, or a zip of label files')
    add('--out', required=True, metavar='DIR', help='for textdet_<split>.json and config.py')
    add(
        '--val-fraction',
        type=float,
        default=0,
        metavar='F',
        help='hold out this share of the training images for validation, such as 0.1',
    )
    add(
        '--test-fraction',
        type=float,
        default=0,
        metavar='F',
        help='hold out this share of the training images for the final score',
    )
    add('--seed', type=int, default=0, help='chooses the held-out images (default: 0)')
    add(
        '--skip-missing',
        action='store_true',
        help='skip labels whose image is missing, unreadable or of another size',
    )
    add('--images', metavar='DIR', help='where the images are, if not with the labels')
    add('--format', metavar='NAME', help='the format to read, where SOURCE has several')
    add('--split', choices=['train', 'val', 'test'], help='put every image in this split')
    add(
        '--frame',
        choices=['stored', 'viewer'],
        help='whether labels fit the pixels as stored or as EXIF turns them (default: by format)',
    )


def run(args: argparse.Namespace) -> None:
    from ..apis.convert import convert

    print(convert(**{key: value for key, value in vars(args).items() if key != 'run'}))
