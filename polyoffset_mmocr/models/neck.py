"""MMOCR's FPNC, with quicker upsampling."""

from collections.abc import Sequence
from typing import Any

import torch
from mmocr.models.textdet.necks import FPNC
from mmocr.registry import MODELS
from torch import Tensor

from .upsample import nearest_like


@MODELS.register_module()
class PolyOffsetNeck(FPNC):
    """``FPNC`` with BN and ReLU on every convolution: the same weights and the same result."""

    def __init__(
        self, in_channels: list[int], lateral_channels: int, out_channels: int, **kwargs: Any
    ) -> None:
        both = dict(bn_re_on_lateral=True, bn_re_on_smooth=True)
        super().__init__(in_channels, lateral_channels, out_channels, **both, **kwargs)
        for block in (*self.lateral_convs, *self.smooth_convs):
            block.activate.inplace = True

    def forward(self, inputs: Sequence[Tensor]) -> Tensor:
        levels = [conv(x) for conv, x in zip(self.lateral_convs, inputs, strict=True)]
        for i in reversed(range(len(levels) - 1)):
            levels[i] = levels[i] + nearest_like(levels[i + 1], levels[i])
        finest, *rest = (conv(x) for conv, x in zip(self.smooth_convs, levels, strict=True))
        return torch.cat([finest, *(nearest_like(x, finest) for x in rest)], dim=1)
