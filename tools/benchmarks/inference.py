"""Time detection from input to final polygons, beside stock DBNet and PSENet, and RapidOCR.

Parts:
  peers    one array, a folder of JPEGs, and MMOCR's unmodified TextDetInferencer, for each ResNet
  table2   frames a second with and without border augmentation, as in the paper's Table 2
  small    each bundled model and its ONNX forms beside RapidOCR's detector, on the CPU
  threads  the folder with other numbers of reading and decoding threads

Every model sees the images at their own size. One without weights runs its network and then
decodes ideal maps made from the labels. The stock models are shown as shipped, and at their best:
half precision, channels last, cuDNN's autotuning and batches of 8, where those help. Unlike ours,
they write no JSON for a folder.
"""

import argparse
import functools
import itertools
import logging
import shutil
import statistics
import tempfile
import time
import traceback
import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import mmengine
import numpy as np
import torch

from polyoffset_mmocr import PolyOffsetInferencer, pretrained
from polyoffset_mmocr.apis.detect import write_detections
from polyoffset_mmocr.apis.detect.outputs import Writer
from polyoffset_mmocr.apis.export import export
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.files.inputs import find_images
from polyoffset_mmocr.paths import BUNDLED
from polyoffset_mmocr.runtime.hardware import inference_dtype

from . import _detectors as detectors

PARTS = ('peers', 'table2', 'small', 'threads')
THREADS = ((3, 1), (5, 1), (8, 1), (8, 2))
WARM_UP_CALLS = 4  # a shape becomes a CUDA graph at its third


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--labels', default='data/icdar2015/textdet_test.json')
    parser.add_argument('--device', default=detectors.default_device())
    parser.add_argument(
        '--parts', nargs='+', choices=PARTS, help='default: peers, and table2 (GPU) or small (CPU)'
    )
    parser.add_argument('--depths', nargs='+', type=int, help='default: 50 18 (GPU) or 18 (CPU)')
    parser.add_argument('--peers', nargs='*', default=list(detectors.STOCK_CONFIGS))
    parser.add_argument(
        '--trained',
        nargs=3,
        action='append',
        default=[],
        metavar=('DEPTH', 'CONFIG', 'WEIGHTS'),
        help='a trained model for a depth; ResNet-18 defaults to the bundled one',
    )
    parser.add_argument('--images', type=int, help='distinct images (default: 40 GPU, 16 CPU)')
    parser.add_argument('--seconds', type=float, help='for each timing (default: 0.4 GPU, 4 CPU)')


@contextmanager
def survive(what: str) -> Iterator[None]:
    try:
        yield
    except Exception:
        print(f'{what} failed:\n{traceback.format_exc()}', flush=True)


class Bench:
    def __init__(self, args: argparse.Namespace, scratch: Path) -> None:
        self.args, self.scratch, self.device = args, scratch, args.device
        self.on_gpu = self.device != 'cpu'
        self.seconds = args.seconds or (0.4 if self.on_gpu else 4)
        self.depths = args.depths or ([50, 18] if self.on_gpu else [18])
        self.images = detectors.read_set(args.labels, args.images or (40 if self.on_gpu else 16))
        self.files = [image.path for image in self.images]
        self.arrays = [read_image(path) for path in self.files]
        self.size = max(self.images[0].shape)
        self.folder = scratch / 'images'
        self.folder.mkdir()
        for index, path in enumerate(self.files * (20 if self.on_gpu else 1)):
            shutil.copyfile(path, self.folder / f'{index:05d}.jpg')

    def latency(self, call: Callable, inputs: Sequence, warm_up: int = WARM_UP_CALLS) -> float:
        """Return the median milliseconds of a call."""
        times, turn = [], itertools.cycle(inputs)
        for _ in range(warm_up if self.on_gpu else 1):
            call(next(turn))
        while sum(times) < self.seconds or len(times) < 3:
            item, start = next(turn), time.perf_counter()
            call(item)
            times.append(time.perf_counter() - start)
        return 1000 * statistics.median(times)

    def call_latency(self, inferencer: Any, inputs: Sequence) -> float:
        return self.latency(functools.partial(inferencer, progress_bar=False), inputs)

    def folder_rate(self, model: Any, **threads: int) -> float:
        """Return images a second, from listing the folder to the last JSON file."""
        start = time.perf_counter()
        sources, writer = find_images([self.folder]), Writer(tempfile.mkdtemp(dir=self.scratch), ())
        writer.prepare(sources)
        summary = write_detections(model, sources, writer, progress=False, **threads)
        return summary.images / (time.perf_counter() - start)

    @functools.cache  # noqa: B019
    def ours(self, depth: int) -> tuple[PolyOffsetInferencer, Any, str]:
        """Return our inferencer, MMOCR's own on the same model, and where the maps come from."""
        trained = {18: pretrained()} | {int(d): files for d, *files in self.args.trained}
        config, weights = trained.get(depth, pretrained())
        cfg = mmengine.Config.fromfile(config)
        cfg.model.data_preprocessor = {**cfg.model.get('data_preprocessor', {}), 'size': self.size}
        if depth not in trained:
            detectors.set_depth(cfg, depth)
            if depth >= 50:
                cfg.model.neck.update(lateral_channels=256, out_channels=64)
                cfg.model.det_head.in_channels = 256
        stock = detectors.TextDetInferencer(cfg, device=self.device)
        if depth not in trained:
            weights = self.scratch / f'{depth}.safetensors'
            detectors.save_weights(stock.model, weights)
        inferencer = PolyOffsetInferencer(cfg, weights, self.device)
        stock.model = inferencer.model
        if depth not in trained:
            detectors.decode_ideal_maps(inferencer.model, self.images, self.device)
        return inferencer, stock, 'trained' if depth in trained else 'ideal'

    def stock(self, name: str, depth: int) -> Iterator[tuple[str, list[float]]]:
        """Yield the milliseconds for an array, a file and a folder's file: as shipped, and best."""
        inferencer = detectors.stock_inferencer(name, depth, self.images, self.device)

        def measure(batched: bool) -> list[float]:
            array, file = (self.call_latency(inferencer, x) for x in (self.arrays, self.files))
            if not batched:
                return [array, file, file]
            eights = functools.partial(inferencer, batch_size=8, progress_bar=False)
            return [array, file, min(file, self.latency(eights, [(self.files * 8)[:8]], 1) / 8)]

        shipped = measure(batched=False)
        yield 'as shipped', shipped
        device = torch.device(self.device)
        half = inference_dtype(device)
        inferencer.model.to(memory_format=torch.channels_last)
        with (
            torch.backends.cudnn.flags(enabled=True, benchmark=True, allow_tf32=True),
            torch.autocast(device.type, half, enabled=half != torch.float32),
        ):
            tuned = measure(batched=self.on_gpu)  # a CPU gains nothing from batches
        yield 'at its best', list(map(min, shipped, tuned))

    def peers(self) -> None:
        row = '{:<24} {:<8} {:>9} {:>9} {:>10} {:>16}'.format
        print(row('model', 'maps', 'array ms', 'file ms', 'folder /s', 'MMOCR file ms'))
        for depth in self.depths:
            ours = None
            with survive(f'PolyOffset-R{depth}'):
                inferencer, stock, maps = self.ours(depth)
                array, file = (self.call_latency(inferencer, x) for x in (self.arrays, self.files))
                rate = self.folder_rate(inferencer.model)
                ours = array, file, rate, self.call_latency(stock, self.files)
                print(row(f'PolyOffset-R{depth}', maps, *(f'{x:.2f}' for x in ours)), flush=True)
                self.stages(inferencer.model)
            for name in self.args.peers:
                with survive(f'{name}-R{depth}'):
                    for setting, (array, file, each) in self.stock(name, depth):
                        figures = (f'{x:.2f}' for x in (array, file, 1000 / each, file))
                        print(row(f'{name}-R{depth} {setting}', 'ideal', *figures), flush=True)
                        if ours:
                            times = ours[0], ours[1], 1000 / ours[2], ours[3]
                            gains = np.divide([array, file, each, file], times)
                            print(row('  our speed-up', '', *(f'{x:.1f}x' for x in gains)))
        if 'PSENet' in self.args.peers and not detectors.has_compiled_ops():
            print("PSENet's contour_expand was our substitute, not mmcv's compiled op.")

    def stages(self, model: Any) -> None:
        launch = wait = decode = words = 0.0
        for array in self.arrays:
            start = time.perf_counter()
            pending = model.launch(array)
            launched = time.perf_counter()
            if self.on_gpu:
                torch.cuda.synchronize(self.device)
            arrived = time.perf_counter()
            words += len(model.collect(pending)[0])
            decode += time.perf_counter() - arrived
            launch, wait = launch + launched - start, wait + arrived - launched
        ms = 1000 / len(self.arrays)
        print(
            f'  mean ms: launch {launch * ms:.2f}, wait {wait * ms:.2f}, decode {decode * ms:.2f} '
            f'({decode / (launch + wait + decode):.0%}); {words / len(self.arrays):.1f} words'
        )

    def table2(self) -> None:
        print('frames a second, one array at a time: with border augmentation, and without')
        for depth in (34, 50):
            with survive(f'ResNet-{depth}'):
                inferencer, _, maps = self.ours(depth)
                rates = []
                for border in (False, True):
                    inferencer.model.det_head.postprocessor.border_augmentation = border
                    rates.append(1000 / self.call_latency(inferencer, self.arrays))
                print(f'ResNet-{depth} ({maps} maps) {rates[1]:8.1f} {rates[0]:8.1f}', flush=True)

    def small(self) -> None:
        print(f'file to polygons on {torch.get_num_threads()} CPU threads')
        rapid = functools.partial(detectors.rapid_ocr(), use_cls=False, use_rec=False)
        peer = self.latency(rapid, self.files)
        print(f'{"RapidOCR":<16} {peer:8.1f} ms')
        for name in BUNDLED:
            with survive(name):
                models: dict[str, Any] = {name: name}
                for form, int8 in (('ONNX', []), ('int8', self.files[:4])):
                    file = self.scratch / f'{name}_{form}.onnx'
                    models[f'{name}, {form}'] = export(file, int8, model=name, size=self.size)
                for label, model in models.items():
                    inferencer = PolyOffsetInferencer(model, device='cpu', size=self.size)
                    ours = self.call_latency(inferencer, self.files)
                    print(f'{label:<16} {ours:8.1f} ms {peer / ours:6.2f}x', flush=True)

    def threads(self) -> None:
        inferencer = self.ours(min(self.depths))[0]
        self.call_latency(inferencer, self.arrays)
        for readers, finishers in THREADS:
            rate = self.folder_rate(inferencer.model, readers=readers, finishers=finishers)
            print(f'{readers:2} readers, {finishers} writers: {rate:7.1f} images/s', flush=True)


def run(args: argparse.Namespace) -> None:
    warnings.simplefilter('ignore')
    logging.disable(logging.WARNING)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(args, Path(scratch))
        height, width = bench.images[0].shape
        name = torch.cuda.get_device_name(args.device) if bench.on_gpu else 'CPU'
        print(f'{name}, {torch.get_num_threads()} threads, {width}x{height}')
        for part in args.parts or ['peers', 'table2' if bench.on_gpu else 'small']:
            start = time.perf_counter()
            with survive(part):
                getattr(bench, part)()
            print(f'({part} took {time.perf_counter() - start:.0f} s)\n', flush=True)
