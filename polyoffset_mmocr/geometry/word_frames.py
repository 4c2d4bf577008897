"""Each word's rotated rectangle, as a frame in which to read the maps around it."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np

_UPRIGHT = 0.6  # a word narrower than this share of its height runs downwards


class WordFrames(NamedTuple):
    """An entry for each word. Points and directions are complex numbers, x + iy."""

    centre: np.ndarray
    direction: np.ndarray  # to the right or downwards, of size 1
    length: np.ndarray  # along the direction
    height: np.ndarray

    @classmethod
    def around(cls, polygons: Sequence[np.ndarray]) -> 'WordFrames':
        """Fit a rectangle to each of one or more (m, 2) float32 polygons."""
        rectangles = [(*c, *sides, angle) for c, sides, angle in map(cv2.minAreaRect, polygons)]
        x, y, first, second, degrees = np.array(rectangles).T
        turns = np.round(degrees / 90)
        width, tall = np.where(turns % 2, (second, first), (first, second)).clip(1)
        upright = width < _UPRIGHT * tall
        direction = np.exp(1j * np.radians(degrees - 90 * (turns - upright)))
        return cls(x + 1j * y, direction, *np.where(upright, (tall, width), (width, tall)))

    @property
    def short_side(self) -> np.ndarray:
        return np.minimum(self.length, self.height)

    def corners(self) -> np.ndarray:
        """Return (words, 2, 2) points: the top and the bottom, each from start to end."""
        sides = np.array([-0.5, 0.5])
        return self.grid(sides, np.zeros(2), sides)

    def grid(self, along: np.ndarray, beyond: np.ndarray, across: np.ndarray) -> np.ndarray:
        """Return (words, rows, columns) points, measured from each centre.

        A column is ``along`` lengths plus ``beyond`` short sides away, so that the ends of long
        and short words look alike. A row is ``across`` heights away.
        """
        columns = np.outer(self.length, along) + np.outer(self.short_side, beyond)
        columns = self.centre[:, None] + self.direction[:, None] * columns
        rows = np.outer(1j * self.direction * self.height, across)
        return rows[:, :, None] + columns[:, None]
