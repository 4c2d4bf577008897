"""An optimiser step that never waits for the device and never takes a non-finite gradient."""

import contextlib
from collections.abc import Iterator
from typing import Any

import torch
from mmengine.optim import DefaultOptimWrapperConstructor, OptimWrapper
from mmocr.registry import OPTIM_WRAPPER_CONSTRUCTORS, OPTIM_WRAPPERS
from torch import Tensor, nn
from torch.optim import Optimizer

from ..runtime.hardware import training_dtype

FIRST_LOSS_SCALE = 2.0**12
LOSS_SCALE_GROWTH = 2 ** (1 / 1000)  # for each good step; a skipped one halves it


@OPTIM_WRAPPER_CONSTRUCTORS.register_module()
class BackboneRateConstructor(DefaultOptimWrapperConstructor):
    """Builds a ``GuardedOptimWrapper``, with ``paramwise_cfg['backbone_lr_mult']`` if it is given.

    It does so also where the config names ``OptimWrapper`` or ``AmpOptimWrapper``, the only two
    that ``mim train --amp`` accepts. The default constructor makes a group for each tensor, which
    costs a launch for each, so that is used only for its other ``paramwise_cfg`` keys.
    """

    def __init__(self, optim_wrapper_cfg: dict, paramwise_cfg: dict | None = None) -> None:
        settings = dict(optim_wrapper_cfg)
        if settings.get('type') in ('OptimWrapper', 'AmpOptimWrapper'):
            settings['type'] = 'GuardedOptimWrapper'
            settings.pop('loss_scale', None)
        super().__init__(settings, paramwise_cfg)

    def add_params(
        self, params: list[dict], module: nn.Module, prefix: str = '', **kw: Any
    ) -> None:
        if prefix or set(self.paramwise_cfg) != {'backbone_lr_mult'}:
            own = {'backbone': dict(lr_mult=self.paramwise_cfg.get('backbone_lr_mult', 1))}
            own = {} if own['backbone']['lr_mult'] == 1 else own
            self.paramwise_cfg['custom_keys'] = own | self.paramwise_cfg.get('custom_keys', {})
            return super().add_params(params, module, prefix, **kw)
        backbone = dict(params=[], lr=self.base_lr * self.paramwise_cfg['backbone_lr_mult'])
        rest: dict = dict(params=[])
        for name, param in module.named_parameters():
            (backbone if name.startswith('backbone.') else rest)['params'].append(param)
        params += [group for group in (backbone, rest) if group['params']]


@OPTIM_WRAPPERS.register_module()
class GuardedOptimWrapper(OptimWrapper):
    """Trains in half precision where it is fast, clips gradients, and skips non-finite steps.

    A skipped step leaves the weights, the optimiser's state and BN's statistics as they were.
    In fp16 the loss is scaled, so that small gradients survive.

    Args:
        max_norm: The gradient's norm is clipped to this.
        clip_grad: As in ``OptimWrapper``. It takes the place of ``max_norm``.
        bf16: Set it to False for fp32 on every device.

    Attributes:
        grad_norm: That of the latest step, on the device.
    """

    def __init__(
        self,
        optimizer: Optimizer,
        accumulative_counts: int = 1,
        max_norm: float = float('inf'),
        bf16: bool = True,
        clip_grad: dict | None = None,
    ) -> None:
        super().__init__(optimizer, accumulative_counts, clip_grad and dict(clip_grad))
        self.max_norm = float('inf') if clip_grad else max_norm
        self._params = [param for group in optimizer.param_groups for param in group['params']]
        self._device = self._params[0].device
        self._fused = 'fused' in optimizer.defaults and self._device.type in ('cpu', 'cuda')
        self.grad_norm = torch.zeros((), device=self._device)
        self._dtype = training_dtype(self._device) if bf16 else torch.float32
        self._scales_loss = self._dtype == torch.float16
        self._loss_scale = self.grad_norm + FIRST_LOSS_SCALE
        self._statistics: list[Tensor] | None = None

    @contextlib.contextmanager
    def optim_context(self, model: nn.Module) -> Iterator[None]:
        if self._statistics is None:
            self._statistics = [
                buffer for name, buffer in model.named_buffers() if '.running_' in f'.{name}'
            ]
            self._good = torch.cat([self.grad_norm.new_zeros(0), *self._statistics])
        autocast = contextlib.nullcontext()
        if self._dtype != torch.float32:
            autocast = torch.autocast(self._device.type, self._dtype)
        with super().optim_context(model), autocast:
            yield

    def backward(self, loss: Tensor, **kwargs: Any) -> None:
        super().backward(loss * self._loss_scale if self._scales_loss else loss, **kwargs)
        if not self.should_update():
            # A gradient from a CUDA graph is overwritten by the next batch.
            for param in self._params:
                param.grad = None if param.grad is None else param.grad.clone()

    @torch.no_grad()
    def step(self, **kwargs: Any) -> None:
        grads = [param.grad for param in self._params if param.grad is not None]
        self.grad_norm = torch.stack(torch._foreach_norm(grads)).norm()
        finite = self.grad_norm.isfinite()
        if self._scales_loss:
            self.grad_norm = self.grad_norm / self._loss_scale
        excess = (self.grad_norm / self.max_norm).clamp(min=1)
        if self._scales_loss:
            excess = excess * self._loss_scale
            self._loss_scale = self._loss_scale * torch.where(finite, LOSS_SCALE_GROWTH, 0.5)
        if self.clip_grad_kwargs and finite:
            torch._foreach_div_(grads, excess.item())
            excess = torch.ones_like(excess)
            self.clip_func(self._params, **self.clip_grad_kwargs)
        for group in self.optimizer.param_groups:  # a checkpoint brings another machine's choice
            if 'fused' in group or self._fused:
                group['fused'] = self._fused or None
        if self._fused:
            # Fused optimisers divide and skip on the device, as they do for GradScaler.
            self.optimizer.grad_scale, self.optimizer.found_inf = excess, (~finite).float()
            self._prepare_momentum()
            self.optimizer.step(**kwargs)
        elif finite:
            torch._foreach_div_(grads, excess.item())
            self.optimizer.step(**kwargs)
        self._keep_statistics(finite)

    def _prepare_momentum(self) -> None:
        """Fused SGD leaves its momentum unset if its first step is skipped."""
        if isinstance(self.optimizer, torch.optim.SGD) and not self.optimizer.state:
            for param in self._params:
                self.optimizer.state[param]['momentum_buffer'] = torch.zeros_like(param)

    def _keep_statistics(self, finite: Tensor) -> None:
        if not self._statistics:
            return
        current = torch.cat(self._statistics)
        self._good = torch.where(finite & current.isfinite().all(), current, self._good)
        torch._foreach_zero_(self._statistics)
        torch._foreach_add_(self._statistics, self._good.split(list(map(len, self._statistics))))
