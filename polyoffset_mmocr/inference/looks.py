"""Shows parts of an image to the network, each at its own scale, and gathers their maps."""

import itertools
from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

from ..decoding.decoder import Decoder, Words
from ..decoding.layout import STRIDE, map_shape
from .network import Network
from .sheets import Span, pack_sheets, tile_spans

LARGEST_SHEET = 2048  # the side of a square of the most pixels that the network takes at once


class View(NamedTuple):
    """A part of an image, and the size at which the network sees it."""

    box: tuple[int, int, int, int]  # left, top, right and bottom, in the image's pixels
    shape: tuple[int, int]  # height and width, in the network's pixels

    @classmethod
    def at_scale(cls, box: Sequence[int], scale: float) -> 'View':
        left, top, right, bottom = map(int, box)
        height, width = (max(round(side * scale), 1) for side in (bottom - top, right - left))
        return cls((left, top, right, bottom), (height, width))

    @property
    def zoom(self) -> tuple[float, float]:
        """The network's pixels to one of the image's, along x and y."""
        left, top, right, bottom = self.box
        return self.shape[1] / (right - left), self.shape[0] / (bottom - top)

    @property
    def scale(self) -> float:
        return self.zoom[self.shape[0] > self.shape[1]]  # the longer side is rounded less

    def cuts(self, boxes: np.ndarray, whole: 'View') -> np.ndarray:
        """Mark the (n, 4) boxes that reach a side of it. The whole image's sides cut nothing."""
        reaches = (boxes - self.box) * [-1, -1, 1, 1] * self.scale > -2
        return (reaches & np.not_equal(self.box, whole.box)).any(1)

    def cut(self, image: np.ndarray) -> np.ndarray:
        left, top, right, bottom = self.box
        pixels = image[top:bottom, left:right]
        # Halving by whole blocks averages as well as an area filter does, in a tenth of the time.
        while min(pixels.shape[:2]) > 1 and pixels.shape[1] >= 2 * self.shape[1]:
            rows, columns = (side // 2 for side in pixels.shape[:2])
            pixels = cv2.resize(pixels, (columns, rows), interpolation=cv2.INTER_LINEAR)
        if pixels.shape[:2] == self.shape:
            return pixels
        return cv2.resize(pixels, self.shape[::-1], interpolation=cv2.INTER_LINEAR)


class Look(NamedTuple):
    """A view, and the maps that the network gave for it."""

    view: View
    maps: np.ndarray

    def words(self, decoder: Decoder) -> Words:
        return decoder.decode(self.maps).moved(self.view.zoom, self.view.box[:2])


class _Tile(NamedTuple):
    view: int
    rows: Span
    columns: Span


def look_at(
    network: Network, image: np.ndarray, views: Sequence[View], tile: int | None = None
) -> list[Look]:
    """Run the network on each view. One that is longer than ``tile`` is cut into tiles."""
    tiles = []
    for index, view in enumerate(views):
        side = tile or max(LARGEST_SHEET, LARGEST_SHEET**2 // max(min(view.shape), 512))
        spans = (tile_spans(length, side) for length in view.shape)
        tiles += [_Tile(index, *place) for place in itertools.product(*spans)]
    pixels = [view.cut(image) for view in views]
    pieces = [pixels[x.view][x.rows.seen, x.columns.seen] for x in tiles]
    maps: dict[int, np.ndarray] = {}
    for sheet in pack_sheets([piece.shape[:2] for piece in pieces], network.on_gpu):
        result = network(sheet.paint(pieces, network.mean[::-1]))
        for index, (top, left) in sheet.places.items():
            own, rows, columns = tiles[index]
            shape = map_shape(views[own].shape)
            part = result[:, top // STRIDE :, left // STRIDE :][:, rows.source, columns.source]
            if part.shape[1:] == shape:
                maps[own] = part
                continue
            if own not in maps:  # half precision, since tiled images can be huge
                maps[own] = np.empty((len(part), *shape), np.float16)
            maps[own][:, rows.target, columns.target] = part
    return [Look(view, maps[index]) for index, view in enumerate(views)]
