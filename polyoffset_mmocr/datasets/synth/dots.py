"""Dot-matrix type, as impact printers and LED boards make it from any font."""

import cv2
import numpy as np


def bitmap(mask: np.ndarray) -> np.ndarray:
    """Light the cells that a word's coverage fills most, so that thin fonts keep their strokes."""
    return cv2.threshold(mask, 0.38 * int(mask.max()), 255, cv2.THRESH_BINARY)[1]


def dotted(cells: np.ndarray, pitch: int, fullness: float) -> np.ndarray:
    """Draw each cell as a disc of its brightness, ``fullness`` of the pitch across."""
    offsets = np.arange(pitch) - (pitch - 1) / 2
    disc = np.clip(fullness * pitch / 2 + 0.5 - np.hypot(offsets, offsets[:, None]), 0, 1)
    discs = cv2.repeat((disc * 255).astype(np.uint8), *cells.shape)
    return cv2.multiply(cells.repeat(pitch, 0).repeat(pitch, 1), discs, scale=1 / 255)
