"""The head of section 3.2."""

from collections.abc import Sequence
from typing import Any

import torch
import torch.nn.functional as F
from mmcv.cnn import ConvModule
from mmocr.models.textdet.heads import BaseTextDetHead
from mmocr.registry import MODELS
from torch import Tensor, nn
from torch.nn.utils.fusion import fuse_conv_bn_eval

from ..decoding.layout import ALPHAS, MapLayout
from .upsample import BilinearConv, interleave


@MODELS.register_module()
class PolyOffsetHead(BaseTextDetHead):
    """Turns features of stride 4 into a text, a border and an offset map for each α, at stride 2.

    The second of the consecutive upsamplings is the postprocessor's, which enlarges the logits
    only where there is text.

    Args:
        in_channels: Channels of the neck's output, or of each, if it gives several of one size.
        channels: Widths of the convolutions before and after the first upsampling.
        alphas, border, log_offset, outward: See ``MapLayout``. The loss and postprocessor receive
            them.
    """

    def __init__(
        self,
        in_channels: int | Sequence[int],
        channels: Sequence[int] = (64, 32),
        alphas: Sequence[float] = ALPHAS,
        border: bool = True,
        log_offset: bool = True,
        module_loss: dict | None = None,
        postprocessor: dict | None = None,
        init_cfg: dict | list[dict] | None = None,
        outward: bool = True,
    ) -> None:
        maps = dict(alphas=alphas, border=border, log_offset=log_offset, outward=outward)
        super().__init__(
            module_loss={'type': 'PolyOffsetModuleLoss', **(module_loss or {}), **maps},
            postprocessor={'type': 'PolyOffsetPostprocessor', **(postprocessor or {}), **maps},
            init_cfg=init_cfg,
        )
        self.layout = MapLayout(alphas, border, log_offset, outward)
        coarse, fine = channels
        in_channels = in_channels if isinstance(in_channels, int) else sum(in_channels)
        self.join = _Join(in_channels)
        self.convs = nn.ModuleList(
            ConvModule(before, after, 3, padding=1, norm_cfg=dict(type='BN'))
            for before, after in ((in_channels, coarse), (coarse, fine))
        )
        self.convs[1].conv = BilinearConv(coarse, fine)
        self.out = nn.Conv2d(fine, self.layout.channels, 1)
        nn.init.normal_(self.out.weight, std=0.01)
        nn.init.constant_(self.out.bias, -4.0)  # text is rare
        nn.init.constant_(self.layout.split(self.out.bias, axis=0)[2], 1.5)

    def forward(self, features: Tensor | Sequence[Tensor], data_samples: Any = None) -> Tensor:
        """Return logits and offsets of shape (images, channels, height / 2, width / 2)."""
        x = self.convs[1](self.convs[0](self.join(features)))
        # Tensor cores need a multiple of 8 channels.
        extra = -self.layout.channels % 8
        weight = F.pad(self.out.weight, (0, 0, 0, 0, 0, 0, 0, extra))
        maps = F.conv2d(x, weight, F.pad(self.out.bias, (0, extra)))
        return interleave(maps[:, : self.layout.channels])

    @torch.no_grad()
    def plain_layers(self) -> nn.Module:
        """Return the head in evaluation as convolutions of the coarse map and one pixel shuffle.

        That form exports without transposing, and can stay in int8 to its end.
        """
        fine = fuse_conv_bn_eval(self.convs[1].conv, self.convs[1].norm)
        # The shuffle takes each channel's four pixels in turn.
        out = torch.block_diag(*[self.out.weight.flatten(1)] * 4).unflatten(0, (4, -1))
        out = out.transpose(0, 1).flatten(0, 1)[..., None, None]
        return nn.Sequential(
            self.join,
            self.convs[0],
            _convolution(*fine.coarse_kernels()),
            nn.ReLU(),
            _convolution(out, self.out.bias.repeat_interleave(4)),
            nn.PixelShuffle(2),
        )


class _Join(nn.Module):
    """Stacks the maps of a neck that gives several, as ``FPEM_FFM`` does."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channels = channels

    def forward(self, features: Tensor | Sequence[Tensor]) -> Tensor:
        if isinstance(features, Tensor):
            return features
        shapes = [tuple(map(int, x.shape[1:])) for x in features]
        if len({x[1:] for x in shapes}) > 1 or sum(x[0] for x in shapes) != self.channels:
            raise ValueError(
                f'The head takes maps of one size with in_channels={self.channels} in all, but '
                f'it got {shapes}. Use a neck that gives them all at stride 4.'
            )
        return torch.cat(list(features), dim=1)


def _convolution(weight: Tensor, bias: Tensor) -> nn.Conv2d:
    outputs, inputs, side, _ = weight.shape
    conv = nn.Conv2d(inputs, outputs, side, padding=side // 2)
    conv.load_state_dict(dict(weight=weight, bias=bias))
    return conv
