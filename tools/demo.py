"""Render a small data set, fine-tune the bundled model on it, score it, and draw its detections."""

import argparse
import json
import shlex
import shutil
import subprocess
import sys
import time
from contextlib import nullcontext
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
CONFIG = ROOT / 'configs/polyoffset/polyoffset_resnet18_fpnc_demo_synthetic.py'
IMAGES = {'train': 120, 'val': 4, 'test': 20}
SYNTH_OPTIONS = '--out data/synthetic --size 640 --scripts latin --kinds scene'
MODULES = {'polyoffset': 'polyoffset_mmocr', 'mim': 'mim'}
MARKER = '.demo'


def prepare(out: Path) -> None:
    """Empty the folder of an earlier demo. Whatever else is in it stays."""
    if not (out / MARKER).exists() and out.exists() and any(out.iterdir()):
        sys.exit(f'{out} holds files that the demo did not write. Choose another --out.')
    for name in ('data/synthetic', 'train', 'test', 'detections'):
        shutil.rmtree(out / name, ignore_errors=True)
    out.mkdir(parents=True, exist_ok=True)
    (out / MARKER).touch()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--out', type=Path, default=Path('work_dirs/demo'))
    parser.add_argument('--steps', type=int, help='fewer training steps than the config has')
    args = parser.parse_args()
    out, start = args.out, time.perf_counter()
    prepare(out)

    def call(program: str, *words: object, log: str | None = None) -> None:
        """Run a command in the demo's folder. MMEngine's long output goes to a log."""
        command = list(map(str, words))
        print(f'\n$ {shlex.join([program, *command])}', flush=True)
        with open(out / log, 'w') if log else nullcontext() as stream:
            command = [sys.executable, '-m', MODULES[program], *command]
            status = subprocess.run(command, cwd=out, stdout=stream, stderr=stream).returncode
        if status:
            sys.exit(f'{(out / log).read_text()[-3000:] if log else ""}\nThat command failed.')

    for split, count in IMAGES.items():
        call('polyoffset', 'synth', *SYNTH_OPTIONS.split(), '--split', split, '--count', count)
    steps = ('--cfg-options', f'train_cfg.max_iters={args.steps}') if args.steps else ()
    call('mim', 'train', 'mmocr', CONFIG, '--work-dir', 'train', *steps, log='train.log')
    weights = Path('train', Path((out / 'train/last_checkpoint').read_text().strip()).name)
    print(f'Wrote {out / weights}. The log is {out / "train.log"}.')

    call(
        'mim',
        'test',
        'mmocr',
        CONFIG,
        '--checkpoint',
        weights,
        '--work-dir',
        'test',
        log='test.log',
    )
    (report,) = out.glob('test/*/*.json')
    scores = {
        key.rpartition('/')[2]: value for key, value in json.loads(report.read_text()).items()
    }
    print(
        'Precision {precision:.1%}, recall {recall:.1%}, F {hmean:.1%}'.format(**scores),
        f'by IoU 0.5 on {IMAGES["test"]} synthetic images that it has not seen.',
    )

    call(
        'polyoffset',
        'detect',
        'data/synthetic/test',
        '--model',
        CONFIG,
        '--weights',
        weights,
        '--out',
        'detections',
    )
    print(f'\nDone in {time.perf_counter() - start:.0f} s. Look at {out / "detections"}/*.vis.jpg')


if __name__ == '__main__':
    main()
