"""The runs that need a GPU, as a queue that is worked off in calls of under ten minutes.

Repeat the command until it exits with 0. It exits with 3 when its time is up, and the next call
goes on from the last checkpoint or finished model. It needs icdar2015, totaltext, funsd and fonts
in data/. Each job's output is in OUT/NAME.log.
"""

import argparse
import os
import signal
import subprocess
import sys
import time
from importlib.util import find_spec
from pathlib import Path

from mmengine.config import Config
from tiny_run import draw_data, shrinking_options

from polyoffset_mmocr.paths import CONFIGS

TOOLS = Path(__file__).resolve().parent
TRAIN = Path(find_spec('mmocr').origin).parent / '.mim' / 'tools' / 'train.py'
OUT_OF_TIME = 3
MODELS = {
    name: CONFIGS / 'polyoffset' / f'polyoffset_{config}.py'
    for name, config in dict(
        documents='resnet18_fpnc_all-data',
        small='small_all-data',
        convnext='convnext-tiny_fpnc_mixed',
        default='resnet18_fpnc_taught',
    ).items()
}
RIVALS = [
    CONFIGS / 'polyoffset' / 'polyoffset_resnet50_fpnc_12k_icdar2015.py',
    CONFIGS / 'baselines' / 'dbnet_resnet50_fpnc_1200e_icdar2015.py',
    CONFIGS / 'baselines' / 'psenet_resnet50_fpnf_600e_icdar2015.py',
]


def toy_options(config: str | Path) -> list[str]:
    """Return the options that make a config's steps small, with no download."""
    cfg = Config.fromfile(config)
    options = shrinking_options(cfg)
    for index, source in enumerate(cfg.train_dataloader.dataset.get('sources', ())):
        options['train_dataloader.dataset.crop_size'] = 64
        if 'fonts' in source.dataset:
            options[f'train_dataloader.dataset.sources.{index}.dataset.fonts'] = None
    return [f'{key}={value}' for key, value in options.items()]


def jobs(out: Path, toy: bool) -> dict[str, list]:
    """Return each job's arguments for Python, in the order of their importance."""
    benchmark, images = TOOLS / 'benchmark.py', '--images=10' if toy else '--images=500'
    device = ['--device=cpu', '--max-side=64', '--scan-sides'] if toy else ['--device=cuda']
    queue: dict[str, list] = {
        'tests': ['-m', 'pytest', '-q', TOOLS.parent / 'tests' / 'test_cuda.py'],
        'speed': [benchmark, 'inference', images, *['--peers'] * toy],
        'memory': [benchmark, 'memory', images, *device],
    }
    for name, config in MODELS.items():
        options = ['default_hooks.checkpoint.minutes=1']
        if name == 'default':
            teacher = f'default_hooks.anchor.teacher={out / "convnext"}'
            options += [f'load_from={out / "documents"}', teacher]
        options += [*toy_options(config), 'train_cfg.max_iters=1'] * toy
        queue[name] = [
            TRAIN,
            config,
            '--work-dir',
            out / name,
            '--resume',
            '--cfg-options',
            *options,
        ]
    for name in ('convnext',) if toy else ('default', 'small', 'convnext'):
        for data, shape in (('icdar2015', ['--quad']), ('totaltext', [])):
            scored = ['--model', out / name, '--data', f'data/{data}', *shape]
            queue[f'{name}_{data}'] = [benchmark, 'levels', '--merge-only', *scored]

    budget = ['--minutes', '1e-6' if toy else '6', '--points=1', '--resume']
    queue['ablation'] = [TOOLS / 'ablation.py', *budget, '--out', out / 'ablation']
    queue['baselines'] = ['-m', 'polyoffset_mmocr', 'compare', *RIVALS, *budget]
    queue['baselines'] += ['--out', out / 'baselines']
    if toy:
        queue['ablation'] += ['--cfg-options', *toy_options(RIVALS[0])]
        own = [f'{n}:{x}' for n, config in enumerate(RIVALS, 1) for x in toy_options(config)]
        queue['baselines'] += ['--cfg-options', *own]
    return queue


def run_job(arguments: list, log: Path, seconds: float, folder: Path) -> int | None:
    """Return the job's exit status, or None if it was stopped for lack of time."""
    with log.open('ab') as file:
        process = subprocess.Popen(
            [sys.executable, *arguments],
            stdout=file,
            stderr=file,
            cwd=folder,
            start_new_session=True,
        )
    try:
        return process.wait(seconds)
    except subprocess.TimeoutExpired:
        return None
    finally:
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGKILL)  # its workers too
            process.wait()


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    add = parser.add_argument
    add('--out', type=Path, default=Path('work_dirs/gpu_queue'), help='default: %(default)s')
    add('--minutes', type=float, default=9.5, help='of this call (default: %(default)s)')
    add('--only', nargs='+', metavar='NAME', help='run only these jobs')
    add('--toy', action='store_true', help='rehearse on a few drawn images, one step each')
    args = parser.parse_args()
    deadline, out = time.monotonic() + 60 * args.minutes, args.out.resolve()
    queue = jobs(out, args.toy)
    if unknown := set(args.only or ()) - set(queue):
        parser.error(f'no job is named {unknown.pop()}: choose from {", ".join(queue)}')
    out.mkdir(parents=True, exist_ok=True)
    if args.toy and not (out / 'data').exists():
        for name in ('icdar2015', 'totaltext', 'funsd'):
            draw_data(out / 'data' / name, 2)

    for name, arguments in queue.items():
        log, done = out / f'{name}.log', out / f'{name}.done'
        if done.exists() or name not in (args.only or queue):
            continue
        print(f'{name} (log: {log})', flush=True)
        status = run_job(arguments, log, deadline - time.monotonic(), out if args.toy else Path())
        if status is None:
            print('The time is up. Run the same command to go on.')
            return OUT_OF_TIME
        if status:
            sys.exit(f'{name} failed:\n' + '\n'.join(log.read_text().splitlines()[-10:]))
        done.touch()
    return 0


if __name__ == '__main__':
    sys.exit(main())
