"""Validation that can find a better threshold, and that stands down without a split."""

import os
from typing import Any

from mmengine.runner import Runner, ValLoop
from mmocr.registry import LOOPS

from .start import bare_model

LOWEST_THRESHOLD = 0.3


@LOOPS.register_module()
class ValidationLoop(ValLoop):
    """Passes weak detections on to metrics that search, which still report F at ``score_thr``.

    Data that MMOCR prepared has no validation split. Then there is no validation, since the test
    images must not choose anything.
    """

    def __init__(self, runner: Runner, dataloader: Any, evaluator: Any, fp16: bool = False) -> None:
        dataset = dataloader['dataset'] if isinstance(dataloader, dict) else {}
        labels = os.path.join(dataset.get('data_root') or '', dataset.get('ann_file', ''))
        self._absent = labels.endswith('textdet_val.json') and not os.path.exists(labels)
        if self._absent:
            self._runner = runner
            runner.logger.info(
                f'No validation: {labels} does not exist. `polyoffset convert --val-fraction 0.1` '
                'cuts such a split.'
            )
        else:
            super().__init__(runner, dataloader, evaluator, fp16)

    def run(self) -> dict:
        if self._absent:
            return {}
        decoder = bare_model(self.runner).det_head.postprocessor
        metrics = self.evaluator.metrics
        if not hasattr(decoder, 'score_thr') or not all(hasattr(x, 'search') for x in metrics):
            return super().run()
        fixed = decoder.score_thr
        for metric in metrics:
            metric.score_thr = fixed
        decoder.score_thr = min(fixed, LOWEST_THRESHOLD)
        try:
            return super().run()
        finally:
            decoder.score_thr = fixed
