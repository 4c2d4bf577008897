"""Draws what became of each word and detection."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from .overlaps import Sample

# BGR, after Okabe and Ito's palette for colour-blind readers.
COLOURS = {
    'hit': (115, 158, 0),
    'miss': (0, 94, 213),
    'false_hit': (167, 121, 204),
    'merge': (233, 180, 86),
    'split': (66, 228, 240),
    'loose': (255, 100, 110),
    'ignored': (140, 140, 140),
}
MISTAKES = ('miss', 'false_hit', 'merge', 'split', 'loose')
FONT = cv2.FONT_HERSHEY_SIMPLEX
LINE_HEIGHT = 30
SUFFIX = '.scored.jpg'


def tally(of_word: Sequence[str], of_detection: Sequence[str]) -> Counter[str]:
    """Count an image's mistakes by kind."""
    false_hits = [name for name in of_detection if name == 'false_hit']
    return Counter([name for name in of_word if name in MISTAKES] + false_hits)


def caption(width: int, text: str) -> np.ndarray:
    strip = np.full((LINE_HEIGHT, width, 3), 32, np.uint8)
    cv2.putText(strip, text, (8, 21), FONT, 0.55, (255, 255, 255), 1, cv2.LINE_AA)
    return strip


def legend(width: int) -> np.ndarray:
    strip = caption(width, 'shaded: true word   outlined: detection')
    for column, (name, colour) in enumerate(COLOURS.items()):
        x = width - 90 * (len(COLOURS) - column)
        cv2.rectangle(strip, (x, 9), (x + 12, 21), colour, cv2.FILLED)
        cv2.putText(strip, name.replace('_', ' '), (x + 17, 21), FONT, 0.5, colour, 1, cv2.LINE_AA)
    return strip


def draw_outcomes(
    image: np.ndarray, sample: Sample, outcomes: tuple[list[str], list[str]], side: int = 1280
) -> np.ndarray:
    """Shade the true words and outline the detections, on a canvas ``side`` wide."""
    scale = side / max(image.shape[:2])
    size = [max(round(length * scale), 1) for length in image.shape[1::-1]]
    picture = cv2.resize(
        image, size, interpolation=cv2.INTER_AREA if scale < 1 else cv2.INTER_LINEAR
    )

    def placed(polygons: Sequence[Any], names: list[str]) -> list[tuple[list[np.ndarray], str]]:
        return [
            ([np.rint(np.reshape(polygon, (-1, 2)) * scale).astype(np.int32)], name)
            for polygon, name in zip(polygons, names, strict=True)
            if name in COLOURS and len(polygon)
        ]

    # Grey and dim, so that the marks stand out from signs of their own colour.
    picture = cv2.cvtColor(cv2.cvtColor(picture, cv2.COLOR_BGR2GRAY) // 3 * 2, cv2.COLOR_GRAY2BGR)
    shaded = picture.copy()
    for points, name in placed(sample.truth, outcomes[0]):
        cv2.fillPoly(shaded, points, COLOURS[name], cv2.LINE_AA)
    picture = cv2.addWeighted(picture, 0.5, shaded, 0.5, 0)
    for points, name in placed(sample.polygons, outcomes[1]):
        thickness = 2 if name in MISTAKES else 1
        cv2.polylines(picture, points, True, COLOURS[name], thickness, cv2.LINE_AA)
    return np.pad(picture, [(0, 0), (0, side - size[0]), (0, 0)], constant_values=32)


def numbered_pictures(pictures: Iterable[tuple[str, np.ndarray]]) -> dict[str, bytes]:
    """Return the names and bytes of numbered pictures, each named after its image."""
    return {
        f'{rank:02}_{Path(image).stem}{SUFFIX}': cv2.imencode('.jpg', picture)[1].tobytes()
        for rank, (image, picture) in enumerate(pictures, 1)
    }
