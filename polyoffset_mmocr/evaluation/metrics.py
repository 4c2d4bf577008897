"""The protocols as an MMEngine metric."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmengine.evaluator import BaseMetric
from mmocr.registry import METRICS

from .overlaps import Sample
from .protocols import get_protocol
from .scorer import Scorer


def _to_numpy(values: Any) -> np.ndarray:
    return torch.as_tensor(values).float().cpu().numpy()


def to_sample(data_sample: dict[str, Any]) -> Sample:
    """Take what scoring needs from a ``TextDetDataSample`` that was turned into a dict."""
    truth, found = data_sample['gt_instances'], data_sample['pred_instances']
    return Sample(
        truth['polygons'],
        _to_numpy(truth['ignored']),
        found['polygons'],
        _to_numpy(found['scores']),
    )


@METRICS.register_module()
class TextDetMetric(BaseMetric):
    """Precision, recall and F at one fixed threshold, and average precision under 'mlt'.

    Args:
        protocol: 'icdar2015', 'mlt', 'deteval' or 'deteval-original'.
        score_thr: Detections that score less are left out. ``None`` keeps all of them.
        search: Also report ``best_hmean`` and ``best_score_thr``, from a sweep in steps of 0.01.
            That is for validation: a threshold chosen on test images flatters the result.
    """

    default_prefix = 'icdar'

    def __init__(
        self,
        protocol: str = 'icdar2015',
        score_thr: float | None = 0.7,
        search: bool = False,
        collect_device: str = 'cpu',
        prefix: str | None = None,
    ) -> None:
        super().__init__(collect_device=collect_device, prefix=prefix)
        get_protocol(protocol)  # a misspelt name should not wait for the first validation
        self.protocol = protocol
        self.score_thr = score_thr
        self.search = search

    def process(self, data_batch: Any, data_samples: Sequence[dict[str, Any]]) -> None:
        self.results.extend(map(to_sample, data_samples))

    def compute_metrics(self, results: list[Sample]) -> dict[str, Any]:
        scorer = Scorer(results, self.protocol)
        metrics = scorer.score(self.score_thr)._asdict()
        del metrics['score_thr']
        if scorer.protocol.has_average_precision:
            metrics['ap'] = scorer.average_precision(self.score_thr)
        if self.search:
            best = scorer.best()
            metrics.update(best_hmean=best.hmean, best_score_thr=best.score_thr)
        return metrics
