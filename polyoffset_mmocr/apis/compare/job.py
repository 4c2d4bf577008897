"""One model's part in a comparison, and its config as the comparison needs it."""

import os
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from mmengine.config import Config

from ...datasets.formats import read_labels
from ...errors import InputError
from ...runtime.configs import load_config, with_options
from ...runtime.loading import is_config, is_fine_tuning, open_model, take_chosen_settings
from ...runtime.weights import read_checkpoint

# The files in each model's folder.
JOB, LOG, RESULT, TRAINED_WEIGHTS = 'job.json', 'log.txt', 'result.json', 'weights.safetensors'
# The comparison reads the true words itself, so that no pipeline can change them.
LABEL_TRANSFORMS = ('LoadOCRAnnotations', 'FixInvalidPolygon')


@dataclass
class Job:
    """What one process needs to train or load a model, and score it. It travels as JSON."""

    config: str
    options: list[str]
    weights: str | None
    data: str
    minutes: float | None
    steps: int | None
    protocol: str
    points: int
    max_images: int | None
    also: list[str] = field(default_factory=list)

    def load_config(self) -> Config:
        if not self.weights:
            return load_config(self.config, self.options, needs=('model', 'test_dataloader'))
        if is_config(self.config):
            cfg = load_config(self.config, needs=('model', 'test_dataloader'))
            if is_fine_tuning(cfg):
                take_chosen_settings(cfg.model, read_checkpoint(self.weights))
        else:
            cfg = open_model(self.config, None)[0]
        return with_options(cfg, self.options, self.config)

    def labels(self, split: str) -> Path:
        return Path(self.data, f'textdet_{split}.json')

    def scored_split(self) -> str:
        """Return the test split or, without one, the split that can best stand in for it."""
        usable = ('test', 'val', 'train') if self.minutes is self.steps is None else ('test', 'val')
        return next((split for split in usable if self.labels(split).is_file()), 'test')

    def has_validation(self) -> bool:
        """Tell whether images other than the scored ones can choose the threshold."""
        return self.scored_split() == 'test' and self.labels('val').exists()

    def on_other_sets(self) -> list['Job']:
        return [replace(self, data=data, also=[]) for data in self.also]

    def records(self, split: str) -> list[dict[str, Any]]:
        """Return the images of a split that are scored."""
        splits = read_labels(self.labels(split)).values()
        return [record for records in splits for record in records][: self.max_images]


def dicts_with(key: str, value: Any) -> Iterator[dict]:
    """Yield the outermost dicts that have the key, from anywhere in a part of a config."""
    if isinstance(value, dict) and key in value:
        yield value
    elif isinstance(value, dict | list | tuple):
        for item in value.values() if isinstance(value, dict) else value:
            yield from dicts_with(key, item)


def labels_path(dataset: dict) -> str:
    return os.path.abspath(os.path.join(dataset.get('data_root') or '', dataset['ann_file']))


def _point_at(dataset: dict, labels: Path) -> None:
    dataset.update(data_root=str(labels.parent), ann_file=labels.name)
    dataset.pop('data_prefix', None)


def _follow_orientation(pipeline: list[dict]) -> None:
    """Make a stock pipeline turn each image as its labels ask, which MMOCR's loader cannot."""
    if pipeline and pipeline[0]['type'] == 'LoadImageFromFile':
        pipeline[:1] = [dict(type='ReadImage'), dict(type='LoadImageFromNDArray')]


def scoring_dataset(cfg: Config, job: Job, split: str, records: list[dict[str, Any]]) -> dict:
    """Return the config's test set, on these records of a split and without labels."""
    test = next(dicts_with('pipeline', cfg.test_dataloader.dataset), None)
    if test is None:
        raise InputError(f'{job.config} has no test pipeline.')
    pipeline = [step for step in test['pipeline'] if step['type'] not in LABEL_TRANSFORMS]
    if any('orientation' in record for record in records):
        _follow_orientation(pipeline)
    dataset = dict(type='OCRDataset', test_mode=True, pipeline=pipeline, indices=len(records))
    _point_at(dataset, job.labels(split))
    return dataset


def _set_training_data(cfg: Config, job: Job) -> None:
    labels, dataset = job.labels('train'), cfg.train_dataloader.dataset
    labelled = list(dicts_with('ann_file', dataset))
    if len(labelled) == 1:
        _point_at(labelled[0], labels)
    elif not any(os.path.realpath(labels_path(part)) == str(labels.resolve()) for part in labelled):
        raise InputError(f'{job.config} trains on {len(labelled)} labelled sets, and not {labels}.')
    if b'"orientation"' in labels.read_bytes():
        for part in dicts_with('pipeline', dataset):
            _follow_orientation(part['pipeline'])


def trial_config(job: Job) -> Config:
    """Return the config on the comparison's data, with nothing to do but train."""
    cfg = job.load_config()
    if not cfg.get('train_dataloader') or not cfg.get('train_cfg'):
        raise InputError(f'{job.config} defines no training.')
    _set_training_data(cfg, job)
    for source in starting_weights(cfg):
        if '://' not in source and not Path(source).expanduser().exists():
            raise InputError(f'{job.config} starts from {source}, which does not exist.')
    if cfg.train_dataloader.get('sampler', {}).get('type') == 'DefaultSampler':
        cfg.train_dataloader.sampler = dict(type='InfiniteSampler')  # no stall at each epoch
    for split in ('val', 'test'):
        cfg.update({f'{split}_{part}': None for part in ('dataloader', 'cfg', 'evaluator')})
    cfg.merge_from_dict({'default_hooks.checkpoint': None, 'resume': False, 'launcher': 'none'})
    # Without it, the runner would unpickle a URL, and only warn of weights that do not fit.
    cfg.default_hooks.setdefault('weights', dict(type='StartingWeightsHook'))
    if cfg.get('randomness', {}).get('seed') is None:
        cfg.merge_from_dict({'randomness.seed': 0})
    return cfg


def training_data(cfg: Config) -> list[str]:
    """Name each set that the config trains on."""
    sets = list(dicts_with('dataset', cfg.train_dataloader.dataset)) or [cfg.train_dataloader]
    return [
        name
        for part in sets
        for name in [*map(labels_path, dicts_with('ann_file', part))] or [part['dataset']['type']]
    ]


def starting_weights(cfg: Config) -> list[str]:
    if cfg.get('load_from'):
        return [cfg.load_from]
    sources = (init['checkpoint'] for init in dicts_with('checkpoint', cfg.model))
    return list(dict.fromkeys(filter(None, sources)))
