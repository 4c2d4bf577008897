"""Shapes that are not text and get no label: icons, and rows of marks with the rhythm of text."""

import math
from random import Random

import cv2
import numpy as np

from .codes import bar_code

_ARROW = np.array(
    [(-1, -0.25), (0.1, -0.25), (0.1, -0.8), (1, 0), (0.1, 0.8), (0.1, 0.25), (-1, 0.25)]
)


def icon(rng: Random, side: int) -> np.ndarray:
    """Return a square mask of an arrow, a star, a flower, a blob or a flourish."""
    mask, kind = np.zeros((side, side), np.uint8), rng.randrange(5)
    if kind == 0:
        turn = rng.randrange(8) * math.pi / 4
        points = (_ARROW @ (1, 1j)) * np.exp(1j * turn)
    else:
        lobes = rng.randint(3, 8)
        angles = np.linspace(0, math.tau, lobes * 2 if kind == 1 else 48, endpoint=False)
        depth = rng.uniform(0.05, 0.35)
        radii = 1 - depth + depth * np.cos(angles * lobes)
        if kind == 3:
            radii *= 0.8 + 0.2 * np.sin(angles * rng.randint(1, 3) + rng.uniform(0, 6))
        elif kind == 4:
            radii, angles = angles / math.tau, angles * rng.uniform(1.8, 3)
        points = radii * np.exp(1j * angles)
    corners = ((np.stack([points.real, points.imag], 1) * 0.45 + 0.5) * side).astype(np.int32)
    if kind == 4:
        return cv2.polylines(mask, [corners], False, 255, max(1, side // 14), cv2.LINE_AA)
    cv2.fillPoly(mask, [corners], 255, cv2.LINE_AA)
    if kind and rng.random() < 0.4:
        cv2.circle(mask, (side // 2, side // 2), side // 8, 0, -1, cv2.LINE_AA)
    return mask


def pattern(rng: Random, height: int, widest: int) -> np.ndarray:
    """Return a mask of railings, a bar code, windows, a zigzag or a row of icons."""
    kind, width = rng.randrange(5), min(int(height * rng.uniform(2, 9)), widest)
    mask, stroke = (
        np.zeros((height, width), np.uint8),
        max(1, int(height * rng.uniform(0.04, 0.18))),
    )
    pitch = max(stroke + 2, int(height * rng.uniform(0.25, 0.9)))
    if kind == 0:
        mask[:, np.arange(width) % pitch < stroke] = 255
        for row in rng.sample((0, height // 4, height // 2, height - stroke), rng.randint(1, 2)):
            mask[row : row + stroke] = 255
    elif kind == 1:
        mask = bar_code(rng, width, height)
    elif kind == 2:
        panes = np.arange(height) % (height // rng.randint(1, 3) + 1) >= stroke
        mask[np.ix_(panes, np.arange(width) % pitch >= stroke)] = 255
    elif kind == 3:
        points = [
            (x, height * (0.1 + 0.8 * (x // pitch % 2))) for x in range(0, width + pitch, pitch)
        ]
        cv2.polylines(mask, [np.array(points, np.int32)], False, 255, stroke, cv2.LINE_AA)
    else:
        same, first = rng.random() < 0.5, icon(rng, height)
        count = max(1, width // height)
        mask = np.hstack([first if same else icon(rng, height) for _ in range(count)])
    return mask
