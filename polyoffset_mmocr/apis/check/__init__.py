"""Looks at a config's data before it is trained on."""

import itertools
import logging
import math
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import cv2
from mmengine.config import Config
from mmengine.registry import init_default_scope
from mmocr.registry import DATASETS, MODELS

from ...errors import InputError
from ...files.ledger import Ledger
from ...inference.sizing import FULL_RESOLUTION, SizeRule
from ...models.targets import PolyOffsetTargetGenerator
from ...runtime.configs import load_config
from .labels import BAD_SAMPLE, BAD_SET, FAULTS, REMARKS, Survey
from .pictures import draw_sample

_EXAMPLES = 5
_REPORT = 'check_report.txt'


@dataclass
class Report:
    """The findings on each data set of a config, and the pictures that were written."""

    surveys: list[Survey]
    pictures: list[Path]
    out: Path

    @property
    def faults(self) -> int:
        """How many findings would make training or its scores wrong."""
        return sum(len(survey.found.get(kind, [])) for survey in self.surveys for kind in FAULTS)

    def text(self, examples: int | None = None) -> str:
        """Return the findings, with at most this many examples of each kind."""
        lines = []
        for survey in self.surveys:
            lines.append(survey.name)
            if count := survey.counts['images']:
                total, words, ignored = (survey.counts[k] for k in ('total', 'words', 'ignored'))
                lines.append(
                    f'  {count if count == total else f"{count} of {total}"} images, {words} words,'
                    f' {ignored} ignored ({ignored / max(words, 1):.0%})'
                )
            for kind in filter(survey.found.get, FAULTS + REMARKS):
                places = survey.found[kind]
                lines.append(f'  {"FAULT: " if kind in FAULTS else ""}{kind}: {len(places)}')
                lines += [f'    {place}' for place in places[:examples]]
        return '\n'.join(lines)

    def __str__(self) -> str:
        return (
            f'{self.text(_EXAMPLES)}\n{self.faults or "No"} fault{"s" * (self.faults != 1)}. '
            f'The full list and {len(self.pictures)} pictures are in {self.out}'
        )


def _frame(pipeline: list[dict]) -> str:
    """Tell which pixels a pipeline loads. See ``Survey``."""
    for step in pipeline:
        if step['type'] == 'ReadImage':
            break
        if step['type'] == 'LoadImageFromFile':
            ignores = 'ignore_orientation' in step.get('color_type', 'color')
            return 'stored' if ignores else 'viewer'
    return 'labelled'


def _leaves(dataset: dict, frame: str, size: SizeRule) -> Iterator[tuple[dict, str, SizeRule]]:
    """Yield the data sets inside any wrappers, each with its frame and its size."""
    frame = _frame(dataset['pipeline']) if dataset.get('pipeline') else frame
    if 'sources' in dataset:
        for source in dataset['sources']:
            for leaf, _, _ in _leaves(source['dataset'], frame, size):
                yield leaf, 'labelled', SizeRule.of(source.get('size'))
    elif 'datasets' in dataset or 'dataset' in dataset:
        for inner in dataset.get('datasets') or [dataset['dataset']]:
            yield from _leaves(inner, frame, size)
    else:
        yield dataset, frame, size


def _detection_size(cfg: Config) -> SizeRule:
    """Return the size that the test pipeline's ``Resize`` sets, or else the model's own."""
    dataset = (cfg.get('test_dataloader') or {}).get('dataset', {})
    for step in dataset.get('pipeline') or []:
        if step['type'] == 'Resize' and isinstance(step.get('scale'), tuple | list):
            return SizeRule(min(step['scale']), max(step['scale']), math.inf)
    preprocessor = cfg.model.get('data_preprocessor') or {}
    if preprocessor.get('type', 'PolyOffsetDataPreprocessor') == 'PolyOffsetDataPreprocessor':
        return SizeRule.of(preprocessor.get('size'))
    return FULL_RESOLUTION


def _target_generator(cfg: Config) -> PolyOffsetTargetGenerator:
    """Return the model's own, or the default for another kind of model."""
    head = cfg.model.get('det_head', {})
    if head.get('type') != 'PolyOffsetHead':
        return PolyOffsetTargetGenerator()
    return MODELS.build(head).module_loss.target_generator


def _surveys(cfg: Config, split: str, min_ratio: float, limit: int | None) -> Iterator[Survey]:
    loader = cfg.get(f'{split}_dataloader')
    for leaf, frame, size in _leaves(loader.dataset, 'labelled', _detection_size(cfg)):
        if not leaf.get('ann_file'):
            yield Survey(f'{split}: {leaf["type"]} has no label file, and is only drawn')
            continue
        path = os.path.join(leaf.get('data_root') or '', leaf['ann_file'])
        if split != 'train' and not os.path.exists(path):
            yield Survey(f'{split}: none, as {path} does not exist')
            continue
        survey = Survey(f'{split}: {path}', size, min_ratio, frame)
        try:
            # Unfiltered, since what a filter would remove is worth knowing.
            survey.run(DATASETS.build({**leaf, 'pipeline': [], 'filter_cfg': None}), limit)
        except (OSError, ValueError, TypeError, KeyError, AssertionError) as error:
            survey.found[BAD_SET].append(f'{type(error).__name__}: {error}')
        else:
            if split == 'train' and not survey.counts['usable']:
                survey.found[BAD_SET].append(
                    'there is no word to train on: each is ignored, too small, without area or '
                    'outside its image'
                )
        yield survey


def _build_for_drawing(config: dict) -> Any:
    """Build the training set without its image cache, and without its own report on the labels."""
    logging.disable(logging.INFO)
    try:
        return DATASETS.build({**config, 'cache_gib': 0} if 'sources' in config else config)
    finally:
        logging.disable(logging.NOTSET)


def _draw(
    config: dict, generator: PolyOffsetTargetGenerator, count: int, failures: list[str]
) -> Iterator[tuple[str, bytes]]:
    dataset = None
    for number in range(count):
        try:
            dataset = dataset or _build_for_drawing(config)
            picture = draw_sample(dataset, generator, number)
        except Exception as error:  # Whatever a pipeline raises here would end training too.
            failures.append(f'{type(error).__name__}: {error}')
            if dataset is None:
                return
        else:
            yield f'check_sample_{number:02}.jpg', cv2.imencode('.jpg', picture)[1].tobytes()


def _free_folder(work_dir: str | Path, config: str | os.PathLike) -> Ledger:
    """Return the first of ``check``, ``check_2`` and so on that has no other report."""
    names = (f'check_{number}' if number > 1 else 'check' for number in itertools.count(1))
    ledgers = (Ledger(Path(work_dir, name), 'check', [config]) for name in names)
    return next(each for each in ledgers if each.owns(_REPORT) or not (each.out / _REPORT).exists())


def check(
    config: str | os.PathLike,
    out: str | os.PathLike | None = None,
    *,
    samples: int = 8,
    limit: int | None = None,
) -> Report:
    """Survey a config's data sets, and write ``check_report.txt`` and training samples in ``out``.

    The arguments are those of ``polyoffset check``.
    """
    if samples < 0 or (limit is not None and limit < 1):
        raise InputError('--samples must be 0 or more, and --limit 1 or more.')
    cfg = load_config(config, needs=('model', 'train_dataloader'))
    work_dir = cfg.get('work_dir') or Path('work_dirs', Path(config).stem)
    ledger = Ledger(Path(out), 'check', [config]) if out else _free_folder(work_dir, config)
    if (ledger.out / _REPORT).exists() and not ledger.owns(_REPORT):
        raise ledger.refusal(_REPORT)  # The survey may take minutes.
    init_default_scope(cfg.get('default_scope', 'mmocr'))
    generator = _target_generator(cfg)
    splits = [split for split in ('train', 'val', 'test') if cfg.get(f'{split}_dataloader')]
    surveys = [s for split in splits for s in _surveys(cfg, split, generator.min_ratio, limit)]

    failures: list[str] = []
    pictures = dict(_draw(cfg.train_dataloader.dataset, generator, samples, failures))
    surveys[0].found[BAD_SAMPLE] += dict.fromkeys(failures)
    report = Report(surveys, [ledger.out / name for name in pictures], ledger.out)
    ledger.write({_REPORT: f'{report.text()}\n'.encode(errors='backslashreplace'), **pictures})
    return report
