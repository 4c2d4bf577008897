"""Train new heads on one trained trunk, and compare them: the model zoo's tables of heads.

It needs data/icdar2015, data/totaltext, data/funsd and, for `lines`, data/sroie. A study that was
stopped goes on where it was. Other arguments go to `polyoffset compare`.
"""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import matplotlib
from benchmarks._rendered import tight

from polyoffset_mmocr.datasets.formats.mmocr import METAINFO
from polyoffset_mmocr.paths import CONFIGS

NO_BORDER = dict(border=False)
HEADS = {name: (name, {}) for name in ('default', 'db', 'pse')}
WIDE_DB = 'db', dict(postprocessor=dict(unclip_ratio=2))  # its best on curved words and on lines
TIGHT_FONTS = ('DejaVuSans', 'DejaVuSerif', 'DejaVuSans-Bold', 'STIXGeneral')
TIGHT_PAGES = dict(val=range(10), test=range(10, 40))


def border(side: str, width: float = 0.4) -> dict:
    ring = dict(border=side, ring=width, ring_limits=(5 * width, 15 * width))
    return dict(module_loss=dict(target_generator=ring))


# Each study has its data sets and, for each row, a config of configs/heads/ and its changes.
STUDIES: dict[str, tuple[list[str], dict[str, tuple[str, dict]]]] = {
    'readings': (
        ['icdar2015', 'funsd', 'tight'],
        {
            'outline': ('paper', border('outline')),
            'ring': ('paper', border('ring')),
            'outline_outward': ('paper', dict(border('outline'), outward=True)),
            'thin_outline': ('paper', border('outline', 0.2)),
            'wide_outline': ('paper', border('outline', 0.8)),
            'lining': ('paper', border('lining')),
        },
    ),
    'border': (
        ['icdar2015', 'funsd', 'tight'],
        {
            'paper': ('paper', {}),
            'paper_no_border': ('paper', NO_BORDER),
            'default': ('default', {}),
            'default_no_border': ('default', NO_BORDER),
        },
    ),
    'words': (['icdar2015', 'totaltext', 'funsd'], HEADS | {'db_wide': WIDE_DB}),
    'lines': (['sroie'], HEADS | {'db': WIDE_DB}),
}


def write_tight_pages(folder: Path) -> None:
    fonts = [f'{matplotlib.get_data_path()}/fonts/ttf/{name}.ttf' for name in TIGHT_FONTS]
    folder.mkdir(parents=True, exist_ok=True)
    for split, seeds in TIGHT_PAGES.items():
        images = []
        for seed in seeds:
            page = tight(fonts, seed)
            page.image.save(folder / f'{seed}.png')
            words = [dict(polygon=box, bbox_label=0, ignore=False) for box in page.boxes]
            width, height = page.image.size
            images.append(dict(img_path=f'{seed}.png', width=width, height=height, instances=words))
        labels = dict(metainfo=METAINFO, data_list=images)
        (folder / f'textdet_{split}.json').write_text(json.dumps(labels))


def config_text(base: str, head: dict, study: str) -> str:
    text = f'_base_ = [{str(CONFIGS / "heads" / f"head_{base}.py")!r}]\n'
    size = dict(data_preprocessor=dict(size=1280)) if study == 'readings' else {}  # the paper's
    text += f'model = {dict(det_head=head, **size)!r}\n'
    if study == 'lines':  # `compare` points a config's only source at its own data
        labels = dict(type='OCRDataset', ann_file='textdet_train.json')
        sources = [dict(dataset=labels, size=1280, scale=(0.75, 1.3))]
        loader = dict(batch_size=4, dataset=dict(crop_size=384, sources=sources))
        text += f'train_dataloader = {loader!r}\n'
    return text


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument('study', choices=STUDIES)
    parser.add_argument('--out', type=Path, default=Path('work_dirs/heads'))
    parser.add_argument('--steps', default='500', help='default: %(default)s')
    args, rest = parser.parse_known_args()
    (sets, rows), out = STUDIES[args.study], args.out / args.study
    if 'tight' in sets and not (args.out / 'tight' / 'textdet_test.json').exists():
        write_tight_pages(args.out / 'tight')
    first, *others = (args.out / x if x == 'tight' else Path('data', x) for x in sets)
    out.mkdir(parents=True, exist_ok=True)
    for name, (base, head) in rows.items():
        (out / f'{name}.py').write_text(config_text(base, head, args.study))
    configs = [out / f'{name}.py' for name in rows]
    options = ['--steps', args.steps, '--points', '1', '--resume', '--out', out, '--data', first]
    options += ['--also', *others] if others else []
    command = [sys.executable, '-m', 'polyoffset_mmocr', 'compare', *configs, *options, *rest]
    return subprocess.call(command)


if __name__ == '__main__':
    sys.exit(main())
