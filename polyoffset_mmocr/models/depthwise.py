"""Depthwise convolutions whose input gradient is a forward convolution.

For wide kernels, cuDNN's own takes five times as long: a quarter of a ConvNeXt's training step.
"""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..runtime.hardware import no_autocast


class _Depthwise(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, x: Tensor, weight: Tensor) -> Tensor:
        ctx.save_for_backward(x, weight)
        return F.conv2d(x, weight, padding=weight.shape[2] // 2, groups=weight.shape[0])

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, Tensor]:
        x, weight = ctx.saved_tensors
        padding, groups = [weight.shape[2] // 2] * 2, weight.shape[0]
        of_weight = torch.ops.aten.convolution_backward(
            grad,
            x,
            weight,
            None,
            [1, 1],
            padding,
            [1, 1],
            False,
            [0, 0],
            groups,
            [False, True, False],
        )[1]
        return F.conv2d(grad, weight.flip(2, 3), padding=padding, groups=groups), of_weight


class DepthwiseConv(nn.Conv2d):
    def forward(self, x: Tensor) -> Tensor:
        if not x.requires_grad:
            return super().forward(x)
        if torch.is_autocast_enabled() and x.is_cuda:
            x = x.to(torch.get_autocast_gpu_dtype())
        with no_autocast(x.device):
            y = _Depthwise.apply(x, self.weight.to(x.dtype))
        return y if self.bias is None else y + self.bias.to(y.dtype)[:, None, None]


def use_fast_depthwise(network: nn.Module) -> None:
    """Switch the 7×7 depthwise convolutions that keep their input's size. No weight changes."""
    for conv in network.modules():
        if (
            type(conv) is nn.Conv2d
            and conv.groups == conv.in_channels == conv.out_channels
            and (conv.kernel_size, conv.padding, conv.padding_mode) == ((7, 7), (3, 3), 'zeros')
            and conv.stride == conv.dilation == (1, 1)
        ):
            conv.__class__ = DepthwiseConv
