"""The random draws of section 4.2's augmentations. Each is a matrix, applied elsewhere."""

import bisect
import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

import numpy as np
from numpy.random import Generator

Window = tuple[int, int, int, int]  # x0, y0, x1, y1

_BGR_TO_RGB = np.eye(3)[::-1]
_GREY = np.tile([0.299, 0.587, 0.114], (3, 1))
_TURN = np.array([[0, -1, 1], [1, 0, -1], [-1, 1, 0]]) / math.sqrt(3)


def log_uniform(rng: Generator | Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def draw_index(rng: Generator, shares: Sequence[float]) -> int:
    """Do as ``rng.choice``, in a tenth of its time."""
    return bisect.bisect(list(itertools.accumulate(shares))[:-1], rng.random())


@dataclass(frozen=True)
class Augmentation:
    """How crops vary.

    Attributes:
        rotation: Pairs of a probability and the greatest angle in degrees.
        flip: The probability of each of the horizontal and the vertical flip.
        stretch: The greatest change of the aspect ratio.
        mosaic: The share of crops that are made of four images.
        on_word: The share of tiles that are placed on a word.
        photometric: The probability of each change: brightness, contrast, saturation and hue.
    """

    rotation: Sequence[tuple[float, float]] = ((0.7, 10), (0.3, 30))
    flip: float = 0
    stretch: float = 1.2
    mosaic: float = 0.5
    on_word: float = 0.6
    photometric: float = 0.5

    def __post_init__(self) -> None:
        if not math.isclose(sum(share for share, _ in self.rotation), 1):
            raise ValueError(f'The probabilities of rotation must add up to 1: {self.rotation}')

    def tiles(self, rng: Generator, size: int) -> list[Window]:
        if rng.random() >= self.mosaic:
            return [(0, 0, size, size)]
        x, y = (round(size * share) for share in rng.uniform(0.3, 0.7, 2))
        return [(0, 0, x, y), (x, 0, size, y), (0, y, x, size), (x, y, size, size)]

    def warp(
        self, rng: Generator, scale: float, size: np.ndarray, centres: np.ndarray, tile: np.ndarray
    ) -> np.ndarray:
        """Draw the (2, 3) map from an image of ``size`` to a tile of size ``tile``, both (x, y).

        ``centres`` are those of the image's words.
        """
        shares, limits = zip(*self.rotation, strict=True)
        angle = math.radians(rng.uniform(-1, 1) * limits[draw_index(rng, shares)])
        stretch = math.sqrt(log_uniform(rng, 1 / self.stretch, self.stretch))
        factors = scale * np.array([stretch, 1 / stretch])
        cos, sin = math.cos(angle), math.sin(angle)
        linear = np.array([[cos, -sin], [sin, cos]]) * factors
        linear *= np.where(rng.random(2) < self.flip, -1, 1)

        # The centre stays where the tile shows as much of the image as it can.
        half = tile / factors / 2
        low, high = np.minimum(half, size - half), np.maximum(half, size - half)
        if len(centres) and rng.random() < self.on_word:
            word = centres[rng.integers(len(centres))]
            centre = (word + half * rng.uniform(-0.7, 0.7, 2)).clip(low, high)
        else:
            centre = rng.uniform(low, high)
        return np.column_stack([linear, tile / 2 - linear @ centre])

    def colour(self, rng: Generator) -> np.ndarray:
        """Draw the photometric distortion, as a (3, 4) affine map from BGR to RGB."""
        drawn = rng.uniform(-1, 1, 4) * (rng.random(4) < self.photometric)
        brightness, contrast, saturation, hue = drawn * (32, 0.5, 0.5, math.radians(36))
        turn = math.cos(hue) * np.eye(3) + (1 - math.cos(hue)) / 3 + math.sin(hue) * _TURN
        linear = (1 + contrast) * turn @ (_GREY + (1 + saturation) * (np.eye(3) - _GREY))
        # Contrast pivots on a dark grey, so that raising it rarely clips bright text away.
        shift = np.full(3, brightness - 64 * contrast)
        return np.column_stack([linear @ _BGR_TO_RGB, shift]).astype(np.float32)
