"""Till receipts: narrow strips of thermal or impact print, with quantities and prices."""

from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .chance import Colour, any_colour, mix, noise
from .fonts import FontBook, Use
from .pictograms import emblem
from .sheets import TextSheet, stationery
from .typeset import Typeface
from .wording import DETAILS, FAREWELLS, HEADS, TOTALS, figure


class Receipt(TextSheet):
    """One strip of paper. It may begin anywhere in the receipt, as a crop of a long one does."""

    def __init__(
        self,
        rng: Random,
        book: FontBook,
        size: tuple[int, int],
        em: float,
        colours: tuple[Colour, Colour],
    ):
        super().__init__(rng, size, em, colours)
        name, use = book.pick_script(rng, latin=0.8), rng.choice(('mono', 'mono', 'body'))
        dots = em > 16 and rng.random() < 0.25
        stretch = rng.uniform(0.68 if use == 'mono' else 0.85, 1.05) if em > 13 else 1

        def face(scale: float, use: Use, stretch: float) -> Typeface:
            return Typeface(rng, book, name, em * scale, use, stretch=stretch, dots=dots)

        self.body = face(1, 'mono' if use == 'mono' else 'body', stretch)
        # Tills double a letter's height, its width, or both.
        scale, wide = rng.choice(((1, 1), (1.3, 1), (1.8, 0.55), (1, 1.7), (1.7, 1)))
        self.large = face(scale, 'mono' if use == 'mono' else 'notice', wide * max(stretch, 0.8))
        self.leading = rng.uniform(1.02, 1.5) + 0.3 * self.body.script.joined
        margin = rng.uniform(0.4, 1.5) * em
        self.span, self.y = (margin, size[0] - margin), rng.uniform(0.3, 2) * em
        self.currency = (
            rng.choice(('', '', '', '$', 'RM ', 'RM', '€', '$ ')) * self.body.script.latin
        )
        self.divider = rng.choice(('-', '-', '=', '*', '.', ''))

        parts = [self._header, self._details, self._items, self._totals, self._items, self._footer]
        part = rng.choice((0, 0, 1, 2))
        while self.y < size[1] - em:
            parts[part % len(parts)]()
            self._divide()
            part += 1
        if rng.random() < 0.5:
            self._fade()

    def _row(self, *cells: tuple[str, float, float, float], large: bool = False) -> None:
        """Print a line. A cell is its text, its two ends as shares of the width, and its side."""
        face, (left, right) = self.large if large else self.body, self.span
        baseline = self.y + 0.85 * face.em
        self.y += self.leading * face.em
        if baseline < self.size[1]:
            for text, start, end, align in cells:
                span = left + start * (right - left), left + end * (right - left)
                gap = 0.7 * face.em * face.stretch * (end < 1)
                self.put(face, text, (span[0], span[1] - gap), baseline, align)

    def _price(self) -> str:
        return self.currency + figure(self.rng, 'amount')

    def _divide(self) -> None:
        if self.rng.random() < 0.25:
            self.y += self.em * self.rng.random()
        elif self.divider:
            # A row of marks is a rule, so its label is dropped.
            marks = self.body.repeat(self.divider, self.span[1] - self.span[0])
            self.body.put(self.pixels, marks, self.span, self.y + 0.7 * self.em, self.ink, 0.5)
            self.y += self.em
        else:
            self.rule(self.span, self.y + 0.25 * self.em, self.rng.choice((0, 0.4)))
            self.y += 0.6 * self.em

    def _header(self) -> None:
        rng = self.rng
        if rng.random() < 0.25:
            side = int(rng.uniform(2, 4) * self.em)
            self.mark(emblem(rng, side), (self.size[0] - side) / 2, self.y)
            self.y += side + 0.4 * self.em
        self._row((self.large.words(3), 0, 1, 0.5), large=True)
        for _ in range(rng.randint(2, 5)):
            words = [self.body.words(3), figure(rng, 'code', 'count'), self.body.words(2)]
            self._row((' '.join(rng.sample(words, rng.randint(1, 3))), 0, 1, 0.5))

    def _details(self) -> None:
        rng, body = self.rng, self.body
        colon, style = rng.choice((':', ' :', '')), rng.randrange(3)

        def detail() -> tuple[str, str]:
            return body.words(1, DETAILS), figure(rng, 'date', 'time', 'code', 'count')

        for _ in range(rng.randint(2, 4)):
            (key, value), (other, second) = detail(), detail()
            if style == 0:
                self._row((key, 0, 0.38, 0), (f'{colon} {value}', 0.38, 1, 0))
            elif style == 1:
                self._row((f'{key}{colon} {value}', 0, 0.6, 0), (f'{other} {second}', 0.6, 1, 1))
            else:
                self._row((f'{key}{colon} {value} {second}', 0, 1, 0))

    def _items(self) -> None:
        rng, body = self.rng, self.body
        style, tax = rng.randrange(4), rng.choice(('', '', ' S', ' SR', ' T', ' A'))
        times = rng.choice(('x', 'X', '@'))
        if rng.random() < 0.5:
            self._row(*((body.words(1, HEADS), i / 4, (i + 1) / 4, i > 0) for i in range(4)))
        for _ in range(rng.randint(2, 9)):
            name, price = body.words(4), (self._price() + tax, 0.7, 1, 1)
            count, each = rng.choice(('1', figure(rng, 'count'))), figure(rng, 'amount')
            if style == 0:
                self._row((count, 0, 0.14, 0.5), (name, 0.14, 0.7, 0), price)
            elif style == 1:
                self._row((name, 0, 0.52, 0), (count, 0.52, 0.7, 1), price)
            else:
                self._row((name, 0, 1, 0))
                if style == 2:
                    self._row((f'{count} {times} {each}', 0.05, 0.7, 0.7), price)
                else:
                    code = figure(rng, 'code'), 0, 0.32, 0
                    self._row(code, (count, 0.32, 0.46, 1), (each, 0.46, 0.7, 1), price)

    def _totals(self) -> None:
        rng = self.rng
        align, colon = rng.choice((0, 1)), rng.choice(('', ':', ' :'))
        for _ in range(rng.randint(2, 6)):
            key = self.body.words(2, TOTALS) + colon
            self._row((key, 0, 0.62, align), (self._price(), 0.62, 1, 1), large=rng.random() < 0.2)

    def _footer(self) -> None:
        for _ in range(self.rng.randint(1, 3)):
            self._row((self.body.words(5, FAREWELLS), 0, 1, 0.5))
        if self.rng.random() < 0.6:
            top = self.y + self.em / 2
            bottom = min(top + self.rng.uniform(3, 7) * self.em, self.size[1])
            self.y = self.code(self.body, (self.span[0], top, self.span[1], bottom))

    def _fade(self) -> None:
        """Pale the print in patches, and in streaks where the head has dead dots."""
        rng, (width, height) = self.rng, self.size
        patches = noise(rng, width, height, rng.choice((2, 3, 60, 150)))
        loss = cv2.convertScaleAbs(patches, alpha=rng.uniform(0.3, 0.8))
        for _ in range(rng.choice((0, 2, 8))):
            loss[:, rng.randrange(width)] = 220
        self.mark(loss, 0, 0, self.paper)


def lay_receipts(rng: Random, book: FontBook, size: tuple[int, int]) -> TextSheet:
    """Return as many receipts as fit side by side, on a scanner's lid or a table."""
    width, height = size
    em = min(log_uniform(rng, 12, 36), max(width / 17, 11))
    lid = mix((255, 255, 255), any_colour(rng), rng.choice((0.05, 0.1, 0.2, 1)))
    sheet = TextSheet(rng, size, em, stationery(rng))
    sheet.panel((0, 0, *size), lid)
    across = min(int(em * rng.uniform(18, 27)), width)
    count = width // across
    for slot in range(count):
        x = slot * (width // count) + rng.randint(0, width // count - across)
        receipt = Receipt(rng, book, (across, height), em, (sheet.paper, sheet.ink))
        sheet.pixels[:, x : x + across] = receipt.pixels
        for label in receipt.labels:
            label.polygon += np.array([x, 0])
        sheet.labels += receipt.labels
    return sheet
