"""The paper's ablation (section 4.5): one model with and one without border augmentation.

Both start from ImageNet weights, train for the same time, and are scored on the test images at the
threshold that is best on validation. Other arguments, such as --data, go to `polyoffset compare`.
"""

import argparse
import subprocess
import sys
from pathlib import Path

from mmengine.config import Config

from polyoffset_mmocr.paths import CONFIGS

PAPER = CONFIGS / 'paper' / '_base_paper.py'
TRAINING = CONFIGS / 'polyoffset' / 'polyoffset_resnet18_fpnc_12k_icdar2015.py'


def write_configs(config: Path, method: str, out: Path) -> list[Path]:
    cfg = Config.fromfile(config)
    cfg.load_from = None
    if method == 'paper':
        head = Config.fromfile(PAPER).model.det_head
        del head.in_channels, head.postprocessor.text_repr_type  # these follow the config
        cfg.merge_from_dict({'model.det_head': head})
    out.mkdir(parents=True, exist_ok=True)
    paths = [out / f'{method}_with_border.py', out / f'{method}_without_border.py']
    for path, border in zip(paths, (True, False), strict=True):
        cfg.model.det_head.border = border
        cfg.dump(path)
    return paths


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add('--minutes', required=True, help='of training, for each of the two models')
    add('--out', type=Path, default=Path('work_dirs/ablation'), help='default: %(default)s')
    add(
        '--config',
        type=Path,
        default=TRAINING,
        help=f'gives the backbone, data, optimiser and schedule (default: {TRAINING.name})',
    )
    add(
        '--method',
        choices=['paper', 'config'],
        default='paper',
        help='whose levels, loss and suppression to use (default: %(default)s)',
    )
    args, rest = parser.parse_known_args()
    paths = write_configs(args.config, args.method, args.out)
    compare = [sys.executable, '-m', 'polyoffset_mmocr', 'compare', *paths]
    return subprocess.call([*compare, '--minutes', args.minutes, '--out', args.out, *rest])


if __name__ == '__main__':
    sys.exit(main())
