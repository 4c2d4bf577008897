"""Groups candidates into regions, and chooses the scale at which to look at each."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import cv2
import numpy as np

from .candidates import Candidates
from .looks import View
from .sheets import MULTIPLE, round_up

BEST_SIZE = 17  # the seen size at which the network reads a photo's words best
LEAST_SIZE = 6  # enough for a page, where more would cost too much
PIXELS = 2_500_000  # for all of an image's regions, while their size is above the least
MAX_SCALE = 3.2
SIZE_SPREAD = 1.6  # a region holds sizes within this factor of its middle one
SPREAD_IN_A_LINE, LINE_GAP = 3, 8
PAD, PAD_PIXELS, PAD_SIDEWAYS = 2.5, 10, 1.5
BLUR_WORDS = 6  # fewer candidates do not show that print is a blur
PRINT_WORDS = 15  # a region with this many is taken for print
PRINT_SIZE = 10  # small print that is enlarged further falls apart into letters
PAGE_WORDS, PAGE_SIZE = 60, 8  # an image with this many is a page, and needs no larger size
READABLE_SIZE = 4.4  # under this seen size, words get lost and sizes are overestimated
BLUR_SIZE = 1.8  # under this seen size, only patches of a paragraph show
SMALL_SIZE = 5.2  # under this seen size, print is worth even a third look
# The mean score of clear print, at two seen sizes. Under the first, words can join unnoticed.
CLEAR_SIZES, CLEAR_SCORES = (6.2, 8), (0.71, 0.72)
# The share of its estimated size that a blur of print really has, at two mean scores.
BLUR_SCORES, BLUR_SHARES = (0.45, 0.7), (0.5, 1)
FAINT_SCORE = 0.3
READS_FINE_PRINT = 0.6  # the least scale at which 12-pixel type leaves a trace in the maps
CUT_SHARE = 0.03  # of a region's words; fewer are not worth a look at them all
_GRID = 128 * 128  # cells on which boxes are joined


class Region(NamedTuple):
    """Candidates that are near each other, and of about one size."""

    box: np.ndarray  # left, top, right and bottom, in the image's pixels
    members: np.ndarray  # indices of the candidates
    size: float
    score: float
    scale: float  # of the look that found them
    cut_share: float  # of them that a side of that look cuts
    best_score: float

    @property
    def is_hopeless(self) -> bool:
        """Whether it is a few faint specks, in a look that would have shown small print."""
        is_faint = self.best_score < FAINT_SCORE and len(self.members) < BLUR_WORDS
        return is_faint and self.scale >= READS_FINE_PRINT

    @property
    def is_clear_print(self) -> bool:
        """Whether it is many words, which another look would not improve."""
        seen = self.size * self.scale
        is_sure = self.score >= np.interp(seen, CLEAR_SIZES, CLEAR_SCORES)
        return len(self.members) >= PRINT_WORDS and seen >= CLEAR_SIZES[0] and bool(is_sure)

    def was_misjudged(self, scale: float, first_scale: float) -> bool:
        """Whether it is print that needs this larger scale, or a blur that ran out of its look."""
        is_small = self.size * self.scale < SMALL_SIZE and scale > 1.3 * self.scale
        is_cut = self.size * first_scale < BLUR_SIZE and self.cut_share > CUT_SHARE
        count = len(self.members)
        return is_small and count >= BLUR_WORDS or is_cut and count >= PRINT_WORDS


def find_regions(candidates: Candidates, shape: tuple[int, ...]) -> list[Region]:
    pad = PAD * candidates.sizes + np.minimum(PAD_PIXELS, 2 * candidates.sizes)
    boxes = candidates.boxes + pad[:, None] * [-PAD_SIDEWAYS, -1, PAD_SIDEWAYS, 1]
    boxes = boxes.clip(0, np.tile(shape[1::-1], 2))
    regions, waiting = [], list(_touching(boxes, np.arange(len(boxes))))
    while waiting:
        group = waiting.pop()
        group = group[candidates.sizes[group].argsort()]
        _, sizes, areas, scores, scales, are_cut = candidates.take(group)
        lengths = (areas / sizes * scores).cumsum()
        middle = np.searchsorted(lengths, lengths[-1] / 2)
        spread = np.abs(np.log(sizes / sizes[middle]))
        alike = spread <= math.log(SIZE_SPREAD)
        alike[middle] = True
        if PRINT_WORDS <= alike.sum() < len(group):
            # Short words have a smaller A/L than the rest of their line.
            is_near = spread <= math.log(SPREAD_IN_A_LINE)
            alike |= is_near & _in_line_with(candidates.take(group), alike)
        if not alike.all():
            waiting += [*_touching(boxes, group[alike]), *_touching(boxes, group[~alike])]
            continue
        size, score, scale = sizes[middle], areas @ scores / areas.sum(), scales[middle]
        if len(group) >= BLUR_WORDS and size * scale < READABLE_SIZE:
            size *= np.interp(score, BLUR_SCORES, BLUR_SHARES)
        box = _enclose(boxes[group])
        regions.append(Region(box, group, size, score, scale, are_cut.mean(), scores.max()))
    return regions


def _enclose(boxes: np.ndarray) -> np.ndarray:
    return np.concatenate([boxes[:, :2].min(0), boxes[:, 2:].max(0)])


def _on_grid(boxes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Return an empty grid that covers the boxes, and each one's left, top, width and height."""
    whole = _enclose(boxes)
    cell = max(math.sqrt(np.prod(whole[2:] - whole[:2]) / (_GRID + 64 * len(boxes))), 1)
    first, last = np.split(((boxes - np.tile(whole[:2], 2)) / cell).astype(int), 2, axis=1)
    return np.zeros(last.max(0)[::-1] + 1, np.uint8), np.hstack([first, last - first + 1])


def _paint(grid: np.ndarray, cells: np.ndarray) -> None:
    for left, top, width, height in cells.tolist():
        grid[top : top + height, left : left + width] = 1


def _in_line_with(candidates: Candidates, chosen: np.ndarray) -> np.ndarray:
    """Mark the candidates whose centre is beside one of the chosen."""
    reach = candidates.sizes[:, None] * [-LINE_GAP, -0.5, LINE_GAP, 0.5]
    grid, cells = _on_grid(candidates.boxes + reach)
    _paint(grid, cells[chosen])
    x, y = (cells[:, :2] + cells[:, 2:] // 2).T
    return grid[y, x] > 0


def _touching(boxes: np.ndarray, indices: np.ndarray) -> Iterator[np.ndarray]:
    """Split the indices into groups whose enclosing boxes do not touch."""
    if len(indices) < 2:
        yield from indices[:, None]
        return
    grid, cells = _on_grid(boxes[indices])
    painted = cells
    while True:
        _paint(grid, painted)
        _, labels, statistics, _ = cv2.connectedComponentsWithStats(grid, connectivity=4)
        painted, areas = statistics[1:, :4], statistics[1:, 4]
        if (painted[:, 2] * painted[:, 3] == areas).all():
            break
    group_of = labels[cells[:, 1], cells[:, 0]]
    order = group_of.argsort(kind='stable')
    yield from np.split(indices[order], np.flatnonzero(np.diff(group_of[order])) + 1)


def choose_scales(regions: list[Region], largest: float) -> list[float]:
    """Bring every region's text to the ``largest`` size, or as near as about ``PIXELS`` allow."""
    needed = sum(
        np.prod(x.box[2:] - x.box[:2]) * min(largest / x.size, MAX_SCALE) ** 2 for x in regions
    )
    size = np.clip(largest * math.sqrt(PIXELS / max(needed, 1)), LEAST_SIZE, largest)
    if sum(len(x.members) for x in regions if x.score > 0.5) >= PAGE_WORDS:
        size = min(size, PAGE_SIZE)
    return [min(size / region.size, MAX_SCALE) for region in regions]


def view_around(box: np.ndarray, scale: float, shape: tuple[int, ...]) -> View:
    """Return a view of the box, with more of the image in place of the network's padding."""
    limits = np.array(shape[1::-1])
    wanted = [round_up((side - 1) * scale, MULTIPLE) for side in np.maximum(box[2:] - box[:2], 2)]
    sides = np.minimum(np.floor(np.divide(wanted, scale)).clip(1), limits)
    corner = np.rint((box[:2] + box[2:] - sides) / 2).clip(0, limits - sides)
    return View.at_scale([*corner, *(corner + sides)], scale)
