"""Score the merge beside each level alone, without border augmentation, and without rescoring.

For each size, each way of decoding takes its threshold from the validation split. The network
runs once for all of them.
"""

import argparse
import copy
import itertools
from pathlib import Path
from typing import Any

import mmengine

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.decoding.rescorer import Rescorer
from polyoffset_mmocr.engine.validation import LOWEST_THRESHOLD
from polyoffset_mmocr.evaluation import Sample, Scorer
from polyoffset_mmocr.evaluation.protocols import PROTOCOLS
from polyoffset_mmocr.evaluation.truth import true_words
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.inference.mixing import text_of_looks
from polyoffset_mmocr.inference.sizing import SizeRule


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--data', type=Path, default=Path('data/icdar2015'))
    parser.add_argument('--model')
    parser.add_argument('--weights')
    parser.add_argument('--rescorer', help="a file or a bundled name, in place of the config's")
    parser.add_argument('--quad', action='store_true', default=None)
    parser.add_argument('--two-sizes', action='store_true', default=None)
    parser.add_argument('--sizes', nargs='+', type=int, default=[0], help='0 is the second look')
    parser.add_argument('--splits', nargs='+', choices=('val', 'test'), default=['val', 'test'])
    parser.add_argument('--images', type=int, help='only the first of each split')
    parser.add_argument('--merge-only', action='store_true')


def variants(decoder: Any, merge_only: bool) -> dict[str, Any]:
    changes: dict[str, dict] = {'merge': {}}
    if decoder.rescorer:
        changes['no rescorer'] = dict(rescorer=None)
    if decoder.proofreader:
        changes['no proofreader'] = dict(proofreader=None)
    if not merge_only:
        changes['no border'] = dict(border_augmentation=False)
        changes |= {f'alpha {alpha}': dict(use_alphas=[alpha]) for alpha in decoder.layout.alphas}
    decoders = {name: copy.copy(decoder) for name in changes}
    for name, change in changes.items():
        vars(decoders[name]).update(change, score_thr=LOWEST_THRESHOLD)
    return decoders


def scorers(
    predictor: Predictor, decoders: dict[str, Any], labels: Path, images: int | None
) -> dict[str, Scorer]:
    samples: dict[str, list] = {name: [] for name in decoders}
    for record in mmengine.load(labels)['data_list'][:images]:
        image = read_image(labels.parent / record['img_path'], record.get('orientation', 1))
        truth = true_words(record, PROTOCOLS['icdar2015'])
        looks = predictor.looks(image)
        for name, decoder in decoders.items():
            found = text_of_looks(looks, decoder, image)
            samples[name].append(Sample(*truth, found.polygons, found.scores))
    return {name: Scorer(found) for name, found in samples.items()}


def run(args: argparse.Namespace) -> None:
    options = dict(weights=args.weights, quad=args.quad, two_sizes=args.two_sizes)
    predictor = Predictor(args.model, **options)
    if args.rescorer:
        predictor.decoder.rescorer = Rescorer(args.rescorer)
    decoders, own = variants(predictor.decoder, args.merge_only), predictor.decoder.score_thr
    thresholds: dict[tuple, float | None] = {}
    for size, split in itertools.product(args.sizes, args.splits):
        predictor.size = SizeRule.of(size) if size else None
        for name, scorer in scorers(
            predictor, decoders, args.data / f'textdet_{split}.json', args.images
        ).items():
            if split == 'val':
                thresholds[size, name] = scorer.best().score_thr
            threshold = thresholds.get((size, name), own)
            precision, recall, hmean, _ = scorer.score(threshold)
            print(
                f'{args.data.name} {split:4} size {size or "default":7} {name:14}',
                f'at {threshold:.2f}: P {precision:.1%} R {recall:.1%} F {hmean:.1%}',
                "(at the config's {3:.2f}: P {0:.1%} R {1:.1%} F {2:.1%})".format(
                    *scorer.score(own)
                ),
                scorer.errors(threshold),
                flush=True,
            )
