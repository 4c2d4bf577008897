"""Masks with the look of QR codes and bar codes. They encode nothing, and get no label."""

from random import Random

import cv2
import numpy as np

from .chance import noise


def matrix_code(rng: Random, side: int) -> np.ndarray:
    """Return a square mask of a QR code or, less often, a Data Matrix."""
    count = 21 + 4 * rng.randint(0, min(7, side // 30))
    cells = noise(rng, count, count) > 128
    if rng.random() < 0.8:
        rings = np.abs(np.mgrid[-4:5, -4:5]).max(0)
        finder = (rings != 2) & (rings != 4)
        cells[:8, :8], cells[:8, -8:] = finder[1:, 1:], finder[1:, :-1]
        cells[-8:, :8] = finder[:-1, 1:]
        if count > 21:
            cells[-9:-4, -9:-4] = rings[2:7, 2:7] != 1
    else:
        cells[0] = cells[:, -1] = np.arange(count) % 2 == 0
        cells[:, 0] = cells[-1] = True
    return cv2.resize(cells.astype(np.uint8) * 255, (side, side), interpolation=cv2.INTER_AREA)


def bar_code(rng: Random, width: int, height: int) -> np.ndarray:
    count = 4 + int(min(width / 6, 40) * rng.uniform(0.4, 1))
    widths = rng.choices((1, 1, 1, 2, 2, 3, 4), k=2 * count + 1)
    bars = np.resize(np.array([255, 0], np.uint8), len(widths)).repeat(widths)
    return cv2.resize(bars[None], (width, 1), interpolation=cv2.INTER_AREA).repeat(height, 0)
