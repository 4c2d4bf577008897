"""Trains or loads one model of a comparison, and measures it.

It runs as ``python -m``, once for each model, so that no model inherits another's memory, threads
or compiled kernels.
"""

import json
import math
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import numpy as np
import torch
from mmengine.config import Config
from mmengine.dataset import pseudo_collate
from mmengine.device import get_device
from mmengine.model import revert_sync_batchnorm
from mmengine.registry import init_default_scope
from mmengine.runner import Runner
from mmocr.registry import DATASETS, MODELS
from safetensors.torch import save_file
from torch import nn
from torch.utils.data import DataLoader

from ...engine.fitted_schedule import FittedScheduleHook, trace_schedule
from ...engine.loop import fit_to_machine
from ...engine.snapshots import SnapshotHook, peak_gib
from ...engine.validation import LOWEST_THRESHOLD
from ...errors import InputError
from ...evaluation import Sample, Scorer
from ...evaluation.protocols import get_protocol
from ...evaluation.scorer import THRESHOLDS, Score
from ...evaluation.truth import true_words
from ...files.atomic import write_whole
from ...runtime.hardware import tune_for_cpu
from ...runtime.weights import load_weights, read_weights
from .job import (
    JOB,
    RESULT,
    TRAINED_WEIGHTS,
    Job,
    dicts_with,
    scoring_dataset,
    starting_weights,
    training_data,
    trial_config,
)

ENDLESS = 10**9
TIMED_IMAGES = 20
WARM_UPS = 3  # enough to tune cuDNN and to capture a CUDA graph


def train(job: Job, folder: Path) -> tuple[nn.Module, SnapshotHook, dict[str, Any]]:
    cfg = trial_config(job)
    figures: dict[str, Any] = {'training_data': training_data(cfg), 'start': starting_weights(cfg)}
    own_loop, schedulers = cfg.train_cfg, cfg.get('param_scheduler')
    schedulers = [schedulers] if isinstance(schedulers, dict) else schedulers or []
    follows_budget = all(scheduler['type'] == 'WarmupCosineLR' for scheduler in schedulers)
    cfg.train_cfg = dict(
        type='BudgetTrainLoop',
        max_iters=job.steps or ENDLESS,
        max_minutes=job.minutes,
        sync_interval=10 if torch.cuda.is_available() else 1,
    )
    cfg.work_dir = str(folder / 'train')
    cfg.param_scheduler = schedulers if follows_budget and schedulers else None
    runner = Runner.from_cfg(cfg)
    if not follows_budget:
        epoch = len(runner.train_dataloader.dataset) / cfg.train_dataloader.get('batch_size', 1)
        lr = cfg.optim_wrapper.optimizer.lr
        factors = trace_schedule(schedulers, own_loop, lr, math.ceil(epoch))
        runner.register_hook(FittedScheduleHook(factors), 'HIGHEST')
    runner.register_hook(recorder := SnapshotHook(job.points))
    model = runner.train()
    save_file(recorder.snapshots[-1][1], folder / TRAINED_WEIGHTS)
    return model, recorder, figures | recorder.figures()


class Split:
    """The images of one split, as a config's test pipeline prepares them."""

    def __init__(self, cfg: Config, job: Job, name: str) -> None:
        self.protocol, self.records = job.protocol, job.records(name)
        self.dataset = DATASETS.build(scoring_dataset(cfg, job, name, self.records))
        self.one_size = len({(r.get('width'), r.get('height')) for r in self.records}) == 1
        self.long_sides: list[int] = []

    @torch.no_grad()
    def detect(self, model: nn.Module, score_thr: float | None) -> Scorer:
        if score_thr is not None and hasattr(model.det_head.postprocessor, 'score_thr'):
            model.det_head.postprocessor.score_thr = score_thr
        # Tuning cuDNN pays only if a size recurs.
        torch.backends.cudnn.benchmark = self.one_size
        options = fit_to_machine({'num_workers': 8}) if torch.cuda.is_available() else {}
        loader = DataLoader(self.dataset, collate_fn=pseudo_collate, **options)
        samples, self.long_sides = [], []
        for record, batch in zip(self.records, loader, strict=True):
            (output,) = model.test_step(batch)
            found, truth = output.pred_instances, true_words(record, get_protocol(self.protocol))
            samples.append(Sample(*truth, found.polygons, found.scores.tolist()))
            self.long_sides.append(max(output.img_shape) if output.get('img_shape') else 0)
        return Scorer(samples, self.protocol)

    def best(self, model: nn.Module) -> Score:
        sweep = [value for value in THRESHOLDS if value >= LOWEST_THRESHOLD]
        return self.detect(model, LOWEST_THRESHOLD).best(sweep)

    @torch.no_grad()
    def detect_one(self, model: nn.Module, index: int) -> None:
        model.test_step(pseudo_collate([self.dataset[index]]))

    def latency_ms(self, model: nn.Module) -> float:
        """Return the median time from a file to its polygons, one image at a time."""
        indices, seconds = range(len(self.dataset)), []
        for index in [*indices[:WARM_UPS], *indices[:TIMED_IMAGES]]:
            start = time.perf_counter()
            self.detect_one(model, index)
            seconds.append(time.perf_counter() - start)
        return 1000 * statistics.median(seconds[len(indices[:WARM_UPS]) :])


def _own_threshold(cfg: Config) -> float | None:
    parts = dicts_with('score_thr', [cfg.get('test_evaluator'), cfg.model])
    return next((part['score_thr'] for part in parts if part['score_thr'] is not None), None)


def _score_elsewhere(model: nn.Module, cfg: Config, job: Job) -> dict[str, Any]:
    """Score another data set, at its own threshold and in the shape that its labels have."""
    test, figures = Split(cfg, job, job.scored_split()), {}
    is_curved = any(len(x['polygon']) > 8 for record in test.records for x in record['instances'])
    model.det_head.postprocessor.text_repr_type = 'poly' if is_curved else 'quad'
    threshold = _own_threshold(cfg)
    if job.has_validation():
        *_, figures['validation'], threshold = Split(cfg, job, 'val').best(model)
    return figures | _figures(test.detect(model, threshold), threshold)


def _figures(scorer: Scorer, threshold: float | None) -> dict[str, Any]:
    errors = scorer.errors(threshold)
    counts = dict(errors=errors, merges=errors['merges'], words=scorer.word_count)
    return dict(scorer.summary(threshold), score_thr=threshold, **counts)


def run_trial(job: Job, folder: Path) -> dict[str, Any]:
    """Return the model's figures, its F through training, and its detections on the test images."""
    cfg = job.load_config()
    if get_device() == 'cpu':
        tune_for_cpu()  # ours would do so itself, and the others gain as much
    init_default_scope(cfg.get('default_scope') or 'mmocr')
    test = Split(cfg, job, job.scored_split())
    val = Split(cfg, job, 'val') if job.has_validation() else None
    if job.weights:
        snapshots = [(0.0, read_weights(job.weights))]
        model = revert_sync_batchnorm(MODELS.build(cfg.model)).to(get_device())
        load_weights(model, snapshots[0][1], job.weights)
        # Before cuDNN's tuning adds to the peak, and before CUDA graphs hide their share of it.
        test.detect_one(model.eval(), 0)
        figures = {'peak_gib': peak_gib()}
    else:
        model, recorder, figures = train(job, folder)
        snapshots = recorder.snapshots

    curve, threshold = [], _own_threshold(cfg)
    for minutes, weights in snapshots:
        load_weights(model, weights)
        model.eval()
        if val:
            score = val.best(model)
            threshold = score.score_thr
        else:
            score = (scorer := test.detect(model, threshold)).score(threshold)
        curve.append((minutes, score.hmean))
    if val:
        scorer = test.detect(model, threshold)
    return {
        **_figures(scorer, threshold),
        'long_side': int(statistics.median(test.long_sides)) or 'any',
        'latency_ms': test.latency_ms(model),
        'parameters': sum(parameter.numel() for parameter in model.parameters()),
        'device': torch.cuda.get_device_name() if torch.cuda.is_available() else 'the CPU',
        **figures,
        'curve': curve,
        'also': {Path(x.data).name: _score_elsewhere(model, cfg, x) for x in job.on_other_sets()},
        'detections': [
            ([np.ravel(polygon).tolist() for polygon in sample.polygons], sample.scores)
            for sample in scorer.samples
        ],
    }


def main(folder: Path) -> None:
    try:
        result = run_trial(Job(**json.loads((folder / JOB).read_text())['job']), folder)
    except (InputError, OSError, FloatingPointError) as error:
        sys.exit(str(error))
    write_whole(folder / RESULT, json.dumps(result).encode())


if __name__ == '__main__':
    main(Path(sys.argv[1]))
