"""Gets each detected word's text from a recogniser: word by word, or a line at a time."""

import itertools
import re
from collections.abc import Iterator, Mapping, Sequence

import numpy as np

from ..decoding.text import Text
from ..geometry.centerline import CROP_MARGIN, straighten
from .recogniser import Recogniser, Recognition
from .spelling import likeliest, respelt

CLEARLY_BETTER = 0.05  # in the recogniser's mean score
DOUBTFUL, SURE, CERTAIN = 0.8, 0.95, 0.99  # scores of a reading
TIGHT = -0.04  # the margin of a second crop, as a share of the word's height
TALL, SHORT = 0.85, 3.2  # a crop's width over its height
# Where the detector parts two words, this small a chance of a space is enough.
SPACE_CHANCE = 0.003
# Chinese and Japanese have no spaces, so each of their characters stands alone.
_TOKEN = re.compile(r'[\u3000-\u9fff]|[^\s\u3000-\u9fff]+')
_LETTER = re.compile(r'\w')


def read_by_words(
    recogniser: Recogniser,
    image: np.ndarray,
    text: Text,
    words: Sequence[int],
    known: Mapping[int, Recognition],
) -> dict[int, str]:
    """Read these words. If that leaves doubt, try other turns, a tighter crop and known words.

    A word that reads better when it is turned gets that angle in ``text``.
    """

    def crop(word: int, margin: float) -> np.ndarray:
        return straighten(image, text.polygons[word], None, margin, text.angles[word])

    crops = {word: crop(word, CROP_MARGIN) for word in words}
    unread = [word for word in words if word not in known]
    readings = {**known, **dict(zip(unread, recogniser([crops[x] for x in unread]), strict=True))}
    trials = [(x, turn) for x in words for turn in _turns(crops[x], text.angles[x], readings[x])]
    turned = recogniser([np.rot90(crops[word], turn) for word, turn in trials])
    angles = text.angles.copy()
    for (word, turn), reading in zip(trials, turned, strict=True):
        angle = angles[word] + 90 * turn
        if _is_better(reading, readings[word], angle):
            readings[word], text.angles[word] = reading, angle
    unsure = [word for word in words if readings[word].score < CERTAIN]
    tighter = dict(zip(unsure, recogniser([crop(x, TIGHT) for x in unsure]), strict=True))
    return {x: likeliest([own[x] for own in (readings, tighter) if x in own]) for x in words}


def _turns(crop: np.ndarray, angle: float, reading: Recognition) -> Sequence[int]:
    """Return the further quarter turns in which a word may read."""
    aspect, is_steep = crop.shape[1] / crop.shape[0], abs(np.sin(np.radians(angle))) > 0.7
    is_unsure = reading.score < SURE or is_steep and len(reading.text.strip()) == 1
    if is_unsure and aspect < (SHORT if is_steep else TALL):
        return 1, 2, 3
    return (2,) if reading.score < (SURE if is_steep else DOUBTFUL) else ()


def _is_better(turned: Recognition, first: Recognition, angle: float) -> bool:
    # Many single characters are another character when they are turned, so upright ones win.
    if len(turned.text.strip()) == 1:
        is_upright = np.cos(np.radians(angle)) > 0.7
        return is_upright and turned.score > max(SURE, first.score - CLEARLY_BETTER)
    return turned.score > max(DOUBTFUL, first.score + CLEARLY_BETTER)


def read_by_lines(recogniser: Recogniser, image: np.ndarray, text: Text) -> dict[int, str]:
    """Read whole lines, which keeps the marks between words. Unsure lines' words are left out."""
    lines = text.as_lines()
    texts: dict[int, str] = {}
    readings = recogniser(lines.crops(image))
    for own, angle, reading in zip(text.words_of_lines(), lines.angles, readings, strict=True):
        if reading.score >= SURE:
            along = np.cos(np.radians(angle)), np.sin(np.radians(angle))
            spans = [np.sort(text.polygons[x].reshape(-1, 2) @ along)[[0, -1]] for x in own]
            shared = _share_out(reading, (spans - np.min(spans)) / np.ptp(spans))
            texts.update(zip(own.tolist(), shared, strict=True))
    return texts


def _share_out(reading: Recognition, spans: np.ndarray) -> list[str]:
    """Give each piece of a line's text to the word whose (start, end) is nearest, in order."""
    places = np.array(reading.places)[:, None]
    distances = np.maximum(spans[:, 0] - places, places - spans[:, 1])
    pieces: list[list[int]] = [[] for _ in spans]
    word = 0
    for start, end in _pieces(reading, distances.argmin(1)):
        word = max(word, int(distances[start:end].mean(0).argmin()))
        pieces[word] += start, end
    return [respelt(reading, own[0], own[-1]) if own else '' for own in pieces]


def _pieces(reading: Recognition, owners: np.ndarray) -> Iterator[tuple[int, int]]:
    """Yield the start and end of each word of a reading, given each character's detected word."""
    text = reading.text
    is_gap = (np.diff(owners) > 0) & np.greater(reading.spaces[:-1], SPACE_CHANCE)
    gaps = (np.flatnonzero(is_gap) + 1).tolist()
    for start, end in (token.span() for token in _TOKEN.finditer(text)):
        cuts = [x for x in gaps if _LETTER.search(text, start, x) and _LETTER.search(text, x, end)]
        yield from itertools.pairwise([start, *cuts, end])
