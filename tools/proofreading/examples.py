"""Cuts labelled strips for the proofreader out of an image whose words are known."""

import itertools
from collections.abc import Callable, Sequence
from random import Random
from typing import NamedTuple

import cv2
import numpy as np

from polyoffset_mmocr.decoding.lines import line_outline
from polyoffset_mmocr.decoding.links import find_gaps
from polyoffset_mmocr.geometry.centerline import to_points, word_edges
from polyoffset_mmocr.geometry.strips import STEP, Strip

UNKNOWN = -1
MOST_COLUMNS = 600


class Example(NamedTuple):
    pixels: np.ndarray
    spaces: np.ndarray  # for each STEP columns: 1 between two words, 0 within one, or UNKNOWN
    legible: float
    text: str = ''  # where it is known, and reads from left to right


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

    def example(
        self, outline: np.ndarray, judge: Callable = lambda _: None, text: str = ''
    ) -> Example | None:
        """``judge`` says how legible a place without a word is, from its ignored word's number."""
        strip = Strip(outline)
        points = strip.points_at(np.arange(strip.start, strip.end) + 0.5)
        height, width = self._numbers.shape
        own = self._numbers[
            points.imag.clip(0, height - 1).astype(int), points.real.clip(0, width - 1).astype(int)
        ]
        on_words, spaces = np.flatnonzero((own > 0) & ~self._ignored[own]), unknown_spaces(strip)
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
        if legible is None:
            return None
        # A steep word's strip may be upside down.
        heading = points[-1] - points[0]
        is_level = heading.real > 0.7 * abs(heading.imag)
        return Example(strip.pixels(self.image), spaces, legible, text if is_level else '')


def unknown_spaces(strip: Strip) -> np.ndarray:
    return np.full(strip.columns // STEP, UNKNOWN, np.int8)


def warped(instances: Sequence[dict], warp: np.ndarray) -> list[dict]:
    """Return the words, moved by a 2 x 3 matrix."""
    return [
        x | dict(polygon=np.reshape(x['polygon'], (-1, 2)) @ warp[:, :2].T + warp[:, 2])
        for x in instances
    ]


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
