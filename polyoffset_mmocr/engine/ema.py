"""The moving average of the weights that is validated and saved."""

import torch
from mmengine.hooks import EMAHook
from mmengine.model import BaseAveragedModel
from mmengine.runner import Runner
from mmocr.registry import MODELS
from torch import Tensor, nn


def averaged_models(runner: Runner) -> list[nn.Module]:
    """Return the copy of the model that each ``EMAHook`` of the run keeps."""
    return [hook.ema_model.module for hook in runner.hooks if isinstance(hook, EMAHook)]


def _floats(model: nn.Module) -> list[Tensor]:
    return [x for x in (*model.parameters(), *model.buffers()) if x.is_floating_point()]


@MODELS.register_module()
class WarmupEMA(BaseAveragedModel):
    """An ``ema_type`` for ``EMAHook`` that moves all tensors in two launches.

    Every ``interval`` steps it moves by max(momentum, warmup / (step + warmup)).
    """

    def __init__(
        self, model: nn.Module, momentum: float = 0.008, warmup: int = 40, interval: int = 4
    ) -> None:
        super().__init__(model, interval, update_buffers=True)
        self.momentum, self.warmup = momentum, warmup
        self._averages, self._sources = _floats(self.module), _floats(model)

    def avg_func(
        self, averaged_param: list[Tensor], source_param: list[Tensor], steps: int
    ) -> None:
        weight = max(self.momentum, self.warmup / (steps + self.warmup))
        torch._foreach_mul_(averaged_param, 1 - weight)
        torch._foreach_add_(averaged_param, source_param, alpha=weight)

    @torch.no_grad()
    def update_parameters(self, model: nn.Module) -> None:
        steps = int(self.steps)  # it stays on the CPU
        if steps % self.interval == 0:
            self.avg_func(self._averages, self._sources, steps)
        self.steps.add_(1)
