"""A wall of plain tiles, where nothing but its own shape tells a character from a pictogram."""

import string
from collections.abc import Iterator
from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .chance import Colour, any_colour, contrasting
from .fonts import FontBook, Use
from .pictograms import pictogram
from .shaping import Box
from .sheets import TextSheet, stationery
from .typeset import Typeface

# In many fonts an I is a plain bar, which is no text when it is alone.
_LATIN = 4 * string.digits + string.ascii_uppercase.replace('I', '') + 'abdefgkmprs'
_USES: tuple[Use, ...] = 'notice', 'notice', 'body', 'mono', 'display'
_ODDS = dict(character=10, word=2, pictogram=9, nothing=1)


def _colours(rng: Random) -> tuple[Colour, Colour]:
    paper = any_colour(rng)
    return stationery(rng) if rng.random() < 0.4 else (paper, contrasting(rng, paper, 90))


def _parts(rng: Random, box: Box, largest: float) -> Iterator[Box]:
    left, top, right, bottom = box
    share = rng.uniform(0.35, 0.65)
    if max(right - left, bottom - top) <= largest * rng.uniform(0.8, 1.3):
        yield box
    elif right - left > bottom - top:
        x = left + share * (right - left)
        for half in (left, top, x, bottom), (x, top, right, bottom):
            yield from _parts(rng, half, largest)
    else:
        y = top + share * (bottom - top)
        for half in (left, top, right, y), (left, y, right, bottom):
            yield from _parts(rng, half, largest)


def _roundel(side: int, is_solid: bool) -> np.ndarray:
    mask, middle = np.zeros((side, side), np.uint8), (side // 2, side // 2)
    stroke = -1 if is_solid else 1 + side // 16
    return cv2.circle(mask, middle, int(0.46 * side), 255, stroke, cv2.LINE_AA)


def lay_tiles(rng: Random, book: FontBook, size: tuple[int, int]) -> TextSheet:
    """Return tiles with one thing on each, which may all have the same colours."""
    largest = min(log_uniform(rng, 130, 300), 0.7 * min(size))
    sheet, is_even = TextSheet(rng, size, largest / 4, _colours(rng)), rng.random() < 0.45
    for box in _parts(rng, (0, 0, *size), largest):
        paper, ink = (sheet.paper, sheet.ink) if is_even else _colours(rng)
        sheet.panel(box, paper)
        left, top, right, bottom = box
        side = int(min(right - left, bottom - top) * rng.uniform(0.35, 0.6 if is_even else 0.8))
        x, y = (left + right - side) / 2, (top + bottom - side) / 2
        (kind,) = rng.choices(list(_ODDS), list(_ODDS.values()))
        if kind == 'pictogram':
            sheet.mark(cv2.max(*pictogram(rng, side, book.icons)), x, y, ink)
        elif kind != 'nothing':
            em = side * (1.1 if kind == 'character' else 0.45)
            if kind == 'character' and rng.random() < 0.25:  # as pictograms are framed too
                is_solid, em = rng.random() < 0.5, 0.65 * em
                sheet.mark(_roundel(side, is_solid), x, y, ink)
                ink = paper if is_solid else ink
            use = rng.choice(_USES)
            face = Typeface(rng, book, book.pick_script(rng), em, use)
            text = face.word()
            if kind == 'character' and face.script.stacks:
                text = rng.choice(_LATIN) if face.script.latin else text[:1]
            span = left + 0.3 * em, right - 0.3 * em
            sheet.put(face, text, span, y + side / 2 + 0.35 * em, 0.5, ink)
    return sheet
