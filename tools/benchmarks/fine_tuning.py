"""Fine-tune on some images of a set, with `convert` and `mim train`, and score before and after."""

import argparse
import json
import random
import subprocess
import sys
import time
from pathlib import Path

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.apis.convert import convert
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.formats.mmocr import METAINFO
from polyoffset_mmocr.engine.fine_tuning.held_out import scorers


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add('data', type=Path, help='a converted set. Validation images are taken first, then training')
    add('--images', type=int, default=20, help='default: %(default)s')
    add('--out', type=Path, required=True, help='a new folder')
    add('--scenes', type=Path, help='a set whose test images show what is forgotten')
    add('--before', action='store_true', help='score the starting model too')
    add('--cfg-options', nargs='+', default=[], help='for `mim train`')


def records(data: Path, split: str) -> list[dict]:
    (found,) = read_labels(data / f'textdet_{split}.json').values()
    return found


def hmean(model: str | Path, data: Path, **options: bool) -> str:
    predictor = Predictor(model, **options)
    (scorer,) = scorers(predictor, [predictor.decoder], records(data, 'test'))
    return f'{scorer.score().hmean:.1%}'


def run(args: argparse.Namespace) -> None:
    # The bundled model has not trained on the validation images.
    splits = [records(args.data, split) for split in ('val', 'train')]
    mine = [x for split in splits for x in random.Random(0).sample(split, len(split))][
        : args.images
    ]
    args.out.mkdir(parents=True)
    (args.out / 'labels.json').write_text(json.dumps(dict(metainfo=METAINFO, data_list=mine)))
    started = time.perf_counter()
    config = convert(args.out / 'labels.json', args.out / 'set').config
    options = ['--cfg-options', *args.cfg_options] if args.cfg_options else []
    subprocess.run([sys.executable, '-m', 'mim', 'train', 'mmocr', config, *options], check=True)
    print(f'{len(mine)} images of {args.data.name} took {time.perf_counter() - started:.0f} s')
    for model in [*['default'] * args.before, args.out / 'set' / 'work_dir']:
        scenes = f', and {hmean(model, args.scenes, quad=True)} on scenes' if args.scenes else ''
        print(f'{model}: F {hmean(model, args.data)} on the test images{scenes}', flush=True)
