"""Finds print that is too fine for a reduced look, from the image's own pixels.

Such print leaves no trace in the maps. It is told from foliage and gravel by its sharp strokes on
a plain ground. A mistake here costs only time, since the network judges what is found.
"""

import cv2
import numpy as np

from .candidates import Candidates

CELL = 32
BAND = 16  # rows of cells that are taken at once, and stay in the cache
STROKE_STEP, ROUGH_STEP = 32, 6  # differences in grey between neighbouring pixels
LEAST_STROKES, MOST_ROUGH = 0.09, 0.6  # shares of a cell's pixels
LEAST_SHARPNESS = 0.6  # the share of the rough pixels that are strokes
SIZE = 4.0  # the A/L of 12-pixel type


def find_fine_print(image: np.ndarray, explained: np.ndarray) -> Candidates:
    """Return the cells that look like print, outside the (n, 4) boxes that are explained."""
    rows, columns = (side // CELL for side in image.shape[:2])
    found = np.zeros((rows, columns), bool)
    for top in range(0, rows if columns else 0, BAND):
        band = image[top * CELL : min(top + BAND, rows) * CELL, : columns * CELL]
        grey = cv2.cvtColor(band, cv2.COLOR_BGR2GRAY)
        steps = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((2, 2), np.uint8))
        strokes, rough = _share_above(steps, STROKE_STEP), _share_above(steps, ROUGH_STEP)
        least = np.maximum(LEAST_STROKES, LEAST_SHARPNESS * rough)
        found[top : top + BAND] = (strokes > least) & (rough < MOST_ROUGH)
    for left, top, right, bottom in (explained / CELL + [0, 0, 1, 1]).clip(0).astype(int).tolist():
        found[top:bottom, left:right] = False
    y, x = np.nonzero(found)
    boxes, each = CELL * np.stack([x, y, x + 1, y + 1], 1).astype(float), np.ones(len(x))
    return Candidates(boxes, SIZE * each, CELL**2 * each, each, each, np.zeros(len(x), bool))


def _share_above(steps: np.ndarray, least: int) -> np.ndarray:
    above = cv2.threshold(steps, least, 255, cv2.THRESH_BINARY)[1]
    return cv2.resize(above, None, fx=1 / CELL, fy=1 / CELL, interpolation=cv2.INTER_AREA) / 255
