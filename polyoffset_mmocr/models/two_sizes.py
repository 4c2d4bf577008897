"""Runs a network on an image at two sizes, and makes one set of maps of both.

The full size finds small print, and the reduced one keeps large words whole.
"""

import math
from collections.abc import Callable

import torch
import torch.nn.functional as F
from torch import Tensor

from .layout import STRIDE, MapLayout

REDUCTION = 0.55


def averaged_maps(network: Callable[[Tensor], Tensor], image: Tensor, layout: MapLayout) -> Tensor:
    """Return the mean of the logits, and of the offsets by how sure each size is of the text.

    ``network`` takes a (3, height, width) image to its maps, which may be padded.
    """
    rows, columns = shape = [math.ceil(side / STRIDE) for side in image.shape[1:]]
    reduced = [math.ceil(REDUCTION * side) for side in shape]
    sides = [STRIDE * side for side in reduced]
    coarse = network(F.interpolate(image[None], sides, mode='bilinear', antialias=True)[0])
    # It is copied before the next call, which may reuse the network's memory.
    coarse = coarse[None, :, : reduced[0], : reduced[1]].float().contiguous()
    coarse = F.interpolate(coarse, shape, mode='bilinear')[0]
    maps = network(image)
    fine = maps[:, :rows, :columns].float().contiguous()

    coarse_text, _, coarse_offset = layout.split(coarse, axis=0)
    fine_text, _, fine_offset = layout.split(fine, axis=0)
    zoom = math.sqrt(rows * columns / math.prod(reduced))
    coarse_offset = coarse_offset + math.log(zoom) if layout.log_offset else coarse_offset * zoom
    coarse_weight, fine_weight = coarse_text.sigmoid(), fine_text.sigmoid()
    offset = coarse_offset.lerp(fine_offset, fine_weight / (coarse_weight + fine_weight + 1e-6))
    logits = (coarse[: -layout.levels] + fine[: -layout.levels]) / 2
    return torch.cat([logits, offset]).to(maps.dtype)
