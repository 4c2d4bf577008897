"""Time detection from a file to its polygons, beside stock DBNet and PSENet, and RapidOCR.

Parts:
  peers    the bundled models and the peers, one image at a time, and ours on a folder
  small    the bundled networks alone at 736x1280, in int8 and in torch's fastest precision
  table2   frames a second with and without border augmentation, as in the paper's Table 2
  threads  a folder, with other numbers of workers

DBNet and PSENet see the images at their own size. They run their untrained networks, and then
decode ideal maps made from the labels. "At its best" is half precision, channels last and cuDNN's
autotuning.
"""

import argparse
import functools
import logging
import tempfile
import time
import warnings
from collections.abc import Callable

import numpy as np
import torch
from mmocr.apis import TextDetInferencer

from polyoffset_mmocr import PolyOffsetInferencer, Predictor, pretrained
from polyoffset_mmocr.apis.detect import write_detections
from polyoffset_mmocr.apis.detect.writer import Writer
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.files.inputs import find_images
from polyoffset_mmocr.inference.stream import detect_each
from polyoffset_mmocr.paths import BUNDLED
from polyoffset_mmocr.runtime.hardware import inference_dtype

from . import _detectors as detectors
from ._timing import in_turns, rapid_detectors

PARTS = ('peers', 'small', 'table2', 'threads')
WARM_UP_CALLS = 4  # a shape becomes a CUDA graph at its third


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--labels', default='data/icdar2015/textdet_test.json')
    parser.add_argument('--device', default=detectors.default_device())
    parser.add_argument('--parts', nargs='+', choices=PARTS, default=PARTS[:2])
    parser.add_argument('--peers', nargs='*', choices=detectors.STOCK_CONFIGS, default=['DBNet'])
    parser.add_argument('--depth', type=int, default=18, help="of the peers' ResNet")
    parser.add_argument('--images', type=int, default=50, help='spread evenly over the set')


class Bench:
    def __init__(self, args: argparse.Namespace) -> None:
        self.args, self.device = args, args.device
        images = detectors.read_set(args.labels)
        self.images = images[:: max(len(images) // args.images, 1)]
        self.files = [image.path for image in self.images]
        self.time = functools.partial(
            in_turns, warm_up=1 if args.device == 'cpu' else WARM_UP_CALLS
        )

    def stock(self, name: str, tuned: bool) -> Callable:
        inferencer = detectors.stock_inferencer(name, self.args.depth, self.images, self.device)
        device = torch.device(self.device)
        half = inference_dtype(device)
        if tuned:
            inferencer.model.to(memory_format=torch.channels_last)

        def call(path: str) -> None:
            with (
                torch.backends.cudnn.flags(enabled=True, benchmark=tuned, allow_tf32=True),
                torch.autocast(device.type, half, enabled=tuned and half != torch.float32),
            ):
                inferencer(path, progress_bar=False)

        return call

    def peers(self) -> None:
        ours = {name: Predictor(name, device=self.device, quad=True) for name in BUNDLED}
        calls: dict[str, Callable] = dict(ours)
        calls['default, --size 1280'] = Predictor(device=self.device, quad=True, size=1280)
        for inferencer in (
            PolyOffsetInferencer(device=self.device),
            TextDetInferencer(*pretrained(), device=self.device),
        ):
            name = f'default, {type(inferencer).__name__}'
            calls[name] = functools.partial(inferencer, progress_bar=False)
        for name in self.args.peers:
            for setting, tuned in (('as shipped', False), ('at its best', True)):
                calls[f'{name}-R{self.args.depth} {setting}'] = self.stock(name, tuned)
        if self.device == 'cpu':
            calls |= rapid_detectors()
        times = self.time(calls, self.files)
        print(f'{"":<32}{"ms":>8}', *(f'{f"over {name}":>14}' for name in ours))
        for name, ms in times.items():
            print(f'{name:<32}{ms:8.1f}', *(f'{ms / times[own]:14.2f}' for own in ours))
        for name, predictor in ours.items():
            with tempfile.TemporaryDirectory() as out:
                start = time.perf_counter()
                write_detections(predictor, find_images(self.files), Writer(out, ()), False)
                rate = len(self.files) / (time.perf_counter() - start)
            print(f'{name}, a folder to JSON files: {rate:.1f} images a second')

    def small(self) -> None:
        pixels = [
            np.pad(read_image(path), ((0, 736), (0, 1280), (0, 0)))[:736, :1280].copy()
            for path in self.files
        ]
        half = inference_dtype(torch.device('cpu'))
        for name in BUNDLED:
            calls = {
                'int8': Predictor(name, device='cpu').network,
                'torch': Predictor(name, weights=pretrained(name)[1], device='cpu').network,
            }
            int8, other = self.time(calls, pixels).values()
            print(f'{name:<8} int8 {int8:6.1f} ms, {half} {other:6.1f} ms: {int8 / other:.2f}')

    def table2(self) -> None:
        arrays, calls = [read_image(path) for path in self.files], {}
        for depth in (34, 50):
            for border in (True, False):
                predictor = detectors.untrained_predictor(depth, self.images, self.device)
                predictor.decoder.border_augmentation = border
                calls[f'ResNet-{depth}, border augmentation {"on" if border else "off"}'] = (
                    predictor
                )
        for name, ms in self.time(calls, arrays).items():
            print(f'{name:<36}{1000 / ms:8.1f} frames a second')

    def threads(self) -> None:
        predictor = Predictor(device=self.device)
        predictor(self.files[:WARM_UP_CALLS])
        for workers in (1, 2, 4, 8):
            start = time.perf_counter()
            list(detect_each(predictor.find_text, self.files, lambda *_: None, workers))
            print(f'{workers} workers: {len(self.files) / (time.perf_counter() - start):7.1f}/s')


def run(args: argparse.Namespace) -> None:
    warnings.simplefilter('ignore')
    logging.disable(logging.WARNING)
    bench = Bench(args)
    name = 'CPU' if args.device == 'cpu' else torch.cuda.get_device_name(args.device)
    print(f'{name}, {torch.get_num_threads()} threads, {len(bench.files)} images')
    for part in args.parts:
        getattr(bench, part)()
