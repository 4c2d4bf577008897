"""The pictograms of public signs, which are not text and get no label."""

from collections.abc import Sequence
from functools import cache
from random import Random

import cv2
import numpy as np
import uharfbuzz as hb

from .clutter import icon
from .codes import matrix_code
from .fonts import UNITS, IconFont, dejavu_files, open_font
from .shaping import Run, rasterise, shape

# On a grid of 100: "o x y r" is a disc, "a x y r from to" an arc in degrees, "l" a line through
# points, and "p" a filled polygon.
_HEAD = 'o 50 12 10'
_CIGARETTE = (
    'p 4 54 76 54 76 68 4 68|p 81 54 86 54 86 68 81 68|p 91 54 96 54 96 68 91 68'
    '|l 85 44 82 34 68 30 64 20 70 10'
)
_HAZARD = 'p 42 8 58 8 54 66 46 66|o 50 84 9'
_FIGURES = (
    f'{_HEAD}|p 37 26 63 26 63 62 37 62|l 28 58 32 30 68 30 72 58|l 42 60 42 95|l 58 60 58 95',
    f'{_HEAD}|p 41 26 59 26 72 72 28 72|l 24 56 38 29 62 29 76 56|l 44 70 44 95|l 56 70 56 95',
    'o 58 12 10|p 46 26 62 30 54 60 40 56|l 22 46 32 30 56 30 68 46 84 46|l 46 56 64 70 62 94'
    '|l 46 56 36 76 14 82',
    'o 40 10 9|l 40 24 42 56 70 56 82 84 92 80|l 42 38 66 38|a 42 68 26 15 240',
    _CIGARETTE,
    _CIGARETTE,
    _HAZARD,
    'p 58 2 22 56 46 54 36 98 80 38 54 42 72 2',  # a bolt
    'p 50 2 62 34 72 24 84 62 70 92 34 94 16 66 28 34 38 46',  # a flame
    'p 14 38 70 38 64 76 20 76|a 72 52 13 270 460|l 8 88 80 88|l 32 10 32 26|l 52 10 52 26',
    'l 18 6 18 34 46 34 46 6|l 32 6 32 95|p 80 4 80 96 71 96 71 58 62 56 66 18',  # cutlery
    'o 50 82 8|a 50 82 26 225 315|a 50 82 46 225 315|a 50 82 66 225 315',  # wireless
    'l 8 22 92 22 92 78 8 78 8 22 50 56 92 22',  # an envelope
    'a 22 66 18 0 360|a 78 66 18 0 360|l 22 66 38 38 68 38 50 66 22 66|l 78 66 64 24 76 24',
    'l 30 6 70 6 70 94 30 94 30 6|o 50 82 5',  # a phone
    'l 16 22 84 22|l 40 10 60 10|l 24 24 30 92 70 92 76 24|l 50 40 50 76',  # a bin
    'l 4 14 18 14 30 66 82 66 92 28 22 28|o 36 84 8|o 76 84 8',  # a trolley
    'l 4 88 28 88 28 64 50 64 50 40 72 40 72 16 96 16',  # stairs
    'p 4 50 20 46 32 24 68 24 80 46 96 50 96 72 4 72|o 26 76 11|o 74 76 11',  # a car
    'l 90 50 12 50|l 44 16 10 50 44 84',
    'l 30 94 30 36 86 36|l 64 12 88 36 64 60',
)
# Ranges of Unicode's symbols that show things, and look like no letter.
_SYMBOLS = [
    chr(point)
    for first, last in (
        *((0x2600, 0x2606), (0x260E, 0x260F), (0x2614, 0x2615), (0x2618, 0x2623), (0x262E, 0x262F)),
        *((0x2638, 0x263C), (0x2654, 0x2668), (0x267B, 0x267F), (0x2690, 0x269C), (0x2701, 0x2704)),
        *((0x2706, 0x2712), (0x2729, 0x2730), (0x273E, 0x2746)),
    )
    for point in range(first, last + 1)
]
_SHIFT = 3  # OpenCV's fractional bits


def _trace(mask: np.ndarray, strokes: str, share: float, drop: float, weight: float) -> None:
    """Draw a figure at this share of the mask's side, ``drop`` of the side below its middle."""
    side = len(mask)
    unit = side * share / 100
    origin = side * ((1 - share) / 2 + np.array([0, drop]))
    thick = max(1, round(weight * unit))
    for stroke in strokes.split('|'):
        kind, numbers = stroke[0], np.array(stroke[1:].split(), float)
        if kind in 'oa':
            start, end = numbers[3:] if kind == 'a' else (0, 360)
            angles = np.radians(np.linspace(start, end, 32))
            points = numbers[:2] + numbers[2] * np.stack([np.cos(angles), np.sin(angles)], 1)
        else:
            points = numbers.reshape(-1, 2)
        fixed = [((points * unit + origin) * 2**_SHIFT).astype(np.int32)]
        if kind in 'op':
            cv2.fillPoly(mask, fixed, 255, cv2.LINE_AA, _SHIFT)
        else:
            cv2.polylines(mask, fixed, False, 255, thick, cv2.LINE_AA, _SHIFT)


@cache
def _symbols() -> tuple[hb.Font, list[Run]]:
    font = open_font(str(next(x for x in dejavu_files() if x.stem == 'DejaVuSans')), 0)
    return font, [run for text in _SYMBOLS if (run := shape(font, text))]


def _symbol(
    rng: Random, icons: Sequence[IconFont], side: int, share: float, drop: float
) -> np.ndarray:
    """Return a square mask with a symbol where ``_trace`` would put a figure."""
    font, runs = _symbols()
    run = rng.choice(runs)
    if icons and rng.random() < 0.85:
        path, characters = rng.choice(icons)
        if drawn := shape(open_font(path, 0), rng.choice(characters)):
            font, run = open_font(path, 0), drawn
    left, top, right, bottom = run.ink
    em = side * share / max(right - left, bottom - top)
    x, y = (side - (left + right) * em) / 2, side * (0.5 + drop) - (top + bottom) * em / 2
    move = em / UNITS, 0, 0, -em / UNITS, x, y
    return rasterise(font, run.glyphs, [move], (0, 0, side, side)).copy()


def pictogram(
    rng: Random, side: int, icons: Sequence[IconFont] = ()
) -> tuple[np.ndarray, np.ndarray]:
    """Return square masks of a figure and of its frame: a ban, a warning, a plate or nothing."""
    figure, frame = np.zeros((2, side, side), np.uint8)
    strokes, kind, weight = rng.choice(_FIGURES), rng.randrange(8), rng.uniform(6, 10)
    share, drop = 0.58, 0.0
    if kind < 2:
        strokes = _CIGARETTE if rng.random() < 0.3 else strokes
        _trace(frame, 'a 50 50 44 0 360' + '|l 19 19 81 81' * (rng.random() < 0.8), 1, 0, weight)
    elif kind == 2:
        strokes, share, drop = _HAZARD if rng.random() < 0.4 else strokes, 0.42, 0.1
        _trace(frame, 'l 50 8 95 88 5 88 50 8', 1, 0, 0.7 * weight)
    elif kind == 3:
        _trace(frame, rng.choice(('o 50 50 48', 'p 2 2 98 2 98 98 2 98')), 1, 0, 0)
    else:
        share = 0.92
    if rng.random() < (0.6 if kind > 3 else 0.25) + 0.25 * bool(icons):
        figure = _symbol(rng, icons, side, share, drop)
    else:
        _trace(figure, strokes, share, drop, weight)
    if rng.random() < 0.3:
        figure = cv2.flip(figure, 1)
    if kind == 3:
        return np.zeros_like(figure), cv2.subtract(frame, figure)
    return figure, frame


def emblem(rng: Random, side: int, icons: Sequence[IconFont] = ()) -> np.ndarray:
    """Return a square mask of an icon, a pictogram or, where there is room, a QR code."""
    kind = rng.random()
    if kind < 0.15 and side >= 28:
        return matrix_code(rng, side)
    return cv2.max(*pictogram(rng, side, icons)) if kind < 0.75 else icon(rng, side)
