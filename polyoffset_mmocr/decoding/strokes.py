"""Tells a tall upright mark, such as a lone "1", from a word on its side, by its pixels."""

from collections.abc import Sequence

import cv2
import numpy as np

from ..geometry.centerline import straighten
from ..geometry.word_frames import WordFrames

STEEP = 0.85  # the sine of a mark's direction
ASPECTS = 1.67, 9
MOST_MARKS = 40  # with more, the page itself lies on its side
WIDTH = 20  # pixels across a mark
UPRIGHT_SHARE = 0.85  # of the contrast, which is that between neighbours across the mark


def stand_upright(polygons: Sequence[np.ndarray], image: np.ndarray) -> np.ndarray:
    """Mark the tall (m, 2) polygons whose strokes run along them. A word's run across it."""
    frames = WordFrames.around(polygons)
    aspect = frames.length / frames.height
    marks = (np.abs(frames.direction.imag) > STEEP) & (ASPECTS[0] < aspect) & (aspect < ASPECTS[1])
    if marks.sum() > MOST_MARKS:
        return np.zeros_like(marks)
    for index in np.flatnonzero(marks):
        crop = straighten(image, polygons[index], angle=90)
        length = round(WIDTH * aspect[index] / 4)
        pixels = cv2.resize(crop, (4 * length, WIDTH), interpolation=cv2.INTER_AREA)
        middle = pixels[2:-2, length:-length].astype(np.float32)  # with no serifs, and no frame
        across, along = (np.square(np.diff(middle, axis=axis)).mean() for axis in (0, 1))
        marks[index] = across > UPRIGHT_SHARE * (across + along + 1)
    return marks
