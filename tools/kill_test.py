"""Kills `mim train` at random moments, some during a save, and resumes it each time.

After each kill, every checkpoint must open, and the run must go on from the newest that it had
announced. At the end the weights must equal those of a run that was never interrupted.
"""

import argparse
import os
import random
import re
import signal
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from tiny_run import draw_data, tiny_config

from polyoffset_mmocr.files.atomic import PARTIAL_FILES
from polyoffset_mmocr.runtime.weights import last_checkpoint

INTERVAL = 3
PATIENCE_SECONDS = 600


class Run:
    """One `mim train --resume` on the CPU, in a process group of its own."""

    def __init__(self, config: Path, work_dir: Path, steps: int) -> None:
        self.log = work_dir.with_suffix('.log')
        command = [sys.executable, '-m', 'mim', 'train', 'mmocr', config, '--work-dir', work_dir]
        command += ['--resume', '--cfg-options', f'train_cfg.max_iters={steps}']
        settings = dict(CUDA_VISIBLE_DEVICES='', OMP_NUM_THREADS='1', PYTHONUNBUFFERED='1')
        with self.log.open('wb') as log:
            self.process = subprocess.Popen(
                command, stdout=log, stderr=log, env=os.environ | settings, start_new_session=True
            )

    def steps(self) -> list[int]:
        return [int(x) for x in re.findall(r'Iter\(train\) +\[ *(\d+)/', self.log.read_text())]

    def wait_for(self, condition: Callable[[], object], pause: float) -> None:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while not condition():
            if self.process.poll() is not None or time.monotonic() > deadline:
                sys.exit(f'The run ended or stalled by itself:\n{self.log.read_text()[-2000:]}')
            time.sleep(pause)

    def __enter__(self) -> 'Run':
        return self

    def __exit__(self, *error: object) -> None:
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()


def check(holds: bool, failure: str) -> None:
    if not holds:
        sys.exit(f'FAILED: {failure}')


def saved_step(work_dir: Path) -> int:
    """Open every checkpoint, and return the step of the one that `--resume` will take."""
    steps = {path: torch.load(path)['meta']['iter'] for path in work_dir.glob('*.pth')}
    last = last_checkpoint(work_dir)
    return steps[last] if last else 0


def watch_for_write(work_dir: Path) -> Callable[[], bool]:
    """Return a test for whether a file is half written, and is not what an earlier kill left."""

    def stamps() -> set[int]:
        try:
            return {path.stat().st_mtime_ns for path in work_dir.glob(PARTIAL_FILES)}
        except FileNotFoundError:
            return set()

    leftovers = stamps()
    return lambda: bool(stamps() - leftovers)


def finish(config: Path, work_dir: Path, steps: int) -> dict:
    with Run(config, work_dir, steps) as run:
        check(run.process.wait(PATIENCE_SECONDS) == 0, run.log.read_text()[-2000:])
    checkpoint = torch.load(last_checkpoint(work_dir))
    return checkpoint['state_dict'] | checkpoint['ema_state_dict']


def kill_test(folder: Path, kills: int, seed: int) -> None:
    rng, steps = random.Random(seed), 5 * INTERVAL * (kills + 1)
    config, work_dir = folder / 'tiny.py', folder / 'killed'
    cfg = tiny_config(draw_data(folder / 'data'), work_dir)
    cfg.train_dataloader.num_workers, cfg.default_hooks.logger.interval = 1, 1
    cfg.default_hooks.checkpoint.update(interval=INTERVAL, max_keep_ckpts=1)
    cfg.dump(config)

    saved = torn = 0
    print('kill  resumed from  last step  checkpoint  during a write')
    for number in range(1, kills + 1):
        start, wanted = saved, rng.randint(1, 2 * INTERVAL)
        is_writing = watch_for_write(work_dir)
        with Run(config, work_dir, steps) as run:
            run.wait_for(lambda run=run, wanted=wanted: len(run.steps()) >= wanted, 0.02)
            if number % 2:
                run.wait_for(is_writing, 0.0002)
            else:
                time.sleep(rng.uniform(0, 0.2))
        done, saved, writing = run.steps(), saved_step(work_dir), is_writing()
        torn += writing
        print(f'{number:4}  {start:12}  {done[-1]:9}  {saved:10}  {writing}', flush=True)
        check(done[0] == start + 1, f'the run went on at step {done[0]}, not {start + 1}')
        # A step is logged before its checkpoint is written.
        check(saved >= max(start, done[-1] - INTERVAL), 'a whole checkpoint was lost')

    ours, theirs = (finish(config, folder / name, steps) for name in ('killed', 'whole'))
    check(all(torch.equal(ours[key], theirs[key]) for key in theirs), 'the final weights differ')
    print(f'{kills} kills, {torn} during a write: the weights equal those of an unbroken run.')


if __name__ == '__main__':
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument('--kills', type=int, default=20)
    parser.add_argument('--seed', type=int, default=0)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        kill_test(Path(scratch), args.kills, args.seed)
