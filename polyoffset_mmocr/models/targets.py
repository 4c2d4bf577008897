"""The text representation of section 3.1.

Offsetting a polygon by d is a threshold at d on the signed distance to it. So one distance map
gives every level, and no polygon is clipped or offset.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from mmengine.logging import MessageHub
from mmocr.registry import MODELS
from mmocr.structures import TextDetDataSample
from torch import Tensor

from ..decoding.layout import ALPHAS, STRIDE, MapLayout, offset_distance
from ..geometry.instances import IGNORED, RATIO, gather_words, join_rows, pack_words
from ..runtime.hardware import upload
from .distance import FAR, nearest_words, read_keys

# Packed rows from the crop loader, or the data samples of a stock pipeline.
type Labels = np.ndarray | Sequence[TextDetDataSample]

BORDERS = ('gap', 'ring', 'outline', 'lining')
_NEIGHBOURS = 0.8  # words have a gap between them up to twice this many A/L apart


class Field(NamedTuple):
    """What the targets are made from: maps of shape (images, height, width)."""

    keys: Tensor  # of the nearest word
    next_keys: Tensor
    ratio: Tensor  # A/L of the nearest word, negative if that is ignored


class Targets(NamedTuple):
    """Float maps of shape (images, levels or 1, height, width)."""

    text: Tensor  # soft over one map pixel
    border: Tensor
    distance: Tensor  # d of the nearest word, in input pixels
    ratio: Tensor  # A/L of the nearest word
    valid: Tensor  # 0 in ignored regions


def _pack_samples(samples: Sequence[TextDetDataSample], height: int, width: int) -> np.ndarray:
    parts = []
    hub = MessageHub.get_current_instance()
    for sample in samples:
        labels = sample.gt_instances
        ignored = labels.ignored.tolist() if 'ignored' in labels else [False] * len(labels.polygons)
        words = gather_words(labels.polygons, ignored)
        parts.append(pack_words(words, (0, 0, width, height)))
        if words.repaired or words.unusable:
            total = hub.get_info('bad_polygons', 0) + words.repaired + words.unusable
            hub.update_info('bad_polygons', total)
            hub.update_scalar('train/bad_polygons', total)
    return join_rows(parts, number_images=True)


@MODELS.register_module()
class PolyOffsetTargetGenerator:
    """Makes the maps of a whole batch on the training device.

    Args:
        alphas, outward: See ``MapLayout``.
        border: Three are readings of the paper's: ``'ring'`` lies just outside each level's
            polygon, ``'outline'`` just outside the word's own, and ``'lining'`` just inside that.
            ``'gap'`` is a band midway between neighbouring words: the only place where a border
            can change the result.
        ring: Width of the ring, and half that of the band, in units of A/L.
        ring_limits: The least and greatest such width, in input pixels.
        min_ratio: Words whose A/L is under this many input pixels are ignored.
        stride: Input pixels to a map pixel.
    """

    def __init__(
        self,
        alphas: Sequence[float] = ALPHAS,
        border: str = 'gap',
        ring: float = 0.4,
        ring_limits: tuple[float, float] = (2, 6),
        min_ratio: float = 2,
        stride: int = STRIDE,
        outward: bool = True,
    ) -> None:
        if border not in BORDERS:
            raise ValueError(f'border must be one of {BORDERS}, got {border!r}')
        self.border = border
        layout = MapLayout(alphas, outward=outward)
        self.signed_alphas = np.multiply(alphas, layout.directions).tolist()
        self.ring, self.ring_limits = ring, ring_limits
        self.min_ratio, self.stride = min_ratio, stride

    def __call__(
        self, labels: Labels, shape: tuple[int, int, int], device: torch.device | str = 'cpu'
    ) -> Targets:
        """Make the targets for maps of ``shape``: images, height and width."""
        return self.maps(self.field(labels, shape, torch.device(device)))

    def field(
        self,
        labels: Labels,
        shape: tuple[int, int, int],
        device: torch.device,
        compile: bool = False,
    ) -> Field:
        """Do the part of the work whose size depends on the words."""
        if isinstance(labels, np.ndarray):
            rows = labels.copy()
        else:
            rows = _pack_samples(labels, shape[1] * self.stride, shape[2] * self.stride)
        rows[rows[:, RATIO] < self.min_ratio, IGNORED] = 1
        outermost = offset_distance(max(self.signed_alphas), rows[:, RATIO])
        outermost = outermost.clip(0) if self.border == 'outline' else outermost
        reach = (outermost + self.ring_limits[1]).clip(0) + self.stride
        if self.border == 'gap':
            reach = np.maximum(reach, _NEIGHBOURS * rows[:, RATIO] + self.ring_limits[1])
        keys, next_keys = nearest_words(rows, reach, shape, self.stride, device, compile)
        # One more row stands for the pixels that are near no word.
        ratios = np.append(rows[:, RATIO].clip(1e-3) * (1 - 2 * rows[:, IGNORED]), np.float32(-1))
        return Field(keys, next_keys, upload(ratios, device)[read_keys(keys)[1]])

    def maps(self, field: Field) -> Targets:
        """Do the rest, which is the same for every pixel."""
        distance, next_distance = (read_keys(keys)[0][:, None] for keys in field[:2])
        ratio, counts = field.ratio.abs()[:, None], field.ratio[:, None] > 0
        offset = torch.cat([offset_distance(alpha, ratio) for alpha in self.signed_alphas], dim=1)
        depth = (offset - distance) / self.stride + 0.5
        ring = (self.ring * ratio).clamp(*self.ring_limits) / self.stride
        text = depth.clamp(0, 1) * counts
        if self.border == 'ring':
            border = (depth + ring).clamp(0, 1) * counts - text
        elif self.border != 'gap':
            edge = 0.5 - distance / self.stride + (ring if self.border == 'outline' else 0)
            border = ((edge.clamp(0, 1) - (edge - ring).clamp(0, 1)) * counts) * (1 - text)
        else:
            # The two distances differ by twice the distance from the line midway.
            off_line = (next_distance - distance) / (2 * self.stride)
            border = (ring - off_line + 0.5).clamp(0, 1) * (next_distance < FAR) * (1 - text)
        valid = (counts | (distance > self.stride / 2)).float()
        return Targets(text, border, offset.abs(), ratio, valid)
