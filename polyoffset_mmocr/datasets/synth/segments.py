"""Readings in seven-segment digits."""

from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from .labels import WordLabel, outline

# The bars that each character lights: a is the top, b to f follow clockwise, g is the middle.
_DIGITS = 'abcdef', 'bc', 'abdeg', 'abcdg', 'bcfg', 'acdfg', 'acdefg', 'abc', 'abcdefg', 'abcdfg'
_LIT = {str(digit): bars for digit, bars in enumerate(_DIGITS)} | {'-': 'g', ' ': ''}
# Each bar's ends, in digit widths and half heights.
_BARS = dict(
    a=((0, 0), (1, 0)),
    b=((1, 0), (1, 1)),
    c=((1, 1), (1, 2)),
    d=((0, 2), (1, 2)),
    e=((0, 1), (0, 2)),
    f=((0, 0), (0, 1)),
    g=((0, 1), (1, 1)),
)
_CAPITALS = 0.72  # the height of digits in ems


@dataclass
class Reading:
    """Masks of the lit bars and of all of them, and one label round the lit ones."""

    lit: np.ndarray
    ghost: np.ndarray
    label: WordLabel


def _bar(
    start: np.ndarray, end: np.ndarray, thick: float, joint: float, point: float
) -> np.ndarray:
    """Return a hexagon, which is a rectangle where ``point`` is 0."""
    along = (end - start) / np.hypot(*(end - start))
    inset = joint + (1 - point) * thick / 2
    start, end = start + along * inset, end - along * inset
    side, tip = along[::-1] * thick / 2, along * point * thick / 2
    return np.array(
        [start, start + tip + side, end - tip + side, end, end - tip - side, start + tip - side]
    )


def set_reading(rng: Random, text: str, height: float) -> Reading:
    """Draw digits, ``-``, ``.`` and ``:``. A leading space is a digit that is not lit."""
    thick = height * rng.uniform(0.06, 0.15)
    cell = np.array([max(height * rng.uniform(0.33, 0.52), 3.2 * thick), (height - thick) / 2])
    gap = thick + height * rng.uniform(0.1, 0.24)
    joint, point = height * rng.uniform(0.003, 0.025), rng.choice((1, 1, 1, 0.6, 0))
    slant, roomy = rng.choice((0, rng.uniform(0.05, 0.2))), rng.random() < 0.4
    square = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) * thick / 2
    lit: list[np.ndarray] = []
    unlit: list[np.ndarray] = []
    x = 0.0
    for character in text:
        if character in _LIT:
            for name, ends in _BARS.items():
                start, end = np.array(ends) * cell + (x, 0)
                bar = _bar(start, end, thick, joint, point)
                (lit if name in _LIT[character] else unlit).append(bar)
            x += cell[0] + gap
        else:
            room = max(2.3 * thick - gap, gap * (roomy or character == ':') * 0.6)
            rows = (0.55, 1.45) if character == ':' else (2,)
            lit += [square + (x + (room - gap) / 2, row * cell[1]) for row in rows]
            x += room

    points, em = np.concatenate(lit), height / _CAPITALS
    polygon = outline((*points.min(0), *points.max(0)), em)
    lean, pad = np.array([[1, 0], [-slant, 1]]), thick / 2 + 0.07 * em + 2
    shift = pad + slant * (height + pad), pad
    size = int(height - thick + 2 * pad) + 1, int(x - gap + shift[0] + pad * (1 + slant)) + 1
    masks = np.zeros((2, *size), np.uint8)
    for mask, shapes in zip(masks, (lit, lit + unlit), strict=True):
        for shape in shapes:
            corners = np.rint((shape @ lean + shift - 0.5) * 16).astype(np.int32)
            cv2.fillConvexPoly(mask, corners, 255, cv2.LINE_AA, 4)
    return Reading(masks[0], masks[1], WordLabel(polygon @ lean + shift, text.strip(), em))
