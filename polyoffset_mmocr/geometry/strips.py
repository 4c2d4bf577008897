"""Small, level pictures of words, all of one height. Points are complex numbers, x + iy."""

import math

import cv2
import numpy as np

from .centerline import follow_edge, sample, to_points, word_edges

ROWS, WORD_ROWS = 24, 19  # of a strip, and of the word in it
CONTEXT = 16  # columns before the word and after it
STEP = 4  # a strip's columns are a multiple of this
LONGEST = 4096  # columns of a word


class Strip:
    """The band along an (m, 2) outline. The word lies between the columns ``start`` and ``end``."""

    def __init__(self, outline: np.ndarray) -> None:
        self._edges = top, bottom = word_edges(outline)
        self._along = np.append(0, (np.abs(np.diff(top + bottom)) / 2 + 1e-3).cumsum())
        length = float(self._along[-1])
        self._pitch = max(float(np.abs(bottom - top).mean()) / WORD_ROWS, length / LONGEST)
        own = STEP * max(round(length / self._pitch / STEP), 1)
        self._zoom = own / length
        self.start, self.end, self.columns = CONTEXT, CONTEXT + own, own + 2 * CONTEXT

    def edges_at(self, columns: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        distances = (columns - CONTEXT) / self._zoom
        top, bottom = (follow_edge(edge, self._along, distances) for edge in self._edges)
        return top, bottom

    def points_at(self, columns: np.ndarray) -> np.ndarray:
        """Return the points of the image that are in the middle of these columns."""
        return np.add(*self.edges_at(columns)) / 2

    def columns_at(self, points: np.ndarray) -> np.ndarray:
        """Return the column that is nearest to each point of the image."""
        middles = self.points_at(np.arange(self.columns + 1.0))
        return np.abs(points[..., None] - middles).argmin(-1)

    def part(self, first: float, last: float) -> np.ndarray:
        """Return the (m, 2) outline between two columns. It has four corners if it is straight."""
        bends = self._along * self._zoom + CONTEXT
        inner = bends[(first + 1 < bends) & (bends < last - 1)][1::3]
        top, bottom = self.edges_at(np.r_[first, inner, last])
        return to_points(np.r_[top, bottom[::-1]])

    def pixels(self, image: np.ndarray) -> np.ndarray:
        """Return (ROWS, columns, 3) bytes. In a large word, each is the mean of a few samples."""
        fine = min(math.ceil(self._pitch / 1.5), 4)
        top, bottom = self.edges_at((np.arange(self.columns * fine) + 0.5) / fine)
        down = ((np.arange(ROWS * fine)[:, None] + 0.5) / fine - ROWS / 2) / WORD_ROWS + 0.5
        strip = sample(image, to_points(top + down * (bottom - top)))
        return cv2.resize(strip, (self.columns, ROWS), interpolation=cv2.INTER_AREA)
