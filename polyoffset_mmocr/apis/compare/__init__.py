"""Compares detectors on the same data, under one protocol and with equal training budgets."""

import json
import math
import os
import subprocess
import sys
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from ...errors import InputError
from ...evaluation.protocols import get_protocol
from ...files.atomic import write_whole
from ...runtime.configs import load_config
from .job import (
    JOB,
    LOG,
    RESULT,
    TRAINED_WEIGHTS,
    Job,
    dicts_with,
    labels_path,
    trial_config,
)
from .report import write_comparison


def share_options(texts: Sequence[str], count: int) -> list[list[str]]:
    """Give ``KEY=VALUE`` to every config, and ``N:KEY=VALUE`` to the Nth alone."""
    options: dict[str, list[str]] = {str(number): [] for number in range(1, count + 1)}
    for text in texts:
        target, _, key = text.partition('=')[0].rpartition(':')
        if not key or '=' not in text or target not in ['', *options]:
            raise InputError(f'{text!r} is not KEY=VALUE, or N:KEY=VALUE with N from 1 to {count}.')
        for number in [target] if target else options:
            options[number].append(text.removeprefix(f'{target}:'))
    return list(options.values())


def _data_folder(config: str, options: list[str]) -> Path:
    sets = list(
        dicts_with('ann_file', load_config(config, options, ['test_dataloader']).test_dataloader)
    )
    if len(sets) != 1 or Path(labels_path(sets[0])).name != 'textdet_test.json':
        raise InputError(f'{config} is not tested on one textdet_test.json. Give --data.')
    return Path(labels_path(sets[0])).parent


def _check_data(job: Job) -> None:
    for split in ['test'] if job.weights else ['train', 'test']:
        if not job.labels(split).is_file():
            raise InputError(f'{job.labels(split)} does not exist. `polyoffset convert` writes it.')
    for split in ('val', 'test'):
        if job.labels(split).exists():
            records = job.records(split)
            if absent := [r['img_path'] for r in records if not os.path.isfile(r['img_path'])]:
                raise InputError(f'{job.labels(split)}: the image {absent[0]} does not exist.')
            if all(word['ignore'] for record in records for word in record['instances']):
                raise InputError(f'{job.labels(split)}: the images to score hold no word.')


def _describe(job: Job) -> str:
    """Check a job, and return what must be unchanged for its result to be used again."""
    cfg = job.load_config() if job.weights else trial_config(job)
    files = [job.labels(split) for split in ('train', 'val', 'test')]
    if job.weights and '://' not in job.weights:
        if not os.path.isfile(job.weights):
            raise InputError(f'{job.weights}: no such weights file')
        files.append(Path(job.weights))
    changed = {str(file): file.stat().st_mtime for file in files if file.exists()}
    return json.dumps({'job': asdict(job), 'config': repr(cfg.to_dict()), 'files': changed})


def _is_done(folder: Path, description: str, resume: bool) -> bool:
    if resume and (folder / RESULT).exists() and (folder / JOB).read_text() == description:
        return True
    if (folder / TRAINED_WEIGHTS).exists():
        advice = 'Its settings differ, or its scoring failed.' if resume else '--resume keeps it.'
        raise InputError(
            f'{folder} holds a trained model. {advice} To train again, remove that folder or '
            'choose another --out.'
        )
    return False


def _run(folder: Path, description: str) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / RESULT).unlink(missing_ok=True)
    write_whole(folder / JOB, description.encode())
    # Beside a GPU, thread pools only fight the workers. That halves a stock model's training rate.
    threads = {'OMP_NUM_THREADS': '1'} if torch.cuda.is_available() else {}
    command = [sys.executable, '-u', '-m', f'{__package__}.trial', str(folder)]
    with (folder / LOG).open('wb') as log:
        process = subprocess.run(command, stdout=log, stderr=log, env={**threads, **os.environ})
    if process.returncode:
        ending = '\n'.join((folder / LOG).read_text(errors='replace').splitlines()[-3:])
        raise InputError(
            f'{folder.name} stopped with status {process.returncode}. With --resume, the models '
            f'before it are kept. {folder / LOG} ends:\n{ending}'
        )


def compare(
    configs: Sequence[str | Path],
    out: str | Path,
    *,
    weights: Sequence[str | Path] | None = None,
    minutes: float | None = None,
    steps: int | None = None,
    data: str | Path | None = None,
    protocol: str = 'icdar2015',
    cfg_options: Sequence[str] = (),
    points: int = 3,
    max_images: int | None = None,
    pictures: int = 8,
    resume: bool = False,
    progress: Callable[[str], object] = lambda message: None,
) -> str:
    """Train or load each model, score it, write the report into ``out``, and return its table.

    Give one of ``weights``, ``minutes`` and ``steps``. The arguments are those of the command.
    """
    get_protocol(protocol)
    if len(configs) < 2:
        raise InputError('A comparison needs two or more configs.')
    if sum(choice is not None for choice in (weights, minutes, steps)) != 1:
        raise InputError('Give one of --weights, --minutes and --steps.')
    if weights is not None and len(weights) != len(configs):
        raise InputError(f'{len(configs)} configs need as many weights, not {len(weights)}.')
    numbers = {'minutes': minutes, 'steps': steps, 'points': points, 'max-images': max_images}
    for name, value in numbers.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f'--{name} must be above 0, not {value}.')

    paths = [os.path.expanduser(config) for config in configs]
    sources = [os.path.expanduser(source) for source in weights] if weights else [None] * len(paths)
    options = share_options(cfg_options, len(paths))
    root = os.path.abspath(os.path.expanduser(data or _data_folder(paths[0], options[0])))
    out = Path(out).expanduser()
    jobs = {
        out / f'{number}_{Path(own[0]).stem}': Job(
            *own, root, minutes, steps, protocol, points, max_images
        )
        for number, own in enumerate(zip(paths, options, sources, strict=True), 1)
    }
    # Whatever can be refused is refused before the first model trains.
    _check_data(next(iter(jobs.values())))
    descriptions = {folder: _describe(job) for folder, job in jobs.items()}
    for folder in [folder for folder in jobs if not _is_done(folder, descriptions[folder], resume)]:
        progress(f'{"Scoring" if weights else "Training"} {folder.name} (log: {folder / LOG})')
        _run(folder, descriptions[folder])
    results = {folder.name: json.loads((folder / RESULT).read_text()) for folder in jobs}
    return write_comparison(list(jobs.values()), results, out, pictures)
