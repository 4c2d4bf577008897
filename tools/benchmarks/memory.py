"""Follow memory over many images of differing sizes, and through a large scan in tiles.

It reads the process's resident memory from /proc, so it needs Linux.
"""

import argparse
import re
import time
from pathlib import Path

import cv2
import numpy as np

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.cli.detect import TILE
from polyoffset_mmocr.errors import needed

REPORTS = 10


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('--model')
    parser.add_argument('--device', default='cpu')
    parser.add_argument('--images', type=int, default=1000)
    parser.add_argument('--max-side', type=int, default=2000)
    parser.add_argument('--scan-sides', nargs='*', type=int, default=[4000, 8000])


def printed_page(height: int, width: int) -> np.ndarray:
    line = np.full((120, 320, 3), 255, np.uint8)
    cv2.putText(line, 'MARKET 42', (20, 70), cv2.FONT_HERSHEY_SIMPLEX, 1.2, (0, 0, 0), 2)
    return np.pad(line, ((0, height), (0, width), (0, 0)), 'wrap')[:height, :width].copy()


def report(what: str, start: float, device: str) -> None:
    status = Path('/proc/self/status').read_text()
    now, peak = (int(re.findall(rf'{key}:\s*(\d+)', status)[0]) >> 10 for key in ('VmRSS', 'VmHWM'))
    gpu = 0 if device == 'cpu' else needed('torch').cuda.memory_reserved(device) >> 20
    print(f'{what:<32} {time.perf_counter() - start:7.1f} {now:8} {peak:8} {gpu:8}', flush=True)


def run(args: argparse.Namespace) -> None:
    print(f'{"":<32} seconds   RAM MB  peak MB   GPU MB')
    predictor = Predictor(args.model, device=args.device)
    shapes = np.random.default_rng(0).integers(32, args.max_side, (args.images, 2))
    page = printed_page(args.max_side, args.max_side)
    done = 0
    for part in np.array_split(shapes, REPORTS):
        start = time.perf_counter()
        predictor([page[:height, :width] for height, width in part])
        done += len(part)
        report(f'after {done} images', start, args.device)
    predictor = Predictor(args.model, device=args.device, tile=TILE)
    for side in args.scan_sides:
        scan, start = printed_page(side, side), time.perf_counter()
        words = len(predictor(scan).polygons)
        report(f'{side}x{side} ({scan.nbytes >> 20} MB), {words} words', start, args.device)
