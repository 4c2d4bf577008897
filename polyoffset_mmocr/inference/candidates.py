"""The places where there may be text, each with the size of that text.

Sizes are A/L, a word's area over its perimeter, which is about a third of its height.
"""

from typing import NamedTuple

import cv2
import numpy as np

from ..decoding.components import Components
from ..decoding.equations import sigmoid
from ..decoding.layout import STRIDE, MapLayout
from .looks import Look

LEAST_LOGIT = -2
LEAST_PIXELS = 3
# Fine print is sought in cells of the image itself, by steps in grey between neighbouring pixels.
CELL = 32
STROKE_STEP, FLAT_STEP = 32, 6
LEAST_STROKES, LEAST_FLAT = 0.09, 0.4
FINE_PRINT = 4  # the A/L of 12-pixel type


class Candidates(NamedTuple):
    """One entry for each, in the image's pixels."""

    boxes: np.ndarray  # (n, 4) left, top, right and bottom
    sizes: np.ndarray
    areas: np.ndarray
    scores: np.ndarray  # the mean text probability
    scales: np.ndarray  # of the look that found it

    @classmethod
    def join(cls, parts: list['Candidates']) -> 'Candidates':
        return cls(*map(np.concatenate, zip(*parts, strict=True)))

    def take(self, which: np.ndarray) -> 'Candidates':
        return Candidates(*(column[which] for column in self))

    @property
    def seen_sizes(self) -> np.ndarray:
        """Their sizes in the pixels that the network saw."""
        return self.sizes * self.scales


def find_candidates(look: Look, layout: MapLayout) -> tuple[Candidates, Components]:
    """Return the blobs of a look's shallowest text map, down to those that it only suspects."""
    text, _, offsets = layout.split(look.maps, axis=0)
    level = layout.shallowest
    blobs = Components(text[level][None] > LEAST_LOGIT)
    chances = sigmoid(text[level][blobs.y, blobs.x].astype(np.float32))
    log_sizes = layout.log_ratio(offsets[level][blobs.y, blobs.x].astype(np.float32), level)
    scores, view = blobs.mean(chances), look.view
    sizes = np.exp(blobs.mean(chances * np.nan_to_num(log_sizes).clip(0, 6)) / scores)
    boxes = blobs.boxes() * STRIDE / np.tile(view.zoom, 2) + np.tile(view.box[:2], 2)
    areas, scales = blobs.area * (STRIDE / view.scale) ** 2, np.full(len(blobs), view.scale)
    return Candidates(boxes, sizes / view.scale, areas, scores, scales), blobs


def find_fine_print(image: np.ndarray, explained: np.ndarray) -> Candidates:
    """Return the cells with many sharp strokes on a plain ground, outside the (n, 4) boxes.

    Print that a reduced look turns into a blur leaves no trace in its maps, but it does here.
    """
    rows, columns = (side // CELL for side in image.shape[:2])
    found = np.zeros((rows, columns), bool)
    for top in range(0, rows if columns else 0, 16):  # in bands that stay in the cache
        grey = cv2.cvtColor(image[top * CELL : (top + 16) * CELL], cv2.COLOR_BGR2GRAY)
        grey = grey[: len(grey) // CELL * CELL, : columns * CELL]
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        strokes, rough = (_share(steps, least) for least in (STROKE_STEP, FLAT_STEP))
        # Print has little between ink and paper, where foliage and gravel have every step.
        found[top : top + 16] = (
            (strokes > LEAST_STROKES) & (1 - rough > LEAST_FLAT) & (strokes > 0.6 * rough)
        )
    for left, top, right, bottom in (explained / CELL + [0, 0, 1, 1]).clip(0).astype(int).tolist():
        found[top:bottom, left:right] = False
    y, x = np.nonzero(found)
    boxes, each = CELL * np.stack([x, y, x + 1, y + 1], 1).astype(float), np.ones(len(x))
    return Candidates(boxes, FINE_PRINT * each, CELL**2 * each, 0 * each, 0 * each)


def _share(steps: np.ndarray, least: int) -> np.ndarray:
    """Return the share of each cell's pixels that are above ``least``."""
    above = cv2.threshold(steps, least, 255, cv2.THRESH_BINARY)[1]
    return cv2.resize(above, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA) / 255
