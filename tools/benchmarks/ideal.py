"""Decode the maps that a perfect network would give, and score them against their labels."""

import argparse

from polyoffset_mmocr.decoding.decoder import Decoder
from polyoffset_mmocr.evaluation import Scorer

from . import _detectors as detectors


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--labels', default='data/icdar2015/textdet_test.json')
    parser.add_argument('--images', type=int, help='score only the first ones')


def run(args: argparse.Namespace) -> None:
    decoders = {shape: Decoder(shape) for shape in ('quad', 'poly')}
    samples: dict[str, list] = {shape: [] for shape in decoders}
    for image in detectors.read_set(args.labels, args.images):
        maps = detectors.ideal_maps(decoders['quad'].layout, image)
        for shape, decoder in decoders.items():
            samples[shape].append(image.sample(*decoder.decode(maps.numpy())))
    for shape, found in samples.items():
        scorer = Scorer(found)
        print(f'{shape}: F {scorer.score().hmean:.2%}, mean IoU {scorer.fit()["iou"]:.3f}')
