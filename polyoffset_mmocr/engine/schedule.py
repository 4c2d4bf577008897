"""A learning rate that follows the loop's budget."""

import math
from typing import Any

from mmengine.logging import MessageHub
from mmengine.optim.scheduler import _ParamScheduler
from mmocr.registry import PARAM_SCHEDULERS


@PARAM_SCHEDULERS.register_module()
class WarmupCosineLR(_ParamScheduler):
    """A linear warm-up, then a cosine that reaches zero when the run ends.

    It reads the run's length at each step, so it needs no edit when ``max_iters`` changes, and it
    follows ``max_minutes``.
    """

    def __init__(self, optimizer: Any, warmup: int = 100, **kwargs: Any) -> None:
        self.warmup = warmup
        super().__init__(optimizer, param_name='lr', by_epoch=False)

    def _get_value(self) -> list[float]:
        steps = MessageHub.get_current_instance().get_info('max_iters') or math.inf
        rise = min(1, (self.last_step + 1) / max(1, min(self.warmup, steps / 10)))
        fall = (1 + math.cos(math.pi * min(1, self.last_step / steps))) / 2
        return [base * rise * fall for base in self.base_values]
