"""Renders what a detector of words in photos tends to get wrong, with none of `synth`'s code."""

from collections.abc import Sequence

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageFont

from ._rendered import Page

SYMBOLS = '☎✈♿☢☣⚠♻☂☀★✉✂❄☺⚓♨'
CHINESE = '山中相送罢日暮掩柴扉春草明年绿王孙归不归空新雨后天气晚来秋月松间照清泉石上流'


def _table(cells: list[str], fonts: Sequence, seed: int) -> Page:
    size = 14 + 5 * (seed % 5)
    page = Page(34 * size, 22 * size, fonts, seed)
    font = page.font(size)
    for index in range(48):
        x, y = (1 + 8.2 * (index % 4)) * size, (2 + 1.7 * (index // 4)) * size
        page.word(page.random.choice(cells), x, y, font)
    return page


def numbers(fonts: Sequence, seed: int) -> Page:
    """Prices, dates and words with a mark inside."""
    amounts = np.exp(np.random.default_rng(seed).uniform(0, 10, 20))
    words = ["don't", "we'll", '12:45', '03/11/2024', '1,250.00', 'e-mail']
    return _table([f'{x:.2f}' for x in amounts] + words, fonts, seed)


def lone_characters(fonts: Sequence, seed: int) -> Page:
    return _table(list('0123456789ABX'), fonts, seed)


def _captioned(fonts: Sequence, seed: int) -> Page:
    page = Page(640, 480, fonts, seed)
    page.word(page.random.choice(['Entrance', 'Notice', 'Information']), 60, 440, page.font(44))
    return page


def pictograms(fonts: Sequence, seed: int, symbol_fonts: Sequence) -> Page:
    """Two symbols above one word."""
    page = _captioned(fonts, seed)
    size = page.random.randint(70, 220)
    for x, symbol in zip((60, 360), page.random.sample(SYMBOLS, 2), strict=True):
        path = next(font for font in symbol_fonts if ord(symbol) in TTFont(font).getBestCmap())
        page.word(symbol, x, 280, ImageFont.truetype(path, size))
    del page.boxes[1:]
    return page


def qr_codes(fonts: Sequence, seed: int) -> Page:
    """A code above one word."""
    page = _captioned(fonts, seed)
    code = cv2.QRCodeEncoder.create().encode(str(page.random.getrandbits(100)))
    side = page.random.randint(90, 330)
    page.image.paste(Image.fromarray(code).resize((side, side), Image.BOX), (150, 30))
    return page


def _chinese(fonts: Sequence, seed: int, step: tuple[float, float], pitch: tuple) -> Page:
    size = 24 + 8 * (seed % 4)
    page = Page(18 * size, 14 * size, fonts, seed)
    font = page.font(size)
    for run in range(4):
        first, origin = len(page.boxes), (1.5, 2) + run * np.array(pitch)
        for index in range(page.random.randint(4, 9)):
            x, y = (origin + index * np.array(step)) * size
            page.word(page.random.choice(CHINESE), x, y, font)
        corners = np.reshape(page.boxes[first:], (-1, 2))
        (left, top), (right, bottom) = corners.min(0), corners.max(0)
        page.boxes[first:] = [[left, top, right, top, right, bottom, left, bottom]]
    return page


def chinese_columns(fonts: Sequence, seed: int) -> Page:
    return _chinese(fonts, seed, (0, 1.1), (1.9, 0))


def chinese_headings(fonts: Sequence, seed: int) -> Page:
    """Lines whose characters are half a character apart."""
    return _chinese(fonts, seed, (1.5, 0), (0, 3))
