"""Score `polyoffset detect` on a labelled set, by IoU. Further options go to that command."""

import argparse
import json
import tempfile
from pathlib import Path

from polyoffset_mmocr.apis.evaluate import evaluate
from polyoffset_mmocr.cli import run as polyoffset
from polyoffset_mmocr.datasets.formats import read_labels

from ._timing import rapid_detectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('labels', help='such as data/icdar2015/textdet_test.json')
    parser.add_argument('--rapidocr', action='store_true', help='score RapidOCR instead')
    parser.add_argument('options', nargs=argparse.REMAINDER, help='such as --quad --model small')


def run(args: argparse.Namespace) -> None:
    (records,) = read_labels(args.labels).values()
    paths = [record['img_path'] for record in records]
    with tempfile.TemporaryDirectory() as out:
        if args.rapidocr:
            detect = rapid_detectors()['RapidOCR at its best']
            for number, path in enumerate(paths):
                boxes = detect(path).boxes
                polygons = [] if boxes is None else boxes.reshape(-1, 8).tolist()
                record = dict(source=path, polygons=polygons, scores=[1] * len(polygons))
                Path(out, f'{number}.json').write_text(json.dumps(record))
        elif polyoffset(
            ['detect', *paths, '--out', out, '--no-pictures', '--quiet', *args.options]
        ):
            raise SystemExit(1)
        print(evaluate(args.labels, out))
