"""Turns text into positioned glyphs, and glyphs into pixels, with HarfBuzz."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from random import Random

import numpy as np
import uharfbuzz as hb

from .fonts import UNITS
from .scripts import Script

Box = tuple[float, float, float, float]  # left, top, right, bottom


@dataclass
class Run:
    """A shaped word, in ems from the start of its baseline."""

    text: str
    glyphs: list[int]
    origins: list[tuple[float, float]]
    boxes: list[Box]
    advance: float

    @property
    def ink(self) -> Box:
        return enclose(self.boxes)


def enclose(boxes: Iterable[Box]) -> Box:
    lefts, tops, rights, bottoms = zip(*boxes, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


@lru_cache(maxsize=1 << 16)
def _ink(font: hb.Font, glyph: int) -> Box | None:
    extents = font.get_glyph_extents(glyph)
    if not (extents and extents.width and extents.height):
        return None
    left, top = extents.x_bearing / UNITS, -extents.y_bearing / UNITS
    return left, top, left + extents.width / UNITS, top - extents.height / UNITS


def shape(font: hb.Font, text: str, tracking: float = 0, vertical: bool = False) -> Run | None:
    """Shape a word with ``tracking`` ems between letters. Return None if a glyph is missing."""
    buffer = hb.Buffer()
    buffer.add_str(text)
    buffer.guess_segment_properties()
    if vertical:
        buffer.direction = 'ttb'
    hb.shape(font, buffer, {'liga': False} if tracking else None)
    glyphs, origins, boxes = [], [], []
    pen, inked = 0.0, set()
    infos = buffer.glyph_infos
    for info, position in zip(infos, buffer.glyph_positions, strict=True):
        if not info.codepoint:
            return None
        if box := _ink(font, info.codepoint):
            x, y = pen + position.x_offset / UNITS, -position.y_offset / UNITS
            glyphs.append(info.codepoint)
            origins.append((x, y))
            boxes.append((x + box[0], y + box[1], x + box[2], y + box[3]))
            inked.add(info.cluster)
        pen += position.x_advance / UNITS + tracking
    # Some fonts claim letters and leave them blank.
    if inked != {info.cluster for info in infos}:
        return None
    return Run(text, glyphs, origins, boxes, pen)


def make_up(
    rng: Random,
    script: Script,
    font: hb.Font,
    case: Callable[[str], str] = str,
    tracking: float = 0,
    vertical: bool = False,
    marks: float = 0.04,
) -> Run | None:
    """Shape a random word that the font can write. ``marks`` is the share with punctuation."""
    for _ in range(6):
        text = case(script.word(rng))
        if script.spaced and not script.joined and not vertical and rng.random() < marks:
            text += rng.choice(',,,...:!?')
        if run := shape(font, text, tracking, vertical):
            return run
    return None


def space_width(font: hb.Font) -> float:
    """Return the width of a space in ems, within what keeps words apart and on one line."""
    return min(max(font.get_glyph_h_advance(font.get_nominal_glyph(32) or 0) / UNITS, 0.24), 0.6)


def rasterise(
    font: hb.Font, glyphs: Sequence[int], transforms: Iterable[Sequence[float]], box: Sequence[int]
) -> np.ndarray:
    """Return the coverage, 0 to 255, of a box of pixels.

    Each transform is (xx, yx, xy, yy, dx, dy), from a glyph's own units, with y up, to pixels.
    """
    left, top, right, bottom = box
    draw = hb.RasterDraw()
    draw.extents = hb.RasterExtents(left, top, right - left, bottom - top, 0)
    for glyph, transform in zip(glyphs, transforms, strict=True):
        draw.transform = tuple(transform)
        draw.draw_glyph(font, glyph)
    image = draw.render()
    return np.frombuffer(image.buffer, np.uint8).reshape(bottom - top, -1)[:, : right - left]
