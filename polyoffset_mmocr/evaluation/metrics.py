"""The protocols as an MMEngine metric."""

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmocr.registry import METRICS

from ..datasets.formats import read_labels
from ..errors import InputError
from .overlaps import Sample
from .protocols import get_protocol
from .scorer import Scorer
from .truth import true_words


def _to_numpy(values: Any) -> np.ndarray:
    return torch.as_tensor(values).float().cpu().numpy()


@METRICS.register_module()
class TextDetMetric(BaseMetric):
    """Precision, recall and F at one fixed threshold, and average precision under 'mlt'.

    Args:
        protocol: 'icdar2015', 'mlt', 'deteval' or 'deteval-original'.
        score_thr: Detections that score less are left out. ``None`` keeps all of them.
        search: Also report ``best_hmean`` and ``best_score_thr``, from a sweep in steps of 0.01.
            That is for validation: a threshold chosen on test images flatters the result.
        ann_file: Take the true words from these labels, not from the data samples. DetEval needs
            it, since data samples lack the tags by which it tells don't-care words.
    """

    default_prefix = 'icdar'

    def __init__(
        self,
        protocol: str = 'icdar2015',
        score_thr: float | None = 0.7,
        search: bool = False,
        ann_file: str | None = None,
        collect_device: str = 'cpu',
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device=collect_device, prefix=prefix)
        if get_protocol(protocol).is_deteval and ann_file is None:
            raise InputError(f'The {protocol} protocol needs ann_file, the path of the labels.')
        self.ann_file = ann_file
        self.protocol = protocol
        self.score_thr = score_thr
        self.search = search

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        for data_sample in data_samples:
            found = data_sample['pred_instances']
            truth = self._true_words(data_sample)
            self.results.append(Sample(*truth, found['polygons'], _to_numpy(found['scores'])))

    def _true_words(self, data_sample: dict[str, Any]) -> tuple[Any, Any]:
        if self.ann_file is None:
            truth = data_sample['gt_instances']
            return truth['polygons'], _to_numpy(truth['ignored'])
        record = self._records.get(os.path.realpath(data_sample['img_path']))
        if record is None:
            raise InputError(f'{self.ann_file} has no labels for {data_sample["img_path"]}.')
        return true_words(record, get_protocol(self.protocol))

    @cached_property
    def _records(self) -> dict[str, dict[str, Any]]:
        splits = read_labels(str(self.ann_file)).values()
        return {os.path.realpath(r['img_path']): r for records in splits for r in records}

    def compute_metrics(self, results: list[Sample]) -> dict[str, Any]:
        return Scorer(results, self.protocol).summary(self.score_thr, self.search)
