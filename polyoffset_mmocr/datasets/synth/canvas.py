"""An image being built: finds free room in it, and warps flat pictures into that room."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from .chance import Colour
from .labels import WordLabel, project, too_small
from .lettering import cover

CELL = 8  # pixels a side of the grid on which room is found


@dataclass
class Spot:
    """Where a picture goes, the mean colour there, and whether the scene there is full of edges."""

    matrix: np.ndarray
    ground: Colour
    busy: bool


def corners(size: tuple[int, int]) -> np.ndarray:
    return np.array([(0, 0), (1, 0), (1, 1), (0, 1)], float) * size


def translation(x: float, y: float) -> np.ndarray:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1]], float)


def viewpoint(rng: Random, size: tuple[int, int], strength: float = 1) -> np.ndarray:
    """Return a homography that shows a picture from some angle, with its middle at the origin."""
    kind = rng.random()
    turn = rng.gauss(0, 0.07) if kind < 0.84 else rng.uniform(-0.8, 0.8)
    if kind > 0.975 and strength == 1:
        turn = rng.choice((-1, 1)) * math.pi / 2 + rng.gauss(0, 0.1)
    view = np.eye(3)
    if rng.random() < 0.55:
        # A wall seen from the side: uprights stay upright, while baselines slope and converge.
        yaw = rng.uniform(-1, 1) * strength
        view[0, 0] = math.cos(yaw * 1.05)
        view[1, 0] = rng.uniform(-0.45, 0.45) * yaw * view[0, 0] ** 0.5
        view[0, 1] = rng.gauss(0, 0.08) * strength
        view[2, :2] = yaw * rng.uniform(0.1, 0.55), rng.gauss(0, 0.07) * strength
        view[2, :2] /= max(*size, 250)
    cos, sin = math.cos(turn * strength), math.sin(turn * strength)
    rotation = np.array([[cos, -sin, 0], [sin, cos, 0], [0, 0, 1]])
    return rotation @ view @ translation(-size[0] / 2, -size[1] / 2)


def _window_sums(values: np.ndarray, columns: int, rows: int) -> np.ndarray:
    total = cv2.integral(values)
    return (
        total[rows:, columns:]
        - total[:-rows, columns:]
        - total[rows:, :-columns]
        + total[:-rows, :-columns]
    )


class Canvas:
    """A background with its own labels, which whatever is added keeps clear of."""

    def __init__(self, image: np.ndarray, labels: list[WordLabel]):
        self.image, self.labels = image, list(labels)
        self.height, self.width = image.shape[:2]
        self.ink = np.zeros(image.shape[:2], np.uint8)
        self.lettered: list[WordLabel] = []  # the labels whose letters are in `ink`
        grid = self.width // CELL, self.height // CELL
        coarse = cv2.resize(image, (grid[0] * 2, grid[1] * 2))
        self._colours = cv2.resize(coarse, grid, interpolation=cv2.INTER_AREA)
        grey = cv2.cvtColor(coarse, cv2.COLOR_BGR2GRAY)
        edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
        self._edges = cv2.resize(edges, grid, interpolation=cv2.INTER_AREA)
        self._taken = np.zeros(grid[::-1], np.uint8)
        for label in labels:
            self.reserve(label.polygon)

    def reserve(self, polygon: np.ndarray) -> None:
        cells = [(polygon // CELL).astype(np.int32)]
        cv2.fillPoly(self._taken, cells, 1)
        cv2.polylines(self._taken, cells, True, 1, 2)

    def find(
        self, rng: Random, size: tuple[int, int], view: np.ndarray, tries: int = 1
    ) -> Spot | None:
        """Return the calmest of ``tries`` free spots for a picture, or None if there is no room."""
        quad = project(corners(size), view)
        low = quad.min(0)
        columns, rows = (np.ceil((quad.max(0) - low) / CELL)).astype(int).tolist()
        if rows > self._taken.shape[0] or columns > self._taken.shape[1]:
            return None
        taken = _window_sums(self._taken, columns, rows)
        free = np.flatnonzero(taken == 0)
        if not len(free):
            return None
        edges = _window_sums(self._edges, columns, rows).ravel()
        best = min((free[rng.randrange(len(free))] for _ in range(tries)), key=edges.__getitem__)
        y, x = divmod(int(best), taken.shape[1])
        ground = cv2.mean(self._colours[y : y + rows, x : x + columns])[:3]
        matrix = translation(x * CELL - low[0], y * CELL - low[1]) @ view
        return Spot(matrix, ground, edges[best] > 30 * rows * columns)

    def paste(
        self,
        pixels: np.ndarray,
        matrix: np.ndarray,
        labels: list[WordLabel],
        ink: np.ndarray | None = None,
        blur: tuple[float, float] = (0, 0),
    ) -> None:
        """Lay BGRA pixels, multiplied by their alpha, on the image, and add their labels.

        ``blur`` is the deviation across and down. The two differ where the camera moved.
        """
        size = pixels.shape[1], pixels.shape[0]
        quad, spread = project(corners(size), matrix), 2 * max(blur) + 1
        left, top = np.maximum(quad.min(0) - spread, 0).astype(int).tolist()
        right, bottom = (
            np.minimum(quad.max(0) + spread, (self.width, self.height)).astype(int).tolist()
        )
        window, extent = np.s_[top:bottom, left:right], (right - left, bottom - top)
        # OpenCV counts from pixel centres.
        local = translation(-left - 0.5, -top - 0.5) @ matrix @ translation(0.5, 0.5)
        layer = cv2.warpPerspective(pixels, local, extent)
        if min(blur) > 0.3:
            taps = tuple(2 * math.ceil(2 * deviation) + 1 for deviation in blur)
            layer = cv2.GaussianBlur(layer, taps, sigmaX=blur[0], sigmaY=blur[1])
        cover(
            self.image[window],
            cv2.cvtColor(layer, cv2.COLOR_BGRA2BGR),
            cv2.extractChannel(layer, 3),
        )
        self.reserve(quad)

        across, down = np.hypot(*(quad[2] + quad[[1, 3]] - quad[[3, 1]] - quad[0]).T) / size / 2
        shrink, added = min(1.3 * across, down), []
        for label in labels:
            ignore = label.ignore or too_small(label.em * shrink, math.hypot(*blur) / math.sqrt(2))
            added.append(
                replace(label, polygon=project(label.polygon, matrix), ignore=bool(ignore))
            )
        self.labels += added
        if ink is not None:
            self.ink[window] |= cv2.warpPerspective(ink, local, extent)
            self.lettered += added
