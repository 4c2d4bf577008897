"""Groups candidates into regions, and chooses the scale at which to look at each."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from .candidates import Candidates
from .looks import View
from .sheets import MULTIPLE, round_up

BEST_SIZE = 14  # the A/L, in the network's pixels, at which it reads a photo's words best
LEAST_SIZE = 6  # enough for a page, where more would cost too much
MAX_SCALE = 3.2
SIZE_SPREAD = 2.0  # a region holds sizes within this factor of its middle one
PAD, PAD_PIXELS, PAD_SIDEWAYS = 2.5, 10, 1.5
_GRID = 256 * 256  # cells on which boxes are joined


class Region(NamedTuple):
    box: np.ndarray  # left, top, right and bottom, in the image's pixels
    size: float  # of its text
    members: np.ndarray  # its candidates

    @property
    def area(self) -> float:
        return float((self.box[2] - self.box[0]) * (self.box[3] - self.box[1]))


def find_regions(candidates: Candidates, shape: tuple[int, ...]) -> list[Region]:
    """Join the candidates that are near each other, and of about one size."""
    pad = PAD * candidates.sizes + np.minimum(PAD_PIXELS, 2 * candidates.sizes)
    boxes = candidates.boxes + pad[:, None] * [-PAD_SIDEWAYS, -1, PAD_SIDEWAYS, 1]
    boxes = boxes.clip(0, np.tile(shape[1::-1], 2))
    regions, waiting = [], list(_touching(boxes, np.arange(len(boxes))))
    while waiting:
        group = waiting.pop()
        group = group[candidates.sizes[group].argsort()]
        sizes = candidates.sizes[group]
        weights = (candidates.areas[group] / sizes * (candidates.scores[group] + 0.01)).cumsum()
        middle = sizes[np.searchsorted(weights, weights[-1] / 2)]
        alike = np.abs(np.log(sizes / middle)) <= math.log(SIZE_SPREAD)
        if alike.all():
            regions.append(Region(_enclose(boxes[group]), middle, group))
        else:
            waiting += [*_touching(boxes, group[alike]), *_touching(boxes, group[~alike])]
    return regions


def _enclose(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def _touching(boxes: np.ndarray, indices: np.ndarray) -> Iterator[np.ndarray]:
    """Split the indices into groups whose enclosing boxes do not touch."""
    if len(indices) < 2:
        yield from indices[:, None]
        return
    whole = _enclose(boxes[indices])
    cell = max(math.sqrt(np.prod(whole[2:] - whole[:2]) / _GRID), 1)
    cells = ((boxes[indices] - np.tile(whole[:2], 2)) / cell).astype(int)
    grid = np.zeros(cells[:, :1:-1].max(0) + 1, np.uint8)
    painted = np.c_[cells[:, :2], cells[:, 2:] - cells[:, :2] + 1]
    while True:
        for left, top, width, height in painted.tolist():
            grid[top : top + height, left : left + width] = 1
        _, labels, statistics, _ = cv2.connectedComponentsWithStats(grid, connectivity=4)
        painted, areas = statistics[1:, :4], statistics[1:, 4]
        if (painted[:, 2] * painted[:, 3] == areas).all():
            break
    group_of = labels[cells[:, 1], cells[:, 0]]
    order = group_of.argsort(kind='stable')
    yield from np.split(indices[order], np.flatnonzero(np.diff(group_of[order])) + 1)


def choose_scales(regions: list[Region], pixels: float) -> list[float]:
    """Bring every region's text to ``BEST_SIZE``, or as near as about ``pixels`` allow."""
    needed = sum(x.area * min(BEST_SIZE / x.size, MAX_SCALE) ** 2 for x in regions)
    size = np.clip(BEST_SIZE * math.sqrt(pixels / max(needed, 1)), LEAST_SIZE, BEST_SIZE)
    return [min(size / region.size, MAX_SCALE) for region in regions]


def view_around(box: np.ndarray, scale: float, shape: tuple[int, ...]) -> View:
    """Return a view of the box, with more of the image in place of the network's padding."""
    limits = np.array(shape[1::-1])
    wanted = [round_up((side - 1) * scale, MULTIPLE) for side in np.maximum(box[2:] - box[:2], 2)]
    sides = np.minimum(np.floor(np.divide(wanted, scale)).clip(1), limits)
    corner = np.rint((box[:2] + box[2:] - sides) / 2).clip(0, limits - sides)
    return View.at_scale([*corner, *(corner + sides)], scale)
