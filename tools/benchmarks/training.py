"""Time `mim train` for each config in turn: the steady rate, and the wait for data."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from mmengine import Config

from polyoffset_mmocr.paths import CONFIGS

DEFAULT_CONFIGS = [
    CONFIGS / 'polyoffset/polyoffset_resnet18_fpnc_20min-cpu_icdar2015.py',
    CONFIGS / 'baselines/dbnet_resnet18_fpnc_1200e_icdar2015.py',
]


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument('configs', nargs='*', type=Path, default=DEFAULT_CONFIGS)
    parser.add_argument('--minutes', type=float, default=1.5, help='for each, with compiling')
    parser.add_argument('--interval', type=int, default=2, help='steps in each sample')
    parser.add_argument('--cfg-options', nargs='+', default=[])


def pixels_per_crop(config: Config) -> int:
    dataset = config.train_dataloader.dataset
    if 'crop_size' in dataset:
        return dataset.crop_size**2
    sizes = [step.get('size') or step.get('target_size') for step in dataset.pipeline]
    height, width = [size for size in sizes if size][-1]
    return height * width


def train(config: Path, args: argparse.Namespace) -> list[dict]:
    options = [
        f'train_cfg.max_minutes={args.minutes}',
        f'train_cfg.sync_interval={args.interval}',
        f'default_hooks.logger.interval={args.interval}',
        f'log_processor.window_size={args.interval}',
        *(f'val_{part}=None' for part in ('cfg', 'dataloader', 'evaluator')),
        *args.cfg_options,
    ]
    with tempfile.TemporaryDirectory() as folder:
        command = [sys.executable, '-m', 'mim', 'train', 'mmocr', config, '--work-dir', folder]
        subprocess.run([*command, '--cfg-options', *options], check=True, stdout=subprocess.DEVNULL)
        log = next(Path(folder).glob('*/vis_data/scalars.json'))
        return [json.loads(line) for line in log.read_text().splitlines()]


def run(args: argparse.Namespace) -> None:
    print(f'{"config":58} {"crops/s":>8} {"Mpx/s":>8} {"data wait":>10}')
    for path in args.configs:
        config = Config.fromfile(path)
        samples = train(path, args)
        steady = samples[len(samples) // 3 :]  # the start holds compiling and the first decoding
        step, wait = (statistics.mean(s[key] for s in steady) for key in ('time', 'data_time'))
        rate = config.train_dataloader.batch_size / step
        pixels = rate * pixels_per_crop(config) / 1e6
        print(f'{path.stem:58} {rate:8.1f} {pixels:8.2f} {wait / step:10.1%}', flush=True)
