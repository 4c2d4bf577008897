"""Renders English prose at any size, with a box for each word.

It uses Pillow and none of the layouts of `polyoffset synth`, on which the bundled models trained.
"""

import itertools
import random
import re
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw, ImageFont

PROSE = re.findall(
    r'(?<!\S)[A-Za-z][a-z]*[,.]?(?!\S)', (Path(__file__).parents[2] / 'LICENSE').read_text()
)
COLOURS = [  # ground and ink
    ('white', 'black'),
    ('white', '#333333'),
    ('#f3ecd8', '#202060'),
    ('#1e2126', '#e6e6e6'),
    ('#b3261e', 'white'),
]


class Page:
    """An image, and the box of each word on it: the ink, and the margin that `synth` gives."""

    def __init__(self, width: int, height: int, fonts: Sequence, seed: int) -> None:
        self.random, self.fonts, self.boxes = random.Random(seed), fonts, []
        ground, self.ink = self.random.choice(COLOURS)
        self.image = Image.new('RGB', (width, height), ground)

    def pixels(self) -> np.ndarray:
        return np.ascontiguousarray(np.asarray(self.image)[..., ::-1])

    def font(self, size: int) -> ImageFont.FreeTypeFont:
        return ImageFont.truetype(self.random.choice(self.fonts), size)

    def word(self, text: str, x: float, baseline: float, font: ImageFont.FreeTypeFont) -> None:
        draw, margin = ImageDraw.Draw(self.image), 0.062 * font.size + 1
        draw.text((x, baseline), text, self.ink, font, 'ls')
        left, top, right, bottom = draw.textbbox((x, baseline), text, font, 'ls')
        left, top, right, bottom = left - margin, top - margin, right + margin, bottom + margin
        self.boxes.append([left, top, right, top, right, bottom, left, bottom])

    def prose(
        self, size: int, box: Sequence[float], leading: float | None = None, gap: float = 1
    ) -> 'Page':
        """Fill a left, top, right and bottom with paragraphs, in type of ``size`` pixels.

        Words are ``gap`` spaces apart.
        """
        left, top, right, bottom = box
        font, leading = self.font(size), leading or self.random.uniform(1.3, 1.7)
        start = self.random.randrange(len(PROSE))
        words = itertools.cycle(PROSE[start:] + PROSE[:start])
        words = (word for word in words if font.getlength(word) <= right - left)
        x, baseline = left, top + 0.9 * size
        for word in words:
            if x + font.getlength(word) > right:
                x, baseline = left, baseline + leading * size * (1 + (self.random.random() < 0.12))
            if baseline + 0.25 * size > bottom:
                break
            self.word(word, x, baseline, font)
            x += font.getlength(f'{word} ') + (gap - 1) * font.getlength(' ')
        return self


def block(size: int, fonts: Sequence, seed: int) -> Page:
    """A page of text in one size, from a screenshot's worth down to two lines."""
    stretch = random.Random(seed).uniform(0.7, 1.4)
    width, height = round(max(1000 * stretch, 6 * size)), round(max(800 / stretch, 3.4 * size))
    return Page(width, height, fonts, seed).prose(size, (20, 20, width - 20, height - 20))


def tight(fonts: Sequence, seed: int) -> Page:
    """A paragraph whose words and lines nearly touch."""
    page = Page(1280, 320, fonts, seed)
    return page.prose(page.random.randint(20, 30), (20, 20, 1260, 300), leading=1.1, gap=0.7)


def crop(size: int, fonts: Sequence, seed: int) -> Page:
    """One word that fills the frame."""
    page = Page(1, 1, fonts, seed)
    word = page.random.choice([word for word in PROSE if 3 <= len(word) <= 7 and word.isalpha()])
    word, font = word.upper() if seed % 2 else word, page.font(size)
    left, top, right, bottom = font.getbbox(word, anchor='ls')
    margin = round(size * page.random.uniform(0.03, 0.2)) + 1
    page.image = page.image.resize((right - left + 2 * margin, bottom - top + 2 * margin))
    page.word(word, margin - left, margin - top, font)
    return page


def scan(size: int, fonts: Sequence, seed: int) -> Page:
    """A few lines somewhere on a large, empty sheet."""
    width, height = max(4000, 7 * size), max(3000, 4 * size)
    page = Page(width, height, fonts, seed)
    across, down = min(30 * size, width - 40), min(8 * size, height - 40)
    left, top = (page.random.uniform(20, room - 20) for room in (width - across, height - down))
    return page.prose(size, (left, top, left + across, top + down))


def poster(fonts: Sequence, seed: int) -> Page:
    """Every size from 700 pixels down to 12, on one sheet."""
    page, top = Page(3400, 3000, fonts, seed), 30
    for size, lines in ((700, 1), (220, 2), (70, 3), (28, 4), (12, 6)):
        depth = size * (1.5 * lines - 0.3)
        page.prose(size, (60, top, min(3340, 70 * size), top + depth), 1.5)
        top += depth + 0.3 * size + 20
    return page


def column(width: int, height: int, size: int, fonts: Sequence, seed: int) -> Page:
    """Text from edge to edge: a long screenshot, a banner or a strip."""
    margin = min(width, height) // 16
    box = margin, margin, width - margin, height - margin
    return Page(width, height, fonts, seed).prose(size, box)


def a4(fonts: Sequence, seed: int, pages: int = 1) -> Page:
    """11-point type at 300 dpi, black on white, with margins of an inch."""
    page = Page(2480, 3508 * pages, fonts, seed)
    page.image.paste('white', (0, 0, *page.image.size))
    page.ink, page.fonts = 'black', [page.random.choice(fonts)]
    for top in range(0, 3508 * pages, 3508):
        page.prose(46, (300, top + 300, 2180, top + 3208), 1.4)
    return page
