"""Labelled strips around what a detector finds: in photos, in `synth`'s images, and in clutter."""

import functools
import itertools
from collections.abc import Iterator
from pathlib import Path
from random import Random

import cv2
import numpy as np

from polyoffset_mmocr import Predictor
from polyoffset_mmocr.datasets.formats import read_labels
from polyoffset_mmocr.datasets.synth.backdrops import backdrop
from polyoffset_mmocr.datasets.synth.camera import photograph
from polyoffset_mmocr.datasets.synth.canvas import Canvas
from polyoffset_mmocr.datasets.synth.generator import TextImageGenerator
from polyoffset_mmocr.datasets.synth.scenes import add_clutter
from polyoffset_mmocr.files.images import read_image
from polyoffset_mmocr.geometry.centerline import straighten
from polyoffset_mmocr.inference.recogniser import RapidRecogniser

from .examples import Example, Labelled, shaken, warped

SYNTH_KINDS = dict(
    scenes=dict(scene=0.75, display=0.07, placard=0.18),
    pages=dict(document=4, screenshot=1, table=1.5, form=1.5, receipt=1.5, cjk=0.7),
    displays=dict(display=1),
)


def _detector(**options: object) -> Predictor:
    """Return the weaker model at a low threshold, so that there are mistakes to learn from."""
    predictor = Predictor('small', score_thr=0.2, **options)
    predictor.decoder.page_bonus, predictor.decoder.proofreader = 0, None
    return predictor


def _eager_finds(
    detector: Predictor, image: np.ndarray, eagerness: float, most: int
) -> list[np.ndarray]:
    """Return the best outlines of one look, after adding to its logits of text."""
    (look,) = detector.looks(image)
    look.maps[: detector.decoder.layout.levels] += eagerness
    found = look.words(detector.decoder)
    return [found.polygons[x].reshape(-1, 2) for x in np.argsort(-found.scores)[:most]]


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
    recogniser, detector = RapidRecogniser('cpu'), _detector(size=1280)
    (records,) = read_labels(labels).values()
    for record in records[:count]:
        image = read_image(record['img_path'], record.get('orientation', 1))
        size = np.array(image.shape[1::-1])
        warp = cv2.getRotationMatrix2D(size / 2, rng.gauss(0, 4), 1)
        warp[0] *= rng.uniform(0.8, 1)
        image = cv2.warpAffine(image, warp, size, borderMode=cv2.BORDER_REPLICATE)
        words = warped(record['instances'], warp)
        photo = Labelled(image, words, rng)
        texts = ['' if x['ignore'] else x['text'] for x in words]
        found = _eager_finds(detector, image, 1.5, len(words) + 6) + photo.runs(99)
        for outline, text in itertools.zip_longest(photo.outlines + found, texts, fillvalue=''):
            if cv2.contourArea(outline) < 20:
                continue
            judge = _Judge(recogniser, image, outline)
            for spread in (0.02, 0.05, 0.08, 0.11):
                yield photo.example(shaken(rng, outline, spread), judge, text)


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
        for outline in _eager_finds(detector, scene.image, 4, 8):
            yield scene.example(outline, lambda _: 0)
