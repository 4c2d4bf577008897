"""Which channel of the head's output holds which map."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

ALPHAS = (0.9, 0.75, 0.6)
STRIDE = 2  # input pixels to a map pixel
LAYOUT_SETTINGS = ('alphas', 'border', 'log_offset', 'outward')


class MapLayout:
    """Text logits, then border logits, then offsets: one channel of each for every α.

    Args:
        alphas: The levels. Below 1 a word is offset inward.
        border: Whether there are border maps.
        log_offset: Whether offsets are log(A/L). The paper's are the distance d in pixels.
        outward: Whether a level above 1 is offset outward. Inward, it vanishes for long words.
    """

    def __init__(
        self,
        alphas: Sequence[float] = ALPHAS,
        border: bool = True,
        log_offset: bool = True,
        outward: bool = True,
    ) -> None:
        if not alphas or any(alpha <= 0 or alpha == 1 for alpha in alphas):
            raise ValueError(f'alphas must be above 0 and differ from 1, got {alphas}')
        self.alphas, self.border, self.log_offset = tuple(alphas), border, log_offset
        self.outward, self.levels = outward, len(alphas)
        self.channels = self.levels * (3 if border else 2)
        self.directions = tuple(1 if outward and alpha > 1 else -1 for alpha in alphas)
        self.shallowest = self.alphas.index(min(alphas))

    def log_ratio(self, offsets: np.ndarray, level: int) -> np.ndarray:
        """Return log(A/L) from a level's offsets."""
        return offsets if self.log_offset else np.log(offsets.clip(1e-3) / self.alphas[level])

    def enlarged(self, offsets: np.ndarray, zoom: float) -> np.ndarray:
        """Return the offsets of the same words in an image ``zoom`` times as large."""
        return offsets + math.log(zoom) if self.log_offset else offsets * zoom

    def split(self, maps: Any, axis: int = 1) -> tuple[Any, Any, Any]:
        """Return views of the text, border (or None) and offset maps of a tensor or array."""
        parts = [
            maps[(slice(None),) * axis + (slice(start, start + self.levels),)]
            for start in range(0, self.channels, self.levels)
        ]
        return parts[0], parts[1] if self.border else None, parts[-1]


def map_shape(shape: Sequence[int]) -> tuple[int, int]:
    """Return the height and width of the maps of an input of this height and width."""
    return -(-shape[0] // STRIDE), -(-shape[1] // STRIDE)


def offset_distance(alpha: Any, ratio: Any) -> Any:
    """Equation 1: d = α·A/L, where ``ratio`` is A/L, a word's area over its perimeter."""
    return alpha * ratio
