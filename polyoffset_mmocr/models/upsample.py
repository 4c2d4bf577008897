"""Upsampling that never writes a wide map at the higher resolution twice."""

from typing import Any

import torch
import torch.nn.functional as F
from torch import Tensor, nn

from ..runtime.hardware import no_autocast

# What each tap of a 3×3 kernel reads from three coarse pixels, at an even and at an odd position.
_BILINEAR_TAPS = (
    ((0.75, 0.25, 0), (0.25, 0.75, 0), (0, 0.75, 0.25)),
    ((0.25, 0.75, 0), (0, 0.75, 0.25), (0, 0.25, 0.75)),
)


class BilinearConv(nn.Conv2d):
    """Bilinear upsampling by 2 and then a 3×3 convolution, as one convolution of the coarse map.

    Both are linear, so each of the four pixels that a coarse one becomes has a 3×3 kernel of its
    own. The result is that of the two steps, but for the outermost two pixels, and has the shape
    (images, channels, height, 4·width). Layers that work on single pixels can take it as it is,
    and ``interleave`` then arranges it as a map.
    """

    def __init__(self, in_channels: int, out_channels: int) -> None:
        super().__init__(in_channels, out_channels, 3, padding=1, bias=False)
        taps = torch.tensor(_BILINEAR_TAPS)
        spread = torch.einsum('ayu,bxv->abyxuv', taps, taps).reshape(4, 9, 9)
        self.register_buffer('spread', spread, persistent=False)

    def coarse_kernels(self) -> tuple[Tensor, Tensor | None]:
        """Return the weight and bias on the coarse map: all channels of each pixel in turn."""
        weight = (self.weight.reshape(-1, 9) @ self.spread).view(-1, self.in_channels, 3, 3)
        return weight, None if self.bias is None else self.bias.repeat(4)

    def forward(self, x: Tensor) -> Tensor:
        y = F.conv2d(x, *self.coarse_kernels(), padding=1).permute(0, 2, 3, 1)
        return y.reshape(y.shape[0], y.shape[1], -1, self.out_channels).permute(0, 3, 1, 2)


def interleave(x: Tensor) -> Tensor:
    """Turn the output of ``BilinearConv`` into (images, channels, 2·height, 2·width)."""
    images, channels, height, _ = x.shape
    x = x.reshape(images, channels, height, -1, 2, 2).transpose(3, 4)
    return x.reshape(images, channels, 2 * height, -1)


class _Nearest(torch.autograd.Function):
    """torch's own gradient scatters with atomic adds, in fp32 under autocast."""

    @staticmethod
    def forward(ctx: Any, x: Tensor, factor: int) -> Tensor:
        ctx.factor = factor
        with no_autocast(x.device):
            return F.interpolate(x, scale_factor=float(factor), mode='nearest')

    @staticmethod
    def backward(ctx: Any, grad: Tensor) -> tuple[Tensor, None]:
        return F.avg_pool2d(grad, ctx.factor, divisor_override=1), None


def nearest_like(x: Tensor, other: Tensor) -> Tensor:
    """Enlarge ``x`` to the height and width of ``other`` by repeating pixels."""
    if torch.jit.is_tracing():  # an exported graph pads its input, so the factor is constant
        return F.interpolate(x, scale_factor=int(other.shape[2]) / int(x.shape[2]), mode='nearest')
    if x.requires_grad:
        factor = other.shape[2] // x.shape[2]
        if (factor * x.shape[2], factor * x.shape[3]) == other.shape[2:]:
            return _Nearest.apply(x, factor)
    return F.interpolate(x, size=other.shape[2:], mode='nearest')
