"""Upsampling by whole factors, with gradients written as sums over neighbours.

torch's own gradients scatter with atomic adds, in fp32 under autocast, which is slow on the
largest maps of the network.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor


def _interpolate(x: Tensor, factor: int, mode: str) -> Tensor:
    with torch.autocast(x.device.type, enabled=False):
        return F.interpolate(x, scale_factor=float(factor), mode=mode)


class _Nearest(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, factor: int) -> Tensor:
        ctx.factor = factor
        return _interpolate(x, factor, 'nearest')

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return F.avg_pool2d(grad, ctx.factor, divisor_override=1), None


class _Bilinear(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor) -> Tensor:
        return _interpolate(x, 2, 'bilinear')

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> Tensor:
        # Along each axis the taps are (1, 3, 3, 1) / 4, which is three boxes of width 2.
        padded = F.pad(grad, (1, 1, 1, 1), mode='replicate')
        return 4 * F.avg_pool2d(F.avg_pool2d(F.avg_pool2d(padded, 2, 1), 2, 1), 2, 2)


def nearest_like(x: Tensor, other: Tensor) -> Tensor:
    """Enlarge ``x`` to the height and width of ``other`` by repeating pixels."""
    if x.requires_grad:
        factor = other.shape[2] // x.shape[2]
        if (factor * x.shape[2], factor * x.shape[3]) == other.shape[2:]:
            return _Nearest.apply(x, factor)
    return F.interpolate(x, size=other.shape[2:], mode='nearest')


def bilinear_double(x: Tensor) -> Tensor:
    """Double the height and width bilinearly, with ``align_corners=False``."""
    if x.requires_grad:
        return _Bilinear.apply(x)
    return F.interpolate(x, scale_factor=2.0, mode='bilinear')
