"""From an image to its text: a ``Predictor`` with a recogniser after it."""

import copy
import dataclasses
import re
from typing import Any

import numpy as np

from ..decoding.text import Text, arrange
from ..geometry.centerline import straighten
from ..geometry.orientation import inverse_orientation, orient_image, orient_points
from ..geometry.word_frames import WordFrames
from .mixing import words_of_looks
from .predictor import Predictor
from .recogniser import RapidRecogniser, Recogniser, Recognition

PRINT_WORDS = 20  # with fewer, an image is taken for signs, whose words read better alone
# Chinese and Japanese have no spaces, so each of their characters stands alone.
_TOKEN = re.compile(r'[\u3000-\u9fff]|[^\s\u3000-\u9fff]+')
TRIAL_WORDS = 6
CLEARLY_BETTER = 0.05  # in the recogniser's mean score
DOUBTFUL, SURE = 0.8, 0.95  # scores of a reading
LEAST_SCORE = 0.4  # of a mark that counts as a word if it is read surely
# The EXIF orientation that sets a page upright, by the angle in which its text reads.
_UPRIGHT = {0: 1, 90: 8, 180: 3, 270: 6}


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

    def _unread(self, image: np.ndarray) -> Text:
        """Detect the words. Among signs, add the doubtful marks that can be read."""
        looks, lenient = self.looks(image), copy.copy(self.decoder)
        words = words_of_looks(looks, self.decoder, image)
        if self._tries_marks and len(words.polygons) < PRINT_WORDS:
            lenient.score_thr, lenient.page_bonus = min(LEAST_SCORE, lenient.score_thr), 0
            words = words_of_looks(looks, lenient, image)
            kept = words.scores >= self.decoder.score_thr
            marks = np.flatnonzero(~kept)
            marks = marks[np.argsort(-words.scores[marks])[:PRINT_WORDS]]
            readings = self.recogniser([straighten(image, words.polygons[x]) for x in marks])
            kept[marks] = [x.score >= SURE and len(x.text.strip()) > 1 for x in readings]
            words = words.take(np.flatnonzero(kept))
        return arrange(words, self.decoder.follow_lines)

    def _words(self, image: np.ndarray) -> Text:
        text = self._unread(image)
        angle, known = self._page_angle(image, text)
        if angle:
            image = orient_image(image, _UPRIGHT[angle])
            text = self._unread(image)
        if len(text.polygons) >= PRINT_WORDS and getattr(self.recogniser, 'reads_lines', False):
            texts = self._read_by_lines(image, text)
        else:
            texts = self._read_by_words(image, text, known)
        back, size = inverse_orientation(_UPRIGHT[angle]), (image.shape[1], image.shape[0])
        polygons = [
            orient_points(x.reshape(-1, 2), back, size).astype(np.float32).ravel()
            for x in text.polygons
        ]
        angles = (text.angles + angle + 180) % 360 - 180
        return dataclasses.replace(text, polygons=polygons, angles=angles, texts=texts)

    def _read_by_words(
        self, image: np.ndarray, text: Text, known: dict[int, Recognition]
    ) -> list[str]:
        """Read each word. If that leaves doubt, try it upside down, and then with no margin."""
        crops = text.crops(image)
        unread = [index for index in range(len(crops)) if index not in known]
        readings = known | dict(
            zip(unread, self.recogniser([crops[x] for x in unread]), strict=True)
        )
        doubtful = [index for index, reading in readings.items() if reading.score < DOUBTFUL]
        turned = self.recogniser([crops[index][::-1, ::-1] for index in doubtful])
        for index, reading in zip(doubtful, turned, strict=True):
            # Many single characters are another character when they are turned.
            is_sure = reading.score > max(DOUBTFUL, readings[index].score + CLEARLY_BETTER)
            if is_sure and len(reading.text.strip()) > 1:
                readings[index] = reading
                text.angles[index] += 180
        unsure = [index for index, reading in readings.items() if reading.score < SURE]
        tight = [straighten(image, text.polygons[x], None, 0, text.angles[x]) for x in unsure]
        for index, reading in zip(unsure, self.recogniser(tight), strict=True):
            readings[index] = max(readings[index], reading, key=lambda x: x.score)
        return [readings[index].text.strip() for index in range(len(crops))]

    def _read_by_lines(self, image: np.ndarray, text: Text) -> list[str]:
        """Read whole lines, which keeps the marks between words, and share the text out."""
        lines, texts = text.as_lines(), []
        readings = self.recogniser(lines.crops(image))
        for own, angle, reading in zip(text.words_of_lines(), lines.angles, readings, strict=True):
            along = np.cos(np.radians(angle)), np.sin(np.radians(angle))
            spans = [np.sort(text.polygons[x].reshape(-1, 2) @ along)[[0, -1]] for x in own]
            texts += _share_out(reading, (spans - np.min(spans)) / np.ptp(spans))
        return texts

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


def _share_out(reading: Recognition, spans: np.ndarray) -> list[str]:
    """Give each piece of a line's text to the word whose (start, end) is nearest, in order."""
    pieces: list[list[re.Match]] = [[] for _ in spans]
    word = 0
    for token in _TOKEN.finditer(reading.text):
        place = np.mean(reading.places[token.start() : token.end()])
        word = max(word, int(np.maximum(spans[:, 0] - place, place - spans[:, 1]).argmin()))
        pieces[word].append(token)
    return [reading.text[own[0].start() : own[-1].end()] if own else '' for own in pieces]
