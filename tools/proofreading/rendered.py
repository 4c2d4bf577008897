"""Labelled strips that are drawn from fonts: small type, signs, and lone glyphs."""

import functools
import pydoc_data.topics
import re
import string
from collections.abc import Iterator, Sequence
from random import Random

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from polyoffset_mmocr.datasets.augment import log_uniform
from polyoffset_mmocr.datasets.synth.camera import photograph, pick_blur
from polyoffset_mmocr.datasets.synth.chance import any_colour
from polyoffset_mmocr.datasets.synth.fonts import FontBook
from polyoffset_mmocr.datasets.synth.labels import outline as around_ink
from polyoffset_mmocr.datasets.synth.lettering import Lettering
from polyoffset_mmocr.datasets.synth.scripts import SCRIPTS
from polyoffset_mmocr.geometry.strips import Strip

from .examples import Example, Labelled, shaken, unknown_spaces, warped

EM = 40  # pixels, at which signs are drawn
LETTERS = 3 * string.digits + string.ascii_uppercase + 'abcdeknx&#$%'


@functools.cache
def _font(path: str, index: int = 0, is_shaped: bool = False) -> ImageFont.FreeTypeFont:
    return ImageFont.truetype(path, EM, index, layout_engine=int(is_shaped))


@functools.cache
def _prose() -> list[str]:
    manual = ' '.join(pydoc_data.topics.topics.values())
    return re.findall(r'(?<!\S)[A-Za-z][a-z]*[,.]?(?!\S)', manual)


def from_screens(rng: Random, book: FontBook, count: int) -> Iterator[Example | None]:
    """Small type as FreeType hints it, whose gaps between letters differ by whole pixels."""
    prose = _prose()
    for _ in range(count):
        em = rng.choice((11, 12, 12, 13, 14, 15, 16, 18))
        face = book.pick_face(rng, 'latin', 'body')
        font = ImageFont.truetype(face.path, em, face.index, layout_engine=int(rng.random() < 0.7))
        ground, ink = rng.randint(215, 255), rng.randint(0, 90)
        image, instances = Image.new('L', (42 * em, 6 * em), ground), []
        draw, leading, made_up = ImageDraw.Draw(image), rng.uniform(1.15, 1.7), rng.random() < 0.4
        space = max(font.getlength(' ') * rng.choice((1, 1, rng.uniform(0.8, 1.3))), 0.17 * em)
        words = iter(prose[(start := rng.randrange(len(prose) - 200)) : start + 200])
        for row in range(3):
            x, y = em + rng.random(), (1.4 + row * leading) * em
            while x < 32 * em:
                word = SCRIPTS['latin'].word(rng) if made_up else next(words)
                draw.text((x, y), word, ink, font, 'ls')
                box = draw.textbbox((x, y), word, font, 'ls')
                instances.append(dict(polygon=around_ink(box, em), ignore=False, text=word))
                x += font.getlength(word) + space
        pixels = np.asarray(image)
        if rng.random() < 0.2:
            quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(50, 95)]
            pixels = cv2.imdecode(cv2.imencode('.jpg', pixels, quality)[1], cv2.IMREAD_GRAYSCALE)
        page = Labelled(pixels, instances, rng)
        for outline in page.runs(8):
            yield page.example(shaken(rng, outline, 0.04))
        for word in rng.sample(instances, 4):
            yield page.example(shaken(rng, np.float32(word['polygon']), 0.04), text=word['text'])


class _Sign:
    """A mask to write on, which is then painted and photographed."""

    def __init__(self, rng: Random, width: int, height: int) -> None:
        self._rng, self._mask = rng, Image.new('L', (width * EM, height * EM))
        self.draw, self.words = ImageDraw.Draw(self._mask), []

    def write(
        self, text: str, x: float, y: float, font: ImageFont.FreeTypeFont, tracking: float = 0
    ) -> float:
        """Write a word from this point of its baseline, and return where it ends."""
        boxes = []
        for piece in text if tracking else [text]:
            self.draw.text((x, y), piece, 255, font, 'ls')
            boxes.append(self.draw.textbbox((x, y), piece, font, 'ls'))
            x += font.getlength(piece) + tracking
        box = [*np.min(boxes, 0)[:2], *np.max(boxes, 0)[2:]]
        if box[2] < self._mask.width and box[3] - box[1] > 0.3 * EM:
            self.words.append(dict(polygon=around_ink(box, EM), ignore=False, text=text))
        return x

    def shown(self, grounds: Sequence[np.ndarray], stretch: float) -> Labelled:
        """Paint it over part of a photo. Its width changes by up to the factor ``stretch``."""
        rng, mask = self._rng, np.array(self._mask)
        photo, ground = rng.choice(grounds), any_colour(rng)
        top, left = (rng.randrange(side * 3 // 4) for side in photo.shape[:2])
        part = cv2.resize(photo[top:, left:][:100, :300], mask.shape[::-1])
        share = rng.choice((0.03, 0.1, 0.2, rng.uniform(0.2, 0.7)))
        pixels = cv2.transform(part, np.c_[np.eye(3) * share, np.multiply(ground, 1 - share)])
        lettering = Lettering(rng, cv2.mean(pixels)[:3], busy=share > 0.3)
        pixels = cv2.cvtColor(pixels, cv2.COLOR_BGR2BGRA)
        lettering.paint(pixels, mask, EM)

        zoom = log_uniform(rng, 13, EM) / EM
        wide = max(zoom * stretch ** rng.uniform(-1, 0.8), 8 / EM)
        shear = rng.gauss(0, 0.13 * wide)
        warp = np.array([[wide, shear, -shear * len(mask) / 2], [0, zoom, 0]])
        blur = np.multiply(pick_blur(rng, min(0.3 + 1.5 * zoom, 1.3)), (1 / wide, 1 / zoom))
        pixels = cv2.GaussianBlur(pixels[..., :3], (0, 0), blur[0], sigmaY=blur[1])
        size = round(mask.shape[1] * wide), round(len(mask) * zoom)
        pixels = cv2.warpAffine(pixels, warp, size, borderMode=cv2.BORDER_REPLICATE)
        # Boxes follow only part of the slant.
        warp[0, 1:] *= rng.uniform(0.3, 1)
        return Labelled(photograph(rng, pixels), warped(self.words, warp), rng)


def from_signs(
    rng: Random, book: FontBook, grounds: Sequence[np.ndarray], count: int
) -> Iterator[Example | None]:
    """Lines of lettering, with their text. Far more a second than `synth`'s whole scenes give."""
    for _ in range(count):
        sign, script, y = _Sign(rng, 16, 5), book.pick_script(rng, 0.8), 1.3 * EM
        for _ in range(3):
            face = book.pick_face(rng, script, rng.choice(('display', 'notice')))
            font, is_latin = _font(face.path, face.index, script != 'latin'), script == 'latin'
            case = rng.choice((str.upper, str.capitalize, str.upper, str.capitalize, str))
            tracking = EM * is_latin * rng.choice((0, 0, 0, rng.gauss(0, 0.04), rng.random() / 3))
            space = max(font.getlength(' ') * rng.uniform(0.6, 1.4), 0.16 * EM) + max(tracking, 0)
            x = rng.uniform(0.8, 2) * EM
            while x < 11 * EM:
                is_prose = is_latin and rng.random() < 0.25
                word = case(rng.choice(_prose()) if is_prose else SCRIPTS[script].word(rng))
                x = sign.write(word, x, y, font, tracking) + space + EM * (rng.random() < 0.25)
            y += rng.uniform(0.95, 1.6) * EM
        shown = sign.shown(grounds, 1.7)
        for outline, word in zip(shown.outlines, sign.words, strict=True):
            yield shown.example(shaken(rng, outline, rng.uniform(0.03, 0.1)), text=word['text'])
        for outline in shown.runs(3):
            yield shown.example(shaken(rng, outline, 0.05))


def from_glyphs(
    rng: Random, book: FontBook, grounds: Sequence[np.ndarray], count: int
) -> Iterator[Example]:
    """Lone characters and icons, drawn alike so that only their shapes tell them apart."""
    for index in range(count):
        sign, is_text = _Sign(rng, 9, 3), index % 2
        for x in (1.5 * EM, 4.5 * EM, 7.5 * EM):
            path, characters = rng.choice(book.icons)
            font, glyph = _font(path), rng.choice(characters)
            if is_text:
                script = book.pick_script(rng, 0.8)
                face = book.pick_face(rng, script, 'notice')
                font = _font(face.path, face.index)
                glyph = rng.choice(LETTERS) if script == 'latin' else SCRIPTS[script].word(rng)[0]
            sign.write(glyph, x - font.getlength(glyph) / 2, 1.85 * EM, font)
            if rng.random() < 0.25:
                frame = rng.choice((sign.draw.ellipse, sign.draw.rectangle))
                reach = rng.uniform(0.7, 1) * EM * np.array([-1, -1, 1, 1])
                frame([*reach + (x, 1.5 * EM) * 2], None, 255, rng.randint(2, 30) // 4 + 1)
        shown = sign.shown(grounds, 1.3)
        for outline, word in zip(shown.outlines, sign.words, strict=True):
            outline = shaken(rng, outline, 0.06)
            if not is_text and rng.random() < 0.4:  # a detector often takes only part of an icon
                middle = outline.mean(0) + np.ptp(outline, axis=0) * rng.gauss(0, 0.1)
                outline = np.float32(middle + (outline - middle) * (1, rng.uniform(0.5, 1)))
            strip = Strip(outline)
            is_level = np.ptp(outline[:, 1]) < 1.4 * np.ptp(outline[:, 0])
            text = word['text'] if is_text and is_level else ''
            yield Example(strip.pixels(shown.image), unknown_spaces(strip), is_text, text)
