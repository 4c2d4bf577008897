"""Office forms: printed labels, rules and boxes, with typed and handwritten entries."""

from random import Random

import cv2
import numpy as np

from ..augment import log_uniform
from .chance import Colour, mix
from .fonts import FontBook
from .labels import WordLabel, outline
from .pictograms import emblem
from .scripts import spell
from .shaping import Box
from .sheets import TextSheet, stationery
from .tables import draw_table
from .typeset import Typeface
from .wording import CHOICES, FIELDS, figure

_PENS = ((130, 40, 20), (160, 70, 30), (30, 30, 30), (40, 30, 150))


class Form(TextSheet):
    """A letterhead, then rows of fields, boxes, choices, typed paragraphs and tables."""

    def __init__(self, rng: Random, book: FontBook, size: tuple[int, int]):
        em = min(log_uniform(rng, 10.5, 24), max(min(size) / 12, 10.5))
        super().__init__(rng, size, em, stationery(rng))
        name = book.pick_script(rng, latin=0.7)
        self.printed = Typeface(rng, book, name, em, rng.choice(('body', 'notice', 'mono')))
        self.title = Typeface(rng, book, name, em * rng.uniform(1.1, 1.9), 'notice')
        self.typed = Typeface(rng, book, name, em * rng.uniform(1, 1.15), 'mono')
        self.hand = Typeface(rng, book, name, em * rng.uniform(1.25, 1.7), 'hand')
        self.pen: Colour = mix(rng.choice(_PENS), self.ink, rng.random())
        self.by_hand = rng.choice((0, 0.1, 0.5, 1))
        self.pitch = rng.uniform(2.1 if self.by_hand else 1.3, 2.8) * em
        self.colon = rng.choice((':', ':', '')) * self.printed.script.latin

        width, height = size
        margin = min(rng.uniform(1, 6) * em, width / 8)
        parts = self._fields, self._boxes, self._choices, self._remarks, self._table, self._heading
        odds = [chance * rng.uniform(0.2, 1) for chance in (6, 2.5, 2, 2, 1.2, 1.5)]
        y = self._heading((margin, rng.uniform(0.5, 3) * em, width - margin, height))
        while y < height - self.pitch - em:
            box = margin, y, width - margin, height - em / 2
            y = rng.choices(parts, odds)[0](box) + rng.uniform(0.5, 1.8) * em
        if margin > 2 * self.title.em and rng.random() < 0.6:
            self._serial_number(int(margin) - 4)

    def _rows(self, box: Box, most: int, pitch: float) -> list[float]:
        """Return the bottom of each of a few rows."""
        count = min(self.rng.randint(1, most), int((box[3] - box[1]) / pitch))
        return [box[1] + (row + 1) * pitch for row in range(count)]

    def _cells(self, box: Box, least: float) -> list[tuple[float, float]]:
        """Divide a width unevenly, into spans of about ``least`` ems or more."""
        width = box[2] - box[0]
        count = self.rng.randint(1, max(1, min(4, int(width / self.em / least))))
        edges = np.cumsum([0] + [self.rng.uniform(1, 1.6) for _ in range(count)])
        edges = (box[0] + edges * width / edges[-1]).tolist()
        return list(zip(edges, edges[1:], strict=False))

    def _entry(self, span: tuple[float, float], baseline: float) -> None:
        rng = self.rng
        if rng.random() < 0.85:
            face, colour = (
                (self.hand, self.pen) if rng.random() < self.by_hand else (self.typed, self.ink)
            )
            text = figure(rng) if rng.random() < 0.5 else face.words(4)
            self.put(face, text, span, baseline, rng.uniform(0, 0.7) ** 2, colour)

    def _heading(self, box: Box) -> float:
        rng, (left, top, right, _) = self.rng, box
        side, baseline = int(1.6 * self.title.em), top + self.title.em
        if rng.random() < 0.25:
            self.mark(emblem(rng, side), left, top)
            left += side + self.em
        align = rng.choice((0, 0.5, 0.5))
        span = self.put(self.title, self.title.words(5), (left, right), baseline, align)
        if rng.random() < 0.4:
            self.rule(rng.choice((span, (left, right))), baseline + 0.2 * self.title.em)
        return top + side

    def _fields(self, box: Box) -> float:
        rng, y = self.rng, box[1]
        dash, ruled = rng.choice((0, 0, 0, 0.05, 0.4)), rng.random() < 0.75
        tab = rng.choice((0, 0, 9)) * self.em
        for y in self._rows(box, 5, self.pitch):
            for left, right in self._cells(box, 16):
                span, baseline = (left, right - self.em), y - 0.2 * self.em
                text = self.printed.words(3, FIELDS) + self.colon
                start = self.put(self.printed, text, span, baseline)[1] + 0.4 * self.em
                span = max(start, left + tab), span[1]
                if ruled:
                    self.rule(span, y, dash)
                # Typists often strike the rule.
                self._entry(span, y - rng.uniform(0, 0.35) * self.em * ruled - 2)
        return y

    def _boxes(self, box: Box) -> float:
        y, pitch, stroke = box[1], self.pitch + 1.4 * self.em, self.rng.choice((1, 1, 2))
        for y in self._rows(box, 3, pitch):
            for left, right in self._cells(box, 10):
                self.panel((left, y - pitch, right, y), self.ink, stroke)
                span = left + 0.4 * self.em, right - 0.4 * self.em
                text = (
                    self.rng.choice(('', '', spell(self.rng, '^. '))) * self.printed.script.spaced
                )
                text += self.printed.words(3, FIELDS)
                self.put(self.printed, text, span, y - pitch + 1.1 * self.em)
                self._entry(span, y - 0.4 * self.em)
        return y

    def _choices(self, box: Box) -> float:
        rng, y, side = self.rng, box[1], self.em * self.rng.uniform(0.7, 1.1)
        step, boxed = rng.uniform(7, 16) * self.em, rng.random() < 0.7
        for y in self._rows(box, 4, self.em * rng.uniform(1.4, 2)):
            for x in np.arange(box[0], box[2] - 5 * self.em, step).tolist():
                square, ticked = (x, y - side, x + side, y), rng.random() < 0.3
                if not boxed:
                    self.rule((x, x + 1.5 * self.em), y + 2)
                    self.put(self.typed, 'X' * ticked, (x, x + 1.5 * self.em), y, 0.5)
                else:
                    self.panel(square, self.ink, 1)
                    if ticked:
                        self._tick(square)
                span = x + (side if boxed else 1.5 * self.em) + 0.6 * self.em, x + step - self.em
                text = self.printed.words(3, CHOICES)
                self.put(self.printed, text, (span[0], min(span[1], box[2])), y)
        return y

    def _tick(self, square: Box) -> None:
        """Cross a box. It then looks as much like a letter as not, so it is ignored."""
        left, top, right, bottom = map(int, square)
        for ends in (((left, top), (right, bottom)), ((left, bottom), (right, top))):
            cv2.line(self.pixels, *ends, (*self.pen, 255), 1, cv2.LINE_AA)
        self.labels.append(WordLabel(outline(square, self.em), 'X', ignore=True))

    def _remarks(self, box: Box) -> float:
        rng, (left, top, right, end) = self.rng, box
        face = (
            self.hand if rng.random() < self.by_hand / 2 else rng.choice((self.typed, self.printed))
        )
        if right - left > 30 * self.em and rng.random() < 0.5:
            text = self.printed.words(2, FIELDS) + self.colon
            self.put(self.printed, text, (left, left + 9 * self.em), top + 0.82 * face.em)
            left += 10 * self.em
        leading = rng.uniform(1.2 if face is self.hand else 1, 1.5)
        bottom = min(end, top + rng.randint(2, 6) * leading * face.em)
        colour = self.pen if face is self.hand else self.ink
        self.labels += face.write(self.pixels, (left, top, right, bottom), colour, leading)
        return bottom

    def _table(self, box: Box) -> float:
        face = self.hand if self.rng.random() < self.by_hand else self.typed
        return draw_table(self, box, self.printed, face, 8)

    def _serial_number(self, margin: int) -> None:
        """Stamp a number that runs down the right margin, as archives do."""
        width, height = self.size
        strip = np.ascontiguousarray(np.rot90(self.pixels[:, width - margin :]))
        text, baseline = spell(self.rng, '^########'), margin / 2 + 0.35 * self.title.em
        for label in self.title.put(
            strip, text, (0, height), baseline, self.ink, self.rng.random()
        ):
            label.polygon = label.polygon[:, ::-1] * (-1, 1) + (width, 0)
            self.labels.append(label)
        self.pixels[:, width - margin :] = np.rot90(strip, -1)
