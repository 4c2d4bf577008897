"""From an image to its text: a ``Predictor`` with a recogniser after it."""

import dataclasses
from typing import Any

import numpy as np

from ..decoding.text import Text, arrange
from ..geometry.centerline import straighten
from ..geometry.orientation import inverse_orientation, orient_image, orient_points
from ..geometry.word_frames import WordFrames
from .looks import Look
from .mixing import scored_words
from .predictor import Predictor
from .recogniser import RapidRecogniser, Recogniser, Recognition
from .spelling import likeliest
from .transcribe import CLEARLY_BETTER, DOUBTFUL, SURE, read_by_lines, read_by_words
from .vocabulary import familiarity

PRINT_WORDS = 20  # with fewer, an image is taken for signs, whose words read better alone
TRIAL_WORDS, TRIAL_MARKS = 6, 20
LEAST_SCORE = 0.4  # of a mark that counts as a word if it is legible
TELLING_LETTERS = 4  # a shorter word is often known by chance
# The EXIF orientation that sets a page upright, by the angle in which its text reads.
_UPRIGHT = {0: 1, 90: 8, 180: 3, 270: 6}


def _is_legible(reading: Recognition) -> bool:
    """Tell whether a doubtful mark reads surely, or fairly well and as a known word."""
    if reading.score >= SURE:
        return len(reading.text.strip()) > 1
    text = likeliest([reading]) if reading.score >= DOUBTFUL else ''
    return len(text) >= TELLING_LETTERS and familiarity(text) > 0


class Reader(Predictor):
    """A ``Predictor`` whose results also have ``texts``. ``str()`` of one is the image's text.

    A page that lies on its side or upside down is read as an upright one.

    Args:
        recogniser: Takes straightened BGR crops to ``Recognition``s. By default it is RapidOCR's.
    """

    def __init__(self, *args: Any, recogniser: Recogniser | None = None, **options: Any) -> None:
        super().__init__(*args, **options)
        self.recogniser = recogniser or RapidRecogniser(options.get('device'))
        # Other recognisers are sure of almost anything.
        self._tries_marks = recogniser is None and options.get('score_thr') is None

    def _unread(self, image: np.ndarray, first: list[Look] | None = None) -> Text:
        """Detect the words, and add the doubtful marks that can be read."""
        threshold = self.decoder.score_thr
        least = LEAST_SCORE if self._tries_marks else threshold
        words = scored_words(self.looks(image, first), self.decoder, image, least)
        kept = words.scores >= np.float32(threshold)
        if self._tries_marks:
            marks = np.flatnonzero(~kept & (words.scores >= least))
            marks = marks[np.argsort(-words.scores[marks])[:TRIAL_MARKS]]
            readings = self.recogniser([straighten(image, words.polygons[x]) for x in marks])
            kept[marks] = list(map(_is_legible, readings))
        words = words.take(np.flatnonzero(kept))
        return arrange(words, self.decoder.follow_lines, image)

    def _upright(self, image: np.ndarray) -> tuple[np.ndarray, Text, int, dict[int, Recognition]]:
        """Return the upright image and its words, followed by the result of ``_page_angle``."""
        first, text, known = self.first_looks(image), None, dict[int, Recognition]()
        glimpsed = first[0].words(self.decoder)
        if len(glimpsed.polygons) >= PRINT_WORDS:  # enough to tell, before the costlier looks
            angle, _ = self._page_angle(image, arrange(glimpsed))
        else:
            text = self._unread(image, first)
            angle, known = self._page_angle(image, text)
        if angle:
            image = orient_image(image, _UPRIGHT[angle])
            return image, self._unread(image), angle, known
        return image, text or self._unread(image, first), angle, known

    def _words(self, image: np.ndarray) -> Text:
        image, text, angle, known = self._upright(image)
        words, read = range(len(text.polygons)), {}
        if len(words) >= PRINT_WORDS and getattr(self.recogniser, 'reads_lines', False):
            read = read_by_lines(self.recogniser, image, text)
        rest = [word for word in words if word not in read]
        read |= read_by_words(self.recogniser, image, text, rest, known)
        texts = [read[word] for word in words]
        back, size = inverse_orientation(_UPRIGHT[angle]), (image.shape[1], image.shape[0])
        polygons = [
            orient_points(x.reshape(-1, 2), back, size).astype(np.float32).ravel()
            for x in text.polygons
        ]
        angles = (text.angles + angle + 180) % 360 - 180
        return dataclasses.replace(text, polygons=polygons, angles=angles, texts=texts)

    def _page_angle(self, image: np.ndarray, text: Text) -> tuple[int, dict[int, Recognition]]:
        """Return the quarter turn in which most of the text reads and, if 0, the words tried.

        The words' shapes give its axis, and the recogniser tells which way along it.
        """
        if not text.polygons:
            return 0, {}
        frames = WordFrames.around([polygon.reshape(-1, 2) for polygon in text.polygons])
        letters, is_down = frames.length / frames.height, np.abs(np.abs(text.angles) - 90) < 45
        axis = 90 if letters[is_down].sum() > 2 * letters[~is_down].sum() else 0
        own = np.flatnonzero((is_down == bool(axis)) & (letters > 1.5))
        # Words of five or six letters are enough to tell, and cost little to read.
        own = own[np.argsort(np.abs(np.log(letters[own] / 4)) - 5 * text.scores[own])[:TRIAL_WORDS]]
        if not len(own):
            return 0, {}
        crops = [straighten(image, text.polygons[index], angle=axis) for index in own]
        readings = self.recogniser(crops)
        forwards, angle = np.mean([reading.score for reading in readings]), axis
        if axis or forwards <= 1 - CLEARLY_BETTER:
            backwards = np.mean([x.score for x in self.recogniser([x[::-1, ::-1] for x in crops])])
            angle += 180 * int(backwards > forwards + (0 if axis else CLEARLY_BETTER))
        return angle, {} if angle else dict(zip(own.tolist(), readings, strict=True))
