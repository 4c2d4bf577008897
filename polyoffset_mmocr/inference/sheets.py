"""Cuts large views into tiles, and lays small ones out on the sheets that the network takes."""

import itertools
import math
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..decoding.layout import STRIDE

TILE_OVERLAP = 256
MULTIPLE = 32  # the backbone's stride
# A CPU's time follows the pixels, so there each piece is a sheet of its own. A GPU's follows the
# launches, so there pieces share sheets, whose few shapes let CUDA graphs be reused.
GPU_MULTIPLE, GPU_SHEET_WIDTH, GPU_SHEET_HEIGHT = 256, 1280, 2048


class Span(NamedTuple):
    """A tile's extent along one axis."""

    seen: slice  # the view's pixels that the network gets
    source: slice  # the part of the tile's maps that is kept
    target: slice  # where that goes in the view's maps


def round_up(length: float, multiple: int) -> int:
    return math.ceil(length / multiple) * multiple


def tile_spans(length: int, side: int) -> list[Span]:
    """Cover a length with overlapping tiles. Each gives the maps up to the middle of an overlap."""
    starts, size = [0], length
    if length > side:
        side -= side % MULTIPLE
        overlap = min(TILE_OVERLAP, side // 3)
        count = math.ceil((length - overlap) / (side - overlap))
        size = round_up((length + (count - 1) * overlap) / count, MULTIPLE)
        starts = [round_up(start, STRIDE) for start in np.linspace(0, length - size, count)]
    middles = ((before + size + after) // 2 for before, after in itertools.pairwise(starts))
    seams = [math.ceil(seam / STRIDE) for seam in (0, *middles, length)]
    return [
        Span(
            slice(start, start + size),
            slice(first - start // STRIDE, last - start // STRIDE),
            slice(first, last),
        )
        for start, (first, last) in zip(starts, itertools.pairwise(seams), strict=True)
    ]


class Sheet(NamedTuple):
    """One input of the network."""

    shape: tuple[int, int]
    places: dict[int, tuple[int, int]]  # the top and left of each piece, by its index

    def paint(self, pieces: Sequence[np.ndarray], blank: Sequence[float]) -> np.ndarray:
        (first, *others) = self.places
        (height, width), colour = pieces[first].shape[:2], [round(level) for level in blank]
        margins = 0, self.shape[0] - height, 0, self.shape[1] - width
        pixels = cv2.copyMakeBorder(pieces[first], *margins, cv2.BORDER_CONSTANT, value=colour)
        for index in others:
            (top, left), piece = self.places[index], pieces[index]
            pixels[top : top + piece.shape[0], left : left + piece.shape[1]] = piece
        return pixels


def pack_sheets(shapes: Sequence[tuple[int, ...]], on_gpu: bool) -> list[Sheet]:
    """Give every piece a place. Those that share a sheet go in rows, tallest first."""
    multiple = GPU_MULTIPLE if on_gpu else MULTIPLE
    sheets: list[Sheet] = []
    places: dict[int, tuple[int, int]] = {}
    top = left = bottom = 0

    def close() -> None:
        if places:
            sheets.append(Sheet((round_up(bottom, multiple), GPU_SHEET_WIDTH), dict(places)))
            places.clear()

    for index in sorted(range(len(shapes)), key=lambda index: -shapes[index][0]):
        height, width = (round_up(side, MULTIPLE) for side in shapes[index])
        if not on_gpu or width > GPU_SHEET_WIDTH or height > GPU_SHEET_HEIGHT:
            shape = round_up(height, multiple), round_up(width, multiple)
            sheets.append(Sheet(shape, {index: (0, 0)}))
            continue
        if left + width > GPU_SHEET_WIDTH:
            top, left = bottom + MULTIPLE, 0
        if top + height > GPU_SHEET_HEIGHT:
            close()
            top = left = bottom = 0
        places[index] = top, left
        left, bottom = left + width + MULTIPLE, max(bottom, top + height)
    close()
    return sheets
