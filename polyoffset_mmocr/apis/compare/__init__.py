"""Compares detectors on the same data, under one protocol and with equal training budgets."""

import json
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from dataclasses import asdict
from pathlib import Path

import torch

from ...errors import InputError
from ...evaluation.protocols import get_protocol
from ...files.atomic import write_whole
from ...paths import is_bundled, pretrained
from ...runtime.configs import load_config
from ...runtime.loading import is_config
from ...runtime.weights import local_file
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
from .table import over_seeds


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


def _data_folder(configs: list[str], options: list[list[str]]) -> Path:
    pairs = (pair for pair in zip(configs, options, strict=True) if is_config(pair[0]))
    config, own = next(pairs, (None, []))
    if config is None:
        raise InputError('Give --data: the folder that `polyoffset convert` wrote.')
    loader = load_config(config, own, ['test_dataloader']).test_dataloader
    labels = [Path(labels_path(dataset)) for dataset in dicts_with('ann_file', loader)]
    if len(labels) != 1 or labels[0].name not in ('textdet_test.json', 'textdet_val.json'):
        raise InputError(f'{config} is not tested on one textdet_test.json. Give --data.')
    return labels[0].parent


def _weights_of(models: list[str], given: Sequence[str | Path], trains: bool) -> list[str | None]:
    """Return each model's weights, or None for a config that is to be trained."""
    configs = sum(map(is_config, models))
    if configs and not (given or trains):
        raise InputError('A config needs one of --weights, --minutes and --steps.')
    if not trains and len(given) != configs:
        raise InputError(f'{configs} configs need as many weights, not {len(given)}.')
    rest = map(os.path.expanduser, given)
    sources = [next(rest, None) if is_config(model) else model for model in models]
    return [pretrained(x)[1] if x and is_bundled(x) else x for x in sources]


def _check_data(job: Job, trains: bool) -> None:
    if trains and not job.labels('train').is_file():
        raise InputError(f'{job.labels("train")} does not exist. `polyoffset convert` writes it.')
    if not job.labels(job.scored_split()).is_file():
        raise InputError(
            f'{job.labels("test")} does not exist. `polyoffset convert --test-fraction 0.2` cuts '
            'such a split.'
        )
    for split in {'val', job.scored_split()}:
        if job.labels(split).exists():
            records = job.records(split)
            if absent := [r['img_path'] for r in records if not os.path.isfile(r['img_path'])]:
                raise InputError(f'{job.labels(split)}: the image {absent[0]} does not exist.')
            if all(word['ignore'] for record in records for word in record['instances']):
                raise InputError(f'{job.labels(split)}: the images to score hold no word.')


def _describe(job: Job) -> str:
    """Check a job, and return what must be unchanged for its result to be used again."""
    jobs = [job, *job.on_other_sets()]
    files = [each.labels(split) for each in jobs for split in ('train', 'val', 'test')]
    if job.weights and '://' not in job.weights and not is_bundled(job.config):
        files.append(local_file(job.weights))
    cfg = job.load_config() if job.weights else trial_config(job)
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
    # With a shared cache, the later models would get their compiled kernels for nothing.
    with (folder / LOG).open('wb') as log, tempfile.TemporaryDirectory() as cache:
        caches = dict(TORCHINDUCTOR_CACHE_DIR=cache, TRITON_CACHE_DIR=cache)
        env = {**threads, **os.environ, **caches}
        process = subprocess.run(command, stdout=log, stderr=log, env=env)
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
    also: Sequence[str | Path] = (),
    seeds: int = 1,
    protocol: str = 'icdar2015',
    cfg_options: Sequence[str] = (),
    points: int = 3,
    max_images: int | None = None,
    pictures: int = 8,
    resume: bool = False,
    progress: Callable[[str], object] = lambda message: None,
) -> str:
    """Train or load each model, score it, write the report into ``out``, and return its table.

    Configs need one of ``weights``, ``minutes`` and ``steps``. The arguments are the command's.
    """
    get_protocol(protocol)
    if len(configs) < 2:
        raise InputError('A comparison needs two or more configs.')
    if sum(choice is not None for choice in (weights, minutes, steps)) > 1:
        raise InputError('Give only one of --weights, --minutes and --steps.')
    numbers = {'minutes': minutes, 'steps': steps, 'points': points, 'seeds': seeds}
    numbers['max-images'] = max_images
    for name, value in numbers.items():
        if value is not None and not 0 < value < math.inf:
            raise InputError(f'--{name} must be above 0, not {value}.')

    paths = [os.path.expanduser(config) for config in configs]
    sources = _weights_of(paths, weights or (), trains=bool(minutes or steps))
    options = share_options(cfg_options, len(paths))
    root, *others = (
        os.path.abspath(os.path.expanduser(x))
        for x in (data or _data_folder(paths, options), *also)
    )
    out, jobs, runs = Path(out).expanduser(), {}, {}
    for number, (path, own, source) in enumerate(zip(paths, options, sources, strict=True), 1):
        name = f'{number}_{Path(os.path.abspath(path)).stem}'
        runs[name] = [
            out / name,
            *(out / f'{name}_seed{x}' for x in range(1, 1 if source else seeds)),
        ]
        for seed, folder in enumerate(runs[name]):
            seeded = [*own, f'randomness.seed={seed}'] if seed else own
            budget = minutes, steps, protocol, points, max_images
            jobs[folder] = Job(path, seeded, source, root, *budget, others)
    # Whatever can be refused is refused before the first model trains.
    first = next(iter(jobs.values()))
    _check_data(first, trains=None in sources)
    if len({Path(other).name for other in others}) < len(others):
        raise InputError('The folders of --also must differ in name, which heads their columns.')
    for other in first.on_other_sets():
        _check_data(other, trains=False)
    descriptions = {folder: _describe(job) for folder, job in jobs.items()}
    for folder in [folder for folder in jobs if not _is_done(folder, descriptions[folder], resume)]:
        verb = 'Scoring' if jobs[folder].weights else 'Training'
        progress(f'{verb} {folder.name} (log: {folder / LOG})')
        _run(folder, descriptions[folder])
    results = {
        name: over_seeds([json.loads((folder / RESULT).read_text()) for folder in folders])
        for name, folders in runs.items()
    }
    return write_comparison([jobs[folders[0]] for folders in runs.values()], results, out, pictures)
