"""Measure what restored corners and straightened crops give, on Total-Text.

The fit is over the detections that match a true word at IoU above 0.5. For reading, each true
word with a match is cropped in several ways and read by RapidOCR's recogniser. A word counts if
its letters and digits are right, whatever their case and accents.
"""

import argparse
import re
import unicodedata
from collections import Counter
from pathlib import Path

import numpy as np
from mmocr.utils import bbox2poly, crop_img, poly2bbox

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.decoding.restore import restore_quad
from polyoffset_mmocr.evaluation.overlaps import iou, measure
from polyoffset_mmocr.evaluation.scorer import Scorer
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.geometry.centerline import straighten
from polyoffset_mmocr.inference.mixing import words_of_looks

from . import _detectors as detectors
from ._timing import rapid_ocr

CROPS = {
    "upright box (MMOCR's)": lambda image, word: crop_img(
        image, bbox2poly(poly2bbox(word)).tolist()
    ),
    'rotated rectangle': lambda image, word: straighten(
        image, restore_quad(word.reshape(-1, 2), 0)
    ),
    'straightened': straighten,
}


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--labels', default='data/totaltext/textdet_test.json')
    parser.add_argument('--model')
    parser.add_argument('--weights')
    parser.add_argument('--device', default=detectors.default_device())
    parser.add_argument('--numbers', choices=('odd', 'even'), help='only images numbered so')
    parser.add_argument('--images', type=int, help='only the first ones')
    parser.add_argument('--no-reading', action='store_true', help='measure only the fit')


def parity(path: str) -> str:
    return 'odd' if int(re.findall(r'\d+', Path(path).stem)[-1]) % 2 else 'even'


def plain(text: str) -> str:
    return ''.join(filter(str.isalnum, unicodedata.normalize('NFKD', text))).lower()


def run(args: argparse.Namespace) -> None:
    images = [x for x in detectors.read_set(args.labels) if args.numbers in (None, parity(x.path))]
    images = images[: args.images]
    predictor = Predictor(args.model, weights=args.weights, device=args.device, quad=False)
    read = None if args.no_reading else rapid_ocr(tuned=True)
    samples: dict[bool, list] = {False: [], True: []}
    right: Counter = Counter()
    matched: Counter = Counter()
    for labelled in images:
        image = read_image(labelled.path, 1)
        looks = predictor.looks(image)
        for corners, group in samples.items():
            predictor.decoder.corners = corners
            group.append(labelled.sample(*words_of_looks(looks, predictor.decoder, image)))
            overlaps = measure(group[-1:], True)
            hits = iou(overlaps) > 0.5
            pairs = dict(zip(overlaps.word[hits], overlaps.detection[hits], strict=True))
            for word, detection in pairs.items() if read else ():
                truth = labelled.instances[word]
                if truth['ignore'] or not plain(truth['text']):
                    continue
                for name in CROPS if corners else ['straightened']:
                    crop = CROPS[name](image, np.float32(group[-1].polygons[detection]))
                    text = read(crop, use_det=False, use_cls=False, use_rec=True).txts[0]
                    matched[name, corners] += 1
                    right[name, corners] += plain(text) == plain(truth['text'])

    print(f'{len(images)} images\ncorners       F  mean IoU  share covered')
    for corners, group in samples.items():
        scorer = Scorer(group)
        hmean, fit = 100 * scorer.score().hmean, scorer.fit()
        print(f'{corners!s:<8} {hmean:6.2f} {fit["iou"]:9.4f} {fit["cover"]:14.4f}')
    for (name, corners), count in matched.items():
        share = right[name, corners] / count
        print(f'{name:<22} corners={corners!s:<6} {share:6.1%} of {count} matched words read')
