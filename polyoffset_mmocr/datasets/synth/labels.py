"""A word's polygon: how it fits the ink, when it is ignored, and its form in MMOCR."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
import shapely

from ...geometry.polygons import repair, signed_area
from .shaping import Box

SMALLEST_EM = 8.5  # capitals of 6 px, about where ICDAR2015's transcriptions stop
EMS_PER_BLUR = 6.0
LEAST_CONTRAST = 15
LEAST_VISIBLE = 0.7


@dataclass
class WordLabel:
    """``em`` is the size, in pixels, of Latin type that would be as easy to read."""

    polygon: np.ndarray
    text: str
    em: float = math.inf
    ignore: bool = False

    def instance(self) -> dict:
        flat = self.polygon.ravel().tolist()
        xs, ys = flat[::2], flat[1::2]
        box = [min(xs), min(ys), max(xs), max(ys)]
        return dict(polygon=flat, bbox=box, bbox_label=0, ignore=self.ignore, text=self.text)


def outline(ink: Box, em: float, steps: int = 1) -> np.ndarray:
    """Return a polygon round the ink, clockwise from top left, with ``steps`` edges a long side.

    The margin is that of ICDAR2015 and Total-Text: about a tenth of the polygon's height.
    """
    margin = 0.062 * em + 1
    left, top, right, bottom = ink[0] - margin, ink[1] - margin, ink[2] + margin, ink[3] + margin
    xs = [left + (right - left) * step / steps for step in range(steps + 1)]
    return np.array([(x, top) for x in xs] + [(x, bottom) for x in reversed(xs)])


def project(points: np.ndarray, matrix: np.ndarray) -> np.ndarray:
    return cv2.perspectiveTransform(points[None].astype(np.float64), matrix)[0]


def too_small(em: float, blur: float) -> bool:
    """Tell whether type of this size is unreadable under a blur of this deviation."""
    return em < max(SMALLEST_EM, EMS_PER_BLUR * blur)


def too_faint(polygon: np.ndarray, image: np.ndarray, ink: np.ndarray) -> bool:
    """Tell whether the ink inside the polygon is lost against what lies between its strokes."""
    corners = polygon.astype(np.int32)
    x, y, width, height = cv2.boundingRect(corners)
    step = 1 + min(width, height) // 48
    window = np.s_[y : y + height : step, x : x + width : step]
    ink, pixels = ink[window], np.ascontiguousarray(image[window])
    inside = cv2.fillPoly(np.zeros(ink.shape, np.uint8), [(corners - (x, y)) // step], 255)
    strokes = cv2.threshold(ink & inside, 0, 255, cv2.THRESH_OTSU)[1]
    if not cv2.countNonZero(strokes):
        return True
    ground, spread = cv2.meanStdDev(pixels, mask=inside & ~strokes)
    contrast = np.abs(cv2.mean(pixels, strokes)[:3] - ground.ravel())
    return bool((contrast < np.maximum(LEAST_CONTRAST, 0.5 * spread.ravel())).all())


def rings(region: shapely.Geometry, least_area: float) -> list[np.ndarray]:
    """Return the clockwise outline of each part of the region that is large enough."""
    parts = (part for part in shapely.get_parts(region) if part.area >= least_area)
    return [np.array(shapely.geometry.polygon.orient(part).exterior.coords[:-1]) for part in parts]


def clip(labels: list[WordLabel], width: int, height: int) -> list[WordLabel]:
    """Cut labels to the image. A word that loses much of itself is ignored."""
    kept = []
    for label in labels:
        left, top, right, bottom = label.instance()['bbox']
        if left >= 0 and top >= 0 and right <= width and bottom <= height:
            kept.append(label)
        elif right > 0 and bottom > 0 and left < width and top < height:
            if (points := repair(label.polygon)) is None:
                continue
            whole = shapely.Polygon(points).buffer(0)
            for part in rings(whole & shapely.box(0, 0, width, height), 4):
                cut = signed_area(part) < LEAST_VISIBLE * whole.area
                kept.append(WordLabel(part, label.text, label.em, label.ignore or cut))
    return kept
