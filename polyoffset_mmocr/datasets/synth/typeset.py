"""Running text on a flat page, stamped from a small vocabulary because a page has many words."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from .chance import Colour
from .fonts import UNITS, FontBook
from .labels import WordLabel, outline
from .lettering import fill
from .shaping import Box, enclose, make_up, rasterise, space_width

_VOCABULARY = 56


@dataclass
class _Stamp:
    """A word's pixels, and its measures in pixels from the start of its baseline."""

    text: str
    mask: np.ndarray
    corner: tuple[int, int]
    ink: Box
    advance: int


class Typeface:
    """One font at one size, which writes made-up text on BGRA pixels and adds its labels."""

    def __init__(self, rng: Random, book: FontBook, name: str, em: float, body: bool = True):
        self.rng, self.em = rng, em
        self.script, self.font = book.pick(rng, name, 'body' if body else 'notice')
        self.cases = (
            (str,) * 7 + (str.capitalize,) * 2
            if body
            else (rng.choice((str.upper, str.capitalize)),)
        )
        if body and rng.random() < 0.08:
            self.cases = (str.upper,)
        self.space = (
            math.ceil(space_width(self.font) * rng.uniform(0.9, 1.4) * em) * self.script.spaced
        )
        self._stamps: dict[int, _Stamp | None] = {}

    def _stamp(self) -> _Stamp | None:
        key = self.rng.randrange(_VOCABULARY)
        if key not in self._stamps:
            self._stamps[key] = None
            if run := make_up(
                self.rng, self.script, self.font, self.rng.choice(self.cases), marks=0.13
            ):
                em, (left, top, right, bottom) = self.em, run.ink
                ink = left * em, top * em, right * em, bottom * em
                box = *map(math.floor, ink[:2]), *map(math.ceil, ink[2:])
                moves = [(em / UNITS, 0, 0, -em / UNITS, x * em, y * em) for x, y in run.origins]
                mask = rasterise(self.font, run.glyphs, moves, box)
                self._stamps[key] = _Stamp(
                    run.text, mask, (box[0], box[1]), ink, round(run.advance * em)
                )
        return self._stamps[key]

    def _line(self, width: float, words: int) -> list[tuple[int, _Stamp]]:
        line: list[tuple[int, _Stamp]] = []
        pen = misses = 0
        while len(line) < words and misses < 2:
            stamp = self._stamp()
            if stamp and pen + stamp.advance <= width:
                line.append((pen, stamp))
                pen += stamp.advance + self.space
            else:
                misses += 1
        if self.script.right_to_left:
            return [(int(width) - x - stamp.advance, stamp) for x, stamp in line]
        return line

    def write(
        self, pixels: np.ndarray, box: Box, colour: Colour, leading: float = 1.3, words: int = 99
    ) -> list[WordLabel]:
        """Fill a box with lines of at most ``words``, and return labels for the words or lines."""
        em, reach = self.em, math.ceil(self.em)
        left, top = int(box[0]), int(box[1])
        width, height = int(box[2]) - left, int(box[3]) - top
        if min(width, height) < em:
            return []
        # Marks and tails may reach beyond the box.
        x0, y0 = max(left - reach, 0), max(top - reach, 0)
        window = pixels[y0 : top + height + reach, x0 : left + width + reach]
        mask, labels = np.zeros(window.shape[:2], np.uint8), []
        leading += 0.3 * self.script.joined
        for row in range(int((height - em) / (leading * em)) + 1):
            baseline, placed = top + round((row * leading + 0.82) * em), []
            for pen, stamp in self._line(width, words):
                x, y = left + pen + stamp.corner[0] - x0, baseline + stamp.corner[1] - y0
                target = mask[y : y + stamp.mask.shape[0], x : x + stamp.mask.shape[1]]
                if min(x, y) >= 0 and target.shape == stamp.mask.shape:
                    target |= stamp.mask
                    a, b, c, d = stamp.ink
                    ink = a + left + pen, b + baseline, c + left + pen, d + baseline
                    placed.append((stamp.text, ink))
            if placed and not self.script.spaced:
                placed = [(''.join(text for text, _ in placed), enclose(ink for _, ink in placed))]
            labels += [
                WordLabel(outline(ink, em), text, em / self.script.intricacy)
                for text, ink in placed
            ]
        if labels:
            fill(window, mask, colour)
        return labels
