"""Count the words that `Reader` reads exactly, and time it, beside RapidOCR's whole pipeline.

A labelled word is read if the image's text has it, wherever that is. Case, and punctuation at a
word's ends, are left out, since the labels are not consistent in them.
"""

import argparse
import re
import unicodedata
from collections import Counter

import numpy as np

from polyoffset_mmocr import Reader
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.geometry.orientation import orient_image

from ._timing import in_turns, rapid_ocr


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('labels', help='such as data/sroie/textdet_test.json')
    parser.add_argument('--model')
    parser.add_argument('--images', type=int, help='only this many, spread evenly over the set')
    parser.add_argument('--turns', nargs='+', type=int, default=[0], help='quarter turns for ours')
    parser.add_argument('--no-peer', action='store_true')


def words_in(text: str) -> Counter:
    words = unicodedata.normalize('NFKC', text).upper().split()
    return Counter(filter(None, (re.sub(r'^\W+|\W+$', '', word) for word in words)))


def turned(image: np.ndarray, turns: int) -> np.ndarray:
    return orient_image(image, (1, 8, 3, 6)[turns % 4])


def run(args: argparse.Namespace) -> None:
    (records,) = read_labels(args.labels).values()
    records = records[:: max(len(records) // (args.images or len(records)), 1)]
    reader, texts = Reader(args.model, device='cpu'), {}
    engines = {
        f'ours, turned by {90 * turns}': lambda x, turns=turns: str(reader(turned(x, turns)))
        for turns in args.turns
    }
    if not args.no_peer:
        peer = rapid_ocr(tuned=True)
        engines['RapidOCR at its best'] = lambda image: ' '.join(peer(image).txts or ())
    images = [read_image(record['img_path'], record.get('orientation', 1)) for record in records]
    calls = {
        name: lambda n, name=name: texts.update({(name, n): engines[name](images[n])})
        for name in engines
    }
    times = in_turns(calls, range(len(images)))
    truth = [
        words_in(' '.join(word['text'] for word in record['instances'] if not word['ignore']))
        for record in records
    ]
    total = sum(words.total() for words in truth)
    print(f'{len(images)} images, {total} words')
    for name, ms in times.items():
        right = sum((words & words_in(texts[name, n])).total() for n, words in enumerate(truth))
        print(f'{name:<24}{right / total:7.1%} read, {total - right:5} errors, {ms:6.0f} ms')
