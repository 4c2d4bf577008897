"""Document pages and screenshots."""

from random import Random

import cv2

from ..augment import log_uniform
from .backdrops import backdrop
from .chance import Colour, any_colour, contrasting, gradient, mix
from .clutter import icon
from .fonts import FontBook
from .labels import WordLabel
from .lettering import fill
from .shaping import Box
from .typeset import Typeface


class Page:
    """Columns of paragraphs, headings, tables and pictures, or on a screen, bars and lists too."""

    def __init__(self, rng: Random, book: FontBook, width: int, height: int, screen: bool):
        self.rng, name = rng, book.pick_script(rng)
        self.em = em = min(log_uniform(rng, 10.5, 26), min(width, height) / 8)
        dark = rng.random() < (0.35 if screen else 0.04)
        self.paper = mix(
            (25, 25, 25) if dark else (255, 255, 255), any_colour(rng), rng.uniform(0, 0.15)
        )
        self.ink = mix(
            (255, 255, 255) if dark else (0, 0, 0), any_colour(rng), rng.uniform(0, 0.35)
        )
        self.pixels = gradient(rng, [self.paper], width, height)
        self.labels: list[WordLabel] = []
        self.body = Typeface(rng, book, name, em)
        self.title = Typeface(rng, book, name, em * rng.uniform(1.1, 2.2), body=False)
        self.leading = rng.uniform(1.08, 1.65)

        parts = (
            self._paragraph,
            self._heading,
            self._table,
            self._picture,
            self._buttons,
            self._list,
        )
        odds = (3, 2, 1, 1, 3, 4) if screen else (10, 2.5, 1.5, 0.7, 0, 0.7)
        margin = rng.uniform(0.6, 2.5) * em
        top = self._buttons((0, 0, width, height)) + em if screen else margin
        count = rng.randint(1, max(1, min(3, int(width / em / 14))))
        pitch = (width - margin) / count
        for column in range(count):
            left, y = margin + column * pitch, top
            while y < height - 3 * em:
                box = left, y, left + pitch - max(margin, 1.5 * em), height - em
                y = rng.choices(parts, odds)[0](box) + rng.uniform(0.5, 1.3) * em

    def _panel(self, box: Box, colour: Colour, stroke: int = -1) -> None:
        left, top, right, bottom = map(int, box)
        cv2.rectangle(self.pixels, (left, top), (right, bottom), (*colour, 255), stroke)

    def _paragraph(self, box: Box) -> float:
        bottom = min(box[3], box[1] + self.rng.randint(2, 10) * self.leading * self.em)
        self.labels += self.body.write(self.pixels, (*box[:3], bottom), self.ink, self.leading)
        return bottom

    def _heading(self, box: Box) -> float:
        bottom = min(box[3], box[1] + 1.1 * self.title.em + 1)
        colour = self.rng.choice((self.ink, contrasting(self.rng, self.paper, 100)))
        words = self.rng.randint(1, 5)
        self.labels += self.title.write(self.pixels, (*box[:3], bottom), colour, words=words)
        if self.rng.random() < 0.3:
            self._panel((box[0], bottom + 2, box[2], bottom + 2), colour)
        return bottom

    def _table(self, box: Box) -> float:
        left, top, right, end = box
        count = max(1, int((right - left) / self.em / self.rng.uniform(6, 10)))
        leading = self.rng.uniform(1.5, 2.1)
        pitch, row = (right - left) / count, (leading + 0.3 * self.body.script.joined) * self.em
        rows = min(self.rng.randint(2, 7), int((end - top) / row))
        rule, ruled = mix(self.ink, self.paper, self.rng.uniform(0, 0.8)), self.rng.random() < 0.7
        for x in (left + column * pitch for column in range(count)):
            for y in (top + index * row for index in range(rows * ruled)):
                self._panel((x, y, x + pitch, y + row), rule, 1)
            cell = (
                x + self.em / 2,
                top + (row - self.em) / 2,
                x + pitch - self.em / 2,
                top + rows * row,
            )
            self.labels += self.body.write(
                self.pixels, cell, self.ink, leading, self.rng.randint(1, 2)
            )
        return top + rows * row

    def _picture(self, box: Box) -> float:
        left, top, right = map(int, box[:3])
        bottom = int(min(box[3], top + self.rng.uniform(3, 9) * self.em))
        self.pixels[top:bottom, left:right, :3] = backdrop(self.rng, right - left, bottom - top)
        return bottom

    def _buttons(self, box: Box) -> float:
        x, top, right, _ = box
        pad, colour = self.rng.uniform(0.4, 0.9) * self.em, any_colour(self.rng)
        bottom, ink = top + self.em + 2 * pad, contrasting(self.rng, colour, 100)
        gap = self.rng.choice((0, self.em / 2))
        while (end := x + self.rng.uniform(6, 10) * self.em) < right:
            self._panel((x, top, end, bottom), colour)
            face = x + pad, top + pad, end - pad, bottom - pad + 2
            self.labels += self.body.write(self.pixels, face, ink, words=self.rng.randint(1, 2))
            x = end + gap
        return bottom

    def _list(self, box: Box) -> float:
        left, y, right, end = box
        side, colour = int(self.em * 1.1), contrasting(self.rng, self.paper)
        ink, pitch = self.rng.choice((self.ink, colour)), self.rng.uniform(1.5, 2.3) * self.em
        for _ in range(min(self.rng.randint(2, 6), int((end - y) / pitch))):
            window = self.pixels[int(y) : int(y) + side, int(left) : int(left) + side]
            fill(window, icon(self.rng, side), colour)
            row = left + 1.7 * self.em, y, right, y + self.em + 2
            self.labels += self.body.write(self.pixels, row, ink, words=self.rng.randint(1, 6))
            y += pitch
        return y
