"""Score and time each fast path beside plain fp32, with the same weights, size and threshold.

`torch` is half precision where the device has it, `detect` is what the command uses, `mmocr` is
MMOCR's own inferencer, and `onnx` and `int8` are files from `polyoffset export`.
"""

import argparse
import tempfile
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from polyoffset_mmocr import PolyOffsetInferencer
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.evaluation.scorer import Scorer
from polyoffset_mmocr.runtime.loading import load_detector

from . import _detectors as detectors

PATHS = ('fp32', 'torch', 'detect', 'mmocr', 'onnx', 'int8')


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--labels', default='data/icdar2015/textdet_test.json')
    parser.add_argument('--calibration', default='data/icdar2015/textdet_train.json')
    parser.add_argument('--model')
    parser.add_argument('--weights')
    parser.add_argument('--device', default=detectors.default_device())
    parser.add_argument('--size', type=int, default=1280, help='0 is the default: a second look')
    parser.add_argument('--paths', nargs='+', choices=PATHS, default=PATHS)
    parser.add_argument('--images', type=int, help='score only the first ones')


def build(path: str, args: argparse.Namespace, scratch: Path) -> Callable:
    model: dict[str, Any] = dict(model=args.model, weights=args.weights)
    options: dict[str, Any] = dict(size=args.size or None, quad=True)
    if path in ('onnx', 'int8'):
        int8 = [x.path for x in detectors.read_set(args.calibration)] if path == 'int8' else []
        file = export(scratch / 'model.onnx', int8, **model, **options)
        return PolyOffsetInferencer(file, device=args.device)
    if path == 'detect':
        return PolyOffsetInferencer(device=args.device, **model, **options)
    detector = load_detector(device=args.device, **model)
    if path == 'mmocr':
        detector.data_preprocessor.size = options['size']
        detector.det_head.postprocessor.text_repr_type = 'quad'
        stock = detectors.TextDetInferencer(detector.cfg, device=args.device)
        stock.model = detector
        return stock
    detector.without_int8().fast = path == 'torch'
    return PolyOffsetInferencer(detector, **options)


def run(args: argparse.Namespace) -> None:
    warnings.simplefilter('ignore')
    images = detectors.read_set(args.labels, args.images)
    print(f'By IoU, {len(images)} images, long side {args.size or "any"}, on {args.device}')
    print('path     precision  recall       F  difference  ms an image')
    first = None
    for path in args.paths:
        with tempfile.TemporaryDirectory() as scratch:
            inferencer = build(path, args, Path(scratch))
        start = time.perf_counter()
        with torch.backends.cudnn.flags(enabled=True, allow_tf32=path != 'fp32'):
            found = inferencer([image.path for image in images], progress_bar=False)['predictions']
        ms = 1000 * (time.perf_counter() - start) / len(images)
        score = Scorer(
            x.sample(words['polygons'], words['scores'])
            for x, words in zip(images, found, strict=True)
        ).score()
        precision, recall, hmean = (100 * figure for figure in score[:3])
        first = hmean if first is None else first
        print(
            f'{path:<8} {precision:9.2f} {recall:7.2f} {hmean:7.2f} {hmean - first:+11.2f}',
            f'{ms:12.1f}',
            flush=True,
        )
