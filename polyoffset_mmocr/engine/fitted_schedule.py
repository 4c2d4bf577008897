"""Fits a config's learning-rate schedule to a budget of another length."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from mmengine.hooks import Hook
from mmengine.optim import OptimWrapper
from mmengine.runner import Runner
from mmocr.registry import PARAM_SCHEDULERS


def trace_schedule(
    schedulers: Sequence[dict], train_cfg: dict, lr: float, epoch_length: int
) -> np.ndarray:
    """Run the schedulers alone through the config's whole length, and return lr's factors.

    There is a factor for each step, or for each epoch if no scheduler counts steps.
    """
    epochs = train_cfg.get('max_epochs')
    steps = epochs * epoch_length if epochs else train_cfg['max_iters']
    optimizer = OptimWrapper(torch.optim.SGD([torch.zeros(1)], lr=lr, momentum=0.9))
    defaults = dict(optimizer=optimizer, epoch_length=epoch_length)
    built = [
        PARAM_SCHEDULERS.build(
            {'end': epochs if cfg.get('by_epoch', True) else steps, **cfg}, default_args=defaults
        )
        for cfg in schedulers
    ]
    optimizer.optimizer.step()  # or the schedulers warn that they come first
    stride = epoch_length if all(scheduler.by_epoch for scheduler in built) else 1
    rates = []
    for step in range(stride, max(steps, stride) + 1, stride):
        rates.append(optimizer.optimizer.param_groups[0]['lr'])
        for scheduler in built:
            if not scheduler.by_epoch or step % epoch_length == 0:
                scheduler.step()
    return np.array(rates) / lr


def budget_spent(runner: Runner, steps: float) -> float:
    """Return the share of a ``BudgetTrainLoop``'s budget that is gone after so many steps."""
    minutes = runner.train_loop.max_minutes
    if minutes is None:
        return steps / runner.max_iters
    return runner.message_hub.get_info('train_seconds', 0) / (60 * minutes)


class FittedScheduleHook(Hook):
    """Plays ``trace_schedule``'s factors once over the budget: warm-up, decay and milestones."""

    def __init__(self, factors: np.ndarray) -> None:
        self.factors = factors

    def before_train(self, runner: Runner) -> None:
        self._rates = [group['lr'] for group in runner.optim_wrapper.param_groups]

    def before_train_iter(self, runner: Runner, batch_idx: int, data_batch: Any = None) -> None:
        index = int(budget_spent(runner, runner.iter + 0.5) * len(self.factors))
        factor = float(self.factors[min(index, len(self.factors) - 1)])
        for group, rate in zip(runner.optim_wrapper.param_groups, self._rates, strict=True):
            group['lr'] = rate * factor
