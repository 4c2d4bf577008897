"""Signed distances from pixels to polygons, batched on any torch device.

Shapes: n polygons of v vertices, p pixels, and maps of (images, height, width).
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from ..geometry.instances import IGNORED, IMAGE, POINTS, VERTICES, WINDOW
from ..runtime.hardware import compiled, upload

FAR = 2.0**16
_STEPS_PER_PIXEL = 256
_INDEX_BITS = 24
_PAIRS_AT_ONCE = 2**24  # pixel-edge pairs; bounds the memory at about 1 GB


def signed_distance(x: Tensor, y: Tensor, polygons: Tensor) -> Tensor:
    """Return the distance of p points to their own (p, v, 2) polygons, negative inside."""
    ax, ay = polygons[..., 0] - x[:, None], polygons[..., 1] - y[:, None]
    bx, by = ax.roll(-1, 1), ay.roll(-1, 1)
    ex, ey = bx - ax, by - ay
    along = (-(ax * ex + ay * ey) / (ex * ex + ey * ey).clamp(min=1e-9)).clamp(0, 1)
    distance = torch.hypot(ax + along * ex, ay + along * ey).amin(1)
    crossings = ((ay > 0) != (by > 0)) & ((ax * by > ay * bx) == (ey > 0))
    return torch.where(crossings.sum(1) % 2 == 1, -distance, distance)


def _groups(vertices: np.ndarray, pixels: np.ndarray) -> Iterator[tuple[np.ndarray, int]]:
    """Group polygons of like vertex count, so that quads do not pay for one long outline."""
    size_class = np.ceil(np.log2(vertices) / 2)
    for size in np.unique(size_class[pixels > 0]):
        index = np.flatnonzero((size_class == size) & (pixels > 0))
        yield index, int(vertices[index].max())


def _pixel_keys(
    pixel: Tensor, table: Tensor, outlines: Tensor, stride: Tensor
) -> tuple[Tensor, Tensor]:
    """For the pixels of all words' boxes, numbered through, return their places and their keys."""
    owner = torch.searchsorted(table[0], pixel, right=True)
    _, start, row, side, left, top, corner, width, ignored, reach = table[:, owner]
    across, down = (pixel - start) % side, (pixel - start) // side
    x, y = (left + across + 0.5) * stride, (top + down + 0.5) * stride
    distance = signed_distance(x, y, outlines[owner])
    distance = torch.where(ignored > 0, distance.clamp(min=0), distance)
    steps = (distance * _STEPS_PER_PIXEL).round().long()
    steps = steps.masked_fill(steps > reach, int(FAR * _STEPS_PER_PIXEL))
    return corner + down * width + across, steps * (1 << _INDEX_BITS) + row


def nearest_words(
    rows: np.ndarray,
    reach: np.ndarray,
    shape: tuple[int, int, int],
    stride: int,
    device: torch.device,
    compile: bool = False,
) -> tuple[Tensor, Tensor]:
    """Return the maps of keys of the nearest word and of the next nearest. See ``read_keys``.

    A word counts only within its ``reach``. Pixels near none get ``FAR``, and any row up to
    ``len(rows)``. Inside both a word and an ignored region, the word wins. Every count is worked
    out on the host, so nothing waits for the device.
    """
    _, height, width = shape
    points = rows[:, POINTS].reshape(len(rows), (rows.shape[1] - POINTS.start) // 2, 2)
    window = rows[:, WINDOW]
    low = np.maximum(points.min(1) - reach[:, None], window[:, :2])
    high = np.minimum(points.max(1) + reach[:, None], window[:, 2:])
    first, last = np.ceil(np.array([low, high]) / stride - 0.5).clip(0, (width, height)).astype(int)
    sides = (last - first).clip(0)
    pixels = sides.prod(1)

    # Distance and row share one integer, so that a single minimum finds both, reproducibly.
    nothing = int(FAR * _STEPS_PER_PIXEL) << _INDEX_BITS | len(rows)
    keys = torch.full((int(np.prod(shape)),), nothing, device=device)
    corners = (rows[:, IMAGE].astype(np.int64) * height + first[:, 1]) * width + first[:, 0]
    places = [np.arange(len(rows)), sides[:, 0], *first.T, corners, np.full(len(rows), width)]
    columns = np.array([*places, rows[:, IGNORED], reach * _STEPS_PER_PIXEL], dtype=np.int64)
    pixel_keys = compiled(_pixel_keys, device, dynamic=True) if compile else _pixel_keys
    scale = torch.full((), float(stride), device=device)
    candidates = []
    for index, vertices in _groups(rows[:, VERTICES], pixels):
        ends = pixels[index].cumsum()
        table = np.vstack([ends, ends - pixels[index], columns[:, index]])
        # Sizes of 1 would be compiled apart. No pixel reaches the repeated last word.
        table = upload(np.column_stack([table, table[:, -1]]), device)
        outlines = upload(points[np.append(index, index[-1]), :vertices], device)
        step = max(1, _PAIRS_AT_ONCE // vertices)
        for begin in range(0, ends[-1], step):
            pixel = torch.arange(begin, min(begin + step, ends[-1]), device=device)
            candidates.append(pixel_keys(pixel, table, outlines, scale))

    next_keys = keys.clone()
    if candidates:
        place, key = map(torch.cat, zip(*candidates, strict=True))
        keys.scatter_reduce_(0, place, key, 'amin')
        next_keys.scatter_reduce_(0, place, key.masked_fill(key == keys[place], nothing), 'amin')
    return keys.view(shape), next_keys.view(shape)


def read_keys(keys: Tensor) -> tuple[Tensor, Tensor]:
    """Return the signed distances, and the rows of the words that they are measured to."""
    return (keys >> _INDEX_BITS) / _STEPS_PER_PIXEL, keys & ((1 << _INDEX_BITS) - 1)
