"""Text on a flat page. Each word is drawn once and then stamped, because a page has many."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from .chance import Colour
from .dots import bitmap, dotted
from .fonts import UNITS, FontBook, Use
from .labels import WordLabel, outline
from .lettering import fill
from .lines import Phrase, set_column
from .scripts import IDEOGRAPHIC_MARKS
from .shaping import Box, Run, enclose, make_up, rasterise, shape, space_width
from .wording import figure, stock

_VOCABULARY = 56
_SLIGHT = frozenset(':;.,-*=/')  # alone, data sets call these words only some of the time


@dataclass
class _Stamp:
    """A word's pixels, and its measures in pixels from the start of its baseline."""

    text: str
    mask: np.ndarray
    corner: tuple[int, int]
    ink: Box
    advance: int


_Row = list[tuple[int, _Stamp]]  # each word, after the pen's distance from the row's start


class Typeface:
    """One font at one size, which writes on BGRA pixels and returns the words' labels.

    Args:
        tracking: Ems between letters. By default, some faces are set tight.
        stretch: Scales widths.
        dots: Print with a dot matrix.
    """

    def __init__(
        self,
        rng: Random,
        book: FontBook,
        name: str,
        em: float,
        use: Use = 'body',
        tracking: float | None = None,
        stretch: float = 1,
        dots: bool = False,
    ):
        self.rng, self.em, self.stretch = rng, em, stretch
        self.script, self.font = book.pick(rng, name, use)
        self.cases: tuple[Callable[[str], str], ...] = (str,) * 7 + (str.capitalize,) * 2
        if use == 'notice' or rng.random() < (0.4 if use == 'mono' else 0.08):
            self.cases = (rng.choice((str.upper, str.capitalize)),)
        gap = space_width(self.font) * rng.uniform(0.9, 1.1 if use == 'mono' else 1.4)
        if tracking is None and use != 'hand' and rng.random() < 0.2:
            tracking, gap = rng.uniform(-0.05, 0), space_width(self.font) * rng.uniform(0.85, 1)
        if tracking is None and use in ('body', 'notice') and rng.random() < 0.3:
            gap = rng.uniform(0.14, 0.21)  # as in Garamond, and in justified lines
        if use == 'hand':
            gap = max(gap, 0.42)  # loops and tails reach into it
        self.tracking = 0 if self.script.joined else tracking or 0
        # A gap between words must stay wider than those between letters.
        gap += 1.5 * max(self.tracking, 0)
        # Screens put each glyph on whole pixels, and hinting moves it by up to half a pixel more.
        self.snaps = 10 < em < 22 and not self.script.joined and rng.random() < 0.55
        self.hinting = self.snaps * rng.uniform(0, 0.5)
        space = gap * em * stretch
        self.space = (max(space, 2.2) if self.snaps else math.ceil(space)) * self.script.spaced
        self.wobble = {'hand': 0.04, 'mono': rng.choice((0, 0, 0.012))}.get(use, 0)
        self.wobble *= not self.script.joined
        self.gain = rng.choice((1, rng.uniform(1, 1.7)))  # ink spreads
        self.cells = rng.randint(11, 15) * self.script.intricacy**2 if dots else 0  # to the em
        self._words: dict[int, str] = {}
        self._hints: dict[int, float] = {}
        self._stamps: dict[str, _Stamp | None] = {}

    def word(self) -> str:
        """Return a word of the face's small vocabulary, or nothing if the font fails."""
        rng = self.rng
        key = rng.randrange(_VOCABULARY)
        if key not in self._words:
            run = make_up(rng, self.script, self.font, rng.choice(self.cases), marks=0.13)
            text = run.text if run else ''
            if self.script.stacks and not self.script.spaced and rng.random() < 0.3:
                text += rng.choice(IDEOGRAPHIC_MARKS)
            elif self.script.latin and rng.random() < 0.1:
                text = rng.choice((figure(rng).split()[0], f'({text})', figure(rng, 'lone')))
            self._words[key] = text
        return self._words[key]

    def words(self, most: int, phrases: str = '') -> str:
        """Return up to this many words or, in Latin, mostly one of the stock phrases."""
        if phrases and self.script.latin and self.rng.random() < 0.75:
            text = stock(self.rng, phrases)
            return text.upper() if self.cases == (str.upper,) else text
        if not self.script.spaced:
            return self.word().rstrip(IDEOGRAPHIC_MARKS)[: 2 * most + 1]
        return ' '.join(self.word() for _ in range(self.rng.randint(1, most)))

    def _draw(self, run: Run, em: float, stretch: float) -> _Stamp:
        moves, inks = [], []
        phase = self.rng.uniform(-0.5, 0.5)
        for glyph, (x, y), own in zip(run.glyphs, run.origins, run.boxes, strict=True):
            left, top, right, bottom = own
            tall, drop = em, 0.0
            if self.wobble:
                tall *= 1 + self.rng.gauss(0, 1.5 * self.wobble)
                drop = self.rng.gauss(0, self.wobble) * em
            wide = em * stretch
            if self.snaps:
                hint = self._hints.setdefault(glyph, self.hinting * self.rng.uniform(-1, 1))
                shift = (round(x * wide + phase) + hint) / wide - x
                x, left, right = x + shift, left + shift, right + shift
            moves.append((wide / UNITS, 0, 0, -tall / UNITS, x * wide, y * tall + drop))
            inks.append((left * wide, top * tall + drop, right * wide, bottom * tall + drop))
        ink = enclose(inks)
        box = *map(math.floor, ink[:2]), *map(math.ceil, ink[2:])
        mask = cv2.convertScaleAbs(rasterise(self.font, run.glyphs, moves, box), alpha=self.gain)
        return _Stamp(run.text, mask, (box[0], box[1]), ink, round(run.advance * em * stretch))

    def _draw_dots(self, run: Run) -> _Stamp:
        coarse, pitch = self._draw(run, self.cells, 1), self.em / self.cells
        cells = bitmap(coarse.mask)
        x, y, columns, rows = cv2.boundingRect(cells)
        across = pitch * self.stretch
        size = math.ceil(columns * across), math.ceil(rows * pitch)
        discs = dotted(cells[y : y + rows, x : x + columns], 4, 0.6 + 0.3 * self.gain)
        mask = cv2.resize(discs, size, interpolation=cv2.INTER_AREA)
        x, y = round((x + coarse.corner[0]) * across), round((y + coarse.corner[1]) * pitch)
        ink = x, y, x + size[0], y + size[1]
        return _Stamp(run.text, mask, (x, y), ink, round(coarse.advance * across))

    def _stamp(self, text: str) -> _Stamp | None:
        if text not in self._stamps:
            self._stamps[text] = None
            if text and (run := shape(self.font, text, self.tracking)):
                run.advance -= max(self.tracking, 0) * self.script.spaced
                self._stamps[text] = (
                    self._draw_dots(run) if self.cells else self._draw(run, self.em, self.stretch)
                )
        return self._stamps[text]

    def repeat(self, mark: str, width: float) -> str:
        """Return as long a run of the mark as fits the width."""
        stamp = self._stamp(mark * 10)
        return mark * int(9.7 * width / max(stamp.advance, 10)) if stamp else ''

    def _extend(self, row: _Row, text: str, width: float) -> bool:
        """Add a word to the row, if the font has it and it fits."""
        space = int(self.space + self.rng.random())
        pen = row[-1][0] + row[-1][1].advance + space if row else 0
        stamp = self._stamp(text)
        if not stamp or pen + stamp.advance > width:
            return False
        row.append((pen, stamp))
        return True

    def _print(
        self, pixels: np.ndarray, rows: list[tuple[int, int, _Row]], colour: Colour
    ) -> list[WordLabel]:
        """Print rows, each after its left and baseline. A word that leaves the page is dropped."""
        height, width = pixels.shape[:2]
        patches, labels = [], []
        for left, baseline, row in rows:
            placed = []
            for pen, stamp in row:
                x, y = left + pen + stamp.corner[0], baseline + stamp.corner[1]
                right, bottom = x + stamp.mask.shape[1], y + stamp.mask.shape[0]
                if min(x, y, width - right, height - bottom) >= 0:
                    patches.append(((x, y, right, bottom), stamp.mask))
                    a, b, c, d = stamp.ink
                    ink = a + left + pen, b + baseline, c + left + pen, d + baseline
                    placed.append((stamp.text, ink))
            if placed and not self.script.spaced:
                placed = [(''.join(text for text, _ in placed), enclose(ink for _, ink in placed))]
            labels += [self._label(text, outline(ink, self.em)) for text, ink in placed]
        if patches:
            x0, y0, x1, y1 = map(int, enclose(box for box, _ in patches))
            mask = np.zeros((y1 - y0, x1 - x0), np.uint8)
            for (x, y, right, bottom), patch in patches:
                mask[y - y0 : bottom - y0, x - x0 : right - x0] |= patch
            fill(pixels[y0:y1, x0:x1], mask, colour)
        return labels

    def _label(self, text: str, polygon: np.ndarray) -> WordLabel:
        legible = self.em * min(1, 1.3 * self.stretch) / self.script.intricacy
        return WordLabel(polygon, text, legible, _SLIGHT.issuperset(text))

    def put(
        self,
        pixels: np.ndarray,
        text: str,
        span: tuple[float, float],
        baseline: float,
        colour: Colour,
        align: float = 0,
    ) -> list[WordLabel]:
        """Write the words that fit between two x's: on the left for 0, and on the right for 1."""
        row: _Row = []
        width = span[1] - span[0]
        for word in text.split():
            self._extend(row, word, width)
        slack = width - row[-1][0] - row[-1][1].advance if row else 0
        return self._print(pixels, [(round(span[0] + align * slack), round(baseline), row)], colour)

    def write(
        self, pixels: np.ndarray, box: Box, colour: Colour, leading: float = 1.3, words: int = 99
    ) -> list[WordLabel]:
        """Fill a box with lines of at most ``words``, and return labels for the words or lines."""
        em, left, top = self.em, int(box[0]), int(box[1])
        width, height = int(box[2]) - left, int(box[3]) - top
        if min(width, height) < em:
            return []
        rows, leading = [], leading + 0.3 * self.script.joined
        for number in range(int((height - em) / (leading * em)) + 1):
            row: _Row = []
            misses = 0
            while len(row) < words and misses < 2:
                misses += not self._extend(row, self.word(), width)
            if self.script.right_to_left:
                row = [(width - x - stamp.advance, stamp) for x, stamp in row]
            rows.append((left, top + round((number * leading + 0.82) * em), row))
        return self._print(pixels, rows, colour)

    def column(
        self, pixels: np.ndarray, x: float, span: tuple[float, float], colour: Colour
    ) -> list[WordLabel]:
        """Stack upright letters about ``x`` between two y's, under one label."""
        gap = 0.1 + max(self.tracking, 0)
        count = int((span[1] - span[0]) / (self.em * (0.95 + gap)))
        text = ''.join(self.word() for _ in range(count // 2 + 1))[:count]
        if not text or not (run := shape(self.font, text)):
            return []
        line = set_column(Phrase(self.script, self.font, [run], gap), self.em).move(x, span[0])
        left, top, right, bottom = box = [int(side) for side in line.box]
        if min(left, top, pixels.shape[1] - right, pixels.shape[0] - bottom) < 0:
            return []
        mask = rasterise(self.font, line.glyphs, line.transforms.tolist(), box)
        fill(pixels[top:bottom, left:right], mask, colour)
        return line.labels
