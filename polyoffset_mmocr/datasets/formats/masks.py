"""Turns the masks that a brush paints into polygons."""

from collections.abc import Sequence

import cv2
import numpy as np

from ...files.images import MAX_PIXELS


def unpack_runs(text: str) -> list[int]:
    """Return the lengths in COCO's compressed ``counts``, whose characters hold five bits each."""
    runs: list[int] = []
    value = shift = 0
    for code in (ord(character) - 48 for character in text):
        value, shift = value | (code & 31) << shift, shift + 5
        if not code & 32:
            value -= (1 << shift) if code & 16 else 0
            runs.append(value + (runs[-2] if len(runs) > 2 else 0))
            value = shift = 0
    return runs


def from_runs(runs: Sequence[int], rows: int, columns: int) -> np.ndarray:
    """Return the mask whose rows hold runs of these lengths, unpainted and painted in turn."""
    if not sum(runs) == rows * columns <= MAX_PIXELS:
        raise ValueError(f'the runs of the mask cover {sum(runs)} pixels, not {rows * columns}')
    return np.repeat(np.arange(len(runs)) % 2 == 1, runs).reshape(rows, columns)


def mask_outline(mask: np.ndarray, left: float = 0, top: float = 0) -> list[float]:
    """Return one polygon around a mask. Strokes that do not touch get their convex hull."""
    # Contours run through the centres of pixels, so mark each painted pixel's four corners.
    padded = np.pad(mask > 0, 1)
    corners = padded[1:, 1:] | padded[1:, :-1] | padded[:-1, 1:] | padded[:-1, :-1]
    parts, _ = cv2.findContours(
        corners.astype(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE
    )
    if not parts:
        raise ValueError('the mask is empty')
    contour = parts[0] if len(parts) == 1 else cv2.convexHull(np.vstack(parts))
    simpler = cv2.approxPolyDP(contour, 1, True)
    return ((simpler if len(simpler) > 3 else contour) + [left, top]).ravel().tolist()
