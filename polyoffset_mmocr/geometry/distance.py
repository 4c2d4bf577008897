"""Signed distances from pixels to polygons, batched on any torch device.

Shapes: n polygons of v vertices, p pixels, and maps of (images, height, width).
"""

from collections.abc import Iterator

import numpy as np
import torch
from torch import Tensor

from .instances import IGNORED, IMAGE, POINTS, VERTICES, WINDOW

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


def upload(array: np.ndarray, device: torch.device) -> Tensor:
    """Copy an array to the device without waiting for the work that is queued there."""
    tensor = torch.from_numpy(array)
    return (tensor.pin_memory() if device.type == 'cuda' else tensor).to(device, non_blocking=True)


def nearest_words(
    rows: np.ndarray,
    reach: np.ndarray,
    shape: tuple[int, int, int],
    stride: int,
    device: torch.device,
) -> tuple[Tensor, Tensor, Tensor]:
    """Return three maps: the distance to the nearest word, its row, and the distance to the next.

    A word counts only within its ``reach``. Pixels near none get ``FAR``, and any row up to
    ``len(rows)``. Inside both a word and an ignored region, the word wins. Every count is worked
    out on the host, so nothing waits for the device.
    """
    _, height, width = shape
    points = rows[:, POINTS].reshape(len(rows), (rows.shape[1] - POINTS.start) // 2, 2)
    window = rows[:, WINDOW]
    low = np.maximum(points.min(1) - reach[:, None], window[:, :2])
    high = np.minimum(points.max(1) + reach[:, None], window[:, 2:])
    first, last = (np.ceil(v / stride - 0.5).clip(0, (width, height)) for v in (low, high))
    sides = (last - first).clip(0).astype(np.int64)
    pixels = sides.prod(1)

    # Distance and row share one integer, so that a single minimum finds both, reproducibly.
    nothing = int(FAR * _STEPS_PER_PIXEL) << _INDEX_BITS | len(rows)
    keys = torch.full((int(np.prod(shape)),), nothing, device=device)
    candidates = []
    limits = upload(reach.astype(np.float32), device)
    outlines = upload(np.ascontiguousarray(points), device)
    for index, vertices in _groups(rows[:, VERTICES], pixels):
        ends = pixels[index].cumsum()
        columns = [index, ends - pixels[index], sides[index, 0], *first[index].T]
        columns += [rows[index, IMAGE], rows[index, IGNORED], ends]
        table = upload(np.array(columns, dtype=np.int64), device)
        step = max(1, _PAIRS_AT_ONCE // vertices)
        for begin in range(0, ends[-1], step):
            pixel = torch.arange(begin, min(begin + step, ends[-1]), device=device)
            owner = torch.searchsorted(table[-1], pixel, right=True)
            row, start, side, left, top, image, ignored, _ = table[:, owner]
            x, y = left + (pixel - start) % side, top + (pixel - start) // side
            distance = signed_distance(
                (x + 0.5) * stride, (y + 0.5) * stride, outlines[:, :vertices][row]
            )
            distance = torch.where(ignored > 0, distance.clamp(min=0), distance)
            distance = distance.masked_fill(distance > limits[row], FAR)
            key = (distance * _STEPS_PER_PIXEL).round().long() * (1 << _INDEX_BITS) + row
            candidates.append(((image * height + y) * width + x, key))

    next_keys = keys.clone()
    for place, key in candidates:
        keys.scatter_reduce_(0, place, key, 'amin')
    for place, key in candidates:
        next_keys.scatter_reduce_(0, place, key.masked_fill(key == keys[place], nothing), 'amin')
    distance, next_distance = (
        (x.view(shape) >> _INDEX_BITS) / _STEPS_PER_PIXEL for x in (keys, next_keys)
    )
    return distance, keys.view(shape) & ((1 << _INDEX_BITS) - 1), next_distance
