"""Time the decoder with its rescorer on dense pages and on noise, beside stock DBNet's."""

import argparse
import math
import timeit
from collections.abc import Callable
from typing import Any

import torch

from polyoffset_mmocr.decoding.decoder import Decoder

from . import _detectors as detectors

WORD, PITCH = (48, 16), (56, 24)  # width and height


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--words', nargs='+', type=int, default=[2000, 20000])
    parser.add_argument('--noise-sides', nargs='*', type=int, default=[640, 1280, 2560])
    parser.add_argument('--repeats', type=int, default=3)


def page(words: int) -> detectors.Labelled:
    columns = math.ceil(math.sqrt(words / 3))
    instances = []
    for index in range(words):
        x, y = 4 + PITCH[0] * (index % columns), 4 + PITCH[1] * (index // columns)
        right, bottom = x + WORD[0], y + WORD[1]
        instances.append({'polygon': [x, y, right, y, right, bottom, x, bottom], 'ignore': False})
    shape = PITCH[1] * math.ceil(words / columns), PITCH[0] * columns
    return detectors.Labelled('', shape, instances)


def report(what: str, decode: Callable[[], Any], repeats: int) -> None:
    found: list = []
    seconds = min(timeit.repeat(lambda: found.append(len(decode())), number=1, repeat=repeats))
    print(f'{what:<34} {seconds:8.3f} s {found[0]:7} found', flush=True)


def ours(maps: torch.Tensor, kind: str = 'poly') -> Callable:
    decoder = Decoder(kind, rescorer='default')
    return lambda: decoder.decode(maps.numpy()).polygons


def dbnet(image: detectors.Labelled) -> Callable:
    head = detectors.TextDetInferencer(detectors.stock_config('DBNet', 18), device='cpu')
    head = head.model.det_head
    head.postprocessor.max_candidates = len(image.instances)
    maps = detectors.stock_ideal_maps(head.module_loss, image)
    sample = detectors.TextDetDataSample(metainfo={'scale_factor': (1, 1)})
    return lambda: head.postprocessor(maps[None], [sample])[0].pred_instances.polygons


def run(args: argparse.Namespace) -> None:
    layout = Decoder().layout
    for words in args.words:
        image = page(words)
        maps = detectors.ideal_maps(layout, image)
        for kind in ('poly', 'quad'):
            report(f'{words} words, ours ({kind})', ours(maps, kind), args.repeats)
        report(f'{words} words, DBNet (quad)', dbnet(image), args.repeats)
    for side in args.noise_sides:
        random = torch.Generator().manual_seed(0)
        maps = 2 * torch.randn(layout.channels, side // 2, side // 2, generator=random)
        report(f'noise of {side}x{side}, ours', ours(maps), args.repeats)
