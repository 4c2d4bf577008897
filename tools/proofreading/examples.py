"""Labelled strips for the proofreader: from labelled photos, from `synth`, and from fonts."""

import functools
import itertools
import pydoc_data.topics
import re
import string
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple

import cv2
import numpy as np
from fontTools.ttLib import TTFont
from PIL import Image, ImageDraw, ImageFont

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.synth.backdrops import backdrop
from polyoffset_mmocr.datasets.synth.camera import photograph
from polyoffset_mmocr.datasets.synth.canvas import Canvas
from polyoffset_mmocr.datasets.synth.chance import any_colour, contrasting
from polyoffset_mmocr.datasets.synth.fonts import FontBook
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator
from polyoffset_mmocr.datasets.synth.labels import outline as around_ink
from polyoffset_mmocr.datasets.synth.scenes import add_clutter
from polyoffset_mmocr.datasets.synth.scripts import SCRIPTS
from polyoffset_mmocr.decoding.lines import line_outline
from polyoffset_mmocr.decoding.links import find_gaps
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.geometry.centerline import straighten, to_points, word_edges
from polyoffset_mmocr.geometry.strips import STEP, Strip
from polyoffset_mmocr.inference.recogniser import RapidRecogniser

UNKNOWN = -1
MOST_COLUMNS = 600
EAGERNESS = 4  # added to the logits of text
LETTERS = 3 * string.digits + string.ascii_uppercase + 'abcdeknx&#$%'
SYNTH_KINDS = dict(
    scenes=dict(scene=0.75, display=0.07, placard=0.18),
    pages=dict(document=4, screenshot=1, table=1.5, form=1.5, receipt=1.5, cjk=0.7),
    displays=dict(display=1),
)
ICONS = (0x2600, 0x2746), (0xE000, 0xFFFD), (0x1F300, 0x1F6C5)  # ranges of code points
LETTERED_ICONS = re.compile(
    'alpha|numeric|format|font|bold|italic|text|currency|language|looks|filter|exposure|header'
    '|parking|usd|dollar|eur|gbp|yen|cny|title|zero|one|two|three|four|five|six|[0-9]$'
)


class Example(NamedTuple):
    pixels: np.ndarray
    spaces: np.ndarray  # for each STEP columns: 1 between two words, 0 within one, or UNKNOWN
    legible: float


class Labelled:
    """An image and its words, from which strips are cut and labelled."""

    def __init__(self, image: np.ndarray, instances: Sequence[dict], rng: Random) -> None:
        self.image, self.rng = image, rng
        self.outlines = [np.float32(x['polygon']).reshape(-1, 2) for x in instances]
        self._ignored = np.array([False, *(x['ignore'] for x in instances)])
        self._numbers = np.zeros(image.shape[:2], np.int32)
        for number, points in enumerate(self.outlines, 1):
            cv2.fillPoly(self._numbers, [np.int32((points - 0.5) * 8)], number, shift=3)

    def runs(self, most: int) -> list[np.ndarray]:
        """Return outlines around two to four neighbouring words."""
        edges = [word_edges(x) for x in itertools.compress(self.outlines, ~self._ignored[1:])]
        if not edges:
            return []
        gaps, outlines = find_gaps(edges), []
        is_close = gaps.step.real < 0.5
        after = dict(zip(gaps.before[is_close], gaps.after[is_close], strict=True))
        for first in self.rng.sample(list(after), min(most, len(after))):
            run, count = [first], self.rng.randint(2, 4)
            while len(run) < count and run[-1] in after:
                run.append(after[run[-1]])
            outlines.append(line_outline([edges[x] for x in run]))
        return outlines

    def example(self, outline: np.ndarray, judge: Callable = lambda _: None) -> Example | None:
        """``judge`` says how legible a place without a word is, from its ignored word's number."""
        strip = Strip(outline)
        points = strip.points_at(np.arange(strip.start, strip.end) + 0.5)
        height, width = self._numbers.shape
        own = self._numbers[
            points.imag.clip(0, height - 1).astype(int), points.real.clip(0, width - 1).astype(int)
        ]
        on_words, spaces = np.flatnonzero((own > 0) & ~self._ignored[own]), _unknown(strip)
        share = len(on_words) / len(own)
        if strip.columns > MOST_COLUMNS or 0.1 < share <= 0.5:
            return None
        legible = 1 if share > 0.5 else judge(np.bincount(own).argmax() if own.any() else 0)
        if share > 0.5 and not self._ignored[own].any():
            columns = strip.start + on_words + 0.5
            spaces[int(columns[0] / STEP) + 1 : int(columns[-1] / STEP)] = 0
            for end in np.flatnonzero(np.diff(own[on_words])):
                first, last = ((columns[end : end + 2] + (-0.5, 0.5)) // STEP).astype(int)
                spaces[first - 1 : last + 2][spaces[first - 1 : last + 2] == 0] = UNKNOWN
                spaces[first : last + 1] = 1
        return None if legible is None else Example(strip.pixels(self.image), spaces, legible)


def _unknown(strip: Strip) -> np.ndarray:
    return np.full(strip.columns // STEP, UNKNOWN, np.int8)


def shaken(rng: Random, outline: np.ndarray, spread: float) -> np.ndarray:
    """Move each side by about this share of the height, as a detector does."""
    top, bottom = word_edges(outline)
    down, along = bottom - top, np.linspace(-0.5, 0.5, len(top))
    ends = np.clip([rng.gauss(0, spread), rng.gauss(0, spread)], -0.12, 0.3)
    for edge, outwards in ((top, -1), (bottom, 1)):
        shift = rng.gauss(0, spread) + outwards * rng.uniform(-0.03, 0.06)
        edge += down * (shift + rng.gauss(0, spread) * along)
        edge[[0, -1]] += down[[0, -1]] * ends * (1j, -1j)
    return to_points(np.r_[top, bottom[::-1]])


def _detector(**options: object) -> Predictor:
    """Return the weaker model at a low threshold, so that there are mistakes to learn from."""
    predictor = Predictor('small', score_thr=0.2, **options)
    predictor.decoder.page_bonus, predictor.decoder.proofreader = 0, None
    return predictor


class _Judge:
    """Says how legible a mark is, by how surely it is read."""

    def __init__(self, recogniser: RapidRecogniser, image: np.ndarray, outline: np.ndarray) -> None:
        self._read = functools.cache(lambda: recogniser([straighten(image, outline)])[0])

    def __call__(self, ignored_word: int) -> float:
        # A recogniser takes many a speck for one character.
        is_word = ignored_word > 0 or len(self._read().text.strip()) > 1
        return float(np.interp(self._read().score, (0.55, 0.95), (0, 1))) * is_word


def from_photos(rng: Random, labels: Path, count: int | None) -> Iterator[Example | None]:
    """Labelled words are legible. Of all other marks, a recogniser says how legible they are."""
    recogniser, detector = RapidRecogniser('cpu'), _detector()
    (records,) = read_labels(labels).values()
    for record in records[:count]:
        image = read_image(record['img_path'], record.get('orientation', 1))
        photo = Labelled(image, record['instances'], rng)
        found = [x.reshape(-1, 2) for x in detector(image).polygons]
        for outline in [*photo.outlines, *found, *photo.runs(99)]:
            if cv2.contourArea(outline) < 20:
                continue
            judge = _Judge(recogniser, image, outline)
            yield photo.example(outline, judge)
            for spread in (0.03, 0.06, 0.08, 0.11):
                yield photo.example(shaken(rng, outline, spread), judge)


def from_synth(rng: Random, generator: TextImageGenerator, count: int) -> Iterator[Example | None]:
    """Take each image's most doubtful detections, and some runs of its words."""
    detector = _detector(size=generator.width)
    for index in range(count):
        made = Labelled(*generator.render(index), rng)
        found = detector(made.image)
        order = np.argsort([score + rng.gauss(0, 0.08) for score in found.scores])[:24]
        for outline in [found.polygons[x].reshape(-1, 2) for x in order] + made.runs(12):
            yield made.example(outline, lambda number: None if number else 0)


def from_clutter(rng: Random, count: int) -> Iterator[Example | None]:
    """Windows, bricks and icons with no text, where a detector that is made eager sees some."""
    detector = _detector(size=512)
    for _ in range(count):
        canvas = Canvas(backdrop(rng, 512, 512), [])
        for _ in range(4):
            add_clutter(rng, canvas)
        scene = Labelled(photograph(rng, canvas.image), [], rng)
        (look,) = detector.looks(scene.image)
        look.maps[: detector.decoder.layout.levels] += EAGERNESS
        found = look.words(detector.decoder)
        for index in np.argsort(-found.scores)[:8]:
            yield scene.example(found.polygons[index].reshape(-1, 2), lambda _: 0)


def from_screens(rng: Random, book: FontBook, count: int) -> Iterator[Example | None]:
    """Small type as FreeType hints it, whose gaps between letters differ by whole pixels."""
    prose = ' '.join(pydoc_data.topics.topics.values())
    prose = re.findall(r'(?<!\S)[A-Za-z][a-z]*[,.]?(?!\S)', prose)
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
                instances.append(dict(polygon=around_ink(box, em), ignore=False))
                x += font.getlength(word) + space
        pixels = np.asarray(image)
        if rng.random() < 0.2:
            quality = [cv2.IMWRITE_JPEG_QUALITY, rng.randint(50, 95)]
            pixels = cv2.imdecode(cv2.imencode('.jpg', pixels, quality)[1], cv2.IMREAD_GRAYSCALE)
        page = Labelled(pixels, instances, rng)
        for outline in page.runs(8) + rng.sample(page.outlines, 4):
            yield page.example(shaken(rng, outline, 0.04))


def from_glyphs(
    rng: Random, book: FontBook, icon_fonts: Sequence[str], count: int
) -> Iterator[Example]:
    """Lone characters and icons, drawn alike so that only their shapes tell them apart."""
    icons = [
        (path, chr(point))
        for path in icon_fonts
        for point, name in TTFont(path).getBestCmap().items()
        if any(first <= point <= last for first, last in ICONS)
        and (name.startswith(('uni', 'u1F')) or not LETTERED_ICONS.search(name))
    ]
    for index in range(count):
        path, glyph = rng.choice(icons)
        if is_text := index % 2:
            path, glyph = book.pick_face(rng, 'latin', 'notice').path, rng.choice(LETTERS)
        em, ground = round(14 * 7 ** rng.random()), any_colour(rng)
        image = Image.new('RGB', (4 * em, 3 * em), tuple(map(int, ground)))
        ink, font = tuple(map(int, contrasting(rng, ground, 80))), ImageFont.truetype(path, em)
        ImageDraw.Draw(image).text((2 * em, 1.5 * em), glyph, ink, font, 'mm')
        pixels = np.array(image)
        x, y, width, height = cv2.boundingRect(np.uint8((pixels != pixels[0, 0]).any(2)))
        if height > 0.4 * em:
            box = np.float32(around_ink((x, y, x + width, y + height), em))
            strip = Strip(shaken(rng, box, 0.05))
            pixels = photograph(rng, pixels) if em > 24 and rng.random() < 0.5 else pixels
            yield Example(strip.pixels(pixels), _unknown(strip), is_text)
